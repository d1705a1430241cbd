"""Something to tell the user, kept as data until it is shown."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import Any, ParamSpec

P = ParamSpec("P")

_SENTENCES: dict[str, Callable[..., str]] = {}
_REMEDIES: dict[str, "RemedyOf"] = {}


class Severity(StrEnum):
    #: Worth knowing, and folded away.
    INFO = "info"
    #: It may change the result, so it is always shown.
    WARNING = "warning"


@dataclass(frozen=True)
class Remedy:
    """A change to one of `read_table`'s options that answers a warning."""

    label: str
    option: str
    value: Any

    def applied_to(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the options with this change made.

        A choice for some columns leaves those for the others as they are.
        """
        if isinstance(self.value, Mapping):
            return {**options, self.option: {**options.get(self.option, {}), **self.value}}
        return {**options, self.option: self.value}


#: From a note's values.
RemedyOf = Callable[[Mapping[str, Any]], Remedy | None]


@dataclass(frozen=True)
class Note:
    """A message to the user.

    Programs look at its code, severity and values. Only people read `str(note)`.
    """

    code: str
    severity: Severity
    values: Mapping[str, Any]

    def __str__(self) -> str:
        return _SENTENCES[self.code](**self.values)

    @property
    def remedy(self) -> Remedy | None:
        return _REMEDIES[self.code](self.values) if self.code in _REMEDIES else None


def note(
    severity: Severity, remedy: RemedyOf | None = None
) -> Callable[[Callable[P, str]], Callable[P, Note]]:
    """Turn a function that writes one whole sentence into a maker of notes.

    The function's name is the code, and its arguments, all given by keyword, are the values.
    """

    def register(sentence: Callable[P, str]) -> Callable[P, Note]:
        code = sentence.__name__
        if _SENTENCES.setdefault(code, sentence).__module__ != sentence.__module__:
            raise ValueError(f"Two notes have the code {code!r}.")
        if remedy:
            _REMEDIES[code] = remedy

        @wraps(sentence)
        def make(*_: P.args, **values: P.kwargs) -> Note:
            return Note(code, severity, values)

        return make

    return register


def warnings_among(notes: Iterable[Note]) -> list[Note]:
    return [each for each in notes if each.severity is Severity.WARNING]
