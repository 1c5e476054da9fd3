"""choices.csv: the winning site's own optimum under each cooling, redundancy and rack."""

from collections.abc import Iterator
from typing import Any

from gridhall.analysis.ranking import Standing
from gridhall.analysis.trials import Trial, Trials, alone, with_section
from gridhall.exports.sentences.comparison import difference
from gridhall.study.schema import Study


def choice_rows(trials: Trials, winner: Standing) -> Iterator[dict[str, Any]]:
    study, best = alone(trials.study, winner.site), winner.trial.outline
    for choice, options in _options(study).items():
        chosen = getattr(best, choice)
        if chosen not in options:  # clusters that differ
            yield _row(choice, chosen, winner.trial, winner.trial)
        for value, fixed in options.items():
            trials.watch.report(f"pricing {choice} {value}")
            if value == chosen:
                yield _row(choice, value, winner.trial, winner.trial)
            elif fixed:
                trial = trials.solve(fixed)
                if not (trial.has_plan and getattr(trial.outline, choice) == chosen):  # or it is the winner again
                    yield _row(choice, value, trial, winner.trial)


def _options(study: Study) -> dict[str, dict[str, Study | None]]:
    """The study with each value of each choice fixed; none where that fixes nothing."""
    found: dict[str, dict[str, Study | None]] = {
        key: {value: with_section(study, "choices", **{key: (value,)}) for value in getattr(study.choices, key)}
        for key in ("cooling", "redundancy")
    }
    lists = [step.racks or study.choices.racks for step in study.demand]
    return found | {"rack": {rack: _with_rack(study, lists, rack) for racks in lists for rack in racks}}


def _with_rack(study: Study, lists: list[tuple[str, ...]], rack: str) -> Study | None:
    """It serves every step that allows it."""
    fixed = [(rack,) if rack in racks else racks for racks in lists]
    if fixed == lists:
        return None
    demand = tuple(step.model_copy(update={"racks": racks}) for step, racks in zip(study.demand, fixed, strict=True))
    left = tuple(dict.fromkeys(name for racks in fixed for name in racks))
    return with_section(study.model_copy(update={"demand": demand}), "choices", racks=left)


def _row(choice: str, value: str, trial: Trial, winner: Trial) -> dict[str, Any]:
    row = {"choice": choice, "value": value, "chosen": int(trial is winner), "status": trial.status}
    if trial.status == "infeasible":
        return row | {"reason": trial.verdict.reason}
    if not trial.has_plan:
        return row | {"reason": "The search stopped before it found a plan."}
    terms_usd, best_usd = trial.outline.pv_terms_usd, winner.outline.pv_terms_usd
    reason = "Chosen." if trial is winner else difference(terms_usd, best_usd, getattr(winner.outline, choice))
    cost_usd = sum(terms_usd.values())
    return row | {"pv_cost_usd": cost_usd, "more_usd": cost_usd - sum(best_usd.values()), "reason": reason}
