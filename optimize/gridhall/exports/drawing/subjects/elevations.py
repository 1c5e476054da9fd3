"""Front elevations: one rack for each way in which racks are filled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from gridhall.equipment.catalog import STANDARD
from gridhall.exports.devices.inventory import devices
from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS
from gridhall.exports.drawing.marks import Frame
from gridhall.exports.drawing.measures import INCH_M, RACK_UNIT_M, Measures
from gridhall.exports.drawing.tiles import Tile
from gridhall.exports.palette import RACKS
from gridhall.plan.result import Plan
from gridhall.wording import counted

PANEL_M = 19 * INCH_M  # EIA-310
OUTLINE, DEVICE, WORDS = PENS["T-ELEV-OTLN"], PENS["T-ELEV-EQPM"], PENS["T-ELEV-IDEN"]
CAPTION_MM, SIDE_MM = 30, 22
NOTES = [
    "Racks that are filled alike are drawn once, from the front, with the names of the first.",
    "Units count up from the bottom. Devices have the same names and units in every export.",
    "The order of devices in GB200 and GB300 NVL72 racks follows NVIDIA's guide. In other racks it is assumed.",
    "In names, n is a host, NVS a scale-up switch, PS a power shelf, MG a management switch and ST storage.",
    "Installed racks are not drawn.",
]


def elevation_tiles(plan: Plan, measures: Measures, scale: int) -> Iterator[Tile]:
    held: dict[str, list[Any]] = defaultdict(list)
    for device in devices(plan).itertuples():
        held[device.rack].append(device)
    alike: dict[object, list[Any]] = defaultdict(list)
    for rack in plan.tables["racks"].query("kind != 'installed'").itertuples():
        filling = tuple((each.model, each.unit, each.height_u) for each in held[rack.rack])
        alike[rack.kind, rack.model, filling].append(rack)
    for racks in sorted(alike.values(), key=lambda racks: (-racks[0].gpus, racks[0].kind, -len(racks))):
        yield _elevation(plan, racks, held[racks[0].rack], measures, 1000 / scale)


def _elevation(plan: Plan, racks: Sequence[Any], held: Sequence[Any], measures: Measures, mm_per_m: float) -> Tile:
    rack, cabinet, canvas = racks[0], plan.study.catalog.cabinets[STANDARD], Canvas()
    units = max((device.rack_height_u for device in held), default=cabinet.height_u)
    unit_mm, panel_mm, width_mm = RACK_UNIT_M * mm_per_m, PANEL_M * mm_per_m, rack.width_m * mm_per_m
    height_mm = units * unit_mm + cabinet.frame_height_m * mm_per_m
    left, first = SIDE_MM + (width_mm - panel_mm) / 2, CAPTION_MM + cabinet.frame_height_m * mm_per_m / 2
    canvas.box(OUTLINE, SIDE_MM, CAPTION_MM, width_mm, height_mm)
    canvas.line(OUTLINE, (SIDE_MM - 5, CAPTION_MM), (SIDE_MM + width_mm + 5, CAPTION_MM))
    canvas.box(WORDS, left, first, panel_mm, units * unit_mm)
    for unit in range(units):
        canvas.text(WORDS, str(unit + 1), (left - 1, first + (unit + 0.5) * unit_mm), 1.8, "right")
    for device in held:
        y, tall_mm = first + (device.unit - 1) * unit_mm, device.height_u * unit_mm
        canvas.box(DEVICE, left, y, panel_mm, tall_mm)
        lines = [device.device, f"{device.model}, {device.height_u:g}U"][: 1 + (tall_mm > 7)]
        at = left + panel_mm / 2, y + tall_mm / 2 + 1.7 * (len(lines) - 1)
        canvas.lines(WORDS, lines, at, 2, panel_mm - 2, "centre")
    typical = f"Typical of {counted(len(racks), 'rack')}" if len(racks) > 1 else "One rack"
    kind, room_mm = RACKS[rack.kind].label.capitalize(), width_mm + SIDE_MM - 4
    lines = [f"{kind}: {rack.model}", f"{rack.rated_kw:,.4g} kW, {rack.mass_kg:,.0f} kg", typical]
    canvas.text(WORDS, rack.rack, (SIDE_MM, CAPTION_MM - 6), 3, "left", room_mm)
    canvas.lines(WORDS, lines, (SIDE_MM, CAPTION_MM - 12), 2.3, room_mm)
    top, size = CAPTION_MM + height_mm, f"{measures.length(rack.width_m)} wide, {measures.length(rack.depth_m)} deep"
    canvas.text(WORDS, size, (SIDE_MM + width_mm / 2, top + 4), 2.3)
    return Tile(canvas.placed(Frame(0, -top - 12)), width_mm + SIDE_MM + 2, top + 12)
