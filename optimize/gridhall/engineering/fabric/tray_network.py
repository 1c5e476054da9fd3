"""One hall's drawn trays as a graph, with a tap for each rack and each duct entry."""

from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from scipy import sparse, spatial
from scipy.sparse import csgraph, linalg

from gridhall.caches import Alike, cached
from gridhall.equipment.campus import FloorRules

Indices = NDArray[np.intp]
Numbers = NDArray[np.float64]
TOUCH_M = 0.005  # things that are drawn this close are joined
SAME_M = 0.001  # places and route lengths that differ by less are the same
ENDS_AT_ONCE = 128  # bounds the memory of a table of distances


def rack_axes(racks: pd.DataFrame) -> tuple[Numbers, Numbers, Numbers]:
    """Each rack's centre, and the directions along its row and toward its back."""
    turn = np.radians(racks["rotation_deg"].to_numpy(float))
    cos, sin = np.cos(turn), np.sin(turn)
    return racks[["x_m", "y_m"]].to_numpy(float), np.column_stack([cos, sin]), np.column_stack([-sin, cos])


def joined_sets(count: int, one: Indices, other: Indices) -> Indices:
    """A number for each of `count` things, shared by all that these pairs join."""
    pairs = sparse.csr_array((np.ones(len(one)), (one, other)), shape=(count, count))
    return csgraph.connected_components(pairs, directed=False)[1] if count else np.empty(0, int)


