"""CART's settings and default."""

from dtree_core.data.dataset import Dataset
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.scores import DEVIANCE, has_rare_class, named_scores
from dtree_core.models.impurity import CRITERION_NAMES, criteria_for
from dtree_core.recipes import references
from dtree_core.recipes.algorithm import (
    BALANCE,
    SHORT_THRESHOLDS,
    Algorithm,
    Settings,
    count,
    depth_words,
    limit,
    max_depth,
    never,
)
from dtree_core.recipes.settings import Choice, Directions, Number, Setting, Switch
from dtree_core.schema import Task
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, joined

_FEWEST_LEAVES, _FEWEST_ROWS = 3, 5


def _settings(task: Task) -> dict[str, Setting]:
    criteria, scores = criteria_for(task), named_scores(task)
    criteria += ["poisson"] * (task is Task.REGRESSION)
    settings: dict[str, Setting] = {
        "criterion": Choice(
            label="Criterion",
            options={name: CRITERION_NAMES[name] for name in criteria},
            default=criteria[0],
            help="How a node's impurity is measured. The Impurity page compares them.",
        ),
        "max_depth": max_depth(),
        "max_leaf_nodes": limit("Maximum leaves", help="The most useful splits are made first."),
        "min_samples_leaf": count("Minimum rows in a leaf", 1),
        "ccp_alpha": Number(
            label="Alpha",
            default=0.0,
            least=0,
            words=Choice(
                label="Pruning",
                options={"cv": "Best score", "1se": "Smallest within 1 SE"},
                help="Cross-validation on the training rows finds the size with the best score, "
                "or the smallest within one standard error (SE) of it.",
            ),
            help="The impurity that a leaf must remove to stay. 0 prunes nothing.",
        ),
        "scoring": Choice(
            label="Judged by",
            options={score.key: score.label for score in scores},
            default=scores[0].key,
            applies=lambda settings: isinstance(settings["ccp_alpha"], str),
        ),
        "min_samples_split": count("Minimum rows to split", 2, least=2),
        "min_impurity_decrease": Number(
            label="Minimum gain",
            default=0.0,
            least=0,
            help="The least that a split must lower the whole tree's impurity.",
        ),
        "adjust_for_chance": Switch(
            label="Adjust gains for chance",
            default=False,
            help="A column with many categories can fit the training rows by chance alone. This "
            "takes that part off its gain, and keeps its categories of few rows together.",
        ),
        "short_thresholds": SHORT_THRESHOLDS,
        "min_leaf_nodes": count("Minimum leaves", 1, applies=never),
        "min_weight_fraction_leaf": Number(
            label="Minimum share of the weight in a leaf",
            default=0.0,
            least=0,
            most=0.5,
            applies=never,
        ),
    }
    if task is Task.CLASSIFICATION:
        settings["class_weight"] = BALANCE
    settings["monotonic_cst"] = Directions(
        label="Monotone columns",
        help="With all else the same, the tree's answer moves only one way as these columns rise. "
        "That holds after any pruning. It is for numbers, dates and ordered categories.",
    )
    return settings


def _default(experiment: Experiment) -> Settings:
    """Return settings for up to 20 leaves (or two per class), chosen by cross-validation.

    A tiny table is fitted whole.
    """
    for_rates = (
        {"criterion": "poisson", "scoring": DEVIANCE.key} if experiment.problem.exposure else {}
    )
    if experiment.is_tiny:
        return for_rates
    data = experiment.train
    settings = {
        "max_leaf_nodes": max(20, 2 * data.n_classes),
        "min_leaf_nodes": _FEWEST_LEAVES,
        "min_samples_leaf": _FEWEST_ROWS,
        "adjust_for_chance": True,
        "ccp_alpha": "cv",
    }
    if not has_rare_class(data):
        return settings | for_rates
    return {**settings, **for_ranking(data)}


def for_ranking(data: Dataset) -> Settings:
    """Return the changes that make a tree of classes rank well."""
    # Entropy tells low rates apart where Gini hardly does, and a rate needs more rows than an
    # answer does, so long as the rarest class can still fill two leaves.
    totals = data.for_growing().class_weights()
    return {
        "criterion": "entropy",
        "ccp_alpha": "cv",
        "scoring": "roc_auc",
        "min_leaf_nodes": 6,
        "min_samples_leaf": 10 if totals[totals > 0].min() >= 20 else _FEWEST_ROWS,
    }


def for_right_answers() -> Settings:
    """Return the changes that undo `for_ranking`."""
    return {
        "criterion": "gini",
        "scoring": "accuracy",
        "min_leaf_nodes": _FEWEST_LEAVES,
        "min_samples_leaf": _FEWEST_ROWS,
    }


def _describe(settings: Settings) -> list[str]:
    name, alpha, leaves = (settings[key] for key in ("criterion", "ccp_alpha", "max_leaf_nodes"))
    words = [CRITERION_NAMES[name] if name in ("gini", "squared_error") else name.replace("_", " ")]
    words = ["Poisson"] if name == "poisson" else words
    if monotone := settings["monotonic_cst"]:
        words.append(f"monotone in {joined(list(monotone), 'and', most=3)}")
    if settings.get("class_weight"):
        words.append("balanced")
    words += depth_words(settings)
    if isinstance(alpha, str):
        return words
    if leaves:
        words.append(f"at most {counted(leaves, 'leaf', 'leaves')}")
    return [*words, f"alpha {number_text(alpha)}"] if alpha else words


CART = Algorithm(
    name="CART",
    full_name="classification and regression trees (CART)",
    references=(references.BREIMAN_1984,),
    advice="Two-way splits, pruned by cross-validation. The usual first choice.",
    estimators={Task.CLASSIFICATION: "CARTClassifier", Task.REGRESSION: "CARTRegressor"},
    settings=_settings,
    default=_default,
    describe=_describe,
    pruning={
        "cost_complexity": "ccp_alpha",
        "depth": "max_depth",
        "leaves": "max_leaf_nodes",
        "leaf_size": "min_samples_leaf",
        "reduced_error": None,
        "error_based": None,
    },
    when_pruned={"max_leaf_nodes": None, "ccp_alpha": 0.0},
    pruning_settings=("scoring", "min_leaf_nodes"),
    prunes_itself=lambda settings: isinstance(settings["ccp_alpha"], str),
    is_seeded=True,
    splits_by_gain=True,
    splits="Two ways, by Gini, entropy or error",
    stops="Cost-complexity pruning",
)
