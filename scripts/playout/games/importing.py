"""Importing a game's Python files, always from their source.

Cached bytecode is trusted on a file's size and time, so it can outlive an edit, and old rules
would then be stored under a new fingerprint.
"""

import itertools
import sys
from importlib import import_module
from importlib.machinery import FileFinder, ModuleSpec, NamespaceLoader, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import ClassVar

from playout.bundle import PACKAGE

BUILT_IN = PACKAGE / "games"

_OWN = "_playout_game_"


class _SourceLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class Namespace:
    """The modules of one game. Two games may each have a `helpers.py`, so one is open at a time."""

    _open: ClassVar["Namespace | None"] = None
    _numbers = itertools.count()

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._package = f"{_OWN}{next(self._numbers)}"
        self._set_aside: dict[str, ModuleType] = {}

    def open(self) -> None:
        """Let the game import what is beside it."""
        if Namespace._open is self or self._folder.parent == BUILT_IN:
            return
        if Namespace._open:
            Namespace._open._close()
        Namespace._open = self
        sys.modules.update(self._set_aside)
        sys.path.append(str(self._folder))  # last, so that a `random.py` there breaks nothing
        for entry in [each for each in sys.path_importer_cache if self.holds(Path(each))]:
            del sys.path_importer_cache[entry]

    def load(self, file: Path) -> ModuleType:
        if self._folder.parent == BUILT_IN:
            return import_module(f"playout.games.{self._folder.name}.{file.stem}")
        # A package of its own makes `from .play import ...` work, and keeps names from clashing.
        if self._package not in sys.modules:
            package = ModuleSpec(self._package, None, is_package=True)
            package.submodule_search_locations = [str(self._folder)]
            sys.modules[self._package] = module_from_spec(package)
        name = f"{self._package}.{file.stem.replace('.', '_')}"
        spec = ModuleSpec(name, loader := _SourceLoader(name, str(file)), origin=str(file))
        spec.has_location = True
        module = sys.modules[name] = module_from_spec(spec)
        loader.exec_module(module)
        return module

    def holds(self, path: Path) -> bool:
        """Is this in the game's folder, and not part of an installation that is kept there too?"""
        installed = (Path(sys.prefix), Path(sys.base_prefix), PACKAGE.parent)
        inside = [place for place in installed if self._folder in place.parents]
        return path.is_relative_to(self._folder) and not any(map(path.is_relative_to, inside))

    def _close(self) -> None:
        beside = [
            name
            for name, module in sys.modules.items()
            if not name.startswith(("playout.", _OWN)) and _is_from_source(module)
        ]
        self._set_aside = {name: sys.modules.pop(name) for name in beside}
        sys.path.remove(str(self._folder))

    @classmethod
    def finder(cls, entry: str) -> FileFinder:
        if Path(entry).parent == BUILT_IN or (cls._open and cls._open.holds(Path(entry))):
            return FileFinder(entry, (_SourceLoader, [".py"]))
        raise ImportError


def _is_from_source(module: ModuleType) -> bool:
    """Loaded by a game, or a folder of such modules with no `__init__.py`."""
    spec = getattr(module, "__spec__", None)
    if isinstance(loader := getattr(spec, "loader", None), NamespaceLoader) and Namespace._open:
        return any(map(Namespace._open.holds, map(Path, module.__path__)))
    return isinstance(loader, _SourceLoader)


sys.path_hooks.insert(0, Namespace.finder)
