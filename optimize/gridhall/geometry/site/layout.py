"""Where everything may stand on a parcel, worked out before the model runs. It hangs on no price and no date."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, product

import numpy as np
import shapely
from numpy.typing import NDArray

from gridhall.caches import cached
from gridhall.geometry.site.annex import AnnexBrief, annex_plots
from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.drive import way_to_gate
from gridhall.geometry.site.land import Point, Tiles, all_set
from gridhall.geometry.site.plots import HEADINGS, Ground, Plot

SPARE_PADS = 3  # a layout with so many more than are wanted needs no rival
MOST_PADS = 400
CENTRES_TRIED = 25
ROOMY_SHARE = 0.4  # plots grow to straighten the roads only while so much of the land stays open
AMPLE_PADS = 20
Shapes = tuple[Envelope, ...]  # any of which will do
Annexes = tuple[AnnexBrief | None, ...]  # by listed hall; none where it can have no rack


@dataclass(frozen=True)
class Brief:
    """What a parcel is asked to hold."""

    choices: tuple[Tiles, ...]
    road_m: float
    pad: Envelope  # of each new block. Gas engines and batteries take pads too
    wanted_pads: int
    substation: Shapes
    offices: Shapes  # none where the site's buildings stand already
    standing: tuple[shapely.Polygon, ...]
    annexes: Annexes
    gate: Point
    utility: Point
    buffer_m: float
    gated_parcel: shapely.Geometry | None = None  # where the study gives the gate, which then cannot move


@dataclass(frozen=True, eq=False)
class SiteLayout:
    brief: Brief
    tiles: Tiles
    road: int  # its width in tiles
    substation: Plot | None = None
    offices: Plot | None = None
    standing: tuple[Plot | None, ...] = ()
    annexes: tuple[tuple[Plot, ...], ...] = ()  # by listed hall, the plots of its wings
    pads: tuple[Plot, ...] = ()  # from the first outward, each with its duct end toward that one
    lines: tuple[NDArray[np.int64], ...] = field(default=(), repr=False)  # in a district, those of the common roads

    @property
    def lacks(self) -> str:
        """What every plan needs, and found no place."""
        if not self.substation:
            return "the substation"
        return "the offices" if self.brief.offices and not self.offices else "the drive" * self.gate_is_blocked

    @property
    def wings(self) -> list[Plot]:
        return [plot for own in self.annexes for plot in own]

    @cached_property
    def annexes_short_m(self) -> list[float]:
        return [one.short_m(own) if one else 0 for one, own in zip(self.brief.annexes, self.annexes, strict=False)]

    @cached_property
    def gate_is_blocked(self) -> bool:
        brief, tiles = self.brief, self.tiles
        if brief.gated_parcel is None:
            return False
        middles = tiles.site_points(np.argwhere(all_set(tiles.passable, self.road, self.road)) + self.road / 2)
        x_m, y_m = min(middles.tolist(), key=lambda point: math.dist(point, brief.gate), default=brief.gate)
        return not way_to_gate(brief.gated_parcel, brief.standing, self.road * tiles.size_m, (x_m, y_m), brief.gate)

    def ground(self, pads: int) -> Ground:
        """With all its plots taken, and so many of its pads."""
        ground = Ground(self.tiles, self.brief.road_m)
        for plot in filter(None, (self.substation, self.offices, *self.standing, *self.wings, *self.pads[:pads])):
            ground.take(plot)
        return ground

    @property
    def merit(self) -> tuple[float, ...]:
        pads, wanted = len(self.pads), self.brief.wanted_pads
        return not self.lacks, min(pads, wanted), -sum(self.annexes_short_m), min(pads, wanted + SPARE_PADS)

    @property
    def is_perfect(self) -> bool:
        return self.has_room and not any(self.annexes_short_m)

    @property
    def has_room(self) -> bool:
        return not self.lacks and len(self.pads) >= self.brief.wanted_pads + SPARE_PADS


@cached(256)
def lay_out(brief: Brief) -> SiteLayout:
    """The first try that leaves nothing to wish for, or else the best."""
    best = None
    for count, layout in enumerate(_tries(brief), 1):
        best = layout if best is None or layout.merit > best.merit else best
        if best.is_perfect or (best.has_room and count >= len(brief.choices)):  # no later try gives an annex more
            break
    assert best, "a brief has tiles"
    return _with_drive(_squared(best))


def _with_drive(layout: SiteLayout) -> SiteLayout:
    """Without the far, spare pads that would bend the drive from the gate."""
    tiles, wanted = layout.tiles, layout.brief.wanted_pads
    sure = [plot for plot in (layout.substation, layout.offices, *layout.standing) if plot]
    kept = 2 * wanted + SPARE_PADS
    if not sure or len(layout.pads) <= kept:
        return layout
    way = shapely.shortest_line(shapely.union_all([plot.outline for plot in sure]), shapely.Point(layout.brief.gate))
    ends = tiles.own_points(shapely.get_coordinates(way))
    low, high = ends.min(axis=0) - layout.road, ends.max(axis=0) + layout.road
    spare = layout.pads[kept:]
    corners = np.array([(pad.i, pad.j) for pad in spare])
    is_clear = ((corners >= high) | (corners + spare[0].spans <= low)).any(axis=1)
    if 2 * is_clear.sum() < len(spare):
        return layout
    return replace(layout, pads=(*layout.pads[:kept], *compress(spare, is_clear)))


def _squared(layout: SiteLayout) -> SiteLayout:
    """With straighter roads, where that costs no pad and no land that may be missed."""
    ground = layout.ground(wanted := layout.brief.wanted_pads)
    plots, taken = [layout.substation, layout.offices, *layout.standing], layout.pads[:wanted]
    fixed = [*taken, *layout.wings]
    for number, plot in enumerate(plots):
        plots[number] = plot and ground.squared(plot, [one for one in (*plots, *fixed) if one and one is not plot])
    fits = ground.fits(*layout.pads[0].spans) if layout.pads else None
    later = [pad for pad in layout.pads[wanted:] if fits is not None and fits[pad.i, pad.j]]
    is_roomy = (layout.tiles.free & ~ground.plots & ~ground.rings).sum() >= ROOMY_SHARE * layout.tiles.free.sum()
    if not is_roomy or len(later) < min(AMPLE_PADS, len(layout.pads) - len(taken)):
        return layout
    substation, offices, *standing = plots
    return replace(layout, substation=substation, offices=offices, standing=tuple(standing), pads=(*taken, *later))


def _tries(brief: Brief) -> Iterator[SiteLayout]:
    """Near the gate; then with the pads packed tight; then with the shared plant pushed into each corner first."""
    yield from (_try(brief, tiles, _heart(brief, tiles), None) for tiles in brief.choices)
    yield from (_try(brief, tiles, None, None) for tiles in brief.choices)
    for tiles in brief.choices:
        for corner in tiles.site_points(np.array(list(product(*((0, side) for side in tiles.free.shape))))):
            yield _try(brief, tiles, None, (corner[0], corner[1]))


def _heart(brief: Brief, tiles: Tiles) -> Point:
    """The point nearest to the gate, or to the buildings that stand, that leaves the campus its buffer."""
    for middle in (building.centroid.coords[0] for building in brief.standing):
        if tiles.reach(middle):
            return middle
    pad = brief.pad
    radius_m = (brief.wanted_pads * pad.length_m * (pad.above_m + pad.below_m)) ** 0.5 / 2
    places = np.argwhere(tiles.clearance_m >= min(tiles.clearance_m.max(), brief.buffer_m + radius_m)) + 0.5
    x_m, y_m = tiles.site_points(places[np.hypot(*(places - tiles.own_points(brief.gate)).T).round(6).argmin()])
    return x_m, y_m


def _try(brief: Brief, tiles: Tiles, heart: Point | None, corner: Point | None) -> SiteLayout:
    ground = Ground(tiles, brief.road_m)
    rings = [plot and ground.take(plot) for plot in map(ground.around, brief.standing)]

    def shared(shapes: Sequence[Envelope], target: Point) -> Plot | None:
        plot = ground.nearest(shapes, corner or target, adjoins=not corner)
        return plot and ground.take(plot)

    plant = (shared(brief.substation, brief.utility), shared(brief.offices, brief.gate)) if corner else None
    annexes = annex_plots(ground, brief.annexes, lambda: _heart(brief, tiles))
    pads = in_order(ground.lattice(brief.pad, heart), brief.wanted_pads, heart or _heart(brief, tiles))
    taken = [ground.take(pad) for pad in pads[: brief.wanted_pads]]
    middle = _middle(taken or [plot for own in annexes for plot in own]) or _heart(brief, tiles)
    plant = plant or (
        shared(brief.substation, _toward(middle, brief.utility, brief.pad)),
        shared(brief.offices, _toward(middle, brief.gate, brief.pad)),
    )
    plant = (plant[0] and facing(plant[0], middle, brief.utility), plant[1])
    fits = ground.fits(*pads[0].spans) if pads else None
    later = [pad for pad in pads[len(taken) :] if fits is not None and fits[pad.i, pad.j]]
    if not taken:  # no pad was worth a place ahead of the shared plant
        later = in_order(ground.lattice(brief.pad, None), 1, middle)
    elif len(taken) == 1 and later:  # the one pad turns its duct end to those that are left
        taken, later = [], in_order([*taken, *later], 2, middle, centres=1)
    return SiteLayout(brief, tiles, ground.road, *plant, tuple(rings), annexes, (*taken, *later)[:MOST_PADS])


def facing(substation: Plot, middle: Point, utility: Point) -> Plot:
    """With its feeders' side to the campus, and its lines' side to the utility."""
    inward, outward = (substation.tiles.own_points(point) - substation.middle for point in (middle, utility))
    wanted = outward / max(float(np.hypot(*outward)), 1e-9) - 2 * inward / max(float(np.hypot(*inward)), 1e-9)
    turns = substation.turns % 2
    return replace(substation, turns=turns + 2 * int(wanted @ HEADINGS[turns + 1] < -1e-6))


def _middle(plots: Sequence[Plot]) -> Point | None:
    return plots[0].tiles.site_points(np.mean([plot.middle for plot in plots], axis=0)).tolist() if plots else None


def _toward(middle: Point, point: Point, pad: Envelope) -> Point:
    """Shared plant stands on that side of the campus, but no farther out than it must."""
    step = np.subtract(point, middle)
    x_m, y_m = middle + step * min(1, 2 * pad.length_m / max(float(np.hypot(*step)), 1e-9))
    return x_m, y_m


def in_order(pads: Sequence[Plot], wanted: int, heart: Point, centres: int = CENTRES_TRIED) -> list[Plot]:
    """From the pad whose duct end has the others' nearest by road, outward."""
    if not pads:
        return []
    middles, reach = np.array([pad.middle for pad in pads]), (pads[0].spans[0] + 1) / 2
    ends = middles[:, None] + [[-reach, 0], [reach, 0]]  # by pad, unturned and turned
    from_heart = np.hypot(*(middles - pads[0].tiles.own_points(heart)).T).round(6)

    def apart(first: int, end: int) -> np.ndarray:
        along, across = np.abs(ends - ends[first, end]).transpose(2, 0, 1)
        # The way to a farther end in the same row leads round the pads between.
        ways = along + np.where(along > reach, np.maximum(across, pads[0].spans[1] + 1 - across), across)
        ways[first] = np.where(np.arange(2) == end, -1, np.inf)
        return ways

    def rank(start: tuple[int, int]) -> tuple[float, float]:
        return round(np.sort(apart(*start).min(axis=1))[:wanted].sum(), 3), from_heart[start[0]]

    ways = apart(*min(product(np.argsort(from_heart, kind="stable")[:centres].tolist(), (0, 1)), key=rank))
    order = np.lexsort((from_heart, ways.min(axis=1).round(3)))
    return [replace(pads[at], turns=2 * int(ways[at].argmin())) for at in order]
