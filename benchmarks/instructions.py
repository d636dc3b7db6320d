"""Counts instructions with Valgrind. Unlike times, the counts repeat, so they show a change of one percent."""

import argparse
import csv
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hashlife import GOLLY_PATTERNS
from programs import ASHLAB, GOLLY_RULES, ROOT, WORK
from report import print_table

SAVED = ROOT / "benchmarks" / "instruction_counts.csv"

MAX_INCREASE = 0.02

ROWS = {
    "Life on a box": "run --soup --grid box:4096x1024 -g 500",
    "p2life on a box": "run --soup --grid box:4096x1024 --rule p2life -g 200",
    "Soup on the plane": "run --soup 1024x1024 -g 20000",
    "HashLife": f"run {GOLLY_PATTERNS}/HashLife/unlimited-novelty.mc -g 2^16 --engine hashlife",
    "Demonoid": f"run {GOLLY_PATTERNS}/HashLife/demonoid-c512-hashlife-friendly.mc.gz -g 2^17",
    "Evoloop": f"run {GOLLY_PATTERNS}/Loops/Evoloop.rle -g 2^12 --rules {GOLLY_RULES}",
    "Codd on a torus": f"run --soup --grid torus:1024x1024 --rule Codd -g 20 --rules {GOLLY_RULES}",
    "Isotropic rule": "run --soup --grid torus:1024x1024 --rule B3/S2-i34q -g 500",
    "Larger than Life": "run --soup --grid torus:1024x1024 --rule Bosco -g 200",
    "Model": "run --rule sir --set first_cases=1000 --grid torus:1024x1024 -g 50",
    "Census": "census --soups 2000",
    "Sweep": "sweep --rule p2life --grid box:100x100 --density 1 --until settled -g 30000 --runs 200",
}


def built(version: str) -> Path:
    """The program of a commit, or of the working tree for `.`. A path to a program stands for itself."""
    if version == ".":
        subprocess.run(["cargo", "build", "--locked", "--release"], cwd=ROOT, check=True)
        return ASHLAB
    if Path(version).is_file():
        return Path(version).resolve()
    query = ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{version}^{{commit}}"]
    commit = subprocess.run(query, cwd=ROOT, capture_output=True, text=True, check=False).stdout.strip()
    if not commit:
        sys.exit(f"error: {version} is neither a commit nor a program")
    program, source, target = (WORK / "commits" / name for name in (commit, "source", "target"))
    if not program.exists():
        shutil.rmtree(source, ignore_errors=True)
        source.mkdir(parents=True)
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
        # The files get the present time, so that Cargo does not take them for those of an earlier build.
        subprocess.run(["tar", "--extract", "--touch"], input=archive, cwd=source, check=True)
        subprocess.run(["cargo", "build", "--locked", "--release", "--target-dir", target], cwd=source, check=True)
        (target / "release" / "ashlab").rename(program)
    return program


def counts_of(program: Path) -> dict[str, int]:
    def count(options: str) -> int:
        with tempfile.TemporaryDirectory() as folder:
            valgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/out"]
            command = [*valgrind, str(program), *options.split(), "--threads", "1", "--seed", "1"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"error: `ashlab {options}` failed under Valgrind\n{done.stderr}")
        return int(re.findall(r"Collected : (\d+)", done.stderr)[-1])

    with ThreadPoolExecutor(2) as pool:
        return dict(zip(ROWS, pool.map(count, ROWS.values()), strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="benchmarks/count-instructions",
        description=f"Count the CPU instructions of a dozen short jobs in two versions, building them if necessary. "
        f"Fail if a job takes over {MAX_INCREASE:.0%} more in the new one.",
        epilog="A version is a commit, the path of a built program, or . for the working tree.",
    )
    parser.add_argument("old", nargs="?", help=f"the version to compare with (default: the counts in {SAVED.name})")
    parser.add_argument("new", nargs="?", default=".", help="the version to check (default: the working tree)")
    parser.add_argument("--save", action="store_true", help=f"write the new counts to {SAVED.name}, and do not fail")
    options = parser.parse_args()
    if options.old:
        old = counts_of(built(options.old))
    else:
        old = {row["work"]: int(row["instructions"]) for row in csv.DictReader(SAVED.read_text().splitlines())}
    new = counts_of(built(options.new))
    changes = {work: new[work] / old[work] - 1 for work in new if work in old}
    if len(changes) < len(new) and not options.save:
        sys.exit(f"error: {SAVED.name} has no count for some rows; --save writes them")
    rows = [[work, f"{old[work]:,}", f"{new[work]:,}", f"{change:+.1%}"] for work, change in changes.items()]
    print_table(["Instructions", "Old", "New", "Change"], rows)
    if options.save:
        SAVED.write_text("work,instructions\n" + "".join(f"{work},{count}\n" for work, count in new.items()))
    return int(not options.save and any(change > MAX_INCREASE for change in changes.values()))


if __name__ == "__main__":
    sys.exit(main())
