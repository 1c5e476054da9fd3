"""The siting MILP: which sites get a campus, of what size, and which regions each serves. Money is in millions."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pyomo.core as pyo

from gridhall.engineering.rounding import ceil_div
from gridhall.model.rules import Term, never_falls, require, total, variables
from gridhall.model.state import USD_PER_UNIT

Pair = tuple[str, str]
BySteps = tuple[float, ...]
MOST_RACKED_STEPS = 3  # the dearest steps count whole racks; more would slow HiGHS for little


@dataclass(frozen=True)
class Rates:
    """What a campus of open size costs for each GPU."""

    usd_per_gpu: BySteps
    least_gpus: float = 0
    surcharges: tuple[tuple[int, float, float], ...] = ()  # a step, a number of GPUs, and dollars for each beyond it


@dataclass(frozen=True, eq=False)
class Size:
    """A campus that a site could take. It carries exactly `gpus` at each demand step, or with `rates` up to that."""

    site: str
    gpus: BySteps
    usd: float
    rates: Rates | None = None


@dataclass(frozen=True)
class Siting:
    demand_gpus: BySteps
    sizes: Sequence[Size]
    most_campuses: int
    least_campuses: int = 1
    least_gpus: float = 0
    most_gpus: float | None = None
    pinned: Collection[str] = ()
    regions: Mapping[str, BySteps] = field(default_factory=dict)  # each one's part of the demand
    serve_usd_per_gpu: Mapping[Pair, BySteps] = field(default_factory=dict)  # by region and site, where in reach
    link_usd: Mapping[Pair, float] = field(default_factory=dict)  # for each two sites, or else empty
    tried: Sequence[Collection[str]] = ()  # sets of sites that may not all be open
    rack_gpus: float | None = None  # campuses of open size pay for whole racks of so many GPUs
    whole_gpus: bool = False  # and carry whole GPUs

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(size.site for size in self.sizes))

    @property
    def steps(self) -> range:
        return range(len(self.demand_gpus))


def build_siting(siting: Siting) -> pyo.ConcreteModel:
    model = pyo.ConcreteModel()
    variables(model, "opened", siting.sites, whole=True, most=1)
    variables(model, "picked", range(len(siting.sizes)), whole=True, most=1)
    variables(model, "carried", [(site, step) for site in siting.sites for step in siting.steps])
    usd = _add_sizes(model, siting)
    _add_limits(model, siting)
    usd += _add_links(model, siting)
    usd += _add_serving(model, siting)
    model.cost = pyo.Objective(expr=usd / USD_PER_UNIT)
    return model


def _add_sizes(model: pyo.ConcreteModel, siting: Siting) -> Term:
    picks, carried, costs = defaultdict(list), defaultdict(list), []
    for number, size in enumerate(siting.sizes):
        picked = model.picked[number]
        picks[size.site].append(picked)
        costs.append(size.usd * picked)
        gpus = [most * picked for most in size.gpus]
        if size.rates:
            gpus = list(variables(model, f"gpus {number}", siting.steps, whole=siting.whole_gpus).values())
            costs.append(_add_open_size(model, number, size, size.rates, gpus))
        for step in siting.steps:
            carried[size.site, step].append(gpus[step])
    for site in siting.sites:
        require(model, "one-size", total(picks[site]) == model.opened[site])
    for key, parts in carried.items():
        require(model, "one-size", total(parts) == model.carried[key])
    for step, gpus_due in enumerate(siting.demand_gpus):
        require(model, "demand", total(model.carried[site, step] for site in siting.sites) == gpus_due)
    return total(costs) + (_add_idle_gpus(model, siting, siting.rack_gpus) if siting.rack_gpus else 0)


def _add_open_size(model: pyo.ConcreteModel, number: int, size: Size, rates: Rates, gpus: Sequence[Term]) -> Term:
    picked = model.picked[number]
    never_falls(model, gpus)
    require(model, "least-size", gpus[-1] >= rates.least_gpus * picked)
    for count, most in zip(gpus, size.gpus, strict=True):
        require(model, "supply", count <= most * picked)
    costs = [usd * count for usd, count in zip(rates.usd_per_gpu, gpus, strict=True)]
    beyond = variables(model, f"beyond {number}", range(len(rates.surcharges)))
    for index, (step, limit_gpus, usd) in enumerate(rates.surcharges):
        require(model, "supply", gpus[step] <= limit_gpus * picked + beyond[index])
        costs.append(usd * beyond[index])
    return total(costs)


def _add_idle_gpus(model: pyo.ConcreteModel, siting: Siting, rack_gpus: float) -> Term:
    """The cost of the GPUs that fill up each campus's last rack."""
    rates = {size.site: size.rates.usd_per_gpu for size in siting.sizes if size.rates}
    steps = sorted(siting.steps, key=lambda step: -sum(usd[step] for usd in rates.values()))[:MOST_RACKED_STEPS]
    racks = variables(model, "racks", [(site, step) for site in rates for step in steps], whole=True)
    idle = {key: rack_gpus * count - model.carried[key] for key, count in racks.items()}
    for gpus in idle.values():
        require(model, "demand", gpus >= 0)
    for step in steps:  # follows from the rows above, and spares HiGHS finding that out
        least = ceil_div(siting.demand_gpus[step], rack_gpus)
        require(model, "demand", total(racks[site, step] for site in rates) >= least)
    return total(rates[site][step] * gpus for (site, step), gpus in idle.items())


