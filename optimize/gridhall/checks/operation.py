"""The campus month by month, worked out from the racks, feeds and plant that the tables make live."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from gridhall.checks.compare import Numbers
from gridhall.checks.judged import once
from gridhall.checks.rows import compute_racks, plant_halls
from gridhall.checks.scope import clusters_of
from gridhall.checks.tables import numbers
from gridhall.engineering.cooling.paths import climate
from gridhall.engineering.job.useful_work import gpu_worth
from gridhall.engineering.power.design import PowerDesign
from gridhall.engineering.power.energy import energy_prices, engine_hours
from gridhall.engineering.power.reliability import gas_outages_per_year, utility_outages
from gridhall.plan.editions import ENGINE_HOURS_ARE_LIMITED, POWER_LOSSES_ARE_COOLED
from gridhall.plan.result import Plan
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.months import HOURS_PER_YEAR, month_text


class Calendar:
    """The months of operation, or those from an earlier one. Written as 2030-07, they sort as text."""

    def __init__(self, plan: Plan, first: int | None = None) -> None:
        self.plan, study = plan, plan.study
        self.numbers = np.arange(first or study.first_month, study.end_month)
        self.discount = (1 + study.economics.discount_rate) ** (-(self.numbers - study.start) / 12)
        self.months = np.array([month_text(month) for month in self.numbers.tolist()])

    def added(self, live: ArrayLike, amounts: ArrayLike = 1) -> Numbers:
        """What goes live in each month."""
        index = np.searchsorted(self.months, np.asarray(live, str))
        weights = np.broadcast_to(np.asarray(amounts, float), index.shape)
        return np.bincount(index, weights, len(self.months) + 1)[:-1].astype(float)

    def total(self, live: ArrayLike, amounts: ArrayLike = 1) -> Numbers:
        """What is live in each month."""
        return self.added(live, amounts).cumsum()

    def plant_kw(self, name: str, hall: str = "") -> Numbers:
        plant = self.plan.tables["plant"]
        rows = plant[(plant["plant"] == name) & (plant_halls(self.plan, "plant") == hall)]
        return self.total(rows["live"], rows["steps"] * rows["step_kw"])

    def scheduled(self, column: str) -> Numbers:
        """A column of schedule.csv, each row holding until the next."""
        schedule = self.plan.tables["schedule"].sort_values("start")
        row = np.searchsorted(np.asarray(schedule["start"], str), self.months, side="right")
        return np.append(0, numbers(schedule, column))[row]

    def onsets(self, bad: NDArray[np.bool_]) -> list[tuple[int, str]]:
        """The first month of each spell in which something is wrong."""
        return [(int(index), str(self.months[index])) for index in np.flatnonzero(bad & ~np.append(False, bad[:-1]))]


@dataclass(frozen=True)
class Draw:
    it_kw: Numbers
    pump_kw: Numbers
    liquid_kw: Numbers


def power_heat_share(plan: Plan) -> float:
    """The heat of transformers, UPS and busways, for each kW that they bring to a rack."""
    if plan.summary.edition < POWER_LOSSES_ARE_COOLED:
        return 0
    return PowerDesign(plan.study, plan.campus.rack, plan.campus.redundancy).critical_loss


class ClusterRun(Calendar):
    """One cluster's racks, through its own cooling and power chain to the meter."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        study, campus, racks, compute = plan.study, plan.campus, plan.tables["racks"], compute_racks(plan)
        self.climate = climate(study, plan.site, campus.rack, campus.cooling)
        self.chain = PowerDesign(study, campus.rack, campus.redundancy)
        self.power_heat_share = power_heat_share(plan)
        self.compute_racks = self.total(compute["live"])
        self.live_gpus = self.total(compute["live"], compute["gpus"]) * gpu_worth(study, campus.rack)
        self.demand_gpus = np.max([step.total_gpus * (self.numbers >= step.by) for step in study.demand], axis=0)

        # Installed racks load the site, and are no part of what the campus pays for or emits.
        self.own_rated, self.site_rated = self._rated(racks[racks["kind"] != "installed"]), self._rated(racks)
        self.own_mean = self._mean(self.own_rated)
        self.peak_kw = self.meter_kw(self.site_rated, "peak")
        self.mean_kw = self.meter_kw(self._mean(self.site_rated), "mean")
        self.own_peak_kw, self.own_mean_kw = self.meter_kw(self.own_rated, "peak"), self.meter_kw(self.own_mean, "mean")

    def hall_draws(self) -> dict[str, Draw]:
        """The rated load on each hall's own plant."""
        halls = self.plan.tables["racks"].groupby(plant_halls(self.plan, "racks"))
        return {hall: self._rated(racks) for hall, racks in halls}

    def air_kw(self, draw: Draw) -> Numbers:
        return (draw.it_kw + draw.pump_kw) * (1 + self.power_heat_share) - draw.liquid_kw

    def house_kw(self, draw: Draw, hour: str) -> Numbers:
        """`hour` is "peak" or "mean"."""
        liquid, air = (getattr(path, f"{hour}_kw_per_kw") for path in (self.climate.liquid, self.climate.air))
        return liquid * draw.liquid_kw + air * self.air_kw(draw) + self.climate.house_share * draw.it_kw

    def meter_kw(self, draw: Draw, hour: str) -> Numbers:
        racks_kw = (draw.it_kw + draw.pump_kw) * (1 + self.chain.critical_loss)
        return (racks_kw + self.house_kw(draw, hour) * (1 + self.chain.house_loss)) * (1 + self.chain.main_loss)

    def water_m3_per_hour(self, draw: Draw, hour: str) -> Numbers:
        liquid, air = (getattr(path, f"{hour}_l_per_kwh") for path in (self.climate.liquid, self.climate.air))
        return (liquid * draw.liquid_kw + air * self.air_kw(draw)) / 1000

    def rack_kw(self, hour: str) -> float:
        """At the meter, for a compute rack at its rated load."""
        racks = compute_racks(self.plan)
        return float(self.meter_kw(self._rated(racks), hour)[-1]) / max(len(racks), 1)

    def _rated(self, racks: pd.DataFrame) -> Draw:
        live, kw, is_cdu = np.asarray(racks["live"], str), racks["rated_kw"], racks["kind"] == "cdu"
        return Draw(self.total(live, kw * ~is_cdu), self.total(live, kw * is_cdu), self.total(live, racks["liquid_kw"]))

    def _mean(self, rated: Draw) -> Draw:
        """Smoothing burns energy in the compute racks, and grows with them."""
        compute, share = self._rated(compute_racks(self.plan)), self.plan.study.workload.power_utilisation
        burn_share = numbers(self.plan.tables["swing"], "burn_kw").sum() / max(compute.it_kw[-1], 1e-9)
        return Draw(
            share * rated.it_kw + burn_share * compute.it_kw,
            share * rated.pump_kw,
            share * rated.liquid_kw + burn_share * compute.liquid_kw,
        )


