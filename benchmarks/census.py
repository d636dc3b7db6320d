"""Times censuses against apgsearch and python-lifelib."""

import json
import re
import subprocess
import sys

from measure import peak_bytes, time_each
from programs import ASHLAB, SOURCES, WORK, Command, output_of, own_builds, simd_levels
from report import Target, figure, print_table

CENSUSES = {
    "b3s23/C1": (50_000, 1.5),
    "b3s23/D8_1": (20_000, 1),
    "b2n3s23-q/C1": (10_000, 1),
    "b36s23/C1": (2000, 1),
}
"""Each rule and symmetry as apgsearch names them, with the number of soups and the target speed-up."""

LIFELIB_SOUPS = 500

LIMIT_SECONDS = 15.0
"""apgsearch spends seconds on each soup of B36/S23 that makes a replicator."""


def census(name: str, soups: int, *options: object, threads: int = 1) -> Command:
    rule, symmetry = name.split("/")
    terms = ("--rule", rule, "--symmetry", symmetry, "--soups", soups, "--threads", threads, "--seed", 1, *options)
    return Command(
        "ashlab", (str(ASHLAB), "census", *map(str, terms), "--json"), lambda out: int(json.loads(out)["soups"])
    )


def apgsearch(path: str, soups: int) -> Command:
    """With `-t 1 -v 0` it contacts no server."""
    return Command("apgsearch", (path, "-n", str(soups), "-s", "ashlab", "-t", "1", "-v", "0"), lambda _: soups)


def builds_of_apgsearch(variable: str) -> dict[str, str]:
    """apgsearch is compiled for one rule and symmetry, which it prints."""
    builds = {}
    for path in own_builds(variable):
        found = re.search(r"(\S+): 1 soups completed", output_of(apgsearch(path, 1)))
        if not found or found[1] not in CENSUSES:
            sys.exit(f"error: {variable} names {path}, which is not apgsearch for one of {', '.join(CENSUSES)}")
        builds[found[1]] = path
    return builds


def against_peers(rounds: int) -> list[Target]:
    rows, targets, best_level = [], [], simd_levels()[-1]
    native, haswell = builds_of_apgsearch("APGSEARCH"), builds_of_apgsearch("APGSEARCH_AVX2")
    jobs = [(name, best_level, native.get(name)) for name in CENSUSES]
    for name, level, path in jobs + [(name, "avx2", path) for name, path in haswell.items()]:
        soups, bound = CENSUSES[name]
        commands = [census(name, soups, "--simd", level, threads=threads) for threads in (1, 2)]
        one, two, *peers = time_each([*commands, *([apgsearch(path, soups)] if path else [])], rounds, LIMIT_SECONDS)
        rates = [
            ("under " if run.population is None else "") + figure(soups / run.seconds) for run in (one, two, *peers)
        ]
        rows.append([f"{name}, {level}", f"{soups:,}", *rates, *[""] * (not peers)])
        what = f"Census of {name}, {level}: speed relative to apgsearch"
        targets += [Target(what, peer.seconds / one.seconds, bound) for peer in peers]
    script = (str(WORK / "venv" / "bin" / "python"), str(SOURCES / "lifelib_census.py"), str(LIFELIB_SOUPS))
    lifelib = float(subprocess.run(script, check=True, capture_output=True).stdout.split()[-2])
    print_table(["Census (soups a second)", "Soups", "ashlab", "2 threads", "apgsearch"], rows)
    print_table(["Census of Life", "Soups a second"], [["python-lifelib", figure(1 / lifelib)]])
    small, large = (peak_bytes(census("b3s23/C1", soups, threads=2)) for soups in (200_000, 1_000_000))
    what = "Census: memory for 1,000,000 soups relative to that for 200,000"
    return [*targets, Target(what, large / small, 1.2, at_most=True)]
