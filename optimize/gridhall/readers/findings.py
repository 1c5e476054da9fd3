"""What reading a study finds: faults, warnings and the defaults that it used."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from gridhall.errors import InputError
from gridhall.readers.limits import MAX_FAULTS_SHOWN
from gridhall.wording import printable


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    defaults_used: dict[str, Any] = field(default_factory=dict)

    @property
    def full(self) -> bool:
        """Further faults are only counted, so they need no costly suggestion."""
        return len(self.faults) >= MAX_FAULTS_SHOWN

    def add(self, place: str, faults: Iterable[str]) -> None:
        self.faults += [f"{place}: {fault}" if place else fault for fault in faults]

    def take(self, other: "Findings") -> None:
        self.faults += other.faults
        self.warnings += other.warnings

    @contextmanager
    def collect(self, place: str = "") -> Iterator[None]:
        """Keep the faults of a step that gives up, so that the other steps still run."""
        try:
            yield
        except InputError as error:
            self.add(place, error.faults)

    def note_defaults(self, key: str, section: BaseModel) -> None:
        left_out = section.model_dump(mode="json", exclude=section.model_fields_set, exclude_none=True)
        self.defaults_used |= {f"{key}.{name}": value for name, value in left_out.items() if value != {}}

    def raise_faults(self) -> None:
        faults = list(dict.fromkeys(self.faults))
        if len(faults) > MAX_FAULTS_SHOWN:
            faults[MAX_FAULTS_SHOWN:] = [f"and {len(faults) - MAX_FAULTS_SHOWN:,} more faults"]
        if faults:
            raise InputError(map(printable, faults))
