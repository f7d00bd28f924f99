"""The recomputing that an audit spreads over the machine's cores.

A job is an experiment and its recorded fits as JSON, which each worker reads once.
"""

import json
import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from multiprocessing import active_children, get_context, parent_process
from threading import Thread

from playout.errors import PlayoutError
from playout.games.game import Point
from playout.games.playing import Tallies
from playout.present.records import Section, Totals
from playout.study.model import Experiment


@contextmanager
def pool(cores: int) -> Iterator[Executor]:
    # A new Python would otherwise import from the current folder, which may be under audit.
    os.environ |= {"PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"}
    executor = ProcessPoolExecutor(cores, get_context("spawn"), initializer=_follow_parent)
    try:
        yield executor
    except BrokenExecutor as error:
        raise PlayoutError("a worker was killed, so the audit is unfinished") from error
    finally:
        for worker in active_children():  # after a difference, their shards no longer matter
            worker.terminate()
        executor.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the audit, and end when it does, however that comes."""

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


def job_of(experiment: Experiment, fits: list[Point]) -> str:
    return json.dumps([experiment.to_json(), fits])


def play(job: str, positions: range) -> list[Tallies]:
    experiment, fits = _read(job)
    return experiment.play(fits, positions)


def present(job: str, points: list[Tallies], draw: bool) -> tuple[Totals, Section | None]:
    # Imported here, since they take a second and most jobs only play.
    from playout.present.totals import total

    experiment, fits = _read(job)
    totals = total(experiment, fits, points)
    if not draw:
        return totals, None
    from playout.present.section import compose

    return totals, compose(experiment, totals)


@lru_cache(maxsize=2)
def _read(job: str) -> tuple[Experiment, list[Point]]:
    record, fits = json.loads(job)
    return Experiment.from_json(record), fits
