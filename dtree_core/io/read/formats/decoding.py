"""Convert a text file to UTF-8, and refuse what is not the text of a table."""

import codecs
import re

import chardet

from dtree_core.errors import DataError
from dtree_core.io.mapped_text import MappedText
from dtree_core.io.read.notes import encoding_guessed
from dtree_core.text.notes import Note

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
_NOT_A_TABLE = "Save the table as CSV or as an Excel workbook."
#: Text that would otherwise be cut into cells at its commas.
_DOCUMENT = re.compile(
    rb'\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*"|\[\s*\[|\{\\rtf)', re.I
)
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\0-\x7f](?:[A-Za-z]|[^\0-\x7f]){0,20}")
_SAMPLE_BYTES, _ASCII_BYTES = 20_000, 2**20


def encoding_of(raw: bytes, chosen: str | None) -> str:
    if isinstance(raw, MappedText):
        return chosen or "utf-8"
    # chardet copies what it is given, and the rest of an ASCII file could tell it nothing more.
    raw = raw[:_ASCII_BYTES] if raw.isascii() else raw
    # chardet would take a first column `BMI` for a bitmap, so it does not see the first letters.
    text = b"\n\n" + memoryview(raw)[2:] if re.match(rb"[ -~]{2}", raw) else raw
    encoding = (
        chosen
        or chardet.detect(text, include_encodings=_ENCODINGS, max_bytes=len(text))["encoding"]
    )
    if encoding is None:
        raise DataError(f"The file is not text. {_NOT_A_TABLE}")
    return encoding


def as_utf8(raw: bytes, chosen: str | None) -> tuple[bytes, list[Note]]:
    encoding = encoding_of(raw, chosen)
    try:
        if "\0" in encoding:
            raise LookupError
        codec = codecs.lookup(encoding).name
        data = raw
        if not (codec == "utf-8" and isinstance(raw, MappedText)):
            data = raw if codec == "utf-8" and raw.isascii() else raw[:].decode(codec).encode()
            data = data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    except LookupError:
        raise DataError(f"There is no encoding {encoding!r}. Try 'utf-8' or 'cp1252'.") from None
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(
            f"Line {line:,} is not text in {encoding}. The file is damaged, or has another "
            "encoding: choose it, or save the file as CSV UTF-8."
        ) from None
    if (position := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, position) + 1
        raise DataError(f"Line {line:,} holds binary data, not text. {_NOT_A_TABLE}")
    if _DOCUMENT.match(data):
        raise DataError(f"The file is a document (PDF, HTML, XML or JSON). {_NOT_A_TABLE}")
    if chosen or codec.startswith("utf") or raw.isascii():
        return data, []
    return data, [encoding_question(data)]


def read_in(word: str, encoding: str) -> str | None:
    """Return a word that was read as Western European as another encoding gives it, if it can."""
    try:
        return word.encode("cp1252").decode(encoding)
    except UnicodeError:
        return None


def encoding_question(data: bytes) -> Note:
    """Return the warning that shows the first words of this UTF-8 text that depend on the guess."""
    start = max(found.start() - 20, 0) if (found := _NOT_ASCII.search(data)) else 0
    words = _ACCENTED_WORD.findall(data[start : start + _SAMPLE_BYTES].decode(errors="ignore"))
    return encoding_guessed(words=tuple(dict.fromkeys(words))[:3])
