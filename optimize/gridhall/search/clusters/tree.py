"""Campuses of several clusters as branches of the one search: hosts, their parcels' divisions, then sets of options."""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import product

from gridhall.design.family import Family
from gridhall.design.hosts import Host, hosts, plainest
from gridhall.design.sites import SiteData
from gridhall.design.tenants import SharedSite, shared_sites, tenant_study
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.search.best_first import Branch, best_first
from gridhall.search.clusters.joint import solve_together
from gridhall.search.clusters.prices import priced, shortfalls, unpriced_usd
from gridhall.search.clusters.stream import Candidate, Stream
from gridhall.search.family_screen import Screen
from gridhall.search.infeasibility.sites import site_reasons
from gridhall.search.options import open_sites, quick_reasons
from gridhall.search.state import Reasons, Search
from gridhall.study.lineups import Lineup, mixed_lineups
from gridhall.wording import counted

MOST_JOINT_SOLVES = 60  # of one search; then the bound that is left stands as its gap
TOO_MANY = "Too many pairs of cluster designs come close to the best for all to be solved; the bound covers them."
NO_DIVISION = Unbuildable("land", "no layout was found with a substation and offices between the clusters' districts")
NOT_TOGETHER = Unbuildable("limits", "each cluster has a plan, but together they pass its limits")


def open_hosts(search: Search) -> Iterator[tuple[Host, list[Screen]]]:
    """Those that pass the quick proofs, each with its families' screens. The others are refused."""
    lineups = {lineup: _families(search, lineup) for lineup in mixed_lineups(search.study)}
    for _, site in open_sites(search) if search.study.demand[0].racks else ():
        search.hosts_by_site[site.name] = 1  # until all are counted, the site is not ruled out
        for lineup, families in lineups.items():
            shareds = list(shared_sites(search.study, site, lineup))
            if not shareds:
                message = (
                    f"{counted(len(lineup), 'cluster')} need a hall each, and it has {len(site.halls)} and builds none"
                )
                search.unbuildable.append(Unbuildable("floor-space", message))
            for shared in shareds:
                yield from _passing(search, shared, families)
        search.hosts_by_site[site.name] -= 1


def _families(search: Search, lineup: Lineup) -> list[list[Family]]:
    each = [search.memory.families(tenant_study(search.study, one), search.watch.tick) for one in lineup]
    search.unbuildable += [one for own in each for one in own if isinstance(one, Unbuildable)]
    return [[one for one in own if isinstance(one, Family)] for own in each]


def _passing(search: Search, shared: SharedSite, families: list[list[Family]]) -> Iterator[tuple[Host, list[Screen]]]:
    @cache
    def alone(tenant: SiteData, family: Family) -> list[Unbuildable]:
        return [one.about(_for(tenant)) for one in quick_reasons(search, plainest(tenant, family))]

    screen = cache(lambda tenant, family: Screen(plainest(tenant, family)))
    for picked in (one for one in product(*families) if len({family.redundancy for family in one}) == 1):
        own = [reason for pair in zip(shared.tenants, picked, strict=True) for reason in alone(*pair)]
        if own:
            search.hosts_by_site[shared.campus.site.name] += 1
            search.refused_hosts[shared.campus.site.name].append((plainest(shared.tenants[0], picked[0]), own))
        for host in () if own else hosts(shared, picked):
            search.watch.tick()
            search.hosts_by_site[shared.campus.site.name] += 1
            if reasons := quick_reasons(search, host.option, lambda one: shortfalls(one, host.plainest)):  # noqa: B023
                _refuse(search, host, reasons)
            else:
                yield host, list(map(screen, shared.tenants, picked))


def _for(tenant: SiteData) -> str:
    return f"for the {tenant.study.choices.racks[0]} cluster, "


def _refuse(search: Search, host: Host, reasons: Reasons) -> None:
    search.refused_hosts[host.option.site.name].append((host.option, reasons))


def cluster_branches(search: Search) -> list[Branch]:
    rough_usd = cache(lambda screen, family: screen.bound_usd(family.rough))
    return [
        (unpriced_usd(host.option) + sum(map(rough_usd, screens, host.families)), _host_steps(search, host, screens))
        for host, screens in open_hosts(search)
    ]


