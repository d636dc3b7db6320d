import multiprocessing
import pickle
import signal
import threading
import time

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import ashlab
from ashlab import Soup, Universe

CELLS = np.random.default_rng(1).random((24, 70)) < 0.4


def life(cells):
    around = sum(np.roll(cells.astype(int), (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)) - cells
    return (around == 3) | (cells & (around == 2))


@pytest.mark.parametrize(
    "given",
    [
        CELLS,
        *(CELLS.astype(kind) for kind in ["u1", "i1", ">i4", "u8", "f2", "f8", object]),
        np.asfortranarray(CELLS),
        CELLS[::-1].copy()[::-1],
        CELLS.repeat(2, 1)[:, ::2],
        CELLS.tolist(),
        pd.DataFrame(CELLS),
        scipy.sparse.csr_array(CELLS),
    ],
)
def test_any_array_runs_as_in_numpy(given):
    universe = Universe(given, rule="B3/S23", grid="torus:70x24", seed=1)
    universe.step(2)
    assert universe.to_numpy().dtype == np.uint8 and np.array_equal(universe.to_numpy(), life(life(CELLS)))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([[0, 0.5]], r"0.5 at \(0, 1\)"),
        ([[256]], "has 256"),
        ([[-1]], "has -1"),
        ([[np.nan]], "has nan"),
        (np.ma.masked_equal([[1, 0]], 1), "has nan"),
        ([[2]], "state 2 is out of range"),
        ([[1], [1, 1]], "not an array"),
        ([[1j]], "real numbers"),
        ([["1"]], "real numbers"),
        ([1, 1], r"shape \[2\]"),
        ({(0, 0.5)}, "whole numbers"),
        (CELLS.T, "rows by columns"),
    ],
)
def test_no_array_is_misread(given, words):
    with pytest.raises(ashlab.InputError, match=words):
        Universe(given, grid="torus:70x24")


def test_more_dimensions_keep_their_axes():
    cells = np.random.default_rng(2).random((5, 6, 7)) < 0.2
    universe = Universe(cells, rule="4555")
    universe.step()
    around = sum(np.roll(cells.astype(int), np.subtract(at, 1), (0, 1, 2)) for at in np.ndindex(3, 3, 3)) - cells
    assert universe.pattern.grid == "torus:7x6x5"
    assert np.array_equal(universe.to_numpy(), (around == 5) | (cells & (around == 4)))


@pytest.mark.parametrize(
    "options", ["p2life --soup --grid torus:50x40", "sir --set infection=0.4", "resources --update random"]
)
def test_a_run_is_that_of_the_command_line(options, command):
    universe = {
        "p": lambda: Universe(Soup(), rule="p2life", grid="torus:50x40", seed=7),
        "s": lambda: Universe(rule="sir", params={"infection": 0.4}, seed=7),
        "r": lambda: Universe(rule="resources", update="random", seed=7),
    }[options[0]]()
    command(f"run --rule {options} --seed 7 -g 10 --every 3 -o series.csv")
    run = universe.run(10, every=3)
    pd.testing.assert_frame_equal(pd.DataFrame(run), pd.read_csv("series.csv"), check_dtype=False)
    assert universe.measure() == {name: values[-1] for name, values in run.items()}
    assert 'src="data:image/gif' in run._repr_html_()


def test_fields_cells_and_parameters_can_be_changed():
    food = np.linspace(0, 1, 24 * 70).reshape(24, 70)
    universe = Universe(CELLS, rule="resources", fields={"food": food[::-1, ::-1]}, seed=1)
    assert np.array_equal(universe.fields["food"], food[::-1, ::-1].astype("f4"))
    universe.step(3)
    toxin = universe.fields["toxin"]
    universe.set(CELLS, fields={"food": food}, params={"decay": 0.5})
    assert np.array_equal(universe.fields["toxin"], toxin) and np.allclose(universe.fields["food"], food)
    assert (universe.generation, universe.population, universe.pattern.params["decay"]) == (3, CELLS.sum(), 0.5)
    with pytest.raises(ashlab.InputError, match="did you mean food"):
        universe.set(fields={"fod": food})
    with pytest.raises(ashlab.InputError, match=r"shape \[70, 24\]"):
        universe.set(fields={"food": food.T})


def test_inputs_and_a_model_as_text():
    text = "version = 1\nstates = ['off', 'on']\ngrid = 'box:2x2'\nrules = ['off -> on if news > 1']\n"
    text += "[inputs]\nnews = 0"
    assert Universe(rule=text, inputs={"news": [0, 1, 2]}).run()["on"].tolist() == [0, 0, 0, 4]


