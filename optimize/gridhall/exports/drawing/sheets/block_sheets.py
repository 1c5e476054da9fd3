"""A sheet for each block, for the substation and for each yard: its plan, its roof and a schedule of its machines."""

from collections.abc import Iterator, Sequence

import pandas as pd
import shapely

from gridhall.exports.devices.names import natural
from gridhall.exports.drawing.canvas import Canvas, shape_of
from gridhall.exports.drawing.layers import LINE_LAYERS, NOTE
from gridhall.exports.drawing.marks import Frame
from gridhall.exports.drawing.measures import Measures
from gridhall.exports.drawing.plane import bounds_of
from gridhall.exports.drawing.scene import PlannedHall, Scene
from gridhall.exports.drawing.sheets.sheet import Sheet, View, field_of
from gridhall.exports.drawing.subjects.block import Plot, block_of, draw_floor, draw_ground_floor, draw_roof, yards_of
from gridhall.exports.drawing.subjects.grounds import draw_grounds, draw_machines
from gridhall.exports.drawing.tiles import Tile, schedule, tiled
from gridhall.exports.palette import MACHINES

MARGIN_MM, SIDE_MM = 18, 200  # round the plan; and beside it, for the roof and the schedule
AROUND_M = 13  # of the site, where the paper has room: enough for the road
WORDS = ("C-ANNO-MASK", "A-AREA-ROOM-IDEN", "E-EQPM-IDEN")  # in the model they would cover those of the halls
COLUMNS_MM = {"Tag": 30, "Machine": 64, "No.": 11, "Rating": 20, "Plan size": 30, "Clear": 12, "Live": 15}
NOTES = [
    "Sizes and clearances are the catalogue's estimates, not a maker's. Neighbours share a clearance.",
    "Each machine's full name, place and month are in equipment.csv.",
]
BLOCK_NOTES = [
    "A power block takes one bay: generator and transformer outside, and the electrical room behind them. "
    "Its machines' names start as the generator's tag does.",
    "Each generator stands on its fuel tank. Clearances are for access and air: fire walls are not designed.",
    "Walls are lines: their thickness, doors and structure are not designed, nor the way out beyond the hall's doors.",
    "Gallery machines are packed from one end: pipes and air paths are not designed. The T sheets show the racks.",
]
NEW_HALL_NOTE = "The hall must be long enough for the bays on its walls, so part of its floor may stand empty."
SUBSTATION_NOTE = "The high-voltage bus, control house, inner fence, fire walls and oil containment are not laid out."


def plot_sheets(scene: Scene, halls: Sequence[PlannedHall], land: Canvas, measures: Measures) -> Iterator[Sheet]:
    """None for an older plan. `land` is the parcel."""
    blocks = filter(None, (block_of(scene, hall) for hall in halls))
    plots = [(f"C-4{number:02}", yard) for number, yard in enumerate(yards_of(scene), 2)]
    plots += [(f"A-1{number:02}", block) for number, block in enumerate(blocks, 1)]
    machines = draw_machines(scene.machines[scene.machines.stands == "ground"], land.mm)
    marks = (draw_grounds(scene, land.mm) + machines + land.without("C-PROP-DIMS")).marks
    tree = shapely.STRtree(list(map(shape_of, marks)))
    for number, plot in plots:
        west, south, east, north = plot.bounds
        middle = shapely.Point(plot.frame.point(((west + east) / 2, (south + north) / 2)))
        near = tree.query(middle, "dwithin", max(east - west, north - south) + 2 * AROUND_M)
        yield _sheet(plot, Canvas(land.mm, (marks[index] for index in sorted(near))), measures, number)


