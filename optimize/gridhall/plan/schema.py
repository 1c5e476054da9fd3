"""The form of a plan's table. Reading it, and the check's rule `tables`, both follow from this."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

MONTH_FORM = re.compile(r"\d{4}-(0[1-9]|1[0-2])")


@dataclass(frozen=True)
class PlanColumn:
    kind: type  # str, int or float
    is_month: bool = False
    words: tuple[str, ...] = ()  # if any, all that it may hold
    may_be_blank: bool = False  # of a month or a float; other text always may
    may_be_negative: bool = False
    may_be_zero: bool = True
    may_be_infinite: bool = False
    if_absent: str | None = None  # for a column added after a release: what its cells read as in a plan that lacks it
    meaning: str = ""  # for the manual

    def __call__(self, meaning: str = "", **changes: Any) -> "PlanColumn":
        return replace(self, meaning=meaning, **changes)

    @property
    def form(self) -> str:
        return "a month such as 2030-07" if self.is_month else "a whole number" if self.kind is int else "a number"

    def malformed(self, cells: pd.Series, numbers: np.ndarray | None) -> np.ndarray:
        """Which cells are not of its form. `numbers` is what they read as, where it holds numbers."""
        if numbers is not None:
            good = np.isfinite(numbers) & ((numbers == np.floor(numbers)) | (self.kind is not int))
            good |= (numbers == np.inf) & self.may_be_infinite
        elif self.is_month:
            codes, distinct = pd.factorize(cells, use_na_sentinel=False)
            good = np.array([bool(MONTH_FORM.fullmatch(str(one))) for one in distinct], bool)[codes]
        else:
            return np.zeros(len(cells), bool)
        return ~(good | (cells.isna() | cells.eq("")).to_numpy(bool)) if self.may_be_blank else ~good


TEXT = PlanColumn(str)
MONTH = PlanColumn(str, is_month=True)
MONTH_OR_BLANK = PlanColumn(str, is_month=True, may_be_blank=True)
COUNT = PlanColumn(int)
AMOUNT = PlanColumn(float)
AMOUNT_OR_BLANK = PlanColumn(float, may_be_blank=True)
ABOVE_ZERO = PlanColumn(float, may_be_zero=False)
SIGNED = PlanColumn(float, may_be_negative=True)
SIGNED_OR_BLANK = PlanColumn(float, may_be_negative=True, may_be_blank=True)
CAPACITY = PlanColumn(float, may_be_infinite=True)  # inf: unlimited
CLUSTER = PlanColumn(str, if_absent="")  # blank for what the clusters of a campus share


def one_of(*words: str) -> PlanColumn:
    return PlanColumn(str, words=words)


def each(column: PlanColumn, names: str, meaning: str = "") -> dict[str, PlanColumn]:
    return dict.fromkeys(names.split(), column(meaning))


class TableSchema(dict[str, PlanColumn]):
    """A table's columns, in their order."""

    def __init__(
        self,
        about: str,  # what a row is
        *groups: Mapping[str, PlanColumn],
        has_terms: bool = False,  # a further column TERM_usd for each cost term, which may be a credit
        may_be_empty: bool = False,
        may_repeat_rows: bool = False,
        **columns: PlanColumn,
    ) -> None:
        super().__init__(pair for group in (*groups, columns) for pair in group.items())
        self.about = about
        self.has_terms, self.may_be_empty, self.may_repeat_rows = has_terms, may_be_empty, may_repeat_rows

    def with_terms(self, headings: Iterable[str]) -> dict[str, PlanColumn]:
        terms = (name for name in headings if self.has_terms and name.endswith("_usd") and name not in self)
        return self | dict.fromkeys(terms, SIGNED_OR_BLANK)
