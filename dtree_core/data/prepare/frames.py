"""Prepare the rows of a table: those that a model learns from, and new ones."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.encoding import by_name, encode_rows, lacking_columns, read_levels
from dtree_core.data.inputs import as_frame, as_named, is_by_position
from dtree_core.data.prepare.evaluation import Evaluator, Values
from dtree_core.data.prepare.expressions import Expression, Type
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.data.trained_readings import as_trained
from dtree_core.errors import DataError
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read.columns.as_numbers import as_integers_if_whole
from dtree_core.schema import READINGS, Reading, Schema
from dtree_core.text.notes import Note


class PreparedRows:
    """A table's rows under a preparation. Each column is worked out when it is asked for."""

    def __init__(self, frame: pd.DataFrame, preparation: Preparation) -> None:
        self._preparation, self._given = preparation, by_name(frame)
        self._index = frame.index
        self._evaluate = Evaluator(self._read, len(frame))
        #: What could not be read, in the columns of the file that were needed.
        self.warnings: list[Note] = []

    def has(self, name: str) -> bool:
        """Return whether the table has all that this prepared column is made from."""
        column = self._preparation.columns.get(name)
        return column is not None and column.inputs <= self._given.keys()

    def column(self, name: str) -> pd.Series:
        """Return a prepared column, with the types that `read_table` gives."""
        expression = self._preparation.columns[name]
        if expression.operator == "column":
            return self._given[expression.value].rename(name)
        return pd.Series(_typed(self._evaluate(expression), expression), self._index, name=name)

    def distinct(self, name: str) -> set[Any]:
        """Return a prepared column's values that are not blank, as a formula's constants are."""
        return set(pd.Series(self._evaluate(self._preparation.columns[name])).dropna().unique())

    def meets(self, condition: Expression) -> np.ndarray | None:
        """Return which rows meet one filter, or None if the table lacks a column to tell by."""
        return self._evaluate(condition) == 1 if condition.inputs <= self._given.keys() else None

    def kept_after_each_filter(self) -> list[np.ndarray]:
        """Return, for each filter in turn, which rows meet it and all before it."""
        met = [self._evaluate(each) == 1 for each in self._preparation.filters]
        return list(np.logical_and.accumulate(met)) if met else []

    def kept(self) -> np.ndarray | None:
        """Return which rows meet every filter, or None if the table lacks a column to tell by."""
        if not set(self._preparation.filter_inputs) <= self._given.keys():
            return None
        return [np.ones(len(self._index), bool), *self.kept_after_each_filter()][-1]

    def frame(self, names: Collection[str]) -> pd.DataFrame:
        """Return these prepared columns for every row, with how each was read."""
        frame = pd.DataFrame({name: self.column(name) for name in names}, self._index, copy=False)
        frame.attrs[READINGS] = {name: asdict(self._reading(name)) for name in names}
        return frame

    def _reading(self, name: str) -> Reading:
        """Return what a prepared column keeps of its source's reading, such as its unit."""
        expression = self._preparation.columns[name]
        while expression.operator == "blank" and expression.type is not Type.TEXT:
            expression = expression.arguments[0]
        if expression.operator == "column":
            reading = self._preparation.raw[expression.value].reading
            return reading if name == expression.value else replace(reading, headers=())
        return Reading(time_of_day=expression.type is Type.TIME)

    def _read(self, name: str) -> Values:
        column, values = self._preparation.raw[name], self._given[name]
        if column.is_categorical:
            return read_levels(values, column)
        encoded, warnings = encode_rows(values.to_frame(name), (column,))
        self.warnings += warnings
        return encoded[0]


def encode_inputs(X: Any, schema: Schema, needed: Collection[str]) -> tuple[np.ndarray, list[Note]]:
    """Return a model's encoded columns from a user's raw ones, and what could not be read.

    Only the columns behind the `needed` features must be there, and only they are remarked on.
    """
    preparation = Preparation.of(schema) if schema.steps else None
    inputs = preparation.inputs_of(needed) if preparation else list(needed)
    misread: list[Note] = []
    if isinstance(X, pd.DataFrame):
        wanted = set(inputs)
        X, misread = as_trained(X, (column for column in schema.inputs if column.name in wanted))
    if preparation is None:
        columns, warnings = encode_rows(X, schema.features, needed)
        return columns, [*misread, *(note for note in warnings if note.values["column"] in needed)]
    frame = as_frame(X := as_named(X, inputs))
    if is_by_position(X, inputs) and inputs:
        raise DataError("This model prepares its columns, so it needs a table with their names.")
    if missing := [name for name in inputs if name not in map(str, frame.columns)]:
        raise lacking_columns(missing)
    if not needed:  # A single leaf.
        return np.full((len(schema.features), len(frame)), np.nan), []
    rows = PreparedRows(frame, preparation)
    columns, warnings = encode_rows(rows.frame(list(needed)), schema.features, needed)
    return columns, [*misread, *rows.warnings, *warnings]


def _typed(values: Values, expression: Expression) -> Any:
    if expression.type is Type.TEXT and expression.is_ordered:
        new = [level for level in values.categories if level not in expression.levels]
        return values.set_categories([*expression.levels, *new], ordered=True)
    if expression.type is Type.TEXT:
        return pd.array([*values.categories, None], dtype=TEXT).take(values.codes)
    if expression.type is Type.NUMBER:
        return as_integers_if_whole(values)
    moments = np.nan_to_num(values).astype(np.int64).view("datetime64[us]")
    if expression.type is Type.TIME:
        return np.where(np.isnan(values), np.array(None), pd.DatetimeIndex(moments).time)
    return np.where(np.isnan(values), np.datetime64("NaT", "us"), moments)
