"""What a rack puts on the floor."""

from typing import Protocol

from gridhall.equipment.catalog import STANDARD, Catalog

GRAVITY_M_PER_S2 = 9.81


class RackBody(Protocol):
    @property
    def width_m(self) -> float: ...
    @property
    def depth_m(self) -> float: ...
    @property
    def mass_kg(self) -> float: ...


def floor_share_m2(catalog: Catalog, rack: RackBody) -> float:
    """A rack's footprint, with half of the aisle before it and behind it."""
    rules = catalog.floor[STANDARD]
    return rack.width_m * (rack.depth_m + (rules.cold_aisle_m + rules.hot_aisle_m) / 2)


def floor_load_kpa(catalog: Catalog, rack: RackBody) -> float:
    return rack.mass_kg * GRAVITY_M_PER_S2 / floor_share_m2(catalog, rack) / 1000