def _host_steps(search: Search, host: Host, screens: Sequence[Screen]) -> Iterator[float]:
    with_prices, campus_usd = priced(host, screens)
    own = [(Screen(option), family) for option, family in zip(with_prices.plainest, host.families, strict=True)]
    yield campus_usd + sum(screen.bound_usd(family.rough) for screen, family in own)
    yield (bound_usd := campus_usd + sum(screen.bound_usd(family.least) for screen, family in own))
    divisions = [Division(search, *priced(one, screens)) for one in host.divided()]
    for bound_usd in best_first(search, [(-math.inf, one.steps()) for one in divisions]):
        if bound_usd == math.inf and not search.best:
            _refuse(search, host, divisions[0].reasons if divisions else [NO_DIVISION])
            break
        yield bound_usd
    yield bound_usd


class Division:
    """Takes sets of options, one for each cluster, in the order of the sums of their bounds."""

    def __init__(self, search: Search, host: Host, campus_usd: float) -> None:
        self._search, self._host, self._campus_usd = search, host, campus_usd
        each = enumerate(zip(host.tenants, host.families, strict=True))
        self._streams = [Stream(search, *pair, partial(self._enough_usd, number)) for number, pair in each]

    def _enough_usd(self, number: int) -> float:
        others_usd = sum(stream.bound_usd(0) for at, stream in enumerate(self._streams) if at != number)
        return self._search.enough_usd - self._campus_usd - others_usd

    def _bound_usd(self, places: Sequence[int]) -> float:
        return self._campus_usd + sum(map(Stream.bound_usd, self._streams, places))

    def steps(self) -> Iterator[float]:
        search, first = self._search, (0,) * len(self._streams)
        # Each entry is a bound, the places in the streams, and the steps of their model once that is begun.
        queue: list[tuple[float, tuple[int, ...], Iterator[float] | None]] = [(self._bound_usd(first), first, None)]
        seen, settled_usd = {first}, math.inf
        while queue:
            yield min(settled_usd, queue[0][0])
            bound_usd, places, solving = heapq.heappop(queue)
            if bound_usd >= search.enough_usd:
                return
            if solving:
                search.watch.report(f"clusters at {self._host.option.site.name}; {search.progress(search.bound_usd)}")
                if (raised_usd := next(solving, None)) is None:
                    settled_usd = min(settled_usd, bound_usd)
                else:
                    heapq.heappush(queue, (max(bound_usd, raised_usd), places, solving))
            elif waiting := [one for one, place in zip(self._streams, places, strict=True) if place >= len(one.found)]:
                min(waiting, key=lambda stream: stream.steps_taken).advance()
                heapq.heappush(queue, (max(bound_usd, self._bound_usd(places)), places, None))
            else:
                candidates = [one.found[place] for one, place in zip(self._streams, places, strict=True)]
                own_usd = self._campus_usd + sum(one.bound_usd for one in candidates)
                heapq.heappush(queue, (max(bound_usd, own_usd), places, self._solving(candidates, own_usd)))
                for at in range(len(places)):
                    if (later := (*places[:at], places[at] + 1, *places[at + 1 :])) not in seen:
                        seen.add(later)
                        heapq.heappush(queue, (max(bound_usd, self._bound_usd(later)), later, None))
        yield settled_usd

    def _solving(self, candidates: Sequence[Candidate], least_usd: float) -> Iterator[float]:
        search = self._search
        if shortfalls(self._host.option, [one.option for one in candidates]):
            yield math.inf
            return
        search.counts["joint_solves"] += 1
        if search.counts["joint_solves"] <= MOST_JOINT_SOLVES:
            yield from solve_together(search, self._host, candidates, least_usd)
        elif TOO_MANY not in search.notes:
            search.notes.append(TOO_MANY)

    def reasons(self) -> list[Unbuildable]:
        for stream, tenant in zip(self._streams, self._host.tenants, strict=True):
            if not stream.found and stream.next_usd == math.inf:
                refused = stream.search.refused[tenant.site.name]
                return [one.about(_for(tenant)) for one in site_reasons(refused, False)] if refused else [NOT_TOGETHER]
        return shortfalls(self._host.option, [one.found[0].option for one in self._streams if one.found]) or [
            NOT_TOGETHER
        ]
