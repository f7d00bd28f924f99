"""The distribution of a total of capped log-normal times, by numerical convolution."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import fft
from scipy.special import ndtr

from playout.games.timed_bridge.clock import Clock
from playout.sampling.portable import Reals
from playout.stats.intervals import at_least
from playout.stats.lognormal import LogNormal

_FAR = 8.0  # standard deviations of a log time: 6e-16 lies beyond
_MOST_NODES = 1 << 19


def chance_of_reaching(
    marks: Sequence[int], steps: int, model: LogNormal, clock: Clock, fineness: int
) -> Reals:
    """The chance that the steps' total reaches each of `marks`, in ticks.

    The lattice has `fineness` nodes to a standard deviation, or fewer if the total ranges widely.
    """
    cap = clock.cap / clock.ticks_per_second
    # How far each mark is below the total of steps that are all capped: the tie is exact.
    short = np.array([(steps * clock.cap - mark) / clock.ticks_per_second for mark in marks])
    seconds = np.array(marks) / clock.ticks_per_second
    shortest, longest = (math.exp(min(model.meanlog + z * model.sdlog, 99)) for z in (-_FAR, _FAR))
    if steps == 0 or cap <= shortest:
        return (short >= 0).astype(np.float64)

    # With all steps capped, or all but one, the distribution has a jump or a corner that no
    # lattice can follow. Those two parts have closed forms.
    capped = float(_above(model, np.array(cap)))
    reached = capped**steps + steps * capped ** (steps - 1) * (_above(model, cap - short) - capped)
    if steps > 1:
        reached += _smooth_part(seconds, steps, model, shortest, min(cap, longest), fineness)
    return np.where(seconds <= 0, 1.0, np.where(short < 0, 0.0, reached.clip(0, 1)))


def chance_near_whole_caps(
    marks: Sequence[int], steps: int, model: LogNormal, clock: Clock
) -> float:
    """The chance of steps that are each capped or next to nothing, if they can end at a mark.

    No lattice can tell on which side of the mark those fall.
    """
    cap, cell = clock.cap / clock.ticks_per_second, clock.cap // 512
    capped, tiny = (
        float(_above(model, np.array(cap))),
        1 - float(_above(model, np.array(cap / 512))),
    )
    wholes = {
        (mark + cell) // clock.cap
        for mark in marks
        if clock.cap and (mark + cell) % clock.cap <= 2 * cell
    }
    ways = (
        at_least(n, steps, capped / (capped + tiny)) for n in wholes if 0 < n < steps - 1 and capped
    )
    return (capped + tiny) ** steps * max(map(float, ways), default=0)


def _smooth_part(
    marks: Reals, steps: int, model: LogNormal, shortest: float, cap: float, fineness: int
) -> Reals:
    """The chance of reaching each mark with two or more steps under the cap."""
    capped = float(_above(model, np.array(cap)))
    rough_times = np.linspace(shortest, cap, 4097)
    rough = _onto_lattice(model, rough_times)
    rough[-1] += capped
    mean = float(rough @ rough_times)
    deviation = max(math.sqrt(rough @ (rough_times - mean) ** 2), (cap - shortest) / 4096)
    # Bernstein's inequality leaves under 1e-13 of the total outside this window.
    reach = 8 * deviation * math.sqrt(steps) + 21 * (cap - shortest)
    low, high = max(steps * mean - reach, steps * shortest), min(steps * mean + reach, steps * cap)

    nodes_per_second = fineness * min(1 / deviation, _MOST_NODES / 1024 / (high - low))
    cells = math.ceil((cap - shortest) * nodes_per_second)
    width = (cap - shortest) / cells
    size = fft.next_fast_len(math.ceil((high - low) / width) + 4, real=True)
    # Count down from the cap, so that a capped step is at node 0 and its transform is constant.
    under = fft.rfft(_onto_lattice(model, np.linspace(shortest, cap, cells + 1))[::-1], size)
    whole = (capped + under) ** steps - capped**steps - steps * capped ** (steps - 1) * under

    first = math.floor((steps * cap - high) / width)
    reached = np.roll(fft.irfft(whole, size), -first).cumsum()
    nodes = (steps * cap - marks) / width - first
    return np.asarray(np.interp(nodes, np.append(0, np.arange(size) + 0.5), np.append(0, reached)))


def _onto_lattice(model: LogNormal, nodes: Reals) -> Reals:
    """Share each cell's chance between its two ends, in the way that keeps its mean."""
    z = (np.log(nodes) - model.meanlog) / model.sdlog
    chances = -np.diff(ndtr(-z))
    moments = math.exp(model.meanlog + model.sdlog**2 / 2) * np.diff(ndtr(z - model.sdlog))
    upper = ((moments - nodes[:-1] * chances) / np.diff(nodes)).clip(0, chances)
    return np.asarray(np.append(chances - upper, 0) + np.append(0, upper))


def _above(model: LogNormal, seconds: Reals) -> Reals:
    return np.asarray(ndtr((model.meanlog - np.log(np.maximum(seconds, 1e-300))) / model.sdlog))
