"""What the evaluation of a model tells the user."""

from dtree_core.data.phrases import counted
from dtree_core.data.reading.wording import listed
from dtree_core.notes import Severity, note


@note(Severity.WARNING)
def unknown_classes_not_scored(*, n_rows: int) -> str:
    return f"Not scored, for having a class that the model lacks: {counted(n_rows, 'row')}."


@note(Severity.WARNING)
def footer_not_predicted(*, n_rows: int, text: str) -> str:
    return (
        f"Taken for totals or remarks, and so not predicted: {counted(n_rows, 'row')} under the "
        f"table, starting with {listed([text])}."
    )
