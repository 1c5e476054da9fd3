"""What each GIS format is read into, before filtering and projection."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from gridhall.readers.gis import limits

CLIP = "Clip the layer to the area around your sites."


@dataclass
class Features:
    """One layer of a file, in its own coordinates."""

    layer: str
    crs: str | None  # as the file states it
    usual_crs: str | None = None  # what the format implies where neither the file nor the study states one
    rows: list[dict[str, object]] = field(default_factory=list)
    shapes: list[shapely.Geometry | None] = field(default_factory=list)
    parents: tuple[str, ...] = ()  # the KML folders around it, from the document inward


class GisReading:
    """One file being read: its name for messages, its warnings, and what is left of each limit."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.warnings: list[str] = []
        self.packed: set[str] = set()  # for an archive, the names in lower case of the files that are read from it
        self.features = limits.Budget(limits.MAX_FEATURES, "features", file, CLIP)
        self.vertices = limits.Budget(limits.MAX_VERTICES, "vertices", file, CLIP)
        self.cells = limits.Budget(limits.MAX_CELLS, "attribute values", file, "Drop the columns that are not used.")
        self.layers = limits.Budget(limits.MAX_LAYERS, "layers", file, "Export only the layers that are used.")

    def warn(self, text: str) -> None:
        self.warnings.append(f"{self.file}: {text}")

    def points(self, positions: Any) -> np.ndarray:
        """Without their heights, and counted against the limit."""
        self.vertices.spend(len(positions))
        points = np.array([position[:2] for position in positions], dtype=float)
        if points.shape != (len(positions), 2) or not np.isfinite(points).all():
            raise ValueError("not a list of positions")
        return points


def plain_value(value: object) -> object:
    """An attribute as a number, a truth value or text; None for a blank."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
        return value
    return encodable(str(value)).strip() or None


def encodable(text: str) -> str:
    """Text that can be written again: JSON and DXF escapes can spell half a character."""
    return text if text.isascii() else text.encode(errors="replace").decode()
