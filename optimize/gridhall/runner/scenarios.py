"""The plans of a study's scenarios as one, beside the plan that would be cheapest on the promised dates."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gridhall.assembly.money import with_cost
from gridhall.assembly.scenarios import feed_order_table, scenario_table
from gridhall.design.scenarios import Odds
from gridhall.exports.sentences.summary import spoken_dollars
from gridhall.plan.result import Plan, ScenarioFigures, Summary
from gridhall.plan.scenarios import TAIL_TERM
from gridhall.plan.tables import as_written
from gridhall.search.schedules import Promised, plan_as_promised, with_cheapest_schedules
from gridhall.search.state import ROUNDING, Search, Solution
from gridhall.study.months import month_text
from gridhall.study.scenario_studies import final_gpus, likeliest_first
from gridhall.study.schema import Study
from gridhall.wording import counted, listed, quoted

UNFINISHED = "Time ran out before each scenario's schedule was shown to be its cheapest."


class Settled(NamedTuple):
    best: Solution
    is_finished: bool
    promised: Promised | None
    promised_usd: list[float]  # by scenario; empty where the promised dates have no plan


def settled_scenarios(search: Search, best: Solution) -> Settled:
    (best, is_finished), odds = with_cheapest_schedules(search, best), search.scenarios.odds
    promised = plan_as_promised(search)
    promised_usd = [one.cost_usd if one else math.inf for one in promised.scenarios] if promised else []
    if promised and promised_usd and odds.objective(promised_usd) < best.cost_usd * (1 - ROUNDING):
        best = Solution.of_campus([one for one in promised.scenarios if one], odds)  # cheaper, within the gap
    return Settled(best, is_finished, promised, promised_usd)


def joined_scenarios(search: Search, settled: Settled, about: Summary, plans: Sequence[Plan]) -> Plan:
    """Its tables are those of the likeliest."""
    study, odds, likeliest = search.study, search.scenarios.odds, plans[0].summary
    figures = _figures(study, odds, plans, settled.promised, settled.promised_usd)
    own = {
        "scenarios": scenario_table(study, plans, settled.promised_usd or [math.inf] * len(plans)),
        "feed_orders": feed_order_table(study, settled.best.scenarios),
    }
    plan = Plan(about, study, {**plans[0].tables, **as_written(own)}, tuple(plans))
    notes = (
        *likeliest.notes,
        *_notes(study, plans, figures, settled.promised),
        *[UNFINISHED] * (not settled.is_finished),
    )
    return with_cost(plan, _terms_usd(plans, odds), search.bound_usd).amended(
        capex_usd=likeliest.capex_usd,
        campuses=likeliest.campuses,
        doubt=figures,
        notes=notes,
        warnings=likeliest.warnings,
    )


def _costs_usd(plans: Sequence[Plan]) -> list[float]:
    return [sum(plan.summary.pv_terms_usd.values()) for plan in plans]


def _terms_usd(plans: Sequence[Plan], odds: Odds) -> dict[str, float]:
    costs_usd, terms = _costs_usd(plans), plans[0].summary.pv_terms_usd
    expected = {term: odds.expected([plan.summary.pv_terms_usd[term] for plan in plans]) for term in terms}
    return expected | {TAIL_TERM: odds.tail_weight * max(0.0, odds.tail(costs_usd) - odds.expected(costs_usd))}


def _figures(
    study: Study, odds: Odds, plans: Sequence[Plan], promised: Promised | None, promised_usd: list[float]
) -> ScenarioFigures:
    costs_usd, scenarios = _costs_usd(plans), likeliest_first(study)
    objective_usd = odds.objective(promised_usd) if promised_usd and math.inf not in promised_usd else None
    saves_usd = None if objective_usd is None else objective_usd - odds.objective(costs_usd)
    if saves_usd is not None and saves_usd < ROUNDING * max(costs_usd):
        saves_usd = 0.0
    return {
        "likeliest": scenarios[0].name,
        "expected_cost_usd": odds.expected(costs_usd),
        "tail_cost_usd": odds.tail(costs_usd),
        "tail_share": odds.tail_share,
        "tail_weight": odds.tail_weight,
        "promised_site": promised.plan.option.site.name if promised and promised.plan else None,
        "promised_cost_usd": objective_usd,
        "promised_fails_in": [one.name for one, usd in zip(scenarios, promised_usd, strict=False) if usd == math.inf],
        "saves_usd": saves_usd,
    }


def _notes(study: Study, plans: Sequence[Plan], figures: ScenarioFigures, promised: Promised | None) -> Iterator[str]:
    scenarios, costs_usd = likeliest_first(study), _costs_usd(plans)
    meaning = "The cost is the expected cost"
    if figures["tail_weight"]:
        meaning = (
            f"The cost weighs the mean of the worst {100 * figures['tail_share']:g}%, "
            f"{spoken_dollars(figures['tail_cost_usd'])}, at {100 * figures['tail_weight']:g}% "
            f"against the expected {spoken_dollars(figures['expected_cost_usd'])}"
        )
    least, most = spoken_dollars(min(costs_usd)), spoken_dollars(max(costs_usd))
    spread = f", which run from {least} to {most}" if least != most else f", each at {least}" * (len(plans) > 1)
    yield (
        f"{meaning} of {counted(len(plans), 'scenario')}{spread}. "
        f"Dates and tables are those of the likeliest, {quoted(figures['likeliest'])}."
    )
    largest = max(final_gpus(study, scenario) for scenario in scenarios)
    if (gpus := final_gpus(study, scenarios[0])) < largest:
        yield (
            f"The layout is for the largest demand, {largest:,} GPUs. The likeliest scenario needs {gpus:,}, "
            f"so its tables put the rest in the last month, {month_text(study.end_month - 1)}."
        )
    yield _against_promised(figures, promised)


def _against_promised(figures: ScenarioFigures, promised: Promised | None) -> str:
    if promised is None:
        return "Time ran out before a plan for the promised dates was priced."
    if promised.plan is None:
        return "No plan meets the study's own demand on the promised dates, so there is none to compare with."
    other = f"The plan for the promised dates, at {figures['promised_site']},"
    if fails := figures["promised_fails_in"]:
        where = f"scenario{'s' * (len(fails) > 1)} {listed(map(quoted, fails), most=5)}"
        return f"{other} cannot meet the demand in time in {where}, so no saving can be put on avoiding it."
    if not (figures["saves_usd"] and figures["promised_cost_usd"]):
        return f"{other} does as well: allowing for the scenarios saves nothing."
    return (
        f"{other} would cost {spoken_dollars(figures['promised_cost_usd'])} by the same measure: "
        f"this plan saves {spoken_dollars(figures['saves_usd'])}."
    )
