"""From a search to its checked plan: an ordinary plan for each campus in each scenario, and those joined."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import version

import pandas as pd

from gridhall.assembly.campus import campus_plan
from gridhall.assembly.split import joined_campuses
from gridhall.checks.joint.scenarios import judge
from gridhall.checks.verdict import check_plan
from gridhall.cores import second_core, side_by_side
from gridhall.model.decisions import Decisions
from gridhall.plan.editions import EDITION
from gridhall.plan.result import Plan, Summary
from gridhall.runner.scenarios import joined_scenarios, settled_scenarios
from gridhall.search import highs
from gridhall.search.infeasibility.sites import verdicts
from gridhall.search.run import bound_covers
from gridhall.search.state import Search


def plan_of(search: Search) -> Plan:
    best, summary = search.best, _summary(search)
    if best is None:
        return Plan(summary, search.study).noted(*search.notes)
    part, report = summary.model_copy(update={"ruled_out": ()}), search.watch.report
    if search.study.scenarios:
        report("scheduling each scenario")
        settled = settled_scenarios(search, best)
        report("drawing up and checking each scenario")
        # A scenario's plan claims no bound: it is not meant to be the cheapest for that scenario alone.
        plans = _scenario_plans(settled.best.scenarios, part)
        plan = joined_scenarios(search, settled, summary, plans)
        with second_core(False):
            return plan.amended(check=judge(plan, lambda checked: checked.summary.check))
    report("drawing up the plan")
    if best.split:
        plans = [campus_plan(one, part, usd) for (one,), usd in zip(best.grid, best.split.bounds_usd, strict=True)]
        plan = joined_campuses(Plan(summary, search.study), best.split, plans, search.bound_usd)
    else:
        plan = campus_plan(best.first, summary, search.bound_usd)
    report("checking the plan")
    return _checked(plan.noted(*search.notes))


def _scenario_plans(scenarios: Sequence[Decisions], part: Summary) -> list[Plan]:
    def drawn_up(decisions: Decisions) -> tuple[Summary, Mapping[str, pd.DataFrame]]:
        plan = _checked(campus_plan(decisions, part, 0))
        return plan.summary, plan.tables

    # Those that grow alike come together, and share most of the work.
    order = sorted(range(len(scenarios)), key=lambda number: scenarios[number].growth)
    parts = dict(zip(order, side_by_side([partial(drawn_up, scenarios[number]) for number in order]), strict=True))
    return [Plan(parts[number][0], one.option.study, parts[number][1]) for number, one in enumerate(scenarios)]


def _checked(plan: Plan) -> Plan:
    return plan.amended(check=check_plan(plan))


def _summary(search: Search) -> Summary:
    """As it stands where there is no plan."""
    study = search.study
    return Summary(
        edition=EDITION,
        name=study.name,
        status="infeasible" if search.bound_usd == math.inf else "stopped",
        pv_bound_usd=search.bound_usd if math.isfinite(search.bound_usd) else None,
        bound_covers=bound_covers(study),
        ruled_out=verdicts(search, thorough=search.best is None),
        warnings=study.warnings,
        defaults=study.defaults_used,
        solver={
            "method": search.method,
            "gap": search.gap,
            **dict.fromkeys(("options", "campus_solves", "floor_solves"), 0) | dict(search.counts),
            "versions": {"gridhall": version("gridhall"), "pyomo": version("pyomo"), "highs": highs.version()},
            **{key: highs.SETTINGS[key] for key in ("threads", "random_seed")},
        },
    )
