from dataclasses import replace
from xml.etree import ElementTree

import ezdxf
import pandas as pd
import shapely

from gridhall.exports.drawing.campus_file import write_drawing
from gridhall.exports.drawing.canvas import Canvas, shape_of
from gridhall.exports.drawing.figures import site_plans
from gridhall.exports.drawing.layers import NOTE, PENS
from gridhall.exports.drawing.marks import Area, Polyline
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.drawing.tiles import Tile, tiled
from tests.support.exported_plans import only, plan_named, write


def test_a_new_use_of_land_shows_in_the_report_the_dxf_and_the_sheets(tmp_path):
    plan = plan_named("stored")
    land = plan.tables["land"]
    pond = land.query("use == 'substation'").assign(use="pond")
    plan = replace(plan, tables={**plan.tables, "land": pd.concat([land, pond], ignore_index=True)})
    assert "pond" in [label for label, _, _ in site_plans(Scene(plan))[0].key]
    assert ezdxf.readfile(write_drawing(plan, tmp_path)).modelspace().query("LWPOLYLINE[layer=='C-SITE-YARD']")
    sheet = ElementTree.parse(only(write(plan, "svg", tmp_path / "svg"), "C-101*")).getroot()
    assert sheet.find("*[@id='C-SITE-YARD']") is not None
    assert "Pond" in list(sheet.itertext())


def test_a_window_cuts_shapes_and_draws_no_boundary_where_there_is_none():
    canvas = Canvas()
    for layer in ("C-PROP-LINE", "C-PROP-EXCL"):
        canvas.shapes(PENS[layer], [shapely.box(5, -100, 100, 100)])
    canvas.text(NOTE, "in", (1, 1), 1)
    canvas.text(NOTE, "out", (11, 1), 1)
    boundary, excluded, text = canvas.within((0, 0, 10, 10)).marks
    assert (type(boundary), sorted(boundary.points)) == (Polyline, [(5, 0), (5, 10)])
    assert (type(excluded), shape_of(excluded).bounds) == (Area, (5, 0, 10, 10))
    assert text.text == "in"


def test_tiles_fill_pages_in_reading_order_and_one_too_large_is_made_smaller():
    def tile(width, height):
        canvas = Canvas()
        canvas.box(NOTE, 0, -height, width, height)
        return Tile(canvas, width, height)

    pages = tiled([tile(60, 30), tile(40, 20), tile(10, 10), tile(200, 100)], 100, 50)
    assert [[shape_of(mark).bounds for mark in page.canvas.marks] for page in pages] == [
        [(0, -30, 60, 0), (60, -20, 100, 0), (0, -40, 10, -30)],
        [(0, -50, 100, 0)],
    ]
