"""A building's walls, slabs and rooms, and the works on the ground round it. Shapes are in the site's frame."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import shapely

from gridhall.exports.drawing.layers import PENS
from gridhall.exports.drawing.marks import Point, heading_deg
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.formats.ifc.model import Entity, Model
from gridhall.exports.palette import BUILDING, GROUNDS, LINES
from gridhall.study.halls import is_far

SHEET_M = 0.1  # ground, floors, walls and yards have no designed thickness, and a viewer shows only solids
FENCE_M, TRENCH_M = 2.4, (-1.2, -0.9)  # nor have these a designed height, or depth
SAME_WALL_M = 0.02
FLOOR, ROOF = "#d9d9d9", "#9aa0a8"


class Shell(NamedTuple):
    model: Model
    ground: Entity
    name: str
    height_m: float

    def slab(self, shape: shapely.Geometry, use: str, is_roof: bool = False) -> Entity:
        low_m, colour = (self.height_m, ROOF) if is_roof else (-SHEET_M, FLOOR)
        body, place = self.model.prisms(shape, low_m, low_m + SHEET_M, colour), self.model.place(self.ground)
        kinds = {"PredefinedType": "ROOF" if is_roof else "FLOOR", "Description": "Its thickness is not designed."}
        return self.model.solid("IfcSlab", f"{self.name} {use}", place, body, **kinds)

    def walls(self, outside: Sequence[shapely.Geometry], rooms: Sequence[shapely.Geometry]) -> Iterator[Entity]:
        """One on each straight edge. Two rooms share the wall between them."""
        model, bands, number = self.model, list[shapely.Geometry](), 0
        for place, shape in enumerate((*outside, *rooms)):
            done = shapely.union_all([band for band in bands if band.intersects(shape)])
            for start, end in _runs(shape.boundary.difference(done)):
                number += 1
                outline = shapely.box(0, -SHEET_M / 2, math.dist(start, end), SHEET_M / 2)
                body = model.prisms(outline, 0, self.height_m, BUILDING.colour)
                frame = model.place(self.ground, *start, 0, heading_deg(start, end))
                wall = model.solid("IfcWall", f"{self.name} wall {number}", frame, body, PredefinedType="STANDARD")
                model.describe(wall, "Pset_WallCommon", {"IsExternal": place < len(outside)})
                yield wall
            bands.append(shape.boundary.buffer(SAME_WALL_M, join_style="mitre"))


def _runs(lines: shapely.Geometry) -> list[tuple[Point, Point]]:
    parts = shapely.get_parts(shapely.line_merge(lines).simplify(SAME_WALL_M / 2))
    return [ends for part in parts for ends in pairwise(part.coords) if math.dist(*ends) > SHEET_M]


def site_works(model: Model, ground: Entity, scene: Scene) -> Iterator[Entity]:
    """Paving, the pond, the fence with its gates, and the trenches of feeders and ducts."""

    def element(kind: str, name: str, use: str, body: Entity, live: str, **kinds: str) -> Entity:
        made = model.solid(kind, name, model.place(ground), body, ObjectType=use, **kinds)
        model.describe(made, "Gridhall_Works", {"use": use, "live": live})
        return made

    def band(line: shapely.Geometry, width_m: float) -> shapely.Geometry:
        return line.buffer(width_m / 2, cap_style="flat", join_style="mitre")

    fence, gates = scene.fence_and_gates
    for use, name, shape, live in scene.land[["use", "name", "shape", "live"]].itertuples(index=False):
        if shape.is_empty or is_far(shape, scene.parcel):
            continue
        if use in ("road", "parking", "stormwater"):
            kind = "IfcGeographicElement" if use == "stormwater" else "IfcCivilElement"
            yield element(kind, GROUNDS[use].label, use, model.prisms(shape, -SHEET_M, 0, GROUNDS[use].colour), live)
        elif use == "fence":
            for kind, part, predefined, line in (
                ("IfcRailing", use, "USERDEFINED", fence),
                ("IfcDoor", "gate", "GATE", gates),
            ):
                if line.length:
                    body = model.prisms(band(line, SHEET_M), 0, FENCE_M, LINES[part].colour, 0.5)
                    yield element(kind, part, part, body, live, PredefinedType=predefined)
        elif use in ("feeder", "duct") and shape.length:
            colour = LINES[use].colour if use == "feeder" else PENS["C-COMM-UGND"].colour
            body = model.prisms(band(shape, TRENCH_M[1] - TRENCH_M[0]), *TRENCH_M, colour)
            yield element("IfcCableCarrierSegment", f"{name} {use}", use, body, live, PredefinedType="CONDUITSEGMENT")
