"""Dry coolers or towers, chillers and air handlers, in steps of which each hall buys as many as it needs."""

import math
from dataclasses import dataclass
from functools import cached_property

from gridhall.caches import Same, cached
from gridhall.engineering.cooling.paths import HeatPath, climate
from gridhall.engineering.cooling.prices import connecting
from gridhall.engineering.money.bill import Line, Plant, Purchase, priced, total
from gridhall.engineering.rounding import ceil_div
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.equipment.cooling import CoolingMachine, CoolingRules
from gridhall.study.schema import Study
from gridhall.study.sites import Site

REJECTORS_PER_STEP = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8)  # below 1, a smaller frame
FRAME_STEP_KW = 25


@dataclass(frozen=True)
class Bank:
    """Equal machines of one kind."""

    kind: str  # rejector, chiller or air-handler
    model: str
    duty_kw_per_kw: float
    unit_kw: float
    unit: Purchase
    yard_m2: float  # of one, with its clearances
    units_per_step: int
    units_per_spare: int

    def spares(self, steps: int) -> int:
        return math.ceil(steps * self.units_per_step / self.units_per_spare)

    def units(self, steps: int) -> int:
        return steps * self.units_per_step + self.spares(steps)


@dataclass(frozen=True)
class HeatPlant(Plant):
    banks: tuple[Bank, ...] = ()

    def parts(self, steps: int) -> list[tuple[Purchase, int]]:
        return super().parts(steps) + [(bank.unit, bank.spares(steps)) for bank in self.banks]

    @cached_property
    def spared(self) -> Plant:
        """For bounds: each step bears its share of the spare machines, which is then not rounded up."""
        spares = total(bank.unit * (bank.units_per_step / bank.units_per_spare) for bank in self.banks)
        return Plant(self.step_kw, self.step + spares, self.spare)


def heat_plants(
    study: Study, site: Site, rack_name: str, cooling_name: str, liquid_kw: float, air_kw: float
) -> tuple[HeatPlant, HeatPlant]:
    """Plant for the liquid path and the air path. The loads, those of a typical hall, set unit sizes."""
    year, catalog, ring = climate(study, site, rack_name, cooling_name), Same(study.catalog), study.power.maintainable
    return (
        _cheapest_plant(catalog, cooling_name, year.liquid, liquid_kw, ring=ring, with_air_handlers=False),
        _cheapest_plant(catalog, cooling_name, year.air, air_kw, ring=ring, with_air_handlers=True),
    )


def heat_plant_sizes(study: Study, site: Site, rack_name: str, cooling_name: str) -> list[list[HeatPlant]]:
    """For the same two paths, every step that any load could get."""
    year, catalog = climate(study, site, rack_name, cooling_name), Same(study.catalog)
    paths, ring = ((year.liquid, False), (year.air, True)), study.power.maintainable
    return [list(_plants(catalog, cooling_name, path, ring, air)) for path, air in paths]


@cached(4096)
def _cheapest_plant(
    catalog: Same[Catalog], cooling_name: str, path: HeatPath, load_kw: float, *, ring: bool, with_air_handlers: bool
) -> HeatPlant:
    # Large steps are cheaper by the kW, but on average half of the last one stands idle.
    def usd(plant: HeatPlant) -> float:
        steps = math.ceil(load_kw / plant.step_kw)
        spares_usd = sum(bank.unit.usd * bank.spares(steps) for bank in plant.banks)
        return (load_kw / plant.step_kw + 0.5) * plant.step.usd + plant.spare.usd + spares_usd

    return min(_plants(catalog, cooling_name, path, ring, with_air_handlers), key=usd)


@cached(64)
def _plants(
    same_catalog: Same[Catalog], cooling_name: str, path: HeatPath, ring: bool, with_air_handlers: bool
) -> list[HeatPlant]:
    catalog = same_catalog.value
    system, rules = catalog.cooling[cooling_name], catalog.cooling_rules[STANDARD]
    rejector = catalog.rejectors[system.rejector]
    duties: list[tuple[str, str, CoolingMachine, float]] = [
        ("rejector", system.rejector, rejector, path.rejector_kw_per_kw)
    ]
    if path.chiller_kw_per_kw > 0:
        duties.append(("chiller", system.chiller, catalog.chillers[system.chiller], path.chiller_kw_per_kw))
    if with_air_handlers:
        duties.append(("air-handler", STANDARD, catalog.air_handlers[STANDARD], 1))

    def plant_of(step_kw: float) -> HeatPlant:
        """Each step has a pump, so a ring main's spare pump is as large as a step."""
        banks = tuple(_bank(*duty, step_kw, rules) for duty in duties)
        step = total(bank.unit * bank.units_per_step for bank in banks)
        step += priced("cooling", "Facility pumps and pipework", step_kw, "kW", rules, "pipework_usd_per_kw")
        step += priced("cooling", "Facility ring main and valves", step_kw * ring, "kW", rules, "ring_usd_per_kw")
        pump = priced("cooling", "Spare facility pump", step_kw * ring, "kW", rules, "pump_usd_per_kw")
        return HeatPlant(step_kw, step, pump, banks=banks)

    # Whole watts, rounded down, so that a table states the step exactly.
    steps_kw = (math.floor(n * rejector.heat_kw / path.rejector_kw_per_kw * 1000) / 1000 for n in REJECTORS_PER_STEP)
    return [plant_of(step_kw) for step_kw in steps_kw]


def _bank(
    kind: str, model: str, machine: CoolingMachine, duty_kw_per_kw: float, step_kw: float, rules: CoolingRules
) -> Bank:
    duty_kw = step_kw * duty_kw_per_kw
    units = max(1, ceil_div(duty_kw, machine.heat_kw))
    unit_kw = min(machine.heat_kw, FRAME_STEP_KW * max(1, ceil_div(duty_kw / units, FRAME_STEP_KW)))
    scale = (unit_kw / machine.heat_kw) ** rules.size_exponent
    mark = machine.mark_of("price_usd") if unit_kw == machine.heat_kw else rules.mark_of("size_exponent")
    line = Line(
        "cooling", f"{machine.title or model}, {unit_kw:,.0f} kW", 1, "each", round(machine.price_usd * scale), mark
    )
    unit = Purchase((line,)) + connecting(rules, 1)
    return Bank(kind, model, duty_kw_per_kw, unit_kw, unit, machine.yard_m2 * scale, units, rules.units_per_spare)
