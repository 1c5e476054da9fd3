"""Which pads and annexes are used, the site works that they call for, and the land and quiet that must be left."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from gridhall.design.noise import block_noise, pad_noise
from gridhall.design.site_works import SiteWorks, battery_pads
from gridhall.engineering.money.bill import package_usd
from gridhall.geometry.site.network import User
from gridhall.model.halls import fewest_halls
from gridhall.model.rules import Term, total, variables
from gridhall.model.state import CampusModel


def add_places(campus: CampusModel) -> None:
    """Gives each hall a place, and so a floor. It is a transport problem, so whole counts make whole answers."""
    is_whole = campus.option.site.max_noise_dba is not None  # rows on noise spoil that
    for number, kind in enumerate(campus.buildings.kinds):
        halls = {fill: campus.block.halls[number, fill.racks, campus.last] for fill in kind.fills}
        names = {name: index for index, (name, _) in enumerate(kind.slots)}
        own = [
            (fill, place, floor) for fill in halls for place, floor in kind.floors[fill].items() if place.name in names
        ]
        if len(names) == 1:
            counts = [halls[fill] for fill, _, _ in own]
            campus.in_use[kind.slots[0][1]] = total(counts)
        else:
            keys = [(fill.racks, place.user) for fill, place, _ in own]
            counts = list(variables(campus.block, f"stands {number}", keys, whole=is_whole).values())
            by_fill, by_name = defaultdict(list), defaultdict(list)
            for (fill, place, _), one in zip(own, counts, strict=True):
                by_fill[fill].append(one)
                by_name[place.name].append(one)
            for fill, count in halls.items():
                campus.require("pads", total(by_fill[fill]) == count)
            pads = [user for _, user in kind.slots]
            for (name, user), taken in zip(kind.slots, _in_order(campus, f"takes_pad {number}", pads), strict=True):
                campus.require("pads", total(by_name[name]) == taken)
                campus.in_use[user] = taken
            for _, user in kind.slots[: fewest_halls(campus, [kind])]:
                campus.require("pads", campus.in_use[user] >= campus.block.chosen)
        campus.floors += [(fill, floor, count) for (fill, _, floor), count in zip(own, counts, strict=True)]
        campus.blocks += [
            (place, kind.housings[fill], count) for (fill, place, _), count in zip(own, counts, strict=True)
        ]
    campus.blocks += [
        (place, housing, campus.block.chosen) for place, housing in campus.buildings.from_the_start.items()
    ]


def _in_order(campus: CampusModel, name: str, pads: Sequence[User]) -> list[Term]:
    """Whether each of these is taken, where none is before all the earlier ones are."""
    taken = list(variables(campus.block, name, pads, whole=True, most=1).values())
    for earlier, later in pairwise(taken):
        campus.require("pads", later <= earlier)
    return taken


def add_site(campus: CampusModel) -> None:
    works, chosen = campus.buildings.works, campus.block.chosen
    if not works:  # a colo's are the landlord's
        return
    wings: dict[User, list[Term]] = defaultdict(list)
    for place, housing, count in campus.blocks:
        for user in works.users(place.user, housing)[1:]:
            wings[user].append(count)
    campus.in_use |= {user: total(counts) for user, counts in wings.items()}
    for place, housing in campus.buildings.from_the_start.items():
        campus.in_use |= dict.fromkeys(works.users(place.user, housing), chosen)
    yards = list(_add_pad_plants(campus, works)) if campus in campus.clusters else []
    reached = list(variables(campus.block, "reached", range(works.pads), most=1).values())
    for pad, taken in enumerate(reached):
        campus.require("pads", taken >= campus.in_use.get(pad, 0) + total(one for _, at, one in yards if at == pad))
        campus.require("pads", taken <= (reached[pad - 1] if pad else chosen))
    built = [_any_of(campus, number, piece.users, reached) for number, piece in enumerate(works.pieces)]
    bought = [(purchase.usd_by_package, one) for purchase, one in zip(works.pieces.values(), built, strict=True)]
    bought += [(works.pad_feeders(use, pad).usd_by_package, one) for use, pad, one in yards]
    bought += [(package_usd(works.joining(place, housing)), count) for place, housing, count in campus.blocks]
    campus.own_once_open("site works", bought)
    campus.land_m2 = total(
        (piece.land_m2 + works.pond_m2(piece)) * one for piece, one in zip(works.pieces, built, strict=True)
    )
    if campus.option.site.max_noise_dba is not None:
        campus.noise = [(block_noise(works, place.user, housing), count) for place, housing, count in campus.blocks]
        campus.noise += [(pad_noise(works, use, pad), one) for use, pad, one in yards]


def add_land(campus: CampusModel) -> None:
    works, chosen = campus.buildings.works, campus.block.chosen
    if not works:
        return
    land_m2 = total(part.land_m2 for part in campus.parts)
    campus.limit("land", campus.last, land_m2 / 10_000, works.free_land_m2 / 10_000 * chosen)
    if (limit_dba := campus.option.site.max_noise_dba) is not None:
        sources = [source for one in campus.clusters for source in one.noise]
        for shares in np.transpose([heard for heard, _ in sources]) / 10 ** (limit_dba / 10):
            if shares.clip(0).sum() > 1:
                heard = total(share * one for share, (_, one) in zip(shares.tolist(), sources, strict=True))
                campus.limit("noise", campus.last, heard, chosen)


def _any_of(campus: CampusModel, number: int, users: tuple[User, ...], reached: list[Term]) -> Term:
    each = [reached[user] if isinstance(user, int) else campus.in_use.get(user, 0) for user in users]
    if len(each) < 2:
        return each[0] if each else campus.block.chosen
    built = variables(campus.block, f"shared_road {number}", [0], most=1)[0]
    for one in each:
        campus.require("pads", built >= one)
    return built


def _add_pad_plants(campus: CampusModel, works: SiteWorks) -> Iterator[tuple[str, int, Term]]:
    """Gas engines take the pads after the plain halls', and batteries the next. Yields whether each has each pad."""
    block, pads = campus.block, campus.buildings.open_pads
    before = [campus.in_use.get(pad, 0) for pad in pads]
    for use, plant in works.pad_plants.items():
        taken = _in_order(campus, f"{use}_to_pad", pads)
        own = [one - other for one, other in zip(taken, before, strict=True)]
        for pad, one in zip(pads, own, strict=True):
            campus.require("pads", one >= 0)
            yield use, pad, one
        if use == "gas":
            gas, last = campus.host.block, campus.last
            engines = gas.gas_steps[last] + gas.gas_built[last] if campus.host.option.most_gas_steps else 0
            needed = (engines - plant.most * (gas.chosen - block.chosen)) / plant.per_pad
        else:
            needed = total(battery_pads(works, mix) * picked for mix, picked in block.mix.items())
        campus.limit(f"{use} pads", campus.last, needed, total(own))
        before = taken
