"""A hall from above, in metres in its own frame. `mm` is a millimetre of paper, in metres."""

import math
from collections.abc import Iterator

import shapely

from gridhall.equipment.catalog import STANDARD
from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS, rack_pen
from gridhall.exports.drawing.lettering import Lettering
from gridhall.exports.drawing.marks import Frame, RackMark, Text, heading_deg, upright
from gridhall.exports.drawing.measures import Measures
from gridhall.exports.drawing.rack_blocks import rack_types
from gridhall.exports.drawing.scene import PlannedHall
from gridhall.exports.drawing.subjects.services import draw_busways, draw_cold_aisles, draw_pipes
from gridhall.exports.drawing.subjects.setting_out import dimension_rows, draw_grid
from gridhall.plan.result import Plan

ENTRY_RADIUS_M = 0.4
COUNT_M = 0.25  # the height of a number of trays, which fits in half a hot aisle
FEATURE_LAYERS = {
    "hot-aisle": "M-HVAC-AISL-HOTA",
    "door": "A-DOOR-CLER",
    "pod": "A-AREA-PODS",
    "tray": "T-CABL-TRAY",
    "obstacle": "S-COLS",
    "outline": "A-WALL",
}


def draw_hall(hall: PlannedHall, mm: float, tray_width_m: float = 0, with_racks: bool = True) -> Canvas:
    """Trays of no width are centre lines."""
    canvas = Canvas(mm)
    for feature, layer in FEATURE_LAYERS.items():
        shapes = hall.shapes(feature)
        canvas.shapes(PENS[layer], _widened(shapes, tray_width_m) if feature == "tray" else shapes)
    canvas.shapes(PENS["T-CABL-TRAY-MULT"], _widened(list(hall.trays["shape"]), tray_width_m))
    for pod, (first, second, third, _) in hall.pod_aisles.items():
        # A name stands between a tray's edges; or beside its centre line, as far as the aisle has room.
        width_m, degrees = math.dist(second, third), upright(heading_deg(first, second))
        height_m = 0.19 * width_m if tray_width_m else min(0.5 * width_m, 3 * mm)
        aside = 0 if tray_width_m else 0.25 - height_m / width_m / 2
        x, y = ((first[axis] + third[axis]) / 2 + aside * (third[axis] - second[axis]) for axis in (0, 1))
        label, room_m = pod.rpartition("-")[2], math.dist(first, second)
        canvas.text(PENS["A-AREA-IDEN"], label, (x, y), height_m, room=room_m, degrees=degrees)
    _draw_tray_counts(canvas, hall)
    for entry in hall.shapes("entry"):
        canvas.circle(PENS["T-COMM-ENTR"], entry.coords[0], ENTRY_RADIUS_M)
    canvas.marks += _racks(hall) if with_racks else []
    return canvas


def _widened(lines: list[shapely.Geometry], width_m: float) -> list[shapely.Geometry]:
    if not (width_m and lines):
        return lines
    return [
        shapely.union_all(shapely.buffer(lines, width_m / 2, cap_style="square", join_style="mitre")).simplify(0.001)
    ]


def _draw_tray_counts(canvas: Canvas, hall: PlannedHall) -> None:
    """Below the centre line, since a pod's name stands above it."""
    for run, trays in zip(hall.trays["shape"], hall.trays["trays"], strict=True):
        degrees, middle = upright(heading_deg(run.coords[0], run.coords[-1])), run.centroid
        at = Frame(middle.x, middle.y, degrees).point((0, -1.6 * COUNT_M))
        canvas.text(PENS["T-CABL-TRAY-IDEN"], f"x{trays}", at, COUNT_M, room=0.9 * run.length, degrees=degrees)


def _with_counts_moved_clear(canvas: Canvas) -> Canvas:
    """A number of trays that would cover other words goes across its tray, or along it."""
    counts = [mark for mark in canvas.only("T-CABL-TRAY-IDEN").marks if isinstance(mark, Text)]
    if not counts:
        return canvas
    rack_labels = [mark.label_text() for mark in canvas.marks if isinstance(mark, RackMark)]
    lettering = Lettering(canvas.without("T-CABL-TRAY-IDEN"), rack_labels)
    steps = [(along * COUNT_M, across * COUNT_M) for along in (0, 2, -2, 4, -4) for across in (0, 3.2, 1.6)]
    for count in counts:
        lettering.first_free(count._replace(at=at) for at in Frame(*count.at, count.degrees).points(steps))
    return lettering.canvas


def _racks(hall: PlannedHall) -> Iterator[RackMark]:
    pens = {each: rack_pen(each.kind) for each in hall.blocks}
    columns = (hall.racks[name].tolist() for name in ("rack", "live", "fed_by", "pod", "x_m", "y_m", "rotation_deg"))
    for each, name, live, fed_by, pod, x_m, y_m, degrees in zip(rack_types(hall.racks), *columns, strict=True):
        label, values = name.rpartition("-")[2] if pod else name, (name, live, fed_by)
        yield RackMark(pens[each], hall.blocks[each], each, values, label, (x_m, y_m), degrees)


def draw_hall_in_detail(plan: Plan, hall: PlannedHall, mm: float, measures: Measures) -> Canvas:
    """With what only a sheet has room for: services, the column grid and dimensions."""
    rules, busways = plan.study.catalog.floor[STANDARD], plan.tables["power"].query("kind == 'busway'")
    canvas = draw_hall(hall, mm, rules.tray_width_m)
    draw_cold_aisles(canvas, hall, rules)
    draw_busways(canvas, hall, dict(zip(busways.element, busways.description, strict=True)), rules)
    draw_pipes(canvas, hall)
    draw_grid(canvas, hall, rules.max_column_m)
    dimension_rows(canvas, hall, measures)
    canvas = _with_counts_moved_clear(canvas)
    if (plan.tables["land"].use == "duct").any() and not (plan.tables["floor"].feature == "entry").any():
        # An older plan has one entry to a building, in halls.csv alone.
        row = plan.tables["halls"].set_index("hall").loc[hall.name]
        canvas.circle(PENS["T-COMM-ENTR"], (float(row.entry_x_m), float(row.entry_y_m)), 2.5 * mm)
    return canvas
