"""When the bill is ordered and paid, in bom.csv, cashflow.csv and programme.csv."""

from collections.abc import Iterator

import numpy as np

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import TOLERANCE_SHARE, Numbers, differs
from gridhall.checks.money.lines import direct_usd, line_costs_usd, packages
from gridhall.engineering.money.cash import Cash, Lot
from gridhall.plan.columns import RACK_PACKAGES
from gridhall.plan.editions import CASH_WHEN_PAID
from gridhall.plan.result import Plan
from gridhall.study.months import month_number, month_text


def cash_of(plan: Plan) -> Cash:
    bom = plan.tables["bom"]
    lots = bom.assign(package=packages(plan), usd=direct_usd(plan)).groupby(["package", "live"])["usd"].sum()
    return Cash(plan.study, plan.site, [(package, month_number(live), usd) for (package, live), usd in lots.items()])


def powered(plan: Plan, lot: Lot) -> str:
    """The month in which the last feed step that a lot waits for is energised. Blank where it waits for none."""
    supply = plan.tables["supply"]
    needed = max(month_text(lot.used or lot.live), min(supply["live"], default=""))
    return max(supply.loc[supply["live"] <= needed, "ready"], default="")


def cash_columns(calendar: Calendar) -> dict[str, Numbers]:
    """As cashflow.csv should have them."""
    plan = calendar.plan
    if plan.summary.edition < CASH_WHEN_PAID:
        return {"capex_usd": calendar.added(plan.tables["bom"]["live"], np.sum(line_costs_usd(plan), axis=0))}
    cash = cash_of(plan)
    columns = {
        name: np.zeros(len(calendar.months)) for name in ("capex_usd", "renewals_usd", "committed_usd", "at_risk_usd")
    }
    for lot in cash.lots:
        for name, payments in (("capex_usd", cash.payments(lot).items()), ("renewals_usd", cash.renewals(lot))):
            for month, usd in payments:
                columns[name][month - calendar.numbers[0]] += usd
        committed_usd = cash.usd(lot) * (calendar.numbers >= lot.ordered)
        columns["committed_usd"] += committed_usd
        columns["at_risk_usd"] += committed_usd * (calendar.months < powered(plan, lot))
    return columns


def order_faults(plan: Plan) -> Iterator[str]:
    if plan.summary.edition < CASH_WHEN_PAID:
        return
    bom, programme, cash = plan.tables["bom"], plan.tables["programme"], cash_of(plan)
    for (package, live, ordered), rows in bom.assign(package=packages(plan)).groupby(["package", "live", "ordered"]):
        if ordered != (due := month_text(cash.ordered(package, month_number(live)))):
            yield f"bom.csv, row {rows.index[0] + 2} is ordered in {ordered!r}; by its lead time that is {due}"
    for (kind, live, ordered), rows in plan.tables["racks"].groupby(["kind", "live", "ordered"]):
        package = RACK_PACKAGES[kind]
        if ordered != (due := package and month_text(cash.ordered(package, month_number(live)))):
            yield f"rack {rows['rack'].iloc[0]} is ordered in {ordered!r}; by its lead time that is {due!r}"
    orders = programme[programme["kind"] == "order"].groupby(["package", "start"])["usd"].sum()
    due_usd: dict[tuple[str, str], float] = dict.fromkeys(orders.index, 0)
    for lot in cash.lots:
        if lot.used and plan.study.catalog.package(lot.package).asset != "building":
            key = lot.package, month_text(lot.ordered)
            due_usd[key] = due_usd.get(key, 0) + cash.usd(lot)
    for (package, month), usd in due_usd.items():
        if differs(stated := orders.get((package, month), 0), usd, 1, TOLERANCE_SHARE):
            yield f"programme.csv orders ${stated:,.0f} of {package} in {month}; bom.csv needs ${usd:,.0f}"
    for number, task in enumerate(programme.itertuples(), 2):
        if not task.start <= task.finish <= task.phase:
            yield f"programme.csv, row {number} runs from {task.start} to {task.finish}, for use in {task.phase}"
