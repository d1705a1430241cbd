"""CART against scikit-learn at 100,000 × 20, from DataFrame to fitted tree."""

from functools import partial

from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import classification_table, print_table, timed
from dtree_core import CARTClassifier, cost_complexity_curve


def main() -> None:
    X, y, X_test, y_test = classification_table()
    CARTClassifier(ccp_alpha="cv").fit(X[:100], y[:100])  # Compiles.
    rows = []
    for criterion in ("gini", "entropy"):
        for depth in (8, None):
            settings = {"criterion": criterion, "max_depth": depth}
            peer = DecisionTreeClassifier(**settings, random_state=0)
            ours, tree = timed(partial(CARTClassifier().set_params(**settings).fit, X, y))
            theirs, _ = timed(partial(peer.fit, X, y))
            rows.append(
                {
                    "fit": f"{criterion}, depth {depth or 'unlimited'}",
                    "ours": f"{ours:.3f} s",
                    "scikit-learn": f"{theirs:.3f} s",
                    "speed": f"{theirs / ours:.1f} ×",
                    "leaves": f"{tree.get_n_leaves()} / {peer.get_n_leaves()}",
                    "accuracy": f"{tree.score(X_test, y_test):.4f} / "
                    f"{peer.score(X_test, y_test):.4f}",
                }
            )
    print_table(rows)
    seconds, _ = timed(partial(cost_complexity_curve, CARTClassifier(), X, y))
    print(f"The whole 5-fold cost_complexity_curve: {seconds:.2f} s\n")
