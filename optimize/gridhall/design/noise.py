"""What each block, and each pad of gas engines, adds to the noise all along the boundary."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import cached
from gridhall.design.blocks import Housing
from gridhall.design.site_works import SiteWorks
from gridhall.engineering.site import heard, stretches
from gridhall.geometry.site.machines import Spot
from gridhall.geometry.site.network import User
from gridhall.geometry.site.plots import Plot
from gridhall.geometry.site.yards import yard_spots


def block_noise(works: SiteWorks, user: User, housing: Housing) -> NDArray[np.float64]:
    """Less that of the installed racks' own annex, which it replaces."""
    each = works.stands(user, housing)
    own = np.sum([_noise(works, plot, block.cooling_spots(), block.rules.verge_m) for block, plot in each], axis=0)
    return own - block_noise(works, user, housing.standing) if housing.standing else own


def pad_noise(works: SiteWorks, use: str, pad: int) -> NDArray[np.float64]:
    """As if the pad were as full as the campus could make it."""
    plant, plot = works.pad_plants[use], works.net.layout.pads[pad]
    return _noise(works, plot, yard_spots(plant.machine, min(plant.per_pad, plant.most), plot.envelope), 0)


def _noise(works: SiteWorks, plot: Plot, spots: Iterable[Spot], from_m: float) -> NDArray[np.float64]:
    loud = [spot for spot in spots if spot.machine.sound_dba]
    points = plot.site_points([(from_m + spot.x_m, spot.y_m) for spot in loud])
    return heard(works.rules, _stretches(works), points, [spot.machine.sound_dba for spot in loud])


@cached(16)
def _stretches(works: SiteWorks) -> NDArray[np.float64]:
    return stretches(works.option.site)
