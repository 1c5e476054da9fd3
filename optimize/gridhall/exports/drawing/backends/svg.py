"""Inked marks as SVG, in which y runs down."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import escape

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import DASHES_MM
from gridhall.exports.drawing.marks import Area, Circle, Point, Polyline, Text
from gridhall.exports.drawing.text import BREAKS, CAPITAL_SHARE, single_line

PX_PER_MM = 2.6  # how large a millimetre of paper is on a screen
ANCHORS = {"left": "start", "centre": "middle", "right": "end"}


def svg_text(text: str) -> str:
    return str(escape(BREAKS.sub(" ", text)))


def svg_page(canvas: Canvas, paper_mm: Point, title: str) -> str:
    """A file at its paper's size, with a group for each layer."""
    (width_mm, height_mm), space = paper_mm, SvgSpace((0, paper_mm[1]))
    size = f'width="{width_mm}mm" height="{height_mm}mm" viewBox="0 0 {width_mm} {height_mm}"'
    lines = ['<?xml version="1.0" encoding="utf-8"?>', f'<svg xmlns="http://www.w3.org/2000/svg" {size}>']
    lines += [f"<title>{svg_text(title)}</title>", '<rect width="100%" height="100%" fill="#ffffff"/>']
    for layer, groups in groupby(canvas.by_pen(), lambda marks: marks[0].pen.layer):
        lines += [f'<g id="{layer}">', *map(space.element, groups), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


class SvgSpace(NamedTuple):
    origin: Point = (0, 0)  # the place that is 0, 0 in the SVG
    decimals: int = 2
    on_screen: bool = False  # lines keep their width at any zoom; otherwise the units are millimetres

    def place(self, *points: Sequence[float]) -> str:
        (west, north), pair = self.origin, f"%.{self.decimals}f %.{self.decimals}f"
        return " ".join([pair % (x - west, north - y) for x, y in points])

    def element(self, marks: Sequence[Any], css_class: str = "") -> str:
        """One for all the marks, which have one type and pen."""
        if not marks:
            return ""
        pen, unit = marks[0].pen, PX_PER_MM if self.on_screen else 1
        if isinstance(marks[0], Text):
            look = (
                f'font-family="Arial, Helvetica, sans-serif" font-size="{10 / CAPITAL_SHARE:.1f}" fill="{pen.colour}"'
            )
            return f"<g {look}>{''.join(map(self._text, marks))}</g>"
        tint = (1 if self.on_screen and pen.fill else pen.tint) if isinstance(marks[0], Area) else 0
        look = f'fill="{pen.fill or pen.colour}" fill-opacity="{tint}"' if tint else 'fill="none"'
        look += f' stroke="{pen.colour}" stroke-width="{unit * pen.weight_mm:.2g}" stroke-linejoin="round"'
        if dashes_mm := DASHES_MM.get(pen.linetype):
            dashes = " ".join(f"{unit * dash_mm:.3g}" for dash_mm in dashes_mm)
            look += f' stroke-dasharray="{dashes}"'
        if self.on_screen:
            look += f' class="{css_class or pen.layer}" vector-effect="non-scaling-stroke"'
        return f'<path d="{"".join(map(self._outline, marks))}" {look}/>'

    def _outline(self, mark: Polyline | Area | Circle) -> str:
        match mark:
            case Polyline():
                return f"M{self.place(*mark.points)}"
            case Area():
                return "".join(f"M{self.place(*ring)}Z" for ring in mark.rings)
            case Circle(at=(x, y), radius=radius):
                west, east = self.place((x - radius, y)), self.place((x + radius, y))
                return f"M{west}" + "".join(f"A{radius:.4g} {radius:.4g} 0 0 0 {end}" for end in (east, west))

    def _text(self, text: Text) -> str:
        # Browsers space very small type badly, so it is set large and then scaled.
        place = f"translate({self.place(text.at)}) rotate({-text.degrees + 0.0:.4g}) scale({text.height / 10:.3g})"
        words = svg_text(single_line(text.text))
        return f'<text transform="{place}" y="5" text-anchor="{ANCHORS[text.align]}">{words}</text>'
