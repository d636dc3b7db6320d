"""The two-player game."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

import numpy as np

from . import _ashlab, _convert, _executor, _pictures
from ._convert import Count, Path
from ._errors import InputError
from ._options import Start, run_settings
from ._pattern import Pattern
from ._progress import Listener, Progress

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import NDArray
    from typing_extensions import Unpack

Cells: TypeAlias = Iterable[Sequence[int]]
Move: TypeAlias = str | Cells
Player: TypeAlias = str | Callable[["Position"], Move]

TEXT_SETTINGS = ("grid", "budget", "generations", "turns", "handicap")


class Terms(TypedDict, total=False):
    """The settings of a game. See `Game`."""

    grid: str
    budget: int
    generations: int
    turns: int
    handicap: str
    start: Start
    tokens: int
    quick: bool


def _game_settings(mode: str, terms: Terms) -> dict[str, Any]:
    if unknown := sorted(terms.keys() - Terms.__annotations__.keys()):
        raise TypeError(f"a game has no setting {unknown[0]!r}")
    start, tokens = terms.get("start"), terms.get("tokens")
    settings = {name: _convert.text(value) for name, value in terms.items() if name in TEXT_SETTINGS}
    board: Any = start
    if start is not None and not (isinstance(start, str) and start.isalpha()):
        pattern = start if isinstance(start, Pattern) else Pattern(start, rule="p2life")
        board = pattern._core
        settings = ({"grid": pattern.grid} if board.shape() else {}) | settings
    return {
        "mode": mode,
        "quick": bool(terms.get("quick")),
        "terms": list(settings.items()),
        "start": board,
        "tokens": None if tokens is None else _convert.count(tokens, "tokens", bits=32),
    }


def _cells(cells: Cells) -> list[list[int]]:
    try:
        pairs = [(x, y) for x, y in cells]
    except (TypeError, ValueError):
        raise InputError(f"a move is a text, or a list of (x, y) pairs, not {cells!r:.60}") from None
    return [[_convert.count(along, "a coordinate", bits=32) for along in pair] for pair in pairs]


@dataclass(frozen=True, kw_only=True)
class Advice:
    """What the coach says of a move. It prints as its `text`.

    `grade` is `excellent`, `good`, `modest`, `useless` or `harmful`. `effect` is that of the move, `reply` that of the
    opponent's best reply, and `better` that of a better move. Each has the `move`, and how the `board` differs from
    that after a pass, some `generations` on: the change in `tokens`, and the cells that are `gains` and `losses`.
    """

    grade: str
    text: str
    effect: dict[str, Any]
    reply: dict[str, Any] | None
    better: dict[str, Any] | None

    def __str__(self) -> str:
        return self.text


class Position:
    """An immutable position: everything that a player sees, which excludes the seed.

    A move is a list of the `(x, y)` cells to change, which is empty for a pass; or a text such as `"place 3,4 remove
    5,6"`.
    """

    __slots__ = ("_core",)

    def __init__(self, core: _ashlab.Position) -> None:
        self._core = core

    @property
    def board(self) -> NDArray[np.uint8]:
        """Rows by columns, so `board[y, x]`: 0 is empty, 1 is white and 2 is black. In a preview, 3 is a coin."""
        return np.frombuffer(self._core.board(), np.uint8).reshape(self._core.size()[::-1])

    @property
    def mode(self) -> str:
        """`duel`, `coexist`, `golad` or `watch`."""
        return self._core.mode()

    @property
    def mover(self) -> str:
        """`white` or `black`."""
        return self._core.mover()

    @property
    def turn(self) -> int:
        """The turn of the next move, from 1."""
        return self._core.turn()

    @property
    def moves_left(self) -> int:
        """The moves of both sides until the turn limit."""
        return self._core.moves_left()

    @property
    def allowance(self) -> int:
        """The most cells that the next move may change."""
        return self._core.allowance()

    @property
    def populations(self) -> dict[str, int]:
        """The tokens of `white` and of `black`."""
        return dict(zip(("white", "black"), self._core.populations(), strict=True))

    @property
    def score(self) -> int:
        """The shared score of `coexist` so far."""
        return self._core.score()

    def _text(self, move: Move) -> str:
        return move if isinstance(move, str) else self._core.text(_cells(move))

    def choices(self, chosen: Cells = ()) -> list[tuple[int, int]]:
        """The cells that a move may change beside those `chosen`."""
        width, _ = self._core.size()
        return [(place % width, place // width) for place, may in enumerate(self._core.choices(_cells(chosen))) if may]

    def is_legal(self, move: Move) -> bool:
        """Whether a move may be played."""
        try:
            self.preview(move)
        except InputError:
            return False
        return True

    def preview(self, move: Move = ()) -> Position:
        """The board that a move leads to, up to the first coin toss. The mover and the turn are unchanged."""
        return Position(self._core.preview(self._text(move)))

    def hint(self, bot: str = "hard", *, seed: Count | None = None) -> str:
        """The move of a built-in bot, such as `level:5`, `easy`, `hard`, `expert`, `hard:25ms` or `expert:1e6`."""
        return self._core.hint(bot, run_settings(seed)["seed"])

    def advice(self, move: Move) -> Advice:
        """What the coach says of a move in this position."""
        return _convert.from_json(Advice, self._core.advice(self._text(move)))

    def __eq__(self, other: object) -> bool:
        return self._core == other._core if isinstance(other, Position) else NotImplemented

    def __hash__(self) -> int:
        return hash((str(self), self.moves_left))

    def __deepcopy__(self, memo: object) -> Position:
        return self

    def __str__(self) -> str:
        return str(self._core)

    def __repr__(self) -> str:
        return f"<Position in turn {self.turn} of {self.mode}, {self.mover} to move: {self.populations}>"

    def _repr_png_(self) -> bytes:
        return Pattern._of(self._core.pattern(), 0)._repr_png_()


def _player_spec(player: Player) -> tuple[str, Callable[[_ashlab.Position], str] | None]:
    if isinstance(player, str):
        return player, None
    if not callable(player):
        raise TypeError(f"a player is a bot's name, or a function of a position, not {type(player).__name__}")

    name = f"python:{getattr(player, '__name__', type(player).__name__)}"

    def choose(core: _ashlab.Position) -> str:
        position = Position(core)
        move = player(position)
        try:
            core.preview(text := position._text(move))
        except InputError as error:
            raise InputError(f"{name}, as {position.mover} in turn {position.turn}: {error}") from None
        return text

    return name, choose


class Game:
    """A game of `duel`, `coexist`, `golad` or `watch`, finished or not. A notebook shows it as an animation.

    The settings are those of `ashlab play`: `grid`, `budget`, `generations`, `turns`, `handicap`, `tokens` and `quick`.
    `start` is `mirrored`, `scattered`, `mixed` or `placed`; or a pattern or an array with white as 1 and black as 2.
    """

    __slots__ = ("_core",)

    def __init__(self, mode: str = "duel", *, seed: Count | None = None, **terms: Unpack[Terms]) -> None:
        self._core = _ashlab.Game(_game_settings(mode, terms), run_settings(seed)["seed"])

    @staticmethod
    def load(path: Path) -> Game:
        """Replays a record."""
        game = object.__new__(Game)
        game._core = _ashlab.Game.load(path)
        return game

    @property
    def seed(self) -> int:
        """The seed of the start and the coin tosses."""
        return self._core.seed()

    @property
    def position(self) -> Position:
        """The position now."""
        return Position(self._core.position())

    @property
    def moves(self) -> list[str]:
        """The moves so far."""
        return self._core.moves()

    @property
    def outcome(self) -> str | None:
        """The result as text, or None if the game is not over."""
        return (self._core.outcome() or (None, None))[0]

    @property
    def winner(self) -> str | None:
        """`white` or `black`, if one has won."""
        return (self._core.outcome() or (None, None))[1]

    def play(self, move: Move) -> None:
        """Makes a move, and runs the generations that follow. An illegal one raises an error, and changes nothing."""
        self._core.play("pass" if self.outcome else self.position._text(move))

    def advice(self, number: Count | None = None) -> Advice:
        """What the coach says of the move with this number, from 1, or of the last move."""
        number = len(self.moves) if number is None else _convert.count(number, "number", bits=32)
        return _convert.from_json(Advice, self._core.advice(number))

    def resign(self, side: str) -> None:
        """Resigns for `white` or `black`."""
        self._core.resign(side)

    def undo(self, moves: int = 1) -> None:
        """Takes back some moves. A resignation counts as one."""
        made = len(self.moves) + self._core.is_given_up()
        if (number := _convert.count(moves, "moves")) > made:
            raise InputError(f"only {made} moves have been made")
        if number > 0:
            self._core.undo_to(made - number)

    def finish(self, white: Player, black: Player) -> None:
        """Lets two players make all the moves that are left.

        A player is a bot's name, `"cmd:COMMAND"`, or a function that takes a `Position` and gives a move.
        """
        self._core.finish(_player_spec(white), _player_spec(black))

    def save(self, path: Path, *, theme: str | None = None, fps: float | None = None) -> None:
        """Writes its record, which `ashlab replay` reads; or an animation, if the name ends in `.gif` or `.html`."""
        is_animation = os.fspath(path).lower().endswith((".gif", ".html"))
        if not is_animation and (theme, fps) != (None, None):
            raise InputError("`theme` and `fps` need a name that ends in .gif or .html")
        self._core.save(path, _pictures.options({"theme": theme, "fps": fps}) if is_animation else None)

    def _repr_html_(self) -> str:
        return _pictures.animation(_pictures.file_content("game.gif", self.save), repr(self))

    def __repr__(self) -> str:
        return f"<Game of {self.position.mode} after {len(self.moves)} moves: {self.outcome or 'unfinished'}>"

    def __getstate__(self) -> str:
        return self._core.record()

    def __setstate__(self, record: str) -> None:
        self._core = _ashlab.Game.parse(record)


@dataclass(frozen=True, kw_only=True)
class Match:
    """The result of `match`, with the keys of `ashlab match --json`. `score` and `elo` are the first player's."""

    players: list[str]
    seed: int
    games: int
    distinct_games: int
    wins: list[int]
    draws: int
    first_player_wins: int
    score: float
    score_limits: list[float]
    elo: float | None
    elo_limits: list[float | None]
    mean_turns: float
    mean_shared_score: float | None


