"""Find the rows of a table that a file added after them gives again, as they now stand."""

from itertools import pairwise

import numpy as np
import pandas as pd

from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.model_selection.experiment import Problem
from dtree_core.project.project import Project
from dtree_core.schema import Schema
from dtree_core.scoring.check.known_rows import known_rows, subject_codes, subject_column


def superseded_rows(project: Project, is_open: np.ndarray) -> np.ndarray:
    """Return which of these rows of the unprepared table are given again by a later file."""
    loaded, found = project.loaded, np.zeros(len(is_open), bool)
    ends = np.cumsum([0, *loaded.file_sizes])
    if not is_open[: ends[-2]].any():
        return found
    preparation, schema = loaded.preparation, project.experiment.train.schema
    frame = PreparedRows(loaded.unprepared.table.frame, preparation).frame(preparation.columns)
    files = [slice(*each) for each in pairwise(ends)]
    for place, own in enumerate(files):
        for later in files[place + 1 :]:
            if (is_open[own] & ~found[own]).any():
                found[own] |= _given_again(frame[own], frame[later], schema, project.problem)
    return found & is_open


def _given_again(
    old: pd.DataFrame, new: pd.DataFrame, schema: Schema, problem: Problem
) -> np.ndarray:
    """Return which old rows have a new one with their id or, if no id tells, with their inputs."""
    found, name = np.zeros(len(old), bool), subject_column(old, new, schema, problem)
    if name and old[name].dropna().is_unique and new[name].dropna().is_unique:
        _, before, after = np.intersect1d(*subject_codes(old[name], new[name]), return_indices=True)
        if _are_alike(old[list(schema.names)], new, before, after):
            found[before] = True
            if time := problem.time:  # The added file may be the older one.
                found[before] = _gaps(old[time], new[time], before, after)[0] <= 0
            return found
    positions = known_rows(old, new, schema, problem).positions
    found[positions[positions >= 0]] = True
    return found


def _are_alike(old: pd.DataFrame, new: pd.DataFrame, before: np.ndarray, after: np.ndarray) -> bool:
    """Return whether the paired rows agree in some column, halfway from chance to always.

    They do not if each file hands out its ids afresh.
    """
    for name in old if len(before) else ():
        gaps, by_chance = _gaps(old[name], new[name], before, after)
        if np.mean(gaps == 0) > (1 + by_chance) / 2:
            return True
    return False


def _gaps(
    old: pd.Series, new: pd.Series, before: np.ndarray, after: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return how far each pair's old value ranks above its new one, and the chance of a tie."""
    codes, values = pd.factorize(pd.concat([old, new]), sort=True)
    own, later = np.split(codes + 1, [len(old)])
    shares = [np.bincount(each, minlength=len(values) + 1) / len(each) for each in (own, later)]
    return own[before] - later[after], float(shares[0] @ shares[1])
