"""A list of marks, and the ways to add to it, move it and cut it."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import shapely

from gridhall.exports.drawing.layers import PENS, Pen
from gridhall.exports.drawing.marks import (
    Align,
    Area,
    Bounds,
    Circle,
    Dimension,
    Frame,
    Mark,
    Point,
    Polyline,
    RackMark,
    Text,
    upright,
)
from gridhall.exports.drawing.text import single_line, width_of
from gridhall.readers.gis.shapes import as_array, parts_of

LINE_PITCH = 1.7  # text heights


class Canvas:
    def __init__(self, mm: float = 1, marks: Iterable[Mark] = ()) -> None:
        self.mm = mm  # a millimetre of paper, in the canvas's units
        self.marks = list(marks)

    def line(self, pen: Pen, *points: Point) -> None:
        self.marks.append(Polyline(pen, list(points)))

    def area(self, pen: Pen, *points: Point) -> None:
        self.marks.append(Area(pen, [list(points)]))

    def box(self, pen: Pen, x: float, y: float, width: float, height: float) -> None:
        self.area(pen, (x, y), (x + width, y), (x + width, y + height), (x, y + height))

    def circle(self, pen: Pen, at: Point, radius: float) -> None:
        self.marks.append(Circle(pen, at, radius))

    def shapes(self, pen: Pen, shapes: Iterable[shapely.Geometry]) -> None:
        parts = shapely.orient_polygons(as_array(parts_of(as_array(list(shapes)))))
        for part, holes in zip(parts, shapely.get_num_interior_rings(parts).tolist(), strict=True):
            if isinstance(part, shapely.Polygon):
                rings = shapely.get_rings(part) if holes else [part]
                self.marks.append(Area(pen, [_points(ring)[:-1] for ring in rings]))
            elif len(points := _points(part)) > 1:
                self.marks.append(Polyline(pen, points))

    def text(
        self,
        pen: Pen,
        text: str,
        at: Point,
        height: float,
        align: Align = "centre",
        room: float = math.inf,
        **more: Any,
    ) -> None:
        """Text that is longer than `room` is made smaller. `more` are other fields of `Text`."""
        if text.strip():
            self.marks.append(Text(pen, text, at, min(height, room / width_of(text)), align=align, **more))

    def lines(
        self, pen: Pen, lines: Iterable[str], at: Point, height: float, room: float, align: Align = "left"
    ) -> float:
        """Text downward from its first line. Gives the place of the next line."""
        x, y = at
        for line in filter(None, lines):
            self.text(pen, line, (x, y), height, align, room)
            y -= LINE_PITCH * height
        return y

    def paragraph(self, pen: Pen, text: str, at: Point, height: float, room: float, most_lines: int = 6) -> float:
        lines: list[str] = []
        for word in single_line(text).split():
            if lines and (len(lines) == most_lines or height * width_of(f"{lines[-1]} {word}") <= room):
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return self.lines(pen, lines, at, height, room)

    def dimension(self, pen: Pen, start: Point, end: Point, offset_mm: float, height_mm: float = 2.5) -> None:
        """On a canvas in metres."""
        self.marks.append(Dimension(pen, start, end, offset_mm * self.mm, height_mm * self.mm, math.dist(start, end)))

    def __add__(self, other: "Canvas") -> "Canvas":
        return Canvas(self.mm, self.marks + other.marks)

    def placed(self, frame: Frame) -> "Canvas":
        return Canvas(self.mm * frame.scale, (_placed(mark, frame) for mark in self.marks))

    def scaled(self, scale: float) -> "Canvas":
        return self if scale == 1 else self.placed(Frame(scale=scale))

    def without(self, *layers: str) -> "Canvas":
        """Each of `layers` is a layer's name or the start of several."""
        return Canvas(self.mm, (mark for mark in self.marks if not mark.pen.layer.startswith(layers)))

    def only(self, *layers: str) -> "Canvas":
        return Canvas(self.mm, (mark for mark in self.marks if mark.pen.layer.startswith(layers)))

    def within(self, bounds: Bounds) -> "Canvas":
        """Lines and areas are cut at the edge. Anything else stays only if its place is inside."""
        canvas, window = Canvas(self.mm), shapely.box(*bounds)
        for mark in self.marks:
            shape = shape_of(mark)
            if window.covers(shape):
                canvas.marks.append(mark)
            elif isinstance(mark, Polyline | Area):
                hollow = isinstance(mark, Area) and not mark.pen.tint  # its cut edge must not be drawn
                canvas.shapes(mark.pen, [shapely.clip_by_rect(shape.boundary if hollow else shape, *bounds)])
        return canvas

    def by_pen(self) -> list[list[Any]]:
        """Marks of one type and pen together, from the bottom layer up."""
        groups, layers = defaultdict(list), list(PENS)
        for mark in self.marks:
            groups[mark.pen, type(mark)].append(mark)
        return sorted(groups.values(), key=lambda marks: layers.index(marks[0].pen.layer))

    def legend(self) -> list[Mark]:
        """A mark of each pen that needs explaining."""
        found = {marks[0].pen: marks[0] for marks in self.by_pen() if not isinstance(marks[0], Text | Dimension)}
        return [mark for pen, mark in found.items() if pen.about and not pen.layer.endswith("-IDEN")]


def shape_of(mark: Mark) -> shapely.Geometry:
    match mark:
        case Polyline():
            return shapely.LineString(mark.points)
        case Area():
            return shapely.Polygon(mark.rings[0], mark.rings[1:])
        case Dimension():
            return shapely.LineString([mark.start, mark.end])
    return shapely.Point(mark.at)


def _points(shape: shapely.Geometry) -> list[Point]:
    return [(x, y) for x, y in shapely.get_coordinates(shape).tolist()]


def _placed(mark: Mark, frame: Frame) -> Mark:
    match mark:
        case Polyline():
            return mark._replace(points=frame.points(mark.points))
        case Area():
            return mark._replace(rings=[frame.points(ring) for ring in mark.rings])
        case Circle():
            return mark._replace(at=frame.point(mark.at), radius=mark.radius * frame.scale)
        case Text():
            degrees = mark.degrees + frame.degrees
            degrees = upright(degrees) if mark.align == "centre" else degrees
            at, pinned_at = frame.point(mark.at), mark.pinned_at and frame.point(mark.pinned_at)
            return mark._replace(at=at, height=mark.height * frame.scale, degrees=degrees, pinned_at=pinned_at)
        case Dimension():
            start, end = frame.points([mark.start, mark.end])
            offset, height = mark.offset * frame.scale, mark.height * frame.scale
            return mark._replace(start=start, end=end, offset=offset, height=height)
        case RackMark():
            degrees, scale = mark.degrees + frame.degrees, mark.scale * frame.scale
            return mark._replace(at=frame.point(mark.at), degrees=degrees, scale=scale)
