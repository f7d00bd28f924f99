"""Counting values in groups: each alone while they are few, and then pooled by leading bits."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_VALUES = 1 << 14
FLOAT_BITS = 53

Values = NDArray[Any]
Counts = NDArray[np.int64]


class Groups(NamedTuple):
    values: Values  # ascending; of a pool, the least
    highs: Values  # the greatest of each pool, or else the values again
    counts: Counts
    bits: int | None  # the leading bits that a pool shares, or None if there are no pools


def count_from(least: int, span: int, whole: Values) -> Counts:
    """How often each of the few numbers from `least` to `least` + `span` occurs."""
    if span < 128 and whole.size >= 1 << 14 and whole.size % 2 == 0 and whole.dtype != object:
        # Counting bytes two at a time halves the slowest part of the quickest games.
        offsets = whole.astype(np.uint8)
        offsets -= least % 256
        pairs = np.bincount(offsets.view(np.uint16), minlength=256 * (span + 1))
        grid = pairs.reshape(-1, 256)[:, : span + 1]
        return np.asarray(grid.sum(axis=0) + grid.sum(axis=1))
    wide = whole.astype(np.int64) if whole.itemsize < 8 else whole
    return np.bincount((wide - least).astype(np.intp, copy=False))


def by_sorting(values: Values) -> Groups:
    ordered = np.sort(values)
    is_real = values.dtype.kind == "f"
    ordered, starts, bits = _cut(ordered if is_real else narrowed(ordered), is_real, None)
    stops = np.append(starts[1:], ordered.size)
    return Groups(ordered[starts], ordered[stops - 1], stops - starts, bits)


def by_pooling(floats: Values, bits: int) -> Groups:
    """Where `bits` is known to be the most that can stay, a table does the work of a sort."""
    from playout.sampling.compiled import pool

    table, taken = pool(floats.view(np.int64), FLOAT_BITS - bits)
    table = table[table[:, 0] > 0]
    ends = table[:, 1:].view(np.float64).T  # which, as words, are reversed below zero
    pools = Groups(np.minimum(*ends), np.maximum(*ends), table[:, 0], bits)
    rest = [by_sorting(floats[taken:])] if taken < floats.size else []
    return joined([pools, *rest], is_real=True)


def joined(parts: list[Groups], is_real: bool) -> Groups:
    values, highs, counts = (np.concatenate([part[field] for part in parts]) for field in range(3))
    order = np.argsort(values, kind="stable")
    bits = min((part.bits for part in parts if part.bits), default=None)
    values, starts, bits = _cut(values[order], is_real, bits)
    highs = np.maximum.reduceat(highs[order].astype(values.dtype, copy=False), starts)
    return Groups(values[starts], highs, np.add.reduceat(counts[order], starts), bits)


def narrowed(values: Values) -> Values:
    """Ascending whole numbers as int64 if they fit, and else as Python's own."""
    fits = int(values[0]) >= -(2**63) and int(values[-1]) < 2**63
    return values.astype(np.int64 if fits else object, copy=False)


def _cut(ordered: Values, is_real: bool, bits: int | None) -> tuple[Values, Values, int | None]:
    """The values in the type that is kept, where each group starts, and the pools' bits."""
    if not (is_real or bits):
        differs = ordered[1:] != ordered[:-1]
        if np.count_nonzero(differs) < MOST_VALUES:
            return ordered, _starts(differs), None
    floats = ordered.astype(np.float64, copy=False)
    words = floats.view(np.uint64)
    changes = words[1:] ^ words[:-1]  # the bits in which neighbours differ
    if 0 < (turn := int(floats.searchsorted(0))) < floats.size:  # cut to 0, both signs are one
        changes[turn - 1] = (int(words[turn - 1]) | int(words[turn])) % 2**63
    dropped = FLOAT_BITS - (bits or FLOAT_BITS)
    if np.count_nonzero(changes >= 1 << dropped) >= MOST_VALUES:
        dropped = int(np.partition(changes, -MOST_VALUES)[-MOST_VALUES]).bit_length()
    is_exact = is_real and not bits and not dropped
    return floats, _starts(changes >= 1 << dropped), None if is_exact else FLOAT_BITS - dropped


def _starts(differs: NDArray[np.bool_]) -> Values:
    return np.concatenate([[0], np.flatnonzero(differs) + 1])
