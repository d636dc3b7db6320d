"""Conway's Game of Life and its variations.

>>> import ashlab
>>> ashlab.Pattern("r-pentomino")[1103].population
116

A `Pattern` is immutable, and a `Universe` runs one in place. `sweep`, `ensemble`, `compare`, `census`, `meanfield` and
`reproduce` are experiments. `fit`, `sensitivity` and `threshold` draw conclusions from a model. `search` finds
patterns. `Game`, `play`, `match` and `puzzles` are the two-player game.
"""

from . import _ashlab
from ._census import Census, Find, RuleRanking, census, census_of_rules
from ._errors import Error, FileError, InputError, LimitError, UnsupportedError
from ._fit import Fit, fit
from ._game import Advice, Game, Match, Move, Player, Position, match, play, train, tune
from ._identity import Identity
from ._many_runs import Comparison, Ensemble, compare, ensemble
from ._meanfield import FixedPoint, MeanField, meanfield
from ._options import Soup
from ._pattern import Pattern
from ._puzzles import Attempt, Puzzle, puzzles
from ._reactions import Collision, Collisions, collide, compose
from ._run_result import Run
from ._search import Search, search
from ._sensitivity import Sensitivity, sensitivity
from ._studies import Study, reproduce
from ._sweep import Sweep, sweep
from ._threshold import Threshold, threshold
from ._universe import Universe

__version__: str = _ashlab.VERSION

__all__ = [
    "Advice",
    "Attempt",
    "Census",
    "Collision",
    "Collisions",
    "Comparison",
    "Ensemble",
    "Error",
    "FileError",
    "Find",
    "Fit",
    "FixedPoint",
    "Game",
    "Identity",
    "InputError",
    "LimitError",
    "Match",
    "MeanField",
    "Move",
    "Pattern",
    "Player",
    "Position",
    "Puzzle",
    "RuleRanking",
    "Run",
    "Search",
    "Sensitivity",
    "Soup",
    "Study",
    "Sweep",
    "Threshold",
    "Universe",
    "UnsupportedError",
    "census",
    "census_of_rules",
    "collide",
    "compare",
    "compose",
    "ensemble",
    "fit",
    "match",
    "meanfield",
    "models",
    "patterns",
    "play",
    "puzzles",
    "reproduce",
    "search",
    "sensitivity",
    "sweep",
    "threshold",
    "train",
    "tune",
]


def models() -> dict[str, str]:
    """The name of each built-in model, with the text of its file. A changed text can be given as a `rule`."""
    return dict(_ashlab.models())


def patterns() -> dict[str, str]:
    """The name of each built-in pattern, with a sentence about it."""
    return dict(_ashlab.patterns())


# Pickles and tracebacks use the public names, which will not move.
for _name in set(__all__) - {"Move", "Player"}:
    globals()[_name].__module__ = __name__
