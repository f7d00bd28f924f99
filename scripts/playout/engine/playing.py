"""Playing the trials of one point, block by block."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from playout.engine.game import Game, Point
from playout.engine.outcomes import OutcomeError, Outcomes, as_outcomes, check_names
from playout.errors import InputError
from playout.sampling.blocks import block_at, blocks_over
from playout.sampling.groups import Values
from playout.sampling.marks import MARKED_BLOCKS, Mark
from playout.sampling.running import RunningTally
from playout.sampling.streams import canonical, point_key, streams
from playout.sampling.tally import Tallies

ONLY_RNG = "All its randomness must come from `rng`, or no result can be recomputed."


class Played(NamedTuple):
    """What is kept of a run of trials."""

    tallies: Tallies
    marks: list[Mark]

    @staticmethod
    def join(parts: Iterable["Played"]) -> "Played":
        """Add up runs of trials, with only a few in memory at a time."""
        running: dict[str, RunningTally] = {}
        marks = []
        for part in parts:
            running = running or {name: RunningTally() for name in part.tallies}
            if part.tallies.keys() != running.keys():
                raise _other_outcomes(running, part.tallies)
            for name, tally in part.tallies.items():
                running[name].add_tally(tally)
            marks += part.marks
        return Played({name: each.total() for name, each in running.items()}, marks)


@dataclass(frozen=True)
class Simulator:
    """A game at one point, with the values fitted there and the study's seed."""

    game: Game
    seed: int
    point: Point
    fitted: Point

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
        return self.game.ask(hook, *given, arguments=self.point | self.fitted, otherwise=otherwise)

    def outcomes(self, positions: range) -> Outcomes:
        """The outcomes of a run of trials."""
        with self._playing():
            blocks = self._blocks(positions)  # copied, as the game may use its arrays again
            return _joined({n: each.copy() for n, each in block.items()} for *_, block in blocks)

    def outcomes_at(self, positions: Values) -> Outcomes:
        """The outcomes at any positions, ascending. Only the blocks that hold them are played."""
        parts = []
        while positions.size:
            block = block_at(first := int(positions[0]), self.game.block_trials)
            within, positions = np.split(positions, [positions.searchsorted(block.stop)])
            played = self.outcomes(range(first, int(within[-1]) + 1))
            parts.append({name: values[within - first] for name, values in played.items()})
        return _joined(parts)

    def play(self, positions: range) -> Played:
        _keep_memory_warm()
        running: dict[str, RunningTally] = {}
        marks, marked = [], 0 if self.game.is_built_in else MARKED_BLOCKS
        before = global_generators() if marked else {}
        with self._playing():
            for number, start, stop, outcomes in self._blocks(positions):
                if outcomes.keys() != running.keys():
                    if running:
                        raise _other_outcomes(running, outcomes)
                    running = {
                        name: RunningTally(len(positions), len(outcomes)) for name in outcomes
                    }
                for name, values in outcomes.items():
                    running[name].add(values)
                if number < marked or (marked and stop == positions.stop):
                    marks.append(Mark.of(start, stop, outcomes))
        for module in [each for each in before if global_generators()[each] != before[each]]:
            if not self._seeds(module):
                raise self.mistake(f"draws from the `{module}` module. {ONLY_RNG}")
        return Played({name: each.total() for name, each in running.items()}, marks)

    def join(self, parts: Iterable[Played]) -> Played:
        try:
            return Played.join(parts)
        except OutcomeError as error:
            raise self.mistake(str(error)) from error

    def mistake(self, what: str, hook: str = "play") -> InputError:
        code = getattr(self.game.hook(hook), "__code__", None)
        place = f"{code.co_filename} line {code.co_firstlineno}" if code else self.game.path
        point = ", ".join(f"{name}={value!r:.40}" for name, value in self.point.items())
        return InputError(f"{place}: {hook}({point}) {what}")

    def _blocks(self, positions: range) -> Iterator[tuple[int, int, int, Outcomes]]:
        """Each block is played whole and cut to the positions: its number, ends and outcomes."""
        play = self.game.bound("play", self.point | self.fitted, after=2)
        start, stop, longest = positions.start, positions.stop, self.game.block_trials
        numbers = range(block_at(start, longest).number, block_at(stop - 1, longest).number + 1)
        rngs = streams(self.seed, self.key, numbers)
        for (number, first, end), rng in zip(blocks_over(positions, longest), rngs, strict=True):
            trials, wanted = end - first, None
            if first < start or end > stop:
                wanted = slice(max(start - first, 0), stop - first)
                first, end = max(first, start), min(end, stop)
            outcomes = as_outcomes(play(rng, trials), trials, wanted)
            if first == start:
                check_names(outcomes)
            yield number, first, end, outcomes

    @contextmanager
    def _playing(self) -> Iterator[None]:
        with self.game.running("play"):
            try:
                yield
            except OutcomeError as error:
                raise self.mistake(str(error)) from error

    def _seeds(self, module: str) -> bool:
        """Does each call seed this global generator, and not so that blocks repeat their draws?"""
        ends = []
        for positions in range(8), range(8), range(8, 16), range(16, 32):
            random.random(), np.random.random()  # noqa: NPY002 (moved on, to no effect if so)
            self.outcomes(positions)
            ends.append(global_generators()[module])
        first, again, other, longer = ends
        return bool(first == again and (first != other or first == longer))


def _joined(parts: Iterable[Outcomes]) -> Outcomes:
    columns = defaultdict(list)
    for part in parts:
        for name, values in part.items():
            columns[name].append(values)
    return {name: np.concatenate(each) for name, each in columns.items()}


def _other_outcomes(first: Iterable[str], then: Iterable[str]) -> OutcomeError:
    return OutcomeError(
        f"must return the same outcomes each time, but returned "
        f"{', '.join(first)} and then {', '.join(map(str, then))}"
    )


def global_generators() -> dict[str, Any]:
    _, words, *position = np.random.get_state()  # noqa: NPY002
    return {"random": random.getstate(), "np.random": (np.asarray(words).tobytes(), position)}


@cache
def _keep_memory_warm() -> None:
    """Freeing one large array teaches glibc to keep such memory, not map it anew for each block."""
    np.empty(30 << 20, np.uint8)
