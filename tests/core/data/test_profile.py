import json

import numpy as np
import pandas as pd
import pytest

from dtree_core import default_estimator, read_table
from dtree_core.data.profile import guess_task, left_out, profile, profile_column
from dtree_core.data.target_guess import guess_target
from dtree_core.schema import Kind, Task

rng = np.random.default_rng(0)
N = 40
FRAME = pd.DataFrame(
    {
        "n": range(1, N + 1),
        "customerID": rng.permutation(N) + 500,
        "reference": [f"A-{i}" for i in range(N)],
        "comment": [f"this is remark number {i}" for i in range(N)],
        "country": "FR",
        "empty": np.nan,
        "ticked": ["x", None] * (N // 2),
        "year": range(1980, 1980 + N),
        "paid": rng.permutation(N) * 1000,
        "weight": rng.normal(size=N),
        "left": ["yes", "no"] * (N // 2),
        "seen": pd.date_range("2024-01-01", periods=N),
    }
)


def test_only_useless_columns_are_left_out():
    reasons = {name: reason.code for name, reason in left_out(FRAME).items()}
    assert reasons == {
        "n": "column_is_row_numbers",
        "customerID": "column_is_named_as_identifier",
        "reference": "column_is_identifier",
        "comment": "column_is_free_text",
        "country": "column_is_constant",
        "empty": "column_is_blank",
    }


def test_other_near_unique_integers_are_flagged():
    assert [column.name for column in profile(FRAME) if column.caution] == ["year", "paid"]


def test_short_tables_keep_their_measurements():
    assert left_out(pd.DataFrame({"x": range(24), "y": np.arange(24) // 2})) == {}


def test_histograms_count_every_known_value():
    column = profile_column(pd.Series([*range(12), 24, None]))
    assert (column.kind, column.n_blank, column.n_distinct) == (Kind.NUMERIC, 1, 13)
    assert column.histogram == (2, 2, 2, 2, 2, 2, 0, 0, 0, 0, 0, 1)
    assert column.summary == "0 to 24"
    letters = profile_column(pd.Series([*"abb"]))
    assert (letters.histogram, letters.summary) == ((2, 1), "b, a")
    assert profile_column(FRAME["seen"]).summary == "2024-01-01 to 2024-02-09"


def test_the_target_is_named_like_one_or_comes_last():
    assert guess_target(FRAME).name == "left"
    assert guess_target(FRAME.rename(columns={"year": "Target"})).name == "Target"


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([2, 2, 10, 10, 5, 5], Task.CLASSIFICATION),
        ([0, 1, None], Task.CLASSIFICATION),
        (["a", "b", "c"], Task.CLASSIFICATION),
        ([120, 250, 310, 90], Task.REGRESSION),
        ([0.5, 1.5, 2.5] * 5, Task.REGRESSION),
    ],
)
def test_task(values, task):
    assert guess_task(pd.Series(values)) is task


def test_a_long_run_from_any_start_is_row_numbers_but_years_are_not():
    assert list(left_out(pd.DataFrame({"Respondent": range(4001, 5001)}))) == ["Respondent"]
    assert not left_out(pd.DataFrame({"Year": range(1659, 2025)}))


@pytest.mark.parametrize(
    ("names", "target", "is_sure"),
    [
        ("is_fraud amount shop", "is_fraud", True),
        ("default_next_month age shop", "default_next_month", True),
        ("SalePrice area shop", "SalePrice", False),
        ("x y depth", "depth", False),
        ("churn_reason Churn shop", "Churn", True),
        ("cancelled delayed shop", "cancelled", False),
        ("height width shop", "shop", False),
    ],
)
def test_a_guess_of_the_target_is_sure_only_with_a_reason(names, target, is_sure):
    guess = guess_target(pd.DataFrame({name: [*"aabb"] for name in names.split()}))
    assert (guess.name, guess.is_sure) == (target, is_sure)


def test_no_sure_guess_is_wrong_on_a_real_table(shared):
    for folder in (shared / "real-files", shared / "real-files/more"):
        for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
            guess = guess_target(read_table(folder / name).frame)
            assert guess.name == expected["target"] or not guess.is_sure, name


def test_what_tells_people_apart_is_left_out_and_sums_of_money_are_not():
    digits = [612345678, 698765432, 655501234, 677700011]
    frame = pd.DataFrame({"phone": digits, "parcel": digits[::-1], "revenue": digits})
    frame = frame.assign(first_name=["Ada", "Bo", "Cy", "Di"], Telephone=["yes", "no"] * 2)
    assert list(left_out(frame)) == ["phone", "parcel", "first_name"]


def test_long_amounts_are_not_taken_for_serial_numbers():
    digits = [6095693498, 3158293710, 1327788191, 8812345671]
    names = ["turnover", "market_cap", "NetWorth", "deposits", "deposit_no", "parcel"]
    assert list(left_out(pd.DataFrame(dict.fromkeys(names, digits)))) == ["deposit_no", "parcel"]


def test_the_default_estimator_leaves_out_what_the_dashboard_does():
    y = np.repeat(["A", "B"], 30)
    X = pd.DataFrame({"id": range(1, 61), "x": (y == "B") + rng.normal(0, 0.4, 60)})
    tree = default_estimator(X, y).fit(X, y)
    assert set(tree.nodes()["column"].dropna()) == {"x"}
    assert (tree.predict(X[["x"]]) == tree.predict(X.to_numpy())).all()
