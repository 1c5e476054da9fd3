"""Tolerances, and how faults are worded and listed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from gridhall.plan.result import CheckReport, Fault, Summary

MOST_FAULTS = 10  # of one rule: one bad edit can spoil thousands of cables
TOLERANCE_M = 0.005
TOLERANCE_KW = 0.5
TOLERANCE_USD = 0.01
TOLERANCE_SHARE = 1e-7  # of a cost
FIGURE_SHARE = 1e-6  # of any other figure that a table repeats
UNJUDGED = "unjudged"

Numbers = NDArray[np.float64]
Finding = tuple[str, str]  # a rule, and what breaks it


def differs(stated: ArrayLike, true: ArrayLike, margin: ArrayLike = 1e-6, share: float = FIGURE_SHARE) -> Any:
    """A blank equals only a blank."""
    return ~np.isclose(np.asarray(stated, float), np.asarray(true, float), rtol=share, atol=margin, equal_nan=True)


def figure(value: Any) -> str:
    if isinstance(value, str | list):
        return repr(value)
    return "blank" if value is None or np.isnan(value) else f"{value:,.10g}"


def disagreements(subject: str, stated: Any, true: Mapping[str, Any], source: str) -> Iterator[str]:
    """The attributes of `stated` that are not as `true` has them."""
    for key, value in true.items():
        given = getattr(stated, key)
        if given != value and (isinstance(value, str) or differs(given, value)):
            yield f"{subject} has {key} = {figure(given)}; by {source} it is {figure(value)}"


def total_faults(summary: Summary, true_usd: dict[str, Any], terms_usd: dict[str, float], source: str) -> Iterator[str]:
    """The dollars of plan.json, by their keys and then by term, that are not what `source` add up to."""
    stated = dict(summary) | {f"doubt.{key}": value for key, value in (summary.doubt or {}).items()}
    figures: dict[str, tuple[Any, float]] = {key: (stated.get(key), usd) for key, usd in true_usd.items()}
    for term in terms_usd | summary.pv_terms_usd:
        figures[f"pv_terms_usd.{term}"] = summary.pv_terms_usd.get(term, 0), terms_usd.get(term, 0)
    for key, (stated_usd, usd) in figures.items():
        if differs(stated_usd, usd, TOLERANCE_SHARE * true_usd["pv_cost_usd"] + TOLERANCE_USD, 0):
            yield f"plan.json has {key} = {figure(stated_usd)}; {source} add up to {np.float64(usd):,.0f}"


def same_shape(one: shapely.Geometry, other: shapely.Geometry) -> bool:
    if shapely.equals_exact(one, other, TOLERANCE_M):
        return True
    return bool(one.symmetric_difference(other).buffer(-TOLERANCE_M / 2).is_empty)


def first_faults(rule: str, messages: Iterable[str]) -> list[Fault]:
    """The first few faults, and a count of the rest."""
    remaining = iter(messages)
    faults = [Fault(rule=rule, message=message) for message in islice(remaining, MOST_FAULTS)]
    if more := sum(1 for _ in remaining):
        faults.append(Fault(rule=rule, message=f"and {more:,} more of this kind"))
    return faults


def first_faults_by_rule(findings: Iterable[Finding]) -> list[Fault]:
    messages = defaultdict(list)
    for rule, message in findings:
        messages[rule].append(message)
    return [fault for rule, own in messages.items() for fault in first_faults(rule, own)]


def unjudged(rules: str, error: Exception) -> Fault:
    """Whatever stops a check, the plan has not passed it."""
    stopped = f"{rules} could not be judged ({type(error).__name__}: {str(error)[:200]})"
    return Fault(rule=UNJUDGED, message=f"{stopped}. Mend the other faults first, or solve again.")


def joined(
    parts: Iterable[CheckReport], faults: list[Fault], rules: Collection[str], between: Mapping[str, Iterable[str]]
) -> CheckReport:
    """The `faults` of campuses or scenarios, then those `between` them. `rules` are those that no one part has."""
    first, *others = parts
    judged = [rule for rule in first.rules if all(rule in part.rules for part in others)]
    for rule, messages in between.items():
        try:
            faults += first_faults(rule, messages)
            judged += [rule] * (rule in rules)
        except Exception as error:
            faults.append(unjudged(rule, error))
    return CheckReport(passed=not faults, rules=tuple(judged), faults=tuple(faults), measured=first.measured)
