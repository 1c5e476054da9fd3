"""Plane geometry that drawings share."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from gridhall.exports.drawing.marks import Bounds, Point


def padded(bounds: Bounds, margin: float) -> Bounds:
    west, south, east, north = bounds
    return west - margin, south - margin, east + margin, north + margin


def bounds_of(shapes: Sequence[shapely.Geometry]) -> Bounds:
    west, south, east, north = map(float, shapely.total_bounds(shapes))
    return west, south, east, north


def turned(points: NDArray[np.float64], degrees: float | NDArray[np.float64]) -> NDArray[np.float64]:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.stack([points[..., 0] * cos - points[..., 1] * sin, points[..., 0] * sin + points[..., 1] * cos], axis=-1)


def rack_corners(racks: pd.DataFrame) -> NDArray[np.float64]:
    """Four corners for each rack, in its hall's frame. The first two are the ends of its front."""
    unit = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
    corners = unit * racks[["width_m", "depth_m"]].to_numpy(float)[:, None]
    return turned(corners, racks.rotation_deg.to_numpy(float)[:, None]) + racks[["x_m", "y_m"]].to_numpy(float)[:, None]


def box_corners(shape: shapely.Geometry) -> list[Point]:
    """The smallest rectangle round a shape, counter-clockwise, starting with its lower long side."""
    ring = shapely.get_coordinates(shapely.orient_polygons(shapely.oriented_envelope(shape))).tolist()
    sides = [(x - x0, y - y0) for (x0, y0), (x, y) in pairwise(ring)]
    first = max(range(4), key=lambda side: (round(math.hypot(*sides[side]), 4), sides[side][0] + 0.2 * sides[side][1]))
    return [(x, y) for x, y in ring[first:4] + ring[:first]]


def box_sides_m(shape: shapely.Geometry) -> tuple[float, float]:
    corners = box_corners(shape)
    return math.dist(*corners[:2]), math.dist(*corners[1:3])


def label_spot(shape: shapely.Geometry) -> tuple[Point, float]:
    """Where a shape's name goes, and the clear radius there: its centre, unless there is far more room elsewhere."""
    roomiest, centre = shapely.maximum_inscribed_circle(shape), shape.centroid
    clear_m = shape.boundary.distance(centre) if shape.contains(centre) else 0
    return ((centre.x, centre.y), clear_m) if clear_m > 0.8 * roomiest.length else (roomiest.coords[0], roomiest.length)


def round_length(most_m: float) -> float:
    """The longest of 1, 2 and 5 times a power of ten that is at most this."""
    decade = 10.0 ** math.floor(math.log10(most_m))
    return max(step * decade for step in (1, 2, 5) if step * decade <= most_m * (1 + 1e-9))
