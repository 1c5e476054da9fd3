"""Prices for a campus's power, under which each cluster can be bounded alone: a Lagrangian relaxation.

Whatever the prices, a plan costs at least what its clusters pay, plus the least that the campus can be left with.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gridhall.design.hosts import Host
from gridhall.design.option import Option
from gridhall.design.running import Usage, curtailed, gas_load_factor, running_usd
from gridhall.design.supply import ready_steps
from gridhall.design.tenancy import PowerPrices
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.search.family_screen import Screen
from gridhall.search.infeasibility.quick import owned_racks, source_faults, supply_shortfall
from gridhall.search.least_gas import Need, least_gas_usd
from gridhall.search.least_running import always_usd, feed_menus_of
from gridhall.search.months import plant_usd

OPEN_KW = 0.1  # a campus that draws less has no switch live, and could as well be shut
CELLS = 2000  # into which the range of load is cut
SLOPES = np.linspace(0, 2, 21)  # tried, as shares of the mean cost of a kW


class Priced(NamedTuple):
    host: Host
    campus_usd: float  # the least that the campus costs, after what its clusters pay


def least_kw(option: Option, time: int, is_rented: bool = True) -> float:
    """Of a cluster that rents what it may; or else of one that owns its whole demand."""
    design = option.cluster
    racks = owned_racks(option, time) if is_rented else design.racks_for(option.periods[time].demand_gpus)
    racks = design.racks if time == len(option.periods) - 1 else racks
    return option.meter.peak_kw(design.least_load(racks, option.cores) + option.installed) if racks else 0


def firm_kw(campus: Option, time: int) -> float:
    gas_kw = min(campus.most_gas_kw, campus.periods[time].most("gas") * (1 + 1e-4))
    return max(supply.firm_kw for supply in feed_menus_of(campus)[time]) + gas_kw


def shortfalls(campus: Option, options: Sequence[Option]) -> list[Unbuildable]:
    """Quick proofs that these clusters cannot share the site."""
    found = list(source_faults(campus))
    for time, period in enumerate(campus.periods):
        have_kw, need_kw = firm_kw(campus, time), sum(least_kw(option, time) for option in options)
        if need_kw > have_kw + 1e-3:
            found.append(supply_shortfall(campus, period, have_kw / 1000, need_kw / 1000))
            break
    loads = ((one, one.cluster.least_load(one.cluster.racks, one.cores) + one.installed) for one in options)
    need_m3, have_m3 = sum(one.meter.peak_water_m3_per_day(load) for one, load in loads), campus.site.water_m3_per_day
    if have_m3 is not None and need_m3 > have_m3 + 1e-6:
        message = f"water is {have_m3:,.0f} m3 a day; the clusters' cooling needs {need_m3:,.0f} m3"
        found.append(Unbuildable("water", message, need_m3 - have_m3, "m3 a day"))
    return found


def unpriced_usd(campus: Option) -> float:
    """The least that the campus costs if its power is free."""
    most_kw = min(campus.most_gas_kw, campus.campus.peak_range_kw[1])
    saving_usd = (_gas_saving_usd(campus, time) * one.present_months for time, one in enumerate(campus.periods))
    return always_usd(campus) - most_kw * sum(saving_usd)


def priced(host: Host, screens: Sequence[Screen]) -> Priced:
    """`screens` are those of its families with free power."""
    campus, options = host.option, host.plainest
    rows, campus_usd = [], always_usd(campus)
    for time, period in enumerate(campus.periods):
        needed_kw = [least_kw(option, time) for option in options]
        wanted_kw = [least_kw(option, time, is_rented=False) for option in options]
        have_kw = min(firm_kw(campus, time), campus.campus.peak_range_kw[1]) + 1e-3
        edges_kw = np.linspace(sum(needed_kw) or min(OPEN_KW, have_kw), have_kw, CELLS + 1)
        usd = _open_usd(host, time, edges_kw[:-1], edges_kw[1:])
        likely = min(int(np.searchsorted(edges_kw[1:], sum(wanted_kw))), CELLS - 1)
        slopes = SLOPES * max(0, usd[likely]) / edges_kw[likely + 1] if have_kw > 1 else np.zeros(1)
        if sum(wanted_kw) > have_kw:
            worths = (
                one.rent_saved_usd_per_kw(time, own.rough) for one, own in zip(screens, host.families, strict=True)
            )
            slopes = np.array([_scarce_usd_per_kw(list(worths), wanted_kw, have_kw)])
        left_usd = (usd - slopes[:, None] * edges_kw[1:]).min(axis=1)
        best = int(np.argmax((left_usd + slopes * edges_kw[likely]).round(2)))
        # A campus that may stay shut passes its fixed costs on to its first cluster.
        open_usd = 0 if any(needed_kw) else max(0, left_usd[best])
        campus_usd += period.present_months * (left_usd[best] - open_usd)
        rows.append((float(slopes[best]), float(open_usd), [have_kw - sum(needed_kw) + kw for kw in needed_kw]))
    per_kw, per_month, most_kw = zip(*rows, strict=True)
    each = [
        PowerPrices(per_kw, tuple(usd * (number == 0) for usd in per_month), own_kw)
        for number, own_kw in enumerate(zip(*most_kw, strict=True))
    ]
    return Priced(host.with_tenancies("prices", each), campus_usd - 1e-9 * abs(campus_usd))


def _scarce_usd_per_kw(worths_usd: list[float], wanted_kw: list[float], have_kw: float) -> float:
    """What the last kW is worth, if those who gain most from one are served first."""
    for usd, kw in sorted(zip(worths_usd, wanted_kw, strict=True), reverse=True):
        if (have_kw := have_kw - kw) < 0:
            return max(0, usd)
    return 0


def _may_burn(host: Host) -> bool:
    """Then its mean draw can come up to its peak."""
    return any(mix.burn_kw for one in host.plainest for mix in one.mixes)


def _gas_saving_usd(campus: Option, time: int) -> float:
    """A month, for each kW that gas carries."""
    ways = (Usage(gas_kw=1), Usage(gas_kw=1, gas_run_kw=1)) if campus.most_gas_steps else ()
    return -min([0, *(running_usd(campus, way, campus.prices[time]) for way in ways)])


def _open_usd(host: Host, time: int, low_kw: Any, high_kw: Any) -> Any:
    """The least that an open campus costs a month, at any peak load between each of these pairs."""
    campus, period = host.option, host.option.periods[time]
    ownership, prices, works = campus.site_data.ownerships.least[time], campus.prices[time], host.buildings.works
    usd, minimum_kw, firm_kw, hours = np.array(feed_menus_of(campus)[time]).T[..., None]
    usd = usd + prices.usd("billed_kw") * prices.unused_kw(minimum_kw, np.minimum(high_kw, firm_kw + 1e-3))
    # The racks that must be live, counted as so many of the first cluster's.
    racks = period.demand_gpus * (not period.may_rent) / campus.cluster.gpus_per_rack
    hour_usd, least_hours = racks * running_usd(campus, Usage(outage_rack_hours=1), prices), campus.least_outage_hours
    usd = usd + hour_usd * (hours + max(0, least_hours - campus.plant_stopped_hours))
    if campus.most_gas_steps:
        gas_usd = hour_usd * np.maximum(0, campus.stopped_hours(None) - least_hours - hours)
        mean_kw = high_kw * max(gas_load_factor(one, max) for one in host.plainest)
        need = Need(
            high_kw,
            np.maximum(mean_kw, high_kw * _may_burn(host)),
            math.inf,
            firm_kw + high_kw - low_kw,
            math.inf,
            gas_usd,
        )
        usd = usd + least_gas_usd(campus, time, need, min(map(gas_load_factor, host.plainest)))
    else:
        usd = np.where(low_kw - 1e-3 <= firm_kw, usd, math.inf)
    mean_kw = low_kw * min(map(gas_load_factor, host.plainest))
    steps = {feed.name: ready_steps(feed, period) for feed in campus.feeds}
    cut = curtailed(campus, Usage(1), period.demand_gpus * (not period.may_rent), steps, mean_kw - campus.most_gas_kw)
    bought = (campus.site_data.fibre, *(works.pieces.values() if works else ()))
    return (
        usd.min(axis=0)
        + plant_usd(ownership, campus.plants["main"], low_kw)
        + sum(map(ownership.monthly_usd, bought))
        + running_usd(campus, cut, prices)
    )
