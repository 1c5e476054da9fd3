"""A phase of the programme as a Gantt chart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from gridhall.exports.drawing.backends.screen import Drawing, svg_drawing
from gridhall.exports.drawing.backends.svg import svg_text
from gridhall.exports.drawing.text import shortened
from gridhall.exports.palette import BLUE, INK, ORANGE, OTHER, PALE_BLUE, RED
from gridhall.exports.rounded import dollars, short_month
from gridhall.exports.sentences.orders import FINISHING
from gridhall.study.months import month_number

WIDTH_PX, ROW_PX, HEADER_PX = 1000, 21, 26
BARS_PX = (560, 992)
COLUMNS_PX = {"Start": 362, "Finish": 430, "Slack": 478, "Orders": 542}  # their right edges
MOST_LETTERS = 48
RULE = "#d9dde3"
STANDS_LATEST = ("order", "construction")  # so its slack lies before it
KEY = (
    ("on the critical path", RED, "area"),
    ("order, up to delivery", PALE_BLUE, "area"),
    ("work", BLUE, "area"),
    ("slack", OTHER, "line"),
)
OVERRUN = ("lead time that does not fit", ORANGE, "area")


@dataclass(frozen=True)
class TimeAxis:
    first: int
    last: int

    @classmethod
    def of(cls, tasks: pd.DataFrame) -> "TimeAxis":
        months = [month for task in tasks.itertuples() for month in (*_span(task), *_slack_span(task))]
        return cls(min(months) // 12 * 12, max(months) + 2)

    def x(self, month: int) -> float:
        left, right = BARS_PX
        return round(left + (right - left) * (month - self.first) / (self.last - self.first), 1)


def gantt(tasks: pd.DataFrame, axis: TimeAxis) -> Drawing:
    """`tasks` are the rows of programme.csv for one phase. Phases that share an axis can be read against each other."""
    height = HEADER_PX + ROW_PX * len(tasks) + 2
    parts = [*_header(axis, height)]
    for number, task in enumerate(tasks.itertuples()):
        y = HEADER_PX + ROW_PX * (number + 0.5)
        parts += [*_cells(task, y), *_bars(task, axis, y), _line(0, y + ROW_PX / 2, WIDTH_PX, y + ROW_PX / 2, RULE)]
    live = axis.x(month_number(tasks.phase.iloc[0]))
    parts.append(_line(live, HEADER_PX, live, height, INK, 'stroke-dasharray="3 2"'))
    key = (*KEY, *[OVERRUN] * bool((tasks.slack_months < 0).any()))
    return replace(svg_drawing(f"0 0 {WIDTH_PX} {height}", parts, WIDTH_PX), key=key)


def _span(task: Any) -> tuple[int, int]:
    return month_number(task.start), month_number(task.finish)


def _slack_span(task: Any) -> tuple[int, int]:
    start, finish = _span(task)
    if task.kind in FINISHING:  # its slack is that of what it follows
        return finish, finish
    if task.slack_months > 0 and task.kind in STANDS_LATEST:
        return start - task.slack_months, start
    return finish, finish + abs(task.slack_months)


def _header(axis: TimeAxis, height: float) -> Iterator[str]:
    y, bold = HEADER_PX / 2, 'font-weight="600"'
    yield _text("Task", 0, y, bold)
    yield from (_text(title, x, y, f'{bold} text-anchor="end"') for title, x in COLUMNS_PX.items())
    for month in range(axis.first, axis.last, 12 * (1 + (axis.last - axis.first) // 120)):
        yield _line(axis.x(month), 4, axis.x(month), height, RULE)
        if axis.x(month) < WIDTH_PX - 36:
            yield _text(str(month // 12), axis.x(month) + 4, y, bold)
    yield _line(0, HEADER_PX, WIDTH_PX, HEADER_PX, INK)


def _cells(task: Any, y: float) -> Iterator[str]:
    look = 'font-weight="600"' * (task.critical == "yes")
    yield _text(shortened(task.task, MOST_LETTERS), 0, y, look)
    cells = (
        short_month(task.start),
        short_month(task.finish),
        f"{task.slack_months} mo",
        dollars(task.usd or float("nan")),
    )
    yield from (_text(text, x, y, 'text-anchor="end"') for text, x in zip(cells, COLUMNS_PX.values(), strict=True))


def _bars(task: Any, axis: TimeAxis, y: float) -> Iterator[str]:
    (left, right), (early, late) = (map(axis.x, span) for span in (_span(task), _slack_span(task)))
    colour = RED if task.critical == "yes" else PALE_BLUE if task.kind == "order" else BLUE
    if early < late and task.slack_months < 0:
        yield _bar(early, late, y, ORANGE)
    elif early < late:
        yield f'<path d="M{early} {y - 3}v6m0-3H{late}m0-3v6" fill="none" stroke="{OTHER}"/>'
    yield _bar(left, right, y, colour) if left < right else f'<path d="M{left} {y - 6}l6 6-6 6-6-6z" fill="{colour}"/>'


def _bar(left: float, right: float, y: float, colour: str) -> str:
    return f'<rect x="{left}" y="{y - 5.5}" width="{right - left:.1f}" height="11" fill="{colour}"/>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, more: str = "") -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{colour}" {more}/>'


def _text(text: str, x: float, y: float, more: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" font-size="12" fill="{INK}" {more}>{svg_text(text)}</text>'
