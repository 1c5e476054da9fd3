"""Racks on their floors: against each other, the building, its aisles, and its limits of weight and power."""

from collections.abc import Iterator

import numpy as np
import shapely

from gridhall.checks.faults import TOLERANCE_KW, TOLERANCE_M, differs, first_faults, same_shape
from gridhall.checks.layout.aisles import aisle_faults
from gridhall.checks.layout.rooms import HUB_KINDS, DrawnRoom, read_rooms, touching
from gridhall.checks.scope import each_cluster
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.result import Fault, Plan

RULES = ("overlap", "floor-space", "aisles", "floor-load", "hall-power", "lane-power")
GRAVITY_M_PER_S2 = 9.81


@each_cluster
def faults(plan: Plan) -> Iterator[Fault]:
    rooms = read_rooms(plan)
    judges = (_overlaps, _space_faults, aisle_faults, _weight_faults, _hall_power_faults, _lane_power_faults)
    for rule, judge in zip(RULES, judges, strict=True):
        yield from first_faults(rule, (message for room in rooms for message in judge(plan, room)))


def _overlaps(plan: Plan, room: DrawnRoom) -> Iterator[str]:
    names = np.concatenate([room.racks.names, room.installed.names])
    pairs = touching(room.racks.footprints, np.concatenate([room.racks.footprints, room.installed.footprints]))
    for one, other in pairs[pairs[:, 0] < pairs[:, 1]]:
        yield f"racks {names[one]} and {names[other]} overlap"


def _space_faults(plan: Plan, room: DrawnRoom) -> Iterator[str]:
    racks = room.racks
    for name in racks.names[~shapely.covers(room.outline, racks.footprints)]:
        yield f"rack {name} stands outside hall {room.name}"
    for what, shapes in (("a column or wall", room.obstacles), ("the space kept for a door", room.doors)):
        for rack in np.unique(touching(racks.footprints, shapes)[:, 0]):
            yield f"rack {racks.names[rack]} stands on {what}"
    if room.row.kind == "core-room":
        for name in racks.names[racks.table["kind"] != "core"]:
            yield f"rack {name} stands in the core room, which holds core racks only"
    if not len(racks.names) and not len(room.installed.names):
        yield f"hall {room.name} is in halls.csv, and racks.csv puts nothing in it"
    yield from _drawing_faults(room)
    yield from _pod_outline_faults(room)


def _drawing_faults(room: DrawnRoom) -> Iterator[str]:
    source = {"new": "the study's [hall]", "listed": "the study's drawing"}.get(room.row.kind, "a plain rectangle")
    for feature, shapes in (("outline", [room.outline]), ("obstacle", room.obstacles), ("door", room.doors)):
        if not same_shape(shapely.union_all(room.drawn(feature)), shapely.union_all(shapes)):
            yield f"the {feature} rows of hall {room.name} in floor.csv differ from {source}"
    if differs(room.row.area_m2, room.outline.area):
        yield f"halls.csv gives hall {room.name} {room.row.area_m2:,.1f} m2; it has {room.outline.area:,.1f} m2"


def _pod_outline_faults(room: DrawnRoom) -> Iterator[str]:
    racks = room.racks
    pods, in_pod = racks.table["pod"].to_numpy(object), ~racks.table["kind"].isin(HUB_KINDS).to_numpy()
    outlines = np.array([room.pod_outlines.get(pod) for pod in pods], object)
    for rack in np.flatnonzero(in_pod & ~shapely.covers(outlines, racks.footprints)):
        yield f"rack {racks.names[rack]} is not inside an outline of its pod {pods[rack]!r} in floor.csv"
    names = list(room.pod_outlines)
    for rack, outline in touching(racks.footprints, list(room.pod_outlines.values())):
        if names[outline] != pods[rack]:
            yield f"rack {racks.names[rack]} stands inside the outline of another pod, {names[outline]}"
    for pod in sorted(set(names) - set(pods[in_pod])):
        yield f"floor.csv has an outline of pod {pod!r}, which has no racks in hall {room.name}"


def _weight_faults(plan: Plan, room: DrawnRoom) -> Iterator[str]:
    rules, racks = plan.study.catalog.floor[STANDARD], room.racks.table
    limit_kpa = (room.listed or plan.study.hall).floor_kpa
    area_m2 = racks["width_m"] * (racks["depth_m"] + rules.cold_aisle_m / 2 + rules.hot_aisle_m / 2)
    load_kpa = (racks["mass_kg"] * GRAVITY_M_PER_S2 / 1000 / area_m2).to_numpy()
    for rack in np.flatnonzero(load_kpa > limit_kpa + 1e-6):
        yield (
            f"rack {room.racks.names[rack]} puts {load_kpa[rack]:.2f} kPa on the floor; "
            f"hall {room.name} bears {limit_kpa:g} kPa (floor_kpa)"
        )


def _hall_power_faults(plan: Plan, room: DrawnRoom) -> Iterator[str]:
    racks, limit_mw = room.racks.table, (room.listed or plan.study.hall).max_it_mw
    if room.row.kind == "core-room" or limit_mw is None or racks.empty:
        return
    it_kw = racks.loc[racks["kind"] != "cdu", "rated_kw"].sum() + room.installed.table["rated_kw"].sum()
    if it_kw > 1000 * limit_mw + TOLERANCE_KW:
        yield f"hall {room.name} holds {it_kw / 1000:,.3f} MW of IT; its max_it_mw is {limit_mw:g}"


def _lane_power_faults(plan: Plan, room: DrawnRoom) -> Iterator[str]:
    """Pods share a lane if their hot aisles lie on one line."""
    limit_mw, racks = plan.study.hall.max_lane_mw, room.racks
    if limit_mw is None:
        return
    hot_aisle_m = plan.study.catalog.floor[STANDARD].hot_aisle_m
    middles = racks.at_depth(racks.half_depth_m + hot_aisle_m / 2)
    kinds, pods = racks.table["kind"], racks.table["pod"].to_numpy(object)
    waiting = (~kinds.isin([*HUB_KINDS, "cdu"])).to_numpy().copy()
    while waiting.any():
        first = waiting.argmax()
        lane = waiting & (np.abs((middles - middles[first]) @ racks.backward[first]) < hot_aisle_m + TOLERANCE_M)
        waiting &= ~lane
        it_kw = racks.table["rated_kw"].to_numpy()[lane].sum()
        if it_kw > 1000 * limit_mw + TOLERANCE_KW:
            names = ", ".join(sorted(set(pods[lane])))
            yield f"the lane of {names} holds {it_kw / 1000:,.3f} MW of IT; hall.max_lane_mw is {limit_mw:g}"
