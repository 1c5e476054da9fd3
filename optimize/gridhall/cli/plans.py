"""`gridhall solve` and `compare`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import gridhall
from gridhall.cli.codes import CHECK_FAILED, INFEASIBLE, STOPPED
from gridhall.cli.terminal import fail, sigterm_as_ctrl_c, warn

StudyFile = Annotated[Path, typer.Argument(help="The study file.")]
Out = Annotated[Path, typer.Option(help="The plan folder to write.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the study.")]
TimeLimit = Annotated[float | None, typer.Option(help="Seconds to search; then the best plan so far is written.")]
Gap = Annotated[float, typer.Option(help="The share of the cost within which the plan must be proven.")]
Method = Annotated[Literal["staged", "whole"], typer.Option(help="whole builds one model, for small studies.")]
Earlier = Annotated[Path | None, typer.Option("--from", metavar="PLAN", help="Plan again, from this plan folder.")]
AsOf = Annotated[str | None, typer.Option(metavar="MONTH", help="Keep what that plan had ordered before this month.")]


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """A spinner with the time so far, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task, owner = bar.add_task("loading the solver"), os.getpid()
        yield lambda text: bar.update(task, description=text) if os.getpid() == owner else None  # not in a forked copy


def solve(
    study: StudyFile,
    out: Out = Path("plan"),
    overrides: Overrides = None,
    time_limit: TimeLimit = None,
    gap: Gap = 1e-5,
    method: Method = "staged",
    most_gpus: Annotated[
        bool, typer.Option("--most-gpus", help="Find the most GPUs that can be live by the last demand date.")
    ] = False,
    earlier: Earlier = None,
    as_of: AsOf = None,
) -> None:
    """Find the cheapest buildable plan, check it, and write its folder."""
    read = partial(_study, study, overrides, out, earlier, as_of)
    _plan(read, out, "solve", method=method, gap=gap, time_limit_s=time_limit, most_gpus=most_gpus)


def compare(
    study: StudyFile,
    out: Out = Path("plan"),
    overrides: Overrides = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="Prove the best N sites, and bound the rest.")] = None,
    tradeoffs: Annotated[
        bool, typer.Option("--tradeoffs", help="Also trade cost against the date when all is live, and against carbon.")
    ] = False,
    time_limit: TimeLimit = None,
    gap: Gap = 1e-5,
    method: Method = "staged",
    earlier: Earlier = None,
    as_of: AsOf = None,
) -> None:
    """Solve, rank every site by its own optimum, and find what would change the winner."""
    read = partial(_study, study, overrides, out, earlier, as_of)
    _plan(read, out, "compare", top=top, tradeoffs=tradeoffs, method=method, gap=gap, time_limit_s=time_limit)


def _study(
    path: Path, overrides: list[str] | None, out: Path, earlier: Path | None, as_of: str | None
) -> "gridhall.Study":
    if (earlier is None) != (as_of is None):
        raise gridhall.InputError("give both --from PLAN and --as-of MONTH, such as --from plan --as-of 2029-01")
    if earlier and earlier.resolve() == out.resolve():
        raise gridhall.InputError(f"the new plan would replace the earlier one in {out}; give another folder as --out")
    study = gridhall.load(path, overrides or ())
    return gridhall.replanned(study, gridhall.read(earlier), as_of) if earlier and as_of is not None else study


def _plan(read: Callable[[], "gridhall.Study"], out: Path, verb: str, **flags: object) -> None:
    try:
        from gridhall.exports.sentences.summary import fault_lines, refusal_lines, summary_lines
        from gridhall.plan.folder import REPORT, refuse_to_overwrite

        loaded = read()
        for warning in loaded.warnings:
            warn(warning)
        refuse_to_overwrite(out, loaded)
        with _progress() as report:
            plan: gridhall.Plan = getattr(gridhall, verb)(loaded, progress=report, **flags)
            report("writing the plan folder")
            with sigterm_as_ctrl_c():
                written = gridhall.write(plan, out, warn=warn)
    except KeyboardInterrupt:
        fail(STOPPED, f"Stopped. Any plan in {out} is left whole.")
    for warning in plan.summary.warnings[len(loaded.warnings) :]:
        warn(warning)
    if not plan.summary.campuses:
        kept = [] if written else [f"The earlier plan in {out} is left whole; it is not the result of this run."]
        fail(INFEASIBLE if plan.summary.status == "infeasible" else STOPPED, *refusal_lines(plan.summary), *kept)
    if not plan.summary.check.passed:
        fail(CHECK_FAILED, *fault_lines(plan.summary.check), f"Do not use the plan in {out}.")
    typer.echo("\n".join([*summary_lines(plan), f"Report: {out / REPORT}"]))
