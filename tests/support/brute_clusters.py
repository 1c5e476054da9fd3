"""The cheapest campus of several clusters by trying everything. It is for one feed, no gas, no rent and ample land."""

import itertools
import math

import numpy as np

from gridhall.design.buildings import make_buildings
from gridhall.design.hosts import hosts
from gridhall.design.option import options
from gridhall.design.running import Usage, running_usd
from gridhall.design.supply import connection
from gridhall.design.tenants import shared_sites, tenant_study
from gridhall.search.memory import Memory
from gridhall.study.lineups import mixed_lineups
from tests.support import brute_force
from tests.support.brute_site import monthly_usd


def enumerated_clusters_usd(study):
    costs_usd = [math.inf]
    for site, lineup in itertools.product(study.sites, mixed_lineups(study)):
        families = [Memory().families(tenant_study(study, generation)) for generation in lineup]
        for shared, picked in itertools.product(shared_sites(study, site, lineup), itertools.product(*families)):
            for host in (one for whole in hosts(shared, picked) for one in whole.divided()):
                for plans in itertools.product(*map(_plans, host.tenants, picked)):
                    usd, peaks_kw, gpus = (sum(parts) for parts in zip(*plans, strict=True))
                    costs_usd.append(usd + _campus_usd(host, peaks_kw, gpus))
    return min(costs_usd)


def _plans(tenant, family):
    """Each with its cost, and by period its peak and its GPUs. Each period has the racks that are due, and no more."""
    found, book = [], brute_force.NoBounds()
    for option in (option for design in family.designs for option in options(tenant, design)):
        buildings, (mix,), design = make_buildings(option, book), option.mixes, option.cluster
        due = [design.racks_for(period.demand_gpus) for period in option.periods]
        for halls in brute_force.hall_sets(option, buildings):
            states = brute_force.counts(brute_force.building_sizes(design, halls))
            built = {
                state: one for state in states if (one := brute_force.built_in(option, buildings, halls, mix, state))
            }
            by_racks = [
                [state for state in built if state[0] == racks and (racks or not any(state))]
                for racks in sorted(set(due))
            ]
            for picked in itertools.product(*by_racks):
                if (np.diff(picked, axis=0) >= 0).all():
                    each = [built[picked[sorted(set(due)).index(racks)]] for racks in due]
                    found.append(_plan(option, each, brute_force.on_site(option, buildings, halls, mix)))
    return found


def _plan(option, each, on_site):
    usd = 0
    for time, (period, one) in enumerate(zip(option.periods, each, strict=True)):
        usage = Usage(
            one.usage.opened, one.usage.halls, one.usage.load, one.racks * option.stopped_hours(option.feeds[0])
        )
        usd += period.present_months * (one.usd[time] + running_usd(option, usage, option.prices[time]))
    opening = next(time for time, one in enumerate(each) if one.racks)
    peaks_kw = np.array([option.meter.peak_kw(one.site_load) for one in each])
    return on_site([(opening, 0, usd)]), peaks_kw, np.array([one.racks * option.cluster.gpus_per_rack for one in each])


def _campus_usd(host, peaks_kw, gpus):
    option, usd = host.option, host.option.site_data.fixed_usd
    (feed,), main = option.feeds, option.plants["main"]
    for time, period in enumerate(option.periods):
        enough = [
            n
            for n, step in enumerate(feed.steps, 1)
            if step.ready <= period.start and peaks_kw[time] <= 1000 * step.total_mw
        ]
        if not enough:
            return math.inf
        bought = [option.site_data.fibre, main.spare, *host.buildings.works.pieces.values()]
        bought += [connection(feed, step) for step in feed.steps[: enough[0]]]
        bought += [main.step] * math.ceil(peaks_kw[time] / main.step_kw)
        hours = option.supply_outages(feed).hours_per_year * gpus[time] / option.cluster.gpus_per_rack
        month_usd = monthly_usd(option, [(one, 1) for one in bought])[time]
        usd += period.present_months * (
            month_usd + running_usd(option, Usage(1, outage_rack_hours=hours), option.prices[time])
        )
    return usd
