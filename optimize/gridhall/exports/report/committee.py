"""The figures of the report's first page."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from gridhall.exports.report import candidates, money
from gridhall.exports.rounded import dollars, megawatts, short_month
from gridhall.exports.sentences.gpus import reference_name
from gridhall.exports.sentences.orders import exposure, orders_to_place, slack_words
from gridhall.plan.result import Plan
from gridhall.plan.shown import shown_plans
from gridhall.study.campus_studies import may_split

MOST_CHANGES = 6
MOST_YEARS = 10
CASH = {"capital_usd": "Capital", "renewals_usd": "Renewals", "running_costs_usd": "Running"}
IT_ASSETS = ("compute", "network", "cabling", "storage")
Fact = tuple[str, str, str]  # a label, a value and a remark


class Cash(NamedTuple):
    headings: list[str]
    rows: list[tuple[str, float, list[float]]]  # the years, a bar's length, and the amounts; the last is the total


def key_facts(plan: Plan) -> list[Fact]:
    parts, bom, capex_usd = shown_plans(plan), plan.tables["bom"], plan.summary.capex_usd or 0
    it_mw = sum(part.campus.it_mw for part in parts)
    facility_usd = (bom.cost_usd + bom.sales_tax_usd)[~bom.asset.isin(IT_ASSETS)].sum()
    prices = sorted(f"${usd:.2f}" for usd in {round(part.campus.usd_per_gpu_hour, 2) for part in parts})
    return [
        ("Capital", dollars(capex_usd), f"for {megawatts(it_mw)} of IT"),
        ("Capital a MW of IT", dollars(capex_usd / it_mw), f"{dollars(facility_usd / it_mw)} without the IT itself"),
        (
            "Cost to own a GPU-hour",
            " to ".join(dict.fromkeys((prices[0], prices[-1]))),
            f"of the reference GPU, {reference_name(plan.study)}",
        ),
        *_at_risk(plan),
    ]


def _at_risk(plan: Plan) -> list[Fact]:
    label = "At risk before power"
    if most := exposure(plan):
        return [(label, dollars(most.usd), f"on order from {short_month(most.month)} until {short_month(most.until)}")]
    return [(label, "None", "power is there before each order")] if len(plan.tables["programme"]) else []


def cash(plan: Plan) -> Cash:
    """Years that do not fit share the last row."""
    years = money.cash_by_year(plan).set_index("year")[list(CASH)].rename(columns=CASH)
    years = years.loc[:, years.any()].assign(**{"In all": years.sum(axis=1)})
    lengths = list((years["In all"] / years["In all"].abs().max()).clip(lower=0))
    if len(years) > MOST_YEARS:
        early, late = years.iloc[: MOST_YEARS - 1], years.iloc[MOST_YEARS - 1 :]
        years = pd.concat([early, late.sum().to_frame(f"{late.index[0]} to {late.index[-1][2:]}").T])
        lengths = [*lengths[: len(early)], 0]
    rows = [(str(year), length, list(usd)) for (year, usd), length in zip(years.iterrows(), lengths, strict=True)]
    return Cash(list(years), [*rows, ("Total", 0, list(years.sum()))])


def dates(plan: Plan) -> list[tuple[str, str]]:
    parts = shown_plans(plan)
    found = [
        (month, f"{part.campus.site}: {what}" if parts[1:] else what[0].upper() + what[1:])
        for part in parts
        for month, what in _milestones(part, is_brief=bool(parts[1:]))
    ]
    return [(short_month(month), what) for month, what in sorted(found, key=lambda date: date[0])]


def _milestones(plan: Plan, is_brief: bool) -> Iterator[tuple[str, str]]:
    tasks, supply, periods = (plan.tables[name] for name in ("programme", "supply", "schedule"))
    for order in orders_to_place(plan).head(1).itertuples():
        yield order.start, f"order {order.title}, {dollars(order.usd)}; {slack_words(order.slack_months)}"
    if not is_brief:
        if len(permits := tasks.finish[tasks.kind == "permit"]):
            yield permits.max(), "permits granted"
        if len(works := tasks.start[tasks.kind == "construction"]):
            yield works.min(), "work on site begins, at the latest"
        for order in orders_to_place(plan).query("package == 'compute'").itertuples():
            yield order.start, f"first racks ordered, {dollars(order.usd)}"
        if len(supply):
            yield from {supply.ready.max(): "last feed step energised", supply.ready.min(): "first power"}.items()
    first = periods[periods.live_gpus > 0].iloc[0]
    if first.start < plan.campus.ready:
        yield first.start, f"{first.live_gpus:,.0f} reference GPUs live"
    yield plan.campus.ready, f"all {periods.live_gpus.max():,.0f} reference GPUs live"


def changes(plan: Plan) -> list[tuple[str, str]]:
    """Each offer with which the nearest rival would win, and one of each other rival."""
    rows = candidates.optional_table(plan, "breakeven")
    offers = rows[~rows.site.isin(candidates.chosen_sites(plan)) & rows.wins_at.fillna("").ne("")]
    offers = offers[offers.site.isin(offers.site[:1]) | ~offers.site.duplicated()]
    return list(zip(offers.site, offers.note, strict=True))[:MOST_CHANGES]


def why_no_changes(plan: Plan) -> str:
    """Empty where `gridhall compare` would find some."""
    if may_split(plan.study):
        return "A study that may split the demand has no break-evens. Pin or forbid a site to see what that costs."
    if len(plan.study.sites) < 2:
        return "The study has no other site."
    if "breakeven" in plan.tables:
        return "No one price or date was found at which another site would win."
    return ""
