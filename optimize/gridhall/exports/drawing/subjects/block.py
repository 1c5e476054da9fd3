"""A block, the substation or a yard, close up: each machine with its clearance and tag. In the plot's own frame."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import pandas as pd
import shapely

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS, Pen, rack_pen
from gridhall.exports.drawing.lettering import Lettering, text_corners
from gridhall.exports.drawing.marks import Area, Bounds, Frame, Text
from gridhall.exports.drawing.plane import bounds_of, rack_corners, turned
from gridhall.exports.drawing.scene import PlannedHall, Scene
from gridhall.exports.drawing.subjects.grounds import draw_machines
from gridhall.exports.drawing.text import shortened
from gridhall.exports.palette import YARDS

TAG, ROOM_NAME, DIMENSION = PENS["E-EQPM-IDEN"], PENS["A-AREA-ROOM-IDEN"], PENS["C-ANNO-DIMS"]
CLEARANCE, DETAIL = PENS["E-EQPM-CLER"], PENS["E-EQPM-SYMB"]
TAG_MM, ROOM_MM = (3, 2.5, 2, 1.6), (2.5, 2, 1.6)
STRIPS_OUT_MM, OVERALL_OUT_MM = 7, 14
BESIDE_M = 60  # a listed hall that is farther from its annex is left out of the annex's drawing


@dataclass(frozen=True, eq=False)
class Plot:
    """`land` and `machines` are rows of the site's tables, with `shape` in the plot's frame."""

    name: str
    hall: PlannedHall | None
    frame: Frame  # to the site's
    land: pd.DataFrame
    machines: pd.DataFrame

    def shapes(self, *uses: str) -> list[shapely.Geometry]:
        return list(self.land["shape"][self.land.use.isin(uses)])

    def squared(self, shapes: Any) -> Any:
        """From the site's frame."""
        return shapely.transform(shapes, lambda points: turned(points, -self.frame.degrees))

    @cached_property
    def bounds(self) -> Bounds:
        return bounds_of([*self.land["shape"], *self.machines["shape"]])

    @cached_property
    def roof(self) -> pd.DataFrame:
        return self.machines[self.machines.stands == "roof"]


def block_of(scene: Scene, hall: PlannedHall) -> Plot | None:
    """Nothing for a hall that has no machines of its own."""
    own, land = scene.machines[scene.machines.serves == hall.name], scene.land
    if own.empty:
        return None
    building, rooms = scene.building_of(hall), scene.rooms_of(hall)
    walls = shapely.union_all(building["shape"])
    uses = ["power", "cooling", *["hall", "core-room"] * (hall.footprint.distance(walls) < BESIDE_M)]
    return _plot(
        hall.name, hall, pd.concat([building, rooms, land[land.use.isin(uses) & (land["name"] == hall.name)]]), own
    )


def yards_of(scene: Scene) -> Iterator[Plot]:
    """The substation, and each pad of gas or battery plant."""
    shared, yards = scene.machines[scene.machines.serves == ""], scene.rows("substation", "gas", "battery")
    for number, (use, name, shape) in enumerate(yards[["use", "name", "shape"]].itertuples(index=False)):
        own = shared[shapely.contains_xy(shape, shared.x_m.to_numpy(float), shared.y_m.to_numpy(float))]
        if len(own):
            yield _plot(YARDS[use].label.capitalize() + name.removeprefix(use), None, yards.iloc[[number]], own)


def _plot(name: str, hall: PlannedHall | None, land: pd.DataFrame, machines: pd.DataFrame) -> Plot:
    """Its machines stand square, and its rows of machines run across the page."""
    frame = Frame(degrees=(float(machines.rotation_deg.iloc[0]) + 80) % 180 - 80)
    plot = Plot(name, hall, frame, land, machines)
    land, machines = (rows.assign(shape=plot.squared(rows["shape"].to_numpy(object))) for rows in (land, machines))
    return replace(plot, land=land, machines=machines)


def draw_floor(plot: Plot, mm: float) -> Canvas:
    """The racks, doors and columns of its hall, as plain shapes."""
    canvas, hall = Canvas(mm), plot.hall
    if hall is None or not plot.shapes("hall", "core-room"):
        return canvas
    for feature, layer in (("door", "A-DOOR-CLER"), ("obstacle", "S-COLS")):
        canvas.shapes(PENS[layer], hall.shapes(feature))
    for kind, corners in zip(hall.racks.kind.tolist(), rack_corners(hall.racks).tolist(), strict=True):
        canvas.marks.append(Area(rack_pen(kind)._replace(weight_mm=0.09), [corners]))
    return canvas.placed(hall.frame).placed(plot.frame.inverse())


