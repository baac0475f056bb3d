"""Exceptions and warnings."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path


class Error(ValueError):
    """Bad input. Its message says how to fix it."""

    path: Path | None = None
    """The file at fault, if there is one."""
    line: int | None = None
    """The line at fault, counted from 1."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class NotFoundError(FileError, FileNotFoundError):
    """A file does not exist."""


class RenderWarning(UserWarning):
    """Something may spoil an image or a score, such as a missing texture."""


def of_kind(kind: str, message: str, path: str | os.PathLike[str] | None, line: int | None) -> Error:
    """The native half raises its errors through this."""
    error = {"NotFound": NotFoundError, "Io": FileError}.get(kind, Error)(message)
    error.path, error.line = None if path is None else Path(path), line
    return error


def warn(messages: Iterable[str], depth: int = 1) -> None:
    """Warns at the user's line, which is `depth` calls above the caller."""
    for message in messages:
        warnings.warn(message, RenderWarning, stacklevel=depth + 2)
