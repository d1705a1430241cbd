"""Give the one verdict on a model, which every page, file and command shows.

Folds that also chose the size count against the baseline only where there are no test rows. A weak
but real split is harder to find in half the rows, so the marks err on the side of doubt. Answers
are also unsteady if a refit changes as many as differ from the commonest answer.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtree_core.checks.table_warnings import table_warnings
from dtree_core.checks.weaknesses import is_wide_gap
from dtree_core.inspection.leaves import LeafCheck, check_leaves
from dtree_core.lazy import cached_on_first_argument
from dtree_core.model_selection.scores import AnswerScore, Cost, RocAuc, Score
from dtree_core.models.tree import Tree
from dtree_core.models.used_columns import used_names
from dtree_core.text.notes import Note, warnings_among
from dtree_core.training.fit import Fit, baseline_fold_scores, beats
from dtree_core.trust import notes
from dtree_core.trust.baseline_gap import (
    GapToBaseline,
    HeldOut,
    gaps_to_baseline,
    margin_of_error,
    pooled_gap,
)
from dtree_core.trust.decline import decline_over_time
from dtree_core.trust.learning_curve import HALF, LearningCurve
from dtree_core.trust.stability import FIRM, LUCK, Stability, root_of

#: Answers are unsteady if a refit changes this share of them, or moves a number by this share of
#: the target's standard deviation.
UNSTEADY_SHARE, UNSTEADY_MOVE = 0.15, 0.3
#: Another table's model lies this many times as far from this one as a refit on half its rows.
_OTHER_TABLE = 2**0.5
#: Classes need a wider margin: a table that shows a weak signal with luck has steady refits, and
#: yet other tables give other answers.
_STEADY_SHARE = 0.06
#: A gain that is worth more rows: in a score from 0 to 1, and as a share of an error.
WORTHWHILE_POINTS, WORTHWHILE_SHARE = 0.01, 0.02


@dataclass(frozen=True)
class Verdict:
    headline: Note
    #: One for each check that could be made, with the table's warnings first.
    findings: list[Note]
    #: The warnings about the model's scores and answers. The first decided the headline.
    caveats: list[Note]
    #: The findings that give its held-out scores: any decline, and the gap to the baseline.
    scores: list[Note]

    def has(self, code: str) -> bool:
        return any(each.code == code for each in self.findings)

    @property
    def in_brief(self) -> list[Note]:
        """Return the headline and two warnings at most, the one that decided it first."""
        deciding = self.caveats[:1]
        others = [each for each in warnings_among(self.findings) if each not in deciding]
        return [self.headline, *[*deciding, *others][:2]]


class _Checks(NamedTuple):
    """The findings that need no refit. Each is None where the rows cannot tell."""

    decline: Note | None
    baseline: Note | None
    overfit: Note | None
    leaves: Note | None


def verdict_of(
    fit: Fit, score: Score, stability: Stability | None = None, curve: LearningCurve | None = None
) -> Verdict:
    """Return a headline and findings on a model, from its table, its scores and any refits.

    The refits of an edited tree are of the tree before the edits, and so do not count.
    """
    if fit.recipe.is_edited:
        stability = curve = None
    of_table, checks = table_warnings(fit.experiment).notes, _checks(fit, score)
    answers = answers_finding(fit, stability) if stability else None
    shape = shape_findings(fit, stability) if stability else []
    flaws = _warnings(checks.overfit, checks.leaves, answers)
    caveats = [*_warnings(checks.decline, checks.baseline), *flaws]
    if fit.experiment.is_tiny:
        headline, caveats = notes.too_few_rows_to_judge(n_rows=fit.experiment.train.n_rows), flaws
    elif checks.baseline is None:
        headline = notes.cannot_be_judged()
    elif checks.decline:
        headline = notes.worse_over_time()
    elif _warnings(checks.baseline) and _has_other_aim(fit, score):
        headline, caveats = notes.has_another_aim(score=score.key), flaws
    elif _warnings(checks.baseline) and not of_table and _ranks_well(fit):
        headline = notes.only_ranking_works(score=score.key)
    elif _warnings(checks.baseline):
        headline = notes.not_shown_to_work(score=score.key)
    elif of_table:
        headline = notes.may_be_flattered(score=score.key)
    elif flaws:
        headline = notes.works_with_flaws(score=score.key)
    elif _warnings(*shape):
        headline = notes.works_but_is_one_of_many(score=score.key)
    elif answers and answers.code in ("steady_answers", "steady_values"):
        headline = notes.holds_up(score=score.key)
    else:
        headline = notes.works(score=score.key)
    more_rows = rows_finding(fit, curve, score) if curve else None
    findings = [*of_table, *checks, answers, *shape, more_rows]
    scores = [each for each in (checks.decline, checks.baseline) if each]
    return Verdict(headline, [each for each in findings if each], caveats, scores)


def beats_baseline_as_best_of(fit: Fit, score: Score, n_models: int) -> bool:
    """Return whether a model clearly beats the baseline, given that it was picked from so many."""
    gaps = [gap.as_best_of(n_models) for gap in _telling_gaps(fit, score)]
    return bool(gaps) and not _warnings(_baseline_finding(gaps, score))


def _ranks_well(fit: Fit) -> bool:
    """Return whether a model of classes clearly beats the baseline by ROC AUC, with no decline."""
    ranking = next((each for each in fit.recipe.scores if isinstance(each, RocAuc)), None)
    if ranking is None:
        return False
    return beats_baseline_as_best_of(fit, ranking, 1) and not _decline(fit, ranking)


def _warnings(*findings: Note | None) -> list[Note]:
    return warnings_among(filter(None, findings))


def _has_other_aim(fit: Fit, score: Score) -> bool:
    """Return whether the model answers by a rule or by costs that this score leaves out."""
    has_aim = fit.recipe.decision is not None or fit.recipe.setting("costs") is not None
    return has_aim and isinstance(score, AnswerScore) and not isinstance(score, Cost)


@cached_on_first_argument
def _checks(fit: Fit, score: Score) -> _Checks:
    gaps, decline = _telling_gaps(fit, score), _decline(fit, score)
    if not gaps:
        return _Checks(None, None, None, _leaves(fit))
    # Beside a decline, the training rows' lead on later ones is no sign of overfitting.
    overfit = None if decline else _overfit(fit, gaps[0], score)
    return _Checks(decline, _baseline_finding(gaps, score), overfit, _leaves(fit))


@cached_on_first_argument
def _telling_gaps(fit: Fit, score: Score) -> list[GapToBaseline]:
    """Return the gaps to the baseline. After a decline, only the latest says how things stand."""
    gaps = gaps_to_baseline(fit, score)
    return gaps[-1:] if _decline(fit, score) else gaps


@cached_on_first_argument
def _decline(fit: Fit, score: Score) -> Note | None:
    time = fit.experiment.problem.time
    if time is None or not (fall := decline_over_time(fit, score)):
        return None
    return notes.latest_rows_score_worse(
        score=score.key, earlier=fall.earlier, latest=fall.latest, column=time
    )


def _baseline_finding(gaps: list[GapToBaseline], score: Score) -> Note:
    """Return a note on whether the model beats the baseline.

    The gaps must be clear together, and each must be in the model's favour.
    """
    absent = [gap for gap in gaps if not gap.exists(score)]
    if absent:
        return notes.no_better_than_baseline(score=score.key, gaps=tuple(absent))
    if (whole := pooled_gap(gaps)).is_clear(score):
        return notes.beats_baseline(score=score.key, gaps=tuple(gaps))
    size = abs(whole.value - whole.baseline)
    return notes.baseline_gap_within_noise(
        score=score.key, gaps=tuple(gaps), gap=size, noise=whole.noise
    )


def _overfit(fit: Fit, gap: GapToBaseline, score: Score) -> Note | None:
    trained = fit.train_score(score)
    is_wide = is_wide_gap(trained, gap.value, score, fit.experiment.train)
    if not used_names(fit.model) or (is_wide and fit.model.size < 3):
        return None
    # To clear a model, the gap must stay narrow if the held-out score was a standard error lucky.
    error = fit.cv.summary(score)[1] if fit.cv and gap.rows is not HeldOut.TEST else gap.noise / 2
    unlucky = gap.value + (-error if score.higher_is_better else error)
    if not is_wide and is_wide_gap(trained, unlucky, score, fit.experiment.train):
        return None
    say = notes.overfit if is_wide else notes.no_marked_overfit
    return say(score=score.key, trained=trained, value=gap.value, rows=gap.rows)


def _leaves(fit: Fit) -> Note | None:
    check = check_leaves(fit)
    return leaves_finding(check) if check and check.n_judged and fit.model.size > 1 else None


def leaves_finding(check: LeafCheck) -> Note:
    say = notes.leaves_fail if check.is_beyond_chance else notes.leaves_hold
    return say(n_leaves=len(check.leaves), n_judged=check.n_judged, n_failing=check.n_failing)


def answers_finding(fit: Fit, stability: Stability) -> Note:
    """Return a note on how steady the answers are across resamples."""
    if not used_names(fit.model):
        return notes.no_column_used()
    if stability.has_one_answer:
        return notes.only_probabilities_differ(move=stability.mean_move)
    if fit.model.schema.classes:
        share, uncommon = stability.mean_change, stability.uncommon_share
        if 0 < uncommon <= share < UNSTEADY_SHARE:
            return notes.unsteady_rare_answers(share=share, uncommon=uncommon)
        if share >= UNSTEADY_SHARE:
            return notes.unsteady_answers(share=share)
        is_steady = share < _STEADY_SHARE
        return (notes.steady_answers if is_steady else notes.some_answers_change)(share=share)
    move, spread = stability.mean_move, fit.experiment.train.deviation()
    if move > UNSTEADY_MOVE * spread:
        return notes.unsteady_values(move=move, deviation=spread)
    tell = (
        notes.values_move if _OTHER_TABLE * move > UNSTEADY_MOVE * spread else notes.steady_values
    )
    return tell(move=move, deviation=spread)


def shape_findings(fit: Fit, stability: Stability) -> list[Note]:
    """Return notes on a tree's root and splits, or on the columns that another model uses."""
    if isinstance(fit.model, Tree):
        found = [root_finding(fit, stability), splits_finding(fit, stability)]
    else:
        found = [columns_finding(fit, stability)]
    return [each for each in found if each]


