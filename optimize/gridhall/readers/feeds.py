"""One site's rows of the feeds table, read as feeds that ramp in steps."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from gridhall.readers.tables.cells import NoValue
from gridhall.readers.tables.filling import Filler
from gridhall.readers.tables.rows import Row, Table
from gridhall.study.columns import columns_of
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.months import month_text
from gridhall.wording import name_key, quoted

CURTAILED = "curtailed_hours_per_year"


def spread_curtailment(table: Table) -> None:
    """Where a feed's rows give only one figure for its curtailed hours, that holds for the steps left blank."""
    if CURTAILED not in table.headings:
        return
    for _, of_site in table.groups(table.rows, "site").values():
        for _, rows in table.groups(of_site, "feed").values():
            if len(stated := {row.values[CURTAILED] for row in rows} - {NoValue.BLANK}) == 1:
                for row in rows:
                    row.values[CURTAILED] = next(iter(stated))


def read_feeds(table: Table, rows: Sequence[Row], filler: Filler, by_distance_usd: float | None) -> tuple[Feed, ...]:
    """`by_distance_usd` prices a first step that has no cost of its own."""
    feeds = []
    substations: dict[str, str] = {}  # "North" and "north" must not pass for two
    for name, own in filler.groups(table, rows, "feed").values():
        steps = _steps(table, own, name, filler, by_distance_usd)
        figures = filler.fields(Feed, table, _whole_feed(own, name, filler), name=name)
        if filler.complete:
            figures["substation"] = substations.setdefault(name_key(figures["substation"]), figures["substation"])
            feeds.append(Feed(steps=tuple(FeedStep(**step) for step in steps), **figures))
            if figures["min_billed_share"] and steps[-1]["total_mw"] is None:
                filler.fault(
                    f"{own[0].place}: feed {quoted(name)} has a min_billed_share of an unlimited total_mw; "
                    "give the capacity in the contract"
                )
    return tuple(feeds)


def _whole_feed(rows: list[Row], feed: str, filler: Filler) -> Row:
    """What holds for a whole feed may stand on any one of its rows."""
    values = dict(rows[0].values)
    for column in columns_of(Feed):
        stating = [row for row in rows if not isinstance(row.values.get(column, NoValue.BLANK), NoValue)]
        for row in stating:
            values[column] = first = stating[0].values[column]
            if name_key(str(row.values[column])) != name_key(str(first)):
                filler.fault(
                    f"{row.place}, column {column}: feed {quoted(feed)} has {quoted(row.values[column])} here and "
                    f"{quoted(first)} in {stating[0].place}; a feed's steps share one value"
                )
    return Row(rows[0].place, values)


def _steps(table: Table, rows: list[Row], feed: str, filler: Filler, by_distance_usd: float | None) -> list[Any]:
    steps = [(row, {column: filler.needed(table, row, column) for column in ("total_mw", "ready")}) for row in rows]
    if not any(isinstance(value, NoValue) for _, step in steps for value in step.values()):
        steps.sort(key=lambda pair: pair[1]["ready"])
        _check_ramp(steps, feed, filler)
    row, first = steps[0]
    if by_distance_usd is not None and row.is_blank("connection_usd"):
        first["connection_usd"] = by_distance_usd
        filler.defaults_used["connect.connection_usd"] = "by distance to the grid, for a first step with no cost"
    return [filler.fields(FeedStep, table, row, **step) for row, step in steps]


def _check_ramp(steps: list[tuple[Row, dict[str, Any]]], feed: str, filler: Filler) -> None:
    for (before, earlier), (row, later) in pairwise(steps):
        was_mw, is_mw = (math.inf if step["total_mw"] is None else step["total_mw"] for step in (earlier, later))
        if later["ready"] == earlier["ready"]:
            filler.fault(
                f"{row.place}: feed {quoted(feed)} has a second step in {month_text(later['ready'])}, after "
                f"{before.place}; keep one row, or give a second feed its own name"
            )
        elif is_mw < was_mw:
            filler.fault(
                f"{row.place}: feed {quoted(feed)} falls from {f'{was_mw:g} MW' if was_mw < math.inf else 'unlimited'} "
                f"to {is_mw:g} MW in {month_text(later['ready'])}; total_mw is the whole capacity from that month on, "
                "not what the step adds"
            )
