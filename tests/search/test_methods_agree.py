"""staged, whole and plain enumeration give one cost on seeded random studies."""

import math
import os

import pytest

from gridhall.design.floors import FloorBook
from gridhall.search.screening import bounds, family_bound_usd
from tests.support.brute_force import option_costs_usd
from tests.support.searches import phased_usd, planned
from tests.support.studies import (
    NO_SHARED_SPINES,
    ROOMS,
    SMALL_PODS,
    SMALL_SWITCH,
    TWO_STEPS,
    make_hall,
    make_site,
    random_study,
    small_study,
    with_deals,
)
from tests.support.top_of_rack import warm_study

# What each seed of the usual run is there for, by its most racks: a second pod brings twenty times the options.
# GRIDHALL_SEEDS=200 runs seeds 0 to 199 instead.
COVERS = {
    (2, 2): {"rented", "listed", "installed", "pins"},
    (9, 6): {"infeasible"},
    (10, 2): {"rented", "smoothing", "oversubscribed"},
    (21, 2): {"gas", "carbon cap", "availability"},
    (27, 2): {"listed", "planes"},
    (31, 2): {"rented", "job", "carbon cap"},
    (37, 2): {"listed", "installed", "racks"},
    (43, 2): {"pins", "forbids", "smoothing"},
    (56, 6): {"rented", "halls", "pins", "planes"},
    (62, 6): {"halls", "gas", "job"},
}
QUICK = {(2, 2), (9, 6)}
SEEDS = [(seed, 2 + seed % 3) for seed in range(int(os.environ.get("GRIDHALL_SEEDS", "0")))] or COVERS

ONE_ROOM = {"build_halls": False, "halls": [make_hall("A", 14, 8)]}
TWO_ROOMS = {"build_halls": False, "halls": ROOMS}
ANY_POD = SMALL_PODS | {"racks": {"gb300-nvl72": {"min_pod_racks": 1, "max_pod_racks": 3}}}
FABRIC_CHOICES = {
    "larger pod": lambda: small_study(3, ONE_ROOM, equipment=ANY_POD),
    "last pod": lambda: small_study(3, ONE_ROOM),
    "oversubscribed": lambda: small_study(3, ONE_ROOM, fabric={"max_oversubscription": 2.5}),
    "top of rack": lambda: warm_study(gpus=96, sites=[make_site(**ONE_ROOM)]),
    "shared spines": lambda: small_study(4, TWO_ROOMS),
    "core in a hall": lambda: small_study(4, TWO_ROOMS, fabric=NO_SHARED_SPINES),
    "half core": lambda: small_study(
        4, {"build_halls": False, "halls": [make_hall("A", 24, 14)]}, equipment=SMALL_SWITCH, demand=TWO_STEPS
    ),
}


ONE_POD_A_HALL = {"max_it_mw": 0.55}
NO_FEED = {"onsite_gas_mw": None, "feeds": []}
FREE_GAS = {"land_ha": 4, "onsite_gas_mw": None, "gas_usd_per_mmbtu": 0, "energy_usd_per_mwh": 300}
OLD = {"name": "old", "x_m": 0.5, "y_m": 0.8, "rated_kw": 150}
# The site's own rules. In each, the limit or the further pad changes the best plan.
SITE_CHOICES = {
    "halls": lambda: small_study(4, {"land_ha": 3}, hall=ONE_POD_A_HALL | {"length_m": None, "width_m": None}),
    "battery pad": lambda: small_study(2, NO_FEED | {"land_ha": 4, "max_ramp_mw_per_min": 0.01}),
    # The credit for the grid energy that gas spares outweighs the cost that grows with use.
    "gas for installed racks": lambda: small_study(
        2, FREE_GAS | {"build_halls": False, "halls": [make_hall("A", 14, 8, installed=[OLD])]}
    ),
    "noise": lambda: small_study(
        2,
        sites=[make_site("Alder", 4, energy_usd_per_mwh=90, max_noise_dba=60), make_site("Birch", 2, max_noise_dba=50)],
    ),
    "reserved": lambda: small_study(
        2, sites=[make_site("Alder", 4, energy_usd_per_mwh=90, reserved_ha=1), make_site("Birch", 2, reserved_ha=1)]
    ),
}


