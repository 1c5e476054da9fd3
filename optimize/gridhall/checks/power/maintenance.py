"""Concurrent maintainability: any one element of power or cooling can be taken out with no rack going dark."""

from collections.abc import Iterator
from itertools import chain

from gridhall.checks.cooling.maintenance import maintenance_faults
from gridhall.checks.faults import first_faults
from gridhall.checks.power.flow import loaded_tree, names_in
from gridhall.checks.power.switching import SWITCHED_KINDS, stages
from gridhall.checks.scope import by_cluster
from gridhall.plan.result import Fault, Plan

RULES = ("maintainable",)


def faults(plan: Plan) -> Iterator[Fault]:
    if plan.campus.maintainable:
        yield from first_faults("maintainable", chain(power_faults(plan), by_cluster(plan, maintenance_faults)))
    elif plan.study.power.maintainable:
        yield Fault(rule="maintainable", message="plan.json has maintainable = false; power.maintainable asks for it")


def power_faults(plan: Plan) -> Iterator[str]:
    """That each element has a way round. The rules `switching` and `power-rating` see that it carries the load."""
    tree = loaded_tree(plan)
    if tree.broken or not tree.is_sectioned:
        yield "maintenance cannot be judged without a whole power tree whose buses are in sections"
        return
    for stage in stages(tree):
        for row in stage.unstated(SWITCHED_KINDS, ("failure", "maintenance")):
            yield f"from {stage.start}, switching.csv has no state for work on {row.element}"
    for house in tree.of_kind("house"):
        if not tree.scheme.spares or len(names_in(house.parent)) < 2:
            yield f"{house.element} has no spare block, so work on one stops the cooling"
    for tapped in tree.tapped.values():
        routes = [tree.routes(busway) for busway in tapped.busways]
        racks = tapped.by_kind.get("compute") or next(iter(tapped.by_kind.values()))
        own = tree.chain_of(tapped)
        needed = own.rack.supplies_needed if racks[0].kind == "compute" else 0
        for name in dict.fromkeys(name for ways in routes for name in ways[0]):
            live = sum(any(name not in way for way in ways) for ways in routes)
            if not live or own.supplies_kept(len(routes), live) < needed:
                yield f"rack {racks[0].rack} goes dark during work on {name}"
                break
