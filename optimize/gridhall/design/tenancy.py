"""What sets one cluster of several apart from a campus of its own."""

from dataclasses import dataclass

from gridhall.engineering.money.ownership import Ownerships
from gridhall.geometry.site.districts import District
from gridhall.study.halls import ListedHall


@dataclass(frozen=True)
class Engines:
    """The gas engines that a campus may come to have."""

    engine_kw: float
    step_kw: float
    most_steps: int
    peak_kw: float  # of the whole campus


@dataclass(frozen=True)
class PowerPrices:
    """By period, what a cluster pays its campus. The campus is credited with the same, so any prices will do."""

    usd_per_kw_month: tuple[float, ...]
    usd_per_open_month: tuple[float, ...]
    most_kw: tuple[float, ...]  # that the other clusters leave


@dataclass(frozen=True, eq=False)
class Tenancy:
    """A cluster takes its land and power from the campus, and is priced and bounded as a study of its own."""

    cluster: str
    ownerships: Ownerships  # the campus's
    listed_halls: tuple[ListedHall, ...]  # of the whole site
    prices: PowerPrices | None = None
    district: District | None = None  # none in a colo, or before the parcel is divided
    engines: Engines | None = None  # they stand in the first cluster's district
