"""Every rule of the check fails on a solved plan that is spoilt in its way, and has its line in the manual."""

import re
from pathlib import Path

import pytest
from shapely import box

from gridhall.checks import tables, verdict
from gridhall.study.months import month_number
from gridhall.study.settings import Decision, Schedule
from tests.support.edits import both, campus, cells, deleted, listed_hall, plus, rack, site, study, summary, times
from tests.support.plans import STUDIES, good_plan

MANUAL = Path(__file__).parents[2] / "docs/reference/rules.md"
OWNER = {rule: module for module in (tables, *verdict.CHECKS) for rule in module.RULES}
R01, EAST = "H1-P01-R01", "East-P01-R01"
UPLINK, ANY_CABLE = "tier == 'leaf-spine'", "links > 0"


def floor_rules(**changes):
    return study(catalog={"floor": {"standard": changes}})


def decided(key, **decision):
    return study(**{key: (Decision(**{"site": "Birch"} | decision),)})


def under(key, name):
    """A pin or a forbid on the middle of a rack."""

    def edit(plan):
        row = plan.tables["racks"].set_index("rack").loc[name]
        return decided(key, hall=row.hall, x_m=row.x_m, y_m=row.y_m)(plan)

    return edit


def built_on(key, name):
    """A 0.4 m square of the listed hall's drawing on the middle of a rack."""

    def edit(plan):
        row = plan.tables["racks"].set_index("rack").loc[name]
        return listed_hall(**{key: (box(row.x_m - 0.2, row.y_m - 0.2, row.x_m + 0.2, row.y_m + 0.2),)})(plan)

    return edit


def onto(name, other, behind_m=0):
    def edit(plan):
        row = plan.tables["racks"].set_index("rack").loc[other]
        step = {0: (0, 1), 90: (-1, 0), 180: (0, -1), 270: (1, 0)}[round(row.rotation_deg)]
        return rack(name, x_m=row.x_m + behind_m * step[0], y_m=row.y_m + behind_m * step[1])(plan)

    return edit


def tripled_term(stated):
    return stated.pv_terms_usd | {"energy": 3 * stated.pv_terms_usd["energy"]}


