"""Timing whole processes in turn, and checking that they agree."""

import subprocess
import sys
import time
from dataclasses import dataclass

from programs import Command, ashlab_stepping, output_of
from report import figure

MAX_TOTAL_SECONDS = 12.0
"""A command that has taken this long in total skips the remaining rounds."""


@dataclass(frozen=True)
class Timing:
    command: Command
    seconds: float
    population: int | None
    """None if it was stopped, so that `seconds` is less than it needs."""

    def __str__(self) -> str:
        return f"over {figure(self.seconds)}" if self.population is None else figure(self.seconds)


def time_each(commands: list[Command], rounds: int, limit: float | None = None) -> list[Timing]:
    """Runs the commands one after another, round after round, and keeps the best time of each.

    A command that passes `limit` seconds is stopped, and not run again.
    """
    runs: dict[Command, list[Timing]] = {command: [] for command in commands}
    for _ in range(rounds):
        for command, earlier in runs.items():
            was_stopped = any(run.population is None for run in earlier)
            if not was_stopped and sum(run.seconds for run in earlier) < MAX_TOTAL_SECONDS:
                earlier.append(time_once(command, limit))
    return [min(runs[command], key=lambda run: run.seconds) for command in commands]


def time_once(command: Command, limit: float | None) -> Timing:
    started = time.perf_counter()
    try:
        printed = output_of(command, limit)
    except subprocess.TimeoutExpired:
        return Timing(command, time.perf_counter() - started, None)
    seconds = command.own_seconds(printed) if command.own_seconds else time.perf_counter() - started
    return Timing(command, seconds, command.population(printed))


def fastest(timings: list[Timing]) -> dict[str, Timing]:
    """Each program's best way of doing one job. Ends the benchmark if any two disagree on the result."""
    if len({timing.population for timing in timings} - {None}) > 1:
        found = "\n".join(f"  {timing.population}: {' '.join(timing.command.arguments)}" for timing in timings)
        sys.exit(f"error: the populations differ\n{found}")
    return {timing.command.program: timing for timing in sorted(timings, key=lambda timing: -timing.seconds)}


def peak_bytes(command: Command) -> int:
    """The most resident memory. GNU time reports it, since a child of Python would include Python's own."""
    done = subprocess.run(["time", "-f", "%M", *command.arguments], check=True, capture_output=True, text=True)
    return 1024 * int(done.stderr.split()[-1])


def generation_seconds(options: str, generations: int, rounds: int) -> float:
    """The best time of one generation, by ashlab's own clock, which leaves out the start."""
    return time_each([ashlab_stepping(*options.split(), "-g", generations)], rounds)[0].seconds / generations
