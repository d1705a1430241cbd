"""Word the notes of a summary, a workbook and a slide."""

from dtree_core.model_selection.scores import SCORES
from dtree_core.model_selection.wording import in_sentence, score_text
from dtree_core.models.decision import cutoff_text
from dtree_core.text.notes import Severity, note
from dtree_core.text.phrases import counted, joined

_INFO, _WARNING = note(Severity.INFO), note(Severity.WARNING)


def _per_unit(exposure: str | None) -> str:
    return f" per unit of {exposure}" if exposure else ""


def _figure(name: str | None, exposure: str | None) -> str:
    return ("mean" if name is None else f"rate of “{name}”") + _per_unit(exposure)


@_INFO
def act_from_cutoff(*, estimate: str, cutoff: float) -> str:
    return f"Act on a row if its {estimate} is {cutoff_text(cutoff)} or more."


@_INFO
def cutoff_differs_from_list(*, n_by_cutoff: int, n_acted: int) -> str:
    return (
        f"That cut-off takes {counted(n_by_cutoff, 'open row')}. The list follows the budget "
        f"instead, and takes {n_acted:,}."
    )


@_INFO
def answer_by_least_cost() -> str:
    return "Give each row the answer of least expected cost."


@_INFO
def act_in_order(*, estimate: str, lowest: bool) -> str:
    return (
        f"Take the rows in order of their {estimate}, {'lowest' if lowest else 'highest'} first, "
        "until the budget is spent."
    )


@_INFO
def treat_rows_alike(*, name: str) -> str:
    return f"There is no cut-off to apply: every row is treated as “{name}”."


@_INFO
def act_on_no_row() -> str:
    return "There is no cut-off to apply: no row is acted on."


@_INFO
def decision_not_in_model(*, kind: str) -> str:
    return f"The model's own answers, as in its rules and its SQL, do not use this {kind}."


@_WARNING
def other_decision_in_use(*, used: str, planned: str) -> str:
    return (
        f"The list, the workbook and the report follow the plan on Decide: {planned}. The model's "
        f"SQL and predictions follow what is in use: {used}."
    )


@_INFO
def first_segments(*, n_shown: int, n_segments: int) -> str:
    return f"These are the first {n_shown:,} of {n_segments:,} segments."


@_INFO
def segments_explained(
    *, name: str | None, has_test: bool, has_range: bool, exposure: str | None
) -> str:
    figure = f"The {_figure(name, exposure)}"
    source = (
        f"{figure} in all rows is steadier, but flattered by those that the model learnt from. The "
        "columns after it come from the test rows."
        if has_test
        else f"{figure} and its 95% interval come from the training rows."
    )
    middle = " The middle 80% leaves out the lowest and the highest tenth of those." * has_range
    return source + middle


@_INFO
def not_checked(*, stability: bool, more_rows: bool) -> str:
    questions = ["how stable it is"] * stability
    questions += ["whether more rows would help"] * more_rows
    return f"Not checked: {joined(questions, 'and')}."


@_WARNING
def too_large_for_excel(*, n_rows: int, n_columns: int, most_rows: int, most_columns: int) -> str:
    return (
        f"The list has {counted(n_rows, 'row')} and {counted(n_columns, 'column')}, and an Excel "
        f"sheet holds at most {most_rows:,} and {most_columns:,}. The workbook leaves the rows out."
    )


@_WARNING
def texts_cut_short(*, n_cells: int, most: int) -> str:
    return (
        f"An Excel cell holds at most {most:,} characters. Cut short, and ending in “…”: "
        f"{counted(n_cells, 'cell')}."
    )


@_INFO
def tree_of_training_rows(*, name: str | None, weight: str | None, is_exposure: bool) -> str:
    if is_exposure and weight:
        return f"Means are per unit of {weight}, in the training rows."
    figures = "Figures are of" if name is None else f"Rates are of “{name}”, in"
    return f"{figures} the training rows{f', weighted by {weight}' * bool(weight)}."


@_INFO
def tree_cut_to_fit(*, n_shown: int, n_nodes: int) -> str:
    return f"The tree is cut at the dashed boxes: {n_shown:,} of {n_nodes:,} nodes."


@_INFO
def first_split_too_wide(*, n_branches: int) -> str:
    return f"The tree does not fit: its first split has {n_branches:,} branches."


@_INFO
def bars_of_segments(*, name: str | None, has_test: bool, exposure: str | None) -> str:
    figure = _figure(name, exposure)
    return f"A bar is a segment's {figure} in the {'test' if has_test else 'training'} rows."


@_INFO
def top_segments(
    *, n_shown: int, n_segments: int, name: str | None, rows: str, exposure: str | None
) -> str:
    figure = "Figures are" if name is None else f"The rate is of “{name}”,"
    if exposure:
        figure = f"The {_figure(name, exposure)} is"
    return f"{n_shown:,} of {counted(n_segments, 'segment')}. {figure} in the {rows}."


@_INFO
def largest_segments(*, n_shown: int, n_segments: int, rows: str) -> str:
    return (
        f"The largest {n_shown:,} of {counted(n_segments, 'segment')}, and how often each one's "
        f"answer is right in the {rows}."
    )


@_INFO
def tree_against_baseline(
    *, target: str, score: str, value: float, baseline: float, has_test: bool
) -> str:
    ours, theirs = (score_text(each, SCORES[score]) for each in (value, baseline))
    return (
        f"In predicting {target}, the tree's {in_sentence(SCORES[score].label)} is {ours} "
        f"{'on the test rows' if has_test else 'in cross-validation'}, against {theirs} for a "
        "baseline that gives every row one answer."
    )


@_WARNING
def saved_model_is_untested() -> str:
    return "A saved model comes without test rows, so nothing here shows how well it predicts."


@_INFO
def saved_model_has_no_slide() -> str:
    return "A saved model that is not a single tree has no slide. Open its project file instead."
