"""What it costs each month to own a purchase. That depends on the month in which it was first used."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from gridhall.caches import Same, cached
from gridhall.engineering.money.bill import Purchase
from gridhall.engineering.money.finance import ByMonth, Monthly, discount_factors, level, present_months
from gridhall.engineering.money.holding import Holding, Tenure
from gridhall.engineering.money.terms import TERMS
from gridhall.study.schema import Study


class Ownership:
    """A month's charge for each catalogue dollar of each package, with the markups that it draws."""

    def __init__(self, study: Study, shares: ByMonth) -> None:
        catalog, self.shares = study.catalog, shares  # in the order of the catalogue's packages
        self.by_package = dict(zip(catalog.package_names, shares.tolist(), strict=True))
        self.share = {asset: self.by_package[asset] for asset in catalog.assets}  # the least in each asset class
        for name, package in catalog.packages.items():
            self.share[package.asset] = min(self.share[package.asset], self.by_package[name])

    def monthly_usd(self, purchase: Purchase) -> float:
        return self.of_packages_usd(purchase.usd_by_package)

    def of_packages_usd(self, usd_by_package: Mapping[str, float]) -> float:
        return sum(self.by_package[name] * usd for name, usd in usd_by_package.items())


def owning_terms(holding: Holding) -> dict[str, Monthly]:
    """For each catalogue dollar, by cost term."""
    shares = {holding.package.asset: holding.annuity}
    shares_on = {name: term.on_assets(holding) for name, term in TERMS.items() if term.on_assets}
    return {name: holding.marked_up * share for name, share in (shares | shares_on).items()}


@cached(1024)
def _level_shares(same: Same[Study], tenure: Tenure, live: int) -> ByMonth:
    study = same.value
    weights = discount_factors(study, live, study.end_month)
    packages = map(study.catalog.package, study.catalog.package_names)
    return np.array([level(sum(owning_terms(Holding(study, tenure, one, live)).values()), weights) for one in packages])


class Ownerships:
    """By period, for what stands in it. From any period on, they add up to all the charges on a purchase made then."""

    def __init__(self, study: Study, tenure: Tenure, starts: Sequence[int], usable: int) -> None:
        """Nothing but land and layouts is bought before the period `usable`."""
        shares = np.array([_level_shares(Same(study), tenure, start) for start in starts])
        months = np.array([present_months(study, *span) for span in pairwise([*starts, study.end_month])])
        left = months[::-1].cumsum()[::-1, None]
        self.from_the_start = Ownership(study, shares[0])
        self.exact = self._by_period(study, shares, months)
        # A tax holiday's end can make an early purchase the cheaper one. The bounds need charges of zero or more.
        shares[:usable] = shares[usable]
        cheapest = np.minimum.accumulate(shares * left)
        self.least = self._by_period(study, np.where(cheapest < shares * left, cheapest / left, shares), months)
        self.level = Ownership(study, shares.min(axis=0))  # one bound for every period

    @staticmethod
    def _by_period(study: Study, shares: ByMonth, months: ByMonth) -> list[Ownership]:
        """Periods with the same charges share one object."""
        later = months[::-1].cumsum()[::-1] - months
        own = shares + (shares - np.vstack([shares[1:], shares[-1]])) * (later / months)[:, None]
        distinct = {row.tobytes(): row for row in own}
        made = {key: Ownership(study, row) for key, row in distinct.items()}
        return [made[row.tobytes()] for row in own]


@cached(1024)
def ownerships(study: Same[Study], tenure: Tenure, starts: tuple[int, ...], usable: int) -> Ownerships:
    return Ownerships(study.value, tenure, starts, usable)
