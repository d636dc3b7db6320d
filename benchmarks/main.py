"""Prints the figures for docs/performance.md. `benchmarks/run` builds what this needs, and then calls it."""

import argparse
import sys

import agents
import browser
import calibration
import census
import constructors
import dense_grids
import game_search
import game_strength
import hashlife
import inference
import life_soups
import models
import python_package
import rule_families
import search
import sweep
import table_reading
import website
from programs import install_peers
from report import print_targets

SUITES = {
    "peers": life_soups.against_peers,
    "dense": dense_grids.against_peers,
    "scaling": life_soups.scaling,
    "hashlife": hashlife.against_peers,
    "constructors": constructors.against_peers,
    "auto": hashlife.choice_of_engine,
    "families": rule_families.against_peers,
    "reading": rule_families.reading,
    "tables": table_reading.against_pandas,
    "models": models.against_peers,
    "world": models.applied_models,
    "agents": agents.against_mesa,
    "census": census.against_peers,
    "search": search.against_peers,
    "sweep": sweep.against_peers,
    "calibration": calibration.coverage,
    "inference": inference.against_peers,
    "game": game_search.search,
    "ladder": game_strength.ladder,
    "expert": game_strength.expert,
    "browser": browser.in_chromium,
    "site": website.in_chromium,
    "python": python_package.from_python,
}

OWN_BUILDS = """\
These variables give the paths of peers that you have built. Without one, its figures are left out.
docs/performance.md says where to get them.
  ABM_COMPARISON  a copy of the repository ABMFrameworksComparison
  APGSEARCH       apgluxe built for this CPU; separate those of several rules and symmetries with colons
  APGSEARCH_AVX2  the same, built with -march=haswell
  LIFEALG_AVX2    lifealgo built with -march=haswell
  LIFEALG_AVX512  the same, built for this CPU
  LIFEVIEWER      LifeViewer's JavaScript sources, joined into one file
  QFIND           qfind built for this CPU
"""


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run",
        description="Time ashlab beside its peers, and print tables and targets. All suites take up to two hours.",
        epilog=OWN_BUILDS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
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
