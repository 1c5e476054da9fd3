"""The public `batch` and `merge`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import pandas as pd

from gridhall.errors import Halted, InputError
from gridhall.runner.runner import check_flags
from gridhall.search.state import Method
from gridhall.sweeps.cluster import DaskCluster
from gridhall.sweeps.folder import read_flags
from gridhall.sweeps.processes import Processes, usable_cores
from gridhall.sweeps.run import Batch, Regret
from gridhall.sweeps.work import Flags
from gridhall.wording import listed

Location = str | PathLike[str]


def batch(
    sweep: Location,
    folder: Location,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    shard: str | None = None,
    keep: bool = False,
    regret: Regret = "top",
    method: Method = "staged",
    gap: float = 1e-5,
    time_limit_s: float | None = None,
    progress: Callable[[str], None] | None = None,
    warn: Callable[[str], None] | None = None,
) -> pd.DataFrame:
    """Runs what the folder does not hold yet, and returns the rows of results.csv. `shard` is a text such as "2/8"."""
    check_flags(method, gap, time_limit_s)
    if faults := list(_faults(jobs, shard, regret)):
        raise InputError(faults)
    limit_s = None if time_limit_s == float("inf") else time_limit_s
    flags = Flags(version=version("gridhall"), method=method, gap=gap, time_limit_s=limit_s)
    progress, warn = progress or _ignore, warn or _ignore
    work = Batch(Path(sweep), Path(folder), flags, warn, shard)
    workers = DaskCluster(scheduler, jobs, warn) if scheduler else Processes(jobs or usable_cores())
    with closing(workers), work.opened():
        work.solve(workers, keep, progress)
        work.price_sites(workers, regret, progress)
    return work.results()


def merge(
    sweep: Location, folder: Location, shards: Sequence[Location] = (), *, warn: Callable[[str], None] | None = None
) -> pd.DataFrame:
    """Writes the whole batch's results from the runs in `folder` and in the shards' own folders. Solves nothing."""
    sources = [Path(path) for path in ([shards] if isinstance(shards, str | PathLike) else shards)]
    work = Batch(Path(sweep), Path(folder), _shared_flags(sources or [Path(folder)]), warn or _ignore)
    with work.opened():
        missing = work.gather(sources)
    if missing:
        raise Halted(
            f"{len(missing):,} of {len(work.runs):,} runs have no result for the inputs as they now are: "
            f"{listed(map(str, missing))}. Run their shards again, or `gridhall batch` on {folder}."
        )
    return work.results()


def _ignore(_: str) -> None:
    pass


def _faults(jobs: int | None, shard: str | None, regret: str) -> Iterator[str]:
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        yield f"--jobs is {jobs}; it must be a whole number from 1 up"
    parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", str(shard))
    if shard is not None and not (parts and 1 <= int(parts[1]) <= int(parts[2])):
        yield f"--shard is {shard!r}; write I/N with I from 1 to N, as in 2/8, and give Slurm --array=1-N"
    if regret not in ("top", "all", "none"):
        yield f"--regret is {regret!r}; it must be top, all or none"


def _shared_flags(folders: Sequence[Path]) -> Flags:
    found = {read_flags(folder): folder for folder in folders}
    if len(found) > 1:
        ways = "; ".join(f"{folder} has {flags}" for flags, folder in found.items())
        raise InputError(f"the shards were not run alike: {ways}. Run them again with the same flags.")
    return next(iter(found))
