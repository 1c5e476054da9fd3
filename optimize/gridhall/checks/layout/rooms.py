"""Each building as the study defines it, with the racks and the floor features that the tables put in it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import affinity

from gridhall.checks.faults import TOLERANCE_M, Numbers
from gridhall.checks.judged import once
from gridhall.equipment.campus import FloorRules
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.result import Plan
from gridhall.study.halls import ListedHall

Shapes = NDArray[np.object_]
HUB_KINDS = ("spine", "core")


class PlacedRacks:
    """Rows of racks.csv as rectangles. Depth is measured from a rack's centre toward its back."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.names = table["rack"].to_numpy(object)
        turn = np.radians(table["rotation_deg"].to_numpy(float))
        self.centre = table[["x_m", "y_m"]].to_numpy(float)
        self.along = np.column_stack([np.cos(turn), np.sin(turn)])
        self.backward = np.column_stack([-np.sin(turn), np.cos(turn)])
        self.half_width_m = table["width_m"].to_numpy(float) / 2
        self.half_depth_m = table["depth_m"].to_numpy(float) / 2

    def strips(self, from_m: ArrayLike, to_m: ArrayLike) -> Shapes:
        """As wide as each rack, between two depths, less half the tolerance all round."""
        inset_m = TOLERANCE_M / 2
        side = self.along * (self.half_width_m - inset_m)[:, None]
        near, far = self.at_depth(np.add(from_m, inset_m)), self.at_depth(np.subtract(to_m, inset_m))
        return shapely.polygons(np.stack([near - side, near + side, far + side, far - side], axis=1))

    def at_depth(self, depth_m: ArrayLike) -> Numbers:
        return self.centre + self.backward * np.asarray(depth_m)[:, None]

    @cached_property
    def footprints(self) -> Shapes:
        return self.strips(-self.half_depth_m, self.half_depth_m)


@dataclass(frozen=True)
class DrawnRoom:
    row: Any  # of halls.csv
    listed: ListedHall | None
    outline: shapely.Geometry
    obstacles: tuple[shapely.Geometry, ...]
    doors: tuple[shapely.Geometry, ...]
    features: pd.DataFrame  # its rows of floor.csv, each with a `shape`
    racks: PlacedRacks  # those that the plan adds
    installed: PlacedRacks

    @property
    def name(self) -> str:
        return str(self.row.hall)

    def drawn(self, feature: str) -> Shapes:
        return self.features["shape"].to_numpy(object)[(self.features["feature"] == feature).to_numpy()]

    def columns_and_walls(self, rules: FloorRules) -> tuple[Shapes, Shapes]:
        obstacles = np.array(self.obstacles, object)
        is_column = 2 * shapely.minimum_bounding_radius(obstacles) <= rules.max_column_m * math.sqrt(2) + TOLERANCE_M
        return obstacles[is_column], obstacles[~is_column]

    def on_site(self, shape: shapely.Geometry) -> shapely.Geometry:
        return in_site_frame(shape, self.row)

    @cached_property
    def pod_outlines(self) -> dict[str, shapely.Geometry]:
        pods = self.features[self.features["feature"] == "pod"]
        return dict(zip(pods["name"], pods["shape"], strict=True))


def in_site_frame(shape: shapely.Geometry, frame: Any) -> shapely.Geometry:
    cos, sin = math.cos(math.radians(frame.rotation_deg)), math.sin(math.radians(frame.rotation_deg))
    return affinity.affine_transform(shape, [cos, -sin, sin, cos, frame.x_m, frame.y_m])


def touching(shapes: Shapes, others: ArrayLike) -> NDArray[np.intp]:
    """The index pairs, a row each, of shapes and others that meet."""
    return shapely.STRtree(others).query(shapes, predicate="intersects").T


@once
def read_rooms(plan: Plan) -> list[DrawnRoom]:
    floor, racks = plan.tables["floor"], plan.tables["racks"]
    floor = floor.assign(shape=shapely.from_wkt(floor["wkt"].to_numpy(object)))
    features, held = dict(list(floor.groupby("hall"))), dict(list(racks.groupby("hall")))
    listed_halls, new = {hall.name: hall for hall in plan.site.halls}, plan.study.hall
    rules = plan.study.catalog.floor[STANDARD]
    rooms = []
    for row in plan.tables["halls"].itertuples():
        own, listed = features[row.hall], listed_halls[row.hall] if row.kind == "listed" else None
        if listed:
            outline, obstacles, doors = listed.outline, listed.obstacles, listed.doors
        else:  # the size of a core room, and any that the study leaves open, is the plan's own choice
            _, _, length_m, width_m = own.loc[own["feature"] == "outline", "shape"].iloc[0].bounds
            given = (*(new.drawn_m if new.length_m or new.width_m else (length_m, width_m)), new.spacing_m(width_m))
            length_m, width_m, spacing_m = given if row.kind == "new" else (length_m, width_m, 0)
            outline, obstacles, doors = _rectangle(length_m, width_m, spacing_m, rules)
        if not listed:
            doors += _further_exits(own.loc[own["feature"] == "door", "shape"].to_numpy(object), outline, rules)
        inside = held.get(row.hall, racks.iloc[:0])
        old = inside["kind"] == "installed"
        added, installed = PlacedRacks(inside[~old]), PlacedRacks(inside[old])
        rooms.append(DrawnRoom(row, listed, outline, obstacles, doors, own, added, installed))
    return rooms


def _further_exits(drawn: Shapes, outline: shapely.Geometry, rules: FloorRules) -> tuple[shapely.Geometry, ...]:
    """A new building may have more exits than its two. Each is a door's width of wall, with the floor before it."""
    on_wall_m = shapely.length(shapely.intersection(shapely.buffer(drawn, TOLERANCE_M / 10), outline.boundary))
    depth_m = shapely.area(drawn) / rules.door_m
    is_exit = (on_wall_m >= rules.door_m) & (np.abs(depth_m - rules.exit_aisle_m) <= TOLERANCE_M)
    return tuple(drawn[is_exit]) if len(drawn) > 2 else ()


def _rectangle(
    length_m: float, width_m: float, spacing_m: float, rules: FloorRules
) -> tuple[shapely.Geometry, tuple[shapely.Geometry, ...], tuple[shapely.Geometry, ...]]:
    """The fewest equal bays that are no wider than the spacing, and an exit in the middle of each end."""
    xs, ys = (
        np.linspace(0, span_m, math.ceil(round(span_m / spacing_m, 9)) + 1)[1:-1] if spacing_m else np.empty(0)
        for span_m in (length_m, width_m)
    )
    x_m, y_m = (grid.ravel() for grid in np.meshgrid(xs, ys, indexing="ij"))
    half_m, door_m = rules.column_m / 2, rules.door_m / 2
    columns = shapely.box(x_m - half_m, y_m - half_m, x_m + half_m, y_m + half_m)
    ends = ((0, rules.exit_aisle_m), (length_m - rules.exit_aisle_m, length_m))
    doors = tuple(shapely.box(low, width_m / 2 - door_m, high, width_m / 2 + door_m) for low, high in ends)
    return shapely.box(0, 0, length_m, width_m), tuple(columns), doors
