"""The judgement of a fabric from its cables alone, for a plan and for `gridhall fabric` alike."""

import math
from typing import Any

import pandas as pd

from gridhall.checks.fabric.cuts import describe_cuts, finite, measure_cuts
from gridhall.checks.fabric.graph import FabricGraph
from gridhall.checks.faults import first_faults
from gridhall.equipment.compute import Switch
from gridhall.plan.result import Fault

RULES = ("fabric-ports", "fabric-connected", "fabric-oversubscription", "fabric-flow")
TOLERANCE = 1e-6
LEAF_NAME = r"(?s)^(?P<leaf_pod>.*)-L(?P<plane>\d{1,6})\.(?P<rail>\d{1,6})\.\d+$"


def leaf_labels(names: pd.Index) -> pd.DataFrame:
    """The pod, plane and rail that each leaf's name states; blank where it has another form."""
    return names.to_series().str.extract(LEAF_NAME).astype({"plane": float, "rail": float})


def judge_wiring(
    cables: pd.DataFrame, places: pd.DataFrame, switch: Switch, limit: float, most_cuts_per_kind: int | None = None
) -> tuple[list[Fault], dict[str, Any]]:
    """Faults and JSON-ready measurements. `places` has each leaf's `pod`, `hall` and `rail`, indexed by its name."""
    graph = FabricGraph(cables)
    by_switch = graph.ratios_by_switch()
    ratio = math.prod(ratio for _, ratio in by_switch.values())
    cuts = measure_cuts(graph, places, most_cuts_per_kind)

    faults = first_faults("fabric-ports", graph.port_faults(switch)) + first_faults(
        "fabric-connected", graph.connection_faults()
    )
    if by_switch and ratio > limit + TOLERANCE:
        worst = " times ".join(f"{ratio_text(ratio)} at {name}" for name, ratio in by_switch.values())
        message = f"oversubscription by switch is {worst}; the limit is {limit:g}:1"
        faults.append(Fault(rule="fabric-oversubscription", message=message))
    faults += first_faults(
        "fabric-flow",
        (
            f"{cut.name} can send {cut.flow_gbps:,} Gb/s to the rest, of {cut.offered_gbps:,}: "
            f"that is {ratio_text(cut.ratio)}, and the limit is {limit:g}:1"
            for cut in sorted(cuts, key=lambda cut: -cut.ratio)
            if cut.ratio > limit + TOLERANCE
        ),
    )
    return faults, graph.counts() | {
        "most_ports_used": float(graph.ports_used(switch).max()),
        "oversubscription_by_switch": finite(ratio) if by_switch else None,
        "oversubscription_by_flow": finite(max((cut.ratio for cut in cuts), default=1.0)),
        "cuts": describe_cuts(graph, cuts),
    }


def ratio_text(ratio: float) -> str:
    return f"{ratio:.6g}:1" if math.isfinite(ratio) else "unbounded"
