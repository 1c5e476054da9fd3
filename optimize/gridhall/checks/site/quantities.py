"""For the rule `bill`: what the drawn site works, ducts and feeders come to."""

from collections.abc import Iterator

import numpy as np
import shapely

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import TOLERANCE_M
from gridhall.checks.power.plant_units import BomNeed
from gridhall.checks.rows import filled
from gridhall.checks.site.drawn import DrawnSite, shapes
from gridhall.equipment.catalog import STANDARD

ROUNDING = 1e-4  # of a drawn quantity


def works_needs(drawn: DrawnSite, calendar: Calendar) -> Iterator[BomNeed]:
    catalog, rules, buildings = drawn.plan.study.catalog, drawn.rules, drawn.new_buildings
    for item, rows, measure, usd in (
        ("roads", drawn.rows("road"), shapely.area, rules.road_usd_per_m2),
        ("stormwater pond", drawn.rows("stormwater"), shapely.area, rules.pond_usd_per_m2),
        ("parking", drawn.rows("parking"), shapely.area, rules.parking_usd_per_m2),
        ("offices", buildings[buildings["name"] == "offices"], shapely.area, rules.office_usd_per_m2),
        ("fence", drawn.rows("fence"), shapely.length, rules.fence_usd_per_m),
        ("trench with its first duct", drawn.rows("duct"), shapely.length, rules.trench_usd_per_m),
    ):
        yield BomNeed("building", item, usd, calendar.total(rows["live"], measure(shapes(rows)) * (1 - ROUNDING)))
    for hall in drawn.served_halls.keys() & drawn.listed_halls:  # an annex is drawn as it ends up
        whole = max(drawn.machines.loc[drawn.machines["serves"] == hall, "live"], default="")
        area_m2 = calendar.total([whole], drawn.building(hall).area * (1 - ROUNDING))
        yield BomNeed("building", "annex shell", catalog.buildings[STANDARD].shell_usd_per_m2, area_m2)
    feeders, power = drawn.rows("feeder"), drawn.plan.tables["power"]
    circuits = feeders["name"].map(power.loc[power["kind"] == "campus-feeder", "hall"].value_counts()).fillna(1)
    duct_m = calendar.total(feeders["live"], circuits * shapely.length(shapes(feeders)) * (1 - ROUNDING))
    usd = catalog.power_rules[STANDARD].campus_duct_usd_per_m
    yield BomNeed("power", "Campus feeder duct and insulation", usd, duct_m)


def copper_faults(drawn: DrawnSite) -> Iterator[str]:
    """The cable behind every device. Feeders take their drawn lengths, and the others the catalogue's."""
    plan, catalog = drawn.plan, drawn.plan.study.catalog
    conductor, rules, bom = catalog.conductors[STANDARD], catalog.protection_rules[STANDARD], plan.tables["bom"]
    devices = filled(plan, "protection", "element", "role", "kind", "count", "cable_runs", "cable_mm2")
    devices = devices[~devices["role"].isin(["rack-storage", "site-battery"])]  # a store's price has its own wiring
    hall = devices["element"].map(dict(plan.tables["power"][["element", "hall"]].to_numpy()))
    usual_m = {role: unit.cable_m or rules.shortest_feeder_m for role, unit in catalog.trip_units.items()}
    is_breaker = devices["kind"] == "breaker"
    run_m = (
        devices["role"]
        .replace({"mv-tie": "mv-incomer", "bypass": "main"})
        .map(usual_m)
        .fillna(0)
        .where(is_breaker, rules.dc_cable_m)
    )
    for role, drawn_m in (
        ("campus-feeder", {row.name: row.shape.length for row in drawn.rows("feeder").itertuples()}),
        ("busway", {name: max(_busway_feeder_m(drawn, name), rules.shortest_feeder_m) for name in drawn.served_halls}),
    ):
        run_m = run_m.mask(devices["role"] == role, hall.map(drawn_m).fillna(0))
    metres = devices["count"] * devices["cable_runs"] * np.where(is_breaker, 4, 2) * run_m
    needed_usd = (metres * (conductor.usd_per_m + conductor.usd_per_mm2_m * devices["cable_mm2"])).sum()
    lines = bom[(bom["asset"] == "power") & bom["item"].str.startswith(f"{conductor.title}, ")]
    if (bought_usd := (lines["quantity"] * lines["unit_usd"]).sum()) < needed_usd * (1 - ROUNDING):
        yield (
            f"with its feeders at their drawn lengths, the plan needs ${needed_usd:,.0f} of {conductor.title!r}; "
            f"bom.csv buys ${bought_usd:,.0f}"
        )


def _busway_feeder_m(drawn: DrawnSite, hall: str) -> float:
    """On average: from an electrical room to the hall, to its middle lane, a quarter along it, and up and down."""
    floor, rooms = drawn.halls.get(hall), shapes(drawn.rooms(hall, "electrical"))
    if floor is None or not len(rooms):
        return 0
    corners = shapely.get_coordinates(floor.minimum_rotated_rectangle)[:3]
    width_m, length_m = sorted(np.hypot(*np.diff(corners, axis=0).T))
    # A listed hall that is off its parcel has only its drawing's coordinates.
    to_hall_m = shapely.distance(rooms, floor).mean() * drawn.site.parcel.intersects(floor)
    return float(to_hall_m + width_m / 2 + length_m / 4 + drawn.block_rules.feeder_rise_m - TOLERANCE_M)
