"""Prints the seconds that NumPy takes to run a full 100x100 board of p2life until it settles."""

import sys
import time
from typing import Any

import numpy as np

Array = Any

RANDOM = np.random.default_rng(1)
SIDE, CAP = 100, 30_000
WHITE, BLACK, TIE = 1, 16, 255


def next_state(own: int, white: int, black: int) -> int:
    if own == 0:
        return TIE if white == black == 3 else WHITE if white == 3 else BLACK if black == 3 else 0
    same, other = (white, black) if own == WHITE else (black, white)
    return own if same - other in (2, 3) or (same - other == 1 and same >= 2) else 0


TABLE = np.array([next_state(own, both % 16, both // 16) for own in range(17) for both in range(256)], np.uint8)
"""Each half of a byte counts one colour, so one sum and one lookup make a generation."""


def step(board: Array) -> bool:
    """Returns whether a coin was tossed."""
    rows = board[:-2] + board[1:-1] + board[2:]
    own = board[1:-1, 1:-1]
    cells = TABLE.take((own.astype(np.uint16) << 8) + (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:] - own))
    tossed = bool(cells.max() == TIE)
    if tossed:
        ties = cells == TIE
        cells[ties] = RANDOM.choice([WHITE, BLACK], ties.sum())
    own[:] = cells
    return tossed


def settle() -> None:
    board = np.pad(RANDOM.choice([WHITE, BLACK], (SIDE, SIDE)).astype(np.uint8), 1)
    seen: set[int] = set()
    for _ in range(CAP):
        if step(board):
            seen.clear()
        if (digest := hash(board.tobytes())) in seen:
            return
        seen.add(digest)


if __name__ == "__main__":
    runs, started = int(sys.argv[1]), time.perf_counter()
    for _ in range(runs):
        settle()
    print((time.perf_counter() - started) / runs)
