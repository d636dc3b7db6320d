"""Measures the steps and the fairness of the ladder, and the strength of `expert`."""

import json
import subprocess
from typing import Any

from programs import ASHLAB
from report import Target, print_table

TOP_LEVEL = 19
FAIRNESS_LEVELS = (2, 6, 10, 14, 17)

# Each has its title, its options, and the least score.
AGAINST_HARD = (
    ("`duel`, 100 ms", "--games 400", 70),
    ("`golad`, 100 ms", "--game golad --games 40", 60),
    ("`duel` on 8×8, 10 ms", "--grid 8x8 --games 60 --move-time 10", 50),
    ("`duel` on 12×12, 10 ms", "--grid 12x12 --games 60 --move-time 10", 50),
    ("`duel` on 32×32, 10 ms", "--grid 32x32 --games 60 --move-time 10", 50),
    ("`duel` on a torus of 24×24, 10 ms", "--grid torus:24x24 --games 60 --move-time 10", 50),
    ("`duel --quick`, 10 ms", "--quick --games 200 --move-time 10", 50),
    ("`golad` on 12×12, 10 ms", "--game golad --grid 12x12 --games 30 --move-time 10", 50),
    ("`golad` on 28×28, 10 ms", "--game golad --grid 28x28 --games 20 --move-time 10", 50),
)


def match(options: str) -> dict[str, Any]:
    printed = subprocess.run(
        [ASHLAB, "match", *options.split(), "--seed", "1", "--json"], capture_output=True, check=True
    )
    return dict(json.loads(printed.stdout))


def ladder(_rounds: int) -> list[Target]:
    rows, targets = [], []
    for level in range(1, TOP_LEVEL + 1):
        below = f"level:{level - 1}" if level > 1 else "random"
        score, share = 100 * match(f"level:{level} {below} --games 400")["score"], ""
        if level > 1:
            targets.append(Target(f"level {level}: points from a score of 75%", abs(score - 75), 10, at_most=True))
        if level in FAIRNESS_LEVELS:
            # Both games from a start are the same, so this is 2,000 starts.
            report = match(f"level:{level} level:{level} --games 4000")
            white = 100 * report["first_player_wins"] / sum(report["wins"])
            targets.append(Target(f"level {level}: white's points from 50%", abs(white - 50), 5, at_most=True))
            share = f"{white:.1f}%"
        rows.append([str(level), f"{score:.1f}%", share])
    print_table(["Level", "Score against the one below", "White's share"], rows)
    return targets


def expert(_rounds: int) -> list[Target]:
    rows, targets = [], []
    for title, options, least in AGAINST_HARD:
        report = match(f"expert hard {options}")
        score, (low, high) = 100 * report["score"], (100 * limit for limit in report["score_limits"])
        counts = (report["wins"][0], report["draws"], report["wins"][1])
        rows.append([title, *map(str, counts), f"{score:.1f}% ({low:.0f} to {high:.0f})"])
        targets.append(Target(f"`expert` against `hard`: {title}", score, least))
    print_table(["`expert` against `hard`", "Won", "Drawn", "Lost", "Score"], rows)
    shared = {bot: match(f"{bot} {bot} --game coexist --games 20")["mean_shared_score"] for bot in ("expert", "hard")}
    print_table(["Two bots in `coexist`, 100 ms", "Score"], [[bot, f"{score:,.0f}"] for bot, score in shared.items()])
    return [*targets, Target("`coexist`: `expert` over `hard`", shared["expert"] / shared["hard"], 1)]
