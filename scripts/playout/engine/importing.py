"""Importing a game's own modules: apart from any other game's, and always from their source.

Cached bytecode is trusted on a file's size and time, so it can outlive an edit.
"""

import importlib
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from playout.bundle import is_installed
from playout.engine.inputs import Watch

_PACKAGE = "_playout_game"  # so that `from .play import ...` works, and no name clashes
_PASSING = Path(tempfile.gettempdir(), f"playout-{secrets.token_hex(8)}")


class _SourceLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, read: Callable[[str], bytes]) -> None:
        super().__init__(name, path)
        self._read = read

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self._read(self.path), self.path)


class Importer:
    """While it is open, Python's modules are the installed ones and those of one game."""

    def __init__(self, folder: Path, watch: Watch) -> None:
        self._watch, self._read = watch, watch.read_source
        package = ModuleSpec(_PACKAGE, None, is_package=True)
        package.submodule_search_locations = [str(folder)]
        self._modules = {_PACKAGE: module_from_spec(package)}
        self._path = [*sys.path, str(folder)]  # last, so that a `random.py` there breaks nothing
        self.names = {_PACKAGE}
        self._callers = callers_modules()

    @contextmanager
    def open(self) -> Iterator[None]:
        hidden, usual_path = _take(self.names | self._callers), sys.path
        sys.modules.update(self._modules)
        sys.path = self._path
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._modules, self._path, sys.path = _take(self.names), sys.path, usual_path
            sys.modules.update(hidden)

    def load(self, file: Path) -> ModuleType:
        name = f"{_PACKAGE}.{file.stem.replace('.', '_')}"
        if name not in sys.modules:
            importlib.invalidate_caches()
            loader = _SourceLoader(name, str(file), self._read)
            spec = spec_from_file_location(name, file, loader=loader)
            assert spec
            self.names.add(name)
            sys.modules[name] = module_from_spec(spec)
            loader.exec_module(sys.modules[name])
        return sys.modules[name]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python asks this of each import. The other finders do the finding."""
        found = (each.find_spec(name, path, target) for each in sys.meta_path if each is not self)
        spec = next(filter(None, found), None)
        if spec and _is_own(spec):
            self.names.add(name)
            if spec.origin and isinstance(spec.loader, SourceFileLoader):
                spec.loader = _SourceLoader(name, spec.origin, self._read)
            elif spec.origin and Path(spec.origin).is_file():  # an extension module
                self._read(spec.origin)
        elif spec and "." not in name and name not in sys.stdlib_module_names:
            self._watch.note(f"library {name}")
        elif not spec:
            self._watch.note_missing(name, path or sys.path)
        return spec


def callers_modules() -> set[str]:
    """Those that this process has from neither Python nor a library."""
    specs = {name: getattr(each, "__spec__", None) for name, each in list(sys.modules.items())}
    return {name for name, spec in specs.items() if name != "__main__" and _is_own(spec)}


def _is_own(spec: ModuleSpec | None) -> bool:
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return any(place and Path(place).is_absolute() and not is_installed(place) for place in places)


def _take(names: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names if name in sys.modules}


@contextmanager
def no_numba_cache() -> Iterator[None]:
    """Numba's would outlive an edit to any other file or value, so it goes where it cannot last."""
    config = sys.modules.get("numba.core.config", ModuleType("not imported yet"))
    usual = getattr(config, "CACHE_DIR", "")
    vars(config)["CACHE_DIR"] = os.environ["NUMBA_CACHE_DIR"] = f"{_PASSING}/__pycache__"
    try:
        yield
    finally:
        vars(sys.modules.get("numba.core.config", config))["CACHE_DIR"] = usual
        shutil.rmtree(_PASSING, ignore_errors=True)
