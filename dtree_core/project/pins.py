"""Keep models aside under a name, to compare them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count

from dtree_core.lazy import cached_property
from dtree_core.models.model import Model
from dtree_core.project.stored_fit import Part, StoredFit

MOST_PINS, LONGEST_NAME = 12, 200


@dataclass(frozen=True)
class Pin:
    name: str
    result: StoredFit
    #: Whether the user chose the name, which then outlasts a change of title.
    is_renamed: bool = False


@dataclass(frozen=True)
class FrozenPin:
    """The model from before a refresh. It is never trained again, and so is never ranked."""

    name: str
    #: It holds no value of a column that it does not use.
    part: Part = field(repr=False)
    #: A bit for each row of the unprepared table, set where it surely did not learn from the row.
    unseen: bytes = field(repr=False)
    #: The `rows_digest` of the table that those bits describe.
    rows_digest: str

    @cached_property
    def model(self) -> Model:
        return self.part.model()


def free_name(title: str, taken: Collection[str]) -> str:
    """Return a new pin's name: this title, with a number if another pin has that."""
    title = title[: LONGEST_NAME - 5]
    names = (title if n == 1 else f"{title} ({n})" for n in count(1))
    return next(name for name in names if name not in taken)
