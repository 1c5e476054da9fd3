"""The cluster designs that a study's choices allow."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import cache, partial
from typing import Any, TypeVar

from gridhall.design.cluster import ClusterDesign, rack_worth
from gridhall.design.family import Family, Variants
from gridhall.design.least import least_pod_power
from gridhall.design.pods import Pod, make_pod
from gridhall.engineering.fabric.cables import cable_stock
from gridhall.engineering.fabric.shapes import fabric_shapes
from gridhall.engineering.fabric.sizing import FabricShape, PodFabric
from gridhall.engineering.job.storage import storage_speeds
from gridhall.engineering.job.useful_work import oversubscription_options, useful_work
from gridhall.engineering.job.work import Work
from gridhall.engineering.power.design import PowerDesign
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.floor.pod_cables import VIAS, Stocks
from gridhall.study.schema import Requirements

MOST_SIZES = 32  # whose designs are kept
Given = TypeVar("Given")
Made = TypeVar("Made")


class Equipment:
    """The cluster designs of one set of requirements, at any size. Sizes share their power designs and cable stock."""

    power: Callable[[str, str], PowerDesign]
    _stock: Callable[[str, int], Stocks]
    _by_gpus: dict[int, dict[tuple[str, ...], Any]]  # variants and families, by their names

    def __init__(self, needs: Requirements, others: Iterable["Equipment"] = ()) -> None:
        """It shares its designs with any of `others` that differs only in what it offers, or in limits on their use."""
        catalog, self.needs = needs.catalog, needs
        if like := next((one for one in others if _designed_for(one.needs) == _designed_for(needs)), None):
            self.power, self._stock, self._by_gpus = like.power, like._stock, like._by_gpus
            return
        self.power = cache(partial(PowerDesign, needs))
        self._stock = cache(
            lambda switch, gbps: Stocks(*(cable_stock(catalog, catalog.switches[switch], gbps, via) for via in VIAS))
        )
        self._by_gpus = {}

    def families(self, gpus: int, tick: Callable[[], None] = lambda: None) -> list[Family | Unbuildable]:
        """Every combination of the choices, or the reason why it cannot be built."""
        choices, found = self.needs.choices, list[Family | Unbuildable]()
        made = self._by_gpus[gpus] = self._by_gpus.pop(gpus, {})
        for oldest in list(self._by_gpus)[:-MOST_SIZES]:
            del self._by_gpus[oldest]
        # By name, so that the order of a list cannot settle a tie.
        lists = map(sorted, (choices.racks, choices.switches, choices.cooling))
        for names in itertools.product(*lists, storage_speeds(self.needs)):
            tick()
            if isinstance(
                variants := made.get(names) or made.setdefault(names, self._variants(gpus, *names)), Unbuildable
            ):
                found.append(variants)
                continue
            for key in ((*names, redundancy) for redundancy in sorted(choices.redundancy)):
                found.append(made.get(key) or made.setdefault(key, self._family(variants, key[-1])))
        return found

    def designs(self, gpus: int) -> list[ClusterDesign | Unbuildable]:
        """The plain full list."""
        return [
            one
            for family in self.families(gpus)
            for one in (family.designs if isinstance(family, Family) else [family])
        ]

    def places(self, rack: str) -> int:
        """The racks that two rows hold."""
        catalog = self.needs.catalog
        return 2 * int(catalog.floor[STANDARD].max_row_m / catalog.racks[rack].width_m + 1e-9)

    def shapes(self, rack: str, switch: str, racks: int) -> list[FabricShape]:
        catalog, fabric = self.needs.catalog, self.needs.fabric
        return fabric_shapes(
            catalog.racks[rack],
            catalog.switches[switch],
            racks,
            fabric.planes,
            fabric.max_oversubscription,
            ratios=oversubscription_options(self.needs),
            places=self.places(rack),
            top_of_rack=not fabric.rail_aligned,
        )

    def pods(self, names: tuple[str, str, str, str], fabrics: Iterable[PodFabric], racks: int) -> list[Pod]:
        """Those that can be built, and keep to the longest row. If none does, the shortest shows by how much."""
        pods = list(_those_built(lambda fabric: make_pod(self.needs, *names, fabric, racks), dict.fromkeys(fabrics)))
        lengths_m = {pod: max(sum(unit.width_m for unit in row) for row in pod.rows) for pod in pods}
        most_m = max(self.needs.catalog.floor[STANDARD].max_row_m, min(lengths_m.values()))
        return [pod for pod in pods if lengths_m[pod] <= most_m + 1e-9]

    def design(
        self,
        names: tuple[str, str, str, str, str],
        racks: int,
        shape: FabricShape,
        pod: Pod,
        work: Work | None = None,
        last_pod: Pod | None = None,
    ) -> ClusterDesign:
        """`names` are those of the rack, switch, cooling, redundancy and storage speed."""
        rack, switch, _, redundancy, _ = names
        power, stock = self.power(rack, redundancy), self._stock(switch, pod.fabric.link_gbps)
        worth = rack_worth(self.needs, rack)
        return ClusterDesign(self.needs.catalog, *names, racks, worth, shape, pod, power, stock, work, last_pod)

    def _variants(self, gpus: int, rack: str, switch: str, cooling: str, speed: str) -> Variants | Unbuildable:
        try:
            return Variants(self._unpowered(rack, switch, cooling, speed, gpus))
        except Unbuildable as reason:
            return reason if reason.rule == "heat" else reason.about(f"{rack} on {switch}: ")

    def _unpowered(self, rack: str, switch: str, cooling: str, speed: str, gpus: int) -> list[ClusterDesign]:
        needs, pod_names = self.needs, (rack, switch, cooling, speed)
        racks = ceil_div(gpus, rack_worth(needs, rack))
        shapes, work = self.shapes(rack, switch, racks), cache(partial(useful_work, needs, rack, racks))
        names = (rack, switch, cooling, min(needs.choices.redundancy), speed)

        def with_each_shape(pod: Pod) -> list[ClusterDesign]:
            whole, rest = divmod(racks, pod.fabric.racks)
            tiers = pod.support.frontend.tiers
            last = make_pod(needs, *pod_names, pod.fabric.trimmed(rest), racks, tiers) if rest else None
            write_gb_per_s = whole * pod.support.write_gb_per_s + (last.support.write_gb_per_s if last else 0)
            return [
                self.design(names, racks, shape, pod, work(max(1.0, shape.oversubscription), write_gb_per_s), last)
                for shape in shapes
                if shape.pod == pod.fabric
            ]

        pods = self.pods(pod_names, (shape.pod for shape in shapes), racks)
        return [design for designs in _those_built(with_each_shape, pods) for design in designs]

    def _family(self, variants: Variants, redundancy: str) -> Family | Unbuildable:
        powered = partial(self._powered, redundancy)
        try:
            first = next(_those_built(powered, variants.designs))
        except Unbuildable as reason:
            return reason.about(f"{variants.designs[0].rack} with {redundancy}: ")
        plainest = {field.name: getattr(first, field.name) for field in fields(first)}
        return Family(**plainest, variants=variants, powered=powered)

    def _powered(self, redundancy: str, variant: ClusterDesign) -> ClusterDesign:
        names = (variant.rack, variant.switch, variant.cooling, redundancy, variant.storage_speed)
        design = self.design(names, variant.racks, variant.shape, variant.pod, variant.work, variant.last_pod)
        design = design.framed()
        least_pod_power(design)  # sizing the groups may prove that they cannot be built
        return design


def _designed_for(needs: Requirements) -> Requirements:
    power = needs.power.model_copy(update=dict.fromkeys(("survive", "min_availability")))
    fabric = needs.fabric.model_copy(update=dict.fromkeys(("max_node_cable_m", "max_leaf_cable_m", "max_core_cable_m")))
    return needs.model_copy(update={"choices": None, "power": power, "fabric": fabric})


def _those_built(build: Callable[[Given], Made], each: Iterable[Given]) -> Iterator[Made]:
    """Where none can be built, raises the first one's reason."""
    reasons, built = [], False
    for given in each:
        try:
            yield build(given)
            built = True
        except Unbuildable as reason:
            reasons.append(reason)
    if not built:
        raise reasons[0]
