"""The errors that playout explains to its user, each with its exit status."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class PlayoutError(Exception):
    """Work failed, for a reason that the message gives in full."""

    exit_status = 1


class InputError(PlayoutError):
    """A config, a file, a game or an argument has a mistake."""

    exit_status = 2


class UnknownNameError(InputError, KeyError):
    """Python asked for an experiment, a parameter or a quantity that is not there."""

    def __init__(self, what: str, name: str, known: Iterable[str]) -> None:
        super().__init__(what, name, list(known))

    def __str__(self) -> str:
        what, name, known = self.args
        return f"there is no {what} {name!r}. {suggest(str(name), known):.600}"


class ContradictionError(PlayoutError):
    """The results were made, but an estimate contradicts its exact answer."""

    def __init__(self, message: str, results: Any = None) -> None:
        super().__init__(message)
        self.results = results  # what `playout.run` or `playout.simulate` would have returned


def explain(error: PlayoutError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def notes_of(error: BaseException) -> list[str]:
    return getattr(error, "__notes__", [])


def suggest(word: str, known: Iterable[str]) -> str:
    """The likeliest meaning of a mistyped word, and all that it could have been."""
    choices = list(known)
    nearest = get_close_matches(word.lower(), choices, n=1)
    guess = f"Did you mean {nearest[0]}? " if nearest else ""
    return f"{guess}Allowed: {', '.join(choices) or 'none'}."
