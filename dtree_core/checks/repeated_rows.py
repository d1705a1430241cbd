"""Warn of rows that belong together and are parted: in older work, or after the user's undo."""

import numpy as np
import pandas as pd

from dtree_core.checks import notes
from dtree_core.model_selection import repeats
from dtree_core.model_selection.experiment import Experiment
from dtree_core.model_selection.subjects import repeated_subjects
from dtree_core.text.notes import Note


def repeated_id(frame: pd.DataFrame, experiment: Experiment) -> Note | None:
    """Return a warning about an id or subjects that repeat and are not the group, or None."""
    problem = experiment.problem
    if problem.group is not None:
        return None
    if found := repeats.repeated_id(frame, problem.target, problem.roles.values()):
        return notes.repeated_id(column=found.column, n_ids=found.n_ids, n_rows=len(frame))
    subjects = repeated_subjects(frame, problem.features, problem.target)
    return subjects and notes.repeated_subjects(columns=subjects.columns, column=subjects.group)


def duplicate_rows(experiment: Experiment) -> Note | None:
    """Return a warning about duplicate rows that are not kept together, or None."""
    problem = experiment.problem
    if problem.group or problem.keeps_copies_together or problem.divides_counts:
        return None
    parts = [rows for rows in (experiment.train, experiment.test) if rows]
    columns, y = np.hstack([p.columns for p in parts]), np.hstack([p.y for p in parts])
    features = [str(place) for place in range(len(columns))]
    frame = pd.DataFrame(dict(zip(features, columns, strict=True), y=y), copy=False)
    n_copies = repeats.n_duplicates(frame, features, "y")
    return notes.copied_rows(n_copies=n_copies, n_rows=len(y)) if n_copies else None
