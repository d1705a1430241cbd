"""A mean with too few rows for an interval must not look the most certain."""

import numpy as np

from dtree_core.recipes.recipe import Recipe
from dtree_core.schema import Task
from dtree_ui.trust.interval_chart import leaf_intervals
from dtree_ui.widgets.charts.gains import segment_means
from tests.core.decisions.test_plans import analysis_of
from tests.core.decisions.test_segments import customers


def test_a_mean_of_under_five_test_rows_is_hollow_on_decide_and_on_trust():
    recipe = Recipe("CART", Task.REGRESSION, {"max_leaf_nodes": 10})
    analysis = analysis_of(recipe, y=customers(0, 1000)[2], test_share=0.05)
    test, labels = analysis.segments.figures(analysis.rows), analysis.segments.labels
    few, enough = (test.n_rows > 0) & (test.n_rows < 5), test.n_rows >= 5
    assert few.any() and enough.any()
    of_trust = leaf_intervals(labels, test, test, np.zeros(10, bool), "y", rates=False)
    for chart in (segment_means(analysis), of_trust):
        lines = {each.marker.symbol: list(each.y) for each in chart.data if each.type == "scatter"}
        assert lines["circle-open"] == np.flatnonzero(few).tolist()
        assert lines["circle"] == np.flatnonzero(enough).tolist()
