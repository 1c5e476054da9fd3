"""Plant that comes in equal steps: house blocks and gas engines, and how any size of step is picked."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from gridhall.engineering.money.bill import Plant, Purchase, merged
from gridhall.engineering.power.basis import Basis
from gridhall.engineering.power.blocks import LvSource, size_source
from gridhall.engineering.power.pricing import installed, one_unit, source_bought
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.study.schema import Study
from gridhall.study.sites import Site

LIKELY_LOADS = (1.0, 1.01, 1.02, 1.03)  # the estimate of the final load is its least: more halls add spines
GAS_HEADROOM = 1.15  # the final load is an estimate, so a unit size should leave room above it


@dataclass(frozen=True, kw_only=True)
class UnitPlant(Plant):
    """Plant made of identical units that share their load."""

    unit_kw: float  # what one carries
    units_per_step: int
    spare_units: int

    def units(self, steps: int) -> int:
        return steps * self.units_per_step + self.spare_units if steps else 0


@dataclass(frozen=True, kw_only=True)
class HousePlant(UnitPlant):
    source: LvSource


Sized = TypeVar("Sized", bound=Plant)


def gas_engine_sizes_kw(study: Study, site: Site, final_kw: float) -> list[float]:
    """The size that carries the whole load for least, then each smaller one. A higher limit only adds sizes."""
    engine, share = study.catalog.power_units["gas-engine"], study.catalog.gas_supply[STANDARD].firm_share
    limit_kw = math.inf if site.onsite_gas_mw is None else 1000 * site.onsite_gas_mw

    def usd(kw: float) -> float:
        engines = max(final_kw * GAS_HEADROOM / (kw * share) + 0.5, 1) + 1
        return engines * (engine.fixed_usd + engine.usd_per_unit * kw)

    most_kw = min(min(engine.ratings, key=usd), limit_kw / 2)  # one engine is spare
    return sorted((kw for kw in engine.ratings if kw <= most_kw), reverse=True) or [min(engine.ratings)]


def gas_plant(study: Study, kw: float) -> UnitPlant:
    """Engines of one size, with one spare."""
    engine, share = study.catalog.power_units["gas-engine"], study.catalog.gas_supply[STANDARD].firm_share
    unit = one_unit(engine, kw, "generation")
    return UnitPlant(kw * share, unit, unit, kw, kw, unit_kw=kw * share, units_per_step=1, spare_units=1)


def cheapest(sizes: Sequence[Sized], final_kw: float) -> Sized:
    """The size whose whole steps cost least, on average over the loads that the campus may end with."""

    def usd(plant: Sized) -> float:
        steps = [max(math.ceil(final_kw * factor / plant.step_kw), 1) for factor in LIKELY_LOADS]
        return fmean(steps) * plant.step.usd + plant.spare.usd

    return min(sizes, key=usd)


def buildable(basis: Basis, kind: str, build: Callable[[Basis, float], Sized]) -> list[Sized]:
    """A plant for each rating of this kind of unit that can be built."""
    plants, refusals = [], []
    for rating in basis.units[kind].ratings:
        try:
            plants.append(build(basis, rating))
        except Unbuildable as refusal:
            refusals.append(refusal)
    if not plants:
        raise refusals[0]
    return plants


def _in_steps(basis: Basis, bought: Purchase, unit_kw: float) -> UnitPlant:
    """A shared scheme has a spare in every step; the others buy their spares once."""
    scheme, unit = basis.scheme, installed(basis, merged([bought]))
    shared = scheme.arrangement == "shared"
    carrying, per_step, spares = (scheme.needed, scheme.needed + 1, 0) if shared else (1, 1, scheme.spares)
    return UnitPlant(
        carrying * unit_kw, unit * per_step, unit * spares, unit_kw=unit_kw, units_per_step=per_step, spare_units=spares
    )


def house_plant_of(basis: Basis, unit_kw: float) -> HousePlant:
    source = size_source(basis, basis.rules.house_volts, unit_kw, unit_kw)
    return HousePlant(**vars(_in_steps(basis, source_bought(basis, source), unit_kw)), source=source)
