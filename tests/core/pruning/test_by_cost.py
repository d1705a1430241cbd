"""Judging by cost, and pruning under a rule, against hand calculations and refits."""

from dataclasses import replace

import numpy as np
import pytest

from dtree_core.checks.weaknesses import is_wide_gap
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.model_selection.reduced_error import divide_for_pruning
from dtree_core.model_selection.scores import score_for
from dtree_core.recipes.building import build
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import Decision, Prune, PruneAt, path_to
from dtree_core.schema import Task
from dtree_core.training.fit import CrossValidation, baseline_answer, baseline_score
from dtree_core.training.fitting import train, with_rule_for_score
from dtree_core.training.pruning_curves import Pruning
from dtree_core.trust.learning_curve import learning_curve
from dtree_core.trust.stability import stability_of
from dtree_core.trust.verdict import verdict_of
from tests.core.decisions.test_segments import customers

CLASSES = Task.CLASSIFICATION
#: The classes are "left" and "stayed". A call costs 10, and earns 45 if the customer would leave.
GAINS, MISSES = [[-35.0, 10.0], [0.0, 0.0]], [[0.0, 1.0], [5.0, 0.0]]
CUTOFF, LEAST_COST = Decision(GAINS, "left", 0.15), Decision(MISSES)
CART = Recipe("CART", CLASSES, {"min_samples_leaf": 8})
METHODS = [
    *((CART, method.key) for method in CART.methods),
    (CART.then(Prune("depth", 4)), "error_based"),
    (CART.then(Prune("depth", 4)), "reduced_error"),
    (Recipe("C4.5", CLASSES), "cost_complexity"),
    (Recipe("C5.0", CLASSES), "confidence"),
    (Recipe("C5.0", CLASSES, {"rules": True}), "confidence"),
    (Recipe("CHAID", CLASSES), "depth"),
    (Recipe("MARS", CLASSES), "terms"),
]


def experiment_of(role="weight"):
    X, y, _ = customers(3, 400)
    rng = np.random.default_rng(0)
    columns = {
        "weight": rng.lognormal(size=400),
        "group": rng.integers(0, 60, 400),
        "time": np.arange(400),
    }
    frame = X.assign(age=X["age"].mask(rng.random(400) < 0.1), y=y, role=columns[role])
    return make_experiment(frame, Problem("y", CLASSES, tuple(X), **{role: "role"}))


EXPERIMENT = experiment_of()


def cost_score(costs):
    return score_for(CLASSES, "cost", costs)


def by_hand(model, rows, costs):
    answers = model.answers(rows.columns)
    paid = sum(w * costs[a][y] for w, a, y in zip(rows.weights, answers, rows.y, strict=True))
    return paid / sum(rows.weights)


