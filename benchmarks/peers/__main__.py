"""python -m benchmarks.peers TASK FOLDER"""

import argparse
from importlib import import_module
from pathlib import Path

parser = argparse.ArgumentParser(prog="python -m benchmarks.peers")
add = parser.add_argument
add("task", choices=("recommendations", "next_item", "search", "categories", "senses"))
add("folder", type=Path, help="a data set, in the files that docs/evaluation.md names")
add("--folds", type=int, default=3, help="for `recommendations` (default: %(default)s)")
add("--users", type=int, default=500, help="the most to score in a fold (default: %(default)s)")
add("--scenario", action="append", help="for `recommendations`; repeat for several (default: four)")
add("--language", default="english", help="Snowball's name, or `chinese`, for `search`")
options = parser.parse_args()
import_module(f"benchmarks.peers.{options.task}").run(options)
