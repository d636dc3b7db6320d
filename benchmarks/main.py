"""Prints the tables of docs/performance.md. `benchmarks/run` builds what this needs, and then calls it."""

import argparse
import sys

import binding
import browsing
import counting
import families
import hashing
import modelling
import playing
import stepping
import sweeping
import tables
import world
from programs import install_peers
from report import print_targets

SUITES = {
    "peers": stepping.against_peers,
    "scaling": stepping.scaling,
    "hashlife": hashing.against_peers,
    "auto": hashing.choice_of_engine,
    "families": families.against_peers,
    "reading": families.reading,
    "tables": tables.against_pandas,
    "models": modelling.against_peers,
    "world": world.against_peers,
    "census": counting.against_peers,
    "sweep": sweeping.against_peers,
    "game": playing.search,
    "browser": browsing.in_chromium,
    "python": binding.from_python,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description="Time ashlab and its peers side by side.")
    parser.add_argument("--only", action="append", choices=SUITES, help="run this suite alone; may be repeated")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each command (default: %(default)s)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    install_peers()
    targets = [target for name in options.only or SUITES for target in SUITES[name](options.rounds)]
    print_targets(targets)
    return 0 if all(target.met for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
