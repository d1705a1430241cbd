"""The rows of each node, with the compiled router and before it is loaded."""

from types import SimpleNamespace

import numpy as np
import pytest

from dtree_core.models import routing
from dtree_core.models.membership import Membership
from dtree_ui.examples import EXAMPLES
from dtree_ui.examples.trained import trained


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_is_routed_alike_before_the_kernel_is_loaded(example, monkeypatch):
    fit = trained(example).fit
    tree, rows = fit.model, fit.experiment.train
    shares = [tree.shares_at(node, rows.columns) for node in range(tree.n_nodes)]
    monkeypatch.setattr(routing, "_descend", SimpleNamespace(signatures=[]))  # It cannot be called.
    members = Membership(tree, rows)
    for node, expected in enumerate(shares):
        assert np.array_equal(np.bincount(*members.at(node), minlength=rows.n_rows), expected)
