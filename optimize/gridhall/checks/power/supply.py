"""Power in every month: feeds and gas against the load, the plant that carries it, and its outages and carbon."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gridhall.checks.cluster_run import Draw
from gridhall.checks.faults import FIGURE_SHARE, TOLERANCE_KW, Numbers, first_faults
from gridhall.checks.operation import Operation
from gridhall.checks.power.plant_units import house_generators
from gridhall.checks.rows import filled, in_hall, numbers, plant_halls
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.result import Fault, Plan
from gridhall.study.months import HOURS_PER_YEAR
from gridhall.study.settings import SURVIVE_LEVELS

RULES = ("supply", "power-plant", "gas", "availability", "carbon")


def faults(plan: Plan) -> Iterator[Fault]:
    run = Operation(plan)
    judges = (_supply_faults, _plant_faults, _gas_faults, _availability_faults, _carbon_faults)
    for rule, judge in zip(RULES, judges, strict=True):
        yield from first_faults(rule, judge(run))


def _supply_faults(run: Operation) -> Iterator[str]:
    promised, least = run.plan.campus.survives, run.plan.study.power.survive
    if SURVIVE_LEVELS.index(promised) < SURVIVE_LEVELS.index(least):
        yield f"plan.json has survives = {promised!r}; power.survive asks for {least!r}"
    for lost, left_kw in run.supply_after_losses_kw().items():
        firm_kw, when = left_kw + run.gas_kw, f" after the loss of {lost}" if lost else ""
        for at, month in run.onsets(run.peak_kw > firm_kw + TOLERANCE_KW):
            yield (
                f"firm supply is {firm_kw[at] / 1000:,.3f} MW in {month}{when}; "
                f"the hottest hour needs {run.peak_kw[at] / 1000:,.3f} MW"
            )


def _plant_faults(run: Operation) -> Iterator[str]:
    plan = run.plan
    if plan.site.is_colo:
        return
    yield from _carrying_faults(run, "main", "", run.peak_kw, plan.tables["power"]["kind"] == "main-transformer")
    generators, halls = house_generators(plan), plant_halls(plan, "power")
    for own in run.clusters:
        for hall, draw in own.hall_draws().items():
            yield from _carrying_faults(run, "house", hall, own.house_kw(draw, "peak"), generators & (halls == hall))


def _carrying_faults(run: Operation, name: str, hall: str, need_kw: Numbers, units: pd.Series) -> Iterator[str]:
    """`units` marks the plant's rows of power.csv. One with no date comes with its step, and so stands in the end."""
    have_kw, plant = run.plant_kw(name, hall), f"{name} plant{in_hall(hall)}"
    for at, month in run.onsets(need_kw > have_kw + TOLERANCE_KW):
        yield f"in {month} the {plant} carries {have_kw[at]:,.0f} kW; the load is {need_kw[at]:,.0f} kW"
    rows = filled(run.plan, "power", "live", "rating_kw")[units]
    scheme, rated_kw = (
        run.plan.study.catalog.redundancy[run.plan.campus.redundancy],
        run.total(rows["live"], rows["rating_kw"]),
    )
    if scheme.arrangement == "shared":
        firm_kw = rated_kw * scheme.usable_share
    else:
        firm_kw = np.maximum(rated_kw - scheme.spares * max(rows["rating_kw"], default=0), 0)
    for at, month in run.onsets(have_kw > firm_kw + TOLERANCE_KW):
        yield (
            f"in {month} plant.csv counts on {have_kw[at]:,.0f} kW of {plant}; "
            f"as {run.plan.campus.redundancy}, the units in power.csv carry {firm_kw[at]:,.0f} kW"
        )


def _gas_faults(run: Operation) -> Iterator[str]:
    plan, power = run.plan, run.plan.tables["power"]
    engines_kw = numbers(power, "rating_kw")[power["kind"] == "gas-engine"].fillna(0)
    firm_kw = engines_kw.sum() - max(engines_kw, default=0)
    if run.gas_kw[-1] > firm_kw + TOLERANCE_KW:
        yield f"plant.csv counts on {run.gas_kw[-1]:,.0f} kW of gas; with one engine out there is {firm_kw:,.0f} kW"
    nameplate_kw = max(engines_kw.sum(), run.gas_kw[-1]) / plan.study.catalog.gas_supply[STANDARD].firm_share
    if plan.site.onsite_gas_mw is not None and nameplate_kw > 1000 * plan.site.onsite_gas_mw + TOLERANCE_KW:
        yield f"the gas engines total {nameplate_kw / 1000:,.2f} MW; onsite_gas_mw is {plan.site.onsite_gas_mw:g}"

    # Mean over peak, for whichever of air-cooled racks, liquid-cooled racks and pumps has it lowest.
    pure = Draw(it_kw=np.array([1.0, 1, 0]), pump_kw=np.array([0.0, 0, 1]), liquid_kw=np.array([0.0, 1, 0]))
    ratio = min((own.meter_kw(pure, "mean") / own.meter_kw(pure, "peak")).min() for own in run.clusters)
    factor = plan.study.workload.power_utilisation * ratio
    left_kw = np.min(list(run.supply_after_losses_kw().values()), axis=0)
    peak, mean = ("gas_peak_mw", run.gas_peak_kw), ("gas_run_mw", run.gas_run_kw)
    limits = (
        (*peak, "above", run.gas_kw, "firm gas plant"),
        (*peak, "above", run.peak_kw, "peak load"),
        (*peak, "below", np.minimum(run.peak_kw - left_kw, run.gas_kw), "peak load that the feeds cannot bring"),
        (*mean, "above", run.gas_peak_kw, "peak load that gas carries"),
        (*mean, "above", run.mean_kw, "mean load"),
        (*mean, "below", np.minimum(run.mean_kw - run.supply_kw, run.gas_kw), "mean load that the feeds cannot bring"),
        (*mean, "below", factor * run.gas_peak_kw, "mean output that goes with gas_peak_mw"),
    )
    for column, stated_kw, side, limit_kw, what in limits:
        excess_kw = stated_kw - limit_kw if side == "above" else limit_kw - stated_kw
        for at, month in run.onsets(excess_kw > TOLERANCE_KW):
            yield (
                f"in {month} schedule.csv has {column} = {stated_kw[at] / 1000:.3f}, "
                f"{side} the {limit_kw[at] / 1000:.3f} MW of {what}"
            )


def _availability_faults(run: Operation) -> Iterator[str]:
    hours = np.max([run.outages(own)[1] * (own.compute_racks > 0) for own in run.clusters], axis=0)
    least, availability = run.plan.study.power.min_availability, 1 - hours / HOURS_PER_YEAR
    for at, month in run.onsets(availability < least - 1e-12):
        yield f"from {month} availability is {availability[at]:.7f}; power.min_availability is {least:.7f}"


def _carbon_faults(run: Operation) -> Iterator[str]:
    cap_tonnes, tonnes = run.plan.study.carbon.max_tonnes_per_year, run.co2_tonnes_per_year()
    if cap_tonnes is None:
        return
    if run.prices.grid.co2_kg_per_mwh is None:
        yield f"{run.plan.site.name} has no co2_kg_per_mwh, so carbon.max_tonnes_per_year cannot be shown to hold"
    for at, month in run.onsets(tonnes > cap_tonnes * (1 + FIGURE_SHARE) + 0.01):
        yield f"from {month} the campus emits {tonnes[at]:,.0f} t a year; carbon.max_tonnes_per_year is {cap_tonnes:,g}"
