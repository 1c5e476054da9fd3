"""What every screening bound shares: the least that feeds and running cost in a period."""

import math
from dataclasses import replace
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np

from gridhall.caches import Alike, cached
from gridhall.design.option import Option
from gridhall.design.periods import Period
from gridhall.design.prices import Prices
from gridhall.design.running import Usage, running_usd, site_mean_kw
from gridhall.design.sites import SiteData
from gridhall.design.supply import connection, contracted_kw, failure_groups, ready_steps, step_kw
from gridhall.study.feeds import Feed
from gridhall.study.months import HOURS_PER_MONTH
from gridhall.study.settings import Survive

MOST_FEED_SETS = 2000  # above this, feeds are bounded as if they were free


def is_ready(site_data: SiteData, period: Period) -> bool:
    return site_data.first_ready is not None and site_data.first_ready <= period.start


def gpu_month_prices_usd(prices: Prices) -> tuple[float, float]:
    """Of a GPU that is rented, and of one whose time is lost."""
    return prices.usd("rented_GPU_hours") * HOURS_PER_MONTH, prices.usd("lost_GPU_hours") * HOURS_PER_MONTH


def least_running_usd(option: Option, on_grid: Usage, prices: Prices) -> Any:
    """Gas may be the cheaper energy, and may spare demand charges. Here its plant is free."""
    ways = [on_grid]
    if option.most_gas_steps:
        peak_kw = option.meter.peak_kw(on_grid.load + option.installed * on_grid.opened)
        mean_kw = site_mean_kw(option, on_grid)
        corners = ((peak_kw, 0), (peak_kw, mean_kw), (mean_kw, mean_kw))
        ways += [replace(on_grid, gas_kw=gas_kw, gas_run_kw=run_kw) for gas_kw, run_kw in corners]
    return reduce(np.minimum, (running_usd(option, way, prices) for way in ways))


def installed_saving_usd(option: Option, prices: Prices) -> float:
    """The most that gas could save each month on installed racks, however few of the campus's own are live."""
    if not option.most_gas_steps:
        return 0
    return running_usd(option, Usage(1), prices) - least_running_usd(option, Usage(1), prices)


def always_usd(option: Option) -> float:
    """A present value: the land and the terms by date, less the most that a credit on contracted power could bring."""
    usd = option.site_data.fixed_usd
    for period, prices in zip(option.periods, option.prices, strict=True):
        if (rate := prices.usd("contracted_kw")) < 0:
            usd += (
                period.present_months * rate * sum(contracted_kw(one, ready_steps(one, period)) for one in option.feeds)
            )
    return usd


def shut_usd(option: Option, time: int, counts_idle: bool = True) -> float:
    """A month with no rack live. Orders that wait cost no more than they would in use."""
    prices, least = option.prices[time], option.site_data.ownerships.least[time].by_package
    waiting = option.site_data.idle_charges[time].items() if counts_idle else ()
    idle_usd = sum(usd * min(share, least[package]) for package, (usd, share) in waiting if package != "land")
    rent_usd = option.periods[time].demand_gpus * gpu_month_prices_usd(prices)[0]
    return rent_usd + idle_usd - installed_saving_usd(option, prices)


class Supply(NamedTuple):
    """A set of feed steps."""

    usd: float  # a month
    minimum_kw: float  # that is billed
    firm_kw: float
    outage_hours: float = 0  # a year, over those of the most reliable source


def feed_menus_of(option: Option) -> list[list[Supply]]:
    """For each period, the sets that no other beats, the cheapest first."""
    rates = tuple(max(0, prices.usd("contracted_kw")) for prices in option.prices)
    hours = tuple((one.name, round(option.stopped_hours(one) - option.least_outage_hours, 9)) for one in option.feeds)
    return _feed_menus(
        option.site_data, Alike(option.feeds, hours), option.survive, rates, tuple(own for _, own in hours)
    )


@cached(1024)
def _feed_menus(
    site_data: SiteData,
    alike: Alike[tuple[Feed, ...]],
    survive: Survive,
    usd_per_kw: tuple[float, ...],
    hours: tuple[float, ...],
) -> list[list[Supply]]:
    feeds = alike.value
    by_steps = [  # for each feed: its price, what it has signed for and its capacity
        np.array(
            [
                np.cumsum([0, *(connection(feed, step).usd for step in feed.steps)]),
                [0, *(step.contracted_kw for step in site_data.connections(feed))],
                [step_kw(feed, steps) for steps in range(len(feed.steps) + 1)],
            ]
        )
        for feed in feeds
    ]
    survivors = [[feed not in lost for feed in feeds] for lost in failure_groups(feeds, survive)]

    @cache
    def menu(ready: tuple[int, ...], share: float, rate_usd: float) -> list[Supply]:
        if not feeds:
            return [Supply(0, 0, 0)]
        are_many = math.prod(steps + 1 for steps in ready) > MOST_FEED_SETS
        taken = np.array(ready)[:, None] if are_many else np.indices([one + 1 for one in ready]).reshape(len(feeds), -1)
        usd, signed_kw, live_kw = np.stack([own[:, steps] for own, steps in zip(by_steps, taken, strict=True)], axis=1)
        firm_kw = np.min([live_kw[left].sum(axis=0) for left in survivors], axis=0)
        if are_many:
            return [Supply(0, 0, float(firm_kw[0]))]
        minimum_kw = np.array([feed.min_billed_share for feed in feeds]) @ signed_kw
        worst_hours = ((taken > 0).T * hours).max(axis=1)
        sets = np.stack([share * usd.sum(axis=0) + rate_usd * signed_kw.sum(axis=0), minimum_kw, firm_kw, worst_hours])
        sets, kept = sets[:, np.lexsort((worst_hours, -firm_kw, minimum_kw, sets[0]))], list[Supply]()
        while sets.size:
            kept.append(one := Supply(*sets[:, 0].tolist()))
            sets = sets[:, (sets[1] < one.minimum_kw) | (sets[2] > one.firm_kw) | (sets[3] < one.outage_hours)]
        return kept

    each = zip(site_data.periods, site_data.ownerships.least, usd_per_kw, strict=True)
    return [
        menu(tuple(ready_steps(feed, period) for feed in feeds), ownership.share["connection"], rate_usd)
        for period, ownership, rate_usd in each
    ]
