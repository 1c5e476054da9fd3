"""The inside of a hall, in the hall's own frame, and the directions that suit a shape."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from gridhall.caches import cached
from gridhall.engineering.rounding import ceil_div
from gridhall.equipment.campus import FloorRules
from gridhall.study.exits import rectangle_exits
from gridhall.study.halls import ListedHall

SAME_DIRECTION_RAD = 2e-4
MOST_AXES = 2
SNUG_M = 5e-4  # forgives a drawing's rounding where something fits exactly


@dataclass(frozen=True)
class Room:
    outline: shapely.Polygon
    obstacles: tuple[shapely.Polygon, ...] = ()
    doors: tuple[shapely.Polygon, ...] = ()
    installed: tuple[shapely.Polygon, ...] = ()
    rows_deg: float | None = None  # where the planner has fixed the direction of the rows
    is_fitted: bool = False  # it was sized for rows along its length, which start from its first corner

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # Rooms key several caches, and hashing every column each time would cost more than they save.
        return hash((self.outline.bounds, len(self.obstacles), len(self.doors), len(self.installed)))

    @cached_property
    def sides_m(self) -> tuple[float, float]:
        """Of the least rectangle round it."""
        corners = shapely.get_coordinates(self.outline.minimum_rotated_rectangle)
        return math.dist(corners[0], corners[1]), math.dist(corners[1], corners[2])

    @cached_property
    def _widest_circle(self) -> shapely.LineString:
        return shapely.maximum_inscribed_circle(shapely.Polygon(self.outline.exterior), 0.01)

    @cached_property
    def heart(self) -> tuple[float, float]:
        """The point that is farthest from the outer walls."""
        x_m, y_m = self._widest_circle.coords[0]
        return x_m, y_m

    @cached_property
    def breadth_m(self) -> float:
        return round(2 * self._widest_circle.length, 1)

    @cached_property
    def middle(self) -> tuple[float, float]:
        """Or the nearest point of the floor to it."""
        x_m, y_m = shapely.shortest_line(self.outline, self.outline.centroid).coords[0]
        return x_m, y_m


@cached(64)
def new_room(
    length_m: float,
    width_m: float,
    column_spacing_m: float,
    rules: FloorRules,
    rows_deg: float | None = None,
    is_fitted: bool = False,
) -> Room:
    """A rectangle with even structural bays."""

    def column_lines(span_m: float) -> list[float]:
        bays = ceil_div(span_m, column_spacing_m) if column_spacing_m else 1
        return [span_m * line / bays for line in range(1, bays)]

    half = rules.column_m / 2
    columns = [
        shapely.box(x - half, y - half, x + half, y + half)
        for x in column_lines(length_m)
        for y in column_lines(width_m)
    ]
    return Room(
        shapely.box(0, 0, length_m, width_m),
        tuple(columns),
        rectangle_exits(length_m, width_m, rules),
        rows_deg=rows_deg,
        is_fitted=is_fitted and rows_deg is None,
    )


def listed_room(hall: ListedHall) -> Room:
    return Room(
        hall.outline, hall.obstacles, hall.doors, tuple(rack.footprint for rack in hall.installed), hall.rows_deg
    )


def columns_and_walls(room: Room, rules: FloorRules) -> tuple[list[shapely.Polygon], list[shapely.Polygon]]:
    obstacles = np.array(room.obstacles, object)
    is_column = 2 * shapely.minimum_bounding_radius(obstacles) <= rules.max_column_m * math.sqrt(2) + SNUG_M
    return list(obstacles[is_column]), list(obstacles[~is_column])


def main_axes_rad(shape: shapely.Geometry) -> list[float]:
    """The directions, within a quarter turn, along which most of the boundary runs.

    They turn and mirror with the shape, so a layout does not depend on how a drawing happens to lie.
    """
    rings = shapely.get_rings(shapely.get_parts(shape))
    edges = np.concatenate([np.diff(shapely.get_coordinates(ring), axis=0) for ring in rings])
    lengths = np.hypot(*edges.T)
    quarter = math.pi / 2
    angles = (np.arctan2(edges[:, 1], edges[:, 0]) + SAME_DIRECTION_RAD) % quarter - SAME_DIRECTION_RAD
    order = np.argsort(angles)
    angles, lengths = angles[order], lengths[order]
    runs = np.concatenate([[0], np.cumsum(lengths)])
    low, high = (np.searchsorted(angles, angles + side * SAME_DIRECTION_RAD) for side in (-1, 1))
    support = runs[high] - runs[low]
    axes: list[float] = []
    for edge in np.lexsort((-lengths, -support.round(3))):
        if len(axes) == MOST_AXES or support[edge] < support.max() / 3:
            break
        if all(abs(math.remainder(angles[edge] - axis, quarter)) > math.radians(2) for axis in axes):
            axes.append(float(angles[edge]))
    return axes
