"""Cables routed over the trays and ducts of one campus, from its tables halls, racks, floor and land alone."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from gridhall.engineering.fabric.tray_network import TOUCH_M, Indices, Numbers, TrayNetwork, joined_sets, rack_axes
from gridhall.equipment.catalog import STANDARD, Catalog

NONE = -1


class Ways(NamedTuple):
    """For each cable: its two racks, and its duct with the taps of that duct's entries. `NONE` where it has none."""

    start: Indices
    end: Indices
    hall: Indices  # of a cable that runs over one hall's trays
    duct: Indices
    leaves_at: Indices
    arrives_at: Indices


class CampusRoutes:
    """Each cable goes the way that its `via` names. A blank, as in older plans, is the trays and the shortest duct."""

    def __init__(self, catalog: Catalog, tables: Mapping[str, pd.DataFrame]) -> None:
        self._catalog, self._rules = catalog, catalog.floor[STANDARD]
        halls, floor, land = tables["halls"], tables["floor"], tables["land"]
        self._halls = pd.Index(halls["hall"])
        self._racks = tables["racks"][tables["racks"]["kind"] != "installed"]
        # The last place stands for a rack that is not among these.
        self._home = np.append(self._halls.get_indexer(self._racks["hall"]), NONE)
        self._tap = pd.Series(self._home).groupby(self._home).cumcount().to_numpy()
        self.ducts = _ducts(halls, land)
        self._duct_m = shapely.length(self.ducts["shape"].to_numpy(object))
        duct_ends = shapely.get_point(self.ducts["shape"].to_numpy(object)[:, None], [0, -1])
        self._entry = np.full((*duct_ends.shape, len(halls)), NONE)  # the tap at each end of each duct, in each hall
        self._networks = []
        shapes, drawn = shapely.from_wkt(floor["wkt"].to_numpy(object)), floor.groupby(["hall", "feature"]).indices
        for number, hall in enumerate(halls.itertuples()):
            trays, points = (shapes[drawn.get((hall.hall, feature), [])] for feature in ("tray", "entry"))
            entries = shapely.get_coordinates(points) if len(points) else np.array([[hall.entry_x_m, hall.entry_y_m]])
            racks = self._racks[self._home[:-1] == number]
            self._networks.append(TrayNetwork(trays, racks, entries, self._rules))
            on_site = _on_site(entries[:, 0], entries[:, 1], hall)
            duct, end, entry = np.nonzero(shapely.dwithin(duct_ends[:, :, None], on_site, TOUCH_M))
            self._entry[duct, end, number] = len(racks) + entry

    def ways(self, cables: pd.DataFrame) -> Ways:
        start, end = (positions(pd.Index(self._racks["rack"]), cables[key]) for key in ("from_rack", "to_rack"))
        lower, upper = self._home[start], self._home[end]
        via, names = pd.factorize(cables["via"])
        hall = np.where((lower == upper) & names.isin(["tray", ""])[via], lower, NONE)
        through = np.full((len(cables), 3), NONE)
        between = np.flatnonzero((lower != upper) & (lower != NONE) & (upper != NONE))
        sizes = (len(self._halls), len(self._halls), max(len(names), 1))
        kind, kinds = pd.factorize(np.ravel_multi_index((lower[between], upper[between], via[between]), sizes))
        found = [self._duct(low, high, names[at]) for low, high, at in np.transpose(np.unravel_index(kinds, sizes))]
        through[between] = np.reshape(found, (-1, 3))[kind]
        return Ways(start, end, hall, *through.T)

    def _duct(self, lower: int, upper: int, via: str) -> tuple[int, int, int]:
        """It may be drawn from either end."""
        named = (self.ducts["hall"].to_numpy() == self._halls[lower]) & (self.ducts["via"].to_numpy() == via)
        leaves_at, arrives_at = self._entry[:, :, lower], self._entry[:, ::-1, upper]
        joins = np.argwhere((leaves_at != NONE) & (arrives_at != NONE) & (named | (via == ""))[:, None])
        if not len(joins):
            return NONE, NONE, NONE
        duct, end = joins[self._duct_m[joins[:, 0]].argmin()]
        return duct, leaves_at[duct, end], arrives_at[duct, end]

    def _legs(self, ways: Ways) -> Iterator[tuple[TrayNetwork, Indices, Indices, Indices]]:
        """Each hall's trays, the cables that run over them, and from which tap to which."""
        inside, between = np.flatnonzero(ways.hall != NONE), np.flatnonzero(ways.duct != NONE)
        rows = np.concatenate([inside, between, between])
        racks = np.concatenate([ways.start[inside], ways.start[between], ways.end[between]])
        ends = np.concatenate([self._tap[ways.end[inside]], ways.leaves_at[between], ways.arrives_at[between]])
        in_hall = pd.Series(rows).groupby(self._home[racks]).indices
        for number, network in enumerate(self._networks):
            here = in_hall.get(number, np.empty(0, int))
            yield network, rows[here], self._tap[racks[here]], ends[here]

    def routes_m(self, cables: pd.DataFrame) -> Numbers:
        """The shortest for each cable; infinite where its way does not join its racks."""
        ways = self.ways(cables)
        route_m = np.where(ways.hall != NONE, 0, np.append(self._duct_m, np.inf)[ways.duct])
        for network, rows, starts, ends in self._legs(ways):
            route_m[rows] += network.routes_m(starts, ends)
        direct = (cables["via"] == "direct").to_numpy() & (ways.start != NONE) & (ways.end != NONE)
        if direct.any():
            route_m[direct] = self._direct_m(ways.start[direct], ways.end[direct])
        return route_m

    def _direct_m(self, start: Indices, end: Indices) -> Numbers:
        """Racks are bayed together where one's left side touches the next one's right, and both face one way."""
        centre, along, backward = rack_axes(self._racks)
        centre = centre + self._home[:-1, None] * 1e4  # each hall has its own frame, and so they would overlap
        half_width_m, half_depth_m = (self._racks[[key]].to_numpy(float) / 2 for key in ("width_m", "depth_m"))
        side = np.stack([centre + backward * sign * (half_depth_m - 2 * TOUCH_M) for sign in (-1, 1)], axis=1)
        left, right = (shapely.linestrings(side + (along * sign * half_width_m)[:, None]) for sign in (-1, 1))
        one, other = shapely.STRtree(left).query(right, predicate="dwithin", distance=TOUCH_M)
        bayed = (self._home[one] == self._home[other]) & (np.hypot(*(along[one] - along[other]).T) < 0.01)
        bay = joined_sets(len(centre), one[bayed], other[bayed])
        apart_m = np.abs(((centre[start] - centre[end]) * along[start]).sum(axis=1))
        return np.where(bay[start] == bay[end], apart_m + self._rules.in_rack_m, np.inf)

    def stretches(self, cables: pd.DataFrame) -> pd.DataFrame:
        """Every stretch of tray and every duct, in order along each `line`, with its cables and their cross-section.

        A tray's shape is in its hall's frame, and a duct's in the site's. Optics above the leaves run in trunks.
        """
        ways, media = self.ways(cables), self._catalog.media
        sections = [[medium.section_mm2(trunked) for trunked in (False, True)] for medium in media.values()]
        trunked = (cables["tier"] != "node-leaf").to_numpy(int)
        link_mm2 = np.array([*sections, [0, 0]])[positions(pd.Index(list(media)), cables["medium"]), trunked]
        amounts = cables[["links"]].to_numpy(float) * np.column_stack([np.ones(len(cables)), link_mm2])
        parts, loads = [], []
        for hall, (network, rows, starts, ends) in zip(self._halls, self._legs(ways), strict=True):
            shapes = shapely.linestrings(network.nodes[network.stretches])
            parts.append(pd.DataFrame({"hall": hall, "kind": "tray", "line": network.line_of_stretch, "shape": shapes}))
            loads.append(network.loads(starts, ends, amounts[rows]))
        parts.append(self.ducts.assign(kind="duct", line=self.ducts.groupby("hall").cumcount()).drop(columns="via"))
        loads.append(np.column_stack([np.bincount(ways.duct + 1, one, len(self.ducts) + 1)[1:] for one in amounts.T]))
        links, section_mm2 = np.vstack(loads).round(4).T
        table = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
        return table.assign(cables=np.ceil(links).astype(int), section_mm2=section_mm2)


