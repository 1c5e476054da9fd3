"""The campus month by month, worked out from the racks, feeds and plant that the tables make live."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from gridhall.checks.calendar import Calendar
from gridhall.checks.cluster_run import ClusterRun, cluster_run
from gridhall.checks.faults import Numbers
from gridhall.checks.scope import clusters_of
from gridhall.engineering.power.energy import energy_prices, engine_hours
from gridhall.engineering.power.reliability import gas_outages_per_year, utility_outages
from gridhall.plan.editions import ENGINE_HOURS_ARE_LIMITED
from gridhall.plan.result import Plan
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.months import HOURS_PER_YEAR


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
