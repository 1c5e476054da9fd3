"""The main transformers, each with its sections of the utility bus and the medium-voltage bus.

Transformers never run in parallel. A section that loses its own is taken over whole by its partner: a reserve, or
under a scheme of two the other half of a pair.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from gridhall.engineering.money.bill import Line, Purchase, merged
from gridhall.engineering.power.basis import Basis, three_phase_a
from gridhall.engineering.power.blocks import medium_voltage_limit_a
from gridhall.engineering.power.devices import Device, against_fault, rate_breaker
from gridhall.engineering.power.feeders import CampusFeeders
from gridhall.engineering.power.plants import UnitPlant
from gridhall.engineering.power.pricing import ASSET, devices_bought, installed, one_unit
from gridhall.engineering.unbuildable import Unbuildable


@dataclass(frozen=True, kw_only=True)
class MainPlant(UnitPlant):
    transformer_kva: float
    utility_volts: float
    duty_per_step: int  # the transformers of a step, less its reserve

    @property
    def is_paired(self) -> bool:
        """Whether each step is two transformers that share its load."""
        return self.units_per_step == 2


class BusSection(NamedTuple):
    number: int  # as that of its transformer
    live: str
    partner: int  # the section that takes it over; 0 for a reserve, or where there is none
    is_duty: bool


def incomer(basis: Basis, kva: float, below_a: tuple[float, float] = (0, 0)) -> Device:
    """The breaker between a main transformer and its bus section, set for the transformer's full load."""
    volts = basis.rules.medium_volts
    load_a = three_phase_a(kva, volts)
    breaker = rate_breaker(basis, "mv-incomer", volts, load_a, load_a * (1 + basis.spike_share), below_a)
    return against_fault(basis, breaker, medium_voltage_limit_a(basis))[0]


def main_plants(feeders: CampusFeeders, final_kw: float = 0, most_kw: float = 0) -> list[MainPlant]:
    """Those that can serve a campus which ends between these loads. With no loads, none has less in a step for less."""
    basis, plants, refusals = feeders.basis, [], []
    shared = basis.scheme.arrangement == "shared"
    for kva in basis.ladders["main-transformer"]:
        for duty in sorted({1, basis.scheme.needed if shared else 1}):
            try:
                plants.append(_main_plant(feeders, kva, duty, final_kw, most_kw))
            except Unbuildable as refusal:
                refusals.append(refusal)
    if not plants:
        raise refusals[-1]
    return plants


def _main_plant(feeders: CampusFeeders, kva: float, duty: int, final_kw: float, most_kw: float) -> MainPlant:
    basis, rules, scheme = feeders.basis, feeders.basis.rules, feeders.basis.scheme
    level = min(bisect_left(rules.utility_most_mw, final_kw / 1000), len(rules.utility_volts) - 1)
    breaker = devices_bought(basis, [incomer(basis, kva)])
    unit, tie = one_unit(basis.units["main-transformer"], kva) + breaker, breaker * scheme.spares
    if scheme.spares:
        item, mark = (
            f"Utility bus breaker, {rules.utility_volts[level] / 1000:g} kV",
            rules.mark_of("utility_breaker_usd"),
        )
        unit += Purchase((Line(ASSET, item, 1, "each", rules.utility_breaker_usd[level], mark),))
    own_reserve = int(scheme.arrangement == "shared")
    spares, unit_kw = scheme.spares - own_reserve, kva * rules.plant_power_factor
    return MainPlant(
        _step_kw(feeders, unit_kw, duty, most_kw) if most_kw else duty * unit_kw,
        installed(basis, merged([unit * (duty + own_reserve), tie * duty])),
        installed(basis, merged([unit])) * spares,
        unit_kw=unit_kw,
        units_per_step=duty + own_reserve,
        spare_units=spares,
        transformer_kva=kva,
        utility_volts=rules.utility_volts[level],
        duty_per_step=duty,
    )


def _step_kw(feeders: CampusFeeders, unit_kw: float, duty: int, most_kw: float) -> float:
    """What a step is sure to carry, however large the feeders are that must be dealt to its sections.

    Feeders can always be moved until no section has more than one feeder's load above another. So n sections carry
    n times their room, less one feeder for each but the fullest. Fewer steps carry more each.
    """
    if duty == 1 and most_kw <= unit_kw:
        return unit_kw
    sure_kw = unit_kw - feeders.shift_kw - feeders.most_kw
    if sure_kw <= 0:
        need_kw = min(most_kw, unit_kw - sure_kw)
        message = (
            f"a main transformer must carry {need_kw:,.0f} kW; the largest in the catalogue carries {unit_kw:,.0f} kW"
        )
        raise Unbuildable("power-rating", message, need_kw - unit_kw)
    steps = max(math.ceil((most_kw - feeders.most_kw) / (duty * sure_kw)), 1)
    return duty * sure_kw + feeders.most_kw / steps


def bus_sections(plant: MainPlant, months: list[str]) -> list[BusSection]:
    """`months` has that of each step."""
    sections: list[BusSection] = []
    own_reserve = plant.units_per_step > plant.duty_per_step
    last = plant.units(len(months))
    for live in months:
        first = len(sections) + 1
        partner = first + plant.duty_per_step if own_reserve else last * plant.spare_units
        sections += [BusSection(first + index, live, partner, True) for index in range(plant.duty_per_step)]
        sections += [BusSection(partner, live, first * plant.is_paired, False)] * own_reserve
    return sections + [BusSection(last, months[0], 0, False)] * plant.spare_units
