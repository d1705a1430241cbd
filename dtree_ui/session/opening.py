"""A project that comes from outside the session, and takes the place of the current one."""

from dtree_core.errors import DataError
from dtree_core.project.file import SUFFIX, from_file, is_project_file
from dtree_core.project.project import Project
from dtree_core.project.tables import Source
from dtree_ui.examples import EXAMPLES
from dtree_ui.session import state
from dtree_ui.session.copy_status import CopyStatus
from dtree_ui.session.state import Workspace


def is_example(source: Source) -> bool:
    """A project's own word for it is not enough, since an example's names go into the address."""
    return source.example in EXAMPLES and EXAMPLES[source.example].source() == source


def is_project(file: Source) -> bool:
    """By its name too, so that a damaged one is not read as a table."""
    return file.name.lower().endswith(SUFFIX) or is_project_file(file.raw)


def workspace_of(file: Source) -> Workspace:
    """Raises `DataError`."""
    project = from_file(file.raw, is_example)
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
