"""A campus design is what the clusters on a site share: substation, supply level, gas, sizes of plant and water."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from gridhall.design.cluster import ClusterDesign
from gridhall.design.sites import SiteData
from gridhall.engineering.cooling.paths import climate
from gridhall.engineering.cooling.plants import HeatPlant, heat_plant_sizes, heat_plants
from gridhall.engineering.loads import Load, Meter
from gridhall.engineering.money.bill import Plant, Purchase
from gridhall.engineering.power.plants import gas_engine_sizes_kw, gas_plant
from gridhall.engineering.smoothing.mixes import Mix, smoothing_mixes
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.study.settings import SURVIVE_LEVELS, Survive

THE_CAMPUSES = Plant(1e7, Purchase())  # main transformers, as one cluster of several sees them


@dataclass(frozen=True, eq=False)
class CampusDesign:
    """Scenarios change dates, prices and demand, on which no equipment depends, so they share one of these."""

    site_data: SiteData
    cluster: ClusterDesign
    survive: Survive
    engine_kw: float = 0  # of each gas engine, where the site allows any
    hosted: tuple[ClusterDesign, ...] = ()  # where several clusters share it, the family of each
    peak_range_kw: tuple[float, float] = (0, 0)  # and the least and most that they end up drawing

    @property
    def clusters(self) -> tuple[ClusterDesign, ...]:
        return self.hosted or (self.cluster,)

    @cached_property
    def meter(self) -> Meter:
        cluster, power = self.cluster, self.cluster.power
        weather = climate(self.site_data.study, self.site_data.site, cluster.rack, cluster.cooling)
        return Meter(weather, power.critical_loss, power.house_loss, power.main_loss)

    @cached_property
    def mixes(self) -> tuple[Mix, ...]:
        site = self.site_data.site
        mixes = smoothing_mixes(self.site_data.study, site, self.cluster.rack, self.cluster.racks)
        if not (allowed := tuple(mix for mix in mixes if not (site.is_colo and mix.site_battery_mw))):
            raise Unbuildable("swing", "its limits on load swings need a site battery, which a colo has no land for")
        return allowed

    @cached_property
    def least_load(self) -> Load:
        return self.cluster.least_load(self.cluster.racks, self.cluster.core_sizes[0]) + self.site_data.installed

    @cached_property
    def gas(self) -> Plant:
        return gas_plant(self.site_data.study, self.engine_kw)

    @cached_property
    def plants(self) -> dict[str, Plant]:
        """One step of each kind. Main transformers suit the whole campus; house and cooling plant, a typical hall."""
        cluster, study, site, load = self.cluster, self.site_data.study, self.site_data.site, self.least_load
        hall = load * min(1, study.catalog.cooling_rules[STANDARD].typical_hall_mw * 1000 / load.it_kw)
        liquid, air = heat_plants(
            study, site, cluster.rack, cluster.cooling, hall.liquid_kw, self.meter.air_heat_kw(hall)
        )
        plants: dict[str, Plant] = {
            "main": self._main_plant(),
            "house": cluster.power.house_plant(self.meter.house_peak_kw(hall)),
            "air": air,
        }
        if load.liquid_kw:
            plants["liquid"] = liquid
        if self.engine_kw:
            plants["gas"] = self.gas
        return plants

    def _main_plant(self) -> Plant:
        if self.site_data.tenancy:
            return THE_CAMPUSES
        own = map(self.meter.peak_kw, (self.least_load, self.cluster.most_load + self.site_data.installed))
        return self.cluster.power.main_plant(*(self.peak_range_kw if self.hosted else own))

    def heat_plant_sizes(self) -> dict[str, list[HeatPlant]]:
        liquid, air = heat_plant_sizes(
            self.site_data.study, self.site_data.site, self.cluster.rack, self.cluster.cooling
        )
        return {"liquid": liquid, "air": air}

    def plant_sizes(self) -> dict[str, Sequence[Plant]]:
        """For each kind of plant but gas, every step that a campus of any size could get."""
        cluster = self.cluster
        liquid, air = ([plant.spared for plant in sizes] for sizes in self.heat_plant_sizes().values())
        main: Sequence[Plant] = [THE_CAMPUSES] if self.site_data.tenancy else cluster.power.main_sizes
        return {"main": main, "house": cluster.power.house_sizes, "air": air, "liquid": liquid}

    def duties_kw(self, rated: Load) -> dict[str, float]:
        """What each kind of plant but gas must carry."""
        return {"main": self.meter.peak_kw(rated)} | self.hall_duties_kw(rated)

    def hall_duties_kw(self, rated: Load) -> dict[str, float]:
        """Of the plant that each building has for itself."""
        duties = {"house": self.meter.house_peak_kw(rated), "air": self.meter.air_heat_kw(rated)}
        return duties | ({"liquid": rated.liquid_kw} if self.least_load.liquid_kw else {})


def campus_designs(site_data: SiteData, cluster: ClusterDesign, *hosting: Any) -> Iterator[CampusDesign]:
    """One for each size of gas engine and each supply level. A size picked by rule could make more gas dearer.

    `hosting` is the `hosted` and `peak_range_kw` of a campus of several clusters.
    """
    site, feeds = site_data.site, site_data.feeds
    plain = CampusDesign(site_data, cluster, site_data.study.power.survive, 0, *hosting)
    # With too few feeds or substations, gas would have to carry all the load. Only a pin then keeps a feed beside it.
    backed = site.onsite_gas_mw != 0 and bool(site_data.pinned_feeds)
    distinct = {"feed": len(feeds), "substation": len({feed.substation for feed in feeds})}
    higher = SURVIVE_LEVELS[SURVIVE_LEVELS.index(plain.survive) + 1 :]
    levels = [plain.survive, *(level for level in higher if backed or distinct[level] > 1)]
    for engine_kw, survive in product(_engine_sizes_kw(plain) if site.onsite_gas_mw != 0 else [0], levels):
        yield replace(plain, survive=survive, engine_kw=engine_kw)


def _engine_sizes_kw(plain: CampusDesign) -> list[float]:
    """By the compute racks alone, as if air cooled them, so that all designs of a family get the same sizes."""
    racks_kw = sum(cluster.compute_kw for cluster in plain.clusters)
    try:
        peak_kw = plain.meter.peak_kw(Load(racks_kw) + plain.site_data.installed)
    except Unbuildable:  # screening meets this again, and gives it as the reason
        peak_kw = 0
    return gas_engine_sizes_kw(plain.site_data.study, plain.site_data.site, peak_kw)
