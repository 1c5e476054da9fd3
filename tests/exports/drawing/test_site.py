"""The laid-out site on the sheets, in the DXF and in the report's figures."""

from functools import cache

import ezdxf
import pandas as pd
import pytest
import shapely
from reportlab.pdfbase.pdfmetrics import stringWidth
from shapely import affinity

from gridhall.exports.drawing.campus_file import write_drawing
from gridhall.exports.drawing.canvas import Canvas, shape_of
from gridhall.exports.drawing.figures import block_plan, phase_plan, site_plans
from gridhall.exports.drawing.layers import NOTE
from gridhall.exports.drawing.lettering import Lettering
from gridhall.exports.drawing.marks import Area, Text
from gridhall.exports.drawing.measures import MEASURES
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.drawing.sheets.drawing_set import DrawingSet
from gridhall.exports.drawing.subjects.grounds import phase_pens
from gridhall.exports.drawing.subjects.site_names import draw_names
from tests.support.exported_plans import exported, only, plan_named


@cache
def sheets_of(name, units="m"):
    return {sheet.number: sheet for sheet in DrawingSet(plan_named(name), MEASURES[units]).sheets}


def texts(canvas, layer=""):
    return [mark for mark in canvas.marks if isinstance(mark, Text) and mark.pen.layer.startswith(layer)]


def inked_box(text):
    """As the PDF sets it, in Helvetica, whose capitals are 0.718 of its size."""
    width = stringWidth(text.text, "Helvetica", text.height / 0.718)
    left = -width * {"left": 0, "centre": 0.5, "right": 1}[text.align]
    box = shapely.box(left, -text.height / 2, left + width, text.height / 2)
    return affinity.translate(affinity.rotate(box, text.degrees, origin=(0, 0)), *text.at)


def clashes(labels):
    boxes = [inked_box(label) for label in labels]
    pairs = shapely.STRtree(boxes).query(boxes, "intersects").T
    return [(labels[one].text, labels[other].text) for one, other in pairs if one < other]


def footprint(row):
    box = shapely.box(-row.width_m / 2, -row.depth_m / 2, row.width_m / 2, row.depth_m / 2)
    return affinity.translate(affinity.rotate(box, row.rotation_deg), row.x_m, row.y_m)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "units"),
    [("campus", "m"), ("core", "in"), ("facility", "mm"), ("listed", "m"), ("awkward", "in"), ("three-halls", "m")],
)
def test_no_label_is_over_another_or_off_the_paper(name, units):
    border = shapely.box(20, 10, *(side_mm - 10 for side_mm in MEASURES[units].paper_mm))
    for number, sheet in sheets_of(name, units).items():
        if number[0] in "GCAT":
            labels = texts(sheet.printed(MEASURES[units]))
            assert clashes(labels) == [], number
            assert [label.text for label in labels if not border.contains(inked_box(label))] == [], number


@pytest.mark.parametrize("name", ["small", "facility"])
def test_no_label_is_over_another_in_the_drawing_that_a_solve_writes(name, tmp_path):
    entities = ezdxf.readfile(write_drawing(plan_named(name), tmp_path)).modelspace()
    labels = [
        Text(NOTE, dxf.text, dxf.align_point.vec2, dxf.height, dxf.rotation, ("left", "centre", "right")[dxf.halign])
        for dxf in (text.dxf for text in entities.query("TEXT"))
    ]
    for dimension in entities.query("DIMENSION"):
        (words,) = dimension.get_geometry_block().query("MTEXT")
        labels.append(Text(NOTE, words.text, words.dxf.insert.vec2, words.dxf.char_height, words.get_rotation()))
    assert {"SUBSTATION", "H1", "Standby generator", "MT1"} <= {label.text for label in labels}
    assert clashes(labels) == []


def test_words_that_would_meet_are_moved_or_left_out():
    lettering, first = Lettering(canvas := Canvas()), Text(NOTE, "first", (0, 0), 2)
    on_it, above = first._replace(text="second", at=(3, 1)), first._replace(text="second", at=(3, 4))
    assert clashes([first, on_it]) == [("first", "second")]
    assert [lettering.first_free(options) for options in ([first], [on_it, above], [on_it])] == [True, True, False]
    assert canvas.marks == [first, above]


@pytest.mark.parametrize("name", ["facility", "listed", "awkward"])
def test_each_machine_is_on_one_close_sheet_with_a_tag_and_in_its_schedule(name):
    machines = plan_named(name).tables["equipment"]
    close = [
        sheet
        for number, sheet in sheets_of(name).items()
        if number[0] == "A" or (number > "C-401" and number[0] == "C")
    ]
    tags = [tag for sheet in close for tag in texts(sheet.view.canvas.placed(sheet.view.frame), "E-EQPM-IDEN")]
    spots = shapely.points([tag.at for tag in tags])
    below = machines[machines.stands != "roof"]
    assert len(tags) == len(below)
    assert all(shapely.dwithin(footprint(row), spots, 1).any() for row in below.itertuples())
    assert sum(len(texts(sheet.paper, "E-EQPM-IDEN")) for sheet in close) == len(machines) - len(below) > 0
    counted = 0
    for cells in (texts(sheet.paper, NOTE.layer) for sheet in close):
        heading = next(cell for cell in cells if cell.text == "No.")
        counted += sum(int(cell.text) for cell in cells if cell.at[0] == heading.at[0] and cell is not heading)
    assert counted == len(machines)


