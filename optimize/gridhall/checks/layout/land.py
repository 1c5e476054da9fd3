"""What stands on the parcel: inside the setback, clear of exclusions and of each other.

An older plan has yards in place of blocks, and they must be large enough for their plant.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd
import shapely

from gridhall.checks.faults import TOLERANCE_M, differs, first_faults, same_shape
from gridhall.checks.layout.rooms import DrawnRoom, in_site_frame, read_rooms, touching
from gridhall.checks.power.plant_units import plant_needs
from gridhall.checks.site.drawn import drawn_site
from gridhall.checks.site.ground import ground_faults
from gridhall.plan.columns import YARDS
from gridhall.plan.editions import BLOCKS_AND_ROADS
from gridhall.plan.result import Fault, Plan

RULES = ("land",)
TOLERANCE_M2 = 0.5


def faults(plan: Plan) -> Iterator[Fault]:
    land, rooms = plan.tables["land"], read_rooms(plan)
    land = land.assign(shape=shapely.from_wkt(land["wkt"].to_numpy(object)))
    if plan.summary.edition >= BLOCKS_AND_ROADS:
        yards, further = {}, iter(()) if plan.site.is_colo else ground_faults(drawn_site(plan))
    else:
        yards = {use: shapely.union_all(rows["shape"]) for use, rows in land.groupby("use") if use in YARDS}
        further = _yard_faults(plan, yards)
    messages = chain(_place_faults(plan, rooms, yards), further, _drawing_faults(plan, rooms, land))
    yield from first_faults("land", messages)


def _place_faults(plan: Plan, rooms: Sequence[DrawnRoom], yards: dict[str, shapely.Geometry]) -> Iterator[str]:
    site = plan.site
    new = {f"the {use} yard": shape for use, shape in yards.items()}
    for room in rooms:
        if room.listed is None:
            new[f"hall {room.name}"] = room.on_site(room.outline)
            if not site.build_halls:
                yield f"hall {room.name} is new, and {site.name} allows no new building (build_halls)"
        elif room.on_site(room.outline).hausdorff_distance(in_site_frame(room.outline, room.listed)) > TOLERANCE_M:
            yield f"halls.csv does not put hall {room.name} where the study has it"
    standing = {f"the listed hall {hall.name}": in_site_frame(hall.outline, hall) for hall in site.halls}
    shapes = shapely.buffer(np.array(list(new.values()), object), -TOLERANCE_M)
    names = [*new, *standing, "an exclusion"]
    for index in np.flatnonzero(~shapely.covers(site.parcel.buffer(-site.setback_m), shapes)):
        yield f"{names[index]} is not inside the parcel's setback of {site.setback_m:g} m"
    for one, other in touching(shapes, [*shapes, *standing.values(), site.exclusions]):
        if one < other:
            yield f"{names[one]} overlaps {names[other]}"


def _yard_faults(plan: Plan, yards: dict[str, shapely.Geometry]) -> Iterator[str]:
    needed_m2: dict[str, float] = defaultdict(float)
    for need in plant_needs(plan):
        needed_m2[need.yard] += need.unit_m2 * need.quantity[-1]
    for use in YARDS:
        area_m2 = yards[use].area if use in yards else 0
        if area_m2 < needed_m2[use] - TOLERANCE_M2:
            yield f"the {use} yard has {area_m2:,.0f} m2; its plant needs {needed_m2[use]:,.0f} m2"


def _drawing_faults(plan: Plan, rooms: Sequence[DrawnRoom], land: pd.DataFrame) -> Iterator[str]:
    for use, shape in (("parcel", plan.site.parcel), ("exclusion", plan.site.exclusions)):
        if not same_shape(shapely.union_all(land.loc[land["use"] == use, "shape"].to_numpy(object)), shape):
            yield f"the {use} in land.csv is not the study's"
    buildings = land[land["use"].isin(["hall", "core-room"])]
    drawn = {name: shapely.union_all(rows["shape"]) for name, rows in buildings.groupby("name")}
    for room in rooms:
        if not same_shape(drawn.pop(room.name, shapely.Polygon()), room.on_site(room.outline)):
            yield f"land.csv does not show hall {room.name} where halls.csv puts it"
    for name in drawn:
        yield f"land.csv shows a hall {name!r}, which halls.csv lacks"
    areas_m2 = shapely.area(land["shape"].to_numpy(object))
    for row in np.flatnonzero(differs(land["area_m2"], areas_m2, TOLERANCE_M2)):
        yield f"land.csv, row {row + 2}, area_m2: its shape has {areas_m2[row]:,.1f} m2"
