"""Writes the utility bus, the main transformers, the medium-voltage bus and the campus feeders into the ledger."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gridhall.engineering.power.basis import next_size, three_phase_a
from gridhall.engineering.power.dealing import Feeder, Phase, deal_blocks, deal_feeders
from gridhall.engineering.power.design import PowerDesign
from gridhall.engineering.power.devices import Device
from gridhall.engineering.power.ledger import HV_BUS, MV_BUS, Flow, Ledger, Row
from gridhall.engineering.power.substation import BusSection, MainPlant, bus_sections, incomer
from gridhall.equipment.catalog import STANDARD


def step_months(phases: Sequence[Phase], steps: Sequence[int]) -> list[str]:
    """The month of each step, given the steps that stand in each phase."""
    months: list[str] = []
    for phase, count in zip(phases, steps, strict=True):
        months += [phase.live] * (count - len(months))
    return months


class Buses:
    """Connects all that the ledger holds already. `phases` are those in which a main transformer stands."""

    def __init__(
        self,
        designs: Mapping[str, PowerDesign],
        ledger: Ledger,
        plant: MainPlant,
        racks: pd.DataFrame,
        phases: Sequence[Phase],
    ) -> None:
        """`designs` are by hall. They differ only below the unit transformers, and in their racks' spikes."""
        self.design = design = max(designs.values(), key=lambda one: one.basis.spike_share)
        self.designs, self.ledger, self.plant, self.phases = designs, ledger, plant, phases
        self.sections = bus_sections(plant, step_months(phases, [phase.main_steps for phase in phases]))
        self.feeders = deal_blocks(designs, ledger, plant, racks, phases)
        deal_feeders(self.feeders, self.sections, phases, plant.unit_kw - design.feeders.shift_kw)
        self.section_kw = np.zeros((len(self.sections) + 1, len(phases)))  # by number and phase
        for feeder in self.feeders:
            for (circuit, at), kw in np.ndenumerate(feeder.kw):
                self.section_kw[feeder.section(circuit, at), at] += kw
        self.feeds, self.engines, self.batteries = map(ledger.of_kind, ("feed", "gas-engine", "site-battery"))
        self.loaded = [one for one in self.sections if one.is_duty or plant.is_paired]
        computing = racks.loc[racks["kind"] == "compute", "live"]
        self.live_shares = [(computing <= phase.live).sum() / max(len(computing), 1) for phase in phases[:-1]] + [1]
        apart = self.sections[::2] + self.sections[1::2]  # a fault in the tie between neighbours takes out both
        self.landings = self._spread(self.feeds, apart if design.basis.scheme.spares else self.sections[:1])
        homes = self._spread(self.engines, self.loaded)
        for engine in self.engines:
            engine["parent"] = f"MV{homes[engine['element']]}"
        for battery in self.batteries:
            battery["parent"] = "|".join(f"MV{one.number}" for one in self.loaded)
        for row in ledger.of_kind("existing"):
            row["parent"] = "|".join(feeder.names[0] for feeder in self.feeders if feeder.has_installed)

    def _spread(self, rows: Sequence[Row], sections: Sequence[BusSection]) -> dict[str, int]:
        """Each to the section that has fewest, of those that stand when it comes."""
        homes: dict[str, int] = {}
        counts = Counter[int]()
        for row in sorted(rows, key=lambda row: row["live"]):
            standing = [one.number for one in sections if one.live <= max(row["live"], sections[0].live)]
            homes[row["element"]] = home = min(standing, key=counts.__getitem__)
            counts[home] += 1
        return homes

    def fault_ka(self, numbers: Sequence[int], at: int) -> float:
        """On sections that are tied together: from one transformer, and their engines and inverters."""
        basis, month, names = self.design.basis, self.phases[at].live, [f"MV{number}" for number in numbers]
        volts, sharing = basis.rules.medium_volts, [one.number for one in self.loaded if one.live <= month]
        engines_kw = sum(row["rating_kw"] for row in self.engines if row["parent"] in names and row["live"] <= month)
        inverters_kw = sum(row["rating_kw"] for row in self.batteries) * self.live_shares[at] / len(sharing)
        amps = basis.fault_a("main-transformer", self.plant.transformer_kva, volts)
        amps += basis.fault_a("gas-engine", engines_kw / basis.catalog.gas_supply[STANDARD].firm_share, volts)
        inverters_a = three_phase_a(inverters_kw * len(set(sharing) & set(numbers)), volts)
        return (amps + inverters_a * basis.protection.converter_fault_multiple) / 1000

    def write(self) -> None:
        """Above the blocks, in both tables."""
        ledger, first = self.ledger, len(self.feeds) + 1
        below, devices = ledger.elements[first:], ledger.devices
        ledger.elements, ledger.devices = ledger.elements[:first], []
        fault_ka = max(
            self.fault_ka([one.number, one.partner], at) for one in self.sections for at in range(len(self.phases))
        )
        breakers = self._feeder_breakers([device for device in devices if device["role"] == "mv-feeder"], fault_ka)
        self._add_utility_bus()
        self._add_sections(self._incomer(breakers)._replace(fault_ka=fault_ka))
        self._add_feeders(breakers)
        ledger.elements += below
        ledger.devices += devices

    def _feeder_breakers(self, devices: Sequence[Row], fault_ka: float) -> list[Device]:
        """One for each feeder, set above those of its blocks, which it links to itself."""
        below = defaultdict(list)
        for device in devices:
            circuit = self.ledger.named[device["element"]]["parent"]
            device.update(fed_by=circuit, upstream_device=f"{circuit}-CB", fault_ka=fault_ka)
            below[circuit].append(device)
        breakers = []
        for feeder in self.feeders:
            own = [device for name in feeder.names for device in below[name]]
            rating_a, short_a = (max((one[setting] for one in own), default=0) for setting in ("rating_a", "short_a"))
            breaker = self.designs[feeder.hall].feeders.breaker(self._worst_kw(feeder), (rating_a, short_a))
            breakers.append(breaker._replace(fault_ka=fault_ka))
        return breakers

    def _worst_kw(self, feeder: Feeder) -> float:
        """With its twin's load, and a failed block's from another feeder of the hall."""
        is_alone = sum(other.hall == feeder.hall for other in self.feeders) == 1
        return float(feeder.kw.sum(axis=0).max()) + (0 if is_alone else self.design.feeders.shift_kw)

    def _incomer(self, breakers: Sequence[Device]) -> Device:
        below_a = max(one.rating_a for one in breakers), max(one.short_a or 0 for one in breakers)
        return incomer(self.design.basis, self.plant.transformer_kva, below_a)

    def _utility_breaker(self, role: str, kw: float) -> list[Device]:
        """The utility's fault level and relay settings are not known."""
        basis, volts = self.design.basis, self.plant.utility_volts
        load_a, ratings_a = three_phase_a(kw / basis.rules.plant_power_factor, volts), basis.rules.utility_breaker_a
        count = max(math.ceil((need_a := load_a * basis.protection.continuous_factor) / ratings_a[-1]), 1)
        figures = volts, volts, load_a / count, load_a / count, next_size(ratings_a, need_a / count, "a breaker", "A")
        breaking_ka = basis.rules.utility_breaking_ka
        return [Device(role, "breaker", "high-voltage", *figures, count, fault_ka=math.nan, breaking_ka=breaking_ka)]

    def _add_utility_bus(self) -> None:
        """With a spare transformer it is a closed ring of sections, one for each. Without, it is one section."""
        ledger, volts, peak_kw = self.ledger, self.plant.utility_volts, self.phases[-1].peak_kw
        ring = self.sections if self.design.basis.scheme.spares else self.sections[:1]
        size = f"{volts / 1000:g} kV, " + (f"a closed ring of {len(ring)} sections" if ring[1:] else "one section")
        ledger.named[HV_BUS].update(volts=volts, description=size)
        for feed in self.feeds:
            feed["volts"], name = volts, feed["element"]
            breaker = self._utility_breaker("hv-feed", min(feed["rating_kw"], peak_kw))
            ledger.protect(name, breaker, f"HV{self.landings[name]}", name)
        for section in ring:
            name, ledger.place = f"HV{section.number}", {"live": section.live}
            after = f"HV{section.number % len(ring) + 1}" if ring[1:] else ""
            feeds = "|".join(feed for feed, number in self.landings.items() if number == section.number)
            flow = Flow(self.section_kw[section.number, -1], peak_kw) if after else Flow(peak_kw, peak_kw)
            ledger.add(name, "hv-section", feeds, volts, math.nan, flow, f"{volts / 1000:g} kV", backed_by=after)
            if after:
                ledger.protect(f"{name}-TIE", self._utility_breaker("hv-tie", peak_kw), name, after)

    def _add_sections(self, breaker: Device) -> None:
        ledger, plant, volts, kw = self.ledger, self.plant, breaker.volts, self.section_kw[:, -1]
        for section in self.sections:
            number, ledger.place = section.number, {"live": section.live}
            taken_kw, lost = max(
                ((kw[one.number], f"MT{one.number}") for one in self.sections if one.partner == number), default=(0, "")
            )
            flow = Flow(kw[number], kw[number] + taken_kw, lost)
            name, bus, above = f"MT{number}", f"MV{number}", f"HV{number if ledger.basis.scheme.spares else 1}"
            size, partner = f"{plant.transformer_kva / 1000:g} MVA", f"MV{section.partner}" * bool(section.partner)
            ledger.add(name, "main-transformer", above, volts, plant.unit_kw, flow, size)
            use = "duty" if section in self.loaded else "reserve"
            ledger.add(bus, "mv-section", name, volts, plant.unit_kw, flow, use, backed_by=partner)
            ledger.protect(f"{name}-HV", self._utility_breaker("hv-transformer", plant.unit_kw), name, above)
            ledger.protect(name, [breaker], bus, name)
            if section.is_duty and partner:
                ledger.protect(f"{bus}-TIE", [breaker._replace(role="mv-tie")], bus, partner)
        count, ledger.place = len(self.sections), {}
        size = (
            f"{count} sections" + ", with ties normally open" * ledger.basis.scheme.spares
            if count > 1
            else "one section"
        )
        names, rating_kw = (
            "|".join(f"MT{one.number}" for one in self.sections),
            self.phases[-1].main_steps * plant.step_kw,
        )
        ledger.add(MV_BUS, "mv-bus", names, volts, rating_kw, Flow(kw.sum(), kw.sum()), size)

    def _add_feeders(self, breakers: Sequence[Device]) -> None:
        ledger, rating_kw = self.ledger, self.design.feeders.rating_kw
        for feeder, breaker in zip(self.feeders, breakers, strict=True):
            ledger.place, size = {"hall": feeder.hall, "live": feeder.live}, f"{breaker.rating_a:,g} A"
            for circuit, name in enumerate(feeder.names):
                number, twin = feeder.section(circuit, -1), feeder.names[1 - circuit] if feeder.names[1:] else ""
                flow = Flow(feeder.kw[circuit, -1], self._worst_kw(feeder), twin)
                ledger.add(name, "campus-feeder", f"MV{number}", breaker.volts, rating_kw, flow, size, backed_by=twin)
                ledger.protect(name, [breaker], name, f"MV{number}", [f"MT{number}-CB"])
            if feeder.names[1:]:
                ledger.protect(
                    f"{feeder.names[0]}-TIE", [breaker._replace(role="campus-tie")], feeder.names[0], feeder.names[1]
                )
