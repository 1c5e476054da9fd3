"""Which halls open, how full and when, and the power groups in them."""

from collections.abc import Iterator, Sequence
from itertools import product

from gridhall.design.fills import Fill, early_pods
from gridhall.design.placing import HallKind
from gridhall.engineering.rounding import ceil_div
from gridhall.model.rules import Term, total
from gridhall.model.state import CampusModel


def open_halls(campus: CampusModel, time: int) -> Iterator[tuple[HallKind, Fill, Term]]:
    """How many halls of each kind and fill are open."""
    for number, kind in enumerate(campus.buildings.kinds):
        for fill in kind.fills:
            yield kind, fill, campus.block.halls[number, fill.racks, time]


def add_halls(campus: CampusModel) -> None:
    """Halls of one kind differ only in their cables to the top tier, so they are counted, not named."""
    design, block, kinds = campus.design, campus.block, campus.buildings.kinds
    keys = [(number, fill.racks) for number, kind in enumerate(kinds) for fill in kind.fills]
    halls = campus.growing("halls", campus.option.most_halls, keys)
    for number, kind in enumerate(kinds):  # tight bounds make most of them binary
        for fill, time in product(kind.fills, campus.times):
            most = 1 if fill.has_last_pod else design.racks // max(1, fill.racks)
            halls[number, fill.racks, time].setub(min(most, len(kind.slots)))
    most_halls, most_groups = sum(len(kind.slots) for kind in kinds), design.shape.most_groups(campus.option.cores)
    # These totals only name sums, but branching on them proves a plan several times sooner.
    buildings = campus.by_period("buildings", whole=True, most=most_halls)
    groups = campus.by_period("spine_groups", whole=True, most=most_groups)
    for time, period in enumerate(campus.periods):
        now = list(open_halls(campus, time))
        campus.require("pads", buildings[time] == total(count for _, _, count in now))
        campus.require("core-size", groups[time] == total(fill.spine_groups * count for _, fill, count in now))
        if period.start < max(campus.buildings.top_ready, campus.option.site_data.first_ready or 0):
            campus.require("ready", block.opened[time] <= 0)
        for number, kind in enumerate(kinds):
            count = total(halls[number, fill.racks, time] for fill in kind.fills)
            campus.require("pads", count <= len(kind.slots) * block.opened[time])
            if period.start < kind.hall.ready:
                campus.require("ready", count <= 0)
            if kind.hall.holds_top:
                campus.require("core-size", count >= block.opened[time])
            elif kind.required and time == campus.last:
                campus.require("pins", count >= block.chosen)
        campus.usage[time]["lease_usd"] = total(kind.hall.lease_usd(fill) * count for kind, fill, count in now)
        for kind, fill, count in now:
            campus.own("halls", time, kind.housings[fill], count)
            campus.own("halls", time, fill.opening.purchase, count, fill.opening.load)
            campus.own_cables(time, fill.uplinks_usd * count)
    final = list(open_halls(campus, campus.last))
    whole, last = total(fill.pods * count for _, fill, count in final), _with_last_pod(campus, campus.last)
    campus.require("floor-space", whole == design.whole_pods * block.chosen)
    campus.require("floor-space", last == (design.pods - design.whole_pods) * block.chosen)
    if campus.option.shares_spines:  # in one hall, they may stand anywhere: that is another option
        campus.require("pads", buildings[campus.last] >= 2 * block.chosen)
    campus.require("core-size", groups[campus.last] <= most_groups * block.chosen)
    campus.require("pads", buildings[campus.last] >= fewest_halls(campus, kinds) * block.chosen)


def fewest_halls(campus: CampusModel, kinds: Sequence[HallKind]) -> int:
    """Of these kinds, with every other hall full. Rows on it follow from the rest, and spare HiGHS the rounding."""
    most_racks = {kind: max((fill.racks for fill in kind.fills), default=0) for kind in campus.buildings.kinds}
    elsewhere = sum(racks * len(kind.slots) for kind, racks in most_racks.items() if kind not in kinds)
    return ceil_div(max(0, campus.design.racks - elsewhere), max([1, *(most_racks[kind] for kind in kinds)]))


def _with_last_pod(campus: CampusModel, time: int) -> Term:
    return total(count for _, fill, count in open_halls(campus, time) if fill.has_last_pod)


def add_power_groups(campus: CampusModel) -> None:
    design, block = campus.design, campus.block
    later = campus.growing("later_groups", design.pods // design.group_pods)
    for time in campus.times:
        now = [(fill, count) for _, fill, count in open_halls(campus, time)]
        first_pods = total(fill.first_pods * count for fill, count in now)
        campus.require("power-groups", block.pods[time] <= first_pods + design.group_pods * later[time])
        campus.require("power-groups", block.last_pod[time] <= _with_last_pod(campus, time))
        campus.require("power-groups", later[time] <= total(fill.later_groups * count for fill, count in now))
        campus.own("power groups", time, design.power_groups[design.group_pods], later[time])


def add_core_steps(campus: CampusModel) -> None:
    """Half of the core may wait while one hall has pods, and few enough of them are live to keep the ratio."""
    design, block, late = campus.design, campus.block, campus.design.top(campus.option.cores).late
    complete = campus.growing("core_complete", 1)
    campus.require("core-size", complete[campus.last] == block.chosen)
    may_work = {fill: early_pods(design, campus.option.cores, fill.racks) for fill in campus.buildings.fills}
    early_racks = max(
        (min(fill.racks, (pods + 1) * design.pod_racks) for fill, pods in may_work.items() if pods), default=0
    )
    for time, period in enumerate(campus.periods):
        # Follows from the other rows, but without it a fraction of a campus pays a fraction of its opening.
        due = period.demand_gpus / design.gpus_per_rack
        served = min(due, early_racks) * block.opened[time] + max(0, due - early_racks) * complete[time]
        rented = block.rented_racks[time] if period.may_rent else 0
        campus.require("core-size", served + rented >= due * block.chosen)
        now = [(fill, count) for _, fill, count in open_halls(campus, time) if fill.racks]
        early = total(count for fill, count in now if may_work[fill])
        working = total(may_work[fill] * count for fill, count in now)
        for relation in (
            complete[time] <= block.opened[time],
            block.opened[time] <= early + complete[time],
            total(count for _, count in now) <= block.chosen + campus.option.most_halls * complete[time],
            block.pods[time] <= working + design.pods * complete[time],
        ):
            campus.require("core-size", relation)
        campus.own("core", time, late.purchase, complete[time], late.load)
