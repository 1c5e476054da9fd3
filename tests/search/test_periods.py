"""No choice of periods changes an optimum."""

import pytest

from gridhall.checks.verdict import check_plan
from gridhall.model.first_stage import feed_orders
from gridhall.study.months import month_number, month_text
from tests.support.scenario_plans import enumerated_usd, search, slips
from tests.support.searches import planned
from tests.support.studies import make_feed, small_study

IDLE = make_feed("Idle", mw=0, ready="2035-12")


def pinned(*more_feeds, ready="2028-01", **changes):
    feeds = [make_feed("A"), make_feed("B", ready=ready, usd=5e6), *more_feeds]
    return small_study(2, {"feeds": feeds}, pins=[{"site": "Birch", "feed": "B"}], **changes)


@pytest.mark.parametrize(
    ("changes", "live"),
    [
        ({}, "2030-01"),
        ({"ready": "2031-05"}, "2031-05"),
        pytest.param({"scenarios": slips(0.3)}, "2030-01", marks=pytest.mark.slow),
        # Rent is the cheaper, so the campus opens as late as it may.
        ({"late": {"rent_usd_per_gpu_hour": 0.5, "latest": "2032-01"}}, "2032-01"),
    ],
)
def test_a_pinned_feed_connects_once_it_is_ready_and_the_campus_is_open(changes, live):
    dated = planned(pinned(IDLE, **changes))
    assert dated.summary.pv_cost_usd == pytest.approx(planned(pinned(**changes)).summary.pv_cost_usd, abs=5)
    assert (dated.summary.status, dated.summary.check.faults) == ("optimal", ())
    assert dated.tables["supply"].query("feed == 'B'").live.tolist() == [live]


def test_a_late_pinned_feed_fails_the_check_unless_the_plan_is_of_the_first_edition():
    study = pinned()
    late = planned(pinned(ready="2035-12"))
    supply = late.tables["supply"].assign(ready="2028-01")
    plan = type(late)(late.summary, study, {**late.tables, "supply": supply})
    assert check_plan(plan).faults[0].rule == "pins"
    assert "pins" not in {fault.rule for fault in check_plan(plan.amended(edition=1)).faults}


def test_a_weight_on_the_tail_orders_a_feed_between_the_dates_of_the_study():
    """Ordering B sooner spares rent where A is lost, and costs where it is not. The worse of the two counts."""
    lost = {"slip_months": 0, "at": [{"site": "Birch", "feed": "A", "never_arrives": True}]}
    scenarios = slips(0.5, **lost)
    scenarios[0]["energy_price_factor"] = 50
    study = small_study(
        2,
        {"feeds": [make_feed("A"), make_feed("B", usd=1e7)]},
        scenarios=scenarios,
        risk={"tail_weight": 1, "tail_share": 0.5},
        late={"rent_usd_per_gpu_hour": 20, "latest": "2030-12"},
        economics={"operating_years": 1},
    )
    every_month_usd = enumerated_usd(study, range(study.first_month, study.end_month))
    assert every_month_usd < enumerated_usd(study) - 1e4
    for method in ("staged", "whole"):
        found = search(study, method)
        assert found.best_usd == pytest.approx(every_month_usd, abs=5)
        assert found.bound_usd <= every_month_usd + 0.5
        month = feed_orders(found.best.scenarios)["B", 0]
        assert month_number("2030-01") < month < month_number("2030-12"), month_text(month)
