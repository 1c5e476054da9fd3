"""The fills that a kind of hall could offer, whatever its floor and its place turn out to allow."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import Alike, cached
from gridhall.design.blocks import Housing, house
from gridhall.design.cluster import ClusterDesign
from gridhall.design.fills import Fill, Hall, bare_fill, switch_blocks
from gridhall.design.hall_limits import possible_racks
from gridhall.design.halls import hall_kinds
from gridhall.design.option import Option
from gridhall.design.prices import Prices
from gridhall.design.running import Usage, running_usd
from gridhall.engineering.money.bill import package_table
from gridhall.engineering.money.ownership import Ownership

ByFill = NDArray[np.float64]


class Offers:
    """One kind of hall's fills as arrays. Each is priced as it ends up, with all its power groups."""

    def __init__(self, design: ClusterDesign, hall: Hall, housings: Mapping[Fill, Housing]) -> None:
        self.design, self.hall, self.housings, self.fills = design, hall, housings, list(housings)
        sizes = [(fill.has_last_pod, fill.pods, fill.spine_groups) for fill in housings]
        self.last_pods, self.pods, self.spine_groups = np.array(sizes, int).reshape(-1, 3).T

    def monthly_usd(self, option: Option, ownership: Ownership, prices: Prices) -> ByFill:
        uplinks_usd, lease_usd = self._uplinks_and_lease_usd
        usd = self._by_package_usd @ ownership.shares + ownership.share["cabling"] * uplinks_usd
        return usd + lease_usd + _running_usd(Alike(option, option.campus), prices)

    @cached_property
    def _by_package_usd(self) -> NDArray[np.float64]:
        design = self.design
        group = design.power_groups[design.group_pods]
        parts = [
            (*housing.parts, (fill.opening.purchase, 1), (group, fill.later_groups))
            for fill, housing in self.housings.items()
        ]
        return package_table(design.catalog, parts)

    @cached_property
    def _uplinks_and_lease_usd(self) -> NDArray[np.float64]:
        return np.array([(fill.uplinks_usd, self.hall.lease_usd(fill)) for fill in self.fills]).reshape(-1, 2).T


@cached(64)
def _running_usd(option: Alike[Option], prices: Prices) -> float:
    return running_usd(option.value, Usage(halls=1), prices)


def offered_kinds(option: Option) -> list[tuple[Offers, int]]:
    """Each kind of hall with the most of it, the top tier's first."""
    return _kinds(Alike(option, option.outline))


@cached(256)
def _kinds(asked: Alike[Option]) -> list[tuple[Offers, int]]:
    kinds = sorted(hall_kinds(asked.value), key=lambda kind: not kind[0].holds_top)
    return [(offers(asked.value, hall), most) for hall, most in kinds]


def offers(option: Option, hall: Hall) -> Offers:
    """The fills that have the frontage, each in its least block. Sites with the same weather share them."""
    return _offers(Alike((option, hall), (_fills_key(option, hall), option.meter, option.installed)))


def bare_fills(option: Option, hall: Hall) -> list[Fill]:
    """The emptiest first."""
    return _fills(Alike((option, hall), _fills_key(option, hall)))


def _fills_key(option: Option, hall: Hall) -> Hashable:
    """What a hall's fills depend on, so that sites and core sizes share them."""
    cores = option.cores if hall.holds_top else min(option.cores, 1)
    return option.cluster, option.study.hall, replace(hall, ready=0), cores, not (option.cores or option.top_hall)


@cached(1024)
def _offers(asked: Alike[tuple[Option, Hall]]) -> Offers:
    option, hall = asked.value
    housings = {fill: house(option, hall, fill) for fill in bare_fills(option, hall)}
    return Offers(option.cluster, hall, {fill: one for fill, one in housings.items() if isinstance(one, Housing)})


@cached(1024)
def _fills(asked: Alike[tuple[Option, Hall]]) -> list[Fill]:
    """The top tier takes power in its hall, but no floor here, since finding its place is dear."""
    option, hall = asked.value
    design = option.cluster

    def it_kw(racks: int) -> float:
        pods_kw = sum(pod.it_kw * count for pod, count in design.pods_of(racks).items())
        return pods_kw + sum(block.part.load.it_kw for block in switch_blocks(option, hall, racks))

    counts = possible_racks(option, replace(hall, holds_top=False))
    if hall.holds_top:
        counts = [racks for racks in (0, *counts) if it_kw(racks) <= hall.spare_it_kw + 1e-6]
    return [
        bare_fill(option, hall, racks)
        for racks in counts
        if not (option.shares_spines and hall.holds_top and racks == design.racks)
    ]
