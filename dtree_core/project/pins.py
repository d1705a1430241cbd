"""Models that are kept aside, to compare."""

import re
from dataclasses import dataclass
from itertools import count

from dtree_core.project.results import KeptResult
from dtree_core.recipes.recipe import Recipe

MOST_PINS, LONGEST_NAME = 12, 200


@dataclass(frozen=True)
class Pin:
    name: str
    result: KeptResult

    @property
    def has_own_name(self) -> bool:
        """Whether the user named it, and not `new_name`."""
        return not re.fullmatch(rf"{re.escape(_stem(self.result.recipe))}( \(\d+\))?", self.name)


def new_name(recipe: Recipe, pins: tuple[Pin, ...]) -> str:
    """Its title, with a number if another pin has that name."""
    title = _stem(recipe)
    names = (title if n == 1 else f"{title} ({n})" for n in count(1))
    return next(name for name in names if all(pin.name != name for pin in pins))


def _stem(recipe: Recipe) -> str:
    return recipe.title[: LONGEST_NAME - 5]
