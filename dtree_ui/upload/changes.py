"""What the Upload page's widgets ask for. Each builds on whatever was asked for before it."""

from collections.abc import Callable
from typing import Any

from dtree_core.notes import Remedy
from dtree_core.project.project import Project
from dtree_core.project.tables import LoadedTable, Source
from dtree_core.selection.study import Problem
from dtree_ui.session import opening, state
from dtree_ui.session.proposal import Proposal, on_screen, with_file, with_problem


def read_file(source: Source, options: dict[str, Any] | None = None) -> None:
    if opening.is_project(source):
        return opening.open_file(source)
    space = state.workspace()
    state.cancel_requests()  # They were about the table that this one replaces.
    state.request(
        "file", lambda p: with_file(p, space.proposal, source, options or {}), "Reading the table"
    )


def set_option(name: str, value: Any) -> None:
    """For the file that is being put right, if there is one, or else the current one."""
    space = state.workspace()

    def work(project: Project) -> Project | Proposal:
        file = space.proposal or project.setup
        return with_file(project, space.proposal, file.source, {**file.options, name: value})

    state.request(name, work, "Reading the table")


def apply_remedy(remedy: Remedy) -> None:
    """For the table on screen, which is the one that the warning is about."""
    space = state.workspace()

    def work(project: Project) -> Project | Proposal:
        loaded, _ = on_screen(project, space.proposal)
        return with_file(project, space.proposal, loaded.source, remedy.applied_to(loaded.options))

    state.request(f"remedy {remedy.option} {remedy.value}", work, "Reading the table")


def set_orders(orders: dict[str, list[str]]) -> None:
    space = state.workspace()
    if space.proposal and not space.proposal.read:
        space.proposal = None  # The orders on screen are the current table's.
    set_option("orders", orders)


def set_problem(name: str, change: Callable[[LoadedTable, Problem], Problem]) -> None:
    space = state.workspace()

    def work(project: Project) -> Project | Proposal:
        loaded, problem = on_screen(project, space.proposal)
        return with_problem(project, loaded, change(loaded, problem))

    state.request(name, work, "Training again")


def drop_proposal() -> None:
    state.workspace().proposal = None
