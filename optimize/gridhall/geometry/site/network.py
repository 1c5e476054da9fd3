"""The roads, fence and ground that each pad and each listed hall calls for, given where the top tier is."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np
import shapely

from gridhall.caches import cached
from gridhall.geometry.site.drive import way_to_gate
from gridhall.geometry.site.land import FENCE_LINE_M, Mask, Point
from gridhall.geometry.site.layout import SiteLayout
from gridhall.geometry.site.plots import Plot
from gridhall.geometry.site.roads import Door, Node, Roads

# The number of a pad; the name of a listed hall, with the first wing of its annex; or that name and a further wing.
User = int | str | tuple[str, int]
VERGE_M = 1  # from a road's edge to the duct under it
FENCE_OUT_M = 3  # from the outermost road


@dataclass(frozen=True, eq=False)
class Piece:
    """Works that are built if any of their users is; with no user, always. A pad needs all that earlier ones do."""

    users: tuple[User, ...]
    road_m2: float = 0
    plots_m2: float = 0
    land_m2: float = 0  # of both, what lies on buildable land
    fence_m: float = 0


@dataclass(frozen=True, eq=False)
class Network:
    layout: SiteLayout
    parcel: shapely.Geometry
    halls: tuple[tuple[str, Point], ...]  # the listed ones, each with a point inside it
    top: User | None
    common: "Network | None" = None  # where this is one district of several: the roads that they share
    fences_parcel: bool = False
    _plots: dict[User, list[Plot]] = field(default_factory=dict)
    _feeders: dict[tuple[Plot, ...], shapely.LineString] = field(default_factory=dict)
    _corridors: dict[Hashable, shapely.Geometry | None] = field(default_factory=dict)

    @property
    def campus(self) -> "Network":
        """It has the gate, the drive and the utility's line, and all the parcel's tiles."""
        return self.common or self

    @cached_property
    def roads(self) -> Roads:
        return _roads(self.layout, tuple(point for _, point in self.halls))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, (name, _) in enumerate(self.halls)}

    def plot(self, user: User) -> Plot | None:
        if isinstance(user, int):
            return self.layout.pads[user]
        name, wing = (user, 0) if isinstance(user, str) else user
        return next(iter(self.layout.annexes[self._numbers[name]][wing:]), None)

    def users(self, user: User) -> list[User]:
        """A listed hall comes with the further wings that a road reaches, in the order in which they are taken."""
        if not isinstance(user, str):
            return [user]
        plots = takewhile(self.feeder_route, self.layout.annexes[self._numbers[user]])
        return [user, *((user, wing) for wing, _ in enumerate(plots) if wing)]

    def plots(self, user: User) -> list[Plot]:
        """Those of its own that a feeder reaches."""
        if user not in self._plots:
            self._plots[user] = [plot for plot in map(self.plot, self.users(user)) if plot and self.feeder_route(plot)]
        return self._plots[user]

    def door(self, user: User) -> Door:
        """For ducts."""
        if isinstance(user, int):
            return self.roads.door(self.layout.pads[user])
        return self.roads.hall_doors[self._numbers[str(user)]]

    def feeder_route(self, plot: Plot, start: Plot | None = None) -> list[Node] | None:
        assert self.layout.substation, "a layout without a substation is refused"
        return self.roads.route(self.roads.door(plot), self.roads.door(start or self.layout.substation))

    def feeder(self, *plots: Plot) -> shapely.LineString | None:
        """From the substation to each of these in turn."""
        if plots not in self._feeders and all(map(self.feeder_route, plots)):
            legs = (self._leg(start, end) for start, end in pairwise([self._shared[0], *plots]))
            self._feeders[plots] = shapely.LineString([point for leg in legs for point in leg])
        return self._feeders.get(plots)

    def _leg(self, start: Plot, end: Plot) -> list[Point]:
        corners = self.feeder_route(end, start) or []
        ends = zip((end, start), (corners[0], corners[-1]), strict=True)
        last, first = (self._foot(self.roads.door(one), node) for one, node in ends)
        points = [*first, *self.roads.centres(corners)[-2:0:-1].tolist(), *last[::-1]]
        return list(shapely.LineString(points).simplify(1e-6).coords)

    def _foot(self, door: Door, node: Node, back_m: float = 0, beyond_m: float = 0) -> list[list[float]]:
        """From inside a door straight out to the middle of the road, in the site's frame."""
        heading = np.array(door.headings[door.nodes.index(node)])
        step = (np.add(node, self.layout.road / 2) - door.inside) * np.abs(heading)
        unit = heading / self.layout.tiles.size_m
        return self.layout.tiles.site_points(door.inside + np.array([-back_m * unit, step + beyond_m * unit])).tolist()

    @cached_property
    def utility_line(self) -> shapely.LineString:
        """From the boundary to the substation's side for lines, by the ways that roads take."""
        brief, door = self.layout.brief, self.roads.line_door
        point = self.gate.coords[0] if brief.utility == brief.gate else brief.utility
        way_in = self._way_out[:0:-1] if point == self.gate.coords[0] else [point]
        corners = self.roads.from_point(point, door)
        last = self._foot(door, corners[-1])[::-1]
        return shapely.LineString([*way_in, *self.roads.centres(corners)[:-1].tolist(), *last]).simplify(1e-6)

    def duct_route(self, user: User) -> list[Node] | None:
        return None if self.top in (None, user) else self.roads.route(self.door(user), self.door(self.top or 0))

    def corridor(self, user: User, gaps_m: tuple[float, float], back_m: float) -> shapely.Geometry | None:
        """Between the verges of the road to the top tier. At each end it widens to the gap between the entries."""
        if (key := (user, gaps_m, back_m)) not in self._corridors:
            self._corridors[key] = self._corridor(*key)
        return self._corridors[key]

    def _corridor(self, user: User, gaps_m: tuple[float, float], back_m: float) -> shapely.Geometry | None:
        if not (corners := self.duct_route(user)):
            return None
        half_m = self.layout.road * self.layout.tiles.size_m / 2 - VERGE_M
        centres = self.roads.centres([corners[0], *corners])
        legs = [shapely.LineString(centres).buffer(half_m, cap_style="square", join_style="mitre")] * (
            len(set(corners)) > 1
        )
        for one, node, gap_m in zip((user, self.top or 0), (corners[0], corners[-1]), gaps_m, strict=True):
            foot = self._foot(self.door(one), node, back_m * isinstance(one, int), half_m)
            legs.append(shapely.LineString(foot).buffer(gap_m / 2, cap_style="flat"))
        return shapely.union_all(legs, grid_size=1e-6)

    def _reaching(self, plot: Plot, start: Plot | None = None) -> Mask:
        ring = self.roads.ring(plot)
        return self.roads.covered(ring) | self.roads.covered(self.feeder_route(plot, start) or ring)

    def _needs(self, user: User) -> Mask:
        if isinstance(user, tuple):  # beyond what the wings before it need
            plots, earlier = self.layout.annexes[self._numbers[user[0]]], self.users(user[0])[: user[1]]
            return self._reaching(plots[user[1]], plots[user[1] - 1]) & ~np.any(list(map(self._needs, earlier)), axis=0)
        plot, route = self.plot(user), self.duct_route(user)
        mask = self._reaching(plot) if plot else np.zeros_like(self._base)
        ends = (user, self.top)
        # Without a ring at each end, a road over the ducts would be a dead end.
        if route and any(isinstance(one, int) for one in ends) and all(map(self._has_ring, ends)):
            mask |= self.roads.covered(route)
        return mask

    def _has_ring(self, user: User | None) -> bool:
        if not isinstance(user, str):
            return True
        point = shapely.Point(dict(self.halls)[user])
        return any(plot and plot.outline.contains(point) for plot in self.layout.standing)

    @cached_property
    def _shared(self) -> list[Plot]:
        return [plot for plot in (self.layout.substation, self.layout.offices) if plot]

    @cached_property
    def _from_gate(self) -> list[Node]:
        return self.roads.from_gate(self.parcel.boundary)

    @cached_property
    def _base(self) -> Mask:
        if self.common:
            return self.common._base
        plots = [*self._shared, *filter(None, self.layout.standing)]
        return np.logical_or.reduce([self.roads.covered(self._from_gate), *map(self._reaching, plots)])

    @cached_property
    def gate(self) -> shapely.Point:
        if self.layout.brief.gated_parcel is not None:
            return shapely.Point(self.layout.brief.gate)
        return shapely.get_point(shapely.shortest_line(self.parcel.boundary, self._last_node), 0)

    @cached_property
    def _last_node(self) -> shapely.Point:
        return shapely.Point(self.roads.centres(self._from_gate[:1])[0])

    @cached_property
    def _way_out(self) -> list[Point]:
        brief, ends = self.layout.brief, [self._last_node.coords[0], self.gate.coords[0]]
        road_m = self.layout.road * self.layout.tiles.size_m
        return (brief.gated_parcel and way_to_gate(self.parcel, brief.standing, road_m, *ends)) or ends

    @cached_property
    def drive(self) -> shapely.Geometry:
        """From the last node to the boundary."""
        half_m = self.layout.road * self.layout.tiles.size_m / 2
        *inner, last, end = np.array(self._way_out)
        beyond = end + (end - last) / np.hypot(*(end - last)) * half_m
        strip = shapely.LineString([*inner, last, beyond]).buffer(half_m, cap_style="flat", join_style="mitre")
        return strip.intersection(self.parcel)

    def fence(self, pads: int) -> shapely.Geometry:
        """The ground inside it, with so many pads in use."""
        layout = self.layout
        if self.campus.fences_parcel:
            return self.campus._inside
        plots = [*self._shared, *filter(None, layout.standing), *layout.wings, *layout.pads[:pads]]
        corners = np.array([(plot.i, plot.j, plot.i + plot.spans[0], plot.j + plot.spans[1]) for plot in plots])
        standing = [one for one in layout.brief.standing if layout.tiles.reach(one.centroid.coords[0])]
        walls = layout.tiles.own_points(shapely.get_coordinates(standing))  # some have no ring
        corners = np.concatenate([corners, np.tile(walls, 2)])
        out = layout.road + FENCE_OUT_M / layout.tiles.size_m
        box = shapely.box(*(corners[:, :2].min(axis=0) - out), *(corners[:, 2:].max(axis=0) + out))
        return layout.tiles.to_site(box).intersection(self._inside)

    @cached_property
    def _inside(self) -> shapely.Geometry:
        return self.parcel.buffer(-FENCE_LINE_M / 2, join_style="mitre")

    def pieces(self, pads: int) -> tuple[Piece, ...]:
        return _pieces(self, pads)

    def taken(self, users: Collection[User]) -> tuple[Mask, Mask]:
        """The tiles of the roads and of the plots that these need."""
        pads = max((user + 1 for user in users if isinstance(user, int)), default=0)
        everyone: list[User] = [*range(pads), *(user for user in users if not isinstance(user, int))]
        plots = np.zeros_like(self._base)
        for plot in filter(None, (*self._shared, *self.layout.standing, *map(self.plot, everyone))):
            plots[plot.window()] = True
        return np.logical_or.reduce([self._base, *map(self._needs, everyone)]), plots

    def road_shape(self, users: Collection[User], with_common: bool = True) -> shapely.Geometry:
        roads, outline = self.taken(users)[0], self.layout.tiles.outline
        if not with_common:
            return outline(roads & ~self._base)
        return shapely.union_all([outline(roads), self.campus.drive], grid_size=1e-6)


