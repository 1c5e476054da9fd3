"""What serves a hall's rows: cold aisles, busways and coolant pipes. Offsets are chosen for legibility."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import shapely

from gridhall.equipment.campus import FloorRules
from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import PENS
from gridhall.exports.drawing.marks import Frame, Point, upright
from gridhall.exports.drawing.scene import PlannedHall

BUSWAY_INSET_M, BUSWAY_PITCH_M = 0.03, 0.06  # from the backs of the racks, over them
PIPES = {PENS["M-CWTR-SPLY"]: 0.09, PENS["M-CWTR-RETN"]: 0.18}  # behind the racks, in metres
SAME_ROW_M = 0.3
BUSWAY_NAME = PENS["E-POWR-BUSW-IDEN"]


class RackRow:
    """Racks side by side, in a frame with x along them and y from the line of their backs into the hot aisle."""

    def __init__(self, racks: Sequence[Any]) -> None:
        self.racks, self.frame = racks, _back_of(racks[0])
        self.along_m = [x for x, _ in self.frame.inverse().points((rack.x_m, rack.y_m) for rack in racks)]
        self.start_m = min(x - rack.width_m / 2 for x, rack in zip(self.along_m, racks, strict=True))
        self.end_m = max(x + rack.width_m / 2 for x, rack in zip(self.along_m, racks, strict=True))
        self.depth_m = max(rack.depth_m for rack in racks)

    def line(self, y_m: float, inset_m: float = 0.08) -> list[Point]:
        return self.frame.points([(self.start_m + inset_m, y_m), (self.end_m - inset_m, y_m)])


def _back_of(rack: Any) -> Frame:
    return Frame(*Frame(rack.x_m, rack.y_m, rack.rotation_deg).point((0, rack.depth_m / 2)), rack.rotation_deg)


def rows_of(racks: Sequence[Any]) -> list[RackRow]:
    lines: list[tuple[Frame, list[Any]]] = []
    for rack in racks:
        back = _back_of(rack)
        for inward, members in lines:
            if members[0].rotation_deg == rack.rotation_deg and abs(inward.point((back.x, back.y))[1]) < SAME_ROW_M:
                members.append(rack)
                break
        else:
            lines.append((back.inverse(), [rack]))
    return [RackRow(members) for _, members in lines]


def new_racks(hall: PlannedHall) -> list[Any]:
    return list(hall.racks[hall.racks.kind != "installed"].itertuples())


def draw_cold_aisles(canvas: Canvas, hall: PlannedHall, rules: FloorRules) -> None:
    strips = []
    for rack in new_racks(hall):
        x, front = rack.width_m / 2 + 1e-3, -rack.depth_m / 2  # a hair wider, so that neighbours merge
        corners = [(-x, front), (-x, front - rules.cold_aisle_m), (x, front - rules.cold_aisle_m), (x, front)]
        strips.append(shapely.Polygon(Frame(rack.x_m, rack.y_m, rack.rotation_deg).points(corners)))
    canvas.shapes(PENS["M-HVAC-AISL-COLD"], [shapely.union_all(strips).simplify(0.002)])


def fed_rows(hall: PlannedHall, busways: Collection[str]) -> Iterator[tuple[list[str], list[RackRow]]]:
    """Busways that feed the same racks, with the rows of those, from the longest."""
    fed: dict[str, list[Any]] = defaultdict(list)
    for rack in new_racks(hall):
        fed[rack.fed_by].append(rack)
    for fed_by, racks in fed.items():
        if names := [name for name in fed_by.split("|") if name in busways]:
            yield names, sorted(rows_of(racks), key=lambda row: -len(row.racks))


def busway_line(row: RackRow, number: int) -> list[Point]:
    return row.line(-BUSWAY_INSET_M - number * BUSWAY_PITCH_M)


def draw_busways(canvas: Canvas, hall: PlannedHall, ratings: Mapping[str, str], rules: FloorRules) -> None:
    for names, rows in fed_rows(hall, ratings):
        start = f"{rows[0].racks[0].pod.rpartition('-')[0]}-"  # the hall, as its pods spell it
        for row in rows:
            for number in range(len(names)):
                canvas.line(PENS["E-POWR-BUSW"], *busway_line(row, number))
            if row is not rows[0] and len(row.racks) < 3:  # too short for words
                continue
            words = f"{_joined(names).removeprefix(start)}  {ratings[names[0]]}"
            at = row.frame.point(((row.start_m + row.end_m) / 2, -row.depth_m - 0.2 * rules.cold_aisle_m))
            height_m, room_m = 0.15 * rules.cold_aisle_m, 0.95 * (row.end_m - row.start_m)
            canvas.text(BUSWAY_NAME, words, at, height_m, room=room_m, degrees=upright(row.frame.degrees))


def _joined(names: Sequence[str]) -> str:
    """S1-BW1 and S1-BW2 read as S1-BW1, BW2."""
    stem = names[0].rpartition("-")[0] + "-"
    return ", ".join([names[0], *(name.removeprefix(stem) for name in names[1:])])


def draw_pipes(canvas: Canvas, hall: PlannedHall, with_branches: bool = True) -> None:
    """A header behind each row of a coolant loop, a branch to each of its racks, and a link across the aisle."""
    racks, loops = new_racks(hall), defaultdict(list)
    units = {rack.rack: rack for rack in racks if rack.kind == "cdu"}
    for rack in racks:
        if serving := tuple(name for name in sorted(rack.cooled_by.split("|")) if name in units):
            loops[serving].append(rack)
    for serving, cooled in loops.items():
        rows = rows_of([*(units[name] for name in serving), *cooled])
        for pen, behind_m in PIPES.items():
            shift_m = 2 * behind_m - sum(PIPES.values())  # supply and return meet a rack side by side
            link = rows[0].frame.point((rows[0].along_m[0] + shift_m, behind_m))
            for row in rows:
                joint_m = row.frame.inverse().point(link)[0]
                stops_m = [x + shift_m for x in row.along_m]
                ends_m = min(*stops_m, joint_m), max(*stops_m, joint_m)
                if ends_m[1] > ends_m[0] + 1e-6:
                    canvas.line(pen, *row.frame.points((x, behind_m) for x in ends_m))
                for x in stops_m if with_branches else ():
                    canvas.line(pen, *row.frame.points([(x, 0), (x, behind_m)]))
                if row is not rows[0]:
                    canvas.line(pen, link, row.frame.point((joint_m, behind_m)))
