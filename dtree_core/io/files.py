"""Read and write whole files, with errors that name the file and the cause."""

import os
from collections.abc import Iterable
from pathlib import Path
from uuid import uuid4

from dtree_core.errors import DataError


def read_file(path: str | os.PathLike[str], most_bytes: int = -1) -> bytes:
    """Return a file's bytes, or its first `most_bytes`."""
    try:
        with Path(path).open("rb") as file:
            return file.read(most_bytes)
    except OSError as error:
        raise DataError(
            f"Cannot open {os.fspath(path)!r}: {error.strerror}. Check the path."
        ) from error


def write_file(path: Path, content: bytes | str | Iterable[bytes]) -> None:
    """Write all of the file, or else leave whatever was there."""
    partial = path.parent / f".{uuid4().hex}.partial"
    try:
        content = content.encode() if isinstance(content, str) else content
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        partial.replace(path)
    except OSError as error:
        raise DataError(f"Cannot write {str(path)!r}: {error.strerror}. Check the path.") from error
    finally:
        if partial.is_file():
            partial.unlink()
