"""A fire engine gets from the gate to every wall and yard, and out again. Ducts and feeders keep to the roads."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import shapely

from gridhall.checks.site.drawn import SLACK_M, DrawnSite, shapes, shrunk, site_faults, title
from gridhall.plan.result import Fault, Plan
from gridhall.study.sites import site_point

RULES = ("roads", "feeders")
WALL_STEP_M = 1
ROAD_STEP_M = 10
Point = tuple[float, float]


def faults(plan: Plan) -> Iterator[Fault]:
    return site_faults(
        plan,
        {
            "roads": _road_faults,
            "feeders": lambda drawn: chain(_feeder_faults(drawn), _duct_faults(drawn), _utility_faults(drawn)),
        },
    )


def _road_faults(drawn: DrawnSite) -> Iterator[str]:
    """Only road that is wide enough all the way from the gate counts."""
    rules, site, gates, roads = drawn.rules, drawn.site, drawn.union("gate"), drawn.union("road")
    yield from _arrival_faults(drawn, "the gate", gates, site.gate_lat, site.gate_lon)
    half_m = rules.least_road_m / 2 - SLACK_M
    lanes = shapely.buffer(shapely.get_parts(roads.buffer(-half_m, join_style="mitre")), half_m, join_style="mitre")
    if not len(lanes := lanes[shapely.dwithin(lanes, gates, half_m)]):
        yield f"no road of {rules.least_road_m:g} m starts at the gate"
        return
    usable = shapely.union_all(lanes)
    lost = shapely.get_parts(roads.difference(usable.buffer(2 * SLACK_M, join_style="mitre")))
    for part in lost[shapely.area(lost) > rules.least_road_m**2]:
        yield f"the road {_near(part)} is narrower than {rules.least_road_m:g} m, or cut off from the gate"
    for building in drawn.new_buildings.itertuples():
        walls = shapely.points(shapely.get_coordinates(building.shape.segmentize(WALL_STEP_M)))
        shapely.prepare(usable)
        if len(far := walls[~shapely.dwithin(usable, walls, rules.hose_m + SLACK_M)]):
            away_m = shapely.distance(far, usable).max()
            yield f"a wall of building {building.name} is {away_m:,.1f} m from a road; hose_m is {rules.hose_m:g}"
    docks = drawn.rows("room").query("name.str.endswith(' dock')", engine="python")
    for row in pd.concat([drawn.rows("substation", "gas", "battery", "parking"), docks]).itertuples():
        if not row.shape.dwithin(usable, 3 * SLACK_M):
            yield f"no road reaches {row.name if row.use == 'room' else title(row.use, row.name)}"
    for length_m, tip in dead_ends(usable, gates):
        if length_m > rules.dead_end_m:
            yield f"the road {_near(tip)} is a dead end of {length_m:,.0f} m; dead_end_m is {rules.dead_end_m:g}"
    halls = drawn.plan.tables["halls"]
    opens = {f"cluster {name}": month for name, month in halls.groupby("cluster")["live"].min().items()}
    for road in drawn.rows("road").itertuples():
        if road.live > (first := opens.get(road.name, halls["live"].min())):
            yield f"a road is ready in {road.live}, after the first hall opens in {first}"


def _near(shape: shapely.Geometry) -> str:
    return "near ({:,.0f}, {:,.0f})".format(*shape.representative_point().coords[0])


def dead_ends(roads: shapely.Geometry, gate: shapely.Geometry) -> list[tuple[float, shapely.Point]]:
    """The length and tip of each. The road is cut into triangles, and those that lead nowhere are peeled off.

    What stays is its loops, and the ways between them and the gate.
    """
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(roads.segmentize(ROAD_STEP_M)))
    sharing: dict[tuple[Point, ...], list[int]] = defaultdict(list)
    corners = [list(map(tuple, ring)) for ring in shapely.get_coordinates(triangles).reshape(-1, 4, 2).tolist()]
    for number, ring in enumerate(corners):
        for edge in pairwise(ring):
            sharing[tuple(sorted(edge))].append(number)
    ways: list[dict[int, Point]] = [{} for _ in corners]  # to each neighbour, the middle of the edge between
    for (start, end), (one, *others) in sharing.items():
        for other in others:
            ways[one][other] = ways[other][one] = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    at_gate = shapely.distance(triangles, gate).argmin()
    arrivals: dict[int, list[tuple[float, Point, Point]]] = defaultdict(list)  # length so far, at where, from which tip
    leaves = [number for number, own in enumerate(ways) if len(own) == 1 and number != at_gate]
    while leaves:
        leaf = leaves.pop()
        other, middle = ways[leaf].popitem()
        del ways[other][leaf]
        behind = arrivals.pop(leaf, [(0, middle, middle)])
        arrivals[other].append(max((so_far + math.dist(at, middle), middle, tip) for so_far, at, tip in behind))
        if len(ways[other]) == 1 and other != at_gate:
            leaves.append(other)
    return [(length_m, shapely.Point(tip)) for own in arrivals.values() for length_m, _, tip in own]


def _arrival_faults(
    drawn: DrawnSite, what: str, point: shapely.Geometry, lat: float | None, lon: float | None
) -> Iterator[str]:
    """A point that the study gives stands for the nearest one on the boundary."""
    boundary = drawn.site.parcel.boundary
    if not boundary.dwithin(point, SLACK_M):
        yield f"{what} is not on the parcel's boundary"
    elif lat is not None and lon is not None:
        given = site_point(drawn.site, lat, lon)
        wanted = shapely.get_point(shapely.shortest_line(boundary, given), 0)
        if (off_m := point.distance(wanted)) > SLACK_M:
            yield f"{what} is {off_m:,.1f} m from where the study has it"


def _feeder_faults(drawn: DrawnSite) -> Iterator[str]:
    substation, feeders = drawn.union("substation"), drawn.rows("feeder")
    ways = shapely.union(substation, drawn.union("road")).buffer(SLACK_M, join_style="mitre")
    reach_m = drawn.block_rules.verge_m + SLACK_M
    users = {hall: drawn.building(hall) for hall in drawn.served_halls}
    users |= {row.name: row.shape for row in drawn.rows("gas", "battery").itertuples()}
    for name, ground in users.items():
        if (own := feeders[feeders["name"] == name]).empty:
            yield f"{name} has no feeder from the substation"
        for line in shapes(own):
            start, end = shapely.get_point(line, [0, -1])
            if not (substation.dwithin(start, SLACK_M) and ground.dwithin(end, reach_m)):
                yield f"the feeder of {name} does not run from the substation to it"
            if (off_m := line.difference(ways).length) > reach_m:
                yield f"the feeder of {name} leaves the roads for {off_m:,.0f} m"
            yield from _under(f"the feeder of {name}", line, drawn.rows("building"))


def _duct_faults(drawn: DrawnSite) -> Iterator[str]:
    """One that ends in a listed hall may cross open ground, and the buildings that stand."""
    roads, listed = drawn.union("road").buffer(SLACK_M, join_style="mitre"), list(drawn.listed_halls.values())
    for duct in drawn.rows("duct").itertuples():
        ends, what = duct.shape.boundary, f"a duct of {duct.name}"
        is_listed = shapely.dwithin(listed, ends, SLACK_M).any()
        buildings = drawn.new_buildings if is_listed else drawn.rows("building")
        yield from _under(what, duct.shape, buildings[~shapely.dwithin(shapes(buildings), ends, SLACK_M)])
        off_m = duct.shape.difference(roads).length
        if not is_listed and off_m > 2 * (drawn.block_rules.verge_m + SLACK_M):
            yield f"{what} leaves the roads for {off_m:,.0f} m"


def _utility_faults(drawn: DrawnSite) -> Iterator[str]:
    if (lines := drawn.rows("utility")).empty:
        yield "no utility line reaches the substation"
    for line in shapes(lines):
        start, end = shapely.get_point(line, [0, -1])
        yield from _arrival_faults(drawn, "the utility's point", start, drawn.site.utility_lat, drawn.site.utility_lon)
        if not drawn.union("substation").dwithin(end, SLACK_M):
            yield "the utility line does not end at the substation"
        yield from _under("the utility line", line, drawn.new_buildings)


def _under(what: str, line: shapely.Geometry, buildings: pd.DataFrame) -> Iterator[str]:
    for name in np.unique(buildings["name"][shapely.intersects(shrunk(shapes(buildings)), line)]):
        yield f"{what} crosses building {name}"
