"""What a campus uses in a month, and what that costs. It is linear, so the model, the bounds and the plan share it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridhall.design.option import Option
from gridhall.design.periods import Period
from gridhall.design.prices import Prices
from gridhall.design.supply import Spell, counted_kw, curtailments
from gridhall.engineering.loads import Load
from gridhall.engineering.power.energy import engine_hours
from gridhall.study.months import HOURS_PER_MONTH, HOURS_PER_YEAR


@dataclass(frozen=True)
class Usage:
    """The state of a campus in a period. Installed racks are left out: they cost the same whichever site wins."""

    opened: float = 0  # 0 or 1
    halls: float = 0
    load: Load = Load()
    outage_rack_hours: float = 0  # a year
    burn_kw: float = 0  # extra draw at the racks, to smooth swings
    gas_kw: float = 0  # the part of the peak that gas carries
    gas_run_kw: float = 0
    standby_mwh: float = 0  # a year
    lease_usd: float = 0  # a month
    rented_gpus: float = 0
    lost_gpus: float = 0  # the part of the demand whose time makes no progress
    paused_gpu_hours: float = 0  # a year, while feeds are curtailed
    contracted_kw: float = 0
    unused_kw: Any = 0  # what a minimum bill adds to the billed demand


def quantities(option: Option, usage: Usage, peak_share: Any = 1) -> dict[str, Any]:
    """A month of all that a cost term can be charged on. Demand is billed on `peak_share` of the year's peak."""
    meter, mean = option.meter, drawn(option, usage)
    grid_peak_kw = meter.peak_kw(usage.load) - usage.gas_kw
    return {
        "grid_MWh": (meter.mean_kw(mean) - usage.gas_run_kw) / 1000 * HOURS_PER_MONTH,
        "gas_MWh": usage.gas_run_kw / 1000 * HOURS_PER_MONTH,
        "standby_MWh": usage.standby_mwh / 12,
        "grid_peak_kw": grid_peak_kw,
        "billed_kw": peak_share * grid_peak_kw + usage.unused_kw,
        "contracted_kw": usage.contracted_kw,
        "paused_GPU_hours": usage.paused_gpu_hours / 12,
        "IT_kw": usage.load.it_kw,
        "water_m3": meter.mean_water_m3_per_day(mean) * HOURS_PER_MONTH / 24,
        "co2_tonnes": co2_tonnes_per_year(option, usage) / 12,
        "rented_GPU_hours": usage.rented_gpus * HOURS_PER_MONTH,
        "outage_GPU_hours": usage.outage_rack_hours * option.cluster.gpus_per_rack / 12,
        "lost_GPU_hours": usage.lost_gpus * HOURS_PER_MONTH,
        "campus_years": usage.opened / 12,
        "hall_years": usage.halls / 12,
        "IT_MW_years": usage.load.it_kw / 1000 / 12,
        "leases": usage.lease_usd,
        "fixed_terms": 0,  # these two follow from dates, and are charged apart
        "idle_orders": 0,
    }


def running_usd(option: Option, usage: Usage, prices: Prices) -> float:
    used = quantities(option, usage, prices.peak_share)
    return sum(usd * used[quantity] for quantity, usd in prices.by_quantity)


def gpu_mean_kw(option: Option) -> float:
    """What the meter is spared for each reference GPU that pauses."""
    rack = option.cluster.pod.rack.load * option.study.workload.power_utilisation
    return option.meter.mean_kw(rack) / option.cluster.gpus_per_rack


def spells(option: Option) -> list[Spell]:
    hours = engine_hours(option.study, option.site_data.energy, gpu_mean_kw(option))
    return curtailments(option.feeds, hours)


def curtailed(option: Option, usage: Usage, live_gpus: Any, steps: Mapping[str, int], grid_kw: Any) -> Usage:
    """With the standby energy and the paused work that so many steps of each feed leave, at this mean draw on them."""
    standby_kwh, paused = 0.0, 0.0
    for spell in spells(option):
        spared_kw = sum(counted_kw(feed, spell.spares)[steps[feed.name]] for feed in option.feeds)
        short_kw = np.maximum(0, grid_kw - spared_kw)
        standby_kwh += spell.engine_hours * short_kw
        paused += spell.paused_hours * np.minimum(live_gpus, short_kw / gpu_mean_kw(option))
    return replace(usage, standby_mwh=standby_kwh / 1000, paused_gpu_hours=paused)


def drawn(option: Option, usage: Usage) -> Load:
    """The racks' mean draw."""
    rack = option.cluster.pod.rack.load
    return usage.load * option.study.workload.power_utilisation + rack * (usage.burn_kw / rack.it_kw)


def co2_tonnes_per_year(option: Option, usage: Usage) -> float:
    energy = option.site_data.energy
    grid, gas, standby = (source.co2_kg_per_mwh or 0 for source in (energy.grid, energy.gas, energy.standby))
    grid_kw = option.meter.mean_kw(drawn(option, usage)) - usage.gas_run_kw
    kg = (grid_kw * grid + usage.gas_run_kw * gas) / 1000 * HOURS_PER_YEAR
    return (kg + usage.standby_mwh * max(0, standby - grid)) / 1000


def lost_gpus(option: Option, period: Period) -> float:
    """Counted on the whole demand, so that renting is no way to escape it."""
    return (1 - option.cluster.work.goodput) * period.demand_gpus if option.cluster.work else 0


def site_mean_kw(option: Option, usage: Usage) -> float:
    """At the meter, installed racks included."""
    installed = option.own_installed * (option.study.workload.power_utilisation * usage.opened)
    return option.meter.mean_kw(drawn(option, usage) + installed)


def gas_load_factor(option: Option, pick: Callable[..., float] = min) -> float:
    """Mean over peak draw, for the kind of load where that is lowest, so that gas can always carry all of it."""
    meter = option.meter
    pure = (Load(it_kw=1), Load(it_kw=1, liquid_kw=1), Load(pump_kw=1))
    return option.study.workload.power_utilisation * pick(meter.mean_kw(load) / meter.peak_kw(load) for load in pure)
