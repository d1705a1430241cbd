"""What a query cannot settle by itself."""

from collections.abc import Iterable

from dtree_core.data.schema import Column
from dtree_core.export.sql.stored import texts_by_stored_value
from dtree_core.notes import Note, Severity, note


@note(Severity.WARNING)
def categories_stored_alike(*, column: str, first: str, second: str) -> str:
    return (
        f"In {column!r}, the categories {first!r} and {second!r} are one value to a database that "
        "does not hold them as text. Store the column as text, or their rows may get wrong answers."
    )


def storage_warnings(columns: Iterable[Column]) -> list[Note]:
    found = []
    for column in columns:
        if alike := [texts for texts in texts_by_stored_value(column).values() if len(texts) > 1]:
            first, second, *_ = alike[0]
            found.append(categories_stored_alike(column=column.name, first=first, second=second))
    return found
