"""Prints the seconds that a generation of a model takes in NumPy or SciPy, and then perhaps in CellPyLib."""

import sys
import time
from collections.abc import Callable
from typing import Any

import cellpylib
import numpy as np
from scipy import sparse

Array = Any
Step = Callable[[Array], Array]

RANDOM = np.random.default_rng(1)
CHANCES = np.array([0, 0, 0.1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0.9, 0, 0, 0, 0, 0], np.float32)


def soup(shape: tuple[int, ...], density: float) -> Array:
    return (RANDOM.random(shape, np.float32) < density).astype(np.uint8)


def neighbours(cells: Array) -> Array:
    total = cells
    for axis in range(cells.ndim):
        total = total + np.roll(total, 1, axis) + np.roll(total, -1, axis)
    return total - cells


def life(cells: Array, count: Array) -> Array:
    return ((count | cells) == 3).view(np.uint8)


def alpha(cells: Array) -> Array:
    chosen = (RANDOM.random(cells.shape, np.float32) < 0.5).view(np.uint8)
    return cells ^ ((cells ^ life(cells, neighbours(cells))) & chosen)


def stochastic(cells: Array) -> Array:
    return (RANDOM.random(cells.shape, np.float32) < CHANCES.take(9 * cells + neighbours(cells))).view(np.uint8)


def diffused(field: Array) -> Array:
    return field + 0.1 * (sum(np.roll(field, way, axis) for way in (1, -1) for axis in (0, 1)) - 4 * field)


def resources(layers: Array) -> Array:
    cells, food, toxin = layers
    count = neighbours(cells)
    born = (cells == 0) & (count == 3) & (food >= 0.3)
    alive = born | ((cells == 1) & ((count | 1) == 3) & (food >= 0.1) & (toxin < 0.8))
    food, toxin = diffused(food - np.minimum(food, 0.1) * alive), diffused(toxin + np.float32(0.1) * alive)
    return alive.view(np.uint8), food + 0.04 * (1 - food), toxin * 0.96


def solid(cells: Array) -> Array:
    return ((neighbours(cells) | cells) == 5).view(np.uint8)


def counter(nodes: int, edges: int) -> Step:
    """Counts each node's live neighbours on a random graph."""
    ends = RANDOM.integers(nodes, size=(2, edges), dtype=np.int32)
    one_way = sparse.csr_array((np.ones(edges, np.uint8), tuple(ends)), shape=(nodes, nodes))
    matrix = one_way + one_way.T
    return lambda cells: matrix @ cells


def adjacent(cells: Array) -> Array:
    return sum(np.roll(cells, way, axis) for way in (1, -1) for axis in (0, 1))


def sir(count: Step) -> Step:
    """States 0, 1 and 2 are susceptible, infected and recovered, so a change is an addition."""
    chances = np.concatenate([1 - 0.78 ** np.arange(64), [0.1] * 64, [0] * 64]).astype(np.float32)

    def step(cells: Array) -> Array:
        infected = count((cells == 1).view(np.uint8))
        return cells + (RANDOM.random(cells.shape, np.float32) < chances.take(64 * cells + infected))

    return step


def predator_prey(cells: Array) -> Array:
    """Empty cells, prey and predators each turn into the next."""
    chances = np.concatenate([0.12 * np.arange(5), 0.12 * np.arange(5), [0.04] * 5]).astype(np.float32)
    count = np.where(cells == 0, adjacent((cells == 1).view(np.uint8)), adjacent((cells == 2).view(np.uint8)))
    cells = cells + (RANDOM.random(cells.shape, np.float32) < chances.take(5 * cells + count))
    return cells * (cells != 3)


def best_seconds(step: Step, state: Array) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        for _ in range(10):
            state = step(state)
        times.append((time.perf_counter() - started) / 10)
    return min(times)


def cellpylib_seconds(chance_of_life: Callable[[int, int], float]) -> float:
    """Measured on 128² cells, and scaled up to 2048²."""

    def rule(block: Array, _cell: object, _generation: int) -> int:
        return int(RANDOM.random() < chance_of_life(block[1, 1], block.sum() - block[1, 1]))

    started = time.perf_counter()
    cellpylib.evolve2d(soup((1, 128, 128), 0.3).astype(int), timesteps=5, apply_rule=rule)
    return (time.perf_counter() - started) / 4 * (2048 / 128) ** 2


def main(case: str) -> None:
    if case == "alpha":
        print(best_seconds(alpha, soup((2048, 2048), 0.5)))
        print(cellpylib_seconds(lambda own, count: (own + ((count | own) == 3)) / 2))
    elif case == "stochastic":
        print(best_seconds(stochastic, soup((2048, 2048), 0.3)))
        print(cellpylib_seconds(lambda own, count: CHANCES[9 * own + count]))
    elif case == "resources":
        shape = (1024, 1024)
        print(best_seconds(resources, (soup(shape, 0.3), np.ones(shape, np.float32), np.zeros(shape, np.float32))))
    elif case == "solid":
        print(best_seconds(solid, soup((256, 256, 256), 0.2)))
    elif case == "sir":
        print(best_seconds(sir(adjacent), soup((1024, 1024), 0.001)))
    elif case == "sir-network":
        print(best_seconds(sir(counter(10**6, 5 * 10**6)), soup((10**6,), 0.001)))
    elif case == "predator-prey":
        print(best_seconds(predator_prey, RANDOM.integers(3, size=(1024, 1024), dtype=np.uint8)))
    else:
        count = counter(10**6, 5 * 10**6)
        print(best_seconds(lambda cells: life(cells, count(cells)), soup((10**6,), 0.5)))


if __name__ == "__main__":
    main(sys.argv[1])
