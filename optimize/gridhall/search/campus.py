"""One option's campus model, solved with the halls that its phasing finds, and in full where that leaves a gap."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyomo.core as pyo

from gridhall.design.buildings import Buildings
from gridhall.design.fills import Fill
from gridhall.design.option import Option
from gridhall.design.scenarios import CERTAIN, Odds
from gridhall.design.sites import SiteData
from gridhall.model.build import add_campus, choose_one
from gridhall.model.decisions import Decisions, read_cost_usd, read_decisions
from gridhall.model.first_stage import (
    FeedOrders,
    Spans,
    allowed_fills,
    held_spans,
    keep_phasing,
    keep_within,
    order_months,
)
from gridhall.model.state import USD_PER_UNIT, CampusModel
from gridhall.search.highs import BRANCHING, RELAXED, minimise
from gridhall.search.layouts import Assumed, assume_floors, realise_floors, survey_new_halls
from gridhall.search.phasing.search import phasings
from gridhall.search.screening import assert_screening_held
from gridhall.search.state import INNER_GAP_SHARE, Search, Solution
from gridhall.search.watch import Stopped, Watch
from gridhall.study.schema import Study


class Solved(NamedTuple):
    bound_usd: float
    found: Solution | None


def solve_jointly(search: Search, option: Option, buildings: Buildings) -> Iterator[float]:
    """All scenarios in one model. Yields rising bounds, and keeps the plan if it is the best so far."""
    gap = 1 if search.any_plan and search.cutoff_usd == math.inf else search.inner_gap
    steps = _solve(search, search.watch, option.joint_scenarios, buildings, gap, lambda: search.enough_usd, None)
    for bound_usd, found in steps:
        search.keep(found)
        yield bound_usd


def solve_alone(
    search: Search,
    option: Option,
    buildings: Buildings,
    spans: Spans,
    gap: float,
    enough_usd: float = math.inf,
    watch: Watch | None = None,
) -> Solved:
    """One scenario, free to pick any first stage within the spans."""
    own = option.on(SiteData(option.study, option.site, order_months(spans)))
    *_, last = _solve(search, watch or search.watch, [own], buildings, gap, lambda: enough_usd, spans)
    return last


def solve_within(search: Search, option: Option, buildings: Buildings, enough_usd: float) -> Iterator[Solved]:
    """One cluster of several, at its campus's prices. It is no plan of the study, so the search keeps nothing."""
    return _solve(search, search.watch, [option], buildings, search.inner_gap, lambda: enough_usd, {})


def cheapest_schedule(
    search: Search, study: Study, decided: Decisions, orders: FeedOrders, watch: Watch | None = None
) -> Decisions | None:
    """In one scenario's study, with the first stage held. Raises `Stopped` unless the answer is proven."""
    site, watch = study.site(decided.option.site.name), watch or search.watch
    option, spans = decided.option.on(SiteData(study, site)), held_spans(decided, orders, site)
    bound_usd, found = solve_alone(search, option, decided.buildings, spans, search.gap * INNER_GAP_SHARE, watch=watch)
    if bound_usd < math.inf:
        watch.tick()
    return replace(found.first, layouts=decided.layouts) if found else None


