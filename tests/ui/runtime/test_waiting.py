"""Work that can take long runs as a job, which shows progress and can be cancelled."""

import threading

import numpy as np
import pandas as pd
import pytest

from dtree_core.inspection import explanation
from dtree_ui.export import forms
from dtree_ui.learn import growing, lessons, overview, tables
from dtree_ui.tree import leaves
from tests.ui.driver import App


@pytest.mark.parametrize(
    ("page", "choice", "module", "name"),
    [
        ("predict", None, explanation, "nearest_changes"),
        ("predict", None, explanation, "steps_of"),
        ("export", ("Form", "Saved model"), forms, "exported_json"),
        ("learn", None, tables, "grow_cart"),
        ("learn", ("Lesson", "gini"), growing, "candidate_splits"),
        ("learn", ("Lesson", "pruning"), lessons, "closing_alphas"),
        ("learn", ("Lesson", "strengths"), overview, "grow_cart"),
    ],
)
def test_it_runs_as_a_job(page, choice, module, name, monkeypatch):
    threads, function = set(), getattr(module, name)

    def noted(*arguments):
        threads.add(threading.current_thread().name.split("_")[0])
        return function(*arguments)

    monkeypatch.setattr(module, name, noted)
    app = App(page)
    if page == "export":
        app.export(choice[1])
    elif choice:
        app.set(*choice)
    assert threads == {"dtree-job"}


def test_the_leaves_table_lists_the_largest_and_says_what_is_left_out(monkeypatch):
    monkeypatch.setattr(leaves, "MOST_LEAVES", 2)
    sizes = {"a": 3, "b": 9, "c": 2, "d": 6}
    x = np.repeat(list(sizes), list(sizes.values()))
    app = App().upload(pd.DataFrame({"x": x, "y": np.isin(x, ["a", "b"])}).to_csv(index=False))
    app.set("Column to predict", "y").train("ID3").go("tree")
    assert list(app.leaves["rows"]) == [6, 9]
    assert "The 2 largest of 4 leaves. The rest hold 25.0% of the training rows." in app.text
    app.set("Prepare all the leaves for download", True)
    assert list(app.at.session_state["jobs"]["all_leaves"].future.result()["rows"]) == [2, 6, 3, 9]
