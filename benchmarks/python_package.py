"""The Python package against the command line, and on Dask."""

import subprocess
import sys
import time

from programs import ROOT, WORK, ashlab, output_of, python_peer
from report import Target, figure, print_table


def large_runs() -> tuple[float, float]:
    command, started = ashlab("--soup", "--grid", "torus:4096x4096", "-g", 10_000), time.perf_counter()
    population = command.population(output_of(command))
    program = time.perf_counter() - started
    package, own = python_peer("ashlab_package.py", "large")
    if own != population:
        sys.exit(f"error: the package ends with {own} cells, and the program with {population}")
    return package, program


def from_python(rounds: int) -> list[Target]:
    pip = WORK / "python" / "bin" / "pip"
    subprocess.run([pip, "install", "--quiet", f"{ROOT}[dask]"], check=True, stdout=sys.stderr)
    package, program = map(min, zip(*(large_runs() for _ in range(3 * rounds)), strict=True))
    (step,), (importing,) = python_peer("ashlab_package.py", "small"), python_peer("ashlab_package.py", "import")
    runs, one, two, spent = python_peer("ashlab_package.py", "dask")
    rows = {
        "4096² torus, 10,000 generations: the call in Python (s)": package,
        "The same: the program (s)": program,
        "`step()` on a 64² torus (µs)": 1e6 * step,
        "`import ashlab` after NumPy (ms)": 1e3 * importing,
        f"{runs:,.0f} runs of p2life on 200², until settled: one Dask worker (s)": one,
        "The same: two workers (s)": two,
        "The same: processor time of the caller and the scheduler (s)": spent,
    }
    print_table(["Python", "Result"], ([row, figure(value)] for row, value in rows.items()))
    return [
        Target("Python: time of a large run relative to the program's", package / program, 1.05, at_most=True),
        Target("Python: a step of 64² (µs)", 1e6 * step, 5, at_most=True),
        Target("Python: import (ms)", 1e3 * importing, 50, at_most=True),
        Target("Dask: speed of two workers relative to one", one / two, 1.7),
    ]
