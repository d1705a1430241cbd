"""Hold one visitor's project, and the changes that wait to be made to it. Nothing is shared."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import streamlit as st

from dtree_core.errors import Cancelled, DataError
from dtree_core.io.read import limits
from dtree_core.model_selection.experiment import Experiment
from dtree_core.models.model import Model
from dtree_core.project.project import Project
from dtree_core.project.tables import Source
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import Step
from dtree_core.text.notes import Note
from dtree_core.training.fit import Fit
from dtree_ui.examples.trained import trained
from dtree_ui.runtime import engine, jobs, memory
from dtree_ui.session.copy_status import CopyStatus
from dtree_ui.session.rejected import RejectedChange


@dataclass(frozen=True, eq=False)
class Request:
    """Work that gives the next project. It runs in another thread, so it must not draw."""

    work: Callable[[Project], "Outcome"]
    #: Shown while it runs.
    message: str


@dataclass(eq=False)
class Workspace:
    """A project, and the state of the screen around it. Only `project` is saved."""

    project: Project
    #: In the order asked for. A new request takes the place of one with the same name.
    requests: dict[str, Request] = field(default_factory=dict)
    #: A change on Upload that could not be made.
    rejected: RejectedChange | None = None
    #: What the last action had to say, and what stopped it.
    notes: tuple[Note, ...] = ()
    error: str | None = None
    #: For each form on Train, the values that were typed but not yet trained with.
    typed: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: How many of each there have been. Keys hold them, so that widgets start afresh.
    n_projects: int = 0
    n_problems: int = 0
    n_models: int = 0
    #: Whether the user has accepted a guess of the target that was not sure.
    is_target_accepted: bool = False
    #: The number of the node that is being inspected.
    selected: int | None = None
    #: Whether Decide was opened since Predict was. None until either is.
    comes_from_decide: bool | None = None
    #: A file of rows to predict, and its reading options.
    to_predict: tuple[Source, dict[str, Any]] | None = None
    #: Whether it had such a file before a reload, or before another project was opened.
    lost_new_rows: bool = False
    #: Whom the plan is for: the table's open rows, that file's, or no one, as a test on past rows.
    plan_rows: Literal["table", "file", "past"] = "table"
    copy: CopyStatus = field(default_factory=CopyStatus)
    #: True for an example that was stored or saved, which is then work whatever it holds.
    is_own_work: bool = False
    #: The other projects in the file that this one came from, until it is opened.
    brings: list["Workspace"] = field(default_factory=list)

    @property
    def has_work(self) -> bool:
        return self.is_own_work or self.project.has_work

    @property
    def has_new_rows(self) -> bool:
        """Return whether it has a file of new rows, or waits for that file to be dropped again."""
        return bool(self.to_predict) or self.lost_new_rows


#: The project's next step, a change that could not be made, or another project altogether.
Outcome = Project | RejectedChange | Workspace


def has_workspace() -> bool:
    return "workspace" in st.session_state


def workspace() -> Workspace:
    return st.session_state["workspace"]


def project() -> Project:
    return workspace().project


def others() -> list[Workspace]:
    """Return the visitor's other projects that the browser has not stored, the latest first."""
    return st.session_state.setdefault("others", [])


def all_workspaces() -> list[Workspace]:
    return [workspace(), *others()] if has_workspace() else others()


def open_workspace(new: Workspace, *, keep_earlier: bool = True) -> None:
    """Make this the current project. The earlier one joins the others, and its jobs stop."""
    earlier = []
    if has_workspace():
        old = workspace()
        old.requests.clear()
        jobs.forget_all()
        new.n_projects = old.n_projects + 1
        new.n_problems, new.n_models = old.n_problems + 1, old.n_models + 1
        if keep_earlier:
            closed = Workspace(
                old.project.without_cache(), copy=old.copy, is_own_work=old.is_own_work
            )
            earlier = [replace(closed, lost_new_rows=old.has_new_rows)]
    by_id = {space.copy.id: space for space in (*earlier, *new.brings, *others())}
    others()[:] = [space for key, space in by_id.items() if key != new.copy.id]
    new.brings, new.copy.used = [], None
    if new.lost_new_rows:
        new.plan_rows = "file"  # No other list takes the place of that file's unasked.
    st.session_state["workspace"] = new


def _check_room(new: Workspace) -> None:
    """Refuse another project, where the alternative is to drop one that only the session has."""
    is_off = st.session_state["store"] is None
    unkept = [s for s in all_workspaces() if s.has_work and (is_off or s.copy.failure)]
    most_mb = 2 * limits.SIZE.value
    is_new = all(space.copy.id != new.copy.id for space in unkept)
    n_bytes = sum(len(s.project.source.raw) for s in unkept)
    n_bytes += sum(len(file.raw) for s in unkept for file in s.project.added)
    if is_new and n_bytes > most_mb * limits.MEGABYTE:
        raise DataError(
            f"The browser does not keep your projects, and the server holds only {most_mb:,} MB of "
            "their tables. Under Project, save the file of one and forget it, and then try again."
        )


