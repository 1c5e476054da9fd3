"""Whether a hall that was built for one rack suits another, with its plant, busways and aisles as they stand."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from gridhall.engineering.cooling.loops import coolant_loop
from gridhall.engineering.cooling.racks import cooled_rack
from gridhall.engineering.floor_load import floor_load_kpa
from gridhall.engineering.rounding import ROUNDING
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import Catalog
from gridhall.study.schema import Requirements

UNLIMITED = 10**9


class Needs(NamedTuple):
    """Of one new rack, in the hall of an old one."""

    width_m: float
    rated_kw: float
    peak_kw: float
    liquid_kw: float
    flow_l_per_min: float


def renewal_month(catalog: Catalog, live: int) -> int:
    return live + round(12 * (catalog.assets["compute"].life_years or 0))


def denser_racks(catalog: Catalog, rack: str, month: int) -> list[str]:
    """Those that draw more and can be had by then, the densest first."""
    least_kw = catalog.racks[rack].rated_kw
    names = [name for name, one in catalog.racks.items() if one.rated_kw > least_kw and (one.available or 0) <= month]
    return sorted(names, key=lambda name: (-catalog.racks[name].rated_kw, name))


def needs_of(study: Requirements, future_rack: str, rack: str, cooling: str) -> Needs:
    """Its coolant comes at the old loop's temperature."""
    catalog, future = study.catalog, study.catalog.racks[future_rack]
    try:
        cooled = cooled_rack(study, future_rack, cooling)
    except Unbuildable:  # which `misfits` reports
        return Needs(future.width_m, future.rated_kw, future.peak_kw, 0, 0)
    own, old = (coolant_loop(catalog, name, cooling) for name in (future_rack, rack))
    loop = replace(old, rise_k=own.return_c - old.supply_c) if own.return_c > old.supply_c else own
    return Needs(
        cooled.width_m, future.rated_kw, future.peak_kw, cooled.liquid_kw, loop.flow_l_per_min(cooled.liquid_kw)
    )


def within(have: float, each: float) -> int:
    return max(0, math.floor(min(have / each + 1e-6, UNLIMITED))) if each > 0 else UNLIMITED


def most_racks(places: Mapping[tuple[str, str], int], by_busways: Mapping[str, int], by_pod: Mapping[str, int]) -> int:
    """`places` are by busways and pod. Both run along the rows, so filling them in that order leaves none unused."""
    fed, cooled = Counter[str](), Counter[str]()
    for (busways, pod), room in places.items():
        taken = min(room, by_busways.get(busways, UNLIMITED) - fed[busways], by_pod.get(pod, UNLIMITED) - cooled[pod])
        fed[busways] += taken
        cooled[pod] += taken
    return fed.total()


def misfits(
    study: Requirements,
    future_rack: str,
    rack: str,
    cooling: str,
    floor_kpa: float = math.inf,
    max_rack_kw: float | None = None,
) -> dict[str, str]:
    """What keeps even one `future_rack` out of a hall of `rack`, each with the reason. Empty where the hall suits."""
    catalog, found = study.catalog, {}
    distribution = study.distribution(rack)
    future, line = catalog.racks[future_rack], catalog.distributions[distribution]
    wanted = study.distribution(future_rack)
    if wanted != distribution or (line.dc and not future.busbar_v):
        takes = "AC" if wanted == distribution else catalog.distributions[wanted].title or wanted
        found["voltage"] = f"{future_rack} takes {takes}, and the busways carry {line.title or distribution}"
    if max_rack_kw is not None and future.rated_kw > max_rack_kw + ROUNDING:
        found["power"] = f"{future_rack} draws {future.rated_kw:g} kW, and max_rack_kw is {max_rack_kw:g}"
    try:
        new, old = cooled_rack(study, future_rack, cooling), cooled_rack(study, rack, cooling)
    except Unbuildable as reason:
        return found | {"cooling": reason.message}
    if (kpa := floor_load_kpa(catalog, new)) > floor_kpa + ROUNDING:
        found["floor-load"] = f"{future_rack} puts {kpa:.1f} kPa on a floor that bears {floor_kpa:g} kPa"
    supply_c = coolant_loop(catalog, rack, cooling).supply_c
    if new.liquid_kw and not old.liquid_kw:
        found["cooling"] = f"{future_rack} gives {new.liquid_kw:.1f} kW to liquid, and the hall has no coolant loop"
    elif future.liquid_share and supply_c > future.max_coolant_c:
        found["cooling"] = (
            f"{future_rack} takes coolant at {future.max_coolant_c:g} C, and the loop is at {supply_c:g} C"
        )
    if new.depth_m > old.depth_m + ROUNDING:
        found["floor-space"] = f"{future_rack} is {new.depth_m:g} m deep, and the aisles leave {old.depth_m:g} m"
    return found
