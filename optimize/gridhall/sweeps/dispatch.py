"""Hands tasks to workers, one each at a time, and gives a task a second worker if its first one dies."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from gridhall.sweeps.work import Task, TaskResult, failure

POLL_S = 0.25


class Job(NamedTuple):
    fingerprint: str
    task: Task
    is_retry: bool = False


class Died(NamedTuple):
    how: str


class Workers(Protocol):
    def has_room(self) -> bool: ...

    def give(self, job: Job) -> None: ...

    def collect(self, wait_s: float) -> list[tuple[Job, TaskResult | Died]]: ...

    def close(self) -> None: ...


def dispatch(jobs: Iterator[Job | None], workers: Workers) -> Iterator[tuple[Job, TaskResult]]:
    """`None` among the jobs is a pause in a long search for one, in which results are taken in."""
    waiting: deque[Job] = deque()
    running, exhausted = 0, False
    while waiting or running or not exhausted:
        if not waiting and not exhausted:  # one is read ahead, while the workers are busy
            try:
                waiting.extend(filter(None, [next(jobs)]))
            except StopIteration:
                exhausted = True
        if waiting and workers.has_room():
            workers.give(waiting.popleft())
            running += 1
            continue
        if not waiting and not running:
            continue
        for job, outcome in workers.collect(POLL_S if waiting or exhausted else 0):
            running -= 1
            if not isinstance(outcome, Died):
                yield job, outcome
            elif job.is_retry:
                yield job, failure(f"Its worker died twice ({outcome.how}). If memory ran out, use fewer at a time.")
            else:
                waiting.appendleft(job._replace(is_retry=True))
