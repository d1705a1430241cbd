"""Write a script that gives the current model again, through the public API."""

from pprint import pformat
from typing import Any

from dtree_core.codegen.comments import comments
from dtree_core.models.decision import decision_text
from dtree_core.project.tables import LoadedTable, Source
from dtree_core.recipes.building import estimator_arguments
from dtree_core.schema import Kind, Task
from dtree_core.training.fit import Fit

MODEL_FILE = "model.json"

_LOADING = f'''from dtree_core import load_model, to_rules

model = load_model("{MODEL_FILE}")
print(to_rules(model))
'''


def table_file(source: Source) -> str:
    """Return the name of the file that the script reads."""
    return f"{source.example}.csv" if source.example else source.name


def can_retrain(fit: Fit) -> bool:
    """Return whether one public estimator, given the table, makes this model."""
    problem = fit.experiment.problem
    return fit.recipe.needs_only_settings and not (problem.roles or problem.copies_together)


def _read_options(loaded: LoadedTable, fit: Fit) -> dict[str, Any]:
    """Return the options without the orders of columns left out, which list their values."""
    options, problem = dict(loaded.used_options), fit.experiment.problem
    given = options.pop("orders", {})
    orders = {name: given[name] for name in (problem.target, *problem.features) if name in given}
    return options | ({"orders": orders} if orders else {})


def make_script(loaded: LoadedTable, fit: Fit | None) -> str:
    """Return a script that trains the model or, if none can, one that loads it."""
    if fit is None or not can_retrain(fit):
        return _LOADING
    problem, (name, arguments) = fit.experiment.problem, estimator_arguments(fit.recipe)
    options = "".join(f", {k}={v!r}" for k, v in _read_options(loaded, fit).items())
    settings = "".join(f"\n    {k}={v!r}," for k, v in arguments.items())
    classify = problem.task is Task.CLASSIFICATION
    as_classes = '.astype("category")' * (
        classify and loaded.columns[problem.target].kind is Kind.NUMERIC
    )
    decision = fit.recipe.decision
    lines = [
        *["import numpy as np", ""] * bool(fit.experiment.test),
        f"from dtree_core import {name}, read_table, to_rules" + ", with_decision" * bool(decision),
        "",
        f"target = {problem.target!r}",
        f"columns = {pformat(list(problem.features), compact=True, width=88)}",
        f"frame = read_table({table_file(loaded.source)!r}{options}).frame.dropna(subset=[target])",
        f"X, y = frame[columns], frame[target]{as_classes}",
        "",
        f"estimator = {name}({settings}{chr(10) * bool(settings)})",
    ]
    if fit.experiment.test:
        strata = (
            "(order[y.to_numpy()[order] == label] for label in y.unique())"
            if classify
            else "[order]"
        )
        lines += [
            "",
            "# The test rows weigh nothing, so the model does not learn from them.",
            "is_test = np.zeros(len(y), dtype=bool)",
            f"order = np.random.default_rng({problem.seed}).permutation(len(y))",
            f"for rows in {strata}:",
            f"    is_test[rows[: min(round({problem.test_share} * len(rows)), "
            "len(rows) - 1)]] = True",
            "model = estimator.fit(X, y, sample_weight=~is_test).model_",
        ]
    else:
        lines.append("model = estimator.fit(X, y).model_")
    if decision:
        rule = (
            f"costs={decision.costs}"
            if decision.cutoff is None
            else f"positive={decision.positive!r}, cutoff={decision.cutoff!r}"
        )
        lines += comments("#", [decision_text(fit.model)])
        lines.append(f"model = with_decision(model, {rule})")
    return "\n".join([*lines, "print(to_rules(model))", ""])
