"""What a search knows at any moment: its best plan, its bound, and the reasons for each refusal."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from gridhall.design.floors import FloorBook
from gridhall.design.option import Option
from gridhall.design.scenarios import Odds, Scenarios
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.geometry.floor.prices import Floor, Layout
from gridhall.model.decisions import Decisions
from gridhall.plan.result import SiteVerdict
from gridhall.search.memory import Memory
from gridhall.search.splits.siting import SplitChoice
from gridhall.search.watch import Watch
from gridhall.study.schema import Study

Method = Literal["staged", "whole"]
ROUNDING = 1e-8  # of the cost: the model and the tables add up in different orders
INNER_GAP_SHARE = 0.1  # each campus is solved tighter than asked, so that near ties between options fall rightly
JOINT_GAP_SHARE = 0.9  # over several scenarios the last digits are by far the dearest, so near ties fall either way

HURRIED_SLACK = 0.015
# A callable is worked out only if someone asks, since that can take several solves.
Reasons = list[Unbuildable] | Callable[[], list[Unbuildable]]


@dataclass(frozen=True)
class Solution:
    """The decisions of each campus in each scenario, the likeliest first."""

    grid: tuple[tuple[Decisions, ...], ...]
    cost_usd: float  # the objective
    split: SplitChoice | None = None  # where campuses share the demand, or serve regions

    @classmethod
    def of_campus(cls, scenarios: list[Decisions], odds: Odds) -> "Solution":
        return cls((tuple(scenarios),), odds.objective([one.cost_usd for one in scenarios]))

    @property
    def scenarios(self) -> tuple[Decisions, ...]:
        """Of the first campus."""
        return self.grid[0]

    @property
    def sites(self) -> str:
        return " and ".join(campus[0].option.site.name for campus in self.grid)

    @property
    def first(self) -> Decisions:
        return self.grid[0][0]


@dataclass
class Search:
    study: Study
    watch: Watch
    memory: Memory
    gap: float
    method: Method = "staged"
    cutoff_usd: float = math.inf  # no dearer plan is of interest
    any_plan: bool = False  # stop at the first plan below the cutoff
    counts: Counter[str] = field(default_factory=Counter)  # of options and solves, for plan.json
    best: Solution | None = None
    bound_usd: float = 0  # no plan costs less; infinite with a proof that there is none
    unbuildable: list[Unbuildable] = field(default_factory=list)  # designs that no site could build
    refused: dict[str, list[tuple[Option, Reasons]]] = field(default_factory=lambda: defaultdict(list))
    options_by_site: dict[str, int] = field(default_factory=dict)  # of the sites that were screened to the end
    hosts_by_site: dict[str, int] = field(default_factory=dict)  # the same two, for campuses of several clusters
    refused_hosts: dict[str, list[tuple[Option, Reasons]]] = field(default_factory=lambda: defaultdict(list))
    layouts: dict[tuple[Floor, int], Layout | None] = field(default_factory=dict)  # that this search has asked for
    ruled_out: tuple[SiteVerdict, ...] | None = None  # in place of `refused`, where a site need not take all demand
    notes: list[str] = field(default_factory=list)
    on_better: Callable[["Search"], None] = lambda _: None

    @cached_property
    def scenarios(self) -> Scenarios:
        return Scenarios(self.study)

    @cached_property
    def book(self) -> FloorBook:
        return FloorBook(self.watch.tick, self.memory.surveys)

    @property
    def best_usd(self) -> float:
        """What a plan has to beat."""
        return min(self.cutoff_usd, self.best.cost_usd if self.best else math.inf)

    @property
    def any_cost_will_do(self) -> bool:
        return self.any_plan and self.cutoff_usd == math.inf

    @property
    def slack(self) -> float:
        """How far above the lowest bound a branch may be and still go on. As time runs out, a good plan comes first."""
        if self.any_cost_will_do:
            return math.inf
        left_s, hurry_s = self.watch.left_s, self.watch.hurry_s
        is_wanting = self.cutoff_usd == math.inf and self.best_usd > self.bound_usd * (1 + 2 * HURRIED_SLACK)
        return HURRIED_SLACK * (hurry_s / left_s) ** 2 if is_wanting and 0 < left_s < hurry_s else 0

    @property
    def inner_gap(self) -> float:
        return self.gap * (INNER_GAP_SHARE if self.scenarios.count == 1 else JOINT_GAP_SHARE)

    @property
    def enough_usd(self) -> float:
        """What has this bound needs no more work."""
        return self.best_usd * (1 - self.inner_gap)

    @property
    def is_settled(self) -> bool:
        """No plan beats `best_usd` by more than the gap."""
        return self.bound_usd >= self.best_usd * (1 - self.gap - ROUNDING)

    def progress(self, bound_usd: float) -> str:
        if not (self.best and self.best_usd):
            return "no plan yet"
        return f"best ${self.best_usd / 1e6:,.1f}M, gap {max(0, 1 - bound_usd / self.best_usd):.3%}"

    def keep(self, found: Solution | None) -> None:
        if found and found.cost_usd < self.best_usd:
            self.best = found
            self.on_better(self)

    def refuse(self, option: Option, reasons: Reasons) -> None:
        self.refused[option.site.name].append((option, reasons))

    def within(self, study: Study, **settings: Any) -> "Search":
        """A new search that is a step of this one: it reports nothing, and its work is counted here."""
        return replace(Search(study, self.watch.quiet(), self.memory, self.gap, counts=self.counts), **settings)
