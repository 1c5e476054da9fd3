"""A site with one lineup of racks: each cluster as a study of its own, on the campus's periods."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product

from gridhall.design.cluster import rack_worth
from gridhall.design.periods import site_periods
from gridhall.design.sites import SiteData
from gridhall.design.tenancy import Tenancy
from gridhall.engineering.rounding import ceil_div
from gridhall.plan.clusters import CLUSTER_NAMES, cluster_site, cluster_study, name_prefix
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.lineups import Generation, Lineup, added_gpus
from gridhall.study.schema import Study
from gridhall.study.settings import Decision
from gridhall.study.sites import Site

MOST_HALL_SHARINGS = 32  # with more, listed halls go to the clusters in the order in which they are ready
BY_USE = ("mwh", "kw-month")  # the terms that a cluster pays for itself


@dataclass(frozen=True, eq=False)
class SharedSite:
    campus: SiteData
    tenants: tuple[SiteData, ...]


def tenant_study(study: Study, generation: Generation) -> Study:
    """With no promise on supply, which is the campus's to keep."""
    power = study.power.model_copy(update={"survive": "none", "min_availability": 0})
    carbon = study.carbon.model_copy(update={"max_tonnes_per_year": None})
    return cluster_study(study, *generation).model_copy(update={"power": power, "carbon": carbon})


def compute_kw(study: Study, generation: Generation) -> float:
    gpus = sum(added_gpus(study)[step] for step in generation.steps)
    return ceil_div(gpus, rack_worth(study, generation.rack)) * study.catalog.racks[generation.rack].rated_kw


def shared_sites(study: Study, site: Site, lineup: Lineup) -> Iterator[SharedSite]:
    """One for each way to share out the listed halls."""
    rated_kw = [compute_kw(study, generation) for generation in lineup]
    for owners in _hall_sharings(site, len(lineup)):
        studies = []
        for number, generation in enumerate(lineup):
            halls = [hall for hall, owner in owners.items() if owner == number]
            own = _tenant_site(study, cluster_site(site, halls, rated_kw[number] / sum(rated_kw)))
            studies.append(_with_own_decisions(tenant_study(study, generation), own, owners, number))
        each = [(study, site), *((one, one.sites[0]) for one in studies)]
        starts = frozenset(period.start for one in each for period in site_periods(*one))
        campus = SiteData(study, site, starts)
        tenancies = (Tenancy(name, campus.ownerships, site.halls) for name in CLUSTER_NAMES)
        tenants = (
            SiteData(one, one.sites[0], starts, tenancy=own) for one, own in zip(studies, tenancies, strict=False)
        )
        yield SharedSite(campus, tuple(tenants))


def with_tenancy(tenant: SiteData, **changes: object) -> SiteData:
    assert tenant.tenancy, "only a cluster of several has one"
    return replace(tenant, tenancy=replace(tenant.tenancy, **changes))  # type: ignore[arg-type]


def _hall_sharings(site: Site, clusters: int) -> Iterator[dict[str, int]]:
    names = [hall.name for hall in sorted(site.halls, key=lambda hall: (hall.ready or 0, hall.name))]
    every = product(range(clusters), repeat=len(names))
    if clusters ** len(names) > MOST_HALL_SHARINGS:
        every = combinations_with_replacement(range(clusters), len(names))  # type: ignore[assignment]
    for owners in every:
        if site.build_halls or len(set(owners)) == clusters:
            yield dict(zip(names, owners, strict=True))


def _tenant_site(study: Study, site: Site) -> Site:
    """Land, fibre and the contract are the campus's, and power is always there."""
    always = FeedStep.model_construct(total_mw=None, ready=study.start - 12 * 100)
    changes = {
        "feeds": (Feed(name="campus", outages_per_year=0, steps=(always,)),),
        "terms": tuple(term for term in site.terms if term.per in BY_USE),
        **dict.fromkeys(("land_usd_per_ha", "fibre_km", "onsite_gas_mw"), 0),
    }
    return site.model_copy(update=changes)


def _with_own_decisions(study: Study, site: Site, owners: dict[str, int], number: int) -> Study:
    def is_own(decision: Decision) -> bool:
        if decision.site != site.name or decision.hall is None:
            return False
        named = (
            at for at, name in enumerate(CLUSTER_NAMES) if at and (decision.hall or "").startswith(name_prefix(name))
        )
        return owners.get(decision.hall, next(named, 0)) == number

    changes: dict[str, object] = {key: tuple(filter(is_own, getattr(study, key))) for key in ("pins", "forbids")}
    if study.commitments and (earlier := study.commitments.at(site.name)):
        limits = tuple(limit for limit in earlier.limits if limit.what == "gpus")
        own = earlier.model_copy(update={"orders": (), "limits": limits})
        changes["commitments"] = study.commitments.model_copy(update={"sites": (own,)})
    return study.model_copy(update=changes | {"sites": (site,)})
