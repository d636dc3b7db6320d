"""The two-player game as a PettingZoo environment. It needs `pip install ashlab[pettingzoo]`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError:
    raise ImportError("this needs: pip install ashlab[pettingzoo]") from None

from ._errors import InputError
from ._game import Game, Terms

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

__all__ = ["env"]

_RENDER_MODES = ["ansi", "human", "rgb_array"]
_PLANES = 5
_COLOURS = np.array([[76, 125, 140], [255, 255, 255], [12, 14, 18]], np.uint8)
_CELL_PIXELS = 16


def env(mode: str = "duel", *, render_mode: str | None = None, **terms: Unpack[Terms]) -> Any:
    """An AEC environment for the agents `white` and `black`, with the settings of a `Game`.

    An agent puts its move together one cell at a time. Action `y * width + x` chooses a cell, and the last action plays
    the move, or passes. A move that has all its cells is played at once. `action_mask` says which actions are legal.

    `observation` has five planes: the agent's tokens, the other's, the cells chosen so far, whether the agent is white,
    and the share of the moves that is left. The winner gets 1 and the loser -1. In `coexist`, both get each move's
    points, over the number of cells. `env.unwrapped.game` is the game.
    """
    return OrderEnforcingWrapper(_Environment(mode, render_mode, terms))


class _Environment(AECEnv):  # type: ignore[misc]
    metadata = {  # noqa: RUF012 (PettingZoo's convention)
        "name": "ashlab_v0",
        "render_modes": _RENDER_MODES,
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(self, mode: str, render_mode: str | None, terms: Terms) -> None:
        super().__init__()
        if mode == "watch":
            raise InputError("in watch nobody moves, so there can be no environment")
        if render_mode not in (None, *_RENDER_MODES):
            raise InputError(f"there is no render mode {render_mode!r}, only ansi, human and rgb_array")
        self._mode, self._terms, self.render_mode = mode, terms, render_mode
        self._seeds = np.random.default_rng()
        self.game = Game(mode, **terms)
        self._chosen: list[tuple[int, int]] = []
        self._height, self._width = self.game.position.board.shape
        self._cells, self._moves = self._height * self._width, self.game.position.moves_left
        self.possible_agents = ["white", "black"]
        self.action_spaces = {agent: spaces.Discrete(self._cells + 1) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}

    def _observation_space(self) -> Any:
        planes = spaces.Box(0, 1, (self._height, self._width, _PLANES), np.float32)
        return spaces.Dict({"observation": planes, "action_mask": spaces.Box(0, 1, (self._cells + 1,), np.int8)})

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self.game, self._chosen = Game(self._mode, seed=int(self._seeds.integers(1 << 63)), **self._terms), []
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.game.position.mover

    def _mask(self) -> NDArray[np.int8]:
        position = self.game.position
        cells = np.frombuffer(position._core.choices(self._chosen), np.int8)
        # A birth with too few tokens to sacrifice ends as a pass.
        return np.append(cells, np.int8(position.is_legal(self._chosen) or not cells.any()))

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        position, own = self.game.position, 1 + self.possible_agents.index(agent)
        board, planes = position.board, np.zeros((self._height, self._width, _PLANES), np.float32)
        planes[..., 0], planes[..., 1] = board == own, board == 3 - own
        planes[..., 3], planes[..., 4] = agent == "white", position.moves_left / self._moves
        for x, y in self._chosen:
            planes[y, x, 2] = 1
        is_to_move = agent == position.mover and not self.game.outcome
        return {"observation": planes, "action_mask": self._mask() * np.int8(is_to_move)}

    def step(self, action: int | None) -> None:
        agent, before = self.agent_selection, self.game.position
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        if action is None or not 0 <= action <= self._cells or not self._mask()[action]:
            raise InputError(f"the action {action} is not legal here; see action_mask")
        if action < self._cells:
            self._chosen.append((int(action) % self._width, int(action) // self._width))
        if action == self._cells or len(self._chosen) == before.allowance:
            self.game.play(self._chosen if before.is_legal(self._chosen) else ())
            self._chosen = []
        points = (self.game.position.score - before.score) / self._cells if self._mode == "coexist" else 0.0
        winner = self.game.winner
        self.rewards = {own: points if winner is None else 1.0 if own == winner else -1.0 for own in self.agents}
        self.terminations = dict.fromkeys(self.agents, self.game.outcome is not None)
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self.agent_selection = self.game.position.mover
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        position = self.game.position
        if self.render_mode == "rgb_array":
            return _COLOURS[position.board].repeat(_CELL_PIXELS, 0).repeat(_CELL_PIXELS, 1)
        if self.render_mode == "human":
            print(position)
        return str(position) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """It holds nothing that needs closing."""
