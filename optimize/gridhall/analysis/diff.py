"""The public `diff`: what changed between two plans."""

import math
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

import pandas as pd

from gridhall.exports.sentences.gpus import fleets, physical_names, reference_name
from gridhall.plan.result import Plan
from gridhall.plan.shown import shown_plans
from gridhall.runner.files import read

Flat = dict[str, Any]
Source = Plan | str | PathLike[str]
NOT_INPUTS = {"defaults_used", "warnings", "name_prefix"}
SHAPES = {"parcel", "exclusions", "outline", "obstacles", "doors"}
TOTALS = ("gpus", "halls", "it_mw", "peak_mw")
OUTCOMES = ("pv_cost_usd", "ready", "most_rented_gpus")  # of a scenario
EQUIPMENT = ("rack", "switch", "cooling", "storage_speed")
LONGEST_LIST = 12
SAME_USD = 0.5


def diff(a: Source, b: Source) -> pd.DataFrame:
    """A row for each difference: `section` (input, decision or cost), `key`, `a`, `b` and, for numbers, `change`."""
    first, second = (plan if isinstance(plan, Plan) else read(plan) for plan in (a, b))
    inputs = (plan.study.model_dump(mode="json", exclude=NOT_INPUTS) for plan in (first, second))
    rows = [("input", *row) for row in _changes("", *inputs)]
    by_site = any(plan.summary.campuses[1:] for plan in (first, second))
    by_cluster = any(campus.clusters[1:] for plan in (first, second) for campus in plan.summary.campuses)
    decisions = (_decisions(plan, by_site, by_cluster) for plan in (first, second))
    rows += [("decision", *row) for row in _changes("", *decisions)]
    rows += [("decision", *row) for row in _moves(first, second)]
    both_planned = first.summary.campuses and second.summary.campuses  # no plan is not a plan at no cost
    before, after = (_costs(plan) if both_planned else {} for plan in (first, second))
    costs = (("cost", key, before.get(key) or 0, after.get(key) or 0) for key in before | after)
    rows += [row for row in costs if abs(row[3] - row[2]) > SAME_USD]
    changes = [(*row, row[3] - row[2] if _is_number(row[2]) and _is_number(row[3]) else None) for row in rows]
    return pd.DataFrame(changes, columns=["section", "key", "a", "b", "change"], dtype=object).astype({"change": float})


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _changes(key: str, a: Any, b: Any) -> Iterator[tuple[str, Any, Any]]:
    if a == b or (_is_number(a) and _is_number(b) and abs(a - b) <= 1e-9 * abs(a)):
        return
    if key.rpartition(".")[2] in SHAPES:
        yield key, "one shape", "another shape"
        return
    a, b = _keyed(a), _keyed(b)
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        for name in {**a, **b}:
            yield from _changes(f"{key}.{name}".lstrip("."), a.get(name), b.get(name))
    elif any(isinstance(value, list) and len(value) > LONGEST_LIST for value in (a, b)):
        yield key, "one series", "another series"
    else:
        yield key, _brief(a), _brief(b)


def _keyed(value: Any) -> Any:
    """Rows are matched by name where they have one, so their order makes no difference."""
    if not (isinstance(value, list) and all(isinstance(item, Mapping) for item in value)):
        return value
    return {f'"{item["name"]}"' if "name" in item else str(number): item for number, item in enumerate(value)}


def _brief(value: Any) -> Any:
    if isinstance(value, Mapping) and "compute_racks" in value:  # a campus or cluster that only one plan has
        return f"{value['gpus']:,} GPUs, all live in {value['ready']}"
    if isinstance(value, Mapping):
        plain = all(not isinstance(item, Mapping | list) for item in value.values()) and len(value) <= LONGEST_LIST
        return ", ".join(f"{key} = {item}" for key, item in value.items() if item is not None) if plain else "present"
    return ", ".join(map(str, value)) if isinstance(value, list) else value


def _decisions(plan: Plan, by_site: bool, by_cluster: bool) -> Flat:
    """`by_site` sets each campus against the one on the same site, under the totals."""
    summary = plan.summary
    found: Flat = {"status": summary.status, "check_passed": summary.check.passed}
    if not summary.campuses:
        return found
    campuses = {f'"{own.campus.site}"': _campus(own, by_cluster) for own in shown_plans(plan)}
    if by_site:
        found["site"] = " + ".join(sorted(campus.site for campus in summary.campuses))
        found["ready"] = max(campus.ready for campus in summary.campuses)
        found |= {name: sum(campus[name] for campus in campuses.values()) for name in TOTALS}
        found["campuses"] = campuses
    else:
        found |= next(iter(campuses.values()))
    if "serving" in plan.tables:
        rows = plan.tables["serving"].itertuples()
        found["serving"] = {f'"{row.region}"."{row.site}".{row.by}.gpus': float(row.gpus) for row in rows}
    if summary.doubt:
        found["likeliest"] = summary.doubt["likeliest"]
        found["ordered"] = _feed_steps(plan.tables["feed_orders"], "month")
        outcomes = plan.tables["scenarios"].set_index("scenario")[list(OUTCOMES)].astype(object)
        found["scenarios"] = {f'"{name}"': row for name, row in outcomes.to_dict("index").items()}
    return found


def _campus(plan: Plan, by_cluster: bool) -> Flat:
    """With several clusters, `rack` and its like name the equipment of each in turn."""
    clusters = plan.campus.clusters
    in_turn = {key: ", then ".join(dict.fromkeys(getattr(one, key) for one in fleets(plan))) for key in EQUIPMENT}
    return plan.campus.model_dump(mode="json") | {
        **in_turn,
        "clusters": [cluster.model_dump(mode="json") for cluster in clusters] if by_cluster else [],
        "physical_gpu": physical_names(plan),
        "reference_gpu": reference_name(plan.study),
        "most_rented_gpus": float(plan.tables["schedule"]["rented_gpus"].max()),
        "connected": _feed_steps(plan.tables["supply"], "live"),
    }


def _feed_steps(steps: pd.DataFrame, month: str) -> str:
    sizes = (f"{mw:g} MW" if math.isfinite(mw) else "unlimited" for mw in steps["total_mw"])
    return ", ".join(map("{} to {} in {}".format, steps["feed"], sizes, steps[month]))


def _moves(first: Plan, second: Plan) -> Iterator[tuple[str, Any, Any]]:
    """Among the racks that both plans have on the same site."""
    if not (first.summary.campuses and second.summary.campuses):
        return
    both = first.tables["racks"].merge(second.tables["racks"], on=["site", "rack"], suffixes=("", "_b"))
    for what, columns in (("placed", ("hall", "x_m", "y_m", "rotation_deg")), ("timed", ("live",))):
        if count := int(pd.concat([both[name] != both[f"{name}_b"] for name in columns], axis=1).any(axis=1).sum()):
            yield f"racks_{what}_differently", None, count


def _costs(plan: Plan) -> Flat:
    summary = plan.summary
    return {"pv_cost_usd": summary.pv_cost_usd, **summary.pv_terms_usd, "capex_usd": summary.capex_usd}
