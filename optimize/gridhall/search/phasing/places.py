"""What each fill costs in each place: its floor, its site works, and the cables that join it to the top tier."""

import math
from collections import defaultdict
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from gridhall.caches import cached
from gridhall.design.floors import FloorBook
from gridhall.design.option import Option
from gridhall.design.placing import HallKind
from gridhall.engineering.money.bill import Purchase, package_table
from gridhall.geometry.site.network import User
from gridhall.search.phasing.states import Counts, States

Usd = NDArray[np.float64]
NEVER_USD = 1e15


class Additive(NamedTuple):
    """No set of halls costs less in its places than the sum of these."""

    by_fill: Usd
    by_count: list[Usd]  # for each kind, by its number of halls


class Places:
    """Site works are owned once the campus opens. They are priced for one such period, and bounded for the others."""

    def __init__(self, option: Option, states: States, book: FloorBook, opens: int) -> None:
        self._states, buildings, ownerships = states, states.buildings, option.site_data.ownerships.least
        charges = np.array(
            [one.present_months * own.shares for one, own in zip(option.periods, ownerships, strict=True)]
        )
        always, works = _works(states)
        most = always + sum(own.max(axis=0, initial=0).sum(axis=0) for own in works)
        since, is_later = charges[opens:].sum(axis=0), np.arange(len(charges)) >= opens
        self.always_usd = float(always @ since)
        self.open_usd, self.shut_usd = ~is_later * (charges @ always), is_later * -(charges @ most)
        self._usd = [
            own @ since + option.site_data.layout_share * _cables_usd(kind, book)
            for kind, own in zip(buildings.kinds, works, strict=True)
        ]
        self._firsts = np.cumsum([0, *map(len, self._usd)])

    def usd(self, halls: Counts) -> float:
        """Of these fills, each in the best place that the others leave."""
        usd = sum(own[linear_sum_assignment(own)].sum() for own in self._among(halls))
        return usd if usd < NEVER_USD else math.inf

    def additive(self, halls: Counts) -> Additive:
        """A Lagrangian relaxation of "one hall to a place", with the prices that make it exact for these halls."""
        by_fill, by_count = [], []
        for usd, own in zip(self._usd, self._among(halls), strict=True):
            prices = _place_prices(own) if len(own) else np.zeros(min(1, usd.shape[1]))
            least = (usd[:, : len(prices)] - prices).min(axis=1, initial=NEVER_USD)
            later = (usd[:, len(prices) :] - least[:, None]).min(axis=0, initial=NEVER_USD)
            by_fill.append(np.where(least < NEVER_USD / 2, least, math.inf))
            by_count.append(np.cumsum([0, *prices, *later]))
            if (usd[:, len(prices) :] < NEVER_USD)[least >= NEVER_USD / 2].any():  # it reaches only from a later place
                by_fill[-1], by_count[-1] = usd.min(axis=1), np.zeros_like(by_count[-1])
        return Additive(np.concatenate(by_fill), by_count)

    def _among(self, halls: Counts) -> list[Usd]:
        """For each kind, a square table. Halls take their places in order."""
        each = (halls[self._states.kind_of[halls] == kind] - self._firsts[kind] for kind in range(len(self._usd)))
        return [usd[own, : len(own)] for usd, own in zip(self._usd, each, strict=True)]


def _place_prices(usd: Usd) -> Usd:
    """The middle of the range of duals of an assignment."""
    usd = np.minimum(usd, 2 * usd.max(where=usd < NEVER_USD, initial=0))
    by_place = usd[np.argsort(linear_sum_assignment(usd)[1])]
    moves = by_place - by_place.diagonal()[:, None]
    for via in range(len(moves)):
        moves = np.minimum(moves, moves[:, via, None] + moves[via])
    return (moves - moves.T).mean(axis=0) / 2


def _cables_usd(kind: HallKind, book: FloorBook) -> Usd:
    """By fill and slot, over their shortest."""
    usd, slots = np.full((len(kind.fills), len(kind.slots)), math.inf), _slots(kind)
    for row, (fill, floors) in zip(usd, kind.floors.items(), strict=True):
        for place, floor in floors.items():
            if place.name in slots:
                row[slots[place.name]] = book.known_bound_usd(floor, fill.pods) - fill.least_cables_usd
    return np.minimum(usd, 1e3 * NEVER_USD)


def _slots(kind: HallKind) -> dict[str, int]:
    return {name: number for number, (name, _) in enumerate(kind.slots)}


@cached(64)
def _works(states: States) -> tuple[Usd, list[Usd]]:
    """By package: those that every plan has, and for each kind of hall those of each fill in each slot."""
    buildings, works, catalog = states.buildings, states.buildings.works, states.offers[0].design.catalog
    by_user: dict[User | None, list[tuple[Purchase, float]]] = defaultdict(list)
    standing = buildings.from_the_start.items()
    sure = {user for place, housing in standing for user in (works.users(place.user, housing) if works else ())}
    for piece, purchase in works.pieces.items() if works else ():
        if not piece.users or sure.intersection(piece.users):
            by_user[None].append((purchase, 1))
        elif isinstance(piece.users[0], int) or not piece.users[1:]:  # a road that listed halls share is left out
            by_user[piece.users[0]].append((purchase, 1))
    for place, housing in buildings.from_the_start.items() if works else ():
        by_user[None] += works.joining(place, housing) if works else []

    def of_kind(kind: HallKind) -> Usd:
        parts: list[list[list[tuple[Purchase, float]]]] = [[[] for _ in kind.slots] for _ in kind.fills]
        for row, (fill, floors), slots in zip(parts, kind.floors.items(), repeat(_slots(kind))):
            for place in floors:
                if works and place.name in slots:
                    wings = works.users(place.user, housing := kind.housings[fill])[1:]
                    row[slots[place.name]] = [*works.joining(place, housing), *chain(*(by_user[one] for one in wings))]
        usd = package_table(catalog, list(chain(*parts))).reshape(
            len(parts), len(kind.slots), len(catalog.package_names)
        )
        return usd + package_table(catalog, [by_user[user] for _, user in kind.slots])

    return package_table(catalog, [by_user[None]])[0], list(map(of_kind, buildings.kinds))