def root_finding(fit: Fit, stability: Stability) -> Note | None:
    """Return a note on the first split, by the same share of refits as its mark on the tree."""
    tree, root = fit.model, root_of(fit.model)
    if root is None or not isinstance(tree, Tree):
        return None
    column, share = tree.schema.names[root], stability.splits[int(tree.figures.id[0])]
    if share >= FIRM:
        return notes.firm_root(column=column, share=share)
    others = stability.columns["at_root"].drop(column)
    return notes.shaky_root(
        column=column, share=share, rival=others.idxmax() if others.any() else None
    )


def splits_finding(fit: Fit, stability: Stability) -> Note | None:
    """Return a note on the splits: a warning unless most are firm and none may be luck."""
    shares = np.array(list(stability.splits.values()))
    if not (len(shares) and isinstance(fit.model, Tree)):
        return None
    n_firm, n_lucky = int(np.sum(shares >= FIRM)), int(np.sum(shares < LUCK))
    say = notes.firm_splits if 2 * n_firm > len(shares) and not n_lucky else notes.shaky_splits
    is_all = len(shares) == fit.model.n_nodes - fit.model.n_leaves
    return say(n_splits=len(shares), n_firm=n_firm, n_lucky=n_lucky, is_all=is_all)


def columns_finding(fit: Fit, stability: Stability) -> Note | None:
    shares = stability.columns["used"][used_names(fit.model)].sort_values(kind="stable")
    if shaky := tuple(shares.index[shares < FIRM]):
        return notes.shaky_columns(columns=shaky)
    return notes.firm_columns(n_columns=len(shares)) if len(shares) else None


def rows_finding(fit: Fit, curve: LearningCurve, score: Score) -> Note:
    """Return a note on whether more rows would help, by what the last doubling of them gained.

    A model must clearly beat the baseline to be said to gain: one of pure noise also improves, as
    it overfits less.
    """
    half, whole = curve.held[score.key].mean(axis=0)[[HALF, -1]].tolist()
    gains, by_fold = curve.gains(score), baseline_fold_scores(fit.experiment, score)
    baseline, uncertainty = (
        by_fold.mean(),
        margin_of_error(curve.held[score.key][:, -1] - by_fold, 0.975),
    )
    gain, noise = gains.mean(), margin_of_error(gains, 0.9)
    least = score.least(fit.experiment.train)
    worthwhile = (
        WORTHWHILE_POINTS
        if score.higher_is_better
        else WORTHWHILE_SHARE * max(whole - least, (baseline - least) / 20)
    )
    if gain > max(noise, worthwhile / 2) and beats(whole, baseline, score, by=uncertainty):
        say = notes.more_rows_help
    elif gain + noise <= worthwhile:
        say = notes.more_rows_do_little
    else:
        say = notes.more_rows_unclear
    return say(score=score.key, half=half, whole=whole)
