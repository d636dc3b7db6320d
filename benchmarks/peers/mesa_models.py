"""Prints the seconds that a generation of a model takes in Mesa, for each cell or node."""

import sys
import time

import networkx
from mesa import Model
from mesa.discrete_space import Cell, FixedAgent, Network, OrthogonalVonNeumannGrid

SIDE, GENERATIONS = 200, 30


class Site(FixedAgent):  # type: ignore[misc]
    def __init__(self, model: Model, cell: Cell, state: int) -> None:
        super().__init__(model)
        self.cell, self.state, self.next = cell, state, state
        self.neighbours: list[Site] = []

    def count(self, state: int) -> int:
        return sum(other.state == state for other in self.neighbours)

    def sir(self) -> None:
        if self.state < 2 and self.random.random() < (0.1 if self.state else 1 - 0.78 ** self.count(1)):
            self.next = self.state + 1

    def predator_prey(self) -> None:
        if self.random.random() < (0.04 if self.state == 2 else 0.12 * self.count(self.state + 1)):
            self.next = (self.state + 1) % 3

    def advance(self) -> None:
        self.state = self.next

    def in_place(self) -> None:
        self.predator_prey()
        self.state = self.next


def main(case: str) -> None:
    model, is_epidemic = Model(seed=1), case.startswith("sir")
    if case == "sir-network":
        space = Network(networkx.gnm_random_graph(SIDE**2, 5 * SIDE**2, seed=1), random=model.random)
    else:
        space = OrthogonalVonNeumannGrid((SIDE, SIDE), torus=True, random=model.random)
    for cell in space.all_cells:
        Site(model, cell, int(model.random.random() < 0.001) if is_epidemic else model.random.randrange(3))
    for site in model.agents:
        site.neighbours = list(site.cell.neighborhood.agents)
    started = time.perf_counter()
    for _ in range(GENERATIONS):
        if case == "in-place":
            model.agents.shuffle_do("in_place")
        else:
            model.agents.do("sir" if is_epidemic else "predator_prey").do("advance")
    print((time.perf_counter() - started) / GENERATIONS / SIDE**2)


if __name__ == "__main__":
    main(sys.argv[1])
