import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import ashlab
from ashlab.pettingzoo import env


def greedy(position):
    moves = ([cell] for cell in position.choices()[::7])
    return max(moves, key=lambda move: position.preview(move).populations[position.mover])


def test_moves_are_checked_undone_and_saved(command):
    game = ashlab.Game(seed=1)
    start = game.position
    y, x = np.argwhere(start.board == 2)[0]
    with pytest.raises(ashlab.InputError, match="only your own"):
        game.play([(x, y)])
    assert game.position == start and not start.is_legal([(x, y)]) and (x, y) not in start.choices()
    game.play(start.hint("medium"))
    game.undo()
    assert game.position == start
    game.finish(lambda position: greedy(game.position), "easy")
    game.save("my.game")
    replayed = command("replay my.game")
    assert (replayed["winner"], replayed["players"]) == (game.winner, ["python:<lambda>", "easy"])
    assert ashlab.Game.load("my.game").position == pickle.loads(pickle.dumps(game)).position == game.position


def test_a_match_is_that_of_the_command_line(command):
    expected = command("match easy random --games 6 --seed 1")["mean_turns"]
    assert ashlab.match("easy", "random", games=6, seed=1).mean_turns == expected
    assert ashlab.match(lambda position: position.hint("medium", seed=1), "random", games=4, seed=1).wins == [4, 0]


@pytest.mark.parametrize("contest", [ashlab.play, ashlab.match])
def test_a_function_s_faults_are_raised(contest):
    with pytest.raises(ZeroDivisionError):
        contest(lambda position: 1 / 0, "easy")
    with pytest.raises(ashlab.InputError, match="not on the board"):
        contest("easy", lambda position: [(40, 0)])
    with pytest.raises(ashlab.InputError, match="not None"):
        contest("easy", lambda position: None)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{}, {"mode": "golad"}, {"mode": "coexist"}, {"start": "placed", "quick": True}])
def test_pettingzoo_s_own_tests_pass(options):
    api_test(env(**options), num_cycles=300)
    seed_test(lambda: env(**options), num_cycles=30)


def test_the_winner_is_rewarded():
    environment, last = env(turns=3), {}
    environment.reset(seed=1)
    for agent in environment.agent_iter():
        observation, last[agent], is_over, _, _ = environment.last()
        environment.step(None if is_over else int(observation["action_mask"].argmax()))
    assert last[environment.unwrapped.game.winner] == 1 and sum(last.values()) == 0


def test_either_side_can_resign():
    game = ashlab.Game(seed=1)
    game.resign("black")
    assert "white wins" in game.outcome


def test_undo_takes_back_only_the_resignation():
    game = ashlab.Game(seed=1)
    game.play("pass")
    game.resign("black")
    game.undo()
    assert (game.outcome, len(game.moves)) == (None, 1)


def test_the_coach_agrees_with_the_command_line(command):
    game = ashlab.play("level:2", "level:3", seed=1, turns=2)
    game.save("my.game")
    assert vars(game.advice(2)) == command("replay my.game --coach 2")["coach"]
    game.undo(4)
    advice = game.position.advice([])
    assert str(advice).startswith("Passing misses a chance")
    assert game.position.advice(advice.better["move"]).grade == "excellent"
    with pytest.raises(ashlab.InputError, match="no move 9"):
        game.advice(9)


def test_a_puzzle_takes_texts_and_cells():
    puzzle = ashlab.puzzles()[10]
    first = puzzle.answers()[0]
    cell = [tuple(map(int, first.split()[1].split(",")))]
    assert puzzle.attempt(cell).progress == "open" and puzzle.attempt([], []).progress == "failed"
    solved = puzzle.attempt(cell, puzzle.answers(first)[0])
    assert solved.progress == "solved" and solved.positions[-1].populations["black"] == 0
    assert solved.positions[0] == puzzle.position


def test_a_trained_network_plays():
    player = ashlab.train("my.network", games=200, seed=1)
    assert ashlab.match(player.replace("@", ":1000@"), "random", games=2, seed=1).wins == [2, 0]
