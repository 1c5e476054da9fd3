"""Cable trays: one along each lane, and bridges between lanes, wherever they stay inside the hall."""

from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from gridhall.geometry.floor.rooms import Room

FAR_MM = 10**9


class Trays:
    """A graph with a node over each cell, numbered lane by lane."""

    def __init__(
        self, room: Room, points: NDArray[np.float64], cell_mm: int, pitch_mm: int, every: int, free: NDArray[np.bool_]
    ) -> None:
        self.inside = room.outline.buffer(1e-3)
        shapely.prepare(self.inside)
        self._points, self._cell_mm, self._pitch_mm = points.reshape(-1, 2), cell_mm, pitch_mm
        self._corners = points[[0, 0, -1, -1], [0, -1, 0, -1]]
        node = np.arange(free.size).reshape(free.shape)
        at_bridge = np.zeros(free.shape, bool)
        at_bridge[:, ::every] = at_bridge[:, -1] = True
        self._along = self._covered(np.stack([node[:, :-1].ravel(), node[:, 1:].ravel()], axis=1))
        self._across = self._covered(np.stack([node[:-1][at_bridge[1:]], node[1:][at_bridge[1:]]], axis=1))
        ends = np.concatenate([self._along, self._across])
        self._is_whole = len(ends) == node[:, 1:].size + at_bridge[1:].sum()  # no wall is in the way
        graph = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(free.size, free.size))
        _, part = csgraph.connected_components(graph, directed=False)
        self.reached = (part == np.bincount(part[free.ravel()]).argmax()).reshape(free.shape)
        # Between two junctions a lane has no turning, so distances from junctions give all others.
        straight = np.bincount(self._along.ravel(), minlength=free.size) == 2
        self._junctions = np.flatnonzero((at_bridge.ravel() | ~straight) & self.reached.ravel())

    def _covered(self, ends: NDArray[np.int64]) -> NDArray[np.int64]:
        if not len(ends) or self.inside.covers(shapely.MultiPoint(self._corners).convex_hull):
            return ends
        return ends[shapely.covers(self.inside, shapely.linestrings(self._points[ends]))]

    @property
    def signature(self) -> tuple[object, ...]:
        """Equal for two grids on which all routes are equal."""
        return self._along.tobytes(), self._across.tobytes()

    @cached_property
    def _between_junctions_mm(self) -> NDArray[np.int32]:
        junctions = self._junctions
        if self._is_whole:
            lane, cell = (one.astype(np.int32) for one in np.divmod(junctions, self.reached.shape[1]))
            return np.abs(lane[:, None] - lane) * self._pitch_mm + np.abs(cell[:, None] - cell) * self._cell_mm
        along = np.flatnonzero(np.isin(junctions, self._along[:, 0]))
        across = junctions.searchsorted(self._across[self.reached.ravel()[self._across[:, 0]]])
        ends = np.concatenate([np.column_stack([along, along + 1]), across])
        weights = np.append(np.diff(junctions)[along] * self._cell_mm, np.full(len(across), self._pitch_mm))
        graph = sparse.csr_array((weights, tuple(ends.T)), shape=(len(junctions),) * 2)
        return csgraph.dijkstra(graph, directed=False).astype(np.int32)

    def distances_mm(self, nodes: NDArray[np.int64], to: NDArray[np.int64] | None = None) -> NDArray[np.int32]:
        """A row for each of these reached nodes: its shortest tray route to others, or else to every node."""
        to = np.arange(self.reached.size) if to is None else to
        table = self._between_junctions_mm
        (before, before_mm, after, after_mm), (left, left_mm, right, right_mm) = self._ends(nodes), self._ends(to)
        rows = np.minimum(table[before] + before_mm[:, None], table[after] + after_mm[:, None])
        found = np.minimum(rows.take(left, axis=1) + left_mm, rows.take(right, axis=1) + right_mm)
        one, other = np.nonzero(before[:, None] == left)  # with no junction between them
        found[one, other] = np.abs(nodes[one] - to[other]) * self._cell_mm
        found[:, ~self.reached.ravel()[to]] = FAR_MM
        return found

    def _ends(self, nodes: NDArray[np.int64]) -> tuple[NDArray[np.integer], ...]:
        """The junction before each node and the way to it, and the same for the one after."""
        junctions = self._junctions
        before, after = (
            junctions.searchsorted(nodes, "right") - 1,
            junctions.searchsorted(nodes).clip(0, len(junctions) - 1),
        )
        before_mm, after_mm = (
            (np.abs(nodes - junctions[own]) * self._cell_mm).astype(np.int32) for own in (before, after)
        )
        return before, before_mm, after, after_mm

    def lines(self) -> list[shapely.LineString]:
        """The trays as straight runs, in the hall's frame."""
        reached = self.reached.ravel()
        runs = []
        for ends, stride in ((self._along, 1), (self._across, self.reached.shape[1])):
            starts = set(ends[reached[ends[:, 0]], 0].tolist())
            for first in sorted(start for start in starts if start - stride not in starts):
                last = first
                while last in starts:
                    last += stride
                runs.append(shapely.LineString(self._points[[first, last]]))
        return runs
