"""What an estimator's parameters may be, checked as scikit-learn checks its own.

Its way of doing so is private. A constraint is an `Interval`, `StrOptions`, a type, None, or
a key of `_NAMED`.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeVar, dataclass_transform

import numpy as np

T = TypeVar("T")

_NAMED = {
    "boolean": "True or False",
    "array-like": "an array",
    "cv_object": "a number of folds from 2, a splitter, a list of splits or None",
    "random_state": "an int in the range [0, 4294967295], a RandomState or None",
}


class InvalidParameterError(ValueError, TypeError):
    pass


class RealNotInt:
    """The kind of an `Interval` of shares, in which 1.0 is all of the rows and 1 is one row."""


@dataclass(frozen=True)
class Interval:
    kind: type
    low: float
    #: None for no limit. Infinity itself is outside.
    high: float | None
    #: The ends that are inside: "left", "right", "both" or "neither".
    closed: str

    def __contains__(self, value: Any) -> bool:
        if self.kind is RealNotInt and isinstance(value, Integral):
            return False
        number: Any = value
        if not isinstance(value, Integral if self.kind is Integral else Real):
            return False
        return bool(
            self.low < number < (np.inf if self.high is None else self.high)
            or (number == self.low and self.closed in ("left", "both"))
            or (number == self.high and self.closed in ("right", "both"))
        )

    def __str__(self) -> str:
        left = "[" if self.closed in ("left", "both") else "("
        right = "]" if self.closed in ("right", "both") else ")"
        kind = "an int" if self.kind is Integral else "a float"
        high = "inf" if self.high is None else self.high
        return f"{kind} in the range {left}{self.low}, {high}{right}"


@dataclass(frozen=True)
class StrOptions:
    options: Collection[str]

    def __contains__(self, value: Any) -> bool:
        return isinstance(value, str) and value in self.options

    def __str__(self) -> str:
        return " or ".join(map(repr, sorted(self.options)))


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_parameters(estimator: type[T]) -> type[T]:
    """Give an estimator the `__init__` that stores its annotated attributes, each by keyword."""
    return dataclass(estimator, kw_only=True, repr=False, eq=False)


def check_parameters(estimator: Any, constraints: Mapping[str, list[Any]]) -> None:
    for name, value in estimator.get_params(deep=False).items():
        if name in constraints and not any(_meets(value, one) for one in constraints[name]):
            allowed = " or ".join(map(_described, constraints[name]))
            raise InvalidParameterError(
                f"The {name!r} parameter of {type(estimator).__name__} must be {allowed}. "
                f"Got {value!r} instead."
            )


def _meets(value: Any, constraint: Any) -> bool:
    if constraint is None:
        return value is None
    if constraint == "boolean":
        return isinstance(value, bool | np.bool_)
    if constraint == "cv_object":
        return value is None or value in Interval(Integral, 2, None, "left") or _is_splits(value)
    if constraint == "random_state":
        is_seed = value in Interval(Integral, 0, 2**32 - 1, "both")
        return is_seed or value is None or isinstance(value, np.random.RandomState)
    if constraint == "array-like":
        return hasattr(value, "__len__") and not np.isscalar(value)
    return isinstance(value, constraint) if isinstance(constraint, type) else value in constraint


def _is_splits(value: Any) -> bool:
    is_splitter = hasattr(value, "split") and hasattr(value, "get_n_splits")
    return is_splitter or (isinstance(value, Iterable) and not isinstance(value, str))


def _described(constraint: Any) -> str:
    if isinstance(constraint, type):
        return f"a {constraint.__name__}"
    return _NAMED.get(str(constraint), str(constraint))
