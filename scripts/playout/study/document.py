"""A config as it was typed: plain values, and where each came from.

PyYAML parses the structure. Its own reading of values is not used, as that makes `010` into 8
and `16:00` into 960, leaves `1e6` as text, and keeps the last of two equal keys.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import yaml

from playout.bundle import bundled
from playout.errors import InputError
from playout.study.text import read_number, read_text

MOST_BYTES = 1_000_000
MOST_VALUES = 200_000

_PASTED_SPACES = re.compile(r"(?:^|(?<=[:,]))[ \xa0]+", re.MULTILINE)  # web pages use no-break ones
_WORDS: dict[str, Any] = {"true": True, "false": False, "null": None, "~": None, "": None}
_WORDS |= {".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf}

Keys = tuple[str, ...]


class Origin(NamedTuple):
    place: str
    folder: Path | None  # what paths start from; None where a document may name no files


@dataclass
class Document:
    tree: Any
    origins: dict[Keys, Origin] = field(default_factory=dict)

    @classmethod
    def read(cls, file: Path) -> Self:
        reader = _Reader(str(file), file.absolute().parent, has_lines=True)
        text = _PASTED_SPACES.sub(lambda run: " " * len(run[0]), read_text(file, MOST_BYTES))
        return cls(reader.parse(text, ()), reader.origins)

    @classmethod
    def of(cls, tree: Any, place: str, folder: Path | None) -> Self:
        """A config that Python gives, in which a range, a tuple or an array is a list."""
        return cls(_plain(tree), {(): Origin(place, folder)})

    def override(self, assignment: str, flag: str = "--set", merge: bool = False) -> None:
        """Apply `KEY=VALUE` from a command line, where paths start from the current folder."""
        dotted, equals, text = assignment.partition("=")
        if not (equals and dotted):
            raise InputError(f"{flag} takes KEY=VALUE, such as trials=1e7, not {assignment!r}")
        keys = self._keys(dotted.strip())
        reader = _Reader(flag, Path.cwd(), has_lines=False)
        value = reader.parse(text, keys)
        for key in reversed(keys):
            value = {key: value}
        self.update(Document(value, reader.origins), depth=None if merge else len(keys))

    def update(self, other: "Document", depth: int | None = None) -> None:
        """Take the values of another document, merging its maps down to `depth`."""
        self.tree = _merged(self.tree, other.tree, depth)
        self.origins = (
            other.origins
            | self.origins
            | {keys: origin for keys, origin in other.origins.items() if len(keys) >= (depth or 1)}
        )

    def origin(self, keys: Keys) -> Origin:
        while keys not in self.origins:
            keys = keys[:-1]
        return self.origins[keys]

    def mistake(self, keys: Keys, what: str) -> InputError:
        return _mistake(self.origin(keys).place, keys, what)

    def _keys(self, dotted: str) -> Keys:
        """Split at dots, but not at those within a name that the config already has."""
        keys: list[str] = []
        here = self.tree
        while dotted:
            names = here if isinstance(here, dict) else {}
            known = [name for name in names if f"{dotted}.".startswith(f"{name}.")]
            keys.append(max(known, key=len, default=dotted.partition(".")[0]))
            here, dotted = names.get(keys[-1]), dotted[len(keys[-1]) + 1 :]
        return tuple(keys)


def read_config(files: Sequence[Path]) -> Document:
    """The given files, merged in order; or else ./config.yaml, or else the default study."""
    local = Path("config.yaml")
    first, *others = files or [local if local.exists() else bundled("config.yaml")]
    document = Document.read(first)
    for file in others:
        document.update(Document.read(file))
    return document


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float) and value.is_integer():  # as a config's 1e6 is read
        return int(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in (value[:MOST_VALUES] if type(value) is range else value)]
    if not isinstance(value, Path | str | int | float | None):
        hint = ": give a game by its file, or use simulate" if callable(value) else ""
        raise InputError(f"a config holds numbers, text, lists and dicts, not {value!r:.60}{hint}")
    return str(value) if isinstance(value, Path) else value


def _mistake(place: str, keys: Keys, what: str) -> InputError:
    path = ".".join(key if key.isprintable() else repr(key) for key in keys)
    return InputError(f"{place}: {path:.200}: {what}" if keys else f"{place}: {what}")


def _merged(old: Any, new: Any, depth: int | None) -> Any:
    if depth == 0 or not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    deeper = depth and depth - 1
    return old | {key: _merged(old.get(key), value, deeper) for key, value in new.items()}


class _Reader:
    def __init__(self, name: str, folder: Path, has_lines: bool) -> None:
        self._name, self._folder, self._has_lines = name, folder, has_lines
        self._values = 0
        self.origins: dict[Keys, Origin] = {}

    def parse(self, text: str, keys: Keys) -> Any:
        for depth in range(len(keys) + 1):
            self.origins[keys[:depth]] = Origin(self._name, self._folder)
        try:
            root = yaml.compose(text, yaml.BaseLoader)
            return root and self._value(root, keys)
        except yaml.MarkedYAMLError as error:
            problem = ", ".join(filter(None, [error.context, error.problem]))
            if "'\\t'" in problem:
                problem = "it has a tab, where only spaces will do"
            raise _mistake(self._place(error.problem_mark), keys, f"not YAML: {problem}") from error
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            what = f"has the control character {text[error.position]!r}"
            raise InputError(f"{self._name} line {line}: {what}") from error
        except (OverflowError, ValueError) as error:
            raise _mistake(self._name, keys, "has a \\U escape that is no character") from error
        except RecursionError as error:
            raise _mistake(self._name, keys, "is nested too deeply, or holds itself") from error

    def _place(self, mark: Any) -> str:
        return f"{self._name} line {mark.line + 1}" if self._has_lines else self._name

    def _value(self, node: yaml.Node, keys: Keys) -> Any:
        self._values += 1
        if self._values > MOST_VALUES:
            raise InputError(f"{self._name} expands to more than {MOST_VALUES:,} values")
        if isinstance(node, yaml.MappingNode):
            return self._map(node, keys)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, keys) for item in node.value]
        if isinstance(node, yaml.ScalarNode) and node.style:  # quoted, so text
            return node.value
        number = read_number(node.value)
        return _WORDS.get(node.value.lower(), node.value) if number is None else number

    def _map(self, node: yaml.MappingNode, keys: Keys) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key, value in node.value:
            place = self._place(key.start_mark)
            if not isinstance(key, yaml.ScalarNode):
                raise _mistake(place, keys, "a key must be plain text")
            here = (*keys, key.value)
            if key.value in own:
                raise _mistake(place, here, f"is given twice, first at {self.origins[here].place}")
            self.origins[here] = Origin(place, self._folder)
            own[key.value] = self._value(value, here)
        inherited = own.pop("<<", [])
        for other in inherited if isinstance(inherited, list) else [inherited]:
            if not isinstance(other, dict):
                raise _mistake(self._place(node.start_mark), keys, "<< takes a map")
            own = other | own
        return own
