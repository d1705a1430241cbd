"""What a user chooses about a picture of a tree, whether it is SVG or DOT."""

from dataclasses import dataclass
from enum import Enum
from numbers import Real

from dtree_core.errors import DataError
from dtree_core.models.tree import Tree
from dtree_core.text.phrases import shortened

NARROWEST_CM, WIDEST_CM = 2, 500
LONGEST_TITLE = 300


class Detail(Enum):
    """How much a node says, from most to least."""

    CHARTS = "Charts"
    FIGURES = "Figures"
    NAMES = "Names"


@dataclass(frozen=True, kw_only=True)
class Style:
    #: None stands for `default_title`.
    title: str | None = None
    #: Charts need the training rows. Without them, the nodes have their figures.
    detail: Detail = Detail.CHARTS
    sideways: bool = False
    greyscale: bool = False
    #: On paper. Without it, the picture is measured in pixels.
    width_cm: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.title, str | None):
            raise DataError(f"title must be text, not {repr(self.title)[:40]}.")
        width = self.width_cm
        if width is not None and not (
            isinstance(width, Real) and NARROWEST_CM <= width <= WIDEST_CM
        ):
            raise DataError(
                f"width_cm must be a number from {NARROWEST_CM} to {WIDEST_CM}, "
                f"not {repr(width)[:40]}."
            )

    def title_of(self, tree: Tree) -> str:
        title = default_title(tree) if self.title is None else self.title
        return shortened(" ".join(title.split()), LONGEST_TITLE)


#: For a picture that stands under a heading.
UNTITLED = Style(title="")


def default_title(tree: Tree) -> str:
    return f"Decision tree for {tree.schema.answer_name}"
