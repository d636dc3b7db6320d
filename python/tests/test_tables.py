"""Graphs, series and positions, in the files that NetworkX, SciPy and pandas write."""

import itertools
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from geographiclib.geodesic import Geodesic

import ashlab

MARKS = "version = 1\nrules = ['sees = sum(mark)']\n[fields]\nmark = 0\nsees = 0"
SUMS = "version = 1\nrules = []\ngrid = 'box:2x2'\n[inputs]\nrain = 0\n[fields]\nland = 0"
NAMES = ["Zoë", "<b>Bob</b>", "{7F3A}", "R&D", "a,b", "Room #5", "x (north", "it's", "007", "7", "東京", "-"]


def links(place, **options):
    """The nodes of a graph, and each pair in which the second sees the first."""
    nodes = ashlab.Pattern(rule=MARKS, grid=f"graph:{place}", **options).nodes
    marks = 2.0 ** np.arange(len(nodes))
    universe = ashlab.Universe(rule=MARKS, grid=f"graph:{place}", fields={"mark": marks}, **options)
    universe.step()
    sums = universe.fields["sees"].astype(int)
    pairs = itertools.product(enumerate(nodes), zip(nodes, sums, strict=True))
    return set(nodes), {(source, target) for (bit, source), (target, seen) in pairs if seen >> bit & 1}


def expected(graph):
    return set(map(str, graph)), {(str(source), str(target)) for source, target in graph.to_directed().edges()}


def random_graph(seed, directed, names=None):
    graph = nx.gnm_random_graph(len(NAMES), 14, seed=seed, directed=directed)
    nx.set_edge_attributes(graph, 1.5, "weight")
    return nx.relabel_nodes(graph, dict(enumerate(names))) if names else graph


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek])
def test_formats_that_declare_a_graph(write, directed):
    for seed, name in enumerate(["graph.txt", "graph", "graph.gz"]):
        graph = random_graph(seed, directed, NAMES)
        graph.add_node("lone")
        write(graph, name)
        assert links(name) == expected(graph)


@pytest.mark.parametrize("directed", [False, True])
def test_lists_of_networkx(directed):
    graph = random_graph(1, directed)
    nx.write_adjlist(graph, "graph.txt")
    assert links("graph.txt", directed=directed) == expected(graph)
    graph.remove_nodes_from(list(nx.isolates(graph)))
    for delimiter, data in itertools.product(" ,\t;", [True, False, ["weight"]]):
        nx.write_edgelist(graph, "graph.txt", delimiter=delimiter, data=data)
        assert links("graph.txt", directed=directed) == expected(graph)


def test_nodes_of_a_lattice_keep_their_brackets():
    for delimiter in " ,":
        nx.write_edgelist(nx.grid_2d_graph(3, 4), "graph.txt", delimiter=delimiter)
        assert links("graph.txt") == expected(nx.grid_2d_graph(3, 4))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("dense", [False, True])
def test_matrix_market(directed, dense):
    graph = random_graph(2, directed)
    matrix = nx.to_scipy_sparse_array(graph)
    for symmetry in ["general"] if directed else ["general", "symmetric"]:
        scipy.io.mmwrite("graph.mtx", matrix.toarray() if dense else matrix, symmetry=symmetry)
        assert links("graph.mtx") == expected(nx.relabel_nodes(graph, lambda node: node + 1))


def saved(frame):
    """The frame in each of the ways that people save one."""
    for index, (sep, decimal) in itertools.product([True, False], [",.", ";,", "\t."]):
        frame.to_csv("table.csv", index=index, sep=sep, decimal=decimal)
        yield "table.csv"
    for name in ["table.xlsx", "table.ods"]:
        frame.to_excel(name)
        yield name


@pytest.mark.parametrize("names", [None, NAMES])
def test_frames_of_a_graph(names):
    graph = random_graph(3, True, names)
    matrix = nx.to_pandas_adjacency(graph)
    for name in saved(matrix):
        assert links(name) == expected(graph), Path(name).read_bytes()
    graph.remove_nodes_from(list(nx.isolates(graph)))
    for name in saved(nx.to_pandas_edgelist(graph)):
        assert links(name, directed=True) == expected(graph)


def rain(place):
    return ashlab.Universe(rule=SUMS, inputs={"rain": place}).run()["rain"][1:].tolist()


@pytest.mark.parametrize("frequency", ["15min", "h", "D", "W", "MS", "ME", "QE", "YS"])
def test_dated_frames_in_any_order(frequency):
    values = np.arange(30) * 250.25
    frame = pd.DataFrame({"when": pd.date_range("2019-12-01", periods=30, freq=frequency), "rain": values})
    for name in saved(frame.sample(frac=1, random_state=1)):
        assert rain(name) == values.tolist(), name
    frame.set_index("when").T.to_csv("wide.csv")
    assert rain("wide.csv") == values.tolist()


def test_a_sheet_is_picked_by_name():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"rain": [1, 2]}).to_excel(book, sheet_name="North")
        pd.DataFrame({"rain": [3, 4]}).to_excel(book, sheet_name="South", startrow=2, startcol=1)
    assert rain("book.xlsx:sheet=south") == [3, 4]
    with pytest.raises(ashlab.InputError, match="North, South"):
        rain("book.xlsx")
    (reading,) = ashlab.Pattern(rule=SUMS, inputs={"rain": "book.xlsx:sheet=North"}).readings
    assert (reading["rows"], reading["used"], reading["notes"][0]) == (2, ["rain"], "sheet North")


@pytest.mark.parametrize("metres", [3e6, 1e7, 1.9e7])
def test_distances_on_the_globe(metres):
    places = np.random.default_rng(1).uniform([-180, -90], [180, 90], (20, 2))
    pd.DataFrame(places, columns=["lon", "lat"]).to_csv("places.csv")
    near = {
        (str(one), str(other))
        for one, other in itertools.permutations(range(20), 2)
        if Geodesic.WGS84.Inverse(*places[one, ::-1], *places[other, ::-1])["s12"] <= metres
    }
    assert links(f"positions:places.csv,{metres}")[1] == near
