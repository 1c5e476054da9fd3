"""Each demand of the site's rules fails on a solved plan that is spoilt in its way."""

import math

import pandas as pd
import pytest
import shapely
from shapely import affinity, box

from gridhall.checks import tables, verdict
from gridhall.checks.site.drawn import DrawnSite
from gridhall.checks.site.roads import dead_ends
from gridhall.checks.site.works import loudest_dba
from tests.support.edits import both, campus, cells, deleted, plus, rows, site, study, summary, times
from tests.support.odd_sites import lat_lon
from tests.support.plans import good_plan

OWNER = {rule: module for module in (tables, *verdict.CHECKS) for rule in module.RULES}
ROAD, GENERATOR, H1 = "use == 'road'", "name == 'H1-HOUSE1-GEN'", "use == 'building' and name == 'H1'"
CORNER = dict(zip(("lat", "lon"), lat_lon(shapely.Point(200, 200)), strict=True))


def said(plan, rule):
    return [fault.message for fault in OWNER[rule].faults(plan) if fault.rule == rule]


def shape_of(plan, where):
    return shapely.union_all(shapely.from_wkt(plan.tables["land"].query(where, engine="python")["wkt"]))


def redrawn(where, change, source=None):
    """The rows get a changed copy of their own shape, or of other rows'."""

    def edit(plan):
        shape = change(shape_of(plan, source or where))
        return cells("land", where, wkt=shape.wkt, area_m2=shape.area)(plan)

    return edit


def grown(by_m):
    return lambda shape: shape.buffer(by_m, join_style="mitre")


def moved(x_m, y_m=0):
    return lambda shape: affinity.translate(shape, x_m, y_m)


def onto(where, source):
    """Puts machines on rows of land.csv."""

    def edit(plan):
        point = shape_of(plan, source).representative_point()
        return cells("equipment", where, x_m=point.x, y_m=point.y)(plan)

    return edit


def by_way_of(where, source):
    def edit(plan):
        start, *_, end = shapely.from_wkt(plan.tables["land"].query(where)["wkt"].iloc[0]).coords
        line = shapely.LineString([start, shape_of(plan, source).representative_point(), end])
        return cells("land", where, wkt=line.wkt)(plan)

    return edit


def with_spur(length_m):
    """Due north from the northmost corner."""

    def change(road):
        x_m, y_m = max(road.exterior.coords, key=lambda point: point[::-1])
        return road.union(box(x_m - 10, y_m - 5, x_m, y_m + length_m))

    return redrawn(ROAD, change)


def rules(kind, **changes):
    return study(catalog={kind: {"standard": changes}})


def unpaid(item):
    return cells("bom", f"item.str.startswith('{item}')", quantity=times(0.97))


