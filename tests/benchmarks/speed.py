"""Times whole commands against F, the time that Python takes to import the libraries, and prints a table.

Usage: make bench [ARGS="--rounds 1 solve"]; words select rows. It needs ../shared/studies, and a Unix for the memory.
"""

import argparse
import csv
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from gridhall.cli.codes import INFEASIBLE
from tests.benchmarks import grown

IMPORTS = "import pyomo.environ, highspy, scipy.sparse, geopandas, networkx, ezdxf"
STUDIES = Path(__file__).resolve().parents[3] / "shared/studies"
BASE = "`solve` on `us-100k`"
TWO_SCENARIOS = "`us-100k` with two scenarios, to 0.0001"
LARGEST = ("us-1m", "twenty-scenarios")
MOST_GROWTH = 12
LIMIT_S = 10
HARD = {  # the gap, and the most F
    **dict.fromkeys(("h100-100k", "large-listed-hall", "four-small-halls"), (1e-5, 8)),
    "monthly": (1e-4, 15),
    "twenty-scenarios": (1e-4, 30),
    "three-campuses": (0.01, 20),
}


@dataclass(frozen=True)
class Work:
    name: str
    arguments: tuple
    most_f: float | None = None  # none: held against the base, in time and memory
    most_gb: float | None = None
    base: str = BASE


def works(scratch):
    us_100k, brownfield, us_1m = (STUDIES / name / "study.toml" for name in ("us-100k", "brownfield-793", "us-1m"))
    return [
        Work("`gridhall --help`", ("--help",), 0.25),
        Work(BASE, ("solve", us_100k), 4, 0.6),
        Work("`compare` on `us-100k`, with break-evens", ("compare", us_100k), 9),
        Work("`solve` on `brownfield-793`", ("solve", brownfield), 5),
        Work("`compare` on `brownfield-793`, every site ranked", ("compare", brownfield), 18),
        Work("`solve` on `us-1m`", ("solve", us_1m), 10, 1.5),
        Work("a batch of 100 `us-100k` runs that vary prices", ("batch", grown.price_sweep(us_100k, scratch)), 45),
        Work("`--most-gpus` on `us-100k`", ("solve", us_100k, "--most-gpus"), 15),
        Work("150,000 GPUs in two generations", ("solve", us_100k, *grown.TWO_GENERATIONS), 15, 1.5),
        *(
            Work(f"`{name}`, to {gap:g}", ("solve", STUDIES / "hard" / name / "study.toml", f"--gap={gap}"), most_f)
            for name, (gap, most_f) in HARD.items()
        ),
        Work("ten times the sites", ("solve", grown.more_sites(us_100k, scratch))),
        Work("ten times the feed steps", ("solve", grown.more_feed_steps(us_100k, scratch))),
        Work(TWO_SCENARIOS, ("solve", us_100k, grown.scenarios(2), "--gap=1e-4"), math.inf),
        Work("ten times the scenarios", ("solve", us_100k, grown.scenarios(20), "--gap=1e-4"), base=TWO_SCENARIOS),
        Work("ten times the hall area", ("solve", us_100k, *grown.LARGER_HALLS)),
        *(
            Work(
                f"`{path.parent.name}`, stopped at {LIMIT_S} s",
                ("solve", path, f"--time-limit={LIMIT_S}"),
                12 if path.parent.name in LARGEST else 5,
            )
            for path in (us_100k, brownfield, us_1m, *(STUDIES / "hard" / name / "study.toml" for name in HARD))
        ),
    ]


def measure(*command):
    """Wall seconds, and the peak gigabytes of the largest process."""
    began = time.perf_counter()
    with tempfile.TemporaryFile() as messages:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, INFEASIBLE):
            messages.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{messages.read().decode()[-2000:]}")
    return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def measure_work(work):
    """Into a new folder each time, so that nothing is left by an earlier command."""
    command = Path(sys.executable).with_name("gridhall"), *work.arguments
    if work.arguments == ("--help",):
        return *measure(*command), 0
    with tempfile.TemporaryDirectory() as out:
        figures = measure(*command, "--out", out)
        return *figures, gap_of(Path(out))


def gap_of(out):
    """Zero where all is proven. A run with no plan has ended the benchmark already, by its exit code."""
    for path in (out / "results.csv", out / "ranking.csv"):
        rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()) if path.exists() else ()
        if unproven := {row["status"] for row in rows} - {"optimal", "infeasible"}:
            sys.exit(f"{path.name} has rows that are not proven: {unproven}")
    summary = json.loads((out / "plan.json").read_bytes()) if (out / "plan.json").exists() else {}
    return summary["gap"] if summary.get("status") == "feasible" else 0


def row(work, medians, f_s):
    seconds, gb, gap = medians[work.name]
    is_stopped = f"--time-limit={LIMIT_S}" in work.arguments
    in_f = (seconds - LIMIT_S * is_stopped) / f_s
    measured = f"{in_f:.{2 if abs(in_f) < 1 else 1}f} F{' after the limit' * is_stopped}, {gb:.2f} GB"
    measured += f", gap {gap:.1%}" if gap else ""
    if work.most_f is None:
        growth = [value / base for value, base in zip((seconds, gb), medians[work.base], strict=False)]
        measured += f": {growth[0]:.1f} times the time, {growth[1]:.1f} times the memory"
        ceiling, met = f"{MOST_GROWTH} times both", max(growth) <= MOST_GROWTH
    else:
        ceiling = f"{work.most_f:g} F" + (f", {work.most_gb:g} GB" if work.most_gb else "")
        met = in_f <= work.most_f and gb <= (work.most_gb or gb)
    if work.most_f == math.inf:
        return f"| {work.name} | {measured} | | |"
    return f"| {work.name} | {measured} | {ceiling} | {'yes' if met and (is_stopped or not gap) else 'NO'} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not STUDIES.is_dir():
        sys.exit("The benchmark needs ../shared/studies, which is not part of the project.")
    imports_s, runs = [], defaultdict(list)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # without bytecode F doubles, which flatters every ratio
    measure(sys.executable, "-c", IMPORTS)  # warms the file cache
    with tempfile.TemporaryDirectory() as scratch:
        every = works(Path(scratch))
        chosen = [work for work in every if not options.words or any(word in work.name for word in options.words)]
        chosen = [w for w in every if w in chosen or any(one.most_f is None and one.base == w.name for one in chosen)]
        for _ in range(options.rounds):
            for work in chosen:
                imports_s.append(measure(sys.executable, "-c", IMPORTS)[0])
                runs[work.name].append(measure_work(work))
                seconds, gb, _ = runs[work.name][-1]
                print(f"{work.name}: {seconds:.1f} s, F = {imports_s[-1]:.2f} s, {gb:.2f} GB", file=sys.stderr)
    medians = {name: tuple(map(statistics.median, zip(*found, strict=True))) for name, found in runs.items()}
    f_s = statistics.median(imports_s)
    print("| Work | Measured | At most | Met |\n|---|---|---|---|")
    print("\n".join(row(work, medians, f_s) for work in chosen))
    print(f"\nF = {f_s:.2f} s; medians of {options.rounds}, on {os.cpu_count()} cores.")


if __name__ == "__main__":
    main()
