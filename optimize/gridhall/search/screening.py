"""Cheap lower bounds on the cost of options: each period alone, with its cheapest halls."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import Alike, cached
from gridhall.design.blocks import core_housing
from gridhall.design.campus import CampusDesign
from gridhall.design.fills import may_share_power
from gridhall.design.floors import FloorBook
from gridhall.design.hall_costs import HallCosts, hall_costs, unused_groups_usd
from gridhall.design.hall_plant import installed_plants
from gridhall.design.least import amounts, least_of, monthly_usd, rough_power
from gridhall.design.least_floors import least_floors_usd
from gridhall.design.least_site import LeastSite, on_any_site, on_its_site
from gridhall.design.option import Option
from gridhall.design.sites import SiteData
from gridhall.engineering.money.ownership import Ownership
from gridhall.model.decisions import Decisions
from gridhall.search.family_screen import Screen
from gridhall.search.least_running import always_usd
from gridhall.search.months import Live, Months, least_hubs_kw, lost_usd, none_live_usd, ways_to_be_live

FEW_PERIODS = 8  # with no more, it adds little to the bound that halls stay once they are built
MOST_STAYING_PODS = 300  # and with more, it takes too long


class _Period(NamedTuple):
    halls: HallCosts
    usd: NDArray[np.float64]  # a month, of all else, for each way to be live
    least_usd: float  # a month, of both


def assert_bound_held(whose: str, bound_usd: float, cost_usd: float) -> None:
    """A bound above a plan's cost could have ruled out the optimum, so nothing that the search says would hold."""
    if bound_usd > cost_usd * (1 + 1e-7) + 1:
        raise AssertionError(f"the bound of {whose}, {bound_usd:,.2f}, is above the cost of its plan, {cost_usd:,.2f}")


def assert_screening_held(plans: Iterable[Decisions], book: FloorBook) -> None:
    for plan in plans:
        with book.off_the_clock():
            bound_usd = max(bound(plan.option) for bound in (family_bound_usd, *bounds(book)))
        assert_bound_held(f"screening {plan.option.cluster} at {plan.option.site.name}", bound_usd, plan.cost_usd)


def family_bound_usd(option: Option) -> float:
    """The most that the search's tree claims of an option before it takes it up."""
    return Screen(option).bound_usd(least_of(option.cluster, option.cores))


def design_bound_usd(option: Option, halls_stay: bool = False) -> float:
    """One bound serves every size and home of a design's core, but for the price of the larger cores' switches."""
    design, monthly = option.cluster, option.site_data.ownerships.least[-1].monthly_usd
    if not option.cores or option.site.halls:
        return 0
    if option.top_hall and may_share_power(design, design.top(option.cores)):
        return 0  # the core then changes its hall's power blocks, and fewer, larger ones can make the hall cheaper
    least, own = (design.top(cores).part.purchase for cores in (design.core_sizes[0], option.cores))
    more_usd = max(0, monthly(own) - monthly(least))
    return (
        _design_bound_usd(option.site_data, option.campus, halls_stay and _has_many_periods(option))
        + option.periods[-1].present_months * more_usd
    )


@cached(65_536)
def _design_bound_usd(site_data: SiteData, campus: CampusDesign, halls_stay: bool) -> float:
    option = Option(site_data, campus.cluster, campus, campus.cluster.core_sizes[0])
    core, catalog = option.cluster.top(option.cores), option.study.catalog
    power = rough_power(catalog, option.cluster.power, amounts(catalog, core.part))

    def opening_usd(ownership: Ownership) -> float:
        return ownership.monthly_usd(core.early.purchase) + monthly_usd(ownership, power)

    return _bound_usd(option, on_any_site(option, any_top=True), opening_usd, halls_stay, any_top=True)


def screening_bound_usd(option: Option, site: LeastSite | None = None) -> float:
    """With the option's own halls and top tier, wherever they stand."""
    key = option.site_data, option.campus, option.cores, option.top_hall
    site = site or on_any_site(option)
    return _screening_bound_usd(Alike(option, key), site.works_usd) + site.more_usd * (1 - 1e-9)


@cached(4096)
def _screening_bound_usd(asked: Alike[Option], works_usd: float) -> float:
    option = asked.value

    def opening_usd(ownership: Ownership) -> float:
        if not option.has_core_room:
            return 0
        core, housing = option.cluster.top(option.cores), core_housing(option)
        return ownership.monthly_usd(core.early.purchase + housing.groups[0].purchase) + housing.monthly_usd(ownership)

    return _bound_usd(option, LeastSite(works_usd, 0), opening_usd, _has_many_periods(option))


