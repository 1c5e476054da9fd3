"""Which sites give the model the same coefficients. On a long list many do, and they share one result."""

from collections.abc import Callable, Hashable, Sequence
from operator import le
from typing import NamedTuple

import numpy as np

from gridhall.design.campus import CampusDesign
from gridhall.design.family import Family
from gridhall.design.sites import LABELS, SiteData
from gridhall.engineering.money.tariffs import GridRates
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.study.schema import Study
from gridhall.study.sites import Site, with_steps


class Offer(NamedTuple):
    """Among sites of one kind, more power, sooner power and cheaper energy never make the best plan dearer."""

    kind: Hashable
    supply: tuple[float, ...]  # the less of each, the better. Sites with the same have the same plans
    energy_usd_per_mwh: float

    def is_no_worse_than(self, other: "Offer") -> bool:
        return self.energy_usd_per_mwh <= other.energy_usd_per_mwh and all(map(le, self.supply, other.supply))


class Equivalence:
    def __init__(
        self, study: Study, families: Sequence[Family | Unbuildable], tick: Callable[[], None] = lambda: None
    ) -> None:
        self._study, self._tick = study, tick
        self._families = [family for family in families if isinstance(family, Family)]
        self._decided = {decision.site for decision in (*study.pins, *study.forbids)}
        self._decided |= {own.site for own in (study.commitments.sites if study.commitments else ())}
        self._most_kw: dict[Hashable, float] = {}

    def of(self, site: Site) -> Hashable:
        """Every field counts but a label. A feed step's size and date count by what the model makes of them."""
        study = self._study
        is_placed = (site.gate_lat, site.utility_lat) != (None, None)  # these count from the site's own place
        if len(study.sites) == 1 or site.name in self._decided or is_placed or study.scenarios or study.regions:
            return site
        site_data = SiteData(study, site)
        most_kw = self._most_drawn_kw(site_data)
        return (
            with_steps(site, lambda _: {"ready": 0, "total_mw": 0}).model_copy(update=LABELS),
            tuple(site_data.connections(feed, most_kw) for feed in site_data.feeds),
            # A flat rate stands in for the power contract, which is among the fields.
            site_data.prices(GridRates(*np.ones((4, 12))))[0],
        )

    def offer(self, site: Site) -> Offer:
        carbon, study = self._study.carbon, self._study
        if carbon.max_tonnes_per_year is not None or site.tariff or site.prices or site.energy_escalation:
            return Offer(self.of(site), (), 0)
        unpriced = {} if carbon.usd_per_tonne else {"co2_kg_per_mwh": 0}
        if not isinstance(key := self.of(site.model_copy(update={"energy_usd_per_mwh": 0, **unpriced})), tuple):
            return Offer(site, (), 0)
        fields, feeds, prices = key
        steps = [step for feed in feeds for step in feed]
        waits = tuple(number for step in steps for number in (-step.total_kw, step.ready))
        if study.schedule:  # racks are then installed from a feed's own date
            return Offer(key, (), site.energy_usd_per_mwh)
        return Offer((fields, tuple(step.contracted_kw for step in steps), prices), waits, site.energy_usd_per_mwh)

    def _most_drawn_kw(self, site_data: SiteData) -> float:
        if (key := (site_data.site.weather, site_data.installed)) not in self._most_kw:
            most_kw = 0.0
            for family in self._families:
                self._tick()
                meter = CampusDesign(site_data, family, "none").meter
                most_kw = max(most_kw, meter.peak_kw(family.variants.most_load + site_data.installed))
            self._most_kw[key] = most_kw
        return self._most_kw[key]
