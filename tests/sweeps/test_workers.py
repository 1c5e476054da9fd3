"""Real worker processes, here and on a Dask cluster, and what killing them costs."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import pytest

import gridhall
from gridhall import batch
from gridhall.errors import Halted, InputError
from gridhall.sweeps import cluster, processes
from tests.support.sweeps import PRICE, Inline, assert_rows_equal_single_solves, prices, write_sweep

PRICES = [40, 50, 80, 120]
PATIENCE_S = 240


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def kill_at_third_job(monkeypatch, kind, kill):
    """Returns the list of jobs that are given out."""
    given, give = [], kind.give

    def giving(self, job):
        give(self, job)
        given.append(job)
        if len(given) == 3:
            kill(self, job)

    monkeypatch.setattr(kind, "give", giving)
    return given


@pytest.mark.slow
def test_two_jobs_give_the_rows_of_single_solves_though_one_is_killed(tmp_path, monkeypatch):
    def kill(pool, job):
        next(worker for worker in pool._workers.values() if worker.job is job).process.kill()

    given = kill_at_third_job(monkeypatch, processes.Processes, kill)
    results = batch(write_sweep(tmp_path, prices(*PRICES)), tmp_path / "out", jobs=2, regret="none")
    assert list(results[PRICE]) == PRICES
    assert_rows_equal_single_solves(tmp_path, results)
    assert sum(job.is_retry for job in given) == 1
    assert not multiprocessing.active_children()


@pytest.mark.slow
@pytest.mark.parametrize("way", ["kill -9", "Ctrl-C"])
def test_the_same_command_carries_on(tmp_path, monkeypatch, way):
    sweep, out = write_sweep(tmp_path, prices(*PRICES)), tmp_path / "out"
    start = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); import gridhall.cli.main as m; m.main()"
    command = [sys.executable, "-c", start, "batch", sweep, "--out", out, "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as parent:
        try:
            wait_until(lambda: (out / "results.csv").exists() or parent.poll() is not None)
            if way == "kill -9":
                parent.kill()
            else:
                os.killpg(parent.pid, signal.SIGINT)  # as a terminal does
            said = parent.communicate(timeout=PATIENCE_S)[1]  # ends only when no worker holds the stream open
        finally:
            with suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)
    assert "Traceback" not in said, said
    assert parent.returncode == (5 if way == "Ctrl-C" else -signal.SIGKILL)
    before = pd.read_csv(out / "results.csv")
    finished = len(list((out / "records").glob("?" * 32 + ".json")))
    assert 1 <= len(before) <= finished < len(PRICES)
    workers = Inline(monkeypatch)
    results = batch(sweep, out, regret="none")
    assert workers.take_prices() == PRICES[finished:]
    assert list(results.seconds[: len(before)]) == list(before.seconds)
    assert_rows_equal_single_solves(tmp_path, results)


@pytest.fixture
def dask_cluster(tmp_path):
    """A scheduler, and two worker processes of two threads each, by their addresses."""
    distributed = pytest.importorskip("distributed", reason="needs the extra dask")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=0, scheduler_port=0, **local) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += [
            "--no-nanny",
            "--nthreads=2",
            "--host=127.0.0.1",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        command += ["--local-directory", str(tmp_path / "dask")]
        started = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            with distributed.Client(scheduler, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=PATIENCE_S)
                by_pid = {process.pid: process for process in started}
                workers = {address: by_pid[pid] for address, pid in client.run(os.getpid).items()}
            yield scheduler, workers
        finally:
            for process in started:
                process.kill()
                process.wait()


@pytest.mark.slow
def test_dask_gives_the_rows_of_single_solves_though_a_worker_is_killed(tmp_path, monkeypatch, dask_cluster):
    scheduler, workers = dask_cluster
    flags = {"scheduler": scheduler.scheduler_address, "regret": "none"}
    sweep, out = write_sweep(tmp_path, prices(*PRICES)), tmp_path / "out"
    here = os.getpid()
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "version", lambda _: "1" if os.getpid() == here else "0.9")
        with pytest.raises(InputError, match=r"has Gridhall 0\.9; install version 1 "):
            batch(sweep, out, **flags)

    def kill(pool, job):
        workers[next(address for address, (own, _) in pool._running.items() if own is job)].kill()

    given = kill_at_third_job(monkeypatch, cluster.DaskCluster, kill)
    results = batch(sweep, out, **flags)
    assert list(results[PRICE]) == PRICES
    assert_rows_equal_single_solves(tmp_path, results)
    assert sum(job.is_retry for job in given) == 1

    kept = batch(write_sweep(tmp_path, prices(40)), out, keep=True, **flags)
    assert gridhall.read(out / kept.folder[0]).summary.pv_cost_usd == results.pv_cost_usd[0]

    def stop_scheduler(_):
        scheduler.close()

    with pytest.raises(Halted, match="no longer answers"):
        batch(write_sweep(tmp_path, prices(41)), out, progress=stop_scheduler, **flags)
