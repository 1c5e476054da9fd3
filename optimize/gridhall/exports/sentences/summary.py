"""A result in a few sentences that a planner can read aloud."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from gridhall.exports.sentences.comparison import comparison_lines
from gridhall.exports.sentences.gpus import (
    per_gpu_hour,
    rack_counts,
    racks_by_step,
    reference_gpus,
    reference_name,
    which_gpus,
)
from gridhall.exports.sentences.orders import order_lines
from gridhall.plan.clusters import cluster_plans
from gridhall.plan.result import CheckReport, Plan, Summary
from gridhall.plan.shown import shown_plans
from gridhall.study.campus_studies import may_split
from gridhall.wording import counted, listed

MOST_SITES = 25
MOST_FAULTS_OF_A_RULE = 5
SURVIVES = {
    "none": "with no spare feed",
    "feed": "and can lose any one feed",
    "substation": "and can lose any one substation",
}


def spoken_dollars(usd: float, rounded: Callable[[float], float] = round, more_digits: int = 0) -> str:
    for size, name, digits in ((1e9, " billion", 3 + more_digits), (1e6, " million", 1 + more_digits)):
        if abs(usd) >= size:
            return f"${rounded(usd / size * 10**digits) / 10**digits:,.{digits}f}{name}"
    return f"${rounded(usd):,.0f}"


def proof(summary: Summary) -> str:
    """The bound is rounded down and the gap up, so that the sentence stays true."""
    if not summary.pv_bound_usd and summary.status != "optimal":
        return "It is NOT proven optimal: the search stopped before it had a bound."
    bound_usd = summary.pv_bound_usd or 0
    # A cost that is rounded up, beside a bound that is rounded down, would suggest a gap that is not there.
    is_apart = summary.status == "optimal" and spoken_dollars(bound_usd, math.floor) != spoken_dollars(bound_usd)
    bound = f"no plan costs less than {spoken_dollars(bound_usd, math.floor, 2 * is_apart)}"
    within = f"{max(1, math.ceil((summary.gap or 0) * 1e6)) / 1e6:.4%}"
    if summary.status == "optimal":
        return f"It is optimal within {within}: {bound}."
    return f"It is NOT proven optimal: the gap is {within}, and {bound}."


def covers(summary: Summary) -> str:
    """Nothing for a plan of the first release, which does not say."""
    return f"The bound covers plans with: {'; '.join(summary.bound_covers)}." if summary.bound_covers else ""


def summary_lines(plan: Plan) -> Iterator[str]:
    summary, campuses = plan.summary, shown_plans(plan)
    if most := summary.most_gpus:
        claim = "At most" if most["proven"] else "The search for more was cut short; at least"
        which = f"These are reference GPUs ({reference_name(plan.study)})."
        yield f"{claim} {most['gpus']:,} GPUs can be live by {most['by']}. {which}"
        for reason in most["stopped_by"][:MOST_FAULTS_OF_A_RULE]:
            yield f"  One more rack is stopped at {reason['site']} by {reason['rule']}: {reason['message']}."
    for own in campuses:
        campus = own.campus
        yield (
            f"Build at {campus.site}: {campus.gpus:,} GPUs in {rack_counts(own)} "
            f"and {counted(campus.halls, 'hall')}, all live in {campus.ready}. {which_gpus(own)}"
        )
        yield from filter(None, [racks_by_step(own)])
        yield from (f"  {line}" for line in _design_lines(own) if campuses[1:])
    years = counted(plan.study.economics.operating_years, "year")
    owning = "" if campuses[1:] else f", and owning is {per_gpu_hour(plan.study, plan.campus.usd_per_gpu_hour)}"
    yield (
        f"It costs {spoken_dollars(summary.pv_cost_usd or 0)} at present value over {years}. "
        f"The capital is {spoken_dollars(summary.capex_usd or 0)}{owning}."
    )
    yield proof(summary)
    yield from [covers(summary)] if summary.bound_covers else ()
    yield from () if campuses[1:] else _design_lines(campuses[0])
    yield from summary.notes
    yield next(fault_lines(summary.check))
    if "ranking" in plan.tables:
        yield from comparison_lines(plan.tables, may_split(plan.study))


def generators(plan: Plan) -> int:
    return int((plan.tables["equipment"].kind == "generator").sum())


def _design_lines(plan: Plan) -> Iterator[str]:
    campus, schedule = plan.campus, plan.tables["schedule"]
    sources = [f"feed{'s' * (len(campus.feeds) > 1)} {' and '.join(campus.feeds)}"] * bool(campus.feeds)
    sources += [f"{campus.generation_mw:,.1f} MW of gas"] * bool(campus.generation_mw)
    yield (
        f"Power: {campus.it_mw:,.1f} MW of IT peaks at {campus.peak_mw:,.1f} MW. It draws on {' and '.join(sources)}, "
        f"{SURVIVES[campus.survives]}; the plant is {campus.redundancy}, "
        f"and is {'' if campus.maintainable else 'not '}concurrently maintainable."
    )
    for own in cluster_plans(plan):
        yield from [_cluster_heading(own)] if campus.clusters[1:] else ()
        yield from ("  " * bool(campus.clusters[1:]) + line for line in _cluster_lines(own))
    if campus.building_m2 is not None:
        noise = "" if campus.noise_dba is None else f" Noise at the boundary is about {campus.noise_dba:.0f} dBA."
        yield (
            f"Site: {campus.building_m2:,.0f} m² of building, {campus.building_m2 / campus.it_mw:,.0f} m² a MW of IT, "
            f"on {campus.developed_ha:,.1f} ha, with {counted(generators(plan), 'standby generator')}.{noise}"
        )
    if campus.goodput is not None:
        price = per_gpu_hour(plan.study, campus.usd_per_useful_gpu_hour or 0)
        yield f"Useful work: {campus.goodput:.1%} of GPU time, at {price} that is useful."
    if len(renting := schedule[schedule.rented_gpus > 0]):
        most = reference_gpus(plan.study, renting.rented_gpus.max())
        yield f"It rents up to {most} for {counted(renting.months.sum(), 'month')}."
    if assumed := assumed_halls(plan):
        yield f"Given by area alone, and planned as an assumed rectangle: {listed(assumed)}."
    yield from order_lines(plan)


def _cluster_heading(plan: Plan) -> str:
    (cluster,) = plan.campus.clusters
    return (
        f"Cluster {cluster.name}: {rack_counts(plan)} on {cluster.distribution} in {counted(cluster.halls, 'hall')}, "
        f"{cluster.it_mw:,.1f} MW of IT, live in {cluster.ready}."
    )


def _cluster_lines(plan: Plan) -> Iterator[str]:
    campus, fabric = plan.campus, plan.campus.fabric
    if campus.battery_mw or campus.power_floor:
        yield f"Swings: {campus.battery_mw:,.2f} MW of storage, and a power floor of {campus.power_floor:.0%}."
    yield f"Cooling: {campus.cooling}, at a PUE of {campus.pue:.2f}."
    cores = f", {fabric.cores:,} cores" if fabric.cores else ""
    yield (
        f"Fabric: {fabric.tiers} tiers of {campus.switch} at {fabric.oversubscription:.3g}:1, "
        f"with {fabric.leaves:,} leaves, {fabric.spines:,} spines{cores}."
    )


def assumed_halls(plan: Plan) -> list[str]:
    used = set(plan.tables["halls"].query("kind == 'listed'").hall)
    return [hall.name for hall in plan.site.halls if hall.outline_is_assumed and hall.name in used]


def refusal_lines(summary: Summary) -> Iterator[str]:
    if summary.status == "infeasible":
        yield "No plan meets this study."
    else:
        bound = (
            f" No plan costs less than {spoken_dollars(summary.pv_bound_usd, math.floor)}."
            if summary.pv_bound_usd
            else ""
        )
        yield f"Stopped before any plan was found; there may still be one.{bound} Let it run longer to find out."
    for verdict in summary.ruled_out[:MOST_SITES]:
        for fault in verdict.faults:
            yield f"  {verdict.site}: {fault.message} [{fault.rule}]"
    if len(summary.ruled_out) > MOST_SITES:
        rest = Counter(verdict.faults[0].rule for verdict in summary.ruled_out[MOST_SITES:])
        by_rule = ", ".join(f"{count:,} by {rule}" for rule, count in rest.most_common())
        yield f"  and {rest.total():,} more sites: {by_rule}"
    yield from summary.notes


def fault_lines(report: CheckReport) -> Iterator[str]:
    if report.passed:
        yield f"The plan passed its check of {len(report.rules)} rules."
        return
    yield f"The plan FAILED its check, with {counted(len(report.faults), 'fault')}."
    seen: Counter[str] = Counter()
    for fault in report.faults:
        seen[fault.rule] += 1
        if seen[fault.rule] <= MOST_FAULTS_OF_A_RULE:
            yield f"  {fault.rule}: {fault.message}"
    for rule, count in seen.items():
        if count > MOST_FAULTS_OF_A_RULE:
            yield f"  {rule}: and {count - MOST_FAULTS_OF_A_RULE:,} more"
