"""When things go live: in time for the demand, and not before they can."""

import math
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from gridhall.checks.cluster_run import cluster_run
from gridhall.checks.faults import disagreements, first_faults
from gridhall.checks.money.lines import packages
from gridhall.checks.operation import Operation
from gridhall.checks.rows import compute_racks
from gridhall.checks.scope import by_cluster
from gridhall.engineering.money.lead_times import (
    commissioning_months,
    first_move,
    order_limits,
    racks_per_month,
    ready_month,
)
from gridhall.plan.result import Fault, Plan
from gridhall.study.months import month_text
from gridhall.wording import counted

RULES = ("demand", "ready", "interconnection", "lead-time", "installation")
TOLERANCE_GPUS = 0.01


def faults(plan: Plan) -> Iterator[Fault]:
    run = Operation(plan)
    yield from first_faults("demand", chain(by_cluster(plan, _demand_faults), _rent_faults(run)))
    yield from first_faults("ready", chain(_hall_faults(plan), by_cluster(plan, _rack_faults), _horizon_faults(plan)))
    yield from first_faults("interconnection", _feed_faults(plan))
    yield from first_faults("lead-time", _lead_time_faults(run))
    yield from first_faults("installation", _installation_faults(run))


def _demand_faults(plan: Plan) -> Iterator[str]:
    run = cluster_run(plan)
    rented_gpus = run.scheduled("rented_gpus")
    for at, month in run.onsets(run.live_gpus + rented_gpus < run.demand_gpus - TOLERANCE_GPUS):
        yield (
            f"in {month} racks.csv has {run.live_gpus[at]:,.0f} GPUs live and schedule.csv rents "
            f"{rented_gpus[at]:,.0f}; the demand is {run.demand_gpus[at]:,}"
        )


def _rent_faults(run: Operation) -> Iterator[str]:
    late, by_clusters = run.plan.study.late, run.summed(lambda own: own.scheduled("rented_gpus"))
    for at, month in run.onsets(np.abs(run.rented_gpus - by_clusters) > TOLERANCE_GPUS):
        yield f"in {month} schedule.csv rents {run.rented_gpus[at]:,.0f} GPUs, and rollout.csv {by_clusters[at]:,.0f}"
    reason = f"all must be live by late.latest = {month_text(late.latest)}" if late else "the study has no [late]"
    for at, month in run.onsets((run.rented_gpus > TOLERANCE_GPUS) & (run.numbers >= (late.latest if late else 0))):
        yield f"in {month} schedule.csv rents {run.rented_gpus[at]:,.0f} GPUs, and {reason}"


def _hall_faults(plan: Plan) -> Iterator[str]:
    site, racks = plan.site, plan.tables["racks"]
    permitted, fitted = (
        first_move(plan.study, site) + site.permit_months,
        set(racks.loc[racks["kind"] != "installed", "hall"]),
    )
    ready = {hall.name: hall.ready for hall in site.halls}
    for hall in plan.tables["halls"].itertuples():
        if hall.kind != "listed":
            waits = {"permits and construction take until": permitted + site.construction_months}
        elif hall.hall in fitted:
            waits = {"permits and fit-out take until": permitted + site.fit_out_months}
            waits["the study has it ready in"] = ready[hall.hall] or 0
        else:
            continue
        for reason, month in waits.items():
            if hall.live < month_text(month + commissioning_months(plan.study)):
                yield f"hall {hall.hall} is live in {hall.live}; {reason} {month_text(month)}{_and_commissioning(plan)}"


def _and_commissioning(plan: Plan) -> str:
    months = commissioning_months(plan.study)
    return f", and commissioning takes {counted(months, 'month')}" if months else ""


def _lead_time_faults(run: Operation) -> Iterator[str]:
    plan, study = run.plan, run.plan.study
    for name, live in plan.tables["bom"].groupby(packages(plan))["live"].min().items() if study.schedule else ():
        package = study.catalog.package(name)
        if package.lead_weeks is None or package.asset == "connection":  # these have dates of their own
            continue
        first = first_move(study, plan.site) + math.ceil(package.lead_weeks * 12 / 52) + package.install_months
        first += 0 if study.catalog.assets[package.asset].is_it else commissioning_months(study)
        if live < month_text(first):
            yield f"bom.csv uses {package.title or name} from {live}; their lead time runs to {month_text(first)}"
    standing = {"gpus": run.live_gpus, "main": run.plant_kw("main"), "gas": run.gas_kw}
    earlier = study.commitments.at(plan.site.name) if study.commitments else None
    for limit in earlier.limits if earlier else ():
        what, own = "GPUs" if limit.what == "gpus" else f"kW of {limit.what} plant", standing[limit.what]
        for at, month in run.onsets((own > limit.most * (1 + 1e-4) + TOLERANCE_GPUS) & (run.numbers < limit.before)):
            yield f"{own[at]:,.0f} {what} are live in {month}; only {limit.most:,.0f} were ordered in time for that"


