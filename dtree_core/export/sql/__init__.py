"""A model as one SELECT."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from itertools import chain, count
from typing import Any

from dtree_core.errors import DataError
from dtree_core.export.sql.dialects import DIALECTS, Dialect, quoted_name, quoted_text
from dtree_core.export.sql.expressions import Writer
from dtree_core.export.sql.inputs import headers_of, input_steps
from dtree_core.export.sql.notes import storage_warnings
from dtree_core.export.sql.statement import statement
from dtree_core.export.sql.trees import as_case, weighted_sums
from dtree_core.models.ensemble import Ensemble, trees_of
from dtree_core.models.mars import MOST_LOG_ODDS, Mars
from dtree_core.models.model import TIE, Model, checked_model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.notes import Note
from dtree_core.work import checkpoint

_MOST_CHARACTERS = 30_000_000
#: A quoted name, which is captured so that it can be kept; a text; or a number.
_NAME_OR_LITERAL = re.compile(r"""("[^"]*")|(?:'[^']*')+|\b\d[\d.]*(?:e[+-]?\d+)?""")


def to_sql(
    model: Model, dialect: str = "sqlite", table: str = "data", *, column: str = "prediction"
) -> str:
    """A query that gives each row of `table` with its prediction after it, named `column`.

    `dialect` is "sqlite", "postgresql" or "duckdb". `table` is one name, quoted as it stands.
    """
    return sql_with_warnings(model, dialect, table, column)[0]


def unused_name(taken: Iterable[str]) -> str:
    """A name for the predictions that is none of these, whatever their case."""
    lowered = {name.lower() for name in taken}
    names = chain(["prediction"], map("prediction_{}".format, count(2)))
    return next(name for name in names if name not in lowered)


def sql_with_warnings(
    model: Model, dialect: str, table: str, column: str, taken: Iterable[str] = ()
) -> tuple[str, list[Note]]:
    """The query, and the warnings that head it as comments. `taken` are the table's columns."""
    model, key = (
        checked_model(model),
        {"postgres": "postgresql"}.get(dialect.lower(), dialect.lower()),
    )
    if key not in DIALECTS:
        raise ValueError(f"dialect must be one of {', '.join(DIALECTS)}, not {dialect!r}.")
    if column.lower() in map(str.lower, [*model.schema.names, *taken]):
        raise DataError(
            f"The table has a column {column!r} already. Give the new one another name."
        )
    query = _Query(Writer(model.schema, DIALECTS[key]))
    sql = query.select(query.answer(model), quoted_name(table), column)
    _check_size(model, sql, query.n_columns, DIALECTS[key])
    if key == "sqlite":
        _check_with_sqlite(model, sql, table)
    warnings = storage_warnings(query.writer.columns())
    return "".join(f"-- {warning}\n" for warning in warnings) + sql, warnings


