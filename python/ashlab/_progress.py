"""The progress of a long call."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

Listener: TypeAlias = bool | Callable[[int, int], object] | None

BAR_DELAY_SECONDS = 1.0


class Progress:
    """Calls the listener if it is a function. Otherwise it draws a bar once the call has taken a second."""

    def __init__(self, listener: Listener, unit: str, total: int = 0, first: int = 0) -> None:
        self._listener, self._unit, self._total, self._first = listener, unit, total, first
        self._started = time.monotonic()
        self._bar: Any = None

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def of(self, total: int) -> Progress:
        self._total = total
        return self

    def __call__(self, reached: int) -> None:
        done = max(0, reached - self._first)
        if callable(self._listener):
            self._listener(done, self._total)
        elif self._bar is not None:
            self._bar.update(self._scaled(done) - self._bar.n)
        elif done < self._total and time.monotonic() - self._started > BAR_DELAY_SECONDS and self._is_wanted():
            from tqdm import tqdm

            total = self._scaled(self._total)
            self._bar = tqdm(
                total=total, initial=self._scaled(done), unit=self._unit, unit_scale=total >= 1e5, leave=False
            )

    def _scaled(self, number: int) -> int:
        """Scales huge counts down, since tqdm counts in floats."""
        return number >> max(0, self._total.bit_length() - 900)

    def _is_wanted(self) -> bool:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        return is_watched if self._listener is None else bool(self._listener)
