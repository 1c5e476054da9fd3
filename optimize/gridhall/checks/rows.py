"""A plan's tables as the checks read them."""

import numpy as np
import pandas as pd

from gridhall.checks.judged import once
from gridhall.plan.columns import SCHEMAS
from gridhall.plan.editions import HALLS_HAVE_THEIR_OWN_PLANT
from gridhall.plan.result import Plan


@once
def filled(plan: Plan, table: str, *columns: str) -> pd.DataFrame:
    """These columns of a table. A missing or unreadable number is 0, so that it meets no need."""
    frame = plan.tables.get(table, pd.DataFrame()).reindex(columns=columns)
    own = {name: _text(cells) if SCHEMAS[table][name].kind is str else _amounts(cells) for name, cells in frame.items()}
    return pd.DataFrame(own, frame.index)


def _text(cells: pd.Series) -> pd.Series:
    return cells.astype(object).fillna("").astype(str) if cells.hasnans else cells.astype(str)


def _amounts(cells: pd.Series) -> np.ndarray:
    return np.nan_to_num(pd.to_numeric(cells, errors="coerce").to_numpy()).clip(0, 10**12)


@once
def compute_racks(plan: Plan) -> pd.DataFrame:
    racks = plan.tables["racks"]
    return racks[racks["kind"] == "compute"]


@once
def plant_halls(plan: Plan, table: str) -> pd.Series:
    """For each row, the hall whose house and cooling plant it uses or is. In an older plan all share one, unnamed."""
    halls = filled(plan, table, "hall")["hall"]
    return halls if plan.summary.edition >= HALLS_HAVE_THEIR_OWN_PLANT else halls.str[:0]


@once
def plant_steps(plan: Plan, name: str, hall: str = "") -> tuple[np.ndarray, ...]:
    """The `live`, `steps` and `step_kw` of one plant's rows."""
    plant = plan.tables["plant"]
    own = (plant["plant"].to_numpy() == name) & (plant_halls(plan, "plant").to_numpy() == hall)
    return tuple(plant[column].to_numpy()[own] for column in ("live", "steps", "step_kw"))


def in_hall(hall: str) -> str:
    return f" in hall {hall}" if hall else ""


@once
def leaves_kw(plan: Plan) -> pd.Series:
    """For each rack, the draw of its top-of-rack leaves."""
    leaves = filled(plan, "racks", "leaves")["leaves"]
    if not leaves.any():
        return leaves
    switches, clusters = plan.study.catalog.switches, filled(plan, "racks", "cluster")["cluster"]
    own_kw = {cluster.name: switches[cluster.switch].max_kw for cluster in plan.campus.clusters[1:]}
    return leaves * clusters.map(own_kw).astype(float).fillna(switches[plan.campus.switch].max_kw)


def servers_kw(plan: Plan) -> pd.Series:
    """For each compute rack, its rating without its leaves: the load that follows the job."""
    return (filled(plan, "racks", "rated_kw")["rated_kw"] - leaves_kw(plan))[plan.tables["racks"]["kind"] == "compute"]


def numbers(table: pd.DataFrame, column: str) -> pd.Series:
    """A number column, with NaN for a blank or for text."""
    cells = table[column]
    return cells if cells.dtype == float else pd.to_numeric(cells, errors="coerce").astype(float)
