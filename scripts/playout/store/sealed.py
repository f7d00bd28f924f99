"""Stored work: a file that appears whole or not at all, and is checked whenever it is opened.

It holds any number of pieces, then a typed record in JSON that says where they are, the record's
length, and a checksum. That covers the file's last two names too, so a misplaced file fails it.
"""

import hashlib
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

import msgspec

from playout.engine.game import Game
from playout.errors import PlayoutError

PARTIAL = ".part"

_CHUNK = 1 << 20
_LENGTH, _CHECKSUM = 8, 32  # bytes

T = TypeVar("T")


class DamagedError(PlayoutError):
    """A stored file is not as it was written."""


class Span(NamedTuple):
    start: int
    size: int


class Writer:
    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._checksum = file, _checksum(path)

    def add(self, chunks: Iterable[bytes], *digests: "hashlib._Hash") -> Span:
        start = self._file.tell()
        for chunk in chunks:
            self._file.write(chunk)
            for digest in self._checksum, *digests:
                digest.update(chunk)
        return Span(start, self._file.tell() - start)

    def seal(self, record: Any) -> None:
        text = json.dumps(msgspec.to_builtins(record, enc_hook=_plain)).encode()
        self.add([text, len(text).to_bytes(_LENGTH)])
        self._file.write(self._checksum.digest())


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with partial_file(path.parent) as file:
        yield Writer(file, path)
    Path(file.name).replace(path)


def write(path: Path, record: Any) -> None:
    with writing(path) as writer:
        writer.seal(record)


def read(path: Path, kind: type[T]) -> T:
    end, checksum = path.stat().st_size - _CHECKSUM, _checksum(path)
    for chunk in chunks(path, Span(0, end)):
        checksum.update(chunk)
    if end < _LENGTH or checksum.digest() != fetch(path, Span(end, _CHECKSUM)):
        raise DamagedError(f"{path} is damaged: it does not match its checksum")
    size = int.from_bytes(fetch(path, Span(end - _LENGTH, _LENGTH)))
    try:
        record = json.loads(fetch(path, Span(max(end - _LENGTH - size, 0), min(size, end))))
        return msgspec.convert(record, kind, dec_hook=lambda _, location: Game(location))
    except (ValueError, msgspec.ValidationError) as error:
        raise DamagedError(f"{path} is damaged: {error}") from error


def read_if_intact(path: Path, kind: type[T]) -> T | None:
    try:
        return read(path, kind)
    except (DamagedError, FileNotFoundError):
        return None


def fetch(path: Path, span: Span) -> bytes:
    return b"".join(chunks(path, span))


def chunks(path: Path, span: Span) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(max(span.start, 0))
        left = span.size
        while left > 0 and (chunk := file.read(min(left, _CHUNK))):
            left -= len(chunk)
            yield chunk


@contextmanager
def partial_file(folder: Path) -> Iterator[BinaryIO]:
    """A file under a name that no other job uses. Afterwards it is on the disk, to be renamed."""
    partial = folder / f"{secrets.token_hex(8)}{PARTIAL}"
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(folder.absolute())) from error
        raise


def _checksum(path: Path) -> "hashlib._Hash":
    return hashlib.sha256(f"{path.parent.name}/{path.name}\n".encode())


def _plain(value: Any) -> Any:
    return value.location if isinstance(value, Game) else value.item()  # or a number of NumPy's
