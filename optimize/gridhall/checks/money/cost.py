"""The cost added up again, month by month and term by term, and the bound held against it."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import TOLERANCE_SHARE, TOLERANCE_USD, differs, figure, first_faults, total_faults
from gridhall.checks.money.assets import idle_orders_usd, owning_usd
from gridhall.checks.money.cash import cash_columns, order_faults
from gridhall.checks.money.lines import line_costs_usd
from gridhall.checks.money.running import dated_terms_usd, running_usd
from gridhall.checks.operation import Operation
from gridhall.checks.rows import numbers
from gridhall.engineering.money.terms import monthly_cash_terms
from gridhall.plan.result import Fault, Plan

RULES = ("cost", "bound")


class CostLedger:
    """Dollars by month, from `start` on."""

    def __init__(self, run: Operation) -> None:
        self.run, self.calendar = run, Calendar(run.plan, run.plan.study.start)
        before = np.zeros(len(self.calendar.months) - len(run.months))
        self.terms_usd = {term: np.append(before, usd) for term, usd in (owning_usd(run) | running_usd(run)).items()}
        self.terms_usd["terms"][: len(before)] = dated_terms_usd(run.plan, self.calendar.numbers[: len(before)])
        self.terms_usd["idle"] = idle_orders_usd(self.calendar)
        self.pv_terms_usd = {term: float(usd @ self.calendar.discount) for term, usd in self.terms_usd.items()}
        self.pv_usd = sum(self.pv_terms_usd.values())


def faults(plan: Plan) -> Iterator[Fault]:
    ledger = CostLedger(Operation(plan))
    true_usd = {"pv_cost_usd": ledger.pv_usd, "capex_usd": np.sum(line_costs_usd(plan))}
    totals = total_faults(plan.summary, true_usd, ledger.pv_terms_usd, "the tables")
    yield from first_faults(
        "cost", chain(totals, _ahead_faults(ledger.run), _cashflow_faults(plan, ledger), order_faults(plan))
    )
    yield from first_faults("bound", bound_faults(plan))


def _ahead_faults(run: Operation) -> Iterator[str]:
    bom = run.plan.tables["bom"].query("asset == 'cabling'")
    bought_usd = run.total(bom["live"], bom["quantity"] * bom["unit_usd"])
    to_come_usd = bought_usd[-1] * (1 + TOLERANCE_SHARE) - bought_usd
    for at, month in run.onsets(run.scheduled("cabling_ahead_usd") > to_come_usd + TOLERANCE_USD):
        yield f"schedule.csv has more cabling_ahead_usd in {month} than the ${to_come_usd[at]:,.0f} still to buy"


def _cashflow_faults(plan: Plan, ledger: CostLedger) -> Iterator[str]:
    calendar, cashflow, terms_usd = ledger.calendar, plan.tables["cashflow"].sort_values("month"), ledger.terms_usd
    charge_usd = np.sum(list(terms_usd.values()), axis=0)
    true = cash_columns(calendar) | {
        "opex_usd": np.sum([terms_usd[term] for term in monthly_cash_terms()], axis=0),
        "charge_usd": charge_usd,
        "discount_factor": calendar.discount,
        "pv_usd": charge_usd * calendar.discount,
    }
    is_due = (true.get("committed_usd", 0) != 0) | (charge_usd != 0) | (calendar.numbers >= plan.study.first_month)
    months = calendar.months[(first := is_due.argmax()) :]
    if cashflow["month"].tolist() != months.tolist():
        yield f"cashflow.csv must have one row for each month from {months[0]} to {months[-1]}"
        return
    # A plan has no column for a term that came after it, and costs it nothing.
    true |= {f"{term}_usd": usd for term, usd in terms_usd.items() if term in plan.summary.pv_terms_usd or usd.any()}
    for column, values in true.items():
        if column not in cashflow:
            yield f"cashflow.csv has no column {column!r}"
            continue
        stated = np.append(values[:first], numbers(cashflow, column))
        margin = TOLERANCE_SHARE * np.abs(charge_usd).max() + TOLERANCE_USD if column.endswith("_usd") else 0
        for at, month in calendar.onsets(differs(stated, values, margin, TOLERANCE_SHARE))[:1]:
            yield f"cashflow.csv has {column} = {figure(stated[at])} in {month}; the tables give {figure(values[at])}"


def bound_faults(plan: Plan) -> Iterator[str]:
    summary = plan.summary
    cost_usd, bound_usd, asked = summary.pv_cost_usd, summary.pv_bound_usd, summary.solver.get("gap")
    if summary.status not in ("optimal", "feasible"):
        yield f"plan.json has status = {summary.status!r}, and holds a plan"
    if cost_usd is None or bound_usd is None or summary.gap is None:
        yield "plan.json must give pv_cost_usd, pv_bound_usd and gap"
        return
    gap = (cost_usd - bound_usd) / cost_usd if cost_usd else 0
    if not bound_usd <= cost_usd * (1 + TOLERANCE_SHARE):
        yield f"pv_bound_usd is {bound_usd:,.0f}, above the cost of this very plan, {cost_usd:,.0f}"
    if differs(summary.gap, gap, TOLERANCE_SHARE):
        yield f"plan.json has gap = {summary.gap:.3g}; its cost and bound give {gap:.3g}"
    if summary.status == "optimal" and not (isinstance(asked, int | float) and gap <= asked + TOLERANCE_SHARE):
        yield f"plan.json says optimal at a gap of {gap:.3g}; solver.gap is {asked}"
