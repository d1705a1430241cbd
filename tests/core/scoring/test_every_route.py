"""One table, written as five kinds of file: train on any, and score any other by every route."""

import csv
import io
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import numpy as np
import pytest

import dtree_core as dt
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows, MergeCategories, RenameColumn
from dtree_core.project.problems import plain_problem, with_features
from dtree_core.project.tables import Source, load
from dtree_core.recipes.building import build
from dtree_core.recipes.recipe import Recipe
from tests.core.scoring.routes import WRITERS, Percent, answers_by_route, exported, read

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STEPS = (
    BlankValues(("pay",), ("-999",)),
    KeepRows("rate < 45"),
    AddColumn("cost", "pay * rate / 100"),
    AddColumn("month", "month(start)"),
    AddColumn("local", "member = 'true' AND town IN ('Paris', 'Lyon')"),
    MergeCategories("town", ("Lyon", "Nice"), "South"),
    RenameColumn("town", "Area"),
)


def table(rng, n_rows, *, is_new):
    """New rows have other spellings, and no date that shows whether the day comes first."""
    towns = ["Paris", "Lyon", "Nice", *(["PARIS", "lyon ", "Brest"] if is_new else [])]
    days = rng.integers(0, 12 if is_new else 28, n_rows).tolist()
    months = rng.integers(1, 13, n_rows).tolist()
    columns = {
        "pay": rng.choice([-999, *np.arange(1, 30) / 10], n_rows).tolist(),
        "rate": [Percent(n / 2) for n in rng.integers(1, 100, n_rows).tolist()],
        "town": rng.choice(towns, n_rows).tolist(),
        "gene": rng.choice(["AA", "Aa", "aa"], n_rows).tolist(),
        "member": (rng.random(n_rows) < 0.5).tolist(),
        "start": [date(2024, m, 1) + timedelta(d) for m, d in zip(months, days, strict=True)],
    }
    for name in ("pay", "town", "start"):
        columns[name][rng.integers(n_rows)] = None
    return columns | {"y": rng.choice([*"ABC"], n_rows).tolist()}


def grown_in_full(raw, steps):
    loaded = load(Source("table", raw), {"steps": steps})
    experiment = loaded.experiment(
        with_features(loaded, plain_problem(loaded, "y"), set(loaded.columns))
    )
    recipe = Recipe("CART", experiment.task, {"max_depth": 12, "min_samples_leaf": 1})
    return build(recipe, experiment.train)


def in_sqlite(model, typed):
    typed = typed.assign(start=typed["start"].dt.strftime("%Y-%m-%d"))
    with closing(sqlite3.connect(":memory:")) as database:
        typed.to_sql("data", database, index=False)
        return [row[-1] for row in database.execute(dt.to_sql(model))]


@pytest.mark.parametrize("steps", [(), STEPS], ids=["raw", "prepared"])
@pytest.mark.slow
def test_every_file_and_route_gives_the_same_answers(steps):
    rng = np.random.default_rng(len(steps))
    learnt, new = table(rng, 150, is_new=False), table(rng, 40, is_new=True)
    models = {kind: grown_in_full(write(learnt), steps) for kind, write in WRITERS.items()}
    files = {kind: write(new) for kind, write in WRITERS.items()}
    # From the table's own values, with no file between.
    rows = [dict(zip(new, cells, strict=True)) for cells in zip(*new.values(), strict=True)]
    expected = list(map(exported(models["csv"]), rows))
    assert set(expected) == {*"ABC"}
    assert len(models["csv"].needed_inputs) >= 5
    for trained_on, model in models.items():
        for scored, raw in files.items():
            every = answers_by_route(model, raw)
            every["sql"] = in_sqlite(model, read(raw, like=model))
            if scored == trained_on and "csv" in scored:
                texts = csv.DictReader(io.StringIO(raw.decode()), delimiter=",;"[scored != "csv"])
                every["python on texts"] = list(map(exported(model), texts))
            assert every == dict.fromkeys(every, expected), (trained_on, scored)
