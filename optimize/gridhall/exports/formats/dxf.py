"""`dxf`: the campus with a layout for each sheet, each sheet on its own, and overlays."""

import math
from pathlib import Path
from typing import Any

from ezdxf.lldxf.const import VSF_LOCK_ZOOM

from gridhall.exports.drawing.backends.dxf import Dxf, dxf_file
from gridhall.exports.drawing.backends.dxf_racks import DATA_LAYER, LABEL_LAYER
from gridhall.exports.drawing.layers import RACK_LAYERS
from gridhall.exports.drawing.marks import Frame, RackMark
from gridhall.exports.drawing.measures import MEASURES
from gridhall.exports.drawing.plane import padded
from gridhall.exports.drawing.rack_blocks import marks_of
from gridhall.exports.drawing.sheets.drawing_set import DrawingSet
from gridhall.exports.drawing.sheets.sheet import Sheet, View
from gridhall.exports.drawing.site_model import site_model
from gridhall.exports.formats import Units
from gridhall.exports.names import safe_names
from gridhall.plan.result import Plan

IN_THE_USERS_DRAWING = ("A-WALL", "A-DOOR", "A-ANNO", "S-", RACK_LAYERS["installed"])
NOT_PLOTTED = "G-ANNO-NPLT"


def write_dxf(plan: Plan, folder: Path, units: Units) -> None:
    drawings = DrawingSet(plan, measures := MEASURES[units])
    with dxf_file(folder / f"{drawings.stem}.dxf", measures, marks_of(plan)) as dxf:
        _campus(dxf, drawings)
    stems = safe_names(hall.name for hall in drawings.scene.halls)
    for sheet in drawings.sheets:
        view, hall = sheet.view, sheet.view.hall if sheet.view else None
        marks = marks_of(plan, hall.name if hall else None)
        with dxf_file(folder / "sheets" / f"{sheet.stem}.dxf", measures, marks) as dxf:
            _lone_sheet(dxf, sheet)
        if view and hall and hall.kind == "listed":
            with dxf_file(folder / "overlays" / f"{stems[hall.name]}.dxf", measures, marks) as dxf:
                dxf.model(view.canvas.without(*IN_THE_USERS_DRAWING))
                dxf.open_on(view.bounds_m, view.bounds_m)


def _campus(dxf: Dxf, drawings: DrawingSet) -> None:
    scene, site = drawings.scene, drawings.site
    dxf.model(site.land)
    closer = [sheet.view.own.placed(sheet.view.frame) for sheet in drawings.sheets if sheet.view and sheet.view.own]
    others = (mark for canvas in (site.land, *closer) for mark in canvas.marks)
    for canvas in (site_model(scene, site.works.mm, others) if scene.is_laid_out else site.works, *closer):
        dxf.model(canvas)
    view = padded(scene.first_view, 10)
    dxf.open_on(view, scene.extents(view, 20 * site.land.mm))
    in_model = list(dxf.layers)
    dxf.use(NOT_PLOTTED)
    dxf.document.layers.get(NOT_PLOTTED).dxf.plot = 0
    for sheet in drawings.sheets:
        _layout(dxf, sheet, in_model)
    dxf.document.layouts.delete("Layout1")


def _layout(dxf: Dxf, sheet: Sheet, in_model: list[str]) -> None:
    measures = dxf.measures
    unit, mm = ("inch", 1 / 25.4) if measures.imperial else ("mm", 1.0)
    layout = dxf.document.layouts.new(sheet.stem)
    size = tuple(side_mm * mm for side_mm in measures.paper_mm)
    layout.page_setup(size, margins=(0, 0, 0, 0), units=unit, name=measures.paper)
    layout.dxf_layout.dxf.layout_flags = 0  # its own $PSLTSCALE: dashes are sized in the model already
    layout.main_viewport().dxf.layer = NOT_PLOTTED
    if view := sheet.view:
        dxf.draw(layout, view.canvas.only(*view.on_paper).placed(sheet.to_paper(measures)).scaled(mm))
    if view and (shown := {mark.pen.layer for mark in view.canvas.without(*view.on_paper).marks}):
        viewport = _viewport(layout, view, sheet.to_paper(measures), mm, measures.metres)
        if any(isinstance(mark, RackMark) for mark in view.canvas.marks):
            shown |= {LABEL_LAYER, DATA_LAYER}
        viewport.frozen_layers = [layer for layer in in_model if layer not in shown]
    dxf.draw(layout, sheet.paper.scaled(mm))


def _viewport(layout: Any, view: View, to_paper: Frame, mm: float, metres: float) -> Any:
    """Twisted, so that a hall stands square on its sheet; and locked, so that zooming keeps the scale."""
    west, south, east, north = view.bounds_m
    to_site = view.frame
    centre = Frame(degrees=-to_site.degrees, scale=1 / metres).point(to_site.point(view.centre_m))  # as displayed
    viewport = layout.add_viewport(
        center=tuple(mm * value for value in to_paper.point(view.centre_m)),
        size=(mm * to_paper.scale * (east - west), mm * to_paper.scale * (north - south)),
        view_center_point=centre,
        view_height=(north - south) / metres,
        dxfattribs={"layer": NOT_PLOTTED},
    )
    viewport.dxf.view_twist_angle = math.fmod(720 - to_site.degrees, 360)
    viewport.dxf.flags |= VSF_LOCK_ZOOM
    return viewport


def _lone_sheet(dxf: Dxf, sheet: Sheet) -> None:
    """All in model space and at full size, with the paper scaled up round it."""
    to_model = sheet.to_paper(dxf.measures).inverse()
    dxf.model(sheet.paper.placed(to_model))
    if sheet.view:
        dxf.model(sheet.view.canvas, plain_labels=True)
    low, high = to_model.points([(0, 0), dxf.measures.paper_mm])
    dxf.open_on((*low, *high), (*low, *high))
    # With these two, LibreCAD prints the sheet on its paper at its scale.
    scale, origin_mm = sheet.scale or 1, sheet.to_paper(dxf.measures).point((0, 0))
    dxf.document.header["$PSVPSCALE"] = 1 / scale
    dxf.document.header["$PINSBASE"] = (*(mm / 1000 / dxf.measures.metres for mm in origin_mm), 0)
