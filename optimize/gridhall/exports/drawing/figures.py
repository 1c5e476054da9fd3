"""The drawings of the report and the notebook."""

import shapely

from gridhall.errors import InputError
from gridhall.exports.drawing.backends.screen import Drawing, PlanView, diagram_figure
from gridhall.exports.drawing.layers import LINE_LAYERS
from gridhall.exports.drawing.marks import Bounds
from gridhall.exports.drawing.plane import bounds_of, rack_corners
from gridhall.exports.drawing.scene import PlannedHall, Scene
from gridhall.exports.drawing.subjects.block import block_of, draw_floor, draw_ground_floor
from gridhall.exports.drawing.subjects.grounds import draw_from_above, draw_grounds, draw_machines, draw_phases
from gridhall.exports.drawing.subjects.hall import draw_hall
from gridhall.exports.drawing.subjects.one_line import one_line_tiles
from gridhall.exports.drawing.subjects.one_line_words import PAGE_MM
from gridhall.exports.drawing.subjects.site import NAMES_AND_SIZES, draw_land, draw_works
from gridhall.exports.drawing.subjects.site_names import draw_names
from gridhall.exports.drawing.tiles import tiled
from gridhall.plan.result import Plan

CLOSE_UP_BELOW = 0.55  # the works' share of the parcel's longer side
LAID_OUT_BELOW = 0.8  # the same, where they hold machines
WIDE_SHARE = 0.7  # of the usual size of words, in a figure that is as wide as the page


def site_plans(scene: Scene) -> list[Drawing]:
    """The parcel, and a close-up where the works take only a small part of it. Only the last has names."""
    whole, works = bounds_of([scene.parcel, *scene.works]), bounds_of(scene.works or [scene.parcel])
    views = [PlanView(whole, tallest=0.8 if scene.is_laid_out else 0.62)]
    if _span_m(works) < CLOSE_UP_BELOW * _span_m(whole):
        views = [PlanView(whole, flattest=0.9, tallest=0.9), PlanView(works, flattest=0.9, tallest=0.9, margin=0.06)]
    if scene.is_laid_out and _span_m(works) < LAID_OUT_BELOW * _span_m(whole):
        views = [PlanView(whole, tallest=0.4), PlanView(works, tallest=0.8, margin=0.06)]
    land = draw_land(scene, views[0].mm)
    if scene.is_laid_out:
        built = draw_from_above(scene, WIDE_SHARE * views[-1].mm)
        built += draw_names(scene, built.mm, views[-1].bounds, built.marks)
    else:
        built = draw_works(scene, views[-1].mm)
    built = built.within(views[0].bounds)
    for view in views:
        view.draw(land + (built if view is views[-1] else built.without(NAMES_AND_SIZES)))
    return [view.drawing() for view in views]


def phase_plan(scene: Scene) -> Drawing | None:
    if not (scene.is_laid_out and scene.phases[1:]):
        return None
    view = PlanView(bounds_of(scene.works), tallest=0.62, margin=0.06)
    mm = WIDE_SHARE * view.mm
    view.draw((draw_phases(scene, mm) + draw_names(scene, mm, view.bounds, ())).within(view.bounds))
    return view.drawing()


def block_plan(scene: Scene) -> Drawing | None:
    """The ground floor of the fullest hall's block."""
    if not (plot := block_of(scene, scene.fullest)):
        return None
    view = PlanView(plot.bounds, tallest=0.8)
    mm = WIDE_SHARE * view.mm
    grounds = draw_grounds(scene, mm).without(LINE_LAYERS["utility"]).placed(plot.frame.inverse()).within(view.bounds)
    machines = draw_machines(plot.machines[plot.machines.stands != "roof"], mm)
    view.draw(grounds + draw_floor(plot, mm) + machines + draw_ground_floor(plot, mm, tagged=False))
    return view.drawing()


def hall_plan(hall: PlannedHall, *, with_racks: bool = True) -> Drawing:
    racks = shapely.LineString(rack_corners(hall.racks).reshape(-1, 2))  # they may stand outside the walls
    view = PlanView(bounds_of([hall.outline, racks]), tallest=0.68, margin=0.015)
    view.draw(draw_hall(hall, view.mm, with_racks=with_racks).without("A-AREA-PODS"))
    return view.drawing()


def one_line(plan: Plan) -> Drawing | None:
    try:
        tiles = one_line_tiles(plan, in_brief=True)
    except InputError:  # a tree broken by hand, which the check reports
        return None
    return diagram_figure(*next(tiled(tiles, max(PAGE_MM, *(tile.width_mm for tile in tiles)))))


def _span_m(bounds: Bounds) -> float:
    return max(bounds[2] - bounds[0], bounds[3] - bounds[1])
