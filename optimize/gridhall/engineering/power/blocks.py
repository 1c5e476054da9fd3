"""Sizes a set of identical power blocks for the sections that it feeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gridhall.caches import cached
from gridhall.engineering.power.basis import Basis, three_phase_a
from gridhall.engineering.power.devices import Device, against_fault, rate_breaker, rate_fuse, settings_a
from gridhall.engineering.power.sections import Section
from gridhall.engineering.power.wiring import Wiring, assign, block_loads_kw
from gridhall.equipment.catalog import STANDARD
from gridhall.equipment.power import BatteryString


@dataclass(frozen=True)
class LvSource:
    """A unit transformer and a standby generator on one switchboard."""

    volts: float
    transformer_kva: float
    generator_kw: float
    fuel_kwh: float  # of electricity
    switchboard_a: float
    fault_a: float
    devices: tuple[Device, ...]  # MV feeder, main and generator breakers


@dataclass(frozen=True)
class Block:
    source: LvSource
    converter_kw: float  # a UPS, or a rectifier
    battery_kw: float
    battery_kwh: float  # nameplate
    board_a: float
    string_devices: tuple[Device, ...]
    bypass: Device | None  # round a UPS, from the switchboard to the board


@dataclass(frozen=True)
class WiredSection:
    section: Section
    wiring: Wiring
    feeder_devices: tuple[Device, ...]  # at each board that feeds each busway
    tap_devices: tuple[Device, ...]  # on each busway


@dataclass(frozen=True)
class BlockSet:
    """Blocks that stand in for each other. A catcher is the last."""

    blocks: int
    block: Block
    sections: tuple[WiredSection, ...]


def size_set(basis: Basis, sections: Sequence[Section], blocks: int) -> BlockSet:
    wired = assign(basis.scheme.arrangement, blocks, tuple((one.kw, one.inlets) for one in sections))
    rated = block_loads_kw([section.kw for section in sections], wired, blocks)
    compute = block_loads_kw([section.compute_kw for section in sections], wired, blocks)
    worst_kw, spike_kw = float(rated.max()), float((rated + compute * basis.spike_share).max())
    feeders = [section.feeder for section in sections]
    line = basis.distribution

    output_kw = worst_kw * basis.at_converter
    converter_kw = basis.size(basis.converter, max(output_kw, spike_kw * basis.at_converter / basis.rules.ups_overload))
    # A rectifier parts the DC fuses from the AC breakers; a UPS passes a fault on through its bypass.
    below = [(0.0, 0.0)] if line.dc else [settings_a(feeder) for feeder in feeders]
    source = size_source(
        basis,
        line.supply_volts,
        kw=worst_kw * basis.at_switchboard_recharging,
        spike_kw=spike_kw * basis.at_switchboard_recharging,
        step_kw=float(compute.max()) * basis.swing_share * basis.at_switchboard,
        below_a=(max(rating for rating, _ in below), max(short for _, short in below)),
    )

    battery_kw = float(max(math.ceil(worst_kw * basis.at_switchboard), 1))
    battery_kwh = float(math.ceil(battery_kw * basis.settings.ups_minutes / 60 / basis.battery.usable_share))
    if line.dc:
        limited_a = line.amps(converter_kw) * basis.protection.converter_fault_multiple
        fault_a = battery_fault_a(basis.battery, battery_kw) + limited_a
        largest_a = max(feeder.rating_a for feeder in feeders)
        board_a = basis.size("switchboard", max(line.amps(output_kw) * basis.protection.continuous_factor, largest_a))
    else:
        limited_a, fault_a, largest_a, board_a = 0, source.fault_a, 0, source.switchboard_a
    strings = string_devices(
        basis, "battery-string", basis.battery, battery_kw, spike_kw * basis.at_switchboard, limited_a, largest_a
    )
    bypass = None if line.dc else source.devices[1]._replace(role="bypass")
    block = Block(source, converter_kw, battery_kw, battery_kwh, board_a, strings, bypass)

    for section in sections:
        if (section, fault_a) not in basis.protected:
            basis.protected[section, fault_a] = _protect(basis, section, fault_a)
    pairs = zip(sections, wired, strict=True)
    return BlockSet(
        blocks, block, tuple(WiredSection(one, wiring, *basis.protected[one, fault_a]) for one, wiring in pairs)
    )


@cached(4096)
def size_source(
    basis: Basis, volts: float, kw: float, spike_kw: float, step_kw: float = 0, below_a: tuple[float, float] = (0, 0)
) -> LvSource:
    rules = basis.rules
    generator_kw = basis.size("generator", max(kw, step_kw / rules.generator_step_share))
    load_a, spike_a = (three_phase_a(power / rules.plant_power_factor, volts) for power in (kw, spike_kw))
    main = rate_breaker(basis, "main", volts, load_a, spike_a, below_a)
    standby = rate_breaker(basis, "generator", volts, load_a, spike_a, below_a)
    protected_kva = main.rating_a / three_phase_a(1, volts) / basis.protection.transformer_factor
    kva = basis.size("transformer", max(kw / rules.plant_power_factor, protected_kva))
    turns = volts / rules.medium_volts
    primary = turns * (1 + basis.units["transformer"].loss(basis.scheme))
    feeder = rate_breaker(
        basis, "mv-feeder", rules.medium_volts, load_a * primary, spike_a * primary, settings_a(main, turns)
    )
    # The transfer is open, so transformer and generator never feed a fault together.
    fault_a = max(basis.fault_a("transformer", kva, volts), basis.fault_a("generator", generator_kw, volts))
    devices = (
        *against_fault(basis, feeder, medium_voltage_limit_a(basis)),
        *against_fault(basis, main, fault_a),
        *against_fault(basis, standby, fault_a),
    )
    switchboard_a = basis.size("switchboard", max(main.rating_a, standby.rating_a))
    fuel_kwh = float(math.ceil(kw * basis.settings.fuel_hours))
    return LvSource(volts, kva, generator_kw, fuel_kwh, switchboard_a, fault_a, devices)


def medium_voltage_limit_a(basis: Basis) -> float:
    """Blocks are sized before the substation is, so for the highest fault that the switchgear is built for."""
    return 1000 * basis.catalog.breakers["medium-voltage"].breaking_ka[-1]


def battery_fault_a(string: BatteryString, kw: float) -> float:
    """From all the strings on one bus."""
    strings = max(math.ceil(kw / string.string_kw), 1)
    return 1000 * kw / strings / string.volts * string.fault_multiple * min(strings, string.strings_per_bus)


@cached(4096)
def string_devices(
    basis: Basis, role: str, string: BatteryString, kw: float, spike_kw: float, other_a: float = 0, below_a: float = 0
) -> tuple[Device, ...]:
    """The fuses and contactors of a battery. `other_a` is the fault current from other sources on its bus."""
    strings = max(math.ceil(kw / string.string_kw), 1)
    load_a, spike_a = (1000 * power / strings / string.min_volts for power in (kw, max(kw, spike_kw)))
    fuse = rate_fuse(basis, role, string.max_volts, string.poles, load_a, spike_a, below_a / strings)
    return against_fault(basis, fuse._replace(count=strings), battery_fault_a(string, kw) + other_a)


@cached(64)
def shelf_devices(basis: Basis, storage_kw: float = 0) -> tuple[Device, ...]:
    """On one compute rack's busbar: a fuse and a contactor for each power shelf, and for each string of storage."""
    rack, string = basis.rack, basis.catalog.battery_strings["rack"]
    devices: tuple[Device, ...] = ()
    shelves_a = 0.0
    if rack.busbar_v:
        load_a = 1000 * rack.rated_kw / rack.servers / rack.supplies_needed / rack.busbar_v
        shelves = rack.servers * rack.supplies
        shelves_a = shelves * load_a * basis.protection.converter_fault_multiple
        fuse = rate_fuse(basis, "shelf", rack.busbar_v, 1, load_a, load_a * (1 + basis.spike_share))
        devices = against_fault(basis, fuse._replace(count=shelves), shelves_a + battery_fault_a(string, storage_kw))
    if storage_kw > 0:
        devices += string_devices(basis, "rack-storage", string, storage_kw, storage_kw, shelves_a)
    return devices


@cached(4096)
def _protect(basis: Basis, section: Section, fault_a: float) -> tuple[tuple[Device, ...], tuple[Device, ...]]:
    feeder = against_fault(basis, section.feeder, fault_a)
    conductor, line = basis.catalog.conductors[STANDARD], basis.distribution
    metres = basis.protection.shortest_feeder_m / (feeder[0].cable_runs or 1)
    resistance = conductor.ohm_mm2_per_m * metres / (feeder[0].cable_mm2 or math.inf)
    if line.dc:
        tap_a = line.volts / (line.volts / fault_a + 2 * resistance)
    else:
        phase_v = line.volts / math.sqrt(3)
        tap_a = phase_v / math.hypot(resistance, phase_v / fault_a + conductor.reactance_ohm_per_m * metres)
    return feeder, tuple(device for tap in section.taps for device in against_fault(basis, tap, tap_a))
