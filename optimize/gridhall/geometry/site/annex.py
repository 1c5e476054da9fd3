"""A listed hall's plant stands in an annex: up to four wings, each on its own plot across the road from the hall."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from gridhall.caches import cached
from gridhall.geometry.site.block import Block, Contents, Envelope
from gridhall.geometry.site.land import Mask, Point, Tiles, all_set, block_sums
from gridhall.geometry.site.machines import Counted
from gridhall.geometry.site.plots import HEADINGS, SHARED_ROAD_WEIGHT, Ground, Plot, in_whole_tiles, spans

MOST_WINGS = 4


@dataclass(frozen=True)
class AnnexBrief:
    """The ground that one hall's plant asks for."""

    hall: shapely.Geometry | None  # none where it lies off its parcel, with only its drawing's coordinates
    reach_m: float  # from the hall to its generators and transformers
    plot: Envelope  # if it were all one wing
    least_m: float  # the length of the shortest useful plot
    lost_m: float  # of each further plot, to verges and a part of a bay
    generators_m: float  # from a wing's axis to its row of generators

    def short_m(self, plots: Sequence[Plot]) -> float:
        """The length that these leave without ground."""
        have_m = sum(plot.envelope.length_m for plot in plots) - self.lost_m * len(plots[1:])
        return max(0, self.plot.length_m - have_m)


def annex_plots(
    ground: Ground, briefs: Sequence[AnnexBrief | None], heart: Callable[[], Point]
) -> tuple[tuple[Plot, ...], ...]:
    """By hall. They take turns, so that none is walled in by another's wings."""
    found, wanting = [list[Plot]() for _ in briefs], {at: brief for at, brief in enumerate(briefs) if brief}
    for _ in range(MOST_WINGS):
        for at, brief in list(wanting.items()):
            length_m = max(brief.least_m, brief.short_m(found[at]) + brief.lost_m * bool(found[at]))
            if plot := _longest(ground, brief, brief.hall or shapely.Point(heart()), length_m):
                found[at].append(ground.take(plot))
            if not (plot and brief.short_m(found[at])):
                del wanting[at]
    return tuple(map(tuple, found))


def _longest(ground: Ground, brief: AnnexBrief, hall: shapely.Geometry, most_m: float) -> Plot | None:
    """Of up to this length, and as near as can be. Its rooms face the hall, and its generators are within reach."""
    tiles, across = ground.tiles, in_whole_tiles(ground.tiles, brief.plot)
    reach_m = brief.reach_m if brief.hall else math.inf
    away_m = _away_m(tiles, hall, reach_m)
    rows = [(across.below_m + y_m) / tiles.size_m for y_m in (0, brief.generators_m)]
    near = [_in_reach(away_m, reach_m, across, rows, turns, tiles) for turns in range(4)]

    def places(length: int) -> list[tuple[Plot, Mask]]:
        envelope = across._replace(length_m=length * tiles.size_m)
        fits = [ground.fits(*spans(tiles, envelope, turns)) for turns in (0, 1)]
        runs = [(1, length + 1) if turns % 2 else (length + 1, 1) for turns in range(4)]
        each = (fits[turns % 2] & all_set(near[turns], *runs[turns])[:-1, :-1] for turns in range(4))
        return [(Plot(tiles, 0, 0, envelope, turns), mask) for turns, mask in enumerate(each) if mask.any()]

    lengths = range(tiles.span(most_m), tiles.span(brief.least_m) - 1, -1)
    if not (found := places(lengths[0])) and places(lengths[-1]):
        found = places(lengths[bisect_left(lengths, True, key=lambda length: bool(places(length)))])
    return min((_nearest(ground, *one, hall) for one in found), key=lambda one: one[0], default=(0, None))[1]


