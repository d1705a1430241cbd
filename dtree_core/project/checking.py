"""Check a project's model on a later file."""

from dtree_core.project.project import Project
from dtree_core.scoring.batch import ScoredFile
from dtree_core.scoring.check.checking import check_file
from dtree_core.scoring.check.later_rows import ModelOrigin
from dtree_core.scoring.check.result import Check


def check_project(project: Project, file: ScoredFile, name: str) -> Check:
    """Return whether the model that scored the file holds on it, by the project's score.

    That model is the saved one that is open, or else the current one.
    """
    if project.opened:
        return check_file(project.opened, file, name)
    fit, loaded = project.with_model().fit, project.loaded
    assert fit
    origin = ModelOrigin(fit, loaded.table.frame, loaded.preparation if loaded.steps else None)
    return check_file(fit.model, file, name, origin, project.score)