cluster_run = once(ClusterRun)


class Operation(Calendar):
    """Arrays run over the months. Only rent and the use of gas, which are decisions, come from schedule.csv."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.clusters = [cluster_run(own) for own in clusters_of(plan)]
        self.prices = energy_prices(plan.study, plan.site)
        firsts = pd.concat(plan.tables[name]["live"] for name in ("halls", "racks", "plant", "supply"))
        self.opened = self.total([firsts.min()])
        self.opening = str(self.months[self.opened.argmax()])

        self.compute_racks = self.summed(lambda own: own.compute_racks)
        self.live_gpus = self.summed(lambda own: own.live_gpus)
        self.demand_gpus = np.max([step.total_gpus * (self.numbers >= step.by) for step in plan.study.demand], axis=0)
        self.rented_gpus = self.scheduled("rented_gpus")
        self.gas_peak_kw, self.gas_run_kw = 1000 * self.scheduled("gas_peak_mw"), 1000 * self.scheduled("gas_run_mw")

        self.it_kw = self.summed(lambda own: own.site_rated.it_kw)
        self.peak_kw, self.mean_kw = self.summed(lambda own: own.peak_kw), self.summed(lambda own: own.mean_kw)
        self.own_it_kw = self.summed(lambda own: own.own_rated.it_kw)
        self.own_mean_kw = self.summed(lambda own: own.own_mean_kw)
        self.mean_water_m3_per_hour = self.summed(lambda own: own.water_m3_per_hour(own.own_mean, "mean"))

        supply = plan.tables["supply"]
        self.feeds = [feed for feed in plan.site.feeds if feed.name in set(supply["feed"])]
        self.feed_kw = {feed.name: np.zeros(len(self.months)) for feed in self.feeds}
        for step in supply[supply["feed"].isin(list(self.feed_kw))].itertuples():
            step_kw = np.where(self.months >= step.live, 1000 * step.total_mw, 0)
            self.feed_kw[step.feed] = np.maximum(self.feed_kw[step.feed], step_kw)
        self.supply_kw = self.feeds_kw(list(self.feed_kw))
        self.gas_kw = self.plant_kw("gas")

    def summed(self, figure: Callable[[ClusterRun], Numbers]) -> Numbers:
        return np.sum([figure(own) for own in self.clusters], axis=0)

    def feeds_kw(self, names: list[str]) -> Numbers:
        return sum((self.feed_kw[name] for name in names), np.zeros(len(self.months)))

    def supply_after_losses_kw(self) -> dict[str, Numbers]:
        """What the feeds give after each loss that the plan promises to survive."""
        survives = self.plan.campus.survives
        if survives == "none" or not self.feeds:
            return {"": self.supply_kw}
        part_of = {feed.name: getattr(feed, "name" if survives == "feed" else "substation") for feed in self.feeds}
        return {
            f"{survives} {lost}".strip(): self.feeds_kw([name for name in part_of if part_of[name] != lost])
            for lost in part_of.values()
        }

    def feed_steps_kw(self, feed: Feed, counts: Callable[[FeedStep], bool]) -> Numbers:
        """The largest connected step, of those that count."""
        supply = self.plan.tables["supply"]
        connected = self.total(supply["live"], supply["feed"] == feed.name)
        each_kw = [
            np.where(connected > number, np.inf if step.total_mw is None else 1000 * step.total_mw, 0)
            for number, step in enumerate(feed.steps)
            if counts(step)
        ]
        return np.max([np.zeros(len(self.months)), *each_kw], axis=0)

    def curtailment(self) -> tuple[Numbers, Numbers]:
        """Standby MWh and paused GPU-hours a year. Curtailed hours coincide, and engines take the deepest cuts."""
        study, first = self.plan.study, self.clusters[0]  # whose racks are the ones to pause
        racks_kw = first.rack_kw("mean") * study.workload.power_utilisation * first.compute_racks[-1]
        gpu_kw = racks_kw / max(first.live_gpus[-1], 1)
        is_limited = self.plan.summary.edition >= ENGINE_HOURS_ARE_LIMITED
        hours_left = engine_hours(study, self.prices, gpu_kw) if is_limited else np.inf
        kwh, gpu_hours = np.zeros((2, len(self.months)))
        levels = sorted({0, *(step.curtailed_hours_per_year for feed in self.feeds for step in feed.steps)})
        for shorter, longer in pairwise(levels):
            left_kw = sum(
                self.feed_steps_kw(feed, lambda step, hours=longer: step.curtailed_hours_per_year < hours)  # type: ignore[misc]
                for feed in self.feeds
            )
            short_kw, on_engines = (
                np.maximum(self.mean_kw - self.gas_run_kw - left_kw, 0),
                min(hours_left, longer - shorter),
            )
            kwh += on_engines * short_kw
            gpu_hours += (longer - shorter - on_engines) * np.minimum(self.live_gpus, short_kw / max(gpu_kw, 1e-9))
            hours_left -= on_engines
        return kwh / 1000, gpu_hours

    def co2_tonnes_per_year(self) -> Numbers:
        """A source with no figure counts as none. Standby never counts as cleaner than the grid."""
        grid, gas, standby = (
            one.co2_kg_per_mwh or 0 for one in (self.prices.grid, self.prices.gas, self.prices.standby)
        )
        gas_mwh, all_mwh = (kw * HOURS_PER_YEAR / 1000 for kw in (self.gas_run_kw, self.own_mean_kw))
        standby_mwh = self.curtailment()[0]
        return (gas_mwh * gas + standby_mwh * max(standby, grid) + (all_mwh - gas_mwh - standby_mwh) * grid) / 1000

    def outages(self, cluster: ClusterRun) -> tuple[Numbers, Numbers]:
        """Interruptions and their hours a year, at the rate of the least reliable source in use."""
        study, supply = self.plan.study, self.plan.tables["supply"]
        sources = [(self.gas_peak_kw > 0, utility_outages(study, "none", gas_outages_per_year(study)))]
        for feed in self.feeds:
            connected = self.total(supply.loc[supply["feed"] == feed.name, "live"]) > 0
            sources.append((connected, utility_outages(study, self.plan.campus.survives, feed.outages_per_year)))
        count, hours = np.zeros(len(self.months)), np.zeros(len(self.months))
        for in_use, rate in sorted(sources, key=lambda source: source[1].hours_per_year):
            count[in_use], hours[in_use] = rate.per_year, rate.hours_per_year
        return count + cluster.chain.plant_outages.per_year, hours + cluster.chain.plant_outages.hours_per_year
