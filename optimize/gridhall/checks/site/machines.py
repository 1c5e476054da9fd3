"""Every machine has a place of the catalogue's size, in its room or yard, clear of all else and in good time."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import shapely

from gridhall.checks.calendar import Calendar
from gridhall.checks.site.drawn import SLACK_M, DrawnSite, rectangles, shapes, site_faults
from gridhall.checks.site.wanted import banks, named_machines
from gridhall.engineering.rounding import ceil_div
from gridhall.plan.result import Fault, Plan

RULES = ("machines", "clearance")
LINE_UPS = ("switchboard", "ups", "battery")  # footprints
SLACK_DBA = 0.06
ROOM_OF = dict.fromkeys(("switchboard", "board", "ups", "rectifier", "battery"), "electrical")
ROOM_OF |= dict.fromkeys(("air-handler", "pump", "chiller"), "gallery")
YARD_OF = dict.fromkeys(("main-transformer", "hv-bay", "mv-switchgear"), "substation")
YARD_OF |= {"transformer": "power", "generator": "power", "rejector": "cooling", "chiller": "cooling"}
YARD_OF |= {"gas-engine": "gas", "site-battery": "battery"}


def faults(plan: Plan) -> Iterator[Fault]:
    return site_faults(
        plan,
        {
            "machines": lambda drawn: chain(_list_faults(drawn), _place_faults(drawn)),
            "clearance": lambda drawn: chain(_gap_faults(drawn), _fire_faults(drawn)),
        },
    )


def _list_faults(drawn: DrawnSite) -> Iterator[str]:
    table, calendar, named = drawn.machines, Calendar(drawn.plan), list(named_machines(drawn.plan))
    for name in table["name"][table["name"].duplicated()]:
        yield f"equipment.csv has {name} twice"
    rows = {row.name: row for row in table.itertuples()}
    for one in named:
        if (row := rows.get(one.name)) is None or (row.kind, row.serves) != (one.kind, one.hall):
            yield f"the {one.kind} {one.name} of power.csv has no place in equipment.csv"
            continue
        if one.live and row.live != one.live:
            yield f"equipment.csv has {one.name} from {row.live}, and power.csv from {one.live}"
        yield from _size_faults(drawn, row, one.footprint, one.rating)
    alike: dict[tuple[str, str], list[Any]] = {}
    for row in rows.values():
        alike.setdefault((row.kind, row.serves), []).append(row)
    for bank in banks(drawn.plan, calendar, named):
        own = [row for row in alike.get((bank.kind, bank.hall), ()) if row.name.startswith(bank.stem)]
        placed = calendar.total([row.live for row in own])
        for at, month in calendar.onsets(placed < bank.units)[:1]:
            what = f"{bank.kind} {bank.stem.rstrip('-')}".strip()
            yield f"by {month} the plan needs {bank.units[at]:g} of {what}; equipment.csv places {placed[at]:g}"
        for row in own:
            yield from _size_faults(drawn, row, bank.footprint, bank.rating)


def _size_faults(drawn: DrawnSite, row: Any, footprint: str, rating: float) -> Iterator[str]:
    entry = drawn.plan.study.catalog.footprints[footprint]
    scale = max(rating, 1e-9) / entry.rating
    width_m, depth_m = entry.width_m * scale**entry.width_exponent, entry.depth_m * scale**entry.depth_exponent
    sizes_m = [(width_m, depth_m)]
    if footprint in LINE_UPS:  # folded into rows, with an aisle between each two
        count = max(1, ceil_div(round(width_m, 2), drawn.block_rules.longest_line_up_m))
        sizes_m.append((width_m / count, count * round(depth_m, 2) + (count - 1) * entry.clear_m))
    short_m, long_m = sorted((row.width_m + SLACK_M, row.depth_m + SLACK_M))
    if not any(short_m >= min(size_m) and long_m >= max(size_m) for size_m in sizes_m):
        yield (
            f"{row.name} is {row.width_m:g} by {row.depth_m:g} m; at {rating:,.0f} {entry.unit} "
            "the catalogue has {:.2f} by {:.2f} m".format(*sizes_m[-1])
        )
    sound_dba = entry.sound_dba and entry.sound_dba + 10 * math.log10(scale)
    for column, least, slack in (
        ("clear_m", entry.clear_m, SLACK_M),
        ("height_m", entry.height_m, SLACK_M),
        ("sound_dba", sound_dba, SLACK_DBA),
    ):
        if getattr(row, column) < least - slack:
            yield f"{row.name} has {column} = {getattr(row, column):g}; the catalogue has {least:.4g}"
    if row.stands == "indoors" and footprint == "air-cooled-chiller":
        yield f"{row.name} is cooled by air, and stands indoors"


def _place_faults(drawn: DrawnSite) -> Iterator[str]:
    """With half its clearance all round, each is inside a room, yard or roof that is there by then."""
    table = drawn.machines
    spaces, names, live = rectangles(table, table["clear_m"] / 2 - SLACK_M), table["name"].to_numpy(), table["live"]
    homes = [
        ROOM_OF.get(kind, "") if stands == "indoors" else YARD_OF.get(kind, "")
        for kind, stands in zip(table["kind"], table["stands"], strict=True)
    ]
    for (hall, stands, home), rows in table.assign(home=homes).groupby(["serves", "stands", "home"]).indices.items():
        if not home or (stands == "roof" and home != "cooling"):
            yield from (f"{name} is of no kind that may stand there ({stands})" for name in names[rows])
            continue
        if stands == "indoors":
            places, words = drawn.rooms(hall, home), f"{home} room of {hall}"
        elif stands == "roof":
            places, words = drawn.rows("building"), f"roof of {hall}"
            places = places[places["name"] == drawn.served_halls.get(hall)]
        else:
            places, words = drawn.rows(home), f"{home} yard" + f" of {hall}" * bool(hall)
            places = places[places["name"] == hall] if hall else places
        inside = shapely.covers(shapes(places), spaces[rows, None])
        is_ready = np.asarray(places["live"], str) <= np.asarray(live, str)[rows, None]
        for name in names[rows][~inside.any(axis=1)]:
            yield f"{name}, with half its clearance, is in no {words}"
        for name in names[rows][inside.any(axis=1) & ~(inside & is_ready).any(axis=1)]:
            yield f"{name} comes before its {words}"


def _gap_faults(drawn: DrawnSite) -> Iterator[str]:
    for _, level in drawn.machines.groupby(drawn.machines["stands"] == "roof"):
        own, clear_m, names = shapes(level), level["clear_m"].to_numpy(float), level["name"].to_numpy()
        near = shapely.STRtree(own).query(own, "dwithin", np.maximum(clear_m - SLACK_M, 0))
        for one, other in sorted({(min(pair), max(pair)) for pair in near.T.tolist() if pair[0] != pair[1]}):
            gap_m, least_m = own[one].distance(own[other]), max(clear_m[[one, other]])
            yield f"{names[one]} and {names[other]} are {gap_m:.2f} m apart; they need {least_m:g} m"


def _fire_faults(drawn: DrawnSite) -> Iterator[str]:
    walls, table = drawn.union("building"), drawn.machines
    for kinds, shape, what, least_m in (
        (["generator", "gas-engine"], walls, "a wall", drawn.block_rules.engine_to_wall_m),
        (["site-battery"], walls, "a building", drawn.rules.battery_gap_m),
        (["site-battery"], drawn.site.parcel.boundary, "the boundary", drawn.rules.battery_gap_m),
    ):
        own = table[table["kind"].isin(kinds)]
        for name, gap_m in zip(own["name"], shapely.distance(shapes(own), shape), strict=True):
            if gap_m < least_m - SLACK_M:
                yield f"{name} is {gap_m:.2f} m from {what}; it needs {least_m:g} m"
