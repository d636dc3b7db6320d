"""Exceptions and warnings. Their messages are those of the command line."""

import sys
import warnings
from collections.abc import Iterable


class Error(Exception):
    """The base class of all of ashlab's errors."""


class InputError(Error, ValueError):
    """The input is malformed, or its parts contradict each other."""


class UnsupportedError(Error, ValueError):
    """The input is understood, but ashlab cannot do what it asks."""


class LimitError(Error):
    """A documented limit or the memory budget would be exceeded."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


def warn(messages: Iterable[str]) -> None:
    """The warnings point at the first caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, stacklevel=level)
