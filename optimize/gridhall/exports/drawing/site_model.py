"""A laid-out site as the model space of a DXF file holds it."""

from collections.abc import Iterable

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS
from gridhall.exports.drawing.marks import Mark, upright
from gridhall.exports.drawing.plane import bounds_of, padded
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.drawing.subjects.grounds import draw_grounds, draw_machines
from gridhall.exports.drawing.subjects.site_names import draw_names

AROUND_MM = 40  # of the parcel, for names


def site_model(scene: Scene, mm: float, others: Iterable[Mark]) -> Canvas:
    """Every machine, with the names of those on the ground. `others` are what else the model holds."""
    canvas, window = draw_grounds(scene, mm), padded(bounds_of([scene.parcel]), AROUND_MM * mm)
    for machine in scene.machines[scene.machines.stands == "ground"].itertuples():
        short_m, long_m = sorted((machine.width_m, machine.depth_m))
        degrees = upright(machine.rotation_deg + 90 * (machine.depth_m > machine.width_m))
        at, height_m = (machine.x_m, machine.y_m), 0.2 * short_m
        canvas.text(PENS["E-EQPM-NAME"], machine.name, at, height_m, room=0.9 * long_m, degrees=degrees)
    names = draw_names(scene, mm, window, [*canvas.marks, *others], in_model=True)
    return canvas + draw_machines(scene.machines, mm) + names
