"""One row's answer and its reasons, in words, for a program."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.inputs import as_named
from dtree_core.errors import DataError
from dtree_core.inspection.explanation import contributions, fired_rules, steps_of
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.equation import response_text
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model, checked_model, encoded_for
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, rule_text
from dtree_core.schema import level_text
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import share_text


@dataclass(frozen=True)
class Explanation:
    target: str
    answer: Any
    probabilities: dict[Any, float]
    node: int | None
    conditions: list[str]

    def __str__(self) -> str:
        answer = level_text(self.answer) if self.probabilities else number_text(self.answer, 4)
        share = f" ({share_text(self.probabilities[self.answer], 1)})" if self.probabilities else ""
        place = "" if self.node is None else f", at node {self.node}"
        return "\n- ".join([f"{self.target}: {answer}{share}{place}", *self.conditions])


def explain(model: Model, row: Any) -> Explanation:
    """Give one row's answer, and the conditions that led to it.

    Parameters
    ----------
    model : model or fitted estimator
        Of any algorithm.
    row : Series, dict, table of one row, or sequence of values
        A sequence is matched by position, and the others by column name.

    Returns
    -------
    Explanation
        It prints as a few lines. `answer` is what `predict` gives, and `probabilities` maps each
        class to what `predict_proba` gives. `node` is what `apply` gives, or None if the model is
        no single tree. `conditions` lists, as text, the steps from the root, the rules that the
        row meets, each trial's vote, or what each MARS term adds.
    """
    model = checked_model(model)
    columns = encoded_for(model, _as_table(row))
    if columns.shape[1] != 1:
        raise DataError(f"`explain` takes one row, and this table has {columns.shape[1]:,}.")
    schema, (outputs, answers) = model.schema, model.predictions(columns)
    return Explanation(
        target=schema.target,
        answer=schema.classes[answers[0]] if schema.classes else float(answers[0]),
        probabilities={label: float(outputs[0, k]) for k, label in enumerate(schema.classes)},
        node=int(model.leaf_numbers(columns)[0]) if isinstance(model, Tree) else None,
        conditions=_reasons(model, columns),
    )


def _as_table(row: Any) -> Any:
    if isinstance(row, Mapping):
        return pd.DataFrame([dict(row)])
    if hasattr(row, "_fields"):
        return [row]
    if isinstance(row := as_named(row), pd.Series):
        return pd.DataFrame([row])
    return row if np.ndim(row) == 2 else np.array([row], dtype=object)


def _reasons(model: Model, row: np.ndarray) -> list[str]:
    schema = model.schema
    if isinstance(model, Tree):
        return [step.text for step in steps_of(model, row)]
    if isinstance(model, RuleSet):
        return [
            f"{rule_text(rule.conditions, schema)}, so a vote of "
            f"{share_text(rule.confidence, 1)} for {answer_text(rule.answer, schema)}"
            for rule in map(model.rules.__getitem__, fired_rules(model, row))
        ] or [f"No rule applies, so the whole vote goes to {answer_text(model.default, schema)}"]
    if isinstance(model, Ensemble):
        return [
            f"Trial {number} votes for {answer_text(member.answers(row)[0], schema)}: "
            + ("; ".join(_reasons(member, row)) or "it is a single leaf")
            for number, member in enumerate(model.members, 1)
        ]
    assert isinstance(model, Mars)
    response = int(model.answers(row)[0]) if len(schema.classes) > 2 else 0
    return [
        f"{term} adds {number_text(amount, 4)} to {response_text(model, response)}"
        for term, amount in contributions(model, row, response).items()
    ]
