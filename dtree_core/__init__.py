"""Decision trees that train on raw tables. The public API is `__all__`, and nothing else."""

from dtree_core.data.reading import read_table
from dtree_core.errors import DataError
from dtree_core.estimators.cart import CARTClassifier, CARTRegressor
from dtree_core.evaluation.curves import cost_complexity_curve, depth_curve

__all__ = [
    "CARTClassifier",
    "CARTRegressor",
    "DataError",
    "cost_complexity_curve",
    "depth_curve",
    "read_table",
]
