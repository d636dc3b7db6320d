"""Times Life on soups and methuselahs, which must be computed one generation at a time."""

import re
from pathlib import Path

from measure import Timing, fastest, peak_bytes, time_each
from programs import WORK, Command, ashlab, bgolly, bgolly_bounded, gol_engines, lifelib, output_of, simd_levels
from report import Target, figure, print_table

PROGRAMS = ["ashlab", "bgolly", "lifelib", "gol_engines"]
SIDE, LARGE_SIDE = 4096, 16384


def saved(name: str, *start: object) -> Path:
    output_of(ashlab(*start, "-g", 0, "-o", WORK / name))
    return WORK / name


def without_grid(file: Path) -> Path:
    """A copy with no comments and no grid suffix, for peers that are told of the torus in another way."""
    bare = file.with_suffix(".bare.rle")
    bare.write_text(re.sub(r"^#.*\n|:T\d+,\d+", "", file.read_text(), flags=re.MULTILINE))
    return bare


def plane_jobs() -> dict[str, tuple[Path, int]]:
    return {
        "1024² soup on the plane, 20,000 generations": (saved("plane.rle", "--soup", "1024x1024"), 20_000),
        "Lidka, 30,000 generations": (saved("lidka.rle", "lidka"), 30_000),
    }


def row(work: str, best: dict[str, Timing], programs: list[str] = PROGRAMS) -> list[str]:
    times = [str(best[program]) if program in best else "" for program in programs]
    return [work, f"{best['ashlab'].population:,}", *times]


def speedup(best: dict[str, Timing], *peers: str) -> float:
    return min(best[peer].seconds for peer in peers) / best["ashlab"].seconds


def against_peers(rounds: int) -> list[Target]:
    life = saved("life.rle", "--soup", "--grid", f"torus:{SIDE}x{SIDE}")
    bare = without_grid(life)
    peers = [bgolly_bounded(life, 1000), lifelib("torus", bare, 1000, SIDE), gol_engines("simd", bare, 1000)]
    torus = fastest(time_each([ashlab(life, "-g", 1000), *peers], rounds))
    rows = [row("Life, 4096² torus, 1,000 generations", torus)]
    targets = [
        Target("Torus: speed relative to the fastest peer", speedup(torus, *PROGRAMS[1:]), 2),
        Target("Torus: speed relative to bgolly", speedup(torus, "bgolly"), 112),
    ]
    for (work, (file, generations)), name in zip(plane_jobs().items(), ["Plane soup", "Lidka"], strict=True):
        tiled = [
            lifelib(engine, file, generations) for engine in ["tiles28", *["tiles44"] * ("avx512" in simd_levels())]
        ]
        hashed = [lifelib("hashlife", file, generations)] if name == "Lidka" else []
        commands = [ashlab(file, "-g", generations), bgolly(file, generations), *tiled, *hashed]
        best = fastest(time_each(commands, 2 * rounds))
        rows.append(row(work, best))
        targets.append(Target(f"{name}: speed relative to lifelib", speedup(best, "lifelib"), 1.5))
        if name == "Plane soup":
            targets.append(Target(f"{name}: speed relative to bgolly", speedup(best, "bgolly"), 3.6))
    print_table(["Work (seconds)", "Population", *PROGRAMS], rows)
    return targets


def scaling(rounds: int) -> list[Target]:
    def soup(side: int, threads: int = 1) -> Command:
        return ashlab("--soup", "--grid", f"torus:{side}x{side}", "-g", 1000, threads=threads)

    jobs = [(side, threads) for side in (SIDE, LARGE_SIDE) for threads in (1, 2)]
    timings = time_each([soup(side, threads) for side, threads in jobs], rounds)
    fastest(timings[:2])
    fastest(timings[2:])
    rates = {job: job[0] ** 2 * 1000 / timing.seconds / 1e9 for job, timing in zip(jobs, timings, strict=True)}
    rows = [[f"{side}²", figure(rates[side, 1]), figure(rates[side, 2])] for side in (SIDE, LARGE_SIDE)]
    print_table(["Life soup on a torus (10⁹ cell updates a second)", "1 thread", "2 threads"], rows)
    return [
        Target("16384² torus: speed of two threads relative to one", rates[LARGE_SIDE, 2] / rates[LARGE_SIDE, 1], 1.5),
        Target("16384² torus: speed per cell relative to that of 4096²", rates[LARGE_SIDE, 1] / rates[SIDE, 1], 0.7),
        Target("16384² torus: peak bits of memory a cell", 8 * peak_bytes(soup(LARGE_SIDE)) / LARGE_SIDE**2, 3, True),
    ]
