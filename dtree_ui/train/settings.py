"""The choice of algorithm, its settings, and how the rows are divided."""

from typing import Any

import streamlit as st

from dtree_core.selection.study import Study
from dtree_ui.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, algorithm_of
from dtree_ui.algorithms.form import Form
from dtree_ui.session import state
from dtree_ui.widgets.controls import unless_edited


def ask_training(study: Study) -> None:
    """The widgets start again from the current model's settings whenever that changes."""
    space = state.workspace()
    current = space.estimator
    trained = algorithm_of(current) if current else DEFAULT_ALGORITHM
    prefix = state.key(f"train_{space.revision}")
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.segmented_control(
            "Algorithm",
            list(ALGORITHMS),
            default=trained.name,
            required=True,
            label_visibility="collapsed",
            key=f"{prefix}_algorithm",
            persist_state="session",
        )
        algorithm = ALGORITHMS[str(name)]
        applies = study.task in algorithm.estimators
        pressed = st.button("Train", type="primary", disabled=not applies, width=90)
        st.caption(algorithm.advice if applies else "", width="stretch")
    if not applies:
        able = ", ".join(a.name for a in ALGORITHMS.values() if study.task in a.estimators)
        st.info(f"{algorithm.refusal} For this target, choose one of {able}.")
        return

    start = current if current and algorithm is trained else algorithm.default(study)
    with st.expander("Settings"):
        form = Form(start, f"{prefix}_{name}")
        algorithm.ask(form, study)
        estimator = form.estimator()
        division = _ask_division(study)

    def retrain() -> None:
        state.set_choice(space.choice, **division)
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=state.workspace().problem.seed)
        state.request_fit(estimator)

    changed = division != {"test_share": study.problem.test_share, "seed": study.problem.seed}
    if changed and (space.pinned or space.undone or len(space.fits) > 1):
        st.warning(
            "A new seed or test share divides the rows anew, so pressing Train drops your pinned "
            "models and the history of Undo."
        )
    if pressed:
        unless_edited(retrain)
    elif space.fit and algorithm is not trained:
        st.caption(f"Press Train to fit {name}. The results below are still {trained.name}'s.")


def _ask_division(study: Study) -> dict[str, Any]:
    first, second, note = st.columns([1, 1, 2], vertical_alignment="bottom")
    percent = first.number_input(
        "Test rows (%)",
        0,
        50,
        round(100 * study.problem.test_share),
        5,
        disabled=study.is_tiny,
        help="Set aside before training, with each class in proportion. They choose nothing.",
        **state.kept("test_share"),
    )
    seed = second.number_input(
        "Seed",
        0,
        10**6,
        study.problem.seed,
        help="Decides which rows are set aside, and the folds.",
        **state.kept("seed"),
    )
    note.caption("Changing either starts afresh: no pinned models, and nothing to undo.")
    return {"test_share": percent / 100, "seed": seed}
