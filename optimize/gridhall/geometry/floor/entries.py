"""Where ducts come into a building, and the way from there to its trays."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.ops import substring

from gridhall.caches import cached
from gridhall.geometry.floor.grid import FloorGrid, mm
from gridhall.geometry.floor.hubs import Point

MOST_TRIED_NODES = 200


@dataclass(frozen=True)
class Ducted:
    """A hall's way to a top tier in another building. Even columns take the first duct, and odd ones the second."""

    hall: str
    entries: tuple[Point, Point]  # in the hall's frame
    beyond_mm: tuple[int, ...]  # by column, from the entry to the end of its trunk

    def __hash__(self) -> int:
        return hash((self.entries, self.beyond_mm[0]))

    def reach_mm(self, grid: FloorGrid, nodes: NDArray[np.int64]) -> NDArray[np.int64]:
        """`nodes` has the columns on its last axis, or one node for all of them."""
        duct = np.arange(len(self.beyond_mm)) % 2
        return np.stack([entry_mm(grid, entry) for entry in self.entries])[duct, nodes] + np.array(self.beyond_mm)


@cached(1024)
def entry_tray(grid: FloorGrid, entry: Point) -> tuple[int, shapely.LineString]:
    """The nearest node to which a tray runs squarely from the entry, and that tray."""
    nodes, inside = np.flatnonzero(grid.trays.reached), grid.trays.inside
    points, start = grid.points.reshape(-1, 2), np.array(entry)
    legs = (points[nodes] - start) @ grid.axes.T
    order = np.lexsort((nodes, np.abs(legs).sum(axis=1).round(3)))
    for at in order[:MOST_TRIED_NODES]:
        corners = start + legs[at, :, None] * grid.axes
        # It leaves the wall first, and turns inside the room.
        for corner in sorted(corners, key=lambda corner: -grid.room.outline.boundary.distance(shapely.Point(corner))):
            if inside.covers(tray := shapely.LineString([start, corner, points[nodes[at]]])):
                return int(nodes[at]), tray.simplify(1e-6)
    return _along_wall(grid, nodes, entry)


def _along_wall(grid: FloorGrid, nodes: NDArray[np.int64], entry: Point) -> tuple[int, shapely.LineString]:
    """From a wing that bends, the tray follows the wall, and then crosses to a node."""
    wall, points = grid.room.outline.exterior, shapely.points(grid.points.reshape(-1, 2)[nodes])
    spurs, from_m = shapely.shortest_line(wall, points), wall.project(shapely.Point(entry))
    along_m = (wall.project(points) - from_m + wall.length / 2) % wall.length - wall.length / 2
    tray_m = np.where(grid.trays.inside.covers(spurs), np.abs(along_m) + shapely.length(spurs), np.inf)
    at = tray_m.round(3).argmin()
    thrice = shapely.LineString(list(wall.coords) * 3)  # so that the way may pass the ring's start
    along = substring(thrice, wall.length + from_m, wall.length + from_m + along_m[at])
    return int(nodes[at]), shapely.LineString([*along.coords, points[at]]).simplify(1e-6)


@cached(1024)
def entry_mm(grid: FloorGrid, entry: Point) -> NDArray[np.int64]:
    """By node, the route to the entry and down into its duct."""
    node, tray = entry_tray(grid, entry)
    return (
        grid.trays.distances_mm(np.array([node]))[0].astype(np.int64)
        + math.ceil(tray.length * 1000)
        + mm(grid.size.rules.duct_drop_m)
    )
