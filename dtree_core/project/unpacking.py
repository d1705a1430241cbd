"""Read projects from their parts. The type and range of each single value are in `records`."""

import hashlib
from collections.abc import Callable, Mapping

from msgspec.structs import asdict

from dtree_core.errors import DataError
from dtree_core.model_selection.experiment import Problem
from dtree_core.model_selection.scores import COST, SCORES
from dtree_core.models.model import Model
from dtree_core.models.saved.versioned import decode_versioned
from dtree_core.project import notes, records
from dtree_core.project.added_files import ADDED, AddedFile
from dtree_core.project.history import MOST_UNDOS, Analysis, Snapshot
from dtree_core.project.parts import (
    CONTENTS,
    MOST_TABLES,
    check_sizes,
    model_part,
    require,
    table_part,
)
from dtree_core.project.pins import FrozenPin, Pin
from dtree_core.project.problems import check_division
from dtree_core.project.project import Project
from dtree_core.project.stored_fit import Part, StoredFit
from dtree_core.project.tables import Source
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.stored_settings import completed
from dtree_core.training.fit import CrossValidation

#: Whether a source really is the bundled example that it names.
IsExample = Callable[[Source], bool]
_MISFIT = "The steps of its history do not fit together."


def unpack(parts: Mapping[str, bytes], is_example: IsExample | None = None) -> Project:
    """Return the current project, with its table read and its current models checked against it.

    The other steps' models are decoded and checked when Undo or Redo reaches them.
    """
    return unpack_all(parts, is_example)[0].checked()


def unpack_all(parts: Mapping[str, bytes], is_example: IsExample | None = None) -> list[Project]:
    """Return a project for each table, the current one first. Only format 1 can hold several.

    No table is read, so each has yet to be `checked`. Parts that nothing names are passed over. A
    table that `is_example` does not know becomes a file of the user's own. Raises `DataError` if
    the parts are damaged, too large or too new.
    """
    if CONTENTS not in parts:
        raise DataError(records.FORMAT.foreign)
    check_sizes({CONTENTS: len(parts[CONTENTS])})
    outline = decode_versioned(parts[CONTENTS], records.Outline, records.FORMAT)
    n_steps = len(outline.history) + len(outline.set_aside)
    require(len(outline.history) <= MOST_UNDOS + 1 and len(outline.setups) <= n_steps, _MISFIT)
    record = decode_versioned(parts[CONTENTS], records.ProjectRecord, records.FORMAT)
    used = {step.setup for step in (*record.history, *record.set_aside)}
    require(record.position < len(record.history) and used == {*range(len(record.setups))}, _MISFIT)
    tables = [(each.source.table, each.source.example) for each in record.setups]
    require(len(set(tables)) <= (MOST_TABLES if record.version == 1 else 1), "It has many tables.")

    reader = _Reader(parts, is_example)
    analyses = [reader.analysis(each) for each in record.setups]
    latest_first = sorted(range(len(record.history)), key=lambda i: abs(i - record.position))
    projects = []
    for table in dict.fromkeys(tables[record.history[i].setup] for i in latest_first):
        own = [i for i, step in enumerate(record.history) if tables[step.setup] == table]
        current = max((i for i in own if i <= record.position), default=own[-1])
        history, set_aside = (
            tuple(reader.snapshot(step, analyses[step.setup]) for step in steps)
            for steps in ([record.history[i] for i in own], record.set_aside)
        )
        source = reader.source(record.setups[record.history[current].setup].source)
        projects.append(Project(source, history, own.index(current), set_aside))
    if record.steps_left_out:
        projects[0] = projects[0].with_notes([notes.steps_left_out(n_steps=record.steps_left_out)])
    return projects


