"""A model with steps takes the user's raw columns, and gives the answers that it was trained to."""

import io

import numpy as np
import pandas as pd
import pytest

from dtree_core import load_model, read_table, save_model
from dtree_core.errors import DataError
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows, MergeCategories, RenameColumn
from dtree_core.project.file import from_file, to_file
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import default_recipe

STEPS = [
    KeepRows("status <> 'Open'"),
    BlankValues(("income", "age"), ("-999",)),
    AddColumn("ratio", "debt / income"),
    AddColumn("bad", "status IN ('Default', 'Late')"),
    MergeCategories("region", ("North", "East"), "Upper"),
    RenameColumn("region", "Area"),
]


def loans(n_rows=300, seed=0):
    rng = np.random.default_rng(seed)
    debt, income = rng.integers(1, 90, n_rows), rng.integers(20, 120, n_rows)
    region = rng.choice(["North", "East", "South", "West"], n_rows)
    is_bad = debt / income > np.where(np.isin(region, ["North", "East"]), 0.4, 1.0)
    status = np.where(is_bad, rng.choice(["Default", "Late"], n_rows), "Paid")
    return pd.DataFrame(
        {
            "debt": debt,
            "income": np.where(rng.random(n_rows) < 0.05, -999, income),
            "age": rng.integers(20, 70, n_rows) // 35,
            "region": region,
            "clerk": "Nobody",
            "status": np.where(rng.random(n_rows) < 0.2, "Open", status),
        }
    )


def by_hand(frame):
    income = frame["income"].replace(-999, np.nan)
    return frame.assign(
        income=income,
        ratio=frame["debt"] / income,
        bad=np.where(frame["status"].isin(["Default", "Late"]), "yes", "no"),
        region=frame["region"].replace(["North", "East"], "Upper"),
    ).rename(columns={"region": "Area"})


def project_of(frame, steps=(), algorithm="CART"):
    loaded = load(Source("loans.csv", frame.to_csv(index=False).encode()), {"steps": steps})
    project = Project.start(loaded, first_problem(loaded, "bad"))
    return project.train(default_recipe(project.experiment, algorithm))


def test_the_prepared_table_is_the_one_made_by_hand():
    frame = loans()
    loaded = project_of(frame, STEPS).loaded
    expected = by_hand(frame).query("status != 'Open'")
    pd.testing.assert_frame_equal(
        loaded.table.frame, expected.reset_index(drop=True), check_dtype=False
    )
    assert loaded.file_rows.tolist() == expected.index.tolist()
    assert loaded.n_kept == (len(expected),)


def test_what_a_target_is_made_from_is_not_learnt_from():
    project = project_of(loans(), [*STEPS, AddColumn("late", "status = 'Late'")])
    assert project.problem.features == ("debt", "income", "age", "Area", "ratio")


@pytest.mark.parametrize("algorithm", ["CART", "C5.0", "MARS"])
def test_raw_rows_get_the_answers_of_a_model_trained_on_the_table_made_by_hand(algorithm, tmp_path):
    frame, new = loans(), loans(80, seed=1)
    project = from_file(to_file(project_of(frame, STEPS, algorithm)))
    twin = project_of(
        by_hand(frame).query("status != 'Open'").drop(columns="status"), (), algorithm
    )
    expected = twin.fit.model.predict_proba(by_hand(new))
    save_model(project.fit.model, tmp_path / "m.json")
    raw = read_table(io.BytesIO(new.drop(columns=["status", "clerk"]).to_csv().encode())).frame
    for model in (project.fit.model, load_model(tmp_path / "m.json")):
        assert model.predict_proba(raw) == pytest.approx(expected)
        with pytest.raises(DataError, match="'debt'"):
            model.predict(raw.drop(columns="debt"))


def test_a_saved_model_names_only_the_categories_that_it_needs(tmp_path):
    frame = loans().assign(clerk=lambda f: np.where(f.index % 9, "Aardvark", "Zebra"))
    steps = [*STEPS, KeepRows("clerk <> 'Zebra'"), AddColumn("unused", "status = 'Quokka'")]
    save_model(project_of(frame, steps).fit.model, tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text()
    assert [word in text for word in ("Zebra", "Aardvark", "Quokka", "Paid")] == [
        True,
        *[False] * 3,
    ]


def test_numerals_become_numbers_once_the_other_answers_are_blanked():
    source = Source("s.csv", b"score,y\n1,a\n10,b\nDon't know,a\n9,b\n")
    step = load(source).preparation.blank_step(["score"], ["don't know"])
    frame = load(source, {"steps": [step, AddColumn("top", "score >= 9")]}).table.frame
    assert frame["top"].fillna("").tolist() == ["no", "yes", "", "yes"]


@pytest.mark.parametrize(
    "step",
    [
        KeepRows("debt + 1"),
        KeepRows("debt < 0"),
        AddColumn("debt", "income"),
        AddColumn("one", "1"),
        RenameColumn("gone", "x"),
        RenameColumn("Area", "status"),
        MergeCategories("debt", ("1",), "one"),
        BlankValues(("gone",), ("1",)),
    ],
)
def test_a_step_that_cannot_be_followed_is_named_by_its_place(step):
    with pytest.raises(DataError) as refusal:
        project_of(loans(), [*STEPS, step])
    assert refusal.value.position == len(STEPS)
