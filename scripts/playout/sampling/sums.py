"""The sum of numbers, and of their squares, with no rounding at all."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LIMB_BITS = 21  # so that products of limbs add up in int64
_AT_ONCE = 1 << 14  # the limbs of so many stay in the processor's cache


def of_whole(values: NDArray[Any], bits: int) -> tuple[int, int]:
    """For whole numbers of any type, which are under 2 ** `bits` in size."""
    if bits > 63:
        return sum(whole := values.tolist()), sum(value * value for value in whole)
    total = squares = 0
    for start in range(0, values.size, _AT_ONCE):
        rest = values[start : start + _AT_ONCE].astype(np.int64)
        limbs = {}
        for place in range(0, bits - _LIMB_BITS, _LIMB_BITS):
            limbs[place] = rest & (1 << _LIMB_BITS) - 1
            rest >>= _LIMB_BITS
        limbs[len(limbs) * _LIMB_BITS] = rest
        total += sum(int(limb.sum()) << place for place, limb in limbs.items())
        for one, other in combinations_with_replacement(limbs, 2):
            product = int(np.einsum("i,i", limbs[one], limbs[other])) << one + other
            squares += product if one == other else 2 * product
    return total, squares


def of_reals(values: NDArray[np.float64]) -> tuple[Fraction, Fraction]:
    """Floats within eleven doublings of the largest are whole multiples of one unit, in int64."""
    total = squares = Fraction(0)
    while values.size and (largest := max(values.max(), -values.min())):
        _, top = math.frexp(largest)
        least = math.ldexp(1, top - 11)
        smaller = np.flatnonzero((values < least) & (values > -least))
        whole = values * 2.0 ** (63 - top) if top > -900 else np.ldexp(values, 63 - top)
        whole[smaller] = 0
        unit, (band_total, band_squares) = Fraction(2) ** (top - 63), of_whole(whole, 63)
        total += band_total * unit
        squares += band_squares * unit * unit
        values = values[smaller]
    return total, squares


def of_many_reals(values: NDArray[np.float64]) -> tuple[Fraction, Fraction]:
    """The same by a compiled loop, for up to 2 ** 24 values."""
    from playout.sampling.compiled import limb_sums

    table, total, squares = limb_sums(values.view(np.int64)), 0, 0
    for row in np.flatnonzero(table[:, 0] | table[:, 1]).tolist():
        (is_negative, exponent), (low, high, *products, _) = divmod(row, 2048), table[row].tolist()
        shift = max(exponent - 1, 0)  # from the unit of the smallest floats
        total += (-1) ** is_negative * (low + (high << 36)) << shift
        squares += sum(each << 18 * place for place, each in enumerate(products)) << 2 * shift
    return Fraction(total, 2**1074), Fraction(squares, 4**1074)
