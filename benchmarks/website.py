"""The static site in headless Chromium, beside the program and LifeViewer. `website.js` does the measuring."""

import json
import os
import subprocess
import time
from pathlib import Path

from programs import ASHLAB, WORK
from report import Target, figure, print_table

GENERATIONS = 5000

ROWS = {
    "native": "2048² torus: the program with `--simd sse4` (generations a second)",
    "site": "The same: the site",
    "lifeviewer": "The same: LifeViewer's engine, with no colours or history",
    "ceiling": "Frames a second that the browser gives an empty page",
    "frames": "Frames a second of that soup in the site, all in view",
    "gun": "The Gosper gun to generation 10^12 (ms)",
    "download": "Gzipped download up to the first picture (MB)",
    "page": "The single page of that gun (MB)",
}


def native_rate(soup: Path) -> float:
    def seconds(generations: int) -> float:
        started, options = time.perf_counter(), ["--simd", "sse4", "--threads", "1", "-g", str(generations)]
        subprocess.run([ASHLAB, "run", soup, *options], check=True, capture_output=True)
        return time.perf_counter() - started

    return GENERATIONS / (min(seconds(GENERATIONS) for _ in range(3)) - min(seconds(0) for _ in range(3)))


def in_chromium(_rounds: int) -> list[Target]:
    soup, page = WORK / "torus-2048.rle", WORK / "gun.html"
    start = ["run", "--soup", "--grid", "torus:2048x2048", "--seed", "1", "-g", "0"]
    subprocess.run([ASHLAB, *start, "-o", soup], check=True, capture_output=True)
    subprocess.run([ASHLAB, "convert", "gosper-gun", page], check=True)
    command = ["node", str(Path(__file__).with_suffix(".js")), str(soup), str(GENERATIONS)]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True, env={**os.environ, "ASHLAB": str(ASHLAB)})
    figures = {"native": native_rate(soup), "page": page.stat().st_size / 1e6, **json.loads(printed.stdout)}
    rows = ([row, figure(figures[key])] for key, row in ROWS.items() if key in figures)
    print_table(["The static site, at 1920×1080", "Result"], rows)
    targets = [
        Target("Site: speed relative to the program with SSE4", figures["site"] / figures["native"], 0.5),
        Target("Site: frames a second", round(figures["frames"]), min(60, round(figures["ceiling"]))),
        Target("Site: the gun to 10^12 (ms)", figures["gun"], 1000, at_most=True),
    ]
    if "lifeviewer" in figures:
        targets.append(Target("Site: speed relative to LifeViewer", figures["site"] / figures["lifeviewer"], 5))
    return targets
