"""The roughest and quickest bound, for any designs of an option's family on its site. Plant is of any size."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gridhall.design.blocks import shell
from gridhall.design.halls import least_shell
from gridhall.design.installation import most_racks
from gridhall.design.least import Amounts, Least, load_of, monthly_usd
from gridhall.design.option import Option
from gridhall.design.periods import Period
from gridhall.design.prices import Prices
from gridhall.design.running import Usage, gas_load_factor, gpu_mean_kw, spells
from gridhall.design.site_works import office_works
from gridhall.design.supply import counted_kw, ready_steps
from gridhall.engineering.money.ownership import Ownership
from gridhall.engineering.rounding import ceil_div
from gridhall.search.infeasibility.quick import owned_racks
from gridhall.search.least_gas import gas_prices_usd
from gridhall.search.least_running import (
    always_usd,
    feed_menus_of,
    gpu_month_prices_usd,
    installed_saving_usd,
    is_ready,
    least_running_usd,
    shut_usd,
)


class _MonthUsd(NamedTuple):
    rack: float  # for each live rack up to a last pod's
    shared: float  # for each beyond those, with its share of the rest
    finished: float


class Screen:
    """Its arrays have an entry for each set of feeds in each period."""

    def __init__(self, option: Option) -> None:
        self._option, month, periods, menus = (
            option,
            cache(lambda *prices: _Month(option, *prices)),
            option.periods,
            feed_menus_of(option),
        )
        each = zip(option.site_data.ownerships.least, option.prices, periods, strict=True)
        self._months = [month(ownership, prices, _dark_hours(option, period)) for ownership, prices, period in each]
        self._present_months = np.array([period.present_months for period in periods])
        self._always_usd = always_usd(option) - self._present_months @ [month.saving_usd for month in self._months]
        gpu_usd = np.array([gpu_month_prices_usd(prices) for prices in option.prices])
        self._all_lost_usd = self._present_months @ (gpu_usd[:, 1] * [period.demand_gpus for period in periods])
        self._unready_usd = {
            time: math.inf if owned_racks(option, time) else shut_usd(option, time)
            for time, period in enumerate(periods)
            if not is_ready(option.site_data, period)
        }
        design, installed_kw, counts = option.cluster, option.meter.peak_kw(option.installed), list(map(len, menus))
        self._times, self._firsts = np.repeat(np.arange(len(menus)), counts), np.cumsum([0, *counts[:-1]])
        self._supply_usd, minimum_kw, firm_kw, _ = np.array([supply for menu in menus for supply in menu]).T
        self._have_kw = np.maximum(0, firm_kw + option.most_gas_kw - installed_kw + 1e-3)
        self._grid_kw = np.clip(firm_kw - installed_kw + 1e-3, 0, self._have_kw)
        self._gas_usd = np.array([month.gas_usd_per_kw for month in self._months])[self._times]
        self._minimum_kw = np.maximum(0, minimum_kw - installed_kw)
        by_period = [
            (
                owned_racks(option, time),
                period.demand_gpus / design.gpus_per_rack,
                most_racks(option, period) + 1e-6,
                prices.usd("billed_kw"),
            )
            for time, (period, prices) in enumerate(zip(periods, option.prices, strict=True))
        ]
        self._fewest, self._wanted, self._most, self._demand_usd = np.array(by_period)[self._times].T
        self._rent_usd = design.gpus_per_rack * gpu_usd[self._times, 0]

    def bound_usd(self, least: Least) -> float:
        if not self._may_hold(least):
            return math.inf
        months_usd = {month: month.usd(least) for month in dict.fromkeys(self._months)}
        usd = np.array([months_usd[month] for month in self._months])[self._times].T
        by_period = np.minimum.reduceat(self._supply_usd + self._racks_usd(least, *usd), self._firsts)
        by_period[list(self._unready_usd)] = list(self._unready_usd.values())
        bound_usd = self._always_usd + self._option.site_data.layout_share * least.layouts_usd
        bound_usd += least.lost_share * self._all_lost_usd + self._present_months @ by_period
        return float(bound_usd - 1e-12 * abs(bound_usd)) if bound_usd < math.inf else math.inf

    def rent_saved_usd_per_kw(self, time: int, least: Least) -> float:
        """A month, by racks that one more kW lets go live."""
        option, month = self._option, self._months[time]
        rent_usd = gpu_month_prices_usd(month.prices)[0] * option.cluster.gpus_per_rack
        return (rent_usd - month.usd(least).shared) / option.meter.peak_kw(load_of(least.rack + least.share))

    def _may_hold(self, least: Least) -> bool:
        option = self._option
        if option.site.build_halls:
            return True
        halls, racks = option.site_data.listed_halls, option.cluster.racks - least.last_racks
        most_kw = sum(math.inf if hall.max_it_mw is None else 1000 * hall.max_it_mw for hall in halls)
        has_floor = racks * least.floor_m2 <= sum(hall.outline.area for hall in halls)
        return has_floor and load_of(least.finished).it_kw <= most_kw + 1e-3

    def _racks_usd(self, least: Least, rack_usd: Any, shared_usd: Any, finished_usd: Any) -> Any:
        """The cost bends at a few numbers of racks, so it is least at one of those."""
        count, last, meter = self._option.cluster.racks, least.last_racks, self._option.meter
        rack_kw, share_kw, finished_kw = (
            meter.peak_kw(load_of(one)) for one in (least.rack, least.share, least.finished)
        )

        def racks_within(kw: Any) -> Any:
            return (kw + np.minimum(last, kw / rack_kw) * share_kw) / (rack_kw + share_kw)

        most = np.minimum(np.minimum(count - 1, self._most), racks_within(self._have_kw))
        bends = np.array(
            [
                self._fewest,
                np.full_like(most, last),
                self._wanted,
                *map(racks_within, (self._minimum_kw, self._grid_kw)),
            ]
        )
        racks = np.maximum(self._fewest, np.minimum(most, bends))
        beyond = np.maximum(0, racks - last)
        usd = (racks - beyond) * rack_usd + beyond * shared_usd + np.maximum(0, self._wanted - racks) * self._rent_usd
        usd += self._mismatch_usd(racks * rack_kw + beyond * share_kw)
        finished_usd = finished_usd + self._mismatch_usd(finished_kw)
        return np.minimum(
            np.where(most >= self._fewest, usd.min(axis=0), math.inf),
            np.where((self._have_kw >= finished_kw) & (self._most >= count), finished_usd, math.inf),
        )

    def _mismatch_usd(self, kw: Any) -> Any:
        """Of a load below the minimum bill, or beyond the feeds."""
        return self._demand_usd * np.maximum(0, self._minimum_kw - kw) + self._gas_usd * np.maximum(
            0, kw - self._grid_kw
        )


def _dark_hours(option: Option, period: Period) -> tuple[float, float]:
    """On engines and paused, in the spells in which no supply at all is left."""
    if option.most_gas_steps or not any(feed.curtailed_hours_per_year for feed in option.feeds):
        return 0, 0
    dark = [
        spell
        for spell in spells(option)
        if not any(counted_kw(feed, spell.spares)[ready_steps(feed, period)] for feed in option.feeds)
    ]
    return sum(spell.engine_hours for spell in dark), sum(spell.paused_hours for spell in dark)


class _Month:
    """At one period's prices."""

    def __init__(self, option: Option, ownership: Ownership, prices: Prices, dark_hours: tuple[float, float]) -> None:
        self._option, self._ownership, self.prices, self._dark_hours = option, ownership, prices, dark_hours
        monthly = ownership.monthly_usd
        self._plants = {
            name: [(plant.step_kw, monthly(plant.step), monthly(plant.spare)) for plant in plants]
            for name, plants in option.campus.plant_sizes().items()
        }
        self._opening_usd = monthly(option.site_data.fibre) + min(monthly(mix.purchase) for mix in option.mixes)
        self._opening_usd += 0 if option.site_data.tenancy else monthly(office_works(option))
        self._shell_usd = 0 if option.site.halls else monthly(least_shell(option.site_data))
        self._room_usd_per_m2 = 0 if option.site.halls else monthly(shell(option.study.catalog, 1))
        self.gas_usd_per_kw = 0.0  # that it must carry; whatever gas could save is counted already
        if option.most_gas_steps:
            burn_usd = max(0, gas_prices_usd(option, prices)[1]) * gas_load_factor(option)
            self.gas_usd_per_kw = monthly(option.campus.gas.step) / option.campus.gas.step_kw + burn_usd
        self.saving_usd = installed_saving_usd(option, prices)

    def usd(self, least: Least) -> _MonthUsd:
        """A campus that is partly live costs at least its share of one that is finished with fractional plant."""
        option, count = self._option, self._option.cluster.racks
        racks_kw = load_of(least.rack).it_kw * count
        halls = 1 if option.site.halls else max(1, racks_kw / 1000 / option.study.hall.max_it_mw)
        rack_usd, both_usd = (self._usd(one * count, halls) / count for one in (least.rack, least.rack + least.share))
        # The least hall is counted already, and stands for a part of the floor.
        floor_usd = max(0, least.floor_m2 * self._room_usd_per_m2 - ceil_div(halls, 1) * self._shell_usd / count)
        rooms_usd = least.rooms_m2 * self._room_usd_per_m2 + floor_usd
        finished_usd = self._usd(least.finished, ceil_div(halls, 1)) + (count - least.last_racks) * rooms_usd
        return _MonthUsd(rack_usd, both_usd + rooms_usd, finished_usd)

    def _usd(self, bought: Amounts, halls: float) -> float:
        """Of the finished campus."""
        option, design, load = self._option, self._option.cluster, load_of(bought)
        usd = monthly_usd(self._ownership, bought) + self._opening_usd + halls * self._shell_usd
        for name, duty_kw in option.campus.duties_kw(load + option.installed).items():
            sets = 1 if name == "main" else halls  # each has spares of its own
            usd += min(sets * spare_usd + step_usd * duty_kw / kw for kw, step_usd, spare_usd in self._plants[name])
        on_engines, paused = (hours * design.racks * design.gpus_per_rack for hours in self._dark_hours)
        usage = Usage(
            1,
            halls,
            load,
            design.racks * option.least_outage_hours,
            min(mix.burn_kw for mix in option.mixes),
            standby_mwh=on_engines and on_engines * gpu_mean_kw(option) / 1000,
            paused_gpu_hours=paused,
        )
        return usd + least_running_usd(option, usage, self.prices)
