"""The machines that power.csv, cooling.csv, plant.csv and swing.csv call for, each with its footprint and rating."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import Numbers
from gridhall.checks.power.plant_units import machine_banks
from gridhall.checks.rows import compute_racks, filled
from gridhall.checks.scope import clusters_of
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.result import Plan

AMPS = re.compile(r"([\d,]+) A\b")
ROUNDING = 1e-4  # of a count that is worked out from a table's rounded figures


class Named(NamedTuple):
    """An element of power.csv."""

    name: str
    kind: str
    hall: str
    live: str
    footprint: str
    rating: float


class Bank(NamedTuple):
    """Equal machines, of which only the number is known."""

    stem: str  # their names start with it
    kind: str
    hall: str
    units: Numbers  # by month
    footprint: str
    rating: float


def named_machines(plan: Plan) -> Iterator[Named]:
    catalog = plan.study.catalog
    factor, firm = catalog.power_rules[STANDARD].plant_power_factor, catalog.gas_supply[STANDARD].firm_share
    kw_per_rating = {"main-transformer": factor, "transformer": factor, "gas-engine": firm}
    kw_per_rating |= dict.fromkeys(("generator", "ups", "rectifier"), 1)
    columns = ("element", "kind", "hall", "live", "volts", "rating_kw", "stored_kwh", "description")
    power = filled(plan, "power", *columns)
    for row in power[power["kind"].isin([*kw_per_rating, "battery", "board", "switchboard"])].itertuples():
        if row.kind in kw_per_rating:
            rating = row.rating_kw / kw_per_rating[row.kind]
        else:
            rating = row.stored_kwh if row.kind == "battery" else _amps(row)
        footprint = {"board": "switchboard", "rectifier": "ups"}.get(row.kind, row.kind)
        yield Named(row.element, row.kind, row.hall, row.live, footprint, rating)


def _amps(board: Any) -> float:
    """Its frame, which is no less than the current at its rating."""
    frame = AMPS.search(board.description)
    least_a = 1000 * board.rating_kw / (math.sqrt(3) * max(board.volts, 1))
    return max(float(frame[1].replace(",", "") or 0) if frame else 0, least_a)


def banks(plan: Plan, calendar: Calendar, named: list[Named]) -> Iterator[Bank]:
    catalog, rules = plan.study.catalog, plan.study.catalog.site_rules[STANDARD]
    for own in clusters_of(plan):
        yield from _cooling_banks(own, Calendar(own))
    if mains := [one for one in named if one.kind == "main-transformer"]:
        count, kva = calendar.total([one.live for one in mains]), min(one.rating for one in mains)
        yield Bank("", "mv-switchgear", "", count, "mv-switchgear", kva)
        yield Bank("", "hv-bay", "", count + rules.line_bays * (count > 0), "hv-bay", kva)
    units, sizes_kwh = np.zeros(len(calendar.months)), []
    for own in clusters_of(plan):
        store = filled(own, "swing", "name", "power_kw", "energy_kwh").query("name == 'site battery'")
        if kwh := max(store["energy_kwh"].sum(), store["power_kw"].sum() * rules.battery_hours):
            containers = max(1, math.ceil(kwh / catalog.footprints["site-battery"].rating - ROUNDING))
            units += containers * (calendar.total(compute_racks(own)["live"]) > 0)
            sizes_kwh.append(kwh / containers)
    if sizes_kwh:
        yield Bank("", "site-battery", "", units, "site-battery", min(sizes_kwh))


def _cooling_banks(plan: Plan, calendar: Calendar) -> Iterator[Bank]:
    catalog = plan.study.catalog
    system = catalog.cooling[plan.campus.cooling]
    footprints = {
        "rejector": "tower" if catalog.rejectors[system.rejector].evaporative else "dry-cooler",
        "chiller": "water-cooled-chiller" if catalog.chillers[system.chiller].water_cooled else "air-cooled-chiller",
    }
    for bank, units in machine_banks(calendar):
        stem = f"{bank.hall}-{bank.path}-" if bank.kind in footprints else bank.hall
        yield Bank(stem, bank.kind, bank.hall, units, footprints.get(bank.kind, bank.kind), bank.unit_kw)
    skid_kw, plant = catalog.footprints["pump"].rating, plan.tables["plant"]
    for hall, path in plant.loc[plant["plant"].isin(["liquid", "air"]), ["hall", "plant"]].drop_duplicates().to_numpy():
        kw = calendar.plant_kw(path, hall)
        yield Bank(f"{hall}-{path}-", "pump", hall, np.ceil(kw / skid_kw - ROUNDING), "pump", min(skid_kw, kw[-1]))
