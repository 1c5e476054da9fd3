"""What the halls that are open can add up to. Sets of halls with the same totals are one state."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import Alike, cached
from gridhall.design.buildings import Buildings
from gridhall.design.fills import early_pods
from gridhall.design.offers import Offers
from gridhall.design.option import Option

Counts = NDArray[np.int64]
MOST_KINDS = 12
MOST_STEPS = 2_000_000  # states times fills


class Totals(NamedTuple):
    last_pods: Counts
    pods: Counts
    hubs_w: Counts  # what their switches draw
    early_pods: Counts  # that can work before the core is complete; -1 where none can


class Layer(NamedTuple):
    """The states of so many halls."""

    totals: Counts  # each one's place in `States.totals`
    by_kind: Counts  # halls, by state and kind
    is_finished: NDArray[np.bool_]
    fills: Counts  # that the next hall may have
    next: Counts  # by state and those fills; -1 where there is none


@dataclass(frozen=True, eq=False)
class States:
    buildings: Buildings
    offers: list[Offers]  # by kind. Their fills are numbered through, as in `buildings.fills`
    totals: Totals
    layers: list[Layer]

    @cached_property
    def kind_of(self) -> Counts:
        return np.repeat(np.arange(len(self.offers)), [len(one.fills) for one in self.offers])

    @cached_property
    def steps(self) -> int:
        return sum(layer.next.size for layer in self.layers)


def states(option: Option, buildings: Buildings) -> States | None:
    """None where they are too many."""
    return _states(Alike(option, None), buildings) if buildings.fills and len(buildings.kinds) <= MOST_KINDS else None


@cached(64)
def _states(asked: Alike[Option], buildings: Buildings) -> States | None:
    option, design, kinds, fills = asked.value, asked.value.cluster, buildings.kinds, buildings.fills
    offers = [Offers(design, kind.hall, {fill: kind.housings[fill] for fill in kind.fills}) for kind in kinds]
    kind_of = np.repeat(np.arange(len(kinds)), [len(kind.fills) for kind in kinds])
    # A state is a row: its last pod, whole pods, spine groups, and halls of each kind.
    own = np.hstack(
        [[(one.has_last_pod, one.pods, one.spine_groups) for one in fills], np.eye(len(kinds), dtype=int)[kind_of]]
    )
    slots = np.array([len(kind.slots) for kind in kinds])
    most = np.array(
        [design.pods - design.whole_pods, design.whole_pods, design.shape.most_groups(option.cores), *slots]
    )
    radix = list(accumulate((most + 1).tolist(), mul, initial=1))
    if radix.pop() > 2**61:
        return None
    fullest = np.array([one.pods.max(initial=0) for one in offers])
    least_groups = np.array([design.groups(pods * design.pod_racks) for pods in range(design.whole_pods + 1)])
    own_w = np.array([round(1000 * fill.opening.load.it_kw) for fill in fills])
    own_early = np.array([early_pods(design, option.cores, fill.racks) or -1 for fill in fills])
    is_top, is_required = (
        np.array(one) for one in zip(*((one.hall.holds_top, one.required) for one in kinds), strict=True)
    )

    rows, hubs_w, early = np.zeros((1, len(most)), int), np.zeros(1, int), np.full(1, -1)
    layers, totals, steps = list[Layer](), list[Counts](), 0
    while len(rows):
        offered = np.flatnonzero(is_top[kind_of] == (is_top.any() and not layers))  # the top tier's hall opens first
        if (steps := steps + len(rows) * len(offered)) > MOST_STEPS:
            return None
        grown = rows[:, None] + own[offered]
        left = np.maximum(0, design.whole_pods - grown[..., 1])
        can_end = (grown <= most).all(axis=2) & (left <= (slots - grown[..., 3:]) @ fullest)
        state, fill = np.nonzero(can_end & (grown[..., 2] + least_groups[left] * (not option.shares_spines) <= most[2]))
        is_alone = ~rows[state, :2].any(axis=1) & (own_early[offered[fill]] > 0)
        _, first, place = np.unique(2 * (grown[state, fill] @ radix) + is_alone, return_index=True, return_inverse=True)
        following = np.full(grown.shape[:2], -1)
        following[state, fill] = place

        is_finished = (rows[:, :2] == most[:2]).all(axis=1) & (rows[:, 3:] >= is_required).all(axis=1)
        is_finished &= len(layers) >= 2 * option.shares_spines
        layers.append(Layer(np.arange(len(rows)) + sum(map(len, totals)), rows[:, 3:], is_finished, offered, following))
        totals.append(np.column_stack([rows[:, :2], hubs_w, early]))
        state, fill = state[first], offered[fill[first]]
        rows, hubs_w, early = (
            rows[state] + own[fill],
            hubs_w[state] + own_w[fill],
            np.where(is_alone[first], own_early[fill], -1),
        )

    every = np.concatenate(totals)
    key = np.ravel_multi_index((every + 1).T, (every.max(axis=0) + 2).tolist())
    _, first, place = np.unique(key, return_index=True, return_inverse=True)
    layers = [layer._replace(totals=place[layer.totals]) for layer in layers]
    return States(buildings, offers, Totals(*every[first].T), layers)