def features(plan):
    if not plan.tables:
        return {"infeasible"}
    study, campus, tables = plan.study, plan.campus, plan.tables
    racks = tables["racks"]
    pod_racks, core = racks[racks.kind == "compute"].pod.value_counts(), racks[racks.kind == "core"]
    found = {
        "larger pod": pod_racks.max() > 2,
        "last pod": pod_racks.nunique() > 1,
        "top of rack": "leaf" not in set(racks.kind),
        "shared spines": campus.halls > 1 and core.empty,
        "core in a hall": set(core.hall) & set(racks[racks.kind == "compute"].hall),
        "half core": core.live.nunique() > 1,
        "rented": tables["schedule"].rented_gpus.any(),
        "halls": campus.halls > 1,
        "listed": "listed" in set(tables["halls"].kind),
        "installed": "installed" in set(tables["racks"].kind),
        "gas": campus.generation_mw,
        "smoothing": campus.battery_mw or campus.power_floor,
        "oversubscribed": campus.fabric.oversubscription > 1,
        "planes": campus.fabric.planes > 1,
        "racks": len(study.choices.racks) > 1,
        "carbon cap": study.carbon.max_tonnes_per_year,
        "availability": study.power.min_availability,
        "job": study.job,
        "pins": study.pins,
        "forbids": study.forbids,
        "noise": campus.site == "Alder" and plan.site.max_noise_dba,
        "reserved": campus.site == "Alder" and plan.site.reserved_ha,
        "gas for installed racks": campus.generation_mw and "installed" in set(racks.kind),
        "battery pad": "battery" in set(tables["land"].use),
    }
    return {name for name, present in found.items() if present}


def agreed(study):
    """The plan, once both methods have matched enumeration."""
    costs_usd = dict(option_costs_usd(study))
    cheapest_usd = min(costs_usd.values(), default=math.inf)
    for method in ("staged", "whole"):
        plan = planned(study, method, gap=0)
        summary = plan.summary
        if cheapest_usd == math.inf:
            assert summary.status == "infeasible"
            assert [verdict.site for verdict in summary.ruled_out if verdict.faults] == [
                site.name for site in study.sites
            ]
        else:
            assert (summary.status, summary.check.faults) == ("optimal", ())
            assert summary.pv_cost_usd == pytest.approx(cheapest_usd, abs=5)
            assert summary.pv_bound_usd <= cheapest_usd + 0.5
    for bound in (family_bound_usd, *bounds(FloorBook())):
        assert all(bound(option) <= usd for option, usd in costs_usd.items())
    assert all(phased_usd(option) <= usd + 0.5 for option, usd in costs_usd.items() if usd < math.inf)
    return plan


@pytest.mark.parametrize(
    "drawn", [pytest.param(one, marks=[] if one in QUICK else pytest.mark.slow) for one in SEEDS], ids=str
)
def test_both_methods_match_enumeration(drawn):
    assert features(agreed(random_study(*drawn))) >= COVERS.get(drawn, set())


@pytest.mark.slow
@pytest.mark.parametrize("drawn", SEEDS if "GRIDHALL_SEEDS" in os.environ else [(2, 2), (21, 2), (56, 4)], ids=str)
def test_they_do_so_under_contracts_taxes_and_terms(drawn):
    study = with_deals(random_study(*drawn), drawn[0])
    assert agreed(study).summary.status in ("optimal", "infeasible")


@pytest.mark.slow
@pytest.mark.parametrize("choice", FABRIC_CHOICES)
def test_they_do_so_where_the_best_plan_makes_each_choice_of_fabric(choice):
    assert choice in features(agreed(FABRIC_CHOICES[choice]()))


@pytest.mark.slow
@pytest.mark.parametrize("choice", SITE_CHOICES)
def test_they_do_so_under_each_rule_of_the_site(choice):
    assert choice in features(agreed(SITE_CHOICES[choice]()))
