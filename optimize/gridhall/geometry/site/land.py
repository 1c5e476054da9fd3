"""The parcel as square tiles, on a grid turned to suit it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from shapely import affinity

from gridhall.caches import cached
from gridhall.engineering.rounding import ceil_div
from gridhall.geometry.floor.rooms import main_axes_rad
from gridhall.study.sites import Site

TILE_SIZES_M = (2.5, 5.0, 10.0)
MOST_TILES = 20_000  # the finest size that stays below this is taken
WALKWAY_M = 2.5  # kept clear around a listed hall
FENCE_LINE_M = 1.0  # kept clear inside the boundary
ONE_BUILDING_M = 30  # listed halls that are closer than this count as one building
NECK_M = 10  # no road passes where the parcel is narrower
WINDOW_M = 4000  # of a larger holding, only a square this wide around its roomiest point is used
Mask = NDArray[np.bool_]
Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Tiles:
    angle_rad: float
    corner_m: Point  # of tile (0, 0), in the turned frame
    size_m: float
    free: Mask  # wholly inside the buildable land
    clear: Mask  # a road may stand on these: the setback is among them
    passable: Mask  # and it may cross these, which takes in excluded land

    @property
    def area_m2(self) -> float:
        return float(self.free.sum()) * self.size_m**2

    def span(self, length_m: float) -> int:
        return ceil_div(length_m, self.size_m)

    def to_site(self, shape: shapely.Geometry) -> shapely.Geometry:
        """From tile coordinates to the site's frame."""
        return shapely.transform(shape, self.site_points)

    def site_points(self, points: ArrayLike) -> NDArray[np.float64]:
        return (np.asarray(points) * self.size_m + self.corner_m) @ self._axes

    def own_points(self, points: NDArray[np.float64] | Point) -> NDArray[np.float64]:
        return (np.asarray(points) @ self._axes.T - self.corner_m) / self.size_m

    def reach(self, point: Point) -> bool:
        """Whether a point of the site is within the grid."""
        own = self.own_points(point)
        return bool(((own >= 0) & (own <= self.free.shape)).all())

    def outline(self, mask: Mask) -> shapely.Geometry:
        """In the site's frame."""
        i, j = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
        return self.to_site(shapely.union_all(shapely.box(i[::2], j[::2], i[::2] + 1, j[1::2])).simplify(0))

    @cached(32)
    def under(self, shape: shapely.Geometry) -> Mask:
        """The tiles that a shape of the site may touch."""
        grown = shape.buffer(self.size_m * 0.71)
        shapely.prepare(grown)
        return shapely.contains_xy(grown, *self._middles)

    @cached_property
    def _middles(self) -> NDArray[np.float64]:
        return self.site_points(np.indices(self.free.shape).transpose(1, 2, 0) + 0.5).transpose(2, 0, 1).copy()

    @cached_property
    def clearance_m(self) -> NDArray[np.float64]:
        """From each tile to the nearest that is not buildable."""
        return ndimage.distance_transform_edt(np.pad(self.free, 1))[1:-1, 1:-1] * self.size_m

    @cached_property
    def _axes(self) -> NDArray[np.float64]:
        cos, sin = math.cos(self.angle_rad), math.sin(self.angle_rad)
        return np.array([[cos, sin], [-sin, cos]]).round(15)


def block_sums(mask: Mask, along: int, across: int, margin: int = 0) -> NDArray[np.int64]:
    """For each corner of a block of this size, how many tiles are set in it and a margin round it."""
    table = np.pad(mask, ((margin + 1, margin + along), (margin + 1, margin + across))).cumsum(axis=0).cumsum(axis=1)
    (rows, columns), along, across = mask.shape, along + 2 * margin, across + 2 * margin
    sums = table[along:, across:] - table[:-along, across:] - table[along:, :-across] + table[:-along, :-across]
    return sums[:rows, :columns]


def all_set(mask: Mask, along: int, across: int, margin: int = 0) -> Mask:
    """For the same corners, whether all are. Each step doubles the run of tiles that is known to be set."""
    rows, columns = mask.shape
    found = np.zeros((rows + along + 2 * margin - 1, columns + across + 2 * margin - 1), bool)
    found[margin : margin + rows, margin : margin + columns] = mask
    for wanted in (along + 2 * margin, across + 2 * margin):
        run = 1
        while step := min(run, wanted - run):
            found, run = found[:-step] & found[step:], run + step
        found = found.T
    return found


def standing_buildings(site: Site) -> tuple[shapely.Polygon, ...]:
    return _joined(tuple(hall.footprint for hall in site.halls))


