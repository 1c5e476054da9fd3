"""Why a hall cannot take a number of pods: the first rule that they break as the rules are put back one by one."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from gridhall.design.fills import Hall, hall_floor, switch_blocks
from gridhall.design.floors import FloorBook
from gridhall.design.hall_limits import no_space, over_limit, pods_text
from gridhall.design.option import Option
from gridhall.engineering.fabric.cables import CableStock
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.geometry.floor.entries import Ducted
from gridhall.geometry.floor.hubs import HubShape
from gridhall.geometry.floor.pod_cables import Stocks
from gridhall.geometry.floor.prices import Floor
from gridhall.geometry.floor.trunks import Way

CABLE_LIMITS = ("max_node_cable_m", "max_leaf_cable_m", "max_core_cable_m")
ENDLESS = CableStock(np.array([1e9]), np.array([""], object), np.array([1e9]), np.array([1.0]))


def hall_reason(option: Option, hall: Hall, racks: int, way: Way | None, book: FloorBook) -> Unbuildable:
    if reason := over_limit(option, hall, racks):
        return _way_reason(option, hall, racks, book) if reason.rule == "floor-space" and not hall.sizes_m else reason
    for x_m, y_m in hall.pinned:
        if not shapely.intersects_xy(hall.room.outline, x_m, y_m):
            return Unbuildable("pins", f"the pinned point ({x_m:g}, {y_m:g}) is outside {hall.title}, in its own frame")
    strict, pods = hall_floor(option, hall, racks, way), pods_text(option, racks)
    where = f"{'from' if isinstance(way, Ducted) else 'in'} {hall.title}"
    endless = Stocks(ENDLESS, ENDLESS, ENDLESS)
    lifted: dict[str, Any] = {"max_lane_pods": None, **dict.fromkeys(CABLE_LIMITS, math.inf), "stocks": endless}

    def fits(**changes: Any) -> bool:
        trial: Floor = replace(strict, pinned=(), forbidden=(), hub_point=None, **lifted | changes)
        return math.isfinite(book.bound_usd(trial, racks // option.cluster.pod_racks))

    if not fits():
        return _way_reason(option, hall, racks, book)
    for key in list(lifted):
        del lifted[key]
        if fits():
            continue
        if key == "max_lane_pods":
            return Unbuildable(
                "lane-power",
                f"{hall.title} has too few lanes for {pods} of {option.cluster.pod.it_kw / 1000:.2f} MW, "
                f"at {option.study.hall.max_lane_mw:g} MW a lane (hall.max_lane_mw)",
            )
        if key == "stocks":
            longest_m = strict.way_stock.length_m.max(initial=0)
            return Unbuildable("cable-reach", f"no cable reaches far enough {where}; the longest is {longest_m:g} m")
        limit_m = getattr(strict, key)
        enough_m = _least_whole_m(limit_m, key, fits)
        message = f"fabric.{key} is {limit_m:g} m, and it takes {enough_m} m to place {pods} there"
        return Unbuildable("cable-length", f"cables cannot reach {where}: {message}", enough_m - limit_m)
    hub = ", with its hub at ({:g}, {:g}) (hub_x_m, hub_y_m)".format(*hall.hub_point) if hall.hub_point else ""
    return Unbuildable("pins", f"no layout of {pods} in {hall.title} keeps the pinned and forbidden places{hub}")


def _way_reason(option: Option, hall: Hall, racks: int, book: FloorBook) -> Unbuildable:
    """There is no space, but there may be without the ways in and out. All switch racks count as one hub."""
    design, reason = option.cluster, no_space(option, hall, racks)
    size, rules, blocks = design.lane_size, design.lane_size.rules, list(switch_blocks(option, hall, racks))
    hub = HubShape(blocks[0].shape.width_mm if blocks else 1, sum(len(one.units) for one in blocks) or 1, ((0,),))
    last_pod = design.kinds_of_pod[design.last_pod] if design.last_pod and racks % design.pod_racks else None

    def fits(**eased: float) -> bool:
        lanes, stocks = replace(size, rules=rules.model_copy(update=eased)), Stocks(ENDLESS, ENDLESS, ENDLESS)
        floor = Floor(hall.room, lanes, design.pod_shape, hub, stocks, math.inf, math.inf, math.inf, last_pod)
        return math.isfinite(book.bound_usd(floor, racks // design.pod_racks))

    if fits() or not fits(max_travel_m=math.inf, turn_aisle_m=0):
        return reason
    if fits(max_travel_m=math.inf):
        return Unbuildable("exit-travel", f"{reason.message}, within {rules.max_travel_m:g} m of a door (max_travel_m)")
    aisle = f"one of {rules.turn_aisle_m:g} m from a door to every row (turn_aisle_m)"
    return Unbuildable("turning-aisle", f"{reason.message} and {aisle}")


def _least_whole_m(too_short_m: float, key: str, fits: Callable[..., bool]) -> int:
    low_m, high_m = math.floor(too_short_m), math.ceil(2 * too_short_m)
    while not fits(**{key: high_m}):
        low_m, high_m = high_m, 2 * high_m
    return low_m + bisect_left(range(low_m, high_m), True, key=lambda limit_m: fits(**{key: limit_m}))
