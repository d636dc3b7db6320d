"""Life on a bounded grid at each SIMD level: against Rokicki's lifealg, and against the limit of the CPU."""

import subprocess
from pathlib import Path

from life_soups import SIDE, saved, without_grid
from measure import fastest, time_each
from programs import WORK, Command, ashlab_stepping, own_builds, simd_levels
from report import Target, figure, print_table

GENERATIONS = 2000

LEVELS = {"sse4": (128, 16.375), "avx2": (256, 16.375), "avx512": (512, 7.75)}
"""The bits of a vector, and the logic operations for each. They include the shifts of the two outer parts."""

LIFEALG = {"avx2": ("LIFEALG_AVX2", 2.5), "avx512": ("LIFEALG_AVX512", 3.5)}
"""The variable with the path of the build to compare with, and the target speed-up."""


def lifealg(path: str, file: Path) -> Command:
    """lifealg keeps the first and the last row of its grid dead."""
    options = ("-w", SIDE, "-h", SIDE + 2, "-m", GENERATIONS, "-i", GENERATIONS, "-f", file, "avx23")

    def after(label: str, printed: str) -> str:
        return printed.split(label)[1].split()[0]

    arguments = (path, *map(str, options))
    return Command(
        "lifealg", arguments, lambda out: int(after("Final pop is", out)), lambda out: float(after("time", out))
    )


def against_peers(rounds: int) -> list[Target]:
    life = saved("box.rle", "--soup", "--grid", f"box:{SIDE}x{SIDE}")
    p2life = saved("p2box.rle", "--soup", "--grid", f"box:{SIDE}x{SIDE}", "--rule", "p2life")
    rows, targets, updates = [], [], SIDE**2 * GENERATIONS / 1e9
    for level in simd_levels():
        (bits, operations), (variable, bound) = LEVELS[level], LIFEALG.get(level, ("", 0))
        commands = [ashlab_stepping(file, "-g", GENERATIONS, "--simd", level) for file in (p2life, life)]
        peers = [lifealg(path, without_grid(life)) for path in own_builds(variable)]
        two_colours, *timings = time_each(commands + peers, 2 * rounds)
        rates = {program: updates / timing.seconds for program, timing in fastest(timings).items()}
        limit = float(subprocess.check_output([WORK / "logic-rate", level])) * bits / operations
        shown = [
            rates["ashlab"],
            limit,
            100 * rates["ashlab"] / limit,
            rates.get("lifealg"),
            updates / two_colours.seconds,
        ]
        rows.append([level, *(figure(value) if value else "" for value in shown)])
        if peers:
            targets.append(
                Target(f"Box, {level}: speed relative to lifealg", rates["ashlab"] / rates["lifealg"], bound)
            )
        if level in LIFEALG:
            slowdown = two_colours.seconds / timings[0].seconds
            targets.append(Target(f"Box, {level}: p2life's time relative to Life's", slowdown, 2.5, at_most=True))
    print_table(["4096² box (10⁹ cell updates a second)", "Life", "Limit", "% of limit", "lifealg", "p2life"], rows)
    return targets
