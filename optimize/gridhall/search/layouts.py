"""The cheapest layout of a hall, proven by the floor MILP."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyomo.core as pyo
from scipy.optimize import linear_sum_assignment

from gridhall.caches import cached
from gridhall.design.buildings import Buildings
from gridhall.design.fills import Fill
from gridhall.geometry.floor.prices import Floor, Layout
from gridhall.model.decisions import Layouts, read_halls
from gridhall.model.floor import add_floor, read_layout
from gridhall.model.rules import total
from gridhall.model.state import CampusModel
from gridhall.search.highs import minimise
from gridhall.search.state import Search
from gridhall.search.watch import Watch

SAME_USD = 1.0  # floors that differ by less cost the same
TIE_BREAK_USD = 0.5
Assumed = Mapping[tuple[Fill, Floor], float]


class Realised(NamedTuple):
    layouts: Layouts
    extra_usd: float  # of cables, over what was assumed
    is_exact: bool  # solving again could change nothing


def survey_new_halls(search: Search, buildings: Buildings) -> None:
    """Rough bounds tie often, which makes branching slow. A listed hall's floors can be large, and wait to be used."""
    fills = [fill for kind in buildings.kinds if not kind.hall.is_listed for fill in kind.fills]
    search.book.survey(buildings.unsurveyed(search.book, fills))


def assume_floors(search: Search, campuses: Sequence[CampusModel]) -> Assumed:
    """Prices the campuses' floors at their lower bounds, which it returns. They share their buildings."""
    assumed_usd = {(fill, floor): _bound_usd(search, floor, fill.pods) for fill, floor, _ in campuses[0].floors}
    for campus in campuses:
        for (fill, _, count), usd in zip(campus.floors, assumed_usd.values(), strict=True):
            if math.isinf(usd):
                campus.require("floor-space", count <= 0)
            else:
                campus.pay_for_layouts((usd - fill.least_cables_usd) * count)
    return assumed_usd


def realise_floors(search: Search, campus: CampusModel, assumed_usd: Assumed) -> Realised | None:
    """None where one of the halls proves to have no layout. No clock stops this, or a plan in hand would be lost."""
    halls, layouts = list(_placed(campus)), Layouts()
    with search.book.off_the_clock():
        for _, used in halls:  # one survey bounds every fill that shares the floor
            search.book.bound_usd(used, max(fill.pods for fill, floor in assumed_usd if floor == used))
        for fill, floor in halls:
            if layout := _layout(search, floor, fill.pods):
                layouts.setdefault(fill, []).append(layout)
    if sum(map(len, layouts.values())) < len(halls):
        return None
    counts = zip(campus.floors, assumed_usd.values(), strict=True)
    paid_usd = sum(usd * (count.value or 0) for (_, _, count), usd in counts if usd < math.inf)
    cables_usd = sum(layout.usd for own in layouts.values() for layout in own)
    is_exact = cables_usd - sum(assumed_usd[hall] for hall in halls) <= SAME_USD * len(halls) + 1e-3
    return Realised(layouts, cables_usd - paid_usd, is_exact)


def _placed(campus: CampusModel) -> Iterator[tuple[Fill, Floor]]:
    """Each hall on its pad. The model's transport rows may have mixed several answers, which all have one price."""
    halls = [fill for fill, count in read_halls(campus, campus.last).items() for _ in range(count)]
    pairs = zip(campus.floors, campus.blocks, strict=False)
    used = {(fill, place.name): floor for (fill, floor, count), (place, _, _) in pairs if (count.value or 0) > 1e-4}
    names = list(dict.fromkeys(name for _, name in used))
    rows, columns = linear_sum_assignment([[(fill, name) not in used for name in names] for fill in halls])
    return ((halls[row], used[halls[row], names[column]]) for row, column in zip(rows, columns, strict=True))


def _bound_usd(search: Search, floor: Floor, pods: int) -> float:
    bound_usd = search.book.known_bound_usd(floor, pods)
    if (floor, pods) not in search.layouts:
        return bound_usd
    layout = search.layouts[floor, pods]
    return max(bound_usd, layout.usd - SAME_USD) if layout else math.inf


def _layout(search: Search, floor: Floor, pods: int) -> Layout | None:
    """Gives HiGHS the hub places one by one, from the lowest bound up, until no other can win."""
    remembered, bounds = search.memory.layouts, search.book.hub_bounds_usd(floor, pods)
    search.book.bound_usd(floor, pods)
    if (floor, pods) not in remembered:
        hubs = sorted(
            (round(float(usd[hub]), 2), grid, int(hub))
            for grid, usd in enumerate(bounds)
            for hub in np.flatnonzero(np.isfinite(usd))
        )
        best = None
        for bound_usd, grid, hub in hubs:
            if best and bound_usd >= best.usd - SAME_USD:
                break
            search.counts["floor_solves"] += 1
            if (places := _around(floor.indoors, pods, floor.indoor_grids[grid], hub)) is not None:
                layout = Layout(floor, floor.priced_grids[grid], hub, places)
                best = layout if not best or layout.usd < best.usd else best
        remembered[floor, pods] = best
    return search.layouts.setdefault((floor, pods), remembered[floor, pods])


@cached(256)
def _around(floor: Floor, pods: int, grid: int, hub: int) -> tuple[int, ...] | None:
    model = pyo.ConcreteModel()
    cables_usd = add_floor(model, floor, pods, [(grid, hub)], 1)
    untidiness = floor.priced_grids[grid].untidiness(hub)
    tie_break_usd = TIE_BREAK_USD / (pods + 1) * total(untidiness[key[2]] * pod for key, pod in model.pod_at.items())
    model.cost = pyo.Objective(expr=cables_usd + tie_break_usd)
    return read_layout(model, floor).pods if math.isfinite(minimise(model, Watch(), 0).cost) else None
