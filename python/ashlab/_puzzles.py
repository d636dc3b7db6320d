"""The puzzles of the two-player game."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import _ashlab, _convert
from ._game import Move, Position


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What follows from white's moves in a puzzle, when black and the coins do their worst.

    `progress` is `open`, `solved` or `failed`. `positions` has the start and each generation after it, and `moves` has
    the move in each of those but the last.
    """

    progress: str
    message: str
    moves: list[str]
    positions: list[Position] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    """A `position` in which white is to move, and a `task`. Only the puzzles of the course have a `lesson`."""

    number: int
    title: str
    kind: str
    grade: int
    task: str
    lesson: str | None = field(repr=False)
    position: Position = field(repr=False)

    def _texts(self, moves: tuple[Move, ...]) -> list[str]:
        texts: list[str] = []
        for move in moves:
            attempt = self._attempt(texts)
            if attempt.progress == "failed":
                break
            texts.append(attempt.positions[-1]._text(move))
        return texts

    def _attempt(self, texts: list[str]) -> Attempt:
        found, positions = _ashlab.puzzle_attempt(self.number, texts)
        return _convert.from_json(Attempt, found, positions=[Position(core) for core in positions])

    def attempt(self, *moves: Move) -> Attempt:
        """Plays white's moves. Any that succeed are accepted."""
        return self._attempt(self._texts(moves))

    def answers(self, *earlier: Move) -> list[str]:
        """Every next move that succeeds, after white's `earlier` moves."""
        return _ashlab.puzzle_answers(self.number, self._texts(earlier))


def puzzles() -> dict[int, Puzzle]:
    """The puzzles by their numbers: those of the course, and then the others from the easiest to the hardest."""
    found = (_convert.from_json(Puzzle, text, position=Position(core)) for text, core in _ashlab.puzzles())
    return {puzzle.number: puzzle for puzzle in found}
