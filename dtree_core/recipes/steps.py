"""What can be done to a model after it is grown.

Steps name columns and categories, never their positions, so that they can be taken again when
the table or its columns change.
"""

from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from msgspec import Struct, structs
from msgspec.structs import force_setattr

from dtree_core.errors import DataError
from dtree_core.model_selection.scores import Cost, Score
from dtree_core.models.decision import checked_cutoff, cost_matrix, cutoff_text
from dtree_core.models.model import Cutoff, Model
from dtree_core.models.split import Split
from dtree_core.models.tree import Tree
from dtree_core.recipes.pruning_methods import METHODS
from dtree_core.schema import Kind, Schema

M = TypeVar("M", bound=Model)


class _Step(Struct, frozen=True, tag_field="step", omit_defaults=True, forbid_unknown_fields=True):
    @property
    def title(self) -> str:
        raise NotImplementedError


class Decision(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How probabilities become answers: by the cut-off if there is one, or else by the costs."""

    #: `costs[predicted][actual]`. What an answer earns is a negative cost.
    costs: list[list[float]] | None = None
    #: The name of the class that the cut-off is for.
    positive: str | None = None
    cutoff: float | None = None

    def __post_init__(self) -> None:
        if (self.cutoff is None) != (self.positive is None) or not (self.costs or self.positive):
            raise DataError("A decision needs costs, or a class and its cut-off.")
        if self.costs is not None:
            force_setattr(self, "costs", cost_matrix(self.costs, len(self.costs)).tolist())
        if self.cutoff is not None:
            force_setattr(self, "cutoff", checked_cutoff(self.cutoff))

    @property
    def title(self) -> str:
        if self.cutoff is None:
            return "least expected cost"
        return f"“{self.positive}” from {cutoff_text(self.cutoff)}"

    @property
    def kind(self) -> str:
        """Return what users call it."""
        return "decision" if self.cutoff is None else "cut-off"

    @property
    def may_be_tuned(self) -> bool:
        """Return whether the folds may have chosen its cut-off to get the best of a score."""
        return self.cutoff is not None and self.costs is not None

    def applied_to(self, model: M) -> M:
        costs = None if self.costs is None else cost_matrix(self.costs, len(model.schema.classes))
        if self.cutoff is None:
            return replace(model, costs=costs, cutoff=None)
        cutoff = Cutoff(model.schema.code_of(self.positive), self.cutoff)
        return replace(model, costs=None, cutoff=cutoff)


def common_rule(score: Score) -> Decision | None:
    """Return the decision rule that compared models share if a cost scores them, or else None.

    It has no cut-off, since one suits only the model that it was for.
    """
    return Decision(score.matrix.tolist()) if isinstance(score, Cost) else None


class Prune(_Step, frozen=True, tag="prune"):
    #: A key of `METHODS`, and the value of its control.
    method: str
    value: float
    #: The key of the score by which held-out rows judge a branch.
    score: str | None = None
    #: The rule, with its costs, whose answers they judged. A later rule must not change the tree.
    decision: Decision | None = None

    @property
    def costs(self) -> list[list[float]] | None:
        return self.decision.costs if self.decision else None

    def __post_init__(self) -> None:
        force_setattr(self, "value", float(self.value))  # So that equal steps are written alike.

    @property
    def title(self) -> str:
        return METHODS[self.method].title(self.value)


class Merge(_Step, frozen=True, tag="merge"):
    #: The rule that gave the leaves their answers then. A later rule must not undo the merge.
    decision: Decision | None = None

    @property
    def title(self) -> str:
        return "leaves merged"


class Turn(Struct, frozen=True, array_like=True):
    """One question on the way from the root to a node."""

    column: str
    branch: int
    #: At a split by categories, one that takes this branch. Their branches have no fixed order.
    level: str | None = None


class Edit(_Step, frozen=True):
    """A change by hand to the node at the end of a path."""

    path: tuple[Turn, ...]

    def node_in(self, tree: Tree) -> int:
        node = 0
        for turn in self.path:
            branch = None if tree.is_leaf[node] else _branch_taken(tree, node, turn)
            if branch is None:
                raise DataError("The tree no longer has the node that was edited.")
            node = tree.children(node)[branch]
        return node


class PruneAt(Edit, frozen=True, tag="prune_at"):
    @property
    def title(self) -> str:
        return "cut by hand"


class GrowAt(Edit, frozen=True, tag="grow_at"):
    @property
    def title(self) -> str:
        return "regrown by hand"


class SplitAt(Edit, frozen=True, tag="split_at"):
    """An edit that gives a node a split.

    The fields are a `Split`'s, with names. Cuts between ordered categories list them all.
    """

    column: str
    kind: Kind
    branch_of: tuple[int, ...]
    blank_shares: tuple[float, ...]
    cuts: tuple[float, ...] | None = None
    levels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        n_keys = len(self.levels) if self.cuts is None else len(self.cuts) + 1
        branches = set(range(len(self.blank_shares)))
        if not (
            len(branches) > 1
            and 0 < len(self.branch_of) == n_keys
            and set(self.branch_of) <= branches
            and all(share in (0, 1) for share in self.blank_shares)
            and sum(self.blank_shares) == 1
            and all(low < high for low, high in pairwise((-1e308, *(self.cuts or ()), 1e308)))
            and len(set(self.levels)) == len(self.levels)
            and (self.kind is not Kind.NOMINAL or not self.cuts)
        ):
            raise DataError("The parts of a split made by hand do not fit together.")

    @classmethod
    def of(cls, tree: Tree, node: int, split: Split) -> "SplitAt":
        column = tree.schema.features[split.feature]
        codes = range(len(column.levels)) if split.levels is None else split.levels
        return cls(
            path_to(tree, node),
            column.name,
            column.kind,
            tuple(map(int, split.branch_of)),
            tuple(map(float, split.blank_shares)),
            tuple(map(float, split.cuts)) if split.levels is None else None,
            tuple(column.levels[code] for code in codes),
        )

    @property
    def title(self) -> str:
        return f"split by hand on {self.column}"

    def within(self, schema: Schema) -> "SplitAt":
        """Return the same split without the categories that this schema lacks."""
        split = self.split_in(schema)
        if split.levels is None:
            return self
        levels = tuple(schema.features[split.feature].levels[code] for code in split.levels)
        return structs.replace(self, levels=levels, branch_of=tuple(split.branch_of))

    def split_in(self, schema: Schema) -> Split:
        if self.column not in schema.names:
            raise DataError(f"The column {self.column!r} is no longer used.")
        feature = schema.names.index(self.column)
        column = schema.features[feature]
        shares = self.blank_shares
        if self.cuts is not None and (column.kind, column.levels) == (self.kind, self.levels):
            return Split(
                feature=feature, cuts=self.cuts, branch_of=self.branch_of, blank_shares=shares
            )
        branch = dict(zip(self.levels, self.branch_of, strict=True)) if self.cuts is None else {}
        codes = tuple(code for code, level in enumerate(column.levels) if level in branch)
        if not codes:
            raise DataError(f"The column {self.column!r} now holds other values.")
        branch_of = tuple(branch[column.levels[code]] for code in codes)
        return Split(feature=feature, levels=codes, branch_of=branch_of, blank_shares=shares)


Step = Prune | Merge | PruneAt | GrowAt | SplitAt


def path_to(tree: Tree, node: int) -> tuple[Turn, ...]:
    turns = []
    for parent, child in pairwise(tree.path(node)):
        split, branch = tree.split(parent), child - tree.children(parent).start
        column = tree.schema.features[split.feature]
        taking = (
            column.levels[code]
            for code, taken in zip(split.levels or (), split.branch_of, strict=False)
            if taken == branch
        )
        turns.append(Turn(column.name, branch, next(taking, None)))
    return tuple(turns)


def _branch_taken(tree: Tree, node: int, turn: Turn) -> int | None:
    split = tree.split(node)
    column = tree.schema.features[split.feature]
    if column.name != turn.column:
        return None
    if turn.level is None:
        return turn.branch if 0 <= turn.branch < split.n_branches else None
    names = (column.levels[code] for code in split.levels or ())
    return dict(zip(names, split.branch_of, strict=False)).get(turn.level)