@cached(64)
def _roads(layout: SiteLayout, halls: tuple[Point, ...]) -> Roads:
    return Roads(layout, halls)


@cached(256)
def network(
    layout: SiteLayout,
    parcel: shapely.Geometry,
    halls: tuple[tuple[str, Point], ...],
    top: User | None,
    common: Network | None = None,
) -> Network:
    return Network(layout, parcel, halls, top, common)


@cached(256)
def _pieces(net: Network, pads: int) -> tuple[Piece, ...]:
    """Tiles of road are grouped by who needs them."""
    tiles, names = net.layout.tiles, [user for name, _ in net.halls for user in net.users(name)]
    tile_m2, (base, plots) = tiles.size_m**2, net.taken(())
    first = np.full(base.shape, pads)
    for number in reversed(range(pads)):
        first[net._needs(number)] = number
    by_hall = [net._needs(name) for name in names]
    flagged = np.logical_or.reduce([first < pads, *by_hall]) & ~base
    keys = np.stack([first[flagged], *(mask[flagged] for mask in by_hall)], axis=1)
    kinds, kind = np.unique(keys, axis=0, return_inverse=True)
    road_m2, land_m2 = (np.bincount(kind.ravel(), own[flagged], len(kinds)) * tile_m2 for own in (flagged, tiles.free))
    found = [
        Piece((*[pad] * (pad < pads), *(name for name, on in zip(names, own, strict=True) if on)), road, 0, land)
        for (pad, *own), road, land in zip(kinds.tolist(), road_m2.tolist(), land_m2.tolist(), strict=True)
    ]
    fences_m = np.maximum.accumulate([net.fence(count).length for count in range(pads + 1)])
    for user, fence_m in zip([*range(pads), *names], [*np.diff(fences_m), *[0] * len(names)], strict=True):
        if plot := net.plot(user):
            found.append(Piece((user,), 0, plot.area_m2, plot.area_m2, float(fence_m)))
    whole, shared_m2 = net.campus.layout.tiles, sum(plot.area_m2 for plot in net._shared)
    land = float(((base | plots | whole.under(net.campus.drive)) & whole.free).sum()) * tile_m2
    return Piece((), net.road_shape(()).area, shared_m2, land, float(fences_m[0])), *found
