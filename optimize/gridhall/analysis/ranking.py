"""ranking.csv: every site's own optimum, best first."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import pandas as pd

from gridhall.analysis.trials import UNFINISHED, Trial, Trials, alone
from gridhall.design.sites import is_barred
from gridhall.exports.sentences.comparison import difference
from gridhall.plan.comparison import COMPARISON_COLUMNS
from gridhall.plan.result import SiteVerdict
from gridhall.runner.runner import Runner
from gridhall.study.campus_studies import may_split
from gridhall.study.schema import Study
from gridhall.study.settings import Decision
from gridhall.study.sites import Site
from gridhall.wording import short_dollars

ORDER = ("optimal", "feasible", "bounded", "stopped", "infeasible")


@dataclass(frozen=True)
class Standing:
    site: Site
    trial: Trial
    is_winner: bool = False  # its trial is the search over all sites


def site_costs(runner: Runner, study: Study, names: Iterable[str]) -> dict[str, float | None]:
    """Each named site's own optimum; None where it has no plan, or the study does not let it take all the demand."""
    trials, total_gpus = Trials(study, runner), study.demand[-1].total_gpus
    must_split = study.campuses.most_gpus(total_gpus) < total_gpus
    open_sites = {site.name: site for site in study.sites if not (must_split or is_barred(study, site))}

    def cost_usd(site: Site) -> float:
        """A run that changes other sites leaves this one's cost as it was."""
        inputs = alone(study, site).model_dump_json(exclude={"defaults_used", "warnings"})
        if (key := (sha256(inputs.encode()).digest(), runner.gap)) not in runner.memory.site_costs_usd:
            runner.memory.site_costs_usd[key] = trials.site(site).cost_usd
        return runner.memory.site_costs_usd[key]

    costs = {name: cost_usd(open_sites[name]) if name in open_sites else math.inf for name in names}
    return {name: usd if math.isfinite(usd) else None for name, usd in costs.items()}


def is_ranked(study: Study, site: Site) -> bool:
    """In a split, a pin on one site bars no other."""
    return Decision(site=site.name) not in study.forbids if may_split(study) else not is_barred(study, site)


def standings(trials: Trials, winner: Standing | None, top: int | None) -> list[Standing]:
    """Best first. With `top`, a site is left as soon as it is shown not to be among that many."""
    study, found = trials.study, [winner] if winner else []
    sites = [site for site in study.sites if is_ranked(study, site) and not (winner and site is winner.site)]
    if top is not None or trials.watch.left_s < math.inf:  # the likeliest first, where not all may be solved
        sites.sort(key=lambda site: (trials.site(site, cutoff_usd=0).bound_usd, site.name))
    else:
        trials.solve_each(sites)
    for number, site in enumerate(sites, 1):
        trials.watch.report(f"ranking site {number} of {len(sites)}: {site.name}")
        costs_usd = sorted(standing.trial.cost_usd for standing in found) if top else []
        found.append(Standing(site, trials.site(site, costs_usd[top - 1] if top and len(found) >= top else math.inf)))

    def place(standing: Standing) -> tuple[Any, ...]:
        trial = standing.trial
        usd = trial.cost_usd if trial.has_plan else trial.bound_usd
        group = 0 if trial.has_plan else ORDER.index(trial.status)
        return not standing.is_winner, group, round(usd) if math.isfinite(usd) else 0, standing.site.name

    return sorted(found, key=place)


def ranking_table(
    trials: Trials, ranked: Sequence[Standing], set_aside: Iterable[SiteVerdict], top: int | None
) -> pd.DataFrame:
    rows = [_row(standing, ranked[0], rank, top, trials.gap) for rank, standing in enumerate(ranked, 1)]
    rows += [
        {"site": verdict.site, "status": verdict.status, "reason": verdict.reason}
        for verdict in sorted(set_aside, key=lambda verdict: (verdict.status == "forbidden", verdict.site))
        if verdict.status != "infeasible"
    ]
    if any(row["status"] in UNFINISHED for row in rows):
        _keep_proven_ranks(rows, trials.gap, ranked[0].is_winner and ranked[0].trial.status == "optimal")
    if may_split(trials.study) and rows and "pv_cost_usd" in rows[0]:  # the plan may be another, cheaper or dearer
        found = "" if "rank" in rows[0] else " found"
        rows[0]["reason"] = f"The cheapest{found} of the sites alone.{rows[0]['reason'].partition('.')[2]}"
    for row in rows:
        if row["status"] == "infeasible" and trials.study.campuses.most > 1:  # it may still have a share in the plan
            row["reason"] = f"It cannot take the whole demand alone: {row['reason']}"
    places = {site.name: {"lat": site.lat, "lon": site.lon} for site in trials.study.sites}
    table = pd.DataFrame([row | places.get(row["site"], {}) for row in rows])
    columns = list(COMPARISON_COLUMNS["ranking"])
    return table.reindex(columns=[*columns, *(column for column in table if column not in columns)])


def _row(standing: Standing, first: Standing, rank: int, top: int | None, gap: float) -> dict[str, Any]:
    trial, row = standing.trial, {"site": standing.site.name, "status": standing.trial.status}
    if trial.status == "infeasible":
        return row | {"reason": trial.verdict.reason, "shortfall": trial.verdict.shortfall}
    least = f"No plan here costs less than {short_dollars(trial.bound_usd, math.floor)}."
    if trial.status == "bounded" or (top and rank > top and trial.status == "optimal"):
        return row | {
            "status": "bounded",
            "pv_bound_usd": trial.bound_usd,
            "reason": f"Not among the best {top}. {least}",
        }
    if trial.status == "stopped":
        reason = "The search stopped before it found a plan here." + f" {least}" * (trial.bound_usd > 0)
        return row | {"pv_bound_usd": trial.bound_usd or None, "reason": reason}
    figures = dict(vars(trial.outline))
    terms_usd, best_terms_usd = figures.pop("pv_terms_usd"), first.trial.outline.pv_terms_usd
    cost_usd, best_usd = sum(terms_usd.values()), sum(best_terms_usd.values())
    if standing is first:
        reason = "The cheapest." if trial.status == "optimal" else "The cheapest found."
    elif cost_usd - best_usd <= gap * best_usd:
        reason = f"Tied with {first.site.name}, within the gap."
    else:
        reason = difference(terms_usd, best_terms_usd, first.site.name)
    return row | {
        "rank": rank,
        "pv_cost_usd": cost_usd,
        "reason": reason + f" It is not proven: {least[0].lower()}{least[1:]}" * (trial.status == "feasible"),
        "more_usd": cost_usd - best_usd,
        "pv_bound_usd": min(trial.bound_usd, cost_usd),
        **figures,
        **{f"{term}_usd": usd for term, usd in terms_usd.items()},
    }


def _keep_proven_ranks(rows: list[dict[str, Any]], gap: float, first_is_proven: bool) -> None:
    """A rank stands only if no unfinished site could yet pass that row."""
    lowest_usd = min(row["pv_bound_usd"] or 0 for row in rows if row["status"] in UNFINISHED)
    for row in rows[first_is_proven:]:
        if row.get("pv_cost_usd", 0) * (1 - gap) > lowest_usd:
            del row["rank"]
