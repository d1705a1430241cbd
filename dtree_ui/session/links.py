"""On a bundled example, the address says which one and with what settings, so it can be shared."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from dtree_core import DataError
from dtree_core.data.schema import Task
from dtree_ui.examples import EXAMPLES
from dtree_ui.upload.choice import Choice, Source, choose

if TYPE_CHECKING:
    from dtree_core.estimators.base import Estimator
    from dtree_ui.session.state import Workspace


def query_of(space: "Workspace") -> dict[str, Any]:
    """Nothing for a visitor's own table, whose names must stay out of the address."""
    choice, problem = space.choice, space.problem
    if not choice.source.example or space.opened:
        return {}
    query = {
        "example": choice.source.example,
        "target": problem.target,
        "task": problem.task.value,
        "without": [
            name for name in choice.columns if name not in (problem.target, *problem.features)
        ],
        "orders": json.dumps(orders) if (orders := choice.source.options.get("orders")) else "",
        "test": str(round(100 * problem.test_share)),
        "seed": str(problem.seed),
    }
    if estimator := space.estimator:
        from dtree_ui.algorithms import algorithm_of, changed_settings

        query["algorithm"] = algorithm_of(estimator).name
        query["settings"] = json.dumps(changed_settings(estimator), separators=(",", ":"))
    return {name: value for name, value in query.items() if value}


def show_in_address(space: "Workspace") -> None:
    query = query_of(space)
    lists = {name: [value] if isinstance(value, str) else value for name, value in query.items()}
    if lists != {name: st.query_params.get_all(name) for name in st.query_params}:
        st.query_params.from_dict(query)


def read_address() -> tuple[Choice, dict[str, Any], "Estimator | None"]:
    """The table, how its rows are divided, and the settings. Raises `DataError`."""
    query = st.query_params
    try:
        options = {"orders": json.loads(query["orders"])} if "orders" in query else {}
        choice = choose(replace(Source.of_example(EXAMPLES[query["example"]].key), options=options))
        choice = choice.with_target(query.get("target", choice.target))
        ticked = frozenset(choice.columns).difference(query.get_all("without"))
        choice = replace(choice, task=Task(query.get("task", choice.task)), ticked=ticked)
        choice.check()
        percent, seed = int(query.get("test", 25)), int(query.get("seed", 0))
        if not (0 <= percent <= 50 and 0 <= seed <= 10**6):
            raise ValueError
        estimator = None
        if "algorithm" in query:
            from dtree_ui.algorithms import ALGORITHMS

            algorithm, settings = (
                ALGORITHMS[query["algorithm"]],
                json.loads(query.get("settings", "{}")),
            )
            estimator = algorithm.estimators[choice.task](**settings)
            estimator._validate_params()
            if not algorithm.offers(estimator):
                raise ValueError
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise DataError(
            "The link is incomplete or was changed, so the usual example is loaded."
        ) from error
    return choice, {"test_share": percent / 100, "seed": seed}, estimator
