"""`python -m tests.soak`: seeded random studies against the properties of trial.py."""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from gridhall.runner.garbage import collect_rarely
from tests.soak import audit
from tests.soak.fabrics import try_fabric
from tests.soak.trial import soak


def seeds(text):
    """`0:1000`, `17` or `17,40:50`."""
    spans = ([int(end) for end in part.split(":")] for part in text.split(","))
    return [seed for span in spans for seed in (range(*span) if len(span) > 1 else span)]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument(
        "--seeds",
        type=seeds,
        default="0:400,1000:1400,2000:2400",
        help="such as 17,40:50. From 1000 they have deals, and from 2000 real sizes",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes")
    parser.add_argument("--keep", type=Path, help="a new folder, to keep each seed's studies and plan in")
    parser.add_argument(
        "--fabrics", action="store_true", help="ease the fabric's limits on studies of real size instead"
    )
    flags = parser.parse_args()
    if not audit.SCRIPT.exists():
        print("The audit is skipped: it needs ../shared/acceptance/audit.py, which is not part of the project.")
    counts, seconds, failed = Counter(), Counter(), []
    # Many small models would keep the garbage collector busy.
    with ProcessPoolExecutor(flags.jobs, get_context("spawn"), collect_rarely) as pool:
        for outcome in pool.map(try_fabric if flags.fabrics else partial(soak, keep=flags.keep), flags.seeds):
            print(f"seed {outcome.seed}: {outcome.seconds.total():.0f} s", end="\r", file=sys.stderr)
            counts.update(outcome.counts)
            seconds.update(outcome.seconds)
            failed += [outcome.seed] * bool(outcome.failures)
            for failure in outcome.failures:
                print(f"seed {outcome.seed}: {failure}", flush=True)
    for name in sorted(counts, key=lambda name: (name.rpartition(":")[0], -counts[name], name)):
        print(f"{counts[name]:6}  {name}")
    print("Processor seconds:", ", ".join(f"{name} {spent:.0f}" for name, spent in seconds.items()))
    print(f"Failed: --seeds {','.join(map(str, failed))}" if failed else "No failures.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