class _Query:
    """The table's columns are read, then working ones defined, step by step."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.n_columns = writer, 0
        self._stages: dict[int, list[str]] = {}

    def define(self, stage: int, expressions: list[str]) -> list[str]:
        names = [f"dtree_{self.n_columns + i}" for i in range(len(expressions))]
        self._stages.setdefault(stage, []).extend(map("{} AS {}".format, expressions, names))
        self.n_columns += len(names)
        return names

    def select(self, prediction: str, table: str, column: str) -> str:
        dialect, columns = self.writer.dialect, self.writer.columns()
        steps = input_steps(columns, table, dialect)
        self.n_columns += sum(map(len, steps[1:]))
        steps += [defined for _, defined in sorted(self._stages.items())]
        unsure = [header for each in columns for header in headers_of(each)]
        return statement(steps, prediction, table, column, unsure, dialect)

    def answer(self, model: Model) -> str:
        writer, labels = self.writer, [self._label(label) for label in model.schema.classes]
        if any(label.startswith("'") for label in labels):
            labels = list(map(quoted_text, model.schema.class_names))
        if isinstance(model, Tree) and not model.splits_fractionally:
            answers = model.node_answers
            return as_case(
                model, writer, lambda n: labels[answers[n]] if labels else writer.number(answers[n])
            )
        if isinstance(model, Mars) and not labels:
            return self._sums(model)[0]
        scores = self._scores(model)
        scores = scores if isinstance(model, Tree) else self._normalised(scores)
        if model.costs is not None:
            scores = [
                writer.total(
                    [
                        f"{writer.number(-cost)} * {s}"
                        for cost, s in zip(row, scores, strict=True)
                        if cost
                    ]
                )
                for row in model.costs
            ]
            scores = self.define(4, scores)
        best = f"{writer.greatest(scores)} - {TIE}"
        whens = "".join(
            f"\n    WHEN {score} >= {best} THEN {label}"
            for score, label in zip(scores[:-1], labels, strict=False)
        )
        return f"CASE{whens}\n    ELSE {labels[-1]}\n  END" if whens else labels[0]

    def _label(self, label: Any) -> str:
        if isinstance(label, bool | int):
            return str(label).upper()
        return self.writer.number(label) if isinstance(label, float) else quoted_text(str(label))

    def _normalised(self, scores: list[str]) -> list[str]:
        total = self.writer.total(scores)
        return self.define(3, [f"{score} / {total}" for score in scores])

    def _scores(self, model: Model) -> list[str]:
        """Columns in proportion to the classes' probabilities."""
        writer = self.writer
        if isinstance(model, Tree):
            return self.define(0, weighted_sums(model, writer))
        if isinstance(model, RuleSet):
            return self._rule_votes(model)
        if isinstance(model, Ensemble):
            votes = zip(*map(self._member_votes, model.members), strict=True)
            return self.define(2, [writer.total(list(cast)) for cast in votes])
        assert isinstance(model, Mars)
        greatest, least = writer.dialect.greatest, writer.dialect.least
        held = (
            f"{least}({greatest}({s}, -{MOST_LOG_ODDS}), {MOST_LOG_ODDS})"
            for s in self._sums(model)
        )
        chances = self.define(0, [f"1 / (1 + EXP(-{odds}))" for odds in held])
        return [f"(1 - {chances[0]})", *chances] if len(model.schema.classes) == 2 else chances

    def _sums(self, model: Mars) -> list[str]:
        writer = self.writer
        products = ["".join(f" * {writer.factor(f, model)}" for f in term) for term in model.terms]
        return [
            writer.total(
                [writer.number(c) + p for c, p in zip(column, products, strict=True)], "\n    + "
            )
            for column in model.coefficients.T
        ]

    def _rule_votes(self, model: RuleSet) -> list[str]:
        writer, cast = self.writer, [[] for _ in model.prior]  # type: ignore[var-annotated]
        for rule in model.rules:
            test = writer.passes_all(rule.conditions)
            cast[rule.answer].append(f"CASE WHEN {test} THEN {writer.number(rule.vote)} ELSE 0 END")
        votes = self.define(0, [writer.total(terms, "\n    + ") for terms in cast])
        silent = f"CASE WHEN {writer.total(votes)} = 0 THEN {writer.number(1)} ELSE 0 END"
        return [
            f"({vote} + {silent})" if k == model.default else vote for k, vote in enumerate(votes)
        ]

    def _member_votes(self, member: Model) -> list[str]:
        """The probability of its own answer for that class, and 0 for the others."""
        writer, scores = self.writer, self._scores(member)
        total = writer.total(scores)
        best = f"{writer.greatest(scores)} - {TIE} * {total}"
        whens = "".join(f" WHEN {score} >= {best} THEN {k}" for k, score in enumerate(scores))
        answer, total = self.define(1, [f"CASE{whens} END", total])
        return [
            f"CASE WHEN {answer} = {k} THEN {s} / {total} ELSE 0 END" for k, s in enumerate(scores)
        ]


def _too_large(dialect: Dialect, cause: str) -> DataError:
    return DataError(
        f"This model is too large for {dialect.name}: {cause}. Prune it, or export it as Python."
    )


def _check_size(model: Model, sql: str, n_working: int, dialect: Dialect) -> None:
    names = model.schema.names
    if dialect.ignores_case and len({name.lower() for name in names}) < len(names):
        raise DataError(f"{dialect.name} cannot tell names apart by their case. Rename a column.")
    trees = [tree for tree in trees_of(model) if tree.splits_fractionally]
    if (depth := max((tree.depth for tree in trees), default=0)) > dialect.deepest:
        raise _too_large(
            dialect, f"it is {depth:,} levels deep, and the limit is {dialect.deepest}"
        )
    if (width := len(names) + n_working + 1) > dialect.most_columns:
        raise _too_large(
            dialect, f"it needs {width:,} columns, and the limit is {dialect.most_columns:,}"
        )
    if len(sql) > _MOST_CHARACTERS:
        raise _too_large(dialect, f"the query would be over {_MOST_CHARACTERS // 10**6} MB")


def _check_with_sqlite(model: Model, sql: str, table: str) -> None:
    """Its limits on nesting depend on the query's shape, so it is tried on a stand-in table."""
    columns = ", ".join(f"NULL AS {quoted_name(name)}" for name in model.schema.names)
    # SQLite compares each literal with every distinct one before it, which takes minutes on a large
    # tree and cannot be interrupted. With all of them alike, the shape is the same.
    shape = _NAME_OR_LITERAL.sub(lambda found: found[1] or "1", sql)
    checkpoint()
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"EXPLAIN WITH {quoted_name(table)} AS (SELECT {columns}) {shape}")
        except sqlite3.OperationalError as error:
            if "no such function" not in str(error):  # EXP is optional, but may be there for them.
                raise _too_large(DIALECTS["sqlite"], str(error)) from error
