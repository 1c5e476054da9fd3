"""What is decided before the scenario is known: the month of each feed step's order, the mix, and the halls.

One model of all scenarios ties these with rows. A model of one scenario holds them within spans of whole numbers,
on which a search can branch; the halls are then, for each fill, how many are at least that full.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

from gridhall.design.buildings import Buildings
from gridhall.design.fills import Fill
from gridhall.model.decisions import Decisions
from gridhall.model.halls import open_halls
from gridhall.model.rules import Term, never_falls, total, variables
from gridhall.model.state import CampusModel
from gridhall.study.sites import Site

Choice = tuple[str, str | int, int]  # ("feed", name, step), ("mix", 0, 0) or ("halls", kind, racks)
Span = tuple[float, float]  # both ends included; an order for month `inf` is none
Spans = Mapping[Choice, Span]
FeedOrders = Mapping[tuple[str, int], int]  # by feed and step, the month for which it is ordered

ANY: Span = (-math.inf, math.inf)
MIX: Choice = ("mix", 0, 0)


def feed_orders(scenarios: Sequence[Decisions]) -> dict[tuple[str, int], int]:
    """Each step that is bought, with the first month in which any scenario has it. A pin orders it from the start."""
    orders: dict[tuple[str, int], int] = {}
    for one in scenarios:
        pinned = {(feed, 0): one.option.study.first_month for feed in one.option.site_data.pinned_feeds}
        for period, stage in zip(one.option.periods, one.stages, strict=True):
            for key in ((feed, rung) for feed, steps in stage.feed_steps.items() for rung in range(steps)):
                orders[key] = min(pinned.get(key, period.start), orders.get(key, period.start))
    return dict(sorted(orders.items()))


def _ready_steps(campus: CampusModel) -> Iterator[tuple[tuple[str, int], int, Term]]:
    """Each step, in each period in which this scenario has it ready, and whether it is then connected."""
    for number, feed in enumerate(campus.option.feeds):
        for rung, step in enumerate(feed.steps):
            for time, period in enumerate(campus.periods):
                if step.ready <= period.start:
                    yield (feed.name, rung), time, campus.block.connected[number, rung, time]


def tie_first_stage(campuses: Sequence[CampusModel]) -> None:
    """One option's campuses, on shared periods, agree on all that is decided before the scenario is known."""
    first, *others = campuses
    for other in others:
        other.require("first-stage", other.block.chosen == first.block.chosen)
        for mix, picked in first.block.mix.items():
            other.require("first-stage", other.block.mix[mix] == picked)
        for ours, theirs in zip(open_halls(first, first.last), open_halls(other, other.last), strict=True):
            other.require("first-stage", theirs[2] == ours[2])
        for (_, _, our_count), (_, _, their_count) in zip(first.floors, other.floors, strict=True):
            other.require("first-stage", their_count == our_count)
    if others:
        _add_feed_orders(campuses)


def _add_feed_orders(campuses: Sequence[CampusModel]) -> None:
    """A step is ordered for a month. It is connected, and paid for, once it is also ready and the campus is open.

    Were only the list of steps shared, a standby feed would be free: unless needed, it would wait for the last month.
    """
    first = campuses[0]
    steps = sorted({step for campus in campuses for step, _, _ in _ready_steps(campus)})
    keys = [(*step, time) for step in steps for time in first.times]
    ordered = variables(first.block, "ordered", keys, whole=True, most=1)
    for step in steps:
        never_falls(first.block, [*(ordered[(*step, time)] for time in first.times), first.block.chosen])
    for campus in campuses:
        for step, time, connected in _ready_steps(campus):
            waiting = campus.block.chosen - campus.block.opened[time]
            campus.require("feed-orders", connected <= ordered[(*step, time)])
            campus.require("feed-orders", connected >= ordered[(*step, time)] - waiting)


def held_spans(decided: Decisions, orders: FeedOrders, site: Site) -> dict[Choice, Span]:
    """Leaves only the schedule to choose."""
    spans = {choice: span for choice, span in fitting_spans(decided).items() if choice[0] != "feed"}
    for feed in site.feeds:
        for rung in range(len(feed.steps)):
            month = orders.get((feed.name, rung), math.inf)
            spans["feed", feed.name, rung] = month, month
    return spans


def fitting_spans(decisions: Decisions) -> dict[Choice, Span]:
    """The first stages with which one scenario's plan can be carried out."""
    option, final = decisions.option, decisions.stages[-1]
    stages = list(zip((period.start for period in option.periods), decisions.stages, strict=True))
    opened = next(month for month, stage in stages if stage.opened)
    spans: dict[Choice, Span] = {}
    for feed in option.feeds:
        for rung, step in enumerate(feed.steps):
            live = next((month for month, stage in stages if stage.feed_steps[feed.name] > rung), math.inf)
            if step.ready < option.study.end_month:
                spans["feed", feed.name, rung] = (-math.inf if live == max(step.ready, opened) else live, live)
    spans[MIX] = decisions.mix, decisions.mix
    for number, kind in enumerate(decisions.buildings.kinds):
        for at, fill in enumerate(kind.fills):
            count = sum(final.halls.get(fuller, 0) for fuller in kind.fills[at:])
            spans["halls", number, fill.racks] = count, count
    return spans


def allowed_fills(buildings: Buildings, spans: Spans) -> set[Fill]:
    """Those of which the spans leave room for a hall."""
    found = set()
    for number, kind in enumerate(buildings.kinds):
        fuller = 0.0  # the fewest halls that are
        for fill in reversed(kind.fills):
            least, most = spans.get(("halls", number, fill.racks), ANY)
            found |= {fill} if most > fuller else set()
            fuller = max(fuller, least)
    return found


def keep_phasing(campus: CampusModel, opens: Sequence[tuple[Fill, int]]) -> None:
    """Each hall is given with its first period."""
    for time in campus.times:
        for _, fill, count in open_halls(campus, time):
            campus.require("first-stage", count == sum(one is fill and first <= time for one, first in opens))


def order_months(spans: Spans) -> frozenset[int]:
    """Those in which a period must start for `keep_within`."""
    return frozenset(int(end) for key, span in spans.items() if key[0] == "feed" for end in span if math.isfinite(end))


def keep_within(campus: CampusModel, spans: Spans) -> None:
    block = campus.block
    for step, time, connected in _ready_steps(campus):
        earliest, latest = spans.get(("feed", *step), ANY)
        if campus.periods[time].start < earliest:
            campus.require("feed-orders", connected <= 0)
        elif campus.periods[time].start >= latest:
            campus.require("feed-orders", connected >= block.opened[time])
    numbers = {MIX: total(number * picked for number, picked in block.mix.items())}
    for number, kind in enumerate(campus.buildings.kinds):
        for key in (choice for choice in spans if choice[:2] == ("halls", number)):
            numbers[key] = total(
                block.halls[number, one.racks, campus.last] for one in kind.fills if one.racks >= key[2]
            )
    for choice, value in numbers.items():
        least, most = spans.get(choice, ANY)
        campus.require("first-stage", least == -math.inf or value >= least)
        campus.require("first-stage", most == math.inf or value <= most)
