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
    """A notable soup: its number, Catagolue id and cells, and its lifespan or a rare object with its census count."""

    soup: int
    id: str | None
    pattern: Pattern
    lifespan: int | None
    apgcode: str | None
    count: int | None


@dataclass(frozen=True, kw_only=True)
class Census:
    """What `census` found. `objects` counts each apgcode, from the commonest, and `names` has those that have one.

    `longest`, `rarest` and `first_unsettled` are its finds. The `unsettled` soups add no objects. `samples` has
    the numbers of the first ten soups with each object.
    """

    rule: str
    seed: int
    soups: int
    total: int
    unsettled: int
    objects: dict[str, int] = field(repr=False)
    samples: dict[str, list[int]] = field(repr=False)
    names: dict[str, str] = field(repr=False)
    longest: list[Find] = field(repr=False)
    rarest: list[Find] = field(repr=False)
    first_unsettled: list[Find] = field(repr=False)
    _core: _ashlab.Findings = field(repr=False, compare=False)

    def save(self, path: Path) -> None:
        """Writes a page with pictures as `.html`, or all counts as `.csv`."""
        self._core.write(path)


def _soups(size: int | Sequence[int], density: float, symmetry: str, budget: Count | None) -> dict[str, Any]:
    limit = None if budget is None else _convert.count(budget, "budget")
    shape = {"size": tuple(_convert.sides(size)), "density": density, "symmetry": symmetry, "budget": limit}
    return shape | {"catagolue": None, "merge_colours": False, "mixed": False}


def census(
    soups: Count = 10_000,
    *,
    rule: Path | None = None,
    size: int | Sequence[int] = 16,
    density: float = 0.5,
    symmetry: str = "C1",
    catagolue: str | None = None,
    merge_colours: bool = False,
    mixed: bool = False,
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
    `sweep`. `catagolue` is a root, whose soups are those of apgsearch.
    """
    number = _convert.count(soups, "soups")
    asked = _soups(size, density, symmetry, budget) | {
        "catagolue": catagolue,
        "merge_colours": merge_colours,
        "mixed": mixed,
    }
    setup, settings = Setup(None, {"rule": rule, "rules": rules}), run_settings(seed, threads, memory)
    with (
        Progress(progress, "soup", number) as shown,
        _executor.campaign(number, checkpoint, seed is None, executor) as work,
    ):
        core = _ashlab.census(setup.spec, settings, work, asked, shown)
    found = json.loads(core.json)

    def find(entry: dict[str, Any]) -> Find:
        return _convert.from_json(
            Find, entry, pattern=Pattern(entry["rle"], rule=rule, rules=rules, seed=found["seed"])
        )

    finds = {sort: list(map(find, found[sort])) for sort in ("longest", "rarest", "first_unsettled")}
    return _convert.from_json(Census, found | finds, _core=core)


@dataclass(frozen=True, kw_only=True)
class RuleRanking:
    """What `census_of_rules` found. `rules` has a dictionary for each, the best first, as `pandas.DataFrame` takes."""

    seed: int
    soups: int
    rules: list[dict[str, Any]] = field(repr=False)
    _core: _ashlab.Findings = field(repr=False, compare=False)

    def save(self, path: Path) -> None:
        """Writes a page of the best rules as `.html`, or all as `.csv`."""
        self._core.write(path)


def census_of_rules(
    rules: str | Iterable[str],
    soups: Count = 1000,
    *,
    sample: int = 100,
    size: int | Sequence[int] = 16,
    density: float = 0.5,
    symmetry: str = "C1",
    budget: Count | None = None,
    seed: Count | None = None,
    threads: int | None = None,
    progress: Listener = None,
) -> RuleRanking:
    """Ranks rules by their spaceships and rare objects. A range, such as `B3/S23..B368/S238`, gives up to `sample`."""
    texts = [rules] if isinstance(rules, str) else list(rules)
    number, most = _convert.count(soups, "soups"), _convert.count(sample, "sample")
    with Progress(progress, "rule") as shown:
        core = _ashlab.census_of_rules(
            texts, number, most, run_settings(seed, threads), _soups(size, density, symmetry, budget), shown
        )
    return _convert.from_json(RuleRanking, core.json, _core=core)
