"""The columns on which a model's answers depend."""

from dtree_core.models.ensemble import Ensemble
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree


def used_names(model: Model) -> list[str]:
    """Return the names of the columns that a model uses, in the schema's order."""
    return [model.schema.features[feature].name for feature in sorted(_used(model))]


def _used(model: Model) -> set[int]:
    match model:
        case Tree():
            return set(model.routes.feature[~model.is_leaf].tolist())
        case RuleSet():
            return {condition.feature for rule in model.rules for condition in rule.conditions}
        case Ensemble():
            return set().union(*map(_used, model.members))
        case Mars():
            return set(model.used)
    return set(range(len(model.schema.features)))
