"""Request the changes that Upload's widgets ask for. Each builds on those asked for before it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dtree_core.model_selection.experiment import Problem
from dtree_core.project.carrying import with_target
from dtree_core.project.project import Project
from dtree_core.project.tables import LoadedTable
from dtree_core.text.notes import Remedy
from dtree_ui.session import state
from dtree_ui.session.rejected import RejectedChange, on_screen, with_draft, with_file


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


def set_target(name: str) -> None:
    space = state.workspace()

    def work(project: Project) -> Project | RejectedChange:
        return with_draft(project, with_target(project, on_screen(project, space.rejected), name))

    state.request("target", work, "Training again")


def set_problem(name: str, change: Callable[[LoadedTable, Problem], Problem]) -> None:
    space = state.workspace()

    def work(project: Project) -> Project | RejectedChange:
        draft = on_screen(project, space.rejected)
        return with_draft(project, replace(draft, problem=change(draft.loaded, draft.problem)))

    state.request(name, work, "Training again")


def drop_rejected() -> None:
    state.workspace().rejected = None
