"""Workers on a Dask cluster.

Each task is tied to one worker, and a worker has one at a time. Left to itself, Dask blames a worker's death on every
task that was waiting there, and lets a task that kills its worker kill several more.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any

from gridhall.errors import Halted, InputError
from gridhall.sweeps.dispatch import Died, Job
from gridhall.sweeps.work import TaskResult, failure, perform

ROLL_CALL_S = 1.0
_LEFT = Died("it left the cluster")


class DaskCluster:
    def __init__(self, address: str, most: int | None, warn: Callable[[str], None]) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                '--scheduler needs the extra dask. In a clone of Gridhall, run: pip install ".[dask]"'
            ) from None
        self._dask, self._address, self._most, self._warn = distributed, address, most, warn
        self._running: dict[str, tuple[Job, Any]] = {}  # by the worker's address
        self._answers: SimpleQueue[tuple[str, TaskResult | Died]] = SimpleQueue()
        self._fit: set[str] = set()
        self._unfit: set[str] = set()
        self._called_at, self._said_none = 0.0, False
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address} ({error}); give its address, as in tcp://HOST:8786"
            ) from None
        try:
            if refusals := self._roll_call():
                raise InputError(refusals)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except (OSError, CancelledError, self._dask.client.ClosedClientError):
            raise Halted(f"the Dask scheduler at {self._address} no longer answers") from None

    def _roll_call(self) -> list[str]:
        """Takes in the workers that have come and drops those that have gone. Returns why any newcomer is refused."""
        with self._connected():
            present = set(self._client.nthreads())
            new = sorted(present - self._fit - self._unfit)
            theirs = self._client.run(version, "gridhall", workers=new, on_error="return") if new else {}
        self._called_at, ours, refusals = time.monotonic(), version("gridhall"), []
        self._fit &= present
        self._unfit &= present
        for worker, answer in theirs.items():
            if answer == ours:
                self._fit.add(worker)
            elif isinstance(answer, str | ImportError):  # any other error is of a worker on its way out
                self._unfit.add(worker)
                has = f"Gridhall {answer}" if isinstance(answer, str) else "no Gridhall"
                refusals.append(f"the Dask worker {worker} has {has}; install version {ours} there")
        if not self._fit and not self._said_none and not refusals:
            self._warn(f"waiting for a worker to join the scheduler at {self._address}")
        self._said_none = not self._fit and not refusals
        return refusals

    def has_room(self) -> bool:
        return bool(self._fit - self._running.keys()) and len(self._running) < (self._most or len(self._fit))

    def give(self, job: Job) -> None:
        worker = min(self._fit - self._running.keys())
        with self._connected():
            future = self._client.submit(perform, job.task, workers=[worker], pure=False)
        self._running[worker] = job, future
        threading.Thread(target=self._await, args=(future,), daemon=True).start()

    def _await(self, future: Any) -> None:
        """In a thread, since a result whose worker has just died is awaited until the roll call cancels it."""
        outcome: TaskResult | Died
        try:
            outcome = future.result()
        except (self._dask.KilledWorker, CancelledError, OSError):
            outcome = _LEFT
        except Exception as error:
            outcome = failure(f"The Dask worker failed: {type(error).__name__}: {error}")
        self._answers.put((future.key, outcome))

    def collect(self, wait_s: float) -> list[tuple[Job, TaskResult | Died]]:
        answers: dict[str, TaskResult | Died] = {}
        with suppress(Empty):
            while True:
                answers.update([self._answers.get(timeout=0 if answers else wait_s)])
        if time.monotonic() > self._called_at + ROLL_CALL_S:
            for refusal in self._roll_call():
                self._warn(f"{refusal}. It gets no runs")
        ended = []
        for worker, (job, future) in list(self._running.items()):
            if future.key in answers or worker not in self._fit:
                outcome = answers.get(future.key, _LEFT)
                if isinstance(outcome, Died):
                    with self._connected():
                        future.cancel()
                    self._fit.discard(worker)  # until it answers the next roll call
                del self._running[worker]
                ended.append((job, outcome))
        return ended

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=5)