def draw_ground_floor(plot: Plot, mm: float, tagged: bool = True) -> Canvas:
    """What a close view adds to the site's shapes: clearances, tags, the names of rooms, and dimensions."""
    canvas, machines = Canvas(mm), plot.machines[plot.machines.stands != "roof"]
    walls, rooms = shapely.union_all(plot.shapes("building")), plot.land[plot.land.use == "room"]
    _dimension(canvas, plot)
    lettering = Lettering(canvas)
    if tagged:
        for machine in machines.itertuples():
            around = machine.shape.buffer(machine.clear_m, join_style="mitre")
            room = next((room for room in rooms["shape"] if room.contains(machine.shape.centroid)), None)
            canvas.shapes(CLEARANCE, [around.intersection(room) if room else around.difference(walls)])
        _detail(canvas, machines, DETAIL)
        _tag(lettering, machines, TAG)
    if plot.hall and plot.shapes("hall", "core-room"):
        floor, words = plot.shapes("hall", "core-room")[0], shortened(plot.hall.title.removesuffix(" CORE")).upper()
        racks = plot.squared(shapely.transform(plot.hall.occupied, plot.hall.to_site))
        tries = (lettering.inside(ROOM_NAME, words, one, (4, 3, 2)) for one in (floor.difference(racks), floor))
        lettering.first_free(chain.from_iterable(tries), masked=True)
    rooms = rooms if tagged else rooms[~rooms["name"].str.contains(r" electrical \w+$")]
    solid = shapely.union_all(machines["shape"])
    for name, room in zip(rooms["name"], rooms["shape"], strict=True):
        words = name.removeprefix(f"{plot.name} ").upper().replace("ELECTRICAL", "ELEC")
        options = (
            lettering.inside(ROOM_NAME, each, room.difference(solid), ROOM_MM, (0, 90))
            for each in (words, words.split()[-1])
        )
        lettering.first_free(chain.from_iterable(options), masked=True)
    return canvas


def draw_roof(plot: Plot, mm: float) -> Canvas:
    canvas, walls = draw_machines(plot.roof, mm), shapely.union_all(plot.shapes("building"))
    canvas.shapes(PENS["C-BLDG-SHEL"], [walls])
    below = [shape.boundary for shape in plot.shapes("hall", "core-room") if walls.contains(shape.centroid)]
    canvas.shapes(PENS["A-AREA-ROOM"]._replace(linetype="DASHED"), below)
    around = shapely.buffer(plot.roof["shape"].to_numpy(object), plot.roof.clear_m.to_numpy(float), join_style="mitre")
    canvas.shapes(CLEARANCE, shapely.intersection(around, walls))
    _tag(Lettering(canvas), plot.roof, TAG)
    return canvas


def _tag(lettering: Lettering, machines: pd.DataFrame, pen: Pen) -> None:
    """On the machine, at the largest size that fits; else over its edges, or beside it."""
    mm = lettering.canvas.mm
    for tag, kind, shape in zip(machines.tag, machines.kind, machines["shape"], strict=True):
        west, south, east, north = shape.bounds
        x, y, least = (west + east) / 2, (south + north) / 2, TAG_MM[-1] * mm
        degrees = 90 if north - south > 1.5 * (east - west) else 0
        on = [Text(pen, tag, (x, y), height_mm * mm, degrees) for height_mm in TAG_MM]
        fitting = [text for text in on if shape.contains(shapely.Polygon(text_corners(text, 0.1)))]
        beside = [Text(pen, tag, (x, y + step * least), least, degrees) for step in (0, 1.6, -1.6, 3.2, -3.2)]
        lettering.first_free([*fitting, *beside], masked=kind == "hv-bay")


def _detail(canvas: Canvas, machines: pd.DataFrame, pen: Pen) -> None:
    """A high-voltage bay shows its three phases, and a main transformer what it is joined to."""
    shapes = dict(zip(machines["name"], machines["shape"], strict=True))
    for name in machines["name"][machines.kind == "main-transformer"]:
        for other in filter(None, map(shapes.get, (f"{name}-HV", name.replace("MT", "MV")))):
            ends = shapely.LineString([shapes[name].centroid, other.centroid])
            canvas.shapes(pen, [ends.difference(shapes[name]).difference(other)])
    for bay in machines["shape"][machines.kind == "hv-bay"]:
        west, south, east, north = bay.bounds
        side = (east - west) / 8
        for x in (west + 1.5 * side, east - 1.5 * side, (west + east) / 2):
            canvas.line(pen, (x, south), (x, north))
            for share in (0.2, 0.8):
                canvas.circle(pen._replace(about=""), (x, south + share * (north - south)), side / 2)


def _dimension(canvas: Canvas, plot: Plot) -> None:
    """What is new: overall, and each strip of yards, rooms and hall."""
    is_listed = plot.hall is not None and plot.hall.kind == "listed"
    land = plot.land[(plot.land.use != "hall") | (not is_listed)]
    land = land.sort_values("use", key=lambda use: ~use.isin(["hall", "core-room"]), kind="stable")  # never left out
    west, south, east, north = bounds_of(list(land["shape"]))
    strips = land["shape"][(land.use != "room") | land["name"].str.contains(r" gallery [A-Z]$")]
    built = land["shape"][land.use.isin(["building", "hall", "core-room"])]
    xs = _stops([x for shape in built for x in shape.bounds[::2]], west, east, canvas.mm)
    ys = _stops([y for shape in strips for y in shape.bounds[1::2]], south, north, canvas.mm)
    for stops in ([(x, south) for x in xs], [(east, y) for y in ys]):
        for start, end in pairwise(stops if len(stops) > 2 else ()):
            canvas.dimension(DIMENSION, start, end, -STRIPS_OUT_MM, 2)
        canvas.dimension(DIMENSION, stops[0], stops[-1], -OVERALL_OUT_MM)


def _stops(edges_m: list[float], low_m: float, high_m: float, mm: float) -> list[float]:
    """None so near another that there is no room for the figure."""
    stops = [low_m, high_m]
    for at_m in edges_m:
        if all(abs(at_m - other_m) > 20 * mm for other_m in stops):
            stops.append(float(at_m))
    return sorted(stops)
