"""Name a leaf of a project's current tree."""

from contextlib import suppress
from dataclasses import replace

from dtree_core.data.prepare.preparation import Preparation
from dtree_core.errors import DataError
from dtree_core.models.leaf_names import LeafName, leaves_of, with_leaf_name
from dtree_core.models.tree import Tree
from dtree_core.project.history import MOST_LEAF_NAMES, Analysis
from dtree_core.project.project import Project
from dtree_core.project.renaming import Renaming


def name_leaf(project: Project, number: int, name: str) -> Project:
    """Return the project with a name for this leaf, or with none if the name is empty.

    Nothing is trained. It is no step for Undo: every step on the same target gets the name.
    """
    fit = None if project.opened else project.fit
    tree = fit.model if fit else project.opened
    if not isinstance(tree, Tree):
        raise DataError("Only the leaves of a single tree can be named.")
    named = with_leaf_name(tree, number, name)
    if named is tree:
        return project
    if not fit:
        steps = (replace(s, opened=named) if s.opened is tree else s for s in project.history)
        return project.replaced(history=tuple(steps))
    leaf, own = tree.find(number), project.analysis
    assert leaf is not None
    new = [LeafName.of(tree, leaf, given)] if (given := named.name_of(leaf)) else []
    old = [each for each in own.leaf_names if number in leaves_of(each, tree, fit.experiment.train)]
    if len(own.leaf_names) - len(old) + len(new) > MOST_LEAF_NAMES:
        raise DataError(f"A project keeps {MOST_LEAF_NAMES} names of leaves, and no more.")

    def changed(analysis: Analysis) -> Analysis:
        if analysis.subject != own.subject:
            return analysis
        renaming = _renaming_to(analysis, project)
        gone = set(map(renaming.leaf_name, (*old, *new)))
        kept = (each for each in analysis.leaf_names if each not in gone)
        names = (*kept, *map(renaming.leaf_name, new))
        return replace(analysis, leaf_names=names[-MOST_LEAF_NAMES:])

    analyses = {id(step.analysis): step.analysis for step in project.history}
    analyses = {key: changed(analysis) for key, analysis in analyses.items()}
    steps = (replace(step, analysis=analyses[id(step.analysis)]) for step in project.history)
    return project.replaced(history=tuple(steps))


def _renaming_to(analysis: Analysis, project: Project) -> Renaming:
    """Return what the current columns and categories are called in another step."""
    steps = analysis.options.get("steps", ())
    if steps != project.options.get("steps", ()):
        own = project.loaded.preparation
        with suppress(DataError):  # That step may have read a column as another kind.
            return Renaming.of(own, Preparation(own.raw.values(), steps))
    return Renaming()
