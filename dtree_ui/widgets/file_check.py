"""Check the model on the file of new rows. Predict, the report and the workbook share the work."""

from functools import partial

from dtree_core import DataError
from dtree_core.project.checking import check_project
from dtree_core.scoring.batch import ScoredFile
from dtree_core.scoring.check.result import Check
from dtree_ui.runtime import jobs
from dtree_ui.session import state
from dtree_ui.session.planning import file_key, scored_file


def check_of(file: ScoredFile, name: str) -> Check:
    """Return whether the current model holds on a file that it has scored."""
    project = state.project()
    score = None if project.opened else project.score
    work = partial(check_project, project, file, name)
    model = state.current_model()[0]
    check = jobs.compute("check", (file_key(model), score), work, "Checking")
    return jobs.remember("check", (check, model), partial(check.with_names, model))


def current_check() -> Check | None:
    """Return the check of the file of new rows, or None if there is no file that fits."""
    if (chosen := state.workspace().to_predict) is None:
        return None
    try:
        return check_of(scored_file(state.current_model()[0]), chosen[0].name)
    except DataError:
        return None
