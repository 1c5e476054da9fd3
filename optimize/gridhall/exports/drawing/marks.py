"""What a drawing is made of, before a back end writes it: marks, each with the pen of a layer."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from gridhall.exports.drawing.layers import PENS, Pen
from gridhall.exports.drawing.text import width_of

Point = tuple[float, float]
Bounds = tuple[float, float, float, float]  # west, south, east, north
Align = Literal["left", "centre", "right"]
FRONT_SHARE = 0.07  # of a rack's depth: the solid bar that marks its front


def upright(degrees: float) -> float:
    """The direction of the same line in which text reads from the bottom or the right of the sheet."""
    return (degrees + 80) % 180 - 80


def heading_deg(start: Sequence[float], end: Sequence[float]) -> float:
    return math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))


class Frame(NamedTuple):
    """Scales, turns counter-clockwise about the origin, then shifts."""

    x: float = 0
    y: float = 0
    degrees: float = 0
    scale: float = 1

    def points(self, points: Iterable[Sequence[float]]) -> list[Point]:
        cos, sin = self.scale * math.cos(math.radians(self.degrees)), self.scale * math.sin(math.radians(self.degrees))
        return [(self.x + x * cos - y * sin, self.y + x * sin + y * cos) for x, y in points]

    def point(self, point: Sequence[float]) -> Point:
        return self.points([point])[0]

    def inverse(self) -> "Frame":
        back = Frame(0, 0, -self.degrees, 1 / self.scale)
        return Frame(*back.point((-self.x, -self.y)), back.degrees, back.scale)


class Polyline(NamedTuple):
    pen: Pen
    points: list[Point]


class Area(NamedTuple):
    pen: Pen
    rings: list[list[Point]]  # the outer one counter-clockwise, then holes clockwise


class Circle(NamedTuple):
    pen: Pen
    at: Point
    radius: float


class Text(NamedTuple):
    pen: Pen
    text: str
    at: Point  # half way up the capitals
    height: float  # of the capitals
    degrees: float = 0
    align: Align = "centre"
    pinned_at: Point | None = None  # a screen writes it here instead, at one size whatever the zoom


class Dimension(NamedTuple):
    pen: Pen
    start: Point
    end: Point
    offset: float  # of its line, to the left
    height: float  # of its text
    length_m: float

    def readable(self) -> "Dimension":
        """The same, running the way that its text reads."""
        heading = heading_deg(self.start, self.end)
        if math.cos(math.radians(heading - upright(heading))) > 0:
            return self
        return self._replace(start=self.end, end=self.start, offset=-self.offset)

    def inked(self, words: str) -> Iterator[Polyline | Text]:
        frame, length = Frame(*self.start, heading_deg(self.start, self.end)), math.dist(self.start, self.end)
        y, gap, tick = self.offset, math.copysign(0.6 * self.height, self.offset), 0.4 * self.height
        yield Polyline(self.pen, frame.points([(0, y), (length, y)]))
        for x in (0, length):
            yield Polyline(self.pen, frame.points([(x, gap), (x, y + gap)]))
            yield Polyline(self.pen, frame.points([(x - tick, y - tick), (x + tick, y + tick)]))
        yield Text(self.pen, words, frame.point((length / 2, y + 0.9 * self.height)), self.height, frame.degrees)


class RackType(NamedTuple):
    kind: str
    model: str
    rated_kw: float
    gpus: int
    width_m: float
    depth_m: float


class RackMark(NamedTuple):
    pen: Pen
    block: str
    type: RackType
    values: tuple[str, ...]  # of its own attributes
    label: str
    at: Point
    degrees: float
    scale: float = 1  # canvas units in a metre

    def outline(self, share: float = 1) -> list[Point]:
        """Of this share of its depth, from the front."""
        x, y = self.type.width_m / 2, self.type.depth_m / 2
        back = share * self.type.depth_m - y
        return Frame(*self.at, self.degrees, self.scale).points([(-x, -y), (x, -y), (x, back), (-x, back)])

    def label_text(self) -> Text:
        height_m = max(min(0.33 * self.type.width_m, 0.84 * self.type.depth_m / width_of(self.label)), 0.01)
        return Text(PENS["T-EQPM-IDEN"], self.label, self.at, height_m * self.scale, upright(self.degrees + 90))

    def inked(self) -> list[Area | Text]:
        return [Area(self.pen, [self.outline()]), Area(self.pen.solid, [self.outline(FRONT_SHARE)]), self.label_text()]


Mark = Polyline | Area | Circle | Text | Dimension | RackMark
