"""What is decided before the scenario is known must be the same in all: the design, the layout and the feed orders."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from gridhall.checks.faults import TOLERANCE_M, differs, disagreements, figure
from gridhall.checks.operation import Operation
from gridhall.plan.result import Plan
from gridhall.study.months import month_text
from gridhall.wording import quoted

CHOICES = (
    *("site", "rack", "switch", "cooling", "redundancy", "survives", "storage_speed"),
    *("compute_racks", "pods", "halls", "battery_mw", "battery_mwh", "power_floor"),
)
PLACE = ("x_m", "y_m", "rotation_deg")


def first_stage_faults(plans: Mapping[str, Plan]) -> Iterator[str]:
    (likeliest, first), *others = plans.items()
    source = f"scenario {quoted(likeliest)}"
    for name, other in others:
        subject, choices = f"scenario {quoted(name)}", {key: getattr(first.campus, key) for key in CHOICES}
        yield from disagreements(subject, other.campus, choices, source)
        yield from disagreements(f"the fabric of {subject}", other.campus.fabric, dict(first.campus.fabric), source)
        for table, key, same in (("halls", "hall", ("kind", "pods")), ("racks", "rack", ("hall", "kind", "model"))):
            for thing in _unlike(first.tables[table], other.tables[table], key, same):
                yield f"{key} {thing} is not the same, and in the same place, in {subject} and in {source}"


def _unlike(ours: pd.DataFrame, theirs: pd.DataFrame, key: str, same: tuple[str, ...]) -> list[str]:
    """The last pod to go live keeps its empty places, so a compute rack may be in one scenario alone."""
    both = ours.merge(theirs, on=key, how="outer", suffixes=("", " there"), indicator=True)
    unlike = np.any([both[column] != both[f"{column} there"] for column in same], axis=0)
    unlike |= np.any([differs(both[column], both[f"{column} there"], TOLERANCE_M, 0) for column in PLACE], axis=0)
    excused = (both["_merge"] != "both") & (both["kind"].fillna(both["kind there"]) == "compute")
    return list(both.loc[unlike & ~excused, key])


def feed_order_faults(plan: Plan, plans: Mapping[str, Plan]) -> Iterator[str]:
    """A step goes live in the month of its order, or as soon after as it is ready and the campus is open."""
    promised = {(feed.name, number): step for feed in plan.site.feeds for number, step in enumerate(feed.steps, 1)}
    orders: dict[tuple[str, int], str] = {}
    for row in plan.tables["feed_orders"].itertuples():
        if (step := promised.get((row.feed, row.step))) is None or (row.feed, row.step) in orders:
            yield f"feed_orders.csv has step {row.step} of feed {row.feed!r} twice, or {plan.site.name} lacks it"
            continue
        orders[row.feed, row.step] = row.month
        if differs(row.total_mw, total_mw := np.inf if step.total_mw is None else step.total_mw):
            yield f"feed_orders.csv gives step {row.step} of feed {row.feed} as not the study's {figure(total_mw)} MW"
    for name, one in plans.items():
        supply, opened = one.tables["supply"].sort_values(["ready", "total_mw"]), Operation(one).opening
        for feed in one.site.feeds:
            months = supply.loc[supply["feed"] == feed.name, "live"].tolist()
            for number, step in enumerate(feed.steps, 1):
                order = orders.get((feed.name, number))
                due = max(order, month_text(step.ready), opened) if order and step.ready < one.study.end_month else None
                if (live := months[number - 1] if number <= len(months) else None) != due:
                    yield (
                        f"in scenario {quoted(name)} step {number} of feed {feed.name} is {_live(live)}; "
                        f"by feed_orders.csv it is {_live(due)}"
                    )


def _live(month: str | None) -> str:
    return f"live from {month}" if month else "never live"
