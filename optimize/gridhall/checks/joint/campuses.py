"""A plan of several campuses: each is judged as a plan of its own, and then what holds between them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from gridhall.checks.faults import differs, figure, first_faults, joined, total_faults
from gridhall.checks.joint.links import Parts, SharedCosts, latency_faults, link_faults, serving_faults
from gridhall.checks.money.cost import bound_faults
from gridhall.errors import InputError
from gridhall.plan.campuses import campus_plans, split_parts
from gridhall.plan.columns import TABLES
from gridhall.plan.result import CheckReport, Fault, Plan
from gridhall.plan.split import SPLIT_COLUMNS
from gridhall.study.months import month_text

RULES = ("most-campuses", "least-size", "largest-share", "latency", "serving", "links")
SHARE_ROWS = ("bom", "cashflow")  # tables whose rows with no site are for links and serving


def judge(plan: Plan, check_one: Callable[[Plan], CheckReport]) -> CheckReport:
    try:
        parts = split_parts(plan)
        faults = first_faults("tables", _table_faults(plan, parts))
    except InputError as error:
        faults = first_faults("tables", error.faults)
    if faults:
        return CheckReport(passed=False, rules=("tables",), faults=tuple(faults))
    blank = {name: pd.DataFrame(columns=list(columns)) for name, columns in SPLIT_COLUMNS.items()}
    plan = replace(plan, tables=blank | dict(plan.tables))
    reports = {own.campus.site: check_one(own) for own in campus_plans(plan)}
    for site, report in reports.items():
        faults += [Fault(rule=fault.rule, message=f"at {site}, {fault.message}") for fault in report.faults]
    between = {
        "demand": _demand_faults(plan, parts),
        "most-campuses": _count_faults(plan, parts),
        "least-size": _least_size_faults(plan, parts),
        "largest-share": _largest_share_faults(plan, parts),
        "pins": _pin_faults(plan, parts),
        "latency": latency_faults(plan, parts),
        "serving": serving_faults(plan, parts),
        "links": link_faults(plan, parts),
        "cost": _cost_faults(plan, parts),
        "bound": bound_faults(plan),
    }
    measured = {"campuses": {site: report.measured for site, report in reports.items()}}
    return joined(reports.values(), faults, RULES, between).model_copy(update={"measured": measured})


def _table_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    sites = [part.site for part in parts]
    for name in TABLES:
        cells = plan.tables[name]["site"]
        for row in np.flatnonzero(~cells.isin(sites + [""] * (name in SHARE_ROWS))):
            yield f"{name}.csv, row {row + 2}, site: {str(cells.iloc[row])[:60]!r} is no campus of the plan"
    racks, cables = plan.tables["racks"], plan.tables["cables"]
    ends = [cables[["site", f"{end}_device"]].set_axis(["site", "name"], axis=1) for end in ("from", "to")]
    for kind, names in (("rack", racks[["site", "rack"]]), ("device", pd.concat(ends))):
        distinct = names.drop_duplicates().iloc[:, 1]
        for name in distinct[distinct.duplicated()]:
            yield f"two campuses have a {kind} named {name!r}"


def _demand_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    stated = Counter((row.site, row.by, row.demand_gpus) for row in plan.tables["shares"].itertuples())
    true: Counter[tuple[str, str, int]] = Counter()
    for index, step in enumerate(plan.study.demand):
        by = month_text(step.by)
        true.update((part.site, by, part.demand_gpus[index]) for part in parts)
        if (gpus := sum(part.demand_gpus[index] for part in parts)) != step.total_gpus:
            yield f"the campuses take {gpus:,} GPUs by {by}; the demand is {step.total_gpus:,}"
    for site, by, gpus in true - stated:
        yield f"shares.csv lacks the {gpus:,} GPUs by {by} that plan.json gives {site}"
    for site, by, gpus in stated - true:
        yield f"shares.csv gives {site} {gpus:,} GPUs by {by}, and plan.json does not"
    totals = {month_text(step.by): step.total_gpus for step in plan.study.demand}
    for row in plan.tables["shares"].itertuples():
        if row.by in totals and differs(row.share, share := row.demand_gpus / totals[row.by]):
            yield f"shares.csv has share = {figure(row.share)} for {row.site} by {row.by}; its GPUs give {share:.6g}"


def _count_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    if len(parts) > plan.study.campuses.most:
        yield f"the plan has {len(parts)} campuses; campuses.most is {plan.study.campuses.most}"


def _least_size_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    for part in parts:
        if part.demand_gpus[-1] < (least := plan.study.campuses.least_gpus):
            yield f"{part.site} takes {part.demand_gpus[-1]:,} GPUs in the end; campuses.least_gpus is {least:,}"


def _largest_share_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    largest, total_gpus = plan.study.campuses.largest_share, plan.study.demand[-1].total_gpus
    for part in parts:
        if part.demand_gpus[-1] > largest * total_gpus + 1e-6:
            takes = f"{part.site} takes {part.demand_gpus[-1]:,} of {total_gpus:,} GPUs"
            yield f"{takes}; campuses.largest_share is {largest:g}"


def _pin_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    """A campus's own check sees its own pins and forbids."""
    for site in sorted({pin.site for pin in plan.study.pins} - {part.site for part in parts}):
        yield f"site {site} is pinned, and the plan does not use it"


def _cost_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    """Each campus's figures are judged against its tables by its own check."""
    ledger = SharedCosts(plan, parts)
    terms_usd: dict[str, float] = defaultdict(float)
    for terms in (*(part.pv_terms_usd for part in parts), ledger.pv_terms_usd):
        for term, usd in terms.items():
            terms_usd[term] += usd
    capex_usd = ledger.capex_usd + sum(part.capex_usd for part in parts)
    true_usd = {"pv_cost_usd": sum(terms_usd.values()), "capex_usd": capex_usd}
    yield from total_faults(plan.summary, true_usd, terms_usd, "campuses, links and serving")
    yield from ledger.cashflow_faults()
