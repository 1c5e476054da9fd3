"""Solves the siting model, and states a study's rules in its terms."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

from gridhall.engineering.fabric.long_haul import LINK_ASSET, link, reach
from gridhall.engineering.money.finance import annuity_share, present_months
from gridhall.model.decisions import whole
from gridhall.model.siting import Pair, Siting, Size, build_siting
from gridhall.model.state import USD_PER_UNIT
from gridhall.search.highs import BRANCHING, minimise
from gridhall.search.watch import Watch
from gridhall.study.campus_studies import Share, regional_demand
from gridhall.study.months import HOURS_PER_MONTH
from gridhall.study.schema import Study


@dataclass(frozen=True)
class Sited:
    """The siting model's answer. Without one, `shares` is empty."""

    usd: float
    bound_usd: float  # infinite with a proof that there is none
    shares: dict[str, Share] = field(default_factory=dict)
    served_gpus: dict[tuple[str, str, int], float] = field(default_factory=dict)  # by region, site and step
    is_whole: bool = True  # false where the shares had to be rounded


def solve_siting(siting: Siting, watch: Watch, gap: float) -> Sited:
    if not siting.sizes:
        return Sited(math.inf, math.inf)
    model = build_siting(siting)
    outcome = minimise(model, watch, gap, tuning=BRANCHING)
    if math.isinf(outcome.cost):
        return Sited(math.inf, outcome.bound * USD_PER_UNIT)
    sites = [site for site in siting.sites if whole(model.opened[site])]
    shares = {site: tuple(whole(model.carried[site, step]) for step in siting.steps) for site in sites}
    served = {key: gpus for key, variable in model.served.items() if (gpus := round(variable.value or 0, 3)) > 0}
    is_whole = all(abs(gpus.value - whole(gpus)) < 1e-4 for gpus in model.carried.values())
    return Sited(outcome.cost * USD_PER_UNIT, outcome.bound * USD_PER_UNIT, shares, served, is_whole)


def link_monthly_share(study: Study) -> float:
    """Of a link's price. It is charged from the first demand date, like all cabling."""
    asset = study.catalog.assets[LINK_ASSET]
    return annuity_share(study.economics.discount_rate, asset.life_years) + asset.maintenance_share / 12


def step_hours(study: Study) -> list[float]:
    """For each demand step, the present value of one dollar an hour until the next."""
    edges = [*(step.by for step in study.demand), study.end_month]
    return [HOURS_PER_MONTH * present_months(study, first, end) for first, end in pairwise(edges)]


class Network:
    """A study's rules on campuses, with the prices of its links and of serving its regions."""

    def __init__(self, study: Study, watch: Watch, counts: Counter[str]) -> None:
        self.study, self.watch, self._counts = study, watch, counts
        self.sites = {site.name: site for site in study.sites}
        self._link_pv_share = link_monthly_share(study) * present_months(study, study.first_month, study.end_month)
        hours, campuses = step_hours(study), study.campuses
        reaches = {(one.name, site.name): reach(study, site, one) for one in study.regions for site in study.sites}
        self.rules = Siting(
            demand_gpus=tuple(step.total_gpus for step in study.demand),
            sizes=(),
            most_campuses=campuses.most,
            least_gpus=campuses.least_gpus,
            most_gpus=campuses.most_gpus(study.demand[-1].total_gpus),
            pinned=list(dict.fromkeys(pin.site for pin in study.pins)),
            regions=regional_demand(study),
            serve_usd_per_gpu={
                pair: tuple(way.usd_per_gpu_hour * each for each in hours)
                for pair, way in reaches.items()
                if way.allowed
            },
        )

    def serves(self, site: str) -> bool:
        """Whether any region is within the site's reach, where there are regions."""
        return not self.rules.regions or any((one, site) in self.rules.serve_usd_per_gpu for one in self.rules.regions)

    def link_usd(self, pair: Pair) -> float:
        return link(self.study, self.sites[pair[0]], self.sites[pair[1]]).capex_usd * self._link_pv_share

    def nearest_usd(self, sites: Sequence[str]) -> dict[str, float]:
        """Each site's cheapest link to another of them."""
        return {one: min((self.link_usd((one, other)) for other in sites if other != one), default=0) for one in sites}

    def shared_usd(self, sited: Sited) -> float:
        """Links and serving."""
        rates = self.rules.serve_usd_per_gpu
        serving_usd = sum(rates[region, site][step] * gpus for (region, site, step), gpus in sited.served_gpus.items())
        return serving_usd + sum(map(self.link_usd, combinations(sited.shares, 2)))

    def solve(self, sizes: Sequence[Size], gap: float, rules: Siting | None = None, linked: bool = True) -> Sited:
        siting = replace(rules or self.rules, sizes=sizes)
        pairs = combinations(sorted(siting.sites), 2) if linked and siting.most_campuses > 1 else ()
        self._counts["siting_solves"] += 1
        return solve_siting(replace(siting, link_usd={pair: self.link_usd(pair) for pair in pairs}), self.watch, gap)


@dataclass
class SplitChoice:
    network: Network
    sited: Sited
    bounds_usd: list[float] = field(default_factory=list)  # of each campus, for its site and share
