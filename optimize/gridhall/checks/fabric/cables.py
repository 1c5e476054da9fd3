"""Every cable routed again over the trays and ducts, and held against its limit and its medium."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd
import shapely

from gridhall.checks.faults import TOLERANCE_M, Numbers, differs, first_faults
from gridhall.checks.judged import once
from gridhall.checks.layout.rooms import DrawnRoom, read_rooms
from gridhall.checks.scope import each_cluster, file_rows
from gridhall.engineering.fabric.cables import DUCT_PANELS, through_ducts
from gridhall.engineering.fabric.routes import CampusRoutes
from gridhall.plan.editions import TRAYS_ARE_COUNTED
from gridhall.plan.result import Fault, Plan

RULES = ("cable-route", "cable-length", "cable-reach")
LIMITS = {"node-leaf": "max_node_cable_m", "leaf-spine": "max_leaf_cable_m", "spine-core": "max_core_cable_m"}


@each_cluster
def faults(plan: Plan) -> Iterator[Fault]:
    cables, rooms = plan.tables["cables"], read_rooms(plan)
    shortest_m = shortest_routes_m(plan)
    yield from first_faults(
        "cable-route", chain(_tray_faults(rooms), _via_faults(plan), _route_faults(cables, shortest_m))
    )
    route_m = np.maximum(cables["route_m"].to_numpy(float), np.where(np.isfinite(shortest_m), shortest_m, 0))
    yield from first_faults("cable-length", _length_faults(plan, route_m))
    yield from first_faults("cable-reach", _reach_faults(plan, route_m))


@once
def campus_routes(plan: Plan) -> CampusRoutes:
    return CampusRoutes(plan.study.catalog, plan.tables)


def shortest_routes_m(plan: Plan) -> Numbers:
    """For each row of cables.csv, on the way that its `via` names; infinite where that does not join its racks."""
    cables = plan.tables["cables"]
    return campus_routes(plan).routes_m(cables.assign(via=cables.get("via", "")))


def _tray_faults(rooms: Sequence[DrawnRoom]) -> Iterator[str]:
    for room in rooms:
        trays = room.drawn("tray")
        if not shapely.dwithin(room.outline, shapely.Point(room.row.entry_x_m, room.row.entry_y_m), TOLERANCE_M):
            yield f"halls.csv puts the duct entry of hall {room.name} outside it"
        for entry in room.drawn("entry")[~shapely.dwithin(room.outline, room.drawn("entry"), TOLERANCE_M)]:
            yield f"a duct entry in floor.csv lies outside hall {room.name}: {entry.wkt}"
        for tray in trays[~shapely.covers(room.outline.buffer(TOLERANCE_M), trays)]:
            yield f"a tray in floor.csv leaves hall {room.name}: {tray.wkt[:80]}"


def _named(cables: pd.DataFrame, bad: np.ndarray) -> Iterator[tuple[int, str]]:
    rows = np.flatnonzero(bad)
    starts, ends = (cables[key].iloc[rows].tolist() for key in ("from_rack", "to_rack"))
    for row, number, start, end in zip(rows.tolist(), file_rows(cables)[rows].tolist(), starts, ends, strict=True):
        yield row, f"cables.csv, row {number}: the cable from {start} to {end}"


def _via_faults(plan: Plan) -> Iterator[str]:
    cables = plan.tables["cables"]
    if plan.summary.edition >= TRAYS_ARE_COUNTED:
        yield from (f"{cable} has no `via`" for _, cable in _named(cables, (cables["via"] == "").to_numpy()))
    for _, cable in _named(cables, ((cables["via"] == "direct") & (cables["tier"] != "node-leaf")).to_numpy()):
        yield f"{cable} is direct, which only a node-leaf cable may be"


def _route_faults(cables: pd.DataFrame, shortest_m: Numbers) -> Iterator[str]:
    stated_m = cables["route_m"].to_numpy(float)
    for row, cable in _named(cables, stated_m < shortest_m - TOLERANCE_M):
        if np.isfinite(shortest_m[row]):
            yield f"{cable} has route_m = {stated_m[row]:g}; its shortest route is {shortest_m[row]:.2f} m"
        elif (via := cables["via"].iloc[row]) == "direct":
            yield f"{cable} is direct, and its racks are not bayed together in one row"
        else:
            way = f" by way of {via!r}" if via else ""
            yield f"{cable} has no route over the trays of floor.csv and the ducts of land.csv{way}"


def _length_faults(plan: Plan, route_m: Numbers) -> Iterator[str]:
    cables = plan.tables["cables"]
    for tier, key in LIMITS.items():
        limit_m = getattr(plan.study.fabric, key)
        for row, cable in _named(cables, (cables["tier"] == tier).to_numpy() & (route_m > limit_m + TOLERANCE_M)):
            yield f"{cable} runs {route_m[row]:.2f} m; fabric.{key} is {limit_m:g}"


def _reach_faults(plan: Plan, route_m: Numbers) -> Iterator[str]:
    cables, catalog = plan.tables["cables"], plan.study.catalog
    switch = catalog.switches[plan.campus.switch]
    length_m, gbps, stated_m = (cables[key].to_numpy(float) for key in ("length_m", "gbps", "reach_m"))
    for row, cable in _named(cables, length_m < route_m - TOLERANCE_M):
        yield f"{cable} is ordered at {length_m[row]:g} m, and runs {route_m[row]:.2f} m"
    codes, names = pd.factorize(cables["medium"])
    in_duct = through_ducts(cables)
    for code, name in enumerate(names):
        own, medium = codes == code, catalog.media.get(name)
        if medium is None:
            yield from (f"{cable} is of {name!r}, no medium of the catalogue" for _, cable in _named(cables, own))
            continue
        # Only a link below the port's full speed may run on slower lanes than the switch's.
        lanes_suit = np.where(gbps < switch.port_gbps, np.less_equal(medium.lane_gbps, switch.lane_gbps), False)
        lanes_suit |= medium.lane_gbps == switch.lane_gbps
        for row, cable in _named(cables, own & ((gbps > medium.gbps) | ~lanes_suit)):
            yield f"{cable} is of {name}, which cannot carry {gbps[row]:g}G links of a {plan.campus.switch}"
        for row, cable in _named(cables, own & (length_m > medium.reach_m + TOLERANCE_M)):
            yield f"{cable} is {length_m[row]:g} m long; {name} reaches {medium.reach_m:g} m"
        for _, cable in _named(cables, own & in_duct & (medium.panels < DUCT_PANELS)):
            yield f"{cable} passes {DUCT_PANELS} patch frames on its way through a duct; {name} allows {medium.panels}"
        for row, cable in _named(cables, own & differs(stated_m, medium.reach_m)):
            yield f"{cable} has reach_m = {stated_m[row]:g}; {name} reaches {medium.reach_m:g} m"
