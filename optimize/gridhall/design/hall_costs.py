"""The least that an option's halls cost in a month, with their switches, power and cooling, wherever they stand."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import Alike, cached
from gridhall.design.cluster import ClusterDesign
from gridhall.design.offers import ByFill, Offers, offered_kinds
from gridhall.design.option import Option
from gridhall.design.prices import Prices
from gridhall.engineering.money.ownership import Ownership

Table = NDArray[np.float64]  # by whether the last pod is among them, and the number of whole pods


class Room(NamedTuple):
    """For up to so many halls of one kind, each of which adds an amount."""

    offers: Offers
    amounts: ByFill
    most: int = 1
    must_be_used: bool = False


class HallCosts(NamedTuple):
    built_usd: Table  # of halls that end up with exactly these pods, with all their power groups
    added_usd: Table  # the same, without the top tier's hall
    live_usd: Table  # of halls that can power at least these pods, without the groups that can wait
    finished_usd: float  # infinite where no split into halls holds the cluster
    fullest_pods: int


def hall_costs(option: Option, time: int, any_top: bool = False) -> HallCosts:
    """With `any_top`, the core may be of any size, and one hall may hold it for nothing."""
    ownership, prices, kinds = option.site_data.ownerships.least[time], option.prices[time], offered_kinds(option)
    key = (tuple(kinds), option.cores, ownership.shares.tobytes(), prices.usd("hall_years"))
    return _hall_costs(Alike((option, ownership, prices), key), any_top)


@cached(4096)
def _hall_costs(asked: Alike[tuple[Option, Ownership, Prices]], any_top: bool) -> HallCosts:
    """Sites with the same weather and the same prices of building share these."""
    option, ownership, _ = asked.value
    design = option.cluster
    rooms = [
        Room(kind, kind.monthly_usd(*asked.value), design.pods if any_top else most, kind.hall.holds_top)
        for kind, most in offered_kinds(option)
    ]
    built_usd = least_sums(design, rooms)
    groups = (
        0 if any_top else least_sums(design, (one._replace(amounts=one.offers.spine_groups) for one in rooms))[-1, -1]
    )

    pods = np.arange(design.whole_pods + 1)
    saved_usd = unused_groups_usd(design, ownership, pods[:, None], pods)
    live_usd = np.minimum.accumulate((built_usd[:, :, None] - saved_usd).min(axis=1)[::-1])[::-1]
    finished_usd = built_usd[-1, -1] if groups <= design.shape.most_groups(option.cores) else math.inf
    others = [room for room in rooms if not room.must_be_used]
    added_usd = built_usd if len(others) == len(rooms) else least_sums(design, others)
    fullest_pods = max((room.offers.pods.max(initial=0) for room in rooms), default=0)
    return HallCosts(built_usd, added_usd, live_usd, finished_usd, fullest_pods)


def unused_groups_usd(design: ClusterDesign, ownership: Ownership, housed_pods: Any, live_pods: Any) -> Any:
    """A month's price of the power groups that can wait; minus infinity where the halls are too few."""
    group_usd = ownership.monthly_usd(design.power_groups[design.group_pods])
    return np.where(housed_pods < live_pods, -math.inf, (housed_pods - live_pods) // design.group_pods * group_usd)


def least_sums(design: ClusterDesign, rooms: Iterable[Room]) -> Table:
    """A knapsack. The rooms are taken in order, and halls may stop at any of them but the first."""
    table = np.full((design.pods - design.whole_pods + 1, design.whole_pods + 1), math.inf)
    table[0, 0], least = 0, np.full_like(table, math.inf)
    for room in rooms:
        before = _cells_before(room.offers, table.shape)
        for _ in range(room.most):
            grown = (np.append(table, math.inf)[before] + room.amounts[:, None, None]).min(axis=0, initial=math.inf)
            if not room.must_be_used and (grown >= table).all():
                break
            table = grown if room.must_be_used else np.minimum(table, grown)
        least = np.minimum(least, table)
    return least


@cached(16)
def _cells_before(offers: Offers, shape: tuple[int, int]) -> NDArray[np.int64]:
    """By fill and cell, the flat index of the cell without that hall; one past the end where there is none."""
    rows = np.arange(shape[0])[:, None] - offers.last_pods[:, None, None]
    columns = np.arange(shape[1]) - offers.pods[:, None, None]
    return np.where((rows >= 0) & (columns >= 0), rows * shape[1] + columns, math.prod(shape))
