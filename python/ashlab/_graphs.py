"""NetworkX graphs and SciPy matrices as grids. Neither library is imported."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._errors import InputError


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Hashable, ...] | range
    edges: bytes
    directed: bool

    def packed(self) -> tuple[int, list[str], bytes]:
        return len(self.nodes), [] if isinstance(self.nodes, range) else list(map(str, self.nodes)), self.edges


def graph(given: Any) -> Graph:
    """An edge makes its first node a neighbour of its second. Weights are ignored, but 0 means no edge."""
    if hasattr(given, "is_directed") and hasattr(given, "edges"):
        places = {node: place for place, node in enumerate(given.nodes)}
        ends = np.fromiter((places[node] for edge in given.edges() for node in edge), np.uint32)
        return Graph(tuple(places), ends.tobytes(), given.is_directed())
    if not hasattr(given, "tocsr"):
        raise TypeError(f"a grid is a name, a NetworkX graph or a SciPy sparse matrix, not {type(given).__name__}")
    if len(given.shape) != 2 or given.shape[0] != given.shape[1]:
        raise InputError(f"the matrix of a graph is square, and this one has the shape {given.shape}")
    linked = given.tocsr(copy=True) != 0
    ends = np.column_stack(linked.nonzero()).astype(np.uint32)
    return Graph(range(given.shape[0]), ends.tobytes(), (linked != linked.T).nnz > 0)


def in_order(values: Mapping[Any, Any], nodes: Sequence[Hashable] | None, missing: float) -> list[Any]:
    """Lists the values in the order of the nodes, with `missing` for those left out."""
    if nodes is None:
        raise InputError("values can be given by node only on a graph")
    # The nodes of a grid that has a name are strings, even if they are numbered.
    places, listed = {node: place for place, node in enumerate(nodes)}, [missing] * len(nodes)
    for node, value in values.items():
        if (place := places.get(node, places.get(str(node)))) is None:
            raise InputError(f"the graph has no node {node!r}")
        listed[place] = value
    return listed
