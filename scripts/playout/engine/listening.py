"""Hearing what a game's code reads: files, folders, databases and environment variables."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any, Protocol
from urllib.parse import unquote, urlsplit

from playout.bundle import PACKAGE, is_installed

_EVENTS = {"open", "sqlite3.connect", "ctypes.dlopen", "os.listdir", "os.scandir"}
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL | os.O_APPEND
# These tell one job from another, and say nothing of a game.
_OF_THE_JOB = re.compile(
    r"_|SHLVL|(OLD)?PWD|HOSTNAME|TE?MP(DIR)?|NUMBA_CACHE_DIR|\w+_THREADS|(PLAYOUT|SLURM|SNAKEMAKE)\w+"
)

Variables = dict[str, str | None]


class Listener(Protocol):
    def note(self, what: str) -> None: ...
    def note_file(self, path: str, is_written: bool = False, kind: str = "file") -> None: ...


_listeners: list[Listener] = []
_outside: Variables = {}  # what the running game has overwritten


@contextmanager
def listening(listener: Listener, own: Variables) -> Iterator[None]:
    """A game has the variables that it sets, its `own`, to itself."""
    _add_hook()
    usual, os.environ.__class__ = os.environ.__class__, _Environ
    _set(own)
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()
        os.environ.__class__ = usual
        own |= {name: os.environ.get(name) for name in _outside}
        _set(_outside)
        _outside.clear()


@contextmanager
def deaf() -> Iterator[None]:
    paused, _listeners[:] = _listeners[:], []
    try:
        yield
    finally:
        _listeners[:] = paused


def variable(name: str) -> str | None:
    """As it is outside the game."""
    return _outside[name] if name in _outside else os.environ.get(name)


def is_heard(frame: FrameType | None, *unless_in: str) -> bool:
    """Is this the game's doing? What a library reads as it is imported is its own business."""
    while frame and ((file := frame.f_code.co_filename).startswith("<") or is_installed(file)):
        is_other = file.startswith(str(PACKAGE)) or any(each in file for each in unless_in)
        if is_other or frame.f_code.co_name == "<module>":
            return False
        frame = frame.f_back
    return bool(_listeners)


def _is_a_librarys_scan(frame: FrameType) -> bool:
    """Numba, for one, goes through all the variables in search of its own."""
    is_scan = frame.f_code.co_name in ("__iter__", "copy")
    return bool(is_scan and frame.f_back and is_installed(frame.f_back.f_code.co_filename))


def _set(variables: Variables) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


class _Environ(os._Environ):  # type: ignore[type-arg]
    def __getitem__(self, name: str) -> Any:
        frame = sys._getframe(1)
        if not (_OF_THE_JOB.fullmatch(name) or _is_a_librarys_scan(frame)) and is_heard(frame):
            _listeners[-1].note(f"variable {name}")
        return super().__getitem__(name)

    def __setitem__(self, name: str, value: str) -> None:
        self._keep(name)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        self._keep(name)
        super().__delitem__(name)

    def _keep(self, name: str) -> None:
        with deaf():
            _outside.setdefault(name, self.get(name))


@cache
def _add_hook() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, details: tuple[Any, ...]) -> None:
    if not _listeners or event not in _EVENTS or isinstance(details[0], int):
        return
    listener, path, frame = _listeners[-1], os.fsdecode(details[0] or "."), sys._getframe(1)
    if event.startswith("os."):
        if is_heard(frame, "importlib"):  # which lists folders in search of modules
            listener.note_file(path, kind="listing")
    elif not is_heard(frame):
        return
    elif event == "sqlite3.connect":
        database = unquote(urlsplit(path).path) if path.startswith("file:") else path
        for file in database, f"{database}-wal":  # which holds the latest changes
            listener.note_file(file)
    else:
        listener.note_file(path, is_written=event == "open" and bool(details[2] & _WRITING))
