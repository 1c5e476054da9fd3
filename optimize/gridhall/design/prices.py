"""A deal's monthly rates as one price for each quantity in each period, with the same present value."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridhall.design.periods import Period
from gridhall.design.tenancy import PowerPrices
from gridhall.engineering.money.deal import Deal
from gridhall.engineering.money.finance import discount_factors, level
from gridhall.engineering.money.terms import unit_prices_usd


@dataclass(frozen=True)
class Prices:
    by_quantity: tuple[tuple[str, float], ...]  # over all terms
    # Each share of the year's peak that some months are billed on, with their part of the period's demand charges.
    seasons: tuple[tuple[float, float], ...]

    def usd(self, quantity: str) -> float:
        return self._usd.get(quantity, 0)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.by_quantity)

    @cached_property
    def _usd(self) -> dict[str, float]:
        return dict(self.by_quantity)

    @cached_property
    def peak_share(self) -> float:
        return sum(share * part for share, part in self.seasons)

    def unused_kw(self, minimum_kw: float, peak_kw: Any) -> Any:
        """What a minimum bill adds to the billed demand."""
        return sum(part * np.maximum(0, minimum_kw - share * peak_kw) for share, part in self.seasons)


def period_prices(deal: Deal, periods: Sequence[Period]) -> tuple[Prices, ...]:
    totals: dict[str, Any] = defaultdict(float)
    for rates in unit_prices_usd(deal).values():
        for quantity, usd in rates.items():
            totals[quantity] = totals[quantity] + usd
    study, shares = deal.study, deal.in_season(deal.grid.peak_share)
    weights = discount_factors(study, study.first_month, study.end_month)

    def seasons(span: slice) -> tuple[tuple[float, float], ...]:
        if not isinstance(shares, np.ndarray):
            return ((shares, 1),)
        parts = (weights * totals["billed_kw"])[span]
        each = ((share, parts[shares[span] == share].sum()) for share in np.unique(shares[span]).tolist())
        return tuple((share, float(part / parts.sum())) for share, part in each if part) or ((1, 1),)

    def prices(period: Period) -> Prices:
        span = slice(first := period.start - study.first_month, first + period.months)
        each = ((quantity, level(usd, weights, span)) for quantity, usd in totals.items())
        return Prices(tuple((quantity, usd) for quantity, usd in each if usd), seasons(span))

    return tuple(map(prices, periods))


def tenants_prices(prices: Sequence[Prices], power: PowerPrices | None) -> tuple[Prices, ...]:
    """A cluster of several pays no fixed costs of the campus, but what the campus asks for its power."""

    def own(time: int, plain: Prices) -> Prices:
        usd = dict(plain.by_quantity) | {"campus_years": 12 * power.usd_per_open_month[time] if power else 0}
        usd["grid_peak_kw"] = usd.get("grid_peak_kw", 0) + (power.usd_per_kw_month[time] if power else 0)
        return replace(plain, by_quantity=tuple(entry for entry in usd.items() if entry[1]))

    return tuple(own(*entry) for entry in enumerate(prices))
