"""The block that a fill needs: the size of its hall, its plant, its building, and the length of its feeders."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from gridhall.caches import Alike, Same, cached
from gridhall.design.campus import CampusDesign
from gridhall.design.fills import Fill, Hall
from gridhall.design.hall_limits import no_space, pods_text, sizes_that_hold
from gridhall.design.hall_plant import HallPlant, hall_plant
from gridhall.design.machines import contents
from gridhall.design.option import Option
from gridhall.engineering.loads import Load
from gridhall.engineering.money.bill import Purchase, package_usd, priced, total
from gridhall.engineering.money.ownership import Ownership
from gridhall.engineering.power.design import PowerGroup
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.equipment.site import BlockRules
from gridhall.geometry.floor.core_room import core_room
from gridhall.geometry.site.annex import wings
from gridhall.geometry.site.block import Block, Contents, Size, building_length_m, frontage_bays
from gridhall.geometry.site.plots import Plot


def shell(catalog: Catalog, area_m2: float, title: str = "hall") -> Purchase:
    return priced("building", f"{title} shell", area_m2, "m2", catalog.buildings[STANDARD], "shell_usd_per_m2")


@cached(16)
def _shell_m2(catalog: Same[Catalog], title: str) -> Purchase:
    return shell(catalog.value, 1, title)


@dataclass(frozen=True, eq=False)
class Housing:
    """All that a hall's racks get from their building. It is bought when the hall opens."""

    campus: CampusDesign
    block: Block
    plant: HallPlant
    groups: tuple[PowerGroup, ...]
    load: Load  # with any installed racks
    hall_m: Size  # the sides of the floor, or of the rectangle round it
    rooms_m: float  # the mean way from the electrical rooms to the hall's wall
    standing: "Housing | None" = None  # what installed racks have had since the campus opened
    title: str = "hall"  # of the building, in the bill
    wings: tuple[Block, ...] = ()  # into which an annex is parted, once it has its plots

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.wings or (self.block,)

    @property
    def gross_m2(self) -> float:
        return sum(block.gross_m2 for block in self.blocks)

    @cached_property
    def feeders(self) -> int:
        """Medium-voltage circuits from the substation."""
        return self.campus.cluster.power.campus_feeders(self.campus.meter.peak_kw(self.load))

    @cached_property
    def feeder_m(self) -> float:
        """The mean length of a feeder from a board to a busway: to the hall, to its middle lane, and along it."""
        return self.rooms_m + min(self.hall_m) / 2 + max(self.hall_m) / 4 + self.block.rules.feeder_rise_m

    @cached_property
    def _parts(self) -> list[tuple[Purchase, float]]:
        power, had = self.campus.cluster.power, self.standing
        further_m = max(0, self.feeder_m - power.basis.protection.shortest_feeder_m)
        return [
            (_shell_m2(Same(power.basis.catalog), self.title), max(0, self.gross_m2 - (had.gross_m2 if had else 0))),
            (power.campus_feeder_gear, self.feeders - (had.feeders if had else 0)),
            *((group.feeder_per_m, count * further_m) for group, count in Counter(self.groups).items()),
        ]

    @cached_property
    def purchase(self) -> Purchase:
        """Without the plant's."""
        return total(part * count for part, count in self._parts)

    @property
    def parts(self) -> list[tuple[Purchase, float]]:
        """Of the purchase and the plant."""
        return [*self._parts, *self.plant.parts]

    @cached_property
    def usd_by_package(self) -> dict[str, float]:
        return package_usd(self.parts)

    def monthly_usd(self, ownership: Ownership) -> float:
        return ownership.of_packages_usd(self.usd_by_package)


