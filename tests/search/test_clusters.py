"""A campus of two generations: what its clusters share, and that the search finds the cheapest."""

import math
import os
from itertools import product

import pytest

import gridhall
from gridhall.search.state import Search
from gridhall.study.settings import Decision
from tests.support.brute_clusters import enumerated_clusters_usd
from tests.support.generations import NEW, OLD, OTHER, two_clusters, two_steps, with_generations
from tests.support.searches import planned, searched
from tests.support.studies import make_hall, make_site, make_study, ramp, random_study, with_deals


def cost_usd(study, method="staged"):
    summary = planned(study, method, gap=0).summary
    if summary.status == "infeasible":
        assert all(verdict.faults for verdict in summary.ruled_out)
        return math.inf
    assert (summary.status, summary.check.faults) == ("optimal", ())
    return summary.pv_cost_usd


def test_each_step_gets_its_own_rack_and_voltage():
    plan = two_clusters()
    first, second = plan.campus.clusters
    worth = 17_500 / 5000  # dense FP8 TFLOPS
    assert (first.rack, first.compute_racks, first.distribution) == (OLD, 144 / 72, "415vac")
    assert (second.rack, second.compute_racks, second.distribution) == (NEW, math.ceil(356 / 72 / worth), "800vdc")
    assert plan.summary.check.passed and plan.summary.status == "optimal"


def test_a_rack_is_not_live_before_its_date():
    racks = planned(two_steps((OLD, NEW), (OLD, NEW))).tables["racks"]
    assert set(racks.query("kind == 'compute' and live < '2031-01'").model) == {OLD}


def test_the_clusters_share_a_feed():
    """Either fits 0.7 MW alone, at about 0.45 MW and 0.65 MW."""
    summary = planned(two_steps(site={"feeds": [ramp((0.7, "2029-01"))]})).summary
    assert summary.status == "infeasible" and summary.ruled_out[0].faults


def test_the_first_step_of_a_feed_serves_the_first_cluster_alone():
    firm_mw = two_clusters().tables["schedule"].set_index("start").firm_mw
    assert (firm_mw["2030-01"], firm_mw.iloc[-1]) == (0.7, 3)


@pytest.mark.slow
def test_the_search_matches_a_solve_of_each_combination():
    feeds = [ramp((0.6, "2029-01", 1e6), (1.4, "2031-01", 2e6)), ramp((3, "2029-06", 4e6), name="B")]
    sites = [make_site("Alder", 6, feeds=feeds, energy_usd_per_mwh=45), make_site("Birch", 6, energy_usd_per_mwh=80)]
    firsts, seconds, redundancies = (OLD, OTHER), (OTHER, NEW), ["N", "2N"]
    money = {"outage_usd_per_gpu_hour": 2000}
    each_usd = [
        cost_usd(two_steps((first,), (second,), sites=[site], choices={"redundancy": [one]}, economics=money))
        for first, second, one, site in product(firsts, seconds, redundancies, sites)
    ]
    study = two_steps(firsts, seconds, sites=sites, choices={"redundancy": redundancies}, economics=money)
    assert len({round(usd) for usd in each_usd}) > 8
    assert cost_usd(study) == pytest.approx(min(each_usd), abs=5)


@pytest.mark.parametrize("gpus", [(144, 500), pytest.param((200, 900), marks=pytest.mark.slow)])
def test_the_search_matches_enumeration(gpus):
    study = two_steps(
        second=(NEW, OTHER), gpus=gpus, site={"feeds": [ramp((0.8, "2029-01", 1e6), (9, "2031-01", 2e6))]}, hall={}
    )
    assert math.isfinite(usd := enumerated_clusters_usd(study)) and cost_usd(study) == pytest.approx(usd, abs=5)


def test_a_hurried_search_keeps_its_bound_true(monkeypatch):
    """It finds a cluster's options out of order."""
    study = two_steps(second=(NEW, OTHER), gpus=(400, 1500), site={"feeds": [ramp((9, "2029-01"))], "land_ha": 12})
    usd = searched(study).best_usd
    monkeypatch.setattr(Search, "slack", 1)
    hurried = searched(study)
    assert hurried.bound_usd <= usd + 0.5 and hurried.best_usd == pytest.approx(usd, rel=1e-5)


