"""Halls that are offered by area alone, and colos."""

import pytest

from tests.support.study_files import FEEDS, SITES, faults, read, said, with_columns

LISTED = {"sites.halls": "halls.csv"}
SHELL = "site,hall,area_m2,max_it_mw,floor_kpa\nBirch,East,2400,12,20\n"
COLO = (
    "site,hall,area_m2,max_it_mw,floor_kpa,service,lease_usd_per_kw_month,max_rack_kw,cooling,redundancy\n"
    "Birch,East,2400,12,20,Colocation,$155,140,Liquid-Dry,n+1\n"
)
ALDER_FEED = FEEDS.replace("Birch,A,30,2028-01\n", "")


def offered(halls, **contents):
    return {"overrides": LISTED, "files": {"halls.csv": halls}} | contents


def test_a_hall_by_area_is_a_rectangle_that_is_marked_as_assumed(tmp_path):
    study = read(tmp_path, **offered(SHELL))
    (hall,) = study.site("Birch").halls
    assert hall.outline.bounds == (0, 0, 60, 40) and hall.outline_is_assumed
    assert len(hall.doors) >= 2 and study.warnings == ()


def test_an_area_may_be_in_square_feet(tmp_path):
    halls = SHELL.replace("area_m2", "Area (sq ft)").replace("2400", '"25,000"')
    assert read(tmp_path, **offered(halls)).site("Birch").halls[0].outline.area == pytest.approx(25_000 * 0.3048**2)


def test_halls_without_a_place_stand_apart(tmp_path):
    east, west = read(tmp_path, **offered(SHELL + "Birch,West,600,3,20\n")).site("Birch").halls
    assert east.footprint.distance(west.footprint) == pytest.approx(30)


def test_their_places_do_not_hang_on_the_order_of_rows(tmp_path):
    header, east = SHELL.strip().splitlines()
    places = []
    for number, rows in enumerate(([east, "Birch,West,600,3,20"], ["Birch,West,600,3,20", east])):
        (folder := tmp_path / str(number)).mkdir()
        halls = read(folder, **offered("\n".join([header, *rows]))).site("Birch").halls
        places.append({hall.name: (hall.x_m, hall.y_m) for hall in halls})
    assert places[0] == places[1]


def test_an_assumed_floor_load_earns_a_warning(tmp_path):
    study = read(tmp_path, **offered(SHELL.replace(",20", ",")))
    assert study.site("Birch").halls[0].floor_kpa == study.hall.floor_kpa
    assert said(study.warnings, "halls.csv row 2", "no floor_kpa")


def test_a_colo_needs_no_feed_land_or_building_figures(tmp_path):
    sites = SITES.replace("-93.4,40", "-93.4,")
    sites = with_columns(sites, land_usd_per_ha=[9000, ""], construction_months=[18, ""], water_m3_per_day=[900, ""])
    study = read(tmp_path, **offered(COLO, sites=sites, feeds=ALDER_FEED))
    colo = study.site("Birch")
    (hall,), (feed,) = colo.halls, colo.feeds
    assert colo.is_colo and not colo.build_halls and not study.site("Alder").is_colo
    assert (hall.max_it_mw, hall.max_rack_kw, hall.cooling, hall.redundancy) == (12, 140, "liquid-dry", "N+1")
    assert (feed.name, feed.steps[0].ready, colo.land_usd_per_ha) == ("landlord", study.start, 0)
    assert colo.parcel.contains(hall.footprint) and study.warnings == ()


@pytest.mark.parametrize(
    ("stated", "instead", "words"),
    [
        (",140,Liquid-Dry,n+1", ",,,", "no max_rack_kw, cooling, redundancy"),
        ("$155", "", "a colo with no rent"),
        ("2400,12", "2400,unlimited", "no max_it_mw"),
        ("Colocation", "", "set service to colo"),
    ],
)
def test_what_a_lease_leaves_open_earns_a_warning(tmp_path, stated, instead, words):
    study = read(tmp_path, **offered(COLO.replace(stated, instead)))
    assert said(study.warnings, "halls.csv row 2", words) and not study.incomplete


@pytest.mark.parametrize(
    ("halls", "words"),
    [
        (COLO.replace("Liquid-Dry", "liquid-dri"), 'did you mean "liquid-dry"'),
        (COLO.replace("Colocation", "hosted"), 'must be "shell" or "colo"'),
        (COLO.replace("2400", "240000"), "at most 100,000"),
        (COLO + "Birch,West,600,3,20,shell,,,,\n", "list them as two sites"),
    ],
)
def test_a_bad_lease_is_refused_at_its_row(tmp_path, halls, words):
    assert said(faults(tmp_path, **offered(halls)), "halls.csv row", words)
