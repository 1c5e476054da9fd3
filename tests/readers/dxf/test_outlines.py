import math
from itertools import pairwise

import ezdxf
import numpy as np
import pytest
import shapely
from ezdxf.math import Matrix44
from shapely import affinity

from gridhall.readers.dxf.halls import read_hall_drawing
from gridhall.readers.hall_places import overlap_faults
from gridhall.study.halls import ListedHall
from tests.support.shared import shared_path
from tests.support.spatial_files import RECTANGLE, new_drawing, on, refusal, saved

BOX = shapely.box(0, 0, 40, 20)


def read(document, folder, **options):
    return read_hall_drawing(saved(document, folder), "hall", **options)


def add_box(space, *bounds, layer="HALL"):
    space.add_lwpolyline(shapely.box(*bounds).exterior.coords[:4], close=True, **on(layer))


@pytest.mark.parametrize("bulge", [1, -1])
def test_a_curved_wall_is_met_from_the_inside(tmp_path, bulge):
    document, _ = new_drawing([(0, 0, 0), (40, 0, bulge), (40, 20, 0), (0, 20, 0)])
    outline = read(document, tmp_path).outline
    disc = shapely.Point(40, 10).buffer(10, quad_segs=5000)
    true = BOX.union(disc) if bulge > 0 else BOX.difference(disc)
    assert true.buffer(2e-6).covers(outline)
    assert outline.buffer(0.0005).covers(true.buffer(-0.01).buffer(0.01))
    assert outline.area == pytest.approx(800 + bulge * 50 * math.pi, abs=0.02)


def test_an_ellipse_and_a_spline_enclose_their_true_areas(tmp_path):
    document, space = new_drawing(None)
    space.add_ellipse((0, 0), (12, 16), 0.5, **on("HALL"))
    assert read(document, tmp_path).outline.area == pytest.approx(math.pi * 20 * 10, abs=0.05)
    document, space = new_drawing(None)
    space.add_open_spline([(0, 0), (15, 40), (30, 0)], degree=2, **on("HALL"))  # a parabola 20 high
    space.add_line((0, 0), (30, 0), **on("HALL"))
    assert read(document, tmp_path).outline.area == pytest.approx(2 / 3 * 30 * 20, abs=0.05)


@pytest.mark.parametrize("seed", range(25))
def test_loose_lines_close_over_gaps_and_overshoots(tmp_path, seed):
    random = np.random.default_rng(seed)
    true = affinity.rotate(BOX.difference(shapely.box(25, 12, 40, 20)), random.uniform(0, 360))
    document, space = new_drawing(None)
    for start, end in pairwise(np.array(true.exterior.coords)):
        for _ in range(random.integers(1, 3)):  # some are drawn twice
            space.add_line(*random.permutation([start, end]) + random.uniform(-0.015, 0.015, (2, 2)), **on("HALL"))
    hall = read(document, tmp_path)
    assert shapely.hausdorff_distance(hall.outline, true) < 0.05
    assert hall.obstacles == ()


def test_a_polyline_that_almost_closes_is_closed_and_a_doorway_is_reported(tmp_path):
    document, space = new_drawing(None)
    line = space.add_lwpolyline([(10, 0), *RECTANGLE[1:], (0, 0), (9.98, 0)], **on("HALL"))
    assert read(document, tmp_path).outline.equals(BOX)
    line[-1] = (8.2, 0)
    assert "one of 1.8 m lies between" in refusal(read, document, tmp_path)


def test_the_inner_face_of_a_double_wall_is_the_hall(tmp_path):
    document, space = new_drawing()
    add_box(space, -0.4, -0.4, 40.4, 20.4)
    hall = read(document, tmp_path)
    assert hall.outline.equals(BOX)
    assert hall.warnings == ()


def test_walls_drawn_as_panels_with_joints_enclose_the_hall(tmp_path):
    document, space = new_drawing(None)
    for bounds in [
        (0, -0.3, 19.99, 0),
        (20, -0.3, 40, 0),
        (0, 20, 40, 20.3),
        (-0.3, -0.3, -0.01, 20.3),
        (40.01, -0.3, 40.3, 20.3),
    ]:
        add_box(space, *bounds)
    assert shapely.hausdorff_distance(read(document, tmp_path).outline, BOX) < 0.03


