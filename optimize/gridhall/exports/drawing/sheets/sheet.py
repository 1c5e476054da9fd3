"""A sheet: what is drawn on its paper, and its view of the model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.marks import Bounds, Dimension, Frame, Mark, Point, RackMark
from gridhall.exports.drawing.measures import Measures
from gridhall.exports.drawing.scene import PlannedHall
from gridhall.exports.names import safe_name

BINDING_MM, BORDER_MM, STRIP_MM, CAPTION_MM, PAD_MM = 20, 10, 125, 22, 5


def field_of(measures: Measures) -> Bounds:
    """The part of the paper that is free for drawing, in millimetres."""
    width_mm, height_mm = measures.paper_mm
    right_mm = width_mm - BORDER_MM - STRIP_MM
    return BINDING_MM + PAD_MM, BORDER_MM + CAPTION_MM, right_mm - PAD_MM, height_mm - BORDER_MM - PAD_MM


def fitting_scale(measures: Measures, bounds_m: Bounds, margin_mm: float) -> int:
    (west, south, east, north), (left, bottom, right, top) = bounds_m, field_of(measures)
    across, up = (east - west) / (right - left - 2 * margin_mm), (north - south) / (top - bottom - 2 * margin_mm)
    return measures.scale_for(1000 * max(across, up))


class View(NamedTuple):
    canvas: Canvas  # in metres
    bounds_m: Bounds
    hall: PlannedHall | None = None  # whose racks it holds
    frame: Frame = Frame()  # from the canvas's to the site's
    own: Canvas | None = None  # the part of the canvas that no other view brings to the model of the campus
    aside_mm: float = 0  # from the middle of the field, to the right
    marked: PlannedHall | None = None  # in the key plan
    on_paper: tuple[str, ...] = ()  # the starts of layers that a layout draws itself, and not through its viewport

    @property
    def centre_m(self) -> Point:
        west, south, east, north = self.bounds_m
        return (west + east) / 2, (south + north) / 2


@dataclass
class Sheet:
    number: str
    title: str
    scale: int | None = None  # the n of 1:n
    view: View | None = None
    notes: list[str] = field(default_factory=list)
    paper: Canvas = field(default_factory=Canvas)  # in millimetres

    @property
    def name(self) -> str:
        return f"{self.number} {self.title}"

    @property
    def stem(self) -> str:
        return safe_name(self.name)

    def to_paper(self, measures: Measures) -> Frame:
        """From metres. A view stands in the middle of the field."""
        mm_per_m = 1000 / (self.scale or 1)
        if self.view is None:
            return Frame(scale=mm_per_m)
        (left, bottom, right, top), (x_m, y_m) = field_of(measures), self.view.centre_m
        x_mm, y_mm = (left + right) / 2 + self.view.aside_mm, (bottom + top) / 2
        return Frame(x_mm - mm_per_m * x_m, y_mm - mm_per_m * y_m, 0, mm_per_m)

    def printed(self, measures: Measures) -> Canvas:
        """With racks and dimensions as lines, areas and text, for formats that have nothing better."""
        viewed = self.view.canvas.placed(self.to_paper(measures)) if self.view else Canvas()
        return Canvas(1, (ink for mark in (self.paper + viewed).marks for ink in _inked(mark, measures)))


def _inked(mark: Mark, measures: Measures) -> Iterable[Mark]:
    if isinstance(mark, Dimension):
        return mark.readable().inked(measures.length(mark.length_m))
    return mark.inked() if isinstance(mark, RackMark) else [mark]
