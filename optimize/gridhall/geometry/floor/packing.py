"""A dynamic programme that bounds the cable cost of every hub place at once."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import cached
from gridhall.engineering.fabric.cables import CableStock
from gridhall.geometry.floor import runs
from gridhall.geometry.floor.entries import Ducted
from gridhall.geometry.floor.grid import FREE, FloorGrid, LaneSize, first_grid
from gridhall.geometry.floor.hubs import Hub
from gridhall.geometry.floor.pod_cables import PodShape, Stocks, node_cables
from gridhall.geometry.floor.prices import Floor, PricedGrid, priced_grid, twin_grids
from gridhall.geometry.floor.rooms import Room

MOST_STEPS_AWAY = 40  # in lanes or half pods. Pods farther from their spines are bounded as if they stood there


def may_hold(room: Room, size: LaneSize, pod: runs.Rows, pods: int) -> bool:
    """With no hub."""
    return any(pods <= _most_pods(room, size, pod, every_grid) for every_grid in (False, True))


@cached(1024)
def _most_pods(room: Room, size: LaneSize, pod: runs.Rows, every_grid: bool) -> int:
    grids = {twin for _, twin in twin_grids(room, size)} if every_grid else {first_grid(room, size)}
    return max((runs.most_pods(grid, pod) for grid in grids if grid), default=-1)


def quick_bound_usd(floor: Floor, pods: int) -> float:
    """A bound that tries no place: there must be cells enough, and no cable is shorter than its ends and its duct."""
    counts = {floor.pod: pods} | ({floor.last_pod: 1} if floor.last_pod else {})
    hubs = (hub for hub in (floor.hub, floor.top and floor.top.shape) if hub)
    lengths_mm = {pod: max(map(sum, pod.rows)) for pod in counts}
    cells = sum(count * (lengths_mm[pod] // floor.size.cell_mm) for pod, count in counts.items())
    if cells + sum(hub.racks * hub.width_mm / 2 // floor.size.cell_mm for hub in hubs) > _most_cells(floor.indoors):
        return math.inf
    return least_uplinks_usd(floor) + _least_pods_usd(floor.indoors, pods)


@cached(4096)
def _least_pods_usd(floor: Floor, whole_pods: int) -> float:
    size, limit_m, usd = floor.size, floor.max_leaf_cable_m, 0.0
    for pod, count in ((floor.pod, whole_pods), (floor.last_pod, 1)):
        if not (pod and count and pod.column_links):
            continue
        usd += count * least_node_usd(size, pod, floor.stocks, floor.max_node_cable_m)
        if spines := floor.hub or (isinstance(floor.way, Hub) and floor.way.shape):
            usd += len(spines.columns) * least_columns_usd(size, pod, floor.stocks.tray, limit_m, count).sum()
        else:
            usd += count * sum(links for _, links in pod.column_links) * _least_way_usd(floor, limit_m)
    return float(usd)


@cached(1024)
def least_columns_usd(
    size: LaneSize, pod: PodShape, stock: CableStock, limit_m: float, pods: int = 1
) -> NDArray[np.float64]:
    """Each pod's links to one column of spines in its hall, the nearest pod first.

    The spines stand beyond one of a pod's ends, or in another lane. Of n pods in a lane, one is (n - 1) / 2 pods away.
    """
    rows = zip(pod.rows, pod.bayed_offsets_mm, strict=True)
    out_mm = np.array([min(at_mm, sum(row) - at_mm, size.pitch_mm) for row, offsets_mm in rows for at_mm in offsets_mm])
    racks, links = np.array(pod.column_links, int).reshape(-1, 2).T
    steps, half_mm = min(pods, MOST_STEPS_AWAY), min(sum(row) for row in pod.rows if row) // 2
    places_mm = np.add.outer(np.abs(np.arange(-steps, steps)) * size.pitch_mm, np.arange(steps) * half_mm).ravel()
    away_mm = np.sort(np.append(places_mm, np.full(pods, steps * min(size.pitch_mm, half_mm))))[:pods]
    return stock.price_usd(np.maximum(away_mm[:, None], out_mm[racks]) / 1000 + 2 * size.end_m, limit_m) @ links


@cached(4096)
def least_uplinks_usd(floor: Floor) -> float:
    """Of the hub's cables to the core."""
    return floor.column_links * _least_way_usd(floor, floor.max_core_cable_m) if floor.hub and floor.way else 0


@cached(1024)
def least_node_usd(size: LaneSize, pod: PodShape, stocks: Stocks, limit_m: float) -> float:
    """A gap in a row only makes cables longer."""
    return float(node_cables(size, pod, pod.bayed_offsets_mm, stocks, limit_m).usd.sum())


