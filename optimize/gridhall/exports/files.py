"""The files of a plan folder that are made for people: drawings, previews and the report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from gridhall.exports.names import safe_names
from gridhall.plan.result import Plan
from gridhall.plan.shown import shown_plans


def exports_of(plan: Plan) -> list[Callable[[Path], None]]:
    """Each writes into a folder. It loads its own libraries, which takes as long as the work."""
    return [partial(_report, plan), partial(_drawings, plan)] if plan.summary.campuses else []


def _report(plan: Plan, folder: Path) -> None:
    from gridhall.exports.report.page import write_report

    write_report(plan, folder)


def _drawings(plan: Plan, folder: Path) -> None:
    from gridhall.exports.drawing.campus_file import write_drawing
    from gridhall.exports.drawing.previews import write_previews

    campuses = shown_plans(plan)
    stems = safe_names(campus.site.name for campus in campuses)
    for campus in campuses:
        write_drawing(campus, folder, stems[campus.site.name])
    if listed := [campus.site.name for campus in campuses if campus.site.halls]:
        write_previews(plan.study, folder / "previews", listed)