OFFICES, POND, SUBSTATION = "name == 'offices'", "use == 'stormwater'", "use == 'substation'"
SPOILS = [
    ("land", "small", redrawn(POND, moved(400)), "the pond is not inside the parcel's setback"),
    ("land", "small", redrawn(POND, grown(0), SUBSTATION), "the substation overlaps the pond"),
    ("land", "small", redrawn(SUBSTATION, grown(0.1)), "the substation overlaps a road"),
    ("land", "campus", redrawn("use == 'parking'", grown(-20), "use == 'exclusion'"), "parking overlaps an exclusion"),
    ("land", "campus", redrawn("use == 'laydown'", grown(0), H1), "building H1 overlaps the laydown"),
    ("land", "small", redrawn(ROAD, grown(0.1)), "a road leaves the parcel"),
    ("land", "listed", redrawn(ROAD, lambda road: road.union(box(1, 1, 9, 9))), "a road runs through a listed hall"),
    ("land", "listed", redrawn("name == 'existing'", grown(3)), "are not those of the study's listed halls"),
    ("land", "listed", deleted("land", "name == 'existing'"), "are not those of the study's listed halls"),
    ("frontage", "small", deleted("land", H1), "no building 'H1'"),
    ("frontage", "listed", deleted("land", "name == 'East annex'"), "no building 'East annex'"),
    ("frontage", "small", redrawn(H1, grown(-0.1)), "hall H1 is not inside its building"),
    ("frontage", "small", cells("land", H1, live="2030-02"), "ready in 2030-02, after hall H1 opens in 2030-01"),
    ("frontage", "core", deleted("land", "name.str.startswith('CORE gallery')"), "CORE has no room for its gallery"),
    ("frontage", "small", deleted("land", "name.str.contains('electrical')"), "no room for its electrical plant"),
    ("frontage", "small", redrawn("name == 'H1 dock'", moved(100)), "room H1 dock is not inside building H1"),
    ("frontage", "small", redrawn("name == 'H1 dock'", grown(-1), "use == 'hall'"), "H1 overlaps room H1 dock"),
    ("frontage", "small", onto(GENERATOR, SUBSTATION), "H1-HOUSE1-GEN does not stand along a wall"),
    ("frontage", "small", rules("block_rules", max_feeder_m=10), "max_feeder_m is 10"),
    ("frontage", "listed", rules("block_rules", max_feeder_m=10), "m from hall East; max_feeder_m is 10"),
    ("machines", "small", deleted("equipment", "kind == 'ups'"), "-UPS of power.csv has no place"),
    ("machines", "facility", deleted("equipment", "name == 'GAS2'"), "GAS2 of power.csv has no place"),
    ("machines", "small", deleted("equipment", "name == 'H1-liquid-rejector-1'"), "of rejector H1-liquid"),
    ("machines", "small", deleted("equipment", "name == 'H1-air-handler-1'"), "of air-handler H1"),
    ("machines", "small", deleted("equipment", "kind == 'pump'"), "of pump H1-air"),
    ("machines", "small", deleted("equipment", "name == 'LINE1-HV'"), "of hv-bay"),
    ("machines", "small", deleted("equipment", "name == 'MV1'"), "of mv-switchgear"),
    ("machines", "small", cells("swing", "name == 'site battery'", energy_kwh=4001), "needs 2 of site-battery"),
    ("machines", "small", cells("equipment", "kind == 'transformer'", name="TX"), "has TX twice"),
    ("machines", "small", cells("equipment", GENERATOR, live="2030-02"), "from 2030-02, and power.csv from 2030-01"),
    ("machines", "small", cells("equipment", "kind == 'chiller'", live="2030-02"), "by 2030-01 the plan needs"),
    ("machines", "small", cells("land", "use == 'power'", live="2030-02"), "comes before its power yard of H1"),
    ("machines", "small", cells("equipment", GENERATOR, depth_m=plus(-0.03)), "kW the catalogue has"),
    ("machines", "small", cells("equipment", "kind == 'board'", width_m=plus(-0.03)), "A the catalogue has"),
    ("machines", "small", cells("equipment", "kind == 'battery'", width_m=plus(-0.03)), "kWh the catalogue has"),
    ("machines", "small", cells("equipment", GENERATOR, clear_m=1.9), "clear_m = 1.9; the catalogue has 2"),
    ("machines", "small", cells("equipment", GENERATOR, height_m=3), "height_m = 3; the catalogue has 3.6"),
    ("machines", "small", cells("equipment", "kind == 'rejector'", sound_dba=plus(-0.2)), "has sound_dba ="),
    ("machines", "small", cells("equipment", GENERATOR, stands="roof"), "of no kind that may stand there"),
    ("machines", "small", cells("equipment", "kind == 'chiller'", stands="indoors"), "cooled by air"),
    ("machines", "small", onto("kind == 'ups'", "use == 'hall'"), "is in no electrical room of H1"),
    ("machines", "small", onto("stands == 'roof'", OFFICES), "is in no roof of H1"),
    ("machines", "facility", onto("name == 'GAS1'", ROAD), "GAS1, with half its clearance, is in no gas yard"),
    ("clearance", "small", onto("kind == 'generator'", "use == 'power'"), "are 0.00 m apart; they need 2 m"),
    ("clearance", "small", onto(GENERATOR, OFFICES), "is 0.00 m from a wall; it needs 1.5 m"),
    ("clearance", "small", cells("equipment", "name == 'H1-HOUSE1-TX'", kind="site-battery"), "1.20 m from a building"),
    ("clearance", "small", cells("equipment", GENERATOR, kind="site-battery", x_m=156, y_m=0), "from the boundary"),
    ("roads", "small", redrawn("use == 'gate'", grown(0), H1), "the gate is not on the parcel's boundary"),
    ("roads", "small", site(gate_lat=CORNER["lat"], gate_lon=CORNER["lon"]), "from where the study has it"),
    ("roads", "small", redrawn(ROAD, grown(-1.1)), "no road of 7.9 m starts at the gate"),  # 10 m less 2.2
    ("roads", "small", redrawn(ROAD, lambda road: road.union(box(100, 100, 110, 140))), "cut off from the gate"),
    ("roads", "small", rules("site_rules", hose_m=5), "a wall of building H1 is"),
    ("roads", "small", redrawn(SUBSTATION, grown(-1)), "no road reaches the substation"),
    ("roads", "facility", redrawn("use == 'gas'", grown(-1)), "no road reaches the yard gas 1"),
    ("roads", "small", redrawn("name == 'H1 dock'", grown(-1)), "no road reaches H1 dock"),
    ("roads", "small", with_spur(55), "is a dead end of"),
    ("roads", "small", cells("land", ROAD, live="2030-02"), "a road is ready in 2030-02"),
    ("feeders", "facility", deleted("land", "use == 'feeder' and name == 'gas 1'"), "gas 1 has no feeder"),
    ("feeders", "small", redrawn("use == 'feeder'", shapely.reverse), "does not run from the substation"),
    ("feeders", "small", by_way_of("use == 'feeder'", POND), "the feeder of H1 leaves the roads"),
    ("feeders", "small", by_way_of("use == 'feeder'", OFFICES), "the feeder of H1 crosses building offices"),
    ("feeders", "core", by_way_of("use == 'duct'", POND), "leaves the roads"),
    ("feeders", "core", by_way_of("use == 'duct'", OFFICES), "crosses building offices"),
    ("feeders", "small", deleted("land", "use == 'utility'"), "no utility line"),
    ("feeders", "small", by_way_of("use == 'utility'", H1), "the utility line crosses building H1"),
    ("feeders", "small", redrawn(SUBSTATION, grown(-1)), "does not end at the substation"),
    ("feeders", "small", site(utility_lat=CORNER["lat"], utility_lon=CORNER["lon"]), "from where the study has it"),
    ("site-works", "small", redrawn("use == 'fence'", shapely.boundary, H1), "the substation is not inside the fence"),
    ("site-works", "small", redrawn("use == 'fence'", moved(300)), "the fence leaves the parcel"),
    ("site-works", "small", redrawn(POND, lambda pond: affinity.scale(pond, 0.5)), "m2 for the pond"),
    ("site-works", "small", redrawn(OFFICES, grown(-0.1)), "m2 for the offices"),
    ("site-works", "small", deleted("land", "use == 'parking'"), "0 m2 for the parking"),
    ("site-works", "campus", deleted("land", "use == 'laydown'"), "0 m2 for laydown"),
    ("site-works", "small", site(reserved_ha=1), "0 m2 for reserved land; the plan needs 10,000 m2"),
    *(
        ("bill", name, unpaid(item), item)
        for name, items in {
            "small": ("roads", "fence", "stormwater pond", "parking", "offices", "Campus feeder duct", "Copper cable"),
            "core": ("trench with its first duct",),
            "listed": ("annex shell", "Copper cable"),
        }.items()
        for item in items
    ),
    ("bill", "small", rules("block_rules", feeder_rise_m=12), "feeders at their drawn lengths"),
    ("bill", "small", by_way_of("use == 'feeder'", "use == 'gate'"), "feeders at their drawn lengths"),
    ("summary", "small", campus(building_m2=1), "building_m2 = 1;"),
    ("summary", "small", campus(developed_ha=9), "developed_ha = 9;"),
    ("summary", "small", campus(noise_dba=None), "noise_dba = blank;"),
]


