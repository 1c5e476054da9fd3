"""The cheapest plan by trying everything, with no solver, no bound and no dynamic programme.

It takes prices, loads and floor places from the same options as the model does, and restates every rule.
"""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from gridhall.design.buildings import make_buildings
from gridhall.design.cluster import buildable
from gridhall.design.equipment import Equipment
from gridhall.design.fills import early_pods
from gridhall.design.floors import FloorBook
from gridhall.design.option import options
from gridhall.design.running import (
    Usage,
    co2_tonnes_per_year,
    gas_load_factor,
    gpu_mean_kw,
    running_usd,
    site_mean_kw,
)
from gridhall.design.sites import SiteData
from gridhall.design.supply import connection
from gridhall.engineering.loads import Load, total_load
from gridhall.engineering.money.lead_times import ready_month
from gridhall.engineering.power.energy import engine_hours
from gridhall.engineering.unbuildable import Unbuildable
from tests.support.brute_site import monthly_usd, works_usd


class NoBounds(FloorBook):
    """Lets every fill through, so that enumeration alone decides which floors exist."""

    def bound_usd(self, floor, pods):
        return floor_usd(floor, pods)

    def known_bound_usd(self, floor, pods):
        return 0


@cache
def floor_usd(floor, pods):
    best = math.inf
    for priced in floor.priced_grids:
        cells = [{(run.lane, cell) for cell in range(run.start, run.end)} for run in priced.pods]
        lasts = [(place,) for place in range(priced.whole_places, len(priced.pods))] if floor.last_pod else [()]
        for whole, last in itertools.product(itertools.combinations(range(priced.whole_places), pods), lasts):
            covered = set().union(*(cells[place] for place in whole + last))
            lanes, beside = ([priced.pods[place].lane for place in places] for places in (whole, last))
            crowded = floor.max_lane_pods and any(
                lanes.count(lane) > floor.max_lane_pods[lane in beside] for lane in lanes + beside
            )
            if (
                len(covered) == sum(len(cells[place]) for place in whole + last)
                and priced.pinned_cells <= covered
                and not crowded
            ):
                usd = priced.hub_usd + priced.pod_usd[:, list(whole + last)].sum(axis=1)
                best = min(best, usd.min(initial=math.inf))
    return best


def clusters(study):
    return buildable(Equipment(study.requirements()).designs(study.demand[-1].total_gpus))


def lost_time_usd(option, period):
    lost_share = 1 - option.cluster.work.goodput if option.cluster.work else 0
    return lost_share * period.demand_gpus * 730 * option.study.economics.outage_usd_per_gpu_hour


def option_costs_usd(study):
    """Every option, with the cost of its cheapest plan; infinite where it has none."""
    usable = clusters(study)
    barred = {one.site for one in study.forbids if not (one.feed or one.hall)}
    allowed = [
        site for site in study.sites if site.name not in barred and all(pin.site == site.name for pin in study.pins)
    ]
    book = NoBounds()
    for site, design in itertools.product(allowed, usable):
        for option in options(SiteData(study, site), design):
            try:
                mixes = option.mixes
            except Unbuildable:
                continue
            buildings = make_buildings(option, book)
            known = {}
            plans = itertools.product(hall_sets(option, buildings), mixes)
            yield (
                option,
                min((_plan_usd(option, buildings, halls, mix, known) for halls, mix in plans), default=math.inf),
            )


def _kind_sets(kind):
    """Halls of a kind take their pads in order, and each may have any fill that has a floor there."""
    each = [
        [(kind, place, fill) for fill, floors in kind.floors.items() for place in floors if place.name == name]
        for name, _ in kind.slots
    ]
    return [halls for count in range(len(each) + 1) for halls in itertools.product(*each[:count])]


def hall_sets(option, buildings):
    """Every way to give each place a fill, or leave it empty."""
    design = option.cluster
    if not buildings.works or ((option.cores or option.top_hall) and not buildings.top):
        return
    for picked in itertools.product(*map(_kind_sets, buildings.kinds)):
        halls = [hall for of_kind in picked for hall in of_kind]
        fills = [fill for _, _, fill in halls]
        if (
            sum(fill.racks for fill in fills) == design.racks
            and sum(fill.spine_groups for fill in fills) <= design.shape.most_groups(option.cores)
            and sum(fill.has_last_pod for fill in fills) <= 1
            and len(halls) > option.shares_spines
            and all(any(kind is used for used, _, _ in halls) for kind in buildings.kinds if kind.hall.holds_top)
            and {place.name for _, place, _ in halls} >= set(option.site_data.pinned_halls)
        ):
            yield halls


