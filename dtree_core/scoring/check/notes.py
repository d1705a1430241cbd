"""Word the notes on the check of a later file."""

from dtree_core.model_selection.scores import SCORES
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.text.lists import listed
from dtree_core.text.notes import Severity, note
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted, share_text, shortened


def _now(score: str, now: float, n_rows: int, rows: str = "new row") -> str:
    own = SCORES[score]
    return f"{in_sentence(own.label)} is {score_text(now, own)} on {counted(n_rows, rows)}"


def _both(score: str, then: float, now: float, n_rows: int, on_folds: bool) -> str:
    where = "in cross-validation" if on_folds else "on the test rows"
    return f"{_now(score, now, n_rows)}, against {score_text(then, SCORES[score])} {where}"


def _amount(value: float, score: str, sign: str = "") -> str:
    if SCORES[score].is_share:
        return f"{100 * value:{sign}.1f}"
    if not SCORES[score].has_units:
        return f"{value:{sign}.3f}"
    return (sign if value >= 0 else "") + number_text(value)


@note(Severity.INFO)
def model_holds(*, score: str, then: float, now: float, n_rows: int, on_folds: bool) -> str:
    return f"It holds: {_both(score, then, now, n_rows, on_folds)}."


@note(Severity.INFO)
def model_is_worse(*, score: str, then: float, now: float, n_rows: int, on_folds: bool) -> str:
    return f"It is worse: {_both(score, then, now, n_rows, on_folds)}."


@note(Severity.INFO)
def too_early_to_tell(*, score: str, then: float, now: float, n_rows: int, on_folds: bool) -> str:
    both = _both(score, then, now, n_rows, on_folds)
    return f"It is too early to tell whether it holds: {both}."


@note(Severity.INFO)
def no_outcomes_yet(*, target: str) -> str:
    return f"It is too early to tell whether it holds: no new row has a known “{target}”."


@note(Severity.INFO)
def outcomes_lack_source(*, target: str, lacking: tuple[str, ...]) -> str:
    return (
        f"It is too early to tell whether it holds: the file lacks {listed(lacking)}, which "
        f"“{target}” comes from."
    )


@note(Severity.INFO)
def outcomes_left_out(*, share: float) -> str:
    return f"The score leaves out the {share_text(share)} of outcomes that are of a new kind."


@note(Severity.INFO)
def outcomes_of_one_class(*, name: str) -> str:
    return f"It is too early to tell whether it holds: every known outcome is “{name}”."


@note(Severity.INFO)
def no_rows_to_check() -> str:
    return "It is too early to tell whether it holds: the file has no new row to check."


@note(Severity.INFO)
def no_earlier_score(*, score: str, now: float, n_rows: int, is_saved: bool) -> str:
    why = "A saved model keeps no earlier score" if is_saved else "No held-out rows gave a score"
    return f"{why} to compare with: {_now(score, now, n_rows, 'row')}."


@note(Severity.INFO)
def change_of_score(*, score: str, low: float, high: float, margin: float) -> str:
    points = " points" * SCORES[score].is_share
    way = "fall" if SCORES[score].higher_is_better else "rise"
    return (
        f"The change lies between {_amount(low, score, '+')} and {_amount(high, score, '+')}"
        f"{points} (95% interval). To show that the model holds, it must rule out a {way} of "
        f"{_amount(margin, score)}{points}."
    )


@note(Severity.INFO)
def too_few_for_interval() -> str:
    return "The rows are too few to give the change an interval."


@note(Severity.INFO)
def known_rows_left_out(*, n_rows: int, were_tested: bool) -> str:
    verb = "was tested on" if were_tested else "learnt from"
    return f"Left out: {counted(n_rows, 'row')} that the model {verb}."


@note(Severity.INFO)
def subjects_seen_before(*, n_rows: int, column: str) -> str:
    return f"Checked as new: {counted(n_rows, 'row')} with a known “{column}” and other values."


@note(Severity.INFO)
def rows_look_alike() -> str:
    return "Many rows look alike, and no id tells them apart, so all are taken to be new."


@note(Severity.WARNING)
def checked_without_subjects(*, column: str) -> str:
    return (
        f"The file lacks “{column}”, which says whose rows belong together, so the check allows "
        "for as many rows in a group as the table has."
    )


@note(Severity.INFO)
def segments_broke(*, n_broken: int, n_segments: int) -> str:
    return (
        f"Beyond chance, the outcome changed in {n_broken:,} of {counted(n_segments, 'segment')}."
    )


@note(Severity.INFO)
def no_segment_broke() -> str:
    return "No segment's outcome changed clearly."


@note(Severity.INFO)
def segments_not_judged() -> str:
    return "“Then” is from the training rows, which flatter a segment, so none is marked."


@note(Severity.INFO)
def columns_shifted(*, n_shifted: int, n_used: int) -> str:
    return f"Shifted since training: {n_shifted:,} of {counted(n_used, 'column')} in use."


@note(Severity.INFO)
def no_column_shifted() -> str:
    return "No column in use has clearly shifted."


@note(Severity.INFO)
def shifts_need_the_table() -> str:
    return "Without the project, only new categories and new blanks can be looked for."


@note(Severity.WARNING)
def unit_may_have_changed(*, column: str, reason: str) -> str:
    return f"Has the unit of “{column}” changed? {reason}"


@note(Severity.INFO)
def values_scaled(*, factor: float, is_larger: bool) -> str:
    times = number_text(float(f"{factor:.2g}"))
    return f"Its values are about {times} times {'larger' if is_larger else 'smaller'}."


@note(Severity.INFO)
def values_on_other_scale(*, then: float, now: float) -> str:
    return f"Its median went from {number_text(then)} to {number_text(now)}, with another spread."


@note(Severity.INFO)
def values_moved(*, value: str, then: float, now: float, is_date: bool) -> str:
    where = "After" if is_date else "Above"
    return f"{where} {value}: {share_text(then)} then, {share_text(now)} now."


@note(Severity.INFO)
def category_changed(*, name: str, then: float, now: float) -> str:
    return f"“{shortened(name, 40)}”: {share_text(then)} then, {share_text(now)} now."


@note(Severity.INFO)
def blanks_changed(*, then: float, now: float) -> str:
    return f"Blank: {share_text(then)} then, {share_text(now)} now."


@note(Severity.INFO)
def new_categories(*, share: float) -> str:
    return f"New categories: {share_text(share)} of rows."


@note(Severity.INFO)
def values_out_of_range(*, share: float) -> str:
    return f"Outside the training range: {share_text(share)}."
