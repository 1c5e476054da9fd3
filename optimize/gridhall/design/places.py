"""Where a building stands, and its ways to the top tier."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from gridhall.caches import Alike, Same, cached
from gridhall.engineering.site import is_placed
from gridhall.geometry.floor.entries import Ducted, entry_mm
from gridhall.geometry.floor.hubs import Hub, Point, end_mm
from gridhall.geometry.floor.rooms import Room, listed_room, main_axes_rad
from gridhall.geometry.floor.trunks import Way
from gridhall.geometry.site.ducts import along_roads, duct_pair
from gridhall.geometry.site.network import Network, User
from gridhall.geometry.site.plots import Frame, Plot
from gridhall.study.halls import ListedHall, placed
from gridhall.study.sites import Site

ENTRY_PAIRS = 5  # in the top tier's wall
ENTRY_SHARE, WIDEST_ENTRY_GAPS = 0.8, 2  # the outer pair spans so much of that wall, and at most so many usual gaps


@dataclass(frozen=True)
class HallPlace:
    name: str
    room: Room
    frame: Frame
    user: User  # of the site's works: its pad's number, or a listed hall's name
    way: Way | None = None  # none where the hall's own spines are the top tier
    ducts: tuple[shapely.LineString, ...] = ()  # from its walls to those of the top tier's building

    def __hash__(self) -> int:
        return hash((self.name, self.frame))

    @property
    def is_new(self) -> bool:
        return isinstance(self.user, int)

    @cached_property
    def outline(self) -> shapely.Polygon:
        """In the site's frame."""
        return placed(self.room.outline, *self.frame)

    def own_point(self, x_m: float, y_m: float) -> Point:
        """From the site's frame into the building's."""
        x_m, y_m, turn_rad = float(x_m - self.frame[0]), float(y_m - self.frame[1]), math.radians(self.frame[2])
        cos, sin = math.cos(turn_rad), math.sin(turn_rad)
        return round(x_m * cos + y_m * sin, 5) + 0.0, round(y_m * cos - x_m * sin, 5) + 0.0


def listed_place(hall: ListedHall) -> HallPlace:
    return HallPlace(hall.name, listed_room(hall), (hall.x_m, hall.y_m, hall.rotation_deg), hall.name)


def placed_outline(site: Site, hall: HallPlace) -> shapely.Geometry | None:
    """None for a listed hall that lies off its parcel, with only its drawing's own coordinates."""
    return hall.outline if is_placed(site, hall.outline) else None


@cached(8192)
def on_pad(name: str, room: Room, number: int, pad: Plot, verge_m: float) -> HallPlace:
    """A hall lies along its block, so one that is wider than it is long is turned."""
    _, _, length_m, width_m = room.outline.bounds
    frame = pad.frame(verge_m, -width_m / 2) if length_m >= width_m else pad.frame(verge_m, length_m / 2, -90)
    return HallPlace(name, room, frame, number)


def duct_end(room: Room) -> Point:
    """The middle of the wall by which ducts leave a new hall."""
    _, _, length_m, width_m = room.outline.bounds
    return (0, width_m / 2) if length_m >= width_m else (length_m / 2, 0)


@cached(8192)
def linked(place: HallPlace, home: HallPlace, top: Hub, net: Network | None, verge_m: float) -> HallPlace:
    """With its two ducts to the top tier's building."""
    ducts = ducts_between(place, home, net, top.grid.size.rules.entry_gap_m, verge_m)
    beyond_mm = np.stack([_from_entry_mm(top, home.own_point(*duct.coords[-1])) for duct in ducts])
    beyond_mm += [[math.ceil(duct.length * 1000 - 1e-3)] for duct in ducts]
    columns = np.arange(beyond_mm.shape[1])
    first, second = (place.own_point(*duct.coords[0]) for duct in ducts)
    way = Ducted(place.name, (first, second), tuple(beyond_mm[columns % 2, columns].tolist()))
    return replace(place, way=way, ducts=ducts)


@cached(4096)
def ducts_between(
    place: HallPlace, home: HallPlace, net: Network | None, entry_gap_m: float, verge_m: float
) -> tuple[shapely.LineString, shapely.LineString]:
    """Rooms of one building are joined directly, as are listed halls that no route over the site joins."""
    if net and not _in_one_building(place, home, net):
        gaps_m = [max(min(entry_gap_m, one.room.breadth_m / 2), 0.5) for one in (place, home)]
        if home.is_new and isinstance(place.user, int):  # halls come in at different points, which spreads their trunks
            widest_m = min(WIDEST_ENTRY_GAPS * entry_gap_m, ENTRY_SHARE * home.room.breadth_m)
            gaps_m[1] = max(widest_m * (1 - (place.user - 1) % ENTRY_PAIRS / (ENTRY_PAIRS + 1)), 0.5)
        corridor = net.corridor(place.user, (gaps_m[0], gaps_m[1]), verge_m + 1)
        if corridor and (ducts := _along_roads(Same(corridor), home, Alike(place, place.is_new or place))):
            return ducts
    angle_rad = main_axes_rad(home.room.outline)[0] + math.radians(home.frame[2])
    return duct_pair(
        home.outline, place.outline, angle_rad, entry_gap_m, net.layout.brief.road_m if net else entry_gap_m
    )


@cached(4096)
def _along_roads(
    corridor: Same[shapely.Geometry], home: HallPlace, place: Alike[HallPlace]
) -> tuple[shapely.LineString, shapely.LineString] | None:
    """New halls of any size have their end wall in the same place."""
    return along_roads(home.outline, place.value.outline, corridor.value)


def _in_one_building(place: HallPlace, home: HallPlace, net: Network) -> bool:
    if place.is_new or home.is_new:
        return False
    both = shapely.dwithin(np.array(net.layout.brief.standing, object)[:, None], [place.outline, home.outline], 1e-3)
    return bool(both.all(axis=1).any())


@cached(256)
def _from_entry_mm(top: Hub, entry: Point) -> np.ndarray:
    return top.column_mm(entry_mm(top.grid, entry)[top.taps.node]) + end_mm(top.grid)
