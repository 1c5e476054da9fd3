"""`diff` across plans of unlike kinds."""

import math
from dataclasses import replace

import pytest

import gridhall
from tests.support import scenario_plans as doubt
from tests.support.plans import good_plan
from tests.support.split_plans import planned, site, split_study
from tests.support.studies import small_study


def changes(a, b):
    return {(row.section, row.key): (row.a, row.b) for row in gridhall.diff(a, b).itertuples()}


@pytest.mark.slow
def test_campuses_are_matched_by_site_under_their_totals():
    one = gridhall.solve(small_study(sites=[site("West")]))
    two = planned(split_study([site("East"), site("West")], campuses={"most": 2, "largest_share": 0.5}))
    found = changes(one, two)
    assert found["decision", "site"] == ("West", "East + West")
    assert found["decision", 'campuses."West".gpus'] == (288, 144)
    assert found["decision", 'campuses."East"'] == (None, "144 GPUs, all live in 2030-01")
    assert ("decision", "gpus") not in found  # 288 in both


@pytest.mark.slow
def test_a_change_in_an_unlikely_scenario_is_shown():
    a, b = (doubt.solve(doubt.safe_or_cheap(doubt.slips(0.25, energy_price_factor=factor))) for factor in (2, 3))
    costs = [key for _, key in changes(a, b) if key.startswith("scenarios.") and key.endswith("pv_cost_usd")]
    assert costs == ['scenarios."late".pv_cost_usd']


def test_a_feed_of_no_set_size_is_called_unlimited():
    plan = good_plan()
    supply = plan.tables["supply"].assign(total_mw=math.inf)
    _, connected = changes(plan, replace(plan, tables={**plan.tables, "supply": supply}))["decision", "connected"]
    assert " to unlimited in " in connected


def test_no_plan_is_not_a_plan_at_no_cost():
    found = changes(good_plan(), gridhall.solve(small_study(sites=[site("Dry", mw=0.1)])))
    assert found["decision", "status"] == ("optimal", "infeasible")
    assert not [key for section, key in found if section == "cost"]
