"""Compares Galena with DuckDB on random queries. Fails on any difference, or if half or fewer read an index."""

import argparse
import math
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.differential.trial import QUERIES_PER_SEED, Tally, run_trial
from tools.harness import REPOSITORY


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    parser.add_argument("--queries", type=int, default=100_000, help=f"each seed makes {QUERIES_PER_SEED}")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1, help="seeds to run at once")
    parser.add_argument("--scratch", type=Path, default=REPOSITORY / "build/differential", help="where projects go")
    parser.add_argument("--missed", action="store_true", help="list missed routes, and keep every project")
    options = parser.parse_args()

    seeds = range(options.seed, options.seed + math.ceil(options.queries / QUERIES_PER_SEED))
    total = Tally()
    with ProcessPoolExecutor(options.jobs) as pool:
        for tally in pool.map(partial(run_trial, scratch=options.scratch.absolute(), keep=options.missed), seeds):
            total.add(tally)
            for difference in tally.differences:
                print(f"DIFFERENT {difference}\n", flush=True)
            for missed in tally.missed_routes if options.missed else []:
                print(f"MISSED {missed}", flush=True)
            if sys.stderr.isatty():
                print(f"{total.counts['queries']:,} queries", end="\r", file=sys.stderr)
    for outcome, count in total.counts.most_common():
        print(f"{count:>9,}  {outcome}")
    print(f"{len(total.missed_routes):>9,}  read the source though an index seemed enough")
    print(f"{len(total.differences):,} differences; {total.routed_share:.1%} of the queries read an index")
    return 1 if total.differences or total.routed_share <= 0.5 else 0


if __name__ == "__main__":
    sys.exit(main())
