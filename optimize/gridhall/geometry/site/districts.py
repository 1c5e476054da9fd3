"""A parcel that several clusters share: common ground for the substation and offices, and a district for each.

What stands in one district changes nothing in another, so each cluster is laid out, and bounded, on its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from gridhall.caches import cached
from gridhall.geometry.site.annex import annex_plots
from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.land import Mask, Point, Tiles
from gridhall.geometry.site.layout import MOST_PADS, Annexes, Brief, SiteLayout, facing, in_order
from gridhall.geometry.site.network import Network
from gridhall.geometry.site.plots import Ground

ROOMY_TIMES = 4  # with so many times the land that its clusters want, a parcel is divided in one way only
ANNEX_REACH_M = 80  # so much of the ground round a listed hall goes with it


@dataclass(frozen=True)
class Claim:
    """What one cluster asks of the parcel."""

    area_m2: float  # a rough figure, which only shares out the land
    halls: tuple[shapely.Geometry, ...] = ()  # its listed ones


@dataclass(frozen=True, eq=False)
class District:
    common: Network  # with no pad and no annex
    ground: Mask

    @cached_property
    def tiles(self) -> Tiles:
        """Its roads may run over the common ones. No plot stands on those, or under the utility's line."""
        net, whole = self.common, self.common.layout.tiles
        roads, plots = net.taken(())
        kept = roads | plots | whole.under(shapely.union_all([net.drive, net.utility_line]))
        ways = self.ground | roads
        return replace(
            whole, free=whole.free & self.ground & ~kept, clear=whole.clear & ways, passable=whole.passable & ways
        )

    def heart(self, radius_m: float) -> Point:
        """The point nearest to the substation that has this much room, and the campus's buffer beyond it."""
        layout, buffer_m = self.common.layout, self.common.layout.brief.buffer_m
        assert layout.substation, "a parcel is divided round its substation"
        room_m = np.minimum(self.tiles.clearance_m + buffer_m, layout.tiles.clearance_m) * self.tiles.free
        places = np.argwhere(room_m >= min(room_m.max(), buffer_m + radius_m)).astype(np.float64) + 0.5
        x_m, y_m = self.tiles.site_points(_nearest(places, layout.substation.middle))
        return x_m, y_m


@cached(256)
def lay_out_district(district: District, pad: Envelope, wanted: int, annexes: Annexes) -> SiteLayout:
    """Beside the substation, or else with the pads packed tight."""
    common, tiles = district.common.layout, district.tiles
    brief = replace(common.brief, pad=pad, wanted_pads=wanted, annexes=annexes)
    heart = district.heart((max(1, wanted) * pad.length_m * (pad.above_m + pad.below_m)) ** 0.5 / 2)
    empty = replace(common, brief=brief, tiles=tiles, lines=tuple(district.common.roads.lines))

    def tried(target: Point | None) -> SiteLayout:
        ground = empty.ground(0)
        plots = annex_plots(ground, annexes, lambda: heart)
        pads = in_order(ground.lattice(pad, target), max(2, wanted), heart)
        return replace(empty, annexes=plots, pads=tuple(pads[:MOST_PADS]))

    near = tried(heart)
    return near if near.is_perfect else max(near, tried(None), key=lambda layout: layout.merit)


@cached(256)
def divisions(brief: Brief, parcel: shapely.Geometry, claims: tuple[Claim, ...], builds: bool) -> list[list[District]]:
    """The ways to give each claim a district. There is none where the common plots find no place."""
    found = []
    for tiles, axis, room_m in _cuts(brief, sum(claim.area_m2 for claim in claims)):
        layout = _common_layout(brief, tiles, _substation_point(brief, tiles, axis, room_m, claims))
        if not layout.lacks:
            common = Network(layout, parcel, (), None, fences_parcel=True)
            found.append([District(common, ground) for ground in _grounds(layout, axis, claims, builds)])
    return found