def _add_limits(model: pyo.ConcreteModel, siting: Siting) -> None:
    sites, last = siting.sites, siting.steps[-1]
    campuses = total(model.opened.values())
    require(model, "most-campuses", campuses <= siting.most_campuses)
    require(model, "most-campuses", campuses >= siting.least_campuses)
    for site in sites:
        require(model, "least-size", model.carried[site, last] >= siting.least_gpus * model.opened[site])
        if siting.most_gpus is not None:
            require(model, "largest-share", model.carried[site, last] <= siting.most_gpus * model.opened[site])
    for site in siting.pinned:
        require(model, "pins", site in sites and model.opened[site] >= 1)
    for tried in siting.tried:
        require(model, "tried", total(model.opened[site] for site in tried if site in sites) <= len(tried) - 1)


def _add_links(model: pyo.ConcreteModel, siting: Siting) -> Term:
    """Every two campuses are linked. Only the first row is needed; the others tighten the relaxation."""
    if not siting.link_usd:
        return 0
    linked, opened = variables(model, "linked", siting.link_usd), model.opened
    links: dict[str, dict[str, Term]] = {site: {} for site in siting.sites}
    for one, other in siting.link_usd:
        require(model, "links", linked[one, other] >= opened[one] + opened[other] - 1)
        require(model, "links", linked[one, other] <= opened[one])
        require(model, "links", linked[one, other] <= opened[other])
        links[one][other] = links[other][one] = linked[one, other]
    held = {site: max(size.gpus[-1] for size in siting.sizes if size.site == site) for site in links}
    for site, own in links.items():
        require(model, "links", total(own.values()) >= (siting.least_campuses - 1) * opened[site])
        rest_gpus = siting.demand_gpus[-1] * opened[site] - model.carried[site, siting.steps[-1]]
        require(model, "links", total(held[other] * link for other, link in own.items()) >= rest_gpus)
        for region, due in siting.regions.items():
            if due[-1] and (region, site) not in siting.serve_usd_per_gpu:
                serving = (link for other, link in own.items() if (region, other) in siting.serve_usd_per_gpu)
                require(model, "links", total(serving) >= opened[site])
    return total(usd * linked[pair] for pair, usd in siting.link_usd.items())


def _add_serving(model: pyo.ConcreteModel, siting: Siting) -> Term:
    """A region may be served by several campuses. A campus beyond its latency limit has no variable."""
    sites = set(siting.sites)
    keys = [(*pair, step) for pair in siting.serve_usd_per_gpu if pair[1] in sites for step in siting.steps]
    served, of_region, of_site = variables(model, "served", keys), defaultdict(list), defaultdict(list)
    for region, site, step in keys:
        gpus = served[region, site, step]
        of_region[region, step].append(gpus)
        of_site[site, step].append(gpus)
        require(model, "serving", gpus <= siting.regions[region][step] * model.opened[site])
    for step in siting.steps if siting.regions else ():
        for region, due in siting.regions.items():
            require(model, "latency", total(of_region[region, step]) == due[step])
        for site in siting.sites:
            require(model, "serving", total(of_site[site, step]) == model.carried[site, step])
    return total(siting.serve_usd_per_gpu[key[:2]][key[2]] * served[key] for key in keys)
