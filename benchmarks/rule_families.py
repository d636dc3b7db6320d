"""Times rules beyond B/S notation, and the reading of RLE."""

from pathlib import Path

from hashlife import unpacked
from life_soups import row, saved, speedup, without_grid
from measure import fastest, time_each
from programs import GOLLY_RULES, ashlab, bgolly, bgolly_bounded, lifelib
from report import Target, print_table

SIDE, GENERATIONS = 1024, 1000
PROGRAMS = ["ashlab", "bgolly", "lifelib"]

SOUPS = [
    ("Star Wars", "345/2/4", "Generations", "g4b2s345", "lifelib", 10),
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM", "Larger than Life", "r5b34t45s34t58", "lifelib", 2.5),
    ("B3/S2-i34q", "B3/S2-i34q", "QuickLife", "b3s2-i34q", "bgolly", 13),
    ("WireWorld", "WireWorld", "RuleLoader", None, "bgolly", 1),
    ("Codd", "Codd", "RuleLoader", None, "bgolly", 5),
]
"""Each name, with its rule, bgolly's algorithm, lifelib's notation, and the peer and speed-up of the target."""

MACHINES = {
    "Langtons-Loops": (2**13, 1),
    "Evoloop": (2**13, 1.5),
    "Langtons-Ant": (2**20, 1),
    "repeater-emitter-demo": (2**16, 1),
}
"""Patterns in rule tables that come with Golly, each with its generations and the target speed-up."""


def against_peers(rounds: int) -> list[Target]:
    rows, targets = [], []
    for name, rule, algorithm, notation, peer, bound in SOUPS:
        soup = saved("family.rle", "--soup", "--grid", f"torus:{SIDE}x{SIDE}", "--rule", rule, "--rules", GOLLY_RULES)
        commands = [ashlab(soup, "-g", GENERATIONS), bgolly_bounded(soup, GENERATIONS, algorithm)]
        if notation:
            commands.append(lifelib("torus", without_grid(soup), GENERATIONS, SIDE, rule=notation))
        best = fastest(time_each(commands, rounds))
        rows.append(row(f"{name}, 1024² torus, 1,000 generations", best, PROGRAMS))
        targets.append(Target(f"{name}: speed relative to {peer}", speedup(best, peer), bound))
    for name, (generations, bound) in MACHINES.items():
        file = unpacked(name)
        best = fastest(time_each([ashlab(file, "-g", generations), bgolly(file, generations, "RuleLoader")], rounds))
        rows.append(row(f"{name}, 2^{generations.bit_length() - 1}", best, PROGRAMS))
        targets.append(Target(f"{name}: speed relative to bgolly", speedup(best, "bgolly"), bound))
    print_table(["Other rules (seconds)", "Population", *PROGRAMS], rows)
    return targets


def reading(rounds: int) -> list[Target]:
    def megabytes_a_second(file: Path) -> float:
        return file.stat().st_size / 1e6 / time_each([ashlab(file, "-g", 0)], rounds)[0].seconds

    soups = {rule: ("--soup", "--grid", "torus:8192x8192", "--rule", rule) for rule in ["Life", "WireWorld"]}
    files = {rule: saved(f"{rule}.rle", *soup) for rule, soup in soups.items()}
    return [
        Target(f"RLE of a {rule} soup: MB read a second", megabytes_a_second(file), 200) for rule, file in files.items()
    ]
