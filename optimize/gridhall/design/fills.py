"""A hall with so many racks in it: its floor, its power groups and their price."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from gridhall.caches import cached
from gridhall.design.cluster import ClusterDesign
from gridhall.design.option import Option
from gridhall.design.pods import Pod
from gridhall.design.racks import Part
from gridhall.design.switch_blocks import SwitchBlock
from gridhall.engineering.loads import Load, total_load
from gridhall.engineering.money.bill import total
from gridhall.engineering.power.design import PowerDesign, PowerGroup
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.geometry.floor.hubs import Hub, Point
from gridhall.geometry.floor.packing import tidied
from gridhall.geometry.floor.prices import Floor
from gridhall.geometry.floor.rooms import Room
from gridhall.geometry.floor.trunks import Way

SMALL_BLOCK_PODS, SMALL_BLOCK_KW = 2, 1000  # switches that draw no more than either may share the pods' power


@dataclass(frozen=True)
class Hall:
    """A building's inside and its limits, wherever it stands."""

    title: str
    room: Room
    ready: int
    floor_kpa: float
    spare_it_kw: float  # after installed racks
    lease_usd_per_month: float = 0
    more_lease_usd_per_kw: float = 0  # a month, above what every live kW on the site pays
    holds_top: bool = False
    top: Hub | None = None  # its place, if it has one
    pinned: tuple[Point, ...] = ()
    forbidden: tuple[Point, ...] = ()
    hub_point: Point | None = None
    installed: Load = field(default_factory=Load)
    name: str = ""  # none for the plain new halls
    is_listed: bool = False
    sizes_m: tuple[tuple[float, float], ...] = ()  # each fill takes the first that holds it, and `room` stands for none
    max_rack_kw: float | None = None
    cooling: str | None = None  # the only ones that it offers
    redundancy: str | None = None

    def lease_usd(self, fill: "Fill") -> float:
        return self.lease_usd_per_month + self.more_lease_usd_per_kw * fill.load.it_kw


@dataclass(frozen=True, eq=False)
class Fill:
    """A hall that ends up with this many compute racks. It opens with its switches and its first power group."""

    racks: int
    pods: int  # whole ones
    has_last_pod: bool  # which is in the first power group
    spine_groups: int  # of its own
    opening: Part
    first_pods: int  # the whole ones in the first power group
    later_groups: int
    sharing: tuple[SwitchBlock, ...]  # the switches that draw on the first power group
    uplinks_usd: float  # the least price of its cables to the core, which is charged with the hall
    least_cables_usd: float  # of those and its pods' together
    load: Load  # when it is finished, without installed racks
    groups: tuple[PowerGroup, ...]  # all that it ends up with


def switch_blocks(option: Option, hall: Hall, racks: int) -> Iterator[SwitchBlock]:
    """The hall's own spines, and then the top tier."""
    if groups := _own_groups(option, racks):
        yield option.cluster.spines(groups)
    if hall.holds_top:
        yield option.cluster.top(option.cores)


def _own_groups(option: Option, racks: int) -> int:
    return 0 if option.shares_spines else option.cluster.groups(racks)