def check_against_refits(pruning, score):
    curve, experiment = pruning.curve(score), pruning.experiment
    by_fold, tested = curve.fold_scores(score), curve.scores(experiment.test, score)
    for point in {len(curve.values) // 2, len(curve.values) - 1}:
        refit = train(pruning.result(curve.values[point], score), experiment)
        assert refit.recipe.decision == pruning.recipe.decision
        assert by_fold[:, point] == pytest.approx(refit.cv.fold_scores[score.key])
        assert tested[point] == pytest.approx(refit.test_score(score))
        assert (curve.model(point).answers(experiment.test.columns) == refit.reported.answers).all()


@pytest.mark.parametrize("costs", [GAINS, MISSES])
def test_cost_and_its_baseline_by_hand(costs):
    recipe, score, rows = CART.with_decision(Decision(costs)), cost_score(costs), EXPERIMENT.train
    fit = train(recipe, EXPERIMENT)
    assert fit.test_score(score) == pytest.approx(by_hand(fit.model, EXPERIMENT.test, costs))
    assert fit.cv.fold_scores["cost"] == pytest.approx(
        [
            by_hand(build(recipe, rows.take(f)), rows.take(held), costs)
            for f, held in EXPERIMENT.folds
        ]
    )
    alone = [np.average([line[y] for y in rows.y], weights=rows.weights) for line in costs]
    assert baseline_answer(rows, score) == np.argmin(alone) != np.argmax(rows.class_weights())
    assert baseline_score(rows, rows, score) == pytest.approx(min(alone))


@pytest.mark.parametrize(("recipe", "method"), METHODS)
@pytest.mark.parametrize(("rule", "key"), [(CUTOFF, "cost"), (LEAST_COST, "accuracy")])
def test_a_curve_under_a_rule_equals_refits(recipe, method, rule, key):
    score = score_for(CLASSES, key, rule.costs)
    check_against_refits(Pruning(recipe.with_decision(rule), method, EXPERIMENT), score)


@pytest.mark.parametrize(("recipe", "method"), [METHODS[i] for i in (0, 4, 8, 10, 11, 12)])
@pytest.mark.parametrize(("role", "key"), [("group", "log_loss"), ("time", "roc_auc")])
def test_a_curve_of_probabilities_equals_refits(recipe, method, role, key):
    check_against_refits(Pruning(recipe, method, experiment_of(role)), score_for(CLASSES, key))


def test_pruning_by_cost_finds_the_cheapest_subtree_and_outlasts_its_rule():
    recipe = Recipe("CART", CLASSES, {"max_depth": 3}, decision=Decision(GAINS))
    pruning, score = Pruning(recipe, "reduced_error", EXPERIMENT), cost_score(GAINS)
    grown, pruned = (build(pruning.result(value, score), EXPERIMENT.train) for value in (0, 1))
    held, splits = divide_for_pruning(EXPERIMENT.train, 0)[1], np.flatnonzero(~grown.is_leaf)
    subtrees = (
        grown.collapse(np.isin(np.arange(grown.n_nodes), splits[cut >> splits.argsort() & 1 > 0]))
        for cut in range(2 ** len(splits))
    )
    best = min((round(by_hand(tree, held, GAINS), 9), tree.size) for tree in subtrees)
    assert (round(by_hand(pruned, held, GAINS), 9), pruned.size) == best
    for later in (None, Decision(None, "left", 0.9)):
        again = build(pruning.result(1, score).with_decision(later), EXPERIMENT.train)
        assert again.figures.id.tolist() == pruned.figures.id.tolist()
        assert again.costs is None


def test_an_edited_tree_is_pruned_under_its_rule():
    edit = PruneAt(path_to(build(CART, EXPERIMENT.train), 3))
    pruning = Pruning(CART.with_decision(CUTOFF).then(edit), "depth", EXPERIMENT)
    score = cost_score(GAINS)
    refit = train(pruning.result(2, score), EXPERIMENT)
    assert refit.model.cutoff.least == 0.15
    assert pruning.curve(score).scores(EXPERIMENT.test, score)[1] == pytest.approx(
        by_hand(refit.model, EXPERIMENT.test, GAINS)
    )


@pytest.mark.parametrize("rule", [None, LEAST_COST, Decision(None, "left", 0.9)])
def test_a_rival_is_judged_as_if_trained_with_the_common_rule(rule):
    fit, expected = (
        train(CART.with_decision(each), EXPERIMENT) for each in (rule, Decision(GAINS))
    )
    for known in (fit, replace(fit, held_outputs=None)):
        judged = with_rule_for_score(known, cost_score(GAINS))
        assert (judged.recipe, judged.cv) == (expected.recipe, expected.cv)
    own = train(CART.with_decision(CUTOFF), EXPERIMENT)
    assert with_rule_for_score(own, cost_score(GAINS)) is own


@pytest.mark.parametrize(("depth", "overfits"), [(None, True), (1, False)])
def test_the_verdict_depends_on_neither_the_unit_nor_the_zero_of_the_costs(depth, overfits):
    verdicts = []
    for costs in (np.array(MISSES), np.array(MISSES) - 100, 1000 * np.array(MISSES) + 9000):
        recipe = Recipe("CART", CLASSES, {"max_depth": depth}, decision=Decision(costs.tolist()))
        fit, score = train(recipe, EXPERIMENT), recipe.scores[-1]
        trained, (held, _) = fit.train_score(score), fit.cv_summary(score)
        assert is_wide_gap(trained, held, score, EXPERIMENT.train) == overfits
        verdict = verdict_of(fit, score, curve=learning_curve(fit))
        verdicts.append([each.code for each in (verdict.headline, *verdict.findings)])
        too_good = CrossValidation({"cost": [trained - np.ptp(costs) / 20] * 5})
        assert replace(fit, cv=too_good).cv_summary(score) is None
    assert verdicts[0] == verdicts[1] == verdicts[2]


def test_refits_answer_by_the_rule():
    always = CART.with_decision(Decision(None, "left", 0.0))
    assert stability_of(train(always, EXPERIMENT), 2).mean_change == 0
