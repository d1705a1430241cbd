"""The settings of MARS."""

from dtree_core.recipes import references
from dtree_core.recipes.algorithm import Algorithm, Settings, count, limit
from dtree_core.schema import Task
from dtree_core.text.phrases import counted

MOST_TERMS = 201

_SETTINGS = {
    "degree": count("Columns in a term", 1, most=10, help="2 or more lets columns interact."),
    "max_terms": limit("Terms to try", "Automatic", most=MOST_TERMS),
    "n_terms": limit("Terms to keep", "Best by GCV", most=MOST_TERMS),
    "minspan": limit("Rows between knots", "Automatic"),
    "endspan": limit("Rows beyond the last knot", "Automatic"),
}


def _describe(settings: Settings) -> list[str]:
    words = ["with interactions"] if settings["degree"] > 1 else []
    kept = settings["n_terms"]
    return [*words, f"at most {counted(kept, 'term')}"] if kept else words


MARS = Algorithm(
    name="MARS",
    full_name="multivariate adaptive regression splines (MARS)",
    references=(references.FRIEDMAN_1991,),
    advice="Not a tree, but lines that bend. Best when the target changes smoothly.",
    estimators={Task.CLASSIFICATION: "MARSClassifier", Task.REGRESSION: "MARSRegressor"},
    settings=lambda task: _SETTINGS,
    describe=_describe,
    pruning={"terms": "n_terms"},
    threads_a_fold=2,
    class_arrays=lambda settings: 5 if settings["degree"] == 1 else 20,
    splits="Bends a line at a knot, by squared error",
    stops="Dropping terms, by GCV",
    footnote="MARS takes a blank number for the training median.",
)
