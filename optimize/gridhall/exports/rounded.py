"""Numbers and dates as people say them: $8.42B, 231 MW, July 2030."""

import math
from collections.abc import Callable, Sequence

from gridhall.wording import short_dollars

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def dollars(usd: float, rounding: Callable[[float], float] = round) -> str:
    """Of any cell, blank or not. Round a lower bound with `math.floor`, so that it stays one."""
    if not math.isfinite(usd):
        return number(usd)
    return short_dollars(usd if abs(usd) >= 0.5 else 0, rounding)


def megawatts(mw: float) -> str:
    return f"{number(mw, 3)} MW" if math.isfinite(mw) else number(mw)


def number(value: float, figures: int = 4) -> str:
    """To so many figures, but never coarser than a whole number."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "unlimited"
    decimals = min(figures - 1 - math.floor(math.log10(abs(value))), 8) if value else 0
    text = f"{value:,.{max(decimals, 0)}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text


def percent(share: float) -> str:
    if math.isnan(share):
        return ""
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def month_name(month: str) -> str:
    """From YYYY-MM, in English whatever the locale."""
    return f"{MONTH_NAMES[int(month[5:7]) - 1]} {month[:4]}"


def joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def short_month(month: str) -> str:
    return f"{month_name(month)[:3]} {month[:4]}"
