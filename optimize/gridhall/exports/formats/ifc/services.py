"""Busways and coolant pipes over a hall's rows, where its sheet draws them. Their sections are not designed."""

import math
from collections.abc import Collection, Iterator

import shapely

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS
from gridhall.exports.drawing.marks import Polyline, heading_deg
from gridhall.exports.drawing.scene import PlannedHall
from gridhall.exports.drawing.subjects.services import busway_line, draw_pipes, fed_rows
from gridhall.exports.formats.ifc.model import Entity, Model

BUSWAY_M, PIPE_M = (0.05, 0.15), 0.08  # width and depth; diameter
BUSWAY_RISE_M = 0.1  # above the racks
PIPES = {"M-CWTR-SPLY": ("supply", 0.3), "M-CWTR-RETN": ("return", 0.4)}  # each at its own rise, so that they can cross


def busways(model: Model, room: Entity, hall: PlannedHall, known: Collection[str], racks_m: float) -> Iterator[Entity]:
    """A segment for each row that a busway feeds."""
    (width_m, depth_m), colour = BUSWAY_M, PENS["E-POWR-BUSW"].colour
    for names, rows in fed_rows(hall, known):
        for row in rows:
            for number, name in enumerate(names):
                start, end = busway_line(row, number)
                place = model.place(room, *start, racks_m + BUSWAY_RISE_M, heading_deg(start, end))
                outline = shapely.box(0, -width_m / 2, math.dist(start, end), width_m / 2)
                body = model.prisms(outline, 0, depth_m, colour)
                yield model.solid("IfcCableSegment", name, place, body, PredefinedType="BUSBARSEGMENT")


def pipes(model: Model, room: Entity, hall: PlannedHall, racks_m: float) -> Iterator[Entity]:
    """The headers of each pod's loop, without the hoses to its racks."""
    draw_pipes(canvas := Canvas(), hall, with_branches=False)
    for number, run in enumerate((mark for mark in canvas.marks if isinstance(mark, Polyline)), 1):
        (start, end), (way, rise_m) = run.points, PIPES[run.pen.layer]
        if (length_m := math.dist(start, end)) > PIPE_M:
            place = model.place(room, *start, racks_m + rise_m, heading_deg(start, end))
            body = model.rod(length_m, PIPE_M, run.pen.colour)
            name = f"{hall.name} coolant {way} {number}"
            yield model.solid("IfcPipeSegment", name, place, body, PredefinedType="RIGIDSEGMENT")
