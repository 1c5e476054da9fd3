"""A plan without its prices, on which the rules of geometry, fabric and wiring are judged."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from gridhall.checks.judged import JudgedPlan
from gridhall.plan.result import Plan, Summary
from gridhall.study.unpriced import cache_key, unpriced

OF_MONEY = ("bom", "cashflow", "energy", "build_or_rent", "programme", "renewal")
FIGURES = ("usd_per_gpu_hour", "usd_per_useful_gpu_hour", "break_even_utilisation", "co2_tonnes_per_year")


class AsBuilt(NamedTuple):
    plan: JudgedPlan
    key: Hashable  # equal only where all that the plan holds is


@dataclass(frozen=True, eq=False)
class _Tables:
    by_name: Mapping[str, pd.DataFrame]

    def __hash__(self) -> int:
        return hash(tuple(table.shape for table in self.by_name.values()))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Tables) or self.by_name.keys() != other.by_name.keys():
            return False
        return all(table.equals(other.by_name[name]) for name, table in self.by_name.items())


def as_built(plan: Plan) -> AsBuilt:
    campus, study = plan.campus.model_copy(update=dict.fromkeys(FIGURES, 0)), unpriced(plan.study, plan.site)
    summary = Summary(edition=plan.summary.edition, name="", status="feasible", campuses=(campus,))
    tables = {name: table for name, table in plan.tables.items() if name not in OF_MONEY}
    key = (summary.edition, campus.model_dump_json(), cache_key(study), _Tables(tables))
    return AsBuilt(JudgedPlan(summary, study, tables), key)
