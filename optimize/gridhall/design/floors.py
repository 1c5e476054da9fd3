"""What one search knows of each floor. Identical halls share one result, and so do their indoors."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from gridhall.geometry.floor.packing import hub_bounds_usd, least_uplinks_usd, quick_bound_usd
from gridhall.geometry.floor.prices import Floor

Surveys = dict[Floor, tuple[int, list[NDArray[np.float64]]]]  # the most pods, and each grid's bounds by hub and pods


class FloorBook:
    def __init__(self, tick: Callable[[], None] = lambda: None, surveys: Surveys | None = None) -> None:
        self._tick = tick  # lets a time limit stop a long survey
        self._surveys = {} if surveys is None else surveys  # may hold those of earlier searches
        self._asked_pods: dict[Floor, int] = {}
        self._bounds_usd: dict[tuple[Floor, int], float] = {}

    def afresh(self) -> "FloorBook":
        return type(self)(self._tick, self._surveys)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        tick, self._tick = self._tick, lambda: None
        try:
            yield
        finally:
            self._tick = tick

    def is_surveyed(self, floor: Floor, pods: int) -> bool:
        return (floor, pods) in self._bounds_usd

    def survey(self, floors: Iterable[tuple[Floor, int]]) -> None:
        """Each with its number of pods."""
        for floor, pods in sorted(floors, key=lambda one: -one[1]):
            self.bound_usd(floor, pods)

    def known_bound_usd(self, floor: Floor, pods: int) -> float:
        """The full bound where this search has it; or else that of the indoors; or else a quick one."""
        if (usd := self._bounds_usd.get((floor, pods))) is not None:
            return usd
        if self._asked_pods.get(floor.indoors, -1) >= pods:
            return self.bound_usd(floor.indoors, pods) + least_uplinks_usd(floor)
        return quick_bound_usd(floor, pods)

    def hub_bounds_usd(self, floor: Floor, pods: int) -> list[NDArray[np.float64]]:
        """For each grid, by hub. Ask for the fullest hall first: one pass answers for all smaller fills."""
        indoors = floor.indoors
        most_pods, by_grid = self._surveys.get(indoors, (-1, []))
        if most_pods < pods:
            by_grid = hub_bounds_usd(indoors, pods, self._tick)
            self._surveys[indoors] = pods, by_grid
        self._asked_pods[indoors] = max(pods, self._asked_pods.get(indoors, 0))
        inside = (by_grid[twin][:, pods] for twin in floor.indoor_grids)
        return [usd + floor.uplinks_usd(grid) if len(usd) else usd for grid, usd in enumerate(inside)]

    def bound_usd(self, floor: Floor, pods: int) -> float:
        if (floor, pods) not in self._bounds_usd:
            by_hub = np.concatenate([[np.inf], *self.hub_bounds_usd(floor, pods)])
            self._bounds_usd[floor, pods] = float(by_hub.min())
        return self._bounds_usd[floor, pods]
