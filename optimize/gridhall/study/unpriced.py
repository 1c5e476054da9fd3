"""A study of one site without its prices. What is worked out from that holds for any prices, and so can be kept."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from gridhall.caches import Same
from gridhall.study.schema import Study
from gridhall.study.sites import Site, with_steps

SITE_PRICES = (
    *("land_usd_per_ha", "water_usd_per_m3", "gas_usd_per_mmbtu", "build_cost_factor", "terms"),
    *("energy_usd_per_mwh", "energy_escalation", "demand_usd_per_kw_month", "tariff", "prices", "co2_kg_per_mwh"),
    *("ppa_share", "ppa_usd_per_mwh", "ppa_co2_kg_per_mwh", "sales_tax_rate", "sales_tax_exempt_until"),
    *("property_tax_rate", "property_tax_abatement", "property_tax_abatement_years", "it_assessed_shares"),
)
_BLANK_SITE = {
    name: 0 if one.is_required() else one.default for name, one in Site.model_fields.items() if name in SITE_PRICES
}
_ABOUT_OTHERS = ("incomplete", "contracts", "defaults_used", "warnings", "read_from", "scenarios", "risk", "carbon")
_BLANK_STUDY = {name: Study.model_fields[name].default for name in _ABOUT_OTHERS}


def unpriced(study: Study, site: Site) -> Study:
    """The catalogue stays, since equipment is picked by its price."""
    own = with_steps(site, lambda _: {"connection_usd": 0}).model_copy(update=_BLANK_SITE)
    late = study.late and study.late.model_copy(update={"rent_usd_per_gpu_hour": 0})
    weather = {name: year for name, year in study.weather.items() if name == site.weather}
    return study.model_copy(update={**_BLANK_STUDY, "name": "", "sites": (own,), "late": late, "weather": weather})


@dataclass(frozen=True)
class _Key:
    sites: tuple[Site, ...]
    slow: tuple[Same[object], ...]
    rest: tuple[object, ...] = field(hash=False)


def cache_key(study: Study) -> Hashable:
    """Of an unpriced study."""
    rest = (getattr(study, name) for name in Study.model_fields if name not in ("sites", "catalog", "trace", "weather"))
    return _Key(study.sites, tuple(map(Same, (study.catalog, study.trace, *study.weather.values()))), tuple(rest))
