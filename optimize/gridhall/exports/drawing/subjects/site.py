"""The site from above, in metres in its own frame. `mm` is a millimetre of paper, in metres."""

import math
from itertools import pairwise

import shapely

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS, Pen, yard_pen
from gridhall.exports.drawing.marks import Frame, Text, heading_deg, upright
from gridhall.exports.drawing.plane import box_corners, label_spot
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.palette import HALLS, YARDS
from gridhall.readers.gis.shapes import polygons_of

NAMES_AND_SIZES = "C-ANNO"  # the layers that a view of the whole parcel has no room for
NAME = PENS["C-ANNO-TEXT"]


def draw_land(scene: Scene, mm: float) -> Canvas:
    canvas, site, boundary = Canvas(mm), scene.site, PENS["C-PROP-LINE"]
    canvas.shapes(PENS["C-PROP-EXCL"], scene.shapes("exclusion"))
    canvas.shapes(
        boundary._replace(about="Parcel (an assumed square)") if site.parcel_is_assumed else boundary, [scene.parcel]
    )
    if site.setback_m:
        setback = scene.parcel.buffer(-site.setback_m, join_style="mitre")
        canvas.shapes(PENS["C-PROP-SBCK"]._replace(about=f"{site.setback_m:g} m setback"), [setback])
    _draw_size(canvas, PENS["C-PROP-DIMS"], scene.parcel, 12)
    return canvas


def draw_works(scene: Scene, mm: float) -> Canvas:
    """All that an older plan puts on the land: halls, ducts and the areas of yards."""
    canvas = Canvas(mm)
    for use in scene.yards:
        canvas.shapes(yard_pen(use), scene.shapes(use))
        for piece in polygons_of(scene.shapes(use)):
            spot, radius_m = label_spot(piece)
            if radius_m > 5 * mm:  # or the name would be a speck
                level = shapely.LineString([(piece.bounds[0] - 1, spot[1]), (piece.bounds[2] + 1, spot[1])])
                aside_m = piece.boundary.intersection(level).distance(shapely.Point(spot))
                canvas.text(NAME, YARDS[use].label.upper(), spot, 3 * mm, room=1.7 * aside_m)
    for hall in scene.halls:
        label, colour = HALLS[hall.kind]
        canvas.shapes(PENS["C-BLDG-OTLN"]._replace(about=label.capitalize(), fill=colour), [hall.footprint])
        # On paper the name stands outside the long wall that has no dimension.
        _, second, third, fourth = box_corners(hall.footprint)
        out = 5 * mm / math.dist(second, third)
        x, y = ((third[axis] + fourth[axis]) / 2 + out * (third[axis] - second[axis]) for axis in (0, 1))
        degrees, inside = upright(heading_deg(fourth, third)), label_spot(hall.footprint)[0]
        canvas.text(NAME, hall.name, (x, y), 5 * mm, room=math.dist(third, fourth), degrees=degrees, pinned_at=inside)
    canvas.shapes(PENS["C-COMM-UGND"], scene.shapes("duct"))
    canvas.marks += duct_counts(scene, mm)
    return canvas + draw_hall_sizes(scene, mm)


def draw_hall_sizes(scene: Scene, mm: float) -> Canvas:
    canvas = Canvas(mm)
    for hall in scene.halls:
        _draw_size(canvas, PENS["C-ANNO-DIMS"], hall.footprint, 6)
    return canvas


def duct_counts(scene: Scene, mm: float) -> list[Text]:
    canvas = Canvas(mm)
    for bank, ducts in zip(scene.duct_banks["shape"], scene.duct_banks["trays"], strict=True):
        start, end = max(pairwise(bank.coords), key=lambda ends: math.dist(*ends))
        degrees = upright(heading_deg(start, end))
        at = Frame((start[0] + end[0]) / 2, (start[1] + end[1]) / 2, degrees).point((0, 2 * mm))
        canvas.text(NAME, f"x{ducts}", at, 2 * mm, room=math.dist(start, end) / 2, degrees=degrees)
    return [mark for mark in canvas.marks if isinstance(mark, Text)]


def _draw_size(canvas: Canvas, pen: Pen, shape: shapely.Geometry, offset_mm: float) -> None:
    """The length and width of the smallest rectangle round a shape."""
    first, second, third, _ = box_corners(shape)
    canvas.dimension(pen, first, second, -offset_mm)
    canvas.dimension(pen, second, third, -offset_mm)
