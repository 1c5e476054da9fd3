"""bom.csv buys what the other tables use, at the catalogue's or the study's price, by the month of first use."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import TOLERANCE_SHARE, Numbers, differs, first_faults
from gridhall.checks.layout.equipment import SWITCH_KINDS, management_switches, rack_fitting
from gridhall.checks.money.lines import is_markup, line_costs_usd
from gridhall.checks.power.plant_units import BomNeed, plant_needs
from gridhall.checks.scope import clusters_of
from gridhall.checks.site.drawn import drawn_site
from gridhall.checks.site.quantities import copper_faults, works_needs
from gridhall.engineering.fabric.cables import DUCT_PANELS, FRAME_ITEM, carriers, through_ducts
from gridhall.engineering.fabric.routes import positions
from gridhall.engineering.money.lead_times import LANDLORDS
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.editions import BLOCKS_AND_ROADS, CABLES_COME_WITH_THEIR_RACKS, SPARE_LINK, WHOLE_COST_IS_BILLED
from gridhall.plan.result import Fault, Plan

RULES = ("bill",)
ROUNDING = 1e-5  # of a quantity that a table states to a few digits


def faults(plan: Plan) -> Iterator[Fault]:
    calendar = Calendar(plan)
    sources = (_site_needs, _markup_needs)
    needs = [need for source in sources for need in source(plan, calendar)]
    for own in clusters_of(plan):
        needs += [*_rack_needs(own, calendar), *_cable_needs(own, calendar)]
    copper: Iterator[str] = iter(())
    if plan.site.is_colo:
        needs = [need for need in needs if need.asset not in LANDLORDS]
    else:
        needs += plant_needs(plan)
        if plan.summary.edition >= BLOCKS_AND_ROADS:
            needs += works_needs(drawn := drawn_site(plan), calendar)
            copper = copper_faults(drawn)
    yield from first_faults(
        "bill", chain(_cover_faults(plan, calendar, needs), copper, _spare_faults(plan), _sum_faults(plan))
    )


def _cover_faults(plan: Plan, calendar: Calendar, needs: list[BomNeed]) -> Iterator[str]:
    bom = plan.tables["bom"]
    live, quantity, unit_usd = np.asarray(bom["live"], str), bom["quantity"].to_numpy(), bom["unit_usd"].to_numpy()
    rows_of = bom.groupby(["asset", "item"]).indices
    totals: dict[tuple[str, str, float], Numbers] = {}
    for need in needs:
        key = need.asset, need.item, need.unit_usd
        totals[key] = totals.get(key, 0) + need.quantity
    for (asset, item, usd), needed in totals.items():
        named = rows_of.get((asset, item), np.empty(0, int))
        rows = named[~differs(unit_usd[named], usd, share=TOLERANCE_SHARE)]
        bought = calendar.total(live[rows], quantity[rows])
        for at, month in calendar.onsets(bought < needed * (1 - ROUNDING) - 1e-6)[:1]:
            other = min(set(named) - set(rows), default=None)
            hint = "" if other is None else f" (row {other + 2} has it at ${unit_usd[other]:,.2f})"
            yield (
                f"by {month} the plan needs {needed[at]:,.6g} of {item!r} ({asset}) at ${usd:,.2f}; "
                f"bom.csv buys {bought[at]:,.6g}{hint}"
            )


def _site_needs(plan: Plan, calendar: Calendar) -> Iterator[BomNeed]:
    site, halls, building = plan.site, plan.tables["halls"], plan.study.catalog.buildings[STANDARD]
    yield BomNeed("land", "the whole parcel", site.land_usd_per_ha, calendar.total(calendar.months[:1], site.land_ha))
    fibre_km = calendar.total([halls["live"].min()], site.fibre_km)
    yield BomNeed("connection", "fibre to the nearest route", building.fibre_usd_per_km, fibre_km)
    land = plan.tables["land"]
    gross_m2 = land[land["use"] == "building"].groupby("name")["area_m2"].sum()
    shells_m2 = halls["area_m2"] if plan.summary.edition < BLOCKS_AND_ROADS else halls["hall"].map(gross_m2).fillna(0)
    for kind, title in (("new", "hall"), ("core-room", "core room")):
        area_m2 = calendar.total(halls["live"], shells_m2 * (halls["kind"] == kind))
        yield BomNeed("building", f"{title} shell", building.shell_usd_per_m2, area_m2)
    for step in plan.tables["supply"].itertuples():
        size = f"{step.total_mw:g} MW" if np.isfinite(step.total_mw) else "unlimited"
        yield BomNeed("connection", f"feed {step.feed}, {size}", step.connection_usd, calendar.total([step.live]))


def _rack_needs(plan: Plan, calendar: Calendar) -> Iterator[BomNeed]:
    catalog, racks = plan.study.catalog, plan.tables["racks"]
    racks = racks[racks["kind"] != "installed"]
    building, floor, live = catalog.buildings[STANDARD], catalog.floor[STANDARD], racks["live"]
    area_m2 = calendar.total(live, racks["width_m"] * (racks["depth_m"] + (floor.cold_aisle_m + floor.hot_aisle_m) / 2))
    fit_out, works = "containment and trays", "earthworks, utilities and yard foundations"
    if plan.summary.edition < WHOLE_COST_IS_BILLED:
        fit_out, works = "containment, trays and fire protection", "site works, plant rooms and offices"
    yield BomNeed("building", fit_out, building.fit_out_usd_per_m2, area_m2)
    it_kw = calendar.total(live, racks["rated_kw"] * (racks["kind"] != "cdu"))
    yield BomNeed("building", works, building.works_usd_per_it_kw, it_kw)
    for (kind, model), rows in racks.groupby(["kind", "model"]):
        yield from _kind_needs(plan, calendar, kind, model, rows)


def _kind_needs(plan: Plan, calendar: Calendar, kind: str, model: str, rows: pd.DataFrame) -> Iterator[BomNeed]:
    """A model that the catalogue lacks has no price; the rule `equipment` refuses it."""
    catalog = plan.study.catalog
    racks, devices = calendar.total(rows["live"]), calendar.total(rows["live"], rows["devices"])
    cabinet_usd = catalog.cabinets[STANDARD].price_usd
    if kind == "compute" and model in catalog.racks:
        yield BomNeed("compute", model, catalog.racks[model].price_usd, racks)
        leaf, leaves = plan.campus.switch, calendar.total(rows["live"], rows["leaves"])
        yield BomNeed("network", f"{leaf} leaf switch", catalog.switches[leaf].price_usd, leaves)
        if fitting := rack_fitting(plan):
            title = fitting.title or str(catalog.cooling[plan.campus.cooling].fitting)
            yield BomNeed("cooling", title, fitting.price_usd, racks)
        piped = calendar.total(rows["live"], rows["liquid_kw"] > 0)
        yield BomNeed("cooling", "Coolant pipework", catalog.cooling_rules[STANDARD].rack_pipework_usd, piped)
    elif kind == "cdu" and model in catalog.cdus:
        yield BomNeed("cooling", catalog.cdus[model].title or model, catalog.cdus[model].price_usd, racks)
    elif kind == "storage" and model in catalog.appliances:
        yield BomNeed("storage", catalog.appliances[model].title or model, catalog.appliances[model].price_usd, devices)
        yield BomNeed("storage", "Cabinet, storage", cabinet_usd, racks)
    elif kind in SWITCH_KINDS and model in catalog.switches:
        yield BomNeed("network", f"{model} {kind} switch", catalog.switches[model].price_usd, devices)
        yield BomNeed("network", "switch cabinet", cabinet_usd, racks)
    elif kind == "frontend" and model in catalog.switches:
        switch, management = catalog.switches[model], catalog.management[STANDARD]
        extras = [management_switches(catalog, model, row.devices, row.rated_kw) for row in rows.itertuples()]
        yield BomNeed("network", f"Front-end switch: {switch.title or model}", switch.price_usd, devices)
        yield BomNeed("network", management.title, management.price_usd, calendar.total(rows["live"], extras))
        yield BomNeed("network", "Cabinet, frontend", cabinet_usd, racks)


def _cable_needs(plan: Plan, calendar: Calendar) -> Iterator[BomNeed]:
    """A cable is needed with the later of its two racks, and all the trays of trays.csv with the last cable."""
    media, cables, racks = plan.study.catalog.media, plan.tables["cables"], plan.tables["racks"]
    first = np.searchsorted(calendar.months, np.asarray(racks["live"], str))
    first *= plan.summary.edition >= CABLES_COME_WITH_THEIR_RACKS
    month = np.maximum(*(first[positions(pd.Index(racks["rack"]), cables[end])] for end in ("from_rack", "to_rack")))
    links = cables["links"].to_numpy(float)

    def needed(rows: np.ndarray) -> Numbers:
        return np.bincount(month[rows], links[rows], len(calendar.months) + 1)[:-1].cumsum()

    for (tier, name, length_m), rows in cables.groupby(["tier", "medium", "length_m"]).indices.items():
        if name in media:
            item, usd = f"{tier} link, {name}, {length_m:g} m", media[name].link_usd + media[name].usd_per_m * length_m
            yield BomNeed("cabling", item, usd, needed(rows))
    frames = DUCT_PANELS * needed(through_ducts(cables))
    yield BomNeed("cabling", FRAME_ITEM, plan.study.catalog.pathways[STANDARD].frame_usd, frames)
    runs, last = plan.tables["trays"], calendar.months[min(month.max(), len(calendar.months) - 1)]
    for kind, carrier in carriers(plan.study.catalog).items():
        further_m = ((runs["trays"] - 1) * runs["length_m"])[runs["kind"] == kind].sum()
        yield BomNeed("cabling", carrier.item, carrier.usd_per_m, calendar.total([last], further_m))


def _markup_needs(plan: Plan, calendar: Calendar) -> Iterator[BomNeed]:
    """Each is bought by the dollar of direct cost."""
    for asset, lines in plan.tables["bom"][~is_markup(plan)].groupby("asset"):
        direct_usd = calendar.total(lines["live"], lines["quantity"] * lines["unit_usd"])
        for item, markup in plan.study.catalog.markups_on(asset):
            yield BomNeed(asset, item, markup.share, direct_usd * (markup.share > 0))


def _spare_faults(plan: Plan) -> Iterator[str]:
    """In an older plan, the last pod is cabled as if it were full."""
    if plan.summary.edition >= CABLES_COME_WITH_THEIR_RACKS:
        return
    bom, racks, cables = (plan.tables[name] for name in ("bom", "racks", "cables"))
    bought = 0.0
    for row, line in enumerate(bom.itertuples(), 2):
        if line.asset == "cabling" and (spare := SPARE_LINK.fullmatch(line.item)):
            medium = plan.study.catalog.media.get(spare[1])
            if medium is None or differs(line.unit_usd, medium.link_usd + medium.usd_per_m * float(spare[2])):
                yield f"bom.csv, row {row}: ${line.unit_usd:,.2f} is not the catalogue's price of {line.item!r}"
            bought += line.quantity
    filled = racks.loc[racks["kind"] == "compute", "pod"].value_counts()
    if len(filled):
        empty = (filled.max() - filled).sum()
        needed = empty * cables.loc[cables["tier"] == "node-leaf", "links"].sum() / filled.sum()
        if bought < needed - 1e-6:
            yield f"{empty} empty places in pods need {needed:,.0f} spare links; bom.csv buys {bought:,.0f}"


def _sum_faults(plan: Plan) -> Iterator[str]:
    bom = plan.tables["bom"]
    for column, true_usd in zip(("cost_usd", "sales_tax_usd"), line_costs_usd(plan), strict=True):
        for row in np.flatnonzero(differs(bom[column], true_usd, 0.01, TOLERANCE_SHARE)):
            yield f"bom.csv, row {row + 2}, {column}: its quantity and price come to ${true_usd[row]:,.2f}"
