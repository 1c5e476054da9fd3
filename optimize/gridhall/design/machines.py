"""The machines of a design, each with its footprint."""

import math
from collections.abc import Sequence

from gridhall.caches import Same, cached
from gridhall.design.hall_plant import HallPlant
from gridhall.engineering.cooling.plants import Bank, HeatPlant
from gridhall.engineering.power.blocks import Block, LvSource
from gridhall.engineering.power.design import PowerDesign, PowerGroup
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.smoothing.mixes import Mix
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.geometry.site.block import Bay, Contents
from gridhall.geometry.site.machines import Counted, Machine

FOOTPRINT_OF = {"board": "switchboard", "rectifier": "ups"}
ON_THE_ROOF = ("dry-cooler", "tower", "air-cooled-chiller")


def machine(catalog: Catalog, kind: str, rating: float, footprint: str = "", name: str = "") -> Machine:
    entry = catalog.footprints[footprint or FOOTPRINT_OF.get(kind, kind)]
    sound_dba = entry.sound_dba and round(entry.sound_dba + 10 * math.log10(rating / entry.rating), 1)
    return Machine(kind, *entry.size_m(rating), entry.height_m, entry.clear_m, sound_dba, name)


def _line_up(catalog: Catalog, kind: str, rating: float) -> Machine:
    """At least as wide as a cabinet. One that is too long for its room is folded into rows, with aisles between."""
    one = machine(catalog, kind, rating)
    rows = ceil_div(one.width_m, catalog.block_rules[STANDARD].longest_line_up_m)
    depth_m = rows * one.depth_m + (rows - 1) * one.clear_m
    width_m = max(math.ceil(100 * one.width_m / rows - 1e-6) / 100, catalog.cabinets[STANDARD].width_m)
    return one._replace(width_m=width_m, depth_m=round(depth_m, 2))


@cached(256)
def _bay(same: Same[Catalog], source: LvSource, block: Block | None = None, converter: str = "") -> Bay:
    catalog, indoors = same.value, [("switchboard", source.switchboard_a)]
    if block:
        indoors[:0] = ("board", block.board_a), (converter, block.converter_kw), ("battery", block.battery_kwh)
    outdoors = (
        machine(catalog, "transformer", source.transformer_kva),
        machine(catalog, "generator", source.generator_kw),
    )
    return Bay(tuple(_line_up(catalog, *one) for one in indoors), outdoors)


@cached(4096)
def group_bays(group: PowerGroup, power: PowerDesign) -> list[Bay]:
    catalog, converter = Same(power.basis.catalog), power.basis.converter
    return [bay for one in group.sets for bay in [_bay(catalog, one.block.source, one.block, converter)] * one.blocks]


@cached(256)
def _cooler(same: Same[Catalog], kind: str, model: str, unit_kw: float, path: str) -> tuple[Machine, bool]:
    """And whether it stands on the roof."""
    catalog, footprint = same.value, kind
    if kind == "rejector":
        footprint = "tower" if catalog.rejectors[model].evaporative else "dry-cooler"
    elif kind == "chiller":
        footprint = "water-cooled-chiller" if catalog.chillers[model].water_cooled else "air-cooled-chiller"
    name = kind if kind == "air-handler" else f"{path}-{kind}"
    return machine(catalog, kind, unit_kw, footprint, name), footprint in ON_THE_ROOF


def bank_machine(catalog: Catalog, bank: Bank) -> Machine:
    return _cooler(Same(catalog), bank.kind, bank.model, bank.unit_kw, "")[0]


def contents(power: PowerDesign, groups: Sequence[PowerGroup], plant: HallPlant) -> Contents:
    """Bays come in the order of the groups, and then those of the house load."""
    catalog = Same(power.basis.catalog)
    by_group = {group: group_bays(group, power) for group in set(groups)}
    bays = [bay for group in groups for bay in by_group[group]]
    bays += [_bay(catalog, plant.house_source)] * plant.house_units if plant.house_units else []
    paths = tuple(
        (path, Same(one), n) for path, n in plant.steps.items() if isinstance(one := plant.sizes[path], HeatPlant)
    )
    return Contents(tuple(bays), *_coolers(catalog, paths))


@cached(4096)
def _coolers(catalog: Same[Catalog], paths: tuple[tuple[str, Same[HeatPlant], int], ...]) -> tuple[Counted, Counted]:
    """For so many steps on each path: those in the galleries, and those on the roof."""
    skid_kw = catalog.value.footprints["pump"].rating
    cooling: dict[bool, list[tuple[Machine, int]]] = {False: [], True: []}
    for path, size, steps in paths:
        duty_kw = steps * size.value.step_kw
        banks = ((bank.kind, bank.model, bank.unit_kw, bank.units(steps)) for bank in size.value.banks)
        for kind, model, unit_kw, count in (*banks, ("pump", "", min(skid_kw, duty_kw), math.ceil(duty_kw / skid_kw))):
            one, on_roof = _cooler(catalog, kind, model, unit_kw, path)
            cooling[on_roof].append((one, count))
    gallery, roof = (tuple(sorted(own, key=lambda pair: -pair[0].depth_m)) for own in cooling.values())
    return gallery, roof


def substation_bay(catalog: Catalog, kva: float) -> tuple[Machine, ...]:
    return tuple(machine(catalog, kind, kva) for kind in ("mv-switchgear", "main-transformer", "hv-bay"))


def battery_containers(catalog: Catalog, mix: Mix) -> tuple[Machine, int]:
    """The fewest equal ones that hold both the power and the energy."""
    entry = catalog.footprints["site-battery"]
    kwh = 1000 * max(mix.site_battery_mwh, mix.site_battery_mw * catalog.site_rules[STANDARD].battery_hours)
    count = ceil_div(kwh, entry.rating)
    return machine(catalog, "site-battery", max(kwh / count, entry.rating / 10) if count else entry.rating), count
