"""The memory that the models of a comparison take, and may take.

A tree needs about three arrays by row and class at once, and MARS five. MARS with interactions,
C5.0's rules and its boosting are allowed 20, because a comparison with them took 19 on 20,000 rows.
"""

from dataclasses import replace

from dtree_core.io.read.limits import COMPARE, MEGABYTE
from dtree_core.model_selection.experiment import Experiment
from dtree_core.recipes.recipe import Recipe
from dtree_core.training.fit import Fit, has_large_outputs

#: A host that holds a large table has more memory, so the limit is at least so many times its size.
_TIMES_THE_TABLE = 20


def megabytes_for_classes(recipe: Recipe, experiment: Experiment) -> float:
    """Estimate the peak memory of the arrays that have a number for each training row and class."""
    data = experiment.train
    copies = recipe.spec.class_arrays(recipe.all_settings)
    return copies * data.n_rows * data.n_classes * 8 / MEGABYTE


def megabytes_allowed(experiment: Experiment) -> float:
    return max(COMPARE.value, _TIMES_THE_TABLE * experiment.train.columns.nbytes / MEGABYTE)


def fits_in_memory(recipe: Recipe, experiment: Experiment) -> bool:
    return megabytes_for_classes(recipe, experiment) <= megabytes_allowed(experiment)


def without_large_outputs(fit: Fit) -> Fit:
    """Return the fit without its folds' outputs, if those are large. They can be had again."""
    is_heavy = fit.held_outputs is not None and has_large_outputs(fit.experiment.train)
    return replace(fit, held_outputs=None) if is_heavy else fit