def _plan_usd(option, buildings, halls, mix, known):
    """Where a hall stands changes its cables and the site works alone, so `known` keeps the rest."""
    key = (id(mix), *sorted(id(fill) for _, _, fill in halls))
    if key not in known:
        known[key] = _rollouts_usd(option, buildings, halls, mix)
    return on_site(option, buildings, halls, mix)(known[key])


def on_site(option, buildings, halls, mix):
    """A function from `cheapest_by_opening` to the whole cost. Site works are charged from the opening on."""
    site_data = option.site_data
    cables_usd = sum(
        floor_usd(kind.floors[fill][place], fill.pods) - fill.least_cables_usd for kind, place, fill in halls
    )
    always_usd = site_data.fixed_usd + cables_usd * site_data.layout_share
    months = np.array([period.present_months for period in site_data.periods])
    works = cache(lambda engines: months * works_usd(option, buildings, halls, mix, engines))
    return lambda rollouts: (
        always_usd + min((usd + works(engines)[opening:].sum() for opening, engines, usd in rollouts), default=math.inf)
    )


def cheapest_by_opening(states, engines, usd_by_period):
    """The least cost for each period of opening and final number of engines.

    A state is what stands in a period. Any sequence of states in which nothing shrinks is a plan.
    """
    found, is_open = [], states.any(axis=1)
    for opening in range(len(usd_by_period)):
        before, so_far_usd = np.zeros_like(states[:1]), np.zeros(1)
        for time, usd in enumerate(usd_by_period):
            allowed = np.isfinite(usd) & (is_open == (time >= opening))
            reachable = (before[:, None] <= states[allowed]).all(axis=2)
            so_far_usd = np.where(reachable, so_far_usd[:, None], np.inf).min(axis=0, initial=np.inf) + usd[allowed]
            before = states[allowed]
        final = engines[allowed]
        found += [(opening, int(count), so_far_usd[final == count].min()) for count in np.unique(final)]
    return tuple(found)


def period_usd(option, period, racks, ready, month_usd):
    """Of each state, with the GPUs that it has to rent; infinite where it cannot stand then."""
    missing_gpus = np.maximum(0, period.demand_gpus - racks * option.cluster.gpus_per_rack)
    allowed = (ready <= period.start) & (period.may_rent | (missing_gpus < 1e-6))
    allowed &= (racks == option.cluster.racks) | (period is not option.periods[-1])
    rent_usd = missing_gpus * option.study.late.rent_usd_per_gpu_hour * 730 if period.may_rent else 0
    return np.where(allowed, (month_usd + rent_usd + lost_time_usd(option, period)) * period.present_months, np.inf)


def _rollouts_usd(option, buildings, halls, mix):
    design, site_data = option.cluster, option.site_data
    states_built = [
        (state, built)
        for state in counts(building_sizes(design, halls))
        if (built := built_in(option, buildings, halls, mix, state))
    ]
    if not states_built or set(site_data.pinned_feeds) - {feed.name for feed in option.feeds}:
        return ()
    most_kw = max(option.meter.peak_kw(built.site_load) for _, built in states_built)
    engines = math.ceil(min(option.most_gas_kw, most_kw) / option.plants["gas"].step_kw) if option.most_gas_kw else 0
    supplies = list(counts([engines, *(len(feed.steps) for feed in option.feeds)]))
    states, supplied_usd, ready = [], [], []
    for (state, built), supply in itertools.product(states_built, supplies):
        if np.isfinite(usd := _supplied_usd(option, built, supply)).any():
            steps = [feed.steps[count - 1].ready for feed, count in zip(option.feeds, supply[1:], strict=True) if count]
            states.append(state + supply)
            supplied_usd.append(built.usd + usd)
            ready.append(max([built.ready, *steps]))
    if not states:
        return ()
    states, supplied_usd, ready = np.array(states), np.array(supplied_usd), np.array(ready)
    first_feed = states.shape[1] - len(option.feeds)
    usd_by_period = [
        period_usd(option, period, states[:, 0], ready, usd)
        for period, usd in zip(site_data.periods, supplied_usd.T, strict=True)
    ]
    for (period, usd), (column, feed) in itertools.product(
        zip(site_data.periods, usd_by_period, strict=True), enumerate(option.feeds, first_feed)
    ):
        if feed.name in site_data.pinned_feeds and (feed.steps[0].ready <= period.start or usd is usd_by_period[-1]):
            usd[states.any(axis=1) & (states[:, column] == 0)] = np.inf  # it connects as the campus opens
    return cheapest_by_opening(states, states[:, first_feed - 1], usd_by_period)


