"""programme.csv: for each phase, the tasks that lead up to its first use, with their slack.

Orders and building work stand at their latest dates, as the cash flow has them. Permits and feeds stand at their own.
"""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from gridhall.assembly.purchases import bought_steps, growth
from gridhall.assembly.rollout import BuiltHall
from gridhall.assembly.site import BuiltSite
from gridhall.engineering.money.cash import Cash
from gridhall.engineering.money.lead_times import (
    LeadTimes,
    built_month,
    commissioning_months,
    first_move,
    installation_months,
    racks_per_month,
    works_months,
)
from gridhall.engineering.rounding import ceil_div
from gridhall.model.decisions import Decisions
from gridhall.plan.clusters import CLUSTER_NAMES
from gridhall.plan.columns import SCHEMAS
from gridhall.study.months import month_text
from gridhall.study.schema import Study
from gridhall.wording import counted, short_dollars


class Task(NamedTuple):
    task: str
    start: int
    finish: int
    slack_months: int
    kind: str
    package: str = ""
    usd: float = 0
    is_done: bool = False  # an order of an earlier plan


def programme_table(built: BuiltSite, cash: Cash) -> pd.DataFrame:
    decisions, site, rows = built.decisions, built.decisions.option.site, []
    halls = [hall for cluster in built.clusters for hall in cluster.halls]
    opened, used = min(hall.live for hall in halls), {lot.used for lot in cash.lots}
    for each in zip(*map(growth, decisions.members), strict=True):
        live, added = each[0][0], [now.racks - before.racks for _, before, now in each]
        # Land is charged from the first month, even if the campus opens later.
        tasks = list(_orders(decisions, cash, [month for month in used if month and max(month, opened) == live]))
        tasks += _works(decisions, [hall for hall in halls if hall.live == live], live, sum(added), live == opened)
        least = min((task.slack_months for task in tasks if not task.is_done), default=0)
        tasks += _finishing(decisions, tasks, live, added, least)
        for task in sorted(tasks, key=lambda task: (task.start, task.finish)):
            months = {"start": month_text(task.start), "finish": month_text(task.finish), "phase": month_text(live)}
            critical = "yes" if task.slack_months == least and not task.is_done else "no"
            rows.append({"site": site.name, **task._asdict(), **months, "critical": critical})
    return pd.DataFrame(rows, columns=list(SCHEMAS["programme"]))


def _orders(decisions: Decisions, cash: Cash, months: list[int]) -> Iterator[Task]:
    study, site = decisions.option.study, decisions.option.site
    leads, as_of = LeadTimes(study, works_months(site)), study.commitments.as_of if study.commitments else study.start
    for lot in (lot for lot in cash.lots if lot.used in months):
        package, is_placed = study.catalog.package(lot.package), lot.ordered < as_of
        if package.asset == "building":  # it stands as construction
            continue
        needed = leads.needed(package, lot.used or lot.live)
        slack = needed.ordered - (lot.ordered if is_placed else max(as_of, first_move(study, site)))
        if package.lead_weeks is None:
            task = Task(
                f"{'Bought' if is_placed else 'Buy'} {package.title or lot.package}",
                lot.ordered,
                lot.ordered,
                max(0, slack),
                "order",
            )
        else:
            # Where lead times bind, an order is late only by the allowance that it makes for installing racks.
            # But resized halls may want an order sooner than it was placed for.
            wanted = min(lot.used or lot.live, lot.live)
            slack = max(0, slack) if (study.schedule or is_placed) and wanted == lot.live else slack
            delivered = max(lot.ordered, leads.needed(package, wanted).delivered)
            task = Task(
                f"{'Ordered' if is_placed else 'Order'} {package.title or lot.package}",
                lot.ordered,
                delivered,
                slack,
                "order",
            )
        yield task._replace(package=lot.package, usd=cash.usd(lot), is_done=is_placed)


