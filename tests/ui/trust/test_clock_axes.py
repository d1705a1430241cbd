"""A chart of a time of day has a clock for its axis, and one of dates keeps its dates."""

import json

import pandas as pd
import pytest

from tests.ui.trust.test_trust import uploaded


@pytest.mark.parametrize(("form", "is_clock"), [("%H:%M", True), ("%Y-%m-%d %H:%M", False)])
def test_only_times_of_day_lose_their_date(form, is_clock):
    times = pd.date_range("2024-03-01", periods=140, freq="10min").repeat(2)
    app = uploaded(pd.DataFrame({"born": times.strftime(form), "y": times.hour < 9}))
    chart = json.loads(app.go("impurity").at.get("plotly_chart")[0].proto.spec)
    assert chart["layout"]["xaxis"]["title"]["text"] == "born"
    assert ("tickformatstops" in chart["layout"]["xaxis"]) == is_clock
    assert "tickformatstops" not in chart["layout"]["yaxis"]
