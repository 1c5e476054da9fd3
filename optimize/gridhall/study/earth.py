"""Distances over the ground."""

import pyproj

EARTH = pyproj.Geod(ellps="WGS84")


def distance_km(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    return float(EARTH.inv(lon, lat, other_lon, other_lat)[2]) / 1000
