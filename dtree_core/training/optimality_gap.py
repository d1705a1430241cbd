"""The gap between CART's greedy tree and the optimal one at each small depth, on the same folds."""

from dataclasses import dataclass

import pandas as pd

from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import SCORES, Score
from dtree_core.model_selection.wording import gap_text, in_sentence, score_text
from dtree_core.models.tree import Tree, checked_tree
from dtree_core.recipes.building import build
from dtree_core.recipes.catalogue.cart import CART
from dtree_core.recipes.catalogue.optimal import OPTIMAL
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.text.notes import Note, Severity, note
from dtree_core.training.criterion_comparison import clearest_gap
from dtree_core.training.grid_curves import Sweep, by_refitting

DEPTHS = (1, 2, 3, 4)
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class ByDepth:
    """One algorithm at each of `DEPTHS`."""

    recipe: Recipe
    curve: Sweep
    #: `Curve.table`, indexed by depth.
    table: pd.DataFrame

    def tree(self, depth: int) -> Tree:
        return checked_tree(self.curve.model(DEPTHS.index(depth)))


@dataclass(frozen=True, eq=False)
class OptimalityGap:
    greedy: ByDepth
    optimal: ByDepth
    #: The one that the search makes as high as it can.
    score: Score

    def notes(self, depth: int) -> list[Note]:
        """Return notes on the gap at this depth: on the training rows, and then on new ones."""
        both, score = (self.greedy, self.optimal), self.score
        greedy, optimal = (float(each.table["train_score"][depth]) for each in both)
        point, search = DEPTHS.index(depth), self.optimal.tree(depth).search
        by_fold = [each.curve.fold_scores(score)[:, point] for each in both]
        gap = clearest_gap(dict(zip(("greedy", "optimal"), by_fold, strict=True)), score)
        held = {"score": score, "greedy": by_fold[0].mean(), "optimal": by_fold[1].mean()}
        on_new_rows = optimality_gap_in_cv(**held, is_clear=gap.exceeds_noise)
        if optimal > greedy + _ROUNDING:
            if gap.size == 0:
                on_new_rows = optimal_ties_in_cv(score=score, value=held["optimal"])
            elif gap.leader == "greedy" and gap.exceeds_noise:
                on_new_rows = optimal_only_overfits(**held)
            cost = optimal_fits_better(depth=depth, score=score, greedy=greedy, optimal=optimal)
            return [cost, on_new_rows]
        if greedy > optimal + _ROUNDING:
            lead = greedy_fits_better(depth=depth, score=score, greedy=greedy, optimal=optimal)
            return [lead, *[on_new_rows] * (gap.size > 0)]
        is_proven = bool(search and search.finished)
        free = greedy_is_optimal if is_proven else no_better_tree_found
        return [free(depth=depth, score=score, greedy=greedy), *[on_new_rows] * (gap.size > 0)]


def greedy_and_optimal_recipes(recipe: Recipe, experiment: Experiment) -> tuple[Recipe, Recipe]:
    """Return recipes for CART and the optimal tree, with this one's leaf size and class weights."""
    settings = recipe.all_settings
    optimal = default_recipe(experiment, OPTIMAL.name)
    taken = settings.keys() & optimal.all_settings.keys() - {"max_depth"}
    optimal = optimal.with_settings(**{name: settings[name] for name in taken})
    if recipe.spec is CART:
        return recipe.with_settings().unpruned("depth"), optimal
    shared = {name: settings[name] for name in taken - {"max_work"}}
    return Recipe(CART.name, experiment.task, shared, seed=recipe.seed), optimal


def compare_with_optimal(greedy: Recipe, optimal: Recipe, experiment: Experiment) -> OptimalityGap:
    score = SCORES["balanced_accuracy" if optimal.setting("class_weight") else "accuracy"]

    def by_depth(recipe: Recipe) -> ByDepth:
        recipes = [recipe.with_settings(max_depth=depth) for depth in DEPTHS]
        curve = by_refitting(
            "max_depth",
            DEPTHS,
            lambda rows: [build(each, rows) for each in recipes],
            experiment.train.keep_order(),
            experiment.folds,
        )
        return ByDepth(recipe, curve, curve.table(score, experiment.train).set_index("max_depth"))

    return OptimalityGap(by_depth(greedy), by_depth(optimal), score)


@note(Severity.INFO)
def optimal_fits_better(*, depth: int, score: Score, greedy: float, optimal: float) -> str:
    return (
        f"At depth {depth}, greed costs {gap_text(optimal - greedy, score)} of training "
        f"{in_sentence(score.label)}: the greedy tree has {score_text(greedy, score)}, and the "
        f"optimal one {score_text(optimal, score)}."
    )


@note(Severity.INFO)
def greedy_fits_better(*, depth: int, score: Score, greedy: float, optimal: float) -> str:
    return (
        f"At depth {depth}, the greedy tree has the higher training {in_sentence(score.label)}, "
        f"{score_text(greedy, score)} against {score_text(optimal, score)}: the search did not try "
        "its splits."
    )


@note(Severity.INFO)
def optimal_ties_in_cv(*, score: Score, value: float) -> str:
    return f"In cross-validation the two trees tie, at {score_text(value, score)}."


@note(Severity.INFO)
def greedy_is_optimal(*, depth: int, score: Score, greedy: float) -> str:
    return (
        f"At depth {depth}, greed costs nothing on the training rows: the whole search found no "
        f"tree that beats the greedy one's {in_sentence(score.label)} of "
        f"{score_text(greedy, score)}."
    )


@note(Severity.INFO)
def no_better_tree_found(*, depth: int, score: Score, greedy: float) -> str:
    return (
        f"At depth {depth}, the search ran out of budget before it found a tree that beats the "
        f"greedy one's training {in_sentence(score.label)} of {score_text(greedy, score)}."
    )


@note(Severity.INFO)
def optimal_only_overfits(*, score: Score, greedy: float, optimal: float) -> str:
    return (
        "But the optimal tree only overfits: in cross-validation it has "
        f"{score_text(optimal, score)}, against the greedy tree's {score_text(greedy, score)}."
    )


@note(Severity.INFO)
def optimality_gap_in_cv(*, score: Score, greedy: float, optimal: float, is_clear: bool) -> str:
    return (
        f"In cross-validation the {'optimal' if optimal > greedy else 'greedy'} tree leads by "
        f"{gap_text(abs(optimal - greedy), score)}, which is "
        f"{'more than' if is_clear else 'within'} the noise between folds."
    )
