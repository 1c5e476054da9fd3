"""The large machines that power.csv, cooling.csv and swing.csv hold, with their catalogue price and ground."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import Numbers
from gridhall.checks.rows import filled, numbers, plant_halls, plant_steps
from gridhall.checks.scope import clusters_of
from gridhall.equipment.catalog import STANDARD
from gridhall.equipment.cooling import CoolingMachine
from gridhall.plan.editions import WHOLE_COST_IS_BILLED
from gridhall.plan.result import Plan

PLANT_OF = {"main-transformer": "main", "gas-engine": "gas"}
YARD_OF = {"main-transformer": "substation", "gas-engine": "gas"}


@dataclass(frozen=True)
class BomNeed:
    """A line that bom.csv must hold."""

    asset: str
    item: str
    unit_usd: float
    quantity: Numbers  # in use, by month
    yard: str = ""
    unit_m2: float = 0


def house_generators(plan: Plan) -> pd.Series:
    """Marks the rows of power.csv that back the switchboards of the house load."""
    power = plan.tables["power"]
    boards = "|".join(power.loc[power["kind"] == "house", "parent"]).split("|")
    return power["element"].isin(power.loc[power["element"].isin(boards), "backed_by"])


def cooling_machines(plan: Plan) -> dict[str, tuple[str, CoolingMachine]]:
    """The model and catalogue entry of each kind of machine in cooling.csv."""
    catalog, system = plan.study.catalog, plan.study.catalog.cooling[plan.campus.cooling]
    return {
        "rejector": (system.rejector, catalog.rejectors[system.rejector]),
        "chiller": (system.chiller, catalog.chillers[system.chiller]),
        "air-handler": (STANDARD, catalog.air_handlers[STANDARD]),
    }


def plant_needs(plan: Plan) -> Iterator[BomNeed]:
    calendar = Calendar(plan)
    yield from _power_needs(plan, calendar)
    for own in clusters_of(plan):
        for needs in (_cooling_needs, _ring_needs, _smoothing_needs):
            yield from needs(own, Calendar(own))


def _steps(plan: Plan, calendar: Calendar, name: str, hall: str = "") -> Numbers:
    live, steps, _ = plant_steps(plan, name, hall)
    return calendar.total(live, steps)


def _in_step(steps: Numbers, units: float, units_per_step: float) -> Numbers:
    """The units that a plant has in each month, counted back from the last."""
    return np.where(steps > 0, np.maximum(units - (steps[-1] - steps) * units_per_step, 0), 0)


def machine_banks(calendar: Calendar) -> Iterator[tuple[Any, Numbers]]:
    """Each row of cooling.csv that is a bank of machines, with those that stand in each month."""
    plan = calendar.plan
    table = filled(plan, "cooling", "kind", "path", "model", "units", "units_per_step", "unit_kw", "capacity_kw")
    table = table.assign(hall=plant_halls(plan, "cooling"))[table["kind"].isin(list(cooling_machines(plan)))]
    per_spare = plan.study.catalog.cooling_rules[STANDARD].units_per_spare
    for bank in table.itertuples():
        steps = _steps(plan, calendar, bank.path, bank.hall)
        units = _in_step(steps, bank.units, bank.units_per_step)
        if bank.hall:  # a hall's spares come with its steps; a pool had them all from the start
            spares = np.ceil(steps * bank.units_per_step / per_spare)
            units = np.maximum(units - (spares[-1] - spares), 0)
        yield bank, units


def _power_needs(plan: Plan, calendar: Calendar) -> Iterator[BomNeed]:
    catalog, power = (
        plan.study.catalog,
        filled(plan, "power", "element", "kind", "backed_by", "live", "rating_kw", "stored_kwh"),
    )
    # An element that grows in steps has no date: it must stand by the end.
    power = power.assign(in_steps=power["live"] == "", live=power["live"].replace("", calendar.months[-1]))
    scheme, power_factor = catalog.redundancy[plan.campus.redundancy], catalog.power_rules[STANDARD].plant_power_factor
    kw_per_rating = {"generator": 1, "ups": 1, "rectifier": 1, "gas-engine": catalog.gas_supply[STANDARD].firm_share}
    kw_per_rating |= {"main-transformer": power_factor, "transformer": power_factor}
    units = power[power["kind"].isin(list(kw_per_rating))]
    for (kind, rating_kw, in_steps), rows in units.groupby(["kind", "rating_kw", "in_steps"]):
        unit, rating = catalog.power_units[kind], rating_kw / kw_per_rating[kind]
        rating = next((size for size in unit.ratings if abs(size - rating) < 0.1), rating)  # the table rounds
        per_step = scheme.needed + 1 if scheme.arrangement == "shared" and kind != "gas-engine" else 1
        plant = PLANT_OF.get(kind, "house")
        yield BomNeed(
            "generation" if kind == "gas-engine" else "power",
            f"{unit.title}, {rating:,.0f} {unit.unit}",
            unit.fixed_usd + unit.usd_per_unit * rating,
            _in_step(_steps(plan, calendar, plant), len(rows), per_step) if in_steps else calendar.total(rows["live"]),
            YARD_OF.get(kind, "power"),
            unit.fixed_m2 + unit.m2_per_unit * rating,
        )

    fuel = catalog.standby_fuel[STANDARD]
    is_direct = power["element"].isin(power.loc[power["kind"] == "rectifier", "backed_by"])
    for converter, own in (("ups", ~is_direct), ("rectifier", is_direct)):
        battery = catalog.battery_strings[converter]
        cells_kwh = calendar.total(power["live"], power["stored_kwh"] * (own & (power["kind"] == "battery")))
        yield BomNeed("power", battery.title, battery.usd_per_kwh, cells_kwh, "power", battery.m2_per_kwh)
    fuel_kwh = calendar.total(power["live"], power["stored_kwh"] * (power["kind"] == "fuel"))
    usd, litres = fuel.tank_usd_per_litre + fuel.usd_per_litre, fuel_kwh * fuel.litres_per_kwh
    yield BomNeed("power", f"{fuel.title} tank, filled", usd, litres, "power", fuel.tank_m2_per_litre)


def _cooling_needs(plan: Plan, calendar: Calendar) -> Iterator[BomNeed]:
    rules, plant, machines = plan.study.catalog.cooling_rules[STANDARD], plan.tables["plant"], cooling_machines(plan)
    for bank, units in machine_banks(calendar):
        model, machine = machines[bank.kind]
        scale = (bank.unit_kw / machine.heat_kw) ** rules.size_exponent
        item = f"{machine.title or model}, {bank.unit_kw:,.0f} kW"
        yield BomNeed("cooling", item, round(machine.price_usd * scale), units, "cooling", machine.yard_m2 * scale)
        yield BomNeed("cooling", "Setting and connecting a machine", rules.connection_usd, units)
    heat_kw = calendar.total(plant["live"], plant["steps"] * plant["step_kw"] * plant["plant"].isin(["liquid", "air"]))
    itemised, racks = plan.summary.edition >= WHOLE_COST_IS_BILLED, plan.tables["racks"]
    item = "Facility pumps and pipework" if itemised else "Facility pumps, pipework and controls"
    yield BomNeed("cooling", item, rules.pipework_usd_per_kw, heat_kw)
    cdus = calendar.total(racks["live"], (racks["kind"] == "cdu") * itemised)
    yield BomNeed("cooling", "Setting and connecting a machine", rules.connection_usd, cdus)


def _ring_needs(plan: Plan, calendar: Calendar) -> Iterator[BomNeed]:
    """For the loops that cooling.csv calls rings."""
    rules, plant, racks = plan.study.catalog.cooling_rules[STANDARD], plan.tables["plant"], plan.tables["racks"]
    rings = filled(plan, "cooling", "name", "kind", "path", "hall", "pipework").query("pipework == 'ring'")
    is_pod = rings["kind"] == "pod-loop"
    for hall, path in rings.loc[~is_pod, ["hall", "path"]].drop_duplicates().itertuples(index=False):
        rows = plant[(plant["hall"] == hall) & (plant["plant"] == path)]
        heat_kw = calendar.total(rows["live"], rows["steps"] * rows["step_kw"])
        yield BomNeed("cooling", "Facility ring main and valves", rules.ring_usd_per_kw, heat_kw)
        pump_kw = (heat_kw > 0) * max(rows["step_kw"], default=0)
        yield BomNeed("cooling", "Spare facility pump", rules.pump_usd_per_kw, pump_kw)
    piped = racks["pod"].isin(rings.loc[is_pod, "name"]) & (racks["liquid_kw"] > 0)
    yield BomNeed("cooling", "Coolant ring and valves", rules.rack_ring_usd, calendar.total(racks["live"], piped))


def _smoothing_needs(plan: Plan, calendar: Calendar) -> Iterator[BomNeed]:
    swing, racks = plan.tables["swing"], plan.tables["racks"]
    live = calendar.total(racks["live"], racks["kind"] == "compute")
    for kind, name in (("rack", "rack storage"), ("site", "site battery")):
        store = plan.study.catalog.stores[kind]
        for part, column, usd, m2_per_mega in (
            ("power", "power_kw", store.usd_per_kw, store.yard_m2_per_mw),
            ("energy", "energy_kwh", store.usd_per_kwh, store.yard_m2_per_mwh),
        ):
            quantity = numbers(swing, column)[swing["name"] == name].sum() * live / max(live[-1], 1)
            yield BomNeed("battery", f"{store.title}, {part}", usd, quantity, "battery", m2_per_mega / 1000)
