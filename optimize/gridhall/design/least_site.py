"""What halls cost at the least for standing somewhere: site works, and cables beyond their shortest."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gridhall.caches import Alike, cached
from gridhall.design.hall_costs import Room, hall_costs, least_sums
from gridhall.design.halls import has_new_top_hall
from gridhall.design.offers import ByFill, Offers, offered_kinds
from gridhall.design.option import Option
from gridhall.design.packing import pack
from gridhall.design.places import WIDEST_ENTRY_GAPS
from gridhall.design.site_brief import site_network
from gridhall.design.site_works import SiteWorks, office_works
from gridhall.engineering.rounding import ceil_div
from gridhall.geometry.site.plots import Plot

SPARE_PADS = 2  # so many more than the fewest are priced where they lie, and the rest as if they lay anywhere


class LeastSite(NamedTuple):
    works_usd: float  # a month, once the campus is open
    more_usd: float  # a present value, over that and the cheapest halls of the last period


class _Place(NamedTuple):
    offers: Offers
    duct_m: ByFill | float | None  # none: it holds the top tier, or the cluster has one hall
    works_usd: ByFill | float = 0  # a month
    most: int = 1
    must_be_used: bool = True


def on_any_site(option: Option, any_top: bool = False) -> LeastSite:
    """By the halls' own sizes. With `any_top`, one of them may hold the core."""
    site_data, ownership = option.site_data, option.site_data.ownerships.least[-1]
    prices = (ownership.shares.tobytes(), option.periods[-1].present_months, site_data.layout_share)
    key = (tuple(offered_kinds(option)), option.cores, prices, option.prices[-1].usd("hall_years"), _is_plain(option))
    offices_usd = 0 if site_data.tenancy else site_data.ownerships.level.monthly_usd(office_works(option))
    return LeastSite(offices_usd, _anywhere_usd(Alike(option, key), any_top))


@cached(4096)
def _anywhere_usd(asked: Alike[Option], any_top: bool) -> float:
    option, places = asked.value, list[_Place]()
    for kind, most in offered_kinds(option):
        if kind.hall.holds_top or not (option.cores or option.top_hall):
            places.append(_Place(kind, None, must_be_used=kind.hall.holds_top))
        elif _is_plain(option):  # one pad faces the top tier's, and any other is a block away
            places += [_Place(kind, None)] * any_top + [_Place(kind, 0)]
            places.append(_Place(kind, _block_away_m(kind), 0, option.cluster.pods if any_top else most, False))
        else:
            places += [_Place(kind, None, must_be_used=False)] * any_top
            places.append(_Place(kind, 0, 0, option.cluster.pods if any_top else most, False))
    return _least(option, places, {}, any_top).more_usd


def on_its_site(option: Option, floors_usd: dict[Offers, ByFill]) -> LeastSite:
    """For new halls, on the pads of the option's layout. `floors_usd` is what some floors are known to add."""
    if not (found := _on_pads(Alike(option, (option.outline, option.site_data.ownerships.level.shares.tobytes())))):
        return on_any_site(option)
    always_usd, places = found
    least = _least(option, places, floors_usd)
    return least._replace(works_usd=least.works_usd + always_usd)


@cached(256)
def _on_pads(asked: Alike[Option]) -> tuple[float, list[_Place]] | None:
    """A month of the works that every plan has, and the places in the order in which halls take them."""
    option, kinds = asked.value, offered_kinds(asked.value)
    if not _is_plain(option) or not (layout := pack(option).layout) or layout.lacks or not layout.pads:
        return None
    design, monthly, (plain, most) = option.cluster, option.site_data.ownerships.level.monthly_usd, kinds[-1]
    is_linked = option.has_core_room or has_new_top_hall(option)
    fewest = ceil_div(design.racks, max((fill.racks for fill in plain.fills), default=design.racks))
    pads = min(len(layout.pads), is_linked + min(most, fewest + SPARE_PADS))
    works = SiteWorks(option, site_network(option, layout, 0 if is_linked else None), pads)

    def own_usd(pad: int | None) -> float:
        return sum(monthly(one) for piece, one in works.pieces.items() if piece.users == (pad,) * (pad is not None))

    def placed(pad: int) -> Iterator[_Place]:
        if not (feeder_m := works.feeder_m(layout.pads[pad])):
            return
        kind, duct_m = (plain, _apart_m(option, layout.pads[0], layout.pads[pad])) if pad else (kinds[0][0], None)
        feeders = np.array([housing.feeders for housing in kind.housings.values()])
        usd = feeders * feeder_m * monthly(design.power.campus_feeder_per_m) + own_usd(pad)
        yield _Place(kind, duct_m if is_linked else None, usd + 2 * (duct_m or 0) * is_linked * monthly(works.trench_m))

    places = [place for pad in range(option.has_core_room, pads) for place in placed(pad)]
    if is_linked and layout.pads[pads:]:
        places.append(
            _Place(plain, min(_apart_m(option, layout.pads[0], pad) for pad in layout.pads[pads:]), 0, most, False)
        )
    elif layout.pads[pads:] and not places:
        return None
    return own_usd(None) + option.has_core_room * own_usd(0), places


