"""What a planner does next with a plan. Each yields a line for each way in which it fails."""

import math

import gridhall
from gridhall.exports.formats import FORMATS
from gridhall.study.months import month_text
from tests.soak.answers import GAP

LARGEST_MODEL_GPUS = 2000  # whose `whole` model is written


def export(plan, folder, _, chance):
    is_small = plan.study.demand[-1].total_gpus <= LARGEST_MODEL_GPUS
    format = chance.choice([name for name in FORMATS if is_small or name not in ("mps", "lp")])
    paths = gridhall.export(plan, format, folder)
    if not (paths and all(path.stat().st_size for path in paths)):
        yield f"{format} wrote nothing, or an empty file"


def replan(plan, folder, limit_s, chance):
    """Nothing has changed, so the earlier plan is still to be had, and no cheaper one has appeared."""
    as_of = month_text(plan.study.first_month + chance.pick(-24, -12, -3, 6))
    again = gridhall.solve(gridhall.replanned(plan.study, plan, as_of), time_limit_s=limit_s)
    yield from _faults(again, folder)
    if not plan.scenarios:
        yield from (f"from {as_of}, {one}" for one in _disagreements(plan.summary, again.summary))


def compare(plan, folder, limit_s, chance):
    compared = gridhall.compare(plan.study, tradeoffs=chance.pick(False, True), time_limit_s=limit_s)
    yield from _faults(compared, folder)
    yield from _disagreements(plan.summary, compared.summary)
    gridhall.diff(plan, compared)


def read_back(plan, folder, *_):
    """The folder holds the same plan, and each of its drawings passes as it was drawn."""
    gridhall.write(plan, folder)
    for row in gridhall.diff(plan, folder).itertuples():
        yield f"{row.key} was {row.a}, and reads back as {row.b}"
    for drawing in sorted(folder.glob("drawings/*.dxf")):
        for fault in gridhall.check(folder, drawing=drawing).faults:
            yield f"{drawing.name}: [{fault.rule}] {fault.message}"


def most_gpus(plan, folder, limit_s, _):
    yield from _faults(gridhall.solve(plan.study, most_gpus=True, time_limit_s=limit_s), folder)


def _faults(plan, folder):
    gridhall.write(plan, folder)
    for fault in plan.summary.check.faults if plan.summary.campuses else ():
        yield f"[{fault.rule}] {fault.message}"


def _disagreements(first, second):
    for one, other in ((first, second), (second, first)):
        bound_usd = math.inf if one.status == "infeasible" else one.pv_bound_usd or 0
        if bound_usd > (other.pv_cost_usd or math.inf) * (1 + GAP):
            yield f"a bound of {bound_usd:,.2f} is above a plan's cost of {other.pv_cost_usd:,.2f}"


COMMANDS = (export, export, replan, compare, most_gpus, read_back)
