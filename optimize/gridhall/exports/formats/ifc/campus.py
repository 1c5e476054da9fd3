"""The site, its buildings, and what stands in them."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import shapely

from gridhall.equipment.campus import FloorRules
from gridhall.equipment.catalog import STANDARD
from gridhall.exports.drawing.marks import heading_deg
from gridhall.exports.drawing.plane import box_sides_m
from gridhall.exports.drawing.scene import PlannedHall, Scene
from gridhall.exports.formats.ifc.georeference import compound_angle, georeference
from gridhall.exports.formats.ifc.machines import Machines
from gridhall.exports.formats.ifc.model import Entity, Model
from gridhall.exports.formats.ifc.racks import Racks
from gridhall.exports.formats.ifc.services import busways, pipes
from gridhall.exports.formats.ifc.shells import FLOOR, SAME_WALL_M, SHEET_M, Shell, site_works
from gridhall.exports.geo import NOT_PLACED
from gridhall.exports.palette import GROUNDS, OTHER, YARDS
from gridhall.plan.result import Plan
from gridhall.study.months import month_text

GROUND, ROOM, HOT_AISLE, DOORWAY, TRAY = "#b9cfa5", "#dbe9f6", "#e8553f", "#8cc98a", "#f2c230"
CAMPUS_FACTS = {"rack", "switch", "cooling", "redundancy", "survives", "gpus", "compute_racks", "pods", "ready", "pue"}


def campus_model(plan: Plan) -> Model:
    scene, site, campus = Scene(plan), plan.site, plan.campus
    model = Model(plan.summary.name, site.name, f"{month_text(plan.study.start)}-01T00:00:00")
    centre = shapely.union_all([hall.footprint for hall in scene.near] or [scene.parcel]).centroid
    georeference(model, site, complex(centre.x, centre.y))
    place, body = model.place(None), model.prisms(scene.parcel, -2 * SHEET_M, -SHEET_M, GROUND)
    ground = model.solid("IfcSite", site.name, place, body, CompositionType="ELEMENT")
    ground.RefLatitude, ground.RefLongitude = compound_angle(site.lat), compound_angle(site.lon)
    facts = campus.model_dump(include=CAMPUS_FACTS) | {"it_kw": 1000 * campus.it_mw, "peak_kw": 1000 * campus.peak_mw}
    land = {"area_m2": scene.parcel.area, "boundary": "assumed square" if site.parcel_is_assumed else "given"}
    model.describe(ground, "Gridhall_Campus", facts | land)
    maker = Buildings(model, ground, plan, scene)
    buildings = [
        maker.of_hall(hall, row | {"note": NOT_PLACED if hall in scene.far else ""})
        for hall, row in zip(scene.halls, plan.tables["halls"].to_dict("records"), strict=True)
    ]
    buildings += maker.others()
    outdoors = maker.machines.add(scene.machines[scene.machines.stands == "ground"])
    model.contain(ground, [*outdoors, *(site_works(model, ground, scene) if scene.is_laid_out else ())])
    maker.racks.tie_to_types()
    maker.machines.tie_to_types()
    model.aggregate(model.project, [ground])
    model.aggregate(ground, [*buildings, *_yards(model, ground, scene)])
    return model


def _yards(model: Model, ground: Entity, scene: Scene) -> Iterator[Entity]:
    for use in (*scene.yards, "laydown", "reserved"):
        shape, look = shapely.union_all(scene.shapes(use)), GROUNDS.get(use) or YARDS[use]
        if shape.area:
            yard = _space(model, ground, look.label, "yard", model.prisms(shape, -SHEET_M, 0, look.colour), "EXTERNAL")
            model.describe(yard, "Gridhall_Yard", {"use": use, "area_m2": shape.area})
            yield yard


def _space(model: Model, parent: Entity, name: str, use: str, body: Entity, predefined: str = "INTERNAL") -> Entity:
    composition = "PARTIAL" if parent.is_a("IfcSpace") else "ELEMENT"
    kinds = {"ObjectType": use, "CompositionType": composition, "PredefinedType": predefined}
    return model.solid("IfcSpace", name, model.place(parent), body, use, **kinds)


class Buildings:
    def __init__(self, model: Model, ground: Entity, plan: Plan, scene: Scene) -> None:
        self.model, self.ground, self.scene, catalog = model, ground, scene, plan.study.catalog
        self.rules = catalog.floor[STANDARD]
        self.height_m = catalog.block_rules[STANDARD].height_m if scene.is_laid_out else 0
        self.racks, self.machines = Racks(model, plan), Machines(model, ground)
        self.busways = set(plan.tables["power"].query("kind == 'busway'").element)

    def of_hall(self, hall: PlannedHall, row: dict[str, Any]) -> Entity:
        """With its annex, if it is a listed one."""
        model, rules = self.model, self.rules
        building, storey = self._building(hall.name, hall.frame.x, hall.frame.y, 0, hall.frame.degrees)
        facts = {key: row[key] for key in ("kind", "area_m2", "pods", "live", "note")} | {"it_kw": 1000 * row["it_mw"]}
        model.describe(building, "Gridhall_Hall", facts | {"height_mark": rules.mark_of("clear_height_m")})
        racks_m = max(map(self.racks.height_m, hall.racks["rack"]), default=0)
        trays_m = racks_m + rules.rise_m
        clear_m = max(rules.clear_height_m, trays_m + rules.tray_depth_m)
        use = "core room" if hall.kind == "core-room" else "data hall"
        room = _space(model, storey, hall.name, use, model.prisms(hall.outline, 0, clear_m, ROOM, 0.85))
        model.aggregate(room, list(_kept_clear(model, room, hall, racks_m or clear_m)))
        rooms, structure = [room], list(_structure(model, storey, hall, rules, clear_m))
        inside = [*self.racks.add(hall, room), *_trays(model, room, hall, rules, trays_m)]
        if self.scene.is_laid_out:
            shell = Shell(model, self.ground, hall.name, max(self.height_m, clear_m))
            more_rooms, more_structure = self._block(hall, shell, clear_m)
            rooms, structure = rooms + more_rooms, structure + more_structure
            inside += [*busways(model, room, hall, self.busways, racks_m), *pipes(model, room, hall, racks_m)]
        model.aggregate(storey, rooms)
        model.contain(storey, structure)
        model.contain(room, inside)
        return building

    def others(self) -> Iterator[Entity]:
        """New buildings with no hall, such as the offices."""
        rows = self.scene.rows("building").query("live != ''")
        taken = {number for hall in self.scene.halls for number in self.scene.building_of(hall).index}
        for name, shape, live in rows.drop(index=list(taken))[["name", "shape", "live"]].itertuples(index=False):
            (building, storey), shell = self._building(name), Shell(self.model, self.ground, name, self.height_m)
            self.model.describe(building, "Gridhall_Building", {"area_m2": shape.area, "live": live})
            slabs = shell.slab(shape, "floor"), shell.slab(shape, "roof", is_roof=True)
            self.model.contain(storey, [*slabs, *shell.walls([shape], [])])
            yield building

    def _building(self, name: str, *offset: float) -> tuple[Entity, Entity]:
        model, whole = self.model, {"CompositionType": "ELEMENT"}
        building = model.named("IfcBuilding", name, ObjectPlacement=model.place(self.ground, *offset), **whole)
        level = {"ObjectPlacement": model.place(building), "Elevation": 0.0}
        storey = model.named("IfcBuildingStorey", "Ground floor", name, **level, **whole)
        model.aggregate(building, [storey])
        return building, storey

    def _block(self, hall: PlannedHall, shell: Shell, clear_m: float) -> tuple[list[Entity], list[Entity]]:
        """The rooms round a hall, with their machines; and the walls, the slabs and what stands on the roof."""
        model, scene, spaces = self.model, self.scene, []
        rooms, own = scene.rooms_of(hall), scene.machines[scene.machines.serves == hall.name]
        indoors = own[own.stands == "indoors"]
        for name, shape in zip(rooms["name"], rooms["shape"], strict=True):
            use = name.removeprefix(f"{hall.name} ").partition(" ")[0]
            spaces.append(_space(model, self.ground, name, use, model.prisms(shape, 0, clear_m, ROOM, 0.85)))
            within = shapely.contains_xy(shape, indoors.x_m.to_numpy(float), indoors.y_m.to_numpy(float))
            model.contain(spaces[-1], self.machines.add(indoors[within]))
            indoors = indoors[~within]
        new = list(scene.building_of(hall)["shape"])
        outside, inner = ([*new, hall.footprint], []) if hall.kind == "listed" else (new, [hall.footprint])
        elements = [*shell.walls(outside, [*inner, *rooms["shape"]]), *self.machines.add(indoors)]
        elements += self.machines.add(own[own.stands == "roof"], shell.height_m + SHEET_M)
        if len(rooms):
            floor = shapely.union_all(new).difference(hall.footprint.buffer(SAME_WALL_M, join_style="mitre"))
            elements.append(shell.slab(floor, "floor of the rooms"))
        return spaces, [*elements, *(shell.slab(shape, "roof", is_roof=True) for shape in outside)]


def _kept_clear(model: Model, room: Entity, hall: PlannedHall, height_m: float) -> Iterator[Entity]:
    for feature, use, colour in (("hot-aisle", "hot aisle", HOT_AISLE), ("door", "doorway", DOORWAY)):
        rows = hall.floor[hall.floor["feature"] == feature]
        for name, shape in zip(rows["name"], rows["shape"], strict=True):
            yield _space(model, room, f"{name or hall.name} {use}", use, model.prisms(shape, 0, height_m, colour, 0.6))


def _structure(model: Model, storey: Entity, hall: PlannedHall, rules: FloorRules, clear_m: float) -> Iterator[Entity]:
    def element(kind: str, name: str, body: Entity, **more: str) -> Entity:
        return model.solid(kind, f"{hall.name} {name}", model.place(storey), body, **more)

    floor = model.prisms(hall.outline, -SHEET_M, 0, FLOOR)
    yield element("IfcSlab", "floor", floor, PredefinedType="FLOOR", Description="Its thickness is not designed.")
    for number, shape in enumerate(hall.shapes("obstacle"), 1):
        body = model.prisms(shape, 0, clear_m, OTHER)
        if max(box_sides_m(shape)) <= rules.max_column_m:
            yield element("IfcColumn", f"column {number}", body, PredefinedType="COLUMN")
        else:
            yield element("IfcBuildingElementProxy", f"obstacle {number}", body, ObjectType="obstacle")


def _trays(model: Model, room: Entity, hall: PlannedHall, rules: FloorRules, underside_m: float) -> list[Entity]:
    """A segment for each straight run, from its start along its own x."""
    runs = [(start, end) for line in hall.shapes("tray") for start, end in pairwise(line.coords) if start != end]
    trays, half_m = [], rules.tray_width_m / 2
    for number, (start, end) in enumerate(runs, 1):
        name, length_m = f"{hall.name} tray {number}", round(math.dist(start, end), 6)
        place = model.place(room, *start, underside_m, heading_deg(start, end))
        body = model.prisms(shapely.box(0, -half_m, length_m, half_m), 0, rules.tray_depth_m, TRAY)
        tray = model.solid("IfcCableCarrierSegment", name, place, body, PredefinedType="CABLETRAYSEGMENT")
        sizes = {"length_m": length_m, "width_m": rules.tray_width_m, "depth_m": rules.tray_depth_m}
        model.describe(tray, "Gridhall_Tray", {"hall": hall.name, **sizes, "size_mark": rules.mark_of("tray_width_m")})
        trays.append(tray)
    return trays
