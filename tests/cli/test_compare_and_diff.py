"""`gridhall compare` and `gridhall diff`: exit codes, words and files."""

import json
import math

import pytest

import gridhall
from gridhall.exports.sentences.comparison import difference
from gridhall.exports.sentences.summary import proof
from gridhall.plan.result import Summary
from gridhall.wording import short_dollars
from tests.support.study_files import write

SMALL = ("--set", "demand.0.total_gpus=72", "--set", "choices.cooling=liquid-dry", "--set", "choices.switches=q3400")
QUICK = (*SMALL, "--set", "choices.redundancy=N", "--set", "hall.length_m=14", "--set", "hall.width_m=8")


@pytest.mark.slow
def test_compare_then_solve_then_diff(run, tmp_path):
    study, a, b = write(tmp_path), tmp_path / "a", tmp_path / "b"
    code, out, _ = run("compare", study, "--out", a, *QUICK)
    assert code == 0
    assert "Of 2 sites: 2 optimal.\nBirch: The cheapest." in out
    assert "It wins with energy at $49.9" in out  # the two differ in that price alone, and Birch's is 50
    assert list(gridhall.read(a).tables["ranking"]["site"]) == ["Birch", "Alder"]
    assert run("check", a)[0] == 0
    assert (
        run("diff", a, a)[1]
        == "Inputs: the same.\nDecisions: the same.\nCost, at present value but for capex_usd: the same.\n"
    )

    assert run("solve", study, "--out", b, *QUICK, "--set", "site.Alder.energy_usd_per_mwh=25")[0] == 0
    code, out, _ = run("diff", a, b)
    assert code == 0
    assert 'Inputs:\n  sites."Alder".energy_usd_per_mwh: 90 -> 25\nDecisions:\n  site: Birch -> Alder\n' in out
    costs = {row["key"]: row for row in json.loads(run("diff", a, b, "--json")[1]) if row["section"] == "cost"}
    assert set(costs) == {"pv_cost_usd", "energy"}
    assert costs["energy"]["change"] == pytest.approx(-costs["energy"]["a"] / 2)  # from 50 to 25

    assert run("solve", study, "--out", a, *QUICK)[0] == 0
    assert not (a / "ranking.csv").exists()


def test_where_no_site_works_the_ranking_says_why(run, tmp_path):
    study = write(tmp_path, feeds="site,feed,total_mw,ready\nAlder,A,0.1,2028-01\nBirch,A,30,2031-01\n")
    assert run("compare", study, "--out", tmp_path / "plan", *QUICK)[0] == 3
    rows = (tmp_path / "plan/ranking.csv").read_text().splitlines()
    assert [row.split(",")[1:3] for row in rows[1:]] == [["Alder", "infeasible"], ["Birch", "infeasible"]]


def test_bad_arguments_are_bad_input(run, tmp_path):
    code, _, err = run("compare", write(tmp_path), "--top", 0, "--out", tmp_path / "plan")
    assert (code, "--top is 0" in err) == (2, True)
    code, _, err = run("diff", tmp_path, tmp_path)
    assert (code, "has no plan.json" in err) == (2, True)


@pytest.mark.parametrize(
    ("usd", "said"),
    [
        (8.4249e9, "$8.42B"),
        (231.4e6, "$231M"),
        (999.6e6, "$1.00B"),
        (-12_340, "-$12.3k"),
        (7.4, "$7"),
        (0, "$0"),
        (2.5e12, "$2,500B"),
    ],
)
def test_dollars_are_rounded_as_people_say_them(usd, said):
    assert short_dollars(usd) == said


def test_a_bound_is_rounded_down_and_a_difference_adds_up():
    assert short_dollars(8.429e9, math.floor) == "$8.42B"
    terms = {"energy": 900, "rent": 0, "lost_time": 150, "land": 104, "water": 103}
    assert difference(terms, dict.fromkeys(terms, 100), "Birch") == (
        "$757 more than Birch: $800 more in energy, $100 less in rent, $50 more in lost time, $7 more in all else."
    )


def test_the_spoken_bound_suggests_no_gap_that_is_not_there():
    # The cost is spoken as $96.0 million.
    assert proof(Summary(name="", status="optimal", pv_bound_usd=95_959_138, gap=0)).endswith("than $95.959 million.")
    assert proof(Summary(name="", status="feasible", pv_bound_usd=0, gap=1)).endswith("before it had a bound.")
