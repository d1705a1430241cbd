"""Which of a table's rows reach a node."""

import numpy as np
import pandas as pd

from dtree_core.data.encoding import encode_rows
from dtree_core.model_selection.experiment import Experiment
from dtree_core.models.tree import Tree

PART, SHARE = "training or test", "share in this node"


def node_rows(tree: Tree, node: int, experiment: Experiment, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that reach a node, indexed by position in the table.

    Shares are given only if some row is here in part.
    """
    shares, parts = np.zeros(len(frame)), np.full(len(frame), 2)
    shares[experiment.train_rows] = tree.shares_at(node, experiment.train.columns)
    parts[experiment.train_rows] = 0
    if experiment.test:
        shares[experiment.test_rows] = tree.shares_at(node, experiment.test.columns)
        parts[experiment.test_rows] = np.where(parts[experiment.test_rows] == 0, 3, 1)
    if len(others := np.flatnonzero(parts == 2)):
        columns, _ = encode_rows(frame.iloc[others], tree.schema.features)
        shares[others] = tree.shares_at(node, columns)
    rows = np.flatnonzero(shares)
    left_out = "neither (no target or weight)" if experiment.n_weightless else "neither (no target)"
    names = pd.Categorical.from_codes(parts[rows], ["training", "test", left_out, "both"])
    found = pd.DataFrame({PART: names}, index=rows)
    return found if np.allclose(shares[rows], 1) else found.assign(**{SHARE: shares[rows]})