def test_graphs_keep_their_nodes_and_directions():
    chain = nx.DiGraph([((0, "a"), 7), (7, "c"), ("d", 7)])
    options = {"rule": "sir", "params": {"infection": 1, "recovery": 0}}
    matrix = nx.to_scipy_sparse_array(chain)
    for start, grid in [({7: "infected"}, chain), (pd.Series({7: 1}), chain), ([0, 1, 0, 0], matrix)]:
        universe = Universe(start, grid=grid, **options)
        universe.step(5)
        assert universe.to_numpy().tolist() == [0, 1, 1, 0]
    assert Universe(grid=chain, **options).pattern.nodes == [(0, "a"), 7, "c", "d"]
    with pytest.raises(ashlab.InputError, match="no node 8"):
        Universe({8: 1}, grid=chain, **options)


def test_life_on_a_sparse_matrix_is_its_product():
    matrix = nx.to_scipy_sparse_array(nx.gnm_random_graph(300, 1200, seed=1))
    universe = Universe(Soup(), grid=matrix, seed=1)
    cells = universe.to_numpy().astype(int)
    universe.step()
    assert np.array_equal(universe.to_numpy(), (matrix @ cells == 3) | ((matrix @ cells == 2) & (cells == 1)))


def test_a_pickled_universe_continues_identically():
    universe = Universe(rule="market", seed=3)
    universe.step(4)
    assert pd.DataFrame(pickle.loads(pickle.dumps(universe)).run(5)).equals(pd.DataFrame(universe.run(5)))


def test_it_settles():
    universe = Universe("r-pentomino")
    assert not universe.settle(100)
    assert universe.settle() and universe.generation == 1103


@pytest.mark.parametrize(
    "call",
    [
        lambda universe, listener: universe.step(10**15, progress=listener),
        lambda universe, listener: universe.run(10**15, progress=listener),
        lambda _, listener: ashlab.sweep(grid="torus:64x64", runs=10**9, progress=listener),
        lambda _, listener: ashlab.census(10**12, progress=listener),
        lambda _, listener: ashlab.match("easy", "easy", games=10**9, progress=listener),
    ],
)
def test_a_long_call_releases_the_gil_shows_progress_and_stops_on_ctrl_c(call):
    universe, has_begun = Universe(rule="stochastic-life"), threading.Event()

    def interrupt():
        has_begun.wait()
        time.sleep(0.05)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        call(universe, lambda done, total: 0 < done < total and has_begun.set())
    reached = universe.generation
    universe.step()
    assert universe.generation == reached + 1


def test_set_puts_an_array_where_to_numpy_read_it():
    universe, block = Universe("glider", rule="HighLife"), ashlab.Pattern({(0, 0), (0, 1), (1, 0), (1, 1)})
    universe.step(400)
    before = universe.pattern
    universe.set(universe.to_numpy())
    assert universe.pattern == before == ashlab.Pattern(universe) == ashlab.Pattern(before.cells(), rule="HighLife")
    universe.set(np.ones((2, 2)), view=(0, 0, 2, 2))
    assert universe.pattern == before | block
    universe.set(universe.pattern - before)
    assert (universe.pattern.cells(), universe.generation) == (block.cells(), 400)


def test_x_and_y_are_rejected_where_they_mean_nothing():
    for pattern in [ashlab.Pattern(rule="graph-life"), ashlab.Pattern(rule="life-3d")]:
        for call in [pattern.cells, pattern.rotate, pattern.flip_x]:
            with pytest.raises(ashlab.UnsupportedError, match="not flat"):
                call()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_runs_without_the_parent_s_threads():
    universe = Universe(Soup(), grid="torus:2048x2048", threads=2)
    universe.step(100)
    child = multiprocessing.get_context("fork").Process(target=universe.step, args=[100], daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_inputs_and_outputs_have_64_bits_and_a_pickle_keeps_them():
    universe = Universe(rule="market", inputs={"news": [0.123456789012, 2**40 + 1]})
    universe.step()
    assert universe.measure()["news"] == 0.123456789012
    assert pickle.loads(pickle.dumps(universe)).run(1)["news"].tolist() == [0.123456789012, 2**40 + 1]


def test_a_parameter_that_only_a_replaced_start_uses_is_rejected():
    with pytest.raises(ashlab.InputError, match="own start"):
        Universe(np.eye(5), rule="sir", params={"first_cases": 2})
    universe = Universe(rule="sir", params={"first_cases": 2})
    with pytest.raises(ashlab.InputError, match="own start"):
        universe.set(params={"first_cases": 3})
    universe.set(params=universe.pattern.params | {"infection": 0})
    assert universe.population == 2
