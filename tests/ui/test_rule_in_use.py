"""A rule in use shows on every page, and in the script."""

import runpy

import numpy as np
import pandas as pd
import pytest

import dtree_core as dt
from dtree_core import cli
from dtree_core.project.file import to_file
from dtree_ui.export.command import PROJECT_FILE
from tests.ui.driver import App


def with_cutoff(algorithm, **settings):
    app = App(example="titanic").train(algorithm, **settings).go("decide")
    return (
        app.set("Decide by", "Costs of mistakes").set("A miss costs", "5").click("Use this cut-off")
    )


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [("C4.5", {}), ("C5.0", {"Make_rules": True}), ("C5.0", {"Boosting_trials": 3}), ("MARS", {})],
    ids=str,
)
def test_the_pages_say_the_rule_and_the_script_applies_it(
    algorithm, settings, tmp_path, monkeypatch
):
    app = with_cutoff(algorithm, **settings)
    loaded, fit = app.project.loaded, app.fit
    rule = "The answer is “survived” where its"
    assert rule in app.go("predict").text  # After Decide, it asks for a file.
    app.set("Predict for", "One row")
    for page in ("train", "predict", "tree"):
        is_in_legend = algorithm == "C4.5"
        assert (rule in app.go(page).text) != is_in_legend
        assert not is_in_legend or rule in str(app.tree)
    assert rule in app.export("Rules").text

    monkeypatch.chdir(tmp_path)
    (tmp_path / "new.csv").write_bytes(loaded.source.raw)
    (tmp_path / PROJECT_FILE).write_bytes(to_file(app.project))
    (tmp_path / "script.py").write_text(app.export("Command line").at.code[1].value)
    found, frame = runpy.run_path("script.py"), loaded.table.frame
    assert np.array_equal(found["predictions"], fit.model.predict(frame))
    assert not np.array_equal(found["predictions"], dt.with_decision(fit.model).predict(frame))
    assert dt.to_rules(found["model"]) == dt.to_rules(fit.model)
    assert cli.main(app.at.code[0].value.split()[1:]) == 0
    assert np.array_equal(pd.read_csv("scored.csv")["prediction"], found["predictions"])


def test_the_footnote_says_what_the_folds_chose():
    app = with_cutoff("CART")
    assert "the same folds chose the cut-off" in app.go("train").text
    app.prune_by_reduced_error()
    assert "the same folds chose the size, and the cut-off" in app.go("train").text


@pytest.mark.parametrize("form", ["SQL", "Python"])
def test_a_switch_adds_the_details(form):
    app = App("export", example="titanic").export(form)
    assert "probability_survived" not in app.at.code[0].value
    assert "probability_survived" in app.set("Leaf and probabilities", True).at.code[0].value
