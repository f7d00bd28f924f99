"""A game's warnings, counted by kind so that each is shown once."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MOST_KINDS = 20

Warned = dict[str, tuple[str, int]]
"""The first message of each kind, and how many there were. A kind's differ only in numbers."""


@contextmanager
def counting(warned: Warned) -> Iterator[None]:
    def count(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
        text = " ".join(f"{category.__name__}: {message}".split())[:300]
        add(warned, {re.sub(r"[-+\d.e]*\d", "", text): (text, 1)})

    with warnings.catch_warnings():
        warnings.simplefilter("always", append=True)  # after any that the game has turned off
        warnings.showwarning = count
        yield


def add(warned: Warned, more: Warned) -> None:
    for kind, (text, count) in more.items():
        if kind in warned or len(warned) < MOST_KINDS:
            first, before = warned.get(kind, (text, 0))
            warned[kind] = first, before + count
