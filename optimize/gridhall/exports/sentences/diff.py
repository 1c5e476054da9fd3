"""The differences between two plans, as lines for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gridhall.wording import counted, short_dollars

MOST_LINES = 40  # of one section
TITLES = {"input": "Inputs", "decision": "Decisions", "cost": "Cost, at present value but for capex_usd"}
TOTALS = ("pv_cost_usd", "capex_usd")


def diff_lines(rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for section, title in TITLES.items():
        own = [row for row in rows if row["section"] == section]
        if section == "cost":
            own.sort(key=lambda row: (row["key"] == TOTALS[1], row["key"] != TOTALS[0], -abs(row["change"])))
        yield f"{title}:" + ("" if own else " the same.")
        yield from (f"  {row['key']}: {_change(row)}" for row in own[:MOST_LINES])
        if len(own) > MOST_LINES:
            yield f"  and {counted(len(own) - MOST_LINES, 'other')}; --json lists all"


def _change(row: Mapping[str, Any]) -> str:
    if row["section"] == "cost":
        sign = "+" if row["change"] > 0 else ""
        return f"{sign}{short_dollars(row['change'])} ({short_dollars(row['a'])} -> {short_dollars(row['b'])})"
    if row["key"].endswith("_differently"):
        return f"{row['b']:,}"
    digits = next(
        digits for digits in range(5, 18) if _shown(row["a"], digits) != _shown(row["b"], digits) or digits == 17
    )
    return f"{_shown(row['a'], digits)} -> {_shown(row['b'], digits)}"


def _shown(value: object, digits: int) -> str:
    if isinstance(value, float):
        return f"{value:,.{max(digits, len(f'{value:.0f}'))}g}"
    return "none" if value is None or value == "" else f"{value:,}" if type(value) is int else str(value)
