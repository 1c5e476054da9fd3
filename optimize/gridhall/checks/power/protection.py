"""Protection: each place that needs a device has one that carries its load, breaks its fault and trips first."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gridhall.checks.faults import Finding, first_faults_by_rule
from gridhall.checks.power.flow import falls_short, loaded_tree
from gridhall.checks.power.protection_duties import IN_EVERY_RACK, DeviceDuty, Duties, Place, utility_duties
from gridhall.checks.rows import filled
from gridhall.engineering.smoothing.profile import highest_share
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.plan.result import Fault, Plan

RULES = (
    "protection-missing",
    "continuous-rating",
    "voltage-class",
    "breaking-capacity",
    "cable-protection",
    "selectivity",
    "workload-spike",
    "contactor-takeover",
)
CURVE_POINTS = 60


class ListedDevice(NamedTuple):
    """A row of protection.csv without its names, so that identical devices are judged once."""

    kind: str
    model: str
    number: float  # the column `count`
    poles: float
    class_v: float
    rating_a: float
    long_delay_s: float
    short_a: float
    short_delay_s: float
    breaking_ka: float
    withstand_a2s: float
    cable_runs: float
    cable_mm2: float


def faults(plan: Plan) -> Iterator[Fault]:
    yield from first_faults_by_rule(_findings(plan))


def _findings(plan: Plan) -> Iterator[Finding]:
    tree = loaded_tree(plan)
    if tree.broken:
        yield "protection-missing", "protection cannot be judged until the power tree is whole"
        return
    judge = DeviceJudge(plan.study.catalog)
    if (share := highest_share(plan.study, judge.rules.spike_s)) > 1:
        held = f"{share:.1%} of the racks' rating for {judge.rules.spike_s:g} s"
        yield "workload-spike", f"the workload holds {held}, which is no spike"
    columns = ["count" if name == "number" else name for name in ListedDevice._fields]
    names: dict[tuple[Place, bool], str] = {}
    devices: dict[Place, ListedDevice] = {}
    contactors: dict[Place, ListedDevice] = {}
    utility: dict[Place, ListedDevice] = {}  # whose curves and fault level are the utility's to give
    for row in filled(plan, "protection", "device", *Place._fields[:4], *columns).itertuples(index=False):
        place, device = Place(*row[1:5]), ListedDevice(*row[5:])
        place = place._replace(cluster=tree.prefix_of(row.device) if place.role in IN_EVERY_RACK else "")
        key = (place, device.kind == "contactor")
        if key in names:
            yield "protection-missing", f"{row.device} stands in the place of {names[key]}"
        elif place.role.startswith("hv-"):
            names[key], utility[place] = row.device, device
        elif not judge.knows(device):
            yield "protection-missing", f"{row.device} needs a rating, and a kind and model that are in the catalogue"
        else:
            names[key] = row.device
            (contactors if key[1] else devices)[place] = device

    for place, duty in utility_duties(tree):
        if place in utility:
            yield from _named(names[place, False], list(judge.carrying(utility[place], duty, 1)))
        else:
            yield _missing(place, "breaker")

    own, paired, selective = cache(judge.own), cache(judge.paired), cache(judge.clash_a)
    for place, duty, above in Duties(tree, devices):
        kind, found = "fuse" if duty.dc else "breaker", devices.get(place)
        if found is None or found.kind != kind:
            yield _missing(place, kind)
            continue
        yield from _named(names[place, False], own(found, duty))
        if duty.dc and place in contactors:
            yield from _named(names[place, True], paired(contactors[place], found, duty))
        elif duty.dc:
            yield _missing(place, "contactor")
        for upper, ratio in above:
            if upper in devices and (amps := selective(found, devices[upper], ratio, duty.fault_a)):
                message = f"at {amps:,.0f} A, {names[upper, False]} may open before {names[place, False]} has cleared"
                yield "selectivity", message


def _missing(place: Place, kind: str) -> Finding:
    where = (f" at {place.element}" if place.element else "") + (f" for {place.serves} racks" if place.serves else "")
    where += f" from {place.fed_by}" if place.fed_by not in ("", place.element) else ""
    where += f", named {place.cluster}..." if place.cluster else ""
    return "protection-missing", f"protection.csv has no {place.role} {kind}{where}"


def _named(name: str, findings: list[Finding]) -> Iterator[Finding]:
    for rule, words in findings:
        yield rule, f"{name} {words}"


class DeviceJudge:
    def __init__(self, catalog: Catalog) -> None:
        self.models: dict[str, dict[str, Any]] = {
            "breaker": catalog.breakers,
            "fuse": catalog.fuses,
            "contactor": catalog.contactors,
        }
        self.rules = catalog.protection_rules[STANDARD]
        self.conductor = catalog.conductors[STANDARD]

    def knows(self, device: ListedDevice) -> bool:
        return device.model in self.models.get(device.kind, {}) and 0 < device.rating_a < math.inf

    def band_s(self, device: ListedDevice, amps: float) -> tuple[float, float]:
        settings = (device.long_delay_s, device.short_a, device.short_delay_s) if device.kind == "breaker" else ()
        return self.models[device.kind][device.model].band_s(amps, device.rating_a, *settings)

    def own(self, device: ListedDevice, duty: DeviceDuty) -> list[Finding]:
        """A breaker or a fuse against its duty. The words follow the device's name."""
        model = self.models[device.kind][device.model]
        found = list(self.carrying(device, duty, getattr(model, "derating", 1)))
        spike_a = duty.spike_a * self._share(device, duty)
        if (holds_s := self.band_s(device, spike_a)[0]) < self.rules.spike_s:
            words = f"may open in {holds_s:.2f} s on a spike of {spike_a:,.0f} A, which lasts {self.rules.spike_s:g} s"
            found.append(("workload-spike", words))
        breaking_ka = min(device.breaking_ka, float(np.max(model.breaking_ka)))
        if falls_short(breaking_ka * 1000, duty.fault_a):
            found.append(("breaking-capacity", f"breaks {breaking_ka:g} kA; the fault is {duty.fault_a / 1000:.1f} kA"))
        return found + [("cable-protection", words) for words in self._cable(device, duty)]

    def paired(self, contactor: ListedDevice, fuse: ListedDevice, duty: DeviceDuty) -> list[Finding]:
        found = list(self.carrying(contactor, duty, 1))
        model, takeover_s = self.models["contactor"][contactor.model], self.rules.takeover_s
        breaks_a = min(contactor.breaking_ka * 1000, contactor.rating_a * model.breaking_multiple)
        amps = min(breaks_a, duty.fault_a)
        clears_s = self.band_s(fuse, amps)[1]
        if falls_short(breaks_a, duty.fault_a) and clears_s > takeover_s * 1.001:
            slow = f"takes {clears_s:,.1f} s" if math.isfinite(clears_s) else "never melts"
            words = f"breaks {breaks_a:,.0f} A, at which its fuse {slow}; the limit is {takeover_s:g} s"
            found.append(("contactor-takeover", words))
        # A fuse lets through most at the lowest current that it is left to clear.
        let_through_a2s = amps**2 * min(clears_s, takeover_s)
        stands_a2s = min(contactor.withstand_a2s, (contactor.rating_a * model.one_second_multiple) ** 2)
        if falls_short(stands_a2s, let_through_a2s):
            words = f"withstands {stands_a2s:,.0f} A2s; its fuse lets through {let_through_a2s:,.0f} A2s"
            found.append(("contactor-takeover", words))
        return found

    def clash_a(self, lower: ListedDevice, upper: ListedDevice, ratio: float, fault_a: float) -> float:
        """A current, up to the fault, at which the upper device may open first; 0 if there is none."""
        model = self.models[upper.kind][upper.model]
        # The bands come closest just past the upper device's pickups.
        pickups_a = (upper.rating_a * getattr(model, "hold_multiple", 1), upper.short_a)
        corners_a = [amps * (1 - model.tolerance) / ratio * 1.000001 for amps in pickups_a]
        grid_a = np.geomspace(1, max(fault_a, 1), CURVE_POINTS).tolist() if math.isfinite(fault_a) else []
        for amps in sorted([*grid_a, *corners_a]):
            if 0 < amps <= fault_a and self.band_s(upper, amps * ratio)[0] < self.band_s(lower, amps)[1]:
                return amps
        return 0

    def _share(self, device: ListedDevice, duty: DeviceDuty) -> float:
        return duty.devices / max(device.number, 1) if duty.shared else 1

    def carrying(self, device: ListedDevice, duty: DeviceDuty, derating: float) -> Iterator[Finding]:
        if device.number < duty.devices or device.poles < duty.poles:
            words = f"has a count of {device.number:g} with {device.poles:g} poles"
            yield "protection-missing", f"{words}; it needs {duty.devices} with {duty.poles}"
        load_a = duty.load_a * self._share(device, duty)
        need_a = load_a * self.rules.continuous_factor / derating
        if falls_short(device.rating_a, need_a):
            words = f"is rated {device.rating_a:,g} A; a load of {load_a:,.1f} A needs {need_a:,.1f} A"
            yield "continuous-rating", words
        class_v = min(
            device.class_v, self.models[device.kind][device.model].class_v if self.knows(device) else math.inf
        )
        if class_v < duty.volts:
            yield "voltage-class", f"is rated {class_v:,.0f} V, in a circuit of {duty.volts:,.0f} V"

    def _cable(self, device: ListedDevice, duty: DeviceDuty) -> Iterator[str]:
        model, conductor = self.models[device.kind][device.model], self.conductor
        if falls_short(duty.most_a, device.rating_a):
            yield f"is rated {device.rating_a:,g} A; what it feeds is protected by {duty.most_a:,.0f} A at most"
        table = zip(conductor.sizes_mm2, conductor.ampacities_a, strict=True)
        ampacity_a = device.cable_runs * max((amps for mm2, amps in table if mm2 <= device.cable_mm2), default=0)
        need_a = max(device.rating_a, device.rating_a * model.trip_multiple / self.rules.overload_factor)
        if falls_short(ampacity_a, need_a):
            yield f"needs a cable that carries {need_a:,.0f} A; its own carries {ampacity_a:,.0f} A"
        clears_s = self.band_s(device, duty.fault_a)[1]
        if clears_s > self.rules.adiabatic_limit_s:
            return
        let_through_a2s = duty.fault_a**2 * clears_s
        if device.kind == "breaker" and clears_s == model.opening_s:
            let_through_a2s = min(let_through_a2s, model.let_through_a2s_per_a * device.rating_a)
        stands_a2s = (conductor.withstand_k * device.cable_runs * device.cable_mm2) ** 2
        if falls_short(stands_a2s, let_through_a2s):
            yield f"lets through {let_through_a2s:,.0f} A2s; its cable withstands {stands_a2s:,.0f} A2s"
