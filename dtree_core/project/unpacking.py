"""A project from its parts. The type and range of each single value are in `records`."""

import hashlib
from collections.abc import Callable, Mapping

from msgspec.structs import asdict

from dtree_core.errors import DataError
from dtree_core.evaluation.fit import CrossValidation
from dtree_core.export.saved.versioned import decode_versioned
from dtree_core.project import notes, records
from dtree_core.project.parts import CONTENTS, check_sizes, model_part, require, table_part
from dtree_core.project.pins import Pin
from dtree_core.project.project import MOST_FILES, MOST_UNDOS, Project, SavedModel, Setup, Version
from dtree_core.project.results import StoredModel, StoredResult
from dtree_core.project.tables import Source, check_division
from dtree_core.selection.scores import COST, SCORES
from dtree_core.selection.study import Problem

#: Whether a source really is the bundled example that it names.
IsExample = Callable[[Source], bool]


def unpack(parts: Mapping[str, bytes], is_example: IsExample | None = None) -> Project:
    """The project, with its current table read and its current models checked against it.

    The other steps' models are decoded and checked when Undo or Redo reaches them. Parts that
    nothing names are passed over. Raises `DataError` if it is damaged, too large or too new.
    A table that `is_example` does not know becomes a file of the user's own.
    """
    if CONTENTS not in parts:
        raise DataError(records.FORMAT.foreign)
    check_sizes({CONTENTS: len(parts[CONTENTS])})
    record = decode_versioned(parts[CONTENTS], records.ProjectRecord, records.FORMAT)
    require(
        record.position < len(record.history) <= MOST_UNDOS + 1
        and {version.setup for version in record.history} == set(range(len(record.setups))),
        "The steps of its history do not fit together.",
    )
    reader = _Reader(parts, is_example)
    setups = [reader.setup(setup) for setup in record.setups]
    require(len({setup.source for setup in setups}) <= MOST_FILES, "It holds too many tables.")
    history = tuple(reader.version(version, setups[version.setup]) for version in record.history)
    said = (notes.steps_left_out(n_steps=record.steps_left_out),) if record.steps_left_out else ()
    return Project(history, record.position, said).checked()


class _Reader:
    """What was one object in the project is one object again."""

    def __init__(self, parts: Mapping[str, bytes], is_example: IsExample | None) -> None:
        self._parts, self._is_example = parts, is_example
        self._sizes = {CONTENTS: len(parts[CONTENTS])}
        self._models: dict[str, StoredModel] = {}
        self._sources: dict[records.SourceRecord, Source] = {}
        self._opened: dict[records.OpenedRecord, SavedModel] = {}

    def setup(self, record: records.SetupRecord) -> Setup:
        problem = record.problem
        check_division(problem)
        pins = tuple(
            Pin(pin.name, self._result(pin.result, problem), pin.is_renamed) for pin in record.pins
        )
        recipes = [pin.result.recipe for pin in pins]
        require(
            len({pin.name for pin in pins}) == len(pins)
            and all(recipes.count(recipe) == 1 for recipe in recipes),
            "A pinned model is repeated.",
        )
        suitable = (key for key, score in SCORES.items() if score.task is problem.task)
        require(record.score in (None, *suitable), "A score does not suit its target.")
        source, goal = self._source(record.source), record.goal.checked()
        return Setup(source, record.options.given, problem, pins, record.score, goal)

    def version(self, record: records.VersionRecord, setup: Setup) -> Version:
        result = self._result(record.result, setup.problem) if record.result else None
        opened = self._saved_model(record.opened) if record.opened else None
        return Version(setup, result, opened, is_checked=False)

    def _result(self, record: records.ResultRecord, problem: Problem) -> StoredResult:
        recipe, cv = record.recipe, CrossValidation(**asdict(record.cv)) if record.cv else None
        require(recipe.task is problem.task, "A model does not suit its target.")
        require(
            recipe.is_edited
            if cv is None
            else not recipe.is_edited
            and record.seconds is not None
            and cv.fold_scores.keys() >= {score.key for score in recipe.scores}
            and all(x >= 0 for key, xs in cv.fold_scores.items() if key != COST.key for x in xs),
            "A model's scores do not suit it.",
        )
        stored = self._model(record.model)
        return StoredResult(recipe, stored, cv, record.seconds, record.study)

    def _source(self, record: records.SourceRecord) -> Source:
        if record not in self._sources:
            raw = self._part(table_part(record.table), record.table)
            source = Source(record.name, raw, record.example)
            if source.example and self._is_example and not self._is_example(source):
                source = Source(record.name, raw)
            vars(source)["digest"] = record.table
            self._sources[record] = source
        return self._sources[record]

    def _saved_model(self, record: records.OpenedRecord) -> SavedModel:
        if record not in self._opened:
            stored = self._model(record.model)
            self._opened[record] = SavedModel(record.name, stored.model)
            vars(self._opened[record])["stored"] = stored
        return self._opened[record]

    def _model(self, digest: str) -> StoredModel:
        if digest not in self._models:
            raw = self._part(model_part(digest), digest)
            self._models[digest] = StoredModel(raw=raw, digest=digest)
        return self._models[digest]

    def _part(self, name: str, digest: str) -> bytes:
        require(name in self._parts, "A table or a model is missing.")
        raw = self._parts[name]
        self._sizes[name] = len(raw)
        check_sizes(self._sizes)
        require(hashlib.sha256(raw).hexdigest() == digest, "A table or a model has been changed.")
        return raw
