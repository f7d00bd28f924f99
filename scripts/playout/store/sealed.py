"""Stored work: JSON that appears whole or not at all, and is checked whenever it is read.

The checksum covers the file's last two names too, so a shard in the wrong place fails as well.
"""

import hashlib
import json
import os
import secrets
from pathlib import Path
from typing import Any

from playout.errors import PlayoutError

PARTIAL = ".part"

_HEAD, _NECK, _TAIL = b'{"sha256":"', b'","content":', b"}\n"


class DamagedError(PlayoutError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged: it does not match its checksum")


def write(path: Path, content: Any) -> None:
    body = json.dumps(content, separators=(",", ":")).encode()
    write_whole(path, _seal(path, body))


def read(path: Path) -> Any:
    return json.loads(_body(path))


def is_intact(path: Path) -> bool:
    try:
        _body(path)
    except (DamagedError, FileNotFoundError):
        return False
    return True


def write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_partial(path.parent, data).replace(path)


def write_partial(folder: Path, data: bytes) -> Path:
    """Put data on the disk under a name that no other job uses, ready to be renamed."""
    partial = folder / f"{secrets.token_hex(8)}{PARTIAL}"
    try:
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(folder.absolute())) from error
    return partial


def _seal(path: Path, body: bytes) -> bytes:
    checksum = hashlib.sha256(f"{path.parent.name}/{path.name}\n".encode() + body).hexdigest()
    return _HEAD + checksum.encode() + _NECK + body + _TAIL


def _body(path: Path) -> bytes:
    data = path.read_bytes()
    body = data[len(_HEAD) + 64 + len(_NECK) : -len(_TAIL)]
    if data != _seal(path, body):
        raise DamagedError(path)
    return body
