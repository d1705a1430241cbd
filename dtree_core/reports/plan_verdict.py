"""Find what puts a plan's figures in doubt. They rest mostly on how the model ranks rows."""

from dtree_core.decisions.cost_plan import CostPlan
from dtree_core.decisions.plan import Plan
from dtree_core.model_selection.scores import AnswerScore, Cost, RocAuc, Score
from dtree_core.text.notes import Note, warnings_among
from dtree_core.training.fit import Fit
from dtree_core.trust.verdict import Verdict, verdict_of

#: The headlines that put a plan's figures in doubt. A plan warns by itself of a lack of test rows.
_AGAINST_FIGURES = (
    "not_shown_to_work",
    "only_ranking_works",
    "worse_over_time",
    "may_be_flattered",
)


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


def caveats_beside(verdict: Verdict, plan: Plan, score: Score) -> list[Note]:
    """Return the caveats on a plan's figures, unless the verdict by this score says as much."""
    caveats = caveats_on_figures(plan.analysis.fit, plan_score(plan, score))
    return caveats if caveats and caveats[0].code != verdict.headline.code else []
