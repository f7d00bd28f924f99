"""Naming work by all that makes it: its inputs, the bytes of its code, and library versions."""

import hashlib
import os
import platform
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playout.bundle import PACKAGE, bundled
from playout.errors import PlayoutError
from playout.games.game import Game
from playout.games.sources import with_imports
from playout.sampling.streams import canonical

_OURS = "playout:"
_LIBRARIES = ("playout", "numpy", "scipy", "pandas", "matplotlib", "seaborn", "jinja2")
_WRITERS = ("fonttools", "pillow")  # they shape the bytes of PDFs and PNGs

Code = dict[str, str]
"""The SHA-256 of each file, by a name that does not say where it is installed."""


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint(*parts: Any) -> str:
    return sha256(canonical(parts).encode())[:16]


def code_of(module: str, game: Game | None = None, *parts: str) -> Code:
    """The code of one of playout's modules, and of these parts of a game."""
    files = with_imports([PACKAGE / module]) | (game.files(*parts) if game else set())
    return _hashes(files, game)


def templates() -> Code:
    files = sorted(bundled("report").glob("[!.]*"))
    return {f"{_OURS}report/{file.name}": sha256(file.read_bytes()) for file in files}


def own_files(code: Code) -> Code:
    """The part of some code that is a user's."""
    return {name: digest for name, digest in code.items() if not name.startswith(_OURS)}


def first_changed(code: Code, game: Game | None) -> Path | None:
    for name, digest in code.items():
        file = _file(name, game)
        if not file.is_file() or sha256(file.read_bytes()) != digest:
            return file
    return None


@contextmanager
def unchanged(code: Code, game: Game | None) -> Iterator[None]:
    """Keep work that newer code made from being stored under an older fingerprint."""

    def check() -> None:
        if file := first_changed(code, game):
            raise PlayoutError(f"{file} changed after this run began: run again to use it")

    check()
    yield
    check()
    for name in sorted(_hashes(game.files_read("play"), game).keys() - code) if game else ():
        raise PlayoutError(
            f"the game opened {_file(name, game)} only now, so an edit to it would go unseen: "
            "read it when the game is imported"
        )


def versions() -> dict[str, str]:
    from importlib.metadata import version  # slow to import, and no job needs it

    return {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        **{library: version(library) for library in _LIBRARIES + _WRITERS},
    }


def _hashes(files: Iterable[Path], game: Game | None) -> Code:
    def name(file: Path) -> str:
        if game is None or file.is_relative_to(PACKAGE):
            return _OURS + file.relative_to(PACKAGE).as_posix()
        return os.path.relpath(file, game.folder)

    return dict(sorted((name(file), sha256(file.read_bytes())) for file in files))


def _file(name: str, game: Game | None) -> Path:
    if game and not name.startswith(_OURS):
        return game.folder / name
    ours = name.removeprefix(_OURS)
    return bundled(ours) if ours.startswith("report/") else PACKAGE / ours
