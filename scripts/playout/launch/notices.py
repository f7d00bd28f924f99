"""Passing on to the console what jobs remark in their logs, such as where a game is stuck."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from playout.store.layout import Layout
from playout.whereabouts import NOTICE

_SECONDS = 1
_MOST = 3  # of each kind, since many jobs may be stuck alike
_FORM = re.compile(rf"{NOTICE}(.*?)\n\n".encode(), re.DOTALL)
_TAIL = 1 << 16  # bytes


@contextmanager
def passing_on_notices(layout: Layout, logs: dict[int, list[str]]) -> Iterator[None]:
    """`logs` are those of the running jobs, and change as they do."""
    said: set[bytes] = set()
    kinds: Counter[bytes] = Counter()
    ended = Event()

    def look() -> None:
        for log, *_ in list(logs.values()):
            with suppress(OSError), (layout.root / log).open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
                for notice in set(_FORM.findall(file.read())) - said:
                    said.add(notice)
                    kinds[kind := notice[:12]] += 1
                    if kinds[kind] <= _MOST:
                        os.write(2, b"\r%b\n" % notice)

    def keep_looking() -> None:
        while not ended.wait(_SECONDS):
            look()

    (thread := Thread(target=keep_looking, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        look()
