"""Reading long tables, beside `pandas.read_csv`."""

from measure import peak_bytes, race
from programs import WORK, ashlab, python_peer
from report import Target, figure, print_table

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
        command, measured = ashlab("--rule", model, option.format(file), "-g", 0), []
        for count in (10**7 // 4, 10**7):
            (pandas,) = python_peer("frames.py", case, count, file, rounds)
            measured.append((race([command], rounds)[0].seconds, peak_bytes(command), pandas))
        (short_seconds, short_bytes, _), (seconds, memory, pandas) = measured
        growth = [seconds / short_seconds, memory / short_bytes]
        rows.append([work, *map(figure, [seconds, pandas, memory / 2**20, *growth])])
        targets.append(Target(f"{work}: speed over pandas", pandas / seconds, 1))
        targets.append(Target(f"{work}: peak memory for four times the rows", growth[1], 4.4, at_most=True))
    file.unlink()
    header = ["10⁷ rows", "ashlab (s)", "pandas (s)", "ashlab (MiB)", "Time over ¼ of the rows", "Memory over ¼"]
    print_table(header, rows)
    return targets
