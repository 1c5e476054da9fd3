"""GeoJSON. It is not left to GDAL, which fetches a linked `crs` and takes a file for whatever it looks like."""

import json
from typing import Any

import shapely

from gridhall.errors import InputError
from gridhall.readers.gis import limits
from gridhall.readers.gis.features import Features, GisReading, encodable, plain_value
from gridhall.readers.gis.shapes import gathered, line_from, polygon_from
from gridhall.text import decode

AGAIN = "Export it again as GeoJSON."


def read_geojson(data: bytes, layer: str, reading: GisReading) -> list[Features]:
    document = _parse(data, reading)
    if not isinstance(document, dict) or not isinstance(document.get("type"), str):
        raise InputError(f"{reading.file}: JSON, but not GeoJSON. {AGAIN} From an ArcGIS service, ask for f=geojson.")
    members = document.get("features") if document["type"] == "FeatureCollection" else [document]
    if not isinstance(members, list):
        raise InputError(f"{reading.file}: the FeatureCollection has no list of `features`. {AGAIN}")
    notes = document.get("properties")
    if document.get("exceededTransferLimit") or (isinstance(notes, dict) and notes.get("exceededTransferLimit")):
        reading.warn("its server cut it short (exceededTransferLimit), so features may be missing. Download them all.")
    reading.features.spend(len(members))
    stated = document.get("crs")
    features = Features(layer, _crs_name(stated), usual_crs=None if stated else "EPSG:4326")
    for number, member in enumerate(members, 1):
        try:
            is_feature = member.get("type", "Feature") == "Feature"
            properties = (member.get("properties") if is_feature else None) or {}
            features.rows.append({encodable(key): plain_value(value) for key, value in properties.items()})
            features.shapes.append(_shape(member.get("geometry") if is_feature else member, reading, 0))
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError, shapely.errors.ShapelyError):
            raise InputError(
                f"{reading.file}: feature {number} is not well formed: it needs the `type` Feature, and a geometry "
                f"such as Polygon whose `coordinates` are lists of numbers. {AGAIN}"
            ) from None
    return [features]


def _parse(data: bytes, reading: GisReading) -> object:
    text = decode(data, reading.file)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{reading.file}: not JSON at line {error.lineno}, column {error.colno}. {AGAIN}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{reading.file}: nested too deeply, or holds an endless number. {AGAIN}") from None


def _crs_name(stated: Any) -> str | None:
    properties = stated.get("properties") if isinstance(stated, dict) else {"name": stated}
    if not isinstance(properties, dict):
        return None
    if "code" in properties:
        return f"EPSG:{properties['code']}"
    return str(properties["name"]) if properties.get("name") else None


def _shape(geometry: Any, reading: GisReading, depth: int) -> shapely.Geometry | None:
    if geometry is None:
        return None
    limits.refuse_above(depth, limits.MAX_NESTING, "collections inside each other", reading.file, AGAIN)
    kind = geometry["type"]
    if kind == "GeometryCollection":
        return shapely.GeometryCollection([_shape(part, reading, depth + 1) for part in geometry["geometries"]])
    build = {
        "Point": lambda position: shapely.Point(reading.points([position])[0]),
        "LineString": lambda line: line_from(reading.points(line)),
        "Polygon": lambda rings: polygon_from([reading.points(ring) for ring in rings]),
    }[kind.removeprefix("Multi")]
    coordinates = geometry["coordinates"]
    if coordinates == []:
        return None
    return gathered([build(part) for part in coordinates]) if kind.startswith("Multi") else build(coordinates)