def test_a_wall_with_a_doorway_is_not_taken_for_the_hall(tmp_path):
    wall = BOX.buffer(0.4, join_style="mitre").difference(BOX).difference(shapely.box(5, -1, 7, 1))
    assert "like walls with openings" in refusal(read, new_drawing(wall.exterior.coords)[0], tmp_path)


def test_a_closed_office_beside_an_open_hall_is_not_taken_for_the_hall(tmp_path):
    document, space = new_drawing(None)
    space.add_lwpolyline(RECTANGLE, **on("HALL"))
    add_box(space, 40, 0, 50, 10)
    assert "does not say which area" in refusal(read, document, tmp_path)


def test_a_wide_polyline_takes_half_its_width_from_the_hall(tmp_path):
    document, space = new_drawing(None)
    space.add_lwpolyline(RECTANGLE, close=True, **on("HALL", const_width=0.4))
    assert read(document, tmp_path).outline.area == pytest.approx(39.6 * 19.6)


def test_a_courtyard_is_a_hole_and_a_loose_line_is_a_wall(tmp_path):
    document, space = new_drawing()
    add_box(space, 5, 5, 15, 15)
    space.add_line((30, 5), (30, 15), **on("HALL"))
    hall = read(document, tmp_path)
    assert hall.outline.area == 800 - 100
    assert [wall.bounds for wall in hall.obstacles] == [pytest.approx((29.95, 4.95, 30.05, 15.05))]
    assert len(hall.warnings) == 2


@pytest.mark.parametrize("pick", ["55000 5000", "55000, 5000", "55000,5;5000,5", "(55000,5000)"])
def test_pick_chooses_among_halls_in_drawing_units(tmp_path, pick):
    document, space = new_drawing(None, ezdxf.units.MM)
    add_box(space, 0, 0, 40_000, 20_000)
    add_box(space, 40_000, 0, 70_000, 20_000)
    assert read(document, tmp_path, pick=pick).outline.equals(shapely.box(40, 0, 70, 20))


def test_several_halls_are_offered_with_points_that_pick_them(tmp_path):
    document, space = new_drawing([(0, 0), (20, 0), (20, 20), (0, 20)])
    add_box(space, 20, 0, 30, 10)
    assert '"10.00 10.00" for 400 m² (20 by 20 m); "25.00 5.00" for 100 m²' in refusal(read, document, tmp_path)
    assert "no room around `pick`" in refusal(read, document, tmp_path, pick="99 99")
    for unclear in ("middle", "1,200 5", "1 2 3", "nan 4"):
        assert "Give x and y" in refusal(read, document, tmp_path, pick=unclear)


@pytest.mark.parametrize(
    ("per_metre", "declared", "unit", "says"),
    [
        (1000, ezdxf.units.M, "mm", "millimetres (40 by 20 m)"),
        (1, ezdxf.units.MM, "m", "metres (40 by 20 m)"),
        (1, ezdxf.units.IN, "Meters", "metres (40 by 20 m)"),
        (1 / 0.0254, ezdxf.units.MM, "inches", "inches (40 by 20 m)"),
        (1000, ezdxf.units.IN, "mm", "millimetres (40 by 20 m)"),
        (1000, 0, "millimetre", "millimetres (40 by 20 m)"),
    ],
)
def test_absurd_or_absent_units_stop_with_the_probable_ones(tmp_path, per_metre, declared, unit, says):
    document, _ = new_drawing(np.array(RECTANGLE) * per_metre, declared)
    assert f"probably drawn in {says}" in refusal(read, document, tmp_path)
    assert read(document, tmp_path, units=unit).outline.area == pytest.approx(800)


def test_feet_read_as_metres_can_only_be_warned_of(tmp_path):
    document, _ = new_drawing([(0, 0), (200, 0), (200, 130), (0, 130)])
    assert "check `units`" in read(document, tmp_path).warnings[0]
    assert "Use one of" in refusal(read, document, tmp_path, units="cubits")


