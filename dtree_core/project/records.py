"""Define `project.json`. `docs/project-files.md` describes it, and how it may grow.

Never change a goal's defaults, a value in `stored_settings.py`, or `experiment_digest` for a
problem that format 1 can describe: that format leaves out what was at its default. An unknown field
is never skipped, since one such as row weights changes every figure.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from dtree_core.decisions.goal import Goal
from dtree_core.model_selection.experiment import Problem
from dtree_core.models.leaf_names import LeafName
from dtree_core.models.saved.versioned import FileFormat
from dtree_core.project.added_files import MOST_ADDED
from dtree_core.project.history import MOST_LEAF_NAMES
from dtree_core.project.pins import LONGEST_NAME, MOST_PINS
from dtree_core.project.reading_options import ReadingOptions
from dtree_core.recipes.steps import Decision, Step
from dtree_core.schema import Task

FORMAT = FileFormat(
    name="dtree-lab-project",
    version=2,
    not_json="The project is damaged: its list of contents is not whole. Open another copy.",
    foreign="The file is not a project saved by Decision Tree Lab. Choose another.",
    newer="The project has format version {found}, which is newer than this release's {known}. "
    "Upgrade Decision Tree Lab.",
    damaged="The project is damaged: a value is missing, out of range or of the wrong type. "
    "Open another copy.",
)

Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Index = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0, le=1e150)]
Figure = Annotated[float, Meta(ge=-1e150, le=1e150)]
LeafNames = Annotated[tuple[LeafName, ...], Meta(max_length=MOST_LEAF_NAMES)]


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The base of all records. It refuses unknown fields, since one could change every figure."""


class SourceRecord(Record, frozen=True):
    name: str
    table: Digest
    example: Annotated[str, Meta(pattern=r"\A[a-z0-9_-]{1,40}\Z")] | None = None


class CrossValidationRecord(Record, frozen=True):
    fold_scores: dict[str, list[Figure]]
    optimistic: bool = False
    nested: bool = False


class RecipeRecord(Record, frozen=True):
    algorithm: str
    task: Task
    #: All of them. Format 1 leaves out those that `stored_settings` lists.
    settings: dict[str, Any] = {}
    steps: tuple[Step, ...] = ()
    seed: int = 0
    decision: Decision | None = None


class FitRecord(Record, frozen=True):
    recipe: RecipeRecord
    model: Digest
    experiment: Digest = field(name="study")
    cv: CrossValidationRecord | None = None
    seconds: Amount | None = None


class PinRecord(Record, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
    result: FitRecord
    is_renamed: bool = False


class FrozenPinRecord(Record, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
    model: Digest
    unseen: bytes
    rows: Digest


class AddedFileRecord(Record, frozen=True):
    name: str
    table: Digest
    options: ReadingOptions
    left_out: bytes = b""


class AnalysisRecord(Record, frozen=True):
    source: SourceRecord
    options: ReadingOptions
    problem: Problem
    pins: Annotated[tuple[PinRecord, ...], Meta(max_length=MOST_PINS)] = ()
    score: str | None = None
    goal: Goal = field(default_factory=Goal)
    added: Annotated[tuple[AddedFileRecord, ...], Meta(max_length=MOST_ADDED)] = ()
    frozen_pins: Annotated[tuple[FrozenPinRecord, ...], Meta(max_length=MOST_PINS)] = ()
    leaf_names: LeafNames = ()


class OpenedRecord(Record, frozen=True):
    name: str
    model: Digest


class SnapshotRecord(Record, frozen=True):
    #: A position in `setups`.
    setup: Index
    result: FitRecord | None = None
    opened: OpenedRecord | None = None


class ProjectRecord(Record, frozen=True):
    format: str
    version: int
    setups: list[AnalysisRecord]
    history: list[SnapshotRecord]
    position: Index
    #: How many steps of the history there was no room for.
    steps_left_out: Index = 0
    set_aside: list[SnapshotRecord] = []


class _Skipped(Struct, gc=False):
    """Any object, none of whose fields is decoded."""


class Outline(Struct):
    """The lengths of a project's lists, which are quick to count however long they are."""

    setups: list[_Skipped]
    history: list[_Skipped]
    set_aside: Annotated[list[_Skipped], Meta(max_length=2000)] = []
