"""An option is a cluster design and a campus design on a site, with the size and home of the top tier."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal, get_args

from gridhall.design.campus import CampusDesign, campus_designs
from gridhall.design.cluster import ClusterDesign
from gridhall.design.periods import Period
from gridhall.design.prices import Prices
from gridhall.design.sites import SiteData
from gridhall.engineering.loads import Load, Meter
from gridhall.engineering.money.bill import Plant
from gridhall.engineering.money.tariffs import GridRates, grid_rates
from gridhall.engineering.power.reliability import Outages, gas_outages_per_year, utility_outages
from gridhall.engineering.smoothing.mixes import Mix
from gridhall.study.feeds import Feed
from gridhall.study.months import HOURS_PER_YEAR
from gridhall.study.schema import Study
from gridhall.study.settings import Survive
from gridhall.study.sites import Site

TopAt = Literal["middle", "wall", "aside"]  # in a hall: by the wall that faces the next, or where it costs fewest pods
MOST_WANDERING_RACKS = 40  # a larger top tier in a new hall only ever stands aside


@dataclass(frozen=True, eq=False)
class Option:
    site_data: SiteData
    cluster: ClusterDesign
    campus: CampusDesign
    cores: int = 0  # per plane; 0 with two tiers
    top_hall: str | None = None  # holds the top tier for all halls; without one, a core has a room, and spines one hall
    top_at: TopAt = "middle"

    def on(self, site_data: SiteData) -> "Option":
        """The same equipment on another scenario's version of the site, or on other periods."""
        return self if site_data is self.site_data else replace(self, site_data=site_data)

    @property
    def scenarios(self) -> list["Option"]:
        """The option in each scenario, the likeliest first, each on its own periods."""
        return [self.on(site_data) for site_data in self.site_data.scenarios]

    @property
    def joint_scenarios(self) -> list["Option"]:
        """The same on shared periods, as one model of all scenarios needs them."""
        return [self.on(site_data) for site_data in self.site_data.joint_scenarios]

    @property
    def outline(self) -> Hashable:
        """All that its halls and their plots depend on. It is the same in every scenario, and at any prices."""
        campus = self.campus
        return campus.site_data.ground, self.cluster, campus.engine_kw, campus.hosted, self.cores, self.top_hall

    @property
    def study(self) -> Study:
        return self.site_data.study

    @property
    def site(self) -> Site:
        return self.site_data.site

    @property
    def periods(self) -> tuple[Period, ...]:
        return self.site_data.periods

    @cached_property
    def grid(self) -> GridRates:
        return grid_rates(self.study, self.site, self.cluster.rack, self.cluster.cooling)

    @cached_property
    def prices(self) -> tuple[Prices, ...]:
        """Of running, by period."""
        return self.site_data.prices(self.grid)

    @property
    def installed(self) -> Load:
        return self.site_data.installed

    @property
    def own_installed(self) -> Load:
        """With several clusters, each has those of its own halls, and the campus none."""
        return Load() if self.campus.hosted else self.installed

    @property
    def has_core_room(self) -> bool:
        return bool(self.cores and not self.top_hall)

    @property
    def survive(self) -> Survive:
        return self.campus.survive

    @property
    def meter(self) -> Meter:
        return self.campus.meter

    @property
    def mixes(self) -> tuple[Mix, ...]:
        return self.campus.mixes

    @property
    def plants(self) -> dict[str, Plant]:
        return self.campus.plants

    @property
    def most_halls(self) -> int:
        """Each takes a pod at least, and with a core a group of spines. The top tier's own hall may take neither."""
        if self.cores:
            return min(self.cluster.pods, self.cluster.shape.most_groups(self.cores)) + bool(self.top_hall)
        return self.cluster.pods + 1 if self.top_hall else 1

    @property
    def core_prefix(self) -> str:
        """It starts the names of the core's switches."""
        return self.study.name_prefix + self.site_data.cluster_prefix

    @property
    def shares_spines(self) -> bool:
        return bool(self.top_hall) and not self.cores

    def supply_outages(self, feed: Feed | None) -> Outages:
        """While this feed, or else gas, is the least reliable source in use."""
        if feed is None:
            return utility_outages(self.study, "none", gas_outages_per_year(self.study))
        return utility_outages(self.study, self.survive, feed.outages_per_year)

    def outages(self, feed: Feed | None, cluster: ClusterDesign | None = None) -> Outages:
        """With those of a cluster's plant: by default, the worst one's."""
        plants = (one.power.plant_outages for one in ([cluster] if cluster else self.campus.clusters))
        plant, supply = max(plants, key=lambda one: one.hours_per_year), self.supply_outages(feed)
        return Outages(plant.per_year + supply.per_year, plant.hours_per_year + supply.hours_per_year)

    def stopped_hours(self, feed: Feed | None) -> float:
        """A year, by outages and by planned maintenance. The cost counts both; availability counts only outages."""
        return self.supply_outages(feed).hours_per_year + self.plant_stopped_hours

    @property
    def plant_stopped_hours(self) -> float:
        return self.cluster.power.plant_outages.hours_per_year + self.cluster.power.planned_hours

    def availability(self, feed: Feed | None) -> float:
        return 1 - self.outages(feed).hours_per_year / HOURS_PER_YEAR

    @cached_property
    def feeds(self) -> tuple[Feed, ...]:
        """Those that are reliable enough for the study."""
        least = self.study.power.min_availability
        return tuple(feed for feed in self.site_data.feeds if not least or self.availability(feed) >= least)

    @cached_property
    def most_gas_steps(self) -> float:
        if (
            self.site.onsite_gas_mw == 0
            or self.site.is_colo
            or self.availability(None) < self.study.power.min_availability
        ):
            return 0
        if self.site.onsite_gas_mw is None:
            return float("inf")
        gas = self.campus.gas
        return max(0, (self.site.onsite_gas_mw * 1000 - gas.installed_spare_kw + 1e-6) // gas.installed_kw_per_step)

    @property
    def most_gas_kw(self) -> float:
        return self.most_gas_steps * self.campus.gas.step_kw if self.most_gas_steps else 0

    @cached_property
    def sources(self) -> list[Feed | None]:
        return [*self.feeds, *([None] if self.most_gas_steps else [])]

    @cached_property
    def least_outage_hours(self) -> float:
        return min((self.stopped_hours(source) for source in self.sources), default=0)


def options(site_data: SiteData, cluster: ClusterDesign) -> Iterator[Option]:
    for campus in campus_designs(site_data, cluster):
        for cores in cluster.core_sizes:
            for hall, at in _homes(site_data, cluster, cores):
                yield Option(site_data, cluster, campus, cores, hall, at)


def _homes(site_data: SiteData, cluster: ClusterDesign, cores: int) -> Iterator[tuple[str | None, TopAt]]:
    builds, listed = site_data.site.build_halls, site_data.listed_halls
    if builds or not cores:
        yield None, "middle"
    if not cores and (cluster.pods == 1 or not (builds or listed[1:])):
        return
    places = get_args(TopAt)
    yield from product((hall.name for hall in listed), places)
    if builds and (name := site_data.new_name("H1")) not in site_data.barred_halls:
        yield from product([name], places if len(cluster.top(cores).units) <= MOST_WANDERING_RACKS else places[-1:])
