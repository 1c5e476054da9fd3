"""The parts of a leaf-spine fabric. Counts are for one plane unless they say otherwise."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.compute import Rack, Switch

MIN_SPINES = 2  # with one, a single switch would be the whole fabric


@dataclass(frozen=True)
class PodFabric:
    """A pod and its leaves. Each leaf serves one rail."""

    planes: int
    link_gbps: int
    radix: int  # ports of a switch at the link's speed
    rails: int
    nodes_per_rack: int
    links_per_node_rail: int
    racks: int
    leaves_per_rail: int
    top_of_rack: bool = False  # one rail, whose leaves stand in the compute racks and serve their own alone

    @property
    def links_per_rail(self) -> int:
        return self.racks * self.nodes_per_rack * self.links_per_node_rail

    @property
    def rack_links(self) -> int:
        return self.rails * self.nodes_per_rack * self.links_per_node_rail

    @property
    def leaves(self) -> int:
        return self.rails * self.leaves_per_rail

    @property
    def leaf_downlinks(self) -> int:
        return ceil_div(self.links_per_rail, self.leaves_per_rail)

    def with_leaves(self, racks: int, most_downlinks: int) -> "PodFabric":
        """A pod of this many racks, with the fewest leaves that take no more downlinks each."""
        links = self.rack_links // self.rails
        if self.top_of_rack:
            return replace(self, racks=racks, leaves_per_rail=racks * ceil_div(links, most_downlinks))
        return replace(self, racks=racks, leaves_per_rail=ceil_div(racks * links, most_downlinks))

    def trimmed(self, racks: int) -> "PodFabric":
        """A smaller pod, with the fewest leaves that take no more downlinks each than these."""
        return self.with_leaves(racks, self.leaf_downlinks)

    def cluster_leaves(self, racks: int) -> int:
        """Of whole pods and one smaller pod."""
        pods, rest = divmod(racks, self.racks)
        return pods * self.leaves + (self.trimmed(rest).leaves if rest else 0)


@dataclass(frozen=True)
class FabricShape:
    """Leaves form groups, and each leaf has the same number of links to every spine of its group.

    Two tiers are one group. With three, every group is joined to the cores in the same pattern.
    """

    pod: PodFabric
    leaf_uplinks: int
    group_leaves: int
    group_spines: int
    spine_uplinks: int  # 0 with two tiers

    @property
    def tiers(self) -> int:
        return 3 if self.spine_uplinks else 2

    @property
    def group_uplinks(self) -> int:
        return self.group_spines * self.spine_uplinks

    @property
    def oversubscription(self) -> float:
        """Of a full group."""
        at_spine = self.group_leaves * self.leaf_uplinks / self.group_uplinks if self.spine_uplinks else 1
        return self.pod.leaf_downlinks / self.leaf_uplinks * at_spine

    def groups(self, leaves: int) -> int:
        """The spine groups of a hall with this many leaves."""
        return ceil_div(leaves, self.group_leaves)

    def cores(self, groups: int) -> int:
        """The fewest cores. Each gives every group the same share of its ports."""
        if not self.spine_uplinks:
            return 0
        return max(MIN_SPINES, ceil_div(self.group_uplinks, max(1, self.pod.radix // max(1, groups))))

    def core_links(self, groups: int) -> int:
        """Over all planes."""
        return groups * self.group_uplinks * self.pod.planes

    def most_groups(self, cores: int) -> int:
        return self.pod.radix // ceil_div(self.group_uplinks, cores) if self.spine_uplinks else 1

    def core_pattern(self, cores: int) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
        """The spine, the core and the links of each bundle of one group. Equal patterns keep the flow exact."""
        uplink = np.arange(self.group_uplinks)
        spine, core = uplink // self.spine_uplinks, uplink * cores // self.group_uplinks
        _, first, links = np.unique(spine * cores + core, return_index=True, return_counts=True)
        return spine[first], core[first], links


def pod_fabric(rack: Rack, switch: Switch, planes: int) -> PodFabric:
    """The plain pod: the smallest that the rack allows of those that fill half of their leaves' ports."""
    if rack.nic_gbps % planes:
        raise Unbuildable("fabric-size", f"a {rack.nic_gbps}G NIC does not split into {planes} planes")
    plane_gbps = rack.nic_gbps // planes
    link_gbps = min(plane_gbps, switch.port_gbps)
    radix = switch.ports * min(switch.max_split, switch.port_gbps // link_gbps)
    if radix < 2 * MIN_SPINES:
        raise Unbuildable("fabric-size", f"a switch of {radix} ports is too small for a leaf")
    links_per_node_rail = rack.gpus // (rack.servers * rack.rails) * ceil_div(plane_gbps, link_gbps)
    links_per_rack_rail = links_per_node_rail * rack.servers
    leaves = ceil_div(rack.min_pod_racks * links_per_rack_rail, radix // 2)
    racks = leaves * (radix // 2) // links_per_rack_rail
    return PodFabric(planes, link_gbps, radix, rack.rails, rack.servers, links_per_node_rail, racks, leaves)


def downlinks(radix: int, ratio: float) -> int:
    """The most ports of a switch that can face down at this ratio."""
    return math.floor(radix * ratio / (ratio + 1) + 1e-9)
