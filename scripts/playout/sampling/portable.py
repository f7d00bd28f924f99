"""Functions that give the same bits on every machine.

The last bit of `np.exp` depends on the processor. These use only operations that IEEE 754
rounds one way, each as a call of its own so that no compiler can fuse two.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

_LN2 = 0.6931471805599453
_GRID_STEP = 2.0**-13
_GRID_START = -10.0  # the normal distribution has 1e-23 below it


def exp(x: Reals) -> Reals:
    """e to the x, good to 1e-13."""
    x = np.clip(x, -700, 700)
    doublings = np.rint(x / _LN2)
    rest = x - doublings * _LN2
    series = np.ones_like(rest)
    for term in range(12, 0, -1):
        series *= rest
        series /= term
        series += 1
    return np.ldexp(series, doublings.astype(np.int32))


def normal_quantile(share: Reals) -> Reals:
    """The standard normal value with `share` of the distribution below it, good to 1e-7."""
    below = _normal_cdf_on_grid()
    tail = np.minimum(share, 1 - share)
    cell = np.searchsorted(below, tail).clip(1, below.size - 1) - 1
    within = (tail - below[cell]) / (below[cell + 1] - below[cell])
    z: Reals = _GRID_START + (cell + within) * _GRID_STEP
    return np.where(share > 0.5, -z, z)


@cache
def _normal_cdf_on_grid() -> Reals:
    middles = np.arange(_GRID_START + _GRID_STEP / 2, 0, _GRID_STEP)
    below = np.cumsum(np.append(0, exp(middles * middles / -2)))
    return np.asarray(below / (2 * below[-1]))
