"""A game: one Python file or a folder, and the hooks that it offers. See docs/add-a-game.md."""

import inspect
import os
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, contextmanager
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from playout.bundle import PACKAGE
from playout.errors import InputError
from playout.games.importing import BUILT_IN, Namespace
from playout.games.sources import watching_reads, with_imports
from playout.sampling.blocks import SHORTEST

DEFAULT_BLOCK_TRIALS = 1 << 12
LONGEST_BLOCK = 1 << 20

# Where a folder keeps each hook. Any of them may also be in play.py, like the rest.
_PARTS = {
    "plan": ("check", "cost"),
    "exact": ("exact", "exact_error"),
    "figures": ("finding", "figures", "details"),
    "claims": ("claims", "CREDIT"),
}
_PART_OF = {hook: part for part, hooks in _PARTS.items() for hook in hooks}

_NOT_DATA = (sys.prefix, sys.base_prefix, str(PACKAGE), "/dev", "/etc", "/proc", "/sys", "/usr")

Point = dict[str, Any]


class RefusalError(InputError):
    """A game's `check` or `fit` will not take these parameters."""


def built_in_games() -> list[str]:
    return sorted(file.parent.name for file in BUILT_IN.glob("*/play.py"))


class Game:
    def __init__(self, location: str) -> None:
        """`location` is a built-in game's name, or the absolute path of a file or folder."""
        self.location = location
        self.path = BUILT_IN / location
        self.is_built_in = self.path.parent == BUILT_IN
        self.is_folder = self.path.is_dir()
        self.folder = self.path if self.is_folder else self.path.parent
        self.name = self.path.name if self.is_folder else self.path.stem
        self._namespace = Namespace(self.folder)
        self._modules: dict[Path, ModuleType] = {}
        self._hooks: dict[str, Any] = {}
        self._read: defaultdict[Path, set[str]] = defaultdict(set)

    def hook(self, name: str) -> Any:
        """A function or constant of the game, or None. Only the file that holds it is imported."""
        if name not in self._hooks:
            found = (getattr(self._module(self._file(part)), name, None) for part in _homes(name))
            self._hooks[name] = next((each for each in found if each is not None), None)
        return self._hooks[name]

    def ask(self, name: str, *given: Any, arguments: Point, otherwise: Any = None) -> Any:
        """Call a hook, if the game has it, with those of `arguments` that it names."""
        if (function := self.hook(name)) is None:
            return otherwise
        with self.running(name):
            wanted = self.takes(name, arguments, after=len(given))
            keywords = {each: self._fresh(each, arguments[each]) for each in wanted}
            result = function(*given, **keywords)
            return list(result) if inspect.isgenerator(result) else result

    def takes(self, hook: str, offered: Iterable[str], after: int = 0) -> list[str]:
        """Those of the offered names that a hook accepts, after its first few arguments."""
        names = _keywords(self.hook(hook), after)
        return [name for name in offered if name in names or "**" in names]

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """The keyword-only parameters of `play` and `fit`."""
        if not callable(self.hook("play")):
            raise InputError(f"{self._file('play')} needs a function play(rng, trials, *, ...)")
        with self.running("play"):
            functions = filter(None, map(self.hook, ("play", "fit")))
            signatures = [inspect.signature(each, eval_str=True) for each in functions]
        for each in list(signatures[0].parameters.values())[2:]:
            if each.kind is each.POSITIONAL_OR_KEYWORD and not self.hook("fit"):
                raise InputError(
                    f"{self._file('play')}: put a * before `{each.name}`, as in "
                    f"play(rng, trials, *, {each.name}): the config sets what follows it"
                )
        every = (each for signature in signatures for each in signature.parameters.values())
        return {each.name: each for each in every if each.kind is each.KEYWORD_ONLY}

    @cached_property
    def defaults(self) -> Point:
        given = self.parameters.values()
        return {each.name: each.default for each in given if each.default is not each.empty}

    @cached_property
    def block_trials(self) -> int:
        length = self.hook("BLOCK_TRIALS") or DEFAULT_BLOCK_TRIALS
        if not (type(length) is int and SHORTEST <= length <= LONGEST_BLOCK) or length & length - 1:
            raise InputError(
                f"{self._file('play')}: BLOCK_TRIALS must be a power of two "
                f"from {SHORTEST} to {LONGEST_BLOCK:,}, not {length!r}"
            )
        return length

    @property
    def rules(self) -> str:
        described = inspect.getdoc(self.hook("play"))
        return described or inspect.getdoc(self._module(self._file("play"))) or ""

    def files(self, *parts: str) -> set[Path]:
        """What these parts of the game are made of: code, and what they have read so far."""
        return with_imports({*map(self._file, parts), *self.files_read(*parts)}, self.folder)

    def files_read(self, *parts: str) -> set[Path]:
        read = {Path(path) for part in parts for path in self._read[self._file(part)]}
        return set() if self.is_built_in else set(filter(self._is_users, read))

    def _is_users(self, file: Path) -> bool:
        """A file of the game's, and not a library's, the system's or a cache."""
        names = Path(os.path.relpath(file, self.folder)).parts
        is_cache = any(
            name.startswith((".", "__pycache__")) and name != ".." for name in names[:-1]
        )
        is_data = file.suffix != ".py" and not any(map(file.is_relative_to, _NOT_DATA))
        return (self._namespace.holds(file) or is_data) and not is_cache and file.is_file()

    @contextmanager
    def running(self, hook: str, file: Path | None = None) -> Iterator[None]:
        """Run the game's code, and put any failure in its author's terms."""
        self._namespace.open()
        reads = self._read[file or self._file(_homes(hook)[0])]
        try:
            # A relative path then means the same in a rehearsal, a job and an audit.
            with chdir(self.folder), watching_reads(reads):
                yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            if hook in ("check", "fit") and type(error) is ValueError:
                raise RefusalError(str(error)) from error
            raise InputError(self._describe(error, hook)) from error

    def _describe(self, error: BaseException, hook: str) -> str:
        if isinstance(error, SyntaxError):
            return f"{error.filename} line {error.lineno}: {type(error).__name__}: {error.msg}"
        what = f"{type(error).__name__}: {error}"
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if self._namespace.holds(Path(frame.filename)):
                return f"{frame.filename} line {frame.lineno}: {what}\n    {frame.line}"
        return f"{self.path}: could not use `{hook}`: {what}"

    @cache  # noqa: B019 (games live as long as the process)
    def _file(self, part: str) -> Path:
        if not self.is_folder:
            return self.path
        file = self.path / f"{part}.py"
        return file if file.is_file() else self.path / "play.py"

    def _module(self, file: Path) -> ModuleType:
        if file not in self._modules:
            with self.running(file.name, file):
                self._modules[file] = self._namespace.load(file)
        return self._modules[file]

    def _fresh(self, name: str, value: Any) -> Any:
        """A list as the game declares it, and a copy, so no block sees what another changed."""
        if not isinstance(value, list):
            return value
        declared = self.parameters.get(name)
        items = [self._fresh("", item) for item in value] if _is_nested(value) else list(value)
        return tuple(items) if declared and _wants_tuple(declared) else items


def _homes(hook: str) -> tuple[str, ...]:
    return (_PART_OF[hook], "play") if hook in _PART_OF else ("play",)


@cache
def _keywords(function: Callable[..., Any], positional: int) -> tuple[str, ...]:
    later = list(inspect.signature(function).parameters.values())[positional:]
    return tuple("**" if each.kind is each.VAR_KEYWORD else each.name for each in later)


def _is_nested(items: list[Any]) -> bool:
    return list in set(map(type, items))


def _wants_tuple(parameter: inspect.Parameter) -> bool:
    kind = parameter.annotation
    while hasattr(kind, "__origin__"):
        kind = kind.__origin__
    return kind is tuple or (kind is not list and isinstance(parameter.default, tuple))