def _least_way_usd(floor: Floor, limit_m: float) -> float:
    """One link for each column."""
    way, size = floor.way, floor.size
    assert way, "a floor has a hub or a way"
    if isinstance(way, Ducted):
        route_m = np.array(way.beyond_mm) / 1000 + size.rules.duct_drop_m + size.end_m
    else:
        route_m = way.nearest_mm / 1000 + size.end_m
    return float(floor.way_stock.price_usd(route_m, limit_m).sum())


@cached(1024)
def _most_cells(floor: Floor) -> int:
    return max((int((grid.cells == FREE).sum()) for grid in floor.grids), default=-1)


def hub_bounds_usd(floor: Floor, most_pods: int, tick: Callable[[], None] = lambda: None) -> list[NDArray[np.float64]]:
    """For each grid of a floor `indoors`, by hub and number of whole pods: no layout costs less."""
    tick()
    return [_grid_bounds_usd(floor, priced, most_pods, tick) for priced in floor.each_priced_grid()]


def tidied(floor: Floor, pods: int) -> Floor:
    """In line, if there is room for that. No cable limit is asked, so easing one takes no layout away."""
    tidy = replace(floor, in_line=True)
    # Most floors have room to spare, even if every hub took twice the bays that it fills and one more in each lane.
    size, hubs = floor.size, [hub for hub in (floor.hub, floor.top and floor.top.shape) if hub]
    hub_cells = [hub.racks * hub.width_mm / 2 / size.cell_mm for hub in hubs]
    bays = pods + 1 + sum(2 * (cells / size.pod_cells + cells / size.row_cells + 2) for cells in hub_cells)
    is_plain = not (floor.pinned or floor.forbidden or floor.hub_point or floor.max_lane_pods)
    if is_plain and any(runs.most_pods(grid, floor.pod.rows, True) >= bays for grid in tidy.grids):
        return tidy
    bare = replace(tidy, way=None, column_links=0)
    return tidy if any(pods in _pods_with_room(bare, grid) for grid in bare.grids) else floor


@cached(4096)
def _pods_with_room(floor: Floor, grid: FloorGrid) -> frozenset[int]:
    """Each number of whole pods that fits. One pass answers for all the fills that share a floor."""
    most = runs.most_pods(grid, floor.pod.rows, floor.in_line)
    bounds_usd = _grid_bounds_usd(floor, priced_grid(floor, grid, priced=False), most, lambda: None)
    return frozenset(np.flatnonzero(np.isfinite(bounds_usd).any(axis=0)).tolist())


def _grid_bounds_usd(floor: Floor, priced: PricedGrid, most_pods: int, tick: Callable[[], None]) -> NDArray[np.float64]:
    """Tables are by whether the last pod is placed, the number of whole pods, and hub."""
    starting: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, run in enumerate(priced.pods):
        starting[run.lane][run.start].append(number)
    shortest = min((run.end - run.start for run in priced.pods[: priced.whole_places]), default=math.inf)
    in_lane, lasts = int(min(most_pods, priced.grid.length // shortest)), 1 + bool(floor.last_pod)
    prices = np.ascontiguousarray(priced.pod_usd.T)
    total = np.full((lasts, 1, len(priced.hubs)), np.inf)  # it grows by what each lane can hold
    total[0, 0] = priced.hub_usd
    for lane in sorted(starting.keys() | {lane for lane, _ in priced.pinned_cells}):
        tick()
        pinned = {cell for at_lane, cell in priced.pinned_cells if at_lane == lane}
        stops = sorted(starting[lane].keys() | pinned)
        # rest[stop]: the least price of the pods from that cell to the lane's end.
        rest = np.full((len(stops) + 1, lasts, in_lane + 1, len(priced.hubs)), np.inf)
        rest[-1, 0, 0] = 0
        for stop, cell in reversed(list(enumerate(stops))):
            if cell not in pinned:
                rest[stop] = rest[stop + 1]
            for pod in starting[lane].get(cell, ()):
                after = rest[bisect_left(stops, priced.pods[pod].end)]
                own, before = (
                    (rest[stop, :, 1:], after[:, :-1]) if pod < priced.whole_places else (rest[stop, 1], after[0])
                )
                np.minimum(own, before + prices[pod], out=own)
        held = int(np.isfinite(rest[0]).any(axis=(0, 2)).nonzero()[0].max(initial=0))
        joined = np.full((lasts, min(most_pods + 1, total.shape[1] + held), len(priced.hubs)), np.inf)
        for last, most in enumerate((floor.max_lane_pods or (in_lane, in_lane))[:lasts]):
            for pods in range(min(most, held) + 1):
                own = joined[last:, pods : pods + total.shape[1]]
                np.minimum(own, total[: lasts - last, : own.shape[1]] + rest[0, last, pods], out=own)
        total = joined
    return np.vstack([total[-1], np.full((most_pods + 1 - total.shape[1], len(priced.hubs)), np.inf)]).T
