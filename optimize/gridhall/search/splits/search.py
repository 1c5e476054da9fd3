"""Several campuses: the siting model picks columns on their bounds, and those it picks are priced, until both meet.

That is a proof only where every share is a column. Otherwise the bound comes from a relaxation.
"""

import math
from dataclasses import replace
from itertools import chain, islice

from gridhall.design.shares import offered_shares, podded_shares, rack_scale
from gridhall.design.size_classes import size_classes
from gridhall.model.siting import Size
from gridhall.search.splits.capacity import SiteCapacity, site_capacity
from gridhall.search.splits.columns import Column, Columns
from gridhall.search.splits.fitting import Fitter
from gridhall.search.splits.pruning import undominated
from gridhall.search.splits.reasons import refusal_notes, site_verdicts, tighten
from gridhall.search.splits.shares import every_column, shares_at_feed_steps
from gridhall.search.splits.shortlist import shortlist
from gridhall.search.splits.siting import Network, Sited, SplitChoice
from gridhall.search.state import Search, Solution
from gridhall.study.campus_studies import Share
from gridhall.study.settings import Decision

FITTED_SPLITS = 4
SITING_GAP_SHARE = 0.01  # of the gap; the columns' own bounds may take the rest
RELAXATION_GAP = 1e-4
MOST_LINKED_SITES = 30  # with more, the relaxation takes links as free
MOST_PRICED = 200  # of the columns beyond those offered, to prove a plan or find a better one
MOST_FINAL_RACKS = 4000  # over all the final sizes on all sites, if each is to be priced
PRICED_IN_A_ROUND, LEAST_CLOSED = 12, 0.2  # a proof goes on while each round closes this share of what is left


