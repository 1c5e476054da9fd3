"""The solver's answer as plain numbers."""

from dataclasses import dataclass

import pyomo.core as pyo

from gridhall.design.buildings import Buildings
from gridhall.design.fills import Fill
from gridhall.design.option import Option
from gridhall.design.pods import Pod
from gridhall.geometry.floor.prices import Layout
from gridhall.model.halls import open_halls
from gridhall.model.rules import Term
from gridhall.model.state import USD_PER_UNIT, CampusModel

Layouts = dict[Fill, list[Layout]]  # one for each hall of that fill; its floor's way says where it stands


@dataclass(frozen=True)
class Stage:
    """What stands in one period."""

    opened: bool
    racks: int
    pods: int  # whole ones
    last_pod: bool
    core_complete: bool
    later_groups: int
    halls: dict[Fill, int]
    plant_steps: dict[str, int]
    feed_steps: dict[str, int]  # by feed: how many of its steps are connected
    gas_kw: float
    gas_run_kw: float


@dataclass(frozen=True)
class Decisions:
    """One campus in one scenario."""

    option: Option
    buildings: Buildings
    stages: tuple[Stage, ...]
    mix: int
    layouts: Layouts
    cost_usd: float
    clusters: tuple["Decisions", ...] = ()  # where it has several, and then no racks of its own

    @property
    def members(self) -> tuple["Decisions", ...]:
        """Each cluster's."""
        return self.clusters or (self,)

    @property
    def growth(self) -> tuple[tuple[int, ...], ...]:
        """The month of each change in the halls, with all that then stands in them."""
        months: dict[tuple[int, ...], int] = {}
        for period, one in zip(self.option.periods, self.stages, strict=True):
            counts = (one.opened, one.racks, one.pods, one.last_pod, one.core_complete, one.later_groups)
            months.setdefault((*counts, *(one.halls.get(fill, 0) for fill in self.buildings.fills)), period.start)
        return tuple((month, *counts) for counts, month in months.items())

    def pods(self, stage: Stage) -> dict[Pod, int]:
        design = self.option.cluster
        return {design.pod: stage.pods} | ({design.last_pod: int(stage.last_pod)} if design.last_pod else {})


def whole(variable: Term) -> int:
    # A variable that is in no row and has no price is never given a value.
    return round(variable.value or 0)


def read_halls(campus: CampusModel, time: int) -> dict[Fill, int]:
    return {fill: whole(count) for _, fill, count in open_halls(campus, time) if whole(count)}


def _read_stages(campus: CampusModel) -> tuple[Stage, ...]:
    block, option = campus.block, campus.option
    plants = [name for name in option.plants if block.component(f"{name}_steps") is not None]

    def gas_kw(variable: Term, time: int) -> float:
        return max(0.0, variable.value * 1000) if whole(block.gas_in_use[time]) and variable.value > 1e-7 else 0

    def count(name: str, time: int) -> int:
        return 0 if (variable := block.component(name)) is None else whole(variable[time])

    return tuple(
        Stage(
            opened=bool(whole(block.opened[time])),
            racks=count("racks", time),
            pods=count("pods", time),
            last_pod=bool(count("last_pod", time)),
            core_complete=bool(count("core_complete", time)),
            later_groups=count("later_groups", time),
            halls=read_halls(campus, time),
            plant_steps={name: whole(block.component(f"{name}_steps")[time]) for name in plants},
            feed_steps={
                feed.name: sum(whole(block.connected[number, rung, time]) for rung in range(len(feed.steps)))
                for number, feed in enumerate(option.feeds)
            },
            gas_kw=gas_kw(block.gas_mw[time], time) if option.most_gas_steps else 0,
            gas_run_kw=gas_kw(block.component(f"gas_run_mw {time}")[0], time) if option.most_gas_steps else 0,
        )
        for time in campus.times
    )


def read_cost_usd(campus: CampusModel) -> float:
    for variable in campus.block.component_data_objects(pyo.Var):
        if variable.value is None:  # in no row, and without a price
            variable.set_value(0)
    return float(pyo.value(campus.cost())) * USD_PER_UNIT


def read_decisions(campus: CampusModel, layouts: Layouts, cost_usd: float) -> Decisions:
    mix = next((number for number, picked in getattr(campus.block, "mix", {}).items() if whole(picked)), 0)
    return Decisions(campus.option, campus.buildings, _read_stages(campus), mix, layouts, cost_usd)
