"""Digests of one campus's programme."""

from typing import NamedTuple

import pandas as pd

from gridhall.exports.drawing.backends.screen import Drawing
from gridhall.exports.figures.gantt import TimeAxis, gantt
from gridhall.exports.rounded import month_name
from gridhall.exports.sentences.orders import orders_to_place, slack_words
from gridhall.plan.result import Plan

MOST_PHASES = 5


class Phase(NamedTuple):
    title: str
    slack: str
    chart: Drawing


def phases(plan: Plan) -> list[Phase]:
    """Of many: the first, the last, and those with the least slack."""
    tasks = plan.tables["programme"]
    if tasks.empty:
        return []
    slack_months = tasks.groupby("phase").slack_months.min()
    months = list(slack_months.index)
    shown = list(dict.fromkeys([months[0], months[-1], *slack_months.sort_values(kind="stable").index]))[:MOST_PHASES]
    axis = TimeAxis.of(tasks[tasks.phase.isin(shown)])
    return [
        Phase(
            f"Phase {number} of {len(months)}, live in {month_name(month)}",
            slack_words(slack_months[month]),
            gantt(tasks[tasks.phase == month], axis),
        )
        for number, month in enumerate(months, 1)
        if month in shown
    ]


def order_table(plan: Plan) -> pd.DataFrame:
    orders, catalog = orders_to_place(plan), plan.study.catalog
    packages = [catalog.package(name) for name in orders.package]
    return pd.DataFrame(
        {
            "order": orders.title,
            "place_by": orders.start,
            "slack_in_months": orders.slack_months,
            "value_usd": orders.usd,
            "deposit_usd": orders.usd * [package.deposit_share for package in packages],
            "lead_time_in_weeks": orders.lead_weeks,
            "which_is": [package.mark_of("lead_weeks") for package in packages],
            "delivery": orders.finish,
        }
    )


def task_table(plan: Plan) -> pd.DataFrame:
    tasks = plan.tables["programme"]
    shown = tasks.assign(slack_in_months=tasks.slack_months, value_usd=tasks.usd.where(tasks.usd > 0))
    return shown[["phase", "task", "start", "finish", "slack_in_months", "critical", "value_usd"]]
