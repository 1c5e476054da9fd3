"""What a laid-out site comes to, for the report and the drawings' cover."""

import math

from gridhall.exports.sentences.summary import generators
from gridhall.plan.result import Plan


def site_facts(plan: Plan) -> list[tuple[str, str, str]]:
    """Each is a label, a value and a remark. An older plan has none."""
    campus, site, power = plan.campus, plan.site, plan.tables.get("power")
    if campus.building_m2 is None or campus.developed_ha is None:
        return []
    standby = "" if power is None else f"{power.rating_kw[power.kind == 'generator'].sum() / 1000:,.1f} MW in all"
    facts = [
        (
            "Gross building area",
            f"{campus.building_m2:,.0f} m²",
            f"{campus.building_m2 / campus.it_mw:,.0f} m² a MW of IT",
        ),
        ("Developed land", f"{campus.developed_ha:,.1f} ha", f"of a parcel of {site.parcel.area / 10_000:,.1f} ha"),
        ("Standby generators", f"{generators(plan):,}", standby),
    ]
    if campus.noise_dba is not None:
        limit = site.max_noise_dba
        against = f"the limit is {limit:g} dBA" if limit is not None and math.isfinite(limit) else "no limit is set"
        facts.append(("Noise at the boundary", f"{campus.noise_dba:.0f} dBA", f"an estimate; {against}"))
    return facts
