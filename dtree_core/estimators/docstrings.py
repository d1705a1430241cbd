"""Completing an estimator's docstring, so that a shared parameter is described once."""

import inspect
import re
from typing import TypeVar

from sklearn.base import ClassifierMixin

T = TypeVar("T", bound=type)

_SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^((\w+) : .*(?:\n    .*)*)", re.MULTILINE)

_FITTED = """
Attributes
----------
model_ : Model
    The fitted model, which can be exported and saved.
classes_ : ndarray of shape (n_classes,)
    The classes, sorted. The columns of `predict_proba` are in this order.
feature_importances_ : ndarray of shape (n_features,)
    Each column's importance. They sum to 1, or to 0 if no column helps.
n_features_in_ : int
    The number of columns seen in `fit`.
feature_names_in_ : ndarray of shape (n_features,)
    Their names. It is set only if X had column names that are all strings.
"""


def documented(estimator: T) -> T:
    """Add the parameters and attributes that its base classes, and all estimators, describe."""
    texts = [inspect.cleandoc(base.__doc__ or "") for base in _own_bases(estimator)]
    entries: dict[str, dict[str, str]] = {"Parameters": {}, "Attributes": {}}
    for text in (*texts, _FITTED):
        _, *parts = _SECTION.split(text)
        for title, body in zip(parts[::2], parts[1::2], strict=True):
            for entry, name in _ENTRY.findall(body):
                entries[title].setdefault(name, entry)
    if not issubclass(estimator, ClassifierMixin):
        del entries["Attributes"]["classes_"]
    described = entries["Parameters"]
    names = inspect.signature(estimator).parameters
    entries["Parameters"] = {name: described[name] for name in names if name in described}
    sections = ("\n".join([title, "-" * len(title), *of.values()]) for title, of in entries.items())
    estimator.__doc__ = "\n\n".join([_SECTION.split(texts[0])[0].strip(), *sections])
    return estimator


def _own_bases(estimator: type) -> list[type]:
    """Return the class itself, and then those in this package from which it derives."""
    return [base for base in estimator.__mro__ if base.__module__.startswith(__package__)]
