"""What the steps share: their command line, and how they fail."""

import gc
import inspect
import sys
from collections.abc import Callable
from pathlib import Path

from playout.errors import PlayoutError, explain
from playout.store.layout import Layout


def run(step: Callable[..., None]) -> None:
    """Call a step with the results folder and the fingerprints that the command line gives."""
    _, *names = inspect.signature(step).parameters
    if len(sys.argv) != len(names) + 2:
        sys.exit(
            f"usage: python -m playout.steps.{step.__name__} RESULTS {' '.join(names).upper()}"
        )
    gc.freeze()  # so that Python need not go through all the modules again as it exits
    try:
        step(Layout(Path(sys.argv[1])), *sys.argv[2:])
    except (PlayoutError, OSError) as error:
        sys.exit(explain(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted.")
