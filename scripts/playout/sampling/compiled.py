"""The loops that a long run of a user's game spends most on. Compiling takes a second."""

import numpy as np
from numba import njit

from playout.sampling.groups import MOST_VALUES, Counts, Values

_SLOTS = 4 * MOST_VALUES


@njit()
def count(whole: Values, least: int, counts: Counts) -> int:
    """Count from `least` on, until a number has no place. Returns how many were counted."""
    for done in range(whole.size):
        place = np.uint64(whole[done] - least)
        if place >= np.uint64(counts.size):
            return done
        counts[place] += 1
    return whole.size


@njit()
def pool(words: Values, dropped: int) -> tuple[Values, int]:
    """A hash table of the count, the least and the greatest of words alike but for `dropped` bits.

    Also returns how many words it took before it was half full.
    """
    table, used = np.zeros((_SLOTS, 3), np.int64), 0
    for done in range(words.size):
        word = words[done]
        key = word >> dropped
        slot = np.uint64((key ^ word >> 48 & _SLOTS // 2) % _SLOTS)  # each sign has a half
        while table[slot, 0] and table[slot, 1] >> dropped != key:
            slot = np.uint64((slot + np.uint64(7919)) % np.uint64(_SLOTS))
        if not table[slot, 0]:
            if used == _SLOTS // 2:
                return table, done
            table[slot, 1] = table[slot, 2] = word
            used += 1
        table[slot, 0] += 1
        table[slot, 1] = min(table[slot, 1], word)
        table[slot, 2] = max(table[slot, 2], word)
    return table, words.size


@njit()
def limb_sums(words: Values) -> Values:
    """For each sign and exponent of floats, sums of their digits and of those digits' squares.

    The digits are cut into limbs of 18 bits. Columns 0 and 1 weigh 1 and 2 ** 36 in the sum, and
    columns 2 to 6 weigh 1, 2 ** 18, ... 2 ** 72 in the sum of squares.
    """
    sums = np.zeros((4096, 8), np.int64)
    for word in words:
        row = np.uint64(word >> 52 & 0xFFF)
        digits = word & (1 << 52) - 1 | (word >> 52 & 0x7FF > 0) << 52
        low, middle, high = digits & 0x3FFFF, digits >> 18 & 0x3FFFF, digits >> 36
        sums[row, 0] += digits & (1 << 36) - 1
        sums[row, 1] += high
        sums[row, 2] += low * low
        sums[row, 3] += 2 * low * middle
        sums[row, 4] += middle * middle + 2 * low * high
        sums[row, 5] += 2 * middle * high
        sums[row, 6] += high * high
    return sums
