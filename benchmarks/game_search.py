"""Measures the positions per second of the strongest bot, and its slowest move."""

import json
import subprocess

from programs import ASHLAB
from report import Target, figure, print_table

MOVE_TIME_MS = 100


def search_speed(game: str) -> tuple[float, float]:
    """Millions of positions a second, and the slowest move in milliseconds."""
    options = f"--game {game} --games 2 --turns 10 --move-time {MOVE_TIME_MS} --threads 1 --seed 1 --json"
    printed = subprocess.run([ASHLAB, "match", "hard", "hard", *options.split()], capture_output=True, check=True)
    report = json.loads(printed.stdout)
    return sum(report["positions"]) / sum(report["thinking_seconds"]) / 1e6, 1000 * max(report["longest_move_seconds"])


def search(rounds: int) -> list[Target]:
    best = {game: max(search_speed(game) for _ in range(min(rounds, 3))) for game in ("golad", "duel")}
    rows = [[f"`{game}`", *map(figure, figures)] for game, figures in best.items()]
    print_table([f"`hard` on 18×16, at {MOVE_TIME_MS} ms", "10⁶ positions a second", "Slowest move (ms)"], rows)
    return [Target(f"`{game}`: millions of positions a second", speed, 20) for game, (speed, _) in best.items()]
