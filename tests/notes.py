"""Find every note that the product can make, and check its sentence."""

import re
from collections.abc import Sequence
from contextlib import contextmanager
from datetime import date
from enum import Enum
from functools import cache
from importlib import import_module
from itertools import chain, product, starmap
from pathlib import Path
from string import ascii_lowercase
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints
from unittest.mock import patch

import pytest

from dtree_core.model_selection.scores import SCORES, Score
from dtree_core.text import notes

ROOT = Path(__file__).parents[1]
#: Values from which a sentence works out a figure or a word, as `name` or as `code.name`.
NOT_SHOWN_AS_GIVEN = {
    "n_values",
    "n_lines",
    "firm_columns.n_columns",
    "optimality_gap_in_cv.greedy",
    "optimality_gap_in_cv.optimal",
    "printed_text_too_small.full_depth",
    "zones_converted.utc_offset",
    "column_has_zone.utc_offset",
    "group_differs.figure",
}
#: Values with which a note is never made.
NEVER_MADE = {"not_checked": {"stability": False, "more_rows": False}}
#: Texts that are not free: a score's key, and a sentence.
_TEXTS = {"score": ["accuracy", "roc_auc"], "reason": ["It is blank.", "It is constant."]}
_TEXTS["constraint"] = ["More pay never means more risk", "More age never means less risk"]
_TEXTS["figure"] = ["misses", "false_alarms", "acted", "score", "bias"]


@cache
def sentences(package="dtree_core"):
    """Return the function that writes each of a package's notes, by the note's code."""
    for path in (ROOT / package).rglob("*.py"):
        if "Severity" in path.read_text(encoding="utf-8"):
            parts = path.relative_to(ROOT).with_suffix("").parts
            import_module(".".join(parts).removesuffix(".__init__"))
    return {
        code: write
        for code, write in sorted(notes._SENTENCES.items())
        if write.__module__.startswith(package)
    }


@contextmanager
def warns_of(code, **values):
    """Expect a Python warning that is the sentence of a note with this code and these values."""
    written, write = {}, notes.Note.__str__

    def recorded(note):
        written[write(note)] = note
        return write(note)

    with patch.object(notes.Note, "__str__", recorded), pytest.warns(UserWarning) as caught:
        yield caught
    given = filter(None, (written.get(str(each.message)) for each in caught))
    found = [{name: note.values[name] for name in values} for note in given if note.code == code]
    assert values in found


def check_sentence(write):
    """Write a note for sample values. Each sentence must be whole, and each value must show."""
    hints = get_type_hints(write)
    del hints["return"]
    options = {name: _samples(hint, name, i) for i, (name, hint) in enumerate(hints.items())}
    usual = {name: values[0] for name, values in options.items()}
    flags = [name for name, hint in hints.items() if hint is bool or name == "figure"]
    cases = [
        usual | dict(zip(flags, each, strict=True))
        for each in product(*(options[name] for name in flags))
    ]
    never = NEVER_MADE.get(write.__name__)
    for case in cases:
        for each in [case, *(case | {name: v} for name in options for v in options[name])]:
            if each != never:
                _check_whole(write(**each))
    for name, values in options.items():
        written = [[write(**case | {name: value}) for value in values] for case in cases]
        assert any(len(set(each)) > 1 for each in written), f"{name} changes nothing"
        if not {name, f"{write.__name__}.{name}"} & NOT_SHOWN_AS_GIVEN:
            assert any(_trace(values[0]) in each for each in chain(*written)), (
                f"{name} must show, or be in NOT_SHOWN_AS_GIVEN"
            )


def _check_whole(sentence):
    assert re.fullmatch(r"[A-Z\d“'].*\w.*\.", sentence), sentence
    assert " " in sentence and not re.search(r"  | [,.]( |$)|\.\.|[{}]|None|\bnan\b", sentence)


def _samples(hint, name, i):
    """Return values of this type, the usual one first. Those of each position `i` differ."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return [value for each in arguments for value in _samples(each, name, i)]
    if origin is Literal:
        return list(arguments)
    if origin is tuple and arguments[-1] is not ...:
        return _records(arguments, lambda *fields: fields, name, i)
    if origin in (tuple, list, Sequence):
        items = _samples(arguments[0], name, i)[:2]
        return [tuple(items), (items[1],)]
    if issubclass(hint, Enum):
        return list(hint)
    if hasattr(hint, "_fields"):
        return _records(get_type_hints(hint).values(), hint, name, i)
    if hint is str and name in _TEXTS:
        return _TEXTS[name]
    percent, letter = 78 - 6 * i, ascii_lowercase[i]
    return {
        NoneType: [None],
        bool: [False, True],
        int: [990 - 10 * i, 1],
        float: [percent / 100, float(percent)],
        str: [f"Alder{letter}", f"Birch{letter}"],
        object: [f"Alder{letter}", f"Birch{letter}"],
        date: [date(2024, 3, 11 + i), date(2024, 4, 11 + i)],
        Score: [SCORES["accuracy"], SCORES["balanced_accuracy"], SCORES["roc_auc"]],
    }[hint]


def _records(hints, make, name, i):
    fields = [_samples(hint, name, i + j)[:2] for j, hint in enumerate(hints)]
    return list(starmap(make, zip(*fields, strict=True)))


def _trace(value):
    """Return what a sentence must hold to show this value, or "" if it only chooses words."""
    if isinstance(value, bool | Enum | Score) or value in SCORES:
        return ""
    if isinstance(value, tuple):
        return next(filter(None, map(_trace, value)), "")
    if isinstance(value, date):
        return str(value.day)
    return str(round(100 * value) if isinstance(value, float) else value)