# The rule, the plan, its edit, and words that the rule must then say.
SPOILS = [
    ("tables", "small", campus(site="Atlantis"), "'Atlantis', which is no site of the study"),
    ("tables", "small", campus(rack="gb200-nvl72"), "choices.racks are gb300-nvl72"),
    ("tables", "small", summary(campuses=lambda old: old.campuses * 2), "has 2 campuses"),
    ("tables", "small", deleted("plant", "steps > 0"), "plant.csv has no rows"),
    ("tables", "small", cells("power", "element == 'HV'", rating_kw="big"), "rating_kw: 'big' is not a number"),
    ("tables", "small", rack(R01, rated_kw=-135), "rated_kw: '-135.0' is below zero"),
    ("tables", "small", rack(R01, width_m=0), "is not above zero"),
    ("tables", "small", rack(R01, kind="gpu"), "'gpu' is none of compute"),
    ("tables", "small", rack(R01, rack="H1-P01-R02"), "'H1-P01-R02' is no unique name"),
    ("tables", "small", rack(R01, hall="H7"), "'H7' is not in halls.csv"),
    ("tables", "small", rack(R01, site="Alder"), "is not the plan's site"),
    ("tables", "small", deleted("racks", f"rack == '{R01}'"), f"from_rack: '{R01}' is not in racks.csv"),
    ("tables", "small", cells("floor", "feature == 'outline'", wkt="POLYGON ((0 0, 1"), "floor.csv, row 2, wkt"),
    ("tables", "small", cells("floor", "feature == 'tray'", wkt="POINT (1 1)"), "is not a LINESTRING"),
    ("tables", "small", deleted("floor", "feature == 'outline'"), "needs one outline"),
    ("tables", "small", cells("halls", "hall == 'H1'", kind="listed"), "is no hall that the study lists"),
    (
        "tables",
        "campus",
        cells("plant", "plant == 'liquid'", live="2030-01", steps=1, hall="H1"),
        "repeats an earlier row",
    ),
    ("equipment", "small", rack(R01, rated_kw=100), "rated_kw = 100; by the catalogue it is 135"),
    ("equipment", "small", rack(R01, gpus=144), "gpus = 144; by the catalogue it is 72"),
    ("equipment", "small", rack(R01, liquid_kw=135), "it is 121.5"),  # 90% of 135 kW
    ("equipment", "small", rack(R01, mass_kg=1, depth_m=1), "depth_m = 1;"),
    ("equipment", "small", rack("H1-SPINE01", devices=plus(1)), "H1-SPINE01 has rated_kw"),
    ("equipment", "small", rack("H1-SPINE01", model="qm9700"), "it must be q3400"),
    ("equipment", "small", rack("H1-SPINE01", devices=13), "52U of switches"),  # 4U each
    ("equipment", "small", rack("H1-P01-CDU1", rated_kw=0), "H1-P01-CDU1 has rated_kw = 0"),
    ("equipment", "small", rack("H1-P01-FRONTEND1", mass_kg=plus(-1)), "FRONTEND1 has mass_kg"),
    ("equipment", "small", rack(R01, kind="installed"), "the study has no such rack"),
    ("equipment", "listed", rack("Old-1", x_m=4), "the study has it at (3.000, 21.500)"),
    ("equipment", "listed", rack("Old-1", rated_kw=2), "by the study it is 20"),
    ("equipment", "listed", deleted("racks", "kind == 'installed'"), "lacks Old-1"),
    ("overlap", "small", onto(R01, "H1-P01-R02"), f"{R01} and H1-P01-R02 overlap"),
    ("overlap", "small", rack("H1-P01-R02", width_m=0.62), "overlap"),  # 10 mm into each neighbour
    ("overlap", "listed", onto(EAST, "Old-1"), f"{EAST} and Old-1 overlap"),
    ("floor-space", "small", rack(R01, x_m=23.9), f"{R01} stands outside hall H1"),
    ("floor-space", "listed", rack(EAST, x_m=22, y_m=18), "stands outside"),  # in the notch of the L
    ("floor-space", "listed", built_on("obstacles", EAST), f"{EAST} stands on a column or wall"),
    ("floor-space", "listed", built_on("doors", EAST), f"{EAST} stands on the space kept for a door"),
    ("floor-space", "small", study(hall={"column_spacing_m": 2}), "stands on a column"),
    ("floor-space", "small", study(hall={"length_m": 30}), "the outline rows of hall H1 in floor.csv differ"),
    ("floor-space", "listed", deleted("floor", "feature == 'obstacle'"), "differ from the study's drawing"),
    ("floor-space", "small", deleted("floor", "feature == 'pod'"), "not inside an outline of its pod"),
    ("floor-space", "campus", cells("halls", "hall == 'H1'", kind="core-room"), "holds core racks only"),
    ("aisles", "small", onto("H1-P02-R01", R01, behind_m=1.5), f"hot aisle behind rack {R01} is blocked by H1-P02-R01"),
    ("aisles", "campus", floor_rules(cold_aisle_m=1.3), "1.3 m cold aisle before rack"),
    ("aisles", "small", rack(R01, rotation_deg=plus(180)), f"the front of rack {R01} faces the hot aisle"),
    ("aisles", "small", deleted("floor", "feature == 'hot-aisle'"), "does not line up on a hot aisle"),
    ("aisles", "small", floor_rules(exit_aisle_m=4), "leaves no exit aisle of 4 m"),
    ("aisles", "small", floor_rules(max_row_m=3), "with no clear cross aisle"),
    # 1,580 kg x 9.81 over 0.6 x (1.2 + 0.61 + 0.6) m2 is 10.72 kPa.
    ("floor-load", "small", study(hall={"floor_kpa": 10.7}), f"{R01} puts 10.72 kPa"),
    ("floor-load", "listed", listed_hall(floor_kpa=1), "hall East bears 1 kPa"),
    ("hall-power", "core", study(hall={"max_it_mw": 3}), "its max_it_mw is 3"),
    ("hall-power", "listed", rack("Old-1", rated_kw=5000), "its max_it_mw is 5"),
    ("lane-power", "small", study(hall={"max_lane_mw": 1}), "hall.max_lane_mw is 1"),  # 8 racks are 1.08 MW
    ("land", "small", cells("halls", "hall == 'H1'", x_m=125), "H1 is not inside the parcel's setback"),  # 149 > 143
    ("land", "campus", cells("halls", "hall == 'H1'", x_m=0, y_m=55), "hall H1 overlaps an exclusion"),
    ("land", "campus", cells("halls", "kind == 'new'", x_m=0, y_m=0, rotation_deg=0), "hall H1 overlaps hall H2"),
    ("land", "small", cells("land", "use == 'power'", wkt=box(-140, -140, 140, 140).wkt), "overlaps the power yard"),
    ("land", "listed", cells("land", "use == 'power'", wkt=box(1, 1, 9, 9).wkt), "overlaps the listed hall East"),
    ("land", "listed", cells("halls", "hall == 'East'", rotation_deg=1), "where the study has it"),
    ("land", "small", cells("land", "use == 'road'", live=""), "needs a month in live"),
    ("land", "small", site(build_halls=False), "allows no new building"),
    ("land", "campus", deleted("land", "use == 'exclusion'"), "the exclusion in land.csv is not the study's"),
    ("pins", "small", decided("pins", site="Alder"), 'site "Alder" is pinned'),
    ("pins", "small", decided("pins", feed="B"), 'feed "B" of site "Birch" is pinned'),
    ("pins", "small", decided("pins", hall="H2"), 'hall "H2" of site "Birch" is pinned'),
    ("pins", "small", under("pins", "H1-SPINE01"), "has no pod there"),
    ("pins", "small", both(under("pins", R01), rack("H1-P01-R02", x_m=99)), "has no pod there"),
    ("pins", "small", decided("forbids"), 'site "Birch" is forbidden'),
    ("pins", "small", decided("forbids", feed="A"), 'feed "A" of site "Birch" is forbidden'),
    ("pins", "listed", decided("forbids", hall="East"), 'hall "East" of site "Birch" is forbidden'),
    ("pins", "small", under("forbids", R01), "is forbidden"),
    ("pins", "small", under("forbids", "H1-SPINE01"), "is forbidden"),
    ("demand", "small", rack(R01, live="2030-02"), "in 2030-01 racks.csv has 936 GPUs live"),  # 13 x 72
    ("demand", "small", cells("schedule", "months > 0", rented_gpus=5), "the study has no [late]"),
    ("demand", "campus", study(late={"latest": month_number("2030-09")}), "in 2030-09 schedule.csv rents"),
    ("demand", "small", study(workload={"reference_gpu": "rubin"}), "the demand is 1,000"),
    ("ready", "small", site(construction_months=31), "construction take until 2030-02"),  # 2027-01 + 6 + 31
    ("ready", "listed", site(fit_out_months=31), "fit-out take until 2030-02"),
    ("ready", "listed", listed_hall(ready=month_number("2030-03")), "the study has it ready in 2030-03"),
    ("ready", "small", cells("halls", "hall == 'H1'", live="2030-02"), "and its hall in 2030-02"),
    ("ready", "small", rack("H1-P01-LEAF01", live="2030-02"), "and the rest of its pod in 2030-02"),
    ("ready", "small", rack("H1-SPINE01", live="2030-02"), "and its hall's hub in 2030-02"),
    ("ready", "core", cells("racks", "kind == 'core'", live="2030-02"), "and the core in 2030-02"),
    ("ready", "listed", rack("Old-1", live="2031-01"), "its load counts from the first rack"),
    ("ready", "small", cells("bom", "asset == 'land'", live="2036-01"), "outside the months of operation"),
    ("interconnection", "facility", cells("supply", "feed == 'A'", live="2030-01"), "it is ready in 2031-01"),
    ("interconnection", "small", cells("supply", "feed == 'A'", total_mw=300), "by the study it is 30"),
    ("interconnection", "small", cells("supply", "feed == 'A'", feed="Z"), "feed 'Z', which Birch lacks"),
    ("interconnection", "campus", deleted("supply", "total_mw == 6"), "step 1 of feed B has total_mw = 30"),
    ("interconnection", "campus", cells("supply", "total_mw == 6", live="2033-01"), "the step before it in 2033-01"),
    ("supply", "small", deleted("supply", "feed == 'A'"), "firm supply is 0.000 MW in 2030-01"),
    ("supply", "small", campus(survives="feed"), "after the loss of feed A"),
    (
        "supply",
        "campus",
        cells("racks", "live > '2030-07'", live="2030-07"),
        "6.000 MW in 2030-07 after the loss of substation North",
    ),
    ("supply", "campus", campus(survives="feed"), "power.survive asks for 'substation'"),
    ("supply", "facility", cells("plant", "plant == 'gas'", steps=1), "firm supply is"),
    ("power-plant", "small", cells("plant", "plant == 'main'", live="2030-06"), "in 2030-01 the main plant carries 0"),
    ("power-plant", "small", cells("plant", "plant == 'house'", step_kw=1), "the house plant in hall H1 carries"),
    ("power-plant", "core", cells("plant", "plant == 'house' and hall == 'H1'", hall=""), "in hall H1 carries 0 kW"),
    (
        "power-plant",
        "small",
        cells("power", "element == 'H1-HOUSE1-GEN'", live="2031-01"),
        "in 2030-01 plant.csv counts",
    ),
    ("power-plant", "small", cells("plant", "plant == 'house'", steps=plus(1)), "the units in power.csv carry"),
    ("gas", "facility", site(onsite_gas_mw=3), "onsite_gas_mw is 3"),
    ("gas", "facility", deleted("power", "element == 'GAS1'"), "with one engine out"),
    ("gas", "facility", cells("schedule", "gas_run_mw > 0", gas_run_mw=1), "mean load that the feeds cannot bring"),
    ("gas", "facility", cells("schedule", "gas_run_mw > 0", gas_peak_mw=0), "peak load that the feeds cannot bring"),
    ("gas", "small", cells("schedule", "months > 0", gas_peak_mw=1), "above the 0.000 MW of firm gas plant"),
    ("gas", "facility", cells("schedule", "gas_run_mw == 0", gas_peak_mw=2), "mean output that goes with"),
    ("availability", "small", study(power={"min_availability": 0.9999999}), "from 2030-01 availability is"),
    ("carbon", "facility", study(carbon={"max_tonnes_per_year": 5000}), "from 2030-01 the campus emits"),
    ("carbon", "facility", site(co2_kg_per_mwh=None), "cannot be shown to hold"),
    ("cable-route", "campus", cells("cables", "tier == 'node-leaf'", route_m=plus(-0.01)), "its shortest route is"),
    ("cable-route", "campus", cells("cables", UPLINK, route_m=plus(-0.01)), "its shortest route is"),
    ("cable-route", "core", cells("cables", "tier == 'spine-core'", route_m=plus(-1)), "its shortest route is"),
    ("cable-route", "small", deleted("floor", "feature == 'tray'"), "has no route"),
    ("cable-route", "small", cells("cables", UPLINK, via=""), "has no `via`"),
    ("cable-route", "small", cells("cables", UPLINK, via="direct"), "which only a node-leaf cable may be"),
    ("cable-route", "campus", deleted("land", "use == 'duct'"), "has no route"),
    ("cable-route", "core", cells("halls", "hall == 'H2'", x_m=plus(1)), "has no route"),
    ("cable-route", "listed", cells("floor", "feature == 'tray'", wkt="LINESTRING (29 5, 5 23)"), "leaves hall East"),
    ("cable-route", "small", cells("halls", "hall == 'H1'", entry_x_m=25), "entry of hall H1 outside it"),
    ("cable-length", "small", study(fabric={"max_node_cable_m": 5}), "fabric.max_node_cable_m is 5"),
    ("cable-length", "small", both(study(fabric={"max_leaf_cable_m": 5}), cells("cables", UPLINK, route_m=1)), "is 5"),
    ("cable-length", "core", study(fabric={"max_core_cable_m": 20}), "fabric.max_core_cable_m is 20"),
    ("cable-reach", "small", cells("cables", UPLINK, length_m=5), "is ordered at 5 m"),
    ("cable-reach", "small", cells("cables", UPLINK, length_m=600, reach_m=600), "600 m long; dr-xdr reaches 500 m"),
    ("cable-reach", "small", cells("cables", UPLINK, reach_m=600), "has reach_m = 600"),
    ("cable-reach", "small", cells("cables", UPLINK, medium="string"), "no medium of the catalogue"),
    ("cable-reach", "small", study(catalog={"media": {"dr-xdr": {"gbps": 400}}}), "cannot carry 800G"),
    ("cable-reach", "small", study(catalog={"media": {"dr-xdr": {"lane_gbps": 100}}}), "cannot carry 800G"),
    ("bill", "small", cells("bom", "asset == 'compute'", quantity=13), "needs 14 of 'gb300-nvl72'"),
    ("bill", "small", cells("bom", "asset == 'compute'", unit_usd=1), "has it at $1.00"),
    ("bill", "small", cells("bom", "asset == 'compute'", asset="land"), "'gb300-nvl72' (compute)"),
    ("bill", "campus", cells("bom", "item == 'hall shell'", live="2031-01"), "of 'hall shell' (building)"),
    ("bill", "small", deleted("bom", "asset == 'land'"), "needs 10 of 'the whole parcel'"),
    ("bill", "campus", deleted("bom", "part == 'feeds'"), "'feed A, 30 MW'"),
    ("bill", "core", deleted("bom", "item.str.startswith('spine-core')"), "'spine-core link"),
    ("turning-aisle", "small", floor_rules(turn_aisle_m=30), "no aisle of 30 m"),
    ("exit-travel", "small", floor_rules(max_travel_m=1), "max_travel_m is 1"),
    ("two-ducts", "campus", cells("cables", "via == 'duct 2'", via="duct 1"), "go through one duct"),
    ("cable-reach", "campus", study(catalog={"media": {"dr-xdr": {"panels": 1}}}), "dr-xdr allows 1"),
    ("bill", "campus", deleted("bom", "item.str.startswith('patch frame')"), "'patch frame, for one link'"),
    ("tray-fill", "small", cells("trays", "cables > 0", cables=plus(-1)), "pass its fullest place"),
    ("bill", "small", deleted("bom", "item.str.startswith('UPS,')"), "'UPS, "),
    ("bill", "small", cells("bom", "part == 'main plant'", live="2030-02"), "'Main transformer"),
    ("bill", "small", cells("bom", "asset == 'land'", cost_usd=1), "come to $1,500,000.00"),  # 10 ha at $150,000
    ("cost", "small", summary(pv_cost_usd=lambda old: old.pv_cost_usd * (1 - 1e-6)), "pv_cost_usd"),
    ("cost", "small", summary(capex_usd=None), "capex_usd = blank"),
    ("cost", "small", summary(pv_terms_usd=tripled_term), "pv_terms_usd.energy"),
    ("cost", "small", summary(pv_terms_usd=lambda old: old.pv_terms_usd | {"rebate": -1e6}), "pv_terms_usd.rebate"),
    ("cost", "small", site(energy_usd_per_mwh=51), "pv_terms_usd.energy"),
    ("cost", "small", deleted("bom", "item == 'Management link'"), "pv_terms_usd.cabling"),
    ("cost", "listed", listed_hall(lease_usd_per_month=0), "pv_terms_usd.lease"),
    ("cost", "campus", cells("schedule", "rented_gpus > 0", rented_gpus=plus(1)), "pv_terms_usd.rent"),
    ("cost", "small", cells("cashflow", "month == '2031-05'", opex_usd=plus(10)), "in 2031-05"),
    ("cost", "small", deleted("cashflow", "month == '2031-05'"), "one row for each month"),
    ("bound", "small", summary(pv_bound_usd=lambda old: old.pv_cost_usd * 1.000001), "above the cost"),
    ("bound", "small", summary(gap=1e-6), "has gap = 1e-06"),
    ("bound", "small", summary(pv_bound_usd=lambda old: old.pv_cost_usd * 0.99, gap=0.01), "says optimal at a gap of"),
    ("bound", "small", summary(pv_bound_usd=None), "must give"),
    ("bound", "small", summary(status="infeasible"), "and holds a plan"),
    ("summary", "small", campus(gpus=1000), "gpus = 1,000; by the tables it is 1,008"),
    ("summary", "small", campus(pue=1.01, peak_mw=1), "peak_mw = 1;"),
    ("summary", "campus", campus(ready="2030-07", feeds=("A",)), "supply.csv has ['A', 'B']"),
    ("summary", "small", campus(availability=0.999999), "availability = 0.999999000"),
    ("summary", "facility", cells("useful_work", "figure == 'oversubscription'", value=0.5), "oversubscription of 0.5"),
    ("summary", "facility", campus(goodput=0.99), "goodput = 0.99;"),
    ("summary", "facility", cells("storage", "item == 'write throughput'", bought=times(2)), "the appliances write"),
    ("summary", "small", campus(usd_per_gpu_hour=1), "usd_per_gpu_hour = 1;"),
    ("summary", "small", cells("halls", "hall == 'H1'", pods=3), "pods = 3; by racks.csv it is 2"),
    ("summary", "campus", cells("schedule", "start == '2030-07'", peak_mw=1), "peak_mw = 1 in 2030-07"),
    ("summary", "campus", deleted("schedule", "start == '2030-07'"), "do not follow one another"),
    ("summary", "facility", deleted("energy", "source == 'gas'"), "energy.csv lacks"),
    ("summary", "facility", deleted("useful_work", "figure == 'restart'"), "useful_work.csv has no row 'restart'"),
    ("summary", "small", deleted("cooling", "name == 'H1-P02'"), "cooling.csv has no row 'H1-P02'"),
    ("summary", "small", deleted("swing", "name == 'limit'"), "swing.csv has no row 'limit'"),
    # The parts below have fuller tests of their own.
    ("frontage", "small", deleted("land", "name == 'H1 dock'"), "no room for its dock"),
    ("machines", "small", deleted("equipment", "kind == 'generator'"), "has no place"),
    ("clearance", "small", cells("equipment", "kind == 'generator'", clear_m=30), "they need 30 m"),
    ("roads", "small", deleted("land", "use == 'road'"), "no road of 7.9 m"),
    ("feeders", "small", deleted("land", "use == 'feeder'"), "H1 has no feeder"),
    ("site-works", "small", deleted("land", "use == 'fence'"), "no closed fence"),
    ("noise", "small", site(max_noise_dba=20), "max_noise_dba is 20"),
    ("fabric-cables", "small", cells("cables", UPLINK, plane=2), "plane must be"),
    ("fabric-devices", "small", rack("H1-SPINE01", kind="leaf"), "H1-SPINE01"),
    ("fabric-nics", "small", deleted("cables", f"from_rack == '{R01}'"), R01),
    ("fabric-rails", "small", cells("cables", "to_device == 'H1-P01-L1.1.1'", links=1), "rail"),
    ("fabric-ports", "small", cells("cables", UPLINK, links=times(3)), "ports"),
    ("fabric-connected", "small", deleted("cables", "from_device == 'H1-P01-L1.1.1'"), "not connected"),
    ("fabric-oversubscription", "small", cells("cables", UPLINK, links=1), "the limit is 1:1"),
    ("fabric-flow", "small", cells("cables", UPLINK, links=1), "can send"),
    ("fabric-phases", "core", cells("racks", "kind == 'core'", live="2031-01"), "in 2030-01, "),
    ("fabric-summary", "small", campus(fabric={"spines": 99}), "99"),
    ("power-tree", "small", rack(R01, fed_by="a long lead"), R01),
    ("power-rating", "small", cells("power", "kind == 'busway'", rating_kw=1), "busway"),
    (
        "supply-rule",
        "listed",
        cells("racks", "kind == 'compute'", fed_by=lambda old: old.str.split("|").str[0]),
        "rack",
    ),
    ("ups-overload", "small", cells("power", "kind == 'ups'", rating_kw=1), "spike"),
    ("ups-minutes", "small", study(power={"ups_minutes": 60}), "minutes"),
    ("generator-step", "small", cells("power", "kind == 'generator'", rating_kw=1), "step"),
    ("fuel-hours", "small", study(power={"fuel_hours": 700}), "hours"),
    ("protection-missing", "small", deleted("protection", "kind == 'contactor'"), ""),
    ("continuous-rating", "small", cells("protection", "kind == 'breaker'", rating_a=1), ""),
    ("voltage-class", "small", cells("protection", "kind == 'fuse'", class_v=12), ""),
    ("breaking-capacity", "small", cells("protection", "kind == 'breaker'", breaking_ka=0.1), ""),
    ("cable-protection", "small", cells("protection", "cable_mm2 > 0", cable_mm2=1.5), ""),
    ("selectivity", "small", cells("protection", "role == 'mv-incomer'", short_delay_s=0.01), ""),
    ("workload-spike", "small", cells("protection", "kind == 'breaker'", short_a=1), ""),
    ("contactor-takeover", "small", cells("protection", "kind == 'contactor'", withstand_a2s=1), ""),
    ("switching", "campus", cells("switching", "element == 'MT1'", closes=""), "has no main transformer"),
    ("fault-level", "small", cells("protection", "role == 'mv-incomer'", breaking_ka=0.1), "break 0.1 kA"),
    ("maintainable", "small", study(power={"maintainable": True}), "power.maintainable asks for it"),
    ("maintainable", "campus", campus(maintainable=True), "is no ring main"),
    ("heat", "small", deleted("racks", "rack == 'H1-P01-CDU1'"), "H1-P01"),
    ("water", "campus", site(water_m3_per_day=10), "water"),
    ("swing", "small", site(max_swing_mw=0.01), "max_swing_mw"),
    ("storage", "small", deleted("racks", "kind == 'storage'"), "storage"),
    ("available", "small", study(catalog={"racks": {"gb300-nvl72": {"available": 2031 * 12}}}), "from 2031-01"),
    ("rack-list", "small", study(choices={"racks": ("gb200-nvl72",)}), "it allows gb200-nvl72"),
    ("clusters", "small", campus(pods=7), "pods"),
    ("rack-density", "listed", listed_hall(max_rack_kw=10), "max_rack_kw"),
    ("hall-service", "listed", listed_hall(cooling="rear-door"), "offers 'rear-door'"),
    ("future-rack", "small", study(hall={"future_rack": "vera-rubin-nvl72", "floor_kpa": 11}), "kPa"),
    ("renewal", "small", cells("renewal", "racks >= 0", racks=plus(1)), "renewal.csv"),
    ("lead-time", "small", study(start=month_number("2028-01"), schedule=Schedule()), "main transformers"),
    ("installation", "small", study(start=month_number("2027-06"), schedule=Schedule(racks_per_month=1)), "racks"),
]


