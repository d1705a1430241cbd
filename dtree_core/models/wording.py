"""Conditions, values and models in plain words."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dtree_core.data.phrases import counted, joined
from dtree_core.data.schema import DAY, SECOND, Column, Kind, Schema
from dtree_core.models.conditions import Condition, branch_condition
from dtree_core.models.model import Model
from dtree_core.models.split import Split
from dtree_core.models.tree import Stop, Tree

STOP_REASONS = {
    Stop.PURE: "all its rows have the same answer",
    Stop.MAX_DEPTH: "it is at the maximum depth",
    Stop.TOO_FEW_ROWS: "it has too few rows to split",
    Stop.NO_SPLIT: "no column can divide its rows into parts that are large enough",
    Stop.NO_GAIN: "no split lowers its impurity",
    Stop.SMALL_GAIN: "its best split gains less than the minimum",
    Stop.MAX_LEAVES: "the tree reached its maximum number of leaves",
    Stop.PRUNED: "the branch below it was pruned",
    Stop.EMPTY: "no training row reaches it, so it answers as its parent",
    Stop.NOT_SIGNIFICANT: "no split is statistically significant",
    Stop.BY_HAND: "it comes from a split made by hand, and has not been grown further",
}


def exact_text(value: float, column: Column) -> str:
    """An encoded value with nothing rounded off, so that a shown threshold is the real one."""
    if column.is_categorical:
        return column.levels[int(value)]
    if column.kind is Kind.DATE:
        value = math.floor(value)
        unit = next(u for u, size in (("D", DAY), ("s", SECOND), ("us", 1)) if value % size == 0)
        return str(np.datetime64(value, "us").astype(f"datetime64[{unit}]")).replace("T", " ")
    return repr(float(value) + 0.0).removesuffix(".0")


def number_text(value: float, digits: int = 3) -> str:
    """A measurement, rounded for reading."""
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"  # Years take no comma.
    return f"{value + 0.0:.{digits}g}"


def answer_text(answer: float, schema: Schema) -> str:
    return schema.class_names[int(answer)] if schema.classes else number_text(answer, 4)


def p_text(log_p: float, equals: str = "=") -> str:
    """From its logarithm, since a large table's p is below the smallest float."""
    return "p < 0.001" if log_p < math.log(0.001) else f"p {equals} {math.exp(log_p):.3f}"


def significance_text(tree: Tree, node: int) -> str:
    """The significance test of a node's best split, or nothing."""
    if tree.nodes.test is None or np.isnan(tree.nodes.test[node, 0]):
        return ""
    statistic, df, df_within, log_p = tree.nodes.test[node]
    name = f"F({df:.0f}, {df_within:.0f})" if df_within else f"χ²({df:.0f})"
    return f"{name} = {number_text(statistic)}, {p_text(log_p)}"


def why_leaf(tree: Tree, node: int) -> str:
    stop, edited = Stop(tree.nodes.stop[node]), tree.nodes.edited
    if edited is not None and edited[node]:
        return "it was pruned by hand"
    test = tree.nodes.test
    if stop is Stop.NOT_SIGNIFICANT and test is not None and not np.isnan(test[node, 3]):
        return f"{STOP_REASONS[stop]} (the best has an adjusted {p_text(test[node, 3], 'of')})"
    return STOP_REASONS[stop]


def level_names(condition: Condition, column: Column) -> list[str]:
    """Quoted where a level could be taken for two, or for a blank."""
    names = (column.levels[level] for level in sorted(condition.levels or ()))
    return [f'"{n}"' if "," in n or " or " in n or n in ("", "missing") else n for n in names]


def passes_every_level(condition: Condition, column: Column) -> bool:
    """Whether all that a category's condition asks is that the value is not blank."""
    return len(condition.levels or ()) == len(column.levels) and not condition.blank_share


def known_phrase(condition: Condition, column: Column, most: int | None = None) -> str:
    """What passes among known values, without the column's name: `≤ 5.5`, `a or b`."""
    if condition.only_blanks:
        return ""
    if condition.levels is not None:
        if passes_every_level(condition, column):
            return "not missing"
        n_others = len(column.levels) - len(condition.levels)
        if most and 0 < n_others <= min(most, len(condition.levels) - 2) and len(column.levels) > 4:
            others = frozenset(range(len(column.levels))) - condition.levels
            return (
                f"anything but ({joined(level_names(replace(condition, levels=others), column))})"
            )
        return joined(level_names(condition, column), most=most)
    signs = ("after", "up to") if column.kind is Kind.DATE else (">", "≤")
    ends = zip(signs, (condition.low, condition.high), strict=True)
    bounds = [f"{sign} {exact_text(end, column)}" for sign, end in ends if math.isfinite(end)]
    return " and ".join(bounds) or "not missing"


def blank_phrase(condition: Condition, *, exact: bool = False) -> str:
    """How blanks pass: nothing if they do not, `missing`, or `40% of missing`."""
    share = condition.blank_share
    percent = f"{100 * share:.12g}%" if exact else f"{share:.0%}"
    return "" if share == 0 else "missing" if share == 1 else f"{percent} of missing"


def condition_text(
    condition: Condition, schema: Schema, *, always_blanks: bool = False, most: int | None = None
) -> str:
    """`Contract is monthly or yearly`. Blanks are named if the column had any, or on request."""
    column = schema.features[condition.feature]
    known = known_phrase(condition, column, most)
    blank = blank_phrase(condition, exact=always_blanks and most is None)
    blank *= always_blanks or column.has_blanks or not known
    phrase = " or ".join(part for part in (known, blank) if part) or "impossible"
    is_bounded = math.isfinite(condition.low) or math.isfinite(condition.high)
    is_comparison = column.kind is Kind.NUMERIC and is_bounded and not condition.only_blanks
    return f"{column.name} {phrase}" if is_comparison else f"{column.name} is {phrase}"


def rule_text(conditions: Sequence[Condition], schema: Schema, **options: Any) -> str:
    """Conditions joined by AND, in capitals so that it stands out from `a or b` within one."""
    return " AND ".join(condition_text(c, schema, **options) for c in conditions) or "every row"


def split_text(split: Split, schema: Schema, most: int | None = 4) -> str:
    """A split, by the condition of its first branch."""
    first = branch_condition(split, 0, schema.features[split.feature])
    if split.levels is not None and first.levels:  # Not those that merely go with the blanks.
        first = replace(first, levels=first.levels.intersection(split.levels))
    return condition_text(first, schema, most=most)


def size_text(model: Model) -> str:
    return counted(model.size, *model.unit)
