"""A floor plan in a GIS file, as a sketch."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyproj
import shapely

from gridhall.errors import InputError
from gridhall.readers.dxf.marks import SIMPLIFY, Mark, Sketch, Stroke
from gridhall.readers.dxf.units import Scale
from gridhall.readers.gis import limits
from gridhall.readers.gis.features import Features, GisReading
from gridhall.readers.gis.files import read_features
from gridhall.readers.gis.frames import from_site_frame, in_one_piece, to_site_frame
from gridhall.readers.gis.projection import checked_points, crs_of, like_degrees, offline, to_lonlat
from gridhall.readers.gis.shapes import as_array, parts_of
from gridhall.study.earth import EARTH

MOST_SCALE_ERROR = 0.002  # twice the worst of a UTM zone; Web Mercator is far beyond it


@dataclass(frozen=True)
class GroundScale(Scale):
    """A frame about a point on the ground, for a file whose own coordinates are not true lengths."""

    lat: float
    lon: float
    transformer: pyproj.Transformer  # from the file's coordinates to longitude and latitude

    def to_hall(self, point: shapely.Point) -> shapely.Point:
        with offline():
            lon, lat = self.transformer.transform(point.x, point.y)
        if not like_degrees(np.array([lon, lat])):
            raise ValueError("off the Earth")
        return to_site_frame(shapely.Point(lon, lat), self.lat, self.lon)

    def point_text(self, point: shapely.Point) -> str:
        lon, lat = from_site_frame(point, self.lat, self.lon)
        with offline():
            return "{:.6f} {:.6f}".format(*self.transformer.transform(lon, lat, direction="INVERSE"))

    def advice(self, shape: shapely.Geometry) -> str:
        return "Check the layer. If the coordinates are plain lengths, give their unit in the hall's `units` cell."


class GisDrawing:
    """A feature's layer is its `layer` attribute if it has one, or else its layer or folder in the file."""

    def __init__(self, path: Path, has_units: bool) -> None:
        self.file = path.name
        self.reading = GisReading(path.name)
        sources = [source for source in read_features(path, self.reading) if any(source.shapes)]
        if not sources:
            raise InputError(f"{self.file}: it holds no shapes. Export the hall's outline as a polygon.")
        if len({source.crs for source in sources}) > 1:
            raise InputError(f"{self.file}: its layers differ in coordinate system. Export them all in one.")
        shapes = as_array([shape for source in sources for shape in source.shapes])
        self.scale: Scale | None = None  # none where the coordinates are lengths of an unknown unit
        shapes = self._in_lengths(shapes, sources[0], has_units)
        paths = [_layers_of(row, source) for source in sources for row in source.rows]
        self.layers = {name.casefold(): name for path in reversed(paths) for name in path}
        self.drawn_layers = {path[0].casefold() for path in paths}
        self._shapes = list(zip(paths, shapes, strict=True))

    def sketch(self, layers: Collection[str], metres: float, tolerance_m: float) -> Sketch:
        sketch = Sketch(warnings=list(self.reading.warnings))
        entities = limits.Budget(limits.MAX_DRAWN_ENTITIES, "shapes in a floor plan", self.file, SIMPLIFY)
        vertices = limits.Budget(limits.MAX_DRAWN_VERTICES, "vertices in a floor plan", self.file, SIMPLIFY)
        by_layer = defaultdict(list)
        for path, shape in self._shapes:
            if named := [name.casefold() for name in path if name.casefold() in layers]:
                by_layer[named[0]].append(shape)
        for layer, shapes in by_layer.items():
            if missing := sum(shape is None for shape in shapes):
                sketch.unread[layer]["feature with no shape"] = missing
            parts = parts_of(as_array(shapes))
            entities.spend(len(parts))
            vertices.spend(int(shapely.get_num_coordinates(as_array(parts)).sum()))
            for part in parts:
                solid = isinstance(part, shapely.Polygon)
                lines = parts_of(shapely.get_rings(part)) if solid else [part]
                strokes = tuple(Stroke(shapely.get_coordinates(line) * metres) for line in lines)
                sketch.marks[layer].append(Mark(strokes, solid))
        return sketch

    def _in_lengths(self, shapes: np.ndarray, source: Features, has_units: bool) -> np.ndarray:
        points = checked_points(shapes, self.reading)
        crs = crs_of(source, None, self.reading)
        assumed = not source.crs and (has_units or not like_degrees(points))
        if crs is None or assumed or not (crs.is_geographic or crs.is_projected):
            return shapes
        if has_units and crs.is_geographic:
            raise InputError(f"{self.file}: it states that it is in degrees. Leave the hall's `units` cell blank.")
        if has_units:
            return shapes
        on_earth = to_lonlat(shapes, crs, self.reading)
        west, south, east, north = in_one_piece(shapely.multipoints(shapely.get_coordinates(on_earth))).bounds
        lat, lon = (south + north) / 2, ((west + east) / 2 + 180) % 360 - 180
        with offline():
            transformer = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
            metres = crs.axis_info[0].unit_conversion_factor
            error = _scale_error(transformer, points[0], metres) if crs.is_projected else None
        if error is not None and error <= MOST_SCALE_ERROR:
            self.scale = Scale(self.file, metres, f"the units of {crs.name}")
            return shapes
        if error is not None:
            self.reading.warn(f"{crs.name} is {error:.1%} off true scale here, so the hall is measured on the ground.")
        self.scale = GroundScale(self.file, 1, crs.name, lat, lon, transformer)
        return to_site_frame(on_earth, lat, lon)


def _layers_of(row: dict[str, object], source: Features) -> list[str]:
    """Its own layer, then the folders around that, short of the document."""
    stated = [str(value) for column, value in row.items() if column.lower() == "layer" and value is not None]
    return stated[:1] or [source.layer, *source.parents[:0:-1]]


def _scale_error(transformer: pyproj.Transformer, point: np.ndarray, metres: float) -> float:
    """How far a map length near a point is from the length on the ground, along the worse of the two axes."""
    start, *ends = (transformer.transform(*(point + step / metres)) for step in np.array([[0, 0], [10, 0], [0, 10]]))
    return max(abs(10 / max(EARTH.inv(*start, *end)[2], 1e-9) - 1) for end in ends)
