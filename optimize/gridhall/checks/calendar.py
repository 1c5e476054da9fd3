"""The months of a plan, and what its tables make live in each."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridhall.checks.faults import Numbers
from gridhall.checks.rows import numbers, plant_halls
from gridhall.plan.result import Plan
from gridhall.study.months import month_text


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
