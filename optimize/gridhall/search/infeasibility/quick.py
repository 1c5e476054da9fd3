"""Quick proofs that an option cannot be built, in the study's own words."""

import math
from collections.abc import Iterator
from dataclasses import replace

from gridhall.design.installation import installed_racks, is_available, ordered_racks
from gridhall.design.least_noise import least_noise_dba
from gridhall.design.option import Option
from gridhall.design.periods import Period
from gridhall.design.running import Usage, co2_tonnes_per_year, site_mean_kw
from gridhall.design.supply import firm_kw, ready_steps, step_kw
from gridhall.engineering.money.lead_times import commissioning_months, first_use, opening_packages
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.study.months import month_text

LOSS = {"none": "", "feed": " after losing a feed", "substation": " after losing a substation"}


def owned_racks(option: Option, time: int) -> int:
    """The racks that must be live in a period."""
    period = option.periods[time]
    return 0 if period.may_rent else option.cluster.racks_for(period.demand_gpus)


def shortfalls(option: Option) -> Iterator[Unbuildable]:
    """Each is a proof. They use the least load that any plan of the option could have."""
    site_data = option.site_data
    due = [(period, racks) for time, period in enumerate(site_data.periods) if (racks := owned_racks(option, time))]
    yield from (
        _dates(option, due[0][0]) if (site_data.first_ready or math.inf) > due[0][0].start else _too_slow(option, due)
    )
    yield from (reasons := list(source_faults(option)))
    if any(reason.rule == "availability" for reason in reasons):
        return
    yield from _too_large(option, due)


def source_faults(option: Option) -> Iterator[Unbuildable]:
    site_data, site = option.site_data, option.site
    usable = {feed.name for feed in option.feeds if feed.steps[0].ready < option.study.end_month}
    for name in sorted(set(site_data.pinned_feeds) - usable):
        yield Unbuildable("pins", f"the pinned feed {name} is not ready before operation ends, or not reliable enough")
    if not option.sources and (site_data.feeds or site.onsite_gas_mw != 0) and option.study.power.min_availability:
        least = option.study.power.min_availability
        best = max(option.availability(source) for source in site_data.feeds or [None])
        yield Unbuildable(
            "availability", f"availability is {best:.6%} at best; the study asks for {least:.6%}", least - best
        )


def _too_large(option: Option, due: list[tuple[Period, int]]) -> Iterator[Unbuildable]:
    site_data, design, site, meter = option.site_data, option.cluster, option.site, option.meter
    for period, racks in due:
        need_kw = meter.peak_kw(design.least_load(racks, option.cores) + site_data.installed)
        live_kw = {feed.name: step_kw(feed, ready_steps(feed, period)) for feed in option.feeds}
        have_kw = firm_kw(option.feeds, option.survive, live_kw) + option.most_gas_kw
        if need_kw > have_kw + 1e-3:
            yield supply_shortfall(option, period, have_kw / 1000, need_kw / 1000)
            break
    need_m3 = meter.peak_water_m3_per_day(design.least_load(design.racks, option.cores) + site_data.installed)
    if site.water_m3_per_day is not None and need_m3 > site.water_m3_per_day + 1e-6:
        message = f"water is {site.water_m3_per_day:,.0f} m3 a day; {design.cooling} cooling needs {need_m3:,.0f} m3"
        yield Unbuildable("water", message, need_m3 - site.water_m3_per_day, "m3 a day")
    yield from _carbon(option)
    if site.max_noise_dba is not None and not site.is_colo and (dba := least_noise_dba(option)) > site.max_noise_dba:
        message = f"max_noise_dba is {site.max_noise_dba:g}; the plan makes {dba:.1f} dBA or more at the boundary"
        yield Unbuildable("noise", message, dba - site.max_noise_dba, "dB")