def _works(decisions: Decisions, halls: list[BuiltHall], live: int, racks: int, is_first: bool) -> Iterator[Task]:
    """Permits, construction and energising."""
    study, site = decisions.option.study, decisions.option.site
    commissioning, listed = commissioning_months(study), {hall.name: hall for hall in site.halls}
    due = live - max(installation_months(study, live), _installing_months(study, racks)) - commissioning
    builds = []
    for title, hall, months in (
        *([("Build", None, site.construction_months)] if any(hall.place.is_new for hall in halls) else []),
        *(("Fit out", listed[hall.place.name], site.fit_out_months) for hall in halls if not hall.place.is_new),
    ):
        names = hall.name if hall else ", ".join(one.place.name for one in halls if one.place.is_new)
        finish = max(due, earliest := built_month(study, site, hall))
        builds.append(Task(f"{title} {names}", finish - months, finish, finish - earliest, "construction"))
    yield from builds
    if is_first and site.permit_months:
        permitted = first_move(study, site) + site.permit_months
        slack = min(task.start for task in builds) - permitted
        yield Task("Permits", first_move(study, site), permitted, slack, "permit")
    for month, feed, step in bought_steps(decisions):
        if month == live:
            size, ready = "" if step.total_mw is None else f", {step.total_mw:g} MW", step.ready - commissioning
            yield Task(f"Energise feed {feed.name}{size}", ready, ready, max(0, due - ready), "energising")


def _finishing(decisions: Decisions, before: list[Task], live: int, added: list[int], slack: int) -> Iterator[Task]:
    """They follow all the rest, and so have its least slack. `added` has each cluster's new racks."""
    study, racks = decisions.option.study, sum(added)
    commissioning, start = commissioning_months(study), live - _installing_months(study, racks)
    if commissioning and (works := [task.finish for task in before if task.kind in ("construction", "energising")]):
        begun = max(start - commissioning, *works)
        yield Task("Commission power and cooling", begun, begun + commissioning, slack, "commissioning")
    for name, own, count in zip(CLUSTER_NAMES, decisions.clusters or [None], added, strict=False):
        what = f"{own.option.cluster.rack} rack" if own else "compute rack"
        if count:
            yield Task(
                f"Install {counted(count, what)}" + f" in cluster {name}" * bool(own),
                start,
                live,
                slack,
                "installation",
            )


def _installing_months(study: Study, racks: int) -> int:
    return ceil_div(racks, rate) if (rate := racks_per_month(study)) else 0


def kept_order_notes(cash: Cash) -> Iterator[str]:
    if not cash.study.commitments:
        return
    as_of = cash.study.commitments.as_of
    placed = [lot for lot in cash.lots if lot.ordered < as_of]
    kept = f"keeping orders of {short_dollars(sum(map(cash.usd, placed)))}" if placed else "with nothing ordered yet"
    yield f"Planned again as of {month_text(as_of)}, {kept}."
    if late := [lot for lot in placed if lot.used and lot.used > lot.live]:
        months = counted(max((lot.used or 0) - lot.live for lot in late), "month")
        yield f"Orders of {short_dollars(sum(map(cash.usd, late)))} wait for up to {months}, and are charged meanwhile."
    if unused_usd := sum(cash.usd(lot) for lot in placed if not lot.used):
        yield f"Orders of {short_dollars(unused_usd)} are never used. They are paid for, and are not in the bill."


def late_order_warnings(study: Study, programme: pd.DataFrame) -> tuple[str, ...]:
    """Of the order that is latest."""
    late = programme[(programme["kind"] == "order") & (programme["slack_months"] < 0)]
    if late.empty:
        return ()
    task = late.loc[late["slack_months"].idxmin()]
    package = study.catalog.package(task.package)
    return (
        f"Lead times miss {task.phase} by {counted(-task.slack_months, 'month')}: {package.title or task.package} "
        f"take {package.lead_weeks:g} weeks, and cannot be ordered before {task.start}."
        + " Add a [schedule] section to make lead times bind."
        * (not study.schedule),
    )
