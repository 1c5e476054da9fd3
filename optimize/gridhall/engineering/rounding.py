"""Whole numbers from floats whose last bit may be off."""

import math

ROUNDING = 1e-9


def ceil_div(amount: float, step: float = 1) -> int:
    """Whole steps that cover an amount."""
    return math.ceil(amount / step - ROUNDING)
