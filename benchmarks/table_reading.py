"""Reading long tables, against `pandas.read_csv`."""

from measure import peak_bytes, time_each
from programs import WORK, ashlab, python_peer
from report import Target, figure, print_table

ROWS = 10**7
MODEL = "version = 1\nrules = []\ngrid = 'box:2x2'\n[inputs]\nrain = 0\n[fields]\nland = 0\n"
CASES = [
    ("Steps and values", "steps", "--input=rain={}"),
    ("Times and values", "times", "--input=rain={}"),
    ("One of 1,000 places, by date", "places", "--input=rain={}:Town 7"),
    ("Edges between numbers", "numbers", "--grid=graph:{}"),
    ("Edges between names", "names", "--grid=graph:{}"),
]
"""Each with its name in the peer's script, and the option that reads it."""


def against_pandas(rounds: int) -> list[Target]:
    rows, targets, model, file = [], [], WORK / "tables.toml", WORK / "table.csv"
    model.write_text(MODEL)
    for work, case, option in CASES:
        commands = [ashlab("--rule", model, option.format(file), "-g", 0, threads=threads) for threads in (1, 2)]
        measured = []
        for count, peer_rounds in [(ROWS // 4, 0), (ROWS, min(rounds, 3))]:
            peer = python_peer("pandas_tables.py", case, count, file, peer_rounds)
            measured.append(([timing.seconds for timing in time_each(commands, rounds)], peak_bytes(commands[1])))
        ((_, short_seconds), short_bytes), ((one, two), memory) = measured
        growth = [two / short_seconds, memory / short_bytes]
        rows.append([work, *map(figure, [one, two, peer[0]]), "".join(map(figure, peer[1:])), *map(figure, growth)])
        targets.append(Target(f"{work}: speed relative to `read_csv`", peer[0] / two, 1))
        targets.append(Target(f"{work}: peak memory for four times the rows", growth[1], 4.4, at_most=True))
    file.unlink()
    header = ["10⁷ rows (s)", "ashlab", "2 threads", "`read_csv`", "with the graph", "Time for 4×", "Memory for 4×"]
    print_table(header, rows)
    return targets
