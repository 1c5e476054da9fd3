"""The two ducts that join a hall to the top tier: along both verges of a road, or between the rooms of one building."""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

Point = tuple[float, float]
LEAST_OVERLAP_M = 4  # walls that face each other for this long, or for half of one, are joined straight across
LEAST_JOG_M = 0.9
SLEEVE_M = 0.2  # the shortest duct, and the least gap between two


def along_roads(
    home: shapely.Geometry, hall: shapely.Geometry, corridor: shapely.Geometry
) -> tuple[shapely.LineString, shapely.LineString] | None:
    """The two edges of a corridor that starts inside the hall and ends inside the home."""
    whole = max(shapely.get_parts(corridor), key=shapely.area)  # a union may be a collection, even of one
    outside = whole.exterior.difference(shapely.union_all([home, hall]))
    edges = []
    for edge in shapely.get_parts(shapely.line_merge(outside)):
        for line in (edge, edge.reverse()):
            if shapely.dwithin(shapely.get_point(line, [0, -1]), [hall, home], 1e-4).all():
                edges.append(line.simplify(1e-4))
    edges.sort(key=lambda line: round(line.length, 3))
    return (edges[0], edges[1]) if len(edges) > 1 else None


def facing(home: shapely.Geometry, hall: shapely.Geometry, angle_rad: float) -> NDArray[np.float64]:
    """Rows: the direction, of the four along the home's walls, in which the hall is clearest of it; and one across."""
    turns = angle_rad + np.arange(4) * np.pi / 2
    frames = np.array([[np.cos(turns), np.sin(turns)], [-np.sin(turns), np.cos(turns)]]).transpose(2, 0, 1).round(15)
    return max(frames, key=lambda axes: round(_turned(hall, axes).bounds[0] - _turned(home, axes).bounds[2], 3))


def duct_pair(
    home: shapely.Geometry, hall: shapely.Geometry, angle_rad: float, entry_gap_m: float, road_m: float
) -> tuple[shapely.LineString, shapely.LineString]:
    """Each from the hall's wall to the home's wall that faces it. The outlines are in the site's frame."""
    axes = facing(home, hall, angle_rad)
    home, hall = _turned(home, axes), _turned(hall, axes)
    spans = [shape.bounds[1::2] for shape in (home, hall)]
    shared = max(low for low, _ in spans), min(high for _, high in spans)
    if is_straight := shared[1] - shared[0] >= min(LEAST_OVERLAP_M, *((high - low) / 2 for low, high in spans)):
        spans = [shared, shared]
    gap_m = max(entry_gap_m, SLEEVE_M)
    ends, starts = (
        [_on_wall(shape, (low + high) / 2 + side * min(gap_m, (high - low) / 4) / 2, far) for side in (-1, 1)]
        for shape, (low, high), far in zip((home, hall), spans, (max, min), strict=True)
    )
    if is_straight:  # through a shared wall it runs aslant, so that it has a length
        lines = [
            [start, end if math.dist(start, end) >= SLEEVE_M else _on_wall(home, end[1] + side * SLEEVE_M, max)]
            for start, end, side in zip(starts, ends, (-1, 1), strict=True)
        ]
    else:
        lines = _jogged(starts, ends, road_m)
    first, second = (shapely.LineString(np.array(line) @ axes) for line in lines)
    return first, second


def _jogged(starts: list[Point], ends: list[Point], road_m: float) -> list[list[Point]]:
    """Each duct runs sideways in a lane of its own, between the two walls."""
    wall_m = max(u_m for u_m, _ in ends)
    lane_m = min(max(road_m, LEAST_JOG_M), min(u_m for u_m, _ in starts) - wall_m)
    is_rising = starts[0][1] > ends[0][1]
    if lane_m < LEAST_JOG_M / 3:  # corner to corner: both turn back under the hall's edge, one around the other
        starts, wall_m, lane_m = starts[::-1], max(u_m for u_m, _ in starts + ends), LEAST_JOG_M
    # The duct on the side toward which both turn does so first, so that they never cross.
    return [
        [start, *((wall_m + third * lane_m / 3, v_m) for v_m in (start[1], end[1])), end]
        for start, end, third in zip(starts, ends, (2, 1) if is_rising else (1, 2), strict=True)
    ]


def _turned(shape: shapely.Geometry, axes: NDArray[np.float64]) -> shapely.Geometry:
    return shapely.transform(shape, lambda points: points @ axes.T)


def _on_wall(shape: shapely.Geometry, v_m: float, far: Any) -> Point:
    low_m, _, high_m, _ = shape.bounds
    crossings = shapely.LineString([(low_m - 1, v_m), (high_m + 1, v_m)]).intersection(shape.exterior)
    return float(far(shapely.get_coordinates(crossings)[:, 0])), v_m
