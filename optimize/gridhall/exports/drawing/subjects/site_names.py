"""The names on a laid-out site, none over another."""

from collections.abc import Iterator, Sequence
from itertools import chain

import shapely

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS
from gridhall.exports.drawing.lettering import Lettering
from gridhall.exports.drawing.marks import Bounds, Mark, heading_deg, upright
from gridhall.exports.drawing.plane import box_corners
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.drawing.subjects.site import duct_counts
from gridhall.exports.drawing.text import shortened
from gridhall.exports.palette import GROUNDS, YARDS
from gridhall.readers.gis.shapes import polygons_of

NAME, DUCTS = PENS["C-ANNO-TEXT"], "C-COMM-UGND"
HALL_MM, NAME_MM, BESIDE_MM, LEAST_MM = (4, 3), (3, 2.5, 2), 2.5, 1.5
NAMED = ("substation", "gas", "battery", "parking", "stormwater", "laydown", "reserved")
Named = tuple[list[str], shapely.Geometry, tuple[float, ...]]  # its words and shorter ones, its shape, and text heights


def draw_names(scene: Scene, mm: float, bounds: Bounds, others: Sequence[Mark], in_model: bool = False) -> Canvas:
    """Inside what is named where there is room, and else beside it with a leader. `others` are in the same view.

    In a CAD model, racks and machines have labels of their own, so no name stands over them.
    """
    lettering, window, beside = Lettering(canvas := Canvas(mm), others), shapely.box(*bounds), []
    solids = [*scene.machines["shape"][scene.machines.stands != "indoors"]]
    solids += [shapely.transform(hall.occupied, hall.to_site) for hall in scene.near if in_model]
    tree = shapely.STRtree(solids)
    for wordings, whole, heights_mm in _areas(scene):
        if (shape := whole.intersection(window)).area:
            free, turns = shape.difference(shapely.union_all(tree.geometries[tree.query(shape)])), _turns(shape)
            regions = [free] if in_model or free.area > 0.99 * shape.area else [free, shape]
            tries = (lettering.inside(NAME, words, one, heights_mm, turns) for words in wordings for one in regions)
            if not lettering.first_free(chain.from_iterable(tries), masked=True):
                beside.append((wordings[0], shape.representative_point()))
    for ground in _open_ground(scene):
        if window.contains(ground):
            lettering.first_free(lettering.inside(NAME, "OPEN GROUND", ground, NAME_MM, _turns(ground)))
    clear_of = shapely.union_all(scene.rows("building", "hall", "road", *scene.yards, *NAMED)["shape"])
    for words, spot in (*beside, *_ways_in(scene, window)):
        lettering.called_out(NAME, words, spot.coords[0], BESIDE_MM, clear_of, window)
    for count in duct_counts(scene, mm) if any(mark.pen.layer == DUCTS for mark in others) else ():
        lettering.first_free([count] if count.height >= LEAST_MM * mm else [])
    return canvas


def _areas(scene: Scene) -> Iterator[Named]:
    opens = dict(scene.rows("hall", "core-room")[["name", "live"]].to_numpy(object).tolist())
    for hall in scene.near:
        name, month = shortened(hall.name), opens.get(hall.name)
        phase = (
            [f"{name} (PHASE {scene.phases.index(month) + 1})"] if scene.phases[1:] and month in scene.phases else []
        )
        yield [*phase, name], hall.footprint, HALL_MM
    halls = {hall.name for hall in scene.halls if hall.kind != "listed"}
    for use, name, shape, live in scene.rows("building", *NAMED)[["use", "name", "shape", "live"]].to_numpy(object):
        if use != "building":
            yield [(GROUNDS.get(use) or YARDS[use]).label.upper()], shape, NAME_MM
        elif live and name not in halls:
            yield ["PLANT ANNEX" if name.endswith(" annex") else shortened(name).upper()], shape, NAME_MM


def _open_ground(scene: Scene) -> list[shapely.Polygon]:
    """Where a road rings nothing, as beside a block that does not fill its pad."""
    used = scene.land["shape"][~scene.land.use.isin(["parcel", "road"])].to_numpy(object)
    roads = polygons_of(scene.shapes("road"))
    holes = (shapely.Polygon(ring) for road in roads for ring in road.interiors)
    return [hole for hole in holes if shapely.area(shapely.intersection(used, hole)).sum() < 1]


def _ways_in(scene: Scene, window: shapely.Geometry) -> Iterator[tuple[str, shapely.Geometry]]:
    for use, name, shape in scene.rows("gate", "utility")[["use", "name", "shape"]].to_numpy(object):
        assumed, seen = " (ASSUMED)" * (name == "assumed"), shape.intersection(window)
        if use == "utility" and seen.length:
            yield f"UTILITY LINE{assumed}", seen.interpolate(0.3, normalized=True)
        elif use == "gate" and not seen.is_empty:
            yield f"ENTRANCE{assumed}", seen
    for gate in shapely.get_parts(scene.fence_and_gates[1]):
        if gate.length and window.contains(gate):
            yield "GATE", gate.centroid


def _turns(shape: shapely.Geometry) -> tuple[float, float]:
    """Along its sides, the more level one first."""
    along = heading_deg(*box_corners(shape)[:2])
    first, second = sorted((upright(along), upright(along + 90)), key=abs)
    return first, second
