"""The decision in five lines. None claims more than was proven."""

import math
from collections import Counter

import pandas as pd

from gridhall.exports.report import candidates, money
from gridhall.exports.report.offers import tenure
from gridhall.exports.rounded import dollars, joined, megawatts, month_name, number, percent
from gridhall.exports.sentences.gpus import rack_counts, racks_by_step, which_gpus
from gridhall.exports.sentences.summary import covers
from gridhall.plan.comparison import UNQUOTED_MARKS
from gridhall.plan.editions import BOUND_COVERS_EVERY_SPLIT
from gridhall.plan.result import Plan, Summary
from gridhall.plan.scenarios import TAIL_TERM
from gridhall.study.campus_studies import may_split
from gridhall.wording import counted

ROUNDING = 1e-7  # the share by which a bound may pass the cost


def bound_is_broken(summary: Summary) -> bool:
    return (summary.pv_bound_usd or 0) > (summary.pv_cost_usd or 0) * (1 + ROUNDING)


def is_proven(summary: Summary) -> bool:
    return summary.status == "optimal" and summary.check.passed and not bound_is_broken(summary)


def headline(plan: Plan) -> str:
    sites = candidates.chosen_sites(plan)
    if not plan.summary.check.passed:
        return f"Rejected plan for {joined(sites)}"
    by_verb: dict[str, list[str]] = {}
    for site in sites:
        tenures = set(_tenures(plan, site))
        verb = "build" if "new" in tenures else "lease and fit out" if "leased" in tenures else "fit out"
        verb = "lease colocation" if "colocation" in tenures else verb
        by_verb.setdefault(verb, []).append(site)
    line = "; ".join(f"{verb} at {joined(names)}" for verb, names in by_verb.items())
    return line[0].upper() + line[1:]


def _tenures(plan: Plan, site: str) -> list[str]:
    """Whether each of the site's halls in the plan is new, leased, existing or colocation."""
    rows = plan.tables["halls"]
    rows = rows[(rows.site == site) & (rows.kind != "core-room")]
    listed = {hall.name: tenure(hall) for hall in plan.study.site(site).halls}
    return ["new" if row.kind != "listed" else listed.get(row.hall, "existing") for row in rows.itertuples()]


def five_lines(plan: Plan, with_covers: bool = True) -> dict[str, str]:
    return {
        "What": _what(plan),
        "Cost": _cost(plan),
        "Why here": _why(plan),
        "Risk": _risk(plan),
        "Proof": _proof(plan, with_covers),
    }


def _what(plan: Plan) -> str:
    campuses = plan.summary.campuses
    gpus = sum(campus.gpus for campus in campuses)
    tenures = Counter(tenure for campus in campuses for tenure in _tenures(plan, campus.site))
    halls = joined([counted(count, f"{tenure} hall") for tenure, count in tenures.items()])
    if campuses[1:]:
        where = f"({joined([f'{campus.gpus:,} at {campus.site}' for campus in campuses])}) in"
    else:
        where = f"in {rack_counts(plan)} and"
    peak = megawatts(sum(campus.peak_mw for campus in campuses))
    ready = month_name(max(campus.ready for campus in campuses))
    line = f"{gpus:,} GPUs {where} {halls}, drawing {peak} at peak, all live in {ready}. {which_gpus(plan)}"
    line = line if campuses[1:] else f"{line} {racks_by_step(plan)}".rstrip()
    return f"In the likeliest scenario, {line}" if plan.summary.doubt else line


def _cost(plan: Plan) -> str:
    summary, years = plan.summary, counted(plan.study.economics.operating_years, "year")
    weighed = ", weighed over the scenarios" if summary.doubt else ""
    line = f"{dollars(summary.pv_cost_usd or 0)} at present value over {years} of operation{weighed}."
    if tail_usd := summary.pv_terms_usd.get(TAIL_TERM):
        line += f" Of that, {dollars(tail_usd)} is a weight on the worst outcomes, which nobody pays."
    line += f" The capital is {dollars(summary.capex_usd or 0)} in cash{', in the likeliest' if summary.doubt else ''}."
    if lease_usd := summary.pv_terms_usd.get("lease"):
        line += f" Leases of halls are {dollars(lease_usd)} of the present value."
    if rent_usd := summary.pv_terms_usd.get("rent"):
        line += f" The present value includes {dollars(rent_usd)} of rent for GPUs that are not live on time."
    return line


