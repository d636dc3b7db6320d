"""A small bot for every mode: `ashlab match 'cmd:python3 examples/bot.py' random`.

In golad it kills the opponent's most crowded token. Elsewhere it places tokens where they have the most own neighbours.
"""

import sys

Cell = tuple[int, int]


def choose(known: dict[str, str]) -> str:
    """The answer to an action, from the latest value of each setting and update."""
    width, me = int(known["field_width"]), known["your_botid"]
    board = {(index % width, index // width): item for index, item in enumerate(known["field"].split(","))}

    def by_neighbours(owner: str, among: str) -> list[Cell]:
        def around(cell: Cell) -> int:
            return sum(board.get((cell[0] + dx, cell[1] + dy)) == owner for dx in (-1, 0, 1) for dy in (-1, 0, 1))

        return sorted((cell for cell in board if board[cell] == among), key=around, reverse=True)

    if known.get("game", "golad") == "golad" and known.get("phase") != "placing":
        opponent = "1" if me == "0" else "0"
        word, cells = "kill", by_neighbours(opponent, among=opponent)[:1]
    else:
        word, cells = "place", by_neighbours(me, among=".")[: int(known["allowance"])]
    return " ".join([word, *(f"{x},{y}" for x, y in cells)]) if cells else "pass"


def main() -> None:
    known: dict[str, str] = {}
    for line in sys.stdin:
        match line.split():
            case ["settings", name, value] | ["update", "game", name, value]:
                known[name] = value
            case ["action", "move", _]:
                print(choose(known), flush=True)


if __name__ == "__main__":
    main()
