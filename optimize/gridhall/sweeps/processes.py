"""Workers on this machine. Each is a process with a pipe of its own, so that the death of one harms no other."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from gridhall.errors import Halted
from gridhall.runner.garbage import collect_rarely
from gridhall.sweeps.dispatch import Died, Job
from gridhall.sweeps.work import TaskResult, perform


def usable_cores() -> int:
    """Slurm and containers allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class _Worker:
    process: BaseProcess
    job: Job | None = None
    is_up: bool = False


class Processes:
    def __init__(self, most: int) -> None:
        self._most = most
        self._workers: dict[Connection, _Worker] = {}

    def has_room(self) -> bool:
        return sum(worker.job is not None for worker in self._workers.values()) < self._most

    def give(self, job: Job) -> None:
        for pipe, worker in list(self._workers.items()):
            if worker.job is None:
                try:
                    pipe.send(job.task)
                except OSError:  # it died while idle, which is not this job's doing
                    self._end(pipe)
                    continue
                worker.job = job
                return
        context = multiprocessing.get_context("spawn")  # a forked HiGHS can hang
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with holding_ctrl_c():
            process.start()
            self._workers[ours] = _Worker(process, job)
        theirs.close()

    def collect(self, wait_s: float) -> list[tuple[Job, TaskResult | Died]]:
        ended: list[tuple[Job, TaskResult | Died]] = []
        answering = wait(list(self._workers), wait_s)
        for pipe, worker in [pair for pair in self._workers.items() if pair[0] in answering]:
            job = worker.job
            try:
                outcome = pipe.recv()
                if job and not worker.is_up:  # a study sent before now would have held up the batch
                    worker.is_up = True
                    pipe.send(job.task)
                    continue
            except (EOFError, OSError):
                outcome = self._death(pipe)
            worker.job = None
            ended += [(job, outcome)] if job else []
        return ended

    def _death(self, pipe: Connection) -> Died:
        worker = self._workers[pipe]
        worker.process.join(5)
        self._end(pipe)
        code = worker.process.exitcode or 0
        if code > 0 and not worker.is_up:
            raise Halted(
                "a worker process could not start; see its message above. Each one imports the main script, so a "
                'script must be a file, and must start its batch under `if __name__ == "__main__":`'
            )
        return Died(f"signal {-code}" if code < 0 else f"exit code {code}")

    def _end(self, pipe: Connection) -> None:
        process = self._workers.pop(pipe).process
        process.kill()
        process.join()
        pipe.close()

    def close(self) -> None:
        for pipe in list(self._workers):
            self._end(pipe)


@contextmanager
def holding_ctrl_c() -> Iterator[None]:
    """A process that starts meanwhile inherits the hold, and so never sees the terminal's Ctrl-C."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the hold
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _serve(pipe: Connection) -> None:
    """Solves in a second thread, where a solve takes no Ctrl-C for its time limit. The first outlives no parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
    threading.Thread(target=_answer, args=(pipe,), daemon=True).start()
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)


def _answer(pipe: Connection) -> None:
    try:
        with suppress(EOFError, BrokenPipeError, ConnectionResetError):  # the batch is over
            pipe.send(None)
            while True:
                pipe.send(perform(pipe.recv()))
    except BaseException as error:
        os.write(2, f"A worker failed: {type(error).__name__}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(1)
