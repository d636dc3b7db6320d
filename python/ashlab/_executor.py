"""The futures of jobs that an executor runs. The library decides what goes into each, and when."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from . import _ashlab
from ._errors import Error

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

GLANCE_SECONDS = 0.1

_abandoned: set[bytes] = set()
"""The campaigns of this process that ended with jobs still running, perhaps on its own threads."""


def _is_cancelled_in_dask() -> bool:
    """Dask marks a running task as cancelled, but cannot stop its thread."""
    try:
        here = sys.modules["distributed.worker"].thread_state
        return bool(here.execution_state["worker"].state.tasks[here.key].state == "cancelled")
    except (AttributeError, KeyError):
        return False


def _worker(pool_size: int) -> tuple[int, int | None]:
    """How many jobs share this worker's memory, and its limit if it has one."""
    try:
        worker = sys.modules["distributed.worker"].thread_state.execution_state["worker"]
    except (AttributeError, KeyError):
        return pool_size, None
    return worker.state.nthreads, worker.memory_manager.memory_limit or None


def ashlab_jobs(parcel: bytes, campaign: bytes, pool_size: int) -> bytes:
    """What a worker runs. Dask's dashboard shows this name."""

    def check(_: int) -> None:
        if campaign in _abandoned or _is_cancelled_in_dask():
            raise Error("nobody waits for these jobs any more")

    return _ashlab.answer(parcel, *_worker(pool_size), check)


class Office:
    """After a failure it sends no more, and raises that once the earlier jobs are back."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self._name = executor, os.urandom(16)
        # The pools of the standard library are on one machine, and have no public name for their size.
        self._pool_size: int = getattr(executor, "_max_workers", 1)
        self._away: dict[Future[bytes], int] = {}
        self._failures: dict[int, Exception] = {}

    def send(self, ticket: int, parcel: bytes) -> None:
        try:
            if not self._failures:
                self._away[self._executor.submit(ashlab_jobs, parcel, self._name, self._pool_size)] = ticket
        except Exception as error:
            self._failures[ticket] = error

    def collect(self) -> list[tuple[int, bytes]]:
        from concurrent.futures import FIRST_COMPLETED, wait

        if self._failures and all(ticket > min(self._failures) for ticket in self._away.values()):
            raise self._failures[min(self._failures)]
        wait(self._away, GLANCE_SECONDS, FIRST_COMPLETED)
        answers = []
        # `wait` overlooks one that was cancelled before it ran.
        for future in [future for future in self._away if future.done()]:
            ticket = self._away.pop(future)
            try:
                answers.append((ticket, future.result()))
            except Exception as error:
                self._failures[ticket] = error
        return answers

    def close(self) -> None:
        if not all([future.cancel() for future in self._away]):
            _abandoned.add(self._name)


@contextmanager
def campaign(count: int, file: Any, keeps_seed: bool, executor: Executor | None) -> Iterator[dict[str, Any]]:
    """However the work ends, none of its jobs is left waiting in the executor."""
    if hasattr(executor, "get_executor"):
        raise TypeError("give a Dask client as executor=client.get_executor()")
    if isinstance(executor, type) or not (executor is None or hasattr(executor, "submit")):
        raise TypeError(f"an executor is an instance such as ProcessPoolExecutor(), not {executor!r}")
    office = None if executor is None else Office(executor)
    try:
        yield {"count": count, "file": file, "keeps_seed": keeps_seed, "office": office}
    finally:
        if office:
            office.close()
