"""Load swings: the trace is played through the floor and the storage that swing.csv lists."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridhall.checks.faults import first_faults
from gridhall.checks.rows import compute_racks, servers_kw
from gridhall.checks.scope import each_cluster
from gridhall.engineering.smoothing.profile import RAMP_WINDOW_S, Samples, running_load
from gridhall.equipment.catalog import STANDARD
from gridhall.equipment.smoothing import Store
from gridhall.plan.result import Fault, Plan
from gridhall.study.months import HOURS_PER_YEAR

RULES = ("swing",)
STORE_ROWS = {"rack": "rack storage", "site": "site battery"}
SETTINGS = ("floor_share", "power_kw", "energy_kwh", "averaging_s", "absorbed_share", "burn_kw", "floor_ramp_s")
DAY_S = 86_400
TOLERANCE = 1e-4


@dataclass(frozen=True)
class BoughtStore:
    name: str
    store: Store
    kw: float
    kwh: float
    averaging_s: float
    absorbed_share: float


@dataclass(frozen=True)
class Bought:
    floor_share: float
    floor_ramp_s: float
    burn_kw: float
    rack: BoughtStore
    site: BoughtStore


@dataclass(frozen=True)
class MeterTrace:
    """One period of the compute load at the meter."""

    step_s: float
    before_kw: Samples
    after_kw: Samples
    floor_kw: float  # these two are means
    discharge_kw: tuple[float, float]  # of rack storage and site battery


@each_cluster
def faults(plan: Plan) -> Iterator[Fault]:
    bought = read_bought(plan)
    messages = list(_setting_faults(plan, bought))
    if not messages:  # settings that are out of range cannot be played
        messages = [*_record_faults(plan, bought), *_floor_ramp_faults(plan, bought), *_simulated_faults(plan, bought)]
    yield from first_faults("swing", messages)


def read_bought(plan: Plan) -> Bought:
    """A row or cell that is missing counts as nothing bought."""
    table = plan.tables.get("swing", pd.DataFrame()).reindex(columns=["name", *SETTINGS])
    rows = table.drop_duplicates("name").set_index("name").reindex(["power floor", *STORE_ROWS.values()])
    cells = rows.apply(pd.to_numeric, errors="coerce").fillna(0)
    rack, site = (
        BoughtStore(name, plan.study.catalog.stores[kind], *map(float, cells.loc[name, list(SETTINGS[1:5])]))
        for kind, name in STORE_ROWS.items()
    )
    floor = cells.loc["power floor"]
    return Bought(float(floor["floor_share"]), float(floor["floor_ramp_s"]), float(cells["burn_kw"].sum()), rack, site)


def simulate_running(plan: Plan, bought: Bought) -> MeterTrace:
    load = running_load(plan.study)
    return _simulate(plan, bought, load.shares, load.step_s)


def simulate_start_and_stop(plan: Plan, bought: Bought) -> MeterTrace | None:
    """From rest to the job's highest draw and back, each held until all has settled. None where no limit judges it."""
    load = running_load(plan.study)
    if load.rest_share is None or plan.site.max_ramp_mw_per_min is None:
        return None
    hold_s = math.ceil(bought.rack.averaging_s + bought.site.averaging_s) + 2 * RAMP_WINDOW_S
    levels = [load.rest_share, load.shares.max(), load.rest_share]
    return _simulate(plan, bought, np.repeat(levels, [RAMP_WINDOW_S, hold_s, hold_s]), 1)


def largest_change_mw(kw: Samples, step_s: float, window_s: float) -> float:
    steps = min(len(kw), max(1, math.ceil(round(window_s / step_s, 6))))
    window = pd.Series(np.concatenate([kw, kw[:steps]])).rolling(steps + 1)
    return float((window.max() - window.min()).max()) / 1000


def _rated_kw(plan: Plan) -> float:
    return float(np.fmax(servers_kw(plan), plan.study.catalog.racks[plan.campus.rack].rated_kw).sum())


