"""HiGHS, CBC and CP-SAT on one `Matrix`. Each gets one thread, and is timed from when it holds the model."""

import math
import os
import re
import resource
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import highspy
import numpy as np
from scipy import optimize

from gridhall.model.state import USD_PER_UNIT
from gridhall.search.highs import SETTINGS
from tests.benchmarks.alternatives.answers import Answer, CpuWatch
from tests.benchmarks.alternatives.integers import in_integers

GRACE_S = 3  # for a solver that is told to stop to hand over what it has


def highs(matrix, limit_s, gap, presolve=False):
    """Without presolve, as in `--method whole`, unless asked."""
    solver = _loaded(matrix)
    for name, value in {**SETTINGS, "mip_rel_gap": gap, "presolve": "on" if presolve else "off"}.items():
        solver.setOptionValue(name, value)
    watch, seen = CpuWatch(limit_s), {"cost": math.inf, "bound": 0}

    def note(event):
        seen.update(cost=event.data_out.mip_primal_bound, bound=event.data_out.mip_dual_bound)

    def stop_if_due(event):
        note(event)
        event.interrupt(not watch.left_s)

    solver.cbMipImprovingSolution.subscribe(note)
    solver.cbMipInterrupt.subscribe(stop_if_due)
    if _finishes(solver.run, watch, limit_s):
        if solver.getModelStatus() not in (highspy.HighsModelStatus.kOptimal, highspy.HighsModelStatus.kInterrupt):
            raise RuntimeError(f"HiGHS ended with {solver.getModelStatus()}")
        seen.update(cost=solver.getInfo().objective_function_value, bound=solver.getInfo().mip_dual_bound)
    return _answer(watch.spent_s, **seen)


def cbc(matrix, limit_s, gap):
    """Interrupted from outside, because with `-sec` it stops well before its time is up."""
    with tempfile.TemporaryDirectory() as folder:
        path, log_path = str(Path(folder, "model.mps")), Path(folder, "log")
        _loaded(matrix).writeModel(path)
        began_s = _children_s()
        subprocess.run(["cbc", path, "-quit"], capture_output=True, check=True)
        reading_s = _children_s() - began_s
        with log_path.open("w") as output:
            process = subprocess.Popen(["cbc", path, "-ratio", str(gap), "-solve", "-quit"], stdout=output)
            for due_s, stop in ((limit_s, signal.SIGINT), (limit_s + GRACE_S, signal.SIGKILL)):
                while process.poll() is None and _spent_s(process) < reading_s + due_s:
                    time.sleep(0.02)
                process.send_signal(stop)
            process.wait()
        log = log_path.read_text()
    cpu_s = max(0, _children_s() - began_s - 2 * reading_s)
    if "Result - Optimal" not in log and cpu_s < 0.9 * limit_s:
        raise RuntimeError(f"CBC ended early:\n{log[-1000:]}")
    # It prints a bound to three decimals, so one that it has proven is worked out from the gap.
    cost = _figure(log, r"Objective value:\s+(\S+)", math.inf)
    if "Result - Optimal" in log:
        return _answer(cpu_s, cost, cost * (1 - gap))
    return _answer(cpu_s, cost, _figure(log, r"Lower bound:\s+(\S+)", 0) - 0.0005)


def cp_sat(matrix, limit_s, gap):
    """Its bound is that of a relaxation in integers. Its cost comes from the true rows, with its integers fixed."""
    from ortools.sat.python import cp_model

    relaxed, model, solver = in_integers(matrix), cp_model.CpModel(), cp_model.CpSolver()
    for least, most in zip(relaxed.least.tolist(), relaxed.most.tolist(), strict=True):
        model.proto.variables.add().domain.extend([least, most])
    starts, columns, factors = (
        part.tolist() for part in (relaxed.rows.indptr, relaxed.rows.indices, relaxed.rows.data)
    )
    for first, end, *sides in zip(starts, starts[1:], relaxed.low.tolist(), relaxed.high.tolist(), strict=False):
        row = model.proto.constraints.add().linear
        row.vars.extend(columns[first:end])
        row.coeffs.extend(factors[first:end])
        row.domain.extend(sides)
    objective, priced = model.proto.objective, np.flatnonzero(relaxed.costs)
    objective.vars.extend(priced.tolist())
    objective.coeffs.extend(relaxed.costs[priced].tolist())
    objective.scaling_factor, objective.offset = relaxed.cost_unit, relaxed.offset / relaxed.cost_unit
    solver.parameters.num_workers, solver.parameters.catch_sigint_signal = 1, False
    solver.parameters.relative_gap_limit = gap / 2  # leaves room for what the relaxation gives away
    watch, ended = CpuWatch(limit_s), []
    if not _finishes(lambda: ended.append(solver.solve(model)), watch, limit_s, solver.stop_search):
        return Answer(watch.spent_s)
    cpu_s = watch.spent_s
    if ended[0] == cp_model.UNKNOWN:
        return Answer(cpu_s)
    if ended[0] == cp_model.INFEASIBLE:  # every model here has a solution
        return Answer(cpu_s, not_run="scaled to integers, it was called infeasible")
    if ended[0] not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        raise RuntimeError(f"CP-SAT ended with {ended[0]}: {model.validate()}")
    values = np.array(list(solver.response_proto.solution), float)
    return _answer(cpu_s, _true_cost(matrix, values), solver.best_objective_bound)


def _true_cost(matrix, values):
    fixed, free = np.where(matrix.is_whole, values, 0), ~matrix.is_whole
    taken = matrix.rows @ fixed
    found = optimize.milp(
        matrix.costs[free],
        constraints=(matrix.rows[:, free], matrix.low - taken, matrix.high - taken),
        bounds=(matrix.least[free], matrix.most[free]),
    )
    return matrix.offset + matrix.costs @ fixed + found.fun if found.success else math.inf


def _loaded(matrix):
    solver, problem, columns = highspy.Highs(), highspy.HighsLp(), matrix.rows.tocsc()
    solver.setOptionValue("output_flag", False)
    problem.num_row_, problem.num_col_ = columns.shape
    problem.col_cost_, problem.offset_ = matrix.costs, matrix.offset
    problem.col_lower_, problem.col_upper_ = matrix.least, matrix.most
    problem.row_lower_, problem.row_upper_ = matrix.low, matrix.high
    problem.a_matrix_.start_, problem.a_matrix_.index_ = columns.indptr, columns.indices
    problem.a_matrix_.value_ = columns.data
    problem.integrality_ = [highspy.HighsVarType(int(whole)) for whole in matrix.is_whole]
    if solver.passModel(problem) == highspy.HighsStatus.kError:
        raise RuntimeError("HiGHS refused the model")
    return solver


def _finishes(run, watch, limit_s, interrupt=lambda: None):
    """A solver that overruns is left behind in its thread, and ends with its process."""
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive() and watch.spent_s < limit_s + GRACE_S:
        thread.join(0.05)
        if not watch.left_s:
            interrupt()
    return not thread.is_alive()


def _answer(cpu_s, cost, bound):
    return Answer(cpu_s, float(cost * USD_PER_UNIT), float(max(0, bound) * USD_PER_UNIT))


def _figure(log, pattern, otherwise):
    found = re.search(pattern, log)
    return float(found[1]) if found else otherwise


def _children_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _spent_s(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
