"""Digests of the cost, the bill of materials and the cash flow."""

from dataclasses import dataclass

import pandas as pd

from gridhall.engineering.money.terms import terms_of_kind
from gridhall.exports.report.tables import PER_MW, Figure, words
from gridhall.exports.sentences.comparison import term_words
from gridhall.exports.sentences.orders import cash_by_month
from gridhall.plan.columns import MARKUPS
from gridhall.plan.result import Plan

MOST_ITEMS = 12
MARKS = {
    "study": "land and connections, from the site and feed tables or their defaults",
    "user": "given in the study",
    "published": "read in a published source",
    "second-hand": "quoted from a source by someone else",
    "derived": "worked out from other figures",
    "estimate": "a third party's estimate",
    "assumed": "no source: replace it with a quote",
}


@dataclass(frozen=True)
class Bar:
    name: str
    usd: float
    share: float  # of the total
    length: float  # against the longest


def term_bars(plan: Plan) -> list[Bar]:
    return _bars(pd.Series(plan.summary.pv_terms_usd, dtype=float).rename(term_words))


def capital_bars(plan: Plan, by: str) -> list[Bar]:
    """`by` is a column of bom.csv. Sales tax is included, as in `capex_usd`."""
    bom = plan.tables["bom"]
    return _bars((bom.cost_usd + bom.sales_tax_usd).groupby(bom[by]).sum())


def dearest_items(plan: Plan) -> pd.DataFrame:
    bom = plan.tables["bom"]
    items = bom.groupby(["item", "unit", "mark"], as_index=False)[["quantity", "cost_usd", "sales_tax_usd"]].sum()
    items["with_tax_usd"] = items.cost_usd + items.sales_tax_usd
    items["share"] = items.with_tax_usd / items.with_tax_usd.sum()
    return items.nlargest(MOST_ITEMS, "with_tax_usd")[["item", "quantity", "unit", "with_tax_usd", "share", "mark"]]


def facility(plan: Plan) -> pd.DataFrame:
    """The direct cost of each asset class that bears markups, and then each markup. Sales tax is left out."""
    bom = plan.tables["bom"]
    marked_up = bom[bom.asset.isin(bom.asset[bom.part == MARKUPS])]
    is_markup = marked_up.part == MARKUPS
    names = marked_up["item"].where(
        is_markup, marked_up.asset.map(lambda asset: f"{words(asset).capitalize()}, direct")
    )
    usd = marked_up.cost_usd.groupby([is_markup, names]).sum().droplevel(0)
    total_usd, it_mw = usd.sum(), sum(campus.it_mw for campus in plan.summary.campuses)
    lines = [*usd.items(), ("Total", total_usd)] if total_usd else []
    rows = [
        (line, cost, Figure(f"{cost / it_mw / 1e6:.2f}", cost / it_mw / 1e6), cost / total_usd) for line, cost in lines
    ]
    return pd.DataFrame(rows, columns=["line", "cost_usd", PER_MW, "share"])


def cash_by_year(plan: Plan) -> pd.DataFrame:
    cash = cash_by_month(plan)
    years = cash.groupby(cash.index.str[:4].rename("year")).agg(
        months=("capex_usd", "size"),
        capital_usd=("capex_usd", "sum"),
        renewals_usd=("renewals_usd", "sum"),
        running_costs_usd=("opex_usd", "sum"),
        all_charges_usd=("charge_usd", "sum"),
        present_value_usd=("pv_usd", "sum"),
    )
    return years.reset_index()


def commitments(plan: Plan) -> pd.DataFrame:
    """By month, until all first purchases are paid. Empty for a plan that has no orders."""
    cash = cash_by_month(plan)
    months = cash.assign(paid_usd=cash.capex_usd.cumsum())[["committed_usd", "paid_usd", "at_risk_usd"]]
    is_open = cash.capex_usd[::-1].cumsum()[::-1].shift(fill_value=1) > 0
    return months[is_open & cash.committed_usd.any()].reset_index()


def overheads(plan: Plan) -> pd.DataFrame:
    last_year, terms = plan.tables["cashflow"].tail(12), plan.summary.pv_terms_usd
    rows = [
        (term_words(term), last_year[f"{term}_usd"].sum(), terms[term])
        for term in terms_of_kind("overhead")
        if abs(terms.get(term, 0)) >= 0.5
    ]
    return pd.DataFrame(rows, columns=["charge", "in_the_last_year_usd", "present_value_usd"])


def _bars(amounts_usd: pd.Series) -> list[Bar]:
    paid = amounts_usd[amounts_usd.abs() >= 0.5].sort_values(ascending=False, kind="stable")
    return [Bar(words(name), usd, usd / paid.sum(), max(usd, 0) / paid.abs().max()) for name, usd in paid.items()]
