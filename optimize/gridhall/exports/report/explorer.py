"""What the hall explorer needs in the browser: each floor, rack, power element and cable run, packed small."""

import base64
import json
import zlib
from typing import Any

import numpy as np
import pandas as pd

from gridhall.engineering.fabric.routes import positions
from gridhall.exports.drawing.figures import hall_plan
from gridhall.exports.drawing.plane import box_sides_m
from gridhall.exports.drawing.scene import PlannedHall, Scene
from gridhall.exports.palette import RACKS, SERIES
from gridhall.plan.result import Plan

RACK_COLUMNS = (
    *("rack", "hall", "pod", "kind", "model", "gpus", "rated_kw", "live", "fed_by", "cooled_by"),
    *("x_m", "y_m", "width_m", "depth_m", "rotation_deg"),
)
POWER_COLUMNS = ("element", "kind", "group", "parent", "backed_by", "rating_kw", "normal_kw", "worst_kw", "description")
MOST_OTHER_HALLS = 4


def cable_runs(plan: Plan) -> pd.DataFrame:
    """cables.csv by pair of racks, each given as its row number in racks.csv."""
    cables, racks = plan.tables["cables"], pd.Index(plan.tables["racks"].rack)
    ends = {end: positions(racks, cables[end]) for end in ("from_rack", "to_rack")}
    numbered = cables.assign(**ends)[(ends["from_rack"] >= 0) & (ends["to_rack"] >= 0)]
    return numbered.groupby([*ends, "tier", "medium", "gbps", "length_m"], sort=False, as_index=False).links.sum()


def explorer_data(plan: Plan, scene: Scene, runs: pd.DataFrame) -> str:
    """JSON, deflated and in base 64."""
    floors: dict[tuple, int] = {}
    drawn: list[dict[str, object]] = []
    halls = []
    for hall in scene.halls:
        if (layout := _layout(hall)) not in floors:
            floors[layout] = len(drawn)
            floor = hall_plan(hall, with_racks=False)
            drawn.append({"svg": floor.svg, "key": floor.key, "origin": floor.origin})
        halls.append({"name": hall.name, "floor": floors[layout], "about": about(hall)})
    data = {
        "floors": drawn,
        "halls": halls,
        "kinds": RACKS,
        "colours": SERIES[:-1],
        "racks": _columns(plan.tables["racks"].reindex(columns=RACK_COLUMNS)),
        "power": _columns(plan.tables.get("power", pd.DataFrame()).reindex(columns=POWER_COLUMNS)),
        "cables": _columns(runs),
    }
    return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 3)).decode()


def about(hall: PlannedHall) -> str:
    sides = " \N{MULTIPLICATION SIGN} ".join(f"{round(side, 1):g}" for side in box_sides_m(hall.outline))
    gpus = f", {hall.racks.gpus.sum():,} physical GPUs" if hall.racks.gpus.any() else ""
    return f"{hall.title}: {sides} m, {len(hall.racks):,} racks{gpus}"


def other_layouts(scene: Scene) -> list[PlannedHall]:
    """For paper: the core room, then a hall of each layout but the fullest's."""
    first = {_layout(scene.fullest): scene.fullest}
    for hall in sorted(scene.halls, key=lambda hall: hall.kind != "core-room"):
        first.setdefault(_layout(hall), hall)
    return list(first.values())[1 : 1 + MOST_OTHER_HALLS]


def _layout(hall: PlannedHall) -> tuple:
    pods = [name.rpartition("-")[2] for name in hall.floor["name"].fillna("").tolist()]
    drawn = (*hall.floor.wkt, *hall.trays.wkt, *hall.trays.trays)
    return drawn, tuple(pods), hall.racks[["x_m", "y_m"]].to_numpy(float).tobytes()


def _columns(table: pd.DataFrame) -> dict[str, Any]:
    """Each column as its different values, and the number of each row's value."""
    packed = {}
    for name, column in table.items():
        codes, found = pd.factorize(column.replace(np.inf, np.nan).round(3) if column.dtype == float else column)
        packed[str(name)] = {"values": found.tolist(), "codes": codes.tolist()}  # a blank has the code -1
    return packed