class TrayNetwork:
    """Taps are numbered as the racks, and the entries follow. What no tray joins is infinitely far.

    A stretch lies between two neighbouring nodes, so the same cables run all along it.
    """

    def __init__(self, trays: NDArray[np.object_], racks: pd.DataFrame, entries: Numbers, rules: FloorRules) -> None:
        centre, _, backward = rack_axes(racks)
        across_m = racks["depth_m"].to_numpy(float) / 2 + rules.hot_aisle_m / 2
        self._end_m = np.append(across_m + rules.rise_m + rules.slack_m, np.full(len(entries), rules.duct_drop_m))
        self._taps = np.vstack([centre + backward * across_m[:, None], entries])
        corners, tray = shapely.get_coordinates(trays, return_index=True)
        ends = np.stack([corners[:-1], corners[1:]], axis=1)[np.diff(tray) == 0]
        lines = shapely.linestrings(ends) if len(ends) else np.empty(0, object)
        tree, points = shapely.STRtree(lines), shapely.points(self._taps)

        # A rack takes the tray along its aisle rather than one that crosses it.
        tap, line = tree.query(points, predicate="dwithin", distance=max(rules.hot_aisle_m, rules.cell_m) / 2)
        gap_m, facing = shapely.distance(points[tap], lines[line]), np.vstack([backward, 0 * entries])
        crosses = np.abs((facing[tap] * (ends[line, 1] - ends[line, 0])).sum(axis=1)) > TOUCH_M
        order = np.lexsort((gap_m, crosses, tap))
        best = order[np.unique(tap[order], return_index=True)[1]]
        tap, line = tap[best], line[best]
        self._line, self._node, self._gap_m = np.full(len(points), -1), np.full(len(points), -1), np.zeros(len(points))
        self._line[tap], self._gap_m[tap] = line, gap_m[best]

        one, other = tree.query(lines, predicate="dwithin", distance=TOUCH_M)
        meetings = shapely.shortest_line(lines[np.append(line, one)], np.append(points[tap], lines[other]))
        places = np.vstack([shapely.get_coordinates(meetings)[::2], ends.reshape(-1, 2)])
        node = joined_sets(len(places), *spatial.KDTree(places).query_pairs(SAME_M, output_type="ndarray").T)
        self._node[tap], self.nodes = node[: len(tap)], places[np.unique(node, return_index=True)[1]]
        self.stretches, self.line_of_stretch = _stretches(tree, self.nodes)
        self._lengths_m = np.hypot(*np.subtract(*self.nodes[self.stretches.T]).T)
        self._graph = sparse.csr_array((self._lengths_m, tuple(self.stretches.T)), shape=(len(self.nodes),) * 2)

    def _searches(self, starts: Indices, ends: Indices) -> Iterator[tuple[Indices, Indices, Indices, Numbers]]:
        """Some of the pairs that trays join, each one's row and column in a table of distances, and that table."""
        pairs = np.flatnonzero((self._node[starts] >= 0) & (self._node[ends] >= 0))
        roots, root = np.unique(self._node[ends[pairs]], return_inverse=True)
        for first in range(0, len(roots), ENDS_AT_ONCE):
            table_m = csgraph.dijkstra(self._graph, directed=False, indices=roots[first : first + ENDS_AT_ONCE])
            now = (root >= first) & (root < first + ENDS_AT_ONCE)
            row, column = root[now] - first, self._node[starts[pairs[now]]]
            joined = np.isfinite(table_m[row, column])
            yield pairs[now][joined], row[joined], column[joined], table_m

    def routes_m(self, starts: Indices, ends: Indices) -> Numbers:
        """From each start to its end, with what both ends take."""
        along_m = np.full(len(starts), np.inf)
        for pairs, row, column, table_m in self._searches(starts, ends):
            along_m[pairs] = table_m[row, column]
        along_m += self._gap_m[starts] + self._gap_m[ends]
        # Two racks just past the end of one tray need not go back to it, and two taps on one spot need none.
        apart_m = np.hypot(*(self._taps[starts] - self._taps[ends]).T)
        straight = ((self._line[starts] == self._line[ends]) & (self._line[starts] >= 0)) | (apart_m <= TOUCH_M)
        return np.where(straight, apart_m, along_m) + self._end_m[starts] + self._end_m[ends]

    def loads(self, starts: Indices, ends: Indices, amounts: Numbers) -> Numbers:
        """What passes each stretch when each row of `amounts` goes from its start to its end by the shortest routes.

        Where routes tie, what reaches a fork divides evenly. So the result does not depend on the order of a search.
        """
        parts = (self.nodes, self.stretches, self._node[starts], self._node[ends], amounts)
        key = tuple(sha256(part.tobytes()).digest() for part in parts)
        return _known_loads(Alike(partial(self._loads, starts, ends, amounts), key))

    def _loads(self, starts: Indices, ends: Indices, amounts: Numbers) -> Numbers:
        tail, head = np.vstack([self.stretches, self.stretches[:, ::-1]]).T
        step_m, carried = np.tile(self._lengths_m, 2), np.zeros((len(self.stretches), amounts.shape[1]))
        for pairs, row, column, table_m in self._searches(starts, ends):
            farthest_m = np.zeros(len(table_m))
            np.maximum.at(farthest_m, row, table_m[row, column])
            table_m[table_m > farthest_m[:, None]] = np.nan
            # One unknown for each end and node: all that passes the node on its way to that end, farthest first.
            rows, columns = np.nonzero(~np.isnan(table_m))
            order, unknown = np.lexsort((-table_m[rows, columns], rows)), np.zeros(table_m.shape, int)
            unknown[rows[order], columns[order]] = np.arange(len(order))
            gain_m = table_m[:, tail] - table_m[:, head]
            root, step = np.nonzero((gain_m > 0) & (gain_m > step_m - SAME_M))
            here, there = unknown[root, tail[step]], unknown[root, head[step]]
            share = 1 / np.bincount(here)[here]
            onward = sparse.csc_matrix((share, (there, here)), shape=(len(order),) * 2)
            entering = np.zeros((len(order), amounts.shape[1]))
            np.add.at(entering, unknown[row, column], amounts[pairs])
            passing = linalg.splu(sparse.identity(len(order), format="csc") - onward, "NATURAL").solve(entering)
            np.add.at(carried, step % len(carried), passing[here] * share[:, None])
        return carried


@cached(64)
def _known_loads(work_out: Alike[Callable[[], Numbers]]) -> Numbers:
    """Scenarios differ in their dates, and seldom in their halls."""
    return work_out.value()


def _stretches(lines: shapely.STRtree, nodes: Numbers) -> tuple[Indices, Indices]:
    """Each one's two nodes, and its line, in order along the lines. Where two lines overlap, the first has it."""
    points = shapely.points(nodes)
    node, line = lines.query(points, predicate="dwithin", distance=TOUCH_M)
    order = np.lexsort((shapely.line_locate_point(lines.geometries[line], points[node]), line))
    node, line = node[order], line[order]
    follows = np.diff(line) == 0
    pairs = np.column_stack([node[:-1], node[1:]])[follows]
    kept = np.sort(np.unique(pairs.min(axis=1) * len(nodes) + pairs.max(axis=1), return_index=True)[1])
    return pairs[kept], line[1:][follows][kept]
