"""One visitor's current table, problem and model. Nothing here is shared between visitors.

A change of table or problem drops every result that depended on the old one.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st

from dtree_core import DataError
from dtree_core.errors import Cancelled
from dtree_core.models.model import Model
from dtree_core.selection.study import Problem, Study, make_study
from dtree_ui.examples import DEFAULT_EXAMPLE
from dtree_ui.launcher import START_FILE
from dtree_ui.session import jobs, links
from dtree_ui.text import md
from dtree_ui.upload.choice import Choice, Source, choose

if TYPE_CHECKING:
    from dtree_core.estimators.base import Estimator
    from dtree_core.evaluation.fit import Fit

#: How many earlier models Undo can reach.
HISTORY = 20


@dataclass
class Workspace:
    choice: Choice
    problem: Problem
    #: Rises with each change of table or problem, and `revision` with each change of model.
    epoch: int = 0
    revision: int = 0
    #: The current model is the last.
    fits: list[Fit] = field(default_factory=list)
    undone: list[Fit] = field(default_factory=list)
    pinned: list[Fit] = field(default_factory=list)
    requested: Estimator | None = None
    #: A saved model and its file's name. While it is open, it stands in for the current model.
    opened: tuple[Model, str] | None = None
    #: The number of the node that is being inspected.
    selected: int | None = None
    to_predict: Source | None = None

    @cached_property
    def study(self) -> Study:
        return make_study(self.choice.table.frame, self.problem)

    @property
    def fit(self) -> Fit | None:
        return self.fits[-1] if self.fits else None

    @property
    def estimator(self) -> Estimator | None:
        """The settings that are waiting to be trained, or else the current model's."""
        return self.requested or (self.fit.estimator if self.fit else None)


def workspace() -> Workspace:
    if "workspace" not in st.session_state and "example" in st.query_params:
        try:
            choice, division, estimator = links.read_address()
            set_choice(choice, **division)
            st.session_state["workspace"].requested = estimator
        except DataError as error:
            say(str(error))
    if "workspace" not in st.session_state and (path := os.environ.get(START_FILE)):
        try:
            choice = choose(Source(Path(path).name, Path(path).read_bytes()))
            choice.check()
            set_choice(choice)
        except (DataError, OSError) as error:
            say(f"{Path(path).name} could not be used, so an example is loaded. {error}")
    if "workspace" not in st.session_state:
        set_choice(choose(Source.of_example(DEFAULT_EXAMPLE)))
    return st.session_state["workspace"]


def set_choice(choice: Choice, **division: Any) -> None:
    """`division` may give a new `test_share` or `seed`."""
    old = st.session_state.get("workspace")
    before = {"test_share": old.problem.test_share, "seed": old.problem.seed} if old else {}
    problem = Problem(choice.target, choice.task, tuple(choice.features), **before | division)
    if old and (old.choice.digest, old.problem) == (choice.digest, problem):
        old.choice = choice
        return
    jobs.forget_all()
    st.session_state["workspace"] = Workspace(choice, problem, old.epoch + 1 if old else 0)


def key(name: str) -> str:
    """A widget key that lasts as long as the current table and problem."""
    return f"{name}_{workspace().epoch}"


def kept(name: str) -> dict[str, Any]:
    """Arguments that make a widget keep its value across pages, until the problem changes."""
    return {"key": key(name), "persist_state": "session"}


def request_fit(estimator: Estimator) -> None:
    """The next `current_fit` trains this."""
    jobs.forget("fit")
    workspace().requested = estimator


def current_study() -> Study:
    """For a page that needs training rows, which a saved model does not have."""
    if workspace().opened:
        st.info(
            "A saved model is open. It comes without training rows, so it works on Tree, Predict "
            "and Export only."
        )
        st.button("Close it and go back to the table", on_click=open_model, args=(None,))
        st.stop()
    return workspace().study


def current_fit() -> Fit:
    """The current model, after training what was requested or, if there is none, the default."""
    from dtree_core.evaluation.fit import train
    from dtree_ui.algorithms import DEFAULT_ALGORITHM, title_of

    space, study = workspace(), current_study()
    if space.fit and space.requested is None:
        return space.fit
    estimator = space.requested or DEFAULT_ALGORITHM.default(study)
    work = partial(train, estimator, study, title_of(estimator))
    if space.requested is None:
        set_fit(jobs.compute("fit", None, work, "Training"))
    else:
        try:
            set_fit(jobs.result(jobs.start("fit", None, work), "fit", "Training"))
        except (Cancelled, DataError) as error:
            space.requested = None
            jobs.forget("fit")
            say(str(error) or "Training was cancelled.")
    st.rerun()  # The sidebar names the model.


def current_model() -> tuple[Model, Fit | None]:
    """The saved model that is open, or else the current one with its fit."""
    if opened := workspace().opened:
        return opened[0], None
    fit = current_fit()
    return fit.model, fit


def open_model(opened: tuple[Model, str] | None) -> None:
    space = workspace()
    space.opened, space.selected = opened, None
    space.revision += 1


def set_fit(fit: Fit) -> None:
    space = workspace()
    if not fit.is_edited:
        space.selected = None
    space.fits, space.undone, space.requested = [*space.fits[-HISTORY:], fit], [], None
    space.revision += 1
    jobs.forget("fit")


def undo() -> None:
    space = workspace()
    if len(space.fits) > 1:
        space.undone.append(space.fits.pop())
        space.revision += 1


def redo() -> None:
    space = workspace()
    if space.undone:
        space.fits.append(space.undone.pop())
        space.revision += 1


def say(message: str) -> None:
    """Keep a message for the top of the next page drawn."""
    st.session_state["message"] = message


def show_message() -> None:
    slot = st.empty()  # Always there, so that the elements below keep their places.
    if message := st.session_state.pop("message", None):
        slot.error(md(message))
