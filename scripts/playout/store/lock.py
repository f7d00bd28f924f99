"""One run at a time in a results folder. The system frees the lock however its holder ends."""

import fcntl
from typing import BinaryIO

from playout.errors import InputError
from playout.store.layout import Layout


def lock(layout: Layout) -> BinaryIO:
    """Hold the folder until the returned file is closed."""
    layout.store.mkdir(parents=True, exist_ok=True)
    file = (layout.store / "lock").open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        file.close()
        raise InputError(
            f"another run is using {layout.root.absolute()}: wait for it to end, "
            "or choose another folder with --results"
        ) from error
    return file