def _why(plan: Plan) -> str:
    rows, chosen = candidates.ranking(plan), candidates.chosen_sites(plan)
    others = rows[~rows.site.isin(chosen)]
    if len(rows) == 1:
        return "The study lists no other site."
    judged = counted(int((rows.status != "incomplete").sum()), "site")
    within = " within the study's pins and forbids" if plan.study.pins or plan.study.forbids else ""
    if not is_proven(plan.summary):
        said = [f"It is the best plan found among {judged}; a cheaper one may exist."]
    elif _is_sampled(plan):
        said = [f"It is the cheapest plan over {judged}{within}, among those that the notes below name."]
    else:
        over = ", weighed over the scenarios" if plan.summary.doubt else ""
        said = [f"It is the cheapest plan that {judged} can offer{within}{over}."]
    priced = (rows if chosen[1:] else others).dropna(subset="pv_cost_usd")
    if len(priced):
        best = priced.iloc[0]
        more_usd = float(best.pv_cost_usd) - (plan.summary.pv_cost_usd or 0)
        role = "best single site" if chosen[1:] else "runner-up"
        tie = abs(more_usd) <= (plan.summary.pv_cost_usd or 0) - (plan.summary.pv_bound_usd or 0) + 0.5
        found = "" if best.status == "optimal" else " in the best plan found for it"
        if tie and is_proven(plan.summary):
            found += ", which is too little to tell them apart"
        elif more_usd < 0 and best.status == "optimal" and is_proven(plan.summary) and (bar := _bar(plan, best.site)):
            found += f", but {bar} it out"
        said.append(
            f"The {role}, {best.site}, costs {dollars(abs(more_usd))} {'less' if more_usd < -0.5 else 'more'}{found}."
        )
    if failing := int((rows.status == "infeasible").sum()):
        said.append(f"{counted(failing, 'site')} cannot meet the study{' alone' * (plan.study.campuses.most > 1)}.")
    if blank := int((others.status == "incomplete").sum()):
        said.append(f"{counted(blank, 'site')} could not be judged for lack of data.")
    return " ".join(said)


def _is_sampled(plan: Plan) -> bool:
    """Whether the proof ranges over only some shares, or a shortlist of sites."""
    study = plan.study
    is_narrow = study.campuses.most > 1 or (may_split(study) and len(study.sites) > study.campuses.shortlist)
    return is_narrow and plan.summary.edition < BOUND_COVERS_EVERY_SPLIT


def _bar(plan: Plan, site: str) -> str:
    """What keeps a site of the ranking from taking the whole demand."""
    total_gpus = plan.study.demand[-1].total_gpus
    if plan.study.campuses.most_gpus(total_gpus) < total_gpus:
        return "campuses.largest_share rules"
    return "the pins rule" if any(pin.site != site for pin in plan.study.pins) else ""


def _risk(plan: Plan) -> str:
    said = candidates.delay_notes(plan)[:2]
    costs_usd = plan.tables.get("scenarios", pd.DataFrame({"pv_cost_usd": []})).pv_cost_usd.dropna()
    if len(costs_usd) > 1:
        least, most = dollars(costs_usd.min()), dollars(costs_usd.max())
        spread = f"stays at {least}" if least == most else f"runs from {least} to {most}"
        said.append(f"Over {len(costs_usd)} scenarios the cost {spread}.")
    if (outcome := plan.summary.doubt) and outcome.get("promised_site") not in (None, plan.campus.site):
        rival = f"{outcome['promised_site']} wins if promises hold, but"
        if saves_usd := outcome.get("saves_usd"):
            said.append(f"{rival} costs {dollars(saves_usd)} more over the scenarios.")
        elif failures := outcome.get("promised_fails_in"):
            said.append(f"{rival} fails in {counted(len(failures), 'scenario')}.")
    soft = sum(bar.share for bar in money.capital_bars(plan, "mark") if bar.name in UNQUOTED_MARKS)
    share = f"{soft:.0%}" if 0.01 <= soft <= 0.99 else percent(soft) if soft else "None"
    return " ".join([*said, f"{share} of the capital rests on prices that are estimated or assumed."])


def _proof(plan: Plan, with_covers: bool) -> str:
    summary = plan.summary
    if not summary.check.passed:
        return f"None. The plan FAILED its check, with {counted(len(summary.check.faults), 'fault')}."
    checked = f"The plan passed a check of {len(summary.check.rules)} rules that does not use the solver."
    if bound_is_broken(summary) or not summary.pv_bound_usd:
        return f"Not proven: {'the bound does not hold' if summary.pv_bound_usd else 'no bound was found'}. {checked}"
    room = dollars(max((summary.pv_cost_usd or 0) - summary.pv_bound_usd, 1), math.ceil)
    within = f"{number(max(1, math.ceil((summary.gap or 0) * 1e6)) / 1e4, 7)}%"
    if is_proven(summary) and _is_sampled(plan):
        tried = f"no plan that the search covers saves more than {room}, though one outside it may"
        return f"Optimal within {within}: {tried}. {checked}"
    checked = f"{covers(summary) * with_covers} {checked}".lstrip()
    if is_proven(summary):
        return f"Optimal within {within}: no plan in the model saves more than {room}. {checked}"
    return f"NOT proven optimal: the gap is {within}, so a plan may save up to {room}. {checked}"