def test_layers_are_listed_with_what_they_enclose(tmp_path):
    document, space = new_drawing()
    space.add_circle((5, 5), 0.3, **on("S-COLS"))
    space.add_line((0, 0), (9, 0), **on("GRID"))
    path = saved(document, tmp_path)
    assert refusal(read_hall_drawing, path, None).splitlines()[1:] == [
        "plan.dxf: layer HALL: 1 entity over 40 by 20 m; encloses one area, 40 by 20 m (800 m²)",
        "plan.dxf: layer GRID: 1 entity over 9 by 0 m; encloses nothing",
        # A survey draws a circle with 16 sides: 0.6 cos(180° / 16) across.
        "plan.dxf: layer S-COLS: 1 entity over 0.5885 by 0.5885 m; encloses only small or narrow shapes",
    ]
    assert "Did you mean S-COLS?" in refusal(read_hall_drawing, path, "HALL", ["COLS"])
    assert "layer 0 is empty" in refusal(read_hall_drawing, path, "0")


def furnished_hall():
    document, space = new_drawing([(0, 0, 0), (40, 0, 0.4), (40, 12, 0), (25, 12, 0), (25, 20, -0.2), (0, 20, 0)])
    post = document.blocks.new("POST")
    post.add_lwpolyline([(0, 0), (0.6, 0), (0.6, 0.2), (0, 0.5)], close=True)
    space.add_blockref("POST", (8, 6), **on("COLS", rotation=10))
    space.add_circle((16, 6), 0.35, **on("COLS"))
    space.add_ellipse((22, 6), (0.5, 0.2), 0.5, **on("COLS"))
    space.add_spline([(3, 10), (5, 12), (7, 11), (9, 13)], **on("COLS"))
    space.add_hatch(**on("COLS")).paths.add_edge_path().add_arc((30, 6), 0.4)
    space.add_arc((12, 0), 1.1, 0, 90, **on("DOORS"))
    space.add_line((0, 5), (0, 7), **on("DOORS"))
    return document, space


@pytest.mark.parametrize(
    ("units", "metres", "mirror", "degrees"),
    [
        (ezdxf.units.MM, 0.001, 1, 0),
        (ezdxf.units.IN, 0.0254, 1, 30),
        (ezdxf.units.M, 1, -1, 0),
        (ezdxf.units.FT, 0.3048, -1, 30),
    ],
)
def test_units_mirroring_and_turning_give_congruent_shapes(tmp_path, units, metres, mirror, degrees):
    layers = {"obstacle_layers": ["COLS"], "door_layers": ["DOORS"]}
    plain = read(furnished_hall()[0], tmp_path, **layers)
    document, space = furnished_hall()
    document.units = units
    move = Matrix44.scale(mirror, 1, 1) @ Matrix44.z_rotate(math.radians(degrees)) @ Matrix44.translate(5e5, 4e6, 0)
    for entity in space:
        entity.transform(move @ Matrix44.scale(1 / metres))
    moved = read(document, tmp_path, **layers)

    def back(shape):
        shape = affinity.rotate(affinity.translate(shape, -5e5, -4e6), -degrees, origin=(0, 0))
        return affinity.scale(shape, mirror, 1, origin=(0, 0))

    assert (len(moved.obstacles), len(moved.doors)) == (5, 2)
    assert shapely.hausdorff_distance(back(moved.outline), plain.outline) < 2e-5
    for kind in ("obstacles", "doors"):
        ours, theirs = (shapely.MultiPolygon(getattr(hall, kind)) for hall in (plain, moved))
        assert shapely.hausdorff_distance(back(theirs), ours) < 3e-4


def test_halls_may_share_a_wall_but_not_a_floor():
    west = ListedHall(name="West", outline=BOX)
    assert list(overlap_faults("Mill", [west, ListedHall(name="East", outline=BOX, x_m=40)])) == []
    turned = ListedHall(name="East", outline=BOX, x_m=59, rotation_deg=90)  # from x = 39 to 59
    (fault,) = overlap_faults("Mill", [west, turned])
    assert "halls West and East overlap by 20.0 m²" in fault


def test_one_real_building_in_two_files():
    options = {"outline_layer": "Projection", "obstacle_layers": ["Columns"], "pick": "30 10"}
    wrong = shared_path("data/dxf/barcelona_pavilion_2000_wrong_units.dxf")
    assert "probably drawn in metres" in refusal(read_hall_drawing, wrong, **options)
    halls = (
        read_hall_drawing(wrong, units="m", **options),
        read_hall_drawing(wrong.with_name("barcelona_pavilion_2013_m.dxf"), **options),
    )
    assert [len(hall.obstacles) for hall in halls] == [8, 8]  # the pavilion's eight cruciform columns
    assert halls[0].outline.area == pytest.approx(halls[1].outline.area)
