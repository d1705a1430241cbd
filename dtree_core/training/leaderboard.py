"""Models side by side: their scores on the same folds, against their sizes.

By Cost, each model answers by least expected cost, unless it has a cut-off for the same costs. A
single leaf gets the baseline's score.
"""

import numpy as np
import pandas as pd

from dtree_core.model_selection.scores import Score, best_and_smallest
from dtree_core.training.fit import Fit


def leaderboard(fits: list[Fit], score: Score) -> pd.DataFrame:
    """Return a table of the fits' scores and sizes, best first, indexed by position in `fits`.

    A model with no cross-validation comes last.

    `trade_off` marks those that no other beats on both score and size, and `simplest` the smallest
    within one standard error of the best.
    """
    summaries = [fit.cv_summary(score) or (np.nan, np.nan) for fit in fits]
    table = pd.DataFrame(summaries, columns=["cv_score", "cv_se"])
    tested = [
        fit.test_score(score) if score.applies_to(fit.experiment.reporting) else None
        for fit in fits
    ]
    table["test_score"] = pd.Series(tested, dtype=float)
    table["size"] = [fit.model.size for fit in fits]
    table["seconds"] = pd.Series([fit.seconds for fit in fits], dtype=float)
    table["merit"] = (table["cv_score"] * (1 if score.higher_is_better else -1)).round(12)
    table = table.sort_values(["merit", "size"], ascending=[False, True])
    scored = table["cv_score"].notna()
    table["trade_off"] = scored & (table["size"] < table["size"].cummin().shift(fill_value=2**62))
    table["simplest"] = False
    if scored.any():
        means, errors, sizes = table.loc[scored, ["cv_score", "cv_se", "size"]].to_numpy().T
        table.loc[table.index[best_and_smallest(means, errors, sizes, score)[1]], "simplest"] = True
    return table.drop(columns="merit")
