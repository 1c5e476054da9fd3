"""The price of trunks, for every place of a hub at once."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gridhall.caches import cached
from gridhall.engineering.fabric.cables import CableStock
from gridhall.geometry.floor.entries import Ducted
from gridhall.geometry.floor.grid import FloorGrid
from gridhall.geometry.floor.hubs import Hub, HubPlaces, HubShape, end_mm
from gridhall.geometry.floor.runs import Taps

Way = Hub | Ducted  # to the top tier: over the hall's own trays, or through its ducts
MOST_AT_ONCE = 4_000_000  # routes in one table
LONGEST_TABLED_MM = 2**22


def link_usd(stock: CableStock, limit_m: float, route_mm: NDArray[np.integer]) -> NDArray[np.float64]:
    """`stock.price_usd`, many times quicker."""
    size = 1 << int(route_mm.max(initial=0)).bit_length()
    if size > min(LONGEST_TABLED_MM, 64 * route_mm.size):
        return stock.price_usd(route_mm / 1000, limit_m)
    return _by_mm_usd(stock, limit_m, size).take(route_mm)


@cached(16)
def _by_mm_usd(stock: CableStock, limit_m: float, size: int) -> NDArray[np.float64]:
    return stock.price_usd(np.arange(size) / 1000, limit_m)


def trunk_mm(way: Way, grid: FloorGrid, racks: Taps) -> NDArray[np.int64]:
    """From racks to the far end of each column. The columns are on the last axis, where `racks` has one or all."""
    if isinstance(way, Hub):
        reach_mm = way.reach_mm[np.arange(len(way.reach_mm)), racks.node]
    else:
        reach_mm = way.reach_mm(grid, racks.node)
    return reach_mm + racks.off_mm + end_mm(grid)


def leaf_trunk_mm(way: Way, grid: FloorGrid, leaves: Taps) -> NDArray[np.int64]:
    """By leaf rack and column."""
    return trunk_mm(way, grid, Taps(leaves.node[:, None], leaves.off_mm[:, None]))


def spine_trunk_mm(way: Way, grid: FloorGrid, shape: HubShape, spines: Taps) -> NDArray[np.int64]:
    """By column, for each hub of `spines`: the trunk from its spines to their cores."""
    racks = shape.column_racks.T
    return trunk_mm(way, grid, Taps(spines.node[..., racks], spines.off_mm[..., racks])).max(axis=-2)


def leaves_to_hub_usd(
    grid: FloorGrid, shape: HubShape, places: HubPlaces, leaves: Taps, stock: CableStock, limit_m: float
) -> NDArray[np.float64]:
    """By hub place and leaf rack: one link to each column. Places share most of their columns' racks."""
    cell_mm, usd = grid.size.cell_mm, np.empty((len(places.runs), len(leaves.node)))
    keys, tap = np.unique(places.taps.node * cell_mm + places.taps.off_mm, return_inverse=True)
    columns = tap.reshape(len(usd), -1)[:, shape.column_racks]
    for hubs in _chunks(len(usd), len(keys) * len(leaves.node)):
        racks = columns[hubs].reshape(-1, columns.shape[2])
        kind = np.zeros(len(racks), int)
        for rack in racks.T:
            _, first, kind = np.unique(kind * len(keys) + rack, return_index=True, return_inverse=True)
        used, ends = np.unique(racks[first], return_inverse=True)
        node, off_mm = np.divmod(keys[used], cell_mm)
        tap_mm = grid.trays.distances_mm(node, leaves.node) + off_mm[:, None].astype(np.int32)
        far_mm = np.zeros((len(first), len(leaves.node)), np.int32)
        for end in ends.reshape(len(first), -1).T:
            np.maximum(far_mm, tap_mm[end], out=far_mm)
        far_mm += (leaves.off_mm + 2 * end_mm(grid)).astype(np.int32)
        counts = sparse.csr_array((np.ones(len(kind)), (np.arange(len(kind)) // columns.shape[1], kind)))
        usd[hubs] = counts @ link_usd(stock, limit_m, far_mm)
    return usd


def _chunks(hubs: int, routes: int) -> Iterator[slice]:
    step = -(-hubs // -(-routes // MOST_AT_ONCE))
    return (slice(first, first + step) for first in range(0, hubs, step))
