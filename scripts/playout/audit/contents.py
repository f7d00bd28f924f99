"""What a published file shows, apart from how it was compressed and how its lines end."""

import base64
import re
import zlib
from pathlib import Path

_PDF_STREAM = re.compile(rb"(?<=\nstream\n).*?(?=\nendstream)", re.DOTALL)
_PDF_LENGTHS = re.compile(
    rb"(?<=/Length )\d+|(?<= obj\n)\d+(?=\nendobj)|\d{10}(?= 00000 n)|(?<=startxref\n)\d+"
)
_SVG_IMAGE = re.compile(rb'(?<=image/png;base64,)([^"]*)" id="\w+"')


def content(file: Path) -> bytes:
    data = file.read_bytes()
    try:
        if file.suffix == ".png":
            return _of_png(data)
        if file.suffix == ".pdf":
            streams = b"".join(map(_inflated, _PDF_STREAM.findall(data)))
            return _PDF_LENGTHS.sub(b"", _PDF_STREAM.sub(b"", data)) + streams
        text = data.replace(b"\r\n", b"\n")
        return _SVG_IMAGE.sub(
            lambda image: _of_png(base64.b64decode(image[1])).hex().encode(), text
        )
    except (ValueError, zlib.error):
        return data


def _of_png(data: bytes) -> bytes:
    others, pixels, at = [data[:8]], [], 8
    while at < len(data):  # a chunk is its length, its kind, its bytes and their checksum
        end = at + 8 + int.from_bytes(data[at : at + 4])
        if zlib.crc32(data[at + 4 : end]).to_bytes(4) != data[end : end + 4]:
            raise ValueError
        if data[at + 4 : at + 8] == b"IDAT":
            pixels.append(data[at + 8 : end])
        else:
            others.append(data[at:end])
        at = end + 4
    return b"".join(others) + _inflated(b"".join(pixels))


def _inflated(data: bytes) -> bytes:
    whole = (stream := zlib.decompressobj()).decompress(data, 1 << 28)
    if not stream.eof or stream.unused_data:
        raise ValueError
    return len(whole).to_bytes(8) + whole
