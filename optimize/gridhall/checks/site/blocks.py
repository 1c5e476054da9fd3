"""Each hall has its building and rooms, with its generators and transformers along its own walls."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import shapely

from gridhall.checks.layout.rooms import touching
from gridhall.checks.site.drawn import SLACK_M, DrawnSite, shapes, shrunk, site_faults
from gridhall.engineering.site import is_placed
from gridhall.plan.result import Fault, Plan

RULES = ("frontage",)


def faults(plan: Plan) -> Iterator[Fault]:
    return site_faults(plan, {"frontage": _block_faults})


def _block_faults(drawn: DrawnSite) -> Iterator[str]:
    opens = drawn.plan.tables["halls"].set_index("hall")["live"]
    for hall, name in drawn.served_halls.items():
        rows, building = drawn.new_buildings[drawn.new_buildings["name"] == name], drawn.building(hall)
        if rows.empty:
            yield f"land.csv has no building {name!r}"
            continue
        if (month := rows["live"].max()) > opens[hall]:
            yield f"building {name} is ready in {month}, after hall {hall} opens in {opens[hall]}"
        is_new = hall not in drawn.listed_halls
        for kind in ("gallery", "electrical", *["dock"] * is_new):
            if (rooms := drawn.rooms(hall, kind)).empty:
                yield f"building {name} has no room for its {kind.replace('electrical', 'electrical plant')}"
            for room in rooms["name"][~shapely.covers(building, shrunk(shapes(rooms)))]:
                yield f"room {room} is not inside building {name}"
        if is_new and hall in drawn.halls:
            yield from _wall_faults(drawn, hall, building)
        if hall in drawn.halls and is_placed(drawn.site, drawn.halls[hall]):
            yield from _reach_faults(drawn, hall)
    rooms = drawn.rows("hall", "core-room", "room")
    inner, names = shrunk(shapes(rooms)), rooms["name"].to_numpy()
    yield from (f"{names[one]} overlaps room {names[other]}" for one, other in touching(inner, inner) if one < other)


def _wall_faults(drawn: DrawnSite, hall: str, building: shapely.Geometry) -> Iterator[str]:
    own = _sources(drawn, hall)
    if not building.covers(shrunk(drawn.halls[hall])):
        yield f"hall {hall} is not inside its building"
    others = shapes(drawn.rows("building", "road").query("name != @hall"))
    is_cut_off = shapely.intersects(shapely.shortest_line(shapes(own), building)[:, None], others).any(axis=1)
    # Straight out from a wall, a machine is nearer to it than to any corner.
    middles, corners = shapely.centroid(shapes(own)), shapely.extract_unique_points(building.simplify(SLACK_M))
    is_beyond = shapely.distance(middles, corners) <= shapely.distance(middles, building) + 1e-6
    for name in own["name"][is_cut_off | is_beyond]:
        yield f"{name} does not stand along a wall of building {hall}"


def _sources(drawn: DrawnSite, hall: str) -> pd.DataFrame:
    machines = drawn.machines
    return machines[(machines["serves"] == hall) & machines["kind"].isin(["generator", "transformer"])]


def _reach_faults(drawn: DrawnSite, hall: str) -> Iterator[str]:
    own, most_m = _sources(drawn, hall), drawn.block_rules.max_feeder_m
    away_m = shapely.distance(shapes(own), drawn.halls[hall])
    for at in np.flatnonzero(away_m > most_m + SLACK_M):
        yield f"{own['name'].iloc[at]} is {away_m[at]:,.1f} m from hall {hall}; max_feeder_m is {most_m:g}"
