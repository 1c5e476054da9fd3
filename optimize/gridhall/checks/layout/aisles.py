"""The space that racks need around them: cold, hot, exit and cross aisles."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import shapely
from scipy import sparse
from scipy.sparse import csgraph

from gridhall.checks.faults import TOLERANCE_M
from gridhall.checks.layout.rooms import DrawnRoom, Shapes, touching
from gridhall.equipment.campus import FloorRules
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.result import Plan


def aisle_faults(plan: Plan, room: DrawnRoom) -> Iterator[str]:
    rules, racks = plan.study.catalog.floor[STANDARD], room.racks
    if not len(racks.names):
        return
    cold = racks.strips(-racks.half_depth_m - rules.cold_aisle_m, -racks.half_depth_m)
    hot = racks.strips(racks.half_depth_m, racks.half_depth_m + rules.hot_aisle_m)
    yield from _blocked(room, cold, f"{rules.cold_aisle_m:g} m cold aisle before")
    yield from _blocked(room, hot, f"{rules.hot_aisle_m:g} m hot aisle behind")
    for rack, other in dict(touching(cold, hot).tolist()).items():
        yield f"the front of rack {racks.names[rack]} faces the hot aisle of {racks.names[other]}"
    contained = shapely.union_all(room.drawn("hot-aisle"))
    shapely.prepare(contained)
    for name in racks.names[~shapely.covers(contained, hot)]:
        yield f"the back of rack {name} does not line up on a hot aisle of floor.csv"

    columns, inner_walls = room.columns_and_walls(rules)
    walls = shapely.STRtree([room.outline.boundary, *inner_walls, *room.installed.footprints])
    near = walls.query(racks.footprints, predicate="dwithin", distance=rules.exit_aisle_m - TOLERANCE_M / 2)
    for name in racks.names[np.unique(near[0])]:
        yield f"rack {name} leaves no exit aisle of {rules.exit_aisle_m:g} m to a wall or an installed rack"
    yield from _long_rows(room, columns, rules)


def _blocked(room: DrawnRoom, aisles: Shapes, title: str) -> Iterator[str]:
    racks = room.racks
    things = [*racks.footprints, *room.installed.footprints, *room.obstacles]
    names = [*racks.names, *room.installed.names, *["a column or wall"] * len(room.obstacles)]
    blocked_by = {rack: names[thing] for rack, thing in touching(aisles, things)}
    blocked_by |= dict.fromkeys(np.flatnonzero(~shapely.covers(room.outline, aisles)), "the outer wall")
    for rack, name in blocked_by.items():
        yield f"the {title} rack {racks.names[rack]} is blocked by {name}"


def _long_rows(room: DrawnRoom, columns: Shapes, rules: FloorRules) -> Iterator[str]:
    """A row runs on across every gap that leaves no clear exit aisle, beside a column or not."""
    racks = room.racks
    directions = racks.table["rotation_deg"].to_numpy().round() % 180
    for direction in np.unique(directions):
        own = np.flatnonzero(directions == direction)
        axes = np.column_stack([racks.along[own[0]], racks.backward[own[0]]])
        shapes = np.concatenate([racks.footprints[own], columns])
        low, front, high, back = shapely.bounds(shapely.transform(shapes, lambda xy, axes=axes: xy @ axes)).T
        reach_m = rules.exit_aisle_m / 2 - TOLERANCE_M / 2
        reaches = shapely.box(low - reach_m, front, high + reach_m, back)
        pairs = touching(reaches, reaches)
        joined = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(shapes),) * 2)
        row = csgraph.connected_components(joined, directed=False)[1]
        spans = pd.DataFrame({"low": low, "high": high}).head(len(own)).groupby(row[: len(own)])
        for first, last in zip(spans["low"].idxmin(), spans["high"].idxmax(), strict=True):
            if (length_m := high[last] - low[first]) > rules.max_row_m:
                yield (
                    f"the row from {racks.names[own[first]]} to {racks.names[own[last]]} runs {length_m:.1f} m "
                    f"with no clear cross aisle of {rules.exit_aisle_m:g} m; max_row_m is {rules.max_row_m:g}"
                )
