"""Hold what each view of a predicted file is given."""

from typing import NamedTuple

from dtree_core.models.model import Model
from dtree_core.project.tables import Source
from dtree_core.scoring.batch import ScoredFile
from dtree_core.scoring.check.result import Check
from dtree_core.training.fit import Fit


class PredictedFile(NamedTuple):
    model: Model
    #: None for a saved model.
    fit: Fit | None
    source: Source
    result: ScoredFile
    check: Check
