"""A sweep of small boards, against a NumPy loop."""

import json

from measure import peak_bytes, time_each
from programs import ASHLAB, Command, python_peer
from report import Target, figure, print_table

RUNS, NUMPY_RUNS = 10_000, 300
OPTIONS = "--rule p2life --grid box:100x100 --density 1 --until settled -g 30000 --seed 1 --json"


def sweep(runs: int, threads: int = 1) -> Command:
    arguments = (str(ASHLAB), "sweep", *OPTIONS.split(), "--runs", str(runs), "--threads", str(threads))
    return Command("ashlab", arguments, lambda printed: int(json.loads(printed)["runs"]))


def against_peers(rounds: int) -> list[Target]:
    one, two = (timing.seconds / RUNS for timing in time_each([sweep(RUNS), sweep(RUNS, threads=2)], rounds))
    (numpy,) = python_peer("numpy_sweep.py", NUMPY_RUNS)
    seconds = {"ashlab": one, "ashlab, two threads": two, "NumPy": numpy}
    rows = [[program, figure(1 / each)] for program, each in seconds.items()]
    print_table(["Full 100×100 boards of p2life, until settled", "Runs a second"], rows)
    memory = peak_bytes(sweep(10 * RUNS, threads=2)) / peak_bytes(sweep(RUNS, threads=2))
    return [
        Target("Sweep: speed relative to NumPy", numpy / one, 100),
        Target("Sweep: speed of two threads relative to one", one / two, 1.8),
        Target("Sweep: memory for 100,000 runs relative to that for 10,000", memory, 1.2, at_most=True),
    ]
