"""Timing whole processes in turn, and checking that they agree."""

import subprocess
import sys
import time
from dataclasses import dataclass

from programs import Command, ashlab, output_of

MAX_TOTAL_SECONDS = 12.0
"""A command that has taken this long in total skips the remaining rounds."""


@dataclass(frozen=True)
class Timing:
    command: Command
    seconds: float
    population: int


def time_each(commands: list[Command], rounds: int) -> list[Timing]:
    """Runs the commands one after another, round after round, and keeps the best time of each."""
    times: dict[Command, list[float]] = {command: [] for command in commands}
    populations: dict[Command, int] = {}
    for _ in range(rounds):
        for command in commands:
            if sum(times[command]) < MAX_TOTAL_SECONDS:
                started = time.perf_counter()
                printed = output_of(command)
                times[command].append(time.perf_counter() - started)
                populations[command] = command.population(printed)
    return [Timing(command, min(times[command]), populations[command]) for command in commands]


def fastest(timings: list[Timing]) -> dict[str, Timing]:
    """Each program's best way of doing one job. Ends the benchmark if any two disagree on the result."""
    if len({timing.population for timing in timings}) > 1:
        found = "\n".join(f"  {timing.population}: {' '.join(timing.command.arguments)}" for timing in timings)
        sys.exit(f"error: the populations differ\n{found}")
    return {timing.command.program: timing for timing in sorted(timings, key=lambda timing: -timing.seconds)}


def peak_bytes(command: Command) -> int:
    """The most resident memory. GNU time reports it, since a child of Python would include Python's own."""
    done = subprocess.run(["time", "-f", "%M", *command.arguments], check=True, capture_output=True, text=True)
    return 1024 * int(done.stderr.split()[-1])


def generation_seconds(options: str, generations: int, rounds: int) -> float:
    """The best time of one generation, by ashlab's own clock, which leaves out the start."""
    command = ashlab(*options.split(), "-g", generations)
    without_json = Command(command.program, command.arguments[:-1], command.population)
    return min(float(output_of(without_json).split("\ntime")[1].split()[0]) for _ in range(rounds)) / generations
