"""What the catalogue says of each algorithm."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dtree_core.model_selection.experiment import Experiment
from dtree_core.recipes.references import Reference
from dtree_core.recipes.settings import Number, Setting, Switch
from dtree_core.schema import Task

Settings = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    name: str
    #: As a paper names it, and what that paper should cite.
    full_name: str
    references: tuple[Reference, ...]
    #: One line on when to use it.
    advice: str
    #: The public name of its estimator, for each task that it can do.
    estimators: Mapping[Task, str]
    #: By the estimator's name for each, in the order of a form.
    settings: Callable[[Task], Mapping[str, Setting]]
    #: Settings that need no tuning on this table.
    default: Callable[[Experiment], Settings] = lambda experiment: {}
    #: Given every setting, those that shape the model, in a word or two each.
    describe: Callable[[Settings], list[str]]
    #: Its methods of pruning, the most natural first, each with the setting that can express it.
    pruning: Mapping[str, str | None]
    #: The settings that a first pruning brings with it, since it takes the place of their limits.
    when_pruned: Settings = field(default_factory=dict)
    #: The settings that act only in its own pruning, and whether the given settings ask for that.
    pruning_settings: tuple[str, ...] = ()
    prunes_itself: Callable[[Settings], bool] = lambda settings: True
    #: Whether a lower maximum depth gives another tree, and not the top of the same one.
    regrows_for_depth: bool = False
    #: More where a fit takes several times the table's memory, so that fewer folds run at once.
    threads_a_fold: int = 1
    #: The peak memory of training, in arrays of a number for each row and class, as measured.
    class_arrays: Callable[[Settings], float] = lambda settings: 3
    #: Whether even a small table's fit takes so long that Trust makes fewer refits.
    is_slow: bool = False
    #: Whether its estimator takes a `random_state`.
    is_seeded: bool = False
    #: Whether it takes the two-way split of greatest gain, and on a tie the first column's.
    splits_by_gain: bool = False
    #: How it splits, and how it finds its size, for the Learn page.
    splits: str
    stops: str
    #: Why it cannot do the task that `estimators` lacks.
    refusal: str = ""
    #: What it does to the table so as to train on it.
    footnote: str = ""


#: The methods that can cut any tree, and none of which is a setting.
TREE_METHODS = dict.fromkeys(("cost_complexity", "depth", "reduced_error", "error_based"))

BALANCE = Switch(
    label="Balance the classes",
    values=(None, "balanced"),
    help="Rows of rare classes weigh more, so that every class counts the same.",
)
SHORT_THRESHOLDS = Switch(
    label="Short thresholds",
    default=False,
    help="Cut at a round number between two neighbouring values: 47.7, and not 47.682409. The "
    "training rows divide in the same way.",
)


def never(settings: Settings) -> bool:
    """Return False, for a setting that a link may hold but that no form shows."""
    return False


def count(label: str, default: int, least: int = 1, **options: Any) -> Number:
    return Number(label=label, default=default, least=least, whole=True, **options)


def limit(
    label: str, blank: str = "No limit", default: int | None = None, **options: Any
) -> Number:
    return Number(label=label, default=default, least=1, whole=True, blank=blank, **options)


def max_depth(default: int | None = None) -> Number:
    return limit("Maximum depth", default=default, help="The most questions on the way to a leaf.")


def depth_words(settings: Settings, usual: int | None = None) -> list[str]:
    depth = settings["max_depth"]
    if depth == usual:
        return []
    return [f"maximum depth {depth}" if depth else "no maximum depth"]
