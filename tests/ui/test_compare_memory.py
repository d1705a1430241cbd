"""Compare skips the models whose arrays by row and class would fill the memory."""

import numpy as np
import pandas as pd

from dtree_core.data.schema import Task
from dtree_core.evaluation.contest import fits_in_memory, lightened
from dtree_core.evaluation.training import train
from dtree_core.recipes.recipe import contestants
from dtree_core.selection.study import Problem, make_study
from dtree_ui.compare import board
from tests.ui.driver import App


def study_of(n_rows, n_classes):
    codes = np.arange(n_rows) % n_classes
    frame = pd.DataFrame({"x": codes + np.random.default_rng(0).normal(size=n_rows), "y": codes})
    return make_study(frame, Problem("y", Task.CLASSIFICATION, ("x", "y")))


def test_only_many_rows_of_many_classes_are_skipped():
    def skipped(study):
        return {each.title for each in contestants(study) if not fits_in_memory(each, study)}

    assert skipped(study_of(50_000, 10)) == skipped(study_of(2000, 200)) == set()
    heavy = {"MARS", "MARS, with interactions", "C5.0, rules", "C5.0, boosted"}
    assert skipped(study_of(50_000, 200)) == heavy


def test_a_compared_model_keeps_no_array_by_class_and_scores_as_before(monkeypatch):
    monkeypatch.setattr("dtree_core.models.class_tables.BLOCK_CELLS", 2**12)
    study = study_of(12_000, 200)
    recipe = next(each for each in contestants(study) if each.title == "C4.5")
    fit, score = lightened(train(recipe, study)), recipe.scores[0]
    tested, value = fit.test_score(score), fit.model.figures.held["value"]
    assert fit.held_outputs is None and "reported" not in vars(fit) and "full" not in vars(value)
    whole = fit.model.blended(value.full, study.test.columns)
    assert np.array_equal(fit.model.outputs(study.test.columns), whole)
    assert tested == score.of(study.test, fit.reported)


def test_the_page_names_what_it_skips_and_does_not_run_it(monkeypatch):
    assert "Skipped" not in App("compare", example="iris").text
    monkeypatch.setattr(board, "fits_in_memory", lambda recipe, _: recipe.algorithm == "C4.5")
    app = App("compare", example="iris").click("Run every algorithm")
    app.at.session_state["jobs"]["compare"].future.result()
    (notice,) = (each.value for each in app.run().at.info if "COMPARE" in each.value)
    assert "MARS" in notice and "C4" not in notice
    models = set(app.at.dataframe[0].value["model"])
    assert "C4.5" in models and "MARS" not in models
