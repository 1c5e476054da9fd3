"""A canvas of areas and names as a matplotlib figure, on axes in metres."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path as Outline

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import Pen
from gridhall.exports.drawing.marks import Area, Bounds, Text
from gridhall.exports.drawing.plane import round_length

POINTS_PER_MM = 72 / 25.4


def png_figure(title: str, canvas: Canvas, legend: Sequence[Pen], bounds_m: Bounds, labels: tuple[str, str]) -> Figure:
    figure = Figure(figsize=(10, 7.5))
    axes = figure.add_axes((0.1, 0.13, 0.87, 0.77))
    for marks in canvas.by_pen():
        if isinstance(marks[0], Area):
            rings = [Outline([*ring, ring[0]], closed=True) for area in marks for ring in area.rings]
            axes.add_artist(PathPatch(Outline.make_compound_path(*rings), **_style(marks[0].pen)))
    for text in canvas.marks:
        if isinstance(text, Text):
            axes.text(*text.at, text.text, ha="center", va="center", size=8, clip_on=True, parse_math=False)
    west, south, east, north = bounds_m
    # The view has the shape of the axes, so that a metre is as long across as it is up.
    ratio = (0.77 * 7.5) / (0.87 * 10)
    width_m = 1.2 * max(east - west, (north - south) / ratio, 1)
    x, y, height_m = (west + east) / 2, (south + north) / 2, ratio * width_m
    axes.set(xlim=(x - width_m / 2, x + width_m / 2), ylim=(y - height_m / 2, y + height_m / 2))
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.ticklabel_format(style="plain", useOffset=False)
    axes.set_title(title, parse_math=False)
    bar_m = round_length(width_m / 5)
    end = 0.02 + bar_m / width_m
    axes.plot([0.02, end], [0.03, 0.03], color="black", linewidth=3, solid_capstyle="butt", transform=axes.transAxes)
    axes.text(end + 0.008, 0.03, f"{bar_m:,g} m", va="center", transform=axes.transAxes)
    patches = [Patch(label=pen.about, **_style(pen)) for pen in legend]
    figure.legend(handles=patches, loc="lower center", ncols=len(patches), frameon=False)
    return figure


def _style(pen: Pen) -> dict[str, Any]:
    face = pen.fill or (pen.colour, pen.tint)
    return {"facecolor": face, "edgecolor": pen.colour, "linewidth": POINTS_PER_MM * pen.weight_mm}
