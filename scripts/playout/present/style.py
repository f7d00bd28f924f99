"""How figures look, and how they become files that are the same from run to run."""

import io
import math
import platform
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import matplotlib.style
import numpy as np
from matplotlib import ft2font
from matplotlib.figure import Figure

from playout.present.fonts import USUAL

_STYLE: dict[str, Any] = {
    "font.family": USUAL,
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], "#262626"),
    "lines.solid_capstyle": "round",
    "patch.edgecolor": "white",
    "patch.force_edgecolor": True,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.formatter.limits": (-5, 7),
    "grid.color": "#e6e6e6",
    "text.parse_math": False,  # a user's $ is a dollar sign
    "svg.hashsalt": "playout",  # or ids would be random
}
_FORMATS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(["Date", "Creator", "Format", "Type"])},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
}
_DPI = 300
_LEGEND_LETTERS = 72  # that fit on a line


@contextmanager
def house_style() -> Iterator[None]:
    """Draw in the report's style, whatever a user's matplotlibrc says."""
    styles: list[Any] = ["default", _STYLE]
    with matplotlib.style.context(styles), warnings.catch_warnings(action="ignore"):
        yield


def finished(chart: Any) -> Figure:
    _add_legend(figure := cast(Figure, chart.figure))
    return figure


def export(figure: Figure, has_other_fonts: bool) -> dict[str, bytes]:
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)  # laid out once, for all formats
    files = {}
    # Only TrueType fonts can be embedded as such, and another font may not be one.
    with matplotlib.rc_context({"pdf.fonttype": 3 if has_other_fonts else 42}):
        for suffix, options in _FORMATS.items():
            figure.savefig(buffer := io.BytesIO(), format=suffix, dpi=_DPI, **options)
            files[suffix] = buffer.getvalue()
    return files


def machinery() -> list[str]:
    """What can move a figure's pixels, though the libraries' versions are the same."""
    units = cast(Any, np.show_config("dicts"))["SIMD Extensions"].get("found", [])
    return [f"FreeType {ft2font.__freetype_version__}", " ".join(platform.libc_ver()), *units]


def _add_legend(figure: Figure) -> None:
    """One legend above all panels, where it can cover nothing."""
    if figure.legends or any(axes.get_legend() for axes in figure.axes):
        return
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        widths = [len(label) + 6 for label in entries]
        columns = max(n for n in range(1, len(widths) + 1) if n == 1 or _fits(widths, n))
        columns = math.ceil(len(widths) / math.ceil(len(widths) / columns))  # in even rows
        figure.legend(
            entries.values(),
            entries,
            loc="outside upper center" if figure.get_constrained_layout() else "upper right",
            ncols=columns,
            columnspacing=1.2,
            handletextpad=0.5,
        )


def _fits(widths: list[int], columns: int) -> bool:
    return sum(sorted(widths)[-columns:]) <= _LEGEND_LETTERS
