"""Keep models aside under a name, to compare them."""

from dataclasses import dataclass
from itertools import count

from dtree_core.project.stored_fit import StoredFit
from dtree_core.recipes.recipe import Recipe

MOST_PINS, LONGEST_NAME = 12, 200


@dataclass(frozen=True)
class Pin:
    name: str
    result: StoredFit
    #: Whether the user chose the name, which then outlasts a change of title.
    is_renamed: bool = False


def new_name(recipe: Recipe, pins: tuple[Pin, ...]) -> str:
    """Return a new pin's name: the recipe's title, with a number if another pin has that."""
    title = recipe.title[: LONGEST_NAME - 5]
    names = (title if n == 1 else f"{title} ({n})" for n in count(1))
    return next(name for name in names if all(pin.name != name for pin in pins))
