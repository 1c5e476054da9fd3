"""The form of a plan's files: the columns, numbers, months, shapes and names that every other check relies on."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from gridhall.checks.faults import first_faults
from gridhall.checks.layout.leases import LANDLORDS_TABLES
from gridhall.checks.rows import numbers
from gridhall.plan.clusters import CLUSTER_NAMES
from gridhall.plan.columns import CLUSTER_COLUMNS, LINES, SCHEMAS, TABLES
from gridhall.plan.result import Fault, Plan
from gridhall.plan.schema import PlanColumn

RULES = ("tables",)
LARGEST = 1e18
SHARED_ROWS = ("plant", "bom")  # tables whose rows with no cluster are for the whole campus


def faults(plan: Plan) -> Iterator[Fault]:
    # Each step reads what the one before it has vouched for.
    for step in (_summary_faults, _column_faults, _cell_faults, _name_faults):
        if found := first_faults("tables", step(plan)):
            yield from found
            return


def _summary_faults(plan: Plan) -> Iterator[str]:
    if len(plan.summary.campuses) != 1:
        yield f"plan.json has {len(plan.summary.campuses)} campuses; a plan has one"
        return
    study, campus = plan.study, plan.campus
    if campus.site not in {site.name for site in study.sites}:
        yield f"plan.json has site = {campus.site!r}, which is no site of the study"
    for key, kind in {"rack": "racks", "switch": "switches", "cooling": "cooling", "redundancy": "redundancy"}.items():
        known = [name for name in getattr(study.choices, kind) if name in getattr(study.catalog, kind)]
        for name in dict.fromkeys(getattr(one, key) for one in (campus, *campus.clusters) if hasattr(one, key)):
            if name not in known:
                yield f"plan.json has {key} = {name!r}; the study's choices.{kind} are {', '.join(known)}"
    if (names := [cluster.name for cluster in campus.clusters]) != list(CLUSTER_NAMES[: len(names)]):
        yield f"plan.json has the clusters {', '.join(names)}; they are named A, B and so on, in order"


def _judged_tables(plan: Plan) -> tuple[str, ...]:
    return (*TABLES, *(CLUSTER_COLUMNS if plan.campus.clusters[1:] else ()))


def _column_faults(plan: Plan) -> Iterator[str]:
    landlords = (*LANDLORDS_TABLES, "cooling") if plan.site.is_colo else ()
    for name in _judged_tables(plan):
        if name not in plan.tables:
            yield f"the plan has no {name}.csv"
            continue
        for column in SCHEMAS[name]:
            if column not in plan.tables[name]:
                yield f"{name}.csv has no column {column!r}"
        if plan.tables[name].empty and not SCHEMAS[name].may_be_empty and name not in landlords:
            yield f"{name}.csv has no rows"


def _cell_faults(plan: Plan) -> Iterator[str]:
    for name in _judged_tables(plan):
        table = plan.tables[name]
        for heading, column in SCHEMAS[name].with_terms(table.columns).items():
            for bad, complaint in _breaches(table, heading, column):
                yield from _bad_cells(name, table, heading, bad, complaint)
    for name, heading in (("floor", "feature"), ("land", "use"), ("trays", "kind")):
        yield from _shape_faults(plan, name, plan.tables[name][heading])


def _breaches(table: pd.DataFrame, heading: str, column: PlanColumn) -> Iterator[tuple[ArrayLike, str]]:
    values = None if column.kind is str else numbers(table, heading).to_numpy()
    yield column.malformed(table[heading], values), f"is not {column.form}"
    if column.words:
        yield ~table[heading].isin(column.words), f"is none of {', '.join(column.words)}"
    if values is None:
        return
    yield np.isfinite(values) & (np.abs(values) > LARGEST), "is too large"
    if not column.may_be_zero:
        yield values <= 0, "is not above zero"
    elif not column.may_be_negative:
        yield values < -1e-3, "is below zero"


def _shape_faults(plan: Plan, name: str, what: pd.Series) -> Iterator[str]:
    table, is_line, is_point = plan.tables[name], what.isin(LINES), what.isin(["entry", "gate"])
    with np.errstate(all="ignore"):
        shapes = shapely.from_wkt(table["wkt"].to_numpy(object), on_invalid="ignore")
    kinds, types = shapely.get_type_id(shapes), shapely.GeometryType
    sound = shapely.is_valid(shapes) & ~shapely.is_empty(shapes) & (np.abs(shapely.bounds(shapes)) < 1e9).all(axis=1)
    is_one_line, is_lines = kinds == types.LINESTRING, kinds == types.MULTILINESTRING
    is_area = (kinds == types.POLYGON) | (kinds == types.MULTIPOLYGON) | (kinds == types.GEOMETRYCOLLECTION)
    yield from _bad_cells(
        name, table, "wkt", is_line & ~(sound & (is_one_line | (what == "fence") & is_lines)), "is not a LINESTRING"
    )
    yield from _bad_cells(name, table, "wkt", is_point & ~(sound & (kinds == types.POINT)), "is not a POINT")
    yield from _bad_cells(name, table, "wkt", ~is_line & ~is_point & ~(sound & is_area), "is not a valid POLYGON")


def _name_faults(plan: Plan) -> Iterator[str]:
    site, halls, racks = plan.campus.site, plan.tables["halls"], plan.tables["racks"]
    for name in TABLES:
        if "site" in SCHEMAS[name]:
            yield from _unknown(plan, name, "site", [site], f"is not the plan's site, {site}")
    for name, column in (("halls", "hall"), ("racks", "rack")):
        cells = plan.tables[name][column]
        yield from _bad_cells(name, plan.tables[name], column, cells.duplicated() | cells.eq(""), "is no unique name")
    for name in sorted(name for name in TABLES if not SCHEMAS[name].may_repeat_rows):
        for row in np.flatnonzero(plan.tables[name].duplicated()):
            yield f"{name}.csv, row {row + 2} repeats an earlier row"
    for name, blank in (("racks", []), ("floor", []), ("power", [""]), ("plant", [""]), ("cooling", [""])):
        yield from _unknown(plan, name, "hall", [*blank, *halls["hall"]], "is not in halls.csv")
    if plan.campus.clusters[1:]:
        yield from _cluster_name_faults(plan)
    for column in ("from_rack", "to_rack"):
        yield from _unknown(plan, "cables", column, racks["rack"], "is not in racks.csv")
    yield from _unknown(plan, "bom", "asset", list(plan.study.catalog.assets), "is no asset class of the catalogue")
    known = ["", *plan.study.catalog.package_names]
    yield from _unknown(plan, "bom", "package", known, "is no package of the catalogue")
    unlisted = halls["kind"].eq("listed") & ~halls["hall"].isin([hall.name for hall in plan.site.halls])
    yield from _bad_cells("halls", halls, "hall", unlisted, f"is no hall that the study lists at {site}")
    outlines = plan.tables["floor"].query("feature == 'outline'")["hall"].value_counts()
    yield from _bad_cells("halls", halls, "hall", halls["hall"].map(outlines) != 1, "needs one outline in floor.csv")


def _cluster_name_faults(plan: Plan) -> Iterator[str]:
    """A row of no cluster would be judged in none."""
    clusters = [cluster.name for cluster in plan.campus.clusters]
    for name in (name for name in _judged_tables(plan) if "cluster" in SCHEMAS[name]):
        yield from _unknown(
            plan, name, "cluster", clusters + [""] * (name in SHARED_ROWS), "is no cluster of plan.json"
        )
    for name in ("racks", "rollout"):
        yield from (
            f"{name}.csv has no cluster {one}" for one in clusters if not plan.tables[name]["cluster"].eq(one).any()
        )


def _unknown(plan: Plan, name: str, column: str, known: Collection[str], complaint: str) -> Iterator[str]:
    table = plan.tables[name]
    return _bad_cells(name, table, column, ~table[column].isin(known), complaint)


def _bad_cells(name: str, table: pd.DataFrame, column: str, bad: ArrayLike, complaint: str) -> Iterator[str]:
    for row in np.flatnonzero(bad):
        yield f"{name}.csv, row {row + 2}, {column}: {str(table[column].iloc[row])[:60]!r} {complaint}"