def house(option: Option, hall: Hall, fill: Fill) -> Housing | Unbuildable:
    """In the first of the hall's sizes with the floor and the frontage; for a listed hall, in an annex of one wing."""
    if hall.is_listed:
        return annex(option.campus, hall, fill)
    rules, plant = option.study.catalog.block_rules[STANDARD], hall_plant(option.campus, fill.load)
    needs = contents(option.cluster.power, fill.groups, plant)
    sizes_m = hall.sizes_m or [hall.room.outline.bounds[2:]]
    for size_m in sizes_that_hold(option, hall, fill.racks) if hall.sizes_m else sizes_m:
        if frontage_bays(rules, size_m, needs) >= len(needs.bays):
            block = _block(Same(rules), needs, size_m)
            return _too_deep(hall, block) or _new(option.campus, block, plant, fill.groups, fill.load)
    size_m = sizes_m[-1]
    if (most := frontage_bays(rules, size_m, needs)) >= len(needs.bays):
        return no_space(option, hall, fill.racks)
    message = (
        f"the two long walls of {hall.title}, of {building_length_m(rules, size_m):g} m with its dock, have room for "
        f"{most} power blocks of {needs.bay_m:.1f} m; {pods_text(option, fill.racks)} with cooling would need "
        f"{len(needs.bays)}"
    )
    return Unbuildable("frontage", message, len(needs.bays) - most)


@cached(4096)
def _block(rules: Same[BlockRules], needs: Contents, size_m: Size | None) -> Block:
    """Many options have the same block, and it keeps what is worked out of it."""
    return Block.around(rules.value, needs, size_m) if size_m else Block(rules.value, needs, None, True)


def _too_deep(hall: Hall, block: Block) -> Unbuildable | None:
    beyond_m = max(
        0, max(side.first_m + len(side.bays) * block.contents.bay_m for side in block.sides) - block.hall_length_m
    )
    away_m, most_m = math.hypot(beyond_m, block.sides[0].yard_m - block.half_width_m), block.rules.max_feeder_m
    if away_m <= most_m:
        return None
    message = (
        f"the yards of {hall.title} would end {away_m:.0f} m from it, beyond its rooms; max_feeder_m is {most_m:g}"
    )
    return Unbuildable("frontage", message, away_m - most_m, "m")


def _new(campus: CampusDesign, block: Block, plant: HallPlant, groups: tuple[PowerGroup, ...], load: Load) -> Housing:
    assert block.hall_m
    return Housing(campus, block, plant, groups, load, block.hall_m, block.rooms_to_hall_m)


def annex(campus: CampusDesign, hall: Hall, fill: Fill | None) -> Housing:
    """As if it touched the hall. With no fill, it is for the installed racks alone."""
    groups, load = (fill.groups, fill.load) if fill else ((), Load())
    plant = hall_plant(campus, load, hall.installed) if fill else hall_plant(campus, hall.installed)
    standing = annex(campus, hall, None) if fill and hall.installed.it_kw else None
    rules = campus.cluster.catalog.block_rules[STANDARD]
    block = _block(Same(rules), contents(campus.cluster.power, groups, plant), None)
    return Housing(campus, block, plant, groups, load + hall.installed, hall.room.sides_m, 0, standing, "annex")


def on_plots(whole: Housing, plots: Sequence[Plot], hall: shapely.Geometry | None) -> Housing | None:
    """The annex in wings, if those plots hold it. A hall that lies off its parcel has no outline to keep near."""
    standing, own = whole.standing and on_plots(whole.standing, plots, hall), wings(whole.block, plots, hall)
    if not own or (whole.standing and not standing):
        return None
    verge_m, stands = whole.block.rules.verge_m, zip(own, plots, strict=False)
    rooms = np.vstack([plot.site_points(np.add(wing.bay_middles(), (verge_m, 0))) for wing, plot in stands])
    rooms_m = float(shapely.distance(shapely.points(rooms), hall).mean()) if hall else 0
    return replace(whole, wings=own, rooms_m=rooms_m, standing=standing)


def core_housing(option: Option) -> Housing:
    """The core's own building, which is as long as its plant needs."""
    return _core_housing(Alike(option, option.outline))


@cached(256)
def _core_housing(asked: Alike[Option]) -> Housing:
    option = asked.value
    design, rules = option.cluster, option.study.catalog.block_rules[STANDARD]
    core = design.top(option.cores)
    room, plant = core_room(core.shape, design.lane_size), hall_plant(option.campus, core.part.load)
    groups = (design.power.sized(core.busway_rows),)
    block = Block.around(rules, contents(design.power, groups, plant), (room.length_m, room.width_m))
    return replace(_new(option.campus, block, plant, groups, core.part.load), title="core room")
