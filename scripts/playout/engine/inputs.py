"""What a game reads as it runs, and whether any of that has changed.

Stored work keeps these inputs, each as its kind and name, such as "file prizes.db", with a hash of
its state. It is used again only while they all have the same state.
"""

import hashlib
import os
import re
import sqlite3
import sys
from collections.abc import Collection
from contextlib import closing, suppress
from functools import lru_cache
from importlib.util import source_from_cache
from pathlib import Path

from playout.bundle import PACKAGE, is_installed
from playout.engine.libraries import release
from playout.engine.listening import deaf, is_heard, variable
from playout.engine.sources import Rules, rules_in

Inputs = dict[str, str]

ABSENT = "absent"

_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/share/zoneinfo/", "/usr/share/fonts/")
_FILE_NAME = re.compile(r"\S*\.[A-Za-z]\w{0,9}")


class Watch:
    def __init__(self, folder: Path, play_file: Path, other_hooks: frozenset[str]) -> None:
        self._folder, self._play_file, self._other_hooks = folder, play_file, other_hooks
        self.seen: Inputs = {}
        self.texts: set[str] = set()  # the string constants of its code
        self.texts_of_play: set[str] = set()
        self._written: set[str] = set()

    def read_source(self, path: str) -> bytes:
        """The very bytes that are hashed are the ones that run."""
        name = os.path.relpath(path, self._folder)
        with deaf():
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
            self.seen[what] = ABSENT  # until it is known, as finding out may come back here
            self.seen[what] = self.state(what)

    def note_file(self, path: str, is_written: bool = False, kind: str = "file") -> None:
        path = os.path.abspath(path)  # noqa: PTH100 (a link keeps its name)
        if "/__pycache__/" in path:  # Python looks there first for a module that is loaded by path
            with suppress(ValueError):
                self.note_file(source_from_cache(path))
        elif is_written:
            self._written.add(path)
        elif not (path in self._written or path.startswith(_SYSTEM) or is_installed(f"{path}/")):
            name = os.path.relpath(path, self._folder)
            if f"code {name}" not in self.seen:  # whose wording does not count
                self.note(f"{kind} {name}")

    def note_missing(self, module: str, folders: Collection[str]) -> None:
        """A game may do without a module until there is one."""
        if is_heard(sys._getframe(2)):
            for path in (Path(folder, module.rpartition(".")[2]) for folder in folders):
                self.note_file(f"{path}.py")
                self.note_file(f"{path}/__init__.py")
            if "." not in module:
                self.note(f"library {module}")

    def note_named(self, texts: Collection[str]) -> None:
        """C code opens files unseen, and a game may only look for one, so naming is reading."""
        names = sorted(os.path.expanduser(each) for each in texts if each.isprintable())  # noqa: PTH111
        here = [self._folder / name for name in names]
        folders = set(filter(os.path.isdir, here))  # Path's own tests raise for a long text
        within = (
            folder / name for folder in folders for name in filter(_FILE_NAME.fullmatch, names)
        )
        for path in [*here, *filter(os.path.isfile, within)]:
            if os.path.isfile(path) or _FILE_NAME.fullmatch(path.name):  # noqa: PTH113
                self.note_file(str(path))

    def accept_own_writes(self) -> None:
        """After an import, which may have filled a cache or a database that it then read."""
        for name, was in names_of("file", self.seen).items():
            if name.endswith("-wal") or (now := self.state(f"file {name}")) == was:
                continue
            self.seen[f"file {name}"] = now
            if f"file {name}-wal" in self.seen:  # each writing changes its bytes, if not its rows
                for file in name, f"{name}-wal":
                    del self.seen[f"file {file}"]
                    self._written.add(os.path.normpath(self._folder / file))
                self.note(f"database {name}")

    def state(self, what: str) -> str:
        kind, _, name = what.partition(" ")
        path = Path(os.path.normpath((PACKAGE if kind == "playout" else self._folder) / name))
        with deaf(), suppress(OSError, sqlite3.Error):
            match kind:
                case "variable" if (value := variable(name)) is not None:
                    return _sha256(os.fsencode(value))
                case "library":
                    return release(name)
                case "value" | "values":
                    return self.seen.get(what, ABSENT)
                case "code" | "playout":
                    return self._rules(path, path.read_bytes()).digest
                case "listing":
                    files = (each for each in path.glob("[!.]*") if each.is_file() or name != ".")
                    return _sha256(b"/".join(sorted(os.fsencode(each.name) for each in files)))
                case "database":
                    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
                        return _sha256("".join(database.iterdump()).encode())
                case "file" | "source" if path.is_file():
                    if (status := path.stat()).st_size or not name.endswith("-wal"):
                        return _file_digest(path, status.st_size, status.st_ctime_ns, status.st_ino)
        return ABSENT

    def _rules(self, file: Path, source: bytes) -> Rules:
        return rules_in(source, self._other_hooks if file == self._play_file else frozenset())


def names_of(kind: str, inputs: Inputs) -> dict[str, str]:
    """The inputs of one kind, by their names alone."""
    pairs = ((what.partition(" "), state) for what, state in inputs.items())
    return {name: state for (each, _, name), state in pairs if each == kind}


def only(inputs: Inputs, *kinds: str) -> Inputs:
    return {what: state for what, state in inputs.items() if what.split()[0] in kinds}


def without(inputs: Inputs, *kinds: str) -> Inputs:
    return {what: state for what, state in inputs.items() if what.split()[0] not in kinds}


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@lru_cache(maxsize=1024)
def _file_digest(file: Path, *signs_of_change: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
