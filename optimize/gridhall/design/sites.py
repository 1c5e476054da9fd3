"""What the model reads of a site: its periods and prices, with the planner's pins and forbids applied."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from gridhall.caches import Same, cached
from gridhall.design.periods import Period, site_periods
from gridhall.design.prices import Prices, period_prices, tenants_prices
from gridhall.design.supply import contracted_kw, step_kw
from gridhall.design.tenancy import Tenancy
from gridhall.engineering.loads import Load, total_load
from gridhall.engineering.money.bill import Line, Purchase, priced
from gridhall.engineering.money.cash import early_idle_usd, idle_charges
from gridhall.engineering.money.deal import Deal, fixed_terms_usd
from gridhall.engineering.money.finance import discount_factors
from gridhall.engineering.money.holding import Tenure
from gridhall.engineering.money.lead_times import commissioning_months, order_limits, ready_month
from gridhall.engineering.money.ownership import Ownerships, ownerships
from gridhall.engineering.money.tariffs import GridRates
from gridhall.engineering.power.energy import EnergyPrices, energy_prices
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.floor.hubs import Point
from gridhall.plan.clusters import name_prefix
from gridhall.study.feeds import Feed
from gridhall.study.halls import ListedHall
from gridhall.study.schema import Study
from gridhall.study.settings import Decision
from gridhall.study.sites import Site, delayed
from gridhall.study.unpriced import cache_key, unpriced

LABELS = {"name": "", "lat": 0, "lon": 0, "notes": ()}


@cached(1024)
def _one_for(key: Hashable) -> object:
    """It is quicker to hash."""
    return object()


def is_barred(study: Study, site: Site) -> bool:
    """Forbidden, or passed over by a pin on another site."""
    return Decision(site=site.name) in study.forbids or any(pin.site != site.name for pin in study.pins)


def installed_load(hall: ListedHall) -> Load:
    return total_load(Load(rack.rated_kw, rack.rated_kw * rack.liquid_share) for rack in hall.installed)


@dataclass(frozen=True)
class Connection:
    """All that the model reads of a feed step."""

    total_kw: float
    ready: int
    contracted_kw: float  # where anything is billed on it


@dataclass(frozen=True, eq=False)
class SiteData:
    study: Study
    site: Site
    cuts: frozenset[int] = frozenset()  # further months in which a period starts
    versions: tuple["SiteData", ...] = ()  # in each of the study's scenarios
    order_months: frozenset[int] = frozenset()  # further months for which a feed step may best be ordered
    tenancy: Tenancy | None = None  # where it is one cluster's part of a site
    _prices: dict[bytes, tuple[Prices, ...]] = field(default_factory=dict, init=False, repr=False)

    @property
    def scenarios(self) -> tuple["SiteData", ...]:
        return self.versions or (self,)

    @cached_property
    def joint_scenarios(self) -> tuple["SiteData", ...]:
        starts = self.order_months | {period.start for one in (self, *self.versions) for period in one.periods}
        return tuple(SiteData(one.study, one.site, starts) for one in self.versions) or (self,)

    @cached_property
    def ground(self) -> object:
        """The same object for all sites on which a design gets the same buildings, whatever their prices and feeds."""
        study, site, tenancy = self.study, self.site, self.tenancy
        is_placed = (site.gate_lat, site.utility_lat) != (None, None)  # these count from the site's own place
        labels = {} if is_placed or self._own((*study.pins, *study.forbids)) else LABELS
        timing = dict.fromkeys(("demand", "late", "economics", "choices", "campuses", "regions", "commitments"))
        bare = unpriced(study, site.model_copy(update={"feeds": (), **labels}))
        bare = bare.model_copy(update=timing | {"power": study.power.model_copy(update={"survive": None})})
        ready = tuple(ready_month(study, site, hall) for hall in (None, *site.halls))
        shared = tenancy and (tenancy.cluster, tenancy.listed_halls, tenancy.district, tenancy.engines)
        return _one_for((cache_key(bare), ready, shared))

    @cached_property
    def periods(self) -> tuple[Period, ...]:
        return site_periods(self.study, self.site, self.cuts)

    @cached_property
    def present_months(self) -> float:
        return sum(period.present_months for period in self.periods)

    @cached_property
    def ownerships(self) -> Ownerships:
        if self.tenancy:
            return self.tenancy.ownerships
        starts = tuple(period.start for period in self.periods)
        usable = sum(start < (self.first_ready or 0) for start in starts[:-1])
        return ownerships(Same(self.study), Tenure.of(self.site), starts, usable)

    @cached_property
    def fixed_usd(self) -> float:
        """The present value of what is paid whatever is built, and whenever: the land, and terms by date."""
        study, land_usd = self.study, self.present_months * self.ownerships.from_the_start.monthly_usd(self.land)
        if not (self.site.terms or study.commitments):
            return land_usd
        factors, idle_usd = discount_factors(study, study.start, study.end_month), early_idle_usd(study, self.site)
        return land_usd + float(fixed_terms_usd(study, self.site) @ factors + idle_usd @ factors[: len(idle_usd)])

    @property
    def layout_share(self) -> float:
        """The present value of each dollar that a layout adds to the least price of its cables."""
        return self.present_months * self.ownerships.from_the_start.share["cabling"]

    @cached_property
    def idle_charges(self) -> list[dict[str, tuple[float, float]]]:
        return [idle_charges(self.study, self.site, period.start) for period in self.periods]

    @cached_property
    def gas_from(self) -> float:
        """The first month in which any gas engine can run."""
        limits = (limit for limit in order_limits(self.study, self.site) if limit.what == "gas" and not limit.most)
        return max((limit.before for limit in limits), default=-math.inf)

    @cached_property
    def energy(self) -> EnergyPrices:
        return energy_prices(self.study, self.site)

    def prices(self, grid: GridRates) -> tuple[Prices, ...]:
        """By period."""
        if (key := b"".join(rates.tobytes() for rates in vars(grid).values())) not in self._prices:
            prices = period_prices(Deal(self.study, self.with_all_halls, grid), self.periods)
            self._prices[key] = tenants_prices(prices, self.tenancy.prices) if self.tenancy else prices
        return self._prices[key]

    @cached_property
    def land(self) -> Purchase:
        return Purchase(
            (Line("land", "the whole parcel", self.site.land_ha, "ha", self.site.land_usd_per_ha, "study"),)
        )

    @cached_property
    def fibre(self) -> Purchase:
        building = self.study.catalog.buildings[STANDARD]
        return priced(
            "connection", "fibre to the nearest route", self.site.fibre_km, "km", building, "fibre_usd_per_km"
        )

    @cached_property
    def installed(self) -> Load:
        return total_load(installed_load(hall) for hall in self.site.halls)

    @cached_property
    def installed_by_hall(self) -> dict[str, Load]:
        return {
            hall.name: installed_load(hall)
            for hall in sorted(self.site.halls, key=attrgetter("name"))
            if hall.installed
        }

    @cached_property
    def feeds(self) -> tuple[Feed, ...]:
        """By name, as the halls are, so that the order of a table's rows cannot settle a tie. Ready is commissioned."""
        barred, months = {forbid.feed for forbid in self._own(self.study.forbids)}, commissioning_months(self.study)
        feeds = (delayed(self.site, months) if months else self.site).feeds
        return tuple(sorted((feed for feed in feeds if feed.name not in barred), key=attrgetter("name")))

    def connections(self, feed: Feed, most_kw: float = math.inf) -> tuple[Connection, ...]:
        """Power that comes before it is wanted, or beyond what a plan could draw, makes no difference."""
        is_billed = feed.min_billed_share or any(term.per == "contracted-kw-month" for term in self.site.terms)
        return tuple(
            Connection(
                min(step_kw(feed, number), most_kw),
                step.ready if self.study.schedule else max(step.ready, self.study.first_month),
                contracted_kw(feed, number) if is_billed else 0,
            )
            for number, step in enumerate(feed.steps, 1)
        )

    @cached_property
    def pinned_feeds(self) -> list[str]:
        return sorted({pin.feed for pin in self._own(self.study.pins) if pin.feed})

    @cached_property
    def pinned_halls(self) -> list[str]:
        return sorted({pin.hall for pin in self._own(self.study.pins) if pin.hall})

    @cached_property
    def barred_halls(self) -> set[str]:
        return {forbid.hall for forbid in self._own(self.study.forbids) if forbid.hall and forbid.x_m is None}

    @cached_property
    def listed_halls(self) -> tuple[ListedHall, ...]:
        allowed = (hall for hall in self.site.halls if hall.name not in self.barred_halls)
        return tuple(sorted(allowed, key=attrgetter("name")))

    @cached_property
    def first_ready(self) -> int | None:
        """The first month in which any hall can take load."""
        halls = [*self.listed_halls, *([None] if self.site.build_halls else [])]
        return min((ready_month(self.study, self.site, hall) for hall in halls), default=None)

    @cached_property
    def with_all_halls(self) -> Site:
        """Those of the other clusters too."""
        return self.site.model_copy(update={"halls": self.tenancy.listed_halls}) if self.tenancy else self.site

    @property
    def cluster_prefix(self) -> str:
        return name_prefix(self.tenancy.cluster) if self.tenancy else ""

    def new_name(self, name: str) -> str:
        """A new building's, kept apart from the names of listed halls."""
        name = self.cluster_prefix + name
        while any(hall.name == name for hall in self.with_all_halls.halls):
            name = f"New-{name}"
        return name

    def points(self, decisions: Sequence[Decision], hall: str) -> tuple[Point, ...]:
        places = ((one.x_m, one.y_m) for one in self._own(decisions) if one.hall == hall)
        return tuple((x_m, y_m) for x_m, y_m in places if x_m is not None and y_m is not None)

    def hub_point(self, hall: str) -> Point | None:
        """Where the planner wants a hall's hub, in its frame. Any name but a listed hall's is a new hall's."""
        fixed = next((listed for listed in self.site.halls if listed.name == hall), self.study.hall)
        return None if fixed.hub_x_m is None or fixed.hub_y_m is None else (fixed.hub_x_m, fixed.hub_y_m)

    def _own(self, decisions: Sequence[Decision]) -> list[Decision]:
        return [decision for decision in decisions if decision.site == self.site.name]
