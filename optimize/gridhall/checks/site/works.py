"""The fence, pond, offices, parking and open land that a campus needs, and its noise at the boundary."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import shapely

from gridhall.checks.faults import differs, figure
from gridhall.checks.rows import compute_racks, servers_kw
from gridhall.checks.site.drawn import DrawnSite, shapes, shrunk, site_faults, title
from gridhall.plan.result import Fault, Plan

RULES = ("site-works", "noise")
SLACK_M2 = 0.5
SLACK_DBA = 0.1
LISTENERS_APART_M, MOST_LISTENERS = 2, 2000


def faults(plan: Plan) -> Iterator[Fault]:
    return site_faults(
        plan, {"site-works": lambda drawn: chain(_fence_faults(drawn), _area_faults(drawn)), "noise": _noise_faults}
    )


def _fence_faults(drawn: DrawnSite) -> Iterator[str]:
    fence = drawn.union("fence")
    if (inside := shapely.build_area(fence)).is_empty:
        yield "land.csv has no closed fence"
        return
    if not drawn.site.parcel.buffer(0.01).covers(fence):
        yield "the fence leaves the parcel"
    for row in drawn.works[~shapely.covers(inside, shrunk(shapes(drawn.works)))].itertuples():
        yield f"{title(row.use, row.name)} is not inside the fence"


def _area_faults(drawn: DrawnSite) -> Iterator[str]:
    plan, rules, buildings = drawn.plan, drawn.rules, drawn.new_buildings
    sealed_m2 = shapely.area(shapes(drawn.works)).sum() + drawn.union("road").area
    wanted = {
        "the pond": (drawn.union("stormwater").area, rules.pond_share * sealed_m2),
        "reserved land": (drawn.union("reserved").area, drawn.site.reserved_ha * 10_000),
    }
    if not drawn.site.halls:  # buildings that stand have their own
        it_mw = servers_kw(plan).sum() / 1000
        offices_m2 = shapely.area(shapes(buildings[buildings["name"] == "offices"])).sum()
        wanted["the offices"] = offices_m2, rules.office_m2 + rules.office_m2_per_it_mw * it_mw
        wanted["the parking"] = drawn.union("parking").area, rules.parking_m2 + rules.parking_m2_per_it_mw * it_mw
    halls = plan.tables["halls"]
    later = halls[(halls["kind"] == "new") & (halls["live"] > compute_racks(plan)["live"].min())]
    if later_m2 := min((drawn.building(hall).area for hall in later["hall"]), default=0):
        wanted["laydown for later halls"] = drawn.union("laydown").area, rules.laydown_share * later_m2
    for what, (area_m2, least_m2) in wanted.items():
        if area_m2 < least_m2 - SLACK_M2:
            yield f"land.csv has {area_m2:,.0f} m2 for {what}; the plan needs {least_m2:,.0f} m2"


def loudest_dba(drawn: DrawnSite) -> float | None:
    """Each machine's sound spreads over a half sphere, and the air takes some of it."""
    loud, boundary = drawn.machines[drawn.machines["sound_dba"] > 0], drawn.site.parcel.boundary
    if loud.empty:
        return None
    points = shapely.get_coordinates(boundary.segmentize(max(LISTENERS_APART_M, boundary.length / MOST_LISTENERS)))
    away_m = np.hypot(*(points[:, axis, None] - loud[name].to_numpy(float) for axis, name in enumerate(("x_m", "y_m"))))
    away_m = away_m.clip(1)
    dba = loud["sound_dba"].to_numpy(float) - 10 * np.log10(2 * np.pi * away_m**2)
    dba -= drawn.rules.air_dba_per_km * away_m / 1000
    return float(10 * np.log10((10 ** (dba / 10)).sum(axis=1).max()))


def _noise_faults(drawn: DrawnSite) -> Iterator[str]:
    if (most_dba := drawn.site.max_noise_dba) is not None and (dba := loudest_dba(drawn) or 0) > most_dba + SLACK_DBA:
        yield f"the machines make {dba:.1f} dBA at the boundary; max_noise_dba is {most_dba:g}"


def figure_faults(drawn: DrawnSite) -> Iterator[str]:
    """For the rule `summary`. Developed land is the pond, and all that the roads cover or enclose."""
    enclosed = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(drawn.union("road"))))
    true = {
        "building_m2": (shapely.area(shapes(drawn.rows("building"))).sum(), SLACK_M2),
        "developed_ha": (shapely.union_all([*enclosed, drawn.union("stormwater")]).area / 10_000, 1e-4),
        "noise_dba": (loudest_dba(drawn), SLACK_DBA),
    }
    for key, (value, slack) in true.items():
        if differs(stated := getattr(drawn.plan.campus, key), value, slack):
            yield f"plan.json has {key} = {figure(stated)}; by the tables it is {figure(value)}"
