"""Which files a piece of code is made of."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from playout.bundle import PACKAGE

_watchers: list[set[str]] = []


def with_imports(files: Iterable[Path], folder: Path | None = None) -> set[Path]:
    """The files and all that they import, however lazily, from playout or from `folder`."""
    found: set[Path] = set()
    pending = list(files)
    while pending:
        if (file := pending.pop()) not in found:
            found.add(file)
            if file.suffix == ".py":
                pending += _imported_by(file.read_bytes(), file.parent, folder)
    return found


@cache
def _imported_by(source: bytes, here: Path, folder: Path | None) -> list[Path]:
    files = []
    for level, name in _import_statements(source):
        parts = [part for part in name.split(".") if part]
        if level:
            root = Path(os.path.normpath(here.joinpath(*[".."] * (level - 1))))
        elif parts[0] == PACKAGE.name:
            root = PACKAGE.parent
        elif folder and not here.is_relative_to(PACKAGE):
            root = folder
        else:
            continue
        for depth, part in enumerate(parts):
            parent = root.joinpath(*parts[:depth])
            files += [parent / f"{part}.py", parent / part / "__init__.py"]
    return [file for file in files if file.is_file()]


def _import_statements(source: bytes) -> Iterator[tuple[int, str]]:
    with suppress(SyntaxError, ValueError):  # importing the file will say where
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from ((0, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((node.level, f"{node.module or ''}.{each.name}") for each in node.names)


@contextmanager
def watching_reads(paths: set[str]) -> Iterator[None]:
    """Add to `paths` each file that is opened for reading, such as a game's own data."""
    _listen()
    _watchers.append(paths)
    try:
        yield
    finally:
        _watchers.pop()


@cache
def _listen() -> None:
    def note(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and _watchers:
            file, _, flags = details
            if not isinstance(file, int) and flags & os.O_ACCMODE == os.O_RDONLY:
                _watchers[-1].add(os.path.abspath(os.fsdecode(file)))  # noqa: PTH100

    sys.addaudithook(note)
