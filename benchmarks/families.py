"""Rules beyond B/S, and how fast RLE is read."""

from pathlib import Path

from hashing import unpacked
from measure import fastest, race
from programs import GOLLY_RULES, ashlab, bgolly, bgolly_bounded, lifelib
from report import Target, figure, print_table
from stepping import lead, saved, without_grid

SIDE, GENERATIONS = 1024, 1000
PROGRAMS = ["ashlab", "bgolly", "lifelib"]

SOUPS = [
    ("Star Wars", "345/2/4", "Generations", "g4b2s345", "lifelib", 10),
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM", "Larger than Life", "r5b34t45s34t58", "lifelib", 2.5),
    ("B3/S2-i34q", "B3/S2-i34q", "QuickLife", "b3s2-i34q", "bgolly", 13),
    ("WireWorld", "WireWorld", "RuleLoader", None, "bgolly", 1),
    ("Codd", "Codd", "RuleLoader", None, "bgolly", 1),
]
"""Each name, with its rule, bgolly's algorithm, lifelib's spelling, and the peer to beat and by how much."""

MACHINES = {"Langtons-Loops": 2**13, "Evoloop": 2**13, "Langtons-Ant": 2**20, "repeater-emitter-demo": 2**16}
"""Patterns in rule tables that come with Golly, each with its generations."""


def table_row(work: str, times: dict[str, float], population: int) -> list[str]:
    return [work, f"{population:,}", *(figure(times[name]) if name in times else "" for name in PROGRAMS)]


def against_peers(rounds: int) -> list[Target]:
    rows, targets, table_leads = [], [], []
    for name, rule, algorithm, spelling, peer, bound in SOUPS:
        soup = saved("family.rle", "--soup", "--grid", f"torus:{SIDE}x{SIDE}", "--rule", rule, "--rules", GOLLY_RULES)
        commands = [ashlab(soup, "-g", GENERATIONS), bgolly_bounded(soup, GENERATIONS, algorithm)]
        if spelling:
            commands.append(lifelib("torus", without_grid(soup), GENERATIONS, SIDE, rule=spelling))
        best = fastest(race(commands, rounds))
        times = {program: timing.seconds for program, timing in best.items()}
        rows.append(table_row(f"{name}, 1024² torus, 1,000 generations", times, best["ashlab"].population))
        if algorithm == "RuleLoader":
            table_leads.append(lead(best, peer))
        else:
            targets.append(Target(f"{name}: speed over {peer}", lead(best, peer), bound))
    for name, generations in MACHINES.items():
        file = unpacked(name)
        best = fastest(race([ashlab(file, "-g", generations), bgolly(file, generations, "RuleLoader")], rounds))
        times = {program: timing.seconds for program, timing in best.items()}
        rows.append(table_row(f"{name}, 2^{generations.bit_length() - 1}", times, best["ashlab"].population))
        table_leads.append(lead(best, "bgolly"))
    print_table(["Other rules (seconds)", "Population", *PROGRAMS], rows)
    return [*targets, Target("Rule tables: speed over bgolly, worst row", min(table_leads), 1)]


def reading(rounds: int) -> list[Target]:
    def megabytes_a_second(file: Path) -> float:
        return file.stat().st_size / 1e6 / race([ashlab(file, "-g", 0)], rounds)[0].seconds

    soups = {rule: ("--soup", "--grid", "torus:8192x8192", "--rule", rule) for rule in ["Life", "WireWorld"]}
    files = {rule: saved(f"{rule}.rle", *soup) for rule, soup in soups.items()}
    return [
        Target(f"RLE of a {rule} soup: MB read a second", megabytes_a_second(file), 200) for rule, file in files.items()
    ]
