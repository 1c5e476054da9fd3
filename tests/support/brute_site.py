"""The rules of the site, restated for enumeration: who takes which pad, the works that follow, land and noise."""

import math

import numpy as np

from gridhall.design.machines import battery_containers
from gridhall.design.noise import block_noise, pad_noise


def monthly_usd(option, bought):
    """By period, for purchases with their counts."""
    owners = option.site_data.ownerships.exact
    return np.array([sum(own.of_packages_usd(one.usd_by_package) * count for one, count in bought) for own in owners])


def works_usd(option, buildings, halls, mix, engines):
    """By period, a month's site works for a finished campus; infinite where it lacks pads or land, or is too loud."""
    works, site = buildings.works, option.site
    blocks = [*buildings.from_the_start.items(), *((place, kind.housings[fill]) for kind, place, fill in halls)]
    users = {place.user for place, _ in blocks}
    machines = {"gas": engines + bool(engines), "battery": battery_containers(option.study.catalog, mix)[1]}
    uses = [use for use, count in machines.items() if count for _ in range(0, count, works.pad_plants[use].per_pad)]
    free = [pad for pad in buildings.open_pads if pad not in users]
    if len(uses) > len(free):
        return math.inf
    yards = list(zip(uses, free, strict=False))
    pads = [user for user in users if isinstance(user, int)] + [pad for _, pad in yards]
    users |= set(range(max(pads, default=-1) + 1))  # a pad is reached by way of all earlier ones
    pieces = [piece for piece in works.pieces if not piece.users or users.intersection(piece.users)]
    pond_m2 = works.rules.pond_share * sum(piece.road_m2 + piece.plots_m2 for piece in pieces)
    if sum(piece.land_m2 for piece in pieces) + pond_m2 > works.free_land_m2:
        return math.inf
    if site.max_noise_dba is not None:
        heard = sum(block_noise(works, place.user, housing) for place, housing in blocks)
        heard = heard + sum(pad_noise(works, use, pad) for use, pad in yards)
        if heard.max() > 10 ** (site.max_noise_dba / 10):
            return math.inf
    bought = [(works.pieces[piece], 1) for piece in pieces] + [(works.pad_feeders(*yard), 1) for yard in yards]
    return monthly_usd(option, bought + [part for block in blocks for part in works.joining(*block)])
