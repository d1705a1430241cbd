"""What every kind of model offers."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from dtree_core.data.prepare.frames import encode_inputs
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.models.display import model_html
from dtree_core.schema import Schema, Task
from dtree_core.text.notes import Note

#: Scores this close to the best are tied, so that the order of a sum never decides a class.
TIE = 1e-9


class Predictions(NamedTuple):
    #: (n_rows, n_classes) probabilities, or (n_rows, 1) values.
    outputs: np.ndarray
    #: A class code or a value for each row.
    answers: np.ndarray

    def take(self, rows: np.ndarray) -> "Predictions":
        return Predictions(self.outputs[rows], self.answers[rows])


class Cutoff(NamedTuple):
    """A class's code, and the least probability at which it is the answer."""

    positive: int
    least: float


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Model(ABC):
    """A fitted model. Its public face is `schema`, `predict` and `predict_proba`."""

    #: What `size` counts, singular and plural.
    unit: ClassVar[tuple[str, str]] = ("leaf", "leaves")
    #: Whether `outputs` are shares of a vote, which reach 100% whenever the voters agree.
    votes: ClassVar[bool] = False

    schema: Schema
    #: `costs[predicted][actual]`. With it, the answer is the class of least expected cost.
    costs: np.ndarray | None = None
    #: Below it, the answer is the likeliest of the other classes. It never goes with `costs`.
    cutoff: Cutoff | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}(target={self.schema.target!r}, {self.unit[1]}={self.size})"

    def _repr_html_(self) -> str:
        """Return what a notebook shows."""
        return model_html(self)

    @property
    def needed_inputs(self) -> list[str]:
        """Return the names of the raw columns on which its answers depend."""
        from dtree_core.models.used_columns import used_names  # It imports this module.

        return Preparation.of(self.schema).inputs_of(used_names(self))

    @property
    def leaf_names(self) -> dict[int, str]:
        """Return the names that the user gave to leaves, by leaf number. Only a tree has any."""
        return {}

    @property
    def unnamed(self) -> Self:
        """Return the model before its leaves were named: the key for work that needs no names."""
        return self

    @abstractmethod
    def outputs(self, columns: np.ndarray) -> np.ndarray:
        """Return (n_rows, n_classes) probabilities or (n_rows, 1) values for encoded columns."""

    def decide(self, outputs: np.ndarray) -> np.ndarray:
        """Return each row's class code or value by the decision rule.

        A tie goes to the first class.
        """
        if self.schema.task is Task.REGRESSION:
            return outputs[:, 0]
        scores = outputs if self.costs is None else -outputs @ self.costs.T
        if self.cutoff:
            positive, least = self.cutoff
            scores = outputs.copy()
            scores[:, positive] = np.where(outputs[:, positive] >= least - TIE, 2, -1)
        return np.argmax(scores >= scores.max(axis=1, keepdims=True) - TIE, axis=1)

    def answers(self, columns: np.ndarray) -> np.ndarray:
        """Return a class code or a value for each row of encoded columns."""
        return self.decide(self.outputs(columns))

    def predictions(self, columns: np.ndarray) -> Predictions:
        outputs = self.outputs(columns)
        return Predictions(outputs, self.decide(outputs))

    def predict(self, X: Any) -> np.ndarray:
        """Return a class or a value for each row of a DataFrame (matched by name) or an array."""
        answers = self.answers(encoded_for(self, X))
        return class_array(self.schema)[answers] if self.schema.classes else answers

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return (n_rows, n_classes) probabilities, in the order of `schema.classes`."""
        if not self.schema.classes:
            raise TypeError("A regression model has no class probabilities. Use predict.")
        return self.outputs(encoded_for(self, X))

    @abstractmethod
    def importances(self) -> np.ndarray:
        """Return each column's share of the credit. They sum to 1, or to 0 if no column helps."""

    @property
    @abstractmethod
    def size(self) -> int:
        """Return how much there is to read: leaves, rules or terms."""

    def warnings(self, columns: np.ndarray) -> list[Note]:
        """Return reasons not to trust its answers for these encoded rows."""
        return []


def encoded_for(model: Model, X: Any) -> np.ndarray:
    """Return X encoded for a model, and warn of what cannot be read in the columns that it uses."""
    from dtree_core.models.used_columns import used_names  # It imports this module.

    columns, unreadable = encode_inputs(X, model.schema, used_names(model))
    for warning in (*unreadable, *model.warnings(columns)):
        warnings.warn(str(warning), stacklevel=3)
    return columns


def class_array(schema: Schema) -> np.ndarray:
    has_text = any(isinstance(label, str) for label in schema.classes)
    return np.array(schema.classes, dtype=object if has_text else None)


def checked_model(model: Any) -> Model:
    """Return a model as it is, or a fitted estimator's model, or raise `TypeError`."""
    if isinstance(found := getattr(model, "model_", model), Model):
        return found
    raise TypeError(
        f"Expected a model or a fitted estimator, not this {type(model).__name__}. "
        "If it is an estimator, fit it first."
    )
