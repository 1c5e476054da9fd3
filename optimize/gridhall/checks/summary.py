"""Figures that sum the plan up, in plan.json and in the tables, against the rows that they sum."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from gridhall.checks.calendar import Calendar
from gridhall.checks.cluster_run import ClusterRun
from gridhall.checks.faults import Numbers, differs, disagreements, figure, first_faults
from gridhall.checks.money.running import market_usd_per_mwh
from gridhall.checks.operation import Operation
from gridhall.checks.rows import compute_racks, numbers
from gridhall.checks.scope import by_cluster, in_cluster
from gridhall.checks.site.drawn import drawn_site
from gridhall.checks.site.works import figure_faults
from gridhall.checks.useful_work import goodput_faults, mean_goodput_faults, owning_faults
from gridhall.plan.editions import BLOCKS_AND_ROADS
from gridhall.plan.result import Campus, Cluster, Fault, Plan
from gridhall.study.months import HOURS_PER_YEAR

RULES = ("summary",)
REPORTED_ROWS = {
    ("swing", "name"): ("unsmoothed", "power floor", "rack storage", "site battery", "limit"),
    ("storage", "item"): (
        "read throughput",
        "write throughput",
        "capacity",
        "appliances",
        "front-end ports",
        "management ports",
    ),
}


def faults(plan: Plan) -> Iterator[Fault]:
    run = Operation(plan)
    if not all(own.live_gpus[-1] for own in run.clusters):
        yield Fault(rule="summary", message="racks.csv has no GPUs to sum up")
        return
    judges = (
        _campus_faults,
        _hall_faults,
        _schedule_faults,
        _energy_faults,
        lambda run: by_cluster(plan, goodput_faults),
        mean_goodput_faults,
        owning_faults,
        lambda run: by_cluster(plan, _lost_rows),
    )
    yield from first_faults("summary", chain.from_iterable(judge(run) for judge in judges))


def _co2_tonnes(run: Operation) -> Numbers:
    return run.co2_tonnes_per_year() * (np.nan if run.prices.grid.co2_kg_per_mwh is None else 1)


def _campus_faults(run: Operation) -> Iterator[str]:
    campus = run.plan.campus
    true = {"generation_mw": run.gas_kw[-1] / 1000, "co2_tonnes_per_year": _co2_tonnes(run)[-1]}
    yield from _figure_faults("plan.json", campus, run, run.clusters)
    yield from disagreements("plan.json", campus, true, "the tables")
    for cluster, own in zip(campus.clusters, run.clusters, strict=False):
        subject = f"cluster {cluster.name} in plan.json"
        yield from _figure_faults(subject, cluster, run, [own]) if campus.clusters[1:] else ()
        yield from disagreements(subject, cluster, {"reference_gpus": own.live_gpus[-1]}, "the tables")
    if run.plan.summary.edition >= BLOCKS_AND_ROADS and not run.plan.site.is_colo:
        yield from figure_faults(drawn_site(run.plan))
    if sorted(campus.feeds) != (feeds := sorted(set(run.plan.tables["supply"]["feed"]))):
        yield f"plan.json has feeds = {list(campus.feeds)}; supply.csv has {feeds}"


def _figure_faults(subject: str, stated: Campus | Cluster, run: Operation, owns: list[ClusterRun]) -> Iterator[str]:
    """Outages are those of the worst month of the worst cluster."""
    compute = pd.concat([compute_racks(own.plan) for own in owns])
    outages = np.concatenate([np.array(run.outages(own))[:, own.compute_racks > 0] for own in owns], axis=1)
    interruptions, hours = outages[:, outages[1].argmax()]
    true = {
        "gpus": compute["gpus"].sum(),
        "compute_racks": len(compute),
        "pods": compute["pod"].nunique(),
        "halls": compute["hall"].nunique(),
        "ready": compute["live"].max(),
        "it_mw": sum(own.site_rated.it_kw[-1] for own in owns) / 1000,
        "peak_mw": sum(own.peak_kw[-1] for own in owns) / 1000,
        "pue": sum(own.own_mean_kw[-1] for own in owns) / sum(own.own_mean.it_kw[-1] for own in owns),
        "water_m3_per_year": sum(own.water_m3_per_hour(own.own_mean, "mean")[-1] for own in owns) * HOURS_PER_YEAR,
        "interruptions_per_year": interruptions,
    }
    yield from disagreements(subject, stated, true, "the tables")
    if differs((1 - stated.availability) * HOURS_PER_YEAR, hours):
        true_share = 1 - hours / HOURS_PER_YEAR
        yield f"{subject} has availability = {stated.availability:.9f}; by the tables it is {true_share:.9f}"


def _hall_faults(run: Operation) -> Iterator[str]:
    racks = run.plan.tables["racks"]
    pods = compute_racks(run.plan).groupby("hall")["pod"].nunique()
    it_kw = racks[racks["kind"] != "cdu"].groupby("hall")["rated_kw"].sum()
    for hall in run.plan.tables["halls"].itertuples():
        true = {"pods": pods.get(hall.hall, 0), "it_mw": it_kw.get(hall.hall, 0) / 1000}
        yield from disagreements(f"hall {hall.hall} in halls.csv", hall, true, "racks.csv")


def _schedule_faults(run: Operation) -> Iterator[str]:
    schedule = run.plan.tables["schedule"].sort_values("start")
    ends = schedule["months"].cumsum()
    if ends.iloc[-1] != len(run.months) or run.months[ends - schedule["months"]].tolist() != schedule["start"].tolist():
        yield f"the periods of schedule.csv do not follow one another from {run.months[0]} to {run.months[-1]}"
    rollouts = [_rollout(own) for own in run.clusters]
    true = {column: np.sum([rollout[column] for rollout in rollouts], axis=0) for column in rollouts[0]} | {
        "supply_mw": run.supply_kw / 1000,
        "firm_mw": (np.min(list(run.supply_after_losses_kw().values()), axis=0) + run.gas_kw) / 1000,
        "gas_mw": run.gas_kw / 1000,
        "standby_mwh_per_year": run.curtailment()[0],
        "paused_gpu_hours_per_year": run.curtailment()[1],
        "co2_tonnes_per_year": _co2_tonnes(run),
    }
    yield from _period_faults("schedule.csv", run, true)
    for own, rollout in zip(run.clusters, rollouts, strict=True) if rollouts[1:] else ():
        yield from _period_faults(f"{in_cluster(run.plan, own.plan)}rollout.csv", own, rollout)


def _rollout(own: ClusterRun) -> dict[str, Numbers]:
    racks, halls = own.plan.tables["racks"], own.plan.tables["halls"]
    return {
        "demand_gpus": own.demand_gpus,
        "live_gpus": own.live_gpus,
        "compute_racks": own.compute_racks,
        "pods": own.total(racks[racks["kind"].isin(["leaf", "frontend"])].groupby("pod")["live"].min()),
        "halls": own.total(halls["live"], halls["hall"].isin(compute_racks(own.plan)["hall"])),
        "it_mw": own.site_rated.it_kw / 1000,
        "peak_mw": own.peak_kw / 1000,
        "mean_mw": own.mean_kw / 1000,
        "water_m3_per_day": own.water_m3_per_hour(own.site_rated, "peak") * 24,
    }


def _period_faults(table: str, run: Calendar, true: dict[str, Numbers]) -> Iterator[str]:
    for column, values in true.items():
        stated = run.scheduled(column)
        # Paused hours magnify the last digit of the gas that is stated to run.
        margin = 1 if column == "paused_gpu_hours_per_year" else 1e-4
        for at, month in run.onsets(differs(stated, values, margin))[:1]:
            yield f"{table} has {column} = {figure(stated[at])} in {month}; the tables give {figure(values[at])}"


def _energy_faults(run: Operation) -> Iterator[str]:
    site, table, prices = run.plan.site, run.plan.tables["energy"], run.prices
    gas_mwh, standby_mwh = run.gas_run_kw / 1000 * HOURS_PER_YEAR, run.curtailment()[0]
    bought_mwh = run.own_mean_kw / 1000 * HOURS_PER_YEAR - gas_mwh - standby_mwh
    starts = np.isin(run.months, np.asarray(run.plan.tables["schedule"]["start"], str))
    market_usd = pd.Series(market_usd_per_mwh(run)).groupby(starts.cumsum()).transform("mean").to_numpy()
    sources = {
        "grid": (bought_mwh * (1 - site.ppa_share), market_usd, site.co2_kg_per_mwh),
        "power agreement": (bought_mwh * site.ppa_share, site.ppa_usd_per_mwh, site.ppa_co2_kg_per_mwh),
        "gas": (gas_mwh, prices.gas.usd_per_mwh, prices.gas.co2_kg_per_mwh),
        "standby": (standby_mwh, prices.standby.usd_per_mwh, prices.standby.co2_kg_per_mwh),
    }
    columns = ("mwh_per_year", "usd_per_mwh", "co2_kg_per_mwh", "co2_tonnes_per_year")
    rows = table.assign(**{column: numbers(table, column) for column in columns})
    stated = {(row.start, row.source): row for row in rows.itertuples()}
    for at in np.flatnonzero(starts):
        for source, (mwh, usd, kg) in sources.items():
            if row := stated.pop((run.months[at], source), None):
                figures = mwh[at], np.broadcast_to(usd, mwh.shape)[at], kg, None if kg is None else mwh[at] * kg / 1000
                true = dict(zip(columns, figures, strict=True))
                yield from disagreements(f"energy.csv, for {source} from {row.start},", row, true, "the tables")
            elif abs(mwh[at]) > 0.01:
                yield f"energy.csv lacks the {mwh[at]:,.0f} MWh a year of {source} from {run.months[at]}"
    for start, source in stated:
        yield f"energy.csv has a row for {source!r} from {start}, which is no source and period of the plan"


def _lost_rows(plan: Plan) -> Iterator[str]:
    racks = plan.tables["racks"]
    loops = {("cooling", "name"): racks.loc[racks["kind"] == "cdu", "pod"]}
    for (table, column), names in (REPORTED_ROWS | loops).items():
        for name in sorted(set(names) - set(plan.tables[table][column])):
            yield f"{table}.csv has no row {name!r}"
