"""What a skilled user would write for each game, in NumPy and in Numba.

Every peer takes a seed, the trials and the game's parameters, and returns counts. Each uses the
quickest form that we found for it: the fastest bit generator, single precision and narrow
integers where they help, batches that fit the cache, and loops that stop when the result is known.
"""

import numba
import numpy as np

BATCH = 1 << 14


def generator(seed):
    return np.random.Generator(np.random.SFC64(seed))


def batch_sizes(trials, size=BATCH):
    return [min(size, trials - start) for start in range(0, trials, size)]


def compiled(loop):
    jitted = numba.njit(fastmath=True)(loop)
    return lambda seed, trials, **parameters: jitted(generator(seed), trials, **parameters)


def bridge_numpy(seed, trials, players, steps, safe):
    rng, counts = generator(seed), np.zeros(players + 1, int)
    for size in batch_sizes(trials):
        survivors = np.maximum(players - rng.binomial(steps, 1 - safe, size), 0)
        counts += np.bincount(survivors, minlength=players + 1)
    return counts


@compiled
def bridge_numba(rng, trials, players, steps, safe):
    counts = np.zeros(players + 1, np.int64)
    for _ in range(trials):
        left = players
        for _ in range(steps):
            left -= rng.random() >= safe
            if left == 0:
                break
        counts[left] += 1
    return counts


def timed_bridge_numpy(
    seed, trials, players, steps, safe, time_limit, step_cap, follow_time, meanlog, sdlog
):
    rng, counts = generator(seed), np.zeros(players + 1, int)
    for size in batch_sizes(trials, 1 << 12):
        times = rng.standard_normal((steps, size), np.float32)
        times *= sdlog
        times += meanlog
        spare = time_limit - np.exp(times, out=times).clip(0, step_cap, out=times).sum(axis=0)
        allowed = np.ceil(spare / follow_time).astype(int) if follow_time else players * (spare > 0)
        left = players - rng.binomial(steps, 1 - safe, size)
        counts += np.bincount(np.minimum(left, allowed).clip(0), minlength=players + 1)
    return counts


@compiled
def timed_bridge_numba(
    rng, trials, players, steps, safe, time_limit, step_cap, follow_time, meanlog, sdlog
):
    counts = np.zeros(players + 1, np.int64)
    for _ in range(trials):
        left, spare = players, time_limit
        for _ in range(steps):
            left -= rng.random() >= safe
            spare -= min(np.exp(meanlog + sdlog * rng.standard_normal()), step_cap)
            if spare <= 0:
                left = 0
                break
        if follow_time and left > 0:
            left = min(left, int(np.ceil(spare / follow_time)))
        counts[max(left, 0)] += 1
    return counts


def spider_numpy(seed, trials, spout, die, rain, spiders):
    rng, counts = generator(seed), np.zeros(1 << 14, int)
    for size in batch_sizes(trials, 1 << 17):
        heights, turn = np.zeros((spiders, size), np.uint16), 0
        while heights.size:
            turn += 1
            heights += rng.integers(1, die + 1, heights.shape, np.uint16)
            heights *= rng.random(heights.shape, np.float32) >= rain
            playing = heights.max(axis=0) <= spout
            heights = heights.compress(playing, axis=1)
            counts[turn] += playing.size - heights.shape[1]
    return counts


@compiled
def spider_numba(rng, trials, spout, die, rain, spiders):
    counts = np.zeros(1 << 14, np.int64)
    heights = np.zeros(spiders, np.int64)
    for _ in range(trials):
        turn = height = 0
        if spiders == 1:  # a lone spider's height can stay in a register
            while height <= spout:
                turn += 1
                height = (height + 1 + int(rng.random() * die)) * (rng.random() >= rain)
        else:
            heights[:] = 0
            while height <= spout:
                turn += 1
                for seat in range(spiders):
                    height = (heights[seat] + 1 + int(rng.random() * die)) * (rng.random() >= rain)
                    heights[seat] = height
                    if height > spout:
                        break
        counts[turn] += 1
    return counts


def prisoners_numpy(seed, trials, prisoners, heads, flips):
    """Play each strategy anew, as the post does."""
    rng, wins = generator(seed), np.zeros(len(flips), int)
    for size in batch_sizes(trials):
        for index, flip in enumerate(flips):
            flipped = rng.binomial(prisoners, flip, size)
            wins[index] += np.count_nonzero((flipped > 0) & (rng.binomial(flipped, 1 - heads) == 0))
    return wins


@compiled
def prisoners_numba(rng, trials, prisoners, heads, flips):
    """Play each strategy anew, stopping at the first tails."""
    wins = np.zeros(len(flips), np.int64)
    for index, flip in enumerate(flips):
        for _ in range(trials):
            free = False
            for _ in range(prisoners):
                if rng.random() < flip:
                    free = rng.random() < heads
                    if not free:
                        break
            wins[index] += free
    return wins


@compiled
def prisoners_numba_shared(rng, trials, prisoners, heads, flips):
    """Score every strategy on the same draws, as playout does, for evenly spaced strategies."""
    changes = np.zeros(len(flips) + 1, np.int64)
    for _ in range(trials):
        lowest = lowest_tails = 1.0
        for _ in range(prisoners):
            number = rng.random()
            if number < lowest_tails:  # no other prisoner's coin can matter
                lowest = min(lowest, number)
                if rng.random() >= heads:
                    lowest_tails = number
        changes[int(lowest * len(flips))] += 1
        changes[int(lowest_tails * len(flips))] -= 1
    return np.cumsum(changes)[:-1]
