"""Every trial of boosting counts real rows, or calls its figures weights."""

import numpy as np

from dtree_core import C50Classifier, to_rules
from tests.core.trust.fits import noise

FRAME = noise(400, columns="ab")
X, Y = FRAME[["a", "b"]], (FRAME["a"] > FRAME["b"]) ^ (FRAME.index % 12 == 0)


def test_a_late_trial_counts_the_rows_that_boosting_gave_up_on():
    members = C50Classifier(trials=10).fit(X, Y).model_.members
    assert members[-1].figures.weight[0] < len(X) - 0.5
    for tree in members:
        reaching = np.bincount(tree.apply(X), minlength=tree.figures.id.max() + 1)
        leaves = tree.nodes().query("is_leaf")
        assert leaves["rows"].tolist() == reaching[leaves["node"]].tolist()


def test_the_rules_of_later_trials_give_weights_and_no_rows():
    _, first, *later = to_rules(C50Classifier(trials=5, rules=True).fit(X, Y)).split("# Trial ")
    assert " rows]" in first and "; weight " not in first
    assert later and all("; weight " in each and " rows]" not in each for each in later)