def counts(sizes):
    return itertools.product(*(range(size + 1) for size in sizes))


def building_sizes(design, halls):
    """Racks, whole pods, the last pod, the core's second half, and each hall's power groups."""
    halves = design.shape.tiers == 3
    return [
        design.racks,
        design.whole_pods,
        bool(design.last_pod),
        halves,
        *(1 + fill.later_groups for *_, fill in halls),
    ]


@dataclass(frozen=True)
class _Built:
    usage: Usage
    racks: int
    site_load: Load
    ready: int
    usd: np.ndarray  # a month, by period


def built_in(option, buildings, halls, mix, state):
    design, site_data, site = option.cluster, option.site_data, option.site
    racks, pods, last, complete = state[:4]
    standing = [(kind, fill, groups - 1) for (kind, _, fill), groups in zip(halls, state[4:], strict=True) if groups]
    opened, later = any(state), sum(later for _, _, later in standing)
    kits, filled = {design.pod: pods} | ({design.last_pod: 1} if last else {}), [f for _, f, _ in standing if f.racks]
    may_wait = (
        len(filled) == 1 and pods <= early_pods(design, option.cores, filled[0].racks) > 0 and racks < design.racks
    )
    if (
        last > any(fill.has_last_pod for fill in filled)
        or pods > sum(fill.first_pods for fill in filled) + later * design.group_pods
        or racks > sum(len(kit.compute) * count for kit, count in kits.items())
        or (opened and option.top_hall and not any(kind.hall.holds_top for kind, _, _ in standing))
        or (opened and option.cores and not complete and not may_wait)
    ):
        return None
    cables_usd = sum(design.least_cables_usd[kit] * count for kit, count in kits.items())
    cables_usd += sum(fill.uplinks_usd for fill in filled)
    parts = [
        (design.pod.rack, racks),
        *((kit.frame, count) for kit, count in kits.items()),
        (design.top(option.cores).late, complete),
        (buildings.opening, opened),
        *((fill.opening, 1) for _, fill, _ in standing),
    ]
    load = total_load(part.load * count for part, count in parts)
    site_load = load + site_data.installed * opened
    if option.meter.peak_water_m3_per_day(site_load) > (site.water_m3_per_day or math.inf):
        return None
    bought = [(part.purchase, count) for part, count in parts]
    bought += [(design.power_groups[design.group_pods], later), (mix.purchase, racks / design.racks)]
    main = option.plants["main"]
    bought += [(main.step, math.ceil(option.meter.peak_kw(site_load) / main.step_kw)), (main.spare, opened)]
    housings = [kind.housings[fill] for kind, fill, _ in standing] + [*buildings.from_the_start.values()] * opened
    core_ready = ready_month(option.study, site) if opened and buildings.core_room else 0
    return _Built(
        Usage(opened, len(standing), load, 0, mix.burn_kw * racks / design.racks),
        racks,
        site_load,
        max([core_ready, *(kind.hall.ready for kind, _, _ in standing)]),
        monthly_usd(option, bought + [(housing, 1) for housing in housings])
        + cables_usd * np.array([own.share["cabling"] for own in site_data.ownerships.exact])
        + sum(kind.hall.lease_usd(fill) for kind, fill, _ in standing),
    )


