"""Define the steps that prepare a table. Each is plain data, and none learns from the rows."""

from collections.abc import Sequence

from msgspec import Struct

from dtree_core.text.formula_words import formula_words
from dtree_core.text.phrases import joined, shortened

MOST_STEPS = 100


class _Step(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="step"):
    """A step names columns as the steps before it have left them."""


class KeepRows(_Step, frozen=True, tag="keep"):
    formula: str

    @property
    def title(self) -> str:
        return f"Keep the rows where {formula_words(self.formula)}"


class BlankValues(_Step, frozen=True, tag="blank"):
    columns: tuple[str, ...]
    #: Categories, or numbers with a decimal point, or ISO dates.
    values: tuple[str, ...]
    #: Those of the columns that hold numbers once these values are gone.
    as_numbers: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"Blank {_quoted(self.values)} in {joined(self.columns, 'and', most=4)}"


class AddColumn(_Step, frozen=True, tag="add"):
    name: str
    formula: str
    #: Whether its categories are in the order in which the formula names them, as bands are.
    is_ordered: bool = False

    @property
    def title(self) -> str:
        words = formula_words(self.formula)
        return f"Add {words}" if words == self.name else f"Add {self.name}: {words}"


class MergeCategories(_Step, frozen=True, tag="merge"):
    """With one category, it renames that category."""

    column: str
    categories: tuple[str, ...]
    into: str

    @property
    def title(self) -> str:
        verb, word = ("Rename", "to") if len(self.categories) == 1 else ("Merge", "into")
        return f"{verb} {_quoted(self.categories)} {word} “{self.into}” in {self.column}"


class RenameColumn(_Step, frozen=True, tag="rename"):
    column: str
    to: str

    @property
    def title(self) -> str:
        return f"Rename {self.column} to {self.to}"


PrepareStep = KeepRows | BlankValues | AddColumn | MergeCategories | RenameColumn


def first_name(steps: Sequence[PrepareStep], name: str) -> str:
    """Return the name that a prepared column had in the file, or when it was added."""
    for step in reversed(steps):
        if isinstance(step, RenameColumn) and step.to == name:
            name = step.column
    return name


def _quoted(texts: tuple[str, ...]) -> str:
    return joined([f"“{shortened(text, 40)}”" for text in texts], "and", most=4)
