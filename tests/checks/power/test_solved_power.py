"""Block sizes and maintenance through the solver, and their checks on its plans."""

from functools import cache

import pytest

import gridhall
from gridhall.checks.power import maintenance
from gridhall.exports.sentences.summary import summary_lines
from tests.support import edits
from tests.support.plans import good_plan
from tests.support.studies import make_study


@cache
def solved(*redundancy, maintainable=False, planned_block_hours=6):
    return gridhall.solve(
        make_study(
            576,
            {"power_reliability": {"standard": {"planned_block_hours": planned_block_hours}}},
            choices={"redundancy": list(redundancy)},
            power={"maintainable": maintainable},
            economics={"outage_usd_per_gpu_hour": 5},
        )
    )


def said(plan):
    return " ".join(fault.message for fault in maintenance.faults(plan))


def test_asking_for_maintenance_rules_out_the_cheaper_schemes():
    free, asked = solved("N", "N+1", "2N"), solved("N", "N+1", "2N", maintainable=True)
    assert (free.campus.redundancy, free.campus.maintainable) == ("N", False)
    assert (asked.campus.redundancy, asked.campus.maintainable, asked.summary.check.passed) == ("2N", True, True)
    assert "is not concurrently maintainable" in " ".join(summary_lines(free))
    assert "is concurrently maintainable" in " ".join(summary_lines(asked))


def test_with_no_such_scheme_the_study_is_refused_with_the_reason():
    summary = solved("N+1", maintainable=True).summary
    assert summary.status == "infeasible"
    assert "each rack has one busway" in summary.model_dump_json()


def test_a_false_claim_fails_on_power_and_on_cooling():
    claim = edits.campus(maintainable=True)
    assert "no state for work on" in said(claim(solved("N", "N+1", "2N")))
    assert "is no ring main" in said(claim(solved("2N")))


def test_planned_stops_cost_as_outages_do_and_leave_availability_alone():
    usual, longer = solved("N"), solved("N", planned_block_hours=16)
    outage_hours = (1 - usual.campus.availability) * 8760
    ratio = longer.summary.pv_terms_usd["outages"] / usual.summary.pv_terms_usd["outages"]
    assert ratio == pytest.approx((outage_hours + 16 + 1.6) / (outage_hours + 6 + 1.6))
    assert longer.campus.availability == usual.campus.availability
    assert longer.summary.check.passed


@pytest.mark.parametrize("name", ["small", "campus", "facility"])
def test_a_campus_has_two_sizes_of_block_at_most(name):
    sizes = good_plan(name).tables["power"].groupby("kind").rating_kw.nunique()
    assert sizes[["generator", "transformer", "ups"]].max() <= 2
