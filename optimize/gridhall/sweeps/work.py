"""What a worker does with one task. Only plain data comes in and goes out, so that it needs no shared disk."""

import tempfile
import threading
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from gridhall.analysis.ranking import site_costs
from gridhall.equipment.entry import Frozen
from gridhall.errors import InputError
from gridhall.exports.sentences.summary import fault_lines, refusal_lines
from gridhall.plan.result import Plan
from gridhall.runner.runner import Runner
from gridhall.search.state import Method
from gridhall.search.watch import solver_is_overrunning
from gridhall.study.schema import Study

JOIN = " + "  # between the names of several campuses
MOST_MESSAGE_CHARACTERS = 1000
_ONE_AT_A_TIME = threading.Lock()  # a Dask worker may have several threads, and two solves in one process can hang


class Flags(Frozen):
    """All beside the study that bears on a result."""

    version: str
    method: Method
    gap: float
    time_limit_s: float | None


class Task(NamedTuple):
    study_json: str
    flags: Flags
    keep: bool = False
    sites: tuple[str, ...] = ()  # given, the task is to price each of them alone


class TaskResult(NamedTuple):
    row: dict[str, Any]
    site_costs: dict[str, float | None] = {}
    files: dict[str, bytes] = {}
    unwritable: str = ""  # why the plan's folder could not be made


def failure(message: str, seconds: float = 0) -> TaskResult:
    return TaskResult({"status": "error", "seconds": seconds, "message": _short(message)})


def described(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"Gridhall failed: {type(error).__name__}: {error}"


def _short(message: str) -> str:
    text = " ".join(message.split())
    return text if len(text) <= MOST_MESSAGE_CHARACTERS else text[: MOST_MESSAGE_CHARACTERS - 3] + "..."


@cache
def _runner(gap: float, method: Method) -> Runner:
    """A worker keeps its runner from task to task."""
    return Runner(gap, method)


def perform(task: Task) -> TaskResult:
    with _ONE_AT_A_TIME:
        while solver_is_overrunning():  # past the time limit of the run before
            time.sleep(0.1)
        runner, began = _runner(task.flags.gap, task.flags.method), time.monotonic()
        try:
            study = Study.model_validate_json(task.study_json)
            with runner.running(None if task.sites else task.flags.time_limit_s):
                if task.sites:
                    return TaskResult({}, site_costs(runner, study, task.sites))
                return _solve(runner, study, task)
        except Exception as error:  # whatever it is, it must cost this row alone
            _runner.cache_clear()  # its caches may be half filled
            return failure(described(error), round(time.monotonic() - began, 3))


def _solve(runner: Runner, study: Study, task: Task) -> TaskResult:
    began = time.monotonic()
    plan = runner.solve(study)
    row = row_of(plan) | {"seconds": round(time.monotonic() - began, 3)}
    if not task.keep:
        return TaskResult(row)
    from gridhall.runner.files import write

    try:
        with tempfile.TemporaryDirectory(prefix="gridhall-") as scratch:
            write(plan, scratch)
            return TaskResult(row, files=files_in(Path(scratch)))
    except (OSError, InputError) as error:
        return TaskResult(row, unwritable=str(error).partition(". Give --out")[0])


def files_in(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def row_of(plan: Plan) -> dict[str, Any]:
    summary, campuses = plan.summary, plan.summary.campuses
    if not campuses:
        said = _short(" ".join(refusal_lines(summary)))
        return {"status": summary.status, "message": said, "pv_bound_usd": summary.pv_bound_usd}
    if not summary.check.passed:
        return failure(" ".join(fault_lines(summary.check))).row | {"check": "failed"}
    campuses = tuple(sorted(campuses, key=lambda campus: campus.site))  # so that the same sites make the same name
    return {
        "message": _short(" ".join(summary.notes)),
        "check": "passed",
        "site": JOIN.join(campus.site for campus in campuses),
        "ready": max(campus.ready for campus in campuses),
        "feeds": JOIN.join(", ".join(campus.feeds) for campus in campuses),
        **{name: getattr(summary, name) for name in ("status", "pv_cost_usd", "gap", "pv_bound_usd", "capex_usd")},
        **{name: sum(getattr(one, name) for one in campuses) for name in ("gpus", "halls", "it_mw", "peak_mw")},
        "redundancy": JOIN.join(campus.redundancy for campus in campuses),
        **{
            name: JOIN.join(", ".join(getattr(one, name) for one in campus.clusters or [campus]) for campus in campuses)
            for name in ("rack", "switch", "cooling")
        },
        **{name: getattr(campuses[0], name) for name in ("pue", "usd_per_gpu_hour") if len(campuses) == 1},
    }
