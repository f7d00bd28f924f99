"""Seeded Monte Carlo studies of games of chance. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from playout.errors import ContradictionError, InputError, PlayoutError

if TYPE_CHECKING:
    from playout.api import ExperimentResults, StudyResults, load, run, simulate

__all__ = [
    "ContradictionError",
    "ExperimentResults",
    "InputError",
    "PlayoutError",
    "StudyResults",
    "load",
    "run",
    "simulate",
]


def __getattr__(name: str) -> Any:
    """The API needs pandas, so it is imported on first use, and never by a job."""
    if name not in __all__:
        raise AttributeError(f"module 'playout' has no attribute {name!r}")
    return getattr(import_module("playout.api"), name)


def __dir__() -> list[str]:
    return __all__
