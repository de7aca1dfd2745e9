"""python -m benchmarks FILMS [SUITE...]"""

import argparse
import shutil
from importlib import import_module
from pathlib import Path

from benchmarks.films import Films

SUITES = (
    "analysis",
    "scoring",
    "service",
    "load",
    "extremes",
    "site",
    "syncing",
    "events",
    "workers",
    "growth",
    "churn",
    "breadth",
)


def program(name):
    if (found := shutil.which(name)) is None:
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return Path(found).absolute()


parser = argparse.ArgumentParser(prog="python -m benchmarks")
add = parser.add_argument
add("films", type=Path, help="holds collection.json, documents.jsonl, ratings.csv")
add("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; all by default")
add("--size", type=int, default=100_000, help="documents (default: %(default)s)")
add(
    "--growth",
    type=int,
    action="append",
    metavar="SIZE",
    help="documents for `growth`; repeat for several (default: 0.1, 1 and 10 times --size)",
)
add("--seconds", type=float, default=10, help="of each sustained load (default: %(default)s)")
add("--release", type=program, metavar="PROGRAM", help="another release's `senserec`, as a peer")
add("--meilisearch", type=program, metavar="PROGRAM", help="a `meilisearch`, for `load`")
options = parser.parse_intermixed_args()
if unknown := set(options.suites) - set(SUITES):
    parser.error(f"no suite {min(unknown)}")
films = Films(options.films)
for suite in options.suites or SUITES:
    print(f"\n{suite}", flush=True)
    import_module(f"benchmarks.{suite}").run(films, options)