def _on_site(x_m: Numbers, y_m: Numbers, frame: Any) -> NDArray[np.object_]:
    turned = np.asarray((x_m + 1j * y_m) * np.exp(1j * np.radians(frame.rotation_deg)) + frame.x_m + 1j * frame.y_m)
    return shapely.points(turned.real, turned.imag)


def _ducts(halls: pd.DataFrame, land: pd.DataFrame) -> pd.DataFrame:
    """A hall's duct 1 ends at its entry in halls.csv, so the rows of land.csv may be in any order."""
    ducts = land[land["use"] == "duct"]
    shapes, names = shapely.from_wkt(ducts["wkt"].to_numpy(object)), ducts["name"].to_numpy(object)
    entries = np.append(_on_site(halls["entry_x_m"], halls["entry_y_m"], halls), shapely.Point())
    own = entries[pd.Index(halls["hall"]).get_indexer(names)]
    order = np.argsort(~shapely.dwithin(shapely.boundary(shapes), own, TOUCH_M), kind="stable")
    table = pd.DataFrame({"hall": names[order], "shape": shapes[order]})
    return table.assign(via=[f"duct {number + 1}" for number in table.groupby("hall").cumcount()])


def positions(names: pd.Index, cells: pd.Series) -> Indices:
    """Of each cell among the names, or -1. A cable list has many rows and few names."""
    codes, distinct = pd.factorize(cells)
    return names.get_indexer(distinct)[codes]
