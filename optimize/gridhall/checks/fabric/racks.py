"""Cables against racks.csv: where the devices sit, and whether every GPU is cabled to its rail."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gridhall.checks.fabric.graph import LEAF_SPINE_ROLES
from gridhall.checks.fabric.wiring import leaf_labels
from gridhall.engineering.rounding import ceil_div
from gridhall.equipment.compute import Rack
from gridhall.study.settings import Fabric

RACK_KINDS = {"node": "compute", "leaf": "leaf", "spine": "spine", "core": "core"}
TOLERANCE_GBPS = 1e-6


def device_table(cables: pd.DataFrame, racks: pd.DataFrame) -> pd.DataFrame:
    """A row for each device, rack and role that the cables name, with the rack's own columns."""
    ends = []
    for side, end in enumerate(("from", "to")):
        rows = cables[[f"{end}_device", f"{end}_rack", "tier"]].drop_duplicates()
        role = rows.pop("tier").map({tier: roles[side] for tier, roles in LEAF_SPINE_ROLES.items()})
        ends.append(rows.set_axis(["device", "rack"], axis="columns").assign(role=role))
    columns = ["rack", "kind", "devices", "leaves", "pod", "hall", "live"]
    known = racks.reindex(columns=columns, fill_value=0).drop_duplicates("rack")
    return pd.concat(ends).drop_duplicates().merge(known, on="rack", how="left")


def device_faults(devices: pd.DataFrame) -> Iterator[str]:
    for name, rows in devices[devices.duplicated("device", keep=False)].groupby("device"):
        uses = " and ".join(f"a {row.role} in {row.rack}" for row in rows.head(2).itertuples())
        yield f"{name} is {uses}"
    on_top = _is_top_of_rack(devices)
    for row in devices[(devices["kind"] != devices["role"].map(RACK_KINDS)) & ~on_top].itertuples():
        found = "which racks.csv does not list" if pd.isna(row.kind) else f"which is a {row.kind} rack"
        yield f"{row.role} {row.device} sits in {row.rack}, {found}"
    for row in devices[devices["role"] == "node"].itertuples():
        if not row.device.startswith(f"{row.rack}/"):
            yield f"node {row.device} is cabled in {row.rack}, which is not its rack"
    for what, rows in (("devices", devices[~on_top].dropna(subset="kind")), ("leaves", devices[on_top])):
        held = rows.groupby("rack").agg(cabled=("device", "nunique"), room=(what, "first"))
        for name, cabled, room in held[~(held["cabled"] <= held["room"])].itertuples():
            yield f"{name} has {cabled} {what} with cables, and racks.csv gives it {room:g}"


def _is_top_of_rack(devices: pd.DataFrame) -> pd.Series:
    return (devices["role"] == "leaf") & (devices["kind"] == "compute") & (devices["leaves"] > 0)


def late_faults(cables: pd.DataFrame, devices: pd.DataFrame) -> Iterator[str]:
    """A leaf or spine is live no later than the first node below it. Cores may follow, as `fabric-phases` allows."""
    placed = devices.dropna(subset="live").drop_duplicates("device").set_index("device")
    month, months = pd.factorize(placed["live"], sort=True)
    live = needed = pd.Series(month, index=placed.index)
    for tier in list(LEAF_SPINE_ROLES)[:-1]:
        rows = cables[cables["tier"] == tier]
        needed = rows["from_device"].map(needed).groupby(rows["to_device"]).min().dropna().astype(int)
        for name, first in needed[live.reindex(needed.index) > needed].items():
            yield f"{name} is live in {months[live[name]]}, later than nodes that need it in {months[first]}"