def _carbon(option: Option) -> Iterator[Unbuildable]:
    """The least load, with no gas or with all that is allowed. Standby engines can only add to it."""
    cap_tonnes = option.study.carbon.max_tonnes_per_year
    if cap_tonnes is None:
        return
    least = Usage(1, 1, option.cluster.least_load(option.cluster.racks, option.cores), 0)
    on_gas = replace(least, gas_run_kw=min(option.most_gas_kw, site_mean_kw(option, least)))
    if (tonnes := min(co2_tonnes_per_year(option, usage) for usage in (least, on_gas))) > cap_tonnes * (1 + 1e-6):
        message = f"it has {cap_tonnes:,.0f} tonnes of CO2 a year under the cap; the plan needs {tonnes:,.0f}"
        yield Unbuildable("carbon", message, tonnes - cap_tonnes, "tonnes")


def supply_shortfall(option: Option, period: Period, have_mw: float, need_mw: float) -> Unbuildable:
    digits = next((digits for digits in (1, 2, 3) if round(have_mw, digits) < round(need_mw, digits)), 4)
    message = (
        f"firm supply is {have_mw:,.{digits}f} MW in {month_text(period.start)}{LOSS[option.survive]}; "
        f"the plan needs {need_mw:,.{digits}f} MW"
    )
    later = [step.ready for feed in option.feeds for step in feed.steps if step.ready > period.start]
    if later:
        state = "commissioned" if commissioning_months(option.study) else "ready"
        message += f" (the next feed step is {state} in {month_text(min(later))})"
    if len(option.feeds) < len(option.site_data.feeds):
        message += " (feeds too unreliable for power.min_availability are left out)"
    elif option.site.is_colo and option.survive != "none" and not option.site.feeds[1:]:
        message += " (list the landlord's feeds in the feeds table, so that one can be lost)"
    elif not option.site.feeds:
        message += " (the site has no row in the feeds table)"
    return Unbuildable("supply", message, need_mw - have_mw, "MW")


def _dates(option: Option, first_due: Period) -> Iterator[Unbuildable]:
    ready, site = option.site_data.first_ready, option.site
    if ready is None:
        yield Unbuildable("pins", "every hall is forbidden, and the site builds none")
        return
    study, rule = option.study, "ready"
    how = (
        ""
        if site.halls
        else f", after {site.permit_months} months of permits and {site.construction_months} of construction"
    )
    if slow := [
        name for name in opening_packages(study, site) if study.schedule and first_use(study, site, name) == ready
    ]:
        package, rule = study.catalog.package(slow[0]), "lead-time"
        how = f", because {package.title or slow[0]} take {package.lead_weeks:g} weeks from order"
        how += f" (equipment.packages.{slow[0]}.lead_weeks)"
    if months := commissioning_months(study):
        how += f", with {months} months of commissioning"
    message = (
        f"the first hall can be ready in {month_text(ready)}{how}; the demand needs it in {month_text(first_due.start)}"
    )
    yield Unbuildable(rule, message, ready - first_due.start, "months")


def _too_slow(option: Option, due: list[tuple[Period, int]]) -> Iterator[Unbuildable]:
    for period, racks in due:
        needs = f"by {month_text(period.start)}; the demand needs {racks}"
        if not is_available(option, period):
            rack = option.cluster.rack
            month = option.study.catalog.racks[rack].available or 0
            message = f"{rack} is available from {month_text(month)}; the demand needs it in {month_text(period.start)}"
            yield Unbuildable("available", message, month - period.start, "months")
            return
        if (most := ordered_racks(option, period)) < racks:
            yield Unbuildable(
                "lead-time", f"what is or can still be ordered gives {most:.0f} racks {needs}", racks - most, "racks"
            )
            return
        if (most := math.floor(min(installed_racks(option, period), racks) + 1e-6)) < racks:
            how = "at schedule.racks_per_month, from when a hall and its power are commissioned"
            yield Unbuildable("installation", f"{most} racks can be installed, {how}, {needs}", racks - most, "racks")
            return
