"""`census`: counts the objects that random soups turn into."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _ashlab, _convert, _executor
from ._convert import Count, Path
from ._options import Setup, run_settings
from ._pattern import Pattern
from ._progress import Listener, Progress

if TYPE_CHECKING:
    from concurrent.futures import Executor


@dataclass(frozen=True, kw_only=True)
class Find:
    """A notable soup: its number, its cells, and either its lifespan or a rare object with its census count."""

    soup: int
    pattern: Pattern
    lifespan: int | None
    apgcode: str | None
    count: int | None


@dataclass(frozen=True, kw_only=True)
class Census:
    """What `census` found. `objects` counts each apgcode, from the commonest, and `names` has those that have one.

    `longest`, `rarest` and `first_unsettled` are its finds. The `unsettled` soups add no objects.
    """

    rule: str
    seed: int
    soups: int
    total: int
    unsettled: int
    objects: dict[str, int] = field(repr=False)
    names: dict[str, str] = field(repr=False)
    longest: list[Find] = field(repr=False)
    rarest: list[Find] = field(repr=False)
    first_unsettled: list[Find] = field(repr=False)
    _core: _ashlab.Findings = field(repr=False, compare=False)

    def save(self, path: Path) -> None:
        """Writes a page with pictures as `.html`, or all counts as `.csv`."""
        self._core.write(path)


def census(
    soups: Count = 10_000,
    *,
    rule: Path | None = None,
    size: int | Sequence[int] = 16,
    density: float = 0.5,
    symmetry: str = "C1",
    budget: Count | None = None,
    checkpoint: Path | None = None,
    executor: Executor | None = None,
    rules: Path | Iterable[Path] | None = None,
    seed: Count | None = None,
    threads: int | None = None,
    memory: Count | None = None,
    progress: Listener = None,
) -> Census:
    """Counts the objects that random soups leave on the plane, as `ashlab census` does.

    With a `checkpoint`, the same call resumes, also with more soups. An `executor` gives the same counts, as in
    `sweep`.
    """
    number, (width, height) = _convert.count(soups, "soups"), _convert.sides(size)
    limit = None if budget is None else _convert.count(budget, "budget")
    setup, settings = Setup(None, {"rule": rule, "rules": rules}), run_settings(seed, threads, memory)
    with (
        Progress(progress, "soup", number) as shown,
        _executor.campaign(number, checkpoint, seed is None, executor) as work,
    ):
        core = _ashlab.census(setup.spec, settings, work, (width, height, density, symmetry), limit, shown)
    found = json.loads(core.json)

    def find(entry: dict[str, Any]) -> Find:
        return _convert.from_json(
            Find, entry, pattern=Pattern(entry["rle"], rule=rule, rules=rules, seed=found["seed"])
        )

    finds = {sort: list(map(find, found[sort])) for sort in ("longest", "rarest", "first_unsettled")}
    return _convert.from_json(Census, found | finds, _core=core)
