"""Reading text files, and numbers, as people save and type them."""

import re
from decimal import Decimal
from pathlib import Path

from bs4.dammit import UnicodeDammit

from playout.errors import InputError

_ENCODINGS = ["utf-8", "windows-1252"]  # in order, where there is no byte-order mark
_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_LONGEST_NUMBER = 400


def read_text(file: Path, most_bytes: int) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    if len(data) > most_bytes:
        raise InputError(f"{file} is larger than the limit of {most_bytes:,} bytes")
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{file} is not plain text: save it as UTF-8")
    return text


def read_number(text: str) -> int | float | None:
    """A decimal number, whole if it can be: `010` is ten, and `1e6` is a million exactly."""
    if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text):
        return None
    number = Decimal(text)
    return int(number) if number == number.to_integral_value() else float(number)
