"""Selects breakers, fuses, contactors and the cables that they protect.

Ratings are chosen from the rack upwards, for selectivity. Breaking capacity and cable follow from the source
downwards, once the fault current is known.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from gridhall.caches import cached
from gridhall.engineering.power.basis import Basis, next_size
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.equipment.protection import Contactor, Fuse, TripUnit

Classed = TypeVar("Classed", Fuse, Contactor)


class Device(NamedTuple):
    """`count` identical devices. A figure that a kind of device lacks is None."""

    role: str
    kind: str  # breaker, fuse or contactor
    model: str
    volts: float  # the highest in service
    class_v: float
    load_a: float  # continuous, after the worst failure
    spike_a: float
    rating_a: float
    count: int = 1  # type: ignore[assignment]
    poles: int = 3
    serves: str = ""  # the kind of rack behind a tap-off
    long_delay_s: float | None = None
    short_a: float | None = None
    short_delay_s: float | None = None
    fault_ka: float = 0
    breaking_ka: float = 0
    withstand_a2s: float | None = None
    cable_runs: int | None = None
    cable_mm2: float | None = None


def _trip_unit(basis: Basis, role: str) -> TripUnit:
    """A campus feeder's delays are half way between those of the levels above and below it."""
    units = basis.catalog.trip_units
    if role in units:
        return units[role]
    above, below = units["mv-incomer"], units["mv-feeder"]
    delays = {name: (getattr(above, name) + getattr(below, name)) / 2 for name in ("long_delay_s", "short_delay_s")}
    return above.model_copy(update=delays)


def rate_breaker(
    basis: Basis, role: str, volts: float, load_a: float, spike_a: float, below_a: tuple[float, float] = (0, 0)
) -> Device:
    """`below_a` is the highest rating and the highest short-time pickup downstream, at this voltage."""
    rules, unit = basis.protection, _trip_unit(basis, role)
    model = "medium-voltage" if role.startswith(("mv-", "campus-")) else "low-voltage"
    breaker = basis.catalog.breakers[model]
    if breaker.class_v < volts:
        raise Unbuildable("voltage-class", f"{model} breakers are rated {breaker.class_v:,.0f} V, not {volts:,.0f} V")
    need_a = max(load_a * rules.continuous_factor, below_a[0] * rules.breaker_ratio)
    while True:
        rating_a = next_size(breaker.ratings_a, need_a, f"a {role} breaker", "A", "continuous-rating")
        short_a = max(rating_a * unit.short_multiple, below_a[1] * rules.breaker_ratio)
        if breaker.band_s(spike_a, rating_a, unit.long_delay_s, short_a, unit.short_delay_s)[0] > rules.spike_s:
            break
        need_a = rating_a * 1.001
    rated = role, "breaker", model, volts, breaker.class_v, load_a, spike_a, rating_a
    return Device(*rated, long_delay_s=unit.long_delay_s, short_a=short_a, short_delay_s=unit.short_delay_s)


def rate_fuse(
    basis: Basis, role: str, volts: float, poles: int, load_a: float, spike_a: float, below_a: float = 0
) -> Device:
    rules = basis.protection
    model, fuse = _lowest_class(basis.catalog.fuses, volts, "fuse")
    need_a = max(load_a * rules.continuous_factor / fuse.derating, below_a * rules.fuse_ratio)
    while True:
        rating_a = next_size(fuse.ratings_a, need_a, f"a {role} fuse", "A", "continuous-rating")
        if fuse.band_s(spike_a, rating_a)[0] > rules.spike_s:
            return Device(role, "fuse", model, volts, fuse.class_v, load_a, spike_a, rating_a, poles=poles)
        need_a = rating_a * 1.001


def settings_a(device: Device, ratio: float = 1) -> tuple[float, float]:
    """A breaker's rating and short-time pickup, as the breaker above it sees them."""
    return device.rating_a * ratio, (device.short_a or 0) * ratio


