"""Fabrics without a floor plan: size, wire, judge and price one, or set several side by side."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import cache
from numbers import Integral
from operator import le
from typing import NamedTuple

import pandas as pd

from gridhall.analysis.sized_fabric import PROTOCOL_NAMES, CableCount, ShapeCounts, SizedFabric, Unfit
from gridhall.checks.fabric.wiring import RULES, judge_wiring, leaf_labels
from gridhall.engineering.fabric.cables import CableStock, cable_stock
from gridhall.engineering.fabric.dragonfly import dragonfly_switches, size_dragonfly, wire_dragonfly
from gridhall.engineering.fabric.shapes import fabric_shapes
from gridhall.engineering.fabric.sizing import FabricShape
from gridhall.engineering.fabric.wiring import WiredPod, leaf_names, wire
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD, Catalog, load_catalog
from gridhall.errors import InputError
from gridhall.plan.result import CheckReport
from gridhall.study.settings import MAX_GPUS
from gridhall.wording import closest, listed

TOPOLOGIES = ("leaf-spine", "dragonfly")
MOST_NODE_LINKS = 4_000_000  # over all planes; every cable is held in memory
MOST_PLANES, MOST_RATIO = 8, 64  # as in a study
DRAGONFLY_GROUP_CUTS = 3  # groups are wired alike but do not merge, so each cut is a flow through the whole graph


class _Request(NamedTuple):
    catalog: Catalog
    rack: str
    switch: str
    gpus: int
    planes: int
    ratio: float
    topology: str
    stock: Callable[[str, int], CableStock]  # by switch and speed

    @property
    def racks(self) -> int:
        return ceil_div(self.gpus, self.catalog.racks[self.rack].gpus)


class _Wired(NamedTuple):
    request: _Request
    groups: int
    switches: int
    cables: pd.DataFrame
    places: pd.DataFrame
    counts: tuple[CableCount, ...]
    cost_usd: float
    shapes: tuple[ShapeCounts, ...]


def fabric(
    rack: str,
    switch: str,
    gpus: int,
    *,
    planes: int = 1,
    oversubscription: float = 1.0,
    topology: str = "leaf-spine",
    catalog: Catalog | None = None,
) -> SizedFabric:
    """Size the cheapest fabric, and judge its wiring. Raises `InputError`, or `Unbuildable` above the ceiling."""
    return _judged(_wired(_request(catalog, rack, switch, gpus, planes, oversubscription, topology)))


def compare_fabrics(
    sized: SizedFabric, oversubscription: float, catalog: Catalog | None = None
) -> list[SizedFabric | Unfit]:
    """InfiniBand leaf-spine, RoCE leaf-spine and a dragonfly for the same racks, planes and limit; `sized` is one.

    Its switch serves its own protocol and the dragonfly. The other protocol gets the switch that costs least in all.
    """
    request = _request(catalog, sized.rack, sized.switch, sized.gpus, sized.planes, oversubscription, sized.topology)
    rows: list[SizedFabric | Unfit] = []
    for protocol, topology in (*((name, "leaf-spine") for name in PROTOCOL_NAMES), (sized.protocol, "dragonfly")):
        if protocol != sized.protocol:
            names = [name for name, switch in request.catalog.switches.items() if switch.protocol == protocol]
            rows.append(_cheapest(request, names, protocol, topology))
        else:
            rows.append(sized if topology == sized.topology else _cheapest(request, [sized.switch], protocol, topology))
    return rows


def _cheapest(request: _Request, switches: list[str], protocol: str, topology: str) -> SizedFabric | Unfit:
    cheapest, reasons = None, []
    for switch in switches:
        try:
            wired = _wired(request._replace(switch=switch, topology=topology))
        except (Unbuildable, InputError) as refusal:
            reasons.append(f"With {switch}: {refusal}")
            continue
        if cheapest is None or wired.cost_usd < cheapest.cost_usd:
            cheapest = wired
    if cheapest is None:
        return Unfit(topology=topology, protocol=protocol, reason=". ".join(reasons))
    return _judged(cheapest)


def _request(
    catalog: Catalog | None, rack: str, switch: str, gpus: int, planes: int, ratio: float, topology: str
) -> _Request:
    catalog = catalog or load_catalog()
    rack = catalog.usual_rack(rack)
    faults = [
        *_unknown("rack", rack, [*catalog.servers, *catalog.racks]),
        *_unknown("switch", switch, catalog.switches),
        *_unknown("topology", topology, TOPOLOGIES),
    ]
    if not (isinstance(planes, Integral) and 1 <= planes <= MOST_PLANES):
        faults.append(f"planes: {planes} must be a whole number from 1 to {MOST_PLANES}")
    elif rack in catalog.racks and (nic_gbps := catalog.racks[rack].nic_gbps) % planes:
        even = ", ".join(str(count) for count in range(1, MOST_PLANES + 1) if nic_gbps % count == 0)
        faults.append(f"planes: a {nic_gbps}G NIC does not split into {planes}; choose from {even}")
    if not (isinstance(gpus, Integral) and gpus >= 1):
        faults.append(f"gpus: {gpus} must be a whole number of at least 1")
    if not 1 <= ratio <= MOST_RATIO:
        faults.append(f"oversubscription: {ratio:g} must be from 1 to {MOST_RATIO}; 3 means 3:1")
    if not faults and gpus > MAX_GPUS:
        faults.append(f"gpus: {gpus:,} is above the limit of {MAX_GPUS:,}")
    if faults:
        raise InputError(faults)
    stock = cache(lambda name, gbps: cable_stock(catalog, catalog.switches[name], gbps))
    return _Request(catalog, rack, switch, int(gpus), int(planes), ratio, topology, stock)


def _unknown(key: str, name: str, known: Collection[str]) -> Iterator[str]:
    if name not in known:
        close = closest(name, known)
        hint = f"did you mean {close}? Choose" if close else "choose"
        yield f"{key}: {name!r} is unknown; {hint} from {listed(list(known), most=25)}"


def _wired(request: _Request) -> _Wired:
    shapes = _priced_shapes(request) if request.topology == "leaf-spine" else {}
    groups, switches, cables, places = _leaf_spine(request, next(iter(shapes))) if shapes else _dragonfly(request)
    links = cables.groupby("tier", sort=False)["links"].sum().to_dict()
    counts, cost_usd = _priced(request, switches, links, int(cables["gbps"].iloc[0]))
    return _Wired(request, groups, switches, cables, places, counts, cost_usd, tuple(shapes.values()))


def _priced(request: _Request, switches: int, links: dict[str, int], gbps: int) -> tuple[tuple[CableCount, ...], float]:
    """The cables of each tier, and the price of them and the switches."""
    switch, runs = request.catalog.switches[request.switch], request.catalog.cable_runs[STANDARD]
    stock = request.stock(request.switch, gbps)
    lengths_m = {"node-leaf": runs.node_m, "leaf-spine": runs.near_m, "local": runs.near_m}
    counts = []
    for tier, count in links.items():
        length_m = lengths_m.get(tier, runs.far_m)
        link_usd = float(stock.price_usd(length_m))
        if math.isinf(link_usd):
            raise Unbuildable("cable-reach", f"no medium carries {gbps}G over the {length_m:g} m of a {tier} cable")
        medium = str(stock.medium[stock.pick(length_m)])
        counts.append(
            CableCount(tier=tier, links=count, gbps=gbps, length_m=length_m, medium=medium, cost_usd=count * link_usd)
        )
    return tuple(counts), switches * switch.price_usd + sum(count.cost_usd for count in counts)


def _priced_shapes(request: _Request) -> dict[FabricShape, ShapeCounts]:
    """The cheapest first, less those that have no fewer of any switch or link than a cheaper one."""
    rack, model, planes = request.catalog.racks[request.rack], request.catalog.switches[request.switch], request.planes
    priced, reasons = {}, []
    for shape in fabric_shapes(rack, model, request.racks, planes, request.ratio):
        pod, leaves = shape.pod, shape.pod.cluster_leaves(request.racks)
        groups = shape.groups(leaves)
        switches = {"leaves": leaves, "spines": groups * shape.group_spines, "cores": shape.cores(groups)}
        links = {
            "node-leaf": planes * request.racks * pod.rack_links,
            "leaf-spine": planes * leaves * shape.leaf_uplinks,
            **({"spine-core": shape.core_links(groups)} if shape.tiers == 3 else {}),
        }
        try:
            _, cost_usd = _priced(request, planes * sum(switches.values()), links, pod.link_gbps)
        except Unbuildable as reason:
            reasons.append(reason)
            continue
        priced[shape] = ShapeCounts(
            pod_racks=pod.racks,
            **{role: planes * count for role, count in switches.items()},
            links=sum(links.values()),
            oversubscription=max(1.0, shape.oversubscription),
            cost_usd=cost_usd,
        )
    if not priced:
        raise reasons[0]
    kept: dict[FabricShape, ShapeCounts] = {}
    for shape, one in sorted(priced.items(), key=lambda entry: round(entry[1].cost_usd, 2)):
        if not any(all(map(le, other.counts, one.counts)) for other in kept.values()):
            kept[shape] = one
    return kept


def _refuse_too_many(node_links: int) -> None:
    if node_links > MOST_NODE_LINKS:
        raise InputError(
            f"gpus: this fabric has {node_links:,} links to nodes, and the limit is {MOST_NODE_LINKS:,}; "
            "give fewer GPUs or planes"
        )


def _leaf_spine(request: _Request, shape: FabricShape) -> tuple[int, int, pd.DataFrame, pd.DataFrame]:
    """All pods stand in one hall, so that no spine group is left part-filled by a wall."""
    _refuse_too_many(request.racks * shape.pod.rack_links * request.planes)
    names, size = [f"R{rack + 1}" for rack in range(request.racks)], shape.pod.racks
    each = [tuple(names[first : first + size]) for first in range(0, len(names), size)]
    pods = [
        WiredPod(f"P{number:0{len(str(len(each)))}}", racks, shape.pod.trimmed(len(racks)))
        for number, racks in enumerate(each, 1)
    ]
    groups = shape.groups(shape.pod.cluster_leaves(request.racks))
    cores = shape.cores(groups)
    labels = leaf_labels(pd.Index([name for pod in pods for name in leaf_names(pod.fabric, pod.name)]))
    places = labels.assign(pod=labels["leaf_pod"], hall="H1")
    switches = len(places) + request.planes * (groups * shape.group_spines + cores)
    return groups, switches, wire(shape, {"H1": pods}, cores), places


def _dragonfly(request: _Request) -> tuple[int, int, pd.DataFrame, pd.DataFrame]:
    rack, model = request.catalog.racks[request.rack], request.catalog.switches[request.switch]
    shape = size_dragonfly(rack, model, request.racks, request.planes, request.ratio)
    _refuse_too_many(shape.nodes * shape.links_per_node * request.planes)
    places = dragonfly_switches(shape).to_frame("pod").assign(hall="H1")
    return shape.groups, len(places), wire_dragonfly(shape), places


def _judged(wired: _Wired) -> SizedFabric:
    request = wired.request
    switch, dragonfly = request.catalog.switches[request.switch], request.topology == "dragonfly"
    most_cuts = DRAGONFLY_GROUP_CUTS if dragonfly else None
    faults, measured = judge_wiring(wired.cables, wired.places, switch, request.ratio, most_cuts)
    worst_cut = measured["oversubscription_by_flow"]
    rules = tuple(rule for rule in RULES if not (dragonfly and rule == "fabric-oversubscription"))
    return SizedFabric(
        tiers=1 + bool(measured["spines"]) + bool(measured["cores"]),
        **{key: measured[key] for key in ("planes", "leaves", "spines", "cores")},
        oversubscription=max(1.0, measured["oversubscription_by_switch"] or worst_cut or request.ratio),
        topology=request.topology,
        rack=request.rack,
        switch=request.switch,
        protocol=switch.protocol,
        gpus=request.racks * request.catalog.racks[request.rack].gpus,
        groups=wired.groups,
        switches=wired.switches,
        links=sum(count.links for count in wired.counts),
        cables=wired.counts,
        switch_kw=round(wired.switches * switch.max_kw, 3),
        cost_usd=wired.cost_usd,
        worst_cut=worst_cut,
        shapes=wired.shapes,
        check=CheckReport(passed=not faults, rules=rules, faults=tuple(faults), measured=measured),
    )