class SplitSearch:
    """Puts each better split into the search as it is found, and the bound over splits when it concludes."""

    def __init__(self, search: Search) -> None:
        self.search, self.study, self.watch = search, search.study, search.watch
        self.network, self.columns = Network(search.study, search.watch, search.counts), Columns(search)
        rules = self.network.rules
        # Beside a pinned site, the ordinary search looks at no other, which is right for one campus.
        self.allows_one_campus = (
            not rules.regions and rules.most_gpus == rules.demand_gpus[-1] and len(rules.pinned) < 2
        )
        self.rules = replace(rules, least_campuses=1 + self.allows_one_campus)
        self.fitter = Fitter(self.network, self.columns, rack_scale(search.study))
        self.capacities: dict[str, SiteCapacity] = {}  # of the sites that may be used
        self.bound_usd = 0.0  # on the plans that the ordinary search does not cover
        self.single: Solution | None = None
        self.tried = ""  # in words
        search.counts.update(shares_priced=0, siting_solves=0)

    def relax(self) -> None:
        """Bounds every share on every site, with costs that are straight in the share."""
        study, watch = self.study, self.watch
        classes = list(size_classes(self.search.memory.equipment(study), study.demand[-1].total_gpus, watch.tick))
        # By name: rough costs often tie, and the shares that are tried must not hang on the order of rows.
        for number, name in enumerate(sorted(site.name for site in study.sites), 1):
            watch.report(f"sizing site {number} of {len(study.sites)}")
            watch.tick()
            if Decision(site=name) not in study.forbids and self.network.serves(name):
                self.capacities[name] = site_capacity(study, name, classes)
        sizes = [size for capacity in self.capacities.values() for size in capacity.relaxed]
        linked = len(self.capacities) <= MOST_LINKED_SITES
        self.bound_usd = max(0, self.network.solve(sizes, RELAXATION_GAP, self.rules, linked).bound_usd)

    def run(self) -> None:
        self.single = self.search.best
        if self._is_settled:
            return
        listed, fitted = self._fitted()
        splits = [list(sited.shares.values()) for sited in fitted]
        podded = podded_shares(self.study, next((split for split in splits if len(split) > 1), []))
        shares = dict.fromkeys(
            chain(*splits, podded, shares_at_feed_steps(self.search, fitted), offered_shares(self.study))
        )
        offered = [(one.site, share) for share in shares for one in listed if fitted and one.may_take(share)]
        self._close_gap(self._screened(offered), is_proof=False)
        if self._is_settled:
            return
        if (every := every_column(self.columns, self.capacities)) is not None:
            self._close_gap(self._bounded(list(dict.fromkeys(offered + every))), is_proof=True)
        elif not (fitted or self.search.best):
            self.bound_usd = math.inf
        if self.watch.left_s:
            usable = sum(bool(capacity.sizes()) for capacity in self.capacities.values())
            self.tried = (
                f"{len(shares):,} shares of the demand (campuses.step_gpus) "
                f"on {len(listed):,} of {usable:,} sites (campuses.shortlist)"
            ) + ", and the most promising others" * (every is not None)

    def conclude(self) -> None:
        search = self.search
        single_bound_usd = search.bound_usd if self.allows_one_campus else math.inf
        search.bound_usd = min(single_bound_usd, self.bound_usd)
        if impossible := search.bound_usd == math.inf:
            tighten(self.fitter, self.capacities)
            search.notes += refusal_notes(self.network, self.capacities)
        search.ruled_out = site_verdicts(self.network, self.columns, self.capacities, impossible)
        if search.best and (split := search.best.split):
            split.bounds_usd = [self.columns.known[key].bound_usd for key in split.sited.shares.items()]
        if search.best and not search.best.split:
            search.notes.append("No split that was tried beats one campus.")
        elif search.best and self.single:
            site, more_usd = self.single.first.option.site.name, self.single.cost_usd - search.best.cost_usd
            search.notes.append(f"The best plan found for one campus, at {site}, costs ${more_usd:,.0f} more.")
        elif search.best and self.allows_one_campus and single_bound_usd == math.inf:
            subject = "The pinned site cannot" if self.study.pins else "No one site can"
            search.notes.append(f"{subject} take the whole demand.")
        if self.tried and search.best and not search.is_settled:
            search.notes.append(
                f"There are too many splits to price them all. The search tried {self.tried}. "
                "The bound covers all the others too, and is looser for that."
            )

    @property
    def _is_settled(self) -> bool:
        return self.bound_usd >= self.search.best_usd * (1 - self.search.gap * 0.5)

    def _fitted(self) -> tuple[list[SiteCapacity], list[Sited]]:
        """The shortlist, and splits that fit. While it has none it is widened, so that a refusal covers every site."""
        usable = [capacity for capacity in self.capacities.values() if capacity.sizes()]
        self.watch.report("drawing up a shortlist of sites")
        listed, found = shortlist(self.network, usable), list[Sited]()
        while True:
            for sited in islice(self.fitter.splits(listed), FITTED_SPLITS):
                found.append(sited)
                self._keep(sited)
            if found or len(listed) == len(usable):
                return listed, found
            if not (wider := next(self.fitter.splits(usable, linked=False), None)):
                return listed, []
            names = {capacity.site for capacity in listed} | wider.shares.keys()
            if len(names) == len(listed):
                self._keep(wider)
                return listed, [wider]
            listed = [capacity for capacity in usable if capacity.site in names]

    def _of_splits(self, keys: list[tuple[str, Share]]) -> list[tuple[str, Share]]:
        """Those that the ordinary search does not cover, the smallest first."""
        own = (key for key in keys if key[1][-1] < self.rules.demand_gpus[-1] or not self.allows_one_campus)
        return sorted(own, key=lambda key: key[1][-1])

    def _screened(self, keys: list[tuple[str, Share]]) -> list[Column]:
        keys = self._of_splits(keys)
        self.watch.report(f"screening shares, {len(keys)} in all; {self._progress}")
        self.columns.screen(keys)
        columns = [self.columns.known[key] for key in keys]
        for column in columns if self.search.method == "whole" else ():
            self.watch.tick()
            if not column.settled:
                self.columns.price(column)
        return columns

    def _bounded(self, keys: list[tuple[str, Share]]) -> list[Column]:
        """Where the campuses are small, each final size is priced once, which bounds every way of growing to it."""
        keys = self._of_splits(keys)
        finals, scale = {(site, share[-1]) for site, share in keys}, rack_scale(self.study)
        if len(finals) == len(keys) or sum(scale.racks(gpus) for _, gpus in finals) > MOST_FINAL_RACKS:
            return self._screened(keys)
        columns = []
        for number, (site, share) in enumerate(keys, 1):
            self.watch.report(f"bounding share {number} of {len(keys)}; {self._progress}")
            self.watch.tick()
            # Gas for installed racks may save money, so there an open campus can cost less than one that waits.
            may_wait = not any(hall.installed for hall in self.study.site(site).halls)
            columns.append(self.columns.grown(site, share, may_wait * self.capacities[site].early_usd(share)))
        return columns

    def _close_gap(self, columns: list[Column], is_proof: bool) -> None:
        search, network = self.search, self.network
        nearest_usd = network.nearest_usd(sorted({column.site for column in columns}))
        dropped_usd = math.inf  # the least that a split with any column that was cut off costs
        most_priced = search.counts["shares_priced"] + (MOST_PRICED if is_proof and search.best else math.inf)
        round_ends, gap_usd = search.counts["shares_priced"], math.inf
        while not self._is_settled:
            columns = undominated(columns, self.rules, nearest_usd, search.best_usd)
            # Bounds leave out much of a small campus, so the hunt for plans goes by what priced columns have cost.
            usd = {column: column.bound_usd if is_proof else self.columns.likely_usd(column) for column in columns}
            sizes = [Size(column.site, column.share, usd[column]) for column in columns]
            sited = network.solve(sizes, search.gap * SITING_GAP_SHARE, self.rules)
            if is_proof:
                self.bound_usd = max(self.bound_usd, min(dropped_usd, sited.bound_usd, search.best_usd))
            picked = [self.columns.known[key] for key in sited.shares.items()]
            self._keep(sited)
            if sited.bound_usd >= search.best_usd * (1 - search.gap * 0.5):
                return
            self.watch.tick()
            if all(column.settled for column in picked) or search.counts["shares_priced"] >= most_priced:
                return
            if is_proof and search.best and search.counts["shares_priced"] >= round_ends:
                if search.best_usd - sited.bound_usd > (1 - LEAST_CLOSED) * gap_usd:
                    return
                round_ends, gap_usd = (
                    search.counts["shares_priced"] + PRICED_IN_A_ROUND,
                    search.best_usd - sited.bound_usd,
                )
            # Every split with one of these columns pays at least this much for its other campuses and its links.
            rests_usd = {column: sited.bound_usd - usd[column] for column in picked}
            for column in sorted(picked, key=lambda column: -column.share[-1]):
                if column.settled:
                    continue
                self.watch.report(f"pricing {column.share[-1]:,} GPUs at {column.site}; {self._progress}")
                self.columns.price(column, search.best_usd - rests_usd[column])
                self._keep(sited)
                self.watch.tick()
                if not column.settled:
                    dropped_usd = min(dropped_usd, rests_usd[column] + column.bound_usd)
                    columns.remove(column)
                if network.shared_usd(sited) + sum(column.bound_usd for column in picked) >= search.best_usd:
                    break

    def _keep(self, sited: Sited) -> None:
        columns = [self.columns.known[key] for key in sited.shares.items()]
        grid = tuple(column.best.scenarios for column in columns if column.best)
        if len(grid) == len(columns) >= self.rules.least_campuses:
            cost_usd = self.network.shared_usd(sited) + sum(column.cost_usd for column in columns)
            if cost_usd < self.bound_usd * (1 - 1e-6):
                raise AssertionError(f"the bound over splits, {self.bound_usd:,.2f}, is above one at {cost_usd:,.2f}")
            self.search.keep(Solution(grid, cost_usd, SplitChoice(self.network, sited)))

    @property
    def _progress(self) -> str:
        single_usd = self.search.bound_usd if self.allows_one_campus else math.inf
        return self.search.progress(min(single_usd, self.bound_usd))
