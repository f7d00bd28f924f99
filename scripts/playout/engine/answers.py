"""Asking a game for its own quantities and its exact answers, and checking what it says."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from playout.engine.playing import Simulator
from playout.errors import suggest
from playout.sampling.tally import Tallies, trials_in
from playout.stats.estimates import wanted
from playout.stats.quantities import Answers, Choice, Key, Quantile, Quantities


def quantities_and_answers(simulator: Simulator, tallies: Tallies) -> tuple[Quantities, Answers]:
    own = _keyed(simulator, "quantities", tallies)
    trials = trials_in(tallies)
    for key, how in own.items():
        if isinstance(how, Integral) and 0 <= int(how) <= trials:
            own[key] = int(how)
        elif isinstance(how, Choice) and _is_number(how.value):
            own[key] = Choice(_plain(how.value))
        elif not (how is None or (isinstance(how, Quantile) and how.outcome in tallies)):
            what = f"gave {how!r:.60} for {key!r}, which is no count of trials, Quantile or Choice"
            raise simulator.mistake(what, "quantities")

    answers = _keyed(simulator, "exact")
    known = wanted(tallies, own, answers)
    pooled = {f"p_{name}" for name, tally in tallies.items() if tally.bits}
    for key, value in answers.items():
        if not (_is_number(value) and math.isfinite(value)):
            raise simulator.mistake(f"gave {value!r:.60} for {key!r}, not a finite number", "exact")
        if key not in known and not (isinstance(key, tuple) and key[0] in pooled):
            names = dict.fromkeys(map(_spelling, known))
            what = f"gave {key!r}, which is no quantity. {suggest(_spelling(key), names)}"
            raise simulator.mistake(what, "exact")
        if isinstance(known.get(key), int) and not -1e-9 <= value <= 1 + 1e-9:
            raise simulator.mistake(f"gave {value} for {key!r}, which is a chance", "exact")
        answers[key] = _plain(value)
    return own, answers


def declared_error(simulator: Simulator) -> float:
    error = simulator.ask("exact_error", otherwise=0)
    if not (_is_number(error) and 0 <= error <= 1):
        raise simulator.mistake(f"must give a number from 0 to 1, not {error!r:.60}", "exact_error")
    return float(error)


def _keyed(simulator: Simulator, hook: str, *given: Any) -> dict[Key, Any]:
    returned = simulator.ask(hook, *given)
    if not isinstance(returned, Mapping | None):
        raise simulator.mistake(f"must return a dict, not {returned!r:.60}", hook)
    keyed: dict[Key, Any] = {}
    for key, value in (returned or {}).items():
        match key:
            case str():
                keyed[key] = value
            case (str(quantity), at) if _is_number(at):
                keyed[quantity, _plain(at)] = value
            case _:
                raise simulator.mistake(f"gave the key {key!r:.60}, not a name or (name, at)", hook)
    return keyed


def _is_number(value: Any) -> bool:
    return type(value) in (float, int) or isinstance(value, Real)


def _plain(number: Any) -> float:
    return (
        int(number) if type(number) is not float and isinstance(number, Integral) else float(number)
    )


def _spelling(key: Key) -> str:
    return key if isinstance(key, str) else f"({key[0]}, at)"