def _sheet(plot: Plot, grounds: Canvas, measures: Measures, number: str) -> Sheet:
    """`grounds` are the site's shapes and the machines on its ground, in its frame."""
    measures = measures.finer()
    (left, bottom, right, top), (west, south, east, north) = field_of(measures), plot.bounds
    across_mm, up_mm = right - left - SIDE_MM - 2 * MARGIN_MM, top - bottom - 2 * MARGIN_MM
    scale = measures.scale_for(1000 * max((east - west) / across_mm, (north - south) / up_mm))
    mm = scale / 1000
    x_m, y_m = (
        max(MARGIN_MM * mm, min(AROUND_M, 3 * MARGIN_MM * mm, MARGIN_MM * mm + (room_mm * mm - size_m) / 2))
        for room_mm, size_m in ((across_mm, east - west), (up_mm, north - south))
    )
    bounds_m, detail = (west - x_m, south - y_m, east + x_m, north + y_m), draw_ground_floor(plot, mm)
    grounds = grounds.without(LINE_LAYERS["utility"]) if plot.hall else grounds  # it is a bearing, not a route
    around = grounds.placed(plot.frame.inverse()).within(bounds_m)
    machines = draw_machines(plot.machines[plot.machines.stands == "indoors"], mm)
    canvas = detail + around + draw_floor(plot, mm) + machines
    view = View(
        canvas,
        bounds_m,
        frame=plot.frame,
        own=detail.without(*WORDS),
        aside_mm=-SIDE_MM / 2,
        marked=plot.hall,
        on_paper=WORDS,
    )
    side = [*_roof(plot, measures, scale), *schedule("MACHINES", COLUMNS_MM, list(_rows(plot.machines, measures)), 2.2)]
    height_mm = sum(tile.height_mm for tile in side)
    (column,) = tiled(side, SIDE_MM)
    paper = column.canvas.placed(Frame(right - SIDE_MM, top, scale=min(1, (top - bottom) / height_mm)))
    if plot.hall is None:
        see = ["The E sheets show how the plant is connected and switched."]
        see += [SUBSTATION_NOTE] if plot.shapes("substation") else []
        return Sheet(number, plot.name, scale, view, NOTES + see, Canvas(1, paper.marks))
    area = f"The building has {sum(shape.area for shape in plot.shapes('building')):,.0f} m² of gross floor."
    title = f"Block {plot.name}, general arrangement"
    notes = [area, *BLOCK_NOTES, *[NEW_HALL_NOTE] * (plot.hall.kind == "new"), *NOTES]
    return Sheet(number, title, scale, view, notes, Canvas(1, paper.marks))


def _roof(plot: Plot, measures: Measures, least_scale: int) -> Iterator[Tile]:
    if len(plot.roof):
        west, south, east, north = bounds_of([*plot.shapes("building"), *plot.roof["shape"]])
        scale = measures.scale_for(max(least_scale, 1000 * max(east - west, north - south) / (SIDE_MM - 12)))
        per_m = 1000 / scale
        canvas = draw_roof(plot, 1 / per_m).placed(Frame(5 - per_m * west, -14 - per_m * north, 0, per_m))
        canvas.text(NOTE, f"ROOF PLAN, {measures.scale_text(scale)}", (4.4, -6.6), 3.3, "left")
        yield Tile(canvas, SIDE_MM, 22 + per_m * (north - south))


def _rows(machines: pd.DataFrame, measures: Measures) -> Iterator[tuple[str, ...]]:
    """Machines that are alike share a row."""
    alike = ["kind", "duty", "rating", "stands", "width_m", "depth_m", "clear_m", "live", "family"]
    order = {kind: place for place, kind in enumerate(MACHINES)}
    groups = sorted(
        machines.assign(family=machines["name"].str.contains("^LINE")).groupby(alike).tag,
        key=lambda group: order.get(group[0][0], len(order)),
    )
    for (kind, duty, rating, stands, width_m, depth_m, clear_m, live, _), tags in groups:
        first, *others = sorted({"GEN"} if kind == "generator" else set(tags), key=natural)
        words = ", ".join(filter(None, (MACHINES[kind].label, duty, "on the roof" * (stands == "roof"))))
        tag = f"{first}{' to ' if others[1:] else ', '}{others[-1]}" if others else first
        size = f"{measures.length(width_m)} x {measures.length(depth_m)}"
        yield tag, words[0].upper() + words[1:], str(len(tags)), rating, size, measures.length(clear_m), live
