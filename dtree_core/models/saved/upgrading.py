"""Change the record of an earlier version so that it gives the answers that it gave then."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from dtree_core.models.saved import records
from dtree_core.schema import Kind, typical_size_of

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


def upgrade_typical_sizes(file: records.ModelFile) -> None:
    """Take each column's typical size, in place, from the model's own numbers.

    Versions 1 and 2 stored none, and took a workbook's 6% for the 0.06 that it holds.
    """
    numbers = defaultdict[int | None, list[float]](list)
    for feature, number in _numbers_in(file.model):
        numbers[feature].append(number)
    for feature, column in enumerate(file.schema.columns):
        if column.kind is Kind.NUMERIC:
            column.reading.typical_size = typical_size_of(np.array(numbers[feature]))
    if not file.schema.classes:
        file.schema.target_size = typical_size_of(np.array(numbers[None]))


def _numbers_in(record: records.ModelRecord) -> Iterator[tuple[int | None, float]]:
    """Yield each cut or typical value with its column, where None is the target."""
    match record:
        case records.TreeRecord():
            yield from ((None, value) for value in record.nodes[0].value)
            for split in filter(None, (node.split for node in record.nodes)):
                yield from ((split.feature, cut) for cut in split.cuts)
        case records.RuleSetRecord():
            for each in (condition for rule in record.rules for condition in rule.conditions):
                yield from ((each.feature, cut) for cut in (each.low, each.high) if cut)
        case records.EnsembleRecord():
            for member in record.members:
                yield from _numbers_in(member)
        case records.MarsRecord():
            yield from enumerate(record.fills)
            yield from ((None, value) for first in record.coefficients[:1] for value in first)


def _moved(cut: float) -> float:
    # Dates, which are large and whole, are never float32.
    if cut.is_integer() or len(repr(cut)) < _LONG_NUMBER or float(np.float32(cut)) != cut:
        return cut
    return max(cut, float(str(np.float32(cut))))
