"""What a campus and each of its clusters use in each period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gridhall.design.option import Option
from gridhall.design.periods import Period
from gridhall.design.running import Usage, co2_tonnes_per_year, curtailed, drawn, lost_gpus, site_mean_kw
from gridhall.design.supply import contracted_kw, step_kw
from gridhall.engineering.loads import Load, total_load
from gridhall.model.decisions import Decisions, Stage
from gridhall.study.feeds import Feed


@dataclass(frozen=True)
class Running:
    """Of one cluster, or of a campus. A campus of one cluster is both; one of several has only what they share."""

    decisions: Decisions
    time: int
    usage: Usage
    weakest: Feed | None  # the least reliable source in use; none is gas
    clusters: tuple["Running", ...] = ()

    @property
    def members(self) -> tuple["Running", ...]:
        return self.clusters or (self,)

    @property
    def option(self) -> Option:
        return self.decisions.option

    @property
    def period(self) -> Period:
        return self.option.periods[self.time]

    @property
    def stage(self) -> Stage:
        return self.decisions.stages[self.time]

    @property
    def site_load(self) -> Load:
        """Installed racks included."""
        return total_load(own.usage.load + own.option.installed * own.stage.opened for own in self.members)

    @property
    def live_gpus(self) -> float:
        return sum(own.stage.racks * own.option.cluster.gpus_per_rack for own in self.members)

    @property
    def live_kw(self) -> dict[str, float]:
        return {feed.name: step_kw(feed, self.stage.feed_steps[feed.name]) for feed in self.option.feeds}

    @property
    def peak_kw(self) -> float:
        return sum(own.option.meter.peak_kw(own.site_load) for own in self.members)

    @property
    def mean_kw(self) -> float:
        return sum(site_mean_kw(own.option, own.usage) for own in self.members)

    @property
    def own_mean_kw(self) -> float:
        """Of one cluster, without installed racks."""
        return self.option.meter.mean_kw(drawn(self.option, self.usage))

    @property
    def co2_tonnes(self) -> float | None:
        """A year."""
        if self.option.site_data.energy.grid.co2_kg_per_mwh is None:
            return None
        return sum(co2_tonnes_per_year(own.option, own.usage) for own in (self, *self.clusters))


def runnings(decisions: Decisions) -> Iterator[Running]:
    option = decisions.option
    for time, stage in enumerate(decisions.stages):
        in_use = [source for source in option.sources if (stage.feed_steps[source.name] if source else stage.gas_kw)]
        weakest = max(in_use or option.sources, key=lambda source: option.outages(source).hours_per_year)
        hours = option.supply_outages(weakest).hours_per_year
        each = [Running(own, time, _usage(own, time, hours), weakest) for own in decisions.members]
        plain = Running(decisions, time, Usage(stage.opened), weakest, tuple(each)) if decisions.clusters else each[0]
        usage = replace(
            curtailed(option, plain.usage, plain.live_gpus, stage.feed_steps, plain.mean_kw - stage.gas_run_kw),
            gas_kw=stage.gas_kw,
            gas_run_kw=stage.gas_run_kw,
            contracted_kw=sum(contracted_kw(feed, stage.feed_steps[feed.name]) for feed in option.feeds),
        )
        yield replace(plain, usage=usage)


def _usage(decisions: Decisions, time: int, supply_outage_hours: float) -> Usage:
    option, design, stage = decisions.option, decisions.option.cluster, decisions.stages[time]
    period, kinds = option.periods[time], decisions.buildings.kinds
    load = (
        design.pod.rack.load * stage.racks
        + total_load(pod.frame.load * count for pod, count in decisions.pods(stage).items())
        + decisions.buildings.opening.load * stage.opened
        + design.top(option.cores).late.load * stage.core_complete
        + total_load(fill.opening.load * count for fill, count in stage.halls.items())
    )
    is_met = stage.racks >= design.racks_for(period.demand_gpus)
    return Usage(
        stage.opened,
        sum(stage.halls.values()),
        load,
        stage.racks * (option.plant_stopped_hours + supply_outage_hours),
        option.mixes[decisions.mix].burn_kw * stage.racks / design.racks,
        lease_usd=sum(kind.hall.lease_usd(fill) * stage.halls.get(fill, 0) for kind in kinds for fill in kind.fills),
        rented_gpus=0 if is_met else period.demand_gpus - stage.racks * design.gpus_per_rack,
        lost_gpus=lost_gpus(option, period),
    )


def all_live_month(periods: Sequence[Running]) -> int:
    return next(running.period.start for running in periods if running.live_gpus == periods[-1].live_gpus)
