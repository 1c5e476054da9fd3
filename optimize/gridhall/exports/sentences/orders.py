"""When a plan's money is promised and paid. A plan of edition 1 or 2 has no orders, and pays at first use."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from gridhall.exports.rounded import dollars, joined
from gridhall.plan.result import Plan
from gridhall.study.months import month_number, month_text
from gridhall.wording import counted

FLOWS = ("capex_usd", "renewals_usd", "opex_usd", "charge_usd", "pv_usd")
LEVELS = ("committed_usd", "at_risk_usd")
MOST_ORDERS = 3
MOST_TASKS = 4
FINISHING = ("commissioning", "installation")  # they end every path


class Exposure(NamedTuple):
    usd: float  # the most that is on order while the feed that it needs is not yet energised
    month: str  # in which that is first reached
    until: str  # the month in which it falls


def cash_by_month(plan: Plan) -> pd.DataFrame:
    """Over all campuses, indexed by month."""
    cash = plan.tables["cashflow"]
    return cash.reindex(columns=[*FLOWS, *LEVELS]).astype(float).groupby(cash.month).sum()


def exposure(plan: Plan) -> Exposure | None:
    at_risk_usd = cash_by_month(plan).at_risk_usd.round()
    if not at_risk_usd.any():
        return None
    months = at_risk_usd.index[at_risk_usd == at_risk_usd.max()]
    return Exposure(at_risk_usd.max(), months[0], month_text(month_number(months[-1]) + 1))


def orders_to_place(plan: Plan) -> pd.DataFrame:
    """The next order of each package that has a lead time, earliest first, with its title and weeks."""
    study, tasks = plan.study, plan.tables["programme"]
    as_of = month_text(study.commitments.as_of if study.commitments else study.start)
    orders = tasks[(tasks.kind == "order") & (tasks.start >= as_of)].sort_values(["start", "slack_months"])
    orders = orders.drop_duplicates(["site", "package"])
    packages = [study.catalog.package(name) for name in orders.package]
    titles = [package.title or name for package, name in zip(packages, orders.package, strict=True)]
    orders = orders.assign(title=titles, lead_weeks=[package.lead_weeks for package in packages])
    return orders.loc[[bool(package.lead_weeks) for package in packages]]


def slack_words(months: int) -> str:
    if months < 0:
        return f"{counted(-months, 'month')} too late"
    return f"{counted(months, 'month')} of slack" if months else "no slack"


def first_orders(plan: Plan) -> str:
    """Of one campus."""

    def words(order: Any) -> str:
        late = order.slack_months < 0
        when = f"at once, and even that is {slack_words(order.slack_months)}" if late else f"by {order.start}"
        return f"{order.title} ({dollars(order.usd)}) {when}"

    orders = [words(order) for order in orders_to_place(plan).head(MOST_ORDERS).itertuples()]
    return f"Order first: {'; then '.join(orders)}." if orders else ""


def critical_path(plan: Plan) -> str:
    """Of one campus's phase with the least slack, or the earliest such."""
    tasks = plan.tables["programme"]
    critical = tasks[(tasks.critical == "yes") & ~tasks.kind.isin(FINISHING)]
    if critical.empty:
        return ""
    tightest = critical.sort_values(["slack_months", "phase"]).iloc[0]
    names = [task[0].lower() + task[1:] for task in critical.task[critical.phase == tightest.phase]]
    names = names if len(names) <= MOST_TASKS else [*names[: MOST_TASKS - 1], f"{len(names) - MOST_TASKS + 1} more"]
    verb = "is" if tightest.slack_months < 0 else "has"
    return f"The critical path to {tightest.phase} {verb} {slack_words(tightest.slack_months)}: {joined(names)}."


def money_at_risk(plan: Plan) -> str:
    if not cash_by_month(plan).committed_usd.any():
        return ""
    if not (most := exposure(plan)):
        return "No money is committed before the power that it needs is there."
    return f"Up to {dollars(most.usd)} is committed before its power is certain, from {most.month} until {most.until}."


def order_lines(plan: Plan) -> Iterator[str]:
    """Of one campus."""
    return filter(None, (first_orders(plan), critical_path(plan), money_at_risk(plan)))
