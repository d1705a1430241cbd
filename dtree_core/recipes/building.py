"""From a recipe and some rows to a model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.estimators.base import Estimator, fit_model, grow_unpruned
from dtree_core.model_selection.paths import depth_path, leaves_path
from dtree_core.model_selection.reduced_error import divide_for_pruning, prune_reduced_error
from dtree_core.model_selection.scores import score_for
from dtree_core.models import editing
from dtree_core.models.model import Model
from dtree_core.models.node_statistics import as_trained
from dtree_core.models.tree import Tree, checked_tree
from dtree_core.pruning.cost_complexity import prune_cost_complexity
from dtree_core.pruning.error_based import prune_error_based
from dtree_core.pruning.redundant_splits import merge_same_answers
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import Decision, GrowAt, Merge, Prune, PruneAt, SplitAt
from dtree_core.text.phrases import counted

_CUTS = {
    "cost_complexity": prune_cost_complexity,
    "depth": lambda tree, depth: depth_path(tree).at(-depth),
    "leaves": lambda tree, n: leaves_path(tree, int(n)).at(-n),
    "error_based": prune_error_based,
}


def estimator_arguments(recipe: Recipe) -> tuple[str, dict[str, Any]]:
    """Return the public name of the estimator that grows the model, and what to pass to it."""
    seed = {"random_state": recipe.seed} if recipe.spec.is_seeded and recipe.seed else {}
    arguments = recipe.as_settings.settings | seed
    if arguments.get("criterion") == "poisson":  # With it, the estimator's own default changes.
        arguments["scoring"] = recipe.setting("scoring")
    return recipe.spec.estimators[recipe.task], arguments


def estimator_of(recipe: Recipe) -> Estimator:
    name, arguments = estimator_arguments(recipe)
    return getattr(import_module("dtree_core"), name)(**arguments)


def build(recipe: Recipe, rows: Dataset, *, before: Model | None = None) -> Model:
    """Return the model that a recipe makes of these rows.

    `before` is these rows' model without the last step and the decision, if that is known.
    """
    if recipe.decision:
        return recipe.decision.applied_to(build(recipe.with_decision(None), rows, before=before))
    if recipe.needs_only_settings:
        return fit_model(estimator_of(recipe), rows)
    *earlier, step = recipe.steps
    start = recipe.with_steps(tuple(earlier))
    if isinstance(step, Prune):
        if step.method not in _CUTS:
            return holdout_stages(start, step, rows)[int(step.value)]
        known = before if earlier else None
        tree = checked_tree(known or tree_to_prune(start, step.method, rows))
        return _CUTS[step.method](tree, step.value)
    tree = checked_tree(before or build(start, rows))
    if isinstance(step, Merge):
        return _under(step.decision, merge_same_answers, tree)
    node, rows = step.node_in(tree), as_trained(tree, start.rows_grown_on(rows))
    match step:
        case PruneAt():
            return editing.prune_at(tree, node)
        case SplitAt():
            return editing.split_at(tree, node, step.split_in(tree.schema), rows)
        case GrowAt():
            return editing.grow_at(tree, node, _branch_grower(start, tree, node), rows)


def tree_to_prune(recipe: Recipe, method: str, rows: Dataset) -> Tree:
    """Return the tree that this method would prune as the recipe's next step, with no decision."""
    if recipe.steps:
        return checked_tree(build(recipe.with_decision(None), rows))
    return grow_unpruned(estimator_of(recipe.unpruned(method)), rows)


def holdout_stages(recipe: Recipe, step: Prune, rows: Dataset) -> list[Tree]:
    """Return the tree as it was grown on a part of the rows, and after the rest have pruned it."""
    growing, held = divide_for_pruning(rows, recipe.seed)
    # What a search proved of a part of the rows says nothing of them all.
    grown = replace(tree_to_prune(recipe, step.method, growing), search=None)
    if held is None:
        return [grown, grown]
    prune = partial(
        prune_reduced_error, held=held, score=score_for(rows.task, step.score, step.costs)
    )
    return [grown, _under(step.decision, prune, grown)]


def _under(decision: Decision | None, change: Callable[[Tree], Tree], tree: Tree) -> Tree:
    """Return the tree as changed under this decision rule, with its own costs put back."""
    changed = change(decision.applied_to(tree) if decision else tree)
    return replace(changed, costs=tree.costs, cutoff=None)


def _branch_grower(recipe: Recipe, tree: Tree, node: int) -> Callable[[Dataset], Tree]:
    """Return a function that grows a node's branch, with the depth and leaves that are left for it.

    The settings are Train's, but a limit that was set on Pruning takes the place of Train's own.
    """
    settings = recipe.all_settings
    pruned_to = {step.method: step.value for step in recipe.steps if isinstance(step, Prune)}
    # The rows already carry the classes' weights.
    changes: dict[str, Any] = dict.fromkeys(settings.keys() & {"class_weight", "costs"})
    if "leaf_size" in pruned_to:
        changes[str(recipe.spec.pruning["leaf_size"])] = int(pruned_to["leaf_size"])
    room: dict[str, int] = {}
    for method, name, used, least in (
        ("depth", "max_depth", tree.node_depth[node], 1),
        ("leaves", "max_leaf_nodes", tree.n_leaves - tree.leaves_below[node], 2),
    ):
        if not (limit := int(pruned_to.get(method, settings.get(name) or 0))):
            continue
        room[method] = limit - int(used)
        if room[method] < least:
            most = f"of {counted(limit, 'leaf', 'leaves')}" if least > 1 else f"depth of {limit}"
            page = "Pruning" if method in pruned_to else "Train"
            raise DataError(f"A branch here would pass the maximum {most}, which is set on {page}.")
        if name in settings:
            changes[name] = room.pop(method)
    estimator = estimator_of(recipe.with_settings(**changes))

    def grow(rows: Dataset) -> Tree:
        branch = checked_tree(fit_model(estimator, rows))
        for method, limit in room.items():  # The algorithm has no such setting.
            branch = _CUTS[method](branch, limit)
        return branch

    return grow