@cached(64)
def _away_m(tiles: Tiles, hall: shapely.Geometry, most_m: float) -> NDArray[np.float64]:
    """From each corner of a tile. Those that are plainly too far are not measured."""
    corners = tiles.site_points(np.indices([side + 1 for side in tiles.free.shape]).transpose(1, 2, 0))
    low, high = np.reshape(hall.bounds, (2, 2))
    away_m = np.hypot(*np.maximum(0, np.maximum(low - corners, corners - high)).transpose(2, 0, 1))
    is_near = (away_m <= most_m + 2 * tiles.size_m) & (hall.area > 0)
    away_m[is_near] = shapely.distance(shapely.points(corners[is_near]), hall)
    return away_m


def _in_reach(
    away_m: NDArray[np.float64], reach_m: float, plot: Envelope, rows: Sequence[float], turns: int, tiles: Tiles
) -> Mask:
    """By the corners along a plot's first edge, whether the points so many tiles out from its lower side are."""
    outward, width = np.array(HEADINGS[(turns + 1) % 4]), spans(tiles, plot, 0)[1]
    steps = (outward * row + (outward < 0) * width for row in rows)
    return np.logical_and.reduce([ndimage.shift(away_m, -step, order=1, mode="nearest") <= reach_m for step in steps])


def _nearest(ground: Ground, plot: Plot, places: Mask, hall: shapely.Geometry) -> tuple[float, Plot]:
    """By the ends of its lower side. A small annex takes only the start of its plot, so that counts for more."""
    tiles, corners, (length_m, _, below_m) = ground.tiles, np.argwhere(places), plot.envelope
    middle = tiles.own_points(hall.centroid.coords[0])
    start, end = (np.hypot(*(corners + plot.tile_point(x_m, -below_m) - middle).T) for x_m in (0, length_m))
    shared = block_sums(ground.rings, *plot.spans, ground.road)[tuple(corners.T)] / ground.road
    scores = (np.maximum(start, end) + start / 2 - SHARED_ROAD_WEIGHT * shared / 2).round(6)
    i, j = corners[scores.argmin()].tolist()
    return scores.min(), replace(plot, i=i, j=j)


def bays_held(annex: Block, plot: Plot) -> int:
    return int((plot.envelope.length_m - 2 * annex.rules.verge_m) / annex.bay_m + 1e-9)


def wings(annex: Block, plots: Sequence[Plot], hall: shapely.Geometry | None) -> tuple[Block, ...]:
    """On the fewest plots that hold it within reach of the hall, each with a share by its length. Or else none."""
    for count in range(1, len(plots) + 1):
        held = np.cumsum([0, *(bays_held(annex, plot) for plot in plots[:count])])
        if held[-1] >= (bays := len(annex.contents.bays)):
            each = dealt(annex.contents, np.diff(np.rint(held * bays / held[-1])).astype(int).tolist())
            found = tuple(replace(annex, contents=own, whole=annex) for own in each) if count > 1 else (annex,)
            if all(_stands(wing, plot, hall) for wing, plot in zip(found, plots, strict=False)):
                return found
    return ()


def dealt(contents: Contents, bays: Sequence[int]) -> list[Contents]:
    """So many bays to each, in order, with cooling machines in proportion."""

    def share(counted: Counted, first: int, end: int) -> Counted:
        each = ((one, round(count * end / sum(bays)) - round(count * first / sum(bays))) for one, count in counted)
        return tuple(pair for pair in each if pair[1])

    return [
        Contents(contents.bays[first:end], share(contents.gallery, first, end), share(contents.roof, first, end))
        for first, end in pairwise(np.cumsum([0, *bays]).tolist())
    ]


def _stands(wing: Block, plot: Plot, hall: shapely.Geometry | None) -> bool:
    verge_m, (length_m, above_m, _) = wing.rules.verge_m, wing.envelope
    if not (wing.contents.bays and plot.envelope.holds(Envelope(length_m + 2 * verge_m, above_m + verge_m, verge_m))):
        return False
    rows_m = wing.sides[0].rooms_m, wing.generators_m
    points = plot.site_points([(x_m + verge_m, y_m) for x_m, _ in wing.bay_middles() for y_m in rows_m])
    return not hall or bool(shapely.dwithin(hall, shapely.points(points), wing.rules.max_feeder_m + 1e-6).all())
