"""Studies with scenarios, their solve, and the two-stage optimum by trying every first stage."""

import itertools
import math
import random
from functools import cache

import numpy as np

from gridhall.design.buildings import make_buildings
from gridhall.design.option import options
from gridhall.design.sites import SiteData, is_barred
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.study.scenario_studies import PROMISED, scenario_study
from gridhall.study.scenarios import Risk, Scenario
from tests.support import brute_force
from tests.support.searches import plan_from, searched
from tests.support.studies import make_feed, make_site, random_study, small_study

LATE = {"rent_usd_per_gpu_hour": 9, "latest": "2032-01"}


def search(study, method="staged", **settings):
    return searched(study, method, 0, **settings)


def solve(study, method="staged"):
    return plan_from(search(study, method))


def slips(probability, **changes):
    """As promised, or with this probability a year late."""
    late = {"name": "late", "probability": probability, "slip_months": 12} | changes
    return [{"name": "promised", "probability": 1 - probability}, late]


def safe_or_cheap(scenarios, **changes):
    """Cheap's feed is promised for the very month of the demand. Safe's is live already."""
    sites = [
        make_site("Cheap", 2, energy_usd_per_mwh=40, feeds=[make_feed(ready="2030-01", usd=1e5)]),
        make_site("Safe", 2, energy_usd_per_mwh=90, feeds=[make_feed(ready="2026-01", usd=1e5)]),
    ]
    return small_study(**{"racks": 2, "sites": sites, "late": LATE, "scenarios": scenarios} | changes)


def standby(probability, **changes):
    """Feed A may never arrive. Feed B will, at a price."""
    feeds = [make_feed("A", ready="2030-01", usd=1e4), make_feed("B", ready="2030-01", usd=1e6)]
    lost = {"slip_months": 0, "at": [{"site": "Birch", "feed": "A", "never_arrives": True}]}
    return small_study(2, {"feeds": feeds}, **{"scenarios": slips(probability, **lost)} | changes)


def random_scenarios(seed):
    study, chance = random_study(seed), random.Random(-seed)
    pick, gpus = chance.choice, study.demand[-1].total_gpus
    first, site = study.demand[0].by, study.sites[0].name
    kinds = [
        {"slip_months": pick([3, 9])},
        {"slip_months": 7, "rent_price_factor": 2},
        {"energy_price_factor": 3, "gas_price_factor": 0.5, "build_cost_factor": 1.5},
        {"at": [{"site": site, "feed": "A"} | pick([{"never_arrives": True}, {"slip_months": 60}])]},
        {"demand": [{"total_gpus": max(1, gpus - pick([72, 150])), "by": pick([first, first + 3])}]},
    ]
    changes = [pick([{}, {}, kinds[0]]), *chance.sample(kinds[1:], 2)]
    odds = pick([(0.5, 0.3, 0.2), (0.1, 0.9), (0.7, 0.3), (0.6, 0.4, 0)])
    scenarios = tuple(
        Scenario(name=f"s{number}", probability=share, **change)
        for number, (share, change) in enumerate(zip(odds, changes, strict=False))
    )
    risk = Risk(tail_weight=pick([0, 0, 0.4, 1]), tail_share=pick([0.1, 0.35]))
    return study.model_copy(update={"scenarios": scenarios, "risk": risk})


def objective_usd(study, costs_usd):
    """For costs in the study's order. Cuts the probability into a thousand equal outcomes, and averages the dearest."""
    if math.inf in costs_usd:
        return math.inf
    outcomes = np.sort(np.repeat(costs_usd, [round(1000 * one.probability) for one in study.scenarios]))
    tail = outcomes[-round(1000 * study.risk.tail_share) :]
    return (1 - study.risk.tail_weight) * outcomes.mean() + study.risk.tail_weight * tail.mean()


