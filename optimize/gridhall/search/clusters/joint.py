"""The model of a whole campus, with one option for each of its clusters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyomo.core as pyo

from gridhall.design.hosts import Host
from gridhall.model.build import add_cluster, add_host, close_host
from gridhall.model.decisions import read_cost_usd, read_decisions
from gridhall.model.first_stage import fitting_spans, keep_within
from gridhall.model.rules import require, total
from gridhall.model.state import USD_PER_UNIT, CampusModel
from gridhall.search.clusters.stream import Candidate
from gridhall.search.highs import BRANCHING, minimise
from gridhall.search.layouts import Assumed, assume_floors, realise_floors, survey_new_halls
from gridhall.search.screening import assert_bound_held
from gridhall.search.state import Search, Solution


def solve_together(search: Search, host: Host, candidates: Sequence[Candidate], least_usd: float) -> Iterator[float]:
    """Yields rising bounds, and keeps the best plan. At first, each cluster keeps the halls of its own plan."""
    for one in candidates:
        survey_new_halls(search, one.buildings)
    for keeps_halls in (True, False):
        while True:
            search.watch.tick()
            campus, assumed = _model(search, host, candidates, keeps_halls)
            search.counts["campus_solves"] += 1
            enough = search.enough_usd / USD_PER_UNIT
            outcome = minimise(campus.block.model(), search.watch, search.inner_gap, enough, tuning=BRANCHING)
            is_of_use = outcome.cost * USD_PER_UNIT < search.best_usd * (1 - 1e-12)
            if not is_of_use or _is_exact(search, campus, assumed, least_usd):
                break
        yield least_usd if keeps_halls else outcome.bound * USD_PER_UNIT


def _model(
    search: Search, host: Host, candidates: Sequence[Candidate], keeps_halls: bool
) -> tuple[CampusModel, list[Assumed]]:
    model = pyo.ConcreteModel()
    campus, assumed = add_host(model, host.option, host.buildings), []
    for one in candidates:
        cluster = add_cluster(campus, one.option, one.buildings)
        assumed.append(assume_floors(search, [cluster]))
        if keeps_halls:
            keep_within(cluster, {key: span for key, span in fitting_spans(one.alone).items() if key[0] == "halls"})
        # This follows from the other rows. Without it, one cluster's branches would be searched for each of another's.
        require(model, "one-option", cluster.cost() >= one.bound_usd / USD_PER_UNIT * (1 - 1e-9))
    close_host(campus)
    model.cost = pyo.Objective(expr=total(part.cost() for part in campus.parts))
    return campus, assumed


def _is_exact(search: Search, campus: CampusModel, assumed: Sequence[Assumed], least_usd: float) -> bool:
    """Lays the solved model's floors, and keeps its plan. Returns whether solving again could change nothing."""
    each = []
    for cluster, assumed_usd in zip(campus.clusters, assumed, strict=True):
        if not (floors := realise_floors(search, cluster, assumed_usd)):
            return False
        cluster.pay_for_layouts(floors.extra_usd)
        each.append((read_decisions(cluster, floors.layouts, read_cost_usd(cluster)), floors.is_exact))
    cost_usd = read_cost_usd(campus) + sum(one.cost_usd for one, _ in each)
    assert_bound_held("a campus", least_usd, cost_usd)
    decisions = replace(read_decisions(campus, {}, cost_usd), clusters=tuple(one for one, _ in each))
    search.keep(Solution(((decisions,),), cost_usd))
    return all(is_exact for _, is_exact in each)
