"""How an experiment's trials are split among jobs.

A shard is a run of whole blocks of every point. Its ends follow from block numbers and the game's
declared cost, never from the total, so more trials leave all but the last shard as they are.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

from playout.sampling.blocks import block_at
from playout.study.model import Experiment, Sweep

DEFAULT_COST = 1e-6  # seconds a trial

_SHORTEST_SECONDS, _LONGEST_SECONDS = 2, 600


def declared_cost(sweep: Sweep) -> float:
    """The seconds that one trial of every point takes."""
    ask = sweep.game.ask
    costs = [ask("cost", arguments=point, otherwise=DEFAULT_COST) for point in sweep.points]
    with sweep.game.running("the result of cost"):
        if not all(0 < cost < math.inf for cost in costs):
            raise ValueError("it must be a positive number of seconds")
    return math.fsum(costs)


def shards_of(experiment: Experiment) -> Iterator[range]:
    """The positions that each shard plays."""
    cost, block = declared_cost(experiment), experiment.game.block_trials
    start = 0
    while start < experiment.trials:
        stop = start + (experiment.shard_trials or _growing(start, cost, block))
        stop = min(block_at(stop - 1, block).stop, experiment.trials)
        yield range(start, stop)
        start = stop


def _growing(start: int, cost: float, block: int) -> int:
    """Shards triple from one block, then each takes about a second longer than the last.

    So a short run has few jobs, and a long one ends with no core waiting long for the rest.
    """
    seconds = min(max(math.sqrt(2 * start * cost), _SHORTEST_SECONDS), _LONGEST_SECONDS)
    return max(int(min(seconds / cost, max(2 * start, block))), 1)


def split(positions: range, parts: int, block: int) -> list[range]:
    """Cut positions into at most `parts` runs of about equal length, between blocks."""
    marks = (positions.start + len(positions) * part // parts for part in range(1, parts))
    cuts = {max(block_at(mark, block).start, positions.start) for mark in marks}
    ends = sorted({positions.start, *cuts, positions.stop})
    return [range(start, stop) for start, stop in pairwise(ends)]
