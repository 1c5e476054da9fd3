"""Trays laid again for racks that have left the solver's lanes. The trays that were there stay."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import shapely

from gridhall.analysis.redrawn.refit import IN_LINE_M
from gridhall.checks.faults import TOLERANCE_M
from gridhall.checks.layout.rooms import PlacedRacks, Shapes
from gridhall.equipment.campus import FloorRules


def new_trays(floor: pd.DataFrame, moved: pd.DataFrame, rules: FloorRules) -> pd.DataFrame:
    """Rows for floor.csv: a tray along each hot aisle that has none, and what joins it to the rest."""
    rows = []
    for (site, hall), racks in moved.groupby(["site", "hall"]):
        own = floor[floor.hall == hall]
        outline, trays = (
            shapely.from_wkt(own.wkt[own.feature == kind].to_numpy(object)) for kind in ("outline", "tray")
        )
        inside = shapely.union_all(outline).buffer(TOLERANCE_M / 2)
        for _, pod in racks.groupby("pod"):
            for aisle in list(_bare_aisles(PlacedRacks(pod), trays, inside, rules)):
                laid = _joined(aisle, trays, inside)
                rows += [(site, hall, "tray", "", shapely.to_wkt(line, rounding_precision=6)) for line in laid]
                trays = np.append(trays, laid)
    return pd.DataFrame(rows, columns=["site", "hall", "feature", "name", "wkt"])


def _bare_aisles(
    racks: PlacedRacks, trays: Shapes, inside: shapely.Geometry, rules: FloorRules
) -> Iterator[shapely.LineString]:
    """The middle of the hot aisle behind each line of racks that no tray runs along."""
    taps, step = racks.at_depth(racks.half_depth_m + rules.hot_aisle_m / 2), racks.along * 4 * IN_LINE_M
    every = shapely.union_all(trays)
    # A tray that only crosses the aisle is at neither side of the tap.
    served = np.any([shapely.dwithin(every, shapely.points(taps + side * step), IN_LINE_M) for side in (-1, 1)], axis=0)
    waiting = ~(served & shapely.dwithin(every, shapely.points(taps), IN_LINE_M)) & shapely.contains_xy(inside, *taps.T)
    while waiting.any():
        first = waiting.argmax()
        along, off = racks.along[first], taps - taps[first]
        line = waiting & (np.abs(off @ racks.backward[first]) <= IN_LINE_M) & (np.abs(racks.along @ along) > 1 - 1e-6)
        waiting &= ~line
        at_m, half_m = off[line] @ along, racks.half_width_m[line]
        aisle = shapely.LineString(taps[first] + np.outer([(at_m - half_m).min(), (at_m + half_m).max()], along))
        yield from (part for part in shapely.get_parts(aisle.intersection(inside)) if part.length)


def _joined(aisle: shapely.LineString, trays: Shapes, inside: shapely.Geometry) -> list[shapely.LineString]:
    """Each end runs straight on to the next tray; or with none ahead, by the shortest way to any."""
    ends, laid = shapely.get_coordinates(aisle)[[0, -1]], [aisle]
    for end, other in (ends, ends[::-1]):
        ray = shapely.LineString([end, end + (end - other) / aisle.length * inside.length])
        for goals in (shapely.intersection(trays, ray), trays):
            links = shapely.shortest_line(shapely.Point(end), goals)
            if len(links := links[shapely.covers(inside, links) | (shapely.length(links) == 0)]):
                laid += [link for link in [links[shapely.length(links).argmin()]] if link.length > TOLERANCE_M / 5]
                break
    return laid
