"""What follows moved racks and what does not.

A pod takes its outline, containment and busways with it, if it stays in its hall and on one hot aisle.
A rack that strays from its pod or its row takes nothing, so the check finds it out of place.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from gridhall.checks.faults import TOLERANCE_M
from gridhall.checks.layout.rooms import HUB_KINDS, PlacedRacks
from gridhall.equipment.campus import FloorRules

IN_LINE_M = 0.025
Flags = NDArray[np.bool_]


def refitted_floor(floor: pd.DataFrame, racks: pd.DataFrame, pods: set[str], rules: FloorRules) -> pd.DataFrame:
    """`racks` says which have `moved`; `pods` are those that were edited."""
    rows = []
    for pod, members in racks[racks.pod.isin(pods)].groupby("pod"):
        is_hub = members.kind.isin(HUB_KINDS).all()  # it may span lanes, so each of them goes alone
        for _, group in members.groupby("row" if is_hub else "pod"):
            settled = PlacedRacks(group[_together(group, racks, rules, same_row=False)])
            behind_m, place = settled.half_depth_m + rules.hot_aisle_m, settled.table.iloc[0][["site", "hall"]].tolist()
            aisle = settled.strips(settled.half_depth_m, behind_m)
            rows.append((*place, "hot-aisle", pod, _wkt_round(aisle)))
            if not is_hub:
                rows.append((*place, "pod", pod, _wkt_round(np.concatenate([aisle, settled.footprints]), settled)))
    kept = floor[~((floor.feature == "pod") & floor.name.isin(pods))]
    return pd.concat([kept, pd.DataFrame(rows, columns=["site", "hall", "feature", "name", "wkt"])], ignore_index=True)


def _wkt_round(shapes: np.ndarray, square_to: PlacedRacks | None = None) -> str:
    hull = shapely.GeometryCollection(list(shapes)).convex_hull
    if square_to:
        axes = np.column_stack([square_to.along[0], square_to.backward[0]])
        hull = shapely.transform(shapely.transform(hull, lambda xy: xy @ axes).envelope, lambda xy: xy @ axes.T)
    return str(hull.buffer(TOLERANCE_M / 2, join_style="mitre").wkt)


def _together(group: pd.DataFrame, racks: pd.DataFrame, rules: FloorRules, same_row: bool) -> Flags:
    """The most racks of a group that open on one stretch of hot aisle, with no other pod standing between them."""
    own, halls = PlacedRacks(group), group.hall.to_numpy(object)
    middles = own.at_depth(own.half_depth_m + rules.hot_aisle_m / 2)
    facing = own.backward @ own.backward.T
    in_line = np.abs(own.backward @ middles.T - (own.backward * middles).sum(axis=1)[:, None]) <= IN_LINE_M
    in_line &= ((facing if same_row else np.abs(facing)) > 1 - 1e-6) & (halls[:, None] == halls)
    votes = np.where(group.moved, 1, 1.001)  # a tie goes to those that stayed
    first = int((in_line @ votes).argmax())
    others = PlacedRacks(racks[(racks.hall == halls[first]) & (racks.pod != group.pod.iloc[0]) & ~racks.moved])
    off_m = (others.at_depth(others.half_depth_m + rules.hot_aisle_m / 2) - middles[first]) @ own.backward[first]
    others_m = np.sort(others.centre[np.abs(off_m) <= IN_LINE_M] @ own.along[first])
    members = np.flatnonzero(in_line[first])
    members = members[np.argsort(own.centre[members] @ own.along[first])]
    along_m, half_m = own.centre[members] @ own.along[first], own.half_width_m[members]
    parted = np.searchsorted(others_m, (along_m - half_m)[1:]) > np.searchsorted(others_m, (along_m + half_m)[:-1])
    return np.isin(
        np.arange(len(group)), max(np.split(members, np.flatnonzero(parted) + 1), key=lambda run: votes[run].sum())
    )


def with_swaps_refed(before: pd.DataFrame, racks: pd.DataFrame) -> pd.DataFrame:
    """A rack that takes the place of its like in the same pod takes that rack's tap-offs too."""

    def places(table: pd.DataFrame) -> Iterator[tuple[object, ...]]:
        return (
            (rack.pod, rack.hall, rack.model, rack.rated_kw, round(rack.x_m, 2), round(rack.y_m, 2))
            for rack in table.itertuples()
        )

    moved, racks = racks[racks.moved], racks.copy()
    vacated = dict(zip(places(before.loc[moved.index]), moved.index, strict=True))
    for row, place in zip(moved.index, places(moved), strict=True):
        if place in vacated:
            racks.loc[row, ["row", "fed_by"]] = before.loc[vacated[place], ["row", "fed_by"]]
    return racks


def busway_faults(before: pd.DataFrame, racks: pd.DataFrame, rules: FloorRules) -> Iterator[str]:
    new = racks[racks.kind != "installed"]
    homes = before.hall[new.index]
    for rack in new[new.hall != homes].itertuples():
        yield f"rack {rack.rack} stands in {rack.hall}, and the blocks that feed it serve {homes[rack.Index]}"
    new = new[new.hall == homes]
    for _, group in new[new.row.isin(new.row[new.moved])].groupby("row"):
        same_row = not group.kind.isin(HUB_KINDS).all()  # a hub's busways serve both sides of their aisle
        for rack in group[~_together(group, racks, rules, same_row)].itertuples():
            yield f"rack {rack.rack} is out of the row that its busway {rack.fed_by.replace('|', ' and ')} runs along"
