"""Racks as instances of a few types, which hold the geometry."""

from collections import defaultdict
from functools import cache

import shapely

from gridhall.equipment.catalog import STANDARD
from gridhall.exports.devices.inventory import devices
from gridhall.exports.drawing.measures import RACK_UNIT_M
from gridhall.exports.drawing.scene import PlannedHall
from gridhall.exports.formats.ifc.model import Entity, Model
from gridhall.exports.palette import RACKS
from gridhall.plan.result import Plan

CLASSES = {  # by the rack's kind; any other holds switches
    "compute": ("IfcCommunicationsAppliance", "COMPUTER"),
    "storage": ("IfcCommunicationsAppliance", "USERDEFINED"),
    "installed": ("IfcCommunicationsAppliance", "USERDEFINED"),
    "cdu": ("IfcHeatExchanger", "USERDEFINED"),
}
SWITCHES = "IfcCommunicationsAppliance", "NETWORKAPPLIANCE"
FACTS = ("hall", "pod", "row", "kind", "model", "gpus", "rated_kw", "liquid_kw", "mass_kg", "live", "cluster")


class Racks:
    def __init__(self, model: Model, plan: Plan) -> None:
        self._model, self._cabinet = model, plan.study.catalog.cabinets[STANDARD]
        self._devices: dict[str, list[str]] = defaultdict(list)
        self._heights_u: dict[str, int] = {}
        for device, rack, height_u in devices(plan)[["device", "rack", "rack_height_u"]].to_numpy(object):
            self._devices[rack].append(device)
            self._heights_u[rack] = int(height_u)
        self._type, self._instances = cache(self._new_type), defaultdict[Entity, list[Entity]](list)

    def height_m(self, rack: str) -> float:
        height_u = self._heights_u.get(rack, self._cabinet.height_u)
        return round(height_u * RACK_UNIT_M + self._cabinet.frame_height_m, 4)

    def add(self, hall: PlannedHall, room: Entity) -> list[Entity]:
        """A hall's racks, and a group for each of its pods."""
        model, added, pods = self._model, list[Entity](), defaultdict[str, list[Entity]](list)
        for row in hall.racks.to_dict("records"):
            name, kind = row["rack"], row["kind"]
            of_type = self._type(kind, row["model"], row["width_m"], row["depth_m"], self.height_m(name))
            place = model.place(room, row["x_m"], row["y_m"], 0, row["rotation_deg"])
            body = model.mapped_body(of_type.RepresentationMaps[0])
            rack = model.solid(CLASSES.get(kind, SWITCHES)[0], name, place, body)
            rack.Tag = rack.Name
            lists = {key: [part for part in row[key].split("|") if part] for key in ("fed_by", "cooled_by")}
            facts = {key: row[key] for key in FACTS} | lists | {"devices": self._devices[name]}
            model.describe(rack, "Gridhall_Rack", facts)
            for collection in (added, self._instances[of_type], pods[row["pod"]]):
                collection.append(rack)
        for pod in filter(None, pods):
            group = model.named("IfcGroup", pod, ObjectType="pod")
            model.relate("IfcRelAssignsToGroup", group, RelatedObjects=pods[pod], RelatingGroup=group)
        return added

    def tie_to_types(self) -> None:
        self._model.tie_to_types(self._instances)

    def _new_type(self, kind: str, entry: str, width_m: float, depth_m: float, height_m: float) -> Entity:
        model, (element, predefined) = self._model, CLASSES.get(kind, SWITCHES)
        footprint = shapely.box(-width_m / 2, -depth_m / 2, width_m / 2, depth_m / 2)
        body = model.prisms(footprint, 0, height_m, RACKS[kind].colour)
        of_type = model.named(
            f"{element}Type",
            " ".join(filter(None, (kind, "rack", entry, f"{width_m:g} x {depth_m:g} x {height_m:g} m"))),
            RepresentationMaps=[model.new("IfcRepresentationMap", model.origin, body)],
            ElementType=f"{kind} rack",
            PredefinedType=predefined,
        )
        sizes = {"width_m": width_m, "depth_m": depth_m, "height_m": height_m}
        mark = self._cabinet.mark_of("frame_height_m")
        of_type.HasPropertySets = [model.property_set(of_type, "Gridhall_RackType", sizes | {"height_mark": mark})]
        return of_type
