"""What `play` returns, as arrays of numbers."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from playout.sampling.groups import Values

LARGEST = 1e300
MOST_OUTCOMES = 100

Outcomes = dict[str, Values]


class OutcomeError(Exception):
    """Its message completes a sentence that starts with the call of `play`."""

    place: int | None = None  # of the trial at fault, among those wanted


def as_outcomes(returned: Any, trials: int, wanted: slice | None = None) -> Outcomes:
    """The `wanted` ones of a block's trials. The others may hold any number."""
    if type(returned) is not dict and (
        isinstance(returned, Mapping) or hasattr(returned, "columns")
    ):
        returned = dict(returned.items())  # a data frame too
    if type(returned) is not dict or not 0 < len(returned) <= MOST_OUTCOMES:
        raise OutcomeError(
            f"must return a dict of 1 to {MOST_OUTCOMES} outcomes, such as "
            f'{{"won": array}}, but returned this {type(returned).__name__}: {returned!r:.60}'
        )
    return {name: _as_values(name, each, trials, wanted) for name, each in returned.items()}


def check_names(outcomes: Outcomes) -> None:
    for name in outcomes:
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise OutcomeError(f"must name each outcome with a line of text, not {name!r}")


def _as_values(name: str, values: Any, trials: int, wanted: slice | None) -> Values:
    if type(values) is not np.ndarray:
        if np.ma.is_masked(values):
            raise OutcomeError(f"returned masked values in `{name}`: every trial needs a number")
        # NumPy would turn a list of very large whole numbers into floats.
        values = np.asarray(values, object if isinstance(values, list | tuple) else None)
    if values.shape != (trials,):
        raise OutcomeError(
            f"must return one value of `{name}` for each trial, "
            f"but for {trials} trials it returned shape {values.shape}"
        )
    if (given := values).dtype.kind == "O":
        values = _typed(values)
    numbers: Values = values[wanted] if wanted else values
    if (kind := numbers.dtype.kind) in "biu":
        return numbers
    if kind not in "fO":
        odd = next((each for each in given.tolist() if not isinstance(each, Real)), None)
        raise OutcomeError(
            f"must return booleans, whole numbers or reals in `{name}`, not {odd!r:.40}"
        )
    if not (np.maximum.reduce(abs(numbers)) <= (LARGEST if kind == "O" else np.float64(LARGEST))):
        place = next(at for at, each in enumerate(numbers.tolist()) if not abs(each) <= LARGEST)
        found = (
            "NaN"
            if numbers[place] != numbers[place]
            else f"infinity, or a value beyond ±{LARGEST:g},"
        )
        error = OutcomeError(f"returned {found} in `{name}`: every trial needs a number")
        error.place = place
        raise error
    return numbers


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
