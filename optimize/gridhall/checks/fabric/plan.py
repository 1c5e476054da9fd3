"""The compute fabric, as cables.csv and racks.csv describe it."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pandas as pd

from gridhall.checks.fabric import wiring as fabric_wiring
from gridhall.checks.fabric.graph import LEAF_SPINE_ROLES, NODE_TIER
from gridhall.checks.fabric.phases import judge_phases
from gridhall.checks.fabric.racks import device_faults, device_table, late_faults, nic_faults, rail_faults
from gridhall.checks.fabric.wiring import judge_wiring, leaf_labels
from gridhall.checks.faults import first_faults
from gridhall.checks.scope import clusters_of, file_rows, in_cluster
from gridhall.plan.result import FabricSummary, Fault, Plan

RULES = (
    "fabric-cables",
    "fabric-devices",
    "fabric-nics",
    "fabric-rails",
    *fabric_wiring.RULES,
    "fabric-phases",
    "fabric-summary",
)
MOST_LINKS = MOST_GBPS = 100_000  # in one row; keeps every sum of capacities exact
RATIO_TOLERANCE = 1e-3  # plan.json may round


def faults(plan: Plan) -> Iterator[Fault]:
    yield from judge(plan)[0]


def judge(plan: Plan) -> tuple[list[Fault], dict[str, Any]]:
    """The faults, and JSON-ready measurements for plan.json: the first cluster's, and each of several by its name."""
    found, measured = list[Fault](), []
    for own in clusters_of(plan):
        faults, figures = _judge_one(own)
        found += [Fault(rule=fault.rule, message=in_cluster(plan, own) + fault.message) for fault in faults]
        measured.append(figures)
    names = [cluster.name for cluster in plan.campus.clusters]
    return found, measured[0] | ({"clusters": dict(zip(names, measured, strict=True))} if names[1:] else {})


def _judge_one(plan: Plan) -> tuple[list[Fault], dict[str, Any]]:
    study, campus, racks = plan.study, plan.campus, plan.tables["racks"]
    model, switch = study.catalog.racks[campus.rack], study.catalog.switches[campus.switch]
    planes = study.fabric.planes
    cables, unreadable = _readable(plan.tables["cables"], planes)
    found = first_faults("fabric-cables", unreadable)
    node_cables = cables[cables["tier"] == NODE_TIER]
    if node_cables.empty:
        return [*found, Fault(rule="fabric-nics", message="cables.csv joins no node to a leaf")], {}

    devices = device_table(cables, racks)
    found += first_faults("fabric-devices", chain(device_faults(devices), late_faults(cables, devices)))
    found += first_faults("fabric-nics", nic_faults(node_cables, racks, model, planes))
    found += first_faults("fabric-rails", rail_faults(node_cables, devices, model, study.fabric))

    leaves = devices[devices["role"] == "leaf"].drop_duplicates("device").set_index("device")
    places = leaves[["pod", "hall"]].assign(rail=leaf_labels(leaves.index)["rail"])
    wiring_faults, measured = judge_wiring(cables, places, switch, study.fabric.max_oversubscription)
    phase_faults, phases = judge_phases(cables, racks, places, study.fabric.max_oversubscription)
    wiring_faults += first_faults("fabric-phases", phase_faults)
    measured = {"tiers": 1 + bool(measured["spines"]) + bool(measured["cores"])} | measured | {"phases": phases}
    return found + wiring_faults + first_faults("fabric-summary", _summary_faults(campus.fabric, measured)), measured


def _readable(cables: pd.DataFrame, planes: int) -> tuple[pd.DataFrame, list[str]]:
    """The rows that describe a cable, and what is wrong with the others."""
    links, gbps = cables["links"], cables["gbps"]
    needs = {
        f"tier must be one of {', '.join(LEAF_SPINE_ROLES)}": cables["tier"].isin(list(LEAF_SPINE_ROLES)),
        f"links must be a whole number from 1 to {MOST_LINKS:,}": links.between(1, MOST_LINKS) & (links % 1 == 0),
        f"gbps must be from 1 to {MOST_GBPS:,}": gbps.between(1, MOST_GBPS),
        f"plane must be from 1 to {planes}, the study's fabric.planes": cables["plane"].isin(range(1, planes + 1)),
        "both devices need a name": (cables["from_device"] != "") & (cables["to_device"] != ""),
    }
    met = pd.DataFrame(needs).reset_index(drop=True)
    messages = [f"cables.csv row {file_rows(cables)[row]}: {need}" for need in needs for row in met.index[~met[need]]]
    return cables[met.all(axis="columns").to_numpy()].reset_index(drop=True), messages


def _summary_faults(stated: FabricSummary, measured: dict[str, Any]) -> Iterator[str]:
    for key in ("tiers", "planes", "leaves", "spines", "cores"):
        if getattr(stated, key) != measured[key]:
            yield f"plan.json gives {key} as {getattr(stated, key):,}; cables.csv has {measured[key]:,}"
    ratio = measured["oversubscription_by_switch"]
    if ratio is not None and not math.isclose(max(1, ratio), max(1, stated.oversubscription), rel_tol=RATIO_TOLERANCE):
        yield f"plan.json gives oversubscription as {stated.oversubscription:g}; cables.csv has {ratio:g}"
