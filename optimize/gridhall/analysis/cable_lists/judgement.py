"""Judges a cable list plane by plane. A plane is a set of switches that reach one another."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from gridhall.analysis.cable_lists.cuts import CutSearch
from gridhall.analysis.cable_lists.result import Crossing, CutCount, ListedFabric, SwitchRatio, WeakestCut
from gridhall.analysis.cable_lists.tiers import CORE, LEAF, NODE, ROLES, SPINE, device_levels, without_ignored
from gridhall.checks.fabric.cuts import finite
from gridhall.checks.fabric.graph import NODE_TIER, FabricGraph
from gridhall.checks.fabric.wiring import TOLERANCE
from gridhall.checks.faults import first_faults
from gridhall.engineering.fabric.frontend import named
from gridhall.equipment.catalog import load_catalog
from gridhall.equipment.compute import Switch
from gridhall.errors import InputError
from gridhall.plan.result import CheckReport
from gridhall.readers.cable_list import CableList, read_cable_list

RULES = ("fabric-connected", "fabric-oversubscription", "fabric-flow")
CAMPUS = re.compile(r"^(C[0-9]+)-")
STEPS = 1000  # flows are in whole thousandths of the unit, so that 2.5 Gb/s is exact
MOST_STEPS = 2**30  # of the greatest common divisor, in all: SciPy's flows have 32 bits


def fabric_of_cables(
    path: str | PathLike[str],
    *,
    oversubscription: float = 1.0,
    nodes: str | Sequence[str] = (),
    switch: str | None = None,
    leaves: str | Sequence[str] = (),
    spines: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
) -> ListedFabric:
    """Judges a CSV file or workbook against a limit.

    `nodes`, `leaves`, `spines` (with cores) and `ignore` are patterns such as "gpu-*" for the devices' names.
    With a `switch` of the catalogue, ports are counted too.
    """
    if not 1 <= oversubscription < math.inf:
        raise InputError(f"oversubscription must be 1 or more, not {oversubscription:g}; write 3 for 3:1")
    model = None if switch is None else named(load_catalog().switches, switch, "switch")
    given = {"--nodes": nodes, "--leaves": leaves, "--spines": spines, "--ignore": ignore}
    flags = {flag: [patterns] if isinstance(patterns, str) else patterns for flag, patterns in given.items()}
    listing = without_ignored(read_cable_list(path), flags.pop("--ignore"))
    _refuse_several_campuses(listing)
    levels, basis = device_levels(listing, flags)
    is_upright = listing.cables["from_device"].map(levels) <= listing.cables["to_device"].map(levels)
    listing = replace(listing, cables=_turned(listing.cables, stays=is_upright))  # the lower device first
    cables = _bundles(listing, levels)
    unit: Literal["Gb/s", "links"] = "Gb/s" if "gbps" in listing.cables else "links"
    planes = [plane for _, plane in cables.groupby("part", sort=False)]
    breaks = list(_breaks(planes, levels.index[levels == NODE]))
    apart = [cut for _, cut in breaks if cut]

    ratios = [_by_switch(plane) for plane in planes]
    worst = max(([tier[0] for tier in plane] for plane in ratios), key=_product)
    loaded = [plane for plane in planes if (plane["lower"] == NODE).any()]
    searches = [] if apart else [_search(plane, levels) for plane in loaded]
    cuts = apart or [cut for cut in map(_weakest, searches, loaded) if cut]
    weakest = max(cuts, key=lambda cut: (_ratio(cut), cut.demand), default=None)
    by_switch, by_flow = max(1, _product(worst)), _ratio(weakest) if weakest else 1

    faults = first_faults("fabric-ports", _port_faults(listing, levels, model) if model else ())
    faults += first_faults("fabric-connected", (message for message, _ in breaks))
    limit = f"the limit is {oversubscription:g}:1"
    if by_switch > oversubscription + TOLERANCE:
        product = " times ".join(f"{ratio_text(one.oversubscription)} at {one.switch}" for one in worst)
        over = [one for plane in ratios for tier in plane for one in tier if _ratio(one) > oversubscription + TOLERANCE]
        others = (f"{one.switch} is {ratio_text(one.oversubscription)}" for one in over if one not in worst)
        faults += first_faults(
            "fabric-oversubscription", [f"oversubscription by switch is {product}; {limit}", *others]
        )
    if weakest and not apart and by_flow > oversubscription + TOLERANCE:
        message = (
            f"the nodes on the side of {weakest.side[0]} can send {weakest.demand:,.10g} {unit} across a cut of "
            f"{weakest.capacity:,.10g}: that is {ratio_text(weakest.oversubscription)}, and {limit}"
        )
        faults += first_faults("fabric-flow", [message])
    counts = pd.DataFrame(
        [(kind, *pair) for search in searches for kind, pair in search.examined.items()],
        columns=["kind", "measured", "found"],
    ).groupby("kind", sort=False, as_index=False)
    return ListedFabric(
        tiers=int(levels.max()),
        planes=listing.cables["plane"].nunique() if "plane" in listing.cables else len(loaded) - len(apart),
        leaves=int((levels == LEAF).sum()),
        spines=int((levels == SPINE).sum()),
        cores=int((levels >= CORE).sum()),
        oversubscription=finite(max(by_switch, by_flow)),
        oversubscription_by_switch=finite(by_switch),
        oversubscription_by_flow=finite(by_flow),
        unit=unit,
        nodes=int((levels == NODE).sum()),
        links=int(cables["links"].sum()),
        nodes_known_by=basis,
        worst_switches=tuple(worst),
        weakest_cut=weakest,
        cuts_examined=tuple(CutCount(**row) for row in counts.sum().to_dict("records")),
        all_cuts_examined=bool(searches) and all(search.exhaustive for search in searches),
        notes=listing.notes + ("no speeds are given, so all links count alike",) * (unit == "links"),
        check=CheckReport(passed=not faults, rules=("fabric-ports",) * bool(model) + RULES, faults=tuple(faults)),
    )


def _refuse_several_campuses(listing: CableList) -> None:
    """The cables.csv of a split plan holds a fabric for each campus, and would be judged as one that is broken."""
    cables = listing.cables
    if "tier" not in cables or not CAMPUS.match(cables["to_device"].iloc[0]):
        return
    one, other = (cables[f"{end}_device"].str.extract(CAMPUS, expand=False) for end in ("from", "to"))
    if one.nunique() > 1 and (one == other).all():
        raise InputError(
            f"{listing.label} holds {one.nunique()} campuses, such as {one.iloc[0]}, that no cable joins. Give the "
            "rows of one, as gridhall export --format cable-schedule writes them."
        )


def ratio_text(ratio: float | None) -> str:
    return "unbounded" if ratio is None else f"{ratio:.4g}:1"


def _ratio(one: SwitchRatio | WeakestCut) -> float:
    return math.inf if one.oversubscription is None else one.oversubscription


def _product(switches: Sequence[SwitchRatio]) -> float:
    return math.prod(one.down / one.up if one.up else math.inf for one in switches)


def _parts(one: pd.Series, other: pd.Series) -> pd.Series:
    """By device, a number for each set of devices that these cables join."""
    ends, names = pd.factorize(pd.concat([one, other]))
    joined = sparse.coo_array((np.ones(len(one)), tuple(ends.reshape(2, -1))), shape=(len(names),) * 2)
    return pd.Series(csgraph.connected_components(joined, directed=False)[1], names)


def _turned(cables: pd.DataFrame, stays: pd.Series) -> pd.DataFrame:
    """With the ends of all other cables swapped."""
    one, other = cables["from_device"], cables["to_device"]
    return cables.assign(from_device=one.where(stays, other), to_device=other.where(stays, one))


def _port_faults(listing: CableList, levels: pd.Series, switch: Switch) -> Iterator[str]:
    cables = listing.cables
    tier = np.where(cables["from_device"].map(levels) == NODE, NODE_TIER, "trunk")
    return FabricGraph(cables.assign(tier=tier, plane=1, gbps=cables.get("gbps", switch.port_gbps))).port_faults(switch)


def _bundles(listing: CableList, levels: pd.Series) -> pd.DataFrame:
    """A row for each pair of devices, with its bandwidth in `steps` and its plane in `part`."""
    cables = listing.cables
    steps = (cables["links"] * cables.get("gbps", 1) * STEPS).round().astype(int)
    cables = cables.assign(links=cables["links"].astype(int), steps=steps, stated_plane=cables.get("plane", ""))
    sums = {"links": "sum", "steps": "sum", "stated_plane": "first"}
    bundles = cables.groupby(["from_device", "to_device"], sort=False, as_index=False).agg(sums)
    if bundles["steps"].sum() // np.gcd.reduce(bundles["steps"]) > MOST_STEPS:
        raise InputError(f"{listing.label} mixes speeds too finely for its size; round them to whole Gb/s")
    bundles = bundles.assign(lower=bundles["from_device"].map(levels), upper=bundles["to_device"].map(levels))
    switch = bundles["from_device"].where(bundles["lower"] != NODE, bundles["to_device"])  # nodes forward nothing
    return bundles.assign(part=bundles["to_device"].map(_parts(switch, bundles["to_device"])))


def _switches(plane: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*plane["from_device"][plane["lower"] != NODE].unique(), *plane["to_device"].unique()]))


def _breaks(planes: list[pd.DataFrame], nodes: pd.Index) -> Iterator[tuple[str, WeakestCut | None]]:
    """The set of switches that reaches most nodes is the fabric. Another is a further plane if it reaches most too."""
    at_nodes = [plane[plane["lower"] == NODE] for plane in planes]
    reached = [rows["from_device"].nunique() for rows in at_nodes]
    order = sorted(range(len(planes)), key=lambda index: -reached[index])
    largest, stated = tuple(_switches(planes[order[0]])), set()
    for index in order:
        own, name = _switches(planes[index]), planes[index]["stated_plane"].iloc[0]
        if index != order[0] and (2 * reached[index] <= len(nodes) or name in stated):
            message = (
                f"{own[0]} has no path to {largest[0]}; it is one of {len(own):,} cut off together, "
                f"with cables to {reached[index]:,} of the {len(nodes):,} nodes"
            )
            sides = {"side": own, "other_side": largest, "demand": at_nodes[index]["steps"].sum() / STEPS}
            cut = WeakestCut(kind="disconnected", crossing=(), capacity=0, oversubscription=None, **sides)
            yield message, cut if reached[index] else None
        elif len(missing := nodes.difference(at_nodes[index]["from_device"])):
            yield f"{len(missing):,} of the nodes, such as {missing[0]}, have no cable to the plane of {own[0]}", None
        stated |= {name} - {""}


def _by_switch(plane: pd.DataFrame) -> list[list[SwitchRatio]]:
    """For each tier below the top, its switches, the worst first. Cables within a tier face neither up nor down."""
    tiers, rising = [], plane[plane["lower"] < plane["upper"]]
    for level in range(LEAF, plane["upper"].max()):
        down = rising[rising["upper"] == level].groupby("to_device", sort=False)["steps"].sum() / STEPS
        up = rising[rising["lower"] == level].groupby("from_device")["steps"].sum() / STEPS
        table = pd.DataFrame({"down": down, "up": up.reindex(down.index, fill_value=0)})
        table = table.assign(ratio=table["down"] / table["up"]).sort_values("ratio", ascending=False, kind="stable")
        role = ROLES[min(level, CORE)]
        tiers.append(
            [
                SwitchRatio(switch=name, role=role, down=below, up=above, oversubscription=finite(ratio))
                for name, below, above, ratio in table.itertuples()
            ]
        )
    return [tier for tier in tiers if tier]


def _search(plane: pd.DataFrame, levels: pd.Series) -> CutSearch:
    at_node = plane["lower"] == NODE
    tier = np.where(at_node, NODE_TIER, "trunk")
    graph = FabricGraph(plane[["from_device", "to_device"]].assign(tier=tier, links=1, gbps=plane["steps"], plane=1))
    pods = _parts(plane["from_device"][at_node], plane["to_device"][at_node]).reindex(graph.switches, fill_value=-1)
    return CutSearch(graph, levels[graph.switches].to_numpy(), pods.to_numpy())


def _weakest(search: CutSearch, plane: pd.DataFrame) -> WeakestCut | None:
    found = search.weakest()
    if found is None:
        return None
    mask = found.side if search.load[found.side].sum() == found.demand else ~found.side
    side, trunks = pd.Series(mask, search.graph.switches), plane[plane["lower"] != NODE]
    crossing = trunks[trunks["from_device"].map(side) != trunks["to_device"].map(side)]
    crossing = _turned(crossing, stays=crossing["from_device"].map(side)).assign(capacity=crossing["steps"] / STEPS)
    in_order = np.lexsort((search.load == 0, search.levels))  # leaves first
    return WeakestCut(
        kind=found.kind,
        side=tuple(side.index[in_order[mask[in_order]]]),
        other_side=tuple(side.index[in_order[~mask[in_order]]]),
        crossing=tuple(Crossing(**row) for row in crossing[list(Crossing.model_fields)].to_dict("records")),
        capacity=crossing["steps"].sum() / STEPS,
        demand=found.demand / STEPS,
        oversubscription=finite(found.demand / found.flow),
    )
