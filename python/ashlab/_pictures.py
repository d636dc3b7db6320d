"""Picture options, and the temporary files through which notebooks get pictures."""

from __future__ import annotations

import pathlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypedDict

from . import _convert


class Picture(TypedDict, total=False):
    """The options of a picture. See `Pattern.save`."""

    view: Sequence[int] | Literal["all"] | None
    image_size: Sequence[int] | None
    cell_size: int | None
    show: str | None
    theme: str | None
    fps: float | None


class Viewer:
    """What `Pattern.viewer` returns. A notebook shows it as a board that plays."""

    def __init__(self, html: str) -> None:
        self._html = html

    def _repr_html_(self) -> str:
        return self._html

    def __repr__(self) -> str:
        return "<Viewer, for a notebook to show>"


def plan(picture: Picture, **files: Any) -> dict[str, Any]:
    return {"outputs": [], "plot": None, "every": None, "picture": options(picture)} | files


def options(picture: Picture) -> dict[str, Any]:
    if unknown := sorted(picture.keys() - Picture.__annotations__.keys()):
        raise TypeError(f"a picture has no option {unknown[0]!r}")
    view, size, cell_size = picture.get("view"), picture.get("image_size"), picture.get("cell_size")
    return {
        "shows_all": isinstance(view, str) and view == "all",
        "view": None if view is None or (isinstance(view, str) and view == "all") else _convert.rectangle(view),
        "size": None if size is None else tuple(_convert.sides(size)),
        "cell_size": None if cell_size is None else _convert.count(cell_size, "cell_size", 1, 32),
        "show": picture.get("show"),
        "theme": picture.get("theme"),
        "fps": picture.get("fps"),
    }


@contextmanager
def temporary_folder() -> Iterator[pathlib.Path]:
    # Importing this takes longer than all of ashlab.
    import tempfile

    with tempfile.TemporaryDirectory(prefix="ashlab-") as folder:
        yield pathlib.Path(folder)


def file_content(name: str, write: Callable[[pathlib.Path], object]) -> bytes:
    """The content of the file that `write` makes, for a notebook to show."""
    with temporary_folder() as folder, warnings.catch_warnings():
        # Warnings about what a format omits do not matter for a temporary file.
        warnings.simplefilter("ignore")
        write(folder / name)
        return (folder / name).read_bytes()


def animation(gif: bytes, alt: str) -> str:
    import base64
    import html

    return f'<img alt="{html.escape(alt)}" src="data:image/gif;base64,{base64.b64encode(gif).decode()}">'
