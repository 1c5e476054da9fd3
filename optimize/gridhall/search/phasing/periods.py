"""The present value of each period in each state, and of each hall by the period in which it opens."""

import math

import numpy as np
from numpy.typing import NDArray

from gridhall.design.hall_costs import unused_groups_usd
from gridhall.design.option import Option
from gridhall.search.months import Live, Months, least_hubs_kw, none_live_usd, ways_to_be_live
from gridhall.search.phasing.states import States

Table = NDArray[np.float64]  # with periods on the last axis
LIKELIEST = 64  # ways to be live, which are priced with each state's own switches; the rest, with the fewest


def opening_usd(option: Option, states: States) -> Table:
    """By fill: from then to the end, with all its power groups. It is infinite before the hall is ready."""
    each = zip(option.periods, option.site_data.ownerships.least, option.prices, strict=True)
    by_period = [
        period.present_months * np.concatenate([one.monthly_usd(option, ownership, prices) for one in states.offers])
        for period, ownership, prices in each
    ]
    ready = np.array([max(one.hall.ready, states.buildings.top_ready) for one in states.offers])[states.kind_of]
    is_ready = ready[:, None] <= [period.start for period in option.periods]
    return np.where(is_ready, np.cumsum(by_period[::-1], axis=0)[::-1].T, math.inf)


def shut_usd(option: Option) -> Table:
    return np.array([one.present_months * none_live_usd(option, time) for time, one in enumerate(option.periods)])


def staying_usd(option: Option, states: States) -> Table:
    """By the totals of the open halls: all else, with the best number of racks live, less the groups that can wait."""
    design, totals, buildings = option.cluster, states.totals, states.buildings
    live = _ways(option, states)
    rough = Months(option, live, least_hubs_kw(option, live))
    levels_w, level = np.unique(totals.hubs_w, return_inverse=True)
    hubs_kw, pods = levels_w[:, None] / 1000 + buildings.opening.load.it_kw, np.arange(design.whole_pods + 1)
    found = []
    for time, (period, ownership) in enumerate(zip(option.periods, option.site_data.ownerships.least, strict=True)):
        saved_usd = unused_groups_usd(design, ownership, pods[:, None], pods)
        usd = rough.usd(time)
        likely = np.argsort(usd + saved_usd[live.whole_pods, 0], kind="stable")[:LIKELIEST]
        likely = likely[np.isfinite(usd[likely])]

        own = live.those(likely)
        own_usd = Months(option, own, hubs_kw).usd(time)[level] - saved_usd[totals.pods[:, None], own.whole_pods]
        fits = (own.last_pods <= totals.last_pods[:, None]) & (
            own.core_complete | (own.whole_pods <= totals.early_pods[:, None])
        )
        least_usd = own_usd.min(axis=1, where=fits, initial=math.inf)

        usd[likely] = math.inf
        by_pods = np.full((2, 2, len(pods)), math.inf)
        np.minimum.at(by_pods, (live.core_complete.astype(int), live.last_pods, live.whole_pods), usd)
        waiting_usd, complete_usd = (np.minimum.accumulate(by_pods, axis=1)[:, :, None] - saved_usd).min(axis=3)[
            :, totals.last_pods, totals.pods
        ]
        least_usd = np.minimum(
            least_usd, np.where(totals.early_pods < 0, complete_usd, np.minimum(complete_usd, waiting_usd))
        )

        # Open halls with no rack live are covered too, though that seldom pays.
        least_usd = np.minimum(least_usd, none_live_usd(option, time, with_halls=True) - saved_usd[totals.pods, 0])
        open_usd = ownership.monthly_usd(buildings.opening.purchase)
        open_usd += sum(housing.monthly_usd(ownership) for housing in buildings.from_the_start.values())
        found.append(period.present_months * (least_usd + open_usd))
    return np.array(found).T


def _ways(option: Option, states: States) -> Live:
    """With the core complete, and also with half of it waiting where any hall allows that."""
    live = ways_to_be_live(option.cluster, -1)
    early = live.those((live.whole_pods <= states.totals.early_pods.max()) & (live.racks < option.cluster.racks))
    return Live(*map(np.concatenate, zip(live, early._replace(core_complete=~early.core_complete), strict=True)))
