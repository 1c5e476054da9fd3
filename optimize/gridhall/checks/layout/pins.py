"""The planner's own decisions: all that is pinned is in the plan, and nothing that is forbidden."""

from collections.abc import Iterator, Mapping

import numpy as np
import shapely

from gridhall.checks.faults import TOLERANCE_M, first_faults
from gridhall.checks.layout.rooms import HUB_KINDS, DrawnRoom, read_rooms
from gridhall.checks.operation import Operation
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.editions import PINNED_FEED_CONNECTS_AT_ONCE
from gridhall.plan.result import Fault, Plan
from gridhall.study.halls import ListedHall
from gridhall.study.months import month_text
from gridhall.study.settings import Decision, NewHall

RULES = ("pins",)
TOLERANCE_DEG = 0.05


def faults(plan: Plan) -> Iterator[Fault]:
    halls: list[NewHall | ListedHall] = [plan.study.hall, *plan.site.halls]
    fixed = any((hall.rows_deg, hall.hub_x_m) != (None, None) for hall in halls)
    if plan.study.pins or plan.study.forbids or fixed:
        yield from first_faults("pins", _messages(plan))


def _messages(plan: Plan) -> Iterator[str]:
    used = {room.name: room for room in read_rooms(plan) if len(room.racks.names)}
    for pin in plan.study.pins:
        if not _is_used(plan, used, pin, pinned=True):
            yield f"{pin.words} is pinned, and the plan {'has no pod there' if _point(pin) else 'does not use it'}"
    if plan.summary.edition >= PINNED_FEED_CONNECTS_AT_ONCE:
        yield from _late_feeds(plan)
    for forbid in plan.study.forbids:
        if _is_used(plan, used, forbid, pinned=False):
            yield f"{forbid.words} is forbidden, and the plan uses it"
    for room in used.values():
        if room.row.kind != "core-room":
            yield from _floor_faults(plan, room)


def _floor_faults(plan: Plan, room: DrawnRoom) -> Iterator[str]:
    fixed, racks, rules = room.listed or plan.study.hall, room.racks, plan.study.catalog.floor[STANDARD]
    if fixed.rows_deg is not None:
        askew = np.abs((racks.table["rotation_deg"].to_numpy(float) - fixed.rows_deg + 90) % 180 - 90) > TOLERANCE_DEG
        for name in racks.names[askew]:
            yield f"rack {name} is not in a row at {fixed.rows_deg:g} degrees, as rows_deg has those of {room.name}"
    in_hub = racks.table["kind"].isin(HUB_KINDS).to_numpy()
    has_spines = racks.table["kind"].eq("spine").any()  # the point is theirs, so a core alone may stand anywhere
    if fixed.hub_x_m is not None and fixed.hub_y_m is not None and has_spines:
        # The hub's floor takes in its aisles, the place across the hot aisle from each rack, the rest of a cell,
        # and a column or cross aisle in its rows or at their end.
        depth_m = 2 * racks.half_depth_m.max() + rules.hot_aisle_m / 2 + rules.cold_aisle_m / 2
        off = np.array([fixed.hub_x_m, fixed.hub_y_m]) - racks.at_depth(racks.half_depth_m + rules.hot_aisle_m / 2)
        in_row = in_hub & (np.abs((off * racks.backward).sum(axis=1)) <= depth_m + TOLERANCE_M)
        along_m, reach_m = off @ racks.along[in_hub][0], racks.half_width_m + rules.cell_m + depth_m
        if not ((in_row & (along_m <= reach_m)).any() and (in_row & (along_m >= -reach_m)).any()):
            yield f"the hub of hall {room.name} is not at ({fixed.hub_x_m:g}, {fixed.hub_y_m:g}) (hub_x_m, hub_y_m)"


def _late_feeds(plan: Plan) -> Iterator[str]:
    supply, run = plan.tables["supply"], Operation(plan)
    for feed in run.feeds:
        due = max(run.opening, month_text(feed.steps[0].ready))
        live = supply.loc[supply["feed"] == feed.name, "live"].min()
        if Decision(site=plan.campus.site, feed=feed.name) in plan.study.pins and live > due:
            yield f"feed {feed.name} is pinned, and is live from {live}; it is ready, and the campus open, in {due}"


def _is_used(plan: Plan, rooms: Mapping[str, DrawnRoom], decision: Decision, *, pinned: bool) -> bool:
    if decision.site != plan.campus.site:
        return False
    if decision.feed is not None:
        return decision.feed in set(plan.tables["supply"]["feed"])
    if decision.hall is None:
        return True
    room, point = rooms.get(decision.hall), _point(decision)
    if room is None or point is None:
        return room is not None
    if not pinned:  # a point on a pod's very edge counts as whichever the planner asked for
        shapes = [*(outline.buffer(-TOLERANCE_M) for outline in room.pod_outlines.values()), *room.racks.footprints]
        return bool(shapely.intersects(shapes, point).any())
    pods = room.racks.table["pod"].to_numpy(object)
    return any(
        pod in pods and shapely.covers(outline, room.racks.footprints[pods == pod]).all()
        for pod, outline in room.pod_outlines.items()
        if shapely.dwithin(outline, point, TOLERANCE_M)
    )


def _point(decision: Decision) -> shapely.Point | None:
    return None if decision.x_m is None or decision.y_m is None else shapely.Point(decision.x_m, decision.y_m)
