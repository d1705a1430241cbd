"""Change the record of an earlier version so that it gives the answers that it gave then."""

import numpy as np

from dtree_core.models.saved import records

#: No number that a person typed has so many characters, and nearly every widened float32 does.
_LONG_NUMBER = 15


def upgrade_float32_cuts(record: records.ModelRecord) -> None:
    """Move, in place, each cut that lies on a float32 value, so that the value still goes left.

    Versions 1 and 2 took the float32 0.7 for 0.699999988079071, and C4.5 cuts at a value itself.
    """
    match record:
        case records.TreeRecord():
            for split in filter(None, (node.split for node in record.nodes)):
                split.cuts = tuple(map(_moved, split.cuts))
        case records.RuleSetRecord():
            for condition in (each for rule in record.rules for each in rule.conditions):
                condition.low = condition.low and _moved(condition.low)
                condition.high = condition.high and _moved(condition.high)
        case records.EnsembleRecord():
            for member in record.members:
                upgrade_float32_cuts(member)


def _moved(cut: float) -> float:
    # Dates, which are large and whole, are never float32.
    if cut.is_integer() or len(repr(cut)) < _LONG_NUMBER or float(np.float32(cut)) != cut:
        return cut
    return max(cut, float(str(np.float32(cut))))
