"""What racks.csv says of each rack, against the catalogue and the study."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

from gridhall.checks.faults import TOLERANCE_M, disagreements, first_faults
from gridhall.checks.rows import leaves_kw
from gridhall.checks.scope import by_cluster
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.equipment.cooling import Fitting
from gridhall.plan.result import Fault, Plan

RULES = ("equipment",)
SWITCH_KINDS = ("leaf", "spine", "core")


def faults(plan: Plan) -> Iterator[Fault]:
    yield from first_faults("equipment", chain(by_cluster(plan, _new_rack_faults), _installed_faults(plan)))


def rack_fitting(plan: Plan) -> Fitting | None:
    """The door or tank of each compute rack. Beside cold plates, a door is only for what room air cannot take."""
    catalog = plan.study.catalog
    rack, system = catalog.racks[plan.campus.rack], catalog.cooling[plan.campus.cooling]
    air_kw = rack.rated_kw * (1 - rack.liquid_share) + max(leaves_kw(plan), default=0)
    too_warm = air_kw > catalog.floor[STANDARD].room_air_kw + 1e-9
    is_needed = system.method in ("rear-door", "immersion") or (rack.liquid_share > 0 and too_warm)
    return catalog.fittings[system.fitting] if system.fitting and is_needed else None


def management_switches(catalog: Catalog, model: str, devices: int, rated_kw: float) -> int:
    """A front-end rack states them only in its load."""
    spare_kw = rated_kw - devices * catalog.switches[model].max_kw
    return max(0, round(spare_kw / catalog.management[STANDARD].max_kw))


def _new_rack_faults(plan: Plan) -> Iterator[str]:
    catalog, campus, racks = plan.study.catalog, plan.campus, plan.tables["racks"]
    models = {"compute": [campus.rack], "cdu": list(catalog.cdus), "storage": list(catalog.appliances)}
    models |= {"frontend": list(catalog.switches)} | {kind: [campus.switch] for kind in SWITCH_KINDS}
    figures = cache(lambda *rack: _figures(plan, *rack))
    height_u = catalog.cabinets[STANDARD].height_u
    free_u = max(catalog.racks[campus.rack].free_u(height_u), 0)
    for row in racks[racks["kind"] != "installed"].itertuples():
        if row.model not in models[row.kind]:
            yield f"{row.kind} rack {row.rack} has model = {row.model!r}; it must be {' or '.join(models[row.kind])}"
            continue
        true = figures(row.kind, row.model, row.devices, row.rated_kw, row.leaves)
        yield from disagreements(f"rack {row.rack}", row, true, "the catalogue")
        if row.kind in SWITCH_KINDS and (used_u := row.devices * catalog.switches[row.model].height_u) > height_u:
            yield f"rack {row.rack} holds {used_u}U of switches, and is {height_u}U high"
        if row.kind == "compute" and (used_u := row.leaves * catalog.switches[campus.switch].height_u) > free_u:
            yield f"rack {row.rack} holds {used_u}U of leaves, and has {free_u}U free"


def _figures(plan: Plan, kind: str, model: str, devices: int, rated_kw: float, leaves: int) -> dict[str, float]:
    catalog = plan.study.catalog
    if kind == "compute":
        return _compute_figures(plan, leaves)
    plain = {"gpus": 0, "liquid_kw": 0, "leaves": 0}
    if kind == "cdu":
        own = {key: getattr(catalog.cdus[model], key) for key in ("rated_kw", "mass_kg", "width_m", "depth_m")}
        return own | plain | {"devices": 1}
    cabinet, extra = catalog.cabinets[STANDARD], catalog.management[STANDARD]
    device = catalog.appliances[model] if kind == "storage" else catalog.switches[model]
    extras = management_switches(catalog, model, devices, rated_kw) if kind == "frontend" else 0
    return {
        "rated_kw": devices * device.max_kw + extras * extra.max_kw,
        "mass_kg": cabinet.mass_kg + devices * device.mass_kg + extras * extra.mass_kg,
        "width_m": cabinet.width_m,
        "depth_m": cabinet.depth_m,
        **plain,
    }


def _compute_figures(plan: Plan, leaves: int) -> dict[str, float]:
    rack, fitting = plan.study.catalog.racks[plan.campus.rack], rack_fitting(plan)
    true = {key: getattr(rack, key) for key in ("gpus", "rated_kw", "mass_kg", "width_m", "depth_m")}
    true |= {"devices": rack.servers, "liquid_kw": rack.rated_kw * rack.liquid_share}
    switch = plan.study.catalog.switches[plan.campus.switch]
    true["rated_kw"] += leaves * switch.max_kw
    true["mass_kg"] += leaves * switch.mass_kg
    if fitting:
        true["mass_kg"] += fitting.added_mass_kg
        true["depth_m"] += fitting.added_depth_m
        true["width_m"] = max(rack.width_m, fitting.min_width_m)
        true["liquid_kw"] = true["liquid_kw"] or min(fitting.max_kw, fitting.capture_share * true["rated_kw"])
    return true


def _installed_faults(plan: Plan) -> Iterator[str]:
    racks = plan.tables["racks"]
    waiting: dict[tuple[str, str], list[Any]] = {}
    for hall in plan.site.halls:
        for rack in hall.installed:
            waiting.setdefault((hall.name, rack.name), []).append(rack)
    for row in racks[racks["kind"] == "installed"].itertuples():
        # One that was taken already has its hall's name before it.
        name = row.rack.removeprefix(plan.study.name_prefix)
        while not waiting.get((row.hall, name)) and name.startswith(f"{row.hall}-"):
            name = name.removeprefix(f"{row.hall}-")
        if not waiting.get((row.hall, name)):
            yield f"rack {row.rack} is of kind installed, and the study has no such rack in hall {row.hall}"
            continue
        rack = waiting[row.hall, name].pop(0)
        true = {key: getattr(rack, key) for key in ("width_m", "depth_m", "rotation_deg", "rated_kw")}
        true |= {"gpus": 0, "leaves": 0, "liquid_kw": rack.rated_kw * rack.liquid_share}
        yield from disagreements(f"installed rack {row.rack}", row, true, "the study")
        if max(abs(row.x_m - rack.x_m), abs(row.y_m - rack.y_m)) > TOLERANCE_M:
            yield f"installed rack {row.rack} has moved: the study has it at ({rack.x_m:.3f}, {rack.y_m:.3f})"
    for (hall_name, name), left in waiting.items():
        if left:
            yield f"racks.csv lacks {name}, which is installed in hall {hall_name}"