def said(plan, rule):
    return [fault.message for fault in OWNER[rule].faults(plan) if fault.rule == rule]


@pytest.mark.parametrize("name", STUDIES)
def test_a_solved_plan_passes_every_rule(name):
    report = good_plan(name).summary.check
    assert (report.passed, report.faults, set(report.rules)) == (True, (), set(OWNER))


@pytest.mark.parametrize(("rule", "name", "edit", "words"), SPOILS, ids=[f"{one[0]}: {one[3]}" for one in SPOILS])
def test_a_spoilt_plan_fails_the_rule(rule, name, edit, words):
    messages = said(edit(good_plan(name)), rule)
    assert any(words in message for message in messages), messages


@pytest.mark.parametrize(
    ("rule", "name", "edit"),
    [
        ("overlap", "small", rack("H1-P01-R02", width_m=0.608)),  # 4 mm into each neighbour
        ("floor-load", "small", study(hall={"floor_kpa": 10.73})),
        ("lane-power", "small", study(hall={"max_lane_mw": 2.1})),  # the campus but for its spines is 2.04 MW
        ("cable-route", "campus", cells("cables", ANY_CABLE, route_m=plus(-0.004))),
        ("pins", "small", under("pins", R01)),
        ("pins", "small", decided("forbids", site="Alder")),
        ("bound", "small", summary(status="feasible", pv_bound_usd=lambda old: old.pv_cost_usd * 0.99, gap=0.01)),
    ],
)
def test_a_plan_just_inside_a_rule_passes_it(rule, name, edit):
    assert said(edit(good_plan(name)), rule) == []


def test_no_rule_lacks_a_spoilt_plan():
    assert {rule for rule, *_ in SPOILS} == set(OWNER)


def test_the_manual_has_one_line_for_each_rule_in_order():
    assert tuple(re.findall(r"^\| `([a-z-]+)` \|", MANUAL.read_text(encoding="utf-8"), re.MULTILINE)) == verdict.RULES
