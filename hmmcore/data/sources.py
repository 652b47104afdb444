"""From a path, bytes or an open file to its content, within the size limit."""

import gzip
import io
import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from bs4 import UnicodeDammit

from hmmcore.errors import DataError
from hmmcore.limits import MAX_FILE_BYTES


@dataclass
class Remarks:
    """What a reader did (`notes`) and what the user should check (`warnings`), in plain sentences."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes

    @property
    def argument(self) -> str | bytes:
        """What a script passes to read the same again: the file's name, or the content if it has none."""
        return self.name or self.content

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @property
    def is_parquet(self) -> bool:
        return self.content.startswith(b"PAR1") and self.content.endswith(b"PAR1")

    def utf8(self, encoding: str | None, remarks: Remarks) -> bytes:
        """The content as UTF-8, which ASCII already is."""
        content = self.content
        if encoding or not content.isascii():
            decoded = UnicodeDammit(content, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"])
            content = (decoded.unicode_markup or "").removeprefix("\ufeff").encode()
            if decoded.contains_replacement_characters:
                remarks.warnings.append("Some characters could not be read, and became “�”. Set the encoding.")
            if not (decoded.original_encoding or "utf").startswith("utf"):
                remarks.notes.append(f"The text was read in the {decoded.original_encoding} encoding.")
        if not content or content.isspace():
            raise DataError("The file is empty.")
        if content.count(0, 0, 2000) > 2:
            raise DataError("This file is not text, a workbook or a Parquet file. Save it as CSV, or set the encoding.")
        return content


File = str | os.PathLike[str] | bytes | IO[Any] | Source


def open_source(file: File) -> Source:
    if isinstance(file, str | os.PathLike):
        try:
            with open(file, "rb") as stream:
                _require_small(os.fstat(stream.fileno()).st_size)
                return open_source(stream)
        except OSError as error:
            raise DataError(f"Cannot open {shown(os.fspath(file))}: {error.strerror}.") from None
    if isinstance(file, Source | bytes):
        content = file.content if isinstance(file, Source) else file
    elif hasattr(file, "read"):
        content = file.read(MAX_FILE_BYTES + 1)
        content = content.encode() if isinstance(content, str) else content
    else:
        raise DataError(f"Expected a path, bytes or an open file, not a {type(file).__name__}.")
    _require_small(len(content))
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise DataError(f"This gzip file is damaged ({error}).") from None
        require_small_unpacked(len(content))
    return Source(Path(str(getattr(file, "name", ""))).name, content)


def as_text(utf8: bytes, most: int | None = None) -> str:
    """The first `most` characters or so, in whole lines that each end in a bare line feed."""
    stream = io.TextIOWrapper(io.BytesIO(utf8), "utf-8")
    return stream.read(most) + stream.readline()


def require_small_unpacked(size: int) -> None:
    _require_small(size, "Unpacked, this file")


def shown(text: object) -> str:
    """A user's text, quoted and cut to fit in a message."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _require_small(size: int, subject: str = "This file") -> None:
    if size > MAX_FILE_BYTES:
        raise DataError(f"{subject} is over the limit of {MAX_FILE_BYTES / 1e6:g} MB. Keep only the columns you need.")
