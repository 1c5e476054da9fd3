"""What a design's cooling makes at the boundary at the least, wherever on the parcel it stands."""

import math

import numpy as np
import shapely

from gridhall.caches import cached
from gridhall.design.machines import bank_machine
from gridhall.design.option import Option
from gridhall.engineering.cooling.plants import HeatPlant
from gridhall.engineering.site import heard_share, listeners
from gridhall.equipment.catalog import STANDARD

PLACES_ACROSS, LISTENERS, ROUNDS = 60, 200, 200


def least_noise_dba(option: Option) -> float:
    """With the quietest size of plant for each kW, and no spare. Its load is the least of any plan."""
    catalog, design = option.study.catalog, option.cluster
    duties_kw = option.campus.hall_duties_kw(design.least_load(design.racks, option.cores))

    def per_kw(plant: HeatPlant) -> float:
        each = ((bank_machine(catalog, bank).sound_dba, bank.units_per_step) for bank in plant.banks)
        return sum(10 ** (dba / 10) * count for dba, count in each if dba) / plant.step_kw

    power = sum(
        duties_kw.get(path, 0) * min(map(per_kw, sizes), default=0)
        for path, sizes in option.campus.heat_plant_sizes().items()
    )
    share = _least_heard(option.site.parcel, catalog.site_rules[STANDARD].air_dba_per_km)
    return 10 * math.log10(power * share) if power else -math.inf


@cached(256)
def _least_heard(parcel: shapely.Geometry, air_dba_per_km: float) -> float:
    """Of a source's sound. The loudest listener hears no less than the mean of several, who join where it is least."""
    west, south, east, north = parcel.bounds
    step_m = max(east - west, north - south) / PLACES_ACROSS
    places = np.mgrid[west : east + step_m : step_m, south : north + step_m : step_m].reshape(2, -1).T
    places = places[shapely.dwithin(parcel, shapely.points(places), step_m)]
    points = listeners(parcel)[:, 0]
    points = points[:: math.ceil(len(points) / LISTENERS)]
    away_m = np.abs((points @ [1, 1j])[:, None] - places @ [1, 1j]) + step_m / math.sqrt(2)
    heard = heard_share(air_dba_per_km, away_m)
    together, least = heard[0].copy(), 0.0
    for count in range(1, ROUNDS + 1):
        least = max(least, together.min() / count)
        together += heard[heard[:, together.argmin()].argmax()]
    return float(least)
