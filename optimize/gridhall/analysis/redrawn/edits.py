"""What a drafter did to the racks, and their new places in their halls."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import shapely

from gridhall.analysis.redrawn.frames import PLACE, Reading, points_of
from gridhall.analysis.redrawn.matching import match
from gridhall.checks.faults import TOLERANCE_M
from gridhall.checks.layout.rooms import read_rooms
from gridhall.errors import InputError
from gridhall.exports.drawing.plane import turned
from gridhall.readers.gis.features import encodable

TOLERANCE_DEG = 0.05
TOLERANCE_SIZE = 0.005  # as a share


@dataclass
class Edits:
    racks: pd.DataFrame  # racks.csv as drawn, with the deleted ones where they were
    moved: list[dict[str, Any]] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    unnamed: int = 0
    faults: list[str] = field(default_factory=list)


def find_edits(reading: Reading, file: str) -> Edits:
    planned, drawn = reading.planned, reading.drawn.assign(own=match(reading, file))
    edits = Edits(reading.plan.tables["racks"].reset_index(drop=True).copy())
    for rack in planned[planned.expected & ~planned.index.isin(drawn.own)].itertuples():
        edits.deleted.append(rack.rack)
        loss = f"its {rack.gpus:,} GPUs" if rack.gpus else f"this {rack.kind} rack"
        edits.faults.append(f"rack {rack.rack} is not in the drawing, and the plan needs {loss}")
    for block in drawn[drawn.own < 0].itertuples():
        name = encodable(block.name[:80]) or block.block
        edits.added.append(name)
        what = f"a copy of rack {name}" if block.row >= 0 else f"a new rack, {name},"
        edits.faults.append(f"{what} stands at ({block.x:.2f}, {block.y:.2f}); the plan has no power or cables for it")
    drawn = drawn[drawn.own >= 0].sort_values("own")
    before = planned.loc[drawn.own].set_axis(drawn.index)
    edits.unnamed = int((drawn.name == "").sum())
    renamed = (drawn.name != "") & (drawn.row != drawn.own)
    edits.renamed = dict(zip(before.rack[renamed], map(encodable, drawn.name[renamed]), strict=True))
    factors = drawn[["width_factor", "depth_factor"]].to_numpy(float)
    resized = ~np.isclose(factors, np.median(factors) if len(drawn) else 1, rtol=TOLERANCE_SIZE, atol=0).all(axis=1)
    for name in before.rack[resized | ((drawn.block != before.block) & (drawn.block != ""))]:
        edits.faults.append(f"rack {name} is drawn at another size or as another type; it is judged as the plan has it")
    _move(reading, drawn, before, edits, file)
    return edits


def _move(reading: Reading, drawn: pd.DataFrame, before: pd.DataFrame, edits: Edits, file: str) -> None:
    off_m = np.hypot(*(points_of(drawn) - points_of(before)).T)
    turn_deg = (180 - (180 - drawn.rotation_deg + before.rotation_deg).round(6) % 360).to_numpy()
    rooms = {room.name: room for room in read_rooms(reading.plan)}
    homes, inside = before.hall.to_numpy(object, copy=True), np.zeros(len(drawn), bool)
    for name, room in rooms.items():
        here = shapely.contains_xy(room.on_site(room.outline), *points_of(drawn).T)
        homes[here], inside = name, inside | here
    if not inside.any():
        raise InputError(
            f"{file}: none of its racks stands in a building of this plan. If the whole drawing was shifted, "
            "turned or scaled, put it back: only racks may move."
        )
    for at in np.flatnonzero((off_m > TOLERANCE_M) | (np.abs(turn_deg) > TOLERANCE_DEG)):
        block, rack, hall = drawn.iloc[at], before.iloc[at], rooms[homes[at]].row
        x_m, y_m = turned(np.array([block.x_m - hall.x_m, block.y_m - hall.y_m]), -hall.rotation_deg).round(5).tolist()
        degrees = round(float(block.rotation_deg) - hall.rotation_deg, 3) % 360
        edits.racks.loc[block.own, ["hall", *PLACE]] = [hall.hall, x_m, y_m, degrees]
        place = {"hall": hall.hall if inside[at] else None, "x_m": x_m, "y_m": y_m, "rotation_deg": degrees}
        change = {"distance_m": round(float(off_m[at]), 3), "turned_deg": round(float(turn_deg[at]), 2) + 0.0}
        edits.moved.append({"rack": rack.rack, "from_hall": rack.hall} | place | change)
