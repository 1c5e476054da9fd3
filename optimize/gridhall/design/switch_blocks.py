"""A hall's spines, or the core: the racks, and which switch stands in which."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gridhall.caches import Alike, Same, cached
from gridhall.design.racks import Part, Unit, busway_rows, fit_out, switch_part, switch_racks
from gridhall.engineering.fabric.sizing import FabricShape
from gridhall.engineering.power.sections import ConsumerRow
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.geometry.floor.grid import mm
from gridhall.geometry.floor.hubs import HubShape


@dataclass(frozen=True, eq=False)
class SwitchBlock:
    """Its parts are without their power."""

    units: tuple[Unit, ...]
    homes: NDArray[np.int64]  # the rack of each switch, in the order of their names
    shape: HubShape
    early: Part
    late: Part = field(default_factory=Part)  # the racks that may wait for the cluster to grow
    late_racks: range = range(0)
    early_share: float = 0  # of any spine's uplinks, the least that works while they wait

    @cached_property
    def part(self) -> Part:
        return self.early + self.late

    @cached_property
    def busway_rows(self) -> list[ConsumerRow]:
        return busway_rows(self.units)


def spine_block(catalog: Catalog, switch: str, shape: FabricShape, groups: int) -> SwitchBlock:
    """Racked column by column, so that a rack's loss takes few links from any one leaf."""
    return _spine_block(Same(catalog), switch, shape.group_spines, shape.pod.planes * groups)


@cached(1024)
def _spine_block(catalog: Same[Catalog], switch: str, columns: int, in_column: int) -> SwitchBlock:
    units, (part,) = _racked(catalog, switch, "spine", columns * in_column, 1)
    homes = _homes(units).reshape(columns, -1)
    return SwitchBlock(units, homes.T.ravel(), _shape(catalog.value, units, homes), part)


def core_block(catalog: Catalog, switch: str, shape: FabricShape, cores: int) -> SwitchBlock:
    """Neighbouring cores are dealt between two racks, so that every second rack can wait and no spine is cut off."""
    key = shape.pod.planes, shape.group_spines, shape.spine_uplinks
    return _core_block(Same(catalog), switch, Alike(shape, key), cores)


@cached(1024)
def _core_block(catalog: Same[Catalog], switch: str, alike: Alike[FabricShape], cores: int) -> SwitchBlock:
    shape = alike.value
    units, (early, late) = _racked(catalog, switch, "core", shape.pod.planes * cores, 2)
    slots, is_odd = _homes(units), np.indices((cores, shape.pod.planes)).sum(axis=0).ravel() % 2 == 1
    # No two neighbours in a plane both wait. The racks that wait hold at most half of the switches.
    waits, homes = is_odd & (np.cumsum(is_odd) <= (slots % 2).sum()), np.empty_like(slots)
    homes[waits], homes[~waits] = slots[slots % 2 == 1], slots[slots % 2 == 0]
    homes, (spine, core, links) = homes.reshape(cores, -1), shape.core_pattern(cores)
    early_links = min(np.bincount(spine, links * (plane[core] % 2 == 0)).min() for plane in homes.T)
    return SwitchBlock(
        units,
        homes.T.ravel(),
        _shape(catalog.value, units, np.split(homes[core], np.flatnonzero(np.diff(spine)) + 1)),
        early,
        late,
        range(1, len(units), 2),
        early_links / shape.spine_uplinks,
    )


def _homes(units: tuple[Unit, ...]) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(units)), [unit.devices for unit in units])


def _shape(catalog: Catalog, units: tuple[Unit, ...], columns: Iterable[NDArray[np.int64]]) -> HubShape:
    racks = tuple(tuple(sorted(set(column.ravel().tolist()))) for column in columns)
    return HubShape(mm(catalog.cabinets[STANDARD].width_m), len(units), racks)


@cached(1024)
def _racked(same: Same[Catalog], switch: str, kind: str, count: int, parts: int) -> tuple[tuple[Unit, ...], list[Part]]:
    """The racks, and what they cost and draw when they are dealt in turn into so many parts."""
    units = switch_racks(same.value, switch, kind, count)
    dealt = (units[first::parts] for first in range(parts))
    return units, [switch_part(same.value, own) + Part(fit_out(same.value, own)) for own in dealt]
