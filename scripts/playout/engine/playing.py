"""Playing the trials of one point, block by block."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from playout.engine.arguments import as_typed
from playout.engine.functions import FunctionGame
from playout.engine.game import Game, Point
from playout.engine.outcomes import OutcomeError, Outcomes, as_outcomes, check_names
from playout.engine.strays import Strays
from playout.engine.warned import Warned, add, counting
from playout.errors import InputError
from playout.sampling.blocks import block_at, blocks_over
from playout.sampling.groups import Values
from playout.sampling.marks import MARKED_BLOCKS, Mark
from playout.sampling.running import RunningTally
from playout.sampling.streams import canonical, point_key, streams
from playout.sampling.tally import Tallies
from playout.whereabouts import describe, doing, reach


class Played(NamedTuple):
    """What is kept of a run of trials."""

    tallies: Tallies
    marks: list[Mark]
    warned: Warned

    @staticmethod
    def join(parts: Iterable["Played"]) -> "Played":
        """Add up runs of trials, with only a few in memory at a time."""
        running: dict[str, RunningTally] = {}
        marks, warned = [], Warned()
        for part in parts:
            running = running or {name: RunningTally() for name in part.tallies}
            if part.tallies.keys() != running.keys():
                raise _other_outcomes(running, part.tallies)
            for name, tally in part.tallies.items():
                running[name].add_tally(tally)
            marks += part.marks
            add(warned, part.warned)
        return Played({name: each.total() for name, each in running.items()}, marks, warned)


@dataclass(frozen=True)
class Simulator:
    """A game at one point, with the values fitted there and the study's seed."""

    game: Game
    seed: int
    point: Point
    fitted: Point

    @cached_property
    def key(self) -> bytes:
        return point_key(self.game.name, self._changed)

    @cached_property
    def _changed(self) -> Point:
        usual = self.game.defaults
        return {
            name: value
            for name, value in self.point.items()
            if name not in usual or canonical(value) != canonical(usual[name])
        }

    def ask(self, hook: str, *given: Any, otherwise: Any = None) -> Any:
        return self.game.ask(hook, *given, arguments=self.point | self.fitted, otherwise=otherwise)

    def outcomes(self, positions: range) -> Outcomes:
        """The outcomes of a run of trials."""
        with self._playing({}):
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
        strays = Strays(self.outcomes)
        with self._playing(warned := Warned()), strays.sensing():
            for number, start, stop, outcomes in self._blocks(positions):
                if not running:
                    running = {
                        name: RunningTally(len(positions), len(outcomes)) for name in outcomes
                    }
                    if start != block_at(start, self.game.block_trials).start:
                        warned.clear()  # whoever played the start of this block has counted them
                if outcomes.keys() != running.keys():
                    raise _other_outcomes(running, outcomes)
                for name, values in outcomes.items():
                    running[name].add(values)
                if number < marked or (marked and stop == positions.stop):
                    marks.append(Mark.of(start, stop, outcomes))
                if strays.has_drawn_entropy:
                    strays.suspect(Mark.of(start, stop, outcomes))
        with self._blaming():
            strays.check()
        return Played({name: each.total() for name, each in running.items()}, marks, warned)

    def play_block(self, rng: np.random.Generator, trials: int) -> None:
        """Play the first block on a stream that the caller keeps."""
        with self._playing({}):
            reach(1, trials)
            self.ask("play", rng, trials)

    def join(self, parts: Iterable[Played]) -> Played:
        with self._blaming():
            return Played.join(parts)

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
            reach(first + 1, end)
            trials, wanted = end - first, None
            if first < start or end > stop:
                wanted = slice(max(start - first, 0), stop - first)
                first, end = max(first, start), min(end, stop)
            try:
                outcomes = as_outcomes(play(rng, trials), trials, wanted)
            except OutcomeError as error:
                if error.place is not None:
                    reach(first + 1 + error.place, first + 1 + error.place)
                raise
            if first == start:
                check_names(outcomes)
            yield number, first, end, outcomes

    @contextmanager
    def _playing(self, warned: Warned) -> Iterator[None]:
        """Any failure gains its point, its trials and a command that repeats it."""
        changed, game = self._changed, self.game
        at = ", ".join(f"{name}={value!r:.40}" for name, value in self.point.items())
        repeat = partial(_replay_command, game, self.seed, changed)
        with game.running("play"), counting(warned), doing(f"{game.name}({at})", repeat):
            try:
                with game.running("play"), self._blaming():
                    yield
            except InputError as error:
                raise InputError(f"{error}\nThat was in {describe()}") from error.__cause__

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except OutcomeError as error:
            raise self.mistake(str(error)) from error


def _replay_command(game: Game, seed: int, changed: Point, trial: str) -> str:
    if isinstance(game, FunctionGame):
        return "make the same call again"
    at = [word for name, value in changed.items() for word in ("--at", f"{name}={as_typed(value)}")]
    rest = shlex.join(["--seed", str(seed), *at])
    return f"playout replay {shlex.quote(game.location)} {trial} {rest}"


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


@cache
def _keep_memory_warm() -> None:
    """Freeing one large array teaches glibc to keep such memory, not map it anew for each block."""
    np.empty(30 << 20, np.uint8)
