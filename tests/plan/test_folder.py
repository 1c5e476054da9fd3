"""The plan folder is whole or absent, and never costs a user a file."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import gridhall
from gridhall.plan.folder import write_folder
from gridhall.plan.tables import from_csv, to_csv
from tests.support.folders import contents
from tests.support.plans import good_plan
from tests.support.studies import make_feed, small_study
from tests.support.sweeps import SITES, single, write_sweep

STORED = Path(__file__).parents[1] / "stored/format-1"
# Signals itself when the new racks.csv is about to arrive, so that the folder holds half of each plan.
SIGNALLED = """
import os, sys, gridhall
from pathlib import Path
from gridhall.cli.terminal import sigterm_as_ctrl_c
from gridhall.plan.folder import write_folder
source, folder, number = sys.argv[1:]
def watch(event, arguments):
    if event == "os.rename" and Path(arguments[0]).match("new/racks.csv"):
        os.kill(os.getpid(), int(number))
sys.addaudithook(watch)
with sigterm_as_ctrl_c():
    write_folder(gridhall.read(source), Path(folder))
"""


def drawing(name):
    def add(folder):
        (folder / "drawings").mkdir()
        (folder / "drawings" / name).write_text("drawn")

    return add


@pytest.fixture
def refusal():
    return gridhall.solve(small_study(site={"feeds": [make_feed(mw=0.1)]}))


def test_a_moved_folder_reads_back_whole_and_passes(tmp_path):
    plan = good_plan("listed")
    write_folder(plan, tmp_path / "here")
    moved = shutil.move(tmp_path / "here", tmp_path / "there")
    again = gridhall.read(moved)
    assert again.study == plan.study
    assert again.summary.model_copy(update={"files": ()}) == plan.summary
    for name, table in plan.tables.items():
        pd.testing.assert_frame_equal(again.tables[name], table)
    assert gridhall.check(moved).passed


def test_a_new_run_replaces_its_own_files_and_no_others(tmp_path):
    write_folder(good_plan(), tmp_path, [drawing("Old.dxf")])
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "drawings" / "mine.txt").write_text("mine")
    write_folder(good_plan("listed"), tmp_path, [drawing("New.dxf")])
    listed = json.loads((tmp_path / "plan.json").read_text())["files"]
    assert set(contents(tmp_path)) == {*listed, "notes.txt", "drawings/mine.txt"}
    assert "drawings/Old.dxf" not in listed


@pytest.mark.parametrize("name", ["racks.csv", "plan.json"])
def test_a_strangers_file_of_the_same_name_stops_the_write(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(gridhall.InputError, match=f"{name}, which Gridhall did not write"):
        write_folder(good_plan(), tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_an_edited_list_of_files_cannot_reach_a_users_files(tmp_path):
    write_folder(good_plan(), tmp_path / "plan")
    for path in (tmp_path / "outside.csv", tmp_path / "plan" / "notes.txt"):
        path.write_text("mine")
    summary = json.loads((tmp_path / "plan" / "plan.json").read_text())
    summary["files"] += ["../outside.csv", "notes.txt", str(tmp_path / "outside.csv")]
    (tmp_path / "plan" / "plan.json").write_text(json.dumps(summary))
    write_folder(good_plan(), tmp_path / "plan", warn=lambda _: None)
    assert (tmp_path / "outside.csv").read_text() == (tmp_path / "plan" / "notes.txt").read_text() == "mine"


def test_a_write_that_fails_leaves_the_earlier_plan(tmp_path):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    write_folder(good_plan(), tmp_path)
    before = contents(tmp_path)
    with pytest.raises(gridhall.InputError, match="No space left"):
        write_folder(good_plan("listed"), tmp_path, [full_disk])
    assert contents(tmp_path) == before


def test_ctrl_c_while_files_move_puts_the_earlier_plan_back(tmp_path, monkeypatch):
    write_folder(good_plan(), tmp_path)
    before, move, moves = contents(tmp_path), type(tmp_path).replace, iter(range(1000))

    def interrupted(source, target):
        if next(moves) == len(before) + 3:
            raise KeyboardInterrupt
        return move(source, target)

    monkeypatch.setattr(type(tmp_path), "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(good_plan("listed"), tmp_path)
    assert contents(tmp_path) == before


def signalled(folder, number):
    write_folder(good_plan(), folder)
    before = contents(folder)
    command = [sys.executable, "-c", SIGNALLED, STORED / "plan", folder, str(int(number))]
    assert subprocess.run(command, capture_output=True).returncode
    return before


@pytest.mark.skipif(sys.platform == "win32", reason="has no such signals")
def test_sigterm_while_files_move_puts_the_earlier_plan_back(tmp_path):
    assert signalled(tmp_path, signal.SIGTERM) == contents(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="has no such signals")
@pytest.mark.slow
def test_every_command_finds_a_whole_plan_after_a_kill(tmp_path, run):
    before = signalled(tmp_path / "killed", signal.SIGKILL)
    assert not (tmp_path / "killed/plan.json").exists()
    folder, study = tmp_path / "plan", write_sweep(tmp_path, "").with_name("study.toml")
    no_plan = ("solve", study, "--set", "feed.*.A.total_mw=0", "--out")
    for code, words in (
        (0, ("check",)),
        (0, ("diff", folder)),
        (0, ("export", "--format", "slurm", "--out", tmp_path / "slurm")),
        (3, no_plan),
    ):
        shutil.copytree(tmp_path / "killed", folder)
        assert (run(*words, folder)[0], contents(folder)) == (code, before)
        shutil.rmtree(folder)


@pytest.mark.slow
def test_an_input_is_never_replaced(tmp_path, run, monkeypatch):
    study = write_sweep(tmp_path, "").with_name("study.toml")
    write_folder(single(tmp_path), tmp_path)
    (tmp_path / "land.csv").write_text(SITES)
    before = contents(tmp_path)
    plan = gridhall.solve(gridhall.load(study, {"sites.table": "land.csv"}))
    with pytest.raises(gridhall.InputError, match=r"land\.csv, which this run reads as input"):
        write_folder(plan, tmp_path)
    monkeypatch.setattr(gridhall, "solve", lambda *_, **__: pytest.fail("the refusal comes first"), raising=False)
    monkeypatch.chdir(tmp_path)
    code, _, err = run("solve", study, "--out", ".", "--set", "sites.table=land.csv")
    assert (code, "land.csv, which this run reads as input" in err) == (2, True)
    assert contents(tmp_path) == before


def test_each_edit_by_hand_is_set_aside_with_a_warning(tmp_path):
    write_folder(good_plan(), tmp_path, [drawing("Old.dxf")])
    first = {"racks.csv": b"first", "drawings/Old.dxf": b"redrawn", "plan.json": b"{ torn"}
    for edits, aside in ((first, "set-aside"), ({"racks.csv": b"second"}, "set-aside-2")):
        for name, data in edits.items():
            (tmp_path / name).write_bytes(data)
        with pytest.warns(UserWarning, match=rf"changed by hand.*{aside}: .*racks\.csv"):
            write_folder(good_plan(), tmp_path)
        assert contents(tmp_path / aside) == edits
    assert contents(tmp_path / "set-aside") == first
    assert gridhall.check(tmp_path).passed


def test_a_folder_without_digests_loses_nothing_and_warns_once(tmp_path):
    folder, warnings = shutil.copytree(STORED / "scenarios/plan", tmp_path / "plan"), []
    before = contents(folder)
    for _ in range(2):
        write_folder(good_plan(), folder, warn=warnings.append)
    assert contents(folder) | contents(folder / "set-aside") == contents(folder) | before
    assert ["without digests" in warning for warning in warnings] == [True]
    assert not (folder / "scenarios").exists()


def test_a_folder_tells_nothing_of_where_it_was_made(tmp_path):
    write_sweep(tmp_path, "")
    plan = gridhall.solve(gridhall.load(tmp_path))
    write_folder(good_plan(), tmp_path / "b")
    for name in "ab":
        write_folder(plan, tmp_path / name)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert not any(tmp_path.name.encode() in data for data in contents(tmp_path / "a").values())


def test_no_plan_is_written_only_where_there_is_none(tmp_path, refusal):
    assert gridhall.write(refusal, tmp_path)
    assert json.loads(contents(tmp_path)["plan.json"])["status"] == "infeasible"
    with pytest.raises(gridhall.InputError, match="holds no plan"):
        gridhall.check(tmp_path)
    write_folder(good_plan(), tmp_path)
    before = contents(tmp_path)
    assert not gridhall.write(refusal, tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("key", ["format", "edition"])
def test_a_later_format_or_edition_is_refused_with_the_remedy(tmp_path, key):
    (tmp_path / "plan.json").write_text(f'{{"{key}": 99}}')
    with pytest.raises(gridhall.InputError, match=rf"{key} 99.*Upgrade"):
        gridhall.read(tmp_path)


def test_a_users_text_stays_text_in_a_spreadsheet_and_reads_back():
    names = ["=1+1", "-North", "+44", "@x", "'=quoted", "007", "NA", "Köln, Süd", 'say "A"']
    data = to_csv(pd.DataFrame({"site": names, "x_m": -1.5}))
    assert not any(line.lstrip('"')[0] in "=+-@" for line in data.decode("utf-8-sig").splitlines())
    assert from_csv("swing", data).to_dict("list") == {"site": names, "x_m": [-1.5] * len(names)}
