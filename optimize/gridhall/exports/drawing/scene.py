"""The shapes of a plan, as drawings, maps and models need them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from gridhall.exports.drawing.machines import machine_table
from gridhall.exports.drawing.marks import Bounds, Frame, Point, RackType
from gridhall.exports.drawing.plane import bounds_of, box_corners, padded, rack_corners, turned
from gridhall.exports.drawing.rack_blocks import block_names
from gridhall.plan.columns import SITE_USES
from gridhall.plan.result import Plan
from gridhall.study.halls import is_far

NOT_YARDS = ("parcel", "exclusion", "hall", "core-room", "duct", *SITE_USES)


@dataclass(frozen=True, eq=False)
class PlannedHall:
    """A building. Its racks and floor are in its own frame."""

    name: str
    kind: str
    frame: Frame  # from its own to the site's
    blocks: dict[RackType, str]  # of the whole campus
    racks: pd.DataFrame
    floor: pd.DataFrame
    trays: pd.DataFrame  # its runs of more than one tray

    @property
    def title(self) -> str:
        return f"{'Core room' if self.kind == 'core-room' else 'Hall'} {self.name}"

    def shapes(self, feature: str) -> list[shapely.Geometry]:
        return list(self.floor["shape"].to_numpy()[self.floor["feature"].to_numpy() == feature])

    @cached_property
    def pod_aisles(self) -> dict[str, list[Point]]:
        """By each pod's name, the corners of the longest stretch of its hot aisle."""
        rows = self.floor[self.floor.feature == "hot-aisle"]
        longest = dict(sorted(zip(rows["name"], rows["shape"], strict=True), key=lambda row: round(row[1].area, 3)))
        return {name: box_corners(aisle) for name, aisle in longest.items()}

    def to_site(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return turned(points, self.frame.degrees) + np.array([self.frame.x, self.frame.y])

    @cached_property
    def outline(self) -> shapely.Geometry:
        return shapely.union_all(self.shapes("outline"))

    @cached_property
    def occupied(self) -> shapely.Geometry:
        """The floor that its racks and their trays span."""
        points = np.concatenate([rack_corners(self.racks).reshape(-1, 2), shapely.get_coordinates(self.trays["shape"])])
        return shapely.multipoints(points).convex_hull

    @cached_property
    def footprint(self) -> shapely.Geometry:
        """The outline in the site's frame."""
        return shapely.transform(self.outline, self.to_site)


class Scene:
    def __init__(self, plan: Plan) -> None:
        self.site = plan.site
        self.land = _with_shapes(plan.tables["land"])
        floor, racks = _with_shapes(plan.tables["floor"]), plan.tables["racks"]
        blocks, rows = block_names(racks), plan.tables["halls"][["hall", "kind", "x_m", "y_m", "rotation_deg"]]
        runs = _with_shapes(plan.tables["trays"][plan.tables["trays"].trays > 1])
        self.duct_banks, tables = runs[runs.kind == "duct"], (racks, floor, runs[runs.kind == "tray"])
        self.halls = [
            PlannedHall(name, kind, Frame(*place), blocks, *(table[table.hall == name] for table in tables))
            for name, kind, *place in rows.itertuples(index=False)
        ]
        self.parcel = shapely.union_all(self.shapes("parcel"))
        self.yards = [use for use in dict.fromkeys(self.land.use) if use not in NOT_YARDS]
        self.far = [hall for hall in self.halls if is_far(hall.footprint, self.parcel)]
        self.near = [hall for hall in self.halls if hall not in self.far]
        machines = machine_table(plan)
        self.machines = machines.assign(shape=shapely.polygons(rack_corners(machines)))
        self.is_laid_out = not machines.empty  # an older plan has only halls and the areas of yards
        months = {*self.land.live.tolist(), *machines.live.tolist()}
        self.phases = sorted(months - {""})  # the months in which something is first used

    def rows(self, *uses: str) -> pd.DataFrame:
        return self.land[self.land.use.isin(uses)]

    def shapes(self, use: str) -> list[shapely.Geometry]:
        return list(self.land["shape"][self.land.use == use])

    def building_of(self, hall: PlannedHall) -> pd.DataFrame:
        """The new building that holds a hall, or the annex of a listed one."""
        rows, name = self.rows("building"), f"{hall.name} annex" if hall.kind == "listed" else hall.name
        return rows[(rows["name"] == name) & (rows.live != "")]

    def rooms_of(self, hall: PlannedHall) -> pd.DataFrame:
        rooms, walls = self.rows("room"), shapely.union_all(self.building_of(hall)["shape"])
        return rooms[shapely.contains(walls, shapely.centroid(rooms["shape"].to_numpy(object)))]

    @property
    def fullest(self) -> PlannedHall:
        return max(self.halls, key=lambda hall: (hall.racks.gpus.sum(), len(hall.racks)))

    @property
    def works(self) -> list[shapely.Geometry]:
        """What the plan puts on the parcel."""
        rows = self.rows(*self.yards, "building", "fence", "parking", "stormwater", "laydown")
        return [hall.footprint for hall in self.near] + [
            shape for shape in rows["shape"] if not (shape.is_empty or is_far(shape, self.parcel))
        ]

    @cached_property
    def fence_and_gates(self) -> tuple[shapely.Geometry, shapely.Geometry]:
        """A road passes the fence by a gate."""
        fence, roads = (shapely.union_all(self.shapes(use)) for use in ("fence", "road"))
        return shapely.line_merge(fence.difference(roads)), shapely.line_merge(fence.intersection(roads))

    @property
    def first_view(self) -> Bounds:
        """Where a CAD program opens: on the racks, even if they are far from the parcel."""
        return bounds_of([self.fullest.footprint] if self.fullest in self.far else self.works)

    def extents(self, view: Bounds, margin_m: float) -> Bounds:
        everything = [shapely.box(*view), shapely.oriented_envelope(self.parcel), *self.land["shape"]]
        return padded(bounds_of(everything), margin_m)


def _with_shapes(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(shape=shapely.from_wkt(table.wkt.to_numpy(object)))
