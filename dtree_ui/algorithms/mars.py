"""The settings of MARS."""

from typing import Any

from dtree_core import MARSClassifier, MARSRegressor
from dtree_core.data.schema import Task
from dtree_core.estimators.mars import MARS
from dtree_core.evaluation import sweeps
from dtree_core.selection.study import Study
from dtree_ui.algorithms.algorithm import Algorithm
from dtree_ui.algorithms.form import Form
from dtree_ui.pruning.methods import Method, setting

_ESTIMATORS: dict[Task, Any] = {Task.CLASSIFICATION: MARSClassifier, Task.REGRESSION: MARSRegressor}


def ask(form: Form, study: Study) -> None:
    form.whole("degree", "Columns in a term", 1, 10, help="2 or more lets columns interact.")
    form.optional("max_terms", "Terms to try", "Automatic", 201)
    form.optional("n_terms", "Terms to keep", "Best by GCV", 201)
    form.optional("minspan", "Rows between knots", "Automatic")
    form.optional("endspan", "Rows beyond the last knot", "Automatic")


def pruning(estimator: MARS, study: Study) -> list[Method]:
    return [
        Method(
            "Number of terms",
            "MARS drops its least useful terms one by one. GCV is the training error with a charge "
            "for each term, and by default MARS keeps the size at which it is least.",
            "Terms",
            lambda _: sweeps.by_terms(estimator, study.train, study.folds),
            setting(estimator, "n_terms"),
        )
    ]


ALGORITHM = Algorithm(
    name="MARS",
    advice="Not a tree, but lines that bend. Best when the target changes smoothly.",
    estimators=_ESTIMATORS,
    default=lambda study: _ESTIMATORS[study.task](),
    ask=ask,
    describe=lambda settings: ["with interactions"] * (settings["degree"] > 1),
    pruning=pruning,
    splits="Bends a line at a knot, by squared error",
    stops="Dropping terms, by GCV",
    footnote="MARS takes a blank number for the training median.",
    contestants=({}, {"degree": 2}),
)