def _installation_faults(run: Operation) -> Iterator[str]:
    """Installs racks as fast as the study allows, each into a hall that is ready and on power that is commissioned."""
    plan, study = run.plan, run.plan.study
    if not (rate := racks_per_month(study)):
        return
    halls, listed_halls = plan.tables["halls"], {hall.name: hall for hall in plan.site.halls}
    held = halls["hall"].map(compute_racks(plan)["hall"].value_counts()).fillna(0)
    ready = np.array([ready_month(study, plan.site, listed_halls.get(name)) for name in halls["hall"]])
    gas_from = max(
        (one.before for one in order_limits(study, plan.site) if one.what == "gas" and not one.most), default=0
    )
    installed = np.zeros(len(run.months))  # by each month, into what stands in it
    rack_kw = min(own.rack_kw("peak") for own in run.clusters)
    for month in range(ready.min(), study.end_month):
        by = month - commissioning_months(study)
        if month in (*ready, gas_from) or any(step.ready == by for feed in run.feeds for step in feed.steps):
            feeds_kw = sum(run.feed_steps_kw(feed, lambda step, by=by: step.ready <= by) for feed in run.feeds)  # type: ignore[misc]
            powered = (feeds_kw + run.gas_kw * (gas_from <= month)) / rack_kw
            room = np.minimum(run.total(halls["live"], held * (ready <= month)), powered)
        installed = np.where(run.numbers > month, np.minimum(installed + rate, room), installed)
    for at, when in run.onsets(run.compute_racks > installed + 1e-3):
        yield f"{run.compute_racks[at]:,.0f} racks are live in {when}; {rate} a month allow {installed[at]:,.0f}"


def _rack_faults(plan: Plan) -> Iterator[str]:
    racks, halls = plan.tables["racks"], plan.tables["halls"]
    new, compute = racks[racks["kind"] != "installed"], racks[racks["kind"] == "compute"]
    support = new[new["kind"] != "compute"]
    core_live = min(racks.loc[racks["kind"] == "core", "live"], default="")  # the rest may follow
    waits = (
        ("its hall", new, new["hall"].map(halls.set_index("hall")["live"])),
        ("the rest of its pod", compute, compute["pod"].map(support.groupby("pod")["live"].max())),
        ("its hall's hub", compute, compute["hall"].map(new[new["kind"] == "spine"].groupby("hall")["live"].max())),
        ("the core", compute, compute["live"].map(lambda _: core_live)),
    )
    for what, rows, needed in waits:
        for rack, live, month in zip(rows["rack"].tolist(), rows["live"].tolist(), needed.tolist(), strict=True):
            if isinstance(month, str) and live < month:
                yield f"rack {rack} is live in {live}, and {what} in {month}"
    first = min(new["live"], default="")
    for rack in racks[(racks["kind"] == "installed") & (racks["live"] > first)].itertuples():
        yield f"installed rack {rack.rack} is live in {rack.live}; its load counts from the first rack, in {first}"


def _horizon_faults(plan: Plan) -> Iterator[str]:
    """Nothing is charged or judged outside the months of operation."""
    first, last = month_text(plan.study.first_month), month_text(plan.study.end_month - 1)
    for name in ("halls", "racks", "supply", "plant", "bom"):
        live = np.asarray(plan.tables[name]["live"], str)
        for row in np.flatnonzero((live < first) | (live > last)):
            yield f"{name}.csv, row {row + 2}, live: {live[row]} is outside the months of operation, {first} to {last}"


def _feed_faults(plan: Plan) -> Iterator[str]:
    feeds = {feed.name: feed for feed in plan.site.feeds}
    for name, rows in plan.tables["supply"].groupby("feed"):
        if name not in feeds:
            yield f"supply.csv has feed {name!r}, which {plan.site.name} lacks"
            continue
        bought, offered = list(rows.sort_values(["ready", "total_mw"]).itertuples()), feeds[name].steps
        if len(bought) > len(offered):
            yield f"supply.csv has {len(bought)} steps of feed {name}; the study has {len(offered)}"
        for number, (row, step) in enumerate(zip(bought, offered, strict=False), 1):
            true = {
                "substation": feeds[name].substation,
                "total_mw": np.inf if step.total_mw is None else step.total_mw,
                "ready": month_text(step.ready),
                "connection_usd": step.connection_usd,
            }
            yield from disagreements(f"step {number} of feed {name}", row, true, "the study")
            if row.live < month_text(step.ready + commissioning_months(plan.study)):
                ready = f"it is ready in {month_text(step.ready)}{_and_commissioning(plan)}"
                yield f"step {number} of feed {name} is live in {row.live}; {ready}"
        for number, (earlier, later) in enumerate(pairwise(bought), 2):
            if later.live < earlier.live:
                yield f"step {number} of feed {name} is live in {later.live}, and the step before it in {earlier.live}"
