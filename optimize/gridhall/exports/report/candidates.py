"""The sites side by side: the ranking, the map, and the other tables of a comparison."""

import math

import pandas as pd

from gridhall.exports.drawing.backends.screen import Drawing
from gridhall.exports.figures.site_map import MapDot, site_map
from gridhall.exports.palette import BLUE, GREEN, OTHER, RED, Look
from gridhall.exports.report.digests import table
from gridhall.exports.report.tables import Figure
from gridhall.exports.rounded import dollars, number
from gridhall.exports.sentences.comparison import closeness
from gridhall.exports.standing import NOT_CHOSEN, site_table
from gridhall.plan.comparison import COMPARISON_COLUMNS
from gridhall.plan.result import Plan

NOT_RANKED, NOT_ALONE = "not ranked", "cannot work alone"
CHOSEN, PRICED = Look("chosen", GREEN), Look("has a plan", BLUE)
UNPRICED = {
    NOT_RANKED: Look(NOT_RANKED, BLUE),
    "bounded": Look("has only a bound on its cost", "#7f9fc4"),
    "stopped": Look("stopped with no plan", "#c98500"),
    "infeasible": Look("cannot work", RED),
}
SET_ASIDE = Look("incomplete or forbidden", OTHER)
INPUTS = {  # what a column of breakeven.csv is called, and how its numbers read
    "energy_usd_per_mwh": ("energy price", lambda usd: f"{'-' * (usd < 0)}${abs(usd):,.2f}/MWh"),
    "connection_usd": ("connection cost", lambda usd: dollars(usd, math.floor)),
    "ready": ("feed date", number),
    "lease_usd_per_kw_month": ("lease", lambda usd: f"${usd:,.2f}/kW-month"),
    "lease_usd_per_month": ("lease", lambda usd: f"{dollars(usd, math.floor)} a month"),
    "terms": ("a further grant", lambda usd: dollars(-usd, math.ceil)),
}


def chosen_sites(plan: Plan) -> list[str]:
    return [campus.site for campus in plan.summary.campuses]


def ranking(plan: Plan) -> pd.DataFrame:
    """ranking.csv, or as much of it as a solve alone knows."""
    rows = site_table(plan).replace({"status": {NOT_CHOSEN: NOT_RANKED}})
    if "ranking" not in plan.tables:
        rows["status"] = rows.status.mask(rows.chosen, "chosen")
    return rows.reindex(columns=list(dict.fromkeys([*COMPARISON_COLUMNS["ranking"], *rows]))).reset_index(drop=True)


def ranks_the_plan(plan: Plan) -> bool:
    """Whether the ranking's first row is the plan. It need not be where the demand may be split."""
    return not plan.summary.split and list(optional_table(plan, "ranking").site[:1]) == chosen_sites(plan)


def has_case(plan: Plan) -> bool:
    """Whether there is a comparison to explain. Of a split plan's sites, two must have plans of their own."""
    return optional_table(plan, "ranking").pv_cost_usd.count() >= (1 if ranks_the_plan(plan) else 2)


def shown_ranking(plan: Plan, rows: pd.DataFrame) -> pd.DataFrame:
    costs = [
        Figure(f"≥ {dollars(bound, math.floor)}", bound) if pd.isna(cost) and pd.notna(bound) else cost
        for cost, bound in zip(rows.pv_cost_usd, rows.pv_bound_usd.where(rows.status != "infeasible"), strict=True)
    ]
    shown = rows.assign(cost_usd=pd.Series(costs, dtype=object), more_usd=list(map(_more, rows.more_usd)))
    if plan.study.campuses.most > 1:  # the status is that of the site alone
        shown["status"] = rows.status.replace("infeasible", NOT_ALONE).mask(rows.chosen, "chosen")
    columns = ["rank", "site", "status", "cost_usd", "more_usd", "too_close", "ready", "shortfall", "reason"]
    return shown[columns].rename(
        columns={"too_close": "too_close_to_call", "ready": "all_live", "shortfall": "short_by", "reason": "why"}
    )


def candidates_map(plan: Plan, rows: pd.DataFrame) -> Drawing | None:
    """A site that was set aside as incomplete has no place."""
    sites, chosen, places = {site.name: site for site in plan.study.sites}, chosen_sites(plan), []
    for row in sorted(rows.itertuples(), key=lambda row: row.site not in chosen):
        if site := sites.get(row.site):
            priced = pd.notna(row.pv_cost_usd)
            look = CHOSEN if row.site in chosen else PRICED if priced else UNPRICED.get(row.status, SET_ASIDE)
            if look is UNPRICED["infeasible"] and plan.study.campuses.most > 1:
                look = look._replace(label=NOT_ALONE)
            name = f"{row.rank:.0f}. {row.site}" if priced and pd.notna(row.rank) else row.site
            radius_px = 9 if look is CHOSEN else 6 if priced or len(rows) < 100 else 3
            hollow = look is not CHOSEN and not priced and row.status not in (NOT_RANKED, "bounded")
            places.append(MapDot(name, site.lat, site.lon, look, dollars(row.pv_cost_usd), radius_px, hollow))
    return site_map(places)


def choices(plan: Plan) -> tuple[pd.DataFrame, list[int]]:
    """With the numbers of the rows that were chosen."""
    rows = optional_table(plan, "choices")
    shown = rows.assign(
        more_usd=list(map(_more, rows.more_usd)), status=rows.status.mask(rows.chosen.eq(1).fillna(False), "chosen")
    )
    names = {"value": "option", "pv_cost_usd": "cost_usd", "reason": "why"}
    return shown.drop(columns="chosen").rename(columns=names), list(rows.index[shown.status == "chosen"])


def limits(plan: Plan) -> pd.DataFrame:
    rows = optional_table(plan, "limits").sort_values("saves_usd", ascending=False, kind="stable")
    return rows[["easing", "limit", "binds", "saves_usd"]].rename(columns={"easing": "with"})


def breakevens(plan: Plan) -> pd.DataFrame:
    """Those of the runners-up."""
    rows = optional_table(plan, "breakeven")
    shown = []
    for row in rows[~rows.site.isin(optional_table(plan, "ranking").site[:1])].itertuples():
        name = INPUTS[row.column][0] if row.column in INPUTS else row.column
        shown.append((row.site, name, _input(row.column, row.now), _input(row.column, row.wins_at) or "none", row.note))
    return pd.DataFrame(shown, columns=["site", "input", "now", "wins_at", "note"])


def close_call(plan: Plan) -> str:
    return closeness(ranking(plan)) if ranks_the_plan(plan) else ""


def delay_notes(plan: Plan) -> list[str]:
    """What the first site can absorb."""
    rows = optional_table(plan, "breakeven")
    return [note for note in rows.note[rows.site.isin(optional_table(plan, "ranking").site[:1])].dropna() if note]


def optional_table(plan: Plan, name: str) -> pd.DataFrame:
    return table(plan, name, ()).reindex(columns=list(COMPARISON_COLUMNS[name])).reset_index(drop=True)


def _input(column: str, text: object) -> str:
    if pd.isna(text):
        return ""
    try:
        return INPUTS[column][1](float(str(text)))
    except (KeyError, ValueError):  # a month, or a blank
        return str(text)


def _more(usd: float) -> Figure | None:
    return None if pd.isna(usd) else Figure("+" * (usd >= 0.5) + dollars(usd) if abs(usd) >= 0.5 else "", usd)
