"""Times the census against python-lifelib, with a run of bgolly as a measure of the machine's speed."""

import json
import subprocess

from life_soups import plane_jobs
from measure import peak_bytes, time_each
from programs import ASHLAB, SOURCES, WORK, Command, bgolly
from report import Target, figure, print_table

SOUPS, LIFELIB_SOUPS = 20_000, 500

APGSEARCH_SOUPS = 3000
"""The soups that apgsearch processes while bgolly runs the 1024² soup on the plane."""


def census(soups: int, threads: int = 1) -> Command:
    arguments = (str(ASHLAB), "census", "--soups", str(soups), "--threads", str(threads), "--seed", "1", "--json")
    return Command("ashlab", arguments, lambda printed: int(json.loads(printed)["total"]))


def against_peers(rounds: int) -> list[Target]:
    soup, generations = next(iter(plane_jobs().values()))
    reference, one, two = time_each([bgolly(soup, generations), census(SOUPS), census(SOUPS, threads=2)], rounds)
    script = (str(WORK / "venv" / "bin" / "python"), str(SOURCES / "lifelib_census.py"), str(LIFELIB_SOUPS))
    lifelib = float(subprocess.run(script, check=True, capture_output=True).stdout.split()[-2])
    seconds = {"ashlab": one.seconds / SOUPS, "ashlab, two threads": two.seconds / SOUPS, "python-lifelib": lifelib}
    rows = [[program, figure(1 / each), figure(reference.seconds / each)] for program, each in seconds.items()]
    print_table(["Census of Life", "Soups a second", f"Soups in bgolly's {figure(reference.seconds)} s"], rows)
    memory = peak_bytes(census(50 * SOUPS, threads=2)) / peak_bytes(census(10 * SOUPS, threads=2))
    soups = reference.seconds / seconds["ashlab"]
    return [
        Target("Census: soups in the time of bgolly's plane soup", soups, APGSEARCH_SOUPS),
        Target("Census: memory for 1,000,000 soups relative to that for 200,000", memory, 1.2, at_most=True),
    ]
