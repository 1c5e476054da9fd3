"""The house blocks and cooling machines of one building, with their spares. They are bought when it opens."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from gridhall.design.campus import CampusDesign
from gridhall.engineering.cooling.plants import Bank, HeatPlant
from gridhall.engineering.loads import Load
from gridhall.engineering.money.bill import Plant, Purchase, total
from gridhall.engineering.power.blocks import LvSource
from gridhall.engineering.power.plants import HousePlant
from gridhall.engineering.rounding import ceil_div


@dataclass(frozen=True, eq=False)
class HallPlant:
    sizes: dict[str, Plant] = field(default_factory=dict)  # the campus's, by name: house, air and liquid
    steps: dict[str, int] = field(default_factory=dict)  # all that the building ends up with
    standing: dict[str, int] = field(default_factory=dict)  # those of them that its installed racks have already

    @cached_property
    def purchases(self) -> dict[str, Purchase]:
        """Of all but the standing steps."""
        return {name: total(part * count for part, count in self._added(name)) for name in self.steps}

    @property
    def parts(self) -> list[tuple[Purchase, int]]:
        return [part for name in self.steps for part in self._added(name)]

    def added_steps(self, name: str) -> int:
        return self.steps.get(name, 0) - self.standing.get(name, 0)

    @property
    def house_units(self) -> int:
        return cast(HousePlant, self.sizes["house"]).units(self.steps["house"]) if self.steps else 0

    @property
    def house_source(self) -> LvSource:
        return cast(HousePlant, self.sizes["house"]).source

    @property
    def machines(self) -> list[tuple[Bank, int]]:
        """With their spares."""
        paths = [
            (plant, steps) for name, steps in self.steps.items() if isinstance(plant := self.sizes[name], HeatPlant)
        ]
        return [(bank, bank.units(steps)) for plant, steps in paths for bank in plant.banks]

    def _added(self, name: str) -> Iterator[tuple[Purchase, int]]:
        now, before = (self.sizes[name].parts(steps.get(name, 0)) for steps in (self.steps, self.standing))
        return ((part, count - had) for (part, count), (_, had) in zip(now, before, strict=True))


def hall_plant(design: CampusDesign, load: Load, installed: Load | None = None) -> HallPlant:
    """For a building that ends up with this rated load, besides any installed racks."""
    if installed and installed.it_kw:
        return HallPlant(design.plants, _steps(design, load + installed), _steps(design, installed))
    return HallPlant(design.plants, _steps(design, load))


def installed_plants(design: CampusDesign) -> dict[str, HallPlant]:
    """By listed hall, for its installed racks. The campus buys them as it opens."""
    return {name: hall_plant(design, load) for name, load in design.site_data.installed_by_hall.items()}


def _steps(design: CampusDesign, load: Load) -> dict[str, int]:
    duties_kw = design.hall_duties_kw(load).items()
    return {name: max(1, ceil_div(kw, design.plants[name].step_kw)) for name, kw in duties_kw if kw > 0}
