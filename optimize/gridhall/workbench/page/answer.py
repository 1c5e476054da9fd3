"""The panel that is always in view: the answer, how sure it is, and what the last edit changed."""

import math

from nicegui import ui

from gridhall.exports.report.decision import is_proven
from gridhall.exports.rounded import dollars
from gridhall.exports.sentences.summary import fault_lines, proof
from gridhall.wording import counted
from gridhall.workbench.bench import Bench
from gridhall.workbench.page.view import View, aside, button
from gridhall.workbench.solving.outcome import changes, facts

MOST_LINES, LEADERS = 6, 3
STAGES = {
    "repriced": "Not yet proven: the last plan, priced again",
    "found": "Not yet proven: the best plan so far",
    "proven": "Proven cheapest; now being checked",
}


def status(bench: Bench) -> tuple[str, str]:
    """Its look and its words."""
    outcome, plan = bench.outcome, bench.outcome.plan
    if bench.is_reading:
        return "busy", "Reading your change"
    if not bench.reading.study:
        return (
            ("bad", f"{counted(len(bench.reading.faults), 'fault')} to mend")
            if bench.workspace.draft
            else ("", "No study yet")
        )
    if plan is None:
        return (
            ("busy", STAGES[outcome.answer.stage] if outcome.answer else "Solving")
            if outcome.is_busy
            else ("bad", "Not solved")
        )
    if not plan.summary.campuses:
        return "bad", "No plan meets this study" if plan.summary.status == "infeasible" else "Stopped with no plan"
    if not plan.summary.check.passed:
        return "bad", "The plan FAILED its check"
    return (
        ("good", "Proven cheapest, and checked")
        if is_proven(plan.summary)
        else ("", "Checked, but NOT proven cheapest")
    )


def answer_panel(view: View) -> None:
    bench = view.bench
    with ui.row().classes("head"):
        badge = ui.label().props("role=status")
        view.redrawn(lambda: (bench.outcome.is_busy, bench.outcome.trouble), lambda: _work(view), "busy-with")

    def show_status() -> None:
        look, badge.text = status(bench)
        badge.classes(replace=f"status {look}")

    view.follow(badge, lambda: status(bench), show_status)
    view.redrawn(
        lambda: (bench.is_reading, bench.reading, bench.outcome.answer, id(bench.outcome.plan)),
        lambda: _answer(bench),
        "gap-2",
    )
    view.redrawn(lambda: _leaders(bench), lambda: _lines(_leaders(bench)), "gap-0")


def _answer(bench: Bench) -> None:
    reading, outcome = bench.reading, bench.outcome
    if bench.is_reading or outcome.digest != reading.digest:
        return
    if not bench.workspace.draft:
        aside("The answer appears here, and follows every change that you make.")
    _lines([fault.text for fault in reading.faults], "fault-text")
    if result := outcome.result:
        found = facts(result)
        ui.label(found.pop("Site")).classes("winner")
        ui.label(f"{found.pop('Cost')} at present value").classes("cost")
        if bench.before:
            steps = bench.workspace.kept
            with ui.column().classes("changed"):
                ui.label("What changed").classes("font-bold")
                _lines(list(changes(bench.before, result)) or ["Nothing in the answer."])
                if what := steps.steps[steps.at].what:
                    aside(f"Last edit: {what}")
        with ui.element().classes("facts"):
            for label, text in found.items():
                with ui.element():
                    aside(label)
                    ui.label(text)
    if not (plan := outcome.plan):
        return
    if not plan.summary.campuses:
        _lines([f"{one.site}: {one.reason}" for one in plan.summary.ruled_out], "fault-text")
    elif not plan.summary.check.passed:
        _lines(list(fault_lines(plan.summary.check)), "fault-text")
    else:
        aside(proof(plan.summary))
    if (usd := plan.summary.decisions_cost_usd) is not None:
        ui.label(f"Your pins and forbids cost {dollars(usd)}.").classes("font-bold")
    if notes := list(dict.fromkeys([*plan.summary.warnings, *plan.summary.notes])):
        with ui.expansion(f"Notes and warnings: {len(notes)}").classes("w-full").props("dense"):
            _lines(notes, "aside", 30)


def _leaders(bench: Bench) -> list[str]:
    ranked = sorted((one.cost_usd, one.site) for one in bench.outcome.standings.values() if one.cost_usd < math.inf)
    lines = [f"{rank}. {site} alone: {dollars(usd)}" for rank, (usd, site) in enumerate(ranked[:LEADERS], 1)]
    return [] if bench.is_reading or not lines[1:] else lines


def _lines(lines: list[str], classes: str = "", most: int = MOST_LINES) -> None:
    for line in lines[:most]:
        ui.label(line).classes(classes)
    if lines[most:]:
        aside(f"and {len(lines) - most:,} more")


def _work(view: View) -> None:
    bench = view.bench

    def progress() -> str:
        outcome, study = bench.outcome, bench.reading.study
        ranked = f"Ranking: {len(outcome.standings)} of {len(study.sites)} sites" if study and outcome.plan else ""
        return outcome.progress or ranked

    if bench.outcome.trouble:
        ui.label(bench.outcome.trouble).classes("fault-text")
        button("Solve again", lambda: view.run(bench.solve_again), is_main=True).props("dense padding='0 12px'")
    elif bench.outcome.is_busy:
        with ui.row().classes("items-center"):
            ui.spinner()
            button("Stop", bench.solver.stop).props("dense padding='0 12px'")
            label = aside("")
        view.follow(label, progress, lambda: label.set_text(progress()))
