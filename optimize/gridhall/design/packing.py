"""Sizes an option's pads and annexes for the fullest halls that its parcel has room for."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gridhall.caches import Alike, cached
from gridhall.design.blocks import annex, core_housing
from gridhall.design.fills import Hall
from gridhall.design.halls import has_new_top_hall, listed_hall, new_hall
from gridhall.design.offers import bare_fills, offers
from gridhall.design.option import Option
from gridhall.design.places import listed_place, placed_outline
from gridhall.design.site_brief import laid_out, plot_for, yard_pad
from gridhall.engineering.rounding import ceil_div
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.site.annex import AnnexBrief
from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.layout import SiteLayout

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
    roomy, needed = _annex_briefs(option, _unlimited), _annex_briefs(option, lambda hall: hall)
    for most_racks, pad, pads in _pad_sizes(option):
        for briefs in (roomy, needed):
            packing = Packing(layout := laid_out(option, pad, pads, briefs), most_racks)
            if not layout:
                return packing
            has_annexes = briefs == needed or _holds(layout, needed, sorted(one.name for one in option.site.halls))
            if has_annexes and not layout.lacks and len(layout.pads) >= pads:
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


def _annex_briefs(option: Option, eased: Callable[[Hall], Hall]) -> dict[str, AnnexBrief]:
    """For as many racks as each listed hall could take."""
    found, rules = {}, option.study.catalog.block_rules[STANDARD]
    for listed in option.site.halls:
        hall = eased(listed_hall(option, listed))
        fills = [*[None] * bool(hall.installed.it_kw), *bare_fills(option, hall)]
        if blocks := [annex(option.campus, hall, fill).block for fill in fills]:
            plot, bay_m = plot_for(option, [one.envelope for one in blocks]), max(one.bay_m for one in blocks)
            found[listed.name] = AnnexBrief(
                placed_outline(option.site, listed_place(listed)),
                rules.max_feeder_m,
                plot,
                min(plot_for(option, [one.envelope]).length_m for one in blocks),
                math.ceil(bay_m + 2 * rules.verge_m),
                math.ceil(max(one.generators_m for one in blocks[len(blocks) // 4 :])),  # short ones are deeper
            )
    return found


def _holds(layout: SiteLayout, briefs: Mapping[str, AnnexBrief], names: Sequence[str]) -> bool:
    each = zip(names, layout.annexes, strict=True)
    return not any(briefs[name].short_m(plots) for name, plots in each if name in briefs)
