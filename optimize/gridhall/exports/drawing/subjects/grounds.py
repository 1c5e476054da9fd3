"""A laid-out site from above: roads, buildings, rooms, machines and the lines between them. In the site's frame."""

from itertools import groupby

import numpy as np
import pandas as pd
import shapely

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import GROUND_LAYERS, LINE_LAYERS, PENS, Pen, machine_pen, yard_pen
from gridhall.exports.drawing.marks import Area
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.palette import HALLS, SERIES, YARDS, paled

GATE_MM = 1.5


def draw_grounds(scene: Scene, mm: float) -> Canvas:
    """All but machines and words."""
    canvas, buildings = Canvas(mm), scene.rows("building")
    for use, layer in GROUND_LAYERS.items():
        canvas.shapes(PENS[layer], scene.shapes(use))
    for use in scene.yards:
        canvas.shapes(yard_pen(use)._replace(tint=1, fill=paled(YARDS[use].colour, 0.2)), scene.shapes(use))
    canvas.shapes(PENS["C-BLDG-SHEL"], buildings["shape"][buildings.live != ""])
    canvas.shapes(PENS["C-BLDG-SHEL-E"], buildings["shape"][buildings.live == ""])
    canvas.shapes(PENS["A-AREA-ROOM"], scene.shapes("room"))
    for hall in scene.halls:
        label, colour = HALLS[hall.kind]
        pen = PENS["C-BLDG-OTLN"]._replace(about=label.capitalize(), tint=1, fill=paled(colour, 0.35))
        canvas.shapes(pen, [hall.footprint])
    for use in ("feeder", "utility"):
        canvas.shapes(PENS[LINE_LAYERS[use]], [_once(scene.shapes(use))])
    canvas.shapes(PENS["C-COMM-UGND"], [_once(scene.shapes("duct"))])
    fence, gates = scene.fence_and_gates
    canvas.shapes(PENS[LINE_LAYERS["fence"]], [fence])
    canvas.shapes(PENS[LINE_LAYERS["gate"]], [gates])
    for gate in scene.shapes("gate"):
        canvas.circle(PENS[LINE_LAYERS["gate"]]._replace(about=""), gate.coords[0], GATE_MM * mm)
    return canvas


def _once(lines: list[shapely.Geometry]) -> shapely.Geometry:
    """Dashes that are drawn over each other would look solid."""
    return shapely.line_merge(shapely.union_all(lines)) if lines else shapely.LineString()


def draw_machines(machines: pd.DataFrame, mm: float, pen: Pen | None = None) -> Canvas:
    """Each with the pen of its kind, unless one is given."""
    corners = shapely.get_coordinates(machines["shape"].to_numpy(object)).reshape(-1, 5, 2)[:, :4].tolist()
    kinds = list(zip(machines.kind.tolist(), machines.stands.tolist(), strict=True))
    pens = {each: pen or machine_pen(*each) for each in dict.fromkeys(kinds)}
    return Canvas(mm, (Area(pens[each], [list(map(tuple, ring))]) for each, ring in zip(kinds, corners, strict=True)))


def draw_from_above(scene: Scene, mm: float) -> Canvas:
    return draw_grounds(scene, mm) + draw_machines(scene.machines[scene.machines.stands != "indoors"], mm)


def phase_pens(scene: Scene) -> dict[str, Pen]:
    """By month. Where there are more phases than colours, neighbours share one."""
    months, pens = scene.phases, dict[str, Pen]()
    shades = np.arange(len(months)) * min(len(SERIES) - 1, len(months)) // len(months)
    for shade, group in groupby(range(len(months)), shades.__getitem__):
        first, *others = group
        about = f"Phase {first + 1}: {months[first]}"
        if others:
            about = f"Phases {first + 1} to {others[-1] + 1}: {months[first]} to {months[others[-1]]}"
        pen = PENS["C-PHAS-OTLN"]._replace(about=about, colour=SERIES[shade])
        pens |= {months[number]: pen for number in (first, *others)}
    return pens


def draw_phases(scene: Scene, mm: float) -> Canvas:
    """Buildings and outdoor machines, in the colour of the month in which each is first used."""
    canvas = draw_grounds(scene, mm).only(
        "C-ROAD", "C-PKNG", "C-STRM", "C-SITE", "C-FENC", "C-BLDG-SHEL-E", LINE_LAYERS["utility"]
    )
    built = scene.rows("building", "hall", "substation", "gas", "battery")
    built = built[
        (built.use != "hall") | built["name"].isin([hall.name for hall in scene.near if hall.kind == "listed"])
    ]
    machines = scene.machines.query("stands != 'indoors'")
    for month, pen in phase_pens(scene).items():
        canvas.shapes(pen, built["shape"][built.live == month])
        outdoor = machines[machines.live == month]
        canvas += draw_machines(outdoor, mm, pen._replace(layer="C-PHAS-EQPM", about="", weight_mm=0.13, tint=0.8))
    return canvas
