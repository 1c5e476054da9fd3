"""The floor grid: lanes of cells. Lengths are whole millimetres, so that equal routes compare equal."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from gridhall.caches import cached
from gridhall.engineering.rounding import ceil_div
from gridhall.equipment.campus import FloorRules
from gridhall.errors import InputError
from gridhall.geometry.floor.access import Cells, Ways
from gridhall.geometry.floor.rooms import SNUG_M, Room, columns_and_walls, main_axes_rad
from gridhall.geometry.floor.trays import Trays

FREE, COLUMN, AISLE, WALL = range(4)
MAX_CELLS = 50_000
MOST_JUNCTIONS = 1500  # keeps the table of tray distances in step with the floor's area
COLUMN_GAP_M = 0.05


def mm(metres: float) -> int:
    return round(metres * 1000)


@dataclass(frozen=True)
class LaneSize:
    """A lane is two rows back to back on a hot aisle; the cold aisles lie between lanes."""

    rules: FloorRules
    depth_m: float  # of the deepest rack
    pod_mm: int = 0  # the length of a pod, where cross aisles are to suit one

    def __hash__(self) -> int:
        return hash((self.depth_m, self.pod_mm))  # the rules are slow to hash, and seldom differ

    @property
    def body_m(self) -> float:
        return 2 * self.depth_m + self.rules.hot_aisle_m

    @property
    def pitch_mm(self) -> int:
        return mm(self.body_m + self.rules.cold_aisle_m)

    @cached_property
    def cell_mm(self) -> int:
        return mm(self.rules.cell_m)

    @property
    def side_m(self) -> float:
        """Kept clear in front of a row."""
        return max(self.rules.cold_aisle_m, self.rules.exit_aisle_m)

    @property
    def row_cells(self) -> int:
        return max(1, mm(self.rules.max_row_m) // self.cell_mm)

    @property
    def pod_cells(self) -> int:
        return max(1, -(-self.pod_mm // self.cell_mm))

    @property
    def row_choices(self) -> list[int]:
        """Cells between cross aisles: the most allowed, which leaves room for columns, and a whole number of pods."""
        return sorted({self.row_cells, self.row_cells // self.pod_cells * self.pod_cells} - {0}, reverse=True)

    @property
    def aisle_cells(self) -> int:
        return -(-mm(self.rules.exit_aisle_m) // self.cell_mm)

    @property
    def turn_m(self) -> float:
        """The width of an aisle in which a rack can be turned. The lanes start from one."""
        return max(self.rules.turn_aisle_m, self.rules.exit_aisle_m)

    def cross_aisles(self, length: int, row_cells: int) -> NDArray[np.bool_]:
        """By cell of a lane. Every second one is wide enough to turn a rack, so each row has one at an end."""
        kinds = [row_cells, self.aisle_cells, row_cells, -(-mm(self.turn_m) // self.cell_mm)]
        return np.resize(np.repeat([False, True, False, True], np.minimum(kinds, length)), length)

    def room_m(self, lanes: int, row_racks: int, width_mm: int) -> tuple[float, float]:
        """The length and width of a clear room for these lanes of equal racks, with a turning aisle on three sides."""
        per_run = max(1, self.row_cells * self.cell_mm // width_mm)
        runs = (row_racks - 1) // per_run
        taken = runs * self.row_cells + -(-(row_racks - runs * per_run) * width_mm // self.cell_mm)
        longest = taken + runs * -(-mm(self.turn_m) // self.cell_mm)
        cells = int(np.flatnonzero(~self.cross_aisles(longest, self.row_cells))[taken - 1]) + 1
        width_m = (lanes - 1) * self.pitch_mm / 1000 + self.body_m + self.side_m + max(self.side_m, self.turn_m)
        return round(cells * self.cell_mm / 1000 + 2 * self.turn_m, 3), round(width_m, 3)

    def bays(self, room_m: tuple[float, float], column_spacing_m: float) -> int:
        """About how many pods a new hall holds with its rows along its length. A column may cost one."""
        return _bays(self, *room_m, column_spacing_m)

    @property
    def end_m(self) -> float:
        """From a rack to the tray over its hot aisle: across, up, and slack."""
        return (self.depth_m + self.rules.hot_aisle_m) / 2 + self.rules.rise_m + self.rules.slack_m


@cached(4096)
def _bays(size: LaneSize, length_m: float, width_m: float, column_spacing_m: float) -> int:
    lanes = int((mm(width_m - 2 * size.side_m - size.body_m)) // size.pitch_mm) + 1
    length = max(0, mm(length_m - size.turn_m - size.rules.exit_aisle_m) // size.cell_mm)
    rows = np.flatnonzero(np.diff(size.cross_aisles(length, size.row_choices[-1]), prepend=True, append=True))
    in_lane = max(
        int((np.diff(rows)[::2] // size.pod_cells).sum()),
        (size.pod_cells > size.row_cells) * length // (2 * size.pod_cells),
    )
    columns = (
        math.prod(ceil_div(side_m, column_spacing_m) - 1 for side_m in (length_m, width_m)) if column_spacing_m else 0
    )
    return max(lanes * in_lane - columns, lanes * in_lane // 2)


@dataclass(frozen=True, eq=False)
class Lanes:
    """u runs along the lanes from the first cell's edge, and v across them from the first lane's middle."""

    room: Room
    size: LaneSize
    axes: NDArray[np.float64]  # rows: the directions of u and v in the hall's frame
    origin: NDArray[np.float64]
    lanes: int
    length: int  # in cells

    def to_hall(self, u_m: ArrayLike, v_m: ArrayLike) -> NDArray[np.float64]:
        return np.stack(np.broadcast_arrays(u_m, v_m), axis=-1) @ self.axes + self.origin

    def cell_at(self, x_m: float, y_m: float) -> tuple[int, int]:
        """The lane and cell of a point, which may lie off the grid."""
        u_m, v_m = self.axes @ (np.array([x_m, y_m]) - self.origin)
        return round(v_m * 1000 / self.size.pitch_mm), math.floor(u_m * 1000 / self.size.cell_mm + 1e-6)

    def strip(self, lane: ArrayLike, low_m: ArrayLike, high_m: ArrayLike, half_width_m: float) -> NDArray[np.object_]:
        """Rectangles along lanes, in the hall's frame."""
        v_m = np.asarray(lane) * self.size.pitch_mm / 1000
        corners = [(low_m, -1), (high_m, -1), (high_m, 1), (low_m, 1)]
        return shapely.polygons(np.stack([self.to_hall(u, v_m + side * half_width_m) for u, side in corners], axis=-2))

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """The middle of each cell's tray, by lane and cell."""
        lane, cell = np.indices((self.lanes, self.length))
        return self.to_hall((cell + 0.5) * self.size.cell_mm / 1000, lane * self.size.pitch_mm / 1000)

    @cached_property
    def in_the_way(self) -> tuple[Cells, Cells, Cells]:
        """The cells that a wall or door bars, those with a column in their rows, and those with one in reach."""
        size, room = self.size, self.room
        lane, cell = np.indices((self.lanes, self.length))

        def around(ends_m: float, front_m: float) -> NDArray[np.object_]:
            low_m = cell * size.cell_mm / 1000 - ends_m + SNUG_M
            high_m = (cell + 1) * size.cell_mm / 1000 + ends_m - SNUG_M
            return self.strip(lane, low_m, high_m, size.body_m / 2 + front_m - SNUG_M)

        columns, walls = columns_and_walls(room, size.rules)
        bare, with_exits = around(0, 0), around(size.rules.exit_aisle_m, size.side_m)
        shapely.prepare(room.outline)
        wall = ~shapely.covers(room.outline, with_exits) | _hits(with_exits, [*walls, *room.installed])
        wall |= _hits(bare, list(room.doors))
        return wall, _hits(bare, columns), _hits(around(COLUMN_GAP_M, size.rules.cold_aisle_m), columns)

    @cached_property
    def ways(self) -> Ways:
        return Ways(self.room, self.size.rules, (self.lanes, self.length), self.size.body_m, self.to_hall)


