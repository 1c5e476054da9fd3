"""Runs every check on a plan."""

from collections.abc import Hashable
from functools import partial
from types import ModuleType
from typing import Any

from gridhall.caches import cached, caching
from gridhall.checks import clusters, dates, renewal, summary, tables
from gridhall.checks.as_built import as_built
from gridhall.checks.cooling import heat as cooling
from gridhall.checks.fabric import cables, storage, trays
from gridhall.checks.fabric import plan as fabric
from gridhall.checks.faults import UNJUDGED, unjudged
from gridhall.checks.joint import campuses, scenarios
from gridhall.checks.judged import JudgedPlan
from gridhall.checks.layout import access, equipment, floor, land, leases, pins
from gridhall.checks.money import bill, cost
from gridhall.checks.power import maintenance, protection, supply, swing, switching
from gridhall.checks.power import tree as power_tree
from gridhall.checks.site import blocks, machines, roads, works
from gridhall.cores import side_by_side
from gridhall.plan.result import CheckReport, Fault, Plan

# Causes come before their effects: one moved rack also spoils cables, the bill and the totals.
CHECKS = (
    *(
        clusters,
        equipment,
        floor,
        leases,
        access,
        land,
        blocks,
        machines,
        roads,
        works,
        pins,
        dates,
        supply,
        cables,
        fabric,
        power_tree,
        protection,
        switching,
        cooling,
        maintenance,
        swing,
        storage,
        renewal,
    ),
    *(trays, bill, cost, summary),
)
LANDLORDS = (blocks, machines, roads, works, power_tree, protection, switching, maintenance)  # not judged in a colo
# These are shown a plan without its prices.
AS_BUILT = (
    *(equipment, floor, access, land, blocks, machines, roads, cables, fabric, trays),
    *(power_tree, protection, switching, maintenance, storage),
)
RULES = (*(rule for module in (tables, *CHECKS) for rule in module.RULES), UNJUDGED)


@caching()
def check_plan(plan: Plan) -> CheckReport:
    """Passes only if every rule was judged and none failed, on each campus and in each scenario."""
    if plan.study.scenarios:
        return scenarios.judge(plan, _check_one)
    return campuses.judge(plan, _check_one) if plan.summary.split else _check_one(plan)


def _check_one(plan: Plan) -> CheckReport:
    """Files that are out of form are judged no further."""
    plan = JudgedPlan.of(plan)
    if not (form := _judged(tables, plan)).passed:
        return form
    modules = [module for module in CHECKS if not (module in LANDLORDS and plan.site.is_colo)]
    built = as_built(plan)
    known = _reports(built.key)  # runs and scenarios that build the same are judged for that once
    own = [module for module in modules if module not in known]
    found = side_by_side([partial(_judged, module, built.plan if module in AS_BUILT else plan) for module in own])
    by_module = known | dict(zip(own, found, strict=True))
    known |= {module: report for module, report in by_module.items() if module in AS_BUILT and report.passed}
    reports = [form, *(by_module[module] for module in modules)]
    return CheckReport(
        passed=all(report.passed for report in reports),
        rules=tuple(rule for report in reports for rule in report.rules),
        faults=tuple(fault for report in reports for fault in report.faults),
        measured={key: value for report in reports for key, value in report.measured.items()},
    )


@cached(4)
def _reports(built: Hashable) -> dict[ModuleType, CheckReport]:
    return {}


def _judged(module: ModuleType, plan: Plan) -> CheckReport:
    faults: list[Fault] = []
    measured: dict[str, Any] = {}
    try:
        if module is fabric:
            found, measured["fabric"] = fabric.judge(plan)
            faults += found
        else:
            faults.extend(module.faults(plan))
    except Exception as error:
        return CheckReport(passed=False, faults=(*faults, unjudged(", ".join(module.RULES), error)))
    return CheckReport(passed=not faults, rules=module.RULES, faults=tuple(faults), measured=measured)
