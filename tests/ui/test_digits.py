"""Figures in lists and on axes are short, and line up."""

import json
import re

import numpy as np
import pytest

from dtree_ui.widgets.charts.pruning import axis_positions
from dtree_ui.widgets.formulas import gain_decimals
from tests.ui.driver import App


@pytest.mark.parametrize(
    ("gains", "texts"),
    [
        ([0.004859, 0.00332, 0.0006832], ["0.0049", "0.0033", "0.0007"]),
        ([0.13712, 0.05], ["0.1371", "0.0500"]),
        ([0.0000123, 0.000004], ["0.000012", "0.000004"]),
        ([108.26, 7.04], ["108.3", "7.0"]),
        ([73512.6, 12.3], ["73513", "12"]),
        ([0.0], ["0.000"]),
    ],
)
def test_gains_share_their_decimals(gains, texts):
    assert [f"{gain:.{gain_decimals(gains)}f}" for gain in gains] == texts


def test_the_inspector_and_impurity_list_gains_alike():
    app = App("tree").inspect(3, "Splits")
    columns = json.loads(app.at.dataframe[0].proto.columns)
    assert columns["Gain"]["type_config"]["format"] == "%,.4f"
    ranked = app.go("impurity").at.dataframe[0].value["Gini"]
    assert all(re.fullmatch(r"#\d  \(0\.\d{4}\)|no gain", text) for text in ranked)


@pytest.mark.parametrize(
    ("alphas", "ticks"),
    [
        ([0, 90, 120_000], ["0", "100", "1,000", "10,000", "100,000"]),
        ([1e-5, 0.02], ["10<sup>-5</sup>", "0.0001", "0.001", "0.01"]),
        ([4e5, 3e6], ["500,000", "10<sup>6</sup>", "2×10<sup>6</sup>"]),
        ([0, 2621.4], ["0", "2,620"]),
    ],
)
def test_an_axis_of_alphas_is_written_as_people_write_numbers(alphas, ticks):
    assert axis_positions(np.array(alphas), logarithmic=True)[1]["ticktext"] == ticks
