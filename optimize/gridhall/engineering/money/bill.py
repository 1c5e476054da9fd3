"""What is bought: lines of a bill, and plant that comes in whole units."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridhall.equipment.catalog import Catalog
from gridhall.equipment.entry import Entry


class Line(NamedTuple):
    asset: str  # a key of `Catalog.assets`
    item: str
    quantity: float
    unit: str
    unit_usd: float  # before the site's build cost factor and sales tax
    mark: str  # of the price
    package: str = ""  # a key of `Catalog.packages`, where it is not the asset class's own


@dataclass(frozen=True)
class Purchase:
    """Things bought together."""

    lines: tuple[Line, ...] = ()

    def __add__(self, other: "Purchase") -> "Purchase":
        return Purchase(self.lines + other.lines)

    def __mul__(self, times: float) -> "Purchase":
        if times in (0, 1):
            return self if times else Purchase()
        lines = (Line(one.asset, one.item, one.quantity * times, *one[3:]) for one in self.lines)
        return Purchase(tuple(lines))

    @cached_property
    def usd_by_asset(self) -> dict[str, float]:
        totals: dict[str, float] = {}
        for line in self.lines:
            totals[line.asset] = totals.get(line.asset, 0) + line.quantity * line.unit_usd
        return totals

    @cached_property
    def usd_by_package(self) -> dict[str, float]:
        totals: dict[str, float] = {}
        for line in self.lines:
            package = line.package or line.asset
            totals[package] = totals.get(package, 0) + line.quantity * line.unit_usd
        return totals

    @property
    def usd(self) -> float:
        return sum(self.usd_by_package.values())


def priced(asset: str, item: str, quantity: float, unit: str, entry: Entry, figure: str = "price_usd") -> Purchase:
    """A quantity at one of a catalogue entry's prices."""
    line = Line(asset, item, quantity, unit, getattr(entry, figure), entry.mark_of(figure))
    return Purchase((line,) if quantity else ())


def total(purchases: Iterable[Purchase]) -> Purchase:
    return Purchase(tuple(chain.from_iterable(purchase.lines for purchase in purchases)))


def package_usd(parts: Iterable[tuple[Purchase, float]]) -> dict[str, float]:
    """Of so many of each, without writing their lines, which is slow."""
    totals: dict[str, float] = {}
    for part, count in parts:
        for package, usd in part.usd_by_package.items():
            totals[package] = totals.get(package, 0) + usd * count
    return totals


def package_table(catalog: Catalog, each: Sequence[Iterable[tuple[Purchase, float]]]) -> NDArray[np.float64]:
    """A row of `package_usd` for each, in the order of the catalogue's packages."""
    names = catalog.package_names
    return np.array([[usd.get(name, 0) for name in names] for usd in map(package_usd, each)]).reshape(-1, len(names))


@dataclass(frozen=True)
class Plant:
    """Plant bought in equal steps as load grows: n steps carry n * step_kw, with the redundancy promised."""

    step_kw: float
    step: Purchase
    spare: Purchase = Purchase()  # bought once, with the first step
    installed_kw_per_step: float = 0  # nameplate, where a limit counts it
    installed_spare_kw: float = 0

    def parts(self, steps: int) -> list[tuple[Purchase, int]]:
        """What so many steps take, with their spares."""
        return [(self.step, steps), (self.spare, min(steps, 1))]


def merged(purchases: Iterable[Purchase]) -> Purchase:
    """One line for each item."""
    quantities: dict[tuple[str, str, str, float, str, str], float] = {}
    for asset, item, count, unit, usd, mark, package in total(purchases).lines:
        key = asset, item, unit, usd, mark, package
        quantities[key] = quantities.get(key, 0) + count
    return Purchase(tuple(Line(key[0], key[1], count, *key[2:]) for key, count in quantities.items()))
