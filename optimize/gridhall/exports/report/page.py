"""Fills the templates of the report, and of a plan as a notebook shows it."""

import base64
from pathlib import Path

from gridhall.exports.drawing.backends.screen import Drawing
from gridhall.exports.drawing.figures import block_plan, hall_plan, one_line, phase_plan, site_plans
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.figures import comparison, timeline
from gridhall.exports.figures.cooling import cooling
from gridhall.exports.figures.fabric import fabric_diagram
from gridhall.exports.figures.site_map import CREDIT
from gridhall.exports.figures.swing import swing
from gridhall.exports.figures.time_current import time_current
from gridhall.exports.names import drawing_name, safe_names
from gridhall.exports.report import (
    assumptions,
    candidates,
    committee,
    decision,
    digests,
    explorer,
    money,
    offers,
    programme,
)
from gridhall.exports.report.shell import render
from gridhall.exports.sentences import orders
from gridhall.exports.sentences.summary import assumed_halls
from gridhall.exports.site_facts import site_facts
from gridhall.plan.clusters import cluster_plans
from gridhall.plan.result import Plan
from gridhall.plan.shown import shown_plans


class ClusterPages:
    def __init__(self, plan: Plan, is_one_of_several: bool) -> None:
        self.plan = plan
        self.title = f"Cluster {plan.campus.clusters[0].name}: {plan.campus.rack}" if is_one_of_several else ""
        self.runs = explorer.cable_runs(plan)
        self.fabric = fabric_diagram(plan.tables["racks"], self.runs)
        self.time_current, self.swing, self.cooling = time_current(plan), swing(plan), cooling(plan)


class CampusPages:
    def __init__(self, plan: Plan, number: int, stem: str) -> None:
        """`number` is 0 for a plan's only campus. `stem` is that of its drawing."""
        self.clusters = [ClusterPages(own, own is not plan) for own in cluster_plans(plan)]
        scene, runs = Scene(plan), explorer.cable_runs(plan) if self.clusters[1:] else self.clusters[0].runs
        self.plan, self.scene, self.number = plan, scene, number
        self.id_ending = f"-{number}" if number else ""
        self.dxf = drawing_name(plan.campus.site, stem)
        self.site_plans, self.site_facts = site_plans(scene), site_facts(plan)
        self.phase_plan, self.block_plan = phase_plan(scene), block_plan(scene)
        layouts = scene.fullest, *explorer.other_layouts(scene)
        self.hall_plans = [(explorer.about(hall), hall_plan(hall)) for hall in layouts]
        self.assumed_halls = assumed_halls(plan)
        self.explorer_data = explorer.explorer_data(plan, scene, runs)
        self.one_line = one_line(plan)


def write_report(plan: Plan, folder: Path) -> Path:
    path = folder / "report.html"
    path.write_text(report_html(plan), encoding="utf-8", errors="replace", newline="\n")
    return path


def report_html(plan: Plan) -> str:
    shown = shown_plans(plan)
    stems = safe_names(one.campus.site for one in shown)
    grounds = assumptions.grounds(plan.study, [plan.study.site(one.campus.site) for one in shown])
    return render(
        "report.html",
        plan=plan,
        summary=plan.summary,
        study=plan.study,
        campuses=[
            CampusPages(one, number if shown[1:] else 0, stems[one.campus.site]) for number, one in enumerate(shown, 1)
        ],
        grounds=grounds,
        references=assumptions.references(plan.study, grounds),
        map_credit=CREDIT,
        candidates=candidates,
        committee=committee,
        comparison=comparison,
        decision=decision,
        digests=digests,
        money=money,
        offers=offers,
        orders=orders,
        programme=programme,
        timeline=timeline,
    )


def notebook_html(plan: Plan) -> str:
    """The decision and two drawings, with no script."""
    pictures = []
    for one in shown_plans(plan) if plan.summary.campuses else ():
        scene = Scene(one)
        drawn = ((one.campus.site, site_plans(scene)[-1]), (explorer.about(scene.fullest), hall_plan(scene.fullest)))
        pictures += [(title, _address(drawing), drawing.key) for title, drawing in drawn]
    return render("notebook.html", plan=plan, pictures=pictures, decision=decision)


def _address(drawing: Drawing) -> str:
    """An image survives where a notebook is not trusted, and inline SVG does not."""
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.svg.encode()).decode()}"
