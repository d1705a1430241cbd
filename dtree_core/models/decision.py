"""Cut-offs and costs: how a model's probabilities become its answers."""

import warnings
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.encoding import rarest_class
from dtree_core.data.inputs import as_named
from dtree_core.errors import DataError
from dtree_core.models import notes
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.model import Cutoff, Model, checked_model
from dtree_core.models.node_statistics import has_weighted_probabilities
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.schema import Schema, level_text

LARGEST_COST = 1e15


def with_decision(
    model: Any, costs: Any = None, positive: Any = None, cutoff: float | None = None
) -> Model:
    """Return a new model with the same probabilities, and another way to choose the answer.

    With neither `costs` nor `cutoff`, the answer is the likeliest class.

    Parameters
    ----------
    model : Model or fitted estimator
        It must predict classes.
    costs : array of shape (n_classes, n_classes), nested dict, DataFrame or None, default=None
        `costs[predicted][actual]`. The answer is the class of least expected cost.
    positive : class or None, default=None
        The class that `cutoff` is for. None takes the rarer of two.
    cutoff : float or None, default=None
        The answer is `positive` where its probability is at least this, and elsewhere the
        likeliest other class.

    Returns
    -------
    Model
        Every export follows its cut-off or costs. The given model is not changed.
    """
    checked = checked_model(model)
    schema = checked.schema
    if not schema.classes:
        raise DataError("Costs and cut-offs are for classes, and this model predicts a number.")
    if cutoff is not None:
        if costs is not None:
            raise DataError("Give costs or a cut-off, not both.")
        rule = Cutoff(positive_code(checked, positive), checked_cutoff(cutoff))
        return replace(checked, costs=None, cutoff=rule)
    if positive is not None:
        schema.code_of(positive)
    matrix = (
        None if costs is None else cost_matrix(costs_in_order(costs, schema), len(schema.classes))
    )
    if matrix is not None and (winner := answer_that_always_wins(matrix)) is not None:
        warnings.warn(
            str(notes.one_answer_always_wins(name=schema.class_names[winner])), stacklevel=2
        )
    return replace(checked, costs=matrix, cutoff=None)


def positive_code(model: Model, positive: Any = None) -> int:
    """Return the code of the class named, or else the model's class of interest or its rarest."""
    if positive is not None:
        return model.schema.code_of(positive)
    if model.cutoff:
        return model.cutoff.positive
    if model.schema.positive is not None:
        return model.schema.positive
    first = model.members[0] if isinstance(model, Ensemble) else model
    if isinstance(first, RuleSet):
        return rarest_class(first.prior)
    if isinstance(first, Tree):
        return rarest_class(first.figures.class_rows[0], first.figures.class_weights[0])
    raise DataError("This model does not know its rarest class. Name one with `positive`.")


def costs_in_order(costs: Any, schema: Schema) -> Any:
    """Return costs that are given by class, in the classes' order. An error left blank costs 1."""
    if not isinstance(costs, dict | pd.DataFrame):
        if isinstance(as_named(costs), pd.DataFrame) and not isinstance(costs, list | tuple):
            raise DataError(
                "A polars or Arrow table has no row labels to match with the classes. "
                "Write the costs as {answer: {actual class: cost}}."
            )
        return costs
    names = schema.class_names
    by_answer = costs if isinstance(costs, dict) else costs.to_dict("index")
    if not all(isinstance(row, dict | pd.Series) for row in by_answer.values()):
        raise DataError("Costs need a row and a column: write {answer: {actual class: cost}}.")
    given = {
        (level_text(answer), level_text(actual)): cost
        for answer, row in by_answer.items()
        for actual, cost in row.items()
    }
    if unknown := {name for pair in given for name in pair} - set(names):
        raise DataError(f"costs names {sorted(unknown)}, but the classes are {names}.")
    given = {pair: cost for pair, cost in given.items() if pd.notna(cost)}
    return [[given.get((a, b), float(a != b)) for b in names] for a in names]


def cost_matrix(costs: Any, n_classes: int) -> np.ndarray:
    refusal = DataError(f"Costs need a row and a column for each of the {n_classes} classes.")
    try:
        matrix = np.array(costs, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise refusal from error
    if matrix.shape != (n_classes, n_classes):
        raise refusal
    if not np.all(np.abs(matrix) <= LARGEST_COST):
        raise DataError(f"Each cost must be a finite number, no larger than {LARGEST_COST:g}.")
    return matrix


def answer_that_always_wins(costs: np.ndarray) -> int | None:
    """Return an answer that costs no more than any other whatever the true class, or None."""
    winners = np.flatnonzero((costs == costs.min(axis=0)).all(axis=1))
    return int(winners[0]) if len(winners) else None


def checked_cutoff(cutoff: Any) -> float:
    if isinstance(cutoff, bool) or not isinstance(cutoff, Real) or not 0 <= float(cutoff) <= 1:
        raise DataError(f"A cut-off is a probability from 0 to 1, not {str(cutoff)[:40]}.")
    return float(cutoff)


def cutoff_text(cutoff: float) -> str:
    """Return a cut-off as an exact percentage, since it decides answers."""
    return f"{100 * cutoff:.12g}%"


def measure_name(model: Model) -> str:
    """Return the name of what a model outputs for each class."""
    if model.votes:
        return "share of the votes"
    return "weighted probability" if has_weighted_probabilities(model) else "probability"


def decision_text(model: Model) -> str:
    """Return a model's cut-off or decision in a sentence or, with an exposure, what it answers.

    It is empty if the model has none, and so answers with the likeliest class.
    """
    if exposure := model.schema.exposure:
        return (
            f"The answer is a rate: {model.schema.answer_name}. Multiply it by a row's {exposure} "
            "for the expected count."
        )
    if model.costs is not None:
        return "The answer is the class of least expected cost, which need not be the likeliest."
    if model.cutoff is None:
        return ""
    others = [f"“{name}”" for name in model.schema.class_names]
    positive = others.pop(model.cutoff.positive)
    if not others:
        return f"The answer is always {positive}, the only class."
    return (
        f"The answer is {positive} where its {measure_name(model)} "
        f"is at least {cutoff_text(model.cutoff.least)}, and "
        f"{others[0] if len(others) == 1 else 'the likeliest other class'} elsewhere."
    )


def answer_without_rules(model: RuleSet) -> int:
    """Return a rule set's answer for a row on which no rule fires.

    The default class then has the whole vote, but costs or a cut-off have the last word.
    """
    return int(model.decide(np.eye(1, len(model.prior), model.default))[0])