def _simulate(plan: Plan, bought: Bought, shares: Samples, step_s: float) -> MeterTrace:
    rated_kw, factor = _rated_kw(plan), plan.study.catalog.smoothing_rules[STANDARD].meter_factor
    floored_kw = np.maximum(shares, bought.floor_share) * rated_kw
    racks_kw, rack_discharge_kw = _through(bought.rack, floored_kw, step_s)
    meter_kw, site_discharge_kw = _through(bought.site, racks_kw * factor, step_s)
    floor_kw = float((floored_kw - shares * rated_kw).mean())
    return MeterTrace(step_s, shares * rated_kw * factor, meter_kw, floor_kw, (rack_discharge_kw, site_discharge_kw))


def _through(storage: BoughtStore, load_kw: Samples, step_s: float) -> tuple[Samples, float]:
    """The draw upstream of a store, and the store's mean discharge."""
    store, samples = storage.store, max(1, round(storage.averaging_s / step_s))
    periods, rest = divmod(samples, len(load_kw))
    mean_kw = load_kw.mean()
    sums = np.cumsum(np.concatenate([[0], load_kw - mean_kw, load_kw - mean_kw]))
    now = np.arange(len(load_kw)) + len(load_kw)
    average_kw = mean_kw + (sums[now] - sums[now - rest]) / (periods * len(load_kw) + rest)

    most_kw = min(storage.kw, storage.kwh * 3600 / store.min_seconds) if store.min_seconds else storage.kw
    out_kw = np.clip(storage.absorbed_share * (load_kw - average_kw), -most_kw, most_kw)
    drain_kw = np.where(out_kw > 0, out_kw / store.round_trip, out_kw)
    trickle_kw = float(drain_kw.mean())  # drawn steadily, to make up the losses
    charge_kj = np.cumsum(trickle_kw - drain_kw) * step_s
    usable_kj = storage.kwh * 3600 * store.usable_share
    if np.ptp(charge_kj) > usable_kj:
        drain_kw = _limited_by_charge(drain_kw - trickle_kw, usable_kj / step_s) + trickle_kw
        out_kw = np.where(drain_kw > 0, drain_kw * store.round_trip, drain_kw)
    return load_kw - out_kw + trickle_kw, float(np.maximum(out_kw, 0).mean())


def _limited_by_charge(drain_kw: Samples, full: float) -> Samples:
    """A store gives nothing when empty and takes nothing when full. The first of two periods lets it settle."""
    levels = [full / 2]
    for drain in drain_kw.tolist() * 2:
        levels.append(min(max(levels[-1] - drain, 0), full))
    return -np.diff(levels)[len(drain_kw) :]


def _setting_faults(plan: Plan, bought: Bought) -> Iterator[str]:
    catalog, load = plan.study.catalog, running_load(plan.study)
    rules, racks = catalog.smoothing_rules[STANDARD], len(compute_racks(plan))
    longest_s = DAY_S if plan.site.max_ramp_mw_per_min else max(DAY_S, len(load.shares) * load.step_s)
    rack_kw = racks * catalog.racks[plan.campus.rack].rated_kw * rules.max_rack_kw_share
    ranges = [("power floor", "floor_share", bought.floor_share, rules.max_floor_share)]
    for storage, kw, kwh in ((bought.rack, rack_kw, racks * rules.max_rack_kwh), (bought.site, 1e12, 1e12)):
        ranges += [
            (storage.name, "power_kw", storage.kw, kw),
            (storage.name, "energy_kwh", storage.kwh, kwh),
            (storage.name, "averaging_s", storage.averaging_s, longest_s),
            (storage.name, "absorbed_share", storage.absorbed_share, 1),
        ]
    for row, column, value, most in ranges:
        if not 0 <= value <= most * (1 + TOLERANCE):
            yield f"swing.csv: {column} of the {row} is {value:g}; it must lie between 0 and {most:g}"