def enumerated_usd(study, more_months=()):
    """The least objective over every option, set of halls, mix, and month for each feed step's order."""
    promised, *futures = (scenario_study(study, one) for one in (PROMISED, *study.scenarios))
    usable = brute_force.clusters(promised)
    best_usd, book = math.inf, brute_force.NoBounds()
    for site, design in itertools.product(promised.sites, usable):
        own = [SiteData(one, one.site(site.name)) for one in (promised, *futures)]
        months = sorted({period.start for one in own for period in one.periods} | {*more_months})
        versions = [SiteData(one.study, one.site, frozenset(months)) for one in own[1:]]
        for option in () if is_barred(study, site) else options(own[0], design):
            try:
                mixes = option.mixes
            except Unbuildable:
                continue
            buildings, known, in_each = make_buildings(option, book), {}, [option.on(one) for one in versions]
            for halls, mix in itertools.product(brute_force.hall_sets(option, buildings), mixes):
                key = (id(mix), *sorted(id(fill) for _, _, fill in halls))
                if key not in known:
                    schedules = [_schedules(one, buildings, halls, mix) for one in in_each]
                    known[key] = {tuple(usd(orders) for usd in schedules) for orders in _orders(option, months)}
                totals = [brute_force.on_site(one, buildings, halls, mix) for one in in_each]
                for rollouts in known[key]:
                    costs_usd = [total(own) for total, own in zip(totals, rollouts, strict=True)]
                    best_usd = min(best_usd, objective_usd(study, costs_usd))
    return best_usd


def _orders(option, months):
    """A pinned feed is ordered from the start."""
    feeds, pinned = option.feeds, option.site_data.pinned_feeds
    each = [itertools.combinations_with_replacement([*months, math.inf], len(feed.steps)) for feed in feeds]
    every = (dict(zip((feed.name for feed in feeds), picked, strict=True)) for picked in itertools.product(*each))
    return [orders for orders in every if all(orders.get(name, [0])[0] <= months[0] for name in pinned)]


def _schedules(option, buildings, halls, mix):
    """A function from the orders to this scenario's cheapest schedules, over all states of buildings and gas."""
    design, site_data = option.cluster, option.site_data
    every = brute_force.counts(brute_force.building_sizes(design, halls))
    states_built = [
        (state, built) for state in every if (built := brute_force.built_in(option, buildings, halls, mix, state))
    ]
    most_kw = max(option.meter.peak_kw(built.site_load) for _, built in states_built)
    gas_kw = min(option.most_gas_kw, most_kw)
    engines = range(1 + (math.ceil(gas_kw / option.plants["gas"].step_kw) if gas_kw else 0))
    standing = [(built, count) for _, built in states_built for count in engines]
    states = np.array([(*state, count) for state, _ in states_built for count in engines])
    ready = np.array([built.ready for built, _ in standing])

    @cache
    def month_usd(steps):
        supplies = ((built, (count, *(step * built.usage.opened for step in steps))) for built, count in standing)
        return np.array([built.usd + brute_force._supplied_usd(option, built, supply) for built, supply in supplies])

    @cache
    def cheapest_usd(steps_by_period):
        bought = {feed.name for feed, steps in zip(option.feeds, steps_by_period[-1], strict=True) if steps}
        if not bought >= set(site_data.pinned_feeds):
            return ()
        usd_by_period = [
            brute_force.period_usd(option, period, states[:, 0], ready, month_usd(steps)[:, time])
            for time, (period, steps) in enumerate(zip(site_data.periods, steps_by_period, strict=True))
        ]
        return brute_force.cheapest_by_opening(states, states[:, -1], usd_by_period)

    def live_steps(orders, month):
        due = (zip(orders[feed.name], feed.steps, strict=False) for feed in option.feeds)
        return tuple(sum(max(order, step.ready) <= month for order, step in steps) for steps in due)

    return lambda orders: cheapest_usd(tuple(live_steps(orders, period.start) for period in site_data.periods))
