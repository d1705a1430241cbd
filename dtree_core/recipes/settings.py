"""The values that a setting may take. Forms, links and project files all pass this one check."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtree_core.errors import DataError
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.text.phrases import joined


@dataclass(frozen=True, kw_only=True)
class Setting:
    label: str
    #: The estimator's own, so a recipe need not pass it.
    default: Any = None
    help: str | None = None
    #: Whether a form shows it, given the values of all the settings.
    applies: Callable[[Mapping[str, Any]], bool] = lambda settings: True

    def checked(self, value: Any) -> Any:
        """Return the value in its one standard form, or raise `DataError`."""
        raise NotImplementedError

    def text(self, value: Any) -> str:
        return "None" if value is None else str(value)


@dataclass(frozen=True, kw_only=True)
class Number(Setting):
    least: float
    most: float = math.inf
    whole: bool = False
    #: What None stands for, if it is allowed.
    blank: str = ""
    #: Texts that may stand in place of a number.
    words: "Choice | None" = None
    #: What a person may type after it.
    unit: str = ""

    def checked(self, value: Any) -> Any:
        is_word = self.words and isinstance(value, str) and value in self.words.options
        if is_word or (value is None and self.blank):
            return value
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not (is_number and self.least <= value <= self.most and abs(value) < 1e300):
            raise self._refusal(value)
        if self.whole and (value % 1 or value >= 10**9):
            raise self._refusal(value)
        return int(value) if self.whole else float(value)

    def text(self, value: Any) -> str:
        if isinstance(value, str) and self.words:
            return self.words.text(value)
        return self.blank if value is None else f"{value:.15g}"

    def parsed(self, text: str) -> Any:
        """Return what a person typed, read like a cell of a table.

        It is left as text if unreadable.
        """
        if not (text := text.strip().removesuffix(self.unit).strip()):
            return None
        number = parse_number(text)
        if number is None or number.unit or self._is_ambiguous(text):
            return text
        return number.value("." if self.whole or "." in text else ",")

    def _is_ambiguous(self, text: str) -> bool:
        number = parse_number(text)
        return bool(number and number.is_ambiguous and "," in text and not self.whole)

    def _refusal(self, value: Any) -> DataError:
        if isinstance(value, str) and self._is_ambiguous(value):
            return DataError(
                f"{self.label}: the comma in {value[:40]!r} could mark decimals or thousands. "
                "Use a point, or leave it out."
            )
        least, most = (f"{end:,.10g}" for end in (self.least, min(self.most, 10**9 - 1)))
        given = (
            "blank" if value is None else f"{value:.10g}" if type(value) is float else repr(value)
        )
        given = given[:40]
        if self.whole:
            return DataError(
                f"{self.label} must be a whole number from {least} to {most}, not {given}."
            )
        if self.most == math.inf:
            return DataError(f"{self.label} must be a number of at least {least}, not {given}.")
        return DataError(f"{self.label} must be a number from {least} to {most}, not {given}.")


@dataclass(frozen=True, kw_only=True)
class Switch(Setting):
    #: What the estimator takes for off, and for on.
    values: tuple[Any, Any] = (False, True)

    def checked(self, value: Any) -> Any:
        if not any(value == each and type(value) is type(each) for each in self.values):
            raise DataError(f"{self.label} must be on or off, not {repr(value)[:40]}.")
        return value

    def text(self, value: Any) -> str:
        return "On" if value == self.values[1] else "Off"


@dataclass(frozen=True, kw_only=True)
class Choice(Setting):
    #: Each value's label.
    options: Mapping[str, str]

    def checked(self, value: Any) -> Any:
        value = self.default if value is None else value
        if not isinstance(value, str) or value not in self.options:
            raise DataError(
                f"{self.label} must be {joined(list(self.options))}, not {repr(value)[:40]}."
            )
        return value

    def text(self, value: Any) -> str:
        return self.options[value]


@dataclass(frozen=True, kw_only=True)
class Costs(Setting):
    """`costs[predicted][actual]`, or None where every error costs 1."""

    def checked(self, value: Any) -> Any:
        if value is None:
            return None
        refusal = DataError(
            f"{self.label} must be a square table of numbers, none negative and not all zero."
        )
        try:
            matrix = np.array(value, dtype=np.float64, ndmin=2)
        except (TypeError, ValueError, OverflowError) as error:
            raise refusal from error
        is_square = matrix.shape == (len(matrix),) * 2
        if not (is_square and np.isfinite(matrix).all() and matrix.min() >= 0 and matrix.any()):
            raise refusal
        return None if np.array_equal(matrix, 1 - np.eye(len(matrix))) else matrix.tolist()


@dataclass(frozen=True, kw_only=True)
class Directions(Setting):
    """`{column: 1 or -1}` for the monotone columns, or None where all are free."""

    def checked(self, value: Any) -> Any:
        value = {} if value is None else value
        if not isinstance(value, dict) or not all(
            isinstance(name, str) and type(each) is int and abs(each) <= 1
            for name, each in value.items()
        ):
            raise DataError(f"{self.label} must give each column's name a direction: 1 or -1.")
        return {name: value[name] for name in sorted(value) if value[name]} or None


TEST_PERCENT = Number(
    label="Test rows (%)",
    least=0,
    most=50,
    whole=True,
    default=25,
    unit="%",
    help="Set aside before training, with each class in proportion. They choose nothing.",
)
SEED = Number(
    label="Seed",
    least=0,
    most=10**6,
    whole=True,
    default=0,
    help="Decides which rows are set aside, and the folds.",
)
