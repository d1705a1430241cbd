"""What the search for an optimal tree showed, in words."""

from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.schema import Kind
from dtree_core.text.notes import Note, Severity, note
from dtree_core.text.phrases import counted, joined

#: A nominal column with up to this many values, the blank being one, is grouped in every way.
MOST_GROUPED = 4


def search_note(model: Model) -> Note | None:
    """Return a note on what the search for an optimal tree proved.

    It is None unless this is the tree that a search returned, and it still answers as it did then.
    """
    if not (isinstance(model, Tree) and model.search) or model.costs is not None or model.cutoff:
        return None
    max_depth, min_leaf, finished = model.search
    if not finished:
        return best_found(max_depth=max_depth)
    ungrouped = [
        column.name
        for column in model.schema.features
        if column.kind is Kind.NOMINAL and len(column.levels) + column.has_blanks > MOST_GROUPED
    ]
    return proven_best(
        max_depth=max_depth,
        min_leaf=min_leaf,
        weighted=model.is_weighted,
        ungrouped=ungrouped,
    )


@note(Severity.INFO)
def proven_best(*, max_depth: int, min_leaf: int, weighted: bool, ungrouped: list[str]) -> str:
    leaves = f", with at least {counted(min_leaf, 'row')} in each leaf," if min_leaf > 1 else ""
    errors = "the least weight of training errors" if weighted else "the fewest training errors"
    claim = f"{errors} that a two-way tree of depth {max_depth} or less{leaves} can make"
    if not ungrouped:
        return f"Proven: {claim}."
    names = joined(ungrouped, "and", most=3)
    return (
        f"Proven only for the groupings of {names} that were tried: {claim} with them. Another "
        "grouping may do better."
    )


@note(Severity.INFO)
def best_found(*, max_depth: int) -> str:
    return (
        f"Best found: the search budget ran out, so another tree of depth {max_depth} or less may "
        "make fewer training errors."
    )
