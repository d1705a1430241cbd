"""Say in words why each row has its place in a list."""

import numpy as np
import pandas as pd

from dtree_core.decisions.segments import Segments
from dtree_core.models.conditions import leaf_rules
from dtree_core.models.model import TIE
from dtree_core.models.tree import Tree
from dtree_core.models.used_columns import used_names
from dtree_core.scoring.batch import rule_cell
from dtree_core.work import interruptible


def reasons(segments: Segments, columns: np.ndarray) -> pd.Categorical:
    """Return each row's rule or, with no leaves, the columns that move it up the list most."""
    model = segments.model
    used = [model.schema.names.index(name) for name in used_names(model)]
    if isinstance(model, Tree):
        codes, texts = _rules(model, columns, used)
    else:
        codes, texts = _leading_columns(segments, columns, used)
    distinct, merged = np.unique(np.array(texts, dtype=object), return_inverse=True)
    return pd.Categorical.from_codes(merged[codes], distinct)


def _rules(tree: Tree, columns: np.ndarray, used: list[int]) -> tuple[np.ndarray, list[str]]:
    """Return codes and their texts. A row with a blank is always told where blanks go."""
    _, leaves, shares = tree.arrivals(columns).largest()
    has_blank = np.isnan(columns[used]).any(axis=0) & (not tree.splits_fractionally)
    keys, codes = np.unique(4 * leaves + 2 * (shares < 1) + has_blank, return_inverse=True)
    rules = dict(leaf_rules(tree))
    return codes, [
        "Mostly: " * bool(key & 2) + rule_cell(rules[key // 4], tree.schema, bool(key & 1))
        for key in interruptible(keys.tolist())
    ]


def _leading_columns(
    segments: Segments, columns: np.ndarray, used: list[int]
) -> tuple[np.ndarray, list[str]]:
    """Return codes and their texts, by how far a row falls when one column is made typical."""
    features, n_rows = segments.model.schema.features, columns.shape[1]
    own, changed = segments.estimates(columns), columns.copy()
    # For each row, the two largest falls and their columns, where -1 is none.
    falls, leaders = np.full((2, n_rows), TIE), np.full((2, n_rows), -1)
    for feature in interruptible(used):
        known = pd.Series(columns[feature]).dropna()
        if known.empty:
            continue
        changed[feature] = known.mode()[0] if features[feature].is_categorical else known.median()
        fall = segments.sign * (own - segments.estimates(changed))
        changed[feature] = columns[feature]
        first, second = fall > falls
        for kept, new in ((falls, fall), (leaders, feature)):
            kept[1] = np.where(first, kept[0], np.where(second, new, kept[1]))
            kept[0] = np.where(first, new, kept[0])
    pairs, codes = np.unique(leaders, axis=1, return_inverse=True)
    named = (", then ".join(features[k].name for k in pair if k >= 0) for pair in pairs.T)
    texts = [f"Moved up most by {each}" if each else "No one column moves it up" for each in named]
    return codes.ravel(), texts
