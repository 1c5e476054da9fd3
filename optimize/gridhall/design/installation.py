"""How many racks can be live by a month, when they are installed at a limited rate and must be ordered in time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from gridhall.design.option import Option
from gridhall.design.periods import Period, release_months
from gridhall.design.supply import counted_kw
from gridhall.engineering.money.lead_times import racks_per_month
from gridhall.study.feeds import FeedStep


class Release(NamedTuple):
    """Racks beyond those that earlier halls and power could take are all installed after this month."""

    month: int
    racks_since: int
    had_gas: bool

    def had(self, step: FeedStep) -> bool:
        return step.ready < self.month


def releases(option: Option, period: Period) -> Iterator[Release]:
    """Those that are too recent for every rack to have been installed since."""
    if rate := racks_per_month(option.study):
        for month in release_months(option.study, option.site):
            if 0 <= (racks := rate * (period.start - month)) < sum(one.racks for one in option.campus.clusters):
                yield Release(month, racks, bool(option.most_gas_steps) and option.site_data.gas_from < month)


def rack_peak_kw(option: Option) -> float:
    return option.meter.peak_kw(option.cluster.pod.rack.load)


def ordered_racks(option: Option, period: Period) -> float:
    gpus = period.most("gpus")
    return gpus if math.isinf(gpus) else math.floor(gpus / option.cluster.gpus_per_rack + 1e-6)


def is_available(option: Option, period: Period) -> bool:
    return (option.study.catalog.racks[option.cluster.rack].available or 0) <= period.start


def installed_racks(option: Option, period: Period) -> float:
    """The most, were every feed connected and the first hall endless."""
    most, first_ready = math.inf, option.site_data.first_ready or 0
    for release in releases(option, period):
        had_kw = sum(counted_kw(feed, release.had)[-1] for feed in option.feeds)
        had_kw += option.most_gas_kw if release.had_gas else 0
        rack_kw = option.study.catalog.racks[option.cluster.rack].rated_kw  # no design of its family draws less
        most = min(most, release.racks_since + (had_kw / rack_kw if first_ready < release.month else 0))
    return most


def most_racks(option: Option, period: Period) -> float:
    return min(ordered_racks(option, period), installed_racks(option, period)) if is_available(option, period) else 0
