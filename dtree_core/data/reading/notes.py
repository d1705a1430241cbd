"""What the reader tells the user. `columns` holds the names of the columns that share a note."""

from dtree_core.data.reading.wording import listed
from dtree_core.notes import Severity, note

Texts = tuple[str, ...]


@note(Severity.WARNING)
def override_without_column(*, columns: Texts) -> str:
    return f"The kind or order chosen for {listed(columns, 5)} was set aside: no such column."


@note(Severity.WARNING)
def override_of_unknown_kind(*, columns: Texts, kind: str) -> str:
    return f"The kind chosen for {listed(columns, 5)} was set aside: there is no kind {kind!r}."


@note(Severity.WARNING)
def order_set_aside(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"The order chosen for {listed(columns, 5)} was set aside, because it leaves out "
        f"{listed(examples, total=n_values)}."
    )


@note(Severity.INFO)
def order_extended(*, columns: Texts, examples: Texts, n_values: int) -> str:
    return (
        f"In the order of {listed(columns, 5)}, each new spelling was placed beside the level "
        f"that it resembles: {listed(examples, total=n_values)}."
    )
