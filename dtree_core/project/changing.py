"""Give a project another reading or problem, and train its models again for that."""

from dataclasses import replace

from msgspec import structs

from dtree_core.model_selection.experiment import Problem
from dtree_core.project import notes
from dtree_core.project.history import Snapshot
from dtree_core.project.project import Project
from dtree_core.project.reading_options import layout_of
from dtree_core.project.renaming import Renaming, names_within
from dtree_core.project.tables import LoadedTable
from dtree_core.recipes.recipe import Recipe
from dtree_core.text.notes import Note, warnings_among


def change_problem(
    project: Project, loaded: LoadedTable, problem: Problem, recipe: Recipe | None = None
) -> Project:
    """Take another reading of the same file, or another problem, as one step.

    Work that was set aside for that sheet and target comes back. Otherwise the pins are
    trained again, and so is the current model unless `recipe` is to take its place.
    """
    if loaded.source != project.source:
        raise ValueError("Another file starts another project.")
    if (loaded.options, problem) == project.analysis.experiment_key:
        return project.train(recipe) if recipe else project.open_model(None)
    new = Project.start(loaded, problem)
    if earlier := work_set_aside_for(project, new):
        left = project.replaced(history=(earlier,), position=0)
        new = with_work_of(new, left if earlier.is_checked else left.checked(), recipe)
        said = [notes.work_brought_back(target=problem.target), *warnings_among(new.notes)]
    elif _renaming_from(new, project).column(project.problem.target) not in loaded.columns:
        said = [notes.work_set_aside(target=project.problem.target)]
    else:
        new = with_work_of(new, project, recipe)
        said = list(new.notes)
    return project.with_step(new.snapshot, new.cache, said)


def work_set_aside_for(project: Project, new: Project) -> Snapshot | None:
    """Return the work that was left on the subject of `new`, or on the very same rows."""
    subject = new.analysis.subject
    if subject == project.analysis.subject:
        return None
    for each in project.set_aside:
        own = each.analysis
        is_reread = own.problem == new.problem and layout_of(project.options) != subject[0]
        if own.subject == subject or (
            is_reread and each.result and each.result.experiment_digest == new.experiment_digest
        ):
            return each
    return None


def with_work_of(project: Project, other: Project, recipe: Recipe | None = None) -> Project:
    """Give a project that has just started the score, goal, names, model and pins of another.

    The models are trained on this one's rows, and its notes say what they could not keep.
    """
    renaming = _renaming_from(project, other)
    old, problem, analysis = renaming.problem(other.problem), project.problem, project.analysis
    if problem.task is old.task and bool(problem.exposure) == bool(old.exposure):
        analysis = replace(analysis, score=other.analysis.score)
    if (problem.target, problem.task) == (old.target, old.task):
        cutoff = other.goal.cutoff if problem.positive == old.positive else None
        analysis = replace(analysis, goal=structs.replace(other.goal, cutoff=cutoff))
        names = tuple(map(renaming.leaf_name, other.analysis.leaf_names))
        if other.source != project.source:
            names = names_within(names, project.loaded)
        analysis = replace(analysis, leaf_names=names)
    if (other.source, other.analysis.subject[1:]) == (project.source, analysis.subject[1:]):
        analysis = replace(analysis, frozen_pins=other.frozen_pins)
    result, pins = None if recipe else other.result, other.pins
    said: list[Note] = []
    if (result or pins) and not project.has_rows_of(other):
        from dtree_core.project.retraining import retrain_all  # Too slow to load at the start.

        result, pins, said = retrain_all(
            result, pins, other.experiment, project.experiment, renaming
        )
    result = project.result_of(recipe) if recipe else result
    new = project.replaced(history=(Snapshot(replace(analysis, pins=pins), result),))
    return new.with_notes([*said, *new.names_lost_since(other)])


def _renaming_from(project: Project, other: Project) -> Renaming:
    if other.options.get("steps") == project.options.get("steps"):
        return Renaming()  # The other's table need not be read.
    return Renaming.between(other.loaded, project.loaded)
