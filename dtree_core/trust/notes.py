"""Word the notes of a verdict. Each `score` is a score's key."""

import math

from dtree_core.model_selection.scores import SCORES
from dtree_core.model_selection.wording import gap_text, in_sentence, score_text, score_with_sign
from dtree_core.text.notes import Severity, note
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, joined, share_text
from dtree_core.trust.baseline_gap import GapToBaseline, HeldOut

_WHERE = {
    HeldOut.FOLDS: "in cross-validation",
    HeldOut.CHOOSING_FOLDS: "in the folds that tuned it",
    HeldOut.TEST: "on the test rows",
}


def _named(value: float, score: str) -> str:
    return f"{in_sentence(SCORES[score].label)} {score_with_sign(value, SCORES[score])}"


def _figure(value: float, score: str) -> str:
    return score_text(value, SCORES[score])


def _against(score: str, gaps: tuple[GapToBaseline, ...]) -> str:
    return ", and ".join(
        f"{(_figure if i else _named)(gap.value, score)} against "
        f"{_figure(gap.baseline, score)} {_WHERE[gap.rows]}"
        for i, gap in enumerate(gaps)
    )


def _beats(score: str) -> str:
    return f"By {in_sentence(SCORES[score].label)}, this model beats the baseline"


# Headlines


@note(Severity.WARNING)
def too_few_rows_to_judge(*, n_rows: int) -> str:
    return f"With only {counted(n_rows, 'row')}, take this model as a sketch, not as evidence."


@note(Severity.WARNING)
def cannot_be_judged() -> str:
    return "Nothing shows how well this model predicts: no held-out rows can score it."


@note(Severity.WARNING)
def not_shown_to_work(*, score: str) -> str:
    name = in_sentence(SCORES[score].label)
    return f"Do not rely on this model yet: by {name}, it has not clearly beaten the baseline."


@note(Severity.WARNING)
def only_ranking_works(*, score: str) -> str:
    return (
        "Use this model only to rank rows: it clearly beats the baseline by ROC AUC, but not by "
        f"{in_sentence(SCORES[score].label)}."
    )


@note(Severity.WARNING)
def worse_over_time() -> str:
    return "This model has got worse over time."


@note(Severity.WARNING)
def has_another_aim(*, score: str) -> str:
    name = in_sentence(SCORES[score].label)
    return f"This model aims at a cost or a budget, so judge it by another score than {name}."


@note(Severity.WARNING)
def may_be_flattered(*, score: str) -> str:
    return f"{_beats(score)}, but the table may flatter it. Settle that first."


@note(Severity.WARNING)
def works_with_flaws(*, score: str) -> str:
    return f"{_beats(score)}, but take its single answers with care."


@note(Severity.INFO)
def works_but_is_one_of_many(*, score: str) -> str:
    return f"{_beats(score)}, though other rows could give it another shape."


@note(Severity.INFO)
def holds_up(*, score: str) -> str:
    return f"{_beats(score)}, and other rows give much the same answers."


@note(Severity.INFO)
def works(*, score: str) -> str:
    return f"{_beats(score)} on unseen rows."


# Among several models


@note(Severity.WARNING)
def too_few_rows_to_rank(*, n_rows: int) -> str:
    return f"With only {counted(n_rows, 'row')}, chance sets this order, so none is named the best."


@note(Severity.WARNING)
def no_model_beats_baseline(*, score: str) -> str:
    name = in_sentence(SCORES[score].label)
    return f"No model is named the best: by {name}, none clearly beats the baseline."


@note(Severity.INFO)
def best_model(
    *, score: str, name: str, value: float, is_optimistic: bool, smallest: str | None, size: str
) -> str:
    said = f"“{name}” leads with {_named(value, score)}{' (optimistic)' * is_optimistic}"
    if smallest is None:
        return f"{said} and {size}, and nothing smaller comes within one standard error."
    return f"{said}, and “{smallest}” comes within one standard error with {size}."


@note(Severity.INFO)
def best_on_one_fold(*, score: str, name: str, value: float, is_optimistic: bool, size: str) -> str:
    return (
        f"“{name}” leads with {_named(value, score)}{' (optimistic)' * is_optimistic} and {size}, "
        "but one fold cannot show whether a smaller model is as good."
    )


# Against the baseline


@note(Severity.INFO)
def beats_baseline(*, score: str, gaps: tuple[GapToBaseline, ...]) -> str:
    return f"It clearly beats the baseline: {_against(score, gaps)}."


