"""The result of `Pattern.identify`."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True, kw_only=True, repr=False)
class Identity:
    """What `Pattern.identify` found. The attributes are the keys of `ashlab identify --json`, or None where they do not
    apply.

    `kind` is `still-life`, `oscillator`, `spaceship`, `gun`, `puffer`, `growing`, `settles`, `dies` or `unknown`.
    `objects` and `emits` count apgcodes. `str()` gives a sentence, and `infobox` is the text for a LifeWiki article.
    """

    summary: str
    infobox: str
    kind: str
    rule: str
    grid: str
    seed: int | None
    name: str | None
    apgcode: str | None
    form: str | None
    period: int | None
    dx: int | None
    dy: int | None
    speed: str | None
    mod: int | None
    population: int
    min_population: int | None
    max_population: int | None
    width: int | None
    height: int | None
    heat: float | None
    volatility: float | None
    strict_volatility: float | None
    symmetry: str | None
    lifespan: int | None
    final_population: int | None
    objects: dict[str, int] | None
    emits: dict[str, int] | None
    order: int | None
    growth: str | None
    expansion_factor: int | None
    min_rule: str | None
    max_rule: str | None
    circuits: list[dict[str, Any]] | None
    repeat_time: int | None
    looked: int
    reason: str | None

    def __str__(self) -> str:
        return self.summary

    def __repr__(self) -> str:
        values = [(field.name, getattr(self, field.name)) for field in fields(self)[2:]]
        return f"Identity({', '.join(f'{name}={value!r}' for name, value in values if value is not None)})"
