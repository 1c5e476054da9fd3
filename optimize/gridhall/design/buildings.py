"""The buildings that an option could have: its halls with their fills and places, and the home of its top tier."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from gridhall.caches import Alike, cached
from gridhall.design.blocks import Housing, core_housing
from gridhall.design.fills import Fill, Hall
from gridhall.design.floors import FloorBook
from gridhall.design.halls import has_new_top_hall, listed_hall, named, new_hall
from gridhall.design.option import Option
from gridhall.design.packing import pack
from gridhall.design.pad_plant import pad_plants
from gridhall.design.places import HallPlace
from gridhall.design.placing import HallKind, Placer, Slot, Survey
from gridhall.design.racks import Part
from gridhall.design.site_brief import most_load, site_network
from gridhall.design.site_works import SiteWorks
from gridhall.engineering.loads import Load
from gridhall.engineering.money.lead_times import ready_month
from gridhall.geometry.floor.core_room import CoreRoom, core_room
from gridhall.geometry.floor.hubs import Hub
from gridhall.geometry.floor.prices import Floor
from gridhall.geometry.site.layout import SiteLayout

CORE_ROOM = "CORE"


@dataclass(frozen=True, eq=False)
class Buildings:
    """The same in every scenario."""

    layout: SiteLayout | None  # none in a colo, or where the site has no buildable land
    most_load: Load  # no plan draws more; it sizes the big-M terms
    works: SiteWorks | None = None  # none in a colo, or where the layout lacks a plot that every plan needs
    kinds: tuple[HallKind, ...] = ()
    core_room: CoreRoom | None = None  # where the core has a room of its own
    top_place: HallPlace | None = None  # the building to which the others are linked
    top: Hub | None = None  # and where the top tier stands in it
    top_ready: int = 0  # the campus cannot open before its top tier has a home
    from_the_start: dict[HallPlace, Housing] = field(default_factory=dict)  # for the core's room, and installed racks
    opening: Part = field(default_factory=Part)  # what else the campus buys as it opens, but for site works

    @cached_property
    def fills(self) -> list[Fill]:
        return [fill for kind in self.kinds for fill in kind.fills]

    @cached_property
    def open_pads(self) -> list[int]:
        """Those that no hall has to itself, in the order in which plain halls, gas engines and batteries take them."""
        own = {user for kind in self.kinds if kind.hall.name for _, user in kind.slots}
        own |= {place.user for place in self.from_the_start}
        plain = [pad for kind in self.kinds if not kind.hall.name for _, pad in kind.slots if isinstance(pad, int)]
        pads = range(self.works.pads if self.works else 0)
        # The pad of a forbidden hall stays empty, or a later hall would have to fill it with engines.
        own |= {pad for pad in pads if plain and pad not in plain and pad < plain[-1]}
        return [
            pad
            for pad in pads
            if pad not in own and self.works and self.works.feeder_m(self.works.net.layout.pads[pad])
        ]

    def floors(self) -> Iterator[tuple[HallKind, Fill, Floor]]:
        for kind in self.kinds:
            yield from ((kind, fill, floor) for fill, floors in kind.floors.items() for floor in floors.values())

    def unsurveyed(self, book: FloorBook, used: Collection[Fill]) -> list[tuple[Floor, int]]:
        """The floors of these fills, and of those that cost little more to survey, each with its number of pods."""
        found = []
        for kind in self.kinds:
            own = {floor.indoors for fill in used for floor in kind.floors.get(fill, {}).values()}
            for fill, floors in kind.floors.items() if own else ():
                found += [(one, fill.pods) for one in floors.values() if kind.slots[1:] or one.indoors in own]
        return [one for one in found if not book.is_surveyed(*one)]

    def with_only(self, fills: Collection[Fill]) -> "Buildings":
        kinds = (
            replace(one, floors={fill: one.floors[fill] for fill in one.fills if fill in fills}) for one in self.kinds
        )
        return replace(self, kinds=tuple(kinds))


def make_buildings(option: Option, book: FloorBook, survey: Survey = "all") -> Buildings:
    return _buildings(Alike((option, book), (option.outline, option.top_at)), survey)


@cached(256)
def _buildings(asked: Alike[tuple[Option, FloorBook]], survey: Survey) -> Buildings:
    option, book = asked.value[0], asked.value[1].afresh()  # so that they do not hang on what a search has surveyed
    if option.site.is_colo:
        return _leased(option, book, survey)
    design, site_data, packing = option.cluster, option.site_data, pack(option)
    layout, empty = packing.layout, Buildings(packing.layout, most_load(option))
    own_room = core_room(design.top(option.cores).shape, design.lane_size) if option.has_core_room else None
    on_first_pad = bool(own_room) or has_new_top_hall(option)
    if not layout or layout.lacks or len(layout.pads) < on_first_pad:
        return empty
    net = site_network(option, layout, 0 if on_first_pad else option.top_hall)
    site = Placer(option, book, net, packing.most_racks)
    groups = _listed_halls(option)
    groups += _new_halls(site, int(bool(own_room))) if option.site.build_halls else []
    from_the_start, opening = site.for_installed_racks(), Part(site_data.fibre)
    if from_the_start is None or (on_first_pad and not net.feeder_route(layout.pads[0])):
        return empty
    if own_room:
        site.top = own_room.top
        site.home = site.unlinked((site_data.new_name(CORE_ROOM), 0), own_room.top.grid.room)
        from_the_start[site.home] = housing = core_housing(option)
        opening += Part(housing.groups[0].purchase) + design.top(option.cores).early
    kinds = _kinds(site, groups, survey)
    hall_pads = max(
        (user + 1 for kind in kinds for _, user in kind.slots if isinstance(user, int)), default=on_first_pad
    )
    pads = min(len(layout.pads), hall_pads + sum(one.most_pads for one in pad_plants(option, layout).values()))
    return Buildings(
        layout,
        empty.most_load,
        SiteWorks(option, net, pads),
        kinds,
        own_room,
        site.home,
        site.top,
        ready_month(option.study, option.site) if own_room else _top_ready(kinds),
        from_the_start,
        opening,
    )


def _leased(option: Option, book: FloorBook, survey: Survey) -> Buildings:
    """A colo's halls need no plot: their plant and roads are the landlord's."""
    site = Placer(option, book, None, 0)
    kinds = _kinds(site, _listed_halls(option), survey)
    opening = Part(option.site_data.fibre)
    return Buildings(None, most_load(option), None, kinds, None, site.home, site.top, _top_ready(kinds), {}, opening)


def _listed_halls(option: Option) -> list[tuple[Hall, list[Slot]]]:
    return [(listed_hall(option, hall), [(hall.name, hall.name)]) for hall in option.site_data.listed_halls]


def _kinds(site: Placer, groups: list[tuple[Hall, list[Slot]]], survey: Survey) -> tuple[HallKind, ...]:
    settled = [(site.settle_top(hall, slots[0], groups) if hall.holds_top else hall, slots) for hall, slots in groups]
    return tuple(site.kind(hall, slots, survey) for hall, slots in settled)


def _top_ready(kinds: tuple[HallKind, ...]) -> int:
    return max((kind.hall.ready for kind in kinds if kind.hall.holds_top), default=0)


def _new_halls(site: Placer, first_pad: int) -> list[tuple[Hall, list[Slot]]]:
    """The plain halls as one kind. The top tier's, and each that a pin or forbid names, is a kind of its own."""
    option, study, standard = site.option, site.option.study, new_hall(site.option)
    own = {one.hall for one in (*study.pins, *study.forbids) if one.site == option.site.name} | {option.top_hall}
    found, plain = list[tuple[Hall, list[Slot]]](), list[Slot]()
    for pad in range(first_pad, len(site.pads)):
        name = option.site_data.new_name(f"H{pad - first_pad + 1}")
        if name not in own and len(plain) < option.most_halls - bool(option.top_hall):
            plain.append((name, pad))
        elif name in own and name not in option.site_data.barred_halls:
            found.append((named(option, standard, name), [(name, pad)]))
    return [*found, (standard, plain)]
