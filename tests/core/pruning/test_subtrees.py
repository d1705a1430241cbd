"""Finding a tree inside a larger one."""

import numpy as np
import pandas as pd

from dtree_core import CARTClassifier
from dtree_core.pruning.subtrees import as_part_of


def tree_of(X, y, **settings):
    return CARTClassifier(**settings).fit(pd.DataFrame(X), list(y)).model_


def test_a_refitted_tree_takes_the_numbers_of_the_whole():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 3)), rng.integers(0, 2, 200)
    whole, small = tree_of(X, y), tree_of(X, y, max_leaf_nodes=9)
    part = as_part_of(small, whole)
    places = [whole.find(number) for number in part.figures.id]
    assert places != list(range(small.n_nodes))
    assert whole.figures.class_rows[places].tolist() == small.figures.class_rows.tolist()
    assert as_part_of(whole, small) is None


def test_equal_counts_do_not_make_a_part():
    whole = tree_of({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, "AABB")
    other_column = tree_of({"a": [0, 1, 0, 1], "b": [0, 0, 1, 1]}, "AABB")
    other_cut = tree_of({"a": [0, 0, 5, 5], "b": [0, 1, 0, 1]}, "AABB")
    assert as_part_of(other_column, whole) is None
    assert as_part_of(other_cut, whole) is None
