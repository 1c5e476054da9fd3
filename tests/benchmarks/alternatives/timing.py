"""Every route on one size of hall, and the table of their times."""

import math
import sys
import time
from functools import partial

from gridhall.search.state import ROUNDING
from tests.benchmarks.alternatives.answers import Answer
from tests.benchmarks.alternatives.models import TooLarge, textbook_matrix, whole_matrix
from tests.benchmarks.alternatives.routes import method_answer, solver_answer
from tests.benchmarks.alternatives.tables import excess, markdown

STAGED, SHIPPED = "`staged`", "`--method whole`"
TOLD, TEXTBOOK = "whole, HiGHS, told site and design", "textbook, HiGHS, told site and design"
STAGED_RUNS = 3
STAGED_LIMIT_S = 600
# Each model, and by route its solver and settings.
MODELS = (
    (
        whole_matrix,
        {"whole, HiGHS": ("highs", {}), "whole, CBC": ("cbc", {}), "whole, CP-SAT": ("cp_sat", {})},
    ),
    (partial(whole_matrix, all_told=True), {TOLD: ("highs", {})}),
    (textbook_matrix, {TEXTBOOK: ("highs", {"presolve": True})}),
)


def answers(racks, staged, limit_s):
    """Each route's name, its answer, and the time that its model took to build where that is left out."""
    runs = [method_answer(racks, "staged", STAGED_LIMIT_S) for _ in range(STAGED_RUNS if racks <= 64 else 1)]
    yield STAGED, sorted(runs, key=lambda answer: answer.cpu_s)[len(runs) // 2], None
    yield SHIPPED, method_answer(racks, "whole", limit_s), None
    for build, routes in MODELS:
        began_s = time.process_time()
        try:
            matrix = build(staged)
        except TooLarge as size:
            yield from ((route, Answer(0, not_run=str(size)), None) for route in routes)
            continue
        build_s = time.process_time() - began_s
        for route, (solver, settings) in routes.items():
            yield route, solver_answer(solver, matrix, limit_s, **settings), build_s


def measured(racks, staged, limit_s):
    found = {}
    for route, answer, build_s in answers(racks, staged, limit_s):
        print(f"{racks} racks, {route}: {answer}", file=sys.stderr, flush=True)
        if route != TEXTBOOK:  # whose plans are not made of pods
            require_agreement(route, answer, staged)
        found[route] = answer, build_s
    return found


def require_agreement(route, answer, staged):
    """Routes over the same plans must leave each other's proofs standing."""
    if answer.cost_usd < staged.bound_usd * (1 - ROUNDING) or answer.bound_usd > staged.best_usd * (1 + ROUNDING):
        raise AssertionError(f"{route} gives {answer}, and staged {staged.best_usd} with the bound {staged.bound_usd}")


def times_table(by_racks, limit_s):
    rows = []
    for racks, found in by_racks.items():
        best_usd = found[STAGED][0].cost_usd
        for route, (answer, build_s) in found.items():
            cost = f"${best_usd / 1e6:,.3f}M" if route == STAGED else excess(answer.cost_usd, best_usd)
            cells = [f"not run: {answer.not_run}", "", ""] if answer.not_run else _outcome(answer, cost, limit_s)
            rows.append([racks, route, *cells, "" if build_s is None else f"{build_s:.1f} s"])
    return markdown(["Racks", "Route", "Time to a proof", "Cost", "Gap", "Building, not counted"], rows)


def _outcome(answer, cost, limit_s):
    taken = f"{answer.cpu_s:.2f} s" if answer.is_proven else f"none in {limit_s:g} s"
    gap = f"{max(0, answer.gap):.4%}" if answer.bound_usd else "no bound"
    return [taken, "no plan", ""] if math.isinf(answer.cost_usd) else [taken, cost, gap]


def ratio_text(racks, found, limit_s):
    general = {
        route: answer for route, (answer, _) in found.items() if route not in (STAGED, SHIPPED) and not answer.not_run
    }
    staged_s, lines = found[STAGED][0].cpu_s, []
    same_study = {route: answer for route, answer in general.items() if route not in (TOLD, TEXTBOOK)}
    for title, routes in (("of the whole study", same_study), ("if it is told the site and design", general)):
        if routes:
            best = min(routes.values(), key=lambda answer: answer.counted_s(limit_s))
            ratio = f"{'' if best.is_proven else 'at least '}{best.counted_s(limit_s) / staged_s:.2g}"
            lines.append(f"At {racks} racks, the best general route {title} takes {ratio} times as long as `staged`.")
    return "\n".join(lines)
