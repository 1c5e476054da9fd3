"""A plot is a rectangle of tiles inside a ring of road. Neighbours share their rings, so no road is a dead end."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.land import WALKWAY_M, Mask, Point, Tiles, all_set, block_sums

Frame = tuple[float, float, float]  # x_m, y_m, rotation_deg
HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # by quarter turns
SHARED_ROAD_WEIGHT = 2  # a metre of road that is there already is worth so many of distance


@dataclass(frozen=True)
class Plot:
    """Its own frame starts at one end, on the axis of what stands on it."""

    tiles: Tiles
    i: int
    j: int
    envelope: Envelope  # in whole tiles' worth of metres
    turns: int = 0  # quarter turns from the tiles' frame

    @property
    def spans(self) -> tuple[int, int]:
        return spans(self.tiles, self.envelope, self.turns)

    def window(self, margin: int = 0) -> tuple[slice, slice]:
        along, across = self.spans
        return slice(self.i - margin, self.i + along + margin), slice(self.j - margin, self.j + across + margin)

    def grown(self, axis: int, side: int, count: int) -> "Plot":
        """By so many tiles, at the low (0) or the high (1) end of an axis of the tiles."""
        (length_m, above_m, below_m), more_m = self.envelope, count * self.tiles.size_m
        wider = Envelope(length_m, above_m + more_m / 2, below_m + more_m / 2)
        envelope = Envelope(length_m + more_m, above_m, below_m) if axis == self.turns % 2 else wider
        back = count * (1 - side)
        return replace(self, i=self.i - back * (1 - axis), j=self.j - back * axis, envelope=envelope)

    @property
    def area_m2(self) -> float:
        return math.prod(self.spans) * self.tiles.size_m**2

    @cached_property
    def middle(self) -> NDArray[np.float64]:
        return np.array([self.i, self.j]) + np.array(self.spans) / 2

    def tile_point(self, x_m: float, y_m: float) -> NDArray[np.float64]:
        return self._tile_points(np.array([x_m, y_m]))

    def site_points(self, points: ArrayLike) -> NDArray[np.float64]:
        return self.tiles.site_points(self._tile_points(np.reshape(points, (-1, 2))))

    def _tile_points(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        length_m, above_m, below_m = self.envelope
        own = (points - (length_m / 2, (above_m - below_m) / 2)) / self.tiles.size_m
        return self.middle + own @ [HEADINGS[self.turns], HEADINGS[(self.turns + 1) % 4]]

    def frame(self, x_m: float = 0, y_m: float = 0, turn_deg: float = 0) -> Frame:
        """In the site's frame, one that starts at a point of the plot."""
        east_m, north_m = self.tiles.site_points(self.tile_point(x_m, y_m)).tolist()
        return east_m, north_m, (math.degrees(self.tiles.angle_rad) + 90 * self.turns + turn_deg) % 360

    @cached_property
    def outline(self) -> shapely.Polygon:
        return self.tiles.to_site(shapely.box(self.i, self.j, *(np.array([self.i, self.j]) + self.spans)))


def in_whole_tiles(tiles: Tiles, envelope: Envelope) -> Envelope:
    """What is gained across is shared between the sides."""
    length_m, width_m = (tiles.span(side_m) * tiles.size_m for side_m in (envelope[0], envelope[1] + envelope[2]))
    gained_m = (width_m - envelope.above_m - envelope.below_m) / 2
    return Envelope(length_m, envelope.above_m + gained_m, envelope.below_m + gained_m)


def spans(tiles: Tiles, envelope: Envelope, turns: int) -> tuple[int, int]:
    along, across = tiles.span(envelope.length_m - 1e-6), tiles.span(envelope.above_m + envelope.below_m - 1e-6)
    return (across, along) if turns % 2 else (along, across)


