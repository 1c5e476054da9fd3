"""Routes over a layout, which keep to its rings of road where they can. Feeders and ducts take them too.

A node is a square of tiles as wide as a road, known by its first corner.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from gridhall.geometry.site.land import Mask, Point, all_set
from gridhall.geometry.site.layout import SiteLayout
from gridhall.geometry.site.plots import HEADINGS, Plot

Node = tuple[int, int]
Edges = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]  # starts, ends and weights
LINES_APART_M = 30  # off the rings, a route keeps to lines this far apart
# What a metre weighs on a ring that may stay unbuilt, on open ground and on excluded land; and a turn, in metres.
LATER_RING, OPEN_GROUND, EXCLUDED, TURN_M = 1.3, 2, 40, 15
DRIVE_TURN_M = 50
GATE_SLIDES_M, SLIDING = 80, 0.5  # how far an assumed gate may move to meet a straight drive, and what a metre weighs


@dataclass(frozen=True)
class Door:
    """Where routes leave a plot or a building: a point inside it, and the nearest nodes straight out from there."""

    inside: Point  # in tiles
    nodes: tuple[Node, ...]
    headings: tuple[tuple[int, int], ...] = ()  # to each
    is_from_outside: bool = False  # for routes from the boundary, which gain nothing from rings that may stay unbuilt


class Roads:
    def __init__(self, layout: SiteLayout, halls: Sequence[Point]) -> None:
        """`halls` has a point of the site inside each listed hall."""
        self.tiles, self.width, self._layout = layout.tiles, layout.road, layout
        self._sure = [plot for plot in (layout.substation, layout.offices, *layout.standing) if plot]
        self._plots = [*self._sure, *layout.wings, *layout.pads]
        taken = np.zeros_like(self.tiles.free)
        for plot in self._plots:
            taken[plot.window()] = True
        self._open = all_set(self.tiles.passable & ~taken, self.width, self.width)
        self._doors = {plot: self._door(plot.tile_point(0, 0), [plot.turns + 2]) for plot in self._plots}
        if yard := layout.substation:  # its feeders leave by the lower side, and lines come to the upper
            lower, upper = (
                yard.tile_point(yard.envelope.length_m / 2, y_m)
                for y_m in (-yard.envelope.below_m, yard.envelope.above_m)
            )
            self._doors[yard] = self._door(lower, [yard.turns + 3])
            self.line_door = replace(self._door(upper, [yard.turns + 1]), is_from_outside=True)
        self.hall_doors = [self._door(self.tiles.own_points(point), range(4)) for point in halls]
        self._routes: dict[tuple[Door, Door], list[Node] | None] = {}
        self._trees: dict[Door, tuple[NDArray[np.float64], NDArray[np.int32]]] = {}

    def door(self, plot: Plot) -> Door:
        return self._doors[plot]

    def _door(self, inside: NDArray[np.float64], turns: Iterable[int]) -> Door:
        start, nodes = np.rint(inside - self.width / 2 + 1e-6).astype(int), dict[Node, tuple[int, int]]()
        for heading in (HEADINGS[turn % 4] for turn in turns):
            ray = start + np.arange(max(self._open.shape))[:, None] * heading
            ray = ray[((ray >= 0) & (ray < self._open.shape)).all(axis=1)]
            nodes |= dict.fromkeys(map(tuple, ray[self._open[tuple(ray.T)]][:1].tolist()), heading)
        return Door((float(inside[0]), float(inside[1])), tuple(nodes), tuple(nodes.values()))

    def ring(self, plot: Plot) -> list[Node]:
        (low_i, high_i), (low_j, high_j) = ((side.start - self.width, side.stop) for side in plot.window())
        return [(low_i, low_j), (high_i, low_j), (high_i, high_j), (low_i, high_j), (low_i, low_j)]

    def covered(self, corners: Sequence[Node]) -> Mask:
        """The tiles of a road through these nodes."""
        mask, width = np.zeros_like(self._open), self.width
        for ends in pairwise([corners[0], *corners]):
            (low_i, high_i), (low_j, high_j) = map(sorted, zip(*ends, strict=True))
            mask[low_i : high_i + width, low_j : high_j + width] = True
        return mask

    def centres(self, corners: Sequence[Node]) -> NDArray[np.float64]:
        """In the site's frame."""
        return self.tiles.site_points(np.array(corners) + self.width / 2)

    def route(self, start: Door, end: Door) -> list[Node] | None:
        """Its corners. Routes to one end share one search."""
        if start.nodes and end.nodes and (start, end) not in self._routes:
            costs, before = self._tree(end)
            at = min(self._vertices(start), key=lambda vertex: costs[vertex] + self._stub(start, self._node(vertex)))
            self._routes[start, end] = self._back_from(at, before) if np.isfinite(costs[at]) else None
        return self._routes.get((start, end))

    def from_point(self, point: Point, end: Door) -> list[Node]:
        """From the node nearest to a point of the boundary, of those that a road can reach, heading away from it."""
        reached, nodes, _ = self._reached(end)
        axes = np.abs(nodes + self.width / 2 - self.tiles.own_points(point)).argmax(axis=1)
        return self._back_from(
            reached[np.lexsort((reached % 2 != axes, self._away(nodes, point)))[0]], self._tree(end)[1]
        )

    def from_gate(self, boundary: shapely.Geometry) -> list[Node]:
        """To the nearest ring that is sure to be built."""
        on_rings = {
            (i, j)
            for (low_i, low_j), _, (high_i, high_j), *_ in map(self.ring, self._sure)
            for i, j in product(*(own.tolist() for own in self.lines))
            if low_i <= i <= high_i and low_j <= j <= high_j and (i in (low_i, high_i) or j in (low_j, high_j))
        }
        joined = self._tree(self.door(self._sure[0]))[0]
        ends = (one for one in sorted(on_rings) if np.isfinite(joined[next(self._vertices(Door((0, 0), (one,))))]))
        end, brief = Door((0, 0), tuple(ends), is_from_outside=True), self._layout.brief
        if brief.gated_parcel is not None:
            return self.from_point(brief.gate, end)
        reached, nodes, costs = self._reached(end)
        away = self._away(nodes, brief.gate)
        near = np.flatnonzero(away <= away.min() + GATE_SLIDES_M / self.tiles.size_m)
        inside_m = shapely.distance(shapely.points(self.tiles.site_points(nodes[near] + self.width / 2)), boundary)
        near = near[inside_m <= inside_m[away[near].argmin()] + self.tiles.size_m / 2]
        return self._back_from(reached[near[(costs + SLIDING * away)[near].round(6).argmin()]], self._tree(end)[1])

    def _reached(self, end: Door) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
        """The vertices from which a route leads there, with their nodes and its weight."""
        costs, columns = self._tree(end)[0], len(self.lines[1])
        reached = np.flatnonzero(np.isfinite(costs[:-1]))
        nodes = np.stack([self.lines[0][reached // 2 // columns], self.lines[1][reached // 2 % columns]], axis=1)
        return reached, nodes, costs[reached]

    def _away(self, nodes: NDArray[np.int64], point: Point) -> NDArray[np.float64]:
        return np.hypot(*(nodes + self.width / 2 - self.tiles.own_points(point)).T).round(6)

    def _back_from(self, vertex: int, before: NDArray[np.int32]) -> list[Node]:
        nodes: list[Node] = []
        while vertex < len(before) - 1:
            nodes.append(self._node(vertex))
            vertex = before[vertex]
        corners = shapely.get_coordinates(shapely.LineString([nodes[0], *nodes]).simplify(0)).astype(int)
        return [(i, j) for i, j in corners.tolist()]

    def _stub(self, door: Door, node: Node) -> float:
        return float(np.abs(np.add(node, self.width / 2) - door.inside).sum()) * (not door.is_from_outside)

    def _vertices(self, door: Door) -> Iterator[int]:
        """Each node has one for travel along i, and one along j."""
        rows, columns = self.lines
        for i, j in door.nodes:
            first = 2 * int(rows.searchsorted(i) * len(columns) + columns.searchsorted(j))
            yield from (first, first + 1)

    def _node(self, vertex: int) -> Node:
        row, column = divmod(vertex // 2, len(self.lines[1]))
        return int(self.lines[0][row]), int(self.lines[1][column])

    def _tree(self, end: Door) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        if end not in self._trees:
            starts, ends, weights = self._outer_edges if end.is_from_outside else self._inner_edges
            root, own = 2 * len(self.lines[0]) * len(self.lines[1]), list(self._vertices(end))
            stubs = [1 + self._stub(end, self._node(vertex)) for vertex in own]
            links = (np.append(starts, [root] * len(own)), np.append(ends, own))
            graph = sparse.csr_array((np.append(weights, stubs), links), shape=(root + 1, root + 1))
            self._trees[end] = csgraph.dijkstra(graph, directed=False, indices=root, return_predecessors=True)
        return self._trees[end]

    @cached_property
    def lines(self) -> list[NDArray[np.int64]]:
        nodes = [node for door in (*self._doors.values(), *self.hall_doors, self.line_door) for node in door.nodes]
        nodes += [node for plot in self._plots for node in self.ring(plot)]
        anywhere, step = np.argwhere(self._open), self.tiles.span(LINES_APART_M)
        points = self._layout.brief.gate, self._layout.brief.utility
        nodes += [tuple(anywhere[self._away(anywhere, point).argmin()]) for point in points]
        spaced = self._layout.lines or [np.arange(0, count, step) for count in self._open.shape]
        return [np.union1d(own, more) for own, more in zip(np.transpose(nodes), spaced, strict=True)]

    @cached_property
    def _inner_edges(self) -> Edges:
        return self._edges(LATER_RING, TURN_M)

    @cached_property
    def _outer_edges(self) -> Edges:
        return self._edges(OPEN_GROUND, DRIVE_TURN_M)

    def _edges(self, later_ring: float, turn_m: float) -> Edges:
        weight = np.where(all_set(self.tiles.clear, self.width, self.width), float(OPEN_GROUND), EXCLUDED)
        likely = {*self._sure, *self._layout.pads[: self._layout.brief.wanted_pads]}
        for plot in sorted(self._plots, key=likely.__contains__):
            (low_i, low_j), _, (high_i, high_j), *_ = self.ring(plot)
            each = 1 if plot in likely else later_ring
            weight[[low_i, high_i], low_j : high_j + 1] = weight[low_i : high_i + 1, [low_j, high_j]] = each
        weight[~self._open] = closed = 1e7
        rows, columns = self.lines
        vertex = 2 * np.arange(len(rows) * len(columns)).reshape(len(rows), -1)
        along_i, along_j = ((weight.cumsum(axis=axis) - weight / 2)[np.ix_(rows, columns)] for axis in (0, 1))
        starts = np.concatenate([vertex[:-1].ravel(), vertex[:, :-1].ravel() + 1, vertex.ravel()])
        ends = np.concatenate([vertex[1:].ravel(), vertex[:, 1:].ravel() + 1, vertex.ravel() + 1])
        turns = np.full(vertex.size, turn_m / self.tiles.size_m)
        weights = np.concatenate([np.diff(along_i, axis=0).ravel(), np.diff(along_j, axis=1).ravel(), turns]).round(3)
        return starts[weights < closed / 4], ends[weights < closed / 4], weights[weights < closed / 4]
