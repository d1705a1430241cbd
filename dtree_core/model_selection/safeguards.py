"""Give a problem the roles without which its scores would mislead, and let the user undo each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from msgspec.structs import replace

from dtree_core.data.counts import counts_rows, is_named_as_count
from dtree_core.data.kinds import kind_of
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.errors import DataError
from dtree_core.model_selection import notes
from dtree_core.model_selection.event_times import (
    ROWS_EXAMINED,
    EventTime,
    event_times,
    would_split_on,
)
from dtree_core.model_selection.experiment import (
    FEWEST_ROWS_TO_SPLIT,
    Problem,
    Safeguard,
    counted_rows,
    role_values,
)
from dtree_core.model_selection.repeats import is_named_as_subject, n_duplicates, repeated_id
from dtree_core.model_selection.roles import FEWEST_TIMES, bundle_size, group_codes
from dtree_core.model_selection.subjects import repeated_subjects
from dtree_core.schema import Kind, Task
from dtree_core.text.notes import Note


def safeguarded(
    frame: pd.DataFrame, problem: Problem, preparation: Preparation | None = None
) -> Problem:
    """Return the problem with each safeguard that the table needs and the user has not undone."""
    problem = with_undone_declined(problem)
    for each in problem.safeguards:
        if each.left_out and problem.group is None:  # Without the group, it can be the time.
            problem = remove_safeguard(problem, each)
    try:
        rows = counted_rows(frame, problem)[0]
    except DataError:
        return problem  # Its own check will say what is wrong with it.
    if not len(rows):
        return problem
    known = frame if len(rows) == len(frame) else frame.iloc[rows]
    for kind, trials in (
        ("counts", _with_counts),
        ("group", _with_group),
        ("time", _with_time),
        ("duplicates", _with_duplicates),
    ):
        if kind not in problem.declined and all(each.kind != kind for each in problem.safeguards):
            usable = (each for each in trials(known, problem, preparation) if _works(known, each))
            problem = next(usable, problem)
    return problem


def active_safeguards(problem: Problem) -> list[Safeguard]:
    """Return the safeguards that the user has not since changed by hand."""

    def holds(each: Safeguard) -> bool:
        if each.kind == "duplicates":
            return problem.copies_together
        if each.left_out:
            return problem.time is None and not set(each.left_out) & set(problem.features)
        if each.kind == "counts":
            return problem.weight == each.column and problem.divides_counts
        return problem.roles.get(each.kind) == each.column

    return list(filter(holds, problem.safeguards))


def with_undone_declined(problem: Problem) -> Problem:
    """Return the problem with the safeguards that were changed by hand noted as declined."""
    kept = active_safeguards(problem)
    undone = {each.kind for each in problem.safeguards if each not in kept}
    if problem.group:  # A group takes over from this one, and does not overrule it.
        undone.discard("duplicates")
    return replace(
        problem, safeguards=tuple(kept), declined=tuple(sorted({*problem.declined, *undone}))
    )


def remove_safeguard(problem: Problem, safeguard: Safeguard) -> Problem:
    """Return the problem as it was before a safeguard. The columns that it took come last."""
    match safeguard.kind:
        case "counts":
            problem = replace(problem, weight=None, counts=None, divides_counts=False)
        case "duplicates":
            problem = problem.with_copies_together(False)
        case role:
            problem = replace(problem, **{role: None})
    others = tuple(each for each in problem.safeguards if each != safeguard)
    freed = safeguard.left_out or (safeguard.column,) * safeguard.was_feature
    return replace(problem, safeguards=others, features=(*problem.features, *filter(None, freed)))


def confirm_safeguard(problem: Problem, safeguard: Safeguard) -> Problem:
    """Return the problem with a safeguard of which the user has said that it is right."""
    sure = (replace(s, is_sure=True) if s == safeguard else s for s in problem.safeguards)
    return replace(problem, safeguards=tuple(sure))


def safeguard_note(frame: pd.DataFrame, problem: Problem, safeguard: Safeguard) -> Note:
    column = safeguard.column or ""
    match safeguard.kind:
        case "counts":
            counts = counted_rows(frame, problem)[1]
            bundled = bundle_size(counts, len(problem.features)) > 1
            n_rows = round(counts.sum())
            return notes.column_became_counts(column=column, n_rows=n_rows, bundled=bundled)
        case "group":
            is_id = is_named_as_subject(column) or kind_of(frame[column]) is not Kind.NUMERIC
            return (notes.id_became_group if is_id else notes.number_became_group)(column=column)
        case "time":
            return (notes.date_left_out if safeguard.left_out else notes.date_became_time)(
                column=column
            )
    return notes.duplicates_kept_together()


def _works(frame: pd.DataFrame, problem: Problem) -> bool:
    try:
        role_values(frame, counted_rows(frame, problem)[0], problem)
    except DataError:
        return False
    return bool(problem.features)


def _taking(problem: Problem, safeguard: Safeguard, **changes: object) -> Problem:
    taken = safeguard.left_out or (safeguard.column,)
    safeguard = replace(safeguard, was_feature=safeguard.column in problem.features)
    features = tuple(name for name in problem.features if name not in taken)
    return replace(
        problem, features=features, safeguards=(*problem.safeguards, safeguard), **changes
    )


def _with_counts(frame: pd.DataFrame, problem: Problem, _: object) -> Iterator[Problem]:
    for name in filter(is_named_as_count, () if problem.weighted_by else problem.features):
        if counts_rows(frame, name, problem.features, problem.target):
            counts = Safeguard("counts", name)
            yield _taking(problem, counts, weight=name, counts=True, divides_counts=True)


def _with_group(
    frame: pd.DataFrame, problem: Problem, preparation: Preparation | None
) -> Iterator[Problem]:
    related = preparation.related_to(problem.target) if preparation else set()
    taken = {*problem.roles.values(), *related}
    if problem.group is not None:
        return
    if found := repeated_id(frame, problem.target, taken):
        column: str | None = found.column
    else:
        subjects = repeated_subjects(frame, problem.features, problem.target)
        column = subjects.group if subjects else None
    if column is not None:
        grouped = _taking(problem, Safeguard("group", column), group=column)
        yield with_undone_declined(grouped.with_copies_together(False))


def _with_time(
    frame: pd.DataFrame, problem: Problem, preparation: Preparation | None
) -> Iterator[Problem]:
    if problem.time is not None or not _works(frame, problem):
        return
    for time in event_times(frame, problem.features, preparation):
        is_taken = time.column in (problem.target, *problem.roles.values())
        if is_taken or frame[time.column].nunique() < FEWEST_TIMES:
            continue
        safeguard = Safeguard("time", time.column, is_sure=time.is_sure)
        group = problem.group
        can_test = group is None or _groups_follow_each_other(frame, group, time.column)
        # Where groups begin together and each has one outcome, a time is how long one was followed.
        if (can_test or not _has_one_outcome_a_group(frame, problem)) and target_changes(
            frame, problem, time
        ):
            if can_test:
                yield _taking(problem, safeguard, time=time.column)
            yield _taking(problem, replace(safeguard, left_out=time.features))


def _has_one_outcome_a_group(frame: pd.DataFrame, problem: Problem) -> bool:
    by_group = frame[problem.target].groupby(frame[problem.group], observed=True)
    return bool(by_group.nunique().max() == 1)


def _groups_follow_each_other(frame: pd.DataFrame, group: str, time: str) -> bool:
    """Return whether the last quarter of the groups begin after a quarter of the rows."""
    ranks = frame[time].rank(pct=True, method="min")
    return bool(ranks.groupby(group_codes(frame[group])).transform("min").quantile(0.75) > 0.25)


def target_changes(frame: pd.DataFrame, problem: Problem, time: EventTime) -> bool:
    """Return whether the target changes with a time. Every row must have a target."""
    random, rows = np.random.default_rng(0), np.arange(len(frame))
    if problem.divides_counts and problem.weight:
        counts = frame[problem.weight].to_numpy(float)
        rows = random.choice(rows, int(min(counts.sum(), ROWS_EXAMINED)), p=counts / counts.sum())
    rows = random.permutation(rows)
    if problem.group and _has_one_outcome_a_group(frame, problem):  # Its other rows add nothing.
        rows = rows[np.unique(group_codes(frame[problem.group])[rows], return_index=True)[1]]
    if len(rows) < FEWEST_ROWS_TO_SPLIT:
        return False
    sample = pd.DataFrame(frame, copy=False).iloc[rows[:ROWS_EXAMINED]]
    others = sample[[name for name in problem.features if name not in time.features]]
    classes = problem.task is Task.CLASSIFICATION
    if not classes and sample[problem.target].dtype.kind not in "iuf":
        return False
    return would_split_on(sample[time.column], others, sample[problem.target], classes=classes)


def _with_duplicates(frame: pd.DataFrame, problem: Problem, _: object) -> Iterator[Problem]:
    is_open = not (problem.group or problem.copies_together or problem.divides_counts)
    if is_open and n_duplicates(frame, problem.features, problem.target):
        yield _taking(problem, Safeguard("duplicates")).with_copies_together(True)
