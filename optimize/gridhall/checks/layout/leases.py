"""What a landlord holds a tenant to, beside a hall's MW: the draw of one rack, its cooling and its redundancy."""

from collections.abc import Iterator
from itertools import chain

from gridhall.checks.faults import first_faults
from gridhall.checks.scope import by_cluster
from gridhall.plan.result import Fault, Plan

RULES = ("rack-density", "hall-service")
LANDLORDS_TABLES = ("power", "protection", "switching", "plant", "equipment")
TENANTS_LAND = ("parcel", "exclusion", "hall", "duct")
ROUNDING_KW = 1e-3


def faults(plan: Plan) -> Iterator[Fault]:
    yield from first_faults("rack-density", _density_faults(plan))
    yield from first_faults("hall-service", chain(by_cluster(plan, _offer_faults), _plant_faults(plan)))


def _density_faults(plan: Plan) -> Iterator[str]:
    racks = plan.tables["racks"]
    for hall in plan.site.halls:
        if hall.max_rack_kw is not None:
            own = racks[(racks["hall"] == hall.name) & (racks["kind"] != "installed")]
            for rack in own[own["rated_kw"] > hall.max_rack_kw + ROUNDING_KW].itertuples():
                draws = f"rack {rack.rack} draws {rack.rated_kw:g} kW"
                yield f"{draws}; hall {hall.name} takes {hall.max_rack_kw:g} kW a rack (max_rack_kw)"


def _offer_faults(plan: Plan) -> Iterator[str]:
    racks = plan.tables["racks"]
    used = set(racks.loc[racks["kind"] != "installed", "hall"])
    for hall in (hall for hall in plan.site.halls if hall.name in used):
        for key in ("cooling", "redundancy"):
            if (offered := getattr(hall, key)) not in (None, chosen := getattr(plan.campus, key)):
                yield f"the plan has {key} = {chosen!r}; hall {hall.name} offers {offered!r}"


def _plant_faults(plan: Plan) -> Iterator[str]:
    """No other rule judges a colo's plant or site works, so the plan may claim none."""
    if plan.site.is_colo:
        yield from (
            f"{name}.csv has rows, and a colo's plant is its landlord's"
            for name in LANDLORDS_TABLES
            if len(plan.tables[name])
        )
        for use in sorted(set(plan.tables["land"]["use"]) - {*TENANTS_LAND}):
            yield f"land.csv has the use {use!r}, and a colo's site is its landlord's"
