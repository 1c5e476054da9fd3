"""Puts each kind of hall on its plots, and finds the floors that its fills would have there."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Literal

import numpy as np

from gridhall.design.blocks import Housing, annex, house, on_plots
from gridhall.design.fills import Fill, Hall, bare_fill, hall_floor
from gridhall.design.floors import FloorBook
from gridhall.design.hall_limits import possible_racks, sizes_that_hold
from gridhall.design.halls import listed_hall, of_size
from gridhall.design.offers import offers
from gridhall.design.option import Option
from gridhall.design.places import HallPlace, duct_end, ducts_between, linked, listed_place, on_pad, placed_outline
from gridhall.design.site_brief import plot_for
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.floor.hubs import Hub, Point, top_place
from gridhall.geometry.floor.prices import Floor, twin_grids
from gridhall.geometry.floor.rooms import Room
from gridhall.geometry.site.network import Network, User
from gridhall.geometry.site.plots import Plot

FEWEST_PADS = 4  # on offer to plain halls
SIZES_TRIED = 4  # for a hall that has to hold the whole cluster
Survey = Literal["all", "fullest", "none"]  # the fills whose floors are bounded in full, which is dear
Slot = tuple[str, User]  # a hall's name, and its pad or annex


@dataclass(frozen=True, eq=False)
class HallKind:
    """Halls that are alike but for where they stand."""

    hall: Hall
    slots: tuple[Slot, ...]  # halls take them in this order
    floors: dict[Fill, dict[HallPlace, Floor]]  # the emptiest first, each by the places from which its cables may reach
    housings: dict[Fill, Housing]
    required: bool
    place: Callable[[Slot, Room], HallPlace]
    beyond_reach: Slot | None  # the first from which no cable reaches the top tier

    @cached_property
    def fills(self) -> list[Fill]:
        return list(self.floors)


@dataclass
class Placer:
    """Puts one option's halls on their plots."""

    option: Option
    book: FloorBook
    net: Network | None  # none in a colo
    most_racks: float  # in a new hall
    home: HallPlace | None = None
    top: Hub | None = None
    _by_name: dict[str, dict[int, tuple[Fill, Housing]]] = field(default_factory=dict)

    @property
    def pads(self) -> tuple[Plot, ...]:
        return self.net.layout.pads if self.net else ()

    @cached_property
    def _verge_m(self) -> float:
        return self.option.study.catalog.block_rules[STANDARD].verge_m

    @cached_property
    def _listed(self) -> dict[User, HallPlace]:
        return {hall.name: listed_place(hall) for hall in self.option.site.halls}

    def unlinked(self, slot: Slot, room: Room) -> HallPlace:
        name, user = slot
        return on_pad(name, room, user, self.pads[user], self._verge_m) if isinstance(user, int) else self._listed[user]

    def place(self, slot: Slot, room: Room) -> HallPlace:
        place = self.unlinked(slot, room)
        if not (self.home and self.top):
            return place
        if place.user == self.home.user:
            return replace(place, way=self.top)
        return linked(place, self.home, self.top, self.net, self._verge_m)

    def for_installed_racks(self) -> dict[HallPlace, Housing] | None:
        """None where one of their halls has no room for an annex."""
        halls = {hall.name: listed_hall(self.option, hall) for hall in self.option.site.halls if hall.installed}
        found = {
            self._listed[name]: self._annex(name, hall, None) for name, hall in halls.items() if hall.installed.it_kw
        }
        return {place: one for place, one in found.items() if one} if all(found.values()) else None

    def _annex(self, name: User, hall: Hall, fill: Fill | None) -> Housing | None:
        whole = annex(self.option.campus, hall, fill)
        if not self.net:
            return whole
        return on_plots(whole, self.net.plots(name), placed_outline(self.option.site, self._listed[name]))

    def _housed(self, hall: Hall, slot: Slot, racks: int) -> tuple[Hall, Fill, Housing] | None:
        """With the hall at the size that this fill gets."""
        option = self.option
        if not (hall.is_listed or hall.holds_top or racks == option.cluster.racks):
            known = self._offers(hall).get(racks)
            return known and self._on_a_pad(hall, *known)
        fill = bare_fill(option, hall, racks)
        if hall.is_listed:
            housing = self._annex(slot[1], hall, fill)
            return (hall, fill, housing) if housing else None
        if hall.sizes_m and racks == option.cluster.racks:
            hall = self._roomy_enough(hall, racks, lambda sized: sized)
        return self._on_a_pad(hall, fill, new) if isinstance(new := house(option, hall, fill), Housing) else None

    def _offers(self, hall: Hall) -> dict[int, tuple[Fill, Housing]]:
        if hall.name not in self._by_name:
            self._by_name[hall.name] = {one[0].racks: one for one in offers(self.option, hall).housings.items()}
        return self._by_name[hall.name]

    def _on_a_pad(self, hall: Hall, fill: Fill, housing: Housing) -> tuple[Hall, Fill, Housing] | None:
        fits = self.pads[0].envelope.holds(plot_for(self.option, [housing.block.envelope]))
        return (of_size(self.option, hall, housing.hall_m), fill, housing) if fits else None

    def _roomy_enough(self, hall: Hall, racks: int, fit_out: Callable[[Hall], Hall]) -> Hall:
        """The first size with a floor for these racks under the study's cable limits, where it is their only chance."""
        option, fill, first = self.option, bare_fill(self.option, hall, racks), None
        sized = (of_size(option, hall, size_m) for size_m in sizes_that_hold(option, hall, racks))
        has_other_ways = racks < option.cluster.racks or (bool(option.cores or option.top_hall) and not hall.holds_top)
        for one in islice((one for one in sized if isinstance(house(option, one, fill), Housing)), SIZES_TRIED):
            own = fit_out(one)
            first = first or own
            if has_other_ways or self._has_floor(own, racks):
                return own
        return first or fit_out(of_size(option, hall, hall.sizes_m[-1]))

    def _has_floor(self, hall: Hall, racks: int) -> bool:
        if hall.holds_top and not hall.top:
            return False
        floor = hall_floor(self.option, hall, racks, hall.top)
        return self.book.bound_usd(floor, racks // self.option.cluster.pod_racks) < math.inf

    def settle_top(self, hall: Hall, slot: Slot, groups: Sequence[tuple[Hall, list[Slot]]]) -> Hall:
        """The hall at the size of its fullest fill, with the top tier in its place."""

        def with_top(sized: Hall) -> Hall:
            return replace(sized, top=self._top_in(sized, self._near(sized, slot, groups)))

        if hall.sizes_m:
            racks = (fill.racks for fill in offers(self.option, hall).fills if fill.racks <= self.most_racks)
            hall = self._roomy_enough(hall, max(racks, default=0), with_top)
        else:
            hall = with_top(hall)
        self.home, self.top = self.unlinked(slot, hall.room), hall.top
        return hall

    def _near(self, hall: Hall, slot: Slot, groups: Sequence[tuple[Hall, list[Slot]]]) -> Point:
        """The middle of the hall, or where the nearest other hall's ducts come in."""
        home, gap_m = self.unlinked(slot, hall.room), self.option.study.catalog.floor[STANDARD].entry_gap_m
        others = [self.unlinked(one, other.room) for other, slots in groups for one in slots[:1] if one != slot]
        if self.option.top_at == "middle" or not others:
            return hall.room.middle
        if home.is_new:
            return duct_end(hall.room)
        pairs = (ducts_between(one, home, self.net, gap_m, self._verge_m) for one in others)
        ducts = min(pairs, key=lambda two: round(two[0].length, 3))
        return home.own_point(*np.mean([duct.coords[-1] for duct in ducts], axis=0))

    def _top_in(self, hall: Hall, near: Point) -> Hub | None:
        option, design = self.option, self.option.cluster
        grids, shape = twin_grids(hall.room, design.lane_size), design.top(option.cores).shape
        covers = hall.hub_point if option.shares_spines else None  # the spines are the hall's hub
        taken = hall.pinned + hall.forbidden + ((hall.hub_point,) if hall.hub_point and not covers else ())
        aside = option.top_at == "aside" and not hall.room.is_fitted  # which has floor to spare, so ducts matter more
        return top_place(grids, shape, design.pod_shape.rows, near, aside, taken, covers, not hall.is_listed)

    def _offered(self, hall: Hall, slots: Sequence[Slot]) -> Sequence[Slot]:
        """Pads for the fewest plain halls that could do, and half as many again."""
        design = self.option.cluster
        for racks in reversed(possible_racks(self.option, hall) if slots[FEWEST_PADS:] else []):
            if racks and (housed := self._housed(hall, slots[0], racks)):
                floor = hall_floor(self.option, housed[0], racks, self.place(slots[0], housed[0].room).way)
                if self.book.bound_usd(floor, racks // design.pod_racks) < math.inf:
                    return slots[: max(FEWEST_PADS, math.ceil(1.5 * math.ceil(design.racks / racks)))]
        return slots

    def kind(self, hall: Hall, slots: Sequence[Slot], survey: Survey) -> HallKind:
        """Floors that are not surveyed may yet prove impossible."""
        option, book = self.option, self.book
        if option.shares_spines and not self.top:  # their hall has no place for them, and gives that as the reason
            return HallKind(hall, tuple(slots), {}, {}, hall.holds_top, self.place, None)
        slots = [one for one in self._offered(hall, slots) if hall.is_listed or (self.net and self.net.plots(one[1]))]
        found, housings = dict[Fill, dict[HallPlace, Floor]](), dict[Fill, Housing]()
        alike: dict[Floor, dict[HallPlace, Floor]] = {}  # most fills differ in their number of pods alone
        for racks in reversed(possible_racks(option, hall) if slots else []):
            if not (housed := self._housed(hall, slots[0], racks)):
                continue
            (sized, fill, housing), pods = housed, racks // option.cluster.pod_racks
            first = hall_floor(option, sized, racks, self.place(slots[0], sized.room).way)
            if first not in alike:
                places = (self.place(slot, sized.room) for slot in slots)
                alike[first] = {place: replace(first, way=place.way) for place in places}
            floors = {
                place: floor for place, floor in alike[first].items() if book.known_bound_usd(floor, pods) < math.inf
            }
            if survey == "all" or (survey == "fullest" and len({fill.has_last_pod for fill in found}) < 2):
                floors = {place: floor for place, floor in floors.items() if book.bound_usd(floor, pods) < math.inf}
            if floors:
                found[fill], housings[fill] = floors, housing
        reached = {place.name for floors in found.values() for place in floors}
        usable = next((number for number, (name, _) in enumerate(slots) if name not in reached), len(slots))
        required = hall.holds_top or any(name in option.site_data.pinned_halls for name, _ in slots)
        return HallKind(
            hall,
            tuple(slots[:usable] if found else slots),
            dict(reversed(found.items())),
            housings,
            required,
            self.place,
            slots[usable] if found and slots[usable:] else None,
        )
