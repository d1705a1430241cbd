"""Conditions, values and models in plain words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dtree_core.models.conditions import Condition, branch_condition
from dtree_core.models.model import Model
from dtree_core.models.split import Split
from dtree_core.models.tree import Stop, Tree
from dtree_core.schema import DAY, PERCENT, SECOND, Column, Kind, Schema
from dtree_core.text.numbers import number_text, p_text, probability_text
from dtree_core.text.phrases import counted, joined, share_text, zone_name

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
    Stop.CHANCE_GAIN: "no split has any gain left once it is adjusted for chance",
    Stop.NO_BETTER_BRANCH: "the search found no branch here with fewer errors",
    Stop.IMPORTED: "scikit-learn grew the tree no further here",
}


def exact_text(value: float, column: Column, *, with_unit: bool = True) -> str:
    """Return an encoded value as unrounded text, so that a shown threshold is the real one."""
    if column.is_categorical:
        return column.levels[int(value)]
    if column.kind is Kind.DATE:
        value = math.floor(value)
        if column.reading.time_of_day:
            return np.datetime64(value % DAY, "us").item().time().isoformat()
        unit = next(u for u, size in (("D", DAY), ("s", SECOND), ("us", 1)) if value % size == 0)
        unit = "s" if unit == "D" and column.reading.has_times else unit
        text = str(np.datetime64(value, "us").astype(f"datetime64[{unit}]")).replace("T", " ")
        offset = column.reading.utc_offset
        return text if offset is None else f"{text} {zone_name(offset)}"
    digits = repr(float(value) + 0.0).removesuffix(".0")
    return in_unit(digits, column) if with_unit else digits


def in_unit(number: str, column: Column) -> str:
    """Return a written number with its column's unit, as in `6%` or `60 s`."""
    unit = column.reading.unit
    return f"{number}{unit}" if unit in ("", PERCENT) else f"{number} {unit}"


def answer_text(answer: float, schema: Schema) -> str:
    return schema.class_names[int(answer)] if schema.classes else number_text(answer, 4)


def significance_texts(tree: Tree, node: int) -> tuple[str, str]:
    """Return the statistic and the p of the test that chose a node's split, as text.

    Both are empty if no test did.
    """
    if tree.is_leaf[node] or tree.figures.test is None or np.isnan(tree.figures.test[node, 0]):
        return "", ""
    statistic, df, df_within, log_p = tree.figures.test[node]
    name = f"F({df:.0f}, {df_within:.0f})" if df_within else f"χ²({df:.0f})"
    return f"{name} = {number_text(statistic)}", f"Adjusted {p_text(log_p)}"


def adjustment_text(tree: Tree) -> str:
    if tree.tests_columns:
        return "p is adjusted for the number of columns tested at the node"
    return "p is adjusted for the number of ways to group the column's values"


def significance_sentence(tree: Tree, node: int) -> str:
    """Return a sentence on what was tested at a node and with what result, or nothing."""
    statistic, _ = significance_texts(tree, node)
    if tree.figures.test is None or not statistic:
        return ""
    result = f"{statistic}, {p_text(tree.figures.test[node, 3])}. This {adjustment_text(tree)}."
    if tree.tests_columns:
        return f"The test of that column against the target, before any cut, gives {result}"
    return f"The test of whether its branches differ gives {result}"


def why_leaf(tree: Tree, node: int) -> str:
    stop, edited = Stop(tree.figures.stop[node]), tree.figures.edited
    if edited is not None and edited[node]:
        return "it was pruned by hand"
    if stop is Stop.MAX_LEAVES and (tree.is_edited or Stop.PRUNED in tree.figures.stop):
        return "the limit on leaves stopped its growth, before the tree was pruned or edited"
    if stop is Stop.NO_SPLIT and (tree.monotone or tree.criterion == "poisson"):
        needs = ["are large enough"] + ["have a count above 0"] * (tree.criterion == "poisson")
        needs += ["keep to the monotone columns"] * bool(tree.monotone)
        return f"no column can divide its rows into parts that {joined(needs, 'and')}"
    test = tree.figures.test
    if test is None or np.isnan(test[node, 3]):
        return STOP_REASONS[stop]
    p = f"an adjusted {p_text(test[node, 3], 'of')}"
    if stop is Stop.NOT_SIGNIFICANT and tree.tests_columns:
        return f"no column is significantly related to the target (the best has {p})"
    if stop is Stop.NOT_SIGNIFICANT:
        return f"{STOP_REASONS[stop]} (the best has {p})"
    if stop is Stop.NO_SPLIT:
        return (
            f"its most significant column (with {p}) cannot divide its rows into parts that are "
            "large enough"
        )
    return STOP_REASONS[stop]


