"""Turns sized plant into lines of a bill."""

from collections import Counter
from collections.abc import Iterable

from gridhall.caches import Same, cached
from gridhall.engineering.money.bill import Line, Purchase, merged, total
from gridhall.engineering.power.basis import Basis
from gridhall.engineering.power.blocks import Block, BlockSet, LvSource
from gridhall.engineering.power.devices import Device
from gridhall.engineering.power.sections import Section
from gridhall.equipment.catalog import STANDARD
from gridhall.equipment.power import PowerUnit
from gridhall.equipment.protection import Breaker, Contactor, Fuse

ASSET = "power"
Devices = tuple[Device, ...]


def installed(basis: Basis, equipment: Purchase) -> Purchase:
    rules = basis.rules
    usd, mark = equipment.usd * rules.installation_share, rules.mark_of("installation_share")
    return equipment + Purchase((Line(ASSET, "Electrical installation and commissioning", 1, "lot", usd, mark),))


def one_unit(unit: PowerUnit, rating: float, asset: str = ASSET) -> Purchase:
    usd = unit.fixed_usd + unit.usd_per_unit * rating
    item = f"{unit.title}, {rating:,.0f} {unit.unit}"
    return Purchase((Line(asset, item, 1, "each", usd, unit.mark_of("usd_per_unit"), unit.package),))


def devices_bought(basis: Basis, devices: Iterable[Device], times: float = 1) -> Purchase:
    """With the cable that each protects."""
    catalog = basis.catalog
    lines = []
    for device in devices:
        count = device.count * times
        entry: Breaker | Fuse | Contactor
        if device.kind == "breaker":
            entry = catalog.breakers[device.model]
            item = f"{entry.title}, {device.rating_a:,g} A, {device.breaking_ka:g} kA"
            pieces, extra_usd = count, entry.usd_per_ka * device.breaking_ka
        else:
            entry = catalog.fuses[device.model] if device.kind == "fuse" else catalog.contactors[device.model]
            item, pieces, extra_usd = f"{entry.title}, {device.rating_a:,g} A", count * device.poles, 0
        usd = entry.fixed_usd + entry.usd_per_a * device.rating_a + extra_usd
        lines.append(Line(ASSET, item, pieces, "each", usd, entry.mark_of("usd_per_a"), getattr(entry, "package", "")))
        if device.cable_runs:
            trip_unit = catalog.trip_units.get("main" if device.role == "bypass" else device.role)
            run_m = (
                (trip_unit.cable_m or basis.protection.shortest_feeder_m) if trip_unit else basis.protection.dc_cable_m
            )
            lines.append(cable_line(basis, device, run_m * times))
    return Purchase(tuple(lines))


def cable_line(basis: Basis, device: Device, run_m: float) -> Line:
    conductor, mm2 = basis.catalog.conductors[STANDARD], device.cable_mm2 or 0
    cores = 4 if device.kind == "breaker" else 2  # three phases and a neutral or earth; out and back
    metres, usd = (
        device.count * (device.cable_runs or 0) * cores * run_m,
        conductor.usd_per_m + conductor.usd_per_mm2_m * mm2,
    )
    return Line(ASSET, f"{conductor.title}, {mm2:g} mm2", metres, "m", usd, conductor.mark_of("usd_per_mm2_m"))


def feeder_metre(basis: Basis, sets: Iterable[BlockSet]) -> Purchase:
    """One more metre on every feeder from a board to a busway, installed."""
    lines = (
        cable_line(basis, wired.feeder_devices[0], sum(1 + (supply.backup is not None) for supply in wired.wiring))
        for block_set in sets
        for wired in block_set.sections
    )
    return installed(basis, merged([Purchase(tuple(lines))]))


def source_bought(basis: Basis, source: LvSource) -> Purchase:
    fuel = basis.catalog.standby_fuel[STANDARD]
    litres = source.fuel_kwh * fuel.litres_per_kwh
    usd = fuel.tank_usd_per_litre + fuel.usd_per_litre
    tank = Line(ASSET, f"{fuel.title} tank, filled", litres, "L", usd, fuel.mark_of("tank_usd_per_litre"))
    return (
        one_unit(basis.units["transformer"], source.transformer_kva)
        + one_unit(basis.units["generator"], source.generator_kw)
        + Purchase((tank,))
        + one_unit(basis.units["switchboard"], source.switchboard_a)
        + devices_bought(basis, source.devices)
    )


@cached(4096)
def _block_bought(basis: Basis, block: Block) -> Purchase:
    battery, strings = basis.battery, block.string_devices[0].count
    cells = Line(ASSET, battery.title, block.battery_kwh, "kWh", battery.usd_per_kwh, battery.mark_of("usd_per_kwh"))
    cabinets = Line(ASSET, "Battery cabinet", strings, "each", battery.string_usd, battery.mark_of("string_usd"))
    return (
        source_bought(basis, block.source)
        + one_unit(basis.units[basis.converter], block.converter_kw)
        + Purchase((cells, cabinets))
        + devices_bought(basis, filter(None, (*block.string_devices, block.bypass)))
        + one_unit(basis.units["switchboard"], block.board_a)
    )


def set_bought(basis: Basis, block_set: BlockSet) -> Purchase:
    parts = [_block_bought(basis, block_set.block) * block_set.blocks]
    alike = {wired.section: wired for wired in block_set.sections}
    backups = Counter(
        wired.section for wired in block_set.sections for supply in wired.wiring if supply.backup is not None
    )
    for section, count in Counter(wired.section for wired in block_set.sections).items():
        devices = Same(alike[section].feeder_devices), Same(alike[section].tap_devices)
        parts.append(_sections_bought(basis, section, *devices, section.inlets * count, backups[section]))
    return total(parts)


@cached(8192)
def _sections_bought(
    basis: Basis, section: Section, feeder: Same[Devices], taps: Same[Devices], busways: int, switches: int
) -> Purchase:
    metres = len(section.draws) * basis.rules.busway_m_per_rack * busways
    busway = one_unit(basis.units["busway"], section.busway_a).lines[0]
    parts = [
        Purchase((busway._replace(quantity=metres, unit="m"),)),
        devices_bought(basis, feeder.value, busways + switches),
        devices_bought(basis, taps.value, busways),
    ]
    if switches:
        switch_a = basis.size("transfer-switch", section.feeder.rating_a)
        parts.append(one_unit(basis.units["transfer-switch"], switch_a) * switches)
    return total(parts)
