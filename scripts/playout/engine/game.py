"""A game: one Python file or a folder, and the hooks that it offers. See docs/add-a-game.md."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import chdir, contextmanager, nullcontext
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from playout.bundle import PACKAGE, is_installed
from playout.engine.arguments import as_declared, as_lists
from playout.engine.importing import Importer, no_numba_cache
from playout.engine.inputs import Inputs, Watch, names_of, only, without
from playout.engine.listening import Variables, listening
from playout.engine.values import UsedValues
from playout.errors import InputError, UnknownNameError
from playout.sampling.blocks import SHORTEST
from playout.whereabouts import doing

DEFAULT_BLOCK_TRIALS = 1 << 12
LONGEST_BLOCK = 1 << 20

# Where a folder keeps each hook. Any of them may also be in play.py.
_PARTS = {
    "play": ("fit", "quantities", "describe", "MAIN_QUANTITY"),
    "plan": ("check", "cost"),
    "exact": ("exact", "exact_error"),
    "figures": ("finding", "figures", "details"),
    "claims": ("claims", "CREDIT"),
}
_PART_OF = {hook: part for part, hooks in _PARTS.items() for hook in hooks}
_BUILT_IN = PACKAGE / "games"
_PLAYING_MODULES = ("playout.games.", "playout.sampling.")

Point = dict[str, Any]


class RefusalError(InputError):
    """A game's `check` or `fit` will not take these parameters."""

    def __init__(self, reason: str, point: Point) -> None:
        super().__init__(reason)
        self.point = point


def built_in_games() -> list[str]:
    return sorted(file.parent.name for file in _BUILT_IN.glob("*/play.py"))


def game_at(path: Path) -> "Game":
    if not ((path / "play.py").is_file() or (path.suffix == ".py" and path.is_file())):
        raise InputError(f"{path} is neither a Python file nor a folder with a play.py")
    return Game(os.path.abspath(path))  # noqa: PTH100 (a link keeps its name, which keys the streams)


