"""Let a large text file stand in for its bytes, without holding them in memory."""

import codecs
import io
import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Self, cast

_BLOCK = 2**20


class MappedText(mmap.mmap):
    """A file of UTF-8, with those methods of `bytes` that reading and writing a text call.

    A mapped page counts as the process's memory once it is touched, so each slice lets go of them.
    """

    _is_ascii = True

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        if hasattr(mmap, "MADV_DONTNEED"):  # Windows takes the pages back when it needs them.
            self.madvise(mmap.MADV_DONTNEED)
        return part

    def __contains__(self, part: Any) -> bool:
        return self.find(part) >= 0

    def find(self, part: Any) -> int:  # type: ignore[override]
        for start in range(0, len(self), _BLOCK):
            if (found := self[start : start + _BLOCK + len(part)].find(part)) >= 0:
                return start + found
        return -1

    def startswith(self, prefix: bytes | tuple[bytes, ...]) -> bool:
        return self[: mmap.PAGESIZE].startswith(prefix)

    def endswith(self, suffix: bytes) -> bool:
        return self[-len(suffix) :] == suffix

    def isascii(self) -> bool:
        return self._is_ascii

    def decode(self) -> str:
        return self[:].decode()

    def checked(self) -> Self | None:
        """Return the file if it is text that needs no decoding or trimming, or else None."""
        if self.startswith(codecs.BOM_UTF8) or self.endswith(b"\x1a") or self[:_BLOCK].isspace():
            return None
        decoder = codecs.getincrementaldecoder("utf-8")()
        for block in blocks_of(cast(bytes, self), _BLOCK):
            if b"\0" in block:
                return None
            self._is_ascii &= block.isascii()
            decoder.decode(block)
        decoder.decode(b"", final=True)
        return self


def mapped_text(path: Path, most_bytes: int) -> bytes | None:
    """Return a file's stand-in, or None unless it is plain UTF-8 text of up to `most_bytes`."""
    with suppress(OSError, ValueError):  # Reading it in the usual way then names any fault.
        if path.is_file() and path.stat().st_size <= most_bytes:
            with path.open("rb") as file:
                text = MappedText(file.fileno(), 0, access=mmap.ACCESS_READ)
            return cast(bytes | None, text.checked())
    return None


def blocks_of(data: bytes, size: int) -> Iterator[bytes]:
    return (data[start : start + size] for start in range(0, len(data), size))


def stream_of(data: bytes) -> BinaryIO:
    """Return the bytes, or a stand-in for them, as a file to read. Neither is copied."""
    return io.BufferedReader(_Slices(data)) if isinstance(data, MappedText) else io.BytesIO(data)


class _Slices(io.RawIOBase):
    def __init__(self, data: MappedText) -> None:
        self._data, self._position = data, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        part = self._data[self._position : self._position + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)
