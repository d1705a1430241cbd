"""Warn of the known weaknesses of trees, each with its remedy one click away."""

from functools import partial
from typing import Any

from dtree_core.checks import weaknesses
from dtree_core.model_selection.scores import AnswerScore, Score
from dtree_core.models.wording import size_text
from dtree_core.project.project import Project
from dtree_core.recipes.recipe import cart_recipe
from dtree_core.text.phrases import counted, share_text
from dtree_core.training.fit import Fit
from dtree_core.trust.verdict import Verdict
from dtree_ui.session import state
from dtree_ui.widgets.discarding import unless_edited
from dtree_ui.widgets.models import imbalance_text, show_broken_constraints
from dtree_ui.widgets.table_warnings import warn
from dtree_ui.widgets.verdict import show_verdict


def show_weaknesses(fit: Fit, score: Score) -> Verdict:
    """Show the verdict and the warnings, and return the verdict."""
    experiment, settings = fit.experiment, fit.recipe.all_settings
    verdict = show_verdict(fit, score, "train")
    show_broken_constraints(fit.model)

    rare = weaknesses.rare_class(experiment.train)
    has_own_aim = fit.recipe.decision is not None or settings.get("costs") is not None
    is_addressed = settings.get("class_weight") or has_own_aim or not isinstance(score, AnswerScore)
    if rare and not is_addressed:
        remedy = "Balance the classes" if "class_weight" in settings else "Use a balanced CART"
        if warn(imbalance_text(*rare), remedy, "balance"):
            _retrain(fit, class_weight="balanced", scoring="balanced_accuracy")

    far = weaknesses.outliers(experiment.train)
    if (
        far
        and settings.get("criterion") not in ("absolute_error", "poisson")
        and not experiment.problem.exposure
    ):
        message = (
            f"The target has {counted(far[0], 'outlier')}, with {share_text(far[1])} of the "
            "squared error. "
            "Absolute error answers with medians, which outliers cannot drag."
        )
        if warn(message, "Use absolute error", "outliers"):
            _retrain(fit, criterion="absolute_error", scoring="mae")
    return verdict


def offer_larger_tree(fit: Fit, verdict: Verdict) -> None:
    is_larger_worse = any(map(verdict.has, ("overfit", "leaves_fail", "latest_rows_score_worse")))
    if weaknesses.is_capped(fit) and not is_larger_worse:
        message = (
            f"The tree stopped at its limit of {size_text(fit.model)}, and cross-validation kept "
            "them all. A larger one may score better."
        )
        if warn(message, "Lift the limit", "capped"):
            _retrain(fit, max_leaf_nodes=None)


def _retrain(fit: Fit, **changes: Any) -> None:
    """Train CART with these settings. A new `scoring` also becomes the project's score."""
    recipe = cart_recipe(fit.recipe, fit.experiment).with_settings(**changes)

    def work(project: Project) -> Project:
        trained = project.train(recipe)
        scored = trained.with_score(changes["scoring"]) if "scoring" in changes else trained
        return scored.with_notes(trained.notes)

    unless_edited(partial(state.request_model, work))
