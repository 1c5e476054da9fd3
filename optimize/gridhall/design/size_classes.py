"""The least that a rack costs and draws in a cluster of any size. It bounds shares of demand that nobody has priced."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import Same
from gridhall.design.cluster import ClusterDesign, rack_worth
from gridhall.design.equipment import Equipment
from gridhall.design.least import LOADS, Amounts, amounts, least_switch, rough_power
from gridhall.design.pods import Pod, make_pod
from gridhall.engineering.fabric.frontend import frontend_tiers
from gridhall.engineering.fabric.shapes import offered_pods
from gridhall.engineering.fabric.sizing import FabricShape, PodFabric, downlinks, pod_fabric
from gridhall.engineering.job.storage import pod_support, storage_speeds
from gridhall.engineering.job.useful_work import useful_work
from gridhall.engineering.money.ownership import Ownership
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable

GROWTH = 4  # from one class of three tiers to the next


class PodPremiums(NamedTuple):
    """By kind of pod: what each of its racks costs beyond the least of any, in dollars by asset class."""

    usd: NDArray[np.float64]
    racks: NDArray[np.int64]
    is_whole: NDArray[np.bool_]

    def monthly_usd(self, ownership: Ownership) -> tuple[float, float]:
        """For each rack of the cheapest whole pod; and the most that one smaller last pod can save on that."""
        usd = self.usd @ list(ownership.share.values())
        whole_usd = float(usd[self.is_whole].min())
        return whole_usd, float(((whole_usd - usd) * self.racks).max())


@dataclass(frozen=True, eq=False)
class SizeClass:
    """The clusters of one rack, switch, cooling and redundancy, in a range of sizes."""

    largest: ClusterDesign
    least_racks: int
    rack: Amounts  # for each compute rack
    premiums: PodPremiums
    lost_share: float  # of GPU time


def size_classes(equipment: Equipment, most_gpus: int, tick: Callable[[], None]) -> Iterator[SizeClass]:
    needs = equipment.needs
    for rack, switch in product(sorted(needs.choices.racks), sorted(needs.choices.switches)):
        with suppress(Unbuildable):
            yield from _Sizes(equipment, rack, switch, tick).classes(ceil_div(most_gpus, rack_worth(needs, rack)))


class _Sizes:
    """Each part is taken at its least over the sizes, so the sum is below that of any one size."""

    def __init__(self, equipment: Equipment, rack: str, switch: str, tick: Callable[[], None]) -> None:
        self.equipment, self.rack, self.switch, self.tick = equipment, rack, switch, tick
        self.needs = needs = equipment.needs
        self.limit, places = needs.fabric.max_oversubscription, equipment.places(rack)
        models = needs.catalog.racks[rack], needs.catalog.switches[switch]
        self.plain = pod_fabric(*models, needs.fabric.planes)
        self.many_racks = max(places, self.plain.racks) + 1  # from here on, every cluster is offered the same pods
        settings = needs.fabric.planes, self.limit, places, not needs.fabric.rail_aligned
        self.whole_pods = cache(lambda racks: offered_pods(models[0], models[1], racks, *settings))
        self.support = cache(lambda speed, size, racks: pod_support(needs, rack, speed, size, max(1, racks / size)))

    def classes(self, most_racks: int) -> Iterator[SizeClass]:
        try:
            self.equipment.shapes(self.rack, self.switch, most_racks)
        except Unbuildable as ceiling:
            most_racks -= int(ceiling.shortfall)
        radix = self.plain.radix
        in_two = min(most_racks, radix * downlinks(radix, self.limit) // self.plain.rack_links)
        larger = (min(most_racks, in_two * GROWTH**times) for times in range(most_racks.bit_length()))
        for low, high in pairwise(sorted({0, min(self.many_racks, in_two), *larger, most_racks})):
            tiers, sizes = 2 + (high > in_two), range(low + 1, high + 1)
            if not (lost := self._lost_shares(sizes)):
                continue
            counts = range(min(sizes[0], self.many_racks), min(sizes[-1], self.many_racks) + 1)
            whole = list(dict.fromkeys(pod for racks in counts for pod in self.whole_pods(racks)))
            for cooling in sorted(self.needs.choices.cooling):
                with suppress(Unbuildable):
                    for design, rack, premiums in self._least_racks(cooling, tiers, whole, sizes):
                        yield SizeClass(design, min(lost), rack, premiums, min(lost.values()))

    def _lost_shares(self, sizes: range) -> dict[int, float]:
        """For each size that can run the job, at 1:1 and with the fastest storage."""
        if not self.needs.job:
            return dict.fromkeys(sizes[:1], 0)
        lost = {}
        for racks in sizes:
            self.tick()
            smaller = 1 << (racks.bit_length() - 1)  # a pod of a smaller cluster has no less storage
            writes_gb_per_s = []
            pod_sizes = {pod.racks for pod in self.whole_pods(min(racks, self.many_racks))}
            for speed, size in product(storage_speeds(self.needs), pod_sizes):
                with suppress(Unbuildable):
                    writes_gb_per_s.append(self.support(speed, size, smaller).write_gb_per_s * ceil_div(racks, size))
            with suppress(Unbuildable):
                if writes_gb_per_s and (work := useful_work(self.needs, self.rack, racks, 1, max(writes_gb_per_s))):
                    lost[racks] = 1 - work.goodput
        return lost

    def _least_racks(
        self, cooling: str, tiers: int, whole: list[PodFabric], sizes: range
    ) -> Iterator[tuple[ClusterDesign, Amounts, PodPremiums]]:
        """With each redundancy."""
        needs, catalog, racks = self.needs, self.needs.catalog, sizes[-1]
        designs = []
        for speed in storage_speeds(needs):
            names = self.rack, self.switch, cooling, min(needs.choices.redundancy), speed
            with suppress(Unbuildable):
                for pod in self._pods((self.rack, self.switch, cooling, speed), whole, sizes):
                    self.tick()
                    no_uplinks = FabricShape(pod.fabric, 0, 1, 1, 0)
                    designs.append(self.equipment.design(names, racks, no_uplinks, pod))
        if not designs:
            return
        in_pod = [
            amounts(catalog, one.pod.rack) + amounts(catalog, one.pod.frame, cabling=usd) / one.pod_racks
            for one in designs
            for usd in one.least_cables_usd.values()
        ]
        untrimmed = {pod.trimmed(pod.racks) for pod in whole}
        premiums = PodPremiums(
            (in_pod - np.min(in_pod, axis=0))[:, :-LOADS],
            np.array([one.pod_racks for one in designs]),
            np.array([one.pod.fabric in untrimmed for one in designs]),
        )
        # No tier has fewer links than the limit allows, and each takes a port at its top and the next at its foot.
        links = self.plain.planes * self.plain.rack_links / self.limit
        rack = (
            np.min(in_pod, axis=0)
            + least_switch(Same(catalog), self.switch) * (2 * tiers - 3) * links / self.plain.radix
        )
        rack += amounts(catalog, cabling=(tiers - 1) * links * min(one.shortest_link_usd for one in designs))
        for redundancy in sorted(needs.choices.redundancy):
            with suppress(Unbuildable):
                power = self.equipment.power(self.rack, redundancy)
                power.group(designs[0].pod.busway_rows())
                design = replace(designs[0], redundancy=redundancy, power=power)
                yield design, rack + rough_power(catalog, power, rack), premiums

    def _pods(self, names: tuple[str, str, str, str], whole: list[PodFabric], sizes: range) -> Iterator[Pod]:
        """Whole pods and last pods, with the storage of the largest size and the front-end tiers of the smallest."""
        pods = self.equipment.pods(names, whole, sizes[-1])
        counts = [(pod.support.frontend, ceil_div(sizes[0], pod.fabric.racks)) for pod in pods]
        tiers = min(frontend_tiers(one.leaves * count, one.ports) for one, count in counts)
        for fabric in dict.fromkeys(
            pod.fabric.trimmed(size) for pod in pods for size in range(pod.fabric.racks, 0, -1)
        ):
            with suppress(Unbuildable):
                yield make_pod(self.needs, *names, fabric, sizes[-1], tiers)
