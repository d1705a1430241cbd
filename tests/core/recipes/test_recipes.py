"""A recipe says what the estimators and the pruning curves do."""

import numpy as np
import pytest

import dtree_core
from dtree_core.errors import DataError
from dtree_core.model_selection.scores import scores_for
from dtree_core.models.saved import to_json
from dtree_core.recipes.building import build
from dtree_core.recipes.catalogue import ALGORITHMS
from dtree_core.recipes.pruning_methods import METHODS
from dtree_core.recipes.recipe import Recipe, default_recipe, why_cannot_prune
from dtree_core.recipes.steps import GrowAt, Merge, Prune, PruneAt, path_to
from dtree_core.schema import Task
from dtree_core.training.fitting import train
from dtree_core.training.pruning_curves import Pruning
from tests.core.project.projects import shop, split_by_hand, started, stepped, trained

TARGETS = {Task.CLASSIFICATION: "bought", Task.REGRESSION: "spend"}
EVERY = [(name, task) for name, each in ALGORITHMS.items() for task in each.estimators]


@pytest.mark.parametrize(("name", "task"), EVERY)
def test_the_catalogue_has_the_estimators_defaults(name, task):
    own = getattr(dtree_core, ALGORITHMS[name].estimators[task])().get_params()
    if "scoring" in own:  # None stands for the task's first score.
        own["scoring"] = own["scoring"] or scores_for(task)[0].key
    listed = Recipe(name, task).all_settings
    assert listed == {key: own[key] for key in listed}
    assert ALGORITHMS[name].is_seeded <= (own.get("random_state") == 0)


def _shape(model):
    """A tree's splits and answers, whatever its nodes' numbers and its leaves' reasons."""
    if not hasattr(model, "routes"):
        return to_json(model)
    return [array.tolist() for array in (*model.routes, model.figures.value.round(9))]


def _assert_curves_match(recipe, experiment):
    score = scores_for(experiment.task)[-1]
    for method in recipe.methods:
        if why_cannot_prune(method, has_steps=bool(recipe.steps), is_edited=recipe.is_edited):
            continue
        pruning = Pruning(recipe.before(method.key), method.key, experiment)
        curve = pruning.curve(score)
        by_fold = curve.fold_scores(score)
        assert len(curve.values)
        for point, value in enumerate(curve.values):
            fit, where = train(pruning.result(value, score), experiment), (method.key, value)
            assert _shape(fit.model) == _shape(curve.model(point)), where
            expected = fit.cv.fold_scores[score.key] if fit.cv else []
            assert by_fold[:, point].tolist() == pytest.approx(expected), where


@pytest.mark.parametrize(("name", "task"), EVERY)
@pytest.mark.parametrize("earlier", ["nothing", "pruning", "edit"])
def test_each_point_of_a_curve_is_what_training_its_recipe_gives(name, task, earlier):
    project = started(TARGETS[task], shop(n_rows=60))
    recipe = default_recipe(project.experiment, name)
    if earlier == "pruning":
        recipe = recipe.then(Prune("depth" if recipe.makes_tree else "terms", 3))
    elif earlier == "edit" and recipe.makes_tree:
        recipe = recipe.then(split_by_hand(project.train(recipe), "size")).then(Merge())
    _assert_curves_match(recipe, project.experiment)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("CART", {"class_weight": "balanced", "max_depth": 4, "criterion": "entropy"}),
        ("C4.5", {"prune": False}),
        ("C5.0", {"rules": True}),
        ("C5.0", {"trials": 3}),
        ("C5.0", {"costs": [[0, 3], [1, 0]], "confidence": 0.4}),
    ],
)
def test_curves_follow_the_settings(name, settings):
    _assert_curves_match(Recipe(name, Task.CLASSIFICATION, settings), started().experiment)


def test_every_method_belongs_to_an_algorithm():
    assert {key for each in ALGORITHMS.values() for key in each.pruning} == METHODS.keys()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("CART", {"max_depth": 3}),
        ("CART", {"max_leaf_nodes": 5}),
        ("CART", {"max_leaf_nodes": 4, "min_leaf_nodes": 3, "ccp_alpha": "cv"}),
        ("ID3", {"max_depth": 2}),
        ("CHAID", {"max_depth": 2, "alpha_split": 1, "min_samples_split": 2}),
        ("Conditional tree", {"max_depth": 2, "alpha": 1}),
        ("Optimal tree", {"max_depth": 2}),
    ],
)
def test_growing_by_hand_keeps_to_the_limits(name, settings):
    project = trained(started(), name, **settings)
    for start in (project, stepped(project, split_by_hand(project, "size"))):
        tree, grown = start.result.model, []
        for node in range(tree.n_nodes):
            try:
                grown.append(stepped(start, GrowAt(path_to(tree, node))).result.model)
            except DataError:
                assert node
        assert max(each.depth for each in grown) <= settings.get("max_depth", np.inf)
        assert max(each.n_leaves for each in grown) <= settings.get("max_leaf_nodes", np.inf)


def test_a_branch_past_the_maximum_depth_is_refused():
    project = trained(started(), max_depth=1)
    with pytest.raises(DataError, match="maximum depth of 1"):
        stepped(project, GrowAt(path_to(project.result.model, 1)))


@pytest.mark.parametrize(
    ("name", "settings", "step", "size"),
    [
        ("CART", {"max_leaf_nodes": 20}, Prune("leaves", 4), "n_leaves"),
        ("CART", {"max_leaf_nodes": 3}, Prune("leaves", 6), "n_leaves"),
        ("CART", {}, Prune("depth", 2), "depth"),
        ("C4.5", {"prune": False}, Prune("depth", 2), "depth"),
    ],
)
def test_growing_by_hand_keeps_to_a_limit_set_on_pruning(name, settings, step, size):
    project = started()
    recipe, rows = Recipe(name, project.problem.task, settings, (step,)), project.experiment.train
    tree = build(recipe, rows)
    regrown = build(recipe.then(PruneAt(())).then(GrowAt(())), rows)
    assert getattr(regrown, size) == getattr(tree, size) == step.value
    with pytest.raises(DataError, match=rf"of {step.value:.0f}\b.*set on Pruning"):
        build(recipe.then(GrowAt(path_to(tree, tree.n_nodes - 1))), rows)


def test_growing_by_hand_keeps_to_a_leaf_size_set_on_pruning():
    project = started()
    recipe = Recipe("CART", project.problem.task, steps=(Prune("leaf_size", 15), GrowAt(())))
    assert build(recipe, project.experiment.train).figures.n_rows.min() >= 15


def test_a_pruning_cuts_the_edited_tree():
    project = trained(started())
    project = stepped(project, split_by_hand(project, "joined"))
    tree = stepped(project, Prune("depth", 1)).result.model
    assert tree.schema.names[tree.split(0).feature] == "joined"
    with pytest.raises(DataError, match="grows a new tree"):
        stepped(project, Prune("leaf_size", 5))


def test_costs_for_other_classes_are_refused():
    recipe = Recipe("C5.0", Task.CLASSIFICATION, {"costs": [[0, 3], [1, 0]]})
    with pytest.raises(DataError, match="osts"):
        build(recipe, started("size").experiment.train)


def test_only_a_tree_is_edited():
    with pytest.raises(DataError, match="single tree"):
        Recipe("C5.0", Task.CLASSIFICATION, {"rules": True}, (PruneAt(()),))
