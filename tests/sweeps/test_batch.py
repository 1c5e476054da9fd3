"""Rows, records, shards and the folder, with the solves done in this process."""

import errno
import hashlib
import os
import sys

import pandas as pd
import pytest

import gridhall
from gridhall import batch, merge
from gridhall.cli.main import main
from gridhall.errors import Halted, InputError
from gridhall.plan.result import CheckReport, Fault
from gridhall.sweeps import work
from gridhall.sweeps.dispatch import Died
from tests.support.folders import contents, hold_open
from tests.support.study_files import said
from tests.support.sweeps import (
    PRICE,
    SITES,
    STUDY,
    Inline,
    assert_rows_equal_single_solves,
    prices,
    single,
    write_sweep,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def workers(monkeypatch):
    return Inline(monkeypatch)


@pytest.fixture
def sweep(tmp_path):
    return write_sweep(tmp_path, prices(40, 80, 120))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def command(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["gridhall", *map(str, words)])
    with pytest.raises(SystemExit) as ended:
        main()
    return ended.value.code


def test_rows_equal_single_solves_and_regret_is_the_cost_of_a_pin(tmp_path, workers, sweep, out):
    results = batch(sweep, out)
    assert list(results)[:8] == ["run", PRICE, "status", "site", "pv_cost_usd", "gap", "seconds", "message"]
    assert list(results.site) == ["Birch", "Birch", "Alder"]  # the sites differ only in price, and Alder's is 90
    assert_rows_equal_single_solves(tmp_path, results)
    assert list(pd.read_csv(out / "results.csv").pv_cost_usd) == pytest.approx(list(results.pv_cost_usd), rel=1e-12)
    regret = pd.read_csv(out / "regret.csv").set_index(["run", "site"]).regret_usd
    pinned = single(tmp_path, f"{PRICE}=120", "pin.0.site=Birch").summary.pv_cost_usd
    assert regret[3, "Birch"] == pytest.approx(pinned - results.pv_cost_usd[2], rel=1e-4)
    assert regret[1, "Alder"] == pytest.approx(5 * regret[2, "Alder"], rel=1e-4)  # $50 and $10 a MWh dearer
    assert regret[1, "Birch"] == 0


def test_a_bad_or_infeasible_run_costs_only_its_row(tmp_path, workers, out, monkeypatch, capsys):
    sweep = write_sweep(tmp_path, '[vary]\n"feed.*.A.total_mw" = [-1, 0, 30]')
    assert command(monkeypatch, "batch", sweep, "--out", out) == 0
    results = pd.read_csv(out / "results.csv")
    assert list(results.status) == ["error", "infeasible", "optimal"]
    assert "must be at least 0" in results.message[0]
    assert "Alder" in results.message[1]
    assert "run 1, and any like it" in capsys.readouterr().err


def test_a_plan_that_fails_its_check_is_no_success(tmp_path, workers, sweep, out, monkeypatch):
    failed = single(tmp_path).amended(check=CheckReport(passed=False, faults=(Fault(rule="cost", message="off"),)))
    monkeypatch.setattr(work.Runner, "solve", lambda *_, **__: failed)
    workers.answer = work.perform
    assert command(monkeypatch, "batch", sweep, "--out", out) == 4
    results = pd.read_csv(out / "results.csv")
    assert (set(results.status), set(results.check)) == ({"error"}, {"failed"})
    assert results[["site", "pv_cost_usd"]].isna().all(axis=None)


def test_a_crash_is_a_row_that_the_next_command_tries_again(workers, sweep, out, monkeypatch):
    usual, workers.answer = workers.answer, work.perform
    with monkeypatch.context() as patch:
        patch.setattr(work.Runner, "solve", lambda *_, **__: 1 / 0)
        assert "ZeroDivisionError" in batch(sweep, out).message[2]
    workers.answer = usual
    assert set(batch(sweep, out).status) == {"optimal"}


def test_a_run_that_kills_its_worker_gets_one_more_try(workers, sweep, out):
    usual = workers.answer
    workers.answer = lambda task: Died("signal 9") if '"energy_usd_per_mwh":80' in task.study_json else usual(task)
    assert list(batch(sweep, out).status) == ["optimal", "error", "optimal"]
    assert workers.take_prices() == [40, 80, 80, 120]


def test_only_runs_whose_inputs_changed_are_repeated(tmp_path, workers, sweep, out):
    def solved(**flags):
        batch(sweep, out, regret="none", **flags)
        return workers.take_prices()

    assert solved() == [40, 80, 120]
    before = {path: path.read_bytes() for path in out.glob("*.*")}
    assert solved() == []
    assert {path: path.read_bytes() for path in out.glob("*.*")} == before
    write_sweep(tmp_path, prices(120, 50, 50, 40))
    assert solved() == [50]
    assert list(pd.read_csv(out / "results.csv")[PRICE]) == [120, 50, 50, 40]
    write_sweep(tmp_path, prices(40))
    (tmp_path / "sites.csv").write_text(SITES.replace(",50", ",51"))  # a cell that the run sets anyway
    assert solved() == []
    assert solved(gap=0.01) == [40]
    (tmp_path / "sites.csv").write_text(SITES.replace(",90", ",30"))
    assert solved() == [40]


def test_another_version_repeats_the_runs(workers, sweep, out, monkeypatch):
    workers.answer = lambda _: work.TaskResult({"status": "infeasible"})
    batch(sweep, out)
    monkeypatch.setattr("gridhall.sweeps.commands.version", lambda _: "99")
    batch(sweep, out)
    assert workers.take_prices() == [40, 80, 120] * 2


def test_a_torn_record_is_ignored(workers, sweep, out):
    whole = batch(sweep, out, regret="none")
    workers.tasks.clear()
    record = next(path for path in (out / "records").glob("*.json") if "Alder" in path.read_text())
    record.write_bytes(record.read_bytes()[:90])
    assert batch(sweep, out, regret="none").equals(whole)
    assert workers.take_prices() == [120]


def test_a_full_disk_stops_the_batch_and_it_carries_on_later(workers, sweep, out, monkeypatch, capsys):
    def fsync(_):
        if len(workers.tasks) > 1:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert command(patch, "batch", sweep, "--out", out) == 5
    assert "No space left on device. Make room." in capsys.readouterr().err
    assert list(pd.read_csv(out / "results.csv").run) == [1]
    workers.tasks.clear()
    assert len(batch(sweep, out)) == 3
    assert workers.take_prices() == [80, 120]


@pytest.mark.parametrize("name", ["results.csv", "report.html", "records/mine.txt"])
def test_a_file_that_no_batch_wrote_is_left_alone(workers, sweep, out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("mine")
    with pytest.raises(InputError, match="which Gridhall did not write"):
        batch(sweep, out)
    assert [path.read_text() for path in out.rglob("*") if path.is_file()] == ["mine"]


def test_edited_results_are_moved_aside(workers, sweep, out):
    batch(sweep, out)
    (out / "results.csv").write_text("my notes")
    warnings = []
    batch(sweep, out, warn=warnings.append)
    assert (out / "results-edited.csv").read_text() == "my notes"
    assert len(pd.read_csv(out / "results.csv")) == 3
    assert said(warnings, "results-edited.csv")


def test_results_that_the_last_release_wrote_are_still_its_own(workers, sweep, out):
    (out / "records/written").mkdir(parents=True)
    for name in ("results.csv", "regret.csv"):
        (out / "records/written" / f"{name}.{hashlib.sha256(b'run').hexdigest()[:16]}").touch()
    (out / "results.csv").write_text("run")
    (out / "regret.csv").write_text("run, and my notes")
    batch(sweep, out)
    assert {path.name: path.read_text() for path in out.glob("*-edited*")} == {"regret-edited.csv": "run, and my notes"}


@pytest.mark.parametrize("key", ["cases", "sites"])
def test_a_result_that_has_become_an_input_is_not_replaced(tmp_path, workers, sweep, key):
    batch(sweep, tmp_path)
    body = {"cases": 'cases = "results.csv"', "sites": '[vary]\n"sites.table" = ["results.csv"]'}[key]
    write_sweep(tmp_path, body, files={"results.csv": {"cases": f"case,{PRICE}\nlow,40\n", "sites": SITES}[key]})
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"results\.csv, which this run reads as input"):
        batch(sweep, tmp_path)
    assert contents(tmp_path) == before


def test_results_that_are_held_open_cost_no_run(tmp_path, workers, sweep, out, monkeypatch):
    batch(write_sweep(tmp_path, prices(40)), out, regret="none")
    write_sweep(tmp_path, prices(40, 80, 120))
    before = {path: path.read_bytes() for path in out.glob("*.*")}
    with monkeypatch.context() as patch, pytest.raises(Halted, match=r"results\.csv is open.*Close it"):
        hold_open(patch, out / "results.csv")
        batch(sweep, out, regret="none")
    assert {path: path.read_bytes() for path in out.glob("*.*")} == before
    assert workers.take_prices() == [40, 80, 120]


@pytest.mark.parametrize(
    ("first", "second", "refused"),
    [(None, None, True), (None, "1/3", True), ("1/3", None, True), ("1/3", "1/3", True), ("1/3", "2/3", False)],
)
def test_only_different_shards_share_a_folder(workers, sweep, out, first, second, refused):
    usual, errors = workers.answer, []

    def meanwhile(task):
        workers.answer = usual
        try:
            batch(sweep, out, shard=second)
        except InputError as error:
            errors.append(str(error))
        return usual(task)

    workers.answer = meanwhile
    batch(sweep, out, shard=first)
    assert ["another batch is at work" in error for error in errors] == [True] * refused


def test_shards_merge_into_the_whole_batch(tmp_path, workers, sweep, out, monkeypatch):
    assert list(batch(sweep, out, shard="1/2", regret="all").run) == [1, 3]
    with pytest.raises(Halted, match=r"1 of 3 runs have no result.*: 2\."):
        merge(sweep, out)
    assert "Unfinished" in (out / "report.html").read_text()
    batch(sweep, tmp_path / "other", shard="2/2", regret="all")
    workers.tasks.clear()
    assert command(monkeypatch, "merge", sweep, tmp_path / "other", "--out", out) == 0
    assert not workers.tasks
    batch(sweep, tmp_path / "whole", regret="all")
    for name in ("results.csv", "regret.csv", "report.html"):
        assert (out / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    (tmp_path / "sites.csv").write_text(SITES.replace(",90", ",30"))
    with pytest.raises(Halted, match="3 of 3 runs"):
        merge(sweep, out)


def test_shards_with_other_flags_are_not_merged(tmp_path, workers, sweep, out):
    workers.answer = lambda _: work.TaskResult({"status": "infeasible"})
    batch(sweep, tmp_path / "a", shard="1/2")
    batch(sweep, tmp_path / "b", shard="2/2", gap=0.1)
    with pytest.raises(InputError, match="not run alike"):
        merge(sweep, out, [tmp_path / "a", tmp_path / "b"])


def test_kept_folders_are_plans_and_follow_a_merge(tmp_path, workers, out):
    sweep = write_sweep(tmp_path, prices(40))
    assert batch(sweep, out).folder.isna().all()
    kept = batch(sweep, out, keep=True).folder[0]
    assert batch(sweep, out, keep=True).folder[0] == kept
    assert workers.take_prices() == [40, 40]
    merged = merge(sweep, tmp_path / "all", [out]).folder[0]
    assert gridhall.check(tmp_path / "all" / merged).passed


@pytest.mark.parametrize("flags", [{"jobs": 0}, {"shard": "0/4"}, {"shard": "5/4"}, {"regret": "some"}, {"gap": 2}])
def test_a_bad_flag_is_named(sweep, out, flags):
    with pytest.raises(InputError, match=f"--{next(iter(flags))} is"):
        batch(sweep, out, **flags)


def test_a_scheduler_needs_the_extra(sweep, out, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\.\[dask]"):
        batch(sweep, out, scheduler="unused")


def test_a_batch_plans_two_generations(tmp_path, workers, out):
    steps = (144, "2030-01", "gb300-nvl72"), (500, "2031-07", "vera-rubin-nvl72")
    demand = ", ".join(f'{{ total_gpus = {gpus}, by = "{by}", racks = ["{rack}"] }}' for gpus, by, rack in steps)
    sweep = write_sweep(tmp_path, prices(40, 120))
    study = STUDY.replace('{ total_gpus = 144, by = "2030-01" }', demand).replace('racks = "gb300-nvl72", ', "")
    study = study.replace("length_m = 14, width_m = 6.5", "length_m = 18, width_m = 8")
    study += (
        'equipment.racks.vera-rubin-nvl72 = { min_pod_racks = 2, nic_gbps = 800 }\nworkload.reference_gpu = "gb300"\n'
    )
    (tmp_path / "study.toml").write_text(study)
    (tmp_path / "sites.csv").write_text(SITES.replace(",2,", ",6,"))
    results = batch(sweep, out)
    assert list(results.site) == ["Birch", "Alder"]
    assert_rows_equal_single_solves(tmp_path, results)
    assert len(single(tmp_path, f"{PRICE}=40").campus.clusters) == 2
