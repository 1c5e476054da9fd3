"""breakeven.csv: what a runner-up would have to offer, and the delay that the winner can absorb."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from gridhall.analysis.ranking import Standing
from gridhall.analysis.sensitivity.threshold import last_price_to_win, last_win
from gridhall.analysis.trials import UNFINISHED, Trials, alone
from gridhall.engineering.money.lead_times import commissioning_months, months_to_install
from gridhall.engineering.rounding import ceil_div
from gridhall.search.state import INNER_GAP_SHARE
from gridhall.search.watch import Stopped
from gridhall.study.months import month_text
from gridhall.study.schema import Study
from gridhall.study.sites import Site, delayed, with_steps
from gridhall.wording import counted, short_dollars

RUNNERS_UP = 3
CENTS = 100
DIGITS = 4  # of a sum of money
LEASES = ("lease_usd_per_kw_month", "lease_usd_per_month")
Row = dict[str, str]


def breakeven_rows(trials: Trials, ranked: Sequence[Standing], ordered: Study) -> Iterator[Iterator[Row]]:
    """By site. Each raises `Stopped` when time runs out, so that a blank always means "no value would do".

    `ordered` is the winner's study with all its orders placed.
    """
    winner, others = ranked[0], ranked[1:]
    # To win, a site must be cheaper by more than the search may overlook.
    clearly = 1 - 2 * INNER_GAP_SHARE * trials.gap - 1e-10
    target_usd = winner.trial.cost_usd * clearly
    yield from (_offer_rows(trials, standing, target_usd) for standing in _runners_up(trials, others))
    if winner.site.feeds:
        rival = next((standing for standing in others if standing.trial.has_plan), None)
        rival_usd = max(rival.trial.cost_usd * clearly, winner.trial.cost_usd / clearly) if rival else math.inf
        yield _delay_rows(trials, ordered, rival, rival_usd)


def _offer_rows(trials: Trials, standing: Standing, target_usd: float) -> Iterator[Row]:
    trials.watch.report(f"break-evens of {standing.site.name}")
    yield _energy_row(trials, standing, target_usd)
    if standing.site.feeds:
        yield _connection_row(trials, standing, target_usd)
        yield _date_row(trials, standing.site, target_usd)
    for column in LEASES:
        if any(getattr(hall, column) for hall in standing.site.halls):
            yield _lease_row(trials, standing, target_usd, column)
    if standing.trial.has_plan and any(site.terms for site in trials.study.sites):
        yield _grant_row(trials.study, standing, target_usd)


def _runners_up(trials: Trials, others: Sequence[Standing]) -> list[Standing]:
    """Where too few sites have a plan, those with none follow: power that came sooner might give them one."""
    first = trials.study.first_month
    late = (one for one in others if one.trial.status == "infeasible" and _last_ready(one.site) > first)
    cheapest_late = sorted(late, key=lambda one: (one.site.energy_usd_per_mwh, one.site.name))
    return [*(one for one in others if one.trial.has_plan), *cheapest_late][:RUNNERS_UP]


def _last_ready(site: Site) -> int:
    return max((step.ready for feed in site.feeds for step in feed.steps), default=0)


def _row(site: Site, column: str, now: str, wins_at: str, note: str) -> Row:
    return {"site": site.name, "column": column, "now": now, "wins_at": wins_at, "note": note}


def _number(value: float) -> str:
    return f"{value:.15g}"


def _step_usd(usd: float) -> float:
    return 10.0 ** max(0, len(f"{usd:.0f}") - DIGITS)


def _winning_price(
    trials: Trials,
    standing: Standing,
    target_usd: float,
    term: str,
    now: float,
    step: float,
    at: Callable[[float], Site],
) -> float | None:
    """The highest multiple of `step` at which the site wins."""
    if not standing.trial.has_plan or not now:  # no price makes a plan possible
        return None

    def cost_usd(steps: int, cutoff_usd: float) -> float:
        trial = trials.solve(alone(trials.study, at(steps * step)), cutoff_usd)
        if trial.status in UNFINISHED:
            raise Stopped
        return trial.cost_usd

    slope_usd = standing.trial.outline.pv_terms_usd[term] * step / now
    steps = last_price_to_win(cost_usd, target_usd, ceil_div(now, step), standing.trial.cost_usd, slope_usd)
    return None if steps < 0 else steps * step


def _never(standing: Standing, even: str) -> str:
    return f"It loses even with {even}." if standing.trial.has_plan else "No price would do: it has no plan."


def _energy_row(trials: Trials, standing: Standing, target_usd: float) -> Row:
    site, column = standing.site, "energy_usd_per_mwh"
    now = site.energy_usd_per_mwh
    price = _winning_price(
        trials, standing, target_usd, "energy", now, 1 / CENTS, lambda usd: site.model_copy(update={column: usd})
    )
    if price is None:
        return _row(site, column, _number(now), "", _never(standing, "free energy"))
    note = f"It wins with energy at ${price:,.2f} a MWh, ${now - price:,.2f} less than now."
    return _row(site, column, _number(now), f"{price:.2f}", note)


def _connection_row(trials: Trials, standing: Standing, target_usd: float) -> Row:
    site, column = standing.site, "connection_usd"
    prices = [step.connection_usd for feed in site.feeds for step in feed.steps]
    now = sum(prices)

    def at(total_usd: float) -> Site:
        return with_steps(site, lambda step: {column: step.connection_usd * total_usd / now})

    price = _winning_price(trials, standing, target_usd, "connection", now, _step_usd(now), at)
    if price is None:
        return _row(site, column, _number(now), "", _never(standing, "a free connection"))
    what = f"its {len(prices)} feed steps together cost" if len(prices) > 1 else "its connection costs"
    note = f"It wins if {what} {short_dollars(price, math.floor)}, {1 - price / now:.0%} less than now."
    return _row(site, column, _number(now), _number(price), note)


def _lease_row(trials: Trials, standing: Standing, target_usd: float, column: str) -> Row:
    """A rent by the kW goes by the dearest hall, and one by the month is the sum. Every hall's is scaled alike."""
    site, by_the_kw = standing.site, column == LEASES[0]
    now = (max if by_the_kw else sum)(getattr(hall, column) for hall in site.halls)

    def at(usd: float) -> Site:
        halls = (hall.model_copy(update={column: getattr(hall, column) * usd / now}) for hall in site.halls)
        return site.model_copy(update={"halls": tuple(halls)})

    price = _winning_price(trials, standing, target_usd, "lease", now, 1 / CENTS if by_the_kw else _step_usd(now), at)
    if price is None:
        return _row(site, column, _number(now), "", _never(standing, "none of that rent"))
    rent = f"${price:,.2f} a kW-month" if by_the_kw else f"{short_dollars(price, math.floor)} a month"
    note = f"It wins with a lease of {rent}, {1 - price / now:.1%} less than now."
    return _row(site, column, _number(now), _number(price), note)


