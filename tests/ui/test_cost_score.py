"""The Cost score on every page, and what happens when its rule goes."""

import numpy as np
import pytest
from msgspec import structs

from dtree_core.project.changing import change_problem
from dtree_core.project.file import from_file, to_file
from dtree_core.recipes.steps import Decision
from dtree_core.training.fitting import train
from dtree_ui.session.links import query_of
from tests.core.decisions.test_segments import customers
from tests.ui.driver import App


def with_gains(app):
    return app.go("decide").set("Decide by", "Cost and gain").click("Use this cut-off")


def small():
    X, y, _ = customers(0, 300)
    return App().upload(X.assign(y=y).to_csv(index=False))


@pytest.mark.slow
def test_cost_comes_and_goes_with_its_rule():
    app = with_gains(small())
    score = app.project.score
    assert app.go("train").widget("Score").value == "cost"
    assert app.fit.cv_summary(score)[0] < 0
    reopened = from_file(to_file(app.project))
    assert (reopened.score, reopened.result.cv) == (score, app.fit.cv)
    app.tour()
    assert "Cost" not in app.go("pruning").click("Undo").widget("Score").options
    assert from_file(to_file(app.project)).score == app.project.score != score
    assert app.click("Redo").widget("Score").value == "cost"
    app.go("decide").click("Remove the cut-off")
    assert "Cost" not in app.go("compare").widget("Score").options


def test_a_pruning_by_cost_keeps_the_rule_and_goes_into_a_link():
    app = App("decide", example="titanic").set("Decide by", "Costs of mistakes")
    rule = app.set("A miss costs", "5").click("Use this cut-off").fit.recipe.decision
    app.prune_by_reduced_error()
    assert app.fit.recipe.decision == app.fit.recipe.steps[0].decision == rule
    linked = App("pruning", **query_of(app.project))
    assert linked.fit.recipe == app.fit.recipe
    assert "Cross-validated cost is best" in linked.set("Score", "cost").text


def test_a_pin_is_judged_by_the_current_costs():
    app = small().train("CHAID").click("Pin").train("CART")
    costs, pin = with_gains(app).fit.recipe.decision.costs, app.project.pins[0]
    table = app.go("compare").at.dataframe[0].value
    refit = train(pin.result.recipe.with_decision(Decision(costs)), app.project.experiment)
    shown = table.loc[table["model"].str.contains("pinned"), "cv_score"].item()
    assert shown == pytest.approx(np.mean(refit.cv.fold_scores["cost"]))
    assert "Each model answers by least expected cost" in app.text
    assert "least expected cost" not in app.set("Score", "accuracy").text


def test_other_classes_take_away_the_rule_and_the_pruning_that_it_judged():
    app = with_gains(small()).prune_by_reduced_error()
    old = app.project
    problem = structs.replace(old.problem, target="plan", features=("calls", "age"), positive=None)
    new = change_problem(old, old.loaded, problem)
    assert (new.result.recipe.steps, new.result.recipe.decision) == ((), None)
    assert (old.score.key, new.score.key) == ("cost", "accuracy")


@pytest.mark.parametrize(("n_rare", "warned"), [(4, True), (12, False)])
def test_folds_without_the_rare_class_are_named(n_rare, warned):
    X = customers(0, 200)[0]
    y = np.where(X["age"].rank() <= n_rare, "rare", "usual")
    app = App().upload(X.assign(y=y).to_csv(index=False))
    expected = [{"n_single_class": 2, "n_folds": 5}] if warned else []
    for page in ("pruning", "compare"):
        assert app.go(page).notes("folds_of_one_class") == expected
    assert not app.set("Score", "log_loss").notes("folds_of_one_class")
