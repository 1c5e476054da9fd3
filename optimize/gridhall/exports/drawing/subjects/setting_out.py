"""A hall's column grid with its bubbles, and the dimensions from which its rows are set out."""

import math
from itertools import pairwise
from string import ascii_uppercase

import numpy as np
import shapely

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS
from gridhall.exports.drawing.marks import Frame, heading_deg
from gridhall.exports.drawing.measures import Measures
from gridhall.exports.drawing.plane import box_corners
from gridhall.exports.drawing.scene import PlannedHall
from gridhall.exports.drawing.subjects.services import new_racks, rows_of
from gridhall.exports.drawing.text import width_of

LETTERS = [letter for letter in ascii_uppercase if letter not in "IO"]  # they read as numbers
GRID, BUBBLE, DIMENSION = PENS["S-GRID"], PENS["S-GRID-IDEN"], PENS["A-ANNO-DIMS"]
IN_LINE_M, ROW_TEXT_MM = 0.1, 1.5
BUBBLE_MM, BUBBLE_OUT_MM, BAYS_OUT_MM, OVERALL_OUT_MM = 4.5, 16, 12, 22


def draw_grid(canvas: Canvas, hall: PlannedHall, max_column_m: float) -> None:
    """Lines run along the sides of the smallest rectangle round the hall, and through each line of columns."""
    first, second, *_ = box_corners(hall.outline)
    frame = Frame(degrees=(heading_deg(first, second) + 45) % 90 - 45)
    square = np.array(frame.inverse().points(shapely.get_coordinates(hall.outline).tolist()))
    (west, south), (east, north) = square.min(axis=0).tolist(), square.max(axis=0).tolist()
    most_radius_m = max_column_m / math.sqrt(2) + 0.005
    small = [shape for shape in hall.shapes("obstacle") if shapely.minimum_bounding_radius(shape) <= most_radius_m]
    columns = frame.inverse().points(shape.centroid.coords[0] for shape in small)
    grid, mm = Canvas(canvas.mm), canvas.mm
    xs, ys = _lines([x for x, _ in columns], west, east, mm), _lines([y for _, y in columns], south, north, mm)
    for number, x in enumerate(xs, 1):
        grid.line(GRID, (x, south), (x, north + (BUBBLE_OUT_MM - BUBBLE_MM) * mm))
        _bubble(grid, str(number), x, north + BUBBLE_OUT_MM * mm)
    for number, y in enumerate(reversed(ys)):
        grid.line(GRID, (west - (BUBBLE_OUT_MM - BUBBLE_MM) * mm, y), (east, y))
        _bubble(grid, LETTERS[number % len(LETTERS)] * (1 + number // len(LETTERS)), west - BUBBLE_OUT_MM * mm, y)
    for stops in ([(x, south) for x in xs], [(east, y) for y in ys]):
        for start, end in pairwise(stops if len(stops) > 2 else ()):
            grid.dimension(DIMENSION, start, end, -BAYS_OUT_MM)
        grid.dimension(DIMENSION, stops[0], stops[-1], -OVERALL_OUT_MM)
    canvas.marks += grid.placed(frame).marks


def dimension_rows(canvas: Canvas, hall: PlannedHall, measures: Measures) -> None:
    """Across the rows, at their ends: from the wall to each front and back."""
    if not (rows := rows_of(new_racks(hall))):
        return
    frame = Frame(degrees=(rows[0].frame.degrees + 45) % 180 - 45)
    inward = frame.inverse()
    west, south, _, north = shapely.MultiPoint(inward.points(shapely.get_coordinates(hall.outline).tolist())).bounds
    faces = [inward.points(row.line(y_m)) for row in rows for y_m in (0, -row.depth_m)]
    stops_m = sorted({round(y, 3) for y in (south, north, *(a[1] for a, b in faces if abs(a[1] - b[1]) < 1e-3))})
    for number, (low_m, high_m) in enumerate(pairwise(stops_m)):
        if high_m - low_m > 4 * canvas.mm:
            is_tight = ROW_TEXT_MM * canvas.mm * width_of(measures.length(high_m - low_m)) > high_m - low_m
            out_mm = 8 if is_tight and number % 2 else 5  # figures that are longer than their spans take turns
            canvas.dimension(DIMENSION, frame.point((west, low_m)), frame.point((west, high_m)), out_mm, ROW_TEXT_MM)


def _lines(columns_m: list[float], low_m: float, high_m: float, mm: float) -> list[float]:
    """Lines with more columns come first, and none so near another that their bubbles would meet."""
    ordered = np.sort(columns_m)
    groups = np.split(ordered, np.flatnonzero(np.diff(ordered) > IN_LINE_M) + 1) if columns_m else []
    lines = [low_m, high_m]
    for at_m in (float(np.median(group)) for group in sorted(groups, key=len, reverse=True)):
        if all(abs(at_m - other_m) > 2.2 * BUBBLE_MM * mm for other_m in lines):
            lines.append(at_m)
    return sorted(lines)


def _bubble(canvas: Canvas, name: str, x: float, y: float) -> None:
    canvas.circle(BUBBLE, (x, y), BUBBLE_MM * canvas.mm)
    canvas.text(BUBBLE, name, (x, y), 3.5 * canvas.mm)
