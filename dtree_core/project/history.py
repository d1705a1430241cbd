"""Describe the steps of a project's history, and the work that a change sets aside."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dtree_core.decisions.goal import Goal
from dtree_core.model_selection.experiment import Problem
from dtree_core.models.leaf_names import LeafName
from dtree_core.models.model import Model
from dtree_core.prepare_steps import first_name
from dtree_core.project.added_files import ADDED, without_added
from dtree_core.project.pins import FrozenPin, Pin
from dtree_core.project.reading_options import layout_of
from dtree_core.project.stored_fit import StoredFit

#: Undo reaches back this many steps.
MOST_UNDOS = 20
#: The work on this many other sheets and targets is kept, and beyond that any that has pins.
MOST_SET_ASIDE = 50
#: A project keeps this many names of leaves.
MOST_LEAF_NAMES = 500


@dataclass(frozen=True)
class Analysis:
    """One reading of the table and one problem. Undo between its models keeps the rest of it."""

    options: Mapping[str, Any]
    problem: Problem
    pins: tuple[Pin, ...] = ()
    #: The key of the score that pages show, or None for the usual one.
    score: str | None = None
    goal: Goal = field(default_factory=Goal)
    #: The oldest first.
    frozen_pins: tuple[FrozenPin, ...] = ()
    #: The oldest first. One that the current tree has no leaf for waits for a tree that has.
    leaf_names: tuple[LeafName, ...] = ()

    @property
    def pin_names(self) -> list[str]:
        return [pin.name for pin in self.pins] + [pin.name for pin in self.frozen_pins]

    @property
    def experiment_key(self) -> tuple[Any, ...]:
        return self.options, self.problem

    @property
    def subject(self) -> tuple[Any, ...]:
        """Return the layout and the target. Work on one subject is set aside for another."""
        target = first_name(self.options.get("steps", ()), self.problem.target)
        return layout_of(self.options), target, self.problem.task


@dataclass(frozen=True)
class Snapshot:
    """One step of the history. Steps that differ only in their model share one `Analysis`."""

    analysis: Analysis
    #: None until a page first needs a model.
    result: StoredFit | None = None
    #: A saved model that stands in for the result while it is open, and the name of its file.
    opened: Model | None = None
    opened_name: str = ""
    #: False for one from a file, until its models have been compared with its table.
    is_checked: bool = field(default=True, compare=False)


def with_changed_analysis(
    history: Sequence[Snapshot], old: Analysis, changes: Mapping[str, Any]
) -> tuple[Snapshot, ...]:
    """Return the steps with these changes in `old`, and in any that differs only in its names."""
    changed = {
        id(each): replace(each, **changes)
        for each in (step.analysis for step in history)
        if replace(each, leaf_names=old.leaf_names) == old
    }
    return tuple(replace(s, analysis=changed.get(id(s.analysis), s.analysis)) for s in history)


def set_aside_after(
    set_aside: Sequence[Snapshot], left: Snapshot, reached: Snapshot
) -> tuple[Snapshot, ...]:
    """Return the latest work on each subject but the one that is reached, latest first."""
    subjects = left.analysis.subject, reached.analysis.subject
    if subjects[0] == subjects[1]:
        return tuple(set_aside)
    every = (left, *(each for each in set_aside if each.analysis.subject not in subjects))
    kept = (each for i, each in enumerate(every) if i < MOST_SET_ASIDE or each.analysis.pin_names)
    digest = reached.result and reached.result.experiment_digest
    # Naming the encoding that was guessed leaves the same rows, and so nothing to come back to.
    return tuple(
        each
        for each in kept
        if not (each.result and each.result.experiment_digest == digest)
        or each.analysis.options.get("sheet") != reached.analysis.options.get("sheet")
    )


def without_undone_files(aside: Snapshot, current: Analysis) -> Snapshot:
    """Return set-aside work without the added files that its sheet no longer has."""
    options, kept = aside.analysis.options, current.options.get(ADDED, ())
    own = options.get(ADDED, ())
    if options.get("sheet") != current.options.get("sheet") or own == kept[: len(own)]:
        return aside
    options = without_added(options) | ({ADDED: kept} if kept else {})
    return replace(aside, analysis=replace(aside.analysis, options=options), is_checked=False)


def pins_only_in(some: Sequence[Snapshot], others: Sequence[Snapshot]) -> tuple[str, ...]:
    """Return the names of the pins that `some` have and `others` lack."""
    elsewhere = {pin.name for snapshot in others for pin in snapshot.analysis.pins}
    names = (pin.name for snapshot in some for pin in snapshot.analysis.pins)
    return tuple(name for name in names if name not in elsewhere)
