"""What a change of table or problem could not keep."""

from dtree_core.data.reading.wording import listed
from dtree_core.notes import Severity, note


@note(Severity.INFO)
def started_afresh(*, earlier: str) -> str:
    return f"This table has other columns, so it starts afresh. Undo goes back to {earlier}."


@note(Severity.INFO)
def retrained(*, title: str, n_pins: int) -> str:
    if n_pins == 1:
        return f"The model was trained again ({title}), and so was the pinned one."
    if n_pins:
        return f"The model was trained again ({title}), and so were the {n_pins} pinned ones."
    return f"The model was trained again ({title})."


@note(Severity.WARNING)
def model_not_kept(*, name: str, reason: str) -> str:
    return f"“{name}” could not be kept. {reason} Undo brings it back."


@note(Severity.WARNING)
def pin_now_repeated(*, name: str) -> str:
    return f"“{name}” is now the same as another pinned model, so it was unpinned."


@note(Severity.WARNING)
def setting_not_kept(*, name: str, setting: str) -> str:
    return f"In “{name}”, the setting “{setting}” does not fit the new target, and was reset."


@note(Severity.WARNING)
def step_not_kept(*, name: str, step: str, reason: str) -> str:
    return f"In “{name}”, the step “{step}” could not be kept. {reason} Undo brings it back."


@note(Severity.WARNING)
def earlier_files_dropped(*, name: str, most: int) -> str:
    return f"Undo holds the last {most} files, so it no longer reaches your work on {name}."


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
        f"The new model does not have the last one's rule ({rule}). Decide still has your budget "
        "and costs, and gives the rule for this model."
    )
