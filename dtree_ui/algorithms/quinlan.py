"""The settings of ID3, C4.5 and C5.0."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtree_core import C45Classifier, C50Classifier, ID3Classifier
from dtree_core.data.schema import Task
from dtree_core.evaluation import sweeps
from dtree_core.selection.study import Study
from dtree_ui.algorithms.algorithm import Algorithm
from dtree_ui.algorithms.form import Form
from dtree_ui.pruning.methods import CONFIDENCE, Method, setting, tree_methods

_REFUSAL = "{} splits by the entropy of classes, so it cannot predict a number."
_BLANKS = "A row with a blank goes down every branch in part, so counts can be fractions."


def _ask_id3(form: Form, study: Study) -> None:
    form.whole("max_bins", "Bins for each number", 2, 32, help="Each holds about as many rows.")
    form.optional("max_depth", "Maximum depth", "No limit")


def _ask_pruning(form: Form) -> None:
    form.real("confidence", "Confidence factor", 0.001, 0.5, 0.05, help="A lower one prunes more.")
    form.whole(
        "min_cases", "Minimum rows", 1, help="At least two branches of a split must have so many."
    )


def _ask_c45(form: Form, study: Study) -> None:
    _ask_pruning(form)
    form.switch("prune", "Prune")
    form.switch("subtree_raising", "Raise subtrees", help="A branch may take its parent's place.")


def _ask_c50(form: Form, study: Study) -> None:
    _ask_pruning(form)
    form.whole(
        "trials", "Boosting trials", 1, 100, help="Each new model attends to the last one's errors."
    )
    form.switch("rules", "Make rules", help="Short rules that may overlap, in place of a tree.")
    form.switch("subsets", "Group categories", help="Otherwise each category gets its own branch.")
    form.switch("global_pruning", "Global pruning", help="A last pass over the whole tree.")
    form.switch("winnow", "Winnow", help="First drop the columns that do not help.")
    wanted = form.switch("has_costs", "Some errors cost more", form.old["costs"] is not None)
    costs = _ask_costs(form, study.train.schema.class_names) if wanted else None
    form.new["costs"] = (
        None if np.array_equal(costs or [], 1 - np.eye(study.train.n_classes)) else costs
    )


def _ask_costs(form: Form, names: list[str]) -> list[list[float]]:
    """The editor forgets its changes when the page is left, so they are kept beside it."""
    editor, latest, start = (form.key(name) for name in ("costs", "costs_latest", "costs_start"))
    if editor not in st.session_state:
        usual = (1 - np.eye(len(names))).tolist()
        st.session_state[start] = st.session_state.get(latest) or form.old["costs"] or usual
    table = pd.DataFrame(st.session_state[start], columns=[f"Actually {name}" for name in names])
    numbers = {name: st.column_config.NumberColumn(min_value=0, required=True) for name in table}
    table.insert(0, "Cost of predicting", names)
    edited = st.data_editor(
        table,
        key=editor,
        hide_index=True,
        disabled=table.columns[:1],
        column_config=numbers,
        width="content",
    )
    st.session_state[latest] = edited.iloc[:, 1:].fillna(0).to_numpy(float).tolist()
    return st.session_state[latest]


def _by_confidence(estimator: Any, study: Study) -> list[Method]:
    settings = estimator.get_params()
    pruning = setting(estimator, "prune")(True) if "prune" in settings else estimator
    is_tree = not settings.get("rules") and settings.get("trials", 1) == 1
    confidence = settings["confidence"]
    own = Method(
        "Confidence factor",
        CONFIDENCE,
        "Confidence factor",
        lambda _: sweeps.by_own_confidence(
            pruning, study.train, study.folds, show_unpruned=is_tree
        ),
        setting(pruning, "confidence"),
        logarithmic=True,
        added_point=None if confidence in sweeps.REFITTED_CONFIDENCES else confidence,
    )
    return [own, *tree_methods(estimator, study)[:3] * is_tree]


def _describe_c50(settings: dict[str, Any]) -> list[str]:
    words = {
        "rules": settings["rules"],
        "boosted": settings["trials"] > 1,
        "winnowed": settings["winnow"],
        "with costs": settings["costs"] is not None,
    }
    return [word for word, applies in words.items() if applies]


ID3 = Algorithm(
    name="ID3",
    advice="The textbook tree: a branch per category, and no pruning. Best for teaching.",
    estimators={Task.CLASSIFICATION: ID3Classifier},
    default=lambda _: ID3Classifier(),
    ask=_ask_id3,
    describe=lambda _: [],
    pruning=tree_methods,
    splits="A branch per category, by information gain",
    stops="Growing until nothing gains",
    refusal=_REFUSAL.format("ID3"),
    footnote="ID3 knows only categories: numbers are binned on the training rows, a blank is a "
    "category, and a branch with no rows answers as its parent.",
)
C45 = Algorithm(
    name="C4.5",
    advice="ID3 with thresholds, blanks and pruning. Good when many values are missing.",
    estimators={Task.CLASSIFICATION: C45Classifier},
    default=lambda _: C45Classifier(),
    ask=_ask_c45,
    describe=lambda settings: [] if settings["prune"] else ["unpruned"],
    pruning=_by_confidence,
    splits="A threshold or a branch per category, by gain ratio",
    stops="Error-based pruning",
    refusal=_REFUSAL.format("C4.5"),
    footnote=_BLANKS,
)
C50 = Algorithm(
    name="C5.0",
    advice="C4.5 with grouped categories. Use it for rules, boosting or unequal costs.",
    estimators={Task.CLASSIFICATION: C50Classifier},
    default=lambda _: C50Classifier(),
    ask=_ask_c50,
    describe=_describe_c50,
    pruning=_by_confidence,
    splits="A threshold or groups of categories, by gain ratio",
    stops="Error-based, then global pruning",
    refusal=_REFUSAL.format("C5.0"),
    footnote=_BLANKS,
    contestants=({}, {"rules": True}, {"trials": 10}),
)
