"""The racks that pods, hubs and core rooms are made of, and what a set of them costs and draws."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gridhall.engineering.floor_load import floor_share_m2
from gridhall.engineering.loads import Load, total_load
from gridhall.engineering.money.bill import Purchase, priced
from gridhall.engineering.power.sections import Consumer, ConsumerRow
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD, Catalog

HUB_BUSWAY_RACKS = 10  # a hub's busways follow its racks in tens, so that its power does not depend on its shape


@dataclass(frozen=True)
class Unit:
    """One rack of any kind, before it has a place."""

    label: str
    kind: str
    model: str
    devices: int
    rated_kw: float
    mass_kg: float
    width_m: float
    depth_m: float
    gpus: int = 0
    liquid_kw: float = 0
    leaves: int = 0  # top-of-rack switches in a compute rack

    @property
    def load(self) -> Load:
        return Load(pump_kw=self.rated_kw) if self.kind == "cdu" else Load(self.rated_kw, self.liquid_kw)


@dataclass(frozen=True)
class Part:
    """Something that is bought and switched on as one."""

    purchase: Purchase = Purchase()
    load: Load = Load()

    def __add__(self, other: "Part") -> "Part":
        return Part(self.purchase + other.purchase, self.load + other.load)


def switch_racks(catalog: Catalog, switch_name: str, kind: str, switches: int) -> tuple[Unit, ...]:
    """The fewest cabinets that room air can cool, evenly filled."""
    switch, cabinet, room_air_kw = (
        catalog.switches[switch_name],
        catalog.cabinets[STANDARD],
        catalog.floor[STANDARD].room_air_kw,
    )
    most = min(int(room_air_kw / switch.max_kw + 1e-9), cabinet.height_u // switch.height_u)
    if not most:
        raise Unbuildable(
            "heat",
            f"one {switch_name} ({switch.max_kw:g} kW, {switch.height_u} U) is more than a rack holds "
            f"({room_air_kw:g} kW to room air, {cabinet.height_u} U)",
        )
    racks = ceil_div(switches, most)
    counts = [switches // racks + (rack < switches % racks) for rack in range(racks)]
    return tuple(
        Unit(
            f"{kind.upper()}{number:02d}",
            kind,
            switch_name,
            count,
            count * switch.max_kw,
            cabinet.mass_kg + count * switch.mass_kg,
            cabinet.width_m,
            cabinet.depth_m,
        )
        for number, count in enumerate(counts, 1)
    )


def switch_part(catalog: Catalog, units: Sequence[Unit]) -> Part:
    """The switches and cabinets of racks that `switch_racks` made."""
    if not units:
        return Part()
    switch, switches = catalog.switches[units[0].model], sum(unit.devices for unit in units)
    purchase = priced("network", f"{units[0].model} {units[0].kind} switch", switches, "each", switch)
    purchase += priced("network", "switch cabinet", len(units), "each", catalog.cabinets[STANDARD])
    return Part(purchase, total_load(unit.load for unit in units))


def fit_out(catalog: Catalog, units: Sequence[Unit]) -> Purchase:
    """The building work that grows with the racks, wherever they stand."""
    building = catalog.buildings[STANDARD]
    area_m2 = sum(floor_share_m2(catalog, unit) for unit in units)
    it_kw = sum(unit.load.it_kw for unit in units)
    return priced("building", "containment and trays", area_m2, "m2", building, "fit_out_usd_per_m2") + priced(
        "building", "earthworks, utilities and yard foundations", it_kw, "kW", building, "works_usd_per_it_kw"
    )


def consumers(units: Iterable[Unit], prefix: str = "") -> ConsumerRow:
    return tuple(Consumer(prefix + unit.label, unit.kind, unit.rated_kw) for unit in units)


def busway_rows(units: Sequence[Unit], prefix: str = "") -> list[ConsumerRow]:
    firsts = range(0, len(units), HUB_BUSWAY_RACKS)
    return [consumers(units[first : first + HUB_BUSWAY_RACKS], prefix) for first in firsts]
