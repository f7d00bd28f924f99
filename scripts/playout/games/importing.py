"""Importing a game's Python files, always from their source.

Cached bytecode is trusted on a file's size and time, so it can outlive an edit, and old rules
would then be stored under a new fingerprint.
"""

import hashlib
import sys
from importlib import import_module
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from playout.bundle import PACKAGE

BUILT_IN = PACKAGE / "games"


class _SourceLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Folders:
    """Lets one game's folder at a time be imported from, as two may each have a `helpers.py`."""

    def __init__(self) -> None:
        self.current: Path | None = None
        self._set_aside: dict[Path, dict[str, ModuleType]] = {}
        sys.path_hooks.insert(0, self._finder)

    def enter(self, folder: Path) -> None:
        if folder == self.current:
            return
        if self.current:
            sys.path.remove(str(self.current))
            names = [name for name, module in sys.modules.items() if self._is_beside(name, module)]
            self._set_aside[self.current] = {name: sys.modules.pop(name) for name in names}
        self.current = folder
        sys.modules.update(self._set_aside.pop(folder, {}))
        sys.path.append(str(folder))  # last, so that a `random.py` there breaks nothing
        sys.path_importer_cache.pop(str(folder), None)

    def _is_beside(self, name: str, module: ModuleType) -> bool:
        loader = getattr(getattr(module, "__spec__", None), "loader", None)
        return isinstance(loader, _SourceLoader) and not name.startswith(("playout.", "_playout"))

    def _finder(self, entry: str) -> FileFinder:
        folder = Path(entry)
        if folder.parent == BUILT_IN or (self.current and is_users(folder, self.current)):
            return FileFinder(entry, (_SourceLoader, [".py"]))
        raise ImportError


def is_users(path: Path, folder: Path) -> bool:
    """Is this in a game's folder, and not part of an installation that is kept there too?"""
    installed = (Path(sys.prefix), Path(sys.base_prefix), PACKAGE)
    inside = [place for place in installed if place.is_relative_to(folder)]
    return path.is_relative_to(folder) and not any(map(path.is_relative_to, inside))


folders = _Folders()


def import_file(file: Path) -> ModuleType:
    if file.parent.parent == BUILT_IN:
        return import_module(f"playout.games.{file.parent.name}.{file.stem}")
    # A package of its own makes `from .play import ...` work, and keeps its name from clashing.
    package = f"_playout_{hashlib.sha256(bytes(file.parent)).hexdigest()[:12]}"
    if package not in sys.modules:
        sys.modules[package] = module_from_spec(ModuleSpec(package, None, is_package=True))
        sys.modules[package].__path__.append(str(file.parent))
    name = f"{package}.{file.stem.replace('.', '_')}"
    loader = _SourceLoader(name, str(file))
    spec = spec_from_file_location(name, file, loader=loader)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    return module
