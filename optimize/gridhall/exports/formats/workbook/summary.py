"""The first sheet: the workbook's own totals beside the plan's, the campuses, and what follows a change."""

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import Any

from gridhall.exports.formats.workbook.cells import CENTS, DOLLARS, Cell, Record, Worksheet, headings
from gridhall.exports.report.money import MARKS
from gridhall.exports.report.tables import heading
from gridhall.exports.sentences.gpus import as_reference, physical_names, reference_name
from gridhall.plan.clusters import cluster_plans
from gridhall.plan.result import Plan

CHOICES = ("rack", "switch", "cooling", "redundancy", "survives", "ready")
SIZES = {"gpus": DOLLARS, "compute_racks": DOLLARS, "halls": DOLLARS, "it_mw": CENTS, "peak_mw": CENTS, "pue": "0.000"}
SIZES["usd_per_gpu_hour"] = CENTS
LABELS = {"gpus": "Physical GPUs", "usd_per_gpu_hour": "Owning the campus, $ a reference GPU-hour"}
NOTES = (
    "Blue figures on yellow may be changed: unit prices under Prices, the discount rate, taxes and running prices "
    "under Rates, lives and maintenance under Asset classes, quantities under Bill of materials and Cash flow.",
    "The bill of materials, the cash flow, the years and the column 'In this workbook' follow a change.",
    "A markup, such as contingency, is priced by the dollar of direct cost. Its quantity follows the other lines.",
    "The plan does not follow: its site, design, dates and quantities stay as solved, and so do Ranking, Assumptions, "
    "the status and the bound. At other prices another plan may be cheaper: change the study and solve again.",
    "Leases by the month, terms by date, idle orders and the serving of regions are monthly amounts, not formulas.",
    "Payments has every deposit, instalment and renewal. Owning has the tax and interest on each order. Their dates "
    "stay as solved, even if a life is changed.",
    "Money is in constant US dollars. Each month's cost falls on its first day. The present value charges capital as "
    "an annuity over its life from first use, so it is not the discounted cash.",
    "Cash is shown when it is paid. It leaves out outages, lost time and interest.",
)


def summary_sheet(plan: Plan, parts: Sequence[Plan], cash: Sequence[Record]) -> Worksheet:
    summary, solved = plan.summary, parts[0].summary if plan.scenarios else plan.summary
    shown = "The likeliest scenario. " if plan.scenarios else ""
    hint = f"{shown}Totals follow the blue figures on the other sheets. The plan does not: see Notes."
    rows: list[list[Any]] = [[Cell(summary.name, look="title")], [hint], []]

    def compare(label: str, now_usd: float, formula: str, plan_usd: float | None, look: str = "") -> None:
        row, change_usd = len(rows) + 1, round(now_usd - (plan_usd or 0))
        amounts = [(now_usd, formula), (plan_usd, ""), (change_usd, f"ROUND(B{row}-C{row},0)")]
        rows.append([label, *(Cell(*amount, DOLLARS, look) for amount in amounts)])

    def total(column: str) -> tuple[float, str]:
        return sum(row[column].value for row in cash), f"SUM({{Cash flow.{column}}})"

    rows.append(headings("Totals, $", "In this workbook", "In the plan", "Change"))
    compare("Present value", *total("present_value_usd"), solved.pv_cost_usd, "total")
    spent_usd = (plan if summary.split else parts[0]).tables["cashflow"]["capex_usd"].sum()
    compare("Capital", *total("capital_spent_usd"), spent_usd, "total")
    rows += [[], headings("Present value by term, $", "In this workbook", "In the plan", "Change")]
    for term, plan_usd in sorted(solved.pv_terms_usd.items(), key=lambda entry: -entry[1]):
        column = f"{term}_usd"
        if months := [row for row in cash if column in row]:
            now_usd = sum(row[column].value * row["discount_factor"].value for row in months)
            formula = f"SUMPRODUCT({{Cash flow.{column}}},{{Cash flow.discount_factor}})"
            compare(heading(term), now_usd, formula, plan_usd)
    rows += [[], headings("As solved", "", "", ""), *_proof_rows(plan), [], *_campus_rows(parts)]
    return Worksheet("Summary", rows, widths={0: 44} | dict.fromkeys(range(1, max(map(len, rows))), 20))


def notes_sheet(plan: Plan) -> Worksheet:
    scenario = "The sheets show the likeliest scenario. Scenarios has the cost of each, as solved."
    gpus = f"Demand, rent and every GPU-hour count the reference GPU, which is {reference_name(plan.study)}."
    sections = {
        "Using this workbook": [*NOTES, gpus, *([scenario] if plan.scenarios else [])],
        "Marks": [f"{mark}: {meaning}" for mark, meaning in MARKS.items()],
        "Notes on the plan": plan.summary.notes,
        "Doubts about the input": plan.summary.warnings,
    }
    rows: list[list[Any]] = []
    for title, lines in sections.items():
        if lines:
            wrapped = [[part] for line in lines for part in wrap(line, 110, subsequent_indent="    ")]
            rows += [headings(title), *wrapped, []]
    return Worksheet("Notes", rows, widths={0: 125})


def _proof_rows(plan: Plan) -> Iterator[list[Any]]:
    summary = plan.summary
    yield ["Status", Cell(summary.status, look="right")]
    if plan.scenarios:
        yield ["Objective over all scenarios, $", Cell(summary.pv_cost_usd, shown_as=DOLLARS)]
    yield ["Lower bound, $", Cell(summary.pv_bound_usd, shown_as=DOLLARS)]
    yield ["Gap", Cell(summary.gap, shown_as="0.0000%")]
    yield ["Check", Cell("passed" if summary.check.passed else "FAILED", look="right")]


def _campus_rows(parts: Sequence[Plan]) -> Iterator[list[Any]]:
    """A column for each campus, or for each cluster of the only one."""
    whole, titles = parts[0].campus, [str(number) for number in range(1, len(parts) + 1)]
    if whole.clusters[1:]:
        parts, titles = cluster_plans(parts[0]), [f"1, cluster {cluster.name}" for cluster in whole.clusters]
    campuses = [part.campus for part in parts]
    yield headings("Campus", *titles)
    for key in ("site", *CHOICES):
        yield [heading(key), *(Cell(getattr(campus, key), look="right") for campus in campuses)]
    yield ["Feeds", *(Cell(", ".join(campus.feeds), look="right") for campus in campuses)]
    yield ["GPU in the racks", *(Cell(physical_names(part), look="right") for part in parts)]
    yield ["Reference GPU", *(Cell(reference_name(part.study), look="right") for part in parts)]
    yield ["Reference GPUs", *(Cell(as_reference(part), shown_as=DOLLARS) for part in parts)]
    for key, shown_as in SIZES.items():
        label = LABELS.get(key, heading(key))
        yield [label, *(Cell(getattr(campus, key), shown_as=shown_as) for campus in campuses)]
