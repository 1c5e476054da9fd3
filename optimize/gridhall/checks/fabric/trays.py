"""The cables on trays and in ducts, counted again: every run is listed, none is too full, and no duct is alone."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
import shapely

from gridhall.checks.fabric.cables import campus_routes
from gridhall.checks.faults import TOLERANCE_M, differs, first_faults
from gridhall.checks.scope import each_cluster, file_rows
from gridhall.engineering.fabric.cables import carriers
from gridhall.plan.editions import TRAYS_ARE_COUNTED
from gridhall.plan.result import Fault, Plan

RULES = ("two-ducts", "tray-fill")
FILL_ROUNDING = 1e-4


@each_cluster
def faults(plan: Plan) -> Iterator[Fault]:
    if plan.summary.edition >= TRAYS_ARE_COUNTED:
        stretches = campus_routes(plan).stretches(plan.tables["cables"])
        yield from first_faults("two-ducts", _duct_faults(stretches))
        yield from first_faults("tray-fill", _fill_faults(plan, stretches))


def _duct_faults(stretches: pd.DataFrame) -> Iterator[str]:
    """One cut must not part a hall from the rest. Ducts that do not touch have separate entries at both ends."""
    for hall, ducts in stretches[(stretches["kind"] == "duct") & (stretches["cables"] > 0)].groupby("hall"):
        if len(ducts) < 2:
            yield f"all {ducts['cables'].sum():,} links from hall {hall} to another building go through one duct"
        elif all(shapely.dwithin(*pair, TOLERANCE_M) for pair in combinations(ducts["shape"], 2)):
            meeting = shapely.get_point(shapely.shortest_line(*ducts["shape"].iloc[:2]), 0)
            yield f"the ducts of hall {hall} touch at ({meeting.x:.1f}, {meeting.y:.1f}) in land.csv"


def _fill_faults(plan: Plan, stretches: pd.DataFrame) -> Iterator[str]:
    """Runs are known by their shapes, so a drafter may rename them, cut them at a junction, or add trays."""
    runs, kinds = plan.tables["trays"], carriers(plan.study.catalog)
    shapes, pieces = shapely.from_wkt(runs["wkt"].to_numpy(object)), stretches["shape"].to_numpy(object)
    middles, row_of = shapely.line_interpolate_point(pieces, 0.5, normalized=True), np.full(len(pieces), -1)
    stated = runs.groupby(["hall", "kind"]).indices
    for (hall, kind), own in stretches.groupby(["hall", "kind"]).indices.items():
        rows = stated.get((hall, kind), np.empty(0, int))
        found, run = shapely.STRtree(shapes[rows]).query_nearest(middles[own], TOLERANCE_M, all_matches=False)
        row_of[own[found]] = rows[run]
        if len(lost := own[row_of[own] < 0]):
            lost_m, at = shapely.length(pieces[lost]).sum(), middles[lost[0]]
            yield f"trays.csv lacks {lost_m:,.1f} m of {kind} of hall {hall}, such as at ({at.x:.1f}, {at.y:.1f})"
    by_run = stretches.assign(length_m=shapely.length(pieces)).groupby(row_of)
    true = by_run.agg({"cables": "max", "section_mm2": "max", "length_m": "sum"}).reindex(runs.index, fill_value=0)
    fill = true["section_mm2"] / (runs["trays"] * runs["kind"].map({k: one.section_mm2 for k, one in kinds.items()}))
    max_fill = runs["kind"].map({kind: carrier.max_fill for kind, carrier in kinds.items()})

    def named(bad: np.ndarray) -> Iterator[tuple[int, str]]:
        for row in np.flatnonzero(bad).tolist():
            yield row, f"trays.csv, row {file_rows(runs)[row]}: {runs['run'][row]} of hall {runs['hall'][row]}"

    for row, run in named(fill > max_fill + 1e-9):
        yield f"{run} is {fill[row]:.1%} full with trays = {runs['trays'][row]}; the limit is {max_fill[row]:.0%}"
    for row, run in named(runs["cables"] != true["cables"]):
        yield f"{run} has cables = {runs['cables'][row]:,}; {true['cables'][row]:,} pass its fullest place"
    for row, run in named(differs(runs["fill"], fill, FILL_ROUNDING)):
        yield f"{run} has fill = {runs['fill'][row]:g}; its cables fill {fill[row]:.4f}"
    lengths_m = np.array([runs["length_m"], shapely.length(shapes)])
    for row, run in named(differs(lengths_m, true["length_m"], TOLERANCE_M).any(axis=0)):
        yield f"{run} must have the length and shape of the {true['length_m'][row]:,.2f} m that are drawn there"
