"""Compare skips the models whose arrays by row and class would fill the memory."""

import numpy as np
import pandas as pd

from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.recipes.recipe import recipes_to_compare
from dtree_core.schema import Task
from dtree_core.training.comparison_memory import fits_in_memory, without_large_outputs
from dtree_core.training.fitting import train
from dtree_ui.compare import leaderboard
from tests.ui.driver import App


def experiment_of(n_rows, n_classes):
    codes = np.arange(n_rows) % n_classes
    frame = pd.DataFrame({"x": codes + np.random.default_rng(0).normal(size=n_rows), "y": codes})
    return make_experiment(frame, Problem("y", Task.CLASSIFICATION, ("x", "y")))


def test_only_many_rows_of_many_classes_are_skipped():
    def skipped(experiment):
        return {
            each.title
            for each in recipes_to_compare(experiment)
            if not fits_in_memory(each, experiment)
        }

    assert skipped(experiment_of(50_000, 10)) == skipped(experiment_of(2000, 200)) == set()
    heavy = {"MARS", "MARS, with interactions", "C5.0, rules", "C5.0, boosted"}
    assert skipped(experiment_of(50_000, 200)) == heavy


def test_a_compared_model_keeps_no_array_by_class_and_scores_as_before(monkeypatch):
    monkeypatch.setattr("dtree_core.models.class_tables.BLOCK_CELLS", 2**12)
    experiment = experiment_of(12_000, 200)
    recipe = next(each for each in recipes_to_compare(experiment) if each.title == "C4.5")
    fit, score = without_large_outputs(train(recipe, experiment)), recipe.scores[0]
    tested, value = fit.test_score(score), fit.model.figures.held["value"]
    assert fit.held_outputs is None and "reported" not in vars(fit) and "full" not in vars(value)
    whole = fit.model.blended(value.full, experiment.test.columns)
    assert np.array_equal(fit.model.outputs(experiment.test.columns), whole)
    assert tested == score.of(experiment.test, fit.reported)


def test_the_page_names_what_it_skips_and_does_not_run_it(monkeypatch):
    assert "Skipped" not in App("compare", example="iris").text
    monkeypatch.setattr(leaderboard, "fits_in_memory", lambda recipe, _: recipe.algorithm == "C4.5")
    app = App("compare", example="iris").click("Run every algorithm")
    app.at.session_state["jobs"]["compare"].future.result()
    (notice,) = (each.value for each in app.run().at.info if "COMPARE" in each.value)
    assert "MARS" in notice and "C4" not in notice
    models = set(app.at.dataframe[0].value["model"])
    assert "C4.5" in models and "MARS" not in models
