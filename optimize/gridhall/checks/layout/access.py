"""The ways in and out of a hall: an aisle in which a rack can be turned, and the walk to an exit."""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse import csgraph

from gridhall.checks.faults import TOLERANCE_M, Finding, Numbers, first_faults_by_rule
from gridhall.checks.layout.rooms import DrawnRoom, read_rooms
from gridhall.equipment.campus import FloorRules
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.editions import WAYS_IN_AND_OUT
from gridhall.plan.result import Fault, Plan

RULES = ("turning-aisle", "exit-travel")
STEP_M = 0.3  # walks are measured on a raster, and are right to about two steps
AT_DOOR_M = 1.0  # the last of a walk, which is taken as straight


def faults(plan: Plan) -> Iterator[Fault]:
    if plan.summary.edition < WAYS_IN_AND_OUT:
        return
    rules, sound = plan.study.catalog.floor[STANDARD], set()
    found: list[Finding] = []
    for room in read_rooms(plan):
        places = room.racks.table[["x_m", "y_m", "rotation_deg", "width_m", "depth_m"]].itertuples(index=False)
        floor = (room.listed and room.name, room.outline, room.doors, frozenset(places))  # many new halls are alike
        if len(room.racks.names) and floor not in sound:
            own = list(access_findings(room, rules))
            found += own
            sound |= set() if own else {floor}
    yield from first_faults_by_rule(found)


def access_findings(room: DrawnRoom, rules: FloorRules) -> Iterator[Finding]:
    """With no door drawn, one may be in any wall. A column stops a turning rack, and no walker."""
    racks, (columns, walls) = room.racks, room.columns_and_walls(rules)
    floor = room.outline.difference(shapely.union_all(walls))
    rims = shapely.get_exterior_ring(shapely.get_parts(floor))
    doors = shapely.union_all(room.doors or shapely.buffer(rims, rules.exit_aisle_m))
    standing = np.concatenate([racks.footprints, room.installed.footprints])
    free = floor.difference(shapely.union_all(shapely.buffer(standing, TOLERANCE_M, join_style="mitre")))
    walks = _Walks(free, racks.along[0], racks.at_depth(-racks.half_depth_m - rules.cold_aisle_m / 2))

    if rules.turn_aisle_m:
        radius_m = rules.turn_aisle_m / 2
        parts = shapely.get_parts(free.difference(shapely.union_all(columns)).buffer(3 * TOLERANCE_M - radius_m))
        aisle = shapely.union_all(parts[shapely.dwithin(parts, doors, radius_m)]).buffer(radius_m)
        for name in racks.names[walks.to_m(aisle) > rules.max_row_m + 2 * STEP_M]:
            message = f"no aisle of {rules.turn_aisle_m:g} m (turn_aisle_m) leads from a door to the row of rack {name}"
            yield "turning-aisle", message
    travel_m = walks.to_m(doors.buffer(AT_DOOR_M)) + AT_DOOR_M
    for rack in np.argsort(-travel_m, kind="stable")[: (travel_m > rules.max_travel_m).sum()]:
        way = f"is {travel_m[rack]:.0f} m from an exit" if np.isfinite(travel_m[rack]) else "has no way to an exit"
        yield "exit-travel", f"rack {racks.names[rack]} {way}; max_travel_m is {rules.max_travel_m:g}"


class _Walks:
    """The free floor as a raster that is square to the rows, with a step from each node to its eight neighbours."""

    def __init__(self, free: shapely.Geometry, along: Numbers, fronts: Numbers) -> None:
        axes = np.array([along, [-along[1], along[0]]])
        spread = np.vstack([shapely.get_coordinates(free), fronts]) @ axes.T
        low = spread.min(axis=0) - 2 * STEP_M
        shape = (np.ptp(spread, axis=0) / STEP_M).astype(int) + 5
        points = (np.indices(shape).reshape(2, -1).T * STEP_M + low) @ axes
        # No step is long enough to cross a wall that both its ends stand clear of.
        inside = shapely.intersects_xy(free.buffer(-0.75 * STEP_M, quad_segs=2), *points.T)
        nodes, number = np.flatnonzero(inside), np.cumsum(inside) - 1
        strides = np.array([1, shape[1], shape[1] - 1, shape[1] + 1])
        one, way = np.nonzero(inside[nodes[:, None] + strides])
        lengths_m = STEP_M * np.sqrt([1, 1, 2, 2])[way]
        self._graph = sparse.csr_array((lengths_m, (one, number[nodes[one] + strides[way]])), shape=(len(nodes),) * 2)
        self._points = points[nodes]
        starts = ((fronts @ axes.T - low) / STEP_M).round().astype(int) @ [shape[1], 1]
        self._judged = inside[starts]  # a front that is blocked is a fault of `aisles`
        self._starts = number[starts[self._judged]]

    def to_m(self, goal: shapely.Geometry) -> Numbers:
        """From the front of each rack."""
        ends, walks_m = np.flatnonzero(shapely.intersects_xy(goal, *self._points.T)), np.zeros(len(self._judged))
        walks_m[self._judged] = csgraph.dijkstra(self._graph, directed=False, indices=ends, min_only=True)[self._starts]
        return walks_m
