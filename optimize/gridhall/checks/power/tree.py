"""The power tree: every element carries its load after each single failure, and every rack stays live."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gridhall.checks.faults import Finding, first_faults_by_rule
from gridhall.checks.power.flow import Chain, LoadedTree, WorstLoad, falls_short, loaded_tree, names_in
from gridhall.checks.rows import filled
from gridhall.engineering.smoothing.profile import swing_share
from gridhall.plan.result import Fault, Plan

RULES = (
    "power-tree",
    "power-rating",
    "supply-rule",
    "ups-overload",
    "ups-minutes",
    "generator-step",
    "fuel-hours",
)


def faults(plan: Plan) -> Iterator[Fault]:
    tree = loaded_tree(plan)
    findings = [("power-tree", message) for message in tree.broken] or _findings(tree)
    yield from first_faults_by_rule(findings)


def _findings(tree: LoadedTree) -> Iterator[Finding]:
    yield from _supply_faults(tree)
    yield from _date_faults(tree)
    for row in tree.of_kind("busway", "transfer-switch", "board", "ups", "rectifier", "switchboard", "transformer"):
        load = tree.loads[row.element]
        yield from _rating_faults(row, tree.chain(row.hall).delivered_kw(row.kind, load.kw), _after(load))
    yield from _converter_faults(tree)
    yield from _standby_faults(tree)
    yield from _pool_faults(tree)
    yield from _feed_faults(tree)
    for chain in tree.chains:
        yield from _storage_faults(tree, chain)


def _after(load: WorstLoad) -> str:
    return f" after the loss of {load.after}" if load.after else ""


def _rating_faults(row: Any, need_kw: float, when: str = "") -> Iterator[Finding]:
    if falls_short(row.rating_kw, need_kw):
        message = f"{row.kind} {row.element} is rated {row.rating_kw:,.1f} kW and carries {need_kw:,.1f} kW{when}"
        yield "power-rating", message


def _supply_faults(tree: LoadedTree) -> Iterator[Finding]:
    for chain in tree.chains:
        if chain.line.dc and not chain.rack.busbar_v:
            yield "supply-rule", f"{chain.plan.campus.rack} servers take AC, and the busways carry DC"
    for tapped in tree.tapped.values():
        inlets, chain = len(tapped.busways), tree.chain_of(tapped)
        supplies, needed = chain.rack.supplies, chain.rack.supplies_needed
        failed, live = min(tapped.live_after.items(), key=lambda case: case[1])
        kept = chain.supplies_kept(inlets, live)
        if not live:
            rack = next(iter(tapped.by_kind.values()))[0].rack
            yield "supply-rule", f"rack {rack} has no power after the loss of {failed}"
        elif "compute" in tapped.by_kind and kept < needed:
            rack = tapped.by_kind["compute"][0].rack
            message = f"after the loss of {failed}, a server in rack {rack} has {kept} of its {supplies} supplies"
            yield "supply-rule", f"{message}; it needs {needed}"


def _date_faults(tree: LoadedTree) -> Iterator[Finding]:
    for row in tree.of_kind("transformer") if tree.is_sectioned else ():
        if (month := tree.elements[row.parent].live) > row.live:
            yield "power-tree", f"{row.element} is live in {row.live}, and {row.parent}, which feeds it, in {month}"
    for tapped in tree.tapped.values():
        first = min((rack for racks in tapped.by_kind.values() for rack in racks), key=lambda rack: rack.live)
        names = {name for busway in tapped.busways for route in tree.routes(busway) for name in route}
        month, last = max((tree.elements[name].live, name) for name in names)
        if month > first.live:
            yield "power-tree", f"rack {first.rack} is live in {first.live}, and {last}, which feeds it, in {month}"


def _converter_faults(tree: LoadedTree) -> Iterator[Finding]:
    minutes = tree.plan.study.power.ups_minutes
    for row in tree.of_kind("ups", "rectifier"):
        usable_share, chain = tree.plan.study.catalog.battery_strings[row.kind].usable_share, tree.chain(row.hall)
        load, battery = tree.loads[row.element], tree.elements[row.backed_by]
        spike_kw, limit_kw = chain.delivered_kw(row.kind, load.spike_kw), row.rating_kw * tree.rules.ups_overload
        if falls_short(limit_kw, spike_kw):
            spike = f"a workload spike draws {spike_kw:,.1f} kW"
            yield "ups-overload", f"{row.element} can be overloaded to {limit_kw:,.1f} kW; {spike}"
        kw = chain.delivered_kw("battery", load.kw)
        yield from _rating_faults(battery, kw, _after(load))
        if falls_short(battery.stored_kwh * usable_share, kw * minutes / 60):
            lasts = f"{kw:,.1f} kW for {60 * battery.stored_kwh * usable_share / kw:.1f} minutes"
            yield "ups-minutes", f"{battery.element} carries {lasts}; power.ups_minutes is {minutes:g}"


def _standby_faults(tree: LoadedTree) -> Iterator[Finding]:
    hours, swing = tree.plan.study.power.fuel_hours, swing_share(tree.plan.study)
    for board in tree.of_kind("switchboard"):
        load, generator = tree.loads[board.element], tree.elements[board.backed_by]
        fuel, kw = tree.elements[generator.parent], tree.chain(board.hall).delivered_kw(board.kind, load.kw)
        yield from _rating_faults(generator, kw, _after(load))
        yield from _rating_faults(fuel, kw, _after(load))
        step_kw = tree.chain(board.hall).delivered_kw("battery", load.compute_kw * swing)
        limit_kw = generator.rating_kw * tree.rules.generator_step_share
        if falls_short(limit_kw, step_kw):
            message = f"{generator.element} takes a step of {limit_kw:,.1f} kW; its load swings by {step_kw:,.1f} kW"
            yield "generator-step", message
        if falls_short(fuel.stored_kwh, kw * hours):
            lasts = f"{fuel.stored_kwh / kw:.1f} hours at {kw:,.1f} kW"
            yield "fuel-hours", f"{fuel.element} lasts {lasts}; power.fuel_hours is {hours:g}"


def _pool_faults(tree: LoadedTree) -> Iterator[Finding]:
    bus = tree.of_kind("mv-bus")[0]
    for pool, kw in ((bus, tree.bus_kw), *((row, tree.house_kw[row.element]) for row in tree.of_kind("house"))):
        yield from _rating_faults(pool, kw)
        units = len(names_in(pool.parent))
        if tree.carrying(units) < 1 and falls_short(tree.bus_kw - kw, tree.bus_kw):
            yield "power-rating", f"{pool.element} has {units} sources, too few for {tree.plan.campus.redundancy}"
    transformers = () if tree.is_sectioned else names_in(bus.parent)  # sections are judged state by state
    each_kw = tree.bus_kw / max(tree.carrying(len(transformers)), 1)
    for name in transformers:
        yield from _rating_faults(tree.elements[name], each_kw, " after the loss of another" * tree.scheme.spares)
    for row in tree.of_kind("existing"):
        yield from _rating_faults(row, sum(rack.rated_kw for rack in tree.racks if rack.fed_by == row.element))


def _feed_faults(tree: LoadedTree) -> Iterator[Finding]:
    """At the final load. Earlier periods are judged on supply.csv."""
    bus, survives = tree.of_kind("hv-bus")[0], tree.plan.campus.survives
    lost_together: dict[str, list[Any]] = defaultdict(list)
    for name in names_in(bus.parent):
        lost_together[tree.elements[name].group if survives == "substation" else name].append(tree.elements[name])
    capacities_kw = sorted(sum(feed.rating_kw for feed in feeds) for feeds in lost_together.values())
    grid_kw = min(sum(capacities_kw if survives == "none" else capacities_kw[:-1]), bus.rating_kw)
    gas_kw = sum(sorted(engine.rating_kw for engine in tree.of_kind("gas-engine"))[:-1])
    if falls_short(grid_kw + gas_kw, tree.peak_kw):
        when = "" if survives == "none" else f" after the loss of a {survives}"
        message = f"the feeds and gas engines in power.csv give {grid_kw + gas_kw:,.0f} kW{when}"
        yield "power-rating", f"{message}; the peak is {tree.peak_kw:,.0f} kW"


def _storage_faults(tree: LoadedTree, chain: Chain) -> Iterator[Finding]:
    """The tree holds all the storage that smooths the swing."""
    kinds = {"site battery": "site-battery", "rack storage": "rack-storage"}
    for wanted in filled(chain.plan, "swing", "name", "power_kw", "energy_kwh").itertuples():
        if wanted.name in kinds:
            rows = tree.stores(kinds[wanted.name], chain)
            figures = [(sum(row.rating_kw for row in rows), wanted.power_kw, "kW")]
            if wanted.name == "site battery":
                figures.append((sum(row.stored_kwh for row in rows), wanted.energy_kwh, "kWh"))
            for have, need, unit in figures:
                if falls_short(have + 0.001, need):
                    message = f"power.csv has {have:,.1f} {unit} of {wanted.name}; swing.csv needs {need:,.1f} {unit}"
                    yield "power-rating", message
