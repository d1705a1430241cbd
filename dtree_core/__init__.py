"""Decision trees that train on raw tables. The public API is `__all__`, and nothing else."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dtree_core.models.display import register_view

if TYPE_CHECKING:
    from dtree_core.codegen.python import to_python
    from dtree_core.codegen.rules import to_rules
    from dtree_core.codegen.sql import to_sql
    from dtree_core.decisions.segments import segments
    from dtree_core.errors import DataError
    from dtree_core.estimators.cart import CARTClassifier, CARTRegressor
    from dtree_core.estimators.chaid import CHAIDClassifier, CHAIDRegressor
    from dtree_core.estimators.conditional import (
        ConditionalTreeClassifier,
        ConditionalTreeRegressor,
    )
    from dtree_core.estimators.distilled import DistilledTreeClassifier, DistilledTreeRegressor
    from dtree_core.estimators.mars import MARSClassifier, MARSRegressor
    from dtree_core.estimators.optimal import OptimalTreeClassifier
    from dtree_core.estimators.quinlan import C45Classifier, C50Classifier, ID3Classifier
    from dtree_core.inspection.explain import explain
    from dtree_core.io.read import read_table
    from dtree_core.models.decision import with_decision
    from dtree_core.models.saved import save_model
    from dtree_core.models.sklearn_trees import from_sklearn
    from dtree_core.project.model_files import load_model
    from dtree_core.recipes.default import default_estimator
    from dtree_core.render.dot import to_dot
    from dtree_core.render.svg import to_svg
    from dtree_core.training.curves import cost_complexity_curve, depth_curve
    from dtree_core.trust.stability import stability

__version__ = "0.3.0"

__all__ = [
    "C45Classifier",
    "C50Classifier",
    "CARTClassifier",
    "CARTRegressor",
    "CHAIDClassifier",
    "CHAIDRegressor",
    "ConditionalTreeClassifier",
    "ConditionalTreeRegressor",
    "DataError",
    "DistilledTreeClassifier",
    "DistilledTreeRegressor",
    "ID3Classifier",
    "MARSClassifier",
    "MARSRegressor",
    "OptimalTreeClassifier",
    "__version__",
    "cost_complexity_curve",
    "default_estimator",
    "depth_curve",
    "explain",
    "from_sklearn",
    "load_model",
    "read_table",
    "save_model",
    "segments",
    "stability",
    "to_dot",
    "to_python",
    "to_rules",
    "to_sql",
    "to_svg",
    "with_decision",
]

#: Each name loads on first use, so that reading a table does not wait for scikit-learn.
_NAMES_IN = {
    "io.read": ("read_table",),
    "errors": ("DataError",),
    "estimators.cart": ("CARTClassifier", "CARTRegressor"),
    "estimators.chaid": ("CHAIDClassifier", "CHAIDRegressor"),
    "estimators.optimal": ("OptimalTreeClassifier",),
    "estimators.conditional": ("ConditionalTreeClassifier", "ConditionalTreeRegressor"),
    "estimators.distilled": ("DistilledTreeClassifier", "DistilledTreeRegressor"),
    "estimators.mars": ("MARSClassifier", "MARSRegressor"),
    "estimators.quinlan": ("C45Classifier", "C50Classifier", "ID3Classifier"),
    "training.curves": ("cost_complexity_curve", "depth_curve"),
    "trust.stability": ("stability",),
    "decisions.segments": ("segments",),
    "inspection.explain": ("explain",),
    "models.sklearn_trees": ("from_sklearn",),
    "render.dot": ("to_dot",),
    "codegen.python": ("to_python",),
    "codegen.rules": ("to_rules",),
    "models.saved": ("save_model",),
    "project.model_files": ("load_model",),
    "codegen.sql": ("to_sql",),
    "render.svg": ("to_svg",),
    "recipes.default": ("default_estimator",),
    "models.decision": ("with_decision",),
}


def _notebook_html(model: Any) -> str:
    """Return a model's view for a notebook. The view loads on first use, as the names do."""
    from dtree_core.render.view.notebook import notebook_html

    return notebook_html(model)


register_view(_notebook_html)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker would take it to mean that every name exists.

    def __getattr__(name: str) -> Any:
        for module, names in _NAMES_IN.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
