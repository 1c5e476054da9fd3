"""The halls that an option could use, before any has a place: the listed ones, and new ones of a size or of any."""

import math
from collections.abc import Iterator
from dataclasses import replace

from gridhall.design.blocks import shell
from gridhall.design.fills import Hall
from gridhall.design.option import Option
from gridhall.design.sites import SiteData, installed_load
from gridhall.engineering.money.bill import Purchase
from gridhall.engineering.money.deal import least_lease_usd_per_kw_month
from gridhall.engineering.money.lead_times import ready_month
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.floor.rooms import listed_room, new_room
from gridhall.geometry.site.block import Size
from gridhall.study.halls import ListedHall


def hall_sizes_m(site_data: SiteData) -> list[Size]:
    """The one that the study gives; or else the catalogue's, smallest first. Points in a hall need to know its size."""
    study, rules = site_data.study, site_data.study.catalog.block_rules[STANDARD]
    hall, listed = study.hall, {hall.name for hall in site_data.site.halls}
    points = [one for one in (*study.pins, *study.forbids) if one.x_m is not None and one.hall not in listed]
    if (
        hall.length_m
        or hall.width_m
        or hall.hub_x_m is not None
        or any(one.site == site_data.site.name for one in points)
    ):
        return [hall.drawn_m]
    return sorted(rules.hall_sizes_m, key=math.prod)


def least_shell(site_data: SiteData) -> Purchase:
    return shell(site_data.study.catalog, math.prod(hall_sizes_m(site_data)[0]))


def of_size(option: Option, hall: Hall, size_m: Size) -> Hall:
    if not hall.sizes_m:
        return hall
    given = option.study.hall
    room = new_room(*size_m, given.spacing_m(size_m[1]), option.study.catalog.floor[STANDARD], given.rows_deg, True)
    return replace(hall, room=room, sizes_m=())


def new_hall(option: Option) -> Hall:
    study, hall, sizes_m = option.study, option.study.hall, hall_sizes_m(option.site_data)
    room = new_room(*sizes_m[-1], hall.spacing_m(sizes_m[-1][1]), study.catalog.floor[STANDARD], hall.rows_deg)
    title = "a new {:g} by {:g} m hall".format(*sizes_m[-1])
    return Hall(
        title,
        room,
        ready_month(study, option.site),
        hall.floor_kpa,
        hall.max_it_mw * 1000,
        hub_point=option.site_data.hub_point(option.site_data.new_name("H1")),
        sizes_m=tuple(sizes_m) if sizes_m[1:] else (),
    )


def named(option: Option, hall: Hall, name: str) -> Hall:
    """With what the planner and the option decide of the hall of this name."""
    study, site_data = option.study, option.site_data
    pinned, forbidden = site_data.points(study.pins, name), site_data.points(study.forbids, name)
    points = {"pinned": pinned, "forbidden": forbidden, "hub_point": site_data.hub_point(name)}
    return replace(hall, title=f"hall {name}", name=name, holds_top=name == option.top_hall, **points)  # type: ignore[arg-type]


def listed_hall(option: Option, hall: ListedHall) -> Hall:
    limit_kw = math.inf if hall.max_it_mw is None else hall.max_it_mw * 1000
    plain = Hall(
        "",
        listed_room(hall),
        ready_month(option.study, option.site, hall),
        hall.floor_kpa,
        limit_kw - installed_load(hall).it_kw,
        lease_usd_per_month=hall.lease_usd_per_month,
        more_lease_usd_per_kw=hall.lease_usd_per_kw_month
        - least_lease_usd_per_kw_month(option.site_data.with_all_halls),
        installed=installed_load(hall),
        is_listed=True,
        max_rack_kw=hall.max_rack_kw,
        cooling=hall.cooling,
        redundancy=hall.redundancy,
    )
    return named(option, plain, hall.name)


def has_new_top_hall(option: Option) -> bool:
    return bool(option.top_hall) and all(hall.name != option.top_hall for hall in option.site.halls)


def hall_kinds(option: Option) -> Iterator[tuple[Hall, int]]:
    """Each kind of hall with the most of it."""
    yield from ((listed_hall(option, hall), 1) for hall in option.site_data.listed_halls)
    if option.site.build_halls:
        yield new_hall(option), option.most_halls
        if has_new_top_hall(option):
            yield replace(new_hall(option), holds_top=True), 1
