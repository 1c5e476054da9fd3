"""The fast method: take options from the lowest bound up, and solve only what can still win."""

import math
from collections.abc import Iterator
from itertools import count

from gridhall.design.option import Option
from gridhall.search.best_first import best_first
from gridhall.search.branching import FirstStageSearch
from gridhall.search.campus import solve_jointly
from gridhall.search.clusters.tree import cluster_branches
from gridhall.search.options import open_buildings, refuse_in_detail
from gridhall.search.screening import bounds
from gridhall.search.state import Search
from gridhall.search.tree import branches

MOST_JOINT_HALL_COUNTS = 600  # fills, times periods, times scenarios; a larger model is taken apart


def search_staged(search: Search) -> None:
    """Leaves the best plan and the bound in the search, even when it is stopped."""
    numbers = count(1)

    def steps(option: Option) -> Iterator[float]:
        for bound in bounds(search.book):
            bounds_usd = [bound(one) for one in option.scenarios]
            yield search.scenarios.odds.objective(bounds_usd)
            if math.inf in bounds_usd:
                refuse_in_detail(search, option)
                return
        title, rising_usd = (
            f"option {next(numbers)}: {option.site.name}",
            _rising_bounds_usd(search, option, bounds_usd),
        )
        while True:
            search.watch.report(f"{title}; {search.progress(search.bound_usd)}")
            if (bound_usd := next(rising_usd, None)) is None:
                return
            yield bound_usd
            if bound_usd == math.inf:
                return

    for bound_usd in best_first(search, [*branches(search, steps), *cluster_branches(search)]):
        search.bound_usd = float(bound_usd)


def _rising_bounds_usd(search: Search, option: Option, bounds_usd: list[float]) -> Iterator[float]:
    """`bounds_usd` are by scenario."""
    if not (buildings := open_buildings(search, option, "none")):
        yield math.inf
        return

    def steps() -> Iterator[float]:
        if search.scenarios.count > 1:
            apart = FirstStageSearch(search, option, buildings, bounds_usd)
            yield from apart.each_scenario_alone()
            size = len(buildings.fills) * len(option.joint_scenarios[0].periods) * search.scenarios.count
            if option.site_data.order_months or size > MOST_JOINT_HALL_COUNTS:
                yield from apart.branch()
                return
        yield from solve_jointly(search, option, buildings)

    for bound_usd in steps():
        if bound_usd == math.inf:
            refuse_in_detail(search, option)
        yield bound_usd
