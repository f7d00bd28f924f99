"""What a game reads as it runs, and whether any of that has changed.

Stored work keeps these inputs, each as its kind and name, such as "file prizes.db", with a hash of
its state. It is used again only while they all have the same state.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib.util import find_spec, source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from playout.bundle import PACKAGE
from playout.engine.importing import is_installed
from playout.engine.sources import Rules, rules_in

Inputs = dict[str, str]

_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/share/zoneinfo/", "/usr/share/fonts/")
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL | os.O_APPEND
# These tell one job from another, and say nothing of a game.
_OF_THE_JOB = re.compile(r"_|SHLVL|(OLD)?PWD|HOSTNAME|TE?MP(DIR)?|\w+_THREADS|(SLURM|SNAKEMAKE)\w+")

_watches: list["Watch"] = []


class Watch:
    def __init__(self, folder: Path, play_file: Path, other_hooks: frozenset[str]) -> None:
        self._folder, self._play_file, self._other_hooks = folder, play_file, other_hooks
        self.seen: Inputs = {}
        self.texts: set[str] = set()  # the string constants of its code
        self.texts_of_play: set[str] = set()
        self._written: set[str] = set()

    @contextmanager
    def active(self) -> Iterator[None]:
        _listen()
        usual = os.environ.__class__
        _watches.append(self)
        os.environ.__class__ = _Environ
        try:
            yield
        finally:
            os.environ.__class__ = usual
            _watches.pop()

    def read_source(self, path: str) -> bytes:
        """The very bytes that are hashed are the ones that run."""
        name = os.path.relpath(path, self._folder)
        with _unwatched():
            source = Path(path).read_bytes()
        if not path.endswith(".py"):
            self.note_file(path)
            return source
        rules = self._rules(Path(path), source)
        self.seen |= {f"code {name}": rules.digest, f"source {name}": _sha256(source)}
        self.texts_of_play |= rules.texts
        self.texts |= rules_in(source).texts
        if name.startswith(".."):
            self.note("variable PYTHONPATH")
        return source

    def note(self, what: str) -> None:
        if what not in self.seen:
            self.seen[what] = self.state(what)

    def note_file(self, path: str, is_written: bool = False) -> None:
        path = os.path.abspath(path)  # noqa: PTH100 (a link keeps its name)
        if "/__pycache__/" in path:  # Python looks there first for a module that is loaded by path
            with suppress(ValueError):
                self.note_file(source_from_cache(path))
        elif is_written:
            self._written.add(path)
        elif not (path in self._written or path.startswith(_SYSTEM) or is_installed(path)):
            self.note(f"file {os.path.relpath(path, self._folder)}")

    def note_named(self, texts: Iterable[str]) -> None:
        """C code opens files unseen, so any text that names one counts as reading it."""
        for text in filter(str.isprintable, sorted(texts)):
            path = os.path.join(self._folder, os.path.expanduser(text))  # noqa: PTH111, PTH118
            is_module = f"code {os.path.relpath(path, self._folder)}" in self.seen
            if os.path.isfile(path) and not is_module:  # noqa: PTH113 (Path's raises for long text)
                self.note_file(path)

    def state(self, what: str) -> str:
        kind, _, name = what.partition(" ")
        file = Path(os.path.normpath((PACKAGE if kind == "playout" else self._folder) / name))
        with _unwatched():
            if kind == "variable":
                return _sha256(os.fsencode(os.environ[name])) if name in os.environ else "absent"
            if kind == "library":
                return _release(name)
            if kind == "value":
                return self.seen.get(what, "absent")
            try:
                if kind in ("code", "playout"):
                    return self._rules(file, file.read_bytes()).digest
                status = file.stat()
                if file.is_file() and status.st_size:
                    return _file_digest(file, status.st_size, status.st_ctime_ns, status.st_ino)
                return _sha256(b"") if file.is_file() and not name.endswith("-wal") else "absent"
            except OSError:
                return "absent"

    def first_changed(self, inputs: Inputs) -> str | None:
        return next((what for what, was in inputs.items() if self.state(what) != was), None)

    def _rules(self, file: Path, source: bytes) -> Rules:
        return rules_in(source, self._other_hooks if file == self._play_file else frozenset())


def names_of(kind: str, inputs: Inputs) -> dict[str, str]:
    """The inputs of one kind, by their names alone."""
    pairs = ((what.partition(" "), state) for what, state in inputs.items())
    return {name: state for (each, _, name), state in pairs if each == kind}


def without(inputs: Inputs, *kinds: str) -> Inputs:
    return {what: state for what, state in inputs.items() if what.split()[0] not in kinds}


class _Environ(os._Environ):  # type: ignore[type-arg]
    def __getitem__(self, name: str) -> Any:
        if _watches and not _OF_THE_JOB.fullmatch(name) and _is_for_the_game(sys._getframe(1)):
            _watches[-1].note(f"variable {name}")
        return super().__getitem__(name)


@cache
def _listen() -> None:
    def hear(event: str, details: tuple[Any, ...]) -> None:
        if not _watches or event not in ("open", "sqlite3.connect"):
            return
        if isinstance(details[0], int) or not _is_for_the_game(sys._getframe(1)):
            return
        path = os.fsdecode(details[0])
        if event == "open":
            _watches[-1].note_file(path, is_written=bool(details[2] & _WRITING))
        elif path:
            database = unquote(urlsplit(path).path) if path.startswith("file:") else path
            for file in database, f"{database}-wal":  # which holds the latest changes
                _watches[-1].note_file(file)

    sys.addaudithook(hear)


def _is_for_the_game(frame: FrameType | None) -> bool:
    """What a library reads as it is imported is its own business."""
    while frame and ((file := frame.f_code.co_filename).startswith("<") or is_installed(file)):
        if frame.f_code.co_name == "<module>" or file.startswith(str(PACKAGE)):
            return False
        frame = frame.f_back
    return True


@contextmanager
def _unwatched() -> Iterator[None]:
    paused, _watches[:] = _watches[:], []
    try:
        yield
    finally:
        _watches[:] = paused


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@lru_cache(maxsize=1024)
def _file_digest(file: Path, *signs_of_change: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@cache
def _release(module: str) -> str:
    """A library's version, and a hash of its files, since one version may be installed twice."""
    if module == "python":
        return f"{sys.version_info.major}.{sys.version_info.minor}"
    if module == "numpy":  # every game has it, and need not wait for the search below
        return str(sys.modules[module].__version__)
    from importlib.metadata import distribution

    releases = [distribution(name) for name in sorted(set(_distributions().get(module, [])))]
    records = [line for each in releases for line in (each.read_text("RECORD") or "").splitlines()]
    files = [line for line in records if line.startswith(module) and "sha256=" in line]
    files = [line for line in files if ".dist-info/" not in line]
    if not files and (spec := find_spec(module)) and spec.has_location and spec.origin:
        files = [_file_digest(Path(spec.origin))]
    versions = " ".join(each.version for each in releases) or "unknown"
    return f"{versions} ({_sha256(''.join(sorted(files)).encode()):.8})"


@cache
def _distributions() -> dict[str, list[str]]:
    from importlib.metadata import packages_distributions

    return dict(packages_distributions())
