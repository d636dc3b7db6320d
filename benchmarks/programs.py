"""The programs that are timed, and how to build the peers. The peers are compiled for this very CPU; ashlab is not."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "benchmarks" / "peers"
WORK = ROOT / "target" / "benchmarks"
ASHLAB = ROOT / "target" / "release" / "ashlab"
GOLLY_RULES = Path("/usr/share/golly/Rules")
GOL_ENGINES = WORK / "gol_engines" / "release" / "gol-engines-driver"
PYTHON_PEERS = ["numpy==2.*", "scipy==1.*", "cellpylib==2.4.0", "mesa==3.3.*", "networkx==3.*", "pandas==3.*"]
LIFELIB_VERSION = "2.5.6"
LIFELIB_PLANES = {"b3s23": 1, "g4b2s345": 3, "r5b34t45s34t58": 1, "b3s2-i34q": 1}


@dataclass(frozen=True)
class Command:
    """One way in which one program does a job."""

    program: str
    arguments: tuple[str, ...]
    population: Callable[[str], int]
    """Finds the final population, given what the command printed."""


def last_number(printed: str) -> int:
    return int(re.findall(r"\d[\d,]*", printed)[-1].replace(",", ""))


def ashlab(*options: object, threads: int = 1, program: str = "ashlab") -> Command:
    arguments = (str(ASHLAB), "run", *map(str, options), "--threads", str(threads), "--seed", "1", "--json")
    return Command(program, arguments, lambda printed: int(json.loads(printed)["population"]))


def output_of(command: Command) -> str:
    return subprocess.run(command.arguments, check=True, capture_output=True, text=True).stdout


def bgolly(file: Path, generations: int, algorithm: str = "QuickLife") -> Command:
    options = ("-a", algorithm, "-s", f"{GOLLY_RULES}/", "-M", "4000", "-m", str(generations), "-i", str(generations))
    return Command("bgolly", ("bgolly", *options, str(file)), last_number)


def bgolly_bounded(file: Path, generations: int, algorithm: str = "QuickLife") -> Command:
    """On a bounded grid bgolly would count every generation, so it saves the last one instead."""
    saved = WORK / "bgolly.rle"
    counter = ashlab(saved, "-g", 0)
    options = ("-a", algorithm, "-s", f"{GOLLY_RULES}/", "-M", "4000", "-q", "-q", "-m", str(generations))
    arguments = ("bgolly", *options, "-o", str(saved), str(file))
    return Command("bgolly", arguments, lambda _: counter.population(output_of(counter)))


def lifelib(engine: str, *arguments: object, rule: str = "b3s23") -> Command:
    return Command("lifelib", (str(WORK / f"lifelib-{rule}"), engine, *map(str, arguments)), last_number)


def python_peer(script: str, *arguments: object) -> list[float]:
    """The numbers that one of the peers' scripts prints."""
    command = [str(WORK / "python" / "bin" / "python"), str(SOURCES / script), *map(str, arguments)]
    return [float(word) for word in subprocess.run(command, check=True, capture_output=True).stdout.split()]


def has_avx512() -> bool:
    return "avx512f" in Path("/proc/cpuinfo").read_text()


def gol_engines(engine: str, file: Path, generations: int) -> Command:
    return Command("gol_engines", (str(GOL_ENGINES), engine, str(file), str(generations)), last_number)


def install_peers() -> None:
    def call(*arguments: object, **variables: str) -> None:
        subprocess.run(list(map(str, arguments)), check=True, stdout=sys.stderr, env=os.environ | variables)

    WORK.mkdir(parents=True, exist_ok=True)
    source, python = SOURCES / "lifelib.cpp", WORK / "venv" / "bin" / "python"
    for name, packages in {"venv": [f"python-lifelib=={LIFELIB_VERSION}"], "python": PYTHON_PEERS}.items():
        if not (WORK / name / "bin" / "pip").exists():
            call(sys.executable, "-m", "venv", WORK / name)
        call(WORK / name / "bin" / "pip", "install", "--quiet", "--disable-pip-version-check", *packages)
    for rule, planes in LIFELIB_PLANES.items():
        program = WORK / f"lifelib-{rule}"
        if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
            call(python, "-c", f"from lifelib.autocompile import set_rules; set_rules('{rule}')")
            headers = next(WORK.glob("venv/lib/*/site-packages/lifelib"))
            settings = [f'-DRULE="{rule}"', f"-DPLANES={planes}", *["-DLIFE"] * (rule == "b3s23")]
            call("g++", "-std=c++11", "-O3", "-march=native", "-w", *settings, "-I", headers, source, "-o", program)
    manifest = SOURCES / "gol_engines" / "Cargo.toml"
    build = ("cargo", "build", "--quiet", "--locked", "--release", "--manifest-path", manifest)
    call(*build, "--target-dir", WORK / "gol_engines", RUSTFLAGS="-C target-cpu=native")
