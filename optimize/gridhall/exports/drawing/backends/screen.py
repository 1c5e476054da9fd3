"""Canvases as figures for a web page: to scale, with lines and names that keep their size at any zoom."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import shapely
from markupsafe import Markup

from gridhall.exports.drawing.backends.svg import PX_PER_MM, SvgSpace, svg_text
from gridhall.exports.drawing.canvas import Canvas, shape_of
from gridhall.exports.drawing.layers import MASK, NOTE
from gridhall.exports.drawing.marks import Area, Bounds, Circle, Mark, Polyline, RackMark, Text
from gridhall.exports.drawing.plane import round_length
from gridhall.exports.drawing.text import shortened
from gridhall.exports.palette import INK, RACKS

WIDTH_PX = 600  # at which labels have their size, until the page's script measures the real width
MOST_PLAIN_POINTS = 16  # a shape with more is thinned
HALO = 'stroke="white" stroke-width="3" stroke-linejoin="round" paint-order="stroke"'


@dataclass(frozen=True)
class Drawing:
    svg: Markup
    key: tuple[tuple[str, str, str], ...] = ()  # label, colour, and "area", "line", "dot" or "ring"
    origin: tuple[float, float] = (0, 0)  # the place that is 0, 0 in the SVG


def svg_drawing(view_box: str, parts: Sequence[str], width_px: float = WIDTH_PX) -> Drawing:
    """`parts` are markup, in which a user's text has passed through `svg_text`."""
    look = f'font-family="system-ui, sans-serif" style="--width: {width_px:.0f}px"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view_box}" {look}>'
    return Drawing(Markup(start + "".join(parts) + "</svg>"))


def diagram_figure(canvas: Canvas, width_mm: float, height_mm: float) -> Drawing:
    """As it is on paper. The canvas hangs from its top left corner."""
    parts = [SvgSpace().element(marks) for marks in canvas.by_pen()]
    return svg_drawing(f"0 0 {width_mm:.0f} {height_mm:.0f}", parts, 3.2 * width_mm)


class PlanView:
    def __init__(self, bounds: Bounds, flattest: float = 0.3, tallest: float = 0.75, margin: float = 0.03) -> None:
        """The picture's height over its width lies between `flattest` and `tallest`."""
        west, south, east, north = bounds
        span = max(east - west, north - south, 1e-3)
        across, up = east - west + 2 * margin * span, north - south + (2 * margin + 0.04) * span
        self.width = max(across, up / tallest)
        self.height = max(up, self.width * flattest)
        self.left, self.top = (west + east - self.width) / 2, -(south + north + self.height) / 2 + 0.02 * span
        # Browsers draw in single precision, so a hall in map coordinates is moved next to zero.
        self.origin, self.pixel = (round(west), round(south)), self.width / WIDTH_PX
        self.mm = PX_PER_MM * self.pixel  # for a canvas that is to be shown here
        self._svg = SvgSpace(self.origin, max(math.ceil(-math.log10(self.pixel / 20)), 0), on_screen=True)
        self._parts: list[str] = []
        self.key: dict[str, tuple[str, str]] = {}  # by label, a colour and a shape

    @property
    def bounds(self) -> Bounds:
        return self.left, -self.top - self.height, self.left + self.width, -self.top

    def draw(self, canvas: Canvas) -> None:
        """Dimensions are for paper: here the scale bar serves."""
        for marks in canvas.without(MASK.layer).by_pen():
            match marks[0]:
                case RackMark(pen=pen, type=kind):
                    joints = pen._replace(colour="white", weight_mm=min(0.2, 0.05 / self.mm))
                    self._parts.append(self._svg.element([Area(joints, [rack.outline()]) for rack in marks], "racks"))
                    self.key[f"{RACKS[kind.kind].label}: {len(marks):,}"] = pen.fill, "area"
                case Text():
                    self._parts.append(self._svg.element([text for text in marks if not text.pinned_at]))
                    for text in (text for text in marks if text.pinned_at):
                        self.pin(text.pinned_at, self.name(text.text, "middle"))
                case Area() | Polyline() | Circle():
                    self._parts.append(self._svg.element(self._thinned(marks)))
        for mark in (mark for mark in canvas.legend() if not isinstance(mark, RackMark)):
            pen, filled = mark.pen, isinstance(mark, Area) and bool(mark.pen.fill or mark.pen.tint)
            colour = (pen.fill or f"{pen.colour}{round(255 * pen.tint):02x}") if filled else pen.colour
            self.key[pen.about if pen.about.isupper() else pen.about[:1].lower() + pen.about[1:]] = (
                colour,
                "area" if filled else "line",
            )

    def backdrop(self, shapes: Sequence[shapely.Geometry], fill: str, edge: str = "none", px: float = 1) -> None:
        """For what is on no layer and in no key, such as the land of a map."""
        canvas = Canvas()
        canvas.shapes(NOTE._replace(about="", weight_mm=px / PX_PER_MM, colour=edge, fill=fill), shapes)
        self.draw(canvas)

    def pin(self, at: Sequence[float], inside: str) -> None:
        """Markup in pixels, which keeps its size at any zoom."""
        self._parts.append(f'<g transform="translate({self._svg.place(at)})">{self._pinned("pin", inside)}</g>')

    def name(self, text: str, anchor: str, x_px: float = 0, more: str = "") -> str:
        look = f'font-size="12" text-anchor="{anchor}" fill="{INK}" {HALO} {more}'
        return f'<text x="{x_px}" y="4" {look}>{svg_text(shortened(text))}</text>'

    def drawing(self, unit: str = "m") -> Drawing:
        """With a scale bar in `unit`, if there is one."""
        parts = list(self._parts)
        if unit:
            length = round_length(self.width / 6)
            bar = f'<path d="M0 0H{length / self.pixel:.1f}" stroke="{INK}" stroke-width="3"/>'
            bar += self.name(f"{length:,g} {unit}", "start", round(length / self.pixel + 6))
            corner = self._svg.place((self.left + 12 * self.pixel, 12 * self.pixel - self.top - self.height))
            bar = self._pinned("", bar)
            parts.append(f'<g class="scale" data-unit="{unit}" transform="translate({corner})">{bar}</g>')
        box = f"{self._svg.place((self.left, -self.top))} {self.width:.6g} {self.height:.6g}"
        key = tuple((label, *look) for label, look in self.key.items() if label)
        return replace(svg_drawing(box, parts), key=key, origin=self.origin)

    def _pinned(self, kind: str, inside: str) -> str:
        return f'<g class="{kind}" transform="scale({self.pixel:.5g})">{inside}</g>'

    def _thinned(self, marks: list[Mark]) -> list[Mark]:
        """Detail far finer than a pixel only swells the file."""
        thinned = Canvas()
        for mark in marks:
            points = mark.rings[0] if isinstance(mark, Area) else mark.points if isinstance(mark, Polyline) else ()
            if len(points) > MOST_PLAIN_POINTS:
                thinned.shapes(mark.pen, [shape_of(mark).simplify(self.pixel / 20)])
            else:
                thinned.marks.append(mark)
        return thinned.marks
