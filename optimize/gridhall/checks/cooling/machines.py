"""Each hall's own cooling plant carries its own heat in every month, with a machine of each kind lost."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import Numbers
from gridhall.checks.power.plant_units import cooling_machines, machine_banks
from gridhall.checks.rows import in_hall
from gridhall.engineering.cooling.paths import climate

TOLERANCE = 1e-5  # tables round their figures
TOLERANCE_KW = 0.01


class Heat(NamedTuple):
    """By month, on each path."""

    liquid: Numbers
    air: Numbers


def exceeds(need: Numbers | float, have: Numbers | float) -> np.ndarray:
    """True also for a blank cell, which proves nothing."""
    return ~np.less_equal(need, have * (1 + TOLERANCE) + TOLERANCE_KW)


def step_faults(run: Calendar, heats: Mapping[str, Heat]) -> Iterator[str]:
    for hall, heat in heats.items():
        for name, kw in heat._asdict().items():
            carried_kw = run.plant_kw(name, hall)
            for at, month in run.onsets(exceeds(kw, carried_kw)):
                yield (
                    f"in {month} racks{in_hall(hall)} give {kw[at]:,.0f} kW to {name}; "
                    f"its plant carries {carried_kw[at]:,.0f} kW"
                )


def machine_faults(run: Calendar, heats: Mapping[str, Heat]) -> Iterator[str]:
    plan, banks = run.plan, defaultdict(list)
    year = climate(plan.study, plan.site, plan.campus.rack, plan.campus.cooling)
    for bank, units in machine_banks(run):
        banks[bank.hall, bank.path, bank.kind].append((bank, units))
    for hall, heat in heats.items():
        for name, heat_kw in heat._asdict().items():
            path = getattr(year, name)
            duties = {
                "rejector": path.rejector_kw_per_kw,
                "chiller": path.chiller_kw_per_kw,
                "air-handler": name == "air",
            }
            for kind, (_, machine) in cooling_machines(run.plan).items():
                total_kw, largest_kw, stated_kw = np.zeros(len(run.months)), 0.0, 0.0
                for bank, units in banks[hall, name, kind]:
                    unit_kw = min(bank.unit_kw, machine.heat_kw)  # the catalogue has no larger frame
                    total_kw, largest_kw = total_kw + units * unit_kw, max(largest_kw, unit_kw)
                    stated_kw += bank.capacity_kw
                need_kw, left_kw = heat_kw * duties[kind], np.clip(total_kw - largest_kw, 0, stated_kw)
                for at, month in run.onsets(exceeds(need_kw, left_kw)):
                    yield (
                        f"in {month} the hottest hour needs {need_kw[at]:,.0f} kW of {kind}s on the {name} path"
                        f"{in_hall(hall)}; with one lost, cooling.csv has {left_kw[at]:,.0f} kW"
                    )


def unbought_faults(run: Calendar) -> Iterator[str]:
    machines, bom = cooling_machines(run.plan), run.plan.tables["bom"]
    standing: dict[str, Numbers] = {}
    for bank, units in machine_banks(run):
        item = f"{machines[bank.kind][1].title or bank.model}, {bank.unit_kw:,.0f} kW"
        standing[item] = standing.get(item, 0) + units
    for item, units in standing.items():
        bought = run.total(bom["live"], bom["quantity"] * (bom["item"] == item))
        for at, month in run.onsets(exceeds(units, bought)):
            yield f'by {month} bom.csv buys {bought[at]:g} of "{item}"; cooling.csv counts on {units[at]:g}'