def against_fault(basis: Basis, device: Device, fault_a: float) -> tuple[Device, ...]:
    """The device with its breaking capacity and its cable; a fuse comes with its contactor."""
    if device.kind == "breaker":
        breaker = basis.catalog.breakers[device.model]
        classes_ka, trip_multiple = breaker.breaking_ka, breaker.trip_multiple
        if device.short_delay_s:
            let_through_a2s = fault_a**2 * (device.short_delay_s + breaker.opening_s)
        else:
            let_through_a2s = breaker.let_through_a2s_per_a * device.rating_a
        # A fault that is too weak for the short-time pickup waits for the long delay.
        settings = (device.rating_a, device.long_delay_s or 0, device.short_a or 0, device.short_delay_s or 0)
        clearing_s = breaker.band_s(fault_a, *settings)[1]
        is_slow = clearing_s > settings[-1] + breaker.opening_s
    else:
        fuse = basis.catalog.fuses[device.model]
        classes_ka, trip_multiple, let_through_a2s = (fuse.breaking_ka,), fuse.trip_multiple, 0
        clearing_s, is_slow = fuse.band_s(fault_a, device.rating_a)[1], True
    if is_slow and clearing_s <= basis.protection.adiabatic_limit_s:
        let_through_a2s = max(let_through_a2s, fault_a**2 * clearing_s)
    breaking_ka = next_size(classes_ka, fault_a / 1000, f"a {device.role} {device.kind}", "kA", "breaking-capacity")
    ampacity_a = device.rating_a * max(1, trip_multiple / basis.protection.overload_factor)
    runs, mm2 = _cable(basis, ampacity_a, let_through_a2s)
    device = device._replace(fault_ka=fault_a / 1000, breaking_ka=breaking_ka, cable_runs=runs, cable_mm2=mm2)
    return (device, _contactor(basis, device)) if device.kind == "fuse" else (device,)


def _lowest_class(entries: Mapping[str, Classed], volts: float, what: str) -> tuple[str, Classed]:
    fitting = [(entry.class_v, name) for name, entry in entries.items() if entry.class_v >= volts]
    if not fitting:
        raise Unbuildable("voltage-class", f"no {what} in the catalogue is rated for {volts:,.0f} V DC")
    name = min(fitting)[1]
    return name, entries[name]


@cached(4096)
def _cable(basis: Basis, ampacity_a: float, let_through_a2s: float) -> tuple[int, float]:
    """The fewest runs, and then the least copper."""
    conductor = basis.catalog.conductors[STANDARD]
    least_mm2 = math.sqrt(let_through_a2s) / conductor.withstand_k
    for runs in range(1, conductor.max_runs + 1):
        for mm2, amps in zip(conductor.sizes_mm2, conductor.ampacities_a, strict=True):
            if runs * amps >= ampacity_a and runs * mm2 >= least_mm2:
                return runs, mm2
    message = f"no {conductor.max_runs} cables in the catalogue carry {ampacity_a:,.0f} A and stand the fault"
    raise Unbuildable("cable-protection", message)


def _contactor(basis: Basis, fused: Device) -> Device:
    rules, fuse = basis.protection, basis.catalog.fuses[fused.model]
    model, contactor = _lowest_class(basis.catalog.contactors, fused.volts, "contactor")
    # The fuse's clearing curve, solved for the current that takes `takeover_s`.
    multiple = fuse.one_second_multiple * (fuse.arc_factor / rules.takeover_s) ** (1 / fuse.slope)
    takeover_a = min(fused.rating_a * multiple * (1 + fuse.tolerance), fused.fault_ka * 1000)
    need_a = max(
        fused.load_a * rules.continuous_factor,
        takeover_a / contactor.breaking_multiple,
        takeover_a * math.sqrt(rules.takeover_s) / contactor.one_second_multiple,
    )
    rating_a = next_size(contactor.ratings_a, need_a, f"a {fused.role} contactor", "A", "contactor-takeover")
    return fused._replace(
        kind="contactor",
        model=model,
        class_v=contactor.class_v,
        rating_a=rating_a,
        breaking_ka=rating_a * contactor.breaking_multiple / 1000,
        withstand_a2s=(rating_a * contactor.one_second_multiple) ** 2,
        cable_runs=None,
        cable_mm2=None,
    )
