"""The figures of plan.json that sum up a campus and each of its clusters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gridhall.assembly.money import BuildOrRent
from gridhall.assembly.running import Running, all_live_month
from gridhall.design.running import drawn
from gridhall.plan.clusters import CLUSTER_NAMES
from gridhall.plan.result import Campus, Cluster, FabricSummary
from gridhall.study.months import HOURS_PER_YEAR, month_text

ADDED_UP = "gpus compute_racks pods halls it_mw peak_mw battery_mw battery_mwh water_m3_per_year stranded_mw"
OF_THE_FIRST = "rack switch cooling storage_speed power_floor"


def campus_figures(
    periods: Sequence[Running], cables: Sequence[pd.DataFrame], owning: BuildOrRent, stranded_mw: Sequence[float]
) -> Campus:
    """`cables` and `stranded_mw` are by cluster."""
    final, option = periods[-1], periods[-1].option
    clusters = [_cluster(periods, number, own, stranded_mw[number]) for number, own in enumerate(cables)]
    worst, gas_steps = min(clusters, key=lambda one: one.availability), final.stage.plant_steps.get("gas", 0)
    goodput = None
    if option.study.job:
        goodput = float(
            np.average([one.goodput or 0 for one in clusters], weights=[one.reference_gpus for one in clusters])
        )
    figures: Mapping[str, Any] = {key: sum(getattr(one, key) for one in clusters) for key in ADDED_UP.split()} | {
        key: getattr(clusters[0], key) for key in OF_THE_FIRST.split()
    }
    return Campus(
        site=option.site.name,
        redundancy=option.cluster.redundancy,
        survives=option.survive,
        feeds=tuple(name for name, steps in final.stage.feed_steps.items() if steps),
        ready=month_text(all_live_month(periods)),
        pue=_pue(final.members),
        generation_mw=gas_steps * option.plants["gas"].step_kw / 1000 if gas_steps else 0,
        fabric=_together([one.fabric for one in clusters]),
        co2_tonnes_per_year=final.co2_tonnes,
        availability=worst.availability,
        interruptions_per_year=worst.interruptions_per_year,
        maintainable=option.study.power.maintainable,
        goodput=goodput,
        usd_per_gpu_hour=owning.owning_usd,
        usd_per_useful_gpu_hour=owning.owning_usd / goodput if goodput else None,
        break_even_utilisation=owning.break_even_utilisation,
        clusters=tuple(clusters),
        **figures,
    )


def _cluster(campus: Sequence[Running], number: int, cables: pd.DataFrame, stranded_mw: float) -> Cluster:
    periods = [running.members[number] for running in campus]
    final, option = periods[-1], periods[-1].option
    design, mix, demand = option.cluster, option.mixes[final.decisions.mix], option.study.demand
    outages = (campus[0].option.outages(running.weakest, design) for running in periods if running.stage.racks)
    worst = max(outages, key=lambda one: one.hours_per_year)
    return Cluster(
        name=CLUSTER_NAMES[number],
        steps=tuple(month_text(step.by) for step in demand[bool(number) :]),
        demand_gpus=demand[-1].total_gpus,
        rack=design.rack,
        switch=design.switch,
        cooling=design.cooling,
        distribution=design.power.basis.distribution_name,
        storage_speed=design.storage_speed,
        gpus=design.racks * option.study.catalog.racks[design.rack].gpus,
        reference_gpus=final.live_gpus,
        compute_racks=design.racks,
        pods=design.pods,
        halls=sum(count for fill, count in final.stage.halls.items() if fill.racks),
        ready=month_text(all_live_month(periods)),
        it_mw=final.site_load.it_kw / 1000,
        peak_mw=final.peak_kw / 1000,
        pue=_pue([final]),
        battery_mw=mix.battery_mw,
        battery_mwh=mix.battery_mwh,
        power_floor=mix.floor_share,
        fabric=_fabric(design.shape.tiers, design.shape.pod.planes, cables),
        goodput=design.work.goodput if design.work else None,
        availability=1 - worst.hours_per_year / HOURS_PER_YEAR,
        interruptions_per_year=worst.per_year,
        water_m3_per_year=option.meter.mean_water_m3_per_day(drawn(option, final.usage)) * HOURS_PER_YEAR / 24,
        stranded_mw=stranded_mw,
    )


def _pue(each: Sequence[Running]) -> float:
    return sum(own.own_mean_kw for own in each) / sum(drawn(own.option, own.usage).it_kw for own in each)


def _fabric(tiers: int, planes: int, cables: pd.DataFrame) -> FabricSummary:
    devices, names = pd.factorize(pd.concat([cables.from_device, cables.to_device]))
    low, high = devices.reshape(2, -1)
    up, down = (np.bincount(end, cables.links, len(names)) for end in (low, high))
    rows = cables.groupby("tier").indices
    leaves, spines, cores = (np.unique(high[rows.get(tier, [])]) for tier in ("node-leaf", "leaf-spine", "spine-core"))
    ratio = (down[leaves] / up[leaves]).max() * ((down[spines] / up[spines]).max() if len(cores) else 1)
    counts = {"leaves": len(np.unique(low[rows["leaf-spine"]])), "spines": len(spines), "cores": len(cores)}
    return FabricSummary(tiers=tiers, planes=planes, oversubscription=max(1.0, float(ratio)), **counts)


def _together(fabrics: Sequence[FabricSummary]) -> FabricSummary:
    """Switches are added up, and the rest is the most of any."""
    pick = {key: sum if key in ("leaves", "spines", "cores") else max for key in FabricSummary.model_fields}
    return FabricSummary(**{key: how(getattr(one, key) for one in fabrics) for key, how in pick.items()})
