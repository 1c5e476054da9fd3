"""Solves of one site on its own, of which a comparison takes hundreds."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import fields
from functools import cached_property, partial
from typing import TypeVar

from gridhall.assembly.outline import Outline, outline
from gridhall.cores import side_by_side
from gridhall.design.equivalence import Equivalence
from gridhall.engineering.fabric.long_haul import reach
from gridhall.plan.result import Fault, SiteVerdict
from gridhall.runner.runner import Runner
from gridhall.search.infeasibility.sites import verdicts
from gridhall.search.state import Search
from gridhall.search.watch import Stopped
from gridhall.study.campus_studies import may_split
from gridhall.study.campuses import Campuses
from gridhall.study.schema import Study
from gridhall.study.sites import Site

T = TypeVar("T")
UNFINISHED = ("feasible", "stopped")  # the statuses of a search that time cut short


def alone(study: Study, site: Site) -> Study:
    """The study with this site, changed or not, as its only candidate, for the whole demand."""
    decisions = {key: tuple(one for one in getattr(study, key) if one.site == site.name) for key in ("pins", "forbids")}
    return study.model_copy(update={"sites": (site,), "incomplete": (), "campuses": Campuses(), **decisions})


def with_section(study: Study, section: str, **changes: object) -> Study:
    return study.model_copy(update={section: getattr(study, section).model_copy(update=changes)})


class Trial:
    """How a search ended, with a status as in ranking.csv. Its outline and its reasons are worked out on demand."""

    def __init__(self, runner: Runner, search: Search) -> None:
        self._runner, self._search = runner, search
        self.has_plan = search.best is not None
        self.site = search.best.sites if search.best else ""
        self.cost_usd = float(search.best.cost_usd) if search.best else math.inf
        self.bound_usd = min(float(search.bound_usd), self.cost_usd)
        if self.has_plan:
            self.status = "optimal" if search.is_settled else "feasible"
        else:
            self.status = "infeasible" if self.bound_usd == math.inf else "bounded" if search.is_settled else "stopped"

    def __getstate__(self) -> dict[str, object]:
        """A search cannot leave its process, so what might be asked of it is worked out first."""
        _ = self.outline if self.has_plan else self.status == "infeasible" and self.verdict
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    @cached_property
    def outline(self) -> Outline:
        best, study = self._search.best, self._search.study
        if best and not (study.scenarios or may_split(study)):
            return outline(best.first)
        plan = self._runner.plan_of(self._search)
        campus = plan.campus.model_dump(include={field.name for field in fields(Outline)})
        return Outline(pv_terms_usd=plan.summary.pv_terms_usd, capex_usd=plan.summary.capex_usd or 0, **campus)

    @cached_property
    def verdict(self) -> SiteVerdict:
        found = [*_out_of_reach(self._search.study), *verdicts(self._search, thorough=False)]
        unexplained = Fault(rule="limits", message="its limits cannot all be met together")
        return found[0] if found else SiteVerdict(site="", status="infeasible", faults=(unexplained,))


def _out_of_reach(study: Study) -> Iterator[SiteVerdict]:
    """A site that stands alone must serve every region. Names the one that it misses by most."""
    for site in study.sites:
        reaches = ((region, reach(study, site, region)) for region in study.regions)
        missed = [
            (region.name, way.latency_ms, region.max_latency_ms or 0) for region, way in reaches if not way.allowed
        ]
        if missed:
            name, ms, most_ms = max(missed, key=lambda miss: miss[1] - miss[2])
            fault = Fault(rule="latency", message=f"{name} is {ms:,.1f} ms away, and its max_latency_ms is {most_ms:g}")
            yield SiteVerdict(site=site.name, status="infeasible", faults=(fault,), shortfall=f"{ms - most_ms:.3g} ms")


class Trials:
    def __init__(self, study: Study, runner: Runner) -> None:
        self.study, self.runner, self.watch, self.gap = study, runner, runner.watch, runner.gap
        self._known: dict[Hashable, Trial] = {}

    @cached_property
    def _equivalence(self) -> Equivalence:
        return Equivalence(self.study, self.runner.memory.families(self.study))

    def solve(self, study: Study, cutoff_usd: float = math.inf, any_plan: bool = False) -> Trial:
        settings = {} if may_split(study) else {"cutoff_usd": cutoff_usd, "any_plan": any_plan}
        return Trial(self.runner, self.runner.search(study, method="staged", **settings))

    def site(self, site: Site, cutoff_usd: float = math.inf) -> Trial:
        key = self._equivalence.of(site)
        known = self._known.get(key)
        is_final = known and (known.status in ("optimal", "infeasible") or (known.has_plan and not self.watch.left_s))
        if known is None or not (is_final or known.bound_usd >= cutoff_usd):
            known = self._known[key] = self.solve(alone(self.study, site), cutoff_usd)
        return known

    def solve_each(self, sites: Sequence[Site]) -> None:
        """Ahead of `site`, on both cores."""
        distinct = {self._equivalence.of(site): site for site in reversed(sites)}

        def solved(site: Site) -> Trial:
            self.watch.report(f"ranking {site.name}")
            return self.site(site)

        self._known |= zip(distinct, self.shared_out([partial(solved, one) for one in distinct.values()]), strict=True)

    def shared_out(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        return side_by_side(tasks, lambda: self.watch.interrupted)

    def planned(self, study: Study, cutoff_usd: float = math.inf, any_plan: bool = False) -> Trial | None:
        """None where there is no plan below the cutoff. Raises `Stopped` if time ran out before that was known."""
        trial = self.solve(study, cutoff_usd, any_plan)
        if trial.status == "stopped":
            raise Stopped
        return trial if trial.has_plan else None

    def beats(self, site: Site, cost_usd: float) -> bool:
        """Whether the site has a plan below this cost."""
        return self.planned(alone(self.study, site), cost_usd, any_plan=True) is not None
