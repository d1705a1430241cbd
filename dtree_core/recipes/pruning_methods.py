"""The ways to make a model smaller."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from dtree_core.recipes.algorithm import count
from dtree_core.recipes.catalogue.mars import MOST_TERMS
from dtree_core.recipes.catalogue.quinlan import CONFIDENCE
from dtree_core.recipes.references import BREIMAN_1984, QUINLAN_1987, QUINLAN_1993, Reference
from dtree_core.recipes.settings import Number
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import counted

#: A smaller alpha stands for "just above zero": it removes only the splits that gain nothing.
NEARLY_ZERO = 1e-300


@dataclass(frozen=True, kw_only=True)
class Method:
    key: str
    name: str
    explanation: str
    #: What its slider changes.
    control: Number
    #: How a title names a pruning to some value.
    title: Callable[[float], str]
    #: How a paper does, and what it cites.
    in_full: Callable[[float], str]
    references: tuple[Reference, ...] = ()
    logarithmic: bool = False
    #: Whether it makes a new model, where others cut the tree that they are given.
    regrows: bool = False
    #: Whether it holds rows back from the growing, and so must grow the tree again.
    holds_out: bool = False
    for_classes_only: bool = False


def value_text(value: float) -> str:
    return "just above 0" if 0 < value < NEARLY_ZERO else number_text(value)


_ERROR_BASED = Method(
    key="error_based",
    name="Error-based",
    explanation="After growing: charge each leaf a pessimistic estimate of its errors, and cut the "
    "branches that then cost more than they save. A lower confidence factor prunes more.",
    control=CONFIDENCE,
    title=lambda confidence: f"pruned at confidence {confidence:g}",
    in_full=lambda confidence: f"error-based pruning with a confidence factor of {confidence:g}",
    references=(QUINLAN_1993,),
    logarithmic=True,
)
_ALL = (
    Method(
        key="cost_complexity",
        name="Cost-complexity",
        explanation="After growing: keep a leaf only if it removes at least alpha of impurity.",
        control=Number(label="Alpha", least=0),
        title=lambda alpha: f"pruned at alpha {value_text(alpha)}",
        in_full=lambda alpha: f"cost-complexity pruning at alpha {value_text(alpha)}",
        references=(BREIMAN_1984,),
        logarithmic=True,
    ),
    Method(
        key="depth",
        name="Depth",
        explanation="Before growing: ask no more questions than this on the way to a leaf.",
        control=count("Maximum depth", 1),
        title=lambda depth: f"pruned to depth {depth:.0f}",
        in_full=lambda depth: f"limiting the depth to {depth:.0f}",
    ),
    Method(
        key="leaves",
        name="Leaves",
        explanation="Before growing: make the most useful splits first, up to so many leaves.",
        control=count("Maximum leaves", 1),
        title=lambda n: f"pruned to {counted(n, 'leaf', 'leaves')}",
        in_full=lambda n: f"limiting the tree to {counted(n, 'leaf', 'leaves')}",
        logarithmic=True,
    ),
    Method(
        key="leaf_size",
        name="Leaf size",
        explanation="Before growing: allow no leaf with fewer rows than this. It can change any "
        "split, so each point is a new tree.",
        control=count("Minimum rows in a leaf", 1),
        title=lambda n: f"at least {counted(n, 'row')} a leaf",
        in_full=lambda n: f"requiring at least {counted(n, 'row')} in each leaf",
        logarithmic=True,
        regrows=True,
    ),
    Method(
        key="reduced_error",
        name="Reduced error",
        explanation="After growing on two thirds of the training rows: cut each branch that does "
        "not help on the other third.",
        control=count("Stage", 1, least=0, most=1),
        title=lambda pruned: "reduced-error pruning" if pruned else "grown on two thirds",
        in_full=lambda pruned: (
            "growing the tree on a part of the training rows"
            + ", with reduced-error pruning on the rest" * bool(pruned)
        ),
        references=(QUINLAN_1987,),
        holds_out=True,
    ),
    replace(_ERROR_BASED, for_classes_only=True),
    replace(_ERROR_BASED, key="confidence", name="Confidence factor", regrows=True),
    Method(
        key="terms",
        name="Number of terms",
        explanation="MARS drops its least useful terms one by one. GCV is the training error with "
        "a charge for each term, and by default MARS keeps the size at which it is least.",
        control=count("Terms", 1, most=MOST_TERMS),
        title=lambda n: f"pruned to {counted(n, 'term')}",
        in_full=lambda n: f"limiting the model to {counted(n, 'term')}",
        regrows=True,
    ),
)
METHODS = {method.key: method for method in _ALL}
