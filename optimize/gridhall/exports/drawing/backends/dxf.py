"""Canvases written into a DXF document."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import ezdxf
from ezdxf import colors
from ezdxf.enums import TextEntityAlignment
from ezdxf.lldxf.const import LWPOLYLINE_PLINEGEN

from gridhall.exports.drawing.backends.dxf_racks import DATA_LAYER, FONT, LABEL_LAYER, add_racks
from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import BLACK, DASHES_MM, GREY, MASK, PENS, Pen
from gridhall.exports.drawing.marks import Area, Bounds, Circle, Dimension, Point, Polyline, RackMark, Text
from gridhall.exports.drawing.measures import Measures
from gridhall.exports.drawing.text import shown

ALIGNMENTS = {
    "left": TextEntityAlignment.MIDDLE_LEFT,
    "centre": TextEntityAlignment.MIDDLE_CENTER,
    "right": TextEntityAlignment.MIDDLE_RIGHT,
}
# In heights of the text: itself, ticks, arrows, the overshoot and gap of extension lines, and the gap round the text.
DIMENSION_SIZES = {"dimtxt": 1, "dimtsz": 0.4, "dimasz": 0.4, "dimexe": 0.6, "dimexo": 0.6, "dimgap": 0.4}
DIMENSION_UNITS: dict[str, dict[str, Any]] = {
    "metres": {"dimlunit": 2, "dimdec": 2, "dimzin": 8, "dimpost": "<> m"},
    "millimetres": {"dimlunit": 2, "dimdec": 0, "dimzin": 8},
    "inches": {"dimlunit": 4, "dimdec": 3, "dimzin": 3},
}
NARROWEST_SCREEN = 1.5  # width over height


@contextmanager
def dxf_file(path: Path, measures: Measures, marks: Iterable[str]) -> Iterator["Dxf"]:
    """Saved on leaving, with no dates or random numbers in it."""
    before = ezdxf.options.write_fixed_meta_data_for_testing
    ezdxf.options.write_fixed_meta_data_for_testing = True
    try:
        dxf = Dxf(measures)
        for name in marks:
            dxf.document.blocks.new(name).add_point((0, 0))
        yield dxf
        # LibreCAD takes these limits for its paper, in drawing units: ezdxf's would make a page 420 m wide.
        paper = [side_mm / 1000 / measures.metres for side_mm in measures.paper_mm]
        dxf.document.active_layout().reset_limits((0, 0), paper)
        for kind in sorted(dxf.document.entitydb.dxf_types_in_use()):  # else their order follows the hash seed
            dxf.document.classes.add_class(kind)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            dxf.document.write(file)
    finally:
        ezdxf.options.write_fixed_meta_data_for_testing = before


class Dxf:
    def __init__(self, measures: Measures) -> None:
        self.measures = measures
        self.document: Any = ezdxf.new("R2013", units=measures.insunits)
        self.document.styles.add(FONT, font="arial.ttf")
        self.document.header["$PSLTSCALE"] = 0  # each line has its own scale of dashes
        self.document.header["$LWDISPLAY"] = 1
        self.document.header["$LUNITS"] = 4 if measures.imperial else 2
        for name, dashes_mm in DASHES_MM.items():
            pattern = [length * (-1) ** place for place, length in enumerate(dashes_mm)]
            self.document.linetypes.add(name, [sum(dashes_mm), *pattern], description=name.capitalize())
        self.layers: list[str] = []
        self._styles: dict[float, dict[str, Any]] = {}  # of dimensions, by text height

    def model(self, canvas: Canvas, plain_labels: bool = False) -> None:
        """From a canvas in metres. Plain labels are text beside the racks' attributes, which some programs hide."""
        self.draw(self.document.modelspace(), canvas.scaled(1 / self.measures.metres), plain_labels)

    def draw(self, space: Any, canvas: Canvas, plain_labels: bool = False) -> None:
        for marks in canvas.without(MASK.layer).by_pen():
            if isinstance(marks[0], RackMark):
                self.use(marks[0].pen.layer, LABEL_LAYER, DATA_LAYER)
                add_racks(space, marks, labelled=not plain_labels)
                marks = [rack.label_text() for rack in marks] if plain_labels else []
            if marks:
                self._add(space, marks, canvas.mm)
        if heights := [float(f"{mark.height:.4g}") for mark in canvas.marks if isinstance(mark, Dimension)]:
            for key, value in self._styles[max(heights)].items():  # LibreCAD has one style, and reads it from here
                self.document.header[f"${key.upper()}"] = value

    def use(self, *layers: str) -> None:
        """A layer exists only once something is drawn on it."""
        for name in layers:
            if name not in self.layers:
                self.layers.append(name)
                self.document.layers.add(name, **_looks(PENS[name])).description = PENS[name].about

    def open_on(self, view_m: Bounds, extents_m: Bounds) -> None:
        west, south, east, north = (value / self.measures.metres for value in extents_m)
        self.document.modelspace().reset_extents((west, south, 0), (east, north, 0))
        self.document.modelspace().reset_limits((west, south), (east, north))
        west, south, east, north = (value / self.measures.metres for value in view_m)
        height = max(north - south, (east - west) / NARROWEST_SCREEN)
        centre = (west + east) / 2, (south + north) / 2
        self.document.set_modelspace_vport(height, centre, dxfattribs={"aspect_ratio": NARROWEST_SCREEN})

    def _add(self, space: Any, marks: list[Any], mm: float) -> None:
        """Marks of one pen. Entities say only how that differs from their layer's."""
        pen = marks[0].pen
        self.use(pen.layer)
        looks = {"layer": pen.layer} | dict(sorted(_looks(pen).items() - _looks(PENS[pen.layer]).items()))
        # Without the flag, dashes start again at each corner, and a curve of short sides looks solid.
        lines = looks | ({"ltscale": mm, "flags": LWPOLYLINE_PLINEGEN} if pen.linetype in DASHES_MM else {})
        for mark in marks:
            match mark:
                case Polyline():
                    space.add_lwpolyline(_rounded(mark.points), "xy", dxfattribs=lines)
                case Area():
                    rings = [_rounded(ring) for ring in mark.rings]
                    if pen.hatched:
                        _hatch(space, rings, pen.tint, looks)
                    for ring in rings:
                        space.add_lwpolyline(ring, "xy", close=True, dxfattribs=lines)
                case Circle():
                    space.add_circle(*_rounded([mark.at]), mark.radius, dxfattribs=looks)
                case Text():
                    font = {"style": FONT, "height": float(f"{mark.height:.5g}"), "rotation": round(mark.degrees, 6)}
                    text = space.add_text(shown(mark.text), dxfattribs=looks | font)
                    text.set_placement(*_rounded([mark.at]), align=ALIGNMENTS[mark.align])
                case Dimension():
                    self._dimension(space, mark.readable())

    def _dimension(self, space: Any, mark: Dimension) -> None:
        height = float(f"{mark.height:.4g}")
        style = f"GRIDHALL-{height:g}".replace(".", "_")
        if style not in self.document.dimstyles:
            settings: dict[str, Any] = {key: size * height for key, size in DIMENSION_SIZES.items()}
            settings |= {"dimdsep": ord("."), "dimtad": 1, "dimlfac": 1, "dimtih": 0, "dimtoh": 0}
            settings |= DIMENSION_UNITS[self.measures.name]
            self.document.dimstyles.new(style, settings | {"dimtxsty": FONT})
            self._styles[height] = settings
        text, looks = self.measures.length(mark.length_m), {"layer": mark.pen.layer}
        start, end = _rounded([mark.start, mark.end])
        dimension = space.add_aligned_dim(start, end, mark.offset, text=text, dimstyle=style, dxfattribs=looks)
        dimension.render()
        dimension.dimension.dxf.text = "<>"  # measured again if a drafter stretches it


def _hatch(space: Any, rings: list[list[Point]], tint: float, looks: dict[str, Any]) -> None:
    hatch = space.add_hatch(color=looks.get("color", colors.BYLAYER), dxfattribs=looks)
    if tint < 1:
        hatch.transparency = 1 - tint
    for number, ring in enumerate(rings):
        hatch.paths.add_polyline_path(ring, flags=16 if number else 1)


def _rounded(points: Iterable[Point]) -> list[Point]:
    return [(round(x, 6) + 0.0, round(y, 6) + 0.0) for x, y in points]


def _looks(pen: Pen) -> dict[str, Any]:
    return {"linetype": pen.linetype, "lineweight": round(100 * pen.weight_mm)} | _colours(pen.colour)


@cache
def _colours(colour: str) -> dict[str, int]:
    if colour in (BLACK, GREY):
        return {"color": 7 if colour == BLACK else 8}
    rgb = colors.RGB.from_hex(colour)
    # The nearest indexed colour is for readers that know no others.
    index = min(range(10, 255), key=lambda i: sum((a - b) ** 2 for a, b in zip(colors.aci2rgb(i), rgb, strict=True)))
    return {"color": index, "true_color": colors.rgb2int(rgb)}