def _solve(
    search: Search,
    watch: Watch,
    scenarios: Sequence[Option],
    buildings: Buildings,
    gap: float,
    enough: Callable[[], float],
    spans: Spans | None,
) -> Iterator[Solved]:
    """First by the phasing of its halls. It pauses after each step, since another option may then be the likelier."""
    odds, best, bound_usd = search.scenarios.odds if spans is None else CERTAIN, None, -math.inf
    offered = buildings.with_only(allowed_fills(buildings, spans)) if spans else buildings

    def better(found: Solution | None) -> Solution | None:
        if found is None or (best and best.cost_usd <= found.cost_usd):
            return best
        return Solution.of_campus([replace(one, buildings=buildings) for one in found.scenarios], odds)

    def enough_usd() -> float:
        return min(enough(), best.cost_usd * (1 - gap) if best else math.inf)

    def solved(among: Buildings, opens: Sequence[tuple[Fill, int]] = ()) -> Iterator[Solved]:
        return _model_steps(
            search,
            watch,
            scenarios,
            among,
            odds,
            min(gap, search.gap * INNER_GAP_SHARE) / 10 if opens else gap,
            enough_usd,
            spans,
            opens,
        )

    try:
        for phasing in (
            () if scenarios[1:] else phasings(scenarios[0], offered, search.book, watch, spans or {}, enough)
        ):
            bound_usd = max(bound_usd, phasing.bound_usd)
            yield Solved(bound_usd, best)
            is_hurried = not best and (gap >= 1 or (search.slack and not search.best))
            if phasing.opens and bound_usd < enough_usd() and (phasing.is_final or is_hurried):
                for _, found in solved(offered.with_only({fill for fill, _ in phasing.opens}), phasing.opens):
                    best = better(found)
                assert_bound_held(bound_usd, best)
                yield Solved(bound_usd, best)
            if bound_usd >= enough_usd():
                return
        if gap < 1:
            survey_new_halls(search, offered)
        for own_usd, found in solved(offered):
            bound_usd, best = max(bound_usd, own_usd), better(found)
            yield Solved(bound_usd, best)
    except Stopped:
        if best is None:
            raise
    yield Solved(bound_usd, best)


def assert_bound_held(bound_usd: float, found: Solution | None) -> None:
    if found and bound_usd > found.cost_usd * (1 + 1e-7) + 1:
        raise AssertionError(f"the bound of a phasing, {bound_usd:,.2f}, is above its cost, {found.cost_usd:,.2f}")


def _model_steps(
    search: Search,
    watch: Watch,
    scenarios: Sequence[Option],
    buildings: Buildings,
    odds: Odds,
    gap: float,
    enough: Callable[[], float],
    spans: Spans | None,
    opens: Sequence[tuple[Fill, int]],
) -> Iterator[Solved]:
    """The model is solved on lower bounds for its floors, and then on the floors that it used, until they agree."""
    is_first = True
    while True:
        model, campuses, enough_usd = pyo.ConcreteModel(), [], enough()
        for option in scenarios:
            watch.tick()
            campuses.append(add_campus(model, option, buildings))
        if spans:
            keep_within(campuses[0], spans)
        if opens:
            keep_phasing(campuses[0], opens)
        assumed_usd = assume_floors(search, campuses)
        choose_one(model, [campuses], odds)
        if is_first and not opens and gap < 1 and enough_usd == math.inf and spans is None:
            yield Solved(relaxed_usd := minimise(model, watch, gap, tuning=RELAXED).bound * USD_PER_UNIT, None)
            if relaxed_usd >= (enough_usd := enough()):
                return
        is_first = False
        search.counts["campus_solves"] += 1
        tuning = BRANCHING if len(campuses) == 1 and not opens else None
        outcome = minimise(model, watch, gap, enough_usd / USD_PER_UNIT, tuning=tuning)
        bound_usd, cost_usd = outcome.bound * USD_PER_UNIT, outcome.cost * USD_PER_UNIT
        is_of_no_use = cost_usd >= search.best_usd * (1 - 1e-12) if spans is None else bound_usd >= enough_usd
        found, is_exact = (
            (None, True) if cost_usd == math.inf or is_of_no_use else _realised(search, campuses, assumed_usd, odds)
        )
        yield Solved(bound_usd, found)
        if is_exact or (found and gap >= 1):
            return


def _realised(
    search: Search, campuses: Sequence[CampusModel], assumed_usd: Assumed, odds: Odds
) -> tuple[Solution | None, bool]:
    """The solved model's plan, if its floors can be laid; and whether solving again could change nothing."""
    if not (floors := realise_floors(search, campuses[0], assumed_usd)):
        return None, False
    for campus in campuses:
        campus.pay_for_layouts(floors.extra_usd)
    each = [read_decisions(campus, floors.layouts, read_cost_usd(campus)) for campus in campuses]
    assert_screening_held(each, search.book)
    return Solution.of_campus(each, odds), floors.is_exact
