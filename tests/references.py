"""The frozen runs of other tools, and the tables that they were made from."""

import json

import numpy as np
import pandas as pd

TABLES = [
    "car", "diabetes", "german_credit", "hiring", "house_votes", "iris", "mpg", "ozone", "penguins",
    "soybean", "thyroid_sick", "titanic", "trees", "weather_nominal", "weather_numeric",
]  # fmt: skip


def frozen_runs(shared, tool, table):
    return json.loads((shared / "reference/expected" / f"{tool}__{table}.json").read_text("utf-8"))


def reference_table(shared, table):
    """X and y. Categories carry the whole file's levels, so that a fold knows them all."""
    folder = shared / "reference/data"
    about = json.loads((folder / "datasets.json").read_text("utf-8"))[table]
    text = [*about["categorical"], *([about["target"]] if "class_counts" in about else [])]
    frame = pd.read_csv(
        folder / f"{table}.csv",
        dtype=dict.fromkeys(text, "str"),
        keep_default_na=False,
        na_values=[""],
    )
    X = frame.drop(columns=about["target"])
    return X.astype(dict.fromkeys(about["categorical"], "category")), frame[about["target"]]


def one_hot(X):
    """One indicator per level, the blank last; a two-level column keeps only its second."""
    columns = {}
    for name, values in X.items():
        if not isinstance(values.dtype, pd.CategoricalDtype):
            columns[name] = values
            continue
        marks = {level: values == level for level in sorted(values.cat.categories)}
        if values.hasnans:
            marks["(blank)"] = values.isna()
        for level in list(marks)[len(marks) == 2 :]:
            columns[f"{name}={level}"] = marks[level].astype(float)
    return pd.DataFrame(columns)


def reference_folds(n_rows):
    fold = np.arange(n_rows) % 5
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(5)]
