"""A model's answers for a file of new rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import encode_rows, encode_values
from dtree_core.errors import DataError
from dtree_core.io.read.new_rows import NewRows
from dtree_core.model_selection.roles import row_weights
from dtree_core.models.conditions import Condition, leaf_rules
from dtree_core.models.decision import decision_text
from dtree_core.models.model import Model, Predictions
from dtree_core.models.node_statistics import has_weighted_probabilities
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.used_columns import used_names
from dtree_core.models.wording import rule_text
from dtree_core.schema import Column, Kind, Schema
from dtree_core.scoring.notes import (
    footer_not_predicted,
    scored_without_weights,
    unknown_classes_not_scored,
)
from dtree_core.text.notes import Note
from dtree_core.work import interruptible


@dataclass(frozen=True, eq=False)
class Batch:
    #: For each row: the prediction, the probabilities and the rule.
    added: pd.DataFrame
    warnings: list[Note]
    #: The rows that have a target and a weight above 0, and the model's predictions for them.
    scored: tuple[Dataset, Predictions] | None
    #: How many of those are identical to a training row, target included. 0 if columns lack.
    n_seen: int


def predict_batch(model: Model, rows: NewRows, train: Dataset | None = None) -> Batch:
    schema = model.schema
    columns, unreadable = encode_rows(rows.typed.reindex(columns=schema.names), schema.features)
    used = used_names(model)
    unreadable = [note for note in unreadable if note.values["column"] in used]
    predictions, names = model.predictions(columns), schema.class_names
    outputs, answers = predictions
    added = {"prediction": np.array(names, dtype=object)[answers] if names else answers}
    meaning = "share of votes for" if model.votes else "probability of"
    if has_weighted_probabilities(model):
        meaning = "weighted probability of"
    added |= {f"{meaning} {name}": outputs[:, k] for k, name in enumerate(names)}
    if isinstance(model, Tree) and has_weighted_probabilities(model):
        rates = _training_rates(model, columns)
        added |= {f"training rate of {name}": rates[:, k] for k, name in enumerate(names)}
    if isinstance(model, Tree | RuleSet):
        rules = (
            _leaf_rules(model, columns)
            if isinstance(model, Tree)
            else _strongest_rules(model, columns, answers)
        )
        added["rule"] = rules
    warnings = [*unreadable, *model.warnings(columns)]
    warnings += [footer_not_predicted(**n.values) for n in rows.notes if n.code == "footer_skipped"]

    scored, n_seen = None, 0
    if schema.target in rows.typed:
        given = rows.typed[schema.target]
        y = encode_values(given, Column("", Kind.NOMINAL if names else Kind.NUMERIC, tuple(names)))
        known = ~np.isnan(y)
        if n_unknown := int(np.sum(~known & given.notna())):
            warnings.append(unknown_classes_not_scored(n_rows=n_unknown))
        if known.any():
            weights, weight = np.ones(len(y)), schema.weight
            try:
                weights[known] = _weights_of(rows.typed[known], weight)
            except DataError as error:
                warnings.append(scored_without_weights(reason=str(error)))
                weight = None
            known &= weights > 0
            scored = (
                Dataset(
                    replace(schema, weight=weight), columns[:0, known], y[known], weights[known]
                ),
                predictions.take(known),
            )
            if train and set(schema.names) <= set(rows.typed):
                seen = _fingerprints(columns, y).isin(_fingerprints(train.columns, train.y))
                n_seen = int(seen.sum())
    return Batch(pd.DataFrame(added), warnings, scored, n_seen)


def _weights_of(rows: pd.DataFrame, name: str | None) -> np.ndarray | float:
    if name is None:
        return 1.0
    if name not in rows:
        raise DataError(f"The file has no column of numbers named {name!r}.")
    return row_weights(rows[name])


def _training_rates(tree: Tree, columns: np.ndarray) -> np.ndarray:
    """Each class's real rate among the training rows where a row arrives."""
    counts = tree.figures.real_totals
    # A leaf that no training row reached answers as its parent does.
    counts = np.where(counts.any(axis=1, keepdims=True), counts, counts[tree.parent])
    return tree.blended(counts / counts.sum(axis=1, keepdims=True), columns)


def _rule_cell(conditions: Sequence[Condition], schema: Schema, always_blanks: bool = False) -> str:
    """With `<=`, since the older encodings in which files come have no `≤`."""
    return rule_text(conditions, schema, always_blanks=always_blanks).replace(" ≤ ", " <= ")


def _fingerprints(columns: np.ndarray, y: np.ndarray) -> pd.Series:
    table = pd.DataFrame(columns.T, copy=False).assign(target=y.astype(np.float64))
    return pd.util.hash_pandas_object(table, index=False)


def _leaf_rules(tree: Tree, columns: np.ndarray) -> pd.Categorical:
    """The rule of each row's leaf. A row that is shared out gets that of its largest share."""
    _, leaves, shares = tree.arrivals(columns).largest()
    keys, codes = np.unique(2 * leaves + (shares < 1), return_inverse=True)
    rules = dict(leaf_rules(tree))
    texts = []
    for key in interruptible(keys.tolist()):
        leaf, is_shared = divmod(key, 2)
        node = tree.figures.id[leaf]
        rule = _rule_cell(rules[leaf], tree.schema, always_blanks=not tree.splits_fractionally)
        texts.append(f"Mostly node {node}: {rule}" if is_shared else f"Node {node}: {rule}")
    return pd.Categorical.from_codes(codes, texts)


def _strongest_rules(model: RuleSet, columns: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """The most confident rule that fired for each row's answer."""
    texts = np.full(len(answers), "No rule applies", dtype=object)
    if decision_text(model):
        for rule in model.rules:
            texts[rule.fires(columns)] = "The rules that apply vote for another class"
    for rule in sorted(model.rules, key=lambda rule: rule.confidence):
        rows = rule.fires(columns)
        texts[rows[answers[rows] == rule.answer]] = _rule_cell(rule.conditions, model.schema)
    return texts
