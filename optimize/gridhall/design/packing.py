"""Sizes an option's pads and annexes for the fullest halls that its parcel has room for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from gridhall.caches import Alike, cached
from gridhall.design.blocks import annexes, core_housing
from gridhall.design.fills import Fill, Hall
from gridhall.design.halls import has_new_top_hall, listed_hall, new_hall
from gridhall.design.offers import bare_fills, offers
from gridhall.design.option import Option
from gridhall.design.site_works import laid_out, plot_for, yard_pad
from gridhall.engineering.fabric.sizing import ceil_div
from gridhall.engineering.loads import Load
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.layout import Shapes, SiteLayout

SHRINK = 0.7  # each further try is for so much of the racks


@dataclass(frozen=True)
class Packing:
    layout: SiteLayout | None  # none where nothing is buildable
    most_racks: float  # in a new hall


def pack(option: Option) -> Packing:
    """The first try that has a plot for all, or else the one for the fullest halls."""
    return _pack(Alike(option, option.outline))


@cached(256)
def _pack(asked: Alike[Option]) -> Packing:
    option, first = asked.value, None
    for most_racks, pad, pads in _pad_sizes(option):
        for is_last, sizes in _annex_sizes(option):
            packing = Packing(layout := laid_out(option, pad, pads, sizes), most_racks)
            if not layout or (
                not layout.lacks and len(layout.pads) >= pads and (is_last or not any(layout.annex_ranks))
            ):
                return packing
        first = first or packing
    assert first, "there is always one try"
    return first


def _unlimited(hall: Hall) -> Hall:
    """Plots that are sized by floor and frontage alone stay as they are when a limit is eased."""
    return replace(hall, spare_it_kw=math.inf, floor_kpa=math.inf)


def _pad_sizes(option: Option) -> Iterator[tuple[float, Envelope, int]]:
    """The most racks in a new hall, its pad, and the number of pads that the cluster then needs."""
    design, study, least = option.cluster, option.study, yard_pad(option)
    hall = new_hall(option)
    hall = hall if hall.sizes_m else _unlimited(hall)
    kinds = [hall, *[replace(hall, holds_top=True)] * has_new_top_hall(option)] * option.site.build_halls
    housed = [(fill.racks, one.block.envelope) for kind in kinds for fill, one in offers(option, kind).housings.items()]
    always = [core_housing(option).block.envelope] * option.has_core_room
    floors = (bare_fills(option, _unlimited(listed_hall(option, one))) for one in option.site.halls)
    listed = sum(fills[-1].racks for fills in floors if fills)
    if not (counts := sorted({racks for racks, _ in housed if racks}, reverse=True)):
        side_m = study.catalog.site_rules[STANDARD].yard_m
        yield 0, plot_for(option, [least, *always, Envelope(side_m, side_m / 2, side_m / 2)]), option.has_core_room
    while counts:
        own = [envelope for racks, envelope in housed if racks <= counts[0]]
        pads = ceil_div(max(0, design.racks - listed), counts[0])
        pad = plot_for(option, [least, *always, *own], study.hall.yard_width_m)
        yield counts[0], pad, max(pads, has_new_top_hall(option)) + option.has_core_room
        counts = [
            racks
            for racks in counts
            if racks <= SHRINK * counts[0] and racks * option.most_halls >= design.racks - listed
        ]


def _annex_sizes(option: Option) -> Iterator[tuple[bool, dict[str, list[Shapes]]]]:
    """For as many racks as each floor holds; then for as many as its limits allow, and ever fewer."""
    halls = {hall.name: listed_hall(option, hall) for hall in option.site.halls}
    if halls:
        yield False, {name: list(islice(_shrinking(option, _unlimited(hall)), 1)) for name, hall in halls.items()}
    yield True, {name: list(_shrinking(option, hall)) for name, hall in halls.items()}


def _shrinking(option: Option, hall: Hall) -> Iterator[Shapes]:
    fills: list[Fill | None] = [*bare_fills(option, hall)]
    fills = [None] * bool(hall.installed.it_kw) + fills
    shapes = [
        [
            one.block.envelope
            for one in annexes(option.campus, hall, fill.groups if fill else (), fill.load if fill else Load())
        ]
        for fill in fills
    ]
    while shapes:
        yield tuple(plot_for(option, own) for own in zip(*shapes, strict=True))
        shapes = shapes[: int(SHRINK * len(shapes))]