def _cuts(brief: Brief, wanted_m2: float) -> Iterator[tuple[Tiles, int, float]]:
    """Each is a grid, the axis of it that is cut, and how far inside the land the substation should stand."""
    first = brief.choices[0]
    if first.area_m2 < ROOMY_TIMES * wanted_m2:
        yield from ((tiles, axis, 0) for tiles in brief.choices[:2] for axis in (0, 1))
        return
    # The cut runs in from the gate, so that the drive parts the districts, unless that leaves them long and thin.
    places = np.argwhere(first.free)
    sides = np.ptp(places, axis=0) + 1
    off_middle = np.abs(first.own_points(brief.gate) - places.mean(axis=0)) / sides
    axis = int(sides.argmax() if sides.max() > 1.5 * sides.min() else off_middle.argmin())
    yield first, axis, brief.buffer_m + wanted_m2**0.5 / 4


def _halves(claims: Sequence[Claim]) -> tuple[range, range]:
    """The numbers of those on each side of the cut."""
    return range(len(claims) // 2), range(len(claims) // 2, len(claims))


def _is_flipped(tiles: Tiles, axis: int, claims: Sequence[Claim]) -> bool:
    """The first clusters take the low side, unless the listed halls lie the other way round."""
    middle = np.argwhere(tiles.free)[:, axis].mean()
    pulls = [
        sum(tiles.own_points(hall.centroid.coords[0])[axis] - middle for at in half for hall in claims[at].halls)
        for half in _halves(claims)
    ]
    return bool(pulls[0] > pulls[1])


def _substation_point(brief: Brief, tiles: Tiles, axis: int, room_m: float, claims: Sequence[Claim]) -> Point:
    """On the line that parts the land as the claims do. With more than two, it must leave room on every side."""
    low = _halves(claims)[_is_flipped(tiles, axis, claims)]
    share = sum(claims[at].area_m2 for at in low) / sum(claim.area_m2 for claim in claims)
    places = np.argwhere(tiles.free)
    places = places[places[:, axis] == np.quantile(places[:, axis], share, method="lower")]
    clear_m = tiles.clearance_m[tuple(places.T)]
    places = places[clear_m >= min(clear_m.max(), 2 * room_m or np.inf if claims[2:] else room_m)] + 0.5
    x_m, y_m = tiles.site_points(_nearest(places, tiles.own_points(brief.utility)))
    return x_m, y_m


def _nearest(places: NDArray[np.float64], to: NDArray[np.float64]) -> NDArray[np.float64]:
    return places[np.hypot(*(places - to).T).round(6).argmin()]


def _common_layout(brief: Brief, tiles: Tiles, target: Point) -> SiteLayout:
    ground = Ground(tiles, brief.road_m)
    rings = tuple(plot and ground.take(plot) for plot in map(ground.around, brief.standing))
    if not (substation := ground.nearest(brief.substation, target)):
        return SiteLayout(brief, tiles, ground.road)
    x_m, y_m = middle = tiles.site_points(ground.take(substation).middle)
    to_gate = brief.gate - middle
    beside_x_m, beside_y_m = middle + to_gate * min(1, substation.envelope.length_m / max(np.hypot(*to_gate), 1e-9))
    offices = ground.nearest(brief.offices, (beside_x_m, beside_y_m))
    return SiteLayout(brief, tiles, ground.road, facing(substation, (x_m, y_m), brief.utility), offices, rings)


def _grounds(layout: SiteLayout, axis: int, claims: Sequence[Claim], builds: bool) -> list[Mask]:
    """The cuts pass through the substation. The ground by a listed hall goes with that hall."""
    assert layout.substation, "a parcel is divided round its substation"
    tiles, indices = layout.tiles, np.indices(layout.tiles.free.shape)
    is_high = indices >= layout.substation.middle[:, None, None]
    first, second = (np.where(is_high[1 - axis], half[-1], half[0]) for half in _halves(claims))
    owner = np.where(is_high[axis] == _is_flipped(tiles, axis, claims), first, second)
    if halls := [(number, hall) for number, claim in enumerate(claims) for hall in claim.halls]:
        points = shapely.points(tiles.site_points(indices.transpose(1, 2, 0) + 0.5))
        away_m = np.array([shapely.distance(points, hall) for _, hall in halls])
        takes_all = not builds and all(claim.halls for claim in claims)
        reach_m = np.inf if takes_all else min(ANNEX_REACH_M, tiles.area_m2**0.5 / 4)
        nearest = np.array([number for number, _ in halls])[away_m.argmin(axis=0)]
        owner = np.where(away_m.min(axis=0) <= reach_m, nearest, owner)
    return [owner == number for number in range(len(claims))]
