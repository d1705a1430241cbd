"""Guess which column a user wants to predict, and say whether the guess is sure."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from dtree_core.data.counts import can_be_counts, is_frequency_table, is_named_as_count
from dtree_core.data.encoding import by_name
from dtree_core.data.kinds import kind_of
from dtree_core.data.profile import is_named_as_id, left_out, looks_like_weights, name_words
from dtree_core.schema import Kind

MOST_CANDIDATES = 4
_MOST_CLASSES, _FEWEST_IDS = 50, 20

#: Names that hardly anything but a target has.
_TARGETS = {"target", "label", "y", "cible"}
#: Names of an outcome.
_OUTCOMES = {
    "outcome", "response", "result", "churn", "churned", "attrition", "exited", "left", "cancelled",
    "canceled", "survived", "died", "death", "dead", "readmitted", "diagnosis", "disease",
    "species", "default", "defaulted", "fraud", "fraudulent", "converted", "conversion",
    "subscribed", "purchased", "bought", "clicked", "hired", "approved", "denied", "deny",
    "admitted", "passed", "failed", "failure", "spam", "delayed", "claim", "résilié",
}  # fmt: skip
#: Names of what is often predicted, and as often a column to learn from.
_LIKELY = {
    "class", "classe", "status", "price", "prix", "salary", "salaire", "sales", "revenue",
    "charges", "quality", "rating", "score", "satisfaction", "nps", "recommend", "grade", "yield",
    "rendement", "mpg", "demand", "count", "cnt",
}  # fmt: skip
#: Words that leave a name's meaning as it is, as in `is_fraud` or `default_next_month`.
_FILLERS = {
    "is", "has", "was", "will", "did", "flag", "yn", "next", "month", "payment", "customer", "loan",
    "event",
}  # fmt: skip


class TargetGuess(NamedTuple):
    #: The likeliest first.
    candidates: list[str]
    is_sure: bool

    @property
    def name(self) -> str:
        return self.candidates[0]


def guess_target(frame: pd.DataFrame) -> TargetGuess:
    """Rank the columns by their names, and then by their places: the last, the first, the rest.

    The guess is sure if one column alone is named like an outcome, or if the last one holds the
    only categories, or if there is nothing else to choose.
    """
    columns, unusable = by_name(frame), left_out(frame)
    names = [name for name in columns if name not in unusable and _is_predictable(columns[name])]
    if not names:
        return TargetGuess([str(frame.columns[-1])], is_sure=True)
    counts = [name for name in names if _counts_the_others(frame, name, unusable)][:1]
    names = [name for name in names if name not in counts] or names
    categorical = [name for name in names if kind_of(columns[name]) is not Kind.NUMERIC]
    ranks = {name: _rank(name, is_last=name == names[-1]) for name in names}
    if ranks.get("y") and "x" in ranks and names[-1] != "y":  # They are coordinates.
        ranks["y"] = 0
    by_place = dict.fromkeys([names[-1], names[0], *reversed(names)])
    ranked = sorted(by_place, key=lambda name: -ranks[name])
    best = ranks[ranked[0]]
    is_alone = list(ranks.values()).count(best) == 1
    is_plain = ranked[0] == names[-1] and (len(names) <= 2 or categorical == names[-1:])
    candidates = list(dict.fromkeys([*ranked[: MOST_CANDIDATES - len(counts)], *counts]))
    return TargetGuess(candidates, (best >= 2 and is_alone) or (is_plain and not counts))


def _counts_the_others(frame: pd.DataFrame, name: str, unusable: Collection[str]) -> bool:
    if not (is_named_as_count(name) and name in frame and can_be_counts(frame[name])):
        return False
    others = [each for each in frame if each != name and each not in unusable]
    has_dates = any(kind_of(frame[each]) is Kind.DATE for each in others)
    return not has_dates and is_frequency_table(frame, others)


def _is_predictable(values: pd.Series) -> bool:
    if kind_of(values) is Kind.DATE or looks_like_weights(values):
        return False
    if is_named_as_id(str(values.name)) and values.nunique() >= _FEWEST_IDS:
        return False
    return kind_of(values) is Kind.NUMERIC or 2 <= values.nunique() <= _MOST_CLASSES


def _rank(name: str, *, is_last: bool) -> int:
    """Return 3 for a target's name, 2 for an outcome's, 1 for a likely one, and otherwise 0."""
    words = {*name_words(name)} - _FILLERS
    if name.lower() in _TARGETS or "target" in words:
        return 3
    if words and words <= _OUTCOMES:
        return 2
    return (2 if is_last and words <= _LIKELY else 1) if words & (_LIKELY | _OUTCOMES) else 0
