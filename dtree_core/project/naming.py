"""Name a leaf of a project's current tree."""

from dataclasses import replace

from dtree_core.errors import DataError
from dtree_core.models.leaf_names import LeafName, leaves_of, with_leaf_name
from dtree_core.models.tree import Tree
from dtree_core.project.history import MOST_LEAF_NAMES
from dtree_core.project.project import Project


def name_leaf(project: Project, number: int, name: str) -> Project:
    """Return the project with a name for this leaf, or with none if the name is empty.

    That is one step for Undo. Nothing is trained.
    """
    fit = None if project.opened else project.fit
    tree = fit.model if fit else project.opened
    if not isinstance(tree, Tree):
        raise DataError("Only the leaves of a single tree can be named.")
    named = with_leaf_name(tree, number, name)
    if named is tree:
        return project
    if not fit:
        return project.open_model(named, project.snapshot.opened_name)
    leaf, own = tree.find(number), project.analysis
    assert leaf is not None
    new = [LeafName.of(tree, leaf, given)] if (given := named.name_of(leaf)) else []
    kept = [
        each
        for each in own.leaf_names
        if each not in new and number not in leaves_of(each, tree, fit.experiment.train)
    ]
    if len(kept) + len(new) > MOST_LEAF_NAMES:
        raise DataError(f"A project keeps {MOST_LEAF_NAMES} names of leaves, and no more.")
    analysis = replace(own, leaf_names=(*kept, *new))
    return project.with_step(replace(project.snapshot, analysis=analysis), project.cache)
