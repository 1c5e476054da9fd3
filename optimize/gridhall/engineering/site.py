"""Points on a parcel's boundary, and the noise that machines make there."""

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from gridhall.equipment.site import SiteRules
from gridhall.study.sites import Site, site_point

Point = tuple[float, float]
GATE_CLEAR_M = 15  # of listed halls and excluded land
STRETCH_M, MOST_STRETCHES = 5, 300
LISTENERS_APART_M, MOST_LISTENERS = 2, 2000


def gate_point(site: Site) -> Point:
    """On the boundary: where the study has it, or else in the middle of the longest side."""
    if (given := given_gate(site)) is not None:
        return given
    outline = max(shapely.get_parts(site.parcel), key=lambda part: part.area).exterior
    corners = shapely.get_coordinates(outline.simplify(1))
    sides = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    in_the_way = shapely.union_all([site.exclusions, *(hall.footprint for hall in site.halls)]).buffer(GATE_CLEAR_M)
    parts = [part for part in shapely.get_parts(shapely.difference(sides, in_the_way)) if part.length] or list(sides)
    middles = shapely.get_coordinates(shapely.centroid(parts))
    x_m, y_m = middles[np.lexsort((*middles.T.round(3), -shapely.length(parts).round(3)))[0]].tolist()
    return x_m, y_m


def given_gate(site: Site) -> Point | None:
    return _on_boundary(site, site.gate_lat, site.gate_lon)


def utility_point(site: Site) -> Point:
    return _on_boundary(site, site.utility_lat, site.utility_lon) or gate_point(site)


def _on_boundary(site: Site, lat: float | None, lon: float | None) -> Point | None:
    if lat is None or lon is None:
        return None
    return shapely.shortest_line(site.parcel.boundary, site_point(site, lat, lon)).coords[0]


def stretches(site: Site) -> NDArray[np.float64]:
    """The boundary in short, straight pieces, each by its two ends."""
    boundary = site.parcel.boundary.simplify(0.05)
    rings = shapely.get_parts(boundary.segmentize(max(STRETCH_M, boundary.length / MOST_STRETCHES)))
    return np.concatenate([np.stack([own[:-1], own[1:]], axis=1) for own in map(shapely.get_coordinates, rings)])


def listeners(parcel: shapely.Geometry) -> NDArray[np.float64]:
    """Points all along the boundary, as stretches of no length."""
    boundary = parcel.boundary
    points = shapely.get_coordinates(boundary.segmentize(max(LISTENERS_APART_M, boundary.length / MOST_LISTENERS)))
    return np.stack([points, points], axis=1)


def heard(rules: SiteRules, ends: NDArray[np.float64], sources: ArrayLike, sound_dba: ArrayLike) -> NDArray[np.float64]:
    """The most of 10 ** (dBA / 10), which adds up, on each stretch. Nothing screens the sound."""
    start, end = (ends[:, at, None] @ [1, 1j] for at in (0, 1))
    step, toward = end - start, np.reshape(sources, (-1, 2)) @ [1, 1j] - start
    along = ((toward * step.conj()).real / np.maximum(abs(step) ** 2, 1e-12)).clip(0, 1)
    return heard_share(rules.air_dba_per_km, abs(toward - along * step)) @ 10 ** (np.asarray(sound_dba, float) / 10)


def heard_share(air_dba_per_km: float, distance_m: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of a source's sound, which spreads over a half sphere."""
    away_m = np.maximum(distance_m, 1)
    return 10 ** (-air_dba_per_km * away_m / 10_000) / (2 * np.pi * away_m**2)


def is_placed(site: Site, hall: shapely.Geometry) -> bool:
    """A listed hall that lies off its parcel has only its drawing's own coordinates."""
    return bool(site.parcel.intersects(hall))
