"""Judge a model for the use that a plan makes of it, which is mostly to rank rows."""

from dtree_core.decisions.cost_plan import CostPlan
from dtree_core.decisions.plan import Plan
from dtree_core.model_selection.scores import AnswerScore, Cost, RocAuc, Score
from dtree_core.reports import notes
from dtree_core.text.notes import Note, warnings_among
from dtree_core.training.fit import Fit
from dtree_core.trust.verdict import verdict_of

#: The headlines that put a plan's figures in doubt. A plan warns by itself of a lack of test rows.
_AGAINST_FIGURES = ("not_shown_to_work", "worse_over_time", "may_be_flattered")


def plan_score(plan: Plan, score: Score) -> Score:
    """Return the score to judge a plan by. It acts on the ranking, not on the likeliest class."""
    is_costed = isinstance(plan, CostPlan) and isinstance(score, Cost)
    if is_costed or plan.analysis.positive is None or not isinstance(score, AnswerScore | Cost):
        return score
    return next(each for each in plan.analysis.fit.recipe.scores if isinstance(each, RocAuc))


def caveats_on_figures(fit: Fit, judged_by: Score) -> list[Note]:
    """Return the verdict's headline and its reason, if they put a plan's figures in doubt."""
    verdict = verdict_of(fit, judged_by)
    if verdict.headline.code not in _AGAINST_FIGURES:
        return []
    is_of_table = verdict.headline.code == "may_be_flattered"
    reasons = warnings_among(verdict.findings) if is_of_table else verdict.caveats
    return [verdict.headline, *reasons[:1]]


def caveats_on_answers(fit: Fit, judged_by: Score, score: Score) -> list[Note]:
    """Return a warning if the model passes by the plan's score, but fails by the project's."""
    fails = verdict_of(fit, score).headline.code == "not_shown_to_work"
    if fails and verdict_of(fit, judged_by).has("beats_baseline"):
        return [notes.only_ranking_works(score=score.key)]
    return []
