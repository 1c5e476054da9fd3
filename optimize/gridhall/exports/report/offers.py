"""What each site offers, in a broker's words, and the leading sites side by side."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from gridhall.exports.drawing.text import shortened
from gridhall.exports.report import candidates
from gridhall.exports.rounded import dollars, megawatts, number, short_month
from gridhall.plan.result import Plan
from gridhall.study.feeds import Feed
from gridhall.study.halls import ListedHall
from gridhall.study.months import month_text
from gridhall.study.sites import Site
from gridhall.study.terms import Term
from gridhall.wording import counted

MOST_SITES = 5
MOST_LINES = 4  # of one cell
MOST_LETTERS = 400  # of one line: enough for the reason for a refusal
PER = {
    "once": "",
    "month": " a month",
    "year": " a year",
    "mwh": "/MWh",
    "kw-month": "/kW-month of peak",
    "contracted-kw-month": "/kW-month contracted",
}


class SideBySide(NamedTuple):
    sites: list[str]
    chosen: list[bool]
    rows: dict[str, list[list[str]]]  # by label, the lines of each site's cell
    left_out: int


def compared(plan: Plan) -> SideBySide:
    """A row that is blank for every site is left out."""
    every = candidates.ranking(plan)
    shown = every.sort_values("chosen", ascending=False, kind="stable")
    if len(shown) > MOST_SITES:  # only those that are known to lead
        shown = shown[shown.chosen | shown.pv_cost_usd.notna()].head(max(MOST_SITES, shown.chosen.sum()))
    sites = {site.name: site for site in plan.study.sites}
    columns = [
        _outcome(plan, row) | (site_terms(sites[row["site"]]) if row["site"] in sites else {})
        for row in shown.to_dict("records")
    ]
    labels = dict.fromkeys(label for column in columns for label in column)
    rows = {label: [_cell(column.get(label, [])) for column in columns] for label in labels}
    filled = {label: cells for label, cells in rows.items() if any(cells)}
    return SideBySide(list(shown.site), list(shown.chosen), filled, len(every) - len(shown))


def site_terms(site: Site) -> dict[str, list[str]]:
    return {label: list(lines(site)) for label, lines in TERMS.items()}


def tenure(hall: ListedHall) -> str:
    if hall.service == "colo":
        return "colocation"
    return "leased" if hall.lease_usd_per_month or hall.lease_usd_per_kw_month else "existing"


def _cell(lines: Sequence[str]) -> list[str]:
    kept = lines if len(lines) <= MOST_LINES else [*lines[: MOST_LINES - 1], f"and {len(lines) - MOST_LINES + 1} more"]
    return [shortened(line, MOST_LETTERS) for line in kept]


def _outcome(plan: Plan, row: dict[Any, Any]) -> dict[str, list[str]]:
    def shown(column: str, words: Callable[[Any], str]) -> list[str]:
        return [words(row[column])] if pd.notna(row.get(column)) and row[column] != "" else []

    alone = " alone" * bool(plan.summary.split and "ranking" in plan.tables)
    cost = shown("pv_cost_usd", dollars)
    if cost and row["more_usd"] >= 0.5:
        cost = [f"{cost[0]} (+{dollars(row['more_usd'])})", *["too close to call"] * (row["too_close"] == "yes")]
    if not cost:
        words = {"infeasible": f"cannot work{alone}", "bounded": "not among the best"}
        cost = [words.get(row["status"], row["status"]), *shown("reason", str)]
    return {
        f"Present value{alone}": cost,
        "Capital": shown("capex_usd", lambda usd: f"{dollars(usd)}; {dollars(usd / row['it_mw'])}/MW"),
        "A GPU-hour": shown("usd_per_gpu_hour", "${:.2f}".format),
        "All live": shown("ready", short_month),
    }


def _price(usd: float) -> str:
    return dollars(usd) if abs(usd) >= 1000 else f"{'-' * (usd < 0)}${abs(usd):,.2f}".removesuffix(".00")


def _share(share: float) -> str:
    return f"{number(100 * share, 3)}%"


def _when(month: int) -> str:
    return short_month(month_text(month))


def _rising(escalation: float) -> str:
    return f", {'+' * (escalation > 0)}{_share(escalation)} a year" if escalation else ""


def _deal(site: Site) -> Iterator[str]:
    if site.build_halls and not site.is_colo:
        yield f"build; permit {site.permit_months} and construction {site.construction_months} months"
    for hall in site.halls:
        rents = [(hall.lease_usd_per_month, " a month"), (hall.lease_usd_per_kw_month, "/kW-month")]
        parts = [f"{tenure(hall)} hall {hall.name}", *([megawatts(hall.max_it_mw)] if hall.max_it_mw else [])]
        parts += [f"{_price(usd)}{per}" for usd, per in rents if usd]
        parts += [f"racks to {number(hall.max_rack_kw)} kW"] if hall.max_rack_kw else []
        yield ", ".join([*parts, *["an assumed rectangle"] * hall.outline_is_assumed])
    if site.build_cost_factor != 1:
        yield f"building costs {number(site.build_cost_factor)} times the list"


def _land(site: Site) -> Iterator[str]:
    if site.land_ha and site.land_usd_per_ha and not site.is_colo:
        yield f"{number(site.land_ha, 3)} ha for {dollars(site.land_ha * site.land_usd_per_ha)}"


def _feed(feed: Feed) -> str:
    steps = [
        f"{'unlimited' if step.total_mw is None else megawatts(step.total_mw)} from {_when(step.ready)}"
        + f" (cut up to {number(step.curtailed_hours_per_year)} h a year)" * bool(step.curtailed_hours_per_year)
        for step in feed.steps
    ]
    return ", then ".join(steps)


def _power(site: Site) -> Iterator[str]:
    yield from (f"{feed.name}: " * (len(site.feeds) > 1) + _feed(feed) for feed in site.feeds)
    if site.onsite_gas_mw != 0:
        most = "unlimited" if site.onsite_gas_mw is None else f"up to {megawatts(site.onsite_gas_mw)} of"
        yield f"{most} gas at {_price(site.gas_usd_per_mmbtu)}/MMBtu"


def _connection(site: Site) -> Iterator[str]:
    if usd := sum(step.connection_usd for feed in site.feeds for step in feed.steps):
        yield dollars(usd) + " for all steps" * (sum(len(feed.steps) for feed in site.feeds) > 1)


def _energy(site: Site) -> Iterator[str]:
    yield f"{_price(site.energy_usd_per_mwh)}/MWh{_rising(site.energy_escalation)}"
    if site.ppa_share:
        yield f"{_share(site.ppa_share)} agreed at {_price(site.ppa_usd_per_mwh)}/MWh"
    if site.demand_usd_per_kw_month:
        yield f"{_price(site.demand_usd_per_kw_month)}/kW-month of demand"
    if least := max((feed.min_billed_share for feed in site.feeds), default=0):
        yield f"at least {_share(least)} of the contract is billed"


def _taxes(site: Site) -> Iterator[str]:
    if site.sales_tax_rate:
        exempt = f", exempt to {_when(site.sales_tax_exempt_until)}" if site.sales_tax_exempt_until else ""
        yield f"sales {_share(site.sales_tax_rate)}{exempt}"
    if site.property_tax_rate:
        shares, years = site.it_assessed_shares, site.property_tax_abatement_years
        assessed = " to ".join(dict.fromkeys(map(_share, (shares[0], shares[-1])))) if shares else "100%"
        yield f"property {_share(site.property_tax_rate)}, IT assessed at {assessed}"
        if site.property_tax_abatement:
            lasting = (
                "good" if years is None else counted(round(years), "year") if years % 1 == 0 else f"{years:g} years"
            )
            yield f"{_share(site.property_tax_abatement)} abated for {lasting}"


def _term(term: Term) -> str:
    first = f" {'in' if term.per == 'once' else 'from'} {_when(term.first)}" if term.first else ""
    until = f" to {_when(term.until)}" if term.until and term.per != "once" else ""
    return f"{term.name}: {_price(term.usd)}{PER[term.per]}{first}{until}{_rising(term.escalation)}"


TERMS: dict[str, Callable[[Site], Iterator[str]]] = {
    "Deal": _deal,
    "Land": _land,
    "Power": _power,
    "Connection": _connection,
    "Energy": _energy,
    "Taxes": _taxes,
    "Other terms": lambda site: map(_term, site.terms),
    "Notes": lambda site: (f"{heading}: {text}" if site.notes[1:] else text for heading, text in site.notes if text),
}
