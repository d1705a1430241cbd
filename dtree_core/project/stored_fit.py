"""Keep a fit without its rows, with a digest that ties it to them."""

import hashlib
import json
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dtree_core.lazy import cached_property
from dtree_core.model_selection.experiment import Experiment
from dtree_core.models.model import Model
from dtree_core.models.saved import from_json, to_json
from dtree_core.recipes.recipe import Recipe
from dtree_core.schema import Schema
from dtree_core.training.fit import CrossValidation, Fit


class Part(NamedTuple):
    """A part of a project file, and its SHA-256."""

    raw: bytes
    digest: str

    @classmethod
    def of(cls, model: Model) -> "Part":
        """Return a model's JSON, which is written once for as long as the model lasts."""
        if model not in _parts:
            raw = to_json(model).encode()
            _parts[model] = cls(raw, hashlib.sha256(raw).hexdigest())
        return _parts[model]

    def model(self) -> Model:
        model = from_json(self.raw)
        _parts[model] = self
        return model


_parts: WeakKeyDictionary[Model, Part] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class StoredFit:
    """A fit as a project keeps it. It holds no rows, so a long history stays small."""

    recipe: Recipe
    #: One that comes from a file is decoded when it is first needed.
    model_or_part: Model | Part
    cv: CrossValidation | None
    seconds: float | None
    #: The `experiment_digest` of the rows that it was trained and scored on.
    experiment_digest: str

    @classmethod
    def of(cls, fit: Fit, digest: str) -> "StoredFit":
        return cls(fit.recipe, fit.model.unnamed, fit.cv, fit.seconds, digest)

    @property
    def title(self) -> str:
        return self.recipe.title

    @cached_property
    def model(self) -> Model:
        given = self.model_or_part
        return given.model() if isinstance(given, Part) else given

    @property
    def part(self) -> Part:
        given = self.model_or_part
        return given if isinstance(given, Part) else Part.of(given)

    def on(self, experiment: Experiment) -> Fit:
        """Return the fit with its rows."""
        return Fit(self.recipe, self.model, self.cv, self.seconds, experiment)


def meaning_of_codes(schema: Schema) -> list[object]:
    """Return all that a model and a table must agree on, for the one to answer for the other."""
    columns = [[column.name, column.kind.value, column.levels] for column in schema.features]
    return [schema.target, schema.class_names, columns]


def experiment_digest(experiment: Experiment) -> str:
    """Return a digest of the training rows and the test rows that is the same on any computer."""
    digest = hashlib.sha256(json.dumps(meaning_of_codes(experiment.train.schema)).encode())
    for rows in filter(None, (experiment.train, experiment.test)):
        roles = (role for role in (rows.groups, rows.times) if role is not None)
        for values in (*rows.columns, rows.y, rows.weights, *roles):
            # NaN has many bit patterns, and no value in an experiment is infinite.
            digest.update(np.where(np.isnan(values), np.inf, values).astype("<f8").data)
    return digest.hexdigest()