def level_names(levels: Iterable[int], column: Column) -> list[str]:
    """Return the levels' names, in order.

    One is quoted if it could be taken for two, for a blank, or for the end of a condition.
    """
    names = (column.levels[level] for level in sorted(levels))
    return [f'"{name}"' if _is_ambiguous(name) else name for name in names]


def _is_ambiguous(name: str) -> bool:
    return (
        name in ("", "missing", "not missing", "any other")
        or any(word in name for word in (",", " or ", " AND "))
        or name.count("(") != name.count(")")
    )


def passes_every_level(condition: Condition, column: Column) -> bool:
    """Return whether all that a category's condition asks is that the value is not blank."""
    return len(condition.levels or ()) == len(column.levels) and not condition.blank_share


def known_phrase(condition: Condition, column: Column, most: int | None = None) -> str:
    """Return the seen values that pass, without the column's name: `≤ 5.5`, `a or b`."""
    if condition.only_blanks:
        return ""
    if condition.levels is not None:
        if passes_every_level(condition, column):
            return "not missing"
        if others := _exceptions(condition, column, most):
            return f"any category except {joined(level_names(others, column), 'and')}"
        return joined(level_names(condition.seen_levels, column), most=most)
    signs = ("after", "up to") if column.kind is Kind.DATE else (">", "≤")
    ends = zip(signs, (condition.low, condition.high), strict=True)
    bounds = [f"{sign} {exact_text(end, column)}" for sign, end in ends if math.isfinite(end)]
    return " and ".join(bounds) or "not missing"


def _exceptions(condition: Condition, column: Column, most: int | None) -> frozenset[int]:
    """Return the levels that do not pass, if naming those is the shorter way to say it."""
    levels, n_levels = condition.levels, len(column.levels)
    if not (most and levels) or n_levels <= 4 or condition.unseen_levels:
        return frozenset()
    is_shorter = n_levels - len(levels) <= min(most, len(levels) - 2)
    return frozenset(range(n_levels)) - levels if is_shorter else frozenset()


def blank_phrase(condition: Condition, *, precise: bool = False) -> str:
    """Return how blanks pass: nothing if they do not, `missing`, or `40% of missing`."""
    share = condition.blank_share
    if share in (0, 1):
        return "missing" if share else ""
    percent = f"{100 * float(probability_text(share)):.12g}%" if precise else share_text(share)
    return f"{percent} of missing"


def unseen_phrase(condition: Condition, column: Column, most: int | None = None) -> str:
    """Return the levels that pass although the split's rows did not have them, or nothing."""
    names = level_names(condition.unseen_levels, column)
    if most is not None and len(names) > most:
        return "any category unseen here"
    return f"unseen here: {', '.join(names)}" if names else ""


def condition_text(
    condition: Condition,
    schema: Schema,
    *,
    always_blanks: bool = False,
    most: int | None = None,
    bracketed: bool = False,
) -> str:
    """Return a condition in words, such as `Contract is monthly or yearly`.

    Blanks are named if the column had any, or on request.

    With `most`, a longer list of levels is cut short. `bracketed` encloses any alternatives.
    """
    column = schema.features[condition.feature]
    known, unseen = known_phrase(condition, column, most), unseen_phrase(condition, column, most)
    blank = ""
    if always_blanks or column.has_blanks or not known:
        blank = blank_phrase(condition, precise=always_blanks and most is None)
    n_bounds = math.isfinite(condition.low) + math.isfinite(condition.high)
    phrase = (", or " if n_bounds == 2 else " or ").join(filter(None, (known, blank)))
    if blank and _exceptions(condition, column, most):  # After "except", it would read as one.
        phrase = f"{blank}, or {known}"
    phrase = ", or ".join(filter(None, (phrase, unseen))) or "impossible"
    is_comparison = column.kind is Kind.NUMERIC and n_bounds and not condition.only_blanks
    text = f"{column.name} {phrase}" if is_comparison else f"{column.name} is {phrase}"
    has_alternatives = (known and blank) or unseen or len(condition.seen_levels) > 1
    return f"({text})" if bracketed and has_alternatives else text


def rule_text(
    conditions: Sequence[Condition], schema: Schema, separator: str = " AND ", **options: Any
) -> str:
    """Return a rule in words, such as `(x > 0.5 or missing) AND y ≤ 2`.

    The options are those of `condition_text`.
    """
    texts = (
        condition_text(c, schema, bracketed=len(conditions) > 1, **options) for c in conditions
    )
    return separator.join(texts) or "every row"


def split_text(split: Split, schema: Schema, most: int | None = 4) -> str:
    """Return a split in words, by the condition of its first branch."""
    first = branch_condition(split, 0, schema.features[split.feature])
    if first.seen_levels:
        first = replace(first, levels=first.seen_levels, unseen_levels=frozenset())
    return condition_text(first, schema, most=most)


def size_text(model: Model) -> str:
    return counted(model.size, *model.unit)
