"""Carry a project's choices over to another file, sheet, reading or target."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from dtree_core.data.prepare.expressions import YES
from dtree_core.data.prepare.preparation import StepError
from dtree_core.data.profile import ColumnProfile
from dtree_core.errors import DataError
from dtree_core.model_selection.experiment import Problem
from dtree_core.model_selection.safeguards import active_safeguards, with_undone_declined
from dtree_core.prepare_steps import AddColumn, PrepareStep, first_name
from dtree_core.project import notes, problems
from dtree_core.project.added_files import ADDED, without_added
from dtree_core.project.changing import change_problem, with_work_of, work_set_aside_for
from dtree_core.project.history import Analysis
from dtree_core.project.preparing import check_steps, prepared, with_usable_steps
from dtree_core.project.problems import (
    check_problem,
    check_roles,
    first_problem,
    plain_problem,
    with_features,
    with_safeguards,
)
from dtree_core.project.project import Project
from dtree_core.project.reading_options import LAYOUT_OPTIONS, layout_of
from dtree_core.project.renaming import Renaming
from dtree_core.project.step_order import placed
from dtree_core.project.tables import LoadedTable, Source, load
from dtree_core.schema import Kind
from dtree_core.text.notes import Note


@dataclass(frozen=True, eq=False)
class Draft:
    """A table and a problem that a project is about to take, if a model can learn from them."""

    loaded: LoadedTable
    problem: Problem
    #: What could not be carried over to it.
    notes: tuple[Note, ...] = ()

    def applied_to(self, project: Project) -> Project:
        """Return the project's next step or, for another file, a new project. Raises `DataError`.

        A new project takes the work of this one if it has the columns in use, and none of its rows.
        """
        loaded, problem, said = self.loaded, self.problem, self.notes
        check_problem(loaded, problem)
        if problem.positive is not None and problem.positive not in loaded.target(problem).shares:
            said += (notes.class_not_kept(name=problem.positive),)
            problem = structs.replace(problem, positive=None)
        if loaded.source == project.source:
            new = change_problem(project, loaded, problem)
        else:
            new = Project.start(loaded, problem)
            if not _missing(project.problem, loaded):
                new = with_work_of(new, project)
                said = (notes.settings_carried_over(earlier=project.source.name), *said)
                if names := tuple(pin.name for pin in project.frozen_pins):
                    said += (notes.frozen_pins_left_behind(names=names),)
        return new if new is project else new.with_notes([*said, *new.notes])


def draft_of_other_file(project: Project, source: Source, options: Mapping[str, Any]) -> Draft:
    """Return a draft of another file or sheet, set up like the project if it has its columns."""
    plain, failure, options = None, None, without_added(options)
    try:
        plain = load(source, options)
    except DataError as error:
        failure = error
    steps, lacks = options.get("steps", project.loaded.steps), []
    for raw in _readings_like(project, source, options, plain and plain.unprepared):
        loaded, lost = with_usable_steps(raw, steps, project.loaded)
        lacks.append(_missing(project.problem, loaded))
        if not lacks[-1]:
            draft = _with_choices(project, _without_other_names(loaded), options)
            return replace(draft, notes=(*lost, *draft.notes))
    if plain is None:
        raise failure or AssertionError
    missing = lacks[-1]
    is_alike = 2 * len(missing) <= len(project.problem.features) + 1 and project.has_work
    said = (notes.columns_missing(names=missing),) if is_alike and source != project.source else ()
    if source == project.source and project.problem.target in loaded.columns:
        draft = _carried(project.loaded, project.problem, loaded)
        return replace(draft, notes=(*lost, *draft.notes))
    return Draft(plain, first_problem(plain), (*said, *lost) if said else ())


def draft_of_new_reading(project: Project, options: Mapping[str, Any]) -> Draft:
    """Return a draft of the project's file read with other options, and any work left on it."""
    sheet = options.get("sheet")
    if sheet != project.options.get("sheet"):
        for chosen in (sheet, None):  # The first sheet to be read was guessed, and not chosen.
            analyses = (each.analysis for each in (project.snapshot, *project.set_aside))
            if earlier := next((a for a in analyses if a.options.get("sheet") == chosen), None):
                loaded = load(project.source, earlier.options)
                if loaded.sheet == sheet:
                    return Draft(loaded, earlier.problem)
        return draft_of_other_file(project, project.source, options)
    try:
        loaded = load(project.source, {**options, ADDED: project.added}, like=project.loaded)
    except StepError as error:
        step = options["steps"][error.position].title
        raise StepError(str(notes.step_in_the_way(step=step, reason=str(error)))) from None
    if layout_of(loaded.options) != layout_of(project.options):
        for each in project.set_aside:
            problem = each.analysis.problem
            if each.analysis.subject[0] == layout_of(project.options):
                continue  # It was left for another target, and not for another reading.
            with suppress(DataError):
                if work_set_aside_for(project, Project.start(loaded, problem)) is each:
                    return Draft(loaded, problem)
    return _carried(project.loaded, project.problem, loaded)


