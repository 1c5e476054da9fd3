import math

import pandas as pd
import pytest

from gridhall.analysis.closeness import with_closeness
from gridhall.exports.sentences.comparison import closeness
from tests.support import edits
from tests.support.plans import good_plan

FIRST = {"compute_usd": 5000e6, "building_usd": 600e6, "cooling_usd": 200e6, "energy_usd": 900e6, "land_usd": 10e6}


def judged(marks, **rivals):
    """Each rival is the first site with these dollars more. Half the building's price has the first of `marks`."""
    lines = {"asset": ["building", "building", "cooling", "compute"], "cost_usd": 1.0, "mark": marks}
    plan = edits.rows("bom", lambda _: pd.DataFrame(lines))(good_plan())
    rows = [
        {"site": site, "pv_cost_usd": 1, "more_usd": sum(more.values())}
        | {term: usd + more.get(term, 0) for term, usd in FIRST.items()}
        for site, more in {"First": {}, **rivals}.items()
    ]
    return with_closeness(pd.DataFrame([*rows, {"site": "Dry"}]), plan)


def test_an_error_that_sites_share_counts_only_where_they_differ():
    ranking = judged(
        ["assumed", "user", "estimate", "estimate"],
        Near={"energy_usd": 30e6},
        Far={"energy_usd": 20e6, "cooling_usd": 100e6, "land_usd": 5e6},
    )
    # Unquoted and built on site: 300 + 200 at First and Near, and 300 + 300 at Far. The GPUs cancel.
    near_usd, far_usd = math.hypot(25e6, 25e6), math.hypot(0.3 * 100e6, 25e6, 30e6)
    assert list(ranking.price_error_usd) == pytest.approx([math.nan, near_usd, far_usd, math.nan], nan_ok=True)
    assert list(ranking.too_close[1:3]) == ["yes", "no"]
    assert closeness(ranking) == (
        "Too close to call: First leads Near by $30.0M, and errors in assumed prices could explain $35.4M."
    )


def test_quotes_tell_close_sites_apart():
    ranking = judged(["user"] * 4, Near={"energy_usd": 30e6})
    assert (ranking.price_error_usd[1], ranking.too_close[1]) == (0, "no")
    assert closeness(ranking).startswith("The lead is clear: First leads Near by $30.0M")
