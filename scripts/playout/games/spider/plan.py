"""How long the spider's game lasts: what a trial costs, and whether it can be played at all."""

import math
from functools import lru_cache

MOST_TURNS = 10_000


def check(*, spout: int, die: int, rain: float, rain_beats_exit: bool) -> None:
    turns = _solo_turns(spout, die, rain, rain_beats_exit)
    if rain == 1 and math.isinf(turns):
        raise ValueError("with rain 1 the spider can never get out")
    if turns > MOST_TURNS:
        length = f"{turns:.2g}" if math.isfinite(turns) else "over 1e300"
        raise ValueError(
            f"with spout {spout}, die {die} and rain {rain:g} a spider needs {length} turns on "
            f"average, and the limit is {MOST_TURNS:,}: lower the spout or the rain"
        )


def cost(*, spout: int, die: int, rain: float, spiders: int, rain_beats_exit: bool) -> float:
    rivals_moves = (spiders - 1) * (spout // die + 1)
    return 1e-9 * (2 + _solo_turns(spout, die, rain, rain_beats_exit) + rivals_moves)


@lru_cache(maxsize=1024)
def _solo_turns(spout: int, die: int, rain: float, rain_beats_exit: bool) -> float:
    """A lone spider's mean turns: those of a dry spell, over the chance that one gets it out."""
    turns: list[float] = []  # both by height, from the top down
    escapes: list[float] = []
    for room in range(spout + 1):
        passes = max(die - room, 0) * (1 - rain if rain_beats_exit else 1)
        turns.append(1 + (1 - rain) * sum(turns[-die:]) / die)
        escapes.append((passes + (1 - rain) * sum(escapes[-die:])) / die)
    return turns[-1] / escapes[-1] if escapes[-1] else math.inf
