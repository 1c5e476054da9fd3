"""Planning again keeps what was ordered, and charges for it while it waits."""

from pathlib import Path

import pytest

import gridhall
from gridhall.study.months import month_number, month_text
from gridhall.study.schema import Study
from gridhall.study.settings import Decision
from tests.support.deals import checked, everything, worth
from tests.support.searches import planned
from tests.support.studies import SMALL_PODS, make_feed, make_site, small_study

STORED = Path(__file__).parents[1] / "stored/format-1"
RENT = {"rent_usd_per_gpu_hour": 30, "latest": "2034-01"}
OWNING = ("compute", "network", "cabling", "storage", "power", "cooling", "building", "interest")


def study(ready="2030-01", **changes):
    sites = [make_site("Alder", 2, feeds=[make_feed(ready=ready)]), make_site("Birch", 2, energy_usd_per_mwh=400)]
    return small_study(**{"racks": 2, "sites": sites, "late": RENT} | changes)


@pytest.fixture(scope="module")
def first():
    return checked(study())


def again(changed, plan, as_of):
    return checked(gridhall.replanned(changed, plan, as_of))


@pytest.mark.parametrize("as_of", ["2027-01", "2028-06", "2030-01", "2032-01"])
def test_with_no_news_the_plan_stands(as_of):
    plan = everything()
    assert again(plan.study, plan, as_of).summary.pv_cost_usd == pytest.approx(plan.summary.pv_cost_usd)


def test_before_the_first_order_a_slip_moves_the_campus(first):
    assert again(study("2030-10"), first, "2027-02").campus.site == "Birch"


def test_after_the_last_order_it_waits_and_is_charged(first):
    plan = again(study("2030-10"), first, "2030-01")
    monthly_usd = first.tables["cashflow"].set_index("month").loc["2030-01", [f"{name}_usd" for name in OWNING]].sum()
    assert (plan.campus.site, plan.campus.ready) == ("Alder", "2030-10")
    # Land is in use all the same, and so its interest is not idle.
    assert plan.summary.pv_terms_usd["idle"] == pytest.approx(worth(monthly_usd, 36, 44), rel=2e-3)
    assert plan.summary.pv_terms_usd["rent"] == pytest.approx(worth(144 * 730 * 30, 36, 44))
    paid = [one.tables["cashflow"].set_index("month").capex_usd for one in (plan, first)]
    assert paid[0].tolist() == pytest.approx(paid[1].tolist(), abs=1)


def test_orders_are_charged_even_if_the_demand_moves(first):
    plan = again(study(demand=[{"total_gpus": 144, "by": "2030-07"}]), first, "2030-01")
    idle_usd = plan.tables["cashflow"].set_index("month").idle_usd
    assert idle_usd[idle_usd > 1].index.tolist() == [f"2030-0{month}" for month in range(1, 7)]


def test_racks_that_are_no_longer_needed_are_still_paid_for(first):
    plan = again(study(racks=1), first, "2030-01")
    assert plan.tables["cashflow"].capex_usd.sum() > plan.summary.capex_usd + 3_900_000
    assert any("never used" in note for note in plan.summary.notes)


def test_what_is_on_order_comes_no_sooner(first):
    sooner = study("2029-01", demand=[{"total_gpus": 144, "by": "2029-10"}], late=None)
    assert planned(gridhall.replanned(sooner, first, "2029-08")).summary.ruled_out[0].faults[0].rule == "lead-time"


def test_plant_that_is_wanted_before_its_order_arrives_is_warned_of(first):
    bound = gridhall.replanned(study(), first, "2030-01").model_dump(mode="json")
    for order in (one for site in bound["commitments"]["sites"] for one in site["orders"]):
        if order["package"] == "cooling":
            order |= {key: month_text(month_number(order[key]) + 3) for key in ("ordered", "live")}
    plan = checked(Study.model_validate(bound))
    assert any("miss 2030-01 by 3 months: cooling plant" in warning for warning in plan.summary.warnings)


def test_a_rack_that_is_ordered_is_kept(first):
    cheap = SMALL_PODS["racks"]["gb300-nvl72"] | {"like": "gb300-nvl72", "price_usd": 1e6}
    equipment = SMALL_PODS | {"racks": SMALL_PODS["racks"] | {"bargain": cheap}}
    offered = study(equipment=equipment, choices={"racks": ["gb300-nvl72", "bargain"]})
    assert [again(offered, first, as_of).campus.rack for as_of in ("2029-06", "2029-07")] == ["bargain", "gb300-nvl72"]


@pytest.mark.parametrize(
    ("changes", "as_of", "words"),
    [
        ({}, "July", '--as-of: .* write it as "2030-07"'),
        ({}, "2040-01", "after operation ends"),
        ({"start": "2029-01"}, "2029-01", "keep its start"),
        ({"sites": [make_site("Cedar")]}, "2029-01", "put it back in the sites table"),
        ({"forbids": [Decision(site="Alder")]}, "2029-01", "take out the pin or forbid"),
        ({"choices": {"redundancy": ["2N"]}}, "2029-01", r"orders for N\+1; add it to choices.redundancy"),
    ],
)
def test_what_cannot_be_kept_is_refused(first, changes, as_of, words):
    with pytest.raises(gridhall.InputError, match=words):
        gridhall.replanned(study(**changes), first, as_of)


def test_the_winner_absorbs_less_delay_once_all_is_ordered():
    late = RENT | {"rent_usd_per_gpu_hour": 12}
    rows = gridhall.compare(study(late=late)).tables["breakeven"].query("site == 'Alder'").set_index("column")
    assert "2030-01" <= rows.wins_at["ready_once_ordered"] < rows.wins_at["ready"]


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["", "scenarios", "campuses"])
def test_a_plan_of_the_first_release_is_planned_again_on_the_command_line(run, tmp_path, folder):
    solve = ("solve", STORED / folder / "study/study.toml", "--from", STORED / folder / "plan")
    assert run(*solve, "--out", tmp_path)[::2] == (2, run(*solve)[2]) and "--as-of" in run(*solve)[2]
    code, out, _ = run(*solve, "--as-of", "2029-01", "--out", tmp_path)
    assert (code, gridhall.check(tmp_path).faults) == (0, ())
    assert "Planned again as of 2029-01, keeping orders of $" in out
