"""Open the model in a saved model's file or in a project file."""

import os

from dtree_core.errors import DataError
from dtree_core.io.files import read_file
from dtree_core.models.model import Model
from dtree_core.models.saved import from_json
from dtree_core.project.file import from_file, is_project_file
from dtree_core.project.project import Project


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a saved model, or a project file's current model. No code in the file is run.

    Parameters
    ----------
    path : str or path
        The JSON file that `save_model` or the dashboard wrote, or a `.dtree` file.

    Returns
    -------
    Model
        It predicts as the saved model did. A project with no model yet gives its default one.

    Raises
    ------
    DataError
        If the file is missing, damaged, of another kind, or from a later release.
    """
    return open_model_file(path)[0]


def open_model_file(path: str | os.PathLike[str]) -> tuple[Model, Project | None]:
    """Return a file's model, and its project if the model was trained on that project's rows."""
    raw = read_file(path)
    if not is_project_file(raw):
        try:
            return from_json(raw), None
        except DataError as error:
            name = os.fspath(path)
            raise DataError(f"Cannot open {name!r} as a project or a model. {error}") from error
    project = from_file(raw)
    if project.opened:
        return project.opened, None
    project = project.with_model().with_notes(project.notes)
    assert project.fit
    return project.fit.model, project
