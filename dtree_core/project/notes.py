"""Word the notes on what a change of table or problem kept, and what it could not."""

from dtree_core.text.lists import listed
from dtree_core.text.notes import Severity, note
from dtree_core.text.phrases import counted, joined, shortened

_OPTIONS = {
    "header_line": "header line",
    "day_first": "order of day and month",
    "keep_zones": "treatment of time zones",
    "skip_hidden_rows": "treatment of hidden rows",
    "skip_subtotals": "treatment of subtotals",
    "skip_remarks": "treatment of remarks",
}


@note(Severity.INFO)
def settings_carried_over(*, earlier: str) -> str:
    return f"This new project starts with the settings of {earlier}, which is still under Project."


@note(Severity.INFO)
def project_reopened(*, name: str) -> str:
    return f"You have worked on this table before, so your project on {name} is open."


@note(Severity.INFO)
def other_tables_split_off(*, names: tuple[str, ...]) -> str:
    return f"The file also held work on {listed(names)}. Each is now a project under Project."


@note(Severity.WARNING)
def columns_missing(*, names: tuple[str, ...]) -> str:
    return (
        f"This table lacks {listed(names)}, so it starts without the last project's settings. "
        "That project is still under Project."
    )


@note(Severity.WARNING)
def new_columns_left_out(*, names: tuple[str, ...]) -> str:
    return f"New in this table, and left out until you tick them under Columns: {listed(names)}."


@note(Severity.WARNING)
def column_left_out(*, name: str) -> str:
    return f"{name!r} now holds another kind of value, which a tree cannot use, so it is unticked."


@note(Severity.WARNING)
def role_not_kept(*, role: str, name: str, reason: str) -> str:
    return f"{name!r} is no longer the {role} column. {reason}"


@note(Severity.WARNING)
def option_not_kept(*, option: str) -> str:
    name = _OPTIONS.get(option, option)
    return f"The {name} that you chose does not fit this file, so it was guessed."


@note(Severity.WARNING)
def order_not_kept(*, name: str) -> str:
    return f"{name!r} has other categories here, so they are not in order."


@note(Severity.WARNING)
def class_not_kept(*, name: str) -> str:
    return f"No row has the class {name!r}, so it is no longer the class of interest."


@note(Severity.INFO)
def work_set_aside(*, target: str) -> str:
    return f"This table has no column {target!r}. Your work on it returns when you go back."


@note(Severity.INFO)
def work_brought_back(*, target: str) -> str:
    return f"Your earlier work on {target!r} is back."


@note(Severity.INFO)
def retrained(*, title: str, n_pins: int) -> str:
    if n_pins == 1:
        return f"The model was trained again ({title}), and so was the pinned one."
    if n_pins:
        return f"The model was trained again ({title}), and so were the {n_pins} pinned ones."
    return f"The model was trained again ({title})."


@note(Severity.WARNING)
def model_not_kept(*, name: str, reason: str) -> str:
    return f"“{name}” could not be kept. {reason}"


@note(Severity.WARNING)
def pin_now_repeated(*, name: str) -> str:
    return f"“{name}” is now the same as another pinned model, so it was unpinned."


@note(Severity.WARNING)
def setting_not_kept(*, name: str, setting: str) -> str:
    return f"In “{name}”, the setting “{setting}” does not fit the new target, and was reset."


@note(Severity.WARNING)
def constraint_not_kept(*, name: str, column: str) -> str:
    return f"In “{name}”, {column} is no longer monotone: it is left out, or has no order now."


@note(Severity.WARNING)
def constraints_left_behind(*, columns: tuple[str, ...]) -> str:
    return (
        f"Only CART keeps columns monotone, so this model may go either way on {listed(columns)}. "
        "Undo brings the last one back."
    )


@note(Severity.WARNING)
def step_not_kept(*, name: str, step: str, reason: str) -> str:
    return f"In “{name}”, the step “{step}” could not be kept. {reason}"


@note(Severity.WARNING)
def pins_left_behind(*, names: tuple[str, ...]) -> str:
    return (
        f"Pinned after the change that was just undone: {listed(names)}. Redo goes back there, "
        "until you train or change something else."
    )


