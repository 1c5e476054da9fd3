"""What each hall could take next: renewal.csv is counted again, and a future rack that the study names must suit."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from gridhall.checks.calendar import Calendar
from gridhall.checks.cluster_run import power_heat_share
from gridhall.checks.cooling.heat import RackHeat, rack_heats
from gridhall.checks.faults import disagreements, first_faults
from gridhall.checks.rows import compute_racks, filled
from gridhall.checks.scope import each_cluster
from gridhall.engineering.renewal import denser_racks, misfits, most_racks, needs_of, renewal_month, within
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.editions import RENEWALS_ARE_COUNTED
from gridhall.plan.result import Fault, Plan
from gridhall.study.months import month_number, month_text

RULES = ("future-rack", "renewal")


@each_cluster
def faults(plan: Plan) -> Iterator[Fault]:
    if future := plan.study.hall.future_rack:
        halls = compute_racks(plan)["hall"].unique()
        reasons = ((hall, reason) for hall in halls for reason in _misfits(plan, hall, future).values())
        yield from first_faults(
            "future-rack", (f"hall {hall} does not suit hall.future_rack: {why}" for hall, why in reasons)
        )
    if plan.summary.edition >= RENEWALS_ARE_COUNTED:
        yield from first_faults("renewal", _table_faults(plan))


def _misfits(plan: Plan, hall: str, rack: str) -> dict[str, str]:
    own = next((one for one in plan.site.halls if one.name == hall), None)
    floor_kpa, max_rack_kw = (own or plan.study.hall).floor_kpa, own.max_rack_kw if own else None
    return misfits(plan.study, rack, plan.campus.rack, plan.campus.cooling, floor_kpa, max_rack_kw)


def _table_faults(plan: Plan) -> Iterator[str]:
    columns = ("hall", "rack", "month", "racks", "gpus", "stopped_by", "places", "by_power", "by_cooling")
    stated = {(row.hall, row.rack): row for row in filled(plan, "renewal", *columns).itertuples()}
    catalog, halls = plan.study.catalog, defaultdict(list)
    for heat in rack_heats(plan):
        halls[heat.row.hall].append(heat)
    for hall, first in compute_racks(plan).groupby("hall")["live"].min().items():
        month = renewal_month(catalog, month_number(first))
        for rack, true in _counts(plan, hall, halls[hall], denser_racks(catalog, plan.campus.rack, month)):
            if row := stated.pop((hall, rack), None):
                true |= {"month": month_text(month), "gpus": true["racks"] * catalog.racks[rack].gpus}
                yield from disagreements(f"renewal.csv, for {rack} in hall {hall},", row, true, "the tables")
            else:
                yield f"renewal.csv lacks {rack} in hall {hall}"
    for hall, rack in stated:
        yield f"renewal.csv has {rack!r} in hall {hall!r}, which is no denser rack for a hall with compute racks"


def _counts(plan: Plan, hall: str, racks: list[RackHeat], denser: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    catalog, old = plan.study.catalog, plan.study.catalog.racks[plan.campus.rack]
    going = [rack for rack in racks if rack.row.kind == "compute"]
    widths_m, cdus = defaultdict[tuple[str, str], float](float), defaultdict(list)
    for rack in going:
        widths_m[rack.row.fed_by, rack.row.pod] += rack.row.width_m
    for row in (rack.row for rack in racks if rack.row.kind == "cdu"):
        cdus[row.pod].append(catalog.cdus[row.model])
    fed, approach_k = Counter(rack.row.fed_by for rack in going), catalog.cooling_rules[STANDARD].cdu_approach_k
    loops = {
        pod: (
            sum(sorted(unit.heat_kw * min(approach_k / unit.approach_k, 1) for unit in cdus[pod])[:-1]),
            sum(sorted(unit.flow_l_per_min for unit in cdus[pod])[:-1]),
        )
        for _, pod in widths_m
    }
    liquid_kw, air_kw, lost_share = _free_plant_kw(plan, hall, racks)
    rated_kw, peak_kw = old.rated_kw, old.peak_kw  # that each leaves behind
    leased_mw = next((one.max_it_mw for one in plan.site.halls if one.name == hall and plan.site.is_colo), None)
    if leased_mw is not None:
        it_kw = sum(rack.row.rated_kw for rack in racks if rack.row.kind != "cdu")
        rated_kw, peak_kw = rated_kw + (1000 * leased_mw - it_kw) / len(going), math.inf
    for name in denser:
        new, stops = needs_of(plan.study, name, plan.campus.rack, plan.campus.cooling), _misfits(plan, hall, name)
        places = {cell: within(width_m, new.width_m) for cell, width_m in widths_m.items()}
        power = {by: min(within(n * rated_kw, new.rated_kw), within(n * peak_kw, new.peak_kw)) for by, n in fed.items()}
        pods = {pod: min(map(within, loop, (new.liquid_kw, new.flow_l_per_min))) for pod, loop in loops.items()}
        plant = min(within(liquid_kw, new.liquid_kw), within(air_kw, new.rated_kw * (1 + lost_share) - new.liquid_kw))
        count = 0 if stops else min(most_racks(places, power, pods), plant)
        most = {
            "floor-space": sum(places.values()),
            "power": most_racks(places, power, {}) * ("power" not in stops),
            "cooling": min(most_racks(places, {}, pods), plant) * ("cooling" not in stops),
        }
        binding = [limit for limit in most if most[limit] == count] or ["power", "cooling"]
        stopped_by = "|".join(stops or binding[: 1 if "floor-space" in binding else None])
        true = dict(zip(("places", "by_power", "by_cooling"), most.values(), strict=True))
        yield name, {"racks": count, "stopped_by": stopped_by} | true


def _free_plant_kw(plan: Plan, hall: str, racks: list[RackHeat]) -> tuple[float, float, float]:
    """On the liquid path and the air path, once the servers have gone; and the heat of the power chain for each kW."""
    if plan.site.is_colo:
        return math.inf, math.inf, 0
    run, rated_kw = Calendar(plan), plan.study.catalog.racks[plan.campus.rack].rated_kw
    staying = [
        RackHeat(rack.row, 0, rack.liquid_kw + rack.air_kw - rated_kw) if rack.row.kind == "compute" else rack
        for rack in racks
    ]
    liquid_kw, air_kw = sum(rack.liquid_kw for rack in staying), sum(rack.air_kw for rack in staying)
    air_kw += (lost_share := power_heat_share(plan)) * (liquid_kw + air_kw)
    return run.plant_kw("liquid", hall)[-1] - liquid_kw, run.plant_kw("air", hall)[-1] - air_kw, lost_share
