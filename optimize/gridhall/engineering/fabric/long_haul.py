"""Distance, delay and price of the fibre between two campuses, and from a campus to a region."""

from dataclasses import dataclass

from gridhall.equipment.catalog import STANDARD
from gridhall.study.campuses import Region
from gridhall.study.earth import distance_km
from gridhall.study.schema import Study
from gridhall.study.sites import Site

LINK_ASSET = "connection"


@dataclass(frozen=True)
class Link:
    route_km: float
    latency_ms: float
    capex_usd: float


@dataclass(frozen=True)
class Reach:
    """From a site to a region."""

    latency_ms: float
    usd_per_gpu_hour: float
    allowed: bool


def _route_km(study: Study, one: Site, other: Site | Region) -> float:
    return distance_km(one.lat, one.lon, other.lat, other.lon) * study.catalog.long_haul[STANDARD].route_factor


def link(study: Study, one: Site, other: Site) -> Link:
    fibre, route_km = study.catalog.long_haul[STANDARD], _route_km(study, one, other)
    return Link(route_km, route_km * fibre.round_trip_ms_per_km, fibre.link_usd + route_km * fibre.link_usd_per_km)


def reach(study: Study, site: Site, region: Region) -> Reach:
    fibre, route_km = study.catalog.long_haul[STANDARD], _route_km(study, site, region)
    latency_ms = region.latency_ms.get(site.name, fibre.access_ms + route_km * fibre.round_trip_ms_per_km)
    usd = region.serve_usd_per_gpu_hour.get(site.name, route_km * fibre.serve_usd_per_gpu_hour_per_km)
    return Reach(latency_ms, usd, region.max_latency_ms is None or latency_ms <= region.max_latency_ms)
