"""cables.csv: the wiring, routed as the floors priced it and cut to stock lengths."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from gridhall.assembly.purchases import Order
from gridhall.assembly.rollout import BuiltHall
from gridhall.engineering.fabric.cables import cable_purchase
from gridhall.engineering.fabric.routes import positions
from gridhall.engineering.fabric.wiring import WiredPod, wire
from gridhall.equipment.catalog import Catalog
from gridhall.geometry.floor.entries import Ducted
from gridhall.geometry.floor.pod_cables import node_cables
from gridhall.geometry.floor.runs import Taps
from gridhall.geometry.floor.trunks import leaf_trunk_mm, spine_trunk_mm
from gridhall.model.decisions import Decisions
from gridhall.study.months import month_number

VIAS = np.array(["direct", "tray", "duct 1", "duct 2"], object)
DIRECT, TRAY, DUCT = range(3)


def cable_table(
    decisions: Decisions, halls: Sequence[BuiltHall], racks: pd.DataFrame, homes: Mapping[str, str]
) -> pd.DataFrame:
    option, design = decisions.option, decisions.option.cluster
    pods = {
        hall.label: [
            WiredPod(pod.name, tuple(np.array(pod.rack_names, object)[pod.kit.compute]), pod.kit.fabric)
            for pod in hall.pods
        ]
        for hall in halls
    }
    spine_hall = next((hall.label for hall in halls if option.shares_spines and hall.kind.hall.holds_top), None)
    cables = wire(design.shape, pods, option.cores, option.core_prefix, spine_hall)
    index, ends = pd.Index(racks["rack"]), []
    for end in ("from", "to"):
        device, names = pd.factorize(cables[f"{end}_device"])
        ends.append(index.get_indexer([homes.get(name) or name.rpartition("/")[0] for name in names.tolist()])[device])
        cables[f"{end}_rack"] = index.take(ends[-1])
    (lower, upper), column = ends, cables.pop("column")
    route_m, via = np.empty(len(cables)), np.empty(len(cables), int)
    rows_of = cables.groupby([pd.Categorical(racks["hall"])[lower], "tier"], observed=True).indices
    for hall in (hall for hall in halls if hall.pods):
        rows = rows_of[hall.place.name, "node-leaf"]
        route_m[rows], via[rows] = _in_pods(decisions, hall, index, lower[rows], upper[rows])
        grid, spines, way = hall.layout.priced.grid, hall.layout.spines, hall.place.way
        rows = rows_of[hall.place.name, "leaf-spine"]
        leaves, leaf = np.unique(lower[rows], return_inverse=True)
        taps = Taps(*(racks[key].to_numpy()[leaves].astype(int) for key in ("node", "off_mm")))
        to_spines = spines or way
        assert to_spines, "a hall has spines of its own, or a way to them"
        route_m[rows], via[rows] = leaf_trunk_mm(to_spines, grid, taps)[leaf, column[rows]] / 1000, TRAY
        if spines and way:
            rows = rows_of[hall.place.name, "spine-core"]
            route_m[rows] = spine_trunk_mm(way, grid, spines.shape, spines.taps)[column[rows]] / 1000
        via[rows] = DUCT + column[rows] % 2 if isinstance(way, Ducted) else TRAY
    ordered = {"medium": np.empty(len(cables), object), "length_m": route_m.copy(), "reach_m": route_m.copy()}
    for number, stock in enumerate(design.stocks):
        rows = np.flatnonzero(np.minimum(via, DUCT) == number)
        picked = stock.pick(route_m[rows])
        for key, values in ordered.items():
            values[rows] = getattr(stock, key)[picked]
    return cables.assign(route_m=route_m.round(4), via=VIAS[via], **ordered)


def _in_pods(
    decisions: Decisions, hall: BuiltHall, racks: pd.Index, lower: np.ndarray, upper: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    floor, keys, found = hall.layout.floor, [], []
    for pod in hall.pods:
        shape, first = decisions.option.cluster.kinds_of_pod[pod.kit], racks.get_loc(pod.rack_names[0])
        keys += [(first + compute) * len(racks) + first + leaf for compute, leaf, _ in shape.node_links]
        found.append(node_cables(floor.size, shape, pod.run.offsets_mm, floor.stocks, floor.max_node_cable_m))
    route_m, is_direct, _ = np.hstack(found)[:, pd.Index(keys).get_indexer(lower * len(racks) + upper)]
    return route_m, np.where(is_direct, DIRECT, TRAY)


def cable_orders(catalog: Catalog, cables: pd.DataFrame, racks: pd.DataFrame) -> list[Order]:
    """Each cable is bought with the later of its two racks."""
    live, index = racks["live"].map(cache(month_number)).to_numpy(), pd.Index(racks["rack"])
    month = np.maximum(*(live[positions(index, cables[end])] for end in ("from_rack", "to_rack")))
    bought = cables[["tier", "medium", "length_m", "via", "links"]].groupby(month)
    return [Order(int(live), "cables", cable_purchase(catalog, own)) for live, own in bought]
