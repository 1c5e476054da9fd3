"""What a set of feeds can bring, after a loss and while curtailed, and what their contracts bind."""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

from gridhall.design.periods import Period
from gridhall.engineering.money.bill import Line, Purchase
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.settings import Survive

Counts = Callable[[FeedStep], bool]


def failure_groups(feeds: tuple[Feed, ...], survive: Survive) -> list[list[Feed]]:
    """The sets of feeds that may be lost together, one set at a time."""
    if survive == "none" or not feeds:
        return [[]]
    if survive == "feed":
        return [[feed] for feed in feeds]
    substations = dict.fromkeys(feed.substation for feed in feeds)
    return [[feed for feed in feeds if feed.substation == substation] for substation in substations]


def firm_kw(feeds: tuple[Feed, ...], survive: Survive, live_kw: Mapping[str, float]) -> float:
    """Utility supply after the worst loss that the campus survives."""
    return min(sum(live_kw[feed.name] for feed in feeds if feed not in lost) for lost in failure_groups(feeds, survive))


class Spell(NamedTuple):
    """The hours of a year in which the same feed steps are curtailed."""

    engine_hours: float
    paused_hours: float
    until_hours: float

    def spares(self, step: FeedStep) -> bool:
        return step.curtailed_hours_per_year < self.until_hours


def curtailments(feeds: tuple[Feed, ...], engine_hours: float) -> list[Spell]:
    """Curtailed hours are taken to coincide. The engines' hours go to the deepest cuts, and work pauses in the rest."""
    levels = sorted({0.0, *(step.curtailed_hours_per_year for feed in feeds for step in feed.steps)})
    spells = [(below, level, min(level, max(below, engine_hours))) for below, level in pairwise(levels)]
    return [Spell(stop - below, level - stop, level) for below, level, stop in spells]


def step_kw(feed: Feed, steps: int) -> float:
    """A feed's capacity with this many of its steps connected."""
    total_mw = feed.steps[steps - 1].total_mw if steps else 0
    return float("inf") if total_mw is None else total_mw * 1000


def counted_kw(feed: Feed, counts: Counts) -> list[float]:
    """By the number of steps connected, the capacity of the largest that counts."""
    return list(
        accumulate((step_kw(feed, n) if counts(one) else 0 for n, one in enumerate(feed.steps, 1)), max, initial=0.0)
    )


def contracted_kw(feed: Feed, steps: int) -> float:
    """A step without a limit adds nothing that could be billed."""
    return counted_kw(feed, lambda step: step.total_mw is not None)[steps]


def ready_steps(feed: Feed, period: Period) -> int:
    return sum(step.ready <= period.start for step in feed.steps)


def connection(feed: Feed, step: FeedStep) -> Purchase:
    size = "unlimited" if step.total_mw is None else f"{step.total_mw:g} MW"
    return Purchase((Line("connection", f"feed {feed.name}, {size}", 1, "each", step.connection_usd, "study"),))
