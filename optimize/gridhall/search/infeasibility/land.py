"""What does not fit on a parcel, and by how much. Only a shortfall of area is a proof that no layout would do."""

import math

import shapely

from gridhall.design.option import Option
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.site.annex import AnnexBrief
from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.layout import SiteLayout


def _sides(plot: Envelope) -> tuple[float, float]:
    return plot.length_m, plot.above_m + plot.below_m


def plot_text(plot: Envelope) -> str:
    return "{:,.0f} by {:,.0f} m".format(*_sides(plot))


def no_land(option: Option, layout: SiteLayout | None, what: str = "", plot: Envelope | None = None) -> Unbuildable:
    """`what` found no plot; by default, the first thing that the layout lacks. It needs a pad, or else this plot."""
    site, have_ha = option.site, layout.tiles.area_m2 / 10_000 if layout else 0
    land = (
        f"{have_ha:,.2f} of its {site.land_ha:,.2f} ha of land are buildable, inside the {site.setback_m:g} m setback "
        "and clear of exclusions"
    )
    if site.gate_lat is not None and len(shapely.get_parts(site.parcel)) > 1:
        land += ", in the part that has the gate"
    if not layout:
        return Unbuildable("land", f"{land}, with no room for any building or plant")
    if layout.gate_is_blocked:
        message = f"no road of {layout.brief.road_m:g} m can reach the gate: a listed hall or a narrow place stops it"
        return Unbuildable("land", f"{message}; move gate_lat and gate_lon, or leave them blank")
    needs_ha = _needs_ha(option, layout)
    what, plot = (what, plot or layout.brief.pad) if what else _unplaced(layout)
    parts = ", ".join(f"{ha:,.2f} for {use}" for use, ha in needs_ha.items() if ha >= 0.005)
    if (short_ha := sum(needs_ha.values()) - have_ha) > 0:
        message = f"{land}, with no room for {what}: it is {short_ha:,.2f} ha short even without roads ({parts})"
        return Unbuildable("land", message, short_ha, "ha")
    left = layout.ground(len(layout.pads)).largest(plot)
    message = f"{land}, and no packing was found with room for {what} and its road{_misfit(plot, left)}"
    return Unbuildable("land", f"{message}; by area alone ({parts}) it may fit")


def _misfit(plot: Envelope, left: tuple[float, float] | None) -> str:
    if not left:
        return ": no plot with a road round it is left"
    short_m = max(wanted_m - left_m for wanted_m, left_m in zip(_sides(plot), left, strict=True))
    return f": the largest plot left is {left[0]:g} by {left[1]:g} m, {short_m:.1f} m too small" if short_m > 0 else ""


def _unplaced(layout: SiteLayout) -> tuple[str, Envelope]:
    brief, found = layout.brief, len(layout.pads)
    lost = [_least_plot(one) for one, plots in zip(brief.annexes, layout.annexes, strict=False) if one and not plots]
    if found < brief.wanted_pads:
        what, plot = f"more than {found} of {brief.wanted_pads} blocks" if found else "a block", brief.pad
    elif not layout.substation:
        what, plot = "a substation", brief.substation[0]
    elif brief.offices and not layout.offices:
        what, plot = "offices and parking", brief.offices[0]
    else:
        what, plot = ("a listed hall's plant,", lost[0]) if lost else ("another block", brief.pad)
    return f"{what} of {plot_text(plot)}", plot


def _least_plot(annex: AnnexBrief) -> Envelope:
    return annex.plot._replace(length_m=annex.least_m)


def _needs_ha(option: Option, layout: SiteLayout) -> dict[str, float]:
    brief = layout.brief
    annexes = [math.prod(_sides(_least_plot(one))) for one in brief.annexes if one]
    needs_m2 = {
        "blocks": brief.wanted_pads * math.prod(_sides(brief.pad)) or min(annexes, default=0),
        "the substation": math.prod(_sides(brief.substation[0])),
        "offices": sum(math.prod(_sides(one)) for one in brief.offices[:1]),
    }
    needs_m2["the pond"] = option.study.catalog.site_rules[STANDARD].pond_share * sum(needs_m2.values())
    return {use: m2 / 10_000 for use, m2 in needs_m2.items()} | {"reserved_ha": option.site.reserved_ha}