def _record_faults(plan: Plan, bought: Bought) -> Iterator[str]:
    """plan.json and bom.csv must hold what was simulated."""
    simulated = {
        "power_floor": bought.floor_share,
        "battery_mw": (bought.rack.kw + bought.site.kw) / 1000,
        "battery_mwh": (bought.rack.kwh + bought.site.kwh) / 1000,
    }
    for key, value in simulated.items():
        stated = getattr(plan.campus, key)
        if not math.isclose(stated, value, rel_tol=TOLERANCE, abs_tol=1e-6):
            yield f"plan.json has {key} = {stated:g}; swing.csv has {value:g}"

    # All is linear, so storage that grows in step with the racks holds in every period if it holds in the last.
    bom, live = plan.tables["bom"], compute_racks(plan)["live"]
    for storage in (bought.rack, bought.site):
        for unit, full in (("kW", storage.kw), ("kWh", storage.kwh)):
            lines = bom[(bom["asset"] == "battery") & (bom["unit"] == unit)]
            lines = lines[[item.startswith(storage.store.title) for item in lines["item"]]] if len(lines) else lines
            for month in sorted(set(live)):
                need, have = full * (live <= month).mean(), lines.loc[lines["live"] <= month, "quantity"].sum()
                if have < need * (1 - TOLERANCE) - 1e-3:
                    yield f"by {month} bom.csv buys {have:g} {unit} of {storage.name}; the racks need {need:g}"


def _floor_ramp_faults(plan: Plan, bought: Bought) -> Iterator[str]:
    """The floor is raised evenly before a job starts, and lowered after it stops."""
    rest_share, limit_mw = running_load(plan.study).rest_share, plan.site.max_ramp_mw_per_min
    if rest_share is None or limit_mw is None:
        return
    factor = plan.study.catalog.smoothing_rules[STANDARD].meter_factor
    rise_mw = (bought.floor_share - rest_share) * _rated_kw(plan) * factor / 1000
    ramp_mw = rise_mw * RAMP_WINDOW_S / max(bought.floor_ramp_s, RAMP_WINDOW_S)
    if ramp_mw > limit_mw * (1 + TOLERANCE):
        yield f"raising the floor ramps by {ramp_mw:,.3f} MW a minute; max_ramp_mw_per_min is {limit_mw:g}"


def _simulated_faults(plan: Plan, bought: Bought) -> Iterator[str]:
    site, window_s = plan.site, plan.study.catalog.smoothing_rules[STANDARD].swing_window_s
    running = simulate_running(plan, bought)
    limits = (
        ("a running job", running, window_s, "max_swing_mw"),
        ("a running job", running, RAMP_WINDOW_S, "max_ramp_mw_per_min"),
        ("a job's start or stop", simulate_start_and_stop(plan, bought), RAMP_WINDOW_S, "max_ramp_mw_per_min"),
    )
    for event, run, seconds, key in limits:
        if run is not None and (limit_mw := getattr(site, key)) is not None:
            change_mw = largest_change_mw(run.after_kw, run.step_s, seconds)
            if change_mw > limit_mw * (1 + TOLERANCE) + 1e-6:
                yield f"{event} moves the meter by {change_mw:,.3f} MW in {seconds:g} s; {key} is {limit_mw:g}"

    burn_kw = running.floor_kw
    for storage, discharge_kw in zip((bought.rack, bought.site), running.discharge_kw, strict=True):
        burn_kw += discharge_kw * (1 / storage.store.round_trip - 1)
        cycles = discharge_kw * HOURS_PER_YEAR / storage.kwh if storage.kwh else 0
        if cycles > storage.store.max_cycles_per_year * (1 + TOLERANCE):
            most = storage.store.max_cycles_per_year
            yield f"the {storage.name} goes through {cycles:,.0f} full cycles a year; it stands {most:,.0f}"
    if bought.burn_kw < burn_kw * (1 - TOLERANCE) - 0.01:
        yield f"the floor and the storage burn {burn_kw:,.1f} kW; swing.csv counts {bought.burn_kw:,.1f}"