def site_bound_usd(option: Option) -> float:
    """And with the roads and ducts of its layout."""
    return screening_bound_usd(option, on_its_site(option, {}))


def floor_bound_usd(option: Option, book: FloorBook) -> float:
    """And with the floors of its plain halls."""
    return screening_bound_usd(option, on_its_site(option, least_floors_usd(option, book)))


def bounds(book: FloorBook) -> tuple[Callable[[Option], float], ...]:
    """Each is dearer to find than the one before."""
    return (
        design_bound_usd,
        partial(design_bound_usd, halls_stay=True),
        screening_bound_usd,
        site_bound_usd,
        partial(floor_bound_usd, book=book),
    )


def _has_many_periods(option: Option) -> bool:
    return len(option.periods) > FEW_PERIODS and option.cluster.whole_pods <= MOST_STAYING_PODS


def _bound_usd(
    option: Option, site: LeastSite, opening_usd: Callable[[Ownership], float], halls_stay: bool, any_top: bool = False
) -> float:
    """Tries every number of live racks, with whole pods, halls, power groups and plant steps."""
    design, finished = option.cluster, hall_costs(option, -1, any_top)
    if math.isinf(finished.finished_usd):
        return math.inf
    live = ways_to_be_live(design, min(design.whole_pods // 2, finished.fullest_pods))
    months, each = Months(option, live, least_hubs_kw(option, live)), []
    for time, ownership in enumerate(ownerships := option.site_data.ownerships.least):
        if not time or ownership is not ownerships[time - 1] or option.prices[time] != option.prices[time - 1]:
            halls = hall_costs(option, time, any_top)
            open_usd = opening_usd(ownership) + _once_open_usd(option, ownership) + site.works_usd
            halls_usd = np.where(
                live.racks == design.racks, halls.finished_usd, halls.live_usd[live.last_pods, live.whole_pods]
            )
        usd = months.usd(time) + open_usd
        each.append(_Period(halls, usd, min((usd + halls_usd).min(), none_live_usd(option, time))))
    weights = np.array([period.present_months for period in option.periods])
    alone_usd = weights * [period.least_usd for period in each]
    early_usd = alone_usd[:-1].sum()
    if halls_stay and early_usd < math.inf:
        early_usd = max(early_usd, _with_halls_that_stay_usd(option, live, each[:-1]))
    bound_usd = always_usd(option) + lost_usd(option) + site.more_usd + early_usd + alone_usd[-1]
    return float(bound_usd - 1e-9 * abs(bound_usd)) if bound_usd < math.inf else math.inf


def _with_halls_that_stay_usd(option: Option, live: Live, each: Sequence[_Period]) -> float:
    """Of the first periods. Alone, each would have halls of just its own size."""
    design, weights = option.cluster, [period.present_months for period in option.periods]
    lasts, pods = (np.arange(count) for count in each[0].halls.built_usd.shape)
    gained = np.subtract.outer(pods, pods)  # by the pods that are housed now, and before
    first_usd, later_usd = np.cumsum(
        [weight * np.array(one.halls[:2]) for weight, one in zip(weights, each, strict=False)][::-1], axis=0
    )[::-1].swapaxes(0, 1)
    saved = cache(lambda ownership: unused_groups_usd(design, ownership, pods[:, None], pods))
    shut_usd, open_usd = 0.0, np.full((len(lasts), len(pods)), math.inf)
    for time, period in enumerate(each):
        added_usd = np.where(gained < 0, math.inf, later_usd[time][:, gained])
        grown_usd = (open_usd[:, None, None] + added_usd).min(axis=3)  # by whether each has the last pod
        open_usd = np.minimum(open_usd, shut_usd + first_usd[time])
        open_usd = np.minimum(
            open_usd, [np.min([grown_usd[had, last - had] for had in lasts[: last + 1]], axis=0) for last in lasts]
        )
        by_pods = np.full_like(open_usd, math.inf)
        np.minimum.at(by_pods, (live.last_pods, live.whole_pods), period.usd)
        by_pods[0, 0] = none_live_usd(option, time, with_halls=True)
        month_usd = (np.minimum.accumulate(by_pods)[:, None] - saved(option.site_data.ownerships.least[time])).min(
            axis=2
        )
        shut_usd, open_usd = (
            shut_usd + weights[time] * none_live_usd(option, time),
            open_usd + weights[time] * month_usd,
        )
    return min(shut_usd, open_usd.min())


def _once_open_usd(option: Option, ownership: Ownership) -> float:
    parts = [part for plant in installed_plants(option.campus).values() for part in plant.parts]
    return sum(ownership.monthly_usd(part) * count for part, count in [(option.site_data.fibre, 1), *parts])
