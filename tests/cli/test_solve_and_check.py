"""`gridhall solve` and `gridhall check`: exit codes, streams and files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gridhall.exports.sentences.summary import proof
from gridhall.plan.result import CheckReport, Fault, Summary
from tests.support import edits
from tests.support.plans import good_plan

STUDY = Path(__file__).parents[2] / "instances/one-hall/study.toml"
CONTRACT = "plan.json halls.csv racks.csv cables.csv power.csv schedule.csv bom.csv cashflow.csv report.html"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_solve_then_check_then_spoil(run, tmp_path):
    code, out, err = run("solve", STUDY, "--out", tmp_path)
    assert (code, err) == (0, "")
    (site,) = (campus["site"] for campus in json.loads((tmp_path / "plan.json").read_text())["campuses"])
    assert out.startswith(f"Build at {site}: 1,152 GPUs in 16 gb300-nvl72 racks")
    assert out.endswith(f"Report: {tmp_path / 'report.html'}\n")
    assert set(contents(tmp_path)) >= {*CONTRACT.split(), f"drawings/{site}.dxf"}
    assert run("check", tmp_path)[0] == 0

    before = contents(tmp_path)
    code, out, err = run("solve", STUDY, "--out", tmp_path, "--set", "demand.0.total_gpus=100000")
    assert (code, out) == (3, "")
    assert "Mill Road: firm supply is 20.0 MW in 2029-09" in err
    assert "earlier plan" in err
    assert contents(tmp_path) == before

    racks = (tmp_path / "racks.csv").read_text().splitlines()
    (tmp_path / "racks.csv").write_text("\n".join(row for row in racks if not row.startswith("H1-P01-R01,")))
    code, out, _ = run("check", tmp_path)
    assert (code, "FAILED" in out) == (4, True)


def test_no_time_exits_5_and_leaves_the_status(run, tmp_path):
    code, _, err = run("solve", STUDY, "--out", tmp_path, "--time-limit", 0)
    assert (code, json.loads((tmp_path / "plan.json").read_text())["status"]) == (5, "stopped")
    assert "there may still be one" in err


def test_bad_input_exits_2_with_every_fault_and_writes_nothing(run, tmp_path):
    code, out, err = run(
        "solve", STUDY, "--out", tmp_path / "plan", "--set", "fabric.plane=2", "--set", "hall.width_m=-1"
    )
    assert (code, out, list(tmp_path.iterdir())) == (2, "", [])
    assert "planes" in err
    assert "width_m" in err


def test_out_must_be_a_folder(run, tmp_path):
    (tmp_path / "file").write_text("mine")
    code, _, err = run("solve", STUDY, "--out", tmp_path / "file")
    assert (code, "is a file" in err, (tmp_path / "file").read_text()) == (2, True, "mine")
    assert run("check", tmp_path / "missing")[0] == 2


def test_a_plan_that_fails_its_check_is_no_success(run, tmp_path, monkeypatch):
    failed = CheckReport(passed=False, faults=(Fault(rule="overlap", message="two racks overlap"),))
    plan = edits.summary(check=failed)(good_plan())
    monkeypatch.setattr("gridhall.api.solves.solve", lambda *_, **__: plan)
    code, out, err = run("solve", STUDY, "--out", tmp_path)
    assert (code, out) == (4, "")
    assert "overlap: two racks overlap" in err


def test_the_spoken_proof_never_claims_too_much():
    said = proof(Summary(name="", status="feasible", pv_bound_usd=2_999_900_000, gap=0.0123451))
    assert "NOT proven optimal" in said
    assert "1.2346%" in said
    assert "less than $2.999 billion" in said


@pytest.mark.slow
def test_two_runs_write_the_same_bytes(tmp_path):
    for seed in "12":
        command = [Path(sys.executable).with_name("gridhall"), "solve", STUDY, "--out", tmp_path / seed]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
