"""A time limit or Ctrl-C keeps the best plan so far, and never turns into a proof."""

import math
import signal
import threading

import pyomo.environ as pyo
import pytest

import gridhall
from gridhall.runner.runner import Runner
from gridhall.search.highs import minimise
from gridhall.search.watch import Watch, solver_is_overrunning
from tests.support.shared import shared_path
from tests.support.studies import make_feed, make_hall, make_site, small_study


def near_tie():
    """Phasing knows of one feed's curtailment alone, so the second site is looked at after the first is solved."""
    feeds = [make_feed(curtailed_hours_per_year=100), make_feed("B", usd=1e8)]
    return small_study(
        2,
        sites=[
            make_site(name, 2, feeds=feeds, energy_usd_per_mwh=usd) for name, usd in (("Alder", 50), ("Birch", 50.1))
        ],
    )


def ctrl_c_at(words):
    once = [signal.SIGINT]
    return lambda text: signal.raise_signal(once.pop()) if once and words in text else None


@pytest.mark.parametrize("method", ["staged", "whole"])
def test_no_time_means_stopped_and_not_infeasible(method):
    summary = gridhall.solve(small_study(), method=method, time_limit_s=0).summary
    assert (summary.status, summary.pv_cost_usd, summary.ruled_out) == ("stopped", None, ())


def test_ctrl_c_keeps_the_plan_with_a_bound_that_covers_what_was_left():
    usual = signal.getsignal(signal.SIGINT)
    stopped = gridhall.solve(near_tie(), progress=ctrl_c_at("best $")).summary
    finished = gridhall.solve(near_tie()).summary
    assert (stopped.status, stopped.check.passed, finished.status) == ("feasible", True, "optimal")
    assert stopped.pv_bound_usd < finished.pv_cost_usd <= stopped.pv_cost_usd
    assert signal.getsignal(signal.SIGINT) is usual


def test_ctrl_c_before_any_plan_is_stopped():
    assert gridhall.solve(near_tie(), progress=ctrl_c_at("option 1:")).summary.status == "stopped"


@pytest.mark.parametrize("wrong", [{"gap": -1}, {"gap": math.nan}, {"time_limit_s": -1}, {"method": "fast"}])
def test_bad_settings_are_refused(wrong):
    with pytest.raises(gridhall.InputError):
        gridhall.solve(small_study(), **wrong)


@pytest.mark.parametrize("site", [{}, {"halls": [make_hall(length_m=14, width_m=6.5)], "build_halls": False}])
def test_a_plan_is_kept_though_time_runs_out_before_its_floor_is_laid(monkeypatch, site):
    watch = Watch()

    def last_second(*arguments, **settings):
        outcome = minimise(*arguments, **settings)
        watch.interrupted = True
        return outcome

    monkeypatch.setattr("gridhall.search.campus.minimise", last_second)
    monkeypatch.setattr("gridhall.search.watch.OVERTIME_S", 0)
    runner = Runner(watch=watch)
    summary = runner.solve(small_study(site=site)).summary
    assert (summary.check.passed, summary.solver["campus_solves"]) == (True, 1)
    assert 0 < summary.pv_bound_usd <= summary.pv_cost_usd


@pytest.mark.parametrize("method", ["staged", "whole"])
def test_a_screening_bound_above_a_cost_stops_the_search(monkeypatch, method):
    monkeypatch.setattr("gridhall.search.months.running_usd", lambda *_: 1e7)
    with pytest.raises(AssertionError, match="bound of screening"):
        gridhall.solve(small_study(2), method=method)


def tiny_model(coefficient):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(domain=pyo.NonNegativeIntegers)
    model.row = pyo.Constraint(expr=coefficient * model.x >= 7)
    model.cost = pyo.Objective(expr=3 * model.x + 1)
    return model


def test_highs_returns_cost_bound_and_values():
    model = tiny_model(2)
    outcome = minimise(model, Watch(), 0)
    assert (outcome.cost, outcome.bound, model.x.value) == (3 * 4 + 1, 13, 4)
    assert minimise(tiny_model(-2), Watch(), 0).bound == math.inf


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("integer", ["absent", "fixed", "held by its bounds"])
def test_a_model_with_no_free_integer_has_its_cost_as_its_bound(integer, sign):
    model = pyo.ConcreteModel()
    model.x, model.n = pyo.Var(bounds=(0, 9)), pyo.Var(domain=pyo.Integers, bounds=(2, 2))
    if integer == "fixed":
        model.n.fix(2)
    two = 2 if integer == "absent" else model.n
    model.row = pyo.Constraint(expr=2 * model.x == 5 + two)
    model.cost = pyo.Objective(expr=sign * (3 * model.x + two))
    outcome = minimise(model, Watch(), 0)
    assert (outcome.cost, outcome.bound, model.x.value) == (sign * 12.5, sign * 12.5, 3.5)


@pytest.mark.parametrize(("fixed", "cost"), [(4, 13), (3, math.inf)])
def test_a_model_with_nothing_left_to_choose(fixed, cost):
    model = tiny_model(2)
    model.x.fix(fixed)
    outcome = minimise(model, Watch(), 0)
    assert (outcome.cost, outcome.bound) == (cost, cost)


@pytest.mark.parametrize("coefficient", [1e16, math.inf, math.nan])
def test_a_coefficient_that_highs_would_drop_is_refused(coefficient):
    with pytest.raises(gridhall.InputError, match="too large"):
        minimise(tiny_model(coefficient), Watch(), 0)


def test_a_solver_that_overruns_is_left_behind_and_proves_nothing(monkeypatch):
    released, watch = threading.Event(), Watch()

    def overrun(_):
        watch.interrupted = True
        released.wait()

    monkeypatch.setattr("highspy.Highs.run", overrun)
    monkeypatch.setattr("gridhall.search.highs.GRACE_S", 0)
    outcome = minimise(tiny_model(2), watch, 0)
    still_running = solver_is_overrunning()
    released.set()
    assert (outcome.cost, outcome.bound, still_running) == (math.inf, -math.inf, True)


def test_a_search_in_a_hurry_has_a_plan_sooner_and_the_same_optimum():
    def search(hurry_s):
        watch = Watch(1e6)
        watch.hurry_s = hurry_s
        sites = [make_site(name, 2, energy_usd_per_mwh=50 + number) for number, name in enumerate("ABCD")]
        bounds_usd = []
        found = Runner(watch=watch).search(
            small_study(4, sites=sites), on_better=lambda one: bounds_usd.append(one.bound_usd)
        )
        return found, bounds_usd[0]

    (calm, calm_first_usd), (hurried, hurried_first_usd) = search(0), search(1e8)
    assert hurried.is_settled and hurried.best_usd == pytest.approx(calm.best_usd, rel=1e-5)
    assert hurried_first_usd < calm_first_usd  # the bound at the moment of the first plan


@pytest.mark.slow
@pytest.mark.parametrize("name", ["four-small-halls", "three-campuses"])
def test_a_hard_study_has_a_bound_early(name):
    study = gridhall.load(shared_path(f"studies/hard/{name}/study.toml"))
    reports = []
    search = Runner(watch=Watch(None, reports.append, lambda: "option 1:" in "".join(reports[-1:]))).search(study)
    assert search.bound_usd > 0