def _adopt(new: Project) -> None:
    """Replace the project, and drop what depended on the old one. Nothing else replaces it."""
    space = workspace()
    old, space.project, space.rejected = space.project, new, None
    if new is old:
        return
    space.notes = new.notes
    if len({(p.problem.target, p.problem.task) for p in (old, new)}) > 1:
        space.typed, space.to_predict, space.plan_rows = {}, None, "table"
        space.lost_new_rows = False
    if len(new.added) > len(old.added):
        space.to_predict, space.plan_rows = None, "table"  # The file's rows are no longer new.
    if new.analysis.experiment_key != old.analysis.experiment_key:
        jobs.forget_all()
        space.n_problems += 1
        space.selected = None
    is_same_opened = (new.opened and new.opened.unnamed) is (old.opened and old.opened.unnamed)
    if new.result is not old.result or not is_same_opened:
        space.n_models += 1
        is_edit = any(p.result and p.result.recipe.is_edited for p in (old, new))
        if not (is_edit and is_same_opened):
            space.selected = None


def key(name: str) -> str:
    """Return a widget key that lasts as long as the current table and problem."""
    return f"{name}_{workspace().n_problems}"


def kept(name: str) -> dict[str, Any]:
    """Return arguments that keep a widget's value across pages, until the problem changes."""
    return {"key": key(name), "persist_state": "session"}


def request(name: str, work: Callable[[Project], Outcome], message: str) -> None:
    """Queue a change to the project, which is made before the next page is drawn.

    If it fails or is cancelled, nothing changes.
    """
    space = workspace()
    space.requests.pop(name, None)
    space.requests[name] = Request(work, message)
    space.notes, space.error = (), None


def request_model(
    work: Callable[[Project], Project], name: str = "model", message: str = "Training"
) -> None:
    """Queue a change as `request` does, for work that trains and so needs the engine."""

    def with_engine(current: Project) -> Project:
        engine.load()
        return work(current)

    request(name, with_engine, message)


def train(recipe: Recipe) -> None:
    request_model(partial(Project.train, recipe=recipe))


def take_step(recipe: Recipe, step: Step) -> None:
    """Queue training this recipe with one more pruning or edit."""
    request_model(lambda current: current.train(recipe.then(step)))


def cancel_requests() -> None:
    workspace().requests.clear()
    jobs.forget("request")


def finish_requests() -> bool:
    """Make each queued change, and return False if one is rejected and Upload must explain."""
    space, slot = workspace(), st.empty()  # Always there, so that what follows keeps its place.
    is_accepted, had_requests = True, bool(space.requests)
    while space.requests:
        name, first = next(iter(space.requests.items()))
        job = jobs.start("request", first, partial(first.work, space.project))
        try:
            with slot.container():
                outcome = jobs.result(job, "request", first.message)
            if isinstance(outcome, Project) and outcome.source != space.project.source:
                outcome = Workspace(outcome, notes=outcome.notes)
            if isinstance(outcome, Workspace):
                _check_room(outcome)
        except Cancelled:
            space.error = "That was cancelled, and nothing has changed."
        except DataError as error:
            space.error = str(error)
        except Exception:
            cancel_requests()  # Or else every later run would fail in the same way.
            raise
        else:
            if isinstance(outcome, RejectedChange):
                space.rejected, is_accepted = outcome, False
            elif isinstance(outcome, Workspace):
                open_workspace(space := outcome)
            else:
                _adopt(outcome)
        space.requests.pop(name, None)
        jobs.forget("request")
    if not (current := space.project).is_loaded:
        with slot.container():
            jobs.compute("table", current, lambda: current.loaded, "Reading the table")
        jobs.forget("table")
    slot.empty()
    if had_requests:
        memory.release_memory()
    return is_accepted


def undo() -> None:
    """Undo the latest action. Work that is under way counts as that, and is cancelled."""
    if workspace().requests:
        cancel_requests()
    else:
        _move(Project.undo, -1)


def redo() -> None:
    cancel_requests()
    _move(Project.redo, 1)


def _move(action: Callable[[Project], Project], by: int) -> None:
    """Undo or redo at once, so that quick clicks all count, unless the step must first be read."""
    space = workspace()
    space.notes, space.error = (), None
    position = space.project.position + by
    if any(not step.is_checked for step in space.project.history[position : position + 1]):
        request_model(action, message="Opening that step")
    else:
        _adopt(action(space.project))


def close_model() -> None:
    """Close the saved model that is open."""
    cancel_requests()
    _adopt(project().open_model(None))


def current_experiment() -> Experiment:
    """Return the current experiment. The page stops if a saved model, with no rows, is open."""
    if project().opened:
        st.info(
            "A saved model is open. It comes without training rows, so it works on Tree, Predict "
            "and Export only."
        )
        st.button("Close it and go back to the table", on_click=close_model)
        st.stop()
    return project().experiment


def current_fit() -> Fit:
    """Return the current fit, training the default model if there is none yet."""
    current_experiment()
    current = project()
    if current.fit:
        return current.fit
    _adopt(with_default_model())
    jobs.forget("default")
    st.rerun()  # The sidebar names the model.


def with_default_model() -> Project:
    """Return the project, which has no model yet, with the default one. It is not adopted."""
    current = project()
    example = current.source.example
    if example and (ready := current.with_model_of(trained(example))).result:
        return ready

    def work() -> Project:
        engine.load()
        return current.with_model()

    return jobs.compute("default", current, work, "Training")


def current_model() -> tuple[Model, Fit | None]:
    """Return the saved model that is open and None, or else the current model and its fit."""
    if opened := project().opened:
        return opened, None
    fit = current_fit()
    return fit.model, fit