def _grant_row(study: Study, standing: Standing, target_usd: float) -> Row:
    """A sum in the first month is its own present value and changes no decision, so it takes no solve."""
    more_usd = standing.trial.cost_usd - target_usd
    usd = (math.floor(more_usd / _step_usd(more_usd)) + 1) * _step_usd(more_usd)
    note = f"It wins with a further grant of {short_dollars(usd, math.ceil)}, paid in {month_text(study.start)}."
    return _row(standing.site, "terms", "0", _number(-usd), note)


def _subject(site: Site, start: int) -> str:
    dates = [step.ready for feed in site.feeds for step in feed.steps]
    return "every feed step" + " still to come" * (min(dates) <= start) if dates[1:] else "its feed"


def _slip_months(study: Study) -> int:
    """How long before the first demand date a feed's date can matter. A scenario may move it by any amount."""
    if study.scenarios:
        return study.end_month - study.start
    return commissioning_months(study) + months_to_install(study, study.demand[-1].total_gpus)


def _date_row(trials: Trials, site: Site, target_usd: float) -> Row:
    now = _last_ready(site)
    soonest = min(0, trials.study.first_month - now - _slip_months(trials.study))  # sooner still helps nothing

    def wins(months: int) -> bool:
        return trials.beats(delayed(site, months), target_usd)

    if not soonest or not wins(soonest):
        return _row(site, "ready", month_text(now), "", "It loses even with all its power ready from the start.")
    months = last_win(wins, soonest, 0)
    note = f"It wins if {_subject(site, trials.study.start)} is ready {counted(-months, 'month')} sooner."
    return _row(site, "ready", month_text(now), month_text(now + months), note)


def _delay_rows(trials: Trials, ordered: Study, rival: Standing | None, rival_usd: float) -> Iterator[Row]:
    """If the delay is known before anything is ordered, and if it comes to light after everything is."""
    (site,), study = ordered.sites, trials.study
    trials.watch.report(f"the delay that {site.name} can absorb")
    if (now := _last_ready(site)) <= study.start:
        yield _row(site, "ready", month_text(now), "", "Its power is there already, so no feed can be late.")
        return
    earliest = min(step.ready for feed in site.feeds for step in feed.steps)
    never = max(1, study.end_month - earliest + _slip_months(study))

    def wins(own: Study, months: int) -> bool:
        slipped = with_steps(site, lambda step: {"ready": step.ready + months} if step.ready > study.start else {})
        return trials.planned(alone(own, slipped), rival_usd, any_plan=True) is not None

    def row(column: str, months: int, subject: str) -> Row:
        holds = "wins" if rival else "has a plan"  # with no rival, as under a pin, a delay may cost any amount
        if months == never:
            return _row(site, column, month_text(now), "", f"{subject} {holds} however late its feeds are.")
        then = "there is no plan"
        if rival:
            then = f"{rival.site.name} {'wins' if column == 'ready' else 'would have been cheaper'}"
        late = _subject(site, study.start)
        note = (
            f"{subject} still {holds} if {late} is {counted(months, 'month')} late; a month more and {then}."
            if months
            else f"{subject} can absorb no delay: if {late} is a month late, {then}."
        )
        return _row(site, column, month_text(now), month_text(now + months), note)

    # A delay that ends before the first demand date costs nothing.
    harmless = min(never - 1, max(0, study.first_month - now - _slip_months(study)))
    step = 1
    while (reach := min(harmless + step, never)) > harmless and wins(study, reach):
        harmless, step = reach, 2 * step
    yield row("ready", months := last_win(partial(wins, study), harmless, reach), "It")
    # Orders only add to the cost, and without renting nothing can wait.
    if months and rival and study.late and not wins(ordered, months):
        months = last_win(partial(wins, ordered), 0, months)
    yield row("ready_once_ordered", months, "Once all is ordered, it")
