"""The bar that shows how far a run has come."""

import sys
from typing import Any

from tqdm import tqdm

_FORMAT = "{desc:9} {percentage:3.0f}% |{bar:30}| {elapsed} so far, {remaining} to go"


class Bar:
    """It appears with the first news, and only on a terminal or in a notebook."""

    def __init__(self) -> None:
        self._stream = sys.stderr  # as it is before Snakemake's words are turned aside
        self._bar: tqdm[Any] | None = None

    def show(self, doing: str, share: float) -> None:
        if self._bar is None:
            is_seen = "ipykernel" in sys.modules or self._stream.isatty()
            options: dict[str, Any] = {"leave": False, "smoothing": 0, "miniters": 0}
            self._bar = tqdm(
                total=1,
                desc=doing,
                file=self._stream,
                bar_format=_FORMAT,
                disable=not is_seen,
                **options,
            )
        self._bar.set_description_str(doing, refresh=False)
        self._bar.update(min(share, 1) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
