"""Finding installed fonts for letters that the report's own lacks."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

USUAL = "DejaVu Sans"  # comes with Matplotlib, so it is the same everywhere


def supply_fonts(figure: Figure) -> tuple[set[str], set[str]]:
    """Give each text the fonts that it needs. Returns those, and the letters that none has."""
    used, lacking = set[str](), set[str]()
    for text in figure.findobj(Text):
        usual = _letters(font_manager.findfont(USUAL))
        letters = [
            each for each in text.get_text() if each.isprintable() and ord(each) not in usual
        ]
        if families := list(dict.fromkeys(filter(None, map(_family_with, letters)))):
            text.set_fontfamily([USUAL, *families])
        used.update(families)
        lacking.update(each for each in letters if not _family_with(each))
    return used, lacking


@cache
def _family_with(letter: str) -> str | None:
    # Not from Matplotlib's own list, which misses a font that was installed after it was made.
    files = sorted(font_manager.findSystemFonts(), key=lambda file: ("Bold" in file, file))
    for file in files:
        if ord(letter) in _letters(file):
            with suppress(RuntimeError):  # a font of bitmaps
                font_manager.fontManager.addfont(file)
                return FT2Font(file).family_name
    return None


@cache
def _letters(file: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(file).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()
