"""Writes a table, and prints the best time that pandas takes to read it. Usage: frames.py CASE ROWS FILE ROUNDS"""

import sys
import timeit

import numpy as np
import pandas as pd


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


if __name__ == "__main__":
    case, rows, file, rounds = sys.argv[1:]
    table(case, int(rows)).to_csv(file, index=False)
    print(min(timeit.repeat(lambda: pd.read_csv(file), number=1, repeat=int(rounds))))
