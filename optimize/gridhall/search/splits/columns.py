"""A column is a site with a share of the demand. What is known of its cost is found only when it is asked for."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gridhall.cores import side_by_side
from gridhall.search.staged import search_staged
from gridhall.search.state import Search, Solution
from gridhall.search.tree import least_bound_usd
from gridhall.search.watch import Stopped
from gridhall.study.campus_studies import Share, campus_study

HOPE = 0.95
FEWEST_PRICED = 8  # with fewer, the likest of them may be nothing like a column


@dataclass(eq=False)
class Column:
    site: str
    share: Share
    bound_usd: float  # infinite with a proof that the campus cannot be built
    first_usd: float  # the bound that screening gave
    best: Solution | None = None
    settled: bool = False  # its cost is proven within the gap

    @property
    def cost_usd(self) -> float:
        return self.best.cost_usd if self.best else math.inf


@dataclass
class Columns:
    search: Search
    known: dict[tuple[str, Share], Column] = field(default_factory=dict)
    _priced: list[Column] = field(default_factory=list)

    def screened(self, site: str, share: Share) -> Column:
        """With the quick proofs and the cheap bound."""
        if (site, share) not in self.known:
            self.screen([(site, share)])
        return self.known[site, share]

    def screen(self, keys: Sequence[tuple[str, Share]]) -> None:
        """Give them in order of size: sizes share designs, and each core starts from its own end."""
        search, new = self.search, [key for key in keys if key not in self.known]

        def bound_usd(site: str, share: Share) -> float:
            return least_bound_usd(search.within(campus_study(search.study, site, share), counts=Counter()))

        bounds_usd = side_by_side([partial(bound_usd, *key) for key in new], lambda: not search.watch.left_s)
        self.known |= {key: Column(*key, usd, usd) for key, usd in zip(new, bounds_usd, strict=True)}

    def grown(self, site: str, share: Share, early_usd: float) -> Column:
        """Any plan for the share could wait for the last step, so it costs as much, plus `early_usd` at least."""
        waiting = self.screened(site, (*[0] * (len(share) - 1), share[-1]))
        if not waiting.settled and math.isfinite(waiting.bound_usd):
            self.price(waiting)
        usd = waiting.bound_usd + early_usd
        column = self.known.setdefault((site, share), Column(site, share, usd, usd))
        column.bound_usd = max(column.bound_usd, usd)
        return column

    def likely_usd(self, column: Column) -> float:
        """Its bound, and most of what the priced column that is most like it cost beyond its own first bound."""
        if column.settled or len(self._priced) < FEWEST_PRICED:
            return column.bound_usd
        like = min(self._priced, key=lambda one: (math.dist(one.share, column.share), one.site != column.site))
        return max(column.bound_usd, column.first_usd + HOPE * (like.cost_usd - like.first_usd))

    def passes(self, site: str, share: Share) -> bool:
        return math.isfinite(self.screened(site, share).bound_usd)

    def fits(self, site: str, share: Share) -> bool:
        """Finds a plan, or proves that there is none."""
        column = self.screened(site, share)
        if math.isfinite(column.bound_usd) and column.best is None:
            self._raise(column, gap=1, any_plan=True)
            if column.best is None and math.isfinite(column.bound_usd):
                raise Stopped
        return column.best is not None

    def price(self, column: Column, cutoff_usd: float = math.inf) -> None:
        """Settles the column, unless it proves dearer than the cutoff or the watch runs out."""
        self.search.counts["shares_priced"] += 1
        found = self._raise(column, cutoff_usd=cutoff_usd)
        column.settled = found is not None and bool(self.search.watch.left_s)
        self._priced += [column] * column.settled

    def searched(self, site: str, share: Share, **settings: Any) -> Search:
        own = self.search.within(campus_study(self.search.study, site, share), **settings)
        with suppress(Stopped):
            search_staged(own)
        return own

    def _raise(self, column: Column, **settings: Any) -> Solution | None:
        own = self.searched(column.site, column.share, **settings)
        column.bound_usd = max(column.bound_usd, own.bound_usd)
        if own.best and own.best.cost_usd <= column.cost_usd:
            column.best = own.best
        return own.best
