"""A dragonfly: groups of switches joined all to all, and the groups joined all to all. Counts are for one plane."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridhall.engineering.fabric.sizing import pod_fabric
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.compute import Rack, Switch

MIN_SWITCHES = 2  # with one, a single switch would be the whole fabric


@dataclass(frozen=True)
class Dragonfly:
    planes: int
    link_gbps: int
    nodes: int
    links_per_node: int
    groups: int
    group_switches: int
    local_links: int  # between two switches of a group
    global_links: int  # between two groups

    @property
    def switches(self) -> int:
        return self.groups * self.group_switches


def size_dragonfly(rack: Rack, switch: Switch, racks: int, planes: int, ratio: float) -> Dragonfly:
    """The dragonfly with most nodes on each switch whose halves are joined at `ratio` or better."""
    if found := _size(rack, switch, racks, planes, ratio):
        return found
    more_planes = (more for more in (2, 4, 8) if more > planes and rack.nic_gbps % more == 0)
    remedies = [
        next((f"{more} planes" for more in more_planes if _size(rack, switch, racks, more, ratio)), ""),
        next((f"{more}:1" for more in (2, 3, 4, 7) if more > ratio and _size(rack, switch, racks, planes, more)), ""),
    ]
    fitting = " or ".join(filter(None, remedies))
    raise Unbuildable(
        "fabric-size",
        f"a dragonfly of {pod_fabric(rack, switch, planes).radix}-port switches at {ratio:g}:1 cannot join "
        f"{racks * rack.gpus:,} GPUs; {f'{fitting} would fit' if fitting else 'take a larger switch'}",
    )


def _size(rack: Rack, switch: Switch, racks: int, planes: int, ratio: float) -> Dragonfly | None:
    pod = pod_fabric(rack, switch, planes)
    nodes, links_per_node = racks * rack.servers, pod.links_per_node_rail * pod.rails
    for node_ports in range(pod.radix - 1, 0, -1):
        switches = max(MIN_SWITCHES, ceil_div(nodes * links_per_node, node_ports))
        # Of the links that leave a switch or a group, about half cross to the other half of the cluster.
        outward = 2 * node_ports / ratio
        local_links = ceil_div(outward, switches)
        if node_ports + (switches - 1) * local_links <= pod.radix:
            return Dragonfly(planes, pod.link_gbps, nodes, links_per_node, 1, switches, local_links, 0)
        # A path takes two local links for each global one, so a balanced group has twice a switch's global ports.
        groups = ceil_div(switches, 2 * ceil_div(outward))
        group_switches = ceil_div(switches, groups)
        global_links = ceil_div(group_switches * outward, groups)
        global_ports = ceil_div(global_links * (groups - 1), group_switches)
        if groups > 1 and node_ports + max(group_switches, 2 * ceil_div(outward)) - 1 + global_ports <= pod.radix:
            return Dragonfly(planes, pod.link_gbps, nodes, links_per_node, groups, group_switches, 1, global_links)
    return None


def dragonfly_switches(shape: Dragonfly) -> pd.Series:
    """Each switch's group, indexed by the switch's name, plane by plane."""
    groups = [f"G{group + 1:0{len(str(shape.groups))}}" for group in range(shape.groups)]
    return pd.Series(
        {
            f"{group}-D{plane + 1}.{switch + 1:03}": group
            for plane in range(shape.planes)
            for group in groups
            for switch in range(shape.group_switches)
        }
    )


def wire_dragonfly(shape: Dragonfly) -> pd.DataFrame:
    """A row per bundle, as in cables.csv; the tiers are node-leaf, local and global."""
    switches = dragonfly_switches(shape).index.to_numpy(object).reshape(shape.planes, -1)
    nodes = np.array([f"N{node + 1}" for node in range(shape.nodes)], dtype=object)
    bundles = {"node-leaf": _node_bundles(shape), "local": _local_bundles(shape), "global": _global_bundles(shape)}
    parts = [
        pd.DataFrame(
            {
                "tier": tier,
                "from_device": (nodes if tier == "node-leaf" else switches[plane])[lower],
                "to_device": switches[plane, upper],
                "links": links,
                "plane": plane + 1,
            }
        )
        for tier, (lower, upper, links) in bundles.items()
        for plane in range(shape.planes)
        if len(links)
    ]
    return pd.concat(parts, ignore_index=True).assign(gbps=shape.link_gbps)


def _bundled(lower: np.ndarray, upper: np.ndarray, switches: int) -> tuple[np.ndarray, ...]:
    pairs, links = np.unique(lower * switches + upper, return_counts=True)
    return *np.divmod(pairs, switches), links


def _node_bundles(shape: Dragonfly) -> tuple[np.ndarray, ...]:
    link = np.arange(shape.nodes * shape.links_per_node)
    return _bundled(link // shape.links_per_node, link * shape.switches // len(link), shape.switches)


def _local_bundles(shape: Dragonfly) -> tuple[np.ndarray, ...]:
    first = shape.group_switches * np.arange(shape.groups)[:, np.newaxis]
    lower, upper = ((first + ends).ravel() for ends in np.triu_indices(shape.group_switches, 1))
    return lower, upper, np.full(len(lower), shape.local_links)


def _global_bundles(shape: Dragonfly) -> tuple[np.ndarray, ...]:
    """A group's ports go round the other groups in turn, starting with the next, and are dealt to switches in runs."""
    others = shape.groups - 1
    lower, upper = (ends[:, np.newaxis] for ends in np.triu_indices(shape.groups, 1))
    turn = others * np.arange(shape.global_links)

    def switch(group: np.ndarray, towards: np.ndarray) -> np.ndarray:
        port = turn + (towards - group) % shape.groups - 1
        return (group * shape.group_switches + port * shape.group_switches // max(1, others * len(turn))).ravel()

    return _bundled(switch(lower, upper), switch(upper, lower), shape.switches)
