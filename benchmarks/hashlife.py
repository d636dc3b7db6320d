"""Large regular patterns and far generations: HashLife, and the automatic choice of engine."""

import gzip
import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

from life_soups import PROGRAMS, plane_jobs, row, speedup
from measure import fastest, peak_bytes, time_each
from programs import WORK, Command, ashlab, bgolly, gol_engines, lifelib
from report import Target, print_table

GOLLY_PATTERNS = Path("/usr/share/golly/Patterns")
JOBS = {
    "metapixel-galaxy": 24,
    "Turing-Machine-3-state": 30,
    "metacatacryst": 27,
    "puzzle": 14,
    "unlimited-novelty": 16,
}
"""Patterns that come with Golly, each with its generations as a power of two."""

TIMEOUT_SECONDS = 4.0
"""A forced engine that takes longer than this is not the better one, and is stopped."""


def unpacked(name: str) -> Path:
    """A copy that every peer can read: not gzipped, and with nothing after the end of an RLE."""
    found = next(GOLLY_PATTERNS.rglob(f"{name}.*"), None)
    if found is None:
        sys.exit(f"error: there is no {name} in {GOLLY_PATTERNS}; Debian's golly package has it")
    content = gzip.decompress(found.read_bytes()) if found.suffix == ".gz" else found.read_bytes()
    copy = WORK / found.name.removesuffix(".gz")
    copy.write_bytes(re.sub(rb"(?ms)^([\dbo$]*!).*", rb"\1\n", content) if copy.suffix == ".rle" else content)
    return copy


def far_jobs() -> dict[str, tuple[Path, int]]:
    return {f"{name}, 2^{power}": (unpacked(name), 2**power) for name, power in JOBS.items()}


def finishes(command: Command, seconds: float) -> bool:
    try:
        return subprocess.run(command.arguments, capture_output=True, timeout=seconds, check=False).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def against_peers(rounds: int) -> list[Target]:
    rows, speedups, memory_shares = [], [], []
    for work, (file, generations) in far_jobs().items():
        # gol_engines allocates its table beforehand, and is at its best with one that is just large enough.
        tables = [gol_engines(f"hashlife:{mebibytes}", file, generations) for mebibytes in (128, 256, 512)]
        peers = [bgolly(file, generations, "HashLife"), lifelib("hashlife", file, generations)]
        peers += [gol_engines("hashlife-small", file, generations), *(c for c in tables if finishes(c, 30))]
        best = fastest(time_each([ashlab(file, "-g", generations, "--engine", "hashlife"), *peers], rounds))
        ours, theirs = (peak_bytes(best[program].command) for program in ("ashlab", "lifelib"))
        rows.append([*row(work, best), f"{ours / 1e6:.0f}", f"{theirs / 1e6:.0f}"])
        speedups.append(speedup(best, *PROGRAMS[1:]))
        memory_shares.append(ours / theirs)
    print_table(["HashLife (seconds)", "Population", *PROGRAMS, "ashlab MB", "lifelib MB"], rows)
    return [
        Target("HashLife: speed relative to the best peer, geometric mean", geometric_mean(speedups), 1.3),
        Target("HashLife: speed relative to the best peer, worst row", min(speedups), 1),
        Target("HashLife: memory relative to lifelib's, worst row", max(memory_shares), 1, at_most=True),
    ]


def choice_of_engine(rounds: int) -> list[Target]:
    rows, slowdowns = [], []
    for work, (file, generations) in (far_jobs() | plane_jobs()).items():
        engines = ["auto", "tiles", "hashlife"]
        commands = [ashlab(file, "-g", generations, "--engine", engine, program=engine) for engine in engines]
        commands.append(ashlab(file, "-g", generations, "--engine", "hashlife", threads=2, program="threaded"))
        best = fastest(time_each(commands, 2 * rounds, TIMEOUT_SECONDS))
        rows.append([work, *(str(best[name]) for name in [*engines, "threaded"])])
        slowdowns.append(best["auto"].seconds / min(best[name].seconds for name in engines[1:]))
    print_table(["Engine (seconds)", "auto", "tiles", "hashlife", "hashlife, 2 threads"], rows)
    return [Target("Auto: time relative to the better forced engine's, worst row", max(slowdowns), 1.3, at_most=True)]
