"""What a plan really uses, so that a soak can show that it did not pass for want of hard cases."""

from gridhall.plan.shown import shown_plans
from tests.soak.random_sites import ODD_NAMES


def features(plan):
    """Each feature, and whether the plan has it."""
    study = plan.study
    found = {
        "scenarios": plan.scenarios,
        "several campuses": len(plan.summary.campuses) > 1,
        "regions": study.regions,
        "pins": study.pins,
        "forbids": study.forbids,
        "job": study.job,
        "trace": study.trace,
        "inference": study.workload.kind == "inference",
        "carbon cap": study.carbon.max_tonnes_per_year,
        "availability": study.power.min_availability,
        "lane limit": study.hall.max_lane_mw,
        "schedule": study.schedule,
        "over 2,000 GPUs": study.demand[-1].total_gpus > 2000,
        "maintainable": study.power.maintainable,
    }
    found |= {f"choice of {kind}": len(names) > 1 for kind, names in study.choices}
    for shown in shown_plans(plan):
        found |= {name: found.get(name) or present for name, present in _of_campus(shown).items()}
    return {name: bool(present) for name, present in found.items()}


def _of_campus(plan):
    campus, site, tables = plan.campus, plan.site, plan.tables
    feeds = [feed for feed in site.feeds if feed.name in campus.feeds]
    return {
        "rent": tables["schedule"].rented_gpus.any(),
        "ramping feed": any(len(feed.steps) > 1 for feed in feeds),
        "curtailment": any(feed.curtailed_hours_per_year for feed in feeds),
        "survives a loss": campus.survives != "none",
        "terms": site.terms,
        "tariff": site.tariff,
        "hourly prices": site.prices,
        "weather file": site.weather,
        "colo": site.is_colo,
        "annex of several wings": tables["land"].query("use == 'building'").name.duplicated().any(),
        "minimum bill": any(feed.min_billed_share for feed in feeds),
        "several clusters": campus.clusters[1:],
        "gas": campus.generation_mw,
        "water limit": campus.water_m3_per_year and site.water_m3_per_day,
        "smoothing": campus.battery_mw or campus.power_floor,
        "several halls": campus.halls > 1,
        "listed hall": "listed" in set(tables["halls"].kind),
        "installed racks": "installed" in set(tables["racks"].kind),
        "two tiers": campus.fabric.tiers == 2,
        "three tiers": campus.fabric.tiers == 3,
        "shared spines": campus.fabric.tiers == 2 and campus.halls > 1,
        "core in a hall": campus.fabric.tiers == 3 and "core-room" not in set(tables["halls"].kind),
        "smaller last pod": tables["racks"].query("kind == 'compute'").pod.value_counts().nunique() > 1,
        "direct cables": "direct" in set(tables["cables"].via),
        "planes": campus.fabric.planes > 1,
        "oversubscribed": campus.fabric.oversubscription > 1,
        "other rack": campus.rack != "gb300-nvl72",
        "halls of no given size": plan.study.hall.length_m is None and "new" in set(tables["halls"].kind),
        "noise limit": site.max_noise_dba,
        "reserved land": site.reserved_ha,
        "exclusions": not site.exclusions.is_empty,
        "odd names": site.name in ODD_NAMES,
    }