def _least(
    option: Option, places: Sequence[_Place], floors_usd: dict[Offers, ByFill], any_top: bool = False
) -> LeastSite:
    """Cables beyond their shortest are charged from the first month, so they count with the last period's halls."""
    design, site_data, months = option.cluster, option.site_data, option.periods[-1].present_months
    kinds = dict.fromkeys(place.offers for place in places)
    halls_usd = {kind: kind.monthly_usd(option, site_data.ownerships.least[-1], option.prices[-1]) for kind in kinds}

    def least_usd(amounts: Iterator[ByFill]) -> float:
        rooms = (Room(one.offers, own, one.most, one.must_be_used) for one, own in zip(places, amounts, strict=True))
        return float(least_sums(design, rooms)[-1, -1])

    works_usd = 0.0
    if any(np.any(one.works_usd) for one in places):
        works_usd = least_usd(one.works_usd + np.zeros(len(one.offers.fills)) for one in places)
    all_usd = least_usd(
        months * (halls_usd[one.offers] + one.works_usd)
        + site_data.layout_share * _cables_usd(option, one, floors_usd.get(one.offers, 0))
        for one in places
    )
    if math.isinf(all_usd):  # the halls are refused for reasons that are worth telling, once they are placed
        return LeastSite(0, 0)
    return LeastSite(works_usd, max(0, all_usd - months * (hall_costs(option, -1, any_top).finished_usd + works_usd)))


def _cables_usd(option: Option, place: _Place, floors_usd: ByFill | float) -> ByFill:
    """Over the shortest. Links to a top tier in another building pass a duct."""
    design, kind = option.cluster, place.offers
    if option.shares_spines:
        leaves = [
            sum(len(pod.leaf_homes) * count for pod, count in design.pods_of(one.racks).items()) for one in kind.fills
        ]
        links, indoors_usd = np.array(leaves) * design.shape.leaf_uplinks, np.zeros(len(leaves))
    else:
        links, indoors_usd = (
            design.shape.core_links(1) * kind.spine_groups,
            design.least_floor_usd[kind.last_pods, kind.pods],
        )
    if place.duct_m is None:
        return np.maximum(indoors_usd, floors_usd)
    link_usd = np.minimum(design.ducted_link_usd(place.duct_m), 1e12) - design.shortest_link_usd
    return np.maximum(indoors_usd, floors_usd) + links * link_usd


def _is_plain(option: Option) -> bool:
    """All its halls are new, and take the pads in order."""
    named = (one for one in (*option.study.pins, *option.study.forbids) if one.hall and one.site == option.site.name)
    return option.site.build_halls and not (option.site.halls or any(named))


def _block_away_m(kind: Offers) -> ByFill:
    envelopes = np.array([housing.block.envelope for housing in kind.housings.values()]).reshape(-1, 3)
    return np.maximum(0, (envelopes * [1, 2, 2]).min(axis=1) - _entry_gap_m(kind))


def _apart_m(option: Option, one: Plot, other: Plot) -> float:
    """Between their duct ends, along the lattice."""
    middles_m = float(np.abs(one.tile_point(0, 0) - other.tile_point(0, 0)).sum()) * one.tiles.size_m
    return max(0, middles_m - _entry_gap_m(offered_kinds(option)[0][0]))


def _entry_gap_m(kind: Offers) -> float:
    """The most that a duct gains by entering beside the middle of each wall."""
    return kind.design.lane_size.rules.entry_gap_m * (1 + WIDEST_ENTRY_GAPS) / 2
