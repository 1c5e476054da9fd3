"""The least that a month costs but for the buildings, with so many racks live. Each period stands alone."""

import math
from functools import cache, cached_property
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import Alike, cached
from gridhall.design.cluster import ClusterDesign
from gridhall.design.installation import most_racks
from gridhall.design.option import Option
from gridhall.design.prices import Prices
from gridhall.design.running import (
    Usage,
    co2_tonnes_per_year,
    curtailed,
    gas_load_factor,
    lost_gpus,
    running_usd,
    site_mean_kw,
)
from gridhall.design.supply import ready_steps, step_kw
from gridhall.engineering.loads import Load
from gridhall.engineering.money.bill import Plant
from gridhall.engineering.money.ownership import Ownership
from gridhall.search.infeasibility.quick import owned_racks
from gridhall.search.least_gas import Need, least_gas_usd, standing_engines
from gridhall.search.least_running import feed_menus_of, gpu_month_prices_usd, is_ready, least_running_usd, shut_usd


class Live(NamedTuple):
    """Ways to have some racks live, as arrays."""

    racks: Any
    last_pods: Any  # 0 or 1
    whole_pods: Any
    core_complete: Any

    def those(self, index: Any) -> "Live":
        return Live(*(own[index] for own in self))


@cached(256)
def ways_to_be_live(design: ClusterDesign, early_pods: int) -> Live:
    """Each number of racks, without the last pod and with it. Half the core waits for as long as it could."""
    rest, whole_racks = design.racks % design.pod_racks, design.whole_pods * design.pod_racks
    racks = np.concatenate([np.arange(1, whole_racks + 1), np.arange(1, design.racks + 1 if rest else 0)])
    last = (np.arange(len(racks)) >= whole_racks).astype(int)
    whole = np.maximum(0, -((rest * last - racks) // design.pod_racks))
    return Live(racks, last, whole, whole > early_pods)


def least_hubs_kw(option: Option, live: Live) -> Any:
    """Of the spines, and the part of the core that cannot wait."""
    design, shape = option.cluster, option.cluster.shape
    counts = zip(design.kinds_of_pod, (live.whole_pods, live.last_pods), strict=False)
    groups = -(-sum(pod.fabric.leaves * count for pod, count in counts) // shape.group_leaves)
    return design.switch_kw(groups * shape.group_spines) + (
        design.top(option.cores).early.load.it_kw if option.cores else 0
    )


def lost_usd(option: Option) -> float:
    """A present value, of the GPU time that makes no progress."""
    each = zip(option.periods, option.prices, strict=True)
    return sum(one.present_months * lost_gpus(option, one) * gpu_month_prices_usd(prices)[1] for one, prices in each)


def none_live_usd(option: Option, time: int, with_halls: bool = False) -> float:
    """Infinite where some racks must be."""
    if owned_racks(option, time) or time == len(option.periods) - 1:
        return math.inf
    return shut_usd(option, time, counts_idle=not with_halls)


class Months:
    """Arrays are shaped as `live` and `hubs_kw` are together."""

    def __init__(self, option: Option, live: Live, hubs_kw: Any) -> None:
        design, self._option, self._live = option.cluster, option, live
        self._pods = list(zip(design.least_cables_usd.items(), (live.whole_pods, live.last_pods), strict=False))
        parts = [design.pod.rack, design.top(option.cores).late, *(pod.frame for (pod, _), _ in self._pods)]
        counts = np.array([live.racks, live.core_complete, *(count for _, count in self._pods)], float)
        it_kw, liquid_kw, pump_kw = (
            np.transpose([(part.load.it_kw, part.load.liquid_kw, part.load.pump_kw) for part in parts]) @ counts
        )
        load = Load(it_kw + hubs_kw, liquid_kw, pump_kw)
        self._need_kw: Any = option.meter.peak_kw(load + option.installed)
        self._burn_kw = min(mix.burn_kw for mix in option.mixes)
        self._usage = Usage(
            1, 0, load, live.racks * option.least_outage_hours, live.racks / design.racks * self._burn_kw
        )
        self._fixed_usd, self._owned_usd = cache(self._fixed), cache(self._owned)

    def usd(self, time: int) -> Any:
        """Infinite where the racks are too few or too many."""
        option, design, racks = self._option, self._option.cluster, self._live.racks
        period, prices, ownership = option.periods[time], option.prices[time], option.site_data.ownerships.least[time]
        fewest = design.racks if period is option.periods[-1] else owned_racks(option, time)
        in_time = (racks >= fewest) & (racks <= most_racks(option, period) + 1e-6) & is_ready(option.site_data, period)
        usd = np.full(self._need_kw.shape, math.inf)
        usd[..., in_time] = self._supply_usd(time, in_time)
        if period.may_rent:
            usd += np.maximum(0, period.demand_gpus - racks * design.gpus_per_rack) * gpu_month_prices_usd(prices)[0]
        return usd + self._fixed_usd(ownership, prices) + (self._idle_racks_usd(time) + self._curtailed_usd(time))

    def _fixed(self, ownership: Ownership, prices: Prices) -> Any:
        """On the grid alone."""
        option, share = self._option, self._live.racks / self._option.cluster.racks
        smoothing_usd = min(
            ownership.monthly_usd(mix.purchase)
            + (more_kw and least_running_usd(option, Usage(burn_kw=more_kw), prices))
            for mix in option.mixes
            for more_kw in [mix.burn_kw - self._burn_kw]
        )
        usage, key = self._usage, (option.site_data, option.meter, option.cluster.pod.rack.load, option.cluster.rack)
        used = (1, usage.load.it_kw, usage.load.liquid_kw, usage.load.pump_kw, usage.outage_rack_hours, usage.burn_kw)
        use_usd = sum(map(mul, _rates_usd(Alike(option, key), prices), used))
        return self._owned_usd(ownership) + use_usd + share * smoothing_usd

    def _owned(self, ownership: Ownership) -> Any:
        option, design, live, monthly = self._option, self._option.cluster, self._live, ownership.monthly_usd
        usd = live.racks * monthly(design.pod.rack.purchase)
        usd += live.core_complete * monthly(design.top(option.cores).late.purchase)
        for (pod, cables_usd), count in self._pods:
            usd += count * (monthly(pod.frame.purchase) + ownership.share["cabling"] * cables_usd)
        return usd + plant_usd(ownership, option.plants["main"], self._need_kw)

    def _supply_usd(self, time: int, wanted: NDArray[np.bool_]) -> Any:
        """Of the cheapest feeds and gas that carry the load, with the outages that they add."""
        option, period, prices = self._option, self._option.periods[time], self._option.prices[time]
        need_kw, spare_tonnes = self._need_kw[..., wanted], self._spare_tonnes[..., wanted]
        menu = np.array(feed_menus_of(option)[time])
        if not (option.most_gas_steps or menu[:, [1, 3]].any()):  # then the dearer set is the larger
            usd = np.append(menu[:, 0], math.inf)[menu[:, 2].searchsorted(need_kw - 1e-3)]
        else:
            usd, minimum_kw, firm_kw, hours = menu.T.reshape(4, -1, *[1] * need_kw.ndim)
            hour_usd = self._live.racks[wanted] * running_usd(option, Usage(outage_rack_hours=1), prices)
            unused_kw = prices.unused_kw(minimum_kw, np.minimum(need_kw, firm_kw + 1e-3))
            usd = usd + hours * hour_usd + prices.usd("billed_kw") * unused_kw
            if option.most_gas_steps:
                all_kw = sum(step_kw(feed, ready_steps(feed, period)) for feed in option.feeds)
                gas_hours = np.maximum(0, option.stopped_hours(None) - option.least_outage_hours - hours)
                live_kw = firm_kw if option.survive == "none" else all_kw
                need = Need(need_kw, self._mean_kw[..., wanted], spare_tonnes, firm_kw, live_kw, gas_hours * hour_usd)
                usd = (usd + least_gas_usd(option, time, need, gas_load_factor(option), self._engines[time])).min(
                    axis=0
                )
            else:
                usd = np.where(need_kw - 1e-3 <= firm_kw, usd, math.inf).min(axis=0)
        tenancy = option.site_data.tenancy
        most_kw = tenancy.prices.most_kw[time] if tenancy and tenancy.prices else math.inf
        return np.where((need_kw > most_kw + 1e-3) | ((spare_tonnes < 0) & (not option.most_gas_steps)), math.inf, usd)

    @cached_property
    def _spare_tonnes(self) -> Any:
        cap_tonnes = self._option.study.carbon.max_tonnes_per_year
        if cap_tonnes is None:
            return np.full(self._need_kw.shape, math.inf)
        return cap_tonnes * (1 + 1e-6) - co2_tonnes_per_year(self._option, self._usage)

    @cached_property
    def _mean_kw(self) -> Any:
        return site_mean_kw(self._option, self._usage)

    @cached_property
    def _engines(self) -> list[int]:
        return standing_engines(self._option)

    def _curtailed_usd(self, time: int) -> Any:
        """With every feed step that is ready, and all the gas that is allowed."""
        option, usage, prices = self._option, self._usage, self._option.prices[time]
        if not any(feed.curtailed_hours_per_year for feed in option.feeds):
            return 0
        steps = {feed.name: ready_steps(feed, option.periods[time]) for feed in option.feeds}
        gpus, grid_kw = (
            self._live.racks * option.cluster.gpus_per_rack,
            self._mean_kw - option.most_gas_kw,
        )
        cut = curtailed(option, usage, gpus, steps, grid_kw)
        return (
            cut.standby_mwh * prices.usd("standby_MWh") + cut.paused_gpu_hours * prices.usd("paused_GPU_hours")
        ) / 12

    def _idle_racks_usd(self, time: int) -> Any:
        ordered_usd, share = self._option.site_data.idle_charges[time].get("compute", (0, 0))
        live_usd = share and self._live.racks * self._option.cluster.pod.rack.purchase.usd
        return share and share * np.maximum(0, ordered_usd - live_usd)


@cached(256)
def _rates_usd(option: Alike[Option], prices: Prices) -> list[float]:
    """Running is linear, and arrays would be slow to take through it."""
    loads = (Usage(load=Load(*one)) for one in np.eye(3).tolist())
    return [
        running_usd(option.value, one, prices)
        for one in (Usage(1), *loads, Usage(outage_rack_hours=1), Usage(burn_kw=1))
    ]


def plant_usd(ownership: Ownership, plant: Plant, duty_kw: Any) -> Any:
    steps = np.ceil(duty_kw / plant.step_kw - 1e-4)
    return ownership.monthly_usd(plant.spare) + ownership.monthly_usd(plant.step) * steps
