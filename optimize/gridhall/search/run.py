"""One search for every study: certainty is the case of one scenario, and one campus the case of one share."""

import math
from contextlib import suppress

from gridhall.engineering.money.deal import least_lease_usd_per_kw_month
from gridhall.engineering.money.lead_times import racks_per_month
from gridhall.search.clusters.whole import search_whole_clusters
from gridhall.search.screening import assert_bound_held
from gridhall.search.splits.search import SplitSearch
from gridhall.search.staged import search_staged
from gridhall.search.state import Search
from gridhall.search.watch import Stopped
from gridhall.search.whole import search_whole
from gridhall.study.campus_studies import may_split
from gridhall.study.lineups import mixed_lineups
from gridhall.study.schema import Study
from gridhall.study.sites import Site

SEVERAL_CLUSTERS = (
    "one design to a cluster, and one redundancy to a campus",
    "land, listed halls and swing limits shared between clusters by rule",
)


def run(search: Search) -> Search:
    """The search holds its best plan and a true bound at every moment, so the clock may stop it anywhere."""
    splits = SplitSearch(search) if may_split(search.study) else None
    with suppress(Stopped):
        if splits:
            splits.relax()
        if (not splits or splits.allows_one_campus) and search.method == "whole":
            search.bound_usd = min(search_whole(search), search_whole_clusters(search))
        elif not splits or splits.allows_one_campus:
            search_staged(search)
        if splits:
            splits.run()
    if splits:
        splits.conclude()
    assert_bound_held("the search", search.bound_usd, search.best.cost_usd if search.best else math.inf)
    return search


def bound_covers(study: Study) -> tuple[str, ...]:
    """The limits of the family of plans that the bound ranges over. The manual explains each."""
    sized_to_fit = not (study.hall.length_m or study.hall.width_m)
    return (
        *(SEVERAL_CLUSTERS if mixed_lineups(study) else ["one design to a campus"]),
        "pods and hubs lined up on a floor grid",
        "spine groups of one size",
        "plant sized by rule",
        "blocks, roads and shared plant laid out by rule",
        *["up to half as many new halls again as the fewest"] * any(site.build_halls for site in study.sites),
        *["hall sizes from a list"] * (sized_to_fit and any(site.build_halls for site in study.sites)),
        *["purchases and gas decided at the study's dates"] * any(map(_has_moving_prices, study.sites)),
        *["racks going live in batches"] * bool(study.late and racks_per_month(study)),
        *["a dearer hall's rent on its final load"] * any(map(_has_unequal_rents, study.sites)),
        *["the earlier plan's orders and phases"] * bool(study.commitments),
        *["shares of whole racks"] * (study.campuses.most > 1),
    )


def _has_moving_prices(site: Site) -> bool:
    return bool(site.tariff or site.prices or site.energy_escalation or any(term.escalation for term in site.terms))


def _has_unequal_rents(site: Site) -> bool:
    return any(hall.lease_usd_per_kw_month > least_lease_usd_per_kw_month(site) for hall in site.halls)