@cached(64)
def _joined(halls: tuple[shapely.Geometry, ...]) -> tuple[shapely.Polygon, ...]:
    grown = shapely.union_all(shapely.buffer(list(halls), ONE_BUILDING_M / 2, join_style="mitre"))
    closed = (part.buffer(-ONE_BUILDING_M / 2, join_style="mitre") for part in shapely.get_parts(grown))
    return tuple(one if one.geom_type == "Polygon" else one.convex_hull for one in closed)


def _joined_by_road(passable: shapely.Geometry, land: shapely.Geometry, gate: Point | None) -> shapely.Geometry:
    """Of the parts that no road could join, the one at a given gate, or else the one with the most land."""
    parts = shapely.buffer(
        shapely.get_parts(passable.buffer(-NECK_M / 2, join_style="mitre")), NECK_M / 2, join_style="mitre"
    )
    if len(parts) < 2:
        return passable
    merits = -shapely.distance(parts, shapely.Point(gate)) if gate else shapely.area(shapely.intersection(parts, land))
    return passable.intersection(parts[merits.argmax()])


def site_tiles(site: Site, gate: Point | None = None) -> tuple[Tiles, ...]:
    """The site's tiles along each of its main axes, both ways round. Empty where nothing is buildable."""
    return _tiles(site.parcel, site.setback_m, site.exclusions, standing_buildings(site), gate)


@cached(64)
def _tiles(
    parcel: shapely.Geometry,
    setback_m: float,
    exclusions: shapely.Geometry,
    standing: tuple[shapely.Polygon, ...],
    gate: Point | None,
) -> tuple[Tiles, ...]:
    # A mitred setback never cuts a corner, as the chords of a round one would.
    built = shapely.union_all([one.buffer(WALKWAY_M, join_style="mitre") for one in standing])
    land = parcel.buffer(-setback_m, join_style="mitre").difference(exclusions).difference(built)
    if land.area == 0:
        return ()
    passable = parcel.buffer(-FENCE_LINE_M, join_style="mitre").difference(built)
    passable = _joined_by_road(passable, land, gate)
    low_x, low_y, high_x, high_y = land.bounds
    if max(high_x - low_x, high_y - low_y) > WINDOW_M:
        middle = shapely.get_point(shapely.maximum_inscribed_circle(land), 0)
        window = middle.buffer(WINDOW_M / 2, cap_style="square")
        land, passable = land.intersection(window), passable.intersection(window)
    shapes, found = (land.intersection(passable), passable.difference(exclusions), passable), []
    angles = [*(main_axes_rad(standing[0])[:1] if standing else ()), *main_axes_rad(parcel)]
    for angle in {round(angle, 4): angle for angle in angles}.values():
        turned = [affinity.rotate(shape, -angle, origin=(0, 0), use_radians=True) for shape in shapes]
        if turned[0].is_empty:
            continue
        low, (outer_low, outer_high) = np.array(turned[0].bounds[:2]), np.reshape(turned[2].bounds, (2, 2))
        box_m2 = np.prod(outer_high - outer_low)
        size_m = next((size for size in TILE_SIZES_M if box_m2 / size**2 <= MOST_TILES), TILE_SIZES_M[-1])
        low -= (low - outer_low + 1e-6) // size_m * size_m  # the grid keeps to the buildable land's own corner
        u, v = low[:, None, None] + np.indices(((outer_high - low) / size_m + 1e-6).astype(int)) * size_m
        masks = [_covered(shape, u, v, size_m) for shape in turned]
        found.append(Tiles(angle, (low[0], low[1]), size_m, *masks))
        corner_m = (low[1], -low[0] - len(u) * size_m)
        found.append(Tiles(angle + math.pi / 2, corner_m, size_m, *(mask[::-1].T for mask in masks)))
    return tuple(tiles for tiles in found if tiles.free.any())


def _covered(shape: shapely.Geometry, u: NDArray[np.float64], v: NDArray[np.float64], size_m: float) -> Mask:
    """By the tiles' first corners. Only those near an edge are tried as squares, which is slow."""
    shapely.prepare(both := [shape, shape.buffer(-0.8 * size_m)])
    inside, well_inside = (shapely.contains_xy(one, u + size_m / 2, v + size_m / 2) for one in both)
    near_edge = inside & ~well_inside
    u, v = u[near_edge], v[near_edge]
    inside[near_edge] = shapely.covers(shape, shapely.box(u + 1e-4, v + 1e-4, u + size_m - 1e-4, v + size_m - 1e-4))
    return inside
