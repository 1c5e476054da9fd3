"""The one module that calls HiGHS. It passes the matrix itself, because Pyomo's interfaces hide HiGHS's refusals."""

import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np
import pyomo.core as pyo
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.repn.plugins.standard_form import LinearStandardFormCompiler, StandardFormFormat

from gridhall.errors import InputError
from gridhall.search.watch import THREAD_NAME, Watch

SETTINGS = {"threads": 1, "random_seed": 0, "mip_feasibility_tolerance": 1e-7, "mip_abs_gap": 1e-9}
NO_PRESOLVE = {"presolve": "off"}
# For one campus, and for siting: small models, in which plain branching beats heuristics, restarts and presolve.
BRANCHING = NO_PRESOLVE | {
    **{f"mip_heuristic_run_{name}": False for name in ("rins", "rens", "root_reduced_cost", "feasibility_jump")},
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_pscost_minreliable": 0,
}
RELAXED = NO_PRESOLVE | {"solve_relaxation": True}  # for a bound alone: its values need not be whole
GRACE_S = 0.5
LARGEST = 1e14  # from 1e15 on, HiGHS refuses a row
Status = highspy.HighsModelStatus


@dataclass(frozen=True)
class Outcome:
    """With a finite `cost`, the model's variables hold that solution."""

    cost: float
    bound: float  # infinite only with a proof that there is no solution


def version() -> str:
    return str(highspy.Highs().version())


def minimise(
    model: pyo.ConcreteModel,
    watch: Watch,
    gap: float,
    enough: float = math.inf,
    tuning: Mapping[str, Any] | None = None,
) -> Outcome:
    """Solves to a relative gap, or until the bound reaches `enough`, or until the watch runs out.

    Neither Pyomo's compiler nor HiGHS can be relied on to stop in time, so they run in a thread that is left to wind
    down if they do not. It is no daemon: one that calls back while Python shuts down aborts the process.
    """
    watch.tick()
    cutoff = enough + 1e-12 * abs(enough)  # HiGHS drops each branch that cannot beat it
    run = _Run(watch, enough, {"mip_rel_gap": gap, "presolve": "on", "objective_bound": cutoff, **(tuning or {})})
    thread = threading.Thread(target=run.solve, args=(model,), name=THREAD_NAME)
    thread.start()
    try:
        while thread.is_alive() and watch.left_s:
            thread.join(0.05)
    finally:
        run.given_up = True
    thread.join(GRACE_S)
    if run.error:
        raise run.error
    (cost, values), bound = run.best, run.bound
    for variable, value in zip(run.columns, values, strict=False):
        variable.set_value(value, skip_validation=True)
    return Outcome(cost, min(bound, cost, cutoff))


def _problem(form: Any) -> highspy.HighsLp:
    matrix, costs, sides = form.A.tocsc(), form.c.toarray().ravel(), np.asarray(form.rhs, float)
    if not all((np.abs(numbers) < LARGEST).all() for numbers in (matrix.data, costs, sides)):
        raise InputError("a price or a size in the study is too large to solve reliably; check its figures and units")
    sense = np.array([row.bound_type for row in form.rows])
    problem = highspy.HighsLp()
    problem.num_row_, problem.num_col_ = matrix.shape
    problem.col_cost_, problem.offset_ = costs, float(form.c_offset[0])
    problem.col_lower_ = np.array([-math.inf if column.lb is None else column.lb for column in form.columns], float)
    problem.col_upper_ = np.array([math.inf if column.ub is None else column.ub for column in form.columns], float)
    problem.row_lower_, problem.row_upper_ = np.where(sense <= 0, sides, -np.inf), np.where(sense >= 0, sides, np.inf)
    problem.a_matrix_.start_, problem.a_matrix_.index_ = matrix.indptr, matrix.indices
    problem.a_matrix_.value_ = matrix.data
    kinds = highspy.HighsVarType
    problem.integrality_ = [kinds.kInteger if column.is_integer() else kinds.kContinuous for column in form.columns]
    return problem


class _Run:
    """`best` and `bound` are true at every moment, so they can be read from a run that has not ended."""

    def __init__(self, watch: Watch, enough: float, options: Mapping[str, Any]) -> None:
        self._watch, self._enough, self._options = watch, enough, options
        self.best: tuple[float, list[float]] = math.inf, []
        self.bound = -math.inf
        self.columns: list[Any] = []
        self.error: Exception | None = None
        self.given_up = False

    def solve(self, model: pyo.ConcreteModel) -> None:
        try:
            form = LinearStandardFormCompiler().write(model, format=StandardFormFormat.MIXED_STANDARD_FORM)
            self.columns, problem = form.columns, _problem(form)
            if not self.columns:  # all is fixed, and the compiler has tested the rows
                self.best = float(form.c_offset[0]), []
                self.bound = self.best[0]
                return
            # Presolve has called feasible models infeasible before, so only a run without it is believed.
            tries = [self._options, {**self._options, **NO_PRESOLVE}][: 1 + (self._options["presolve"] == "on")]
            if all(self._finds_infeasible(problem, options) for options in tries):
                self.bound = math.inf
        except InfeasibleConstraintException:
            self.bound = math.inf
        except Exception as error:
            self.error = error

    def _finds_infeasible(self, problem: highspy.HighsLp, own_options: Mapping[str, Any]) -> bool:
        if self.given_up:
            return False
        highs, refusal = highspy.Highs(), highspy.HighsStatus.kError
        options = {"output_flag": False, **SETTINGS, **own_options, "time_limit": self._watch.left_s}
        refused = [name for name, value in options.items() if highs.setOptionValue(name, value) == refusal]
        if refused or highs.passModel(problem) == refusal or highs.getNumRow() != problem.num_row_:
            raise RuntimeError(f"HiGHS refused {refused or 'the model'}")
        highs.cbMipImprovingSolution.subscribe(self._keep)
        highs.cbMipInterrupt.subscribe(self._stop_if_due)
        highs.run()
        status, info = highs.getModelStatus(), highs.getInfo()
        if status in (
            Status.kInfeasible,
            Status.kUnboundedOrInfeasible,
            Status.kObjectiveBound,
        ):  # no cost is unbounded below
            self.best, self.bound = (math.inf, []), -math.inf
            return True
        if status not in (Status.kOptimal, Status.kTimeLimit, Status.kInterrupt):
            raise RuntimeError(f"HiGHS ended with: {highs.modelStatusToString(status)}")
        found = info.primal_solution_status == highspy.kSolutionStatusFeasible
        self.best = (info.objective_function_value, list(highs.getSolution().col_value)) if found else (math.inf, [])
        if any(column.is_integer() for column in self.columns) and not options.get("solve_relaxation"):
            self._note_bound(info.mip_dual_bound)
        elif status == Status.kOptimal:  # HiGHS leaves that bound at zero for a linear programme
            self.bound = self.best[0]
        return False

    def _keep(self, event: Any) -> None:
        self.best = event.data_out.objective_function_value, list(event.data_out.mip_solution)

    def _stop_if_due(self, event: Any) -> None:
        self._note_bound(event.data_out.mip_dual_bound)
        if self.given_up or not self._watch.left_s or self._enough <= self.bound:
            event.interrupt()

    def _note_bound(self, bound: float) -> None:
        """It never stands in for a proof that there is no solution."""
        self.bound = bound if bound < LARGEST or self.best[0] < math.inf else -math.inf
