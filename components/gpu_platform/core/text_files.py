"""Bytes to text, for files as editors and shells really save them."""

import codecs
from pathlib import Path
from typing import BinaryIO

from gpu_platform.core.source import Source, unusable

MAX_FILE_MIB = 64
# UTF-32's marks come first, because the little-endian one starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise unusable(Source(str(path)), f"cannot be read: {error.strerror}", "check the path") from None


def read_stream(stream: BinaryIO, name: str) -> str:
    limit = MAX_FILE_MIB * 2**20
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise unusable(Source(name), f"is larger than the limit of {MAX_FILE_MIB} MiB", "split it into several files")
    return decode(data, name)


def decode(data: bytes, name: str) -> str:
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise unusable(Source(name, line), f"is not valid {encoding.upper()} text", "save the file as UTF-8") from None
    # Files joined with `cat` carry a byte order mark at the start of each part.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n").lstrip("\ufeff").rstrip("\x1a")


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if data[:1] == b"\0" else "utf-8"
