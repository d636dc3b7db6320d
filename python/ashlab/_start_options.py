"""Generated from the library's table of start options by `scripts/generate-types`."""

from typing import TypedDict


class StartOptions(TypedDict, total=False):
    directed: bool
    update: str | None
    center: bool
    invert: bool
    pick: str | None
    ignore_script: bool
