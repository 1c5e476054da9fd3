"""Studies that have a plan, or a cheaper one, where a narrower search would claim to prove otherwise."""

import math

import pytest
import shapely

import gridhall
from gridhall.design.least_noise import least_noise_dba
from gridhall.search import highs, screening
from gridhall.search.infeasibility import buildings as refusals
from gridhall.search.options import open_buildings, open_options
from gridhall.search.watch import Watch
from tests.soak.random_studies import random_draft
from tests.support.searches import plan_from, planned, searched
from tests.support.studies import NO_SHARED_SPINES, SMALL_PODS, make_feed, make_hall, small_study


def solved(study):
    plan = planned(study, gap=0)
    assert (plan.summary.status, plan.summary.check and plan.summary.check.faults) == ("optimal", ())
    return plan


@pytest.mark.parametrize("group_pods", [1, 8])
def test_a_hall_that_counts_on_a_short_pod_fills_its_whole_pod_first(group_pods):
    # Three racks, two pods' other racks and spines draw 0.5 MW and four would draw 0.64 MW, so one pod stays short.
    site = {"build_halls": False, "halls": [make_hall(length_m=14, max_it_mw=0.55)]}
    demand = [{"total_gpus": 144, "by": "2030-01"}, {"total_gpus": 216, "by": "2031-01"}]
    equipment = SMALL_PODS | {"power_rules": {"standard": {"max_group_pods": group_pods}}}
    schedule = solved(small_study(site=site, demand=demand, equipment=equipment)).tables["schedule"]
    assert (list(schedule.compute_racks), list(schedule.pods)) == ([2, 3], [1, 2])


def test_two_halls_cannot_both_count_on_the_short_pod():
    # Either hall takes three racks with the switches, but four racks and their two pods draw 0.61 MW.
    halls = [make_hall("East", 16, max_it_mw=0.6), make_hall("West", 16, x_m=-20, max_it_mw=0.6)]
    (verdict,) = gridhall.solve(small_study(7, site={"build_halls": False, "halls": halls})).summary.ruled_out
    assert [fault.rule for fault in verdict.faults] == ["hall-power"]
    assert "the halls hold 5 of 7 racks" in verdict.faults[0].message


@pytest.mark.parametrize("land_ha", [8, 300])
def test_more_land_does_not_put_the_halls_out_of_reach(land_ha):
    hall, fabric = {"length_m": 40, "width_m": 30, "max_it_mw": 0.5}, NO_SHARED_SPINES | {"max_core_cable_m": 260}
    best = searched(small_study(8, site={"land_ha": land_ha}, hall=hall, fabric=fabric)).best
    assert sum(best.first.stages[-1].halls.values()) == 4


def test_a_yard_keeps_the_blocks_apart():
    hall = {"length_m": 60, "width_m": 10, "max_it_mw": 0.5, "yard_width_m": 90}
    land = solved(small_study(site={"land_ha": 5}, hall=hall)).tables["land"].query("use == 'hall'")
    assert shapely.distance(*shapely.from_wkt(land.wkt.to_numpy(object))) >= 90


@pytest.mark.parametrize(("key", "hall"), [("forbids", "H1"), ("pins", "H2")])
def test_a_decision_may_name_the_hall_on_the_second_pad(key, hall):
    study = small_study(hall={"length_m": 30, "width_m": 20}, **{key: [{"site": "Birch", "hall": hall}]})
    assert list(solved(study).tables["halls"].hall) == ["H2"]


def test_a_time_out_while_explaining_invents_no_reason(monkeypatch):
    watch = Watch()
    quietest_dba = least_noise_dba(searched(small_study(2)).best.first.option)  # no quick proof refuses more
    search = searched(small_study(2, site={"max_noise_dba": quietest_dba + 0.5}), gap=0, watch=watch)

    def cut_short(*_, **__):
        watch.interrupted = True
        return highs.Outcome(math.inf, -math.inf)

    monkeypatch.setattr(refusals, "minimise", cut_short)
    summary = plan_from(search).summary
    assert (summary.status, [fault.rule for fault in summary.ruled_out[0].faults]) == ("infeasible", ["limits"])


def test_gas_may_back_a_pinned_feed_that_is_too_unreliable_alone():
    site = {"feeds": [make_feed(outages_per_year=300)], "onsite_gas_mw": None}
    study = small_study(2, site=site, power={"min_availability": 0.9999}, pins=[{"site": "Birch", "feed": "A"}])
    campus = solved(study).campus
    assert (campus.feeds, campus.survives != "none", campus.generation_mw >= campus.peak_mw) == (("A",), True, True)


def test_a_designs_bound_allows_for_a_small_core_that_changes_its_halls_power_blocks(monkeypatch, tmp_path):
    """In this study, a hall with the core costs less than the plain hall and the core."""
    real, over_usd = screening.design_bound_usd, []

    def compared(option, **flags):
        over_usd.append((usd := real(option, **flags)) and usd - screening.screening_bound_usd(option))
        return usd

    monkeypatch.setattr(screening, "design_bound_usd", compared)
    searched(random_draft(38).load(tmp_path / "study"))
    assert over_usd and not any(usd > 1 for usd in over_usd)


def test_the_pad_of_a_forbidden_hall_is_not_filled_with_engines():
    """Gas is too dear to burn, so allowing it changes nothing."""
    gas = {"onsite_gas_mw": 1, "gas_usd_per_mmbtu": 90}
    forbids = [{"site": "Birch", "hall": "H1"}]
    without, beside = (planned(small_study(2, site, forbids=forbids)).summary for site in ({}, gas))
    assert beside.check.passed
    assert beside.pv_cost_usd == pytest.approx(without.pv_cost_usd)


def test_spines_with_no_place_in_their_hall_rule_out_only_that_option():
    """The hub is pinned in the corner, where an aisle must be."""
    hall = {"hub_x_m": 0.1, "hub_y_m": 0.1}
    search = searched(small_study(4, {"land_ha": 5, "halls": [make_hall("East", 24, 16)]}, hall=hall))
    assert plan_from(search).summary.check.passed
    sharing = [option for option in open_options(search) if option.shares_spines and option.top_hall == "H1"]
    assert sharing and not any(open_buildings(search, option) for option in sharing)