def with_target(project: Project, draft: Draft, target: str) -> Draft:
    """Return a draft with another target, and the columns and roles that it last had, if any."""
    loaded = draft.loaded
    if loaded.source == project.source:
        for each in (project.snapshot, *project.set_aside):
            earlier = each.analysis
            subject = layout_of(loaded.options), first_name(loaded.steps, target)
            if earlier.subject[:2] == subject and (problem := _resumed(project, earlier, loaded)):
                return replace(draft, problem=problem)
        if loaded is project.loaded:  # A choice that was refused in between leaves no trace.
            draft = replace(draft, problem=project.problem)
    roles = (role for role, name in draft.problem.roles.items() if name == target)
    said = (notes.role_not_kept(role=r, name=target, reason="It is now the target.") for r in roles)
    return Draft(loaded, problems.with_target(loaded, draft.problem, target), (*draft.notes, *said))


def with_steps(project: Project, draft: Draft, steps: Sequence[PrepareStep]) -> Draft:
    """Return the draft under other steps. Raises `DataError` if one cannot be followed.

    If its target is gone with them, the latest target that is still there takes its place.
    """
    said = tuple(check_steps(draft.loaded, steps))
    loaded = prepared(draft.loaded, steps)
    target = Renaming.between(draft.loaded, loaded).column(draft.problem.target)
    if target not in loaded.columns and loaded.source == project.source:
        for each in (project.snapshot, *project.set_aside):
            is_same_table = each.analysis.subject[0] == layout_of(loaded.options)
            if is_same_table and (problem := _resumed(project, each.analysis, loaded)):
                return Draft(loaded, problem, said)
    carried = _carried(draft.loaded, draft.problem, loaded)
    return replace(carried, notes=(*said, *carried.notes))


def with_step(
    project: Project, draft: Draft, step: PrepareStep, instead_of: int | None = None
) -> Draft:
    """Return the draft with a new or an edited step, at the place where that takes effect."""
    steps, said = placed(draft.loaded, step, instead_of)
    new = with_steps(project, draft, steps)
    return replace(new, notes=(*said, *new.notes))


def with_new_target(project: Project, draft: Draft, step: AddColumn) -> Draft:
    """Return the draft with one more column, as its target. A condition's yes is of interest."""
    draft = with_step(project, draft, step)
    loaded = draft.loaded
    problem = problems.with_target(loaded, draft.problem, step.name)
    is_condition = loaded.preparation.columns[step.name].operator == "yes_no"
    problem = structs.replace(problem, positive=YES if is_condition else None)
    return replace(draft, problem=problem)


def _resumed(project: Project, earlier: Analysis, loaded: LoadedTable) -> Problem | None:
    """Return an earlier problem as it stands on this table, or None if its columns are gone."""
    if earlier.options.get("steps", ()) == loaded.steps:
        return None if _missing(earlier.problem, loaded) else earlier.problem
    before = load(project.source, earlier.options, like=loaded)
    if Renaming.between(before, loaded).column(earlier.problem.target) not in loaded.columns:
        return None
    return _carried(before, earlier.problem, loaded).problem


def _missing(problem: Problem, loaded: LoadedTable) -> tuple[str, ...]:
    return tuple(name for name in (problem.target, *problem.features) if name not in loaded.columns)


def _readings_like(
    project: Project, source: Source, chosen: Mapping[str, Any], plain: LoadedTable | None
) -> Iterator[LoadedTable]:
    """Yield the file as read with all of the project's options, and then with fewer."""
    apart = ("sheet", "encoding", "steps", ADDED)
    every = {k: v for k, v in project.options.items() if k not in apart}
    every |= source.options_like(project.options)
    chosen = {name: value for name, value in chosen.items() if name != "steps"}
    of_values = {name: value for name, value in every.items() if name not in LAYOUT_OPTIONS}
    needed = (project.problem.target, *project.problem.features)
    inputs = project.loaded.preparation.inputs_of(needed) if project.loaded.steps else needed
    has_columns = plain and set(inputs) <= plain.columns.keys()
    for own in (every if every != of_values else {}, of_values if has_columns else {}):
        if own:
            with suppress(DataError):
                yield load(source, {**own, **chosen})
    if plain:
        yield plain


