"""The digests of tallies, as docs/reproducibility.md defines them."""

import hashlib
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from playout.sampling.groups import Values
from playout.sampling.streams import canonical
from playout.sampling.tally import Tallies, Tally


def point_digest(tallies: Tallies) -> str:
    texts = (
        b"%b:%b" % (canonical(name).encode(), _text(tallies[name])) for name in sorted(tallies)
    )
    return hashlib.sha256(b"{%b}" % b",".join(texts)).hexdigest()


def experiment_digest(point_digests: Iterable[str]) -> str:
    return hashlib.sha256("".join(point_digests).encode()).hexdigest()


def _text(tally: Tally) -> bytes:
    record: dict[str, Any] = (
        {"bits": tally.bits, "highs": _numbers(tally.highs)} if tally.bits else {}
    )
    record |= {"kind": tally.kind, "total": str(tally.total), "squares": str(tally.squares)}
    record |= {"values": _numbers(tally.values), "counts": tally.counts.tolist()}
    return msgspec.json.encode(record, order="sorted")


def _numbers(values: Values) -> list[Any]:
    """msgspec writes floats ten times as fast as Python, and alike unless they need an exponent."""
    numbers: list[Any] = values.tolist()
    if values.dtype.kind == "f":
        for at in np.flatnonzero(values == np.floor(values)).tolist():
            numbers[at] = int(numbers[at])
        for at in np.flatnonzero((abs(values) < 1e-4) & (values != 0)).tolist():
            numbers[at] = msgspec.Raw(repr(numbers[at]))
    return numbers