@note(Severity.WARNING)
def pins_out_of_reach(*, names: tuple[str, ...], most: int) -> str:
    return f"Undo holds {most} steps, so it no longer reaches these earlier pins: {listed(names)}."


@note(Severity.WARNING)
def table_read_differently(*, name: str) -> str:
    return (
        f"This release reads or divides {name} differently from the one that saved the project, "
        "so the models were trained again and may differ."
    )


@note(Severity.WARNING)
def not_rebuilt_whole(*, name: str) -> str:
    return f"“{name}” no longer fits the table, so some or all of it could not be kept."


@note(Severity.INFO)
def steps_left_out(*, n_steps: int) -> str:
    return f"The project was too large to keep whole. Steps left out of its history: {n_steps}."


@note(Severity.WARNING)
def rule_left_behind(*, rule: str) -> str:
    return (
        f"The new model does not have the last one's cut-off or decision ({rule}). Decide still "
        "has your budget and costs, and gives the one for this model."
    )


@note(Severity.WARNING)
def step_not_followed(*, step: str, reason: str) -> str:
    return f"This table cannot follow the step “{step}”, so it was left out. {reason}"


@note(Severity.WARNING)
def categories_not_kept(*, names: tuple[str, ...]) -> str:
    return (
        f"This file has no {listed(names)}, so they are no longer merged. If a later file has "
        "them, put them back."
    )


@note(Severity.WARNING)
def step_in_the_way(*, step: str, reason: str) -> str:
    return f"The step “{step}” could no longer be followed. {reason} Edit or remove it first."


@note(Severity.INFO)
def step_put_before(*, steps: tuple[str, ...]) -> str:
    return f"This change goes before {_quoted(steps, 'and')}, so it counts there too."


@note(Severity.WARNING)
def step_left_after(*, steps: tuple[str, ...]) -> str:
    return (
        f"This change does not count in {_quoted(steps, 'or')}. It has to follow a step that "
        "names these values. Any step that you remove and add again will come after it."
    )


@note(Severity.WARNING)
def value_in_no_row(*, columns: tuple[str, ...], value: str, nearest: str | None) -> str:
    hint = f" The nearest value is {listed([nearest])}." if nearest else ""
    return f"In {listed(columns, 5)}, no row has {listed([value])}.{hint}"


@note(Severity.WARNING)
def value_of_other_type(*, columns: tuple[str, ...], value: str, holds: str) -> str:
    return f"In {listed(columns, 5)}, no row can have {listed([value])}: each value is {holds}."


@note(Severity.WARNING)
def code_or_label(*, columns: tuple[str, ...], value: str, meant: str) -> str:
    return (
        f"In {listed(columns, 5)}, the file's {listed([value])} was read as {listed([meant])}. "
        "Write that instead."
    )


@note(Severity.INFO)
def rows_added(*, name: str, n_rows: int) -> str:
    return f"Added {counted(n_rows, 'row')} of {name}, and trained again. Undo takes that back."


@note(Severity.WARNING)
def rows_already_there(*, n_rows: int, of: int) -> str:
    return f"The table already has {n_rows:,} of the file's {counted(of, 'row')}."


@note(Severity.WARNING)
def blank_in_added_rows(*, names: tuple[str, ...]) -> str:
    return f"Not in the added file, and so blank on its rows: {listed(names)}."


@note(Severity.WARNING)
def added_columns_not_read(*, names: tuple[str, ...]) -> str:
    return (
        f"Only in the added file, and so not in the table: {listed(names, 10)}. The project file "
        "still holds them, since it keeps each file whole."
    )


@note(Severity.INFO)
def frozen_pins_left_behind(*, names: tuple[str, ...]) -> str:
    return f"The old models pinned in the earlier project stay there: {listed(names)}."


@note(Severity.WARNING)
def leaf_names_not_kept(*, names: tuple[str, ...]) -> str:
    quoted = _quoted(names, "or")
    return f"The new model has no leaf like {quoted}. A name comes back if its leaf does."


def _quoted(texts: tuple[str, ...], word: str) -> str:
    return joined([f"“{shortened(text, 80)}”" for text in texts], word, most=4)
