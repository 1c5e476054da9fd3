"""The least that gas adds to one month's cost on the grid, with whole engines."""

import math
from typing import Any, NamedTuple

import numpy as np

from gridhall.design.option import Option
from gridhall.design.prices import Prices
from gridhall.design.running import Usage, co2_tonnes_per_year, running_usd
from gridhall.search.infeasibility.quick import owned_racks
from gridhall.search.least_running import feed_menus_of


class Need(NamedTuple):
    """Arrays of one shape."""

    peak_kw: Any
    mean_kw: Any
    spare_tonnes: Any  # a year, under the carbon cap, on the grid alone
    firm_kw: Any  # of the feeds, after the loss that is survived
    live_kw: Any  # and before it, at the most
    in_use_usd: Any  # for the outages that gas adds


def gas_prices_usd(option: Option, prices: Prices) -> tuple[float, float]:
    """A month, over the grid's: of a kW of the peak that gas carries, and of one that it makes."""
    return running_usd(option, Usage(gas_kw=1), prices), running_usd(option, Usage(gas_run_kw=1), prices)


def standing_engines(option: Option) -> list[int]:
    """By period, the steps of gas that the demand so far has called for."""
    steps = [0]
    for time, menu in enumerate(feed_menus_of(option)):
        racks = owned_racks(option, time)
        need_kw = racks and option.meter.peak_kw(option.cluster.least_load(racks, option.cores) + option.installed)
        short_kw = max(0, need_kw - max(supply.firm_kw for supply in menu))
        steps.append(max(steps[-1], math.ceil(short_kw / option.campus.gas.step_kw - 1e-4)))
    return steps[1:]


def least_gas_usd(option: Option, time: int, need: Need, factor: float, standing: int = 0) -> Any:
    """Infinite where no amount will do. The cost is convex in what gas carries, so it is least beside a bend.

    Gas makes at least `factor` of what it carries, and `standing` steps of it are there already.
    """
    plant, monthly = option.campus.gas, option.site_data.ownerships.least[time].monthly_usd
    carried_usd, run_usd = gas_prices_usd(option, option.prices[time])
    least_run_kw, most_run_kw = np.maximum(0, need.mean_kw - need.live_kw - 1e-3), need.mean_kw
    if (tonnes := co2_tonnes_per_year(option, Usage(gas_run_kw=1))) < 0:
        least_run_kw = np.maximum(least_run_kw, need.spare_tonnes / tonnes)
    elif tonnes > 0:
        most_run_kw = np.minimum(most_run_kw, need.spare_tonnes / tonnes)
    low_kw = np.maximum(least_run_kw, need.peak_kw - need.firm_kw - 1e-3)
    high_kw = np.minimum(min(option.most_gas_kw, option.periods[time].most("gas") + 1), need.peak_kw)
    high_kw = np.minimum(high_kw, most_run_kw / factor + 1e-3)
    is_possible = (low_kw <= high_kw) & (least_run_kw <= most_run_kw) & (tonnes != 0 or need.spare_tonnes >= 0)

    low, bend, high = (
        np.clip(kw, 0, need.peak_kw) / plant.step_kw
        for kw in np.broadcast_arrays(low_kw, most_run_kw if run_usd < 0 else least_run_kw / factor, high_kw)
    )
    tried = [low, np.maximum(np.ceil(low), standing), np.floor(bend), bend, np.ceil(bend), np.floor(high), high]
    loads = np.clip(tried, low, high)
    steps, carried_kw = np.maximum(standing, np.ceil(loads - 1e-4)), loads * plant.step_kw
    run_kw = np.minimum(carried_kw, most_run_kw) if run_usd < 0 else np.maximum(factor * carried_kw, least_run_kw)
    usd = monthly(plant.step) * steps + monthly(plant.spare) * (steps > 0) + need.in_use_usd * (loads > 1e-4)
    return np.where(is_possible, (usd + carried_usd * carried_kw + run_usd * run_kw).min(axis=0), math.inf)
