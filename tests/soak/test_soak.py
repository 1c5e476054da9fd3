"""A few seeds of the soak, and proof that each of its properties can fail."""

import math
from dataclasses import replace

import pytest

from tests.soak import trial
from tests.soak.trial import Trial, try_seed
from tests.support.shared import shared_path

pytestmark = pytest.mark.slow

# What each seed is there for.
COVERS = {
    3: {"forbids", "choice of cooling", "curtailment", "ramping feed"},
    4: {"choice of switches", "smoothing", "reserved land"},
    11: {"lane limit", "several halls", "halls of no given size"},
    13: {"studies proven to have no plan"},
    21: {"plans written with their report", "carbon cap", "availability", "odd names", "rent"},
    26: {"choice of racks", "gas", "shared spines", "smaller last pod"},
    29: {"studies proven to have no plan"},
    36: {"studies proven to have no plan"},
    55: {"several campuses", "regions", "inference", "job", "water limit", "oversubscribed", "exclusions"},
    100: {"scenarios", "maintainable"},
    301: {"three tiers", "planes"},
    756: {"pins", "choice of redundancy", "listed hall", "installed racks", "direct cables", "noise limit"},
    2001: {"over 2,000 GPUs"},
}
QUICK = {13, 29, 36}
SEVERAL_PODS = {
    11,
    26,
    55,
    301,
    2001,
}  # `whole` takes minutes here; test_methods_agree.py has such studies that suit it
PLAIN = 4


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[] if seed in QUICK else pytest.mark.slow) for seed in COVERS]
)
def test_every_property_holds(seed, tmp_path):
    outcome = try_seed(seed, tmp_path, whole_limit_s=0 if seed in SEVERAL_PODS else None)
    assert outcome.failures == []
    assert {name.removeprefix("plan has: ") for name in +outcome.counts} >= COVERS[seed]
    assert outcome.counts["whole finished"] or seed in SEVERAL_PODS


@pytest.fixture
def solved(tmp_path):
    one = Trial(PLAIN, tmp_path)
    assert one.run(one.solves) and one.staged.choice
    return one


@pytest.mark.parametrize(
    ("holds", "changes"),
    [
        ("methods_agree", {"cost_usd": math.inf, "bound_usd": math.inf}),
        ("methods_agree", {"cost_usd": 1, "bound_usd": 1}),
        ("easing_never_hurts", {"cost_usd": math.inf, "bound_usd": math.inf}),
        ("order_is_nothing", {"cost_usd": 1}),
        ("order_is_nothing", {"choice": ()}),
    ],
)
def test_a_wrong_second_answer_is_noticed(solved, monkeypatch, holds, changes):
    monkeypatch.setattr(trial, "answer", lambda *_, **__: replace(solved.staged, **changes))
    assert len(list(getattr(solved, holds)())) == 1


def test_a_bound_that_a_neighbour_beats_is_noticed(solved, monkeypatch):
    monkeypatch.setattr(trial, "neighbour", lambda draft, _: ("nothing", draft.copy()))
    solved.staged = replace(solved.staged, bound_usd=solved.staged.cost_usd * 1.01)
    assert len(list(solved.no_rival_wins())) == trial.RIVALS


def test_a_file_that_is_written_wrongly_is_noticed_by_the_check_and_the_audit(solved, monkeypatch):
    shared_path("acceptance/audit.py")
    write = solved._write

    def with_racks_in_a_heap(plan, folder):
        write(replace(plan, tables={**plan.tables, "racks": plan.tables["racks"].assign(x_m=5.0, y_m=3.0)}), folder)

    monkeypatch.setattr(solved, "_write", with_racks_in_a_heap)
    failures = list(solved.plan_is_sound())
    assert any(failure.startswith("[overlap]") for failure in failures)
    assert any(failure.startswith("audit:") and failure.endswith("overlap") for failure in failures)
