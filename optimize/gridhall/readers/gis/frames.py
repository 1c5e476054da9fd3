"""A site's frame: metres east and north of its origin, in an azimuthal equidistant projection on WGS 84."""

from typing import Any

import numpy as np
import shapely

from gridhall.errors import InputError
from gridhall.readers.gis import limits
from gridhall.readers.gis.shapes import land_of, parts_of
from gridhall.study.earth import EARTH

STRAIGHT_M = 0.001  # a vertex this close to a straight boundary is no corner


def site_crs(lat: float, lon: float) -> str:
    """The site's frame as a PROJ string."""
    return f"+proj=aeqd +lat_0={float(lat)!r} +lon_0={float(lon)!r} +datum=WGS84 +units=m +no_defs"


def to_site_frame(shapes: Any, lat: float, lon: float) -> Any:
    """A shape or an array of them in `site_crs`, without the cost of a transformer for each site."""

    def project(points: np.ndarray) -> np.ndarray:
        origin = np.full(len(points), lon), np.full(len(points), lat)
        azimuth, _, metres = (np.array(row) for row in EARTH.inv(*(a.tolist() for a in (*origin, *points.T))))
        return np.column_stack([metres * np.sin(np.radians(azimuth)), metres * np.cos(np.radians(azimuth))])

    return shapely.transform(shapes, project)


def from_site_frame(point: shapely.Point, lat: float, lon: float) -> tuple[float, float]:
    """Longitude and latitude."""
    return EARTH.fwd(lon, lat, np.degrees(np.arctan2(point.x, point.y)), np.hypot(point.x, point.y))[:2]


def local_parcel(shape: shapely.Geometry) -> tuple[float, float, shapely.Geometry]:
    """The latitude and longitude of a parcel's centroid, and the parcel in the frame that starts there.

    A point stays a point. The caller adds the file and the row to a fault.
    """
    land = _land(in_one_piece(shape))
    lon, lat = land.centroid.coords[0]
    parcel = to_site_frame(land, lat, lon)
    west, south, east, north = parcel.bounds
    span_km = max(east - west, north - south) / 1000
    if span_km > limits.MAX_PARCEL_SPAN_KM:
        raise InputError(
            f"the parcel is {span_km:,.0f} km across, more than the limit of {limits.MAX_PARCEL_SPAN_KM} km. "
            "Give the boundary of one campus, not of a region, and check the file's coordinate system."
        )
    # The centroid in degrees is not quite the centroid on the ground.
    lon, lat = from_site_frame(parcel.centroid, lat, lon)
    lat, lon = round(float(lat), 9), round((float(lon) + 180) % 360 - 180, 9)
    if not land.area:
        return lat, lon, shapely.Point(0, 0)
    parcel = shapely.make_valid(to_site_frame(land, lat, lon), method="structure", keep_collapsed=False)
    return lat, lon, shapely.simplify(parcel, STRAIGHT_M)


def in_one_piece(shape: shapely.Geometry) -> shapely.Geometry:
    """Longitudes run on past 180 for a shape on both sides of the antimeridian."""
    west, _, east, _ = shape.bounds
    if east - west <= 180:
        return shape
    return shapely.transform(shape, lambda points: points + np.outer(points[:, 0] < 0, [360, 0]))


def _land(shape: shapely.Geometry) -> shapely.Geometry:
    parts = parts_of(shape)
    if areas := land_of(shape):
        return shapely.union_all(shapely.make_valid(areas, method="structure", keep_collapsed=False))
    if len(parts) == 1 and isinstance(parts[0], shapely.Point):
        return parts[0]
    raise InputError(f"its shape is a {shape.geom_type} that encloses no land. Give a polygon, or a single point.")
