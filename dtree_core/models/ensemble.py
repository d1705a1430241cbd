"""Several models that vote."""

from dataclasses import dataclass

import numpy as np

from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.work import checkpoint


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Ensemble(Model):
    """Several models that vote.

    Each member gives its answer's probability to that class, and nothing to the others.
    """

    votes = True

    members: tuple[Model, ...]

    @property
    def unit(self) -> tuple[str, str]:  # type: ignore[override]
        return self.members[0].unit

    @property
    def size(self) -> int:
        return sum(member.size for member in self.members)

    def outputs(self, columns: np.ndarray) -> np.ndarray:
        votes = np.zeros((columns.shape[1], len(self.schema.classes)))
        for member in self.members:
            checkpoint()
            votes += votes_of(member, columns)
        return votes / votes.sum(axis=1, keepdims=True)

    def importances(self) -> np.ndarray:
        credit = np.sum([member.importances() for member in self.members], axis=0)
        return credit / (credit.sum() or 1.0)


def votes_of(member: Model, columns: np.ndarray) -> np.ndarray:
    if isinstance(member, Tree) and not member.may_share_out(columns):
        value = member.figures.held["value"]
        if isinstance(value, np.ndarray):
            return member.blended(_votes(member, value), columns)
    return _votes(member, member.outputs(columns))


def _votes(member: Model, outputs: np.ndarray) -> np.ndarray:
    return outputs * (member.decide(outputs)[:, None] == np.arange(outputs.shape[1]))


def trees_of(model: Model) -> list[Tree]:
    """Return the model if it is a tree, or those of its members that are."""
    members = model.members if isinstance(model, Ensemble) else [model]
    return [member for member in members if isinstance(member, Tree)]
