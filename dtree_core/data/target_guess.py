"""Guess which column a user wants to predict, and say whether the guess is sure."""

from typing import NamedTuple

import pandas as pd

from dtree_core.data.encoding import by_name
from dtree_core.data.kinds import kind_of
from dtree_core.data.profile import left_out, looks_like_weights, name_words
from dtree_core.schema import Kind

MOST_CANDIDATES = 4
_MOST_CLASSES = 50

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
    categorical = [name for name in names if kind_of(columns[name]) is not Kind.NUMERIC]
    ranks = {name: _rank(name, is_last=name == names[-1]) for name in names}
    if ranks.get("y") and "x" in ranks and names[-1] != "y":  # They are coordinates.
        ranks["y"] = 0
    by_place = dict.fromkeys([names[-1], names[0], *reversed(names)])
    ranked = sorted(by_place, key=lambda name: -ranks[name])
    best = ranks[ranked[0]]
    is_alone = list(ranks.values()).count(best) == 1
    is_plain = ranked[0] == names[-1] and (len(names) <= 2 or categorical == names[-1:])
    return TargetGuess(ranked[:MOST_CANDIDATES], (best >= 2 and is_alone) or is_plain)


def _is_predictable(values: pd.Series) -> bool:
    if kind_of(values) is Kind.DATE or looks_like_weights(values):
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
