"""Lay out the statement: the table's rows as they are, with more columns."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from dtree_core.codegen.sql.dialects import Dialect, Layout
from dtree_core.codegen.sql.names import unused_name


@dataclass
class Step:
    columns: list[str] = field(default_factory=list)
    #: A row that fails one of these gets NULL. Only `Layout.SCALAR` has any.
    checks: list[str] = field(default_factory=list)


class Steps:
    """A query's working columns. Each may use those of earlier stages, and scores come last."""

    def __init__(self, dialect: Dialect, taken: list[str]) -> None:
        self.dialect, self._taken = dialect, list(taken)
        self.names: list[str] = []
        self._steps = defaultdict[tuple[int, int], Step](Step)

    def add_input(self, stage: int, sql: str, label: str, check: str = "") -> str:
        """Return the name, made from the label, of a new column that the model's tests can use."""
        words = "_".join(re.findall(r"[^\W_]+", label.lower())).encode()[:48]
        self._taken.append(unused_name(self._taken, f"dtree_{words.decode(errors='ignore')}"))
        if check:
            self._steps[0, stage].checks.append(check)
        return self._add(self._steps[0, stage], sql, self._taken[-1])

    def add_score(self, stage: int, sql: str) -> str:
        """Return the name of a new column that holds a part of the model's arithmetic."""
        return self._add(self._steps[1, stage], sql, f"dtree__{len(self.names)}")

    def in_order(self) -> list[Step]:
        return [self._steps[key] for key in sorted(self._steps)]

    def _add(self, step: Step, sql: str, name: str) -> str:
        self.names.append(self.dialect.identifier(name))
        step.columns.append(f"{sql} AS {self.names[-1]}")
        return self.names[-1]


def statement(steps: Steps, added: dict[str, str], table: str) -> str:
    """Return a SELECT of the table's columns, and then of the `added` expressions."""
    dialect, kept = steps.dialect, "t.*"
    source = f"{dialect.identifier(table)} AS t"
    if steps.names and dialect.layout is Layout.SCALAR:
        added = {name: _subquery(steps, sql) for name, sql in added.items()}
    elif dialect.layout is Layout.LATERAL:
        for number, step in enumerate(steps.in_order(), 1):
            select = _lines(_select(step.columns), dialect.fence)
            source += f"\n{dialect.lateral} (\n{select}\n) AS step_{number}"
    elif steps.names:
        kept = dialect.all_but.format(", ".join(steps.names))
        for step in steps.in_order():
            source = f"(\n{_select(['t.*', *step.columns])}\nFROM {source}\n) AS t"
    columns = [f"{sql} AS {dialect.identifier(name)}" for name, sql in added.items()]
    return f"{_select([kept, *columns])}\nFROM {source}\n"


def _subquery(steps: Steps, sql: str) -> str:
    """Return a subquery for one value of a row. It has no row, and is NULL, if a check fails."""
    named: list[str] = []
    for before, step in enumerate(steps.in_order()):
        select = _lines(
            _select(["*", *step.columns] if before else step.columns),
            f"FROM step_{before}" if before else "",
            "WHERE " + "\n  AND ".join(step.checks) if step.checks else "",
            steps.dialect.fence,
        )
        named.append(f"step_{before + 1} AS (\n{select}\n)")
    return f"(WITH {', '.join(named)}\n{_select([sql])}\nFROM step_{len(named)})"


def _select(columns: list[str]) -> str:
    return "SELECT\n  " + ",\n  ".join(columns)


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