def _supplied_usd(option, built, supply):
    """By period, a month's feeds, engines and running."""
    engines, *steps = supply
    if any(supply) and not built.usage.opened:
        return math.inf
    connected = [(feed, feed.steps[:count]) for feed, count in zip(option.feeds, steps, strict=True) if count]
    live = [(feed, 1000 * taken[-1].total_mw) for feed, taken in connected]
    fail_together = {
        "none": lambda *_: False,
        "feed": lambda a, b: a is b,
        "substation": lambda a, b: a.substation == b.substation,
    }[option.survive]
    left_kw = min((sum(kw for feed, kw in live if not fail_together(feed, lost)) for lost, _ in live), default=0)
    peak_kw, gas = option.meter.peak_kw(built.site_load), option.plants.get("gas")
    bought = [(connection(feed, step), 1) for feed, taken in connected for step in taken]
    bought += [(gas.step, engines), (gas.spare, 1)] if engines else []
    ways = [(0, 0)] if peak_kw <= left_kw else []
    if engines and peak_kw - left_kw <= engines * gas.step_kw:
        ways.append((max(0, peak_kw - left_kw), min(peak_kw, engines * gas.step_kw)))
    usages = [usage for way in ways for usage in _ways_to_run(option, built, connected, *way)]
    if not usages:
        return math.inf
    by_prices = {one: min(running_usd(option, usage, one) for usage in usages) for one in set(option.prices)}
    return monthly_usd(option, bought) + [by_prices[one] for one in option.prices]


def _ways_to_run(option, built, connected, least_gas_kw, most_gas_kw):
    """Cost and carbon are piecewise linear in the gas that runs, so the best is at a kink or on the carbon cap."""
    sources = [feed for feed, _ in connected] + ([None] if most_gas_kw else [])
    hours = built.racks * max((option.stopped_hours(source) for source in sources), default=0)
    mean_kw, share = site_mean_kw(option, built.usage), gas_load_factor(option) if most_gas_kw else 1
    peak_kw, gpu_kw = option.meter.peak_kw(built.site_load), gpu_mean_kw(option)
    contracts_kw = [(feed, 1000 * taken[-1].total_mw) for feed, taken in connected]
    contracted_kw = sum(kw for _, kw in contracts_kw)
    minimum_kw = sum(feed.min_billed_share * kw for feed, kw in contracts_kw)
    staying_kw = [  # hour by hour; the random studies curtail for whole hours
        sum(
            max((1000 * step.total_mw for step in taken if step.curtailed_hours_per_year <= hour), default=0)
            for _, taken in connected
        )
        for hour in range(int(max((feed.curtailed_hours_per_year for feed, _ in connected), default=0)))
    ]
    on_engines = int(engine_hours(option.study, option.site_data.energy, gpu_kw))

    def running(run_kw):
        short_kw, gas_kw = [max(0, mean_kw - run_kw - kw) for kw in staying_kw], min(most_gas_kw, run_kw / share)
        live_gpus = built.racks * option.cluster.gpus_per_rack
        return replace(
            built.usage,
            outage_rack_hours=hours,
            standby_mwh=sum(short_kw[:on_engines]) / 1000,
            paused_gpu_hours=sum(min(live_gpus, kw / gpu_kw) for kw in short_kw[on_engines:]),
            gas_kw=gas_kw,
            gas_run_kw=run_kw,
            contracted_kw=contracted_kw,
            unused_kw=max(0, minimum_kw - (peak_kw - gas_kw)),
        )

    low_kw, high_kw = max(share * least_gas_kw, mean_kw - contracted_kw), min(most_gas_kw, mean_kw)
    kinks = {low_kw, high_kw, share * most_gas_kw, share * (peak_kw - minimum_kw), *(mean_kw - kw for kw in staying_kw)}
    runs_kw = sorted(kw for kw in kinks if low_kw <= kw <= high_kw)
    if (cap := option.study.carbon.max_tonnes_per_year) is not None:
        over = [(kw, co2_tonnes_per_year(option, running(kw)) - cap) for kw in runs_kw]
        runs_kw = [kw for kw, tonnes in over if tonnes <= 0]
        runs_kw += [a + (b - a) * x / (x - y) for (a, x), (b, y) in itertools.pairwise(over) if x * y < 0]
    return [running(kw) for kw in runs_kw]
