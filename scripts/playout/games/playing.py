"""Playing the trials of one point, block by block."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from playout.errors import InputError
from playout.games.game import Game, Point
from playout.sampling.blocks import blocks_over
from playout.sampling.streams import canonical, point_key, stream
from playout.sampling.tally import Tally, Values

LARGEST = 1e300
MOST_OUTCOMES = 100

_MERGE_EVERY = 16  # blocks

Outcomes = dict[str, Values]
Tallies = dict[str, Tally]


@dataclass(frozen=True)
class Player:
    """A game at one point, with the values fitted there and the study's seed."""

    game: Game
    seed: int
    point: Point
    fitted: Point

    @cached_property
    def arguments(self) -> Point:
        return self.point | self.fitted

    @cached_property
    def key(self) -> bytes:
        usual = self.game.defaults
        changed = {
            name: value
            for name, value in self.point.items()
            if name not in usual or canonical(value) != canonical(usual[name])
        }
        return point_key(self.game.name, changed)

    def ask(self, hook: str, *given: Any, otherwise: Any = None) -> Any:
        return self.game.ask(hook, *given, arguments=self.arguments, otherwise=otherwise)

    def play(self, rng: np.random.Generator, trials: int) -> Outcomes:
        returned = self.ask("play", rng, trials)
        if not isinstance(returned, Mapping) or not 0 < len(returned) <= MOST_OUTCOMES:
            raise self.mistake(
                f"must return a dict of 1 to {MOST_OUTCOMES} outcomes, such as "
                f'{{"won": array}}, but returned this {type(returned).__name__}: {returned!r:.60}'
            )
        return {name: self._checked(name, values, trials) for name, values in returned.items()}

    def outcomes(self, positions: range) -> Iterator[Outcomes]:
        """The outcomes at these positions. A block is always played whole, and then cut."""
        _keep_memory_warm()
        for block in blocks_over(positions, self.game.block_trials):
            played = self.play(stream(self.seed, self.key, block.number), block.stop - block.start)
            wanted = slice(max(positions.start - block.start, 0), positions.stop - block.start)
            yield {name: values[wanted] for name, values in played.items()}

    def tally(self, positions: range) -> Tallies:
        parts: list[Tallies] = []
        for outcomes in self.outcomes(positions):
            parts.append({name: Tally.of(values) for name, values in outcomes.items()})
            if len(parts) == _MERGE_EVERY:
                parts = [self.merge(parts)]
        return self.merge(parts)

    def merge(self, parts: list[Tallies]) -> Tallies:
        for part in parts:
            if part.keys() != parts[0].keys():
                raise self.mistake(
                    f"must return the same outcomes each time, but returned "
                    f"{', '.join(parts[0])} and then {', '.join(part)}"
                )
        return {name: Tally.merge([part[name] for part in parts]) for name in parts[0]}

    def mistake(self, what: str, hook: str = "play") -> InputError:
        code = getattr(self.game.hook(hook), "__code__", None)
        place = f"{code.co_filename} line {code.co_firstlineno}" if code else self.game.path
        point = ", ".join(f"{name}={value!r:.40}" for name, value in self.point.items())
        return InputError(f"{place}: {hook}({point}) {what}")

    def _checked(self, name: Any, returned: Any, trials: int) -> Values:
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise self.mistake(f"must name each outcome with a line of text, not {name!r}")
        if np.ma.is_masked(returned):
            raise self.mistake(f"returned masked values in `{name}`: every trial needs a number")
        # NumPy would turn a list of very large whole numbers into floats.
        values = np.asarray(returned, object if isinstance(returned, list | tuple) else None)
        if values.shape != (trials,):
            raise self.mistake(
                f"must return one value of `{name}` for each trial, "
                f"but for {trials} trials it returned shape {values.shape}"
            )
        if values.dtype.kind == "O":
            values = _typed(values)
        if values.dtype.kind not in "biufO":
            raise self.mistake(f"must return booleans, whole numbers or reals in `{name}`")
        if values.dtype.kind in "fO" and not (within := _within_limit(values)).all():
            culprit = values[within.argmin()]
            found = "NaN" if culprit != culprit else f"a value beyond ±{LARGEST:g}"
            raise self.mistake(f"returned {found} in `{name}`: every trial needs a number")
        return values


def _within_limit(values: Values) -> Values:
    return np.asarray(abs(values) <= (LARGEST if values.dtype.kind == "O" else np.float64(LARGEST)))


def _typed(objects: Values) -> Values:
    """Python's own numbers as an array of their kind. Anything else comes back as text."""
    kinds = set(map(type, objects))
    if kinds <= {bool, np.bool_}:
        return objects.astype(np.bool_)
    if all(issubclass(kind, Integral | np.bool_) for kind in kinds):
        whole = list(map(int, objects))
        return np.array(whole, np.int64 if max(map(abs, whole)) < 2**63 else object)
    if all(issubclass(kind, Real | np.bool_) for kind in kinds):
        return np.array([np.inf if abs(each) > LARGEST else each for each in objects], np.float64)
    return np.array(list(map(str, objects)))


@cache
def _keep_memory_warm() -> None:
    """Freeing one large array teaches glibc to keep such memory, not map it anew for each block."""
    np.empty(30 << 20, np.uint8)
