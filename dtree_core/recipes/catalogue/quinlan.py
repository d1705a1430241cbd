"""The settings of ID3, C4.5 and C5.0."""

from dtree_core.recipes import references
from dtree_core.recipes.algorithm import (
    SHORT_THRESHOLDS,
    TREE_METHODS,
    Algorithm,
    Settings,
    count,
    depth_words,
    max_depth,
)
from dtree_core.recipes.settings import Costs, Number, Setting, Switch
from dtree_core.schema import Task

CONFIDENCE = Number(
    label="Confidence factor", default=0.25, least=0.001, most=0.5, help="A lower one prunes more."
)
_SHARED: dict[str, Setting] = {
    "confidence": CONFIDENCE,
    "min_cases": count(
        "Minimum rows", 2, help="At least two branches of a split must have so many."
    ),
}
_ID3 = {
    "max_bins": count("Bins for each number", 5, 2, most=32, help="Each holds about as many rows."),
    "max_depth": max_depth(),
    "short_thresholds": SHORT_THRESHOLDS,
}
_C45 = _SHARED | {
    "prune": Switch(label="Prune", default=True),
    "subtree_raising": Switch(
        label="Raise subtrees", default=True, help="A branch may take its parent's place."
    ),
    "short_thresholds": SHORT_THRESHOLDS,
}
_C50 = _SHARED | {
    "trials": count(
        "Boosting trials", 1, most=100, help="Each new model attends to the last one's errors."
    ),
    "rules": Switch(
        label="Make rules", default=False, help="Short rules that may overlap, in place of a tree."
    ),
    "subsets": Switch(
        label="Group categories", default=True, help="Otherwise each category gets its own branch."
    ),
    "global_pruning": Switch(
        label="Global pruning", default=True, help="A last pass over the whole tree."
    ),
    "winnow": Switch(
        label="Drop unhelpful columns",
        default=False,
        help="C5.0 calls this winnowing. A trial tree on half of the rows shows which columns do "
        "not help, and the model then does without them.",
    ),
    "short_thresholds": SHORT_THRESHOLDS,
    "costs": Costs(label="Costs"),
}
_PRUNING = {"confidence": "confidence"} | dict.fromkeys(
    ("cost_complexity", "depth", "reduced_error")
)
_REFUSAL = "{} splits by the entropy of classes, so it cannot predict a number."
_BLANKS = "A row with a blank goes down every branch in part, so counts can be fractions."


def _confidence_words(settings: Settings) -> list[str]:
    confidence = settings["confidence"]
    return [] if confidence == CONFIDENCE.default else [f"confidence {confidence:g}"]


def _describe_c50(settings: Settings) -> list[str]:
    words = {
        "rules": settings["rules"],
        "boosted": settings["trials"] > 1,
        "unhelpful columns dropped": settings["winnow"],
        "with costs": settings["costs"] is not None,
    }
    return [word for word, applies in words.items() if applies] + _confidence_words(settings)


ID3 = Algorithm(
    name="ID3",
    full_name="ID3",
    references=(references.QUINLAN_1986,),
    advice="The textbook tree: a branch per category, and no pruning. Best for teaching.",
    estimators={Task.CLASSIFICATION: "ID3Classifier"},
    settings=lambda task: _ID3,
    describe=depth_words,
    pruning=TREE_METHODS,
    splits="A branch per category, by information gain",
    stops="Growing until nothing gains",
    refusal=_REFUSAL.format("ID3"),
    footnote="ID3 knows only categories: numbers are binned on the training rows, a blank is a "
    "category, and a branch with no rows answers as its parent.",
)
C45 = Algorithm(
    name="C4.5",
    full_name="C4.5",
    references=(references.QUINLAN_1993, references.QUINLAN_1996),
    advice="ID3 with thresholds, blanks and pruning. Good when many values are missing.",
    estimators={Task.CLASSIFICATION: "C45Classifier"},
    settings=lambda task: _C45,
    describe=lambda settings: _confidence_words(settings) if settings["prune"] else ["unpruned"],
    pruning=_PRUNING,
    when_pruned={"prune": True, "confidence": CONFIDENCE.default},
    pruning_settings=("confidence", "subtree_raising"),
    prunes_itself=lambda settings: settings["prune"],
    splits="A threshold or a branch per category, by gain ratio",
    stops="Error-based pruning",
    refusal=_REFUSAL.format("C4.5"),
    footnote=_BLANKS,
)
C50 = Algorithm(
    name="C5.0",
    full_name="C5.0",
    references=(references.QUINLAN_1993, references.KUHN_2013),
    advice="C4.5 with grouped categories. Use it for rules, boosting or unequal costs.",
    estimators={Task.CLASSIFICATION: "C50Classifier"},
    settings=lambda task: _C50,
    describe=_describe_c50,
    class_arrays=lambda settings: 20 if settings["rules"] or settings["trials"] > 1 else 3,
    pruning=_PRUNING,
    when_pruned={"confidence": CONFIDENCE.default},
    pruning_settings=("confidence", "global_pruning"),
    splits="A threshold or groups of categories, by gain ratio",
    stops="Error-based, then global pruning",
    refusal=_REFUSAL.format("C5.0"),
    footnote=_BLANKS,
)
