"""What a tree is for, and the recipe that serves each purpose. Train calls them goals."""

from enum import Enum

from dtree_core.algorithms.distilled.black_box import MOST_CLASSES
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import SCORES, Score, has_rare_class, headline_score
from dtree_core.recipes.catalogue.cart import CART, for_ranking, for_right_answers
from dtree_core.recipes.catalogue.chaid import CHAID
from dtree_core.recipes.catalogue.conditional import CONDITIONAL
from dtree_core.recipes.catalogue.distilled import DISTILLED
from dtree_core.recipes.recipe import Recipe, default_recipe

#: The setting that holds an algorithm's level of significance, and the loosest that counts.
_LEVELS, _SIGNIFICANT = {CONDITIONAL.name: "alpha", CHAID.name: "alpha_split"}, 0.05


class Purpose(Enum):
    ANSWERS = "Right answers"
    RANKING = "Whom to act on first"
    DIFFERENCES = "Finding real differences"


def starting_purpose(experiment: Experiment) -> Purpose:
    """Return ranking if a class is rare. A tiny table starts with the whole of CART's tree."""
    is_ranked = has_rare_class(experiment.train) and not experiment.is_tiny
    return Purpose.RANKING if is_ranked else Purpose.ANSWERS


def starting_recipe(experiment: Experiment) -> Recipe:
    """Return the recipe of a table's first model."""
    return recipe_for(starting_purpose(experiment), experiment)


def recipe_for(purpose: Purpose, experiment: Experiment) -> Recipe:
    if purpose is Purpose.DIFFERENCES:
        return default_recipe(experiment, CONDITIONAL.name)
    cart = default_recipe(experiment, CART.name)
    if purpose is Purpose.ANSWERS:
        is_sized_to_rank = _sized_by(cart) == "roc_auc"
        return cart.with_settings(**for_right_answers()) if is_sized_to_rank else cart
    if experiment.train.n_classes > MOST_CLASSES:  # Too many to boost.
        return cart.with_settings(**for_ranking(experiment.train))
    return default_recipe(experiment, DISTILLED.name)


def recipe_after(old: Recipe | None, purpose: Purpose, experiment: Experiment) -> Recipe:
    """Return the recipe for a purpose, as a CART with the old one's monotone columns if it can."""
    recipe = recipe_for(purpose, experiment)
    if not (monotone := old and old.settings.get("monotonic_cst")):
        return recipe
    if purpose is Purpose.RANKING and experiment.train.n_classes:
        recipe = default_recipe(experiment, CART.name).with_settings(
            **for_ranking(experiment.train)
        )
    return recipe.with_settings(monotonic_cst=monotone) if recipe.algorithm == CART.name else recipe


def purpose_of(recipe: Recipe) -> Purpose | None:
    """Return the purpose that a recipe serves, or None if it is none of them."""
    if recipe.algorithm == DISTILLED.name or _sized_by(recipe) == "roc_auc":
        return Purpose.RANKING
    if recipe.algorithm == CART.name:
        is_plain = _sized_by(recipe) != "log_loss" and not recipe.settings.get("class_weight")
        return Purpose.ANSWERS if is_plain else None
    level = _LEVELS.get(recipe.algorithm)
    is_tested = level and recipe.all_settings[level] <= _SIGNIFICANT and not recipe.is_edited
    return Purpose.DIFFERENCES if is_tested else None


def usual_score(recipe: Recipe | None, experiment: Experiment) -> Score:
    """Return the score that a model was made for, or else the usual one for its rows."""
    if recipe and experiment.train.n_classes:
        purpose = purpose_of(recipe)
        if purpose is Purpose.RANKING:
            return SCORES["roc_auc"]
        if purpose is Purpose.ANSWERS and _sized_by(recipe) == "accuracy":
            return SCORES["accuracy"]
    return headline_score(experiment.train)


def _sized_by(recipe: Recipe) -> str | None:
    """Return the key of the score by which cross-validation sizes CART's tree, if it does."""
    settings = recipe.all_settings
    return settings["scoring"] if isinstance(settings.get("ccp_alpha"), str) else None
