"""The lab and the games in headless Chromium. `browser.js` does the measuring."""

import json
import os
import subprocess
from pathlib import Path

from programs import ASHLAB
from report import Target, figure, print_table

ROWS = {
    "first_picture": "First picture, from the start of loading (ms)",
    "ceiling": "Frames a second that the browser gives an empty page",
    "fitted": "Frames a second of a running 4096² soup, all in view",
    "close": "The same, at about a cell for each pixel",
    "stroke_shown": "A stroke on that soup is drawn, 95th percentile (ms)",
    "stroke_run": "The engine's frame with that stroke is drawn (ms)",
    "move": "A move is acknowledged among 200 matches, 99th percentile (ms)",
    "growth": "Memory growth in 15 s with a client that has stopped reading (MB)",
}


def in_chromium(_rounds: int) -> list[Target]:
    script, environment = Path(__file__).with_suffix(".js"), {**os.environ, "ASHLAB": str(ASHLAB)}
    figures = json.loads(subprocess.run(["node", script], stdout=subprocess.PIPE, check=True, env=environment).stdout)
    print_table(["In the browser, at 1920×1080", "Result"], ([row, figure(figures[key])] for key, row in ROWS.items()))
    return [
        Target("Browser: first picture (ms)", figures["first_picture"], 500, at_most=True),
        Target("Browser: frames a second", round(figures["fitted"]), min(60, round(figures["ceiling"]))),
        Target("Browser: a stroke is drawn (ms)", figures["stroke_shown"], 50, at_most=True),
        Target("Browser: a move is acknowledged (ms)", figures["move"], 50, at_most=True),
        Target("Browser: memory growth with a stalled client (MB)", figures["growth"], 1, at_most=True),
    ]