@note(Severity.WARNING)
def baseline_gap_within_noise(
    *, score: str, gaps: tuple[GapToBaseline, ...], gap: float, noise: float
) -> str:
    said = f"Its lead on the baseline could be noise: {_against(score, gaps)}."
    if not math.isfinite(noise):
        return said
    figures = (gap_text(each, SCORES[score]) for each in (gap, noise))
    that = "Together, that" if len(gaps) > 1 else "That"
    return f"{said} {that} is a lead of {', give or take '.join(figures)}."


@note(Severity.WARNING)
def lead_in_brief(*, score: str, gap: float, noise: float) -> str:
    lead, margin = (gap_text(each, SCORES[score]) for each in (gap, noise))
    name = in_sentence(SCORES[score].label)
    return f"Its {name} is {lead} better than the baseline's, give or take {margin}."


@note(Severity.WARNING)
def no_better_than_baseline(*, score: str, gaps: tuple[GapToBaseline, ...]) -> str:
    return f"It does no better than the baseline: {_against(score, gaps)}."


@note(Severity.WARNING)
def latest_rows_score_worse(*, score: str, earlier: float, latest: float, column: str) -> str:
    return (
        f"On the latest rows by {column} it has {_named(latest, score)}, against "
        f"{_figure(earlier, score)} on earlier ones."
    )


# Overfitting


@note(Severity.WARNING)
def overfit(*, score: str, trained: float, value: float, rows: HeldOut) -> str:
    return (
        f"The model overfits: {_named(trained, score)} in training, but {_figure(value, score)} "
        f"{_WHERE[rows]}."
    )


@note(Severity.INFO)
def no_marked_overfit(*, score: str, trained: float, value: float, rows: HeldOut) -> str:
    return (
        f"It shows no marked overfitting: {_figure(trained, score)} in training, and "
        f"{_figure(value, score)} {_WHERE[rows]}."
    )


# Stability


@note(Severity.INFO)
def firm_root(*, column: str, share: float) -> str:
    return f"The first split, on {column}, is firm: {share_text(share)} of refits make it too."


@note(Severity.WARNING)
def shaky_root(*, column: str, share: float, rival: str | None) -> str:
    other = f" Some start with {rival}." if rival is not None else ""
    return f"Only {share_text(share)} of refits make the first split, on {column}.{other}"


def _split_counts(n_splits: int, n_firm: int, n_lucky: int, is_all: bool) -> str:
    if n_splits == 1 and is_all:
        return f"Its one split {'is firm' if n_firm else 'may be luck' if n_lucky else 'is shaky'}."
    parts = [f"{n_firm or 'none'} {'are' if n_firm > 1 else 'is'} firm"]
    if n_shaky := n_splits - n_firm - n_lucky:
        parts.append(f"{n_shaky} {'are' if n_shaky > 1 else 'is'} shaky")
    if n_lucky:
        parts.append(f"{n_lucky} may be luck")
    splits = counted(n_splits, "split")
    return f"Of {f'its {splits}' if is_all else f'the {splits} checked'}, {joined(parts, 'and')}."


@note(Severity.INFO)
def firm_splits(*, n_splits: int, n_firm: int, n_lucky: int, is_all: bool) -> str:
    return _split_counts(n_splits, n_firm, n_lucky, is_all)


@note(Severity.WARNING)
def shaky_splits(*, n_splits: int, n_firm: int, n_lucky: int, is_all: bool) -> str:
    return _split_counts(n_splits, n_firm, n_lucky, is_all)


@note(Severity.INFO)
def firm_columns(*, n_columns: int) -> str:
    return f"{'Each' if n_columns > 1 else 'The'} column that it uses is also in most refits."


@note(Severity.WARNING)
def shaky_columns(*, columns: tuple[str, ...]) -> str:
    return f"This model uses {joined(columns, 'and', most=2)}, which many refits leave out."


@note(Severity.INFO)
def steady_answers(*, share: float) -> str:
    return f"Answers are steady: refits on resampled rows change {share_text(share)} of them."


@note(Severity.INFO)
def some_answers_change(*, share: float) -> str:
    return f"Refits on resampled rows change {share_text(share)} of the answers."


@note(Severity.WARNING)
def unsteady_answers(*, share: float) -> str:
    return f"Answers are unsteady: refits on resampled rows change {share_text(share)} of them."


@note(Severity.WARNING)
def unsteady_rare_answers(*, share: float, uncommon: float) -> str:
    return (
        f"Answers are unsteady: refits on resampled rows change {share_text(share)} of them, where "
        f"only {share_text(uncommon)} differ from the commonest answer."
    )


def _moves(move: float, deviation: float) -> str:
    return (
        f"refits on resampled rows move them by {number_text(move)} on average, where the "
        f"target's standard deviation is {number_text(deviation)}"
    )


@note(Severity.INFO)
def steady_values(*, move: float, deviation: float) -> str:
    return f"Answers are steady: {_moves(move, deviation)}."


