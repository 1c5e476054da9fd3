"""The dynamic programme that phases halls: its bound is true, and close."""

import math

import pytest

from gridhall.design.floors import FloorBook
from gridhall.design.least_noise import least_noise_dba
from gridhall.search import screening
from gridhall.search.phasing import search as phasing
from gridhall.search.tree import SiteTree
from tests.support.brute_force import option_costs_usd
from tests.support.searches import phased_usd, planned, searched
from tests.support.studies import make_feed, make_site, ramp, small_study

MONTHS = ("2030-01", "2030-04", "2030-09", "2031-02", "2031-08")
GROWING = {
    "demand": [{"total_gpus": 72 * racks, "by": by} for racks, by in enumerate(MONTHS, 1)],
    "late": {"rent_usd_per_gpu_hour": 6, "latest": "2032-01"},
    "hall": {"max_it_mw": 0.75},
}
SUPPLIES = {
    "ample": {},
    "short of power": {"feeds": [ramp((0.5, "2030-02", 1e5), (0.9, "2030-11", 1e5), (2, "2031-10", 1e5))]},
    "on gas": {"feeds": [], "onsite_gas_mw": 1.9, "land_ha": 6},
}


def enumerated(site=None):
    return {one: usd for one, usd in option_costs_usd(small_study(5, site, **GROWING)) if usd < math.inf}


@pytest.mark.parametrize("name", SUPPLIES)
def test_it_is_just_below_enumeration_on_a_campus_that_grows(name):
    costs_usd = enumerated(SUPPLIES[name])
    assert costs_usd
    for option, usd in costs_usd.items():
        assert 0.98 * usd <= phased_usd(option) <= usd


def test_halls_that_stay_raise_the_screening_bound_and_keep_it_true(monkeypatch):
    alone_usd = list(map(screening.screening_bound_usd, enumerated()))
    monkeypatch.setattr(screening, "FEW_PERIODS", 1)
    costs_usd = enumerated()  # new options, whose bounds are not kept
    assert any(screening.screening_bound_usd(one) > usd + 1 for one, usd in zip(costs_usd, alone_usd, strict=True))
    assert all(bound(one) <= usd for one, usd in costs_usd.items() for bound in screening.bounds(FloorBook()))


@pytest.mark.parametrize("limit", ["MOST_WORK", "MOST_PLACED"])
def test_the_model_takes_over_where_it_gives_up(monkeypatch, limit):
    study = small_study(5, **GROWING)
    phased = searched(study, gap=1e-7)
    monkeypatch.setattr(phasing, limit, 0)
    modelled = searched(study, gap=1e-7)
    assert modelled.is_settled and modelled.best_usd == pytest.approx(phased.best_usd, abs=5)


def test_a_site_that_another_beats_is_not_opened_unless_its_reasons_are_wanted(monkeypatch):
    def sites(land_ha):
        offers = {"Alder": (30, "2028-01", 50), "Birch": (30, "2031-01", 50), "Cedar": (30, "2028-01", 51)}
        return [
            make_site(name, land_ha, feeds=[make_feed(mw=mw, ready=ready)], energy_usd_per_mwh=usd)
            for name, (mw, ready, usd) in offers.items()
        ]

    late = {"rent_usd_per_gpu_hour": 0.1, "latest": "2032-01"}  # so cheap that Birch's date costs nothing
    opened, steps = set(), SiteTree._family_steps

    def watched(tree, *arguments):
        opened.update(tree.names)
        yield from steps(tree, *arguments)

    monkeypatch.setattr(SiteTree, "_family_steps", watched)
    search = searched(small_study(2, sites=sites(4), late=late))
    assert search.best.sites == "Alder" and "Alder" in opened and "Birch" not in opened
    verdicts = planned(small_study(2, sites=sites(0.2), late=late)).summary.ruled_out
    assert [(one.site, one.faults[0].rule) for one in verdicts] == [
        (name, "land") for name in ("Alder", "Birch", "Cedar")
    ]


def test_no_plan_is_quieter_than_the_quick_proof_says():
    search = searched(small_study(6, {"max_noise_dba": 99}))
    made_dba, least_dba = planned(search.study).campus.noise_dba, least_noise_dba(search.best.first.option)
    assert made_dba - 8 < least_dba < made_dba
    quiet = searched(small_study(6, {"max_noise_dba": least_dba - 1}))
    assert (quiet.bound_usd, quiet.counts["campus_solves"]) == (math.inf, 0)
