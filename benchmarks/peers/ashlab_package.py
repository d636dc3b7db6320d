"""Times the Python package. Each job prints some numbers; `python_package.py` says which."""

import resource
import subprocess
import sys
import time
import timeit

import numpy as np
from dask.distributed import Client

import ashlab

SWEEP_SECONDS = 60
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


def large_run() -> list[float]:
    started = time.perf_counter()
    universe = ashlab.Universe(ashlab.Soup(), grid="torus:4096x4096", seed=1, threads=1)
    universe.step(10_000)
    population = universe.population
    return [time.perf_counter() - started, population]


def small_step() -> list[float]:
    universe = ashlab.Universe(np.random.default_rng(1).random((64, 64)) < 0.5, grid="torus:64x64")
    return [min(timeit.repeat(universe.step, number=100_000, repeat=5)) / 100_000]


def importing() -> list[float]:
    script = "import numpy, time; t = time.perf_counter(); import ashlab; print(time.perf_counter() - t)"
    return [min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(7))]


def timed_sweep(runs: int, client: Client | None) -> float:
    started, executor = time.perf_counter(), client and client.get_executor()
    ashlab.sweep(rule="p2life", grid="box:200x200", runs=runs, until_settled=True, seed=1, threads=1, executor=executor)
    return time.perf_counter() - started


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def dask() -> list[float]:
    """The scheduler lives in this process, so its time is counted with the caller's."""
    runs, figures = int(500 * SWEEP_SECONDS / timed_sweep(500, None)), []
    for workers in (1, 2):
        with Client(n_workers=workers, threads_per_worker=1, **LOOPBACK) as client:
            before = processor_seconds()
            figures.append(timed_sweep(runs, client))
            spent = processor_seconds() - before
    return [runs, *figures, spent]


if __name__ == "__main__":
    jobs = {"large": large_run, "small": small_step, "import": importing, "dask": dask}
    print(*jobs[sys.argv[1]]())
