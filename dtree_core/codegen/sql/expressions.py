"""Write a model's conditions, terms and sums as SQL expressions."""

import math
from collections.abc import Iterable

from dtree_core.codegen.sql.inputs import Inputs
from dtree_core.models.conditions import Condition
from dtree_core.models.mars import Factor, Mars, unit_of
from dtree_core.models.split import BLANK

#: Databases limit how deep an expression is and how many arguments a function has.
_GROUP = 40


class Writer:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.schema, self.dialect = inputs, inputs.schema, inputs.dialect
        self.value, self.among, self.number = inputs.value, inputs.among, inputs.number

    def _others(self, condition: Condition) -> str:
        """Return a test that is true of the known values that do not pass at all."""
        if condition.levels is None:
            return f"{self.value(condition.feature)} IS NOT NULL"
        every = frozenset(range(len(self.schema.features[condition.feature].levels)))
        return self.among(condition.feature, every - condition.levels - condition.partial_levels)

    def _known(self, condition: Condition) -> str:
        if condition.levels is not None:
            return self.among(condition.feature, condition.levels)
        if condition.only_blanks:
            return "1 = 0"
        value, ends = self.value(condition.feature), ((">", condition.low), ("<=", condition.high))
        tests = [
            f"{value} {sign} {self.inputs.threshold(condition.feature, end)}"
            for sign, end in ends
            if math.isfinite(end)
        ]
        return " AND ".join(tests) or f"{value} IS NOT NULL"

    def passes(self, condition: Condition) -> str:
        """Return a test of whether the whole of a row passes."""
        if condition.blank_share < 1:
            return self._known(condition)
        is_null = f"{self.value(condition.feature)} IS NULL"
        if condition.levels is not None:
            return f"({is_null} OR NOT {self._others(condition)})"
        return is_null if condition.only_blanks else f"({self._known(condition)} OR {is_null})"

    def passes_all(self, conditions: Iterable[Condition]) -> str:
        return " AND ".join(map(self.passes, conditions)) or "1 = 1"

    def share(self, condition: Condition) -> str:
        """Return the share of a row that passes, from 0 to 1."""
        known, others, blank = (
            self._known(condition),
            self._others(condition),
            condition.blank_share,
        )
        return f"CASE WHEN {known} THEN 1 WHEN {others} THEN 0 ELSE {self.number(blank)} END"

    def factor(self, factor: Factor, model: Mars) -> str:
        feature, column = factor.feature, self.schema.features[factor.feature]
        if factor.level == BLANK:
            return f"CASE WHEN {self.among(feature, range(len(column.levels)))} THEN 0 ELSE 1 END"
        if factor.level is not None:
            return f"CASE WHEN {self.among(feature, [factor.level])} THEN 1 ELSE 0 END"
        value = f"COALESCE({self.inputs.as_number(feature)}, {self.number(model.fills[feature])})"
        if factor.sign:
            ends = (value, f"({self.number(factor.knot)})")[:: factor.sign]
            value = f"{self.dialect.greatest}(0, {ends[0]} - {ends[1]})"
        return value if unit_of(column) == 1 else f"({value} / {self.number(unit_of(column))})"

    def total(self, terms: list[str], between: str = " + ") -> str:
        while len(terms) > _GROUP:
            terms = [
                f"({between.join(terms[i : i + _GROUP])})" for i in range(0, len(terms), _GROUP)
            ]
        return f"({between.join(terms)})" if terms else "0"

    def greatest(self, terms: list[str]) -> str:
        while len(terms) > 1:
            groups = (terms[i : i + _GROUP] for i in range(0, len(terms), _GROUP))
            terms = [
                f"{self.dialect.greatest}({', '.join(g)})" if len(g) > 1 else g[0] for g in groups
            ]
        return terms[0]
