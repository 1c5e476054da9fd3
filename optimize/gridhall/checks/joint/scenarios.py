"""A plan with scenarios: every scenario checked, one first stage in all, and the objective added up again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np

from gridhall.checks.faults import disagreements, first_faults, joined, total_faults
from gridhall.checks.joint.first_stage import feed_order_faults, first_stage_faults
from gridhall.checks.money.cost import bound_faults
from gridhall.cores import side_by_side
from gridhall.plan.columns import TABLES
from gridhall.plan.result import CheckReport, Fault, Plan
from gridhall.plan.scenarios import SCENARIO_COLUMNS, TAIL_TERM
from gridhall.study.scenario_studies import final_gpus, likeliest_first, scenario_study
from gridhall.study.schema import Study
from gridhall.wording import quoted

RULES = ("scenarios", "first-stage", "feed-orders", "objective")


def judge(plan: Plan, check_one: Callable[[Plan], CheckReport]) -> CheckReport:
    scenarios = likeliest_first(plan.study)
    if form := list(_form_faults(plan)):
        return CheckReport(passed=False, rules=("scenarios",), faults=tuple(first_faults("scenarios", form)))
    # The likeliest is judged on the plan's own tables and campus, and each against what the study says of it.
    shown = plan.scenarios[0].summary.model_copy(update={"campuses": plan.summary.campuses})
    first = Plan(shown, plan.study, {name: table for name, table in plan.tables.items() if name in TABLES})
    plans = {
        scenario.name: replace(one, study=scenario_study(plan.study, scenario))
        for scenario, one in zip(scenarios, (first, *plan.scenarios[1:]), strict=True)
    }
    reports = dict(zip(plans, side_by_side([partial(check_one, one) for one in plans.values()]), strict=True))
    between = {
        "first-stage": first_stage_faults(plans),
        "feed-orders": feed_order_faults(plan, plans),
        "objective": _objective_faults(plan, list(plans.values())),
        "scenarios": _row_faults(plan, list(plans.values())),
        "bound": bound_faults(plan),
    }
    return joined(reports.values(), list(_named(reports)), RULES, between)


def _form_faults(plan: Plan) -> Iterator[str]:
    if len(plan.scenarios) != len(plan.study.scenarios):
        yield f"the study has {len(plan.study.scenarios)} scenarios, and the plan holds {len(plan.scenarios)}"
    if abs((whole := sum(scenario.probability for scenario in plan.study.scenarios)) - 1) > 1e-9:
        yield f"the study's probabilities add up to {whole:.9g}"
    if len({scenario.name for scenario in plan.study.scenarios}) < len(plan.study.scenarios):
        yield "two of the study's scenarios have one name"
    for name in sorted(SCENARIO_COLUMNS.keys() - plan.tables.keys()):
        yield f"the plan has no {name}.csv"


def _named(reports: dict[str, CheckReport]) -> Iterator[Fault]:
    """A fault that all scenarios share is told once."""
    always = set.intersection(*(set(report.faults) for report in reports.values()))
    yield from (fault for fault in next(iter(reports.values())).faults if fault in always)
    for name, report in reports.items():
        for fault in (fault for fault in report.faults if fault not in always):
            yield Fault(rule=fault.rule, message=f"in scenario {quoted(name)}: {fault.message}")


def _weighed_usd(study: Study, costs_usd: Sequence[float | None]) -> tuple[float, float, float]:
    """The expected cost, the tail's, and the objective. The tail is the least over all thresholds, which are costs."""
    chances, costs = np.array([one.probability for one in likeliest_first(study)]), np.array(costs_usd, float)
    expected_usd = float(chances @ costs)
    tail_usd = float((costs + np.maximum(0, costs - costs[:, None]) @ chances / study.risk.tail_share).min())
    return expected_usd, tail_usd, expected_usd + study.risk.tail_weight * (tail_usd - expected_usd)


def _objective_faults(plan: Plan, plans: Sequence[Plan]) -> Iterator[str]:
    study, summary, doubt, scenarios = plan.study, plan.summary, plan.summary.doubt or {}, likeliest_first(plan.study)
    expected_usd, tail_usd, objective_usd = _weighed_usd(study, [one.summary.pv_cost_usd for one in plans])
    rows = plan.tables["scenarios"]
    promised = dict(zip(rows["scenario"], rows["promised_pv_cost_usd"], strict=True))
    promised_usd = _weighed_usd(study, [promised.get(scenario.name) for scenario in scenarios])[2]
    true_usd = {
        "pv_cost_usd": objective_usd,
        "capex_usd": plans[0].summary.capex_usd,
        "doubt.expected_cost_usd": expected_usd,
        "doubt.tail_cost_usd": tail_usd,
        "doubt.promised_cost_usd": promised_usd,
        "doubt.saves_usd": promised_usd - objective_usd,
    }
    terms_usd = {TAIL_TERM: objective_usd - expected_usd}
    for scenario, one in zip(scenarios, plans, strict=True):
        for term, usd in one.summary.pv_terms_usd.items():
            terms_usd[term] = terms_usd.get(term, 0) + scenario.probability * usd
    yield from total_faults(summary, true_usd, terms_usd, "the scenarios")
    true = {"likeliest": scenarios[0].name, **dict(study.risk)}
    stated = SimpleNamespace(**{key: doubt.get(key) for key in true})
    yield from disagreements("plan.json, under doubt,", stated, true, "the study")


def _row_faults(plan: Plan, plans: Sequence[Plan]) -> Iterator[str]:
    rows, scenarios = plan.tables["scenarios"], likeliest_first(plan.study)
    if sorted(rows["scenario"]) != sorted(scenario.name for scenario in scenarios):
        yield "scenarios.csv must have one row for each of the study's scenarios"
        return
    stated = {row.scenario: row for row in rows.itertuples()}
    for scenario, one in zip(scenarios, plans, strict=True):
        schedule, gpus = one.tables["schedule"], final_gpus(plan.study, scenario)
        true = {
            "probability": scenario.probability,
            "pv_cost_usd": one.summary.pv_cost_usd,
            "demand_gpus": gpus,
            "ready": min(schedule.loc[schedule["live_gpus"] + 0.01 >= gpus, "start"], default="never"),
            "most_rented_gpus": schedule["rented_gpus"].max(),
            "pv_rent_usd": one.summary.pv_terms_usd.get("rent", 0),
            "generation_mw": one.campus.generation_mw,
        }
        yield from disagreements(f"{quoted(scenario.name)} in scenarios.csv", stated[scenario.name], true, "its plan")
