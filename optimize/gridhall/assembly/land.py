"""land.csv: what stands on the parcel, each with the month in which it is first used."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from string import ascii_uppercase

import numpy as np
import pandas as pd
import shapely
from scipy import ndimage, optimize

from gridhall.assembly.places import standing_halls
from gridhall.assembly.site import BuiltBlock, BuiltSite
from gridhall.design.places import HallPlace
from gridhall.design.site_brief import offices
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.site import heard, listeners
from gridhall.geometry.site.block import Block
from gridhall.geometry.site.machines import Box
from gridhall.geometry.site.open_land import open_area
from gridhall.geometry.site.plots import Plot
from gridhall.plan.columns import COLUMNS
from gridhall.study.halls import placed
from gridhall.study.months import month_text

Feature = tuple[str, str, shapely.Geometry, int | None]  # its use, name, shape and month
WALL_M = 0.5  # listed halls that are closer than twice this share their building


def land_table(site: BuiltSite) -> pd.DataFrame:
    own, features = site.decisions.option.site, list(_parcel(site))
    standing = shapely.union_all([hall.footprint.buffer(WALL_M, join_style="mitre") for hall in own.halls])
    features += [("building", "existing", part, None) for part in shapely.get_parts(standing)]
    features += [feature for one in site.clusters for block in one.blocks for feature in _block(one, block)]
    features += [*map(_roads, site.parts), *_shared(site), *chain(*map(_yards, site.clusters)), *_open_land(site)]
    return _table(site, features)


def leased_land_table(site: BuiltSite) -> pd.DataFrame:
    """Of a colo. It shows only where the tenant's halls and ducts are."""
    features = list(_parcel(site))
    for cluster in site.clusters:
        live = {hall.place.name: hall.live for hall in cluster.halls}
        for place, _ in standing_halls(cluster.decisions, cluster.halls):
            features.append(("hall", place.name, place.outline, live.get(place.name, cluster.opened)))
            features += [("duct", place.name, duct, cluster.opened) for duct in place.ducts]
    return _table(site, features)


def _parcel(site: BuiltSite) -> Iterator[Feature]:
    own = site.decisions.option.site
    yield "parcel", "assumed square" if own.parcel_is_assumed else "", own.parcel, None
    if not own.exclusions.is_empty:
        yield "exclusion", "", own.exclusions, None


def duct_table(cluster: BuiltSite) -> pd.DataFrame:
    """The rows of land.csv that one cluster's cables follow."""
    return _table(
        cluster, [("duct", hall.place.name, duct, None) for hall in cluster.halls for duct in hall.place.ducts]
    )


def _table(site: BuiltSite, features: Sequence[Feature]) -> pd.DataFrame:
    rows = (
        {
            "site": site.decisions.option.site.name,
            "use": use,
            "name": name,
            "area_m2": shape.area,
            "wkt": shapely.to_wkt(shape, rounding_precision=6),
            "live": "" if live is None else month_text(live),
        }
        for use, name, shape, live in features
    )
    return pd.DataFrame(rows, columns=list(COLUMNS["land"]))


def site_figures(site: BuiltSite, land: pd.DataFrame, equipment: pd.DataFrame) -> dict[str, float | None]:
    """For plan.json. Developed land is the pond, and all that the roads cover or enclose."""
    works, loud = site.works, equipment[equipment["sound_dba"] > 0]
    road, pond = (shapely.from_wkt(land.loc[land["use"] == use, "wkt"]) for use in ("road", "stormwater"))
    road = shapely.union_all(road)
    developed_m2 = shapely.union_all([*(shapely.Polygon(one.exterior) for one in shapely.get_parts(road)), *pond]).area
    loudest = heard(works.rules, listeners(works.option.site.parcel), loud[["x_m", "y_m"]], loud["sound_dba"]).max()
    return {
        "building_m2": float(land.loc[land["use"] == "building", "area_m2"].sum()),
        "developed_ha": developed_m2 / 10_000,
        "noise_dba": round(10 * math.log10(loudest), 1) if loudest else None,
    }


def _on(plot: Plot, box: Box, from_m: float = 0) -> shapely.Geometry:
    return placed(shapely.box(*box), *plot.frame(from_m))


def _block(site: BuiltSite, built: BuiltBlock) -> Iterator[Feature]:
    place, live, buildings = built.place, built.live, site.decisions.buildings
    is_core = buildings.core_room and place == buildings.top_place
    yield "core-room" if is_core else "hall", place.name, place.outline, live
    for number, (block, plot) in enumerate(built.stands):
        yield from ((*one, live) for one in _on_its_plot(place, block, plot, ascii_uppercase[number:]))
    yield from (("duct", place.name, duct, site.opened) for duct in place.ducts)
    yield "feeder", place.name, site.works.net.feeder(*(plot for _, plot in built.stands)), site.opened


