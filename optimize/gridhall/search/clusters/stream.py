"""One cluster's options in the order of their cost, worked out only as far as they are asked for."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gridhall.design.buildings import Buildings
from gridhall.design.family import Family
from gridhall.design.option import Option
from gridhall.design.sites import SiteData
from gridhall.model.decisions import Decisions
from gridhall.search.best_first import best_first
from gridhall.search.campus import solve_within
from gridhall.search.options import open_buildings, refuse_in_detail
from gridhall.search.screening import bounds
from gridhall.search.state import Search
from gridhall.search.tree import SiteTree

RIVAL_SHARE = 1e-3  # an option is first solved only until it is this much dearer than the best so far


class Candidate(NamedTuple):
    option: Option
    buildings: Buildings
    bound_usd: float
    alone: Decisions  # its best plan at the campus's prices


class Stream:
    def __init__(self, search: Search, tenant: SiteData, family: Family, enough: Callable[[], float]) -> None:
        """No option that costs `enough()` is of any use."""
        self.search, self._enough = search.within(tenant.study, layouts=search.layouts), enough
        self.found: list[Candidate] = []
        self.steps_taken, self._best_usd = 0, math.inf
        self._steps = best_first(self.search, SiteTree(self.search, tenant, self._option_steps).branches(family))
        self.next_usd = next(self._steps)  # no option that is not yet found costs less

    def bound_usd(self, place: int) -> float:
        """Of this option and all later ones. A hurried search finds them out of order."""
        return min([self.next_usd, *(one.bound_usd for one in self.found[place:])])

    def advance(self) -> None:
        self.steps_taken += 1
        self.next_usd = next(self._steps, math.inf)

    def _option_steps(self, option: Option) -> Iterator[float]:
        search = self.search
        for bound in bounds(search.book):
            yield (bound_usd := bound(option))
            if bound_usd == math.inf:
                refuse_in_detail(search, option)
                return
        if not (buildings := open_buildings(search, option, "none")):
            yield math.inf
            return
        for enough_usd in (self._best_usd * (1 + RIVAL_SHARE), math.inf):
            enough_usd = min(enough_usd, self._enough())
            for solved_usd, found in solve_within(search, option, buildings, enough_usd):
                self._best_usd = min(self._best_usd, found.cost_usd if found else math.inf)
                yield (bound_usd := max(bound_usd, solved_usd))
            search.watch.tick()
            if found and bound_usd < enough_usd:
                self.found.append(Candidate(option, buildings, bound_usd, found.first))
                break
            if bound_usd == math.inf:
                refuse_in_detail(search, option)
                break
        yield math.inf
