"""The options as a tree, opened only as far as it can win: a family on a site, its designs, and their options."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from gridhall.design.campus import campus_designs
from gridhall.design.cluster import ClusterDesign
from gridhall.design.equivalence import Equivalence, Offer
from gridhall.design.family import Family
from gridhall.design.least import Least, least_of
from gridhall.design.option import Option, options
from gridhall.design.sites import SiteData
from gridhall.search.best_first import Branch, best_first
from gridhall.search.family_screen import Screen
from gridhall.search.options import open_families, open_sites, passes
from gridhall.search.state import Search

Steps = Callable[[Option], Iterator[float]]  # on an option that passes the quick proofs
Screens = Mapping[Hashable, Sequence[Screen]]  # by supply level and engine, and then by scenario


def branches(search: Search, steps: Steps) -> list[Branch]:
    """One for each family on each site. Of sites with the same plans, the cheapest stands for all."""
    families, found = open_families(search), list[Branch]()
    equivalence, offers = Equivalence(search.study, families, search.watch.tick), []
    for number, site in open_sites(search):
        offers.append((equivalence.offer(site), site.name, number))
    alike, unbeaten = defaultdict(list), defaultdict[Hashable, list[Offer]](list)
    for offer, name, number in sorted(offers, key=lambda one: (one[0].energy_usd_per_mwh, one[0].supply)):
        alike[offer[:2]].append((offer, name, number))
    trees = []
    for group in alike.values():
        offer, _, number = group[0]
        if not (is_beaten := any(other.is_no_worse_than(offer) for other in unbeaten[offer.kind])):
            unbeaten[offer.kind].append(offer)
        trees.append(SiteTree(search, search.scenarios.site_data(number), steps, [one[1] for one in group], is_beaten))
    for tree in sorted(trees, key=lambda tree: tree.names[0]):
        found += [branch for family in families for branch in tree.branches(family)]
        search.refused |= dict.fromkeys(tree.names, search.refused[tree.names[0]])
        search.options_by_site |= dict.fromkeys(tree.names, tree.ends)
        search.counts["options"] += tree.ends * len(tree.names)
    return found


def least_bound_usd(search: Search) -> float:
    """The lowest bound of any family that passes the quick proofs. No design of it is opened."""
    least_usd = math.inf
    for rough_usd, steps in sorted(branches(search, lambda _: iter(())), key=lambda branch: branch[0]):
        if rough_usd < least_usd:
            least_usd = min(least_usd, max(rough_usd, next(steps)))
    return least_usd


@dataclass
class SiteTree:
    search: Search
    site_data: SiteData
    steps: Steps
    names: list[str] = field(default_factory=list)  # of the equivalent sites
    is_beaten: bool = False  # by another site, so that it is opened only for its reasons, where no site has a plan
    ends: int = 0  # as far as it is open. The site is ruled out once as many are refused

    def branches(self, family: Family) -> Iterator[Branch]:
        campuses = campus_designs(self.site_data, family)
        plainest = [Option(self.site_data, family, campus, family.core_sizes[0]) for campus in campuses]
        passing = [option for option in plainest if passes(self.search, option)]
        self.ends += len(plainest) - len(passing) + bool(passing)
        if passing and self.is_beaten:
            yield math.inf, self._family_steps(family, {})
        elif passing:
            screens = {_supply(option): [Screen(one) for one in option.scenarios] for option in passing}
            yield self._bound_usd(screens.values(), family.rough), self._family_steps(family, screens)

    def _bound_usd(self, screens: Iterable[Sequence[Screen]], least: Least) -> float:
        self.search.watch.tick()
        each = (self.search.scenarios.odds.objective([one.bound_usd(least) for one in own]) for own in screens)
        return min(each, default=math.inf)

    def _family_steps(self, family: Family, screens: Screens) -> Iterator[float]:
        yield self._bound_usd(screens.values(), family.least)
        each = family.by_design.items()
        yield from self._opened(
            [(self._bound_usd(screens.values(), least), self._design_steps(one, screens)) for one, least in each]
        )

    def _design_steps(self, design: ClusterDesign, screens: Screens) -> Iterator[float]:
        @cache
        def bound_usd(supply: Hashable, cores: int) -> float:
            return self._bound_usd([screens[supply]] if supply in screens else [], least_of(design, cores))

        each = options(self.site_data, design)
        yield from self._opened([(bound_usd(_supply(one), one.cores), self._option_steps(one)) for one in each])

    def _option_steps(self, option: Option) -> Iterator[float]:
        yield from self.steps(option) if passes(self.search, option) else [math.inf]

    def _opened(self, children: Sequence[Branch]) -> Iterator[float]:
        self.ends += len(children) - 1
        self.search.options_by_site |= dict.fromkeys(self.names, self.ends)
        self.search.counts["options"] += (len(children) - 1) * len(self.names)
        return best_first(self.search, children)


def _supply(option: Option) -> Hashable:
    return option.survive, option.campus.engine_kw
