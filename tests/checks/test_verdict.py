"""The check as a whole, on folders that people have edited."""

import csv
import json
import random
import shutil
from dataclasses import replace

import pytest

import gridhall
from gridhall.caches import caching
from gridhall.checks import verdict
from gridhall.checks.layout import land
from gridhall.checks.verdict import check_plan
from gridhall.errors import InputError
from gridhall.plan.columns import COLUMNS, TABLES
from gridhall.plan.folder import write_folder
from tests.support.edits import rack
from tests.support.plans import good_plan

# Cells that only report, or may be changed without harm. The manual lists them.
FREE_COLUMNS = {"row", "name", "mark", "part", "unit", "held_back_by", "cooled_by"}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("good")
    write_folder(good_plan("campus"), folder)
    return folder


@pytest.fixture
def folder(written, tmp_path):
    return shutil.copytree(written, tmp_path / "plan")


def rewrite(path, change):
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    change(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def refusal(folder):
    """All that the check says against a folder. No part of it may have stopped on an error."""
    try:
        report = gridhall.check(folder)
    except InputError as error:
        return str(error)
    assert report.passed == (not report.faults)
    assert [fault.message for fault in report.faults if fault.rule == verdict.UNJUDGED] == []
    return "\n".join(fault.message for fault in report.faults)


def test_a_written_folder_gets_the_verdict_of_its_solve(folder):
    assert gridhall.check(folder) == good_plan("campus").summary.check


def test_an_error_inside_one_check_fails_the_plan_and_spares_the_others(monkeypatch):
    monkeypatch.setattr(land, "faults", lambda plan: 1 / 0)
    report = verdict.check_plan(good_plan())
    assert not report.passed
    assert [fault.rule for fault in report.faults] == ["unjudged"]
    assert report.faults[0].message.startswith("land could not be judged (ZeroDivisionError")
    assert set(report.rules) == set(verdict.RULES) - {"land", "unjudged"}


def test_files_out_of_form_are_judged_no_further():
    report = verdict.check_plan(rack("H1-P01-R01", hall="H7")(good_plan()))
    assert (report.passed, report.rules) == (False, ("tables",))


def test_the_order_of_rows_does_not_matter(folder):
    def shuffle(rows):
        rows[1:] = random.Random(0).sample(rows[1:], len(rows) - 1)

    for name in TABLES:
        rewrite(folder / f"{name}.csv", shuffle)
    assert refusal(folder) == ""


def test_the_stored_verdict_counts_for_nothing(folder):
    stored = json.loads((folder / "plan.json").read_text())
    assert stored["check"]["passed"]
    stored["campuses"][0]["site"] = "Atlantis"
    (folder / "plan.json").write_text(json.dumps(stored))
    assert "'Atlantis', which is no site" in refusal(folder)


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_a_table_with_its_rows_deleted_is_refused(folder, name):
    rewrite(folder / f"{name}.csv", lambda rows: rows.__delitem__(slice(1, None)))
    assert f"{name}.csv" in refusal(folder)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_a_seeded_slip_is_refused(folder, seed):
    """A column lost, a word in a number's place, or a row lost or given an unknown name."""
    pick = random.Random(seed).choice
    slip = ("column", "word", "row", "name", "figure")[seed % 5]
    name = pick(TABLES if slip in ("column", "word", "row") else sorted(COLUMNS))
    table = good_plan("campus").tables[name]
    figures = list(table.select_dtypes("number"))
    texts = [column for column in table if column not in figures and column not in FREE_COLUMNS]
    needed = {"floor": "feature != 'tray'", "land": "~name.str.contains('stores|staging')"}  # the rest may go
    row = pick(table.query(needed[name]).index if name in needed else table.index) + 1
    column = pick(list(table) if slip == "column" else texts if slip == "name" or not figures else figures)
    at = list(table).index(column)

    def change(rows):
        if slip == "column":
            for cells in rows:
                del cells[at]
        elif slip == "row":
            del rows[row]
        else:
            rows[row][at] = str(float(rows[row][at]) / 2 - 1) if slip == "figure" and figures else "nonsense"

    rewrite(folder / f"{name}.csv", change)
    words = refusal(folder)
    assert words, f"{slip} in {name}.csv, row {row + 1}, {column}"
    if slip == "column":  # one that older plans lack reads as blank
        assert f"{name}.csv has no column {column!r}" in words or f"in {column}" in words
    if slip == "word":
        assert f"{name}.csv, row {row + 1}, {column}" in words


def test_a_verdict_is_kept_only_for_a_plan_that_builds_the_same():
    plan = good_plan("campus")
    racks = plan.tables["racks"]
    moved = replace(plan, tables={**plan.tables, "racks": racks.assign(x_m=racks.x_m + 500)})
    dearer = plan.site.model_copy(update={"energy_usd_per_mwh": 2 * plan.site.energy_usd_per_mwh})
    with caching():
        assert check_plan(plan).passed
        assert "floor-space" in {fault.rule for fault in check_plan(moved).faults}
        assert {
            fault.rule
            for fault in check_plan(replace(plan, study=plan.study.model_copy(update={"sites": (dearer,)}))).faults
        } >= {"cost"}
