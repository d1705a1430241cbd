"""Write a project as named parts."""

import json
from collections.abc import Sequence

import msgspec
import numpy as np

from dtree_core.errors import DataError
from dtree_core.project import records
from dtree_core.project.added_files import ADDED, AddedFile, without_added
from dtree_core.project.history import Analysis, Snapshot
from dtree_core.project.parts import CONTENTS, check_sizes, model_part, table_part
from dtree_core.project.project import Project
from dtree_core.project.reading_options import ReadingOptions
from dtree_core.project.stored_fit import Part, StoredFit


def pack(project: Project) -> dict[str, bytes]:
    """Return `project.json`, and each file and model under a name that holds its SHA-256.

    What it gives always opens again. So if the models are over the limit, it leaves out the steps
    furthest from the current one, and raises `DataError` if that step alone is too large.
    """
    history, position = project.history, project.position
    while True:
        parts = _Writer(project).parts_of(history, position)
        try:
            check_sizes({name: len(raw) for name, raw in parts.items()})
        except DataError:
            if len(history) == 1:
                raise
        else:
            return parts
        if 2 * position >= len(history):
            history, position = history[1:], position - 1
        else:
            history = history[:-1]


class _Writer:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._parts = {table_part(project.source.digest): project.source.raw}

    def parts_of(self, history: Sequence[Snapshot], position: int) -> dict[str, bytes]:
        set_aside = self._project.set_aside
        analyses = {id(each.analysis): each.analysis for each in (*history, *set_aside)}
        places = {key: place for place, key in enumerate(analyses)}
        record = records.ProjectRecord(
            records.FORMAT.name,
            records.FORMAT.version,
            [self._analysis(analysis) for analysis in analyses.values()],
            [self._snapshot(each, places[id(each.analysis)]) for each in history],
            position,
            len(self._project.history) - len(history),
            [self._snapshot(each, places[id(each.analysis)]) for each in set_aside],
        )
        plain = msgspec.to_builtins(record, enc_hook=np.generic.item)
        # A file's name may hold a lone surrogate, which only `json` can write.
        contents = json.dumps(plain, separators=(",", ":")).encode()
        return {CONTENTS: contents} | dict(sorted(self._parts.items()))

    def _analysis(self, analysis: Analysis) -> records.AnalysisRecord:
        source = self._project.source
        return records.AnalysisRecord(
            records.SourceRecord(source.name, source.digest, source.example),
            ReadingOptions(**without_added(analysis.options)),
            analysis.problem,
            tuple(
                records.PinRecord(pin.name, self._fit(pin.result), pin.is_renamed)
                for pin in analysis.pins
            ),
            analysis.score,
            analysis.goal,
            tuple(map(self._added, analysis.options.get(ADDED, ()))),
            tuple(
                records.FrozenPinRecord(
                    pin.name, self._model(pin.part), pin.unseen, pin.rows_digest
                )
                for pin in analysis.frozen_pins
            ),
            analysis.leaf_names,
        )

    def _added(self, file: AddedFile) -> records.AddedFileRecord:
        self._parts[table_part(file.digest)] = file.raw
        options = ReadingOptions(**file.options)
        return records.AddedFileRecord(file.name, file.digest, options, file.left_out)

    def _snapshot(self, snapshot: Snapshot, analysis: int) -> records.SnapshotRecord:
        result, opened = self._fit(snapshot.result) if snapshot.result else None, None
        if model := snapshot.opened:
            opened = records.OpenedRecord(snapshot.opened_name, self._model(Part.of(model)))
        return records.SnapshotRecord(analysis, result, opened)

    def _fit(self, fit: StoredFit) -> records.FitRecord:
        cv = records.CrossValidationRecord(**vars(fit.cv)) if fit.cv else None
        own = fit.recipe
        recipe = records.RecipeRecord(
            own.algorithm, own.task, own.all_settings, own.steps, own.seed, own.decision
        )
        return records.FitRecord(
            recipe, self._model(fit.part), fit.experiment_digest, cv, fit.seconds
        )

    def _model(self, part: Part) -> str:
        self._parts[model_part(part.digest)] = part.raw
        return part.digest
