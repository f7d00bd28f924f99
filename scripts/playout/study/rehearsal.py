"""A few trials of an experiment, played to find a game's mistakes before any job starts."""

import io
import random
import time
from contextlib import redirect_stdout
from statistics import fmean
from typing import Any

import numpy as np

from playout.errors import InputError
from playout.games.answers import declared_error, quantities_and_answers
from playout.games.playing import Outcomes, Player
from playout.sampling.blocks import SHORTEST
from playout.sampling.streams import stream
from playout.study.model import Experiment
from playout.study.shards import declared_cost

MOST_ROWS = 10_000_000

_MOST_POINTS = 100
_MORE_TRIALS = 512
_QUICK = 0.002  # seconds for the shortest block: a slower game gets no more trials than that
_NO_STATE = "Nor may it change anything that outlives the call, such as a global deck."
_ONLY_RNG = "All its randomness must come from `rng`, or no result can be recomputed."


def rehearse(experiment: Experiment) -> float:
    """Raise the first mistake found, or say how many seconds a trial of every point may take."""
    players = experiment.players(experiment.fit())
    ends = [players[number] for number in sorted({0, experiment.focus, len(players) - 1})]
    with redirect_stdout(io.StringIO()):
        for number in _each_value_once(experiment):
            players[number].tally(range(SHORTEST))
        measured = max(map(_check_randomness, ends)) * len(players)
        rows = fmean(map(_check_answers, ends)) * len(players)
    if rows > MOST_ROWS:
        raise InputError(
            f"the table of {experiment.name} would have about {rows:,.0f} rows, and the limit is "
            f"{MOST_ROWS:,}: sweep fewer points"
        )
    declared = declared_cost(experiment)
    return declared if experiment.game.hook("cost") else max(declared, measured)


def _each_value_once(experiment: Experiment) -> list[int]:
    """Points along the sweep's diagonal, which between them have every value, or a spread."""
    shape = [len(experiment.values[name]) for name in experiment.swept] or [1]
    along = np.linspace(0, 1, min(max(shape), _MOST_POINTS))
    indices = [np.rint(along * (length - 1)).astype(int) for length in shape]
    return [int(number) for number in np.ravel_multi_index(indices, shape)]


def _check_randomness(player: Player) -> float:
    """Returns the seconds that a trial took."""
    seconds = _play_twice(player, SHORTEST)
    if seconds > _QUICK:
        return seconds / SHORTEST
    _check_independence(player)
    trials = min(_MORE_TRIALS, player.game.block_trials)
    return _play_twice(player, trials) / trials


def _play_twice(player: Player, trials: int) -> float:
    """Returns the seconds of the quicker play."""
    shared = _shared_states()
    rng, same = (stream(player.seed, player.key, 0) for _ in range(2))
    unused = _state(rng)
    (first, once), (second, again) = (_timed(player, each, trials) for each in (rng, same))

    for module, state in _shared_states().items():
        if state != shared[module]:
            raise player.mistake(f"draws from the `{module}` module. {_ONLY_RNG}")
    if not _equal(first, second):
        raise player.mistake(f"gave different outcomes for the same `rng`. {_ONLY_RNG} {_NO_STATE}")
    if _state(rng) == unused and any((values != values[0]).any() for values in first.values()):
        raise player.mistake(f"gave varying outcomes without using `rng`. {_ONLY_RNG}")
    return min(once, again)


def _timed(player: Player, rng: np.random.Generator, trials: int) -> tuple[Outcomes, float]:
    started = time.perf_counter()
    outcomes = {name: values.copy() for name, values in player.play(rng, trials).items()}
    return outcomes, time.perf_counter() - started


def _check_independence(player: Player) -> None:
    """Find trials that share a draw, by how much of the variance lies between blocks.

    Independent trials put 1/64 of it there. They could reach a quarter only if 16 rare trials all
    fell in one block.
    """
    blocks = [player.play(stream(player.seed, player.key, number), 64) for number in range(24)]
    for name in blocks[0]:
        grid = np.array([block.get(name, blocks[0][name]) for block in blocks], np.float64)
        grid -= grid[0, 0]
        grid /= abs(grid).max() or 1
        if grid.mean(axis=1).var() > grid.var() / 4:
            raise player.mistake(
                f"gives trials that are not independent in `{name}`. Does one draw serve them "
                "all, as rng.random() does where rng.random(trials) was meant?"
            )


def _check_answers(player: Player) -> int:
    """Returns about how many rows the point will have."""
    declared_error(player)
    own, answers = quantities_and_answers(player, player.tally(range(SHORTEST)))
    return len(own.keys() | answers.keys())


def _shared_states() -> dict[str, Any]:
    _, words, *position = np.random.get_state()  # noqa: NPY002
    return {"random": random.getstate(), "np.random": (np.asarray(words).tobytes(), position)}


def _state(rng: np.random.Generator) -> tuple[Any, str]:
    return rng.bit_generator.state, repr(rng.bit_generator.seed_seq)  # the latter counts spawns


def _equal(first: Outcomes, second: Outcomes) -> bool:
    same_names = first.keys() == second.keys()
    return same_names and all(np.array_equal(first[name], second[name]) for name in first)