def play(
    white: Player, black: Player, mode: str = "duel", *, seed: Count | None = None, **terms: Unpack[Terms]
) -> Game:
    """A whole `Game` between two players. See `Game.finish`."""
    game = Game(mode, seed=seed, **terms)
    game.finish(white, black)
    return game


def match(
    first: Player,
    second: Player,
    mode: str = "duel",
    *,
    games: Count = 100,
    seed: Count | None = None,
    threads: int | None = None,
    progress: Listener = None,
    **terms: Unpack[Terms],
) -> Match:
    """Rates two players over many games. Each start is played twice, with the colours swapped.

    If a player is a function, games are played one at a time, unless `threads` says otherwise.
    """
    number, has_function = _convert.count(games, "games"), callable(first) or callable(second)
    settings = run_settings(seed, 1 if threads is None and has_function else threads)
    players = _player_spec(first), _player_spec(second)
    with Progress(progress, "game", number) as shown:
        found = _ashlab.contest(*players, _game_settings(mode, terms), number, settings, shown)
    return _convert.from_json(Match, found)


def tune(
    mode: str = "duel",
    *,
    games: Count = 5000,
    nodes: Count = 20_000,
    checkpoint: Path | None = None,
    executor: Executor | None = None,
    seed: Count | None = None,
    threads: int | None = None,
    progress: Listener = None,
    **terms: Unpack[Terms],
) -> dict[str, Any]:
    """Finds the weights of the bots' evaluation by self-play, and returns what `ashlab tune --json` prints."""
    number, settings = _convert.count(games, "games"), run_settings(seed, threads)
    with (
        Progress(progress, "game", number) as shown,
        _executor.campaign(number, checkpoint, seed is None, executor) as campaign,
    ):
        found = _ashlab.tune(_game_settings(mode, terms), _convert.count(nodes, "nodes"), settings, campaign, shown)
    return dict(json.loads(found))


def train(
    path: Path,
    *,
    games: Count | None = None,
    seed: Count | None = None,
    threads: int | None = None,
    progress: Listener = None,
) -> str:
    """Does what `ashlab train` does, and returns the name of the player that uses the new `.network` file."""
    number = None if games is None else _convert.count(games, "games")
    with Progress(progress, "round", _ashlab.training_rounds()) as shown:
        _ashlab.train(path, number, run_settings(seed, threads), shown)
    return f"expert@{os.fspath(path)}"
