"""`[[pin]]` and `[[forbid]]`: their names must exist, and they must not contradict each other."""

import re
from collections.abc import Iterable, Iterator, Sequence

import shapely

from gridhall.errors import InputError
from gridhall.readers.findings import Findings
from gridhall.study.halls import ListedHall
from gridhall.study.settings import Decision, NewHall
from gridhall.study.sites import IncompleteSite, Site
from gridhall.wording import name_key, quoted, suggestion

_NEW_HALL = re.compile(r"H[1-9][0-9]{0,3}")


def read_decisions(
    key: str, written: Sequence[Decision], sites: Sequence[Site | IncompleteSite], label: str, findings: Findings
) -> dict[Decision, Decision]:
    """From each sound decision as it is written, to the same with names spelt as in the tables."""
    by_name = {name_key(site.name): site for site in sites}
    decisions = {}
    for index, decision in enumerate(written):
        with findings.collect(f"{label}: {key}.{index}"):
            site = by_name.get(name_key(decision.site))
            if site is None:
                hint = "" if findings.full else suggestion(decision.site, (each.name for each in sites))
                raise InputError(f"there is no site {quoted(decision.site)}; {hint}")
            if isinstance(site, Site):
                decisions[decision] = _resolved(decision, site)
            elif key == "pin":
                raise InputError(f"site {quoted(site.name)} is pinned but incomplete: {site.reason}")
    return decisions


def _resolved(decision: Decision, site: Site) -> Decision:
    if (decision.x_m is None) != (decision.y_m is None):
        raise InputError("x_m and y_m come together; give both")
    if decision.x_m is not None and decision.hall is None:
        raise InputError("x_m and y_m are a point in a hall; name the hall")
    if decision.feed is not None and decision.hall is not None:
        raise InputError("it names both a feed and a hall; write a block for each")
    feed, hall = decision.feed, decision.hall
    if feed is not None:
        feed = _spelt(feed, "feed", site, [each.name for each in site.feeds])
    if hall is not None:
        names = [each.name for each in site.halls]
        is_new = site.build_halls and _NEW_HALL.fullmatch(hall.strip().upper())
        hall = _spelt(hall, "hall", site, [*names, hall.strip().upper()] if is_new else names)
    return decision.model_copy(update={"site": site.name, "feed": feed, "hall": hall})


def _spelt(name: str, kind: str, site: Site, known: list[str]) -> str:
    for each in known:
        if name_key(each) == name_key(name):
            return each
    new = " (new halls are H1, H2, ...)" if kind == "hall" and site.build_halls else ""
    raise InputError(f"site {quoted(site.name)} has no {kind} {quoted(name)}{new}; {suggestion(name, known)}")


def hub_faults(hall: NewHall | ListedHall, outline: shapely.Geometry) -> Iterator[str]:
    if (hall.hub_x_m is None) != (hall.hub_y_m is None):
        yield "hub_x_m and hub_y_m come together; give both"
    elif hall.hub_x_m is not None and not shapely.intersects_xy(outline, hall.hub_x_m, hall.hub_y_m):
        west, south, east, north = outline.bounds
        yield (
            f"hub_x_m and hub_y_m put the hub at ({hall.hub_x_m:g}, {hall.hub_y_m:g}), outside the hall, "
            f"which spans x {west:g} to {east:g} and y {south:g} to {north:g}"
        )


def contradictions(pins: Sequence[Decision], forbids: Iterable[Decision]) -> Iterator[str]:
    forbidden = set(forbids)
    for pin in pins:
        for ban in dict.fromkeys((pin, Decision(site=pin.site, hall=pin.hall), Decision(site=pin.site))):
            if ban in forbidden:
                what = "it is also" if ban == pin else f"{ban.words} is"
                yield f"{pin.words} is pinned, but {what} forbidden; remove one of the two"
