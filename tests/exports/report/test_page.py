import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from urllib.parse import unquote

import pandas as pd
import pytest

import gridhall
from gridhall.exports.report import page
from gridhall.exports.report.assumptions import grounds
from gridhall.exports.rounded import dollars
from gridhall.exports.sentences.summary import summary_lines
from gridhall.plan.comparison import COMPARISON_COLUMNS
from gridhall.plan.result import CheckReport, Fault, SiteVerdict
from gridhall.study.contracts import PowerContract
from gridhall.study.months import month_number
from tests.support import edits, scenario_plans
from tests.support.compared_plans import compared_plan
from tests.support.odd_plans import MARKUP, SITE, awkward_plan, far_plan
from tests.support.plans import good_plan
from tests.support.split_plans import regional_plan

pytestmark = pytest.mark.slow


class Report(HTMLParser):
    """The page as a browser without JavaScript reads it."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(re.sub(r"<(script|style)\b.*?</\1>", "", html, flags=re.DOTALL))
        self.text = " ".join("".join(self.words).split())
        self.first_screen = self.text.split(" Sites ")[0]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.words.append(data)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


def words_of(plan):
    return Report(page.report_html(plan))


@pytest.mark.parametrize("name", ["listed", "facility"])
def test_the_report_needs_no_other_file_and_its_links_lead_somewhere(name, tmp_path):
    plan = good_plan(name)
    gridhall.write(plan, tmp_path / "plan")
    html = (tmp_path / "plan" / "report.html").read_text(encoding="utf-8")
    report = Report(html)
    assert not report.values("src")
    assert [tag for tag, _ in report.tags].count("svg") >= 5  # map, site, hall, fabric and one-line
    for link in set(report.values("href")) - {"data:,"}:
        assert link[1:] in report.values("id") if link[0] == "#" else (tmp_path / "plan" / unquote(link)).is_file()
    assert not re.search(r"\b(nan|inf|None)\b|<NA>", report.text)
    assert f"{plan.summary.pv_cost_usd:,.0f}" in report.text
    assert "planning grade and no stamped study" in report.text


def test_a_good_plan_raises_no_alarm():
    report = words_of(good_plan())
    assert "Build at Birch" in report.first_screen
    assert "Optimal" in report.first_screen
    assert "alert" not in report.values("role")


@pytest.mark.parametrize(
    ("changes", "alarm"),
    [
        ({"status": "feasible", "gap": 0.02}, "NOT proven the cheapest"),
        ({"status": "feasible", "gap": None, "pv_bound_usd": None}, "no bound was found"),
        ({"check": CheckReport(passed=False, faults=[Fault(rule="heat", message="too hot")])}, "heat: too hot"),
        ({"pv_cost_usd": 1e8, "pv_bound_usd": 1e8 + 5000}, "The bound is $5,000 above"),
    ],
)
def test_an_unproven_or_failed_plan_says_so_first_and_is_never_called_optimal(changes, alarm):
    report = words_of(edits.summary(**changes)(good_plan()))
    assert alarm in report.first_screen
    assert "alert" in report.values("role")
    assert not re.search("(?<!NOT proven )optimal", report.text, re.IGNORECASE)


def test_the_first_screen_has_the_most_gpus_the_cost_of_pins_and_the_notes():
    stop = {"site": "Birch", "rule": "supply", "message": "short by 1 MW"}
    most = {"gpus": 1008, "by": "2030-01", "proven": True, "stopped_by": [stop]}
    plan = edits.summary(most_gpus=most, decisions_cost_usd=0.0, notes=("A note.",), warnings=("Beware.",))(good_plan())
    screen = words_of(plan).first_screen
    for words in ("At most 1,008 GPUs", "short by 1 MW", "pins and forbids cost $0", "A note.", "Beware."):
        assert words in screen


def test_the_site_and_its_cost_are_summed_up_in_the_report_and_the_summary():
    plan = good_plan("facility")
    land, bom, it_mw = plan.tables["land"], plan.tables["bom"], plan.campus.it_mw
    gross_m2, generators = (
        land.area_m2[land.use == "building"].sum(),
        (plan.tables["equipment"].kind == "generator").sum(),
    )
    report, printed = Report(page.report_html(plan)), " ".join(summary_lines(plan))
    for text in (report.text, printed):
        for words in (
            f"{gross_m2:,.0f} m²",
            f"{gross_m2 / it_mw:,.0f} m² a MW of IT",
            f"{plan.campus.noise_dba:.0f} dBA",
        ):
            assert words in text
    assert f"Standby generators{generators}" in report.text and f"{generators} standby generators" in printed
    assert "Block H1" in report.values("aria-label")
    facility_usd = bom.cost_usd[bom.asset.isin(bom.asset[bom.part == "markups"])].sum()
    assert "$M a MW of IT" in report.text
    assert f"Total{dollars(facility_usd)}{facility_usd / it_mw / 1e6:.2f}100.0%" in report.text


def test_a_solve_ranks_no_other_site_and_says_how_to():
    plan = good_plan()
    sites = (plan.site, *(plan.site.model_copy(update={"name": name}) for name in ("Dear", "Dry")))
    dry = SiteVerdict(site="Dry", status="infeasible", faults=[Fault(rule="water", message="too dry")])
    blank = SiteVerdict(site="Blank", status="incomplete", faults=[Fault(rule="incomplete", message="no price")])
    plan = edits.summary(ruled_out=(dry, blank))(replace(plan, study=plan.study.model_copy(update={"sites": sites})))
    text = words_of(plan).text
    for words in (
        "Dearnot ranked",
        "Run gridhall compare",
        "too dry",
        "1 site could not be judged",
        "that 3 sites can",
    ):
        assert words in text


def test_a_comparison_reads_without_scripts():
    report = words_of(compared_plan())
    assert "The runner-up, Cedar, costs $9.00M more." in report.first_screen
    assert "Birch can slip 4 months." in report.first_screen
    # The bound of $1,239,000,000 is rounded down, and "1e+07" is read as money.
    for words in ("≥ $1.23B", "connection cost$10.0M$1.00M", "$60.00/MWh$41.50/MWh", "feed date2029-01none", "$2.50M"):
        assert words in report.text


def test_a_runner_up_that_is_not_proven_is_called_so():
    plan = edits.cells("ranking", "site == 'Cedar'", status="feasible")(compared_plan())
    assert "costs $9.00M more in the best plan found for it" in words_of(plan).first_screen


def test_several_campuses_share_a_headline_and_have_sections_of_their_own():
    plan = regional_plan()
    report = words_of(plan)
    assert f"Build at {MARKUP} and =SUM(A1)" in report.first_screen
    assert f"576 GPUs (144 at {MARKUP} and 432 at =SUM(A1))" in report.first_screen
    assert f"{dollars(plan.summary.pv_cost_usd)} at present value" in report.first_screen
    ids = report.values("id")
    assert len(ids) == len(set(ids))
    assert {"split", "halls-1", "halls-2"} <= {link[1:] for link in report.values("href") if link[0] == "#"} <= set(ids)


def test_the_sites_of_a_split_are_ranked_as_chosen_and_never_as_infeasible():
    rows = [{"site": name, "status": "infeasible", "reason": "Too far."} for name in (MARKUP, "=SUM(A1)", "Dry")]
    ranked = edits.rows("ranking", lambda _: pd.DataFrame(rows).reindex(columns=list(COMPARISON_COLUMNS["ranking"])))
    text = words_of(ranked(regional_plan())).text
    assert "=SUM(A1)chosenToo far. Drycannot work aloneToo far." in text
    assert "infeasible" not in text


def test_a_hall_that_stands_already_is_not_called_a_new_build():
    plan = good_plan("listed")  # at $50,000 a month, on 10 ha at $150,000 each
    report = words_of(plan)
    for words in ("Lease and fit out at Birch", "1 leased hall", "Leases of halls are"):
        assert words in report.first_screen
    assert (
        "leased for $50.0k a month. It also buys all 10 ha of the parcel, for $1.50M. If the land comes" in report.text
    )
    owned = edits.both(edits.listed_hall(lease_usd_per_month=0), edits.cells("bom", "asset == 'land'", cost_usd=0))
    text = words_of(owned(plan)).text
    for words in ("Fit out at Birch", "1 existing hall, drawing", "No land is bought."):
        assert words in text


def test_scenarios_are_headed_by_the_objective_and_not_by_the_likeliest():
    plan = scenario_plans.solve(scenario_plans.safe_or_cheap(scenario_plans.slips(0.25, energy_price_factor=3)))
    report = words_of(plan)
    assert dollars(plan.summary.pv_cost_usd) != dollars(plan.scenarios[0].summary.pv_cost_usd)
    assert f"{dollars(plan.summary.pv_cost_usd)} at present value" in report.first_screen
    assert "Optimal within" in report.first_screen
    assert "Cheap wins if promises hold, but costs" in report.first_screen
    assert "late25.0%" in report.text


def test_assumptions_carry_their_marks_and_sources():
    plan = good_plan()
    study = plan.study.model_copy(update={"defaults_used": {"power.ups_minutes": 5, "connect.x": "by distance"}})
    text = words_of(replace(plan, study=study)).text
    for words in (
        "power.ups_minutes5default",
        "power.fuel_hours48study",
        "connect.xby distancedefault",
        "racks: gb300-nvl72price_usd 3,900,000estimateAS-cat",
        "supplies_needed 4assumed",
        f"AS-cat {study.catalog.references['AS-cat']}",
    ):
        assert words in text
    assert "racks: dgx-h100-x2" not in text  # the study does not offer it


def test_assumptions_give_months_as_months_and_a_contract_by_its_title():
    plan = good_plan()
    contract = PowerContract(title="Rate 7", energy_usd_per_mwh=(61.125,) * 288)
    site = plan.site.model_copy(update={"sales_tax_exempt_until": month_number("2030-08"), "tariff": "t.json"})
    study = plan.study.model_copy(update={"contracts": {"t.json": contract}})
    figures = {row.subject: row.figures for rows in grounds(study, [site]).values() for row in rows}
    assert figures["sales_tax_exempt_until"] == "2030-08"
    assert figures["power contract"] == "Rate 7; a steady load pays $61.12 per MWh"
    assert not any("61.125" in text for text in figures.values())


def test_a_failed_rule_stands_out_among_those_that_passed():
    check = CheckReport(passed=False, rules=("heat", "water"), faults=[Fault(rule="heat", message="too hot")] * 2)
    report = words_of(edits.summary(check=check)(good_plan()))
    assert [part["class"] for tag, part in report.tags if tag == "li" and "class" in part] == ["failed", "passed"]
    assert "heat: 2 faults" in report.text


def test_writing_a_report_loads_no_plotting_library():
    code = "import sys, gridhall.exports.report.page, gridhall.exports.drawing.previews; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "gridhall.exports.report.page" in loaded
    assert not {"matplotlib", "plotly"} & set(loaded)


def test_renting_that_always_wins_is_said():
    assert "renting is cheaper than owning" in words_of(edits.campus(break_even_utilisation=1.2)(good_plan())).text


def test_a_part_may_gain_columns_or_be_absent():
    plan = edits.without("protection", "energy", "power")(good_plan())
    text = words_of(edits.rows("storage", lambda old: old.assign(spare_kw=4321))(plan)).text
    assert "Spare, kW" in text
    assert "4,321" in text


def test_a_users_text_stays_text():
    html = page.report_html(awkward_plan())
    report = Report(html)
    assert MARKUP not in html
    assert f"Fit out at {SITE}" in report.first_screen
    assert f"Warnings {MARKUP}" in report.first_screen
    assert "{{ 7 * 7 }}" in report.text


def test_a_hall_far_from_its_parcel_is_pointed_out():
    assert "Hall East is drawn 4,632 km off the parcel" in words_of(far_plan()).text