def hall_floor(option: Option, hall: Hall, racks: int, way: Way | None) -> Floor:
    design, limits, lane_mw = option.cluster, option.study.fabric, option.study.hall.max_lane_mw
    groups, last = _own_groups(option, racks), design.last_pod if racks % design.pod_racks else None
    lane_pods = None
    if lane_mw is not None:
        alone, beside = ((lane_mw * 1000 - kw) / design.pod.it_kw + 1e-9 for kw in (0, last.it_kw if last else 0))
        lane_pods = math.floor(alone), math.floor(beside)
    floor = Floor(
        hall.room,
        design.lane_size,
        design.pod_shape,
        design.spines(groups).shape if groups else None,
        design.stocks,
        limits.max_node_cable_m,
        limits.max_leaf_cable_m,
        limits.max_core_cable_m,
        design.kinds_of_pod[last] if last else None,
        way,
        design.shape.core_links(groups) // design.shape.group_spines,
        hall.top,
        lane_pods,
        hall.pinned,
        hall.forbidden,
        hall.hub_point,
    )
    return tidied(floor, racks // design.pod_racks)


def bare_fill(option: Option, hall: Hall, racks: int) -> Fill:
    """Without its block, which alone depends on the site's weather."""
    design, pods, blocks = option.cluster, option.cluster.pods_of(racks), list(switch_blocks(option, hall, racks))
    whole, groups = pods.get(design.pod, 0), _own_groups(option, racks)
    later_groups = max(0, sum(pods.values()) - 1) // design.group_pods
    first_pods = whole - later_groups * design.group_pods
    power, sharing = _opening_power(design, racks - later_groups * design.group_pods * design.pod_racks, tuple(blocks))
    purchase = total(group.purchase for group in power) + total(block.early.purchase for block in blocks)
    uplinks_usd = design.shape.core_links(groups) * design.shortest_link_usd
    frames = total_load(pod.frame.load * count for pod, count in pods.items())
    return Fill(
        racks,
        whole,
        design.last_pod in pods,
        groups,
        Part(purchase, total_load(block.early.load for block in blocks)),
        first_pods,
        later_groups,
        sharing,
        uplinks_usd,
        uplinks_usd + sum(design.least_cables_usd[pod] * count for pod, count in pods.items()),
        design.pod.rack.load * racks + frames + total_load(block.part.load for block in blocks),
        (power[0], *[design.whole_group] * later_groups, *power[1:]) if later_groups else tuple(power),
    )


@cached(16_384)
def early_pods(design: ClusterDesign, cores: int, racks: int) -> int:
    """The whole pods of a hall that can work, alone on the campus, before the core is complete.

    No group may carry more of its full load than it has of its uplinks. Leaves join groups rail by rail.
    """
    pods = design.pods_of(racks)
    if not (share := min(design.top(cores).early_share, 0.5)) or design.pod not in pods:
        return 0
    # Each leaf's turn to go live. The last pod may do so at any time.
    last = [-1] * (design.last_pod.fabric.leaves_per_rail if design.last_pod and design.last_pod in pods else 0)
    turns = np.append(np.arange(pods[design.pod]).repeat(design.pod.fabric.leaves_per_rail), np.array(last, int))
    leaves = np.tile(turns, design.pod.fabric.rails)
    group, most = np.arange(len(leaves)) * design.groups(racks) // len(leaves), int(share * design.shape.group_leaves)
    sizes = np.bincount(group)
    too_many = leaves[np.lexsort((leaves, group))][(np.cumsum(sizes) - sizes + most)[sizes > most]].tolist()
    return int(max(0, min(design.whole_pods // 2 - len(pods) + 1, *too_many, pods[design.pod])))


def may_share_power(design: ClusterDesign, block: SwitchBlock) -> bool:
    return block.part.load.it_kw <= min(SMALL_BLOCK_PODS * design.pod.it_kw, SMALL_BLOCK_KW)


@cached(4096)
def _opening_power(
    design: ClusterDesign, racks: int, blocks: tuple[SwitchBlock, ...]
) -> tuple[list[PowerGroup], tuple[SwitchBlock, ...]]:
    """For the first group's racks and the switches: small blocks of those join the group, where that is cheaper."""
    pods, small = tuple(design.pods_of(racks).items()), tuple(one for one in blocks if may_share_power(design, one))

    def bought(sharing: tuple[SwitchBlock, ...]) -> tuple[list[PowerGroup], tuple[SwitchBlock, ...]]:
        apart = (_group(design.power, (), (one,)) for one in blocks if one not in sharing)
        return [_group(design.power, pods, sharing), *apart], sharing

    ways = [bought(())]
    with suppress(Unbuildable):
        ways += [bought(small)] if small else []
    return min(ways, key=lambda way: sum(group.purchase.usd for group in way[0]))


@cached(16_384)
def _group(power: PowerDesign, pods: tuple[tuple[Pod, int], ...], blocks: tuple[SwitchBlock, ...]) -> PowerGroup:
    rows = [row for pod, count in pods for row in pod.busway_rows() * count]
    return power.sized(rows + [row for block in blocks for row in block.busway_rows])
