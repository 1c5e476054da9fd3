"""How much of the demand a site could take, and the least that any such share would cost there."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import le, mul
from typing import NamedTuple

from gridhall.design.campus import campus_designs
from gridhall.design.installation import ordered_racks
from gridhall.design.least import load_of, monthly_usd
from gridhall.design.option import Option
from gridhall.design.periods import Period
from gridhall.design.running import Usage, running_usd
from gridhall.design.sites import SiteData
from gridhall.design.size_classes import SizeClass
from gridhall.design.supply import connection, firm_kw, ready_steps, step_kw
from gridhall.engineering.loads import Load
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.model.siting import Rates, Size
from gridhall.search.least_running import always_usd, gpu_month_prices_usd, installed_saving_usd, least_running_usd
from gridhall.study.campus_studies import Share, campus_study
from gridhall.study.schema import Study


@dataclass
class SiteCapacity:
    site: str
    relaxed: list[Size]  # every campus here is within one of these, and costs no less than it says
    limit: Share  # the most at each step, by proof
    guide: Size  # one price for all sizes, which steers the search for plans and bounds nothing
    least_gpus: int
    ceilings: list[Share]  # that search lowers these as shares fail to fit

    @property
    def most(self) -> Share:
        return tuple(map(max, zip(*self.ceilings, strict=True)))

    def sizes(self) -> list[Size]:
        rates = self.guide.rates and replace(self.guide.rates, least_gpus=self.least_gpus)
        return [replace(self.guide, gpus=gpus, rates=rates) for gpus in self.ceilings if self.holds(gpus)]

    def early_usd(self, share: Share) -> float:
        """The least that its GPUs cost before the last demand step."""
        rates = (size.rates.usd_per_gpu for size in self.relaxed if size.rates)
        return min((sum(map(mul, share[:-1], own)) for own in rates), default=0)

    def holds(self, gpus: Share) -> bool:
        return gpus[-1] >= self.least_gpus

    def may_take(self, share: Share) -> bool:
        return self.holds(share) and any(_within(share, ceiling) for ceiling in self.ceilings)

    @property
    def usd_per_gpu(self) -> float:
        """With the site as full as it could get."""
        return _usd(self.guide, self.limit[-1]) / self.limit[-1] if self.holds(self.limit) else math.inf

    def lower(self, step: int, gpus: int, final_gpus: int) -> None:
        """From now on a campus has at most `gpus` at this step, or else at most `final_gpus` in the end."""
        lowered = [
            (*(min(most, gpus) for most in ceiling[: step + 1]), *ceiling[step + 1 :]) for ceiling in self.ceilings
        ]
        lowered += [tuple(min(most, final_gpus) for most in ceiling) for ceiling in self.ceilings]
        distinct = list(dict.fromkeys(lowered))
        self.ceilings = [one for one in distinct if not any(one != other and _within(one, other) for other in distinct)]


class _Least(NamedTuple):
    """Bounds on one size class at one supply level, in one period."""

    live_gpus: float  # the most
    own_usd: float  # a month, for each GPU that is live
    lost_usd: float  # a month, for each GPU that is due
    open_usd: float  # a month, while the campus is open
    saving_usd: float  # a month, on installed racks and by a smaller last pod
    rent_usd: float  # a month, for each GPU that is due and not live


def site_capacity(study: Study, site: str, classes: Sequence[SizeClass]) -> SiteCapacity:
    demand = tuple(step.total_gpus for step in study.demand)
    own = campus_study(study, site, demand)
    site_data = SiteData(own, own.sites[0], frozenset(step.by for step in study.demand))
    alike: dict[tuple[str, str, int], list[SizeClass]] = defaultdict(list)
    for one in classes:
        alike[one.largest.rack, one.largest.switch, one.largest.racks].append(one)
    sizes = (_relaxed(study, site_data, group) for group in alike.values())
    relaxed = [size for size in sizes if size and size.rates and size.gpus[-1] >= size.rates.least_gpus]
    limit = tuple(max((int(size.gpus[step]) for size in relaxed), default=0) for step in range(len(demand)))
    # The guide is the cheapest way to carry an even share of the demand, or as much of that as the site can.
    usual_gpus = min(limit[-1], demand[-1] / study.campuses.most)
    able = [size for size in relaxed if size.gpus[-1] >= usual_gpus]
    guide = min(able, key=lambda size: _usd(size, usual_gpus), default=Size(site, limit, 0))
    least_gpus = max(study.campuses.least_gpus, min((_least_gpus(one) for one in classes), default=1))
    return SiteCapacity(site, relaxed, limit, guide, least_gpus, [limit])


def _most_live_gpus(option: Option, period: Period, rack_load: Load) -> float:
    """In whole racks, by power, water and dates."""
    site, meter = option.site, option.meter
    if option.site_data.first_ready is None or option.site_data.first_ready > period.start:
        return 0
    live_kw = {feed.name: step_kw(feed, ready_steps(feed, period)) for feed in option.feeds}
    # Gas comes in steps that suit the campus's size, so its whole limit is counted.
    gas_kw = math.inf if site.onsite_gas_mw is None else site.onsite_gas_mw * 1000
    have_kw = firm_kw(option.feeds, option.survive, live_kw) + gas_kw - meter.peak_kw(option.installed)
    racks = min(max(0, have_kw + 1e-3) / meter.peak_kw(rack_load), 1e9)
    if site.water_m3_per_day is not None and (rack_m3 := meter.peak_water_m3_per_day(rack_load)):
        racks = min(racks, (site.water_m3_per_day + 1e-6) / rack_m3)
    return math.floor(min(racks, ordered_racks(option, period))) * option.cluster.gpus_per_rack


def _options(site_data: SiteData, size: SizeClass) -> list[Option]:
    try:
        options = [Option(site_data, size.largest, campus) for campus in campus_designs(site_data, size.largest)]
        _ = options[0].campus.plant_sizes(), options[0].meter
    except Unbuildable:
        return []
    return options


def _least(option: Option, size: SizeClass, time: int) -> _Least:
    ownership, prices, load = option.site_data.ownerships.least[time], option.prices[time], load_of(size.rack)
    premium_usd, last_pod_saves_usd = size.premiums.monthly_usd(ownership)
    rack_usd, plants = monthly_usd(ownership, size.rack) + premium_usd, option.campus.plant_sizes()
    for name, duty_kw in option.campus.duties_kw(load).items():
        rack_usd += duty_kw * min(ownership.monthly_usd(plant.step) / plant.step_kw for plant in plants[name])
    rack_usd += least_running_usd(option, Usage(0, 0, load, option.least_outage_hours), prices)
    # Without gas a campus needs one feed, and a second to survive a loss.
    feeds_usd = sorted(ownership.monthly_usd(connection(feed, feed.steps[0])) for feed in option.feeds)
    needed = 0 if option.most_gas_steps else 1 if option.survive == "none" else 2
    rent_usd, lost_usd = gpu_month_prices_usd(prices)
    return _Least(
        _most_live_gpus(option, option.periods[time], load),
        rack_usd / option.cluster.gpus_per_rack,
        size.lost_share * lost_usd,
        running_usd(option, Usage(1, 1), prices)
        + ownership.monthly_usd(option.site_data.fibre)
        + sum(feeds_usd[:needed]),
        installed_saving_usd(option, prices) + last_pod_saves_usd,
        rent_usd,
    )


def _relaxed(study: Study, site_data: SiteData, classes: Sequence[SizeClass]) -> Size | None:
    """A cost that is straight in the share, but for the rent of GPUs beyond those that can be live."""
    if not (options := [(option, size) for size in classes for option in _options(site_data, size)]):
        return None
    dates = [step.by for step in study.demand]
    largest_gpus = max(size.largest.racks * size.largest.gpus_per_rack for size in classes)
    most = [min(step.total_gpus, math.floor(largest_gpus + 1e-6)) for step in study.demand]
    usd_per_gpu, surcharges = [0.0] * len(dates), dict[tuple[int, float], float]()
    fixed_usd = min(always_usd(option) for option, _ in options)
    for time, period in enumerate(site_data.periods):
        step, months = bisect_right(dates, period.start) - 1, period.present_months
        each = [_least(option, size, time) for option, size in options]
        _, own_usd, lost_usd, open_usd, _, rent_usd = map(min, zip(*each, strict=True))
        live_gpus = max(least.live_gpus for least in each)
        fixed_usd -= months * max(least.saving_usd for least in each)
        usd_per_gpu[step] += months * (lost_usd + (min(own_usd, rent_usd) if period.may_rent else own_usd))
        if not period.may_rent:
            most[step] = min(most[step], math.floor(live_gpus + 1e-6))
            fixed_usd += months * open_usd * (step == len(dates) - 1)
        elif rent_usd > own_usd and live_gpus < most[step]:
            surcharges[step, live_gpus] = surcharges.get((step, live_gpus), 0) + months * (rent_usd - own_usd)
    beyond = tuple((*key, usd) for key, usd in surcharges.items())
    rates = Rates(tuple(usd_per_gpu), min(map(_least_gpus, classes)), beyond)
    # A share never falls, so each step's limit holds before it too.
    return Size(site_data.site.name, tuple(accumulate(reversed(most), min))[::-1], fixed_usd, rates)


def _least_gpus(size: SizeClass) -> int:
    return math.floor((size.least_racks - 1) * size.largest.gpus_per_rack + 1e-6) + 1


def _usd(size: Size, gpus: float) -> float:
    """Of a campus that has this many GPUs as soon as it may."""
    rates = size.rates or Rates(())
    due = [min(gpus, most) for most in size.gpus]
    usd = size.usd + sum(rate * count for rate, count in zip(rates.usd_per_gpu, due, strict=False))
    return usd + sum(extra * max(0, due[step] - live_gpus) for step, live_gpus, extra in rates.surcharges)


def _within(share: Share, ceiling: Share) -> bool:
    return all(map(le, share, ceiling))