@note(Severity.INFO)
def values_move(*, move: float, deviation: float) -> str:
    return f"Answers vary somewhat: {_moves(move, deviation)}."


@note(Severity.WARNING)
def unsteady_values(*, move: float, deviation: float) -> str:
    return f"Answers are unsteady: {_moves(move, deviation)}."


@note(Severity.INFO)
def only_probabilities_differ(*, move: float) -> str:
    return (
        "Every row checked gets the same class. Refits move a row's probability by "
        f"{gap_text(move, SCORES['accuracy'])}, on average."
    )


@note(Severity.INFO)
def no_column_used() -> str:
    return "It uses no column, so it says the same of every row."


# Leaves


def _contradicted(n_leaves: int, n_judged: int, n_failing: int) -> str:
    leaves = counted(n_judged, "leaf", "leaves")
    others = f" (out of {n_leaves:,})" if n_judged < n_leaves else ""
    return f"The test rows contradict {n_failing or 'none'} of the {leaves} checked{others}"


@note(Severity.INFO)
def leaves_hold(*, n_leaves: int, n_judged: int, n_failing: int) -> str:
    chance = ", as chance alone might" if n_failing else ""
    return f"{_contradicted(n_leaves, n_judged, n_failing)}{chance}."


@note(Severity.WARNING)
def leaves_fail(*, n_leaves: int, n_judged: int, n_failing: int) -> str:
    return f"{_contradicted(n_leaves, n_judged, n_failing)}: more than chance would."


# More rows


@note(Severity.INFO)
def more_rows_help(*, score: str, half: float, whole: float) -> str:
    return (
        f"More rows would probably help: {_named(half, score)} with half of them, and "
        f"{_figure(whole, score)} with all."
    )


@note(Severity.INFO)
def more_rows_do_little(*, score: str, half: float, whole: float) -> str:
    return (
        f"With these settings, more rows would do little: {_named(half, score)} with half of "
        f"them, and {_figure(whole, score)} with all."
    )


@note(Severity.INFO)
def more_rows_unclear(*, score: str, half: float, whole: float) -> str:
    return (
        f"It is unclear whether more rows would help: {_named(half, score)} with half of them, "
        f"and {_figure(whole, score)} with all."
    )


# By group


@note(Severity.WARNING)
def group_differs(
    *,
    column: str,
    group: str,
    figure: str,
    score: str,
    name: str,
    value: float,
    others: float,
) -> str:
    if figure == "score":
        said = f"{in_sentence(SCORES[score].label)} is {score_with_sign(value, SCORES[score])}"
        rest = _figure(others, score)
    elif figure == "bias":
        said = f"the bias (predicted less actual) is {number_text(value, 4)}"
        rest = number_text(others, 4)
    else:
        share, rest = share_text(value, 1), share_text(others, 1)
        said = {
            "misses": f"{share} of the “{name}” rows are missed",
            "false_alarms": f"{share} of the rows that are not “{name}” raise a false alarm",
            "acted": f"{share} of the rows are acted on",
        }[figure]
    return f"Where {column} is “{group}”, {said}, against {rest} elsewhere: a gap beyond chance."


@note(Severity.INFO)
def no_gap_between_groups(*, column: str) -> str:
    return f"No gap by {column} is beyond chance on these rows, though more rows might show one."


@note(Severity.WARNING)
def all_rows_treated_alike(*, are_acted_on: bool) -> str:
    return (
        f"{'Every one' if are_acted_on else 'Not one'} of these rows is acted on, so gaps in "
        "misses and false alarms cannot be measured. Set a cut-off on Decide that parts the rows."
    )


@note(Severity.INFO)
def acted_on_by_answer(*, name: str) -> str:
    return f"A row is acted on if the model answers “{name}”."


@note(Severity.INFO)
def acted_on_by_budget(*, name: str, share: float) -> str:
    budget = share_text(share, 1).replace(".0%", "%")
    return f"By Decide's budget, the {budget} likeliest to be “{name}” are acted on."


@note(Severity.INFO)
def acted_on_by_plan() -> str:
    return "Rows are acted on as the plan on Decide says."


@note(Severity.INFO)
def groups_too_small(*, column: str) -> str:
    return f"The groups of {column} are too small to tell a gap from chance."


@note(Severity.INFO)
def some_groups_too_small(*, groups: tuple[str, ...]) -> str:
    names = joined([f"“{group}”" for group in groups], "and", most=3)
    return f"There are too few rows to compare some figures of {names}."


@note(Severity.INFO)
def only_one_group(*, column: str) -> str:
    return f"These rows are all in one group of {column}, so there is nothing to compare."
