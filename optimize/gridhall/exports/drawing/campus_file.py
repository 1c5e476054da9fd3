"""drawings/SITE.dxf: the parcel, all that stands on it, and every hall with its racks, in the site's frame."""

import math
from pathlib import Path

import shapely

from gridhall.exports.drawing.backends.dxf import dxf_file
from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import LEGEND, NOTE, rack_pen
from gridhall.exports.drawing.marks import Area, Frame
from gridhall.exports.drawing.measures import MEASURES
from gridhall.exports.drawing.rack_blocks import marks_of
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.drawing.site_model import site_model
from gridhall.exports.drawing.subjects.hall import draw_hall
from gridhall.exports.drawing.subjects.notes import PURPOSE, north_arrow, place_lines, plan_lines, scale_bar
from gridhall.exports.drawing.subjects.site import draw_hall_sizes, draw_land, draw_works
from gridhall.exports.names import drawing_name
from gridhall.exports.palette import RACKS
from gridhall.plan.result import Plan
from gridhall.wording import counted

SUBJECT_MM, NOTE_MM = 250, 170  # as they would be on paper
HALL_SCALE = 75  # the n of 1:n, for the size of names inside halls
METRES = MEASURES["m"]


def write_drawing(plan: Plan, folder: Path, stem: str | None = None) -> Path:
    path, scene = folder / drawing_name(plan.campus.site, stem), Scene(plan)
    west, south, east, north = scene.first_view
    mm = max(east - west, north - south, 10) / SUBJECT_MM
    land = draw_land(scene, max(math.sqrt(scene.parcel.area), 10) / SUBJECT_MM)
    hall_mm = min(mm, math.sqrt(scene.fullest.outline.area) / 100)
    if scene.is_laid_out:
        sizes = draw_hall_sizes(scene, hall_mm / 2)
        works = site_model(scene, mm / 2, (land + sizes).marks) + sizes
    else:
        works = draw_works(scene, hall_mm)
    note, depth_mm = _note(plan, scene, 1000 * mm, works.without("C-BLDG-OTLN"))
    under_note = shapely.box(east, north - depth_mm * mm, east + (35 + NOTE_MM) * mm, north)
    around = shapely.oriented_envelope(scene.parcel).buffer(20 * land.mm, join_style="mitre")  # with its dimensions
    if scene.is_laid_out and around.intersects(under_note) and not scene.parcel.contains(under_note):
        east = around.bounds[2] - 25 * mm
    with dxf_file(path, METRES, marks_of(plan)) as dxf:
        dxf.model(land)
        dxf.model(works.without("C-BLDG-OTLN"))
        for hall in scene.halls:
            dxf.model(draw_hall(hall, HALL_SCALE / 1000).placed(hall.frame))
        dxf.model(note.placed(Frame(east + 30 * mm, north, scale=mm)))
        view = west - 15 * mm, min(south, north - depth_mm * mm) - 15 * mm, east + (35 + NOTE_MM) * mm, north + 15 * mm
        dxf.open_on(view, scene.extents(view, 20 * land.mm))
    return path


def _note(plan: Plan, scene: Scene, scale: float, works: Canvas) -> tuple[Canvas, float]:
    """In millimetres, hanging from its top left corner; and how far it hangs."""
    note = Canvas()
    north_arrow(note, 7, -14)
    scale_bar(note, 25, -18, scale, METRES)
    note.text(NOTE, plan.campus.site, (0, -32), 6, "left", room=NOTE_MM)
    lines = (*plan_lines(plan), *place_lines(scene, METRES), "The solid bar on a rack is its front.", PURPOSE)
    y = note.lines(NOTE, lines, (0, -44), 3.2, NOTE_MM)
    for kind, count in plan.tables["racks"].kind.value_counts(sort=False).items():
        y -= 6
        note.box(rack_pen(kind).solid._replace(layer=LEGEND.layer), 0, y - 1.6, 7, 3.2)
        note.text(LEGEND, f"{RACKS[kind].label}: {counted(count, 'rack')}", (10, y), 3.2, "left")
    for mark in works.legend() if scene.is_laid_out else ():
        y, pen = y - 6, mark.pen._replace(layer=LEGEND.layer)
        if isinstance(mark, Area):
            note.box(pen, 0, y - 1.6, 7, 3.2)
        else:
            note.line(pen, (0, y), (7, y))
        note.text(LEGEND, pen.about, (10, y), 3.2, "left")
    return note, -y