class _Reader:
    """A reader of records. What was one object in the saved project becomes one object again."""

    def __init__(self, parts: Mapping[str, bytes], is_example: IsExample | None) -> None:
        self._parts, self._is_example = parts, is_example
        self._sizes = {CONTENTS: len(parts[CONTENTS])}
        self._fits: dict[str, StoredFit] = {}
        self._opened: dict[str, Model] = {}

    def analysis(self, record: records.AnalysisRecord) -> Analysis:
        problem = record.problem
        check_division(problem)
        pins = tuple(
            Pin(pin.name, self._fit(pin.result, problem), pin.is_renamed) for pin in record.pins
        )
        recipes = [pin.result.recipe for pin in pins]
        require(
            len({pin.name for pin in pins}) == len(pins)
            and all(recipes.count(recipe) == 1 for recipe in recipes),
            "A pinned model is repeated.",
        )
        suitable = (key for key, score in SCORES.items() if score.task is problem.task)
        require(record.score in (None, *suitable), "A score does not suit its target.")
        goal = record.goal.checked()
        added = tuple(map(self._added, record.added))
        options = record.options.given | ({ADDED: added} if added else {})
        frozen = tuple(
            FrozenPin(pin.name, self._model(pin.model), pin.unseen, pin.rows)
            for pin in record.frozen_pins
        )
        return Analysis(options, problem, pins, record.score, goal, frozen, record.leaf_names)

    def _added(self, record: records.AddedFileRecord) -> AddedFile:
        options = record.options.given
        require(options.keys().isdisjoint(("kinds", "orders", "steps")), _MISFIT)
        raw = self._part(table_part(record.table), record.table)
        return AddedFile(record.name, raw, options, record.left_out)

    def snapshot(self, record: records.SnapshotRecord, analysis: Analysis) -> Snapshot:
        result = self._fit(record.result, analysis.problem) if record.result else None
        if not (opened := record.opened):
            return Snapshot(analysis, result, is_checked=False)
        if opened.model not in self._opened:
            self._opened[opened.model] = self._model(opened.model).model()
        return Snapshot(analysis, result, self._opened[opened.model], opened.name, is_checked=False)

    def source(self, record: records.SourceRecord) -> Source:
        raw = self._part(table_part(record.table), record.table)
        source = Source(record.name, raw, record.example)
        is_false = source.example and self._is_example and not self._is_example(source)
        return Source(record.name, raw) if is_false else source

    def _fit(self, record: records.FitRecord, problem: Problem) -> StoredFit:
        require(record.recipe.task is problem.task, "A model does not suit its target.")
        key = repr(record)
        if key in self._fits:
            return self._fits[key]
        recipe = _recipe(record.recipe)
        cv = CrossValidation(**asdict(record.cv)) if record.cv else None
        require(
            recipe.is_edited
            if cv is None
            else not recipe.is_edited
            and record.seconds is not None
            and cv.fold_scores.keys() >= {score.key for score in recipe.scores}
            and all(x >= 0 for key, xs in cv.fold_scores.items() if key != COST.key for x in xs),
            "A model's scores do not suit it.",
        )
        fit = StoredFit(recipe, self._model(record.model), cv, record.seconds, record.experiment)
        return self._fits.setdefault(key, fit)

    def _model(self, digest: str) -> Part:
        return Part(self._part(model_part(digest), digest), digest)

    def _part(self, name: str, digest: str) -> bytes:
        require(name in self._parts, "A table or a model is missing.")
        raw = self._parts[name]
        if name not in self._sizes:
            self._sizes[name] = len(raw)
            check_sizes(self._sizes)
            is_whole = hashlib.sha256(raw).hexdigest() == digest
            require(is_whole, "A table or a model has been changed.")
        return raw


def _recipe(record: records.RecipeRecord) -> Recipe:
    settings = completed(record.algorithm, record.task, record.settings)
    try:
        return Recipe(
            record.algorithm, record.task, settings, record.steps, record.seed, record.decision
        )
    except DataError as error:
        raise DataError(records.FORMAT.damaged) from error
