"""Rows of spine or core racks, and where they can stand.

Spine s of every plane and group is a column, and a column's switches are racked together. The cables between a column
and one leaf rack, or its cores, are one trunk, which is as long as the farthest rack that it serves.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import cached
from gridhall.geometry.floor.grid import FREE, FloorGrid
from gridhall.geometry.floor.runs import RackRun, Rows, Taps, hub_runs, most_pods, pod_runs, spots
from gridhall.geometry.floor.trays import FAR_MM

Point = tuple[float, float]
Runs = tuple[RackRun, ...]


@dataclass(frozen=True)
class HubShape:
    width_mm: int
    racks: int
    columns: tuple[tuple[int, ...], ...]  # the racks that each column's trunks end in

    def __hash__(self) -> int:
        return hash((self.racks, len(self.columns)))

    @cached_property
    def column_racks(self) -> NDArray[np.int64]:
        """As a table, in which a short column repeats its racks."""
        widest = max(map(len, self.columns))
        return np.array([np.resize(racks, widest) for racks in self.columns])


@dataclass(frozen=True, eq=False)
class Hub:
    """With its place."""

    grid: FloorGrid
    runs: Runs
    shape: HubShape

    @cached_property
    def taps(self) -> Taps:
        return spots(self.grid, self.runs)

    def column_mm(self, racks_mm: NDArray[np.integer]) -> NDArray[np.int64]:
        """From the way along the trays to each rack's node, the way to each column's farthest tap."""
        return (racks_mm.T + self.taps.off_mm)[..., self.shape.column_racks].max(axis=-1).T

    @cached_property
    def reach_mm(self) -> NDArray[np.int64]:
        """By column and node of the grid: the route along the trays, and down into the column's farthest rack."""
        return self.column_mm(self.grid.trays.distances_mm(self.taps.node)) + end_mm(self.grid)

    @cached_property
    def nearest_mm(self) -> NDArray[np.int64]:
        """By column, that route from the best cell that it leaves free."""
        is_free = self.grid.cells == FREE
        for run in self.runs:
            is_free[run.lane, run.start : run.end] = False
        return self.reach_mm.min(axis=1, where=is_free.ravel(), initial=FAR_MM)


def end_mm(grid: FloorGrid) -> int:
    return math.ceil(grid.size.end_m * 1000 - 1e-6)


def winding(runs: Runs) -> Runs:
    """Racks count up one row and down the next, so that those with near numbers stand near each other."""
    return tuple(RackRun(run.lane, run.start, run.end, (run.offsets_mm[0], run.offsets_mm[1][::-1])) for run in runs)


@dataclass(frozen=True, eq=False)
class HubPlaces:
    runs: tuple[Runs, ...]
    taps: Taps  # by place and rack

    def overlaps(self, others: Runs) -> NDArray[np.bool_]:
        """By place and other run."""
        (lane, start, end), (at_lane, at_start, at_end) = self.extents[..., None], extents(others)
        hits = (lane == at_lane) & (start < at_end) & (end > at_start)
        return np.logical_or.reduceat(hits, self.firsts)

    def gaps(self, grid: FloorGrid) -> NDArray[np.int64]:
        """By place, the cells that it steps over."""
        (lane, start, end), before = self.extents, np.pad(np.cumsum(grid.cells != FREE, axis=1), ((0, 0), (1, 0)))
        return np.add.reduceat(before[lane, end] - before[lane, start], self.firsts)

    @cached_property
    def firsts(self) -> NDArray[np.int64]:
        return np.cumsum([0, *map(len, self.runs[:-1])])

    @cached_property
    def extents(self) -> NDArray[np.int64]:
        return extents(tuple(run for runs in self.runs for run in runs))


def extents(runs: Runs) -> NDArray[np.int64]:
    return np.array([(run.lane, run.start, run.end) for run in runs], int).reshape(-1, 3).T


def cell_runs(grid: FloorGrid, points: tuple[Point, ...]) -> Runs:
    """The cell of each point, as a run that others may overlap."""
    return tuple(RackRun(lane, cell, cell + 1, ()) for lane, cell in (grid.cell_at(*point) for point in points))


@cached(256)
def hub_places(
    grid: FloorGrid, racks: int, width_mm: int, pod: Rows, in_line: bool, covers: Point | None
) -> HubPlaces | None:
    cover = covers and grid.cell_at(*covers)
    if not (runs := tuple(map(winding, hub_runs(grid, racks, width_mm, pod, in_line, cover)))):
        return None
    taps = spots(grid, [run for place in runs for run in place])
    return HubPlaces(runs, Taps(taps.node.reshape(len(runs), -1), taps.off_mm.reshape(len(runs), -1)))


@cached(256)
def top_place(
    grids: tuple[tuple[FloorGrid, FloorGrid], ...],
    shape: HubShape,
    rows: Rows,
    near: Point,
    roomiest: bool,
    taken: tuple[Point, ...] = (),
    covers: Point | None = None,
    unbroken: bool = False,
) -> Hub | None:
    """Where the top tier stands in a hall. It hangs on no limit, so easing one takes no plan away.

    It is the least broken place nearest to a point, or of those that leave room for most pods. Where more halls can be
    built, it is better `unbroken` than roomy. `grids` come with their twins.
    """
    ranked = []
    for (number, (grid, twin)), in_line in product(
        enumerate(grids), (True, False) if roomiest or covers or taken else (True,)
    ):
        if places := hub_places(grid if covers else twin, shape.racks, shape.width_mm, rows, in_line, covers):
            centres = grid.points.reshape(-1, 2)[places.taps.node]
            far_m = np.abs((centres - near) @ grid.axes.T).sum(axis=2).max(axis=1)
            pods, steps = _pods_left(twin, places, rows), far_m // (grid.size.pitch_mm / 1000)
            gaps, off_line = places.gaps(grid), np.full(len(pods), not in_line)
            free = np.flatnonzero(~places.overlaps(cell_runs(grid, taken)).any(axis=1))
            tidiness = gaps, off_line, np.full(len(pods), -most_pods(twin, rows, True))
            keys = np.stack([gaps * unbroken, -pods * roomiest, *tidiness, steps, -pods, far_m.round(3)])[:, free]
            firsts = np.lexsort(keys[::-1])[:1]
            ranked += [(keys[:, at].tolist(), number, free[at], places.runs[free[at]]) for at in firsts]
    if not ranked:
        return None
    best = min(ranked)
    return Hub(grids[best[1]][0], best[3], shape)


def _pods_left(grid: FloorGrid, places: HubPlaces, rows: Rows) -> NDArray[np.int64]:
    """By place, the most pods that fit beside it."""
    before, after = _pods_beside(grid, rows)
    lane, start, end = places.extents
    return after[:, 0].sum() - np.add.reduceat(after[lane, 0] - before[lane, start] - after[lane, end], places.firsts)


@cached(64)
def _pods_beside(grid: FloorGrid, rows: Rows) -> NDArray[np.int64]:
    """By lane, the most pods up to each cell, and the most from it on."""
    before, after = most = np.zeros((2, grid.lanes, grid.length + 1), int)
    runs = pod_runs(grid, rows, rows, False)
    for run in sorted(runs, key=lambda run: run.end):
        if (pods := before[run.lane, run.start] + 1) > before[run.lane, run.end]:
            before[run.lane, run.end :] = pods
    for run in sorted(runs, key=lambda run: -run.start):
        if (pods := after[run.lane, run.end] + 1) > after[run.lane, run.start]:
            after[run.lane, : run.start + 1] = pods
    return most
