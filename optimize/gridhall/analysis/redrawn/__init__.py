"""The way back from CAD: a drawing in which racks have moved, judged against its plan folder."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd
import shapely

from gridhall.analysis.redrawn.blocks import EditedDrawing, read_drawing
from gridhall.analysis.redrawn.edits import Edits, find_edits
from gridhall.analysis.redrawn.frames import best_reading
from gridhall.analysis.redrawn.refit import busway_faults, refitted_floor, with_swaps_refed
from gridhall.analysis.redrawn.relay import new_trays
from gridhall.analysis.redrawn.reroute import reroute
from gridhall.assembly.trays import tray_table
from gridhall.checks import dates
from gridhall.checks.fabric import cables, trays
from gridhall.checks.faults import first_faults
from gridhall.checks.layout import access, equipment, floor, pins
from gridhall.checks.verdict import check_plan
from gridhall.equipment.catalog import STANDARD
from gridhall.errors import InputError
from gridhall.plan.editions import TRAYS_ARE_COUNTED
from gridhall.plan.result import CheckReport, Fault, Plan
from gridhall.plan.shown import shown_plans
from gridhall.runner.files import read

RULES = ("drawing", "busway")
CABLE_ROW = re.compile(r"^cables\.csv, row \d+: ")


def check_drawing(folder: str | PathLike[str], drawing: str | PathLike[str]) -> CheckReport:
    """Judges a plan with its racks where a drawing has them. `measured["drawing"]` says what changed, and its cost."""
    whole = read(folder)
    edited = read_drawing(Path(drawing))
    return judge_drawing(whole, check_plan(whole), edited)


def judge_drawing(whole: Plan, report: CheckReport, edited: EditedDrawing) -> CheckReport:
    """`report` is the plan's own check."""
    if not {*floor.RULES, *cables.RULES} <= {*report.rules}:  # the folder's own files are out of form
        return report
    reading = best_reading(shown_plans(whole), edited)
    plan, edits = reading.plan, find_edits(reading, edited.file)
    if edited.damaged and edits.deleted:
        raise InputError(f"{edited.file}: it is damaged, and racks are missing. Run AUDIT on it and save it again.")
    found, figures = _judge(plan, edits)
    standing = list(report.faults)
    if edits.moved or edits.deleted:
        # The drawing may mend a fault of the folder's, so those that depend on places are found afresh.
        stale = _place_faults(plan, plan) if standing else []
        standing = [fault for fault in standing if not any(fault.message.endswith(old.message) for old in stale)]
    measured = {"site": plan.campus.site, "halls": list(reading.halls), "unit_m": reading.metres}
    measured |= {key: getattr(edits, key) for key in ("moved", "deleted", "added", "renamed", "unnamed")} | figures
    faults = (*first_faults("drawing", edits.faults), *found, *standing)
    return CheckReport(
        passed=not faults,
        rules=(*report.rules, *RULES),
        faults=faults,
        measured=report.measured | {"drawing": measured},
    )


def _judge(plan: Plan, edits: Edits) -> tuple[list[Fault], dict[str, float]]:
    before, rules = plan.tables["racks"].reset_index(drop=True), plan.study.catalog.floor[STANDARD]
    moved = {each["rack"] for each in edits.moved}
    if not moved and not edits.deleted:
        return [], reroute(plan, plan, moved).figures | _tray_figures(plan, 0)
    every = with_swaps_refed(before, edits.racks.assign(moved=edits.racks.rack.isin(moved)))
    racks = every[~every.rack.isin(edits.deleted)]
    pods = set(every.pod[every.moved | every.rack.isin(edits.deleted)]) - {""}
    laid = new_trays(plan.tables["floor"], racks[racks.moved & (racks.kind != "installed")], rules)
    features = pd.concat([refitted_floor(plan.tables["floor"], racks, pods, rules), laid], ignore_index=True)
    after = _with(plan, racks=racks.reset_index(drop=True), floor=features)
    rerouted = reroute(plan, after, moved)
    after = _with(after, cables=rerouted.cables)
    if plan.summary.edition >= TRAYS_ARE_COUNTED:
        after = _with(after, trays=tray_table(plan.study.catalog, after.tables))
    faults = _place_faults(after, _with(plan, racks=every))
    faults = [Fault(rule=fault.rule, message=CABLE_ROW.sub("", fault.message)) for fault in faults]
    figures = _tray_figures(after, shapely.length(shapely.from_wkt(laid.wkt.to_numpy(object))).sum())
    return [*first_faults("busway", busway_faults(before, racks, rules)), *faults], rerouted.figures | figures


def _tray_figures(plan: Plan, laid_m: float) -> dict[str, float]:
    """An older plan counts no trays."""
    runs = plan.tables.get("trays")
    most = 0 if runs is None else max(runs.trays[runs.kind == "tray"], default=0)
    return {"tray_laid_m": round(float(laid_m), 3), "most_trays": int(most)}


def _place_faults(drawn: Plan, with_deleted: Plan) -> list[Fault]:
    """Of the rules that depend on where racks stand. A deleted rack is one fault, and upsets no count."""
    return [
        *floor.faults(drawn),
        *access.faults(drawn),
        *pins.faults(drawn),
        *equipment.faults(with_deleted),
        *dates.faults(with_deleted),
        *cables.faults(drawn),
        *trays.faults(drawn),
    ]


def _with(plan: Plan, **tables: pd.DataFrame) -> Plan:
    return replace(plan, tables={**plan.tables, **tables})
