"""Self-constructing patterns, which need hundreds of megabytes of nodes: with ample memory, and with too little."""

from hashlife import unpacked
from life_soups import row, speedup
from measure import fastest, time_each
from programs import ashlab, bgolly, gol_engines, lifelib
from report import Target, print_table

AMPLE_MEGABYTES, TIGHT_MEGABYTES = 4000, 100

JOBS = [
    ("Demonoid", "demonoid-c512-hashlife-friendly", 21, [AMPLE_MEGABYTES, TIGHT_MEGABYTES]),
    ("Linear propagator", "linear-propagator-p237228340", 24, [AMPLE_MEGABYTES, TIGHT_MEGABYTES]),
    ("Linear propagator", "linear-propagator-p237228340", 26, [AMPLE_MEGABYTES]),
]
"""Each with its file among Golly's patterns, its generations as a power of two, and its memory budgets."""

LONG_SECONDS = 2
"""A second thread is expected to help a run that takes this long."""

PEERS = ["bgolly", "lifelib", "gol_engines", "StreamLife"]

PATIENCE = 2.5
"""A peer is stopped at this many times ashlab's time."""


def against_peers(rounds: int) -> list[Target]:
    rows, targets = [], []
    for name, stem, power, budgets in JOBS:
        file, generations = unpacked(stem), 2**power
        for megabytes in budgets:
            options = (file, "-g", generations, "--memory", f"{megabytes}M")
            own = time_each([ashlab(*options), ashlab(*options, threads=2, program="2 threads")], rounds)
            peers = [
                bgolly(file, generations, "HashLife", megabytes),
                lifelib("hashlife", file, generations, megabytes),
            ]
            peers.append(lifelib("streamlife", file, generations, megabytes, program="StreamLife"))
            # These engines of gol_engines collect no garbage, so they cannot keep to a tight budget.
            if megabytes == AMPLE_MEGABYTES:
                peers.append(gol_engines("hashlife:2048", file, generations))
                peers.append(gol_engines("streamlife:2048", file, generations, program="StreamLife"))
            best = fastest(own + time_each(peers, min(rounds, 2), PATIENCE * own[0].seconds))
            work = f"{name}, 2^{power}, {megabytes:,} MB"
            rows.append(row(work, best, ["ashlab", "2 threads", *PEERS]))
            lead = speedup(best, *(peer for peer in PEERS if peer in best))
            targets.append(Target(f"{work}: speed relative to the best peer", lead, 1.5))
            if megabytes == AMPLE_MEGABYTES and own[0].seconds >= LONG_SECONDS:
                targets.append(
                    Target(f"{work}: speed of two threads relative to one", own[0].seconds / own[1].seconds, 1.6)
                )
    print_table(["Constructors (seconds)", "Population", "ashlab", "2 threads", *PEERS], rows)
    return targets