class Game:
    def __init__(self, location: str) -> None:
        """`location` is a built-in game's name, or the absolute path of a file or folder."""
        self.location = location
        self.path = _BUILT_IN / location
        self.is_built_in = self.path.parent == _BUILT_IN
        self.is_folder = self.path.is_dir()
        self.folder = self.path if self.is_folder else self.path.parent
        self.name = self.path.name if self.is_folder else self.path.stem
        self.watch = Watch(self.folder, self._file("play"), frozenset(_PART_OF))
        self._modules: dict[Path, ModuleType] = {}
        self._hooks: dict[str, Any] = {}
        self.as_imported: Inputs = {}  # the code that plays, and the values that it uses
        self._keywords: dict[str, list[str]] = {}
        self._variables: Variables = {}
        self._is_running = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self.location,)

    def hook(self, name: str) -> Any:
        """A function or constant of the game, or None. Only the file that holds it is imported."""
        if name not in self._hooks:
            rules = self._module(self._file("play"))
            home = self._module(self._file(_PART_OF.get(name, "play")))
            found = getattr(home, name, None)
            self._hooks[name] = getattr(rules, name, None) if found is None else found
        return self._hooks[name]

    def ask(self, name: str, *given: Any, arguments: Point, otherwise: Any = None) -> Any:
        """Call a hook, if the game has it, with those of `arguments` that it names."""
        if self.hook(name) is None:
            return otherwise
        with self.running(name):
            try:
                result = self.bound(name, arguments, after=len(given))(*given)
            except ValueError as error:
                if name in ("check", "fit") and type(error) is ValueError:
                    raise RefusalError(str(error), arguments) from error
                raise
            return list(result) if inspect.isgenerator(result) else result

    def bound(self, name: str, arguments: Point, after: int) -> Callable[..., Any]:
        """A hook that lacks only its first few arguments. Each call gets lists of its own."""
        wanted = self.takes(name, arguments, after)
        function = partial(self.hook(name), **{each: arguments[each] for each in wanted})
        if not (lists := [each for each in wanted if isinstance(arguments[each], list)]):
            return function
        return lambda *given: function(
            *given,
            **{each: as_declared(arguments[each], self.parameters.get(each)) for each in lists},
        )

    def takes(self, hook: str, offered: Iterable[str], after: int = 0) -> list[str]:
        """Those of the offered names that a hook accepts, after its first few arguments."""
        if hook not in self._keywords:
            declared = inspect.signature(self.hook(hook)).parameters.values()
            self._keywords[hook] = ["**" if p.kind is p.VAR_KEYWORD else p.name for p in declared]
        names = self._keywords[hook]
        return [name for name in offered if name in names[after:] or "**" in names]

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """The keyword-only parameters of `play` and `fit`."""
        if not callable(self.hook("play")):
            raise InputError(f"{self._file('play')} needs a function play(rng, trials, *, ...)")
        functions = list(filter(None, map(self.hook, ("play", "fit"))))
        with self.running("play"):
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
        return {
            each.name: as_lists(each.default) for each in given if each.default is not each.empty
        }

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

    @property
    def files(self) -> list[str]:
        """The names of those that hold its hooks."""
        return sorted({self._file(part).name for part in _PARTS})

    def inputs(self, texts: Iterable[str] = ()) -> Inputs:
        """All that the game has read in this process, and any file that `texts` name."""
        self.hook("play")
        for name, module in list(sys.modules.items()):
            if name.startswith(_PLAYING_MODULES) and module.__file__:
                self.watch.note(f"playout {os.path.relpath(module.__file__, PACKAGE)}")
        if not self.is_built_in:
            self.watch.note("library python")
            self.watch.note("library numpy")
            self.watch.note_named(set(texts))
        return dict(self.watch.seen)

    def inputs_of_play(self, texts: Iterable[str] = ()) -> Inputs:
        """What its trials depend on, which the wording of its code and its other hooks are not."""
        return without(self.inputs({*texts, *self.watch.texts_of_play}), "source", "values")

    def inputs_of_hooks(self) -> Inputs:
        return self.inputs(self.watch.texts - self.watch.texts_of_play)

    def first_changed(self, inputs: Inputs) -> str | None:
        self.hook("play")
        for name in names_of("values", inputs).keys() & self.files:  # which an import finds
            self._module(self.folder / name)
        return next((what for what, was in inputs.items() if self.watch.state(what) != was), None)

    def used_values(self) -> UsedValues:
        """The module-level values that `play` uses, as they are now."""
        play = getattr(self._modules[self._file("play")], "play", None)
        return UsedValues("play", play, self._own_modules(), self.folder)

    @contextmanager
    def running(self, hook: str) -> Iterator[None]:
        """Run the game's code, and put any failure in its author's terms."""
        was_running, self._is_running = self._is_running, True
        try:
            with nullcontext() if was_running or self.is_built_in else self._at_home(hook):
                yield
        except KeyboardInterrupt as error:
            if not (was_running or self.is_built_in) and (line := self._line_of(error)):
                error.add_note(f"The game was at {line[0]}.")
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, InputError) and not isinstance(error, UnknownNameError):
                raise
            raise InputError(self._describe(error, hook)) from error
        finally:
            self._is_running = was_running

    @contextmanager
    def _at_home(self, hook: str) -> Iterator[None]:
        """In its own folder, a relative path means the same in a rehearsal, a job and an audit."""
        with (
            chdir(self.folder),
            self._importer.open(),
            listening(self.watch, self._variables),
            no_numba_cache(),
            doing(f"`{hook}` of {self.path}"),
        ):
            yield

    @cached_property
    def _importer(self) -> Importer:
        return Importer(self.folder, self.watch)

    def _own_modules(self) -> Collection[str]:
        return self._importer.names

    def _describe(self, error: BaseException, hook: str) -> str:
        if isinstance(error, SyntaxError):
            return f"{error.filename} line {error.lineno}: {type(error).__name__}: {error.msg}"
        what = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        if line := self._line_of(error):
            return f"{line[0]}: {what}\n    {line[1]}"
        return f"{self.path}: could not use `{hook}`: {what}"

    def _line_of(self, error: BaseException) -> tuple[str, str] | None:
        """The last of the author's own that it passed through: its place, and its text."""
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            is_own = not (frame.filename.startswith("<frozen") or is_installed(frame.filename))
            if frame.line and (is_own or Path(frame.filename).parent == self.folder):
                return f"{frame.filename} line {frame.lineno}", frame.line
        return None

    def _file(self, part: str) -> Path:
        if not self.is_folder:
            return self.path
        file = self.path / f"{part}.py"
        return file if file.is_file() else self.path / "play.py"

    def _module(self, file: Path) -> ModuleType:
        if file not in self._modules:
            with self.running(file.name):
                if self.is_built_in:
                    self._modules[file] = import_module(f"playout.games.{self.name}.{file.stem}")
                    return self._modules[file]
                self._modules[file] = self._importer.load(file)
                self.watch.accept_own_writes()
                self._note_values(file)
        return self._modules[file]

    def _note_values(self, file: Path) -> None:
        """Before any call can change them."""
        hooks = [getattr(self._modules[file], name, None) for name in _PART_OF]
        others = UsedValues("hooks", hooks, self._own_modules(), self.folder)
        self.watch.texts |= others.texts
        self.watch.seen[f"values {file.name}"] = others.digest
        if file == self._file("play"):
            values = self.used_values()
            self.watch.texts_of_play |= values.texts
            self.watch.seen |= {f"value {name}": each for name, each in values.digests.items()}
            self.as_imported = only(self.watch.seen, "code", "value")