@dataclass(frozen=True, eq=False)
class FloorGrid(Lanes):
    """Lanes with their cross aisles."""

    row_cells: int  # between two cross aisles
    bare: Lanes  # shared with the grids that differ in nothing else

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        """Floors outlive the caches, so a grid that is laid again must equal the one that they hold."""
        return self is other or (isinstance(other, FloorGrid) and self._key == other._key)

    @cached_property
    def _key(self) -> tuple[bytes, int, LaneSize, Room]:
        return self.axes.tobytes(), self.row_cells, self.size, self.room

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    @cached_property
    def clearance(self) -> NDArray[np.int8]:
        """What keeps each cell from taking racks, by lane and cell."""
        size, (wall, in_row, column) = self.size, self.bare.in_the_way
        aisle = np.tile(size.cross_aisles(self.length, self.row_cells), (self.lanes, 1))
        for at_lane, at in np.argwhere(aisle & in_row):  # a column in a cross aisle moves the aisle past it
            while in_row[at_lane, at : at + size.aisle_cells].any():
                at += 1
            aisle[at_lane, at : at + size.aisle_cells] = True
        if size.rules.turn_aisle_m:
            cleared, unserved = self.bare.ways.turning_aisle(~wall & ~aisle)
            aisle, wall = aisle | cleared, wall | unserved
        wall = wall | self.bare.ways.too_far(~wall & ~aisle)
        return np.select([wall, aisle, column], [WALL, AISLE, COLUMN], FREE).astype(np.int8)

    @cached_property
    def trays(self) -> Trays:
        every = max(self.size.rules.bridge_cells, -(-self.lanes * self.length // MOST_JUNCTIONS))
        return Trays(self.room, self.points, self.size.cell_mm, self.size.pitch_mm, every, self.clearance == FREE)

    @cached_property
    def cells(self) -> NDArray[np.int8]:
        """The clearance, less any corner that no tray reaches."""
        return np.where(self.trays.reached, self.clearance, WALL).astype(np.int8)

    def bare_pods(self, pod_cells: int) -> int:
        """How many pods the rows would hold if a pod could step over a column anywhere."""
        row = np.cumsum(np.pad(self.cells >= AISLE, ((0, 0), (1, 0)), constant_values=True), axis=None)
        return int((np.bincount(row, np.pad(self.cells == FREE, ((0, 0), (1, 0))).ravel()) // pod_cells).sum())


def _hits(shapes: NDArray[np.object_], others: list[shapely.Polygon]) -> NDArray[np.bool_]:
    hit = np.zeros(shapes.size, bool)
    hit[shapely.STRtree(others).query(shapes.ravel(), predicate="intersects")[0]] = True
    return hit.reshape(shapes.shape)


def room_grids(room: Room, size: LaneSize, distinct: bool = True) -> tuple[FloorGrid, ...]:
    """The grids along each of the room's main axes, started from each of its corners."""
    plain = replace(size, pod_mm=0)  # so that pods of many sizes share their grids
    grids = [grid for row_cells in size.row_choices for grid in _room_grids(room, plain, row_cells, distinct)]
    if size.pod_mm and (roomier := size.row_choices[-1] + 1) < size.row_cells:
        # A cell to spare in each row may let it pass a column. Such grids are worth a search if they hold more.
        most = max((grid.bare_pods(size.pod_cells) for grid in grids), default=0)
        grids += [grid for grid in _room_grids(room, plain, roomier, distinct) if grid.bare_pods(size.pod_cells) > most]
    return tuple(grids)


@cached(256)
def _room_grids(room: Room, size: LaneSize, row_cells: int, distinct: bool) -> tuple[FloorGrid, ...]:
    grids: dict[object, FloorGrid] = {}
    for bare in _room_lanes(room, size):
        is_new = row_cells < bare.length or row_cells == size.row_cells  # a lane with no cross aisle has one grid
        if is_new and (grid := _with_aisles(bare, row_cells)):
            grids.setdefault((grid.length, grid.cells.tobytes(), grid.trays.signature) if distinct else grid, grid)
    return tuple(grids.values())


def first_grid(room: Room, size: LaneSize) -> FloorGrid | None:
    """One of `room_grids`, which pods of all sizes share. It spares laying the others where it shows enough."""
    lanes = _room_lanes(room, replace(size, pod_mm=0))
    return _with_aisles(lanes[0], size.row_cells) if lanes else None


@cached(512)
def _with_aisles(bare: Lanes, row_cells: int) -> FloorGrid | None:
    grid = FloorGrid(bare.room, bare.size, bare.axes, bare.origin, bare.lanes, bare.length, row_cells, bare)
    return grid if (grid.clearance == FREE).any() else None


@cached(128)
def _room_lanes(room: Room, size: LaneSize) -> tuple[Lanes, ...]:
    corners = shapely.get_coordinates(room.outline.exterior)
    side_m = size.side_m + size.body_m / 2
    near_m, far_m = np.array([[size.turn_m, side_m], [size.rules.exit_aisle_m, side_m]])
    either_way = [axis + turn for axis in main_axes_rad(room.outline) for turn in (0, math.pi / 2)]
    angles = either_way if room.rows_deg is None else [math.radians(room.rows_deg)]
    found = []
    starts = itertools.product(angles, itertools.product((1, -1), repeat=2))
    for angle, signs in [(0, (1, 1))] if room.is_fitted else starts:
        axes = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]).round(15)
        axes *= np.array(signs)[:, None]
        spread = corners @ axes.T
        inner_mm = (np.ptp(spread, axis=0) - near_m - far_m + SNUG_M) * 1000
        length, lanes = int(inner_mm[0] // size.cell_mm), int(inner_mm[1] // size.pitch_mm) + 1
        if min(length, lanes) < 1:
            continue
        if lanes * length > MAX_CELLS:
            raise InputError(
                f"a hall of {room.outline.area:,.0f} m2 needs {lanes * length:,} grid cells, and the limit is "
                f"{MAX_CELLS:,}. Check its size and units, or list it as several halls."
            )
        found.append(Lanes(room, size, axes, (spread.min(axis=0) + near_m) @ axes, lanes, length))
    return tuple(found)
