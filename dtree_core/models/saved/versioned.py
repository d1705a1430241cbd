"""Reading a JSON file that names its own format and version."""

import json
import re
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from dtree_core.errors import DataError

T = TypeVar("T")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """A format's name, its latest version, and the sentence for each way to refuse a file."""

    name: str
    version: int
    not_json: str
    foreign: str
    #: With the fields `{found}` and `{known}`.
    newer: str
    damaged: str


class _Header(msgspec.Struct):
    format: Any = None
    version: Any = None


def decode_versioned(raw: bytes | str, record: type[T], expected: FileFormat) -> T:
    """The file as a `record`, or a `DataError` with one of the format's sentences."""
    try:
        # An editor may have saved it again, with a byte order mark or as UTF-16.
        text = raw if isinstance(raw, str) else raw.decode(json.detect_encoding(raw))
        header = _decode(text, _Header | list[Any])
    except msgspec.ValidationError as error:
        raise DataError(expected.foreign) from error
    except (ValueError, RecursionError) as error:
        raise DataError(expected.not_json) from error
    if not isinstance(header, _Header) or header.format != expected.name:
        raise DataError(expected.foreign)
    if type(header.version) is not int or header.version < 1:
        raise DataError(expected.damaged)
    if header.version > expected.version:
        raise DataError(expected.newer.format(found=header.version, known=expected.version))
    try:
        return _decode(text, record)
    except (ValueError, RecursionError) as error:
        raise DataError(expected.damaged) from error


def _decode(text: str, record: Any) -> Any:
    """Python's texts may hold a lone surrogate, which only the slower `json` can read."""
    if not _SURROGATE.search(text):
        return msgspec.json.decode(text, type=record)
    finite = msgspec.json.decode
    return msgspec.convert(json.loads(text, parse_float=finite, parse_constant=finite), record)
