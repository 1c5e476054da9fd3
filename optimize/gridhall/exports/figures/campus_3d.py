"""The campus as solids, and a plan as it stands in some month."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from gridhall.equipment.catalog import STANDARD
from gridhall.exports.drawing.plane import rack_corners
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.figures.chart import Trace, plain
from gridhall.exports.palette import BUILDING, GROUNDS, MACHINES, RACKS, Look
from gridhall.plan.result import Plan

LAND = Look("parcel", "#e3ecd9")
MACHINE_M, RACK_M, GROUND_M = 3.5, 2.3, 0.3  # heights that only serve the picture
DATED = ("halls", "land", "equipment", "racks")


def months_of(plan: Plan) -> list[str]:
    """Those in which something goes live, from the first hall on."""
    months = {month for name in DATED for month in plan.tables[name]["live"].unique()}
    return sorted(month for month in months if month >= plan.tables["halls"]["live"].min())


def as_of(plan: Plan, month: str) -> Plan:
    """Only for drawing."""
    return replace(plan, tables={**plan.tables, **{n: plan.tables[n][plan.tables[n]["live"] <= month] for n in DATED}})


def campus_traces(plan: Plan) -> list[Trace]:
    """For plotly.js. Walls are faint, so that the racks show."""
    scene, height_m = Scene(plan), plan.study.catalog.block_rules[STANDARD].height_m
    solids: dict[Look, list[tuple[shapely.Geometry, float, float]]] = defaultdict(list)
    solids[LAND].append((scene.parcel.intersection(shapely.union_all(scene.works).envelope.buffer(40)), -1, 0))
    for use, look in GROUNDS.items():
        solids[look] += [(shape, 0, GROUND_M) for shape in scene.shapes(use) if use != "reserved"]
    for machine in scene.machines[scene.machines.stands != "indoors"].itertuples():
        base_m = height_m * (machine.stands == "roof")
        solids[MACHINES[machine.kind]].append((machine.shape, base_m, base_m + MACHINE_M))
    for hall in scene.near:
        for kind, shape in zip(hall.racks.kind, shapely.polygons(hall.to_site(rack_corners(hall.racks))), strict=True):
            solids[RACKS[kind]].append((shape, 0, RACK_M))
    walls = [*scene.shapes("building"), *(hall.footprint for hall in scene.near if hall.kind == "listed")]
    solids[BUILDING._replace(colour="#9aa7b8")] = [(shape, 0, height_m) for shape in walls]
    return [_mesh(look, each, 0.2 if look.label == BUILDING.label else 1) for look, each in solids.items() if each]


def _mesh(look: Look, prisms: Sequence[tuple[shapely.Geometry, float, float]], opacity: float) -> Trace:
    corners = np.concatenate([np.empty((0, 3)), *(part for prism in prisms for part in _triangles(*prism))])
    points, numbers = np.unique(corners.round(2), axis=0, return_inverse=True)
    places = dict(zip("xyzijk", (*points.T.tolist(), *numbers.reshape(-1, 3).T.tolist()), strict=True))
    style = {"color": look.colour, "opacity": opacity, "flatshading": True, "lighting": {"ambient": 0.75}}
    return {"type": "mesh3d", "name": plain(look.label, 40), "hoverinfo": "name", "showlegend": True, **places, **style}


def _triangles(shape: shapely.Geometry, low_m: float, high_m: float) -> Iterator[np.ndarray]:
    """Corners, three to a triangle, of the top and the sides."""
    top = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shape)).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    yield np.column_stack([top, np.full(len(top), high_m)])
    for ring in map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(shape))):
        low, high = (np.column_stack([ring, np.full(len(ring), z)]) for z in (low_m, high_m))
        yield np.stack([low[:-1], low[1:], high[1:], low[:-1], high[1:], high[:-1]], axis=1).reshape(-1, 3)
