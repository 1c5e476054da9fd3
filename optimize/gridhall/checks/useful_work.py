"""For the rule `summary`: goodput, and the price of a GPU-hour, worked out again."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gridhall.checks.faults import differs, disagreements, figure
from gridhall.checks.money.cost import CostLedger
from gridhall.checks.operation import Operation
from gridhall.checks.rows import compute_racks, numbers
from gridhall.engineering.job.useful_work import useful_work
from gridhall.engineering.job.work import work_table
from gridhall.engineering.money.terms import terms_of_kind
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.plan.result import Plan
from gridhall.study.months import HOURS_PER_MONTH


def _stated(table: pd.DataFrame, key: str, name: str, column: str) -> float:
    return float(next(iter(numbers(table, column)[table[key] == name]), np.nan))


def mean_goodput_faults(run: Operation) -> Iterator[str]:
    campus = run.plan.campus
    if campus.clusters[1:]:
        shares = [np.nan if one.goodput is None else one.goodput for one in campus.clusters]
        mean = np.average(shares, weights=[one.reference_gpus for one in campus.clusters])
        yield from disagreements("plan.json", campus, {"goodput": mean}, "its clusters")


def goodput_faults(plan: Plan) -> Iterator[str]:
    campus, racks = plan.campus, plan.tables["racks"]
    held = racks[racks["kind"] == "storage"].groupby("model")["devices"].sum()
    units = plan.study.catalog.appliances.items()
    most = sum(held.get(name, 0) * unit.sustained_share * unit.write_gb_per_s for name, unit in units)
    writes = _stated(plan.tables["storage"], "item", "write throughput", "bought")
    if not 0 < writes <= most + 0.001:
        yield f"storage.csv gives the write throughput as {figure(writes)}; the appliances write {most:,.0f} GB/s"
        return
    built_ratio, rows = max(1.0, campus.fabric.oversubscription), plan.tables["useful_work"]
    ratio = np.nan_to_num(_stated(rows, "figure", "oversubscription", "value"), nan=built_ratio)
    if ratio < built_ratio and differs(ratio, built_ratio):
        yield f"useful_work.csv counts on an oversubscription of {ratio:g}; the fabric has {built_ratio:g}"
        return
    try:
        work = useful_work(plan.study, campus.rack, len(compute_racks(plan)), ratio, writes)
    except Unbuildable as reason:
        yield f"the job has no goodput: {reason.message}"
        return
    for name in sorted(set(work_table(work, campus.usd_per_gpu_hour)["figure"]) - set(rows["figure"])):
        yield f"useful_work.csv has no row {name!r}"
    yield from disagreements("plan.json", campus, {"goodput": work.goodput if work else None}, "the tables")
    if work and differs(percent := _stated(rows, "figure", "goodput", "value"), 100 * work.goodput):
        yield f"useful_work.csv gives the goodput as {figure(percent)}; by the tables it is {100 * work.goodput:.4f}%"


def owning_faults(run: Operation) -> Iterator[str]:
    study, campus, ledger = run.plan.study, run.plan.campus, CostLedger(run)
    gpu_hours = HOURS_PER_MONTH * float(run.live_gpus @ run.discount)
    not_owning_usd = sum(ledger.pv_terms_usd[term] for term in terms_of_kind("rent", "lost work"))
    owning_usd = (ledger.pv_usd - not_owning_usd) / gpu_hours
    used_usd = sum(ledger.pv_terms_usd[term] for term in terms_of_kind("with use")) / gpu_hours
    rent_usd = study.late.rent_usd_per_gpu_hour if study.late else study.economics.outage_usd_per_gpu_hour
    break_even = (owning_usd - used_usd) / (rent_usd - used_usd) if rent_usd > used_usd else np.nan
    true: dict[str, Any] = {
        "usd_per_gpu_hour": owning_usd,
        "usd_per_useful_gpu_hour": owning_usd / campus.goodput if campus.goodput else None,
        "break_even_utilisation": break_even,
    }
    yield from disagreements("plan.json", campus, true, "the tables")
    rows = {
        "owning, whether used or not": owning_usd - used_usd,
        "owning, while used": used_usd,
        "renting": rent_usd,
        "break-even utilisation": break_even,
    }
    for name, value in rows.items():
        if differs(stated := _stated(run.plan.tables["build_or_rent"], "figure", name, "value"), value):
            yield f"build_or_rent.csv gives {name!r} as {figure(stated)}; by the tables it is {figure(value)}"