class Ground:
    """The tiles that plots and their rings have taken so far."""

    def __init__(self, tiles: Tiles, road_m: float) -> None:
        self.tiles, self.road = tiles, max(1, tiles.span(road_m))  # the road's width, in tiles
        self.plots, self.rings = np.zeros_like(tiles.free), np.zeros_like(tiles.free)

    def take(self, plot: Plot) -> Plot:
        self.rings[plot.window(self.road)] = True
        self.plots[plot.window()] = True
        self.rings &= ~self.plots
        return plot

    def fits(self, along: int, across: int) -> Mask:
        """By corner."""
        inside = all_set(self.tiles.free & ~self.plots & ~self.rings, along, across)
        return inside & all_set(self.tiles.clear & ~self.plots, along, across, self.road)

    def squared(self, plot: Plot, others: Sequence[Plot]) -> Plot:
        """Grown by up to a road's width on each side where its ring then lines up with a neighbour's."""
        for axis, side in product((0, 1), repeat=2):
            steps = set(self._steps(plot, others, axis, side))
            for count in sorted(steps & set(range(1, self.road + 1))) if 0 not in steps else ():
                if self._may_grow(plot, grown := plot.grown(axis, side, count)):
                    plot = self.take(grown)
                    break
        return plot

    def _steps(self, plot: Plot, others: Sequence[Plot], axis: int, side: int) -> Iterable[int]:
        """How far out a side must move to be flush with a plot beside it, or to share the road of one before it."""
        own, sign = [(one.start, one.stop) for one in plot.window()], 2 * side - 1
        for other in ([(one.start, one.stop) for one in other.window()] for other in others):
            apart = max(other[1 - axis][0] - own[1 - axis][1], own[1 - axis][0] - other[1 - axis][1])
            if apart < 0:
                yield sign * (other[axis][1 - side] - own[axis][side]) - self.road
            elif apart <= 2 * self.road:
                yield sign * (other[axis][side] - own[axis][side])

    def _may_grow(self, plot: Plot, grown: Plot) -> bool:
        ring = grown.window(self.road)
        if any(side.start < 0 or side.stop > most for side, most in zip(ring, self.plots.shape, strict=True)):
            return False
        blocked, bad = ~self.tiles.clear | self.plots, ~self.tiles.free
        return bool(
            blocked[ring].sum() == blocked[plot.window()].sum()
            and bad[grown.window()].sum() == bad[plot.window()].sum()
        )

    def around(self, building: shapely.Geometry) -> Plot | None:
        """The plot of a building that stands already, with its walkway, if there is room for its ring."""
        tiles = self.tiles
        points = tiles.own_points(shapely.get_coordinates(building.buffer(WALKWAY_M, join_style="mitre")))
        low = np.floor(points.min(axis=0) + 1e-6).astype(int)
        high = np.ceil(points.max(axis=0) - 1e-6).astype(int)
        length_m, width_m = ((high - low) * tiles.size_m).tolist()
        plot = Plot(tiles, int(low[0]), int(low[1]), Envelope(length_m, width_m / 2, width_m / 2))
        if (low < self.road).any() or (high + self.road > tiles.free.shape).any():
            return None
        blocked = ~tiles.clear | self.plots
        is_clear = blocked[plot.window(self.road)].sum() == blocked[plot.window()].sum()
        return plot if is_clear and not (self.plots | self.rings)[plot.window()].any() else None

    def nearest(self, envelopes: Iterable[Envelope], target: Point, adjoins: bool = True) -> Plot | None:
        """The plot of any of these shapes whose middle is nearest to a point of the site. Its upper side faces away."""
        tiles, aim, found = self.tiles, self.tiles.own_points(target), []
        for envelope in (in_whole_tiles(tiles, one) for one in envelopes):
            for turns in (0, 1):
                along, across = spans(tiles, envelope, turns)
                if len(corners := np.argwhere(self.fits(along, across))):
                    away = corners + np.array([along, across]) / 2 - aim
                    shared = block_sums(self.rings, along, across, self.road)[tuple(corners.T)] / self.road
                    scores = (np.hypot(*away.T) - SHARED_ROAD_WEIGHT * adjoins * shared).round(6)
                    best = scores.argmin()
                    flipped = away[best] @ HEADINGS[turns + 1] < 0
                    i, j = corners[best].tolist()
                    found.append((scores[best], Plot(tiles, i, j, envelope, turns + 2 * flipped)))
        return min(found, key=lambda one: one[0])[1] if found else None

    def largest(self, envelope: Envelope) -> tuple[float, float] | None:
        """The sides of the largest plot that fits, of those cut from this one in length, in width or in both."""
        along, across = spans(self.tiles, envelope, 0)

        def fits(cut: tuple[int, int], count: int) -> bool:
            size = along - cut[0] * count, across - cut[1] * count
            return min(size) < 1 or bool(self.fits(*size).any() or self.fits(*size[::-1]).any())

        cuts = [
            (cut, bisect_left(range(along + across), True, key=partial(fits, cut))) for cut in ((1, 0), (0, 1), (1, 1))
        ]
        sizes = [(along - cut[0] * count, across - cut[1] * count) for cut, count in cuts]
        best = max((size for size in sizes if min(size) > 0), key=math.prod, default=None)
        return best and (best[0] * self.tiles.size_m, best[1] * self.tiles.size_m)

    def lattice(self, envelope: Envelope, target: Point | None) -> list[Plot]:
        """Equal plots in rows and columns: with one as near to the target as can be, or else as many as can be."""
        envelope = in_whole_tiles(self.tiles, envelope)
        size = np.array(spans(self.tiles, envelope, 0))
        if not len(corners := np.argwhere(self.fits(*size))):
            return []
        pitch = size + self.road
        phase = (corners % pitch) @ [pitch[1], 1]
        if target is None:
            chosen = np.bincount(phase).argmax()
        else:
            shared = block_sums(self.rings, size[0], size[1], self.road)[tuple(corners.T)] / self.road
            apart = np.hypot(*(corners + size / 2 - self.tiles.own_points(target)).T)
            chosen = phase[(apart - SHARED_ROAD_WEIGHT * shared).round(6).argmin()]
        return [Plot(self.tiles, i, j, envelope) for i, j in corners[phase == chosen].tolist()]
