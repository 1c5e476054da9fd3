"""Where rows of racks can stand on a grid: bayed at their true widths, stepping over columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import cached
from gridhall.geometry.floor.grid import AISLE, COLUMN, FREE, WALL, FloorGrid, LaneSize

Widths = tuple[int, ...]  # of one row's racks, in mm
Rows = tuple[Widths, Widths]
Walked = tuple[int, tuple[tuple[int, ...], ...]]  # the cells taken, and each row's rack centres
FREE_CELL = bytes([FREE])
HUB_SHAPES = 2
HUB_WORK = 400_000  # hub places times cells; larger floors try hubs at wider steps
LEAST_HUBS = 100


@dataclass(frozen=True, eq=False)
class RackRun:
    """Two rows in one lane."""

    lane: int
    start: int
    end: int  # the cell after its last
    offsets_mm: tuple[tuple[int, ...], ...]  # each row's rack centres, from the edge of the first cell


@dataclass(frozen=True, eq=False)
class Taps:
    """Where racks meet the trays."""

    node: NDArray[np.int64]
    off_mm: NDArray[np.int64]  # from the node, along the tray


@dataclass(frozen=True, eq=False)
class Spots(Taps):
    """Racks on a grid, in the order of their rows."""

    lane: NDArray[np.int64]
    side: NDArray[np.int64]  # -1 or 1: toward falling or rising v
    u_mm: NDArray[np.int64]


def spots(grid: FloorGrid, runs: Sequence[RackRun]) -> Spots:
    cell_mm = grid.size.cell_mm
    rows = [row for run in runs for row in run.offsets_mm]
    by_row = [(run.lane, side, run.start * cell_mm) for run in runs for side in (-1, 1)]
    lane, side, start_mm = np.repeat(by_row, [len(row) for row in rows], axis=0).T
    u_mm = start_mm + np.fromiter(chain.from_iterable(rows), np.int64)
    return Spots(lane * grid.length + u_mm // cell_mm, np.abs(u_mm % cell_mm - cell_mm // 2), lane, side, u_mm)


def _walk(widths: Widths, cells: bytes, cell_mm: int) -> tuple[int, tuple[int, ...]] | None:
    """The cells that a row takes from the first of `cells`, and its rack centres."""
    edge_mm, clear_mm, centres = 0, 0, []
    for width_mm in widths:
        while edge_mm + width_mm > clear_mm:
            first, end = edge_mm // cell_mm, -(-(edge_mm + width_mm) // cell_mm)
            under = cells[first:end]
            if end > len(cells) or WALL in under:
                return None
            if blocked := len(under.rstrip(FREE_CELL)):
                edge_mm = (first + blocked) * cell_mm
            else:
                clear_mm = (len(cells) - len(cells[end:].lstrip(FREE_CELL))) * cell_mm
        centres.append(edge_mm + width_mm // 2)
        edge_mm += width_mm
    return -(-edge_mm // cell_mm), tuple(centres)


@cached(20_000)
def _walk_rows(rows: Rows, cells: bytes, cell_mm: int) -> Walked | None:
    by_row = {row: _walk(row, cells, cell_mm) for row in set(rows)}
    walks = [walk for row in rows if (walk := by_row[row])]
    return (max(taken for taken, _ in walks), tuple(centres for _, centres in walks)) if len(walks) == 2 else None


@cached(4096)
def _walk_lane(rows: Rows, lane: bytes, cell_mm: int) -> dict[int, Walked]:
    """By each cell from which the rows fit. Many lanes are alike, so they are known by their cells."""
    longest = 2 * max(map(sum, rows)) // cell_mm + 8  # a run spread wider than this is no longer one block
    clear = FREE_CELL * -(-max(map(sum, rows)) // cell_mm)  # where nothing is in the way, every walk is the same
    ahead = {start: lane[start : start + longest] for start, cell in enumerate(lane) if cell == FREE}
    ahead = {start: clear if cells.startswith(clear) else cells for start, cells in ahead.items()}
    walks = {cells: _walk_rows(rows, cells, cell_mm) for cells in set(ahead.values())}
    return {start: walked for start, cells in ahead.items() if (walked := walks[cells])}


def _walks(grid: FloorGrid, rows: Rows, lane: int) -> dict[int, Walked]:
    return _walk_lane(rows, grid.cells[lane].tobytes(), grid.size.cell_mm)


def _run(lane: int, start: int, walked: Walked) -> RackRun:
    return RackRun(lane, start, start + walked[0], walked[1])


def run_at(grid: FloorGrid, rows: Rows, lane: int, start: int) -> RackRun | None:
    walked = _walks(grid, rows, lane).get(start)
    return _run(lane, start, walked) if walked else None


@cached(4096)
def _fitting(rows: Rows, lane: bytes, size: LaneSize) -> dict[int, Walked]:
    """Only a pod that is longer than a row spans a cross aisle."""
    too_long = max(map(sum, rows)) > size.row_cells * size.cell_mm
    walks = _walk_lane(rows, lane, size.cell_mm)
    return {
        start: walked for start, walked in walks.items() if too_long or AISLE not in lane[start : start + walked[0]]
    }


@cached(4096)
def _joints(pod: Rows, lane: bytes, size: LaneSize) -> tuple[frozenset[int], frozenset[int]]:
    """Where the next block of racks may start on a crowded floor, and where it may end.

    That is flush with an aisle, a wall or a column, or bayed to whole pods that are. Any layout can be pushed together
    from both ends until it stands so, and no room is lost.
    """
    ends = {start: start + walked[0] for start, walked in _fitting(pod, lane, size).items()}
    clear = _stretches(np.frombuffer(lane, np.int8) == FREE)
    after, before = {start for start, _ in clear}, {end for _, end in clear}
    for start in sorted(ends):
        if start in after:
            after.add(ends[start])
    next_end = len(lane) + 1
    for start in sorted(ends, reverse=True):
        if not before.isdisjoint(range(ends[start], next_end)):  # a column may stop it short
            before |= {start, ends[start]}
        next_end = ends[start]
    return frozenset(after), frozenset(before)


@cached(4096)
def _bays(pod_cells: int, lane: bytes, row_cells: int, size: LaneSize) -> tuple[frozenset[int], frozenset[int]]:
    """As `_joints`, but alike in all lanes: each row is set out in pods from its start.

    Where a column or a wall would then cost a pod, the clear part of the row is set out from its own start.
    """
    rows = _stretches(~size.cross_aisles(len(lane), row_cells))
    lines, starts = {cell for start, end in rows for cell in range(start, end, pod_cells)}, set[int]()
    clear = _stretches(np.frombuffer(lane, np.int8) == FREE)
    for start, end in clear:
        own = lines.intersection(range(start, end))
        holds_all = sum(cell + pod_cells <= end for cell in own) == (end - start) // pod_cells
        starts.update(own if holds_all else range(start, end, pod_cells))
    return frozenset(starts), frozenset(starts | {end for _, end in clear})


def _stretches(flags: NDArray[np.bool_]) -> list[list[int]]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def _bare_cells(grid: FloorGrid, rows: Rows) -> int:
    return -(-max(map(sum, rows)) // grid.size.cell_mm)


def _marks(grid: FloorGrid, pod: Rows, lane: bytes, in_line: bool) -> tuple[frozenset[int], frozenset[int]]:
    return _bays(_bare_cells(grid, pod), lane, grid.row_cells, grid.size) if in_line else _joints(pod, lane, grid.size)


@cached(512)
def pod_runs(grid: FloorGrid, rows: Rows, whole: Rows | None = None, in_line: bool = False) -> tuple[RackRun, ...]:
    """The places that a drafter would use, by lane and then by start. A smaller pod names the `whole` ones.

    Pods `in_line` stand in the same bays in every lane, and none steps over a column.
    """
    runs, pod = [], whole or rows
    for lane, cells in enumerate(map(bytes, grid.cells)):
        after, before = _marks(grid, pod, cells, in_line)
        for start, walked in _fitting(rows, cells, grid.size).items():
            end = start + walked[0]
            is_flush = start in after or (end in before and not (in_line and rows == pod))
            if is_flush and not (in_line and COLUMN in cells[start:end]):
                runs.append(_run(lane, start, walked))
    return tuple(runs)


@cached(512)
def most_pods(grid: FloorGrid, rows: Rows, in_line: bool = False) -> int:
    """With no hub. Taking the place that ends first is never a mistake."""
    pods, taken_to = 0, (-1, 0)
    for run in sorted(pod_runs(grid, rows, rows, in_line), key=lambda run: (run.lane, run.end)):
        if (run.lane, run.start) >= taken_to:
            pods, taken_to = pods + 1, (run.lane, run.end)
    return pods


def hub_rows(racks: int, width_mm: int, lanes: int) -> list[Rows]:
    """Equal racks, spread evenly over the rows of several lanes."""
    per_row, extra = divmod(racks, 2 * lanes)
    rows = [(width_mm,) * (per_row + (row < extra)) for row in range(2 * lanes)]
    return list(zip(rows[::2], rows[1::2], strict=True))


def hub_runs(
    grid: FloorGrid, racks: int, width_mm: int, pod: Rows, in_line: bool = False, cover: tuple[int, int] | None = None
) -> list[tuple[RackRun, ...]]:
    """The places for a hub, in the most compact shapes that fit somewhere.

    In one of its lanes at least, it starts or ends where a pod could. It gives that up only to `cover` a cell.
    A hub `in_line` is one unbroken block; where no such block fits, it steps over columns, and then over aisles.
    """

    def spread_mm(lanes: int) -> int:
        return -(-racks // (2 * lanes)) * width_mm + (lanes - 1) * grid.size.pitch_mm

    most = max(LEAST_HUBS, HUB_WORK // grid.cells.size) // HUB_SHAPES
    shapes = sorted(range(1, min(grid.lanes, -(-racks // 2)) + 1), key=spread_mm)
    tries = [(True, (COLUMN, AISLE)), (True, (AISLE,)), (True, ()), (False, ())] if in_line else [(False, ())]
    for in_bays, barred in tries[: 1 if cover else None]:
        blocks = (hub_rows(racks, width_mm, lanes) for lanes in shapes)
        found = ((rows, places) for rows in blocks if (places := _hub_places(grid, rows, pod, in_bays, barred, cover)))
        if best := list(islice(found, HUB_SHAPES)):
            return [
                tuple(_run(lane, start, _walks(grid, pair, lane)[start]) for lane, pair in enumerate(rows, first))
                for rows, places in best
                for first, start in dict.fromkeys([*places[:: -(-len(places) // most)], places[-1]])
            ]
    return []


def _hub_places(
    grid: FloorGrid, rows: list[Rows], pod: Rows, in_bays: bool, barred: tuple[int, ...], cover: tuple[int, int] | None
) -> list[tuple[int, int]]:
    """The first lane and cell of each."""
    if AISLE in barred and _bare_cells(grid, rows[0]) > grid.row_cells:
        return []
    cells, flush, loose = list(map(bytes, grid.cells)), list[tuple[int, int]](), list[tuple[int, int]]()
    for first in range(grid.lanes - len(rows) + 1):
        if cover and not first <= cover[0] < first + len(rows):
            continue
        ends = {lane: _ends(pair, cells[lane], grid.size.cell_mm, barred) for lane, pair in enumerate(rows, first)}
        starts = set(ends[first]).intersection(*ends.values())
        if cover:
            low, high = _free_beside(cells[cover[0]], cover[1], grid.size.pitch_mm // (2 * grid.size.cell_mm) - 1)
            starts = {start for start in starts if start <= high and low < ends[cover[0]][start]}
            loose += [] if in_bays else [(first, start) for start in sorted(starts)]
        on_marks = set[int]()
        for lane in [first] if in_bays else ends:
            after, before = _marks(grid, pod, cells[lane], in_bays)
            on_marks |= {start for start in starts - on_marks if start in after or ends[lane][start] in before}
        flush += [(first, start) for start in sorted(on_marks)]
    return flush or loose


def _free_beside(lane: bytes, cell: int, most_cells: int) -> tuple[int, int]:
    """A point on a column or a cross aisle is met from either side. Else only a hub that stands round it would do."""
    low, high = lane.rfind(FREE, max(0, cell - most_cells), cell + 1), lane.find(FREE, cell, cell + most_cells + 1)
    return (low, high) if min(low, high, cell) >= 0 else (cell, cell)


@cached(4096)
def _ends(rows: Rows, lane: bytes, cell_mm: int, barred: tuple[int, ...]) -> dict[int, int]:
    """By each start from which the rows step over no cell of a barred kind."""
    ends = ((start, start + walked[0]) for start, walked in _walk_lane(rows, lane, cell_mm).items())
    return {start: end for start, end in ends if not any(kind in lane[start:end] for kind in barred)}
