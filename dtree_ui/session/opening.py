"""A project that comes from outside the session, and takes the place of the current one."""

from dataclasses import replace
from functools import cache

from dtree_core.errors import DataError
from dtree_core.project.file import SUFFIX, from_file, is_project_file
from dtree_core.project.project import Project
from dtree_core.project.tables import Source
from dtree_ui.examples import EXAMPLES
from dtree_ui.session import state
from dtree_ui.session.copy_status import CopyStatus
from dtree_ui.session.state import Workspace


def checked(project: Project) -> Project:
    """With its table read, and only our own examples taken for examples. Raises `DataError`."""

    @cache
    def vetted(source: Source) -> Source:
        example = EXAMPLES.get(source.example or "")
        is_true = not source.example or (example and example.source() == source)
        return source if is_true else replace(source, example=None)

    setups = {id(version.setup): version.setup for version in project.history}
    setups = {key: replace(setup, source=vetted(setup.source)) for key, setup in setups.items()}
    history = (replace(version, setup=setups[id(version.setup)]) for version in project.history)
    project = replace(project, history=tuple(history))
    project.loaded.check(project.problem)
    return project


def is_project(file: Source) -> bool:
    """By its name too, so that a damaged one is not read as a table."""
    return file.name.lower().endswith(SUFFIX) or is_project_file(file.raw)


def workspace_of(file: Source) -> Workspace:
    """Raises `DataError`."""
    project = checked(from_file(file.raw))
    return Workspace(
        project, notes=project.notes, copy=CopyStatus(is_wanted=True, origin=file.digest)
    )


def open_file(file: Source) -> None:
    def work(_: Project) -> Workspace:
        try:
            return workspace_of(file)
        except DataError as error:
            message = f"{file.name} could not be opened, and nothing has changed. {error}"
            raise DataError(message) from error

    state.request("project", work, "Opening the project")
