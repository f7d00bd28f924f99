"""Naming work by what makes it."""

import hashlib
import platform
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from playout.bundle import PACKAGE, bundled
from playout.sampling.streams import canonical

_LIBRARIES = ("playout", "numpy", "scipy", "pandas", "matplotlib", "seaborn", "jinja2")
_WRITERS = ("fonttools", "kiwisolver", "pillow")  # they too shape a figure


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(file: Path) -> str:
    """Empty if there is no such file."""
    if not file.is_file():
        return ""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def has_digest(file: Path, digest: str) -> bool:
    """As it is, or before git changed how its lines end."""
    if file_digest(file) == digest or not file.is_file():
        return file.is_file()
    plain = file.read_bytes().replace(b"\r\n", b"\n")
    return digest in (sha256(plain), sha256(plain.replace(b"\n", b"\r\n")))


def fingerprint(*parts: Any) -> str:
    return sha256(canonical(parts).encode())[:16]


def new_name(stem: str) -> str:
    """Work that is made again gets a new name, and so does all that follows from it."""
    return f"{stem}-{secrets.token_hex(4)}"


def code_digest() -> str:
    return _digest_of(PACKAGE.rglob("*.py"), PACKAGE)


def templates_digest() -> str:
    return _digest_of(bundled("report").glob("[!.]*"), bundled("report"))


def versions() -> dict[str, str]:
    from importlib.metadata import version  # slow to import, and no job needs it

    return {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        **{library: version(library) for library in _LIBRARIES + _WRITERS},
    }


def _digest_of(files: Iterable[Path], folder: Path) -> str:
    named = {file.relative_to(folder).as_posix(): file for file in files}
    return fingerprint(
        {n: file_digest(f) for n, f in named.items() if not n.startswith("bundled/")}
    )
