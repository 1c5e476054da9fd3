"""A hall that is offered by its area alone, and a colo that is offered without land or feeds."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import shapely

from gridhall.equipment.campus import FloorRules
from gridhall.study.exits import rectangle_exits
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.halls import ListedHall

LENGTH_OVER_WIDTH = 1.5
APART_M = 30  # between halls, and round a colo's: room for a road and the ducts beside it
LANDLORD = "landlord"


def rectangle(area_m2: float, rules: FloorRules) -> dict[str, Any]:
    """The shapes of a clear span of that area, with a corner at its origin."""
    width_m = round(math.sqrt(area_m2 / LENGTH_OVER_WIDTH), 1)
    length_m = area_m2 / width_m
    doors = rectangle_exits(length_m, width_m, rules)
    return {"outline": shapely.box(0, 0, length_m, width_m), "doors": doors, "outline_is_assumed": True}


def set_apart(halls: Sequence[ListedHall], unplaced: Collection[str]) -> list[ListedHall]:
    """Stands the unplaced halls in a row, by name from south to north: beyond the others, or about the middle."""
    boxes = {hall.name: hall.footprint.bounds for hall in halls if hall.name in unplaced}
    others = shapely.GeometryCollection([hall.footprint for hall in halls if hall.name not in unplaced])
    if others.is_empty:
        x_m, y_m = 0.0, (APART_M - sum(north - south + APART_M for _, south, _, north in boxes.values())) / 2
    else:
        x_m, y_m = others.centroid.x, others.bounds[3] + APART_M
    places = {}
    for name, (west, south, east, north) in sorted(boxes.items()):
        places[name] = {"x_m": round(x_m - (west + east) / 2, 1), "y_m": round(y_m - south, 1)}
        y_m += north - south + APART_M
    return [hall.model_copy(update=places.get(hall.name)) for hall in halls]


def grounds(halls: Sequence[ListedHall]) -> shapely.Polygon:
    """A parcel that just holds a colo's halls."""
    west, south, east, north = shapely.total_bounds([hall.footprint for hall in halls])
    return shapely.box(west - APART_M, south - APART_M, east + APART_M, north + APART_M)


def landlord_feed(start: int) -> Feed:
    """A colo is held to its halls' own limits."""
    return Feed(name=LANDLORD, steps=(FeedStep(total_mw=None, ready=start),))
