"""The dashboard's starting point, for programs."""

from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.encoding import encode_dataset
from dtree_core.data.inputs import as_frame, as_target
from dtree_core.data.kinds import content_of
from dtree_core.data.profile import guess_task, is_whole, left_out
from dtree_core.estimators.base import Estimator
from dtree_core.model_selection.experiment import Problem, experiment_from_dataset
from dtree_core.model_selection.roles import with_safeguards
from dtree_core.model_selection.safeguards import safeguarded
from dtree_core.recipes.building import estimator_of
from dtree_core.recipes.purposes import starting_recipe
from dtree_core.schema import Task

#: No tree can split on such a column anyway.
_HARMLESS = ("column_is_blank", "column_is_constant")


def default_estimator(X: Any, y: Any) -> Estimator:
    """Return the estimator that the dashboard would start with on this table.

    Parameters
    ----------
    X : table or array of shape (n_rows, n_features)
        A pandas, polars or Arrow table. Text, blanks and dates need no encoding.
    y : array-like of shape (n_rows,)
        The target.

    Returns
    -------
    CARTClassifier, CARTRegressor or DistilledTreeClassifier
        Unfitted. It is a regressor if y holds numbers, unless they are a few whole values that
        repeat. With a rare class, it is the distilled tree. Its `exclude` names the columns that
        the dashboard leaves out, such as identifiers, and its `safeguards` those that it takes as
        the counts, the group and the time. To score it, give those to your own splitter too.
    """
    target = as_target(y)
    task = guess_task(pd.Series(y) if isinstance(y, pd.Categorical | pd.Index) else target)
    if target.dtype.kind == "f" and not is_whole(target.dropna()):  # No classifier takes them.
        task = Task.REGRESSION
    frame = as_frame(X)
    excluded = [name for name, why in left_out(frame).items() if why.code not in _HARMLESS]
    excluded = excluded if len(excluded) < frame.shape[1] else []  # It must learn from something.
    used = frame.loc[:, [str(label) not in excluded for label in frame.columns]]
    data = encode_dataset(used, target, task)
    guarded = _safeguarded(frame, target, task, data.schema.names)
    excluded += [name for each in guarded.safeguards for name in each.left_out]
    safeguards = {
        each.kind: each.column or True for each in guarded.safeguards if not each.left_out
    }
    data = with_safeguards(data, used, {"counts": guarded.weight} if guarded.weight else {})
    problem = Problem(data.schema.target, data.task, tuple(data.schema.names))
    experiment = experiment_from_dataset(data, problem, np.arange(data.n_rows))
    estimator = estimator_of(starting_recipe(experiment))
    return estimator.set_params(exclude=excluded or None, safeguards=safeguards or None)


def _safeguarded(frame: pd.DataFrame, y: pd.Series, task: Task, features: list[str]) -> Problem:
    """Return the problem that the dashboard would make of these features."""
    name = "\0"  # No table gives a column this name.
    table = pd.DataFrame(frame, copy=False).set_axis(list(map(str, frame.columns)), axis=1)
    table = table.reset_index(drop=True).assign(**{name: y.reset_index(drop=True)})
    for each in features:  # Arrow hands over its dates as Python objects.
        if table[each].dtype == object and content_of(table[each]) in ("date", "datetime"):
            table[each] = pd.to_datetime(table[each], utc=True, errors="coerce")
    return safeguarded(table, Problem(name, task, tuple(features)))
