"""Give each of a model's features as SQL, from the table's own columns.

A column is read, and prepared, only when something asks for it.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

from dtree_core.codegen.sql.categories import CategoryCell
from dtree_core.codegen.sql.dialects import SQLITE, STANDARD
from dtree_core.codegen.sql.formulas import SQLITE_IS_NUMBER, Formulas, Written, literal
from dtree_core.codegen.sql.statement import Steps
from dtree_core.data.prepare.expressions import Expression, Type
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.schema import Column, Schema

#: SQLite's columns have no fixed type, so each cell is checked. It would read 30 February, a number
#: or "now" as a date.
_SQLITE_CHECKS = {
    Type.NUMBER: SQLITE_IS_NUMBER,
    Type.DATE: "julianday({0}) AND date(substr({0}, 1, 10), '+0 days') = substr({0}, 1, 10)",
    Type.TIME: "julianday({0}) AND {0} LIKE '__:%' AND {0} NOT LIKE '24%'",
}


class Inputs:
    def __init__(self, schema: Schema, steps: Steps) -> None:
        self.schema, self.steps, self.dialect = schema, steps, steps.dialect
        self.number = cache(self.dialect.number)
        #: The table's columns that the query uses so far, by name.
        self.columns_read: dict[str, Column] = {}
        self._preparation = Preparation.of(schema)
        self._read, self.value = cache(self._read_column), cache(self._feature)
        labels = {each: name for name, each in self._preparation.columns.items()}
        self._formulas = Formulas(steps, self._read, labels)
        self._tested_in_place: dict[int, CategoryCell] = {}

    def among(self, feature: int, codes: Collection[int]) -> str:
        """Return a test of whether a feature is one of these categories."""
        value, all_levels = self.value(feature), self.schema.features[feature].levels
        levels = [all_levels[code] for code in sorted(codes)]
        if feature in self._tested_in_place:
            return self._tested_in_place[feature].among(set(levels))
        return f"{value} IN ({', '.join(map(self.dialect.text, levels))})" if levels else "1 = 0"

    def threshold(self, feature: int, end: float) -> str:
        """Return a constant to compare with a feature's value."""
        of_type = self._type(feature)
        return self.number(end) if of_type is Type.NUMBER else literal(end, of_type, self.dialect)

    def as_number(self, feature: int) -> str:
        """Return a feature's value for arithmetic, in which a date is in microseconds."""
        return self.dialect.microseconds.get(self._type(feature), "{0}").format(self.value(feature))

    def _type(self, feature: int) -> Type:
        return Expression.of_column(self.schema.features[feature]).type

    def _feature(self, feature: int) -> str:
        column = self.schema.features[feature]
        expression = self._preparation.columns[column.name]
        if not column.is_categorical:
            return self._formulas.named(expression).sql
        if expression.operator != "column":
            return self._prepared_category(column, expression)
        categories = CategoryCell(cell := self._cell(expression.value), column, self.dialect)
        if self.dialect is STANDARD:  # Its working columns would stay in the result.
            self._tested_in_place[feature] = categories
            return cell
        return self.steps.add_input(0, categories.level() + self.dialect.collation, column.name)

    def _prepared_category(self, column: Column, expression: Expression) -> str:
        made = self._formulas.named(expression)
        if expression.type is Type.NUMBER:
            sql = CategoryCell(made.sql, column, self.dialect).level_of_number(made.sql)
        elif expression.operator == "recode":
            # A new file may hold a merged category's own name, in any spelling.
            raw = {level for name in expression.inputs for level in self.columns_read[name].levels}
            if not (merged := tuple(level for level in column.levels if level not in raw)):
                return made.sql
            categories = CategoryCell(made.sql, replace(column, levels=merged), self.dialect)
            sql = categories.level(keeps_new=True)
        else:
            return made.sql
        return self.steps.add_input(made.stage, sql + self.dialect.collation, column.name)

    def _cell(self, name: str) -> str:
        """Return a qualified name, since SQLite takes an unknown bare one for a text."""
        self.columns_read[name] = self._preparation.raw[name]
        return f"t.{self.dialect.identifier(name)}"

    def _read_column(self, name: str) -> Written:
        cell, column, dialect = self._cell(name), self._preparation.raw[name], self.dialect
        of_type, check = Expression.of_column(column).type, ""
        if of_type is Type.TEXT:
            sql = CategoryCell(cell, column, dialect).level(keeps_new=True) + dialect.collation
        elif (sql := dialect.readers[of_type].format(cell)) == cell:
            return Written(cell, 0, is_name=True)
        elif dialect is SQLITE:
            check = _SQLITE_CHECKS[of_type].format(cell)
            if of_type is Type.NUMBER and column.reading.decimal == ",":  # 1.250 may mean 1250.
                check += f" AND NOT (typeof({cell}) = 'text' AND {cell} LIKE '%.%')"
            check = f"(IFNULL({cell}, '') = '' OR {check})"
        if of_type is Type.DATE and column.reading.utc_offset and dialect.in_zone:
            sql = dialect.in_zone.format(cell, column.reading.utc_offset, sql)
        return Written(self.steps.add_input(0, sql, name, check), 1, is_name=True)
