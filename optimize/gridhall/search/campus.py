"""One option's campus model, solved with the halls that its phasing finds, and in full where that leaves a gap."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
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
from gridhall.search.screening import assert_bound_held, assert_screening_held
from gridhall.search.state import INNER_GAP_SHARE, Search, Solution
from gridhall.search.watch import Stopped, Watch
from gridhall.study.schema import Study


class Solved(NamedTuple):
    bound_usd: float
    found: Solution | None


def solve_jointly(search: Search, option: Option, buildings: Buildings) -> Iterator[float]:
    """All scenarios in one model. Yields rising bounds, and keeps the plan if it is the best so far."""
    gap = 1 if search.any_cost_will_do else search.inner_gap
    steps = _Solving(
        search, search.watch, option.joint_scenarios, buildings, gap, lambda: search.enough_usd, None
    ).steps()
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
    *_, last = _Solving(search, watch or search.watch, [own], buildings, gap, lambda: enough_usd, spans).steps()
    return last


def solve_within(search: Search, option: Option, buildings: Buildings, enough_usd: float) -> Iterator[Solved]:
    """One cluster of several, at its campus's prices. It is no plan of the study, so the search keeps nothing."""
    return _Solving(search, search.watch, [option], buildings, search.inner_gap, lambda: enough_usd, {}).steps()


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


@dataclass
class _Solving:
    search: Search
    watch: Watch
    scenarios: Sequence[Option]
    buildings: Buildings
    gap: float
    enough: Callable[[], float]  # a plan that costs this much is of no use
    spans: Spans | None  # none: its plans are the study's
    best: Solution | None = None
    bound_usd: float = -math.inf

    def steps(self) -> Iterator[Solved]:
        """It pauses after each, since another option may then be the likelier."""
        offered = self.buildings.with_only(allowed_fills(self.buildings, self.spans)) if self.spans else self.buildings
        try:
            for _ in chain(self._by_phasing(offered), self._by_model(offered)):
                yield Solved(self.bound_usd, self.best)
                if self.bound_usd >= self._enough_usd():
                    return
        except Stopped:
            if self.best is None:
                raise
        yield Solved(self.bound_usd, self.best)

    @property
    def _odds(self) -> Odds:
        return self.search.scenarios.odds if self.spans is None else CERTAIN

    def _enough_usd(self) -> float:
        return min(self.enough(), self.best.cost_usd * (1 - self.gap) if self.best else math.inf)

    def _by_phasing(self, offered: Buildings) -> Iterator[None]:
        search, (option, *others) = self.search, self.scenarios
        for phasing in (
            () if others else phasings(option, offered, search.book, self.watch, self.spans or {}, self.enough)
        ):
            self.bound_usd = max(self.bound_usd, phasing.bound_usd)
            yield
            is_hurried = not self.best and (self.gap >= 1 or (search.slack and not search.best))
            if phasing.opens and (phasing.is_final or is_hurried):
                used, gap = (
                    offered.with_only({fill for fill, _ in phasing.opens}),
                    min(self.gap, search.inner_gap) / 100,
                )
                while not self._solved(*self._model(used, phasing.opens), gap)[1]:
                    pass
                assert_bound_held("the phasing", self.bound_usd, self.best.cost_usd if self.best else math.inf)
                yield

    def _by_model(self, offered: Buildings) -> Iterator[None]:
        """On lower bounds for its floors, and then on the floors that it used, until they agree."""
        if self.gap < 1:
            survey_new_halls(self.search, offered)
        built = self._model(offered)
        if self.spans is None and self.gap < 1 and self._enough_usd() == math.inf:
            relaxed = minimise(built[0], self.watch, self.gap, tuning=RELAXED)
            self.bound_usd = max(self.bound_usd, relaxed.bound * USD_PER_UNIT)
            yield
        while True:
            bound_usd, is_exact = self._solved(*built, self.gap, BRANCHING if len(self.scenarios) == 1 else None)
            self.bound_usd = max(self.bound_usd, bound_usd)
            if is_exact:
                return
            yield
            built = self._model(offered)

    def _model(
        self, buildings: Buildings, opens: Sequence[tuple[Fill, int]] = ()
    ) -> tuple[pyo.ConcreteModel, list[CampusModel], Assumed]:
        model, campuses = pyo.ConcreteModel(), []
        for option in self.scenarios:
            self.watch.tick()
            campuses.append(add_campus(model, option, buildings))
        if self.spans:
            keep_within(campuses[0], self.spans)
        if opens:
            keep_phasing(campuses[0], opens)
        assumed_usd = assume_floors(self.search, campuses)
        choose_one(model, [campuses], self._odds)
        return model, campuses, assumed_usd

    def _solved(
        self,
        model: pyo.ConcreteModel,
        campuses: Sequence[CampusModel],
        assumed_usd: Assumed,
        gap: float,
        tuning: Mapping[str, object] | None = None,
    ) -> tuple[float, bool]:
        """Keeps a better plan. Returns the model's bound, and whether solving again could change nothing."""
        search, enough_usd = self.search, self._enough_usd()
        search.counts["campus_solves"] += 1
        outcome = minimise(model, self.watch, gap, enough_usd / USD_PER_UNIT, tuning)
        bound_usd, cost_usd = outcome.bound * USD_PER_UNIT, outcome.cost * USD_PER_UNIT
        is_of_no_use = cost_usd >= search.best_usd * (1 - 1e-12) if self.spans is None else bound_usd >= enough_usd
        if cost_usd == math.inf or is_of_no_use or not (floors := realise_floors(search, campuses[0], assumed_usd)):
            return bound_usd, cost_usd == math.inf or is_of_no_use
        each = []
        for campus in campuses:
            campus.pay_for_layouts(floors.extra_usd)
            each.append(
                replace(read_decisions(campus, floors.layouts, read_cost_usd(campus)), buildings=self.buildings)
            )
        assert_screening_held(each, search.book)
        found = Solution.of_campus(each, self._odds)
        self.best = found if self.best is None or found.cost_usd < self.best.cost_usd else self.best
        return bound_usd, floors.is_exact or self.gap >= 1
