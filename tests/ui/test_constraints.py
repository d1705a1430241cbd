"""Monotone columns and an exposure, as a user sets them."""

import pytest

from dtree_core.models import editing
from dtree_core.recipes.recipe import recipes_to_compare
from dtree_core.recipes.steps import SplitAt
from dtree_ui.session.links import query_of
from tests.core.project.test_constraints import policies
from tests.ui.driver import App


def choose(app, word, columns):
    next(each for each in app.at.multiselect if word in each.label).set_value(columns)
    return app.run().click("Train")


@pytest.mark.parametrize(("positive", "direction"), [(0, 1), (1, -1)])
def test_the_words_are_about_the_class_of_interest_and_a_link_keeps_them(positive, direction):
    names = App("train", example="titanic").fit.model.schema.class_names
    app = choose(App("train", example="titanic", positive=names[positive]), "higher", ["Age"])
    assert app.fit.recipe.settings["monotonic_cst"] == {"Age": direction}
    assert App("train", **query_of(app.project)).fit.recipe == app.fit.recipe
    assert choose(app, "lower", ["Age"]).fit.recipe.settings["monotonic_cst"] == {"Age": -direction}


def test_counts_with_an_exposure_are_judged_by_deviance_and_a_bad_edit_is_named():
    app = App().upload(policies().to_csv(index=False))
    app.column("Years").set("Role", "exposure").go("train")
    assert app.notes("target_is_a_rate")[0]["column"] == "Years"
    for page in ("pruning", "compare", "trust", "impurity", "decide", "predict", "export"):
        assert not app.go(page).at.error
        if page == "compare":
            app.click("Run every algorithm").at.session_state["jobs"]["compare"].future.result()
            expected = [recipe.title for recipe in recipes_to_compare(app.project.experiment)]
            assert len(app.run().at.dataframe[0].value) == len([*expected, "Baseline"])
        if page in ("pruning", "compare", "trust"):
            assert "poisson_deviance" in [box.value for box in app.at.selectbox]
    choose(app.go("train"), "lower", ["Age"])
    assert not app.notes("constraint_is_broken")
    fit = app.fit
    split = editing.threshold_split(fit.experiment.train, 0, 34.5)
    app.space.project = app.project.train(fit.recipe.then(SplitAt.of(fit.model, 0, split)))
    assert app.go("train").notes("constraint_is_broken", "warning")
    assert app.inspect(0, "Splits").notes("constraint_is_broken", "warning")
