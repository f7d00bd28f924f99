"""`playout init`: a study to start from."""

from pathlib import Path

from playout.bundle import bundled
from playout.errors import InputError

_FILES = ("config.yaml", "dice.py")


def write_starter(folder: Path) -> list[Path]:
    files = [folder / name for name in _FILES]
    for file in files:
        if file.exists() or file.is_symlink():
            raise InputError(f"{file} already exists: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        file.write_bytes(bundled(f"docs/examples/starter/{file.name}").read_bytes())
    return files
