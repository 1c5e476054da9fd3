"""The figures by which plans are compared, without drawing up racks and cables."""

from dataclasses import dataclass

from gridhall.assembly.money import build_or_rent, monthly_terms_usd, present_terms_usd
from gridhall.assembly.purchases import cable_charges, cash_of, orders
from gridhall.assembly.running import all_live_month, runnings
from gridhall.assembly.site import BuiltSite
from gridhall.model.decisions import Decisions
from gridhall.study.months import month_text


@dataclass(frozen=True)
class Outline:
    pv_terms_usd: dict[str, float]
    ready: str
    rack: str
    cooling: str
    redundancy: str
    peak_mw: float
    co2_tonnes_per_year: float | None
    capex_usd: float
    it_mw: float
    usd_per_gpu_hour: float


def outline(decisions: Decisions) -> Outline:
    """Where clusters differ in rack or cooling, it names each."""
    option, site, periods = decisions.option, BuiltSite(decisions), list(runnings(decisions))
    bought = orders(site)
    for cluster in site.clusters:
        bought += cable_charges(cluster, sum(hall.layout.usd for hall in cluster.halls))
    pv_terms_usd, cash = present_terms_usd(option.study, monthly_terms_usd(periods, bought)), cash_of(option, bought)
    return Outline(
        pv_terms_usd,
        month_text(all_live_month(periods)),
        " + ".join(design.rack for design in option.campus.clusters),
        " + ".join(dict.fromkeys(design.cooling for design in option.campus.clusters)),
        option.cluster.redundancy,
        periods[-1].peak_kw / 1000,
        periods[-1].co2_tonnes,
        sum(cash.usd(lot) for lot in cash.lots if lot.used),
        periods[-1].site_load.it_kw / 1000,
        build_or_rent(option, periods, pv_terms_usd).owning_usd,
    )
