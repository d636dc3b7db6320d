"""Prints the seconds that python-lifelib takes for a soup of a census, and the objects that it finds in one."""

import sys
import time
from collections import Counter

import lifelib

STRIDE, PERIOD, MAX_STRIDES = 512, 120, 100


def main(soups: int) -> None:
    tree = lifelib.load_rules("b3s23").lifetree(n_layers=1)
    near = tree.pattern("5o$5o$5o$5o$5o!").centre()
    codes: dict[int, str] = {}
    counts: Counter[str] = Counter()
    started = time.perf_counter()
    for number in range(soups):
        ash = tree.hashsoup("b3s23", "C1", f"soup{number}")
        for _ in range(MAX_STRIDES):
            ash = ash[STRIDE]
            if ash.population == ash[PERIOD].population == ash[2 * PERIOD].population:
                break
        for cluster in ash.components(halo=near):
            digest = cluster.digest()
            if digest not in codes:
                codes[digest] = cluster.oscar(maxexp=8, verbose=False, return_apgcode=True).get("apgcode", "")
            counts[codes[digest]] += 1
    print((time.perf_counter() - started) / soups, counts.total() / soups)


if __name__ == "__main__":
    main(int(sys.argv[1]))
