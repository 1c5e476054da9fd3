"""Work that searches have in common. Remembering it changes no result: a search takes the same path either way.

Nothing here but `site_costs_usd` depends on a site's prices, so a changed price reuses every design and floor.
"""

from collections import deque
from collections.abc import Callable

from gridhall.design.equipment import Equipment
from gridhall.design.family import Family
from gridhall.design.floors import Surveys
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.geometry.floor.prices import Floor, Layout
from gridhall.study.schema import Study
from gridhall.study.series import Weather

MOST_EQUIPMENT_SETS = 8
MOST_FLOORS = 500
MOST_CLUSTERS = 4  # sets of equipment times demands. At 100,000 GPUs, each leaves about 100 MB behind
MOST_WEATHERS = 64
MOST_SITE_COSTS = 20_000


class Memory:
    def __init__(self) -> None:
        self.surveys: Surveys = {}
        self.layouts: dict[tuple[Floor, int], Layout | None] = {}
        self.site_costs_usd: dict[tuple[bytes, float], float] = {}  # by the digest of a one-site study, and the gap
        self._equipment: deque[Equipment] = deque(maxlen=MOST_EQUIPMENT_SETS)
        self._weathers: deque[Weather] = deque(maxlen=MOST_WEATHERS)
        self._clusters: set[tuple[Equipment, int]] = set()

    def familiar(self, study: Study) -> Study:
        """An equal study, made of parts that earlier ones had. Those are too slow to hash, so caches go by identity."""
        needs = self.equipment(study).needs
        weather = {name: self._weather(year) for name, year in study.weather.items()}
        return study.model_copy(update={"catalog": needs.catalog, "trace": needs.trace, "weather": weather})

    def _weather(self, year: Weather) -> Weather:
        if year not in self._weathers:
            self._weathers.appendleft(year)
        return self._weathers[self._weathers.index(year)]

    def is_too_full_for(self, study: Study) -> bool:
        """Only a new cluster asks for a fresh start, since little that is kept would serve it."""
        cluster = self.equipment(study), study.demand[-1].total_gpus
        return cluster not in self._clusters and len(self._clusters) >= MOST_CLUSTERS

    def equipment(self, study: Study) -> Equipment:
        needs = study.requirements()
        if not (known := next((one for one in self._equipment if one.needs == needs), None)):
            catalog = next(
                (one.needs.catalog for one in self._equipment if one.needs.catalog == needs.catalog), needs.catalog
            )
            self._equipment.appendleft(
                known := Equipment(needs.model_copy(update={"catalog": catalog}), self._equipment)
            )
        return known

    def families(self, study: Study, tick: Callable[[], None] = lambda: None) -> list[Family | Unbuildable]:
        equipment, gpus = self.equipment(study), study.demand[-1].total_gpus
        self._clusters.add((equipment, gpus))
        return equipment.families(gpus, tick)

    def trim(self) -> None:
        """Keeps a long batch from filling the machine."""
        limits = (self.surveys, MOST_FLOORS), (self.layouts, MOST_FLOORS), (self.site_costs_usd, MOST_SITE_COSTS)
        for known, most in limits:
            for key in list(known)[:-most]:
                del known[key]  # type: ignore[arg-type]