SHARED = {
    "gas": {"site": {"feeds": [ramp((0.5, "2029-01"))], "onsite_gas_mw": None, "land_ha": 8}},
    "swings": {"site": {"max_swing_mw": 0.1, "land_ha": 8}},
    "listed halls": {"site": {"halls": [make_hall("East", 18, 8), make_hall("West", 18, 8, x_m=-30)]}},
    "rent": {"site": {"feeds": [ramp((3, "2030-06"))]}, "late": {"rent_usd_per_gpu_hour": 9, "latest": "2032-01"}},
    "curtailed": {"site": {"feeds": [ramp((3, "2029-01"), curtailed_hours_per_year=150)]}},
    "pinned hall": {"pins": [Decision(site="Birch", hall="H1")]},
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.slow] * (name != "rent")) for name in SHARED])
def test_both_methods_agree_on_what_is_shared(name):
    study = two_steps(**SHARED[name])
    assert math.isfinite(usd := cost_usd(study)) and cost_usd(study, "whole") == pytest.approx(usd, abs=5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("GRIDHALL_SEEDS", "2"))))
def test_both_methods_agree_on_random_studies(seed):
    study = with_generations(with_deals(random_study(seed, 2), seed), seed)
    assert cost_usd(study, "whole") == pytest.approx(cost_usd(study), abs=5)


def test_another_rack_on_a_list_never_costs_more():
    narrow_usd = two_clusters().summary.pv_cost_usd
    assert cost_usd(two_steps(second=(NEW, OLD))) <= narrow_usd + 5
    assert cost_usd(two_steps(first=(OLD, OTHER))) <= narrow_usd + 5


def test_the_same_rack_for_every_step_is_a_study_that_names_none():
    named, plain = planned(two_steps((OLD,), (OLD,))), planned(two_steps((), ()))
    assert named.summary.pv_cost_usd == plain.summary.pv_cost_usd
    assert named.tables["racks"].equals(plain.tables["racks"])


def test_with_no_news_a_plan_of_two_clusters_stands():
    plan = two_clusters()
    again = planned(gridhall.replanned(plan.study, plan, "2030-06"))
    assert again.summary.check.passed
    assert again.summary.pv_cost_usd == pytest.approx(plan.summary.pv_cost_usd)


def test_sites_are_ranked_with_both_clusters():
    sites = [make_site("Alder", 6, energy_usd_per_mwh=80), make_site("Birch", 6), make_site("Cedar", 0.2)]
    ranking = gridhall.compare(two_steps(sites=sites)).tables["ranking"]
    assert list(ranking.site) == ["Birch", "Alder", "Cedar"] and ranking.status.iloc[2] == "infeasible"
    assert ranking.pv_cost_usd.iloc[1] == pytest.approx(cost_usd(two_steps(sites=sites[:1])), rel=1e-4)


def test_a_hall_that_could_not_take_the_future_rack_is_passed_over_or_refused():
    def solved(*halls):
        site = make_site(halls=halls, build_halls=False)
        return gridhall.solve(make_study(72, sites=[site], hall={"future_rack": NEW}))

    cheap = make_hall("Cheap", 14, 8, max_rack_kw=200, floor_kpa=30)  # the future rack draws 230 kW
    dear = make_hall("Dear", 14, 8, x_m=60, floor_kpa=30, lease_usd_per_month=1e5)
    plan = solved(cheap, dear)
    assert plan.summary.check.passed and list(plan.tables["halls"].hall) == ["Dear"]
    (fault,) = solved(cheap).summary.ruled_out[0].faults
    assert fault.rule == "future-rack" and "draws 230 kW, and max_rack_kw is 200" in fault.message


def test_halls_that_suit_a_future_rack_can_take_it():
    plain, ready = (gridhall.solve(make_study(hall={"future_rack": rack})) for rack in (None, NEW))
    more_usd = ready.summary.pv_cost_usd - plain.summary.pv_cost_usd
    assert ready.summary.check.passed and ready.summary.future_rack_cost_usd == pytest.approx(max(more_usd, 0), abs=500)
    before, after = (plan.tables["renewal"].query(f"rack == {NEW!r}") for plan in (plain, ready))
    assert set(before.stopped_by) == {"voltage"} and not before.racks.any()
    # Sixteen racks of 142 kW leave room for no more than nine of 230 kW, and each pod's spare margin for one.
    assert 0 < after.racks.sum() <= 16 * 142 // 230 + 2 and "voltage" not in set(after.stopped_by)
