"""Each scenario as an ordinary study, with the same months of operation and the same finished campus."""

from typing import Any

from gridhall.study.feeds import Feed
from gridhall.study.scenarios import Change, Risk, Scenario
from gridhall.study.schema import Study
from gridhall.study.settings import Decision, DemandStep
from gridhall.study.sites import Site

PROMISED = Scenario(name="as promised", probability=1)


def likeliest_first(study: Study) -> list[Scenario]:
    """Among equals, the study's order holds."""
    return sorted(study.scenarios, key=lambda scenario: -scenario.probability)


def final_gpus(study: Study, scenario: Scenario) -> int:
    return (scenario.demand or study.demand)[-1].total_gpus


def scenario_study(study: Study, scenario: Scenario) -> Study:
    changes = {(change.site, change.feed): change for change in scenario.at}
    sites = tuple(_site(site, scenario, changes, study.start) for site in study.sites)
    late = study.late and study.late.model_copy(
        update={"rent_usd_per_gpu_hour": study.late.rent_usd_per_gpu_hour * scenario.rent_price_factor}
    )
    pins = study.pins
    if pins:  # a pinned feed is ordered, but the plan cannot make it arrive
        lost = _arriving(study.sites, study.end_month) - _arriving(sites, study.end_month)
        pins = tuple(Decision(site=pin.site) if (pin.site, pin.feed) in lost else pin for pin in pins)
    changed = {"sites": sites, "late": late, "pins": pins, "demand": _demand(study, scenario)}
    return study.model_copy(update=changed | {"scenarios": (), "risk": Risk()})


def _arriving(sites: tuple[Site, ...], end_month: int) -> set[tuple[str, str]]:
    return {(site.name, feed.name) for site in sites for feed in site.feeds if feed.steps[0].ready < end_month}


def _demand(study: Study, scenario: Scenario) -> tuple[DemandStep, ...]:
    """Where demand stays below the largest, the rest of the campus is due in the last month."""
    largest = max(final_gpus(study, each) for each in study.scenarios)
    gpus_by = {study.first_month: 0}
    gpus_by |= {step.by: min(step.total_gpus, largest) for step in scenario.demand or study.demand}
    if max(gpus_by.values()) < largest:
        gpus_by[study.end_month - 1] = largest
    # A study file may not ask for no GPUs, but a scenario whose demand starts late does at first.
    return tuple(DemandStep.model_construct(total_gpus=gpus, by=month) for month, gpus in gpus_by.items())


def _site(site: Site, scenario: Scenario, changes: dict[tuple[str, str | None], Change], start: int) -> Site:
    own = changes.get((site.name, None))

    def factor(name: str) -> Any:
        return getattr(scenario if own is None or getattr(own, name) is None else own, name)

    def slip_months(feed: Feed) -> int | None:
        for change in filter(None, (changes.get((site.name, feed.name)), own)):
            if change.never_arrives or change.slip_months is not None:
                return change.slip_months
            if change.never_arrives is not None:  # spared the fate of its site's other feeds
                return scenario.slip_months if own is None or own.slip_months is None else own.slip_months
        return scenario.slip_months

    feeds = (_slipped(feed, slip_months(feed), start) for feed in site.feeds)
    return site.model_copy(
        update={
            "feeds": tuple(feed for feed in feeds if feed.steps),
            "energy_usd_per_mwh": site.energy_usd_per_mwh * factor("energy_price_factor"),
            "gas_usd_per_mmbtu": site.gas_usd_per_mmbtu * factor("gas_price_factor"),
            "build_cost_factor": site.build_cost_factor * factor("build_cost_factor"),
        }
    )


def _slipped(feed: Feed, months: int | None, start: int) -> Feed:
    """`None` is never. A step that is ready at the study's start is a fact, not a promise."""
    standing, promised = ([step for step in feed.steps if (step.ready > start) == later] for later in (False, True))
    moved = [] if months is None else [step.model_copy(update={"ready": step.ready + months}) for step in promised]
    return feed.model_copy(update={"steps": (*standing, *moved)})
