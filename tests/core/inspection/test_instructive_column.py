"""The column on which the split explorer opens."""

import numpy as np
import pandas as pd
import pytest

from dtree_core.data.encoding import encode_dataset
from dtree_core.inspection.instructive_column import instructive_column
from dtree_core.inspection.split_gains import candidates_of, column_gains
from dtree_core.schema import Task
from dtree_ui.examples import EXAMPLES
from dtree_ui.impurity.charts import gains_over_histogram

OPENINGS = {
    "titanic": "Fare",
    "churn": "Day minutes",
    "penguins": "Flipper length (mm)",
    "iris": "Petal",
    "cars": "Engine (litres)",
    "hiring": "Experience",
    "weather": "Outlook",
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_opens_on_cuts_that_differ(name):
    data = EXAMPLES[name].project().experiment.train
    feature = instructive_column(data, column_gains(data).iloc[:, 0].to_numpy())
    assert data.schema.names[feature].startswith(OPENINGS[name])
    for scores in candidates_of(data, feature).scores.values():
        assert len(scores.gains) >= 3
        assert scores.gains[scores.best] > scores.gains.min()


@pytest.mark.parametrize(
    ("gains", "own", "expected"),
    [
        ([4, 3, 2, 1], 0, "curve"),
        ([4, 3, 2, 1], 3, "other curve"),
        ([4, 3, 0, 1], None, "other curve"),
        ([4, 3, 0, 0], 0, "levels"),
        ([4, 0, 0, 0], 0, "flag"),
        ([0, 0, 0, 0], None, "flag"),
    ],
)
def test_a_curve_comes_first_then_several_cuts_but_never_without_gain(gains, own, expected):
    X = pd.DataFrame(
        {"flag": [0, 1] * 3, "levels": list("abcdef"), "curve": range(6), "other curve": range(6)}
    )
    data = encode_dataset(X, list("AAABBB"), Task.CLASSIFICATION)
    assert X.columns[instructive_column(data, np.array(gains), own)] == expected


def test_the_chart_counts_the_far_rows_that_it_leaves_out_until_the_cut_goes_there():
    x = [*range(98), 5000, 9000, None]
    data = encode_dataset(pd.DataFrame({"x": x}), np.arange(101) > 40, Task.CLASSIFICATION)
    cuts = candidates_of(data, 0)
    for cut, title, n_drawn in ((40, "x (2 far rows not drawn)", 98), (98, "x", 100)):
        chart = gains_over_histogram(cuts, cut)
        assert chart.layout.xaxis.title.text == title
        assert sum(sum(trace.y) for trace in chart.data if trace.type == "bar") == n_drawn


@pytest.mark.parametrize("filler", [999, None])
def test_a_column_that_is_nearly_all_one_value_gives_way_to_one_that_is_spread(filler):
    X = pd.DataFrame({"days": [*range(6), *[filler] * 54], "duration": range(60)})
    data = encode_dataset(X, np.arange(60) < 8, Task.CLASSIFICATION)
    assert instructive_column(data, np.array([2, 1]), own=0) == 1
    assert instructive_column(data, np.array([2, 0]), own=0) == 0


@pytest.mark.parametrize("values", [[3, 4, 6, 999], [0, 0.001, 1, 2], [1, 2, 3, 4]])
def test_no_bar_of_the_histogram_is_too_thin_to_see(values):
    data = encode_dataset(pd.DataFrame({"x": values * 5}), np.arange(20) % 2, Task.CLASSIFICATION)
    cuts = candidates_of(data, 0)
    bars = [t for t in gains_over_histogram(cuts, len(cuts) - 1).data if t.type == "bar"]
    assert np.diff(bars[0].x).min() >= np.ptp(values) / 80
    assert sum(sum(trace.y) for trace in bars) == 20
