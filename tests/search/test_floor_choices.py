"""What a planner fixes on a floor, and the ways in and out: each is kept, judged, or named in a refusal."""

import pandas as pd
import pytest
import shapely

import gridhall
from gridhall.checks.layout import pins
from gridhall.checks.verdict import check_plan
from tests.support import edits
from tests.support.plans import with_summary
from tests.support.studies import SMALL_PODS, make_hall, small_study

CLEAR = {"length_m": 24, "width_m": 16, "column_spacing_m": 0}
DOOR = shapely.box(0, 2, 1.2, 3.8)


def listed(racks=4, equipment=SMALL_PODS, **hall):
    return small_study(racks, site={"halls": [make_hall(**hall)], "build_halls": False}, equipment=equipment)


def floor_rules(**rules):
    return SMALL_PODS | {"floor": {"standard": rules}}


def broken(plan):
    return {fault.rule for fault in check_plan(plan).faults}


@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(
    "rows_deg", [pytest.param(0, marks=pytest.mark.slow), pytest.param(90, marks=pytest.mark.slow), 30]
)
def test_the_rows_and_the_hub_stand_as_they_are_fixed(is_new, rows_deg):
    fixed = {"rows_deg": rows_deg, "hub_x_m": 12.3, "hub_y_m": 8.4}
    plan = gridhall.solve(small_study(hall=CLEAR | fixed) if is_new else listed(length_m=24, width_m=16, **fixed))
    assert plan.summary.check.faults == ()
    racks = plan.tables["racks"]
    assert set(racks.rotation_deg.round(3) % 180) == {rows_deg}
    spines = racks[racks.kind == "spine"]
    # The point is in a spine rack's cell, which is 0.6 m long and reaches 2.41 m to either side of the hot aisle.
    assert ((spines.x_m - 12.3) ** 2 + (spines.y_m - 8.4) ** 2).min() <= 0.3**2 + (1.2 + 2.41) ** 2
    for change in ({"rows_deg": rows_deg + 1}, {"hub_x_m": 2, "hub_y_m": 2}):
        assert broken((edits.study(hall=change) if is_new else edits.listed_hall(**change))(plan)) == {"pins"}


def test_a_fixed_hub_may_part_round_its_point_but_not_stand_to_one_side():
    plan = gridhall.solve(listed(length_m=24, width_m=16, rows_deg=0, hub_x_m=12.3, hub_y_m=8.4))

    def faults(*places_m, kind="spine"):
        racks = plan.tables["racks"]
        spine = racks[racks.kind == "spine"][:1]
        moved = [spine.assign(rack=f"S{x_m}", x_m=x_m, kind=kind) for x_m in places_m]
        return list(pins.faults(edits.rows("racks", lambda _: pd.concat([racks[racks.kind != "spine"], *moved]))(plan)))

    assert not faults(6, 18)
    assert faults(4, 6) and faults(18, 20)
    assert not faults(18, 20, kind="core")


def test_a_hub_of_one_rack_stands_beside_a_column_that_its_point_is_on():
    column = shapely.box(6.7, 1.5, 7.3, 2.1)
    plan = gridhall.solve(listed(2, length_m=16, width_m=6.5, obstacles=[column], rows_deg=0, hub_x_m=7, hub_y_m=1.8))
    (x_m,) = plan.tables["racks"].query("kind == 'spine'").x_m
    assert 0.6 <= abs(x_m - 7) <= 1.8  # half a column and half a rack; and up to two cells that the column spoils
    assert plan.summary.check.faults == ()


def test_the_ways_are_judged_from_edition_two():
    plan = gridhall.solve(small_study(hall=CLEAR))
    for rules, rule in (({"turn_aisle_m": 17}, "turning-aisle"), ({"max_travel_m": 1.5}, "exit-travel")):
        strict = edits.study(catalog={"floor": {"standard": rules}})(plan)
        assert broken(strict) == {rule}
        assert rule not in broken(with_summary(strict, edition=1))


def test_a_large_new_hall_has_more_exits_and_none_away_from_a_wall():
    plan = gridhall.solve(small_study(hall={"length_m": 130, "width_m": 6.5}, site={"land_ha": 6}))
    assert plan.summary.check.faults == ()
    floor = plan.tables["floor"]
    doors = floor.index[floor.feature == "door"]
    assert len(doors) == 2 + 2 * 5  # 130 m takes four spans of 38.1 m, made up to an odd number
    assert "floor-space" in broken(
        edits.cells("floor", f"index == {doors[-1]}", wkt=shapely.box(60, 2, 61.8, 3.2).wkt)(plan)
    )


@pytest.mark.parametrize(
    ("study", "words"),
    [
        # The only door opens on a lobby, which a gap of 1.2 m joins to the hall.
        (
            lambda: listed(length_m=18, doors=[DOOR], obstacles=[shapely.box(3, 1.2, 3.2, 8)]),
            "1.5 m from a door to every row (turn_aisle_m)",
        ),
        (
            lambda: listed(length_m=18, doors=[DOOR], equipment=floor_rules(max_travel_m=6)),
            "within 6 m of a door (max_travel_m)",
        ),
        (lambda: listed(length_m=18, hub_x_m=0.2, hub_y_m=0.2), "with its hub at (0.2, 0.2)"),
        (lambda: listed(length_m=18, width_m=6.5, rows_deg=45), "in rows at 45 degrees (rows_deg)"),
    ],
)
def test_a_refusal_names_what_stands_in_the_way(study, words):
    summary = gridhall.solve(study()).summary
    assert summary.status == "infeasible"
    assert words in summary.model_dump_json()
