"""A DXF file's model space as a sketch: blocks expanded, and nothing with a shape passed over in silence."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import ezdxf
import numpy as np
from ezdxf.entities import DXFTagStorage
from ezdxf.math import Vec3
from ezdxf.xclip import XClip

from gridhall.errors import InputError
from gridhall.readers.dxf.entities import Flattener, UnreadableError
from gridhall.readers.dxf.file import ANNOTATIONS, DxfFile
from gridhall.readers.dxf.marks import SIMPLIFY, Mark, Sketch, Stroke
from gridhall.readers.dxf.units import UNIT_OF_CODE
from gridhall.readers.gis import limits
from gridhall.readers.gis.features import encodable
from gridhall.readers.gis.limits import Budget

BACKDROPS = {"XLINE", "RAY", "IMAGE", "WIPEOUT", "OLE2FRAME", "PDFUNDERLAY", "DWFUNDERLAY", "DGNUNDERLAY"}
ENTITY_ERRORS = (UnreadableError, ezdxf.DXFError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
FARTHEST = 1e13  # in drawing units
Placed = list[tuple[str, Mark]]  # each with its layer


class DxfDrawing:
    def __init__(self, path: Path, layers: Collection[str]) -> None:
        """`layers` are those that will probably be asked for, in folded case."""
        self.file, self._source = path.name, DxfFile(path)
        self._parse(layers)
        self.units = UNIT_OF_CODE.get(self.document.header.get("$INSUNITS", 0))
        names = [str(layer.dxf.name) for layer in self.document.layers] + self._source.layers
        names += [_layer_of(entity) for block in self.document.blocks for entity in block]
        self.layers = {name.casefold(): encodable(name) for name in reversed(names)}
        shaped = [_layer_of(entity) for entity in self.document.modelspace() if entity.dxftype() not in ANNOTATIONS]
        self.drawn_layers = {name.casefold() for name in (*self._source.layers, *shaped)}

    def _parse(self, layers: Collection[str]) -> None:
        self.document, self.complaints = self._source.parse(layers)
        self._parsed = set(layers)

    def sketch(self, layers: Collection[str], metres: float, tolerance_m: float) -> Sketch:
        """The marks on `layers`, scaled by `metres` for each drawing unit."""
        if any(name.casefold() in layers and name.casefold() not in self._parsed for name in self._source.layers):
            self._parse(layers)
        walk = _Walk(self, layers, tolerance_m / metres)
        walk.sketch.warnings += [
            f"{self.file}: it is damaged, and parts may be missing ({encodable(complaint[:120])}). Run AUDIT on it."
            for complaint in self.complaints[:3]
        ]
        scale = np.diag([metres, metres, metres, 1])
        with np.errstate(all="ignore"):
            for layer, mark in walk.block(self.document.modelspace(), "0", 1, ()):
                if _is_sound(mark):
                    walk.sketch.marks[layer].append(_moved(mark, scale, metres))
                else:
                    walk.sketch.unread[layer]["entity with a coordinate that is out of range"] += 1
        return walk.sketch


def _layer_of(entity: Any) -> str:
    if isinstance(entity, DXFTagStorage):  # a kind that ezdxf does not know
        return str(entity.graphic_properties().get("layer", "0"))
    return str(entity.dxf.layer) if entity.dxf.is_supported("layer") else "0"


def _is_sound(mark: Mark) -> bool:
    return 0 <= mark.width < FARTHEST and all(np.abs(stroke.points).max() < FARTHEST for stroke in mark.strokes)


def _moved(mark: Mark, matrix: np.ndarray, stretch: float) -> Mark:
    turn, shift = matrix[:3, :3], matrix[3, :3]
    strokes = tuple(Stroke(stroke.points @ turn + shift, stroke.curved) for stroke in mark.strokes)
    return Mark(strokes, mark.solid, mark.width * stretch, None if mark.hinge is None else mark.hinge @ turn + shift)


class _Walk:
    """Each block is flattened once for each layer and scale that it is used at, and copied from there."""

    def __init__(self, drawing: DxfDrawing, layers: Collection[str], tolerance: float) -> None:
        self.drawing, self.file, self.layers, self.tolerance = drawing, drawing.file, layers, tolerance
        self.sketch = Sketch()
        self.entities = Budget(limits.MAX_DRAWN_ENTITIES, "entities once blocks are expanded", self.file, SIMPLIFY)
        self.vertices = Budget(limits.MAX_DRAWN_VERTICES, "vertices once curves are flattened", self.file, SIMPLIFY)
        self.members: dict[tuple[str, str], list[tuple[str, Any]]] = {}
        self.flattened: dict[tuple[str, str, float], Placed] = {}

    def block(self, block: Any, inherited: str, scale: float, inside: tuple[str, ...]) -> Placed:
        key = block.name, inherited, float(f"{scale:.9g}")
        if key not in self.flattened:
            placed: Placed = []
            flattener = Flattener(self.tolerance / scale, self.vertices)
            for layer, entity in self._members(block, inherited, inside):
                self.entities.spend(1)
                try:
                    if entity.dxftype() == "INSERT":
                        placed += self._insert(entity, layer, scale, inside)
                    else:
                        placed += [(layer, mark) for mark in self._marks(flattener, entity)]
                except ENTITY_ERRORS:
                    self._note_unread(layer, entity.dxftype())
            self.flattened[key] = placed
        return self.flattened[key]

    def _marks(self, flattener: Flattener, entity: Any) -> Iterator[Mark]:
        for number, mark in enumerate(flattener.marks(entity)):
            self.entities.spend(number > 0)
            if not mark.strokes:
                raise UnreadableError
            yield mark

    def _members(self, block: Any, inherited: str, inside: tuple[str, ...]) -> list[tuple[str, Any]]:
        """The entities that bear on the layers asked for, each with the layer that it counts as being on."""
        if (block.name, inherited) in self.members:
            return self.members[block.name, inherited]
        limits.refuse_above(len(inside), limits.MAX_NESTING, "blocks inside each other", self.file, SIMPLIFY)
        members = self.members[block.name, inherited] = []
        for entity in block:
            kind, own = entity.dxftype(), _layer_of(entity).casefold()
            layer = inherited if own == "0" else own
            if kind in ANNOTATIONS or (entity.dxf.is_supported("invisible") and entity.dxf.invisible):
                continue
            if kind == "INSERT":
                if self._bears_on_layers(entity, layer, inside):
                    members.append((layer, entity))
            elif layer in self.layers and kind in BACKDROPS:
                self._warn(f"a {kind} on layer {self.drawing.layers[layer]} has no footprint and is not read.")
            elif layer in self.layers:
                members.append((layer, entity))
            elif inherited != "0" and inherited in self.layers:
                self._warn(
                    f"block {block.name} is placed on layer {self.drawing.layers[inherited]}, but its parts on layer "
                    f"{self.drawing.layers[layer]} are not read. Name that layer too if they count."
                )
        return members

    def _bears_on_layers(self, insert: Any, layer: str, inside: tuple[str, ...]) -> bool:
        name = str(insert.dxf.name)
        block = self.drawing.document.blocks.get(name)
        if block is None or block.block is None or block.block.is_xref or block.block.is_xref_overlay:
            what = f"missing block {name}" if block is None else f"reference to the external drawing {name}"
            self._note_unread(layer, what)
            return False
        if block.name in inside:
            raise InputError(f"{self.file}: block {name} holds itself. Run AUDIT in a CAD program and save.")
        return bool(self._members(block, layer, (*inside, block.name)))

    def _insert(self, insert: Any, layer: str, scale: float, inside: tuple[str, ...]) -> Iterator[tuple[str, Mark]]:
        dxf, block = insert.dxf, self.drawing.document.blocks.get(insert.dxf.name)
        limits.refuse_above(len(inside) + 1, limits.MAX_NESTING, "blocks inside each other", self.file, SIMPLIFY)
        matrix = np.array(list(insert.matrix44().rows()))
        stretch = max(abs(dxf.xscale), abs(dxf.yscale))
        if not 0 < stretch * scale < FARTHEST:
            raise UnreadableError
        if XClip(insert).has_clipping_path:
            self._warn(f"block {block.name} is clipped in the drawing, but all of it is read.")
        contents = self.block(block, layer, scale * stretch, (*inside, block.name))
        # A MINSERT is an array of copies, turned with the block but not scaled with it.
        columns = max(1, dxf.column_count) if dxf.column_spacing else 1
        rows = max(1, dxf.row_count) if dxf.row_spacing else 1
        self.entities.spend(columns * rows * max(1, len(contents)) - 1)
        self.vertices.spend(columns * rows * sum(len(stroke.points) for _, mark in contents for stroke in mark.strokes))
        for row, column in np.ndindex(rows, columns):
            offset = Vec3(column * dxf.column_spacing, row * dxf.row_spacing).rotate_deg(dxf.rotation)
            shifted = matrix.copy()
            shifted[3, :3] += insert.ocs().to_wcs(offset).xyz
            yield from ((own_layer, _moved(mark, shifted, stretch)) for own_layer, mark in contents)

    def _note_unread(self, layer: str, what: str) -> None:
        if layer in self.layers:
            self.sketch.unread[layer][encodable(what)] += 1
        else:
            self._warn(f"a {what} on layer {self.drawing.layers.get(layer, layer)} is not read; it may hold columns.")

    def _warn(self, text: str) -> None:
        self.sketch.warnings.append(encodable(f"{self.file}: {text}"))
