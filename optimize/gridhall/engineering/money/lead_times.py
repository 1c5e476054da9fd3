"""From the month in which something is first used, back to its order; and from `start`, on to the earliest use."""

from dataclasses import dataclass
from typing import NamedTuple

from gridhall.engineering.job.useful_work import gpu_worth
from gridhall.engineering.rounding import ceil_div
from gridhall.equipment.campus import Package
from gridhall.study.halls import ListedHall
from gridhall.study.lineups import added_gpus
from gridhall.study.orders import Limit
from gridhall.study.schema import Study
from gridhall.study.sites import Site

LANDLORDS = ("power", "cooling", "building", "land")  # the asset classes that come with a colo's lease
GAS = "generation"
MOST_RAMP_STEPS = 8  # a ramp of more months goes live in this many batches


class Delivery(NamedTuple):
    ordered: int
    delivered: int


@dataclass(frozen=True)
class LeadTimes:
    """Each order is placed as late as its lead time allows."""

    study: Study
    works_months: int  # of construction or fit-out

    def months(self, package: Package) -> int:
        """From order to delivery."""
        return self.works_months if package.lead_weeks is None else ceil_div(package.lead_weeks * 12, 52)

    def to_racks(self, package: Package) -> int:
        """From delivery until racks can be installed."""
        is_it = self.study.catalog.assets[package.asset].is_it
        return package.install_months + (0 if is_it else commissioning_months(self.study))

    def needed(self, package: Package, live: int) -> Delivery:
        """Even if that is before `start`."""
        delivered = live - installation_months(self.study, live) - self.to_racks(package)
        return Delivery(delivered - self.months(package), delivered)

    def payments(self, package: Package, live: int, earliest: int) -> dict[int, float]:
        """The share of the price by month: a deposit with the order, and equal instalments up to delivery."""
        ordered, delivered = (max(earliest, month) for month in self.needed(package, live))
        count = max(1, min(delivered - ordered, package.balance_months or delivered - ordered))
        shares = dict.fromkeys(range(delivered - count + 1, delivered + 1), (1 - package.deposit_share) / count)
        return shares | {ordered: shares.get(ordered, 0) + package.deposit_share}


def works_months(site: Site) -> int:
    return site.construction_months if site.build_halls else site.fit_out_months


def commissioning_months(study: Study) -> int:
    return study.schedule.commissioning_months if study.schedule else 0


def racks_per_month(study: Study) -> int | None:
    return study.schedule.racks_per_month if study.schedule else None


def months_to_install(study: Study, gpus: int) -> int:
    """With the rack on offer that takes longest."""
    if not (rate := racks_per_month(study)):
        return 0
    worths = (study.catalog.racks[name].gpus * gpu_worth(study, name) for name in study.offered_racks)
    return ceil_div(gpus / min(worths), rate)


def ramp_stride_months(study: Study) -> int:
    return ceil_div(months_to_install(study, study.demand[-1].total_gpus), MOST_RAMP_STEPS)


def installation_months(study: Study, live: int) -> int:
    """What orders allow for: on a demand date, that step's racks; in any other month, one batch of a ramp."""
    if not racks_per_month(study):
        return 0
    added = {step.by: gpus for step, gpus in zip(study.demand, added_gpus(study), strict=True)}
    return months_to_install(study, added[live]) if live in added else ramp_stride_months(study)


def first_move(study: Study, site: Site) -> int:
    """The first month in which a permit can be sought or an order placed. A site of an earlier plan has begun."""
    if study.commitments is None or study.commitments.at(site.name):
        return study.start
    return max(study.start, study.commitments.as_of)


def first_use(study: Study, site: Site, name: str) -> int:
    """Of a package that is ordered at once."""
    package, leads = study.catalog.package(name), LeadTimes(study, works_months(site))
    return first_move(study, site) + leads.months(package) + leads.to_racks(package)


def opening_packages(study: Study, site: Site) -> list[str]:
    """Those without which no campus opens. Construction and feeds have dates of their own."""
    smooths = site.max_swing_mw is not None or site.max_ramp_mw_per_min is not None
    skipped = {GAS, "connection", *["battery"] * (not smooths), *LANDLORDS * site.is_colo}
    return [
        name for name, one in study.catalog.packages.items() if one.lead_weeks is not None and one.asset not in skipped
    ]


def built_month(study: Study, site: Site, hall: ListedHall | None = None) -> int:
    """When a listed hall is fitted out, or else a new one built."""
    permitted = first_move(study, site) + site.permit_months
    if hall is None:
        return permitted + site.construction_months
    return max(permitted + site.fit_out_months, hall.ready or 0)


def ready_month(study: Study, site: Site, hall: ListedHall | None = None) -> int:
    """When that hall can first take racks."""
    if not study.schedule:
        return built_month(study, site, hall)
    equipped = (first_use(study, site, name) for name in opening_packages(study, site))
    return max([built_month(study, site, hall) + commissioning_months(study), *equipped])


def order_limits(study: Study, site: Site) -> list[Limit]:
    """Beside `ready_month`: those of gas engines, and of what an earlier plan has not ordered."""
    earlier = study.commitments.at(site.name) if study.commitments else None
    has_gas = study.schedule and site.onsite_gas_mw != 0
    gas = [Limit(what="gas", before=first_use(study, site, GAS), most=0)] if has_gas else []
    return [*gas, *(earlier.limits if earlier else ())]
