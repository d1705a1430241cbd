"""A model's answers for a file of new rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import encode_rows, encode_values
from dtree_core.data.reading.new_rows import NewRows
from dtree_core.data.schema import Column, Kind
from dtree_core.evaluation.notes import unknown_classes_not_scored
from dtree_core.models.conditions import leaf_rules
from dtree_core.models.model import Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import rule_text
from dtree_core.notes import Note
from dtree_core.work import interruptible


@dataclass(frozen=True, eq=False)
class Batch:
    #: The file as it was given, then the prediction, the probabilities and the rule.
    table: pd.DataFrame
    n_added: int
    warnings: list[Note]
    #: The rows whose target is given, and the model's answers for them.
    scored: tuple[Dataset, np.ndarray] | None
    #: How many of those are identical to a training row, target included.
    n_seen: int


def predict_batch(model: Model, rows: NewRows, train: Dataset | None = None) -> Batch:
    schema = model.schema
    columns, unreadable = encode_rows(rows.typed, schema.features)
    outputs = model.outputs(columns)
    answers, names = model.decide(outputs), schema.class_names
    added = {"prediction": np.array(names, dtype=object)[answers] if names else answers}
    meaning = "share of votes for" if model.votes else "probability of"
    added |= {f"{meaning} {name}": outputs[:, k] for k, name in enumerate(names)}
    if isinstance(model, Tree | RuleSet):
        rules = (
            _leaf_rules(model, columns)
            if isinstance(model, Tree)
            else _strongest_rules(model, columns, answers)
        )
        added["rule"] = rules
    table = rows.original.copy(deep=False)
    for name, values in added.items():
        while name in table:
            name = f"{name} (model)"
        table[name] = values
    warnings = [*unreadable, *model.warnings(columns)]

    scored, n_seen = None, 0
    if schema.target in rows.typed:
        given = rows.typed[schema.target]
        y = encode_values(given, Column("", Kind.NOMINAL if names else Kind.NUMERIC, tuple(names)))
        known = ~np.isnan(y)
        if n_unknown := int(np.sum(~known & given.notna())):
            warnings.append(unknown_classes_not_scored(n_rows=n_unknown))
        if known.any():
            scored = (
                Dataset(schema, columns[:0, known], y[known], np.ones(known.sum())),
                answers[known],
            )
            if train:
                seen = _fingerprints(columns, y).isin(_fingerprints(train.columns, train.y))
                n_seen = int(seen.sum())
    return Batch(table, len(added), warnings, scored, n_seen)


def _fingerprints(columns: np.ndarray, y: np.ndarray) -> pd.Series:
    table = pd.DataFrame(columns.T, copy=False).assign(target=y.astype(np.float64))
    return pd.util.hash_pandas_object(table, index=False)


def _leaf_rules(tree: Tree, columns: np.ndarray) -> pd.Categorical:
    """The rule of each row's leaf. A row that is shared out gets that of its largest share."""
    rows, leaves, shares = tree.arrivals(columns)
    order = np.lexsort((-shares, rows))
    largest = order[np.flatnonzero(np.diff(rows[order], prepend=-1))]
    keys, codes = np.unique(2 * leaves[largest] + (shares[largest] < 1), return_inverse=True)
    rules = dict(leaf_rules(tree))
    texts = []
    for key in interruptible(keys.tolist()):
        leaf, is_shared = divmod(key, 2)
        node = tree.nodes.id[leaf]
        rule = rule_text(
            rules[leaf], tree.schema, always_blanks=not tree.splits_fractionally, most=50
        )
        texts.append(f"Mostly node {node}: {rule}" if is_shared else f"Node {node}: {rule}")
    return pd.Categorical.from_codes(codes, texts)


def _strongest_rules(model: RuleSet, columns: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """The most confident rule that fired for each row's answer."""
    texts = np.full(len(answers), "No rule applies", dtype=object)
    for rule in sorted(model.rules, key=lambda rule: rule.confidence):
        rows = rule.fires(columns)
        texts[rows[answers[rows] == rule.answer]] = rule_text(rule.conditions, model.schema)
    return texts
