"""Request the changes that Upload's widgets ask for. Each builds on those asked for before it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from dtree_core.model_selection.experiment import Problem
from dtree_core.prepare_steps import AddColumn, PrepareStep
from dtree_core.project.carrying import Draft, with_new_target, with_step, with_steps, with_target
from dtree_core.project.problems import with_safeguards
from dtree_core.project.project import Project
from dtree_core.project.tables import LoadedTable
from dtree_core.schema import Kind
from dtree_core.text.notes import Note, Remedy
from dtree_ui.session import state
from dtree_ui.session.rejected import RejectedChange, on_screen, with_draft, with_file

Steps = Sequence[PrepareStep]


def set_sheet(sheet: str) -> None:
    space = state.workspace()

    def work(project: Project) -> Project | RejectedChange:
        source = on_screen(project, space.rejected).loaded.source
        return with_file(project, source, {"sheet": sheet})

    state.request("sheet", work, "Reading the table")


def set_option(name: str, value: Any) -> None:
    """Change an option of the file that is being put right, or else of the current one."""
    space = state.workspace()

    def work(project: Project) -> Project | RejectedChange:
        file = space.rejected or project
        return with_file(project, file.source, {**file.options, name: value})

    state.request(name, work, "Reading the table")


def apply_remedy(remedy: Remedy) -> None:
    """Apply it to the table on screen, which is the one that the warning is about."""
    space = state.workspace()

    def work(project: Project) -> Project | RejectedChange:
        loaded = on_screen(project, space.rejected).loaded
        return with_file(project, loaded.source, remedy.applied_to(loaded.options))

    state.request(f"remedy {remedy.option} {remedy.value}", work, "Reading the table")


def set_orders(orders: dict[str, list[str]]) -> None:
    space = state.workspace()
    if space.rejected and not space.rejected.draft:
        space.rejected = None  # The orders on screen are the current table's.
    set_option("orders", orders)


def set_kind(column: str, kind: Kind) -> None:
    """Read a column, by its name in the file, as this kind. Only categories keep an order."""
    space = state.workspace()

    def work(project: Project) -> Project | RejectedChange:
        loaded = on_screen(project, space.rejected).loaded
        kinds = {**loaded.options.get("kinds", {}), column: kind.value}
        orders = {k: v for k, v in loaded.options.get("orders", {}).items() if k != column}
        options = {**loaded.options, "kinds": kinds, "orders": orders}
        return with_file(project, loaded.source, options)

    state.request(f"kind of {column}", work, "Reading the table")


def set_target(name: str) -> None:
    _request("target", lambda project, draft: with_target(project, draft, name))


def set_problem(name: str, change: Callable[[LoadedTable, Problem], Problem]) -> None:
    def changed(_: Project, draft: Draft) -> Draft:
        problem = change(draft.loaded, draft.problem)
        if problem.features != draft.problem.features:  # Other columns bring other dangers.
            problem = with_safeguards(draft.loaded, problem)
        return replace(draft, problem=problem)

    _request(name, changed)


def set_steps(steps: Steps) -> None:
    _request("steps", lambda project, draft: with_steps(project, draft, steps), "Preparing")


def add_steps(steps: Steps, instead_of: int | None = None) -> None:
    def change(project: Project, draft: Draft) -> Draft:
        said: list[Note] = []
        for step in steps:
            draft = with_step(project, draft, step, instead_of)
            said += (note for note in draft.notes if note not in said)
        return replace(draft, notes=tuple(said))

    _request(f"steps {steps}", change, "Preparing")


def make_target(step: AddColumn) -> None:
    _request("target", lambda project, draft: with_new_target(project, draft, step), "Preparing")


def _request(
    name: str, change: Callable[[Project, Draft], Draft], message: str = "Training again"
) -> None:
    space = state.workspace()

    def work(project: Project) -> Project | RejectedChange:
        return with_draft(project, change(project, on_screen(project, space.rejected)))

    state.request(name, work, message)


def drop_rejected() -> None:
    state.workspace().rejected = None
