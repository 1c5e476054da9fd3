"""Puts words on a canvas where they cover no others."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import shapely

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import MASK, Pen
from gridhall.exports.drawing.marks import Dimension, Frame, Mark, Point, Text
from gridhall.exports.drawing.text import width_of

PAD = 0.2  # round a line of text, in its heights
GRID_STEPS = 12  # each way from the middle of a shape
WIDEST_LENGTH = "000'-00 0/0\""  # a dimension's words depend on the units


def text_corners(text: Text, pad: float = PAD) -> list[Point]:
    width = text.height * width_of(text.text)
    start = -width * {"left": 0, "centre": 0.5, "right": 1}[text.align] - pad * text.height
    end, y = start + width + 2 * pad * text.height, (0.5 + pad) * text.height
    return Frame(*text.at, text.degrees).points([(start, -y), (end, -y), (end, y), (start, y)])


def texts_of(marks: Iterable[Mark]) -> Iterator[Text]:
    for mark in marks:
        inks = mark.readable().inked(WIDEST_LENGTH) if isinstance(mark, Dimension) else [mark]
        yield from (ink for ink in inks if isinstance(ink, Text))


class Lettering:
    def __init__(self, canvas: Canvas, others: Iterable[Mark] = ()) -> None:
        """It keeps clear of the words that are on the canvas, and of those among `others`."""
        self.canvas = canvas
        self._taken = np.array([shapely.Polygon(text_corners(text)) for text in texts_of([*canvas.marks, *others])])

    def first_free(self, options: Iterable[Text], masked: bool = False, leader_from: Point | None = None) -> bool:
        """Writes the first that is clear of all other words and leaders. A mask hides the lines behind it."""
        for text in options:
            end = text.at[0] + (-0.4 if text.align == "left" else 0.4) * text.height, text.at[1]
            inks = [
                shapely.Polygon(text_corners(text)),
                *[shapely.LineString([leader_from or end, end])] * bool(leader_from),
            ]
            if not any(shapely.intersects(self._taken, ink).any() for ink in inks if len(self._taken)):
                self._taken = np.append(self._taken, np.array(inks))
                self.canvas.marks.append(text)
                if masked:
                    self.canvas.area(MASK, *text_corners(text))
                if leader_from:
                    self.canvas.line(text.pen._replace(about="", weight_mm=0.13), leader_from, end)
                    self.canvas.circle(text.pen._replace(about=""), leader_from, 0.12 * text.height)
                return True
        return False

    def inside(
        self, pen: Pen, words: str, shape: shapely.Geometry, heights_mm: Sequence[float], turns: Sequence[float] = (0,)
    ) -> Iterator[Text]:
        """The places at which words lie wholly in a shape: the largest first, and from the middle outward."""
        if shape.is_empty:
            return
        west, south, east, north = shape.bounds
        steps = np.linspace(-0.5, 0.5, 2 * GRID_STEPS + 1)
        offsets = np.stack(np.meshgrid(steps * (east - west), steps * (north - south)), axis=-1).reshape(-1, 2)
        spots = offsets[np.argsort(np.hypot(*offsets.T).round(6), kind="stable")] + shape.centroid.coords[0]
        shapely.prepare(shape)
        spots = spots[shapely.contains_xy(shape, spots)]
        for height_mm in heights_mm:
            for degrees in turns:
                text = Text(pen, words, (0, 0), height_mm * self.canvas.mm, degrees)
                corners = np.array(text_corners(text))
                likely = spots[shapely.contains_xy(shape, *(spots[:, None] + corners).T).all(axis=0)]
                for some in (likely[:1], likely[1:]):  # the first mostly serves
                    for x, y in some[shapely.contains(shape, shapely.polygons(some[:, None] + corners))].tolist():
                        yield text._replace(at=(x, y))

    def called_out(
        self, pen: Pen, words: str, at: Point, height_mm: float, clear_of: shapely.Geometry, window: shapely.Geometry
    ) -> None:
        """With a leader, at the nearest place in the window that is off `clear_of`; failing that, over it."""
        height = height_mm * self.canvas.mm
        around = [
            Text(pen, words, Frame(*at, degrees).point((reach * height, 0)), height, align=align)
            for reach in (3, 5, 8, 12, 17, 23)
            for degrees in (30, 150, -30, -150, 70, 110, -70, -110, 0, 180)
            for align in ("left" if math.cos(math.radians(degrees)) > 0 else "right",)
        ]
        boxes = shapely.polygons([text_corners(text) for text in around])
        covers, fits = shapely.intersects(clear_of, boxes), shapely.contains(window, boxes)
        ranked = (around[number] for number in np.argsort(covers, kind="stable") if fits[number])
        self.first_free(ranked, masked=True, leader_from=at)
