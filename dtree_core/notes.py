"""Something to tell the user, kept as data until it is shown."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import Any, ParamSpec

P = ParamSpec("P")

_SENTENCES: dict[str, Callable[..., str]] = {}


class Severity(StrEnum):
    #: Worth knowing, and folded away.
    INFO = "info"
    #: It may change the result, so it is always shown.
    WARNING = "warning"


@dataclass(frozen=True)
class Note:
    """Programs look at its code, severity and values. Only people read `str(note)`."""

    code: str
    severity: Severity
    values: Mapping[str, Any]

    def __str__(self) -> str:
        return _SENTENCES[self.code](**self.values)


def note(severity: Severity) -> Callable[[Callable[P, str]], Callable[P, Note]]:
    """Turns a function that writes one whole sentence into a maker of notes.

    The function's name is the code, and its arguments, all given by keyword, are the values.
    """

    def register(sentence: Callable[P, str]) -> Callable[P, Note]:
        code = sentence.__name__
        if _SENTENCES.setdefault(code, sentence).__module__ != sentence.__module__:
            raise ValueError(f"Two notes have the code {code!r}.")

        @wraps(sentence)
        def make(*_: P.args, **values: P.kwargs) -> Note:
            return Note(code, severity, values)

        return make

    return register


def warnings_among(notes: Iterable[Note]) -> list[Note]:
    return [each for each in notes if each.severity is Severity.WARNING]
