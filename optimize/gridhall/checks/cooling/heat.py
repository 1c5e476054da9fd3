"""Heat and water: each rack's heat to air, each pod's CDUs, and the plant and water of each period."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from gridhall.checks.calendar import Calendar
from gridhall.checks.cluster_run import power_heat_share
from gridhall.checks.cooling.machines import TOLERANCE, Heat, exceeds, machine_faults, step_faults, unbought_faults
from gridhall.checks.faults import Numbers, first_faults
from gridhall.checks.judged import once
from gridhall.checks.rows import filled, leaves_kw, plant_halls
from gridhall.checks.scope import by_cluster, clusters_of
from gridhall.engineering.cooling.loops import coolant_loop
from gridhall.engineering.cooling.paths import climate
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.result import Fault, Plan

RULES = ("heat", "water")


@dataclass(frozen=True)
class RackHeat:
    """A row of racks.csv, with the heat that its hardware gives."""

    row: Any
    liquid_kw: float
    air_kw: float
    door_kw: float = 0  # the part of air_kw that a door beside cold plates keeps out of the room


def faults(plan: Plan) -> Iterator[Fault]:
    catalog, campus = plan.study.catalog, plan.campus
    if campus.rack not in catalog.racks or campus.cooling not in catalog.cooling:
        message = f"the catalogue lacks the plan's rack {campus.rack} or its cooling {campus.cooling}"
        yield Fault(rule="heat", message=message)
        return
    yield from first_faults("heat", by_cluster(plan, _heat_faults))
    if (limit_m3 := plan.site.water_m3_per_day) is not None:
        m3 = np.sum([_worst_day_m3(own) for own in clusters_of(plan)], axis=0)
        for at, month in Calendar(plan).onsets(m3 > limit_m3 * (1 + TOLERANCE)):
            message = f"from {month} the worst day takes {m3[at]:,.1f} m3 of water; {campus.site} has {limit_m3:,.1f}"
            yield Fault(rule="water", message=message)


def _heat_faults(plan: Plan) -> Iterator[str]:
    racks, run = rack_heats(plan), Calendar(plan)
    yield from chain(_rack_faults(plan, racks), pod_faults(plan, racks))
    if not plan.site.is_colo:
        heats = hall_heats(run, racks)
        yield from chain(step_faults(run, heats), machine_faults(run, heats), unbought_faults(run))


def _worst_day_m3(plan: Plan) -> Numbers:
    year = climate(plan.study, plan.site, plan.campus.rack, plan.campus.cooling)
    liquid_kw, air_kw = np.sum(list(hall_heats(Calendar(plan), rack_heats(plan)).values()), axis=0)
    return (liquid_kw * year.liquid.peak_l_per_kwh + air_kw * year.air.peak_l_per_kwh) * 24 / 1000


def hall_heats(run: Calendar, racks: list[RackHeat]) -> dict[str, Heat]:
    """The heat on each hall's own plant: its racks', and that of the power chain which feeds them."""
    halls: dict[str, list[RackHeat]] = defaultdict(list)
    for hall, rack in zip(plant_halls(run.plan, "racks"), racks, strict=True):
        halls[hall].append(rack)
    heats, lost_share = {}, power_heat_share(run.plan)
    for hall, own in halls.items():
        live = [rack.row.live for rack in own]
        liquid_kw, air_kw = (
            run.total(live, [rack.liquid_kw for rack in own]),
            run.total(live, [rack.air_kw for rack in own]),
        )
        heats[hall] = Heat(liquid_kw, air_kw + lost_share * (liquid_kw + air_kw))
    return heats


@once
def rack_heats(plan: Plan) -> list[RackHeat]:
    return [_rack_heat(plan, *rack) for rack in zip(plan.tables["racks"].itertuples(), leaves_kw(plan), strict=True)]


def _rack_heat(plan: Plan, row: Any, switches_kw: float) -> RackHeat:
    catalog = plan.study.catalog
    if row.kind == "installed":
        return RackHeat(row, row.liquid_kw, row.rated_kw - row.liquid_kw)
    if row.kind == "cdu" and row.model in catalog.cdus:
        return RackHeat(row, 0, max(row.rated_kw, catalog.cdus[row.model].rated_kw))
    if row.kind != "compute":
        return RackHeat(row, 0, row.rated_kw)

    rack, system = catalog.racks[plan.campus.rack], catalog.cooling[plan.campus.cooling]
    heat_kw = max(row.rated_kw, rack.rated_kw + switches_kw)
    plates_kw = (heat_kw - switches_kw) * rack.liquid_share if system.method == "cold-plate" else 0
    caught_kw = 0.0
    if system.fitting and system.method != "room-air":
        fitting = catalog.fittings[system.fitting]
        # A door or tank counts only where the rack's footprint has room for it.
        if row.depth_m + 1e-3 >= rack.depth_m + fitting.added_depth_m and row.width_m + 1e-3 >= fitting.min_width_m:
            caught_kw = min(fitting.max_kw, fitting.capture_share * (heat_kw - plates_kw))
    if system.method == "cold-plate":
        return RackHeat(row, plates_kw, heat_kw - plates_kw, caught_kw if plates_kw else 0)
    return RackHeat(row, caught_kw, heat_kw - caught_kw)


def _rack_faults(plan: Plan, racks: list[RackHeat]) -> Iterator[str]:
    catalog, campus = plan.study.catalog, plan.campus
    if catalog.racks[campus.rack].liquid_share and catalog.cooling[campus.cooling].method != "cold-plate":
        yield f"{campus.rack} has cold plates, which {campus.cooling} cooling does not serve"
        return
    if catalog.cooling[campus.cooling].method == "immersion" and leaves_kw(plan).any():
        yield f"with {campus.cooling} cooling each compute rack is a tank, and holds no leaves"
    room_air_kw = catalog.floor[STANDARD].room_air_kw
    for rack in racks:
        row, to_room_kw = rack.row, rack.air_kw - rack.door_kw
        # A CDU's draw goes mostly into its coolant, and an installed rack is cooled as it was.
        if row.kind not in ("cdu", "installed") and exceeds(to_room_kw, room_air_kw):
            yield f"rack {row.rack} gives {to_room_kw:.1f} kW to room air, which takes {room_air_kw:g} kW"
        elif exceeds(row.liquid_kw, rack.liquid_kw) or exceeds(rack.liquid_kw, row.liquid_kw):
            yield f"rack {row.rack} gives {rack.liquid_kw:.1f} kW to liquid; racks.csv says {row.liquid_kw:.1f}"
        elif row.kind != "installed" and not rack.liquid_kw and row.cooled_by != "air":
            yield f'rack {row.rack} gives all its heat to air; racks.csv has it cooled by "{row.cooled_by}"'


def pod_faults(plan: Plan, racks: list[RackHeat]) -> Iterator[str]:
    catalog = plan.study.catalog
    cdus = {rack.row.rack: rack.row for rack in racks if rack.row.kind == "cdu" and rack.row.model in catalog.cdus}
    pods: dict[str, list[RackHeat]] = defaultdict(list)
    for rack in racks:
        if rack.row.kind == "compute" and rack.liquid_kw:
            pods[rack.row.pod].append(rack)
    loop = coolant_loop(catalog, plan.campus.rack, plan.campus.cooling)
    approach_k = catalog.cooling_rules[STANDARD].cdu_approach_k

    for pod, members in pods.items():
        named = [set(rack.row.cooled_by.split("|")) for rack in members]
        for rack, names in zip(members, named, strict=True):
            for name in sorted(names):
                if name not in cdus or cdus[name].pod != pod:
                    yield f'rack {rack.row.rack} is cooled by "{name}", which is no known CDU in pod {pod}'
                elif cdus[name].live > rack.row.live:
                    yield f"rack {rack.row.rack} is live in {rack.row.live}, its CDU {name} in {cdus[name].live}"
        units = [catalog.cdus[cdus[name].model] for name in set.intersection(*named) if name in cdus]
        heat_kw = sum(rack.liquid_kw for rack in members)
        needs = (
            ("kW", heat_kw, [unit.heat_kw * min(approach_k / unit.approach_k, 1) for unit in units]),
            ("L/min", loop.flow_l_per_min(heat_kw), [unit.flow_l_per_min for unit in units]),
        )
        for unit_name, need, sizes in needs:
            left = sum(sorted(sizes)[:-1])
            if exceeds(need, left):
                yield f"pod {pod} needs {need:,.0f} {unit_name}; with one CDU lost it has {left:,.0f}"

    # Each pod's row of cooling.csv carries its heat too, or an engineer would order too little from it.
    loops = filled(plan, "cooling", "name", "kind", "units", "unit_kw", "capacity_kw")
    listed_kw = {
        row.name: min(max(row.units - 1, 0) * row.unit_kw, row.capacity_kw)
        for row in loops[loops["kind"] == "pod-loop"].itertuples()
    }
    for pod, members in pods.items():
        if exceeds(kw := sum(rack.liquid_kw for rack in members), left_kw := listed_kw.get(pod, 0)):
            yield f"pod {pod} needs {kw:,.0f} kW; with one CDU lost, cooling.csv has {left_kw:,.0f} kW"
