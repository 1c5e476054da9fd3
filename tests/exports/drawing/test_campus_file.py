import math
from functools import cache

import ezdxf
import pyogrio
import pytest
import shapely
from ezdxf import bbox
from shapely import affinity

from gridhall.exports.drawing.campus_file import write_drawing
from gridhall.exports.drawing.layers import RACK_LAYERS
from gridhall.exports.names import drawing_name
from gridhall.plan.result import CheckReport
from tests.support import edits
from tests.support.exported_plans import plan_named
from tests.support.odd_plans import FAR_X, FAR_Y, HALL_LABEL, awkward_plan
from tests.support.plans import good_plan

PLANS = ("campus", "listed", "awkward", "far")


@pytest.fixture(scope="module")
def path_of(tmp_path_factory):
    return cache(lambda name: write_drawing(plan_named(name), tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="module")
def drawn(path_of):
    return cache(lambda name: ezdxf.readfile(path_of(name)))


def racks_of(drawing):
    return {insert.get_attrib_text("RACK").strip(): insert for insert in drawing.modelspace().query("INSERT")}


def texts_of(drawing):
    return [text.dxf.text for text in drawing.modelspace().query("TEXT")]


def on_site(plan, rack, shape):
    """From a rack's own frame."""
    for frame in (rack, plan.tables["halls"].set_index("hall").loc[rack.hall]):
        shape = affinity.translate(affinity.rotate(shape, frame.rotation_deg, origin=(0, 0)), frame.x_m, frame.y_m)
    return shape


@pytest.mark.parametrize("name", PLANS)
def test_each_rack_is_a_block_at_its_centre_with_its_front_marked(name, drawn):
    plan, drawing = plan_named(name), drawn(name)
    audit = drawing.audit()
    assert not audit.errors
    assert not audit.fixes
    assert drawing.units == ezdxf.units.M
    assert {entity.dxf.layer for entity in drawing.modelspace()} <= {layer.dxf.name for layer in drawing.layers}
    inserts = racks_of(drawing)
    assert list(inserts.keys() ^ set(plan.tables["racks"].rack)) == []
    for rack in plan.tables["racks"].itertuples():
        insert = inserts[rack.rack]
        assert math.dist(insert.dxf.insert.vec2, on_site(plan, rack, shapely.Point(0, 0)).coords[0]) < 1e-5
        front = on_site(plan, rack, shapely.Point(0, -rack.depth_m / 2))
        (bar,) = (part for part in insert.virtual_entities() if part.dxftype() == "SOLID")
        assert shapely.MultiPoint([point.vec2 for point in bar.vertices()]).convex_hull.distance(front) < 1e-5
        assert insert.dxf.layer == RACK_LAYERS[rack.kind]
        assert float(insert.get_attrib_text("KW", search_const=True)) == pytest.approx(rack.rated_kw, rel=1e-5)
        assert insert.get_attrib_text("KIND", search_const=True) == rack.kind
        assert (insert.get_attrib_text("LIVE"), insert.get_attrib_text("FED_BY")) == (rack.live, rack.fed_by)


def test_gdal_reads_the_same_shapes(path_of):
    plan = good_plan("campus")
    read = pyogrio.read_dataframe(path_of("campus"))

    def bounds(layer):
        return read[read.Layer == layer].total_bounds

    compute = plan.tables["racks"].query("kind == 'compute'")
    boxes = [
        on_site(plan, rack, shapely.box(-rack.width_m / 2, -rack.depth_m / 2, rack.width_m / 2, rack.depth_m / 2))
        for rack in compute.itertuples()
    ]
    assert bounds("T-EQPM-RACK-GPUS") == pytest.approx(shapely.total_bounds(boxes), abs=1e-4)
    half_m = math.sqrt(100_000) / 2  # a square of 10 ha, with a setback of 15 m
    assert bounds("C-PROP-LINE") == pytest.approx([-half_m, -half_m, half_m, half_m], abs=1e-4)
    assert bounds("C-PROP-SBCK")[2] == pytest.approx(half_m - 15, abs=1e-4)
    wanted = {"C-PROP-EXCL", "C-COMM-UGND", "C-POWR-YARD", "A-WALL", "A-DOOR-CLER", "M-HVAC-AISL-HOTA", "T-CABL-TRAY"}
    assert wanted <= set(read.Layer)


def test_dimensions_measure_the_parcel_and_the_turned_hall(drawn):
    dimensions = drawn("awkward").modelspace().query("DIMENSION")
    written = [text.text for each in dimensions for text in each.get_geometry_block().query("MTEXT")]
    assert sorted(written) == ["14 m", "24 m", "316.23 m", "316.23 m"]


@pytest.mark.parametrize("name", ["listed", "far"])
def test_the_extents_hold_everything_and_the_first_view_holds_the_racks(name, drawn):
    drawing = drawn(name)
    declared = shapely.box(*drawing.header["$EXTMIN"][:2], *drawing.header["$EXTMAX"][:2])
    measured = bbox.extents(drawing.modelspace(), fast=True)
    assert declared.covers(shapely.box(*measured.extmin.vec2, *measured.extmax.vec2))
    (view,) = drawing.viewports.get("*Active")
    assert view.dxf.height < math.sqrt(100_000)  # closer than the whole parcel
    for insert in racks_of(drawing).values():
        assert math.dist(insert.dxf.insert.vec2, view.dxf.center.vec2) < 0.75 * view.dxf.height


def test_the_note_tells_of_a_hall_far_from_its_parcel(drawn):
    half_m = math.sqrt(100_000) / 2
    km = math.hypot(FAR_X - half_m, FAR_Y - half_m) / 1000
    assert f"Hall East is drawn {km:,.1f} km off the parcel." in texts_of(drawn("far"))


def test_the_note_gives_origin_status_and_check(drawn, tmp_path):
    good = texts_of(drawn("small"))
    assert {"Status: optimal", "Check: passed", "Origin: latitude 41.600000, longitude -93.400000 (WGS 84)"} <= {*good}
    poor = edits.summary(status="feasible", check=CheckReport(passed=False))(good_plan())
    note = " ".join(texts_of(ezdxf.readfile(write_drawing(poor, tmp_path))))
    assert "NOT PROVEN" in note
    assert "FAILED" in note
    assert "optimal" not in note


def test_a_users_text_starts_no_control_code_and_leaves_no_folder(tmp_path):
    path = write_drawing(awkward_plan(), tmp_path)
    assert path.parent == tmp_path / "drawings"
    drawing = ezdxf.readfile(path)
    inserts = racks_of(drawing)
    assert f"{HALL_LABEL}-P01-R01" in inserts
    visible = "\n".join([*texts_of(drawing), *(insert.get_attrib_text("LABEL") for insert in inserts.values())])
    assert [code for code in ("%%", "\\P", "\\U+", "^J") if code in visible] == []
    assert "東京" in visible
    assert "Study: two lines" in visible


def test_a_stem_names_the_file(tmp_path):
    assert drawing_name("Birch", "Birch-2") == "drawings/Birch-2.dxf"
    assert write_drawing(good_plan(), tmp_path, "Birch-2") == tmp_path / "drawings" / "Birch-2.dxf"


def test_every_handle_is_unique_and_below_the_seed(path_of):
    lines = path_of("small").read_text(encoding="utf-8").splitlines()
    tags = zip(lines[::2], lines[1::2], strict=True)
    seed, *handles = (int(value, 16) for code, value in tags if code.strip() in ("5", "105"))
    assert len(set(handles)) == len(handles)
    assert max(handles) < seed
