"""Hold a change of table or problem from which no model could learn, until it is put right."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dtree_core.data.prepare.preparation import StepError
from dtree_core.errors import DataError
from dtree_core.project.carrying import Draft, draft_of_new_reading, draft_of_other_file
from dtree_core.project.problems import check_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source


@dataclass(frozen=True, eq=False)
class RejectedChange:
    """A change that failed. Upload shows it in place of the project, which is unchanged."""

    source: Source
    options: Mapping[str, Any]
    fault: str
    #: None if the file could not even be read.
    draft: Draft | None = None


def on_screen(project: Project, rejected: RejectedChange | None) -> Draft:
    """Return the table and problem that Upload shows: the rejected ones, or else the project's."""
    return rejected.draft if rejected and rejected.draft else Draft(project.loaded, project.problem)


def with_draft(project: Project, draft: Draft) -> Project | RejectedChange:
    """Return the project with this draft applied, or the reason why no model could learn."""
    try:
        check_problem(draft.loaded, draft.problem)
    except DataError as error:
        return RejectedChange(draft.loaded.source, draft.loaded.options, str(error), draft)
    return draft.applied_to(project)


def with_file(
    project: Project, source: Source, options: Mapping[str, Any]
) -> Project | RejectedChange:
    """Return the project's next step if the file is its own, or else a new project."""
    try:
        is_own = source == project.source
        draft = (
            draft_of_new_reading(project, options)
            if is_own
            else draft_of_other_file(project, source, options)
        )
    except DataError as error:
        if isinstance(error, StepError):
            raise  # The file can be read, and the message names the step that is in the way.
        return RejectedChange(source, options, str(error))
    return with_draft(project, draft)
