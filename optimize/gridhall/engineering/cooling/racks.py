"""How heat leaves a compute rack, and the coolant units that a pod needs."""

from dataclasses import dataclass

from gridhall.engineering.cooling.loops import coolant_loop
from gridhall.engineering.cooling.prices import connecting
from gridhall.engineering.money.bill import Line, Purchase, priced
from gridhall.engineering.rounding import ROUNDING, ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.equipment.cooling import Cdu, CoolingRules
from gridhall.study.schema import Requirements


@dataclass(frozen=True)
class CooledRack:
    width_m: float
    depth_m: float
    mass_kg: float
    liquid_kw: float
    fittings: Purchase


@dataclass(frozen=True)
class Cdus:
    model: str
    count: int  # one of them is spare
    width_m: float
    depth_m: float
    mass_kg: float
    rated_kw: float  # each unit's own draw
    purchase: Purchase


def cooled_rack(study: Requirements, rack_name: str, cooling_name: str, leaves_kw: float = 0) -> CooledRack:
    """One compute rack with its door or tank. Raises `Unbuildable` where the cooling does not suit it.

    Top-of-rack leaves give their `leaves_kw` to the rack's air.
    """
    catalog = study.catalog
    rack, system = catalog.racks[rack_name], catalog.cooling[cooling_name]
    room_air_kw = catalog.floor[STANDARD].room_air_kw
    plates_kw = rack.rated_kw * rack.liquid_share
    if plates_kw and system.method != "cold-plate":
        message = f"{rack_name} gives {plates_kw:.1f} kW to cold plates, and {cooling_name} cooling has none"
        raise Unbuildable("heat", message, plates_kw)

    if leaves_kw and system.method == "immersion":
        raise Unbuildable("heat", f"with {cooling_name} cooling, {rack_name} is a tank, and holds no leaves")

    air_kw = rack.rated_kw + leaves_kw - plates_kw
    fits_every_rack = system.method in ("rear-door", "immersion")
    helps_cold_plates = plates_kw > 0 and air_kw > room_air_kw + ROUNDING
    fitting = catalog.fittings[system.fitting] if system.fitting and (fits_every_rack or helps_cold_plates) else None
    captured_kw = min(air_kw * fitting.capture_share, fitting.max_kw) if fitting else 0
    over_kw = air_kw - captured_kw - room_air_kw
    if over_kw > ROUNDING:
        what = rack_name + " with top-of-rack switches" * bool(leaves_kw)
        message = (
            f"with {cooling_name} cooling, {what} leaves {air_kw - captured_kw:.1f} kW to room air, "
            f"{over_kw:.1f} kW more than the {room_air_kw:g} kW that it takes from a rack"
        )
        raise Unbuildable("heat", message, over_kw)
    if fitting is None:
        return CooledRack(rack.width_m, rack.depth_m, rack.mass_kg, plates_kw, Purchase())
    line = Line(
        "cooling", fitting.title or str(system.fitting), 1, "each", fitting.price_usd, fitting.mark_of("price_usd")
    )
    return CooledRack(
        width_m=max(rack.width_m, fitting.min_width_m),
        depth_m=rack.depth_m + fitting.added_depth_m,
        mass_kg=rack.mass_kg + fitting.added_mass_kg,
        # Beside cold plates a door needs the air handlers' cooler water, so its heat stays on the air path.
        liquid_kw=captured_kw if fits_every_rack else plates_kw,
        fittings=Purchase((line,)),
    )


def cdu_heat_kw(cdu: Cdu, rules: CoolingRules) -> float:
    """A closer approach than the rated one moves less heat; a wider one earns no credit."""
    return cdu.heat_kw * min(1, rules.cdu_approach_k / cdu.approach_k)


def pod_cdus(study: Requirements, rack_name: str, cooling_name: str, racks: int, leaves_kw: float = 0) -> Cdus:
    """The cheapest set of one model that carries the pod's heat and flow with one unit lost."""
    catalog = study.catalog
    rules = catalog.cooling_rules[STANDARD]
    heat_kw = racks * cooled_rack(study, rack_name, cooling_name, leaves_kw).liquid_kw
    if heat_kw == 0:
        return Cdus("", 0, 0, 0, 0, 0, Purchase())
    flow_l_per_min = coolant_loop(catalog, rack_name, cooling_name).flow_l_per_min(heat_kw)

    def count_of(cdu: Cdu) -> int:
        duty_units = max(heat_kw / cdu_heat_kw(cdu, rules), flow_l_per_min / cdu.flow_l_per_min)
        return max(1, ceil_div(duty_units)) + 1

    model, cdu = min(catalog.cdus.items(), key=lambda item: (count_of(item[1]) * item[1].price_usd, item[0]))
    count = count_of(cdu)
    bought = priced("cooling", cdu.title or model, count, "each", cdu) + connecting(rules, count)
    bought += priced("cooling", "Coolant pipework", racks, "rack", rules, "rack_pipework_usd")
    bought += priced(
        "cooling", "Coolant ring and valves", racks * study.power.maintainable, "rack", rules, "rack_ring_usd"
    )
    return Cdus(model, count, cdu.width_m, cdu.depth_m, cdu.mass_kg, cdu.rated_kw, bought)