@pytest.mark.parametrize(("rule", "name", "edit", "words"), SPOILS, ids=[f"{one[0]}: {one[3]}" for one in SPOILS])
def test_a_spoilt_site_fails_the_rule(rule, name, edit, words):
    messages = said(edit(good_plan(name)), rule)
    assert any(words in message for message in messages), messages


def test_a_short_spur_is_no_fault():
    assert said(with_spur(35)(good_plan()), "roads") == []


def test_an_older_plan_needs_no_roads_but_yards_that_hold_its_plant():
    plan = both(summary(edition=1), deleted("land", "use in ['road', 'gas']"))(good_plan("facility"))
    assert said(plan, "roads") == []
    assert any("the gas yard has 0 m2" in message for message in said(plan, "land"))


def test_only_road_that_leads_nowhere_is_a_dead_end():
    ring = box(0, 0, 100, 100).difference(box(10, 10, 90, 90))
    drive, gate = box(40, -200, 50, 0), shapely.Point(45, -200)
    hook = box(50, -110, 110, -100).union(box(100, -100, 110, -60))  # 55 m to the bend, and 45 m on

    def longest_m(*roads):
        return max(length_m for length_m, _ in dead_ends(shapely.union_all(roads), gate))

    assert longest_m(ring, drive) < 10
    assert longest_m(ring, drive, hook) == pytest.approx(100, abs=10)
    assert longest_m(drive) == pytest.approx(200, abs=10)


def test_noise_adds_up_and_fades_with_distance():
    """Two machines of 100 dBA, 100 m inside a side: 3.01 dB more, 10 log(2 pi 100^2) = 47.98 and 0.2 of air less."""
    plan = good_plan()
    two = rows(
        "equipment", lambda old: pd.concat([old[:1]] * 2).assign(x_m=math.sqrt(1e5) / 2 - 100, y_m=0, sound_dba=100)
    )
    assert loudest_dba(DrawnSite(plan := two(plan))) == pytest.approx(54.83, abs=0.01)
    assert said(site(max_noise_dba=54.9)(plan), "noise") == []
    assert said(site(max_noise_dba=54.6)(plan), "noise") == [
        "the machines make 54.8 dBA at the boundary; max_noise_dba is 54.6"
    ]
