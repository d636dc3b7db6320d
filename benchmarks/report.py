"""Markdown tables, and the targets that the figures are held to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    what: str
    measured: float
    bound: float
    at_most: bool = False

    @property
    def met(self) -> bool:
        return self.measured <= self.bound if self.at_most else self.measured >= self.bound


def figure(value: float) -> str:
    """Three significant figures, and never an exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in [header, ["---", *["--:"] * (len(header) - 1)], *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def print_targets(targets: list[Target]) -> None:
    def row(target: Target) -> list[str]:
        bound = f"{'at most' if target.at_most else 'at least'} {target.bound:g}"
        return [target.what, figure(target.measured), bound, "yes" if target.met else "**no**"]

    print_table(["Measure", "Result", "Target", "Met"], map(row, targets))
