"""What no plan of a design, or of several, buys and draws less than. Nothing in it depends on a site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import mul

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import Same, cached
from gridhall.design.cluster import ClusterDesign
from gridhall.design.machines import group_bays
from gridhall.design.pods import Pod
from gridhall.design.racks import Part, fit_out, switch_part, switch_racks
from gridhall.engineering.loads import Load
from gridhall.engineering.money.ownership import Ownership
from gridhall.engineering.power.design import PowerDesign, PowerGroup
from gridhall.engineering.power.least import least_usd_per_kw
from gridhall.engineering.power.pricing import ASSET as POWER
from gridhall.equipment.catalog import STANDARD, Catalog

# Dollars by asset class, then kW to air, to liquid and to pumps. More of any of them never costs less.
Amounts = NDArray[np.float64]
LOADS = 3


def amounts(catalog: Catalog, part: Part | None = None, **extra_usd: float) -> Amounts:
    usd, load = (part.purchase.usd_by_asset, part.load) if part else ({}, Load())
    by_asset = (usd.get(asset, 0) + extra_usd.get(asset, 0) for asset in catalog.assets)
    return np.array([*by_asset, load.it_kw - load.liquid_kw, load.liquid_kw, load.pump_kw])


def load_of(amount: Amounts) -> Load:
    air_kw, liquid_kw, pump_kw = amount[-LOADS:].tolist()
    return Load(air_kw + liquid_kw, liquid_kw, pump_kw)


def monthly_usd(ownership: Ownership, amount: Amounts) -> float:
    return sum(map(mul, ownership.share.values(), amount[:-LOADS].tolist()))


@dataclass(frozen=True, eq=False)
class Least:
    rack: Amounts  # of each live compute rack
    share: Amounts  # of its pod, the fabric and the power groups, for each live rack beyond `last_racks`
    finished: Amounts  # with every rack live
    last_racks: int  # of the smaller last pod, which may cost less than its share
    lost_share: float  # of GPU time
    layouts_usd: float  # of cables over their least prices, which is charged from the first month
    floor_m2: float  # of a hall, for each live rack beyond `last_racks`
    rooms_m2: float = 0  # and of its electrical rooms and corridors

    @classmethod
    def of_all(cls, each: Sequence["Least"]) -> "Least":
        rack, share, finished = np.min([(one.rack, one.share, one.finished) for one in each], axis=0)
        lost_share, layouts_usd = min(one.lost_share for one in each), min(one.layouts_usd for one in each)
        floor_m2, rooms_m2 = min(one.floor_m2 for one in each), min(one.rooms_m2 for one in each)
        return cls(
            rack, share, finished, max(one.last_racks for one in each), lost_share, layouts_usd, floor_m2, rooms_m2
        )

    def with_rough_power(self, catalog: Catalog, power: PowerDesign) -> "Least":
        rack, share, finished = (
            one + rough_power(catalog, power, one) for one in (self.rack, self.share, self.finished)
        )
        return replace(self, rack=rack, share=share, finished=finished)


def rough_power(catalog: Catalog, power: PowerDesign, served: Amounts) -> Amounts:
    """The least that any power groups for this load cost. It is quick, since none is sized."""
    return amounts(catalog, None, **{POWER: least_usd_per_kw(power.basis) * float(served[-LOADS:].sum())})


@cached(4096)
def least_of(design: ClusterDesign, cores: int) -> Least:
    bare, pod_power = unpowered(design, cores), least_pod_power(design)
    return replace(
        bare,
        share=bare.share + pod_power / design.pod_racks,
        finished=bare.finished + pod_power * design.whole_pods,
        rooms_m2=_pod_rooms_m2(design.power, design.pod, design.pods) / design.pod_racks,
    )


def least_pod_power(design: ClusterDesign) -> Amounts:
    """A whole pod's share of the power groups."""
    return _pod_power(Same(design.catalog), design.power, design.pod, design.pods)


@cached(8192)
def _pod_power(catalog: Same[Catalog], power: PowerDesign, pod: Pod, pods: int) -> Amounts:
    groups = _pod_groups(power, pod, pods)
    return np.min([amounts(catalog.value, Part(group.purchase)) / count for group, count in groups], axis=0)


@cached(8192)
def _pod_rooms_m2(power: PowerDesign, pod: Pod, pods: int) -> float:
    """Each block has a room as wide as its bay, and that much of a corridor."""
    corridor_m = power.basis.catalog.block_rules[STANDARD].corridor_m
    return min(
        sum(bay.width_m * (bay.stacks[0][1] + corridor_m) for bay in group_bays(group, power)) / count
        for group, count in _pod_groups(power, pod, pods)
    )


def _pod_groups(power: PowerDesign, pod: Pod, pods: int) -> list[tuple[PowerGroup, int]]:
    """Each with its number of pods: with blocks of any size, and with the campus's own two."""
    rows = pod.busway_rows()
    most = {power: power.pods_per_group(rows, pods), power.free: min(pods, power.basis.rules.max_group_pods)}
    return [(one.sized(rows * count), count) for one, last in most.items() for count in range(1, last + 1)]


def unpowered(design: ClusterDesign, cores: int) -> Least:
    """All but the power groups, which are dear to size. Every cable is at its shortest."""
    catalog, shape, fabric = design.catalog, design.shape, design.shape.pod
    switch = least_switch(Same(catalog), design.switch) * fabric.planes
    group = switch * shape.group_spines + amounts(catalog, cabling=design.shortest_link_usd * shape.core_links(1))
    rack = amounts(catalog, design.pod.rack)
    frames = {pod: amounts(catalog, pod.frame, cabling=usd) for pod, usd in design.least_cables_usd.items()}
    pod = frames[design.pod] + group * fabric.leaves / shape.group_leaves + switch * cores / design.pods
    finished = rack * design.racks + group * design.groups(design.racks) + switch * cores
    finished += sum(frames[pod] * count for pod, count in design.pods_of(design.racks).items())
    lost_share = 1 - design.work.goodput if design.work else 0
    last_racks = design.racks % design.pod_racks
    floor_m2 = design.lane_size.pod_mm * design.lane_size.pitch_mm / 1e6 / design.pod_racks
    return Least(rack, pod / design.pod_racks, finished, last_racks, lost_share, design.least_layouts_usd, floor_m2)


@cached(64)
def least_switch(same: Same[Catalog], name: str) -> Amounts:
    """A spine or a core, with its share of a full cabinet."""
    catalog = same.value
    count = switch_racks(catalog, name, "spine", catalog.cabinets[STANDARD].height_u ** 2)[0].devices
    units = switch_racks(catalog, name, "spine", count)
    return amounts(catalog, switch_part(catalog, units) + Part(fit_out(catalog, units))) / count