def nic_faults(node_cables: pd.DataFrame, racks: pd.DataFrame, model: Rack, planes: int) -> Iterator[str]:
    """Each node of each compute rack has all of its NICs' bandwidth in each plane, and no more links than ports."""
    gpus, plane_gbps = model.gpus // model.servers, model.nic_gbps / planes
    compute = racks.loc[racks["kind"] == "compute", "rack"].unique()
    nodes = [f"{rack}/N{node + 1}" for rack in compute for node in range(model.servers)]
    cabled = _cabled_gbps(node_cables, plane_gbps).groupby([node_cables["from_device"], node_cables["plane"]]).sum()
    expected = pd.MultiIndex.from_product([nodes, range(1, planes + 1)])
    for node in cabled.index.get_level_values(0).difference(nodes):
        yield f"{node} has cables, but is no node of a compute rack"
    cabled = cabled.reindex(expected, fill_value=0)
    for (node, plane), gbps in cabled[(cabled - gpus * plane_gbps).abs() > TOLERANCE_GBPS].items():
        yield f"{node} has {gbps:,.0f} Gb/s cabled in plane {plane}; its NICs have {gpus * plane_gbps:,.0f}"


def rail_faults(node_cables: pd.DataFrame, devices: pd.DataFrame, model: Rack, fabric: Fabric) -> Iterator[str]:
    """A node's links are shared evenly among the rails, and go to leaves of its own pod.

    Top-of-rack leaves are one rail, and serve their own rack alone.
    """
    on_top = devices[_is_top_of_rack(devices)]
    planes, rails = fabric.planes, 1 if len(on_top) else model.rails
    if len(on_top) and fabric.rail_aligned:
        yield f"{len(on_top):,} leaves stand in compute racks, which needs fabric.rail_aligned = false"
    placed = devices.drop_duplicates("device").set_index("device")
    leaf, leaf_names = pd.factorize(node_cables["to_device"])
    node, node_names = pd.factorize(node_cables["from_device"])
    leaves, nodes = placed.loc[leaf_names].join(leaf_labels(pd.Index(leaf_names))), placed.loc[node_names]
    in_range = leaves["rail"].between(1, rails)
    for name in leaves.index[~in_range]:
        yield f"leaf {name} is not named POD-L<plane>.<rail>.<number>, with a rail from 1 to {rails}"

    def at(table: pd.DataFrame, column: str, rows: np.ndarray) -> np.ndarray:
        return table[column].fillna("").to_numpy(object)[rows]

    plane, named = node_cables["plane"].to_numpy(int), in_range.to_numpy()[leaf]
    pod = at(nodes, "pod", node)
    wrong = {
        "a leaf of another plane": named & (leaves["plane"].to_numpy()[leaf] != plane),
        "a leaf of another pod": (pod != at(leaves, "pod", leaf)) | (named & (pod != at(leaves, "leaf_pod", leaf))),
        "a leaf of another rack": (at(nodes, "rack", node) != at(leaves, "rack", leaf)) & (len(on_top) > 0),
    }
    for reason, rows in wrong.items():
        for row in np.flatnonzero(rows):
            yield f"{node_names[node[row]]} is cabled to {leaf_names[leaf[row]]}, {reason}"

    by_rail = np.zeros((len(nodes), planes, rails))
    rail = leaves["rail"].to_numpy()[leaf][named].astype(int)
    gbps = _cabled_gbps(node_cables, model.nic_gbps / planes).to_numpy()
    np.add.at(by_rail, (node[named], plane[named] - 1, rail - 1), gbps[named])
    for index, plane_index in np.argwhere(np.ptp(by_rail, axis=2) > TOLERANCE_GBPS):
        shares = by_rail[index, plane_index]
        yield (
            f"{node_names[index]} has {shares.max():,.0f} Gb/s on rail {shares.argmax() + 1} of plane "
            f"{plane_index + 1} and {shares.min():,.0f} on rail {shares.argmin() + 1}; every rail needs the same"
        )


def _cabled_gbps(node_cables: pd.DataFrame, plane_gbps: float) -> pd.Series:
    """A link serves one GPU, whose share of a plane takes a whole number of links."""
    gbps = node_cables["gbps"]
    links_per_gpu = gbps.map({speed: ceil_div(plane_gbps, speed) for speed in gbps.unique()})
    return node_cables["links"] * plane_gbps / links_per_gpu
