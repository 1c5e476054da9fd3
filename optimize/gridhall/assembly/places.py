"""halls.csv and floor.csv: the halls, and what is on their floors."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import pandas as pd
import shapely

from gridhall.assembly.rollout import BuiltHall
from gridhall.design.places import HallPlace, listed_place
from gridhall.geometry.floor.entries import entry_tray
from gridhall.geometry.floor.grid import AISLE, FloorGrid
from gridhall.geometry.floor.hubs import Point
from gridhall.geometry.floor.runs import RackRun
from gridhall.model.decisions import Decisions
from gridhall.study.months import month_text

Feature = tuple[str, str, shapely.Geometry]


def standing_halls(decisions: Decisions, halls: Sequence[BuiltHall]) -> list[tuple[HallPlace, str]]:
    """Each with its kind. A listed hall that gets no new rack appears if racks are installed in it."""
    found = [(hall.place, "new" if hall.place.is_new else "listed") for hall in halls]
    if decisions.buildings.core_room and decisions.buildings.top_place:
        found.append((decisions.buildings.top_place, "core-room"))
    used = {place.name for place, _ in found}
    return found + [
        (listed_place(hall), "listed")
        for hall in decisions.option.site.halls
        if hall.installed and hall.name not in used
    ]


def hall_table(decisions: Decisions, halls: Sequence[BuiltHall], racks: pd.DataFrame, opened: int) -> pd.DataFrame:
    built = {hall.place.name: hall for hall in halls}
    entries = _entries(decisions, halls)
    it_kw = racks[racks.kind != "cdu"].groupby("hall").rated_kw.sum()
    return pd.DataFrame(
        {
            "site": decisions.option.site.name,
            "hall": place.name,
            "kind": kind,
            **dict(zip(("x_m", "y_m", "rotation_deg"), place.frame, strict=True)),
            "area_m2": place.room.outline.area,
            "pods": len(built[place.name].pods) if place.name in built else 0,
            "it_mw": it_kw[place.name] / 1000,
            "live": month_text(built[place.name].live if place.name in built else opened),
            **dict(zip(("entry_x_m", "entry_y_m"), [*entries[place.name], place.room.middle][0], strict=True)),
        }
        for place, kind in standing_halls(decisions, halls)
    )


def _entries(decisions: Decisions, halls: Sequence[BuiltHall]) -> dict[str, list[Point]]:
    """By building, in its own frame."""
    entries, home = defaultdict(list), decisions.buildings.top_place
    for place, duct in ((hall.place, duct) for hall in halls for duct in hall.place.ducts):
        assert home, "a duct leads to the top tier's building"
        entries[place.name].append(place.own_point(*duct.coords[0]))
        if (end := home.own_point(*duct.coords[-1])) not in entries[home.name]:
            entries[home.name].append(end)
    return entries


def floor_table(decisions: Decisions, halls: Sequence[BuiltHall]) -> pd.DataFrame:
    entries, core, home = _entries(decisions, halls), decisions.buildings.core_room, decisions.buildings.top_place
    fitted = {hall.place.name: list(_fit_out(hall, entries[hall.place.name])) for hall in halls}
    if core and home:
        runs = {f"{decisions.option.study.name_prefix}{home.name}-HUB": core.top.runs}
        fitted[home.name] = list(_aisles_and_trays(core.top.grid, runs, entries[home.name]))
    rows = []
    for place, _ in standing_halls(decisions, halls):
        room = place.room
        features = [("outline", "", room.outline), *(("obstacle", "", shape) for shape in room.obstacles)]
        features += [*(("door", "", shape) for shape in room.doors), *fitted.get(place.name, ())]
        rows += [
            (decisions.option.site.name, place.name, feature, name, _wkt(shape)) for feature, name, shape in features
        ]
    return pd.DataFrame(rows, columns=["site", "hall", "feature", "name", "wkt"])


def _fit_out(hall: BuiltHall, entries: Sequence[Point]) -> Iterator[Feature]:
    grid = hall.layout.priced.grid
    for pod in hall.pods:  # with half of each cold aisle, so that pods tile the floor
        yield "pod", pod.name, _strip(grid, pod.run, grid.size.pitch_mm / 2000)
    runs = {pod.name: (pod.run,) for pod in hall.pods}
    switches = [run for hub in hall.hubs for run in hub.runs]
    yield from _aisles_and_trays(grid, {**runs, f"{hall.label}-HUB": switches}, entries)


def _aisles_and_trays(
    grid: FloorGrid, runs: Mapping[str, Sequence[RackRun]], entries: Sequence[Point]
) -> Iterator[Feature]:
    for name, run in ((name, run) for name, parts in runs.items() for run in parts):
        for crossing, cells in groupby(range(run.start, run.end), key=(grid.cells[run.lane] == AISLE).__getitem__):
            if not crossing:  # a cross aisle cuts the containment in two
                span = list(cells)
                yield (
                    "hot-aisle",
                    name,
                    _strip(grid, RackRun(run.lane, span[0], span[-1] + 1, ()), grid.size.rules.hot_aisle_m / 2),
                )
    for line in [*grid.trays.lines(), *(entry_tray(grid, entry)[1] for entry in entries)]:
        yield "tray", "", line
    for entry in entries:
        yield "entry", "", shapely.Point(entry)


def _strip(grid: FloorGrid, run: RackRun, half_width_m: float) -> shapely.Geometry:
    cell_m = grid.size.cell_mm / 1000
    return grid.strip(run.lane, run.start * cell_m, run.end * cell_m, half_width_m)


def _wkt(shape: shapely.Geometry) -> str:
    return shapely.to_wkt(shape, rounding_precision=6)
