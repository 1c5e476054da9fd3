"""A pod: two rows of compute racks, with leaves in the middle or in each rack, and other racks at the ends."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gridhall.design.racks import Part, Unit, consumers, fit_out, switch_part, switch_racks
from gridhall.engineering.cooling.racks import cooled_rack, pod_cdus
from gridhall.engineering.fabric.sizing import PodFabric
from gridhall.engineering.fabric.wiring import node_bundles
from gridhall.engineering.job.storage import Support, pod_support
from gridhall.engineering.loads import total_load
from gridhall.engineering.money.bill import priced
from gridhall.engineering.power.sections import ConsumerRow
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.floor.grid import mm
from gridhall.geometry.floor.pod_cables import PodShape
from gridhall.study.schema import Requirements


@dataclass(frozen=True, eq=False)
class Pod:
    fabric: PodFabric
    rows: tuple[tuple[Unit, ...], tuple[Unit, ...]]
    rack: Part  # one compute rack, with its top-of-rack leaves
    frame: Part  # all else, bought whole with the first rack
    support: Support

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        return self.rows[0] + self.rows[1]

    @cached_property
    def distinct_units(self) -> list[Unit]:
        """One of each kind, mass and size."""
        return list({(unit.kind, unit.mass_kg, unit.width_m, unit.depth_m): unit for unit in self.units}.values())

    @cached_property
    def compute(self) -> list[int]:
        """Each compute rack's index in `units`."""
        return [index for index, unit in enumerate(self.units) if unit.kind == "compute"]

    @cached_property
    def leaf_homes(self) -> list[int]:
        """For each leaf switch, its rack's index in `units`."""
        if self.fabric.top_of_rack:
            each = self.fabric.leaves // self.fabric.racks
            return [index for index in self.compute for _ in range(each)] * self.fabric.planes
        return [index for index, unit in enumerate(self.units) if unit.kind == "leaf" for _ in range(unit.devices)]

    @cached_property
    def it_kw(self) -> float:
        return sum(unit.load.it_kw for unit in self.units)

    def busway_rows(self, prefix: str = "") -> list[ConsumerRow]:
        return [consumers(row, prefix) for row in self.rows if row] if prefix else list(self._busway_rows)

    @cached_property
    def _busway_rows(self) -> list[ConsumerRow]:
        return [consumers(row) for row in self.rows if row]

    @cached_property
    def node_links(self) -> tuple[tuple[int, int, int], ...]:
        links: Counter[tuple[int, int]] = Counter()
        for rack, _, leaf, count in node_bundles(self.fabric):
            if rack < len(self.compute):
                links[self.compute[rack], self.leaf_homes[leaf]] += count
        return tuple((*ends, count) for ends, count in links.items())

    def shape(self, links_per_spine: int) -> PodShape:
        first, second = (tuple(mm(unit.width_m) for unit in row) for row in self.rows)
        links = tuple((rack, leaves * links_per_spine) for rack, leaves in Counter(self.leaf_homes).items())
        return PodShape((first, second), self.node_links, links)


def make_pod(
    study: Requirements,
    rack_name: str,
    switch_name: str,
    cooling_name: str,
    speed: str,
    fabric: PodFabric,
    racks: int,
    frontend_tiers: int | None = None,
) -> Pod:
    """Of `fabric.racks`, in a cluster of `racks`. A smaller last pod takes the others' `frontend_tiers`."""
    catalog, cabinet = study.catalog, study.catalog.cabinets[STANDARD]
    pod_racks, switches = min(racks, fabric.racks), fabric.planes * fabric.leaves
    in_rack = switches // fabric.racks if fabric.top_of_rack else 0
    unit, rack = _compute_rack(study, rack_name, switch_name, cooling_name, in_rack)
    compute = [replace(unit, label=f"R{number + 1:02d}") for number in range(pod_racks)]
    leaves = () if fabric.top_of_rack else switch_racks(catalog, switch_name, "leaf", switches)
    cdus = pod_cdus(study, rack_name, cooling_name, pod_racks, in_rack * catalog.switches[switch_name].max_kw)
    support = pod_support(study, rack_name, speed, pod_racks, racks / pod_racks, frontend_tiers)
    ends = [
        Unit(f"CDU{number + 1}", "cdu", cdus.model, 1, cdus.rated_kw, cdus.mass_kg, cdus.width_m, cdus.depth_m)
        for number in range(cdus.count)
    ]
    seen: Counter[str] = Counter()
    for held in support.racks:
        seen[held.kind] += 1
        label = f"{held.kind.upper()}{seen[held.kind]}"
        ends.append(
            Unit(
                label,
                held.kind,
                held.model,
                held.devices,
                held.rated_kw,
                held.mass_kg,
                cabinet.width_m,
                cabinet.depth_m,
            )
        )
    purchase = cdus.purchase + support.purchase + fit_out(catalog, [*compute, *leaves, *ends])
    frame = switch_part(catalog, leaves) + Part(purchase, total_load(unit.load for unit in ends))
    return Pod(fabric, _arrange(compute, leaves, ends), rack, frame, support)


def _compute_rack(
    study: Requirements, rack_name: str, switch_name: str, cooling_name: str, leaves: int
) -> tuple[Unit, Part]:
    """With its door or tank, and this many top-of-rack leaves."""
    catalog = study.catalog
    rack, switch = catalog.racks[rack_name], catalog.switches[switch_name]
    need_u, free_u = leaves * switch.height_u, max(rack.free_u(catalog.cabinets[STANDARD].height_u), 0)
    if need_u > free_u:
        left = f"has {free_u} U free" if free_u else "is full"
        raise Unbuildable("equipment", f"top-of-rack leaves need {need_u} U, and the rack {left}", need_u - free_u)
    cooled = cooled_rack(study, rack_name, cooling_name, leaves * switch.max_kw)
    rated_kw, mass_kg = round(rack.rated_kw + leaves * switch.max_kw, 9), cooled.mass_kg + leaves * switch.mass_kg
    size = (mass_kg, cooled.width_m, cooled.depth_m)
    unit = Unit("", "compute", rack_name, rack.servers, rated_kw, *size, rack.gpus, cooled.liquid_kw, leaves)
    purchase = priced("compute", rack_name, 1, "rack", rack) + cooled.fittings
    return unit, Part(purchase + priced("network", f"{switch_name} leaf switch", leaves, "each", switch), unit.load)


def _arrange(
    compute: Sequence[Unit], leaves: Sequence[Unit], ends: Sequence[Unit]
) -> tuple[tuple[Unit, ...], tuple[Unit, ...]]:
    half, leaf_half = -(-len(compute) // 2), len(leaves) // 2
    rows = []
    for racks, middle in ((compute[:half], leaves[:leaf_half]), (compute[half:], leaves[leaf_half:])):
        rows.append([*racks[: len(racks) // 2], *middle, *racks[len(racks) // 2 :]])
    for unit in ends:
        row = min(rows, key=lambda row: sum(mm(other.width_m) for other in row))
        row.insert(0 if unit.kind == "cdu" else len(row), unit)
    return tuple(rows[0]), tuple(rows[1])
