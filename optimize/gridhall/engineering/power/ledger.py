"""Collects the rows of power.csv and protection.csv."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gridhall.engineering.power.basis import Basis, three_phase_a
from gridhall.engineering.power.blocks import LvSource
from gridhall.engineering.power.devices import Device
from gridhall.equipment.catalog import STANDARD

Row = dict[str, Any]
HV_BUS, MV_BUS = "HV", "MV"
POWER_COLUMNS = (
    *("site", "hall", "group", "element", "kind", "parent", "backed_by", "live", "volts", "rating_kw", "stored_kwh"),
    *("normal_kw", "worst_kw", "worst_after", "description"),
)
PROTECTION_COLUMNS = (
    *("site", "device", "role", "kind", "model", "element", "fed_by", "serves", "upstream_device", "count", "poles"),
    *("volts", "class_v", "load_a", "spike_a", "rating_a", "long_delay_s", "short_a", "short_delay_s", "fault_ka"),
    *("breaking_ka", "withstand_a2s", "cable_runs", "cable_mm2"),
)
SUFFIXES = {"breaker": "CB", "fuse": "FU", "contactor": "K"}


@dataclass(frozen=True)
class Flow:
    """The load that an element delivers."""

    normal_kw: float = 0
    worst_kw: float = 0
    worst_after: str = ""  # the element whose loss brings the worst load

    def __mul__(self, factor: float) -> "Flow":
        return Flow(self.normal_kw * factor, self.worst_kw * factor, self.worst_after)


@dataclass
class Ledger:
    basis: Basis
    site: str
    place: dict[str, str] = field(default_factory=dict)  # the hall, group and month of the rows that follow
    elements: list[Row] = field(default_factory=list)
    devices: list[Row] = field(default_factory=list)
    named: dict[str, Row] = field(default_factory=dict)  # the elements
    transformer_of: dict[str, str] = field(default_factory=dict)  # that normally feeds each busway
    stems: set[str] = field(default_factory=set)

    def new_stem(self, wanted: str) -> str:
        """A start for names that no other has. A hall's name is the user's, and | joins names."""
        stem = wanted.replace("|", "/")
        while stem in self.stems:
            stem += "+"
        self.stems.add(stem)
        return stem

    def add(
        self, name: str, kind: str, parent: str, volts: float | None, kw: float, flow: Flow, size: str, **more: Any
    ) -> None:
        """An element rated `kw`, which `size` describes. `more` may give its `backed_by` and `stored_kwh`."""
        blank = {"site": self.site, "hall": "", "group": "", "live": "", "backed_by": ""}
        row = {"element": name, "kind": kind, "parent": parent, "volts": volts, "rating_kw": kw, "description": size}
        self.named[name] = blank | self.place | row | vars(flow) | more
        self.elements.append(self.named[name])

    def of_kind(self, kind: str) -> list[Row]:
        return [row for row in self.elements if row["kind"] == kind]

    def protect(
        self, stem: str, devices: Iterable[Device], element: str, fed_by: str = "", upstream: Sequence[str] = ()
    ) -> str:
        """Adds one breaker, or a fuse and its contactor. Returns the name of the first."""
        names: list[str] = []
        for device in devices:
            name = f"{stem}-{SUFFIXES[device.kind]}"
            links = {"element": element, "fed_by": fed_by, "upstream_device": "|".join(names or upstream)}
            self.devices.append({"site": self.site, "device": name} | links | device._asdict())
            names.append(name)
        return names[0]

    def add_source(self, name: str, source: LvSource, flow: Flow) -> tuple[str, tuple[str, str]]:
        """Returns the switchboard, and the two breakers that feed it. The campus feeder is chosen later."""
        basis, volts, kva = self.basis, source.volts, source.transformer_kva
        transformer, generator, board = f"{name}-TX", f"{name}-GEN", f"{name}-SWB"
        factor = basis.rules.plant_power_factor
        standby = Flow(0, flow.worst_kw, "|".join(filter(None, (transformer, flow.worst_after))))
        litres = source.fuel_kwh * basis.catalog.standby_fuel[STANDARD].litres_per_kwh
        board_kw = source.switchboard_a / three_phase_a(1, volts) * factor / basis.protection.continuous_factor
        self.add(transformer, "transformer", "", volts, kva * factor, flow, f"{kva:,.0f} kVA")
        kw = source.generator_kw
        self.add(f"{name}-FUEL", "fuel", "", None, kw, standby, f"{litres:,.0f} L", stored_kwh=source.fuel_kwh)
        self.add(generator, "generator", f"{name}-FUEL", volts, kw, standby, f"{kw:,.0f} kW")
        size = f"{source.switchboard_a:,.0f} A"
        self.add(board, "switchboard", transformer, volts, board_kw, flow, size, backed_by=generator)
        feeder, main, on_standby = source.devices
        above = self.protect(transformer, [feeder], transformer)
        return board, (
            self.protect(board, [main], board, transformer, [above]),
            self.protect(generator, [on_standby], board, generator),
        )

    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        power = pd.DataFrame(self.elements, columns=list(POWER_COLUMNS))
        protection = pd.DataFrame(self.devices, columns=list(PROTECTION_COLUMNS))
        figures = PROTECTION_COLUMNS[PROTECTION_COLUMNS.index("volts") :]
        power = power.astype(dict.fromkeys(("volts", "rating_kw", "stored_kwh", "normal_kw", "worst_kw"), float))
        protection = protection.astype(dict.fromkeys(figures, float))
        stated = {"normal_kw": 2, "worst_kw": 2, "rating_kw": 3, "load_a": 1, "spike_a": 1, "fault_ka": 2}
        return power.round(stated), protection.round(stated | {"short_a": 3, "breaking_ka": 3})