def _on_its_plot(
    place: HallPlace, block: Block, plot: Plot, letters: str
) -> Iterator[tuple[str, str, shapely.Geometry]]:
    name, verge_m = place.name, block.rules.verge_m
    walls = shapely.union_all([shapely.box(*box) for box in block.building], grid_size=1e-6).simplify(0)
    yield "building", name if place.is_new else f"{name} annex", placed(walls, *plot.frame(verge_m))
    yield from (("room", f"{name} {room}", _on(plot, box, verge_m)) for room, box in block.rooms(letters))
    yards = [_on(plot, block.strip(side, side.rooms_m, side.yard_m), verge_m) for side in block.sides if side.bays]
    yield "power", name, shapely.union_all(yards)
    if block.coolers[-1].runs:
        yield "cooling", name, _on(plot, block.cooler_yard, verge_m)


def _roads(part: BuiltSite) -> Feature:
    """A cluster of several has those that it adds to the campus's."""
    works = part.works
    services = ((plot, works.service_roads(block, plot)) for built in part.blocks for block, plot in built.stands)
    roads = [
        works.net.road_shape(part.users, not part.shared),
        *(_on(plot, box) for plot, boxes in services for box in boxes),
    ]
    shape = shapely.union_all(roads).buffer(1e-4, join_style="mitre").simplify(1e-3)
    return "road", f"cluster {part.name}" * bool(part.shared), shape, part.opened


def _shared(site: BuiltSite) -> Iterator[Feature]:
    works, opened, option = site.works, site.opened, site.decisions.option
    net, layout = works.net, works.net.layout
    assert layout.substation, "a layout without a substation is refused"
    yield "gate", "" if option.site.gate_lat is not None else "assumed", net.gate, opened
    yield "fence", "", site.fence, opened
    yield "substation", "", layout.substation.outline, opened
    yield "utility", "" if option.site.utility_lat is not None else "assumed", net.utility_line, opened
    if (plain := offices(option)) and layout.offices:
        building, parking = (_on(layout.offices, box) for box in plain.boxes(layout.offices.envelope))
        yield from (("building", "offices", building, opened), ("parking", "", parking, opened))


def _yards(cluster: BuiltSite) -> Iterator[Feature]:
    net, prefix = cluster.works.net, cluster.decisions.option.site_data.cluster_prefix
    for use, pads in cluster.yards.items():
        for number, plot in enumerate((net.layout.pads[pad] for pad in pads), 1):
            name = f"{prefix}{use} {number}"
            yield from ((use, name, plot.outline, cluster.opened), ("feeder", name, net.feeder(plot), cluster.opened))


def _open_land(site: BuiltSite) -> Iterator[Feature]:
    """The pond and reserved land always have room, by the model's row on land. Laydown takes what is left."""
    works, tiles = site.works, site.works.net.layout.tiles
    roads, plots = np.logical_or.reduce([part.works.net.taken(part.users) for part in site.parts])
    blocks, left = [one for part in site.clusters for one in part.blocks], tiles.free & ~roads & ~plots
    left &= ~tiles.under(works.net.drive)
    ducts = [duct for block in blocks for duct in block.place.ducts]
    unlined = ~tiles.under(shapely.union_all([site.fence, works.net.utility_line, *ducts]))
    apart = ~ndimage.binary_dilation(roads | plots, iterations=tiles.span(5)) & unlined
    ponds_m2 = defaultdict[int, float](float)  # a cluster that opens later digs its own
    for part in site.parts:
        ponds_m2[part.opened] += sum(map(part.works.pond_m2, part.pieces))
    later = [block for block in blocks if block.live > site.opened and block.place.is_new]
    wanted = [
        *(("stormwater", area_m2, live) for live, area_m2 in ponds_m2.items()),
        ("reserved", site.decisions.option.site.reserved_ha * 10_000, site.opened),
        ("laydown", works.rules.laydown_share * later[0].plot.area_m2 if later else 0, site.opened),
    ]
    for use, area_m2, live in wanted:
        count = ceil_div(area_m2, tiles.size_m**2)
        last = max(later, key=lambda block: block.live).plot if use == "laydown" and later else None
        beside = tiles.under(last.outline) if last else roads
        mask = open_area(left, unlined if last else apart, beside, count, must=not last)
        left = left & ~mask
        if mask.any():
            yield use, "", _trimmed(tiles.outline(mask), area_m2, tiles.size_m), live
        elif last:  # with no other room, phases are built from the plot of the last one
            yield use, "", last.outline, live


def _trimmed(shape: shapely.Geometry, area_m2: float, most_m: float) -> shapely.Geometry:
    """From whole tiles to the area that is wanted, and paid for."""

    def inset(by_m: float) -> shapely.Geometry:
        return shape.buffer(-by_m, join_style="mitre")

    if not inset(most_m).area < area_m2 < shape.area:
        return shape
    return inset(optimize.brentq(lambda by_m: inset(by_m).area - area_m2, 0, most_m, xtol=1e-8))