def test_a_block_sheet_names_its_rooms_and_keeps_a_generators_clearance():
    plan, view = plan_named("facility"), sheets_of("facility")["A-101"].view
    names = {text.text for text in texts(view.canvas, "A-AREA-ROOM-IDEN")}
    assert {"HALL H1", "DOCK", "GALLERY A", "ELEC A1"} <= names
    assert len(names) == 1 + (plan.tables["land"].use == "room").sum()
    drawn = [shape_of(mark) for mark in view.canvas.placed(view.frame).only("E-EQPM-CLER").marks]
    generator = next(plan.tables["equipment"].query("kind == 'generator'").itertuples())
    assert shapely.hausdorff_distance(drawn, footprint(generator).buffer(2, join_style="mitre")).min() < 1e-3


def test_the_dxf_holds_each_machine_and_room_once_and_a_block_leaves_out_the_roof():
    plan, document = plan_named("awkward"), ezdxf.readfile(only(exported("awkward", "dxf", "mm"), "*.dxf"))
    lines = document.modelspace().query("LWPOLYLINE")
    kinds = ("E-EQPM", "E-SUBS", "M-EQPM")
    drawn = [
        affinity.scale(shapely.Polygon(line.vertices()), 0.001, 0.001, origin=(0, 0))
        for line in lines
        if line.dxf.layer.startswith(kinds) and not line.dxf.layer.endswith(("CLER", "SYMB"))
    ]
    assert len(drawn) == len(plan.tables["equipment"])
    for row in plan.tables["equipment"].itertuples():
        assert shapely.hausdorff_distance(drawn, footprint(row)).min() < 1e-4
    assert len(lines.query("*[layer=='A-AREA-ROOM']")) == (plan.tables["land"].use == "room").sum()
    layout = next(layout for layout in document.layouts if layout.name.startswith("A-101"))
    frozen = layout.viewports()[1].frozen_layers
    assert "M-EQPM-REJC-ROOF" in frozen and "E-EQPM-GENR" not in frozen


def test_the_site_plan_has_a_legend_and_names_for_all_that_is_on_it():
    canvas = sheets_of("campus")["C-101"].view.canvas
    wanted = {"Road", "Gate", "Fence", "Parking", "Stormwater pond", "Laydown", "Substation", "New building", "Room"}
    wanted |= {"Medium-voltage feeder", "Fibre duct", "Standby generator", "Main transformer"}
    assert wanted <= {mark.pen.about for mark in canvas.legend()}
    assert {label.lower() for label in wanted} <= {key[0] for key in site_plans(Scene(plan_named("campus")))[0].key}
    named = {text.text.partition(" (")[0] for text in texts(canvas)}
    assert {"OFFICES", "SUBSTATION", "GATE", "ENTRANCE", *plan_named("campus").tables["halls"].hall} <= named


def test_the_phasing_plan_gives_each_building_the_colour_of_its_month():
    plan = plan_named("campus")
    areas = [
        mark for mark in sheets_of("campus")["C-102"].view.canvas.only("C-PHAS-OTLN").marks if isinstance(mark, Area)
    ]
    buildings = plan.tables["land"].query("use == 'building'")
    for shape, live in zip(shapely.from_wkt(buildings.wkt), buildings.live, strict=True):
        (area,) = (area for area in areas if shape_of(area).contains(shape.representative_point()))
        assert area.pen.about.endswith(live)
    assert len({area.pen.colour for area in areas}) == buildings.live.nunique() > 1
    assert phase_plan(Scene(plan)) and not phase_plan(Scene(plan_named("small")))


def test_many_phases_share_the_colours_that_there_are():
    scene = Scene(plan_named("small"))
    scene.phases = pd.period_range("2030-01", periods=14, freq="M").astype(str).tolist()
    pens = phase_pens(scene)
    assert (len(pens), len(set(pens.values()))) == (14, 7)
    assert pens["2030-04"].about == "Phases 3 to 4: 2030-03 to 2030-04"


def test_a_stored_plan_has_no_block_and_keeps_its_sheets():
    assert block_plan(Scene(plan_named("stored"))) is None
    assert [number for number in sheets_of("stored") if number[0] in "CA"] == ["C-101", "C-401"]


def test_a_block_sheet_says_what_each_cooler_is():
    plan, sheet = plan_named("facility"), sheets_of("facility")["A-101"]
    models = {bank.model for bank in plan.tables["cooling"].itertuples() if bank.kind == "rejector"}
    described = [cell.text.split(", ") for cell in texts(sheet.paper) if cell.text.startswith("Heat rejector, ")]
    assert {words[1] for words in described} == models
    assert {words[2] for words in described} <= {"air loop", "liquid loop"}


def test_only_a_ring_of_road_with_nothing_in_it_is_named_open_ground():
    scene, empty = Scene(plan_named("small")), shapely.box(2000, 2000, 2060, 2040)
    ring = scene.rows("road").head(1).assign(shape=[empty.buffer(10, join_style="mitre").difference(empty)])
    scene.land = pd.concat([scene.land, ring])
    names = texts(draw_names(scene, 1, (-3000, -3000, 3000, 3000), ()))
    assert [empty.contains(shapely.Point(name.at)) for name in names if name.text == "OPEN GROUND"] == [True]
