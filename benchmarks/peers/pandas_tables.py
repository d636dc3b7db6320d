"""Writes a table, and prints the best time that pandas takes to read it; for edges, also that to make a graph of it.

Usage: pandas_tables.py CASE ROWS FILE ROUNDS
"""

import sys
import timeit

import numpy as np
import pandas as pd
import scipy.sparse


def table(case: str, rows: int) -> pd.DataFrame:
    draws, counts = np.random.default_rng(1), np.arange(rows)
    if case in ("numbers", "names"):
        ends = pd.DataFrame(draws.integers(rows // 10, size=(rows, 2)), columns=["source", "target"])
        return ends if case == "numbers" else "user" + ends.astype(str)
    rain = draws.gamma(2, 10, rows).round(2)
    if case == "steps":
        return pd.DataFrame({"step": counts, "rain": rain})
    if case == "times":
        return pd.DataFrame({"time": np.datetime64("2000-01-01T00:00") + counts, "rain": rain})
    towns = np.char.add("Town ", (counts % 1000).astype(str))
    return pd.DataFrame({"date": np.datetime64("2000-01-01") + counts // 1000, "town": towns, "rain": rain})


def graph(file: str) -> object:
    numbers, names = pd.factorize(pd.read_csv(file).to_numpy().ravel())
    ends = numbers[::2], numbers[1::2]
    one_way = scipy.sparse.csr_array((np.ones(len(numbers) // 2, bool), ends), (len(names),) * 2)
    return one_way + one_way.T


if __name__ == "__main__":
    case, rows, file, rounds = sys.argv[1:]
    table(case, int(rows)).to_csv(file, index=False)
    readers = [lambda: pd.read_csv(file), lambda: graph(file)][: 2 if case in ("numbers", "names") else 1]
    for read in readers if int(rounds) else []:
        print(min(timeit.repeat(read, number=1, repeat=int(rounds))))