def _without_other_names(loaded: LoadedTable) -> LoadedTable:
    """Drop the columns and categories that the options name and this table lacks."""
    options, frame = dict(loaded.options), loaded.unprepared.table.frame
    kinds = {k: v for k, v in options.pop("kinds", {}).items() if k in frame}
    orders = {}
    for name, order in loaded.used_options.get("orders", {}).items():
        present = set(frame[name].dropna().unique())
        orders[name] = [level for level in order if level in present]
    options.pop("orders", None)
    years = {k: v for k, v in options.pop("first_years", {}).items() if k in frame}
    by_column = {"kinds": kinds, "orders": orders, "first_years": years}
    options |= {name: value for name, value in by_column.items() if value}
    return loaded if options == loaded.options else load(loaded.source, options)


def _with_choices(project: Project, loaded: LoadedTable, chosen: Mapping[str, Any]) -> Draft:
    """Return the project's problem on another table, which learns from no new column unasked."""
    draft = _carried(project.loaded, project.problem, loaded)
    new = tuple(name for name in draft.problem.features if name not in project.loaded.columns)
    said = [*draft.notes, *([notes.new_columns_left_out(names=new)] if new else [])]
    lost = project.options.keys() - loaded.options.keys() - chosen.keys()
    lost -= {"kinds", "orders", "first_years", "steps", ADDED}
    said += (notes.option_not_kept(option=name) for name in sorted(lost))
    for name in project.options.get("orders", {}).keys() - loaded.options.get("orders", {}).keys():
        if name in loaded.unprepared.columns:
            said.append(notes.order_not_kept(name=name))
    problem = with_features(loaded, draft.problem, set(draft.problem.features) - set(new))
    problem = with_safeguards(loaded, problem) if new else problem
    return Draft(loaded, problem, tuple(said))


def _carried(earlier: LoadedTable, problem: Problem, loaded: LoadedTable) -> Draft:
    """Return a draft of the same problem on another table, as far as its columns allow."""
    renaming = Renaming.between(earlier, loaded)
    problem = renaming.problem(with_undone_declined(problem))
    before = {renaming.column(name): column for name, column in earlier.columns.items()}
    if problem.target not in loaded.columns:
        division = {"test_share": problem.test_share, "seed": problem.seed}
        return Draft(loaded, structs.replace(first_problem(loaded), **division))
    guess, said = plain_problem(loaded, problem.target), []
    is_same_kind = _is_alike(before[problem.target], loaded.columns[problem.target])
    task = problem.task if is_same_kind else guess.task
    names = set(guess.features) - before.keys()
    for name in filter(loaded.columns.__contains__, before):
        is_used, is_alike = name in problem.features, _is_alike(before[name], loaded.columns[name])
        # A column that was of no use may be of use once it is read as another kind.
        is_open = not is_alike and (is_used or before[name].left_out)
        if name in guess.features if is_open else is_used:
            names.add(name)
        elif is_used:
            said.append(notes.column_left_out(name=name))
    carried = structs.replace(problem, task=task, **dict.fromkeys(problem.roles))
    for role, name in problem.roles.items():
        with_role = structs.replace(carried, **{role: name})
        try:
            check_roles(loaded, with_role)
            carried = with_role
        except DataError as error:
            said.append(notes.role_not_kept(role=role, name=name, reason=str(error)))
    carried = with_features(loaded, carried, names)
    # A safeguard that this table cannot keep was not undone by the user.
    kept = (s for s in active_safeguards(carried) if s.column is None or s.column in loaded.columns)
    divides = carried.divides_counts and carried.weight is not None
    carried = structs.replace(carried, safeguards=tuple(kept), divides_counts=divides)
    return Draft(loaded, with_safeguards(loaded, carried), tuple(said))


def _is_alike(before: ColumnProfile, now: ColumnProfile) -> bool:
    """Return whether a column is of the same kind in both. An order makes no difference."""
    kinds = {before.kind, now.kind}
    return len(kinds) == 1 or kinds == {Kind.NOMINAL, Kind.ORDINAL}
