"""A project as named parts."""

import json

import msgspec
import numpy as np

from dtree_core.errors import DataError
from dtree_core.project import records
from dtree_core.project.parts import CONTENTS, check_sizes, model_part, table_part
from dtree_core.project.project import Project, Setup, Version
from dtree_core.project.results import StoredModel, StoredResult
from dtree_core.project.tables import ReadingOptions


def pack(project: Project) -> dict[str, bytes]:
    """`project.json`, and each table and model under a name that holds its SHA-256.

    What it gives always opens again. So if the models are over the limit, it leaves out the steps
    furthest from the current one, and raises `DataError` if that step alone is too large.
    """
    history, position = project.history, project.position
    while True:
        parts = _Writer().parts_of(history, position, len(project.history) - len(history))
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
    def __init__(self) -> None:
        self._parts: dict[str, bytes] = {}

    def parts_of(
        self, history: tuple[Version, ...], position: int, steps_left_out: int
    ) -> dict[str, bytes]:
        setups = {id(version.setup): version.setup for version in history}
        record = records.ProjectRecord(
            records.FORMAT.name,
            records.FORMAT.version,
            [self._setup(setup) for setup in setups.values()],
            [self._version(version, list(setups).index(id(version.setup))) for version in history],
            position,
            steps_left_out,
        )
        plain = msgspec.to_builtins(record, enc_hook=np.generic.item)
        # A file's name may hold a lone surrogate, which only `json` can write.
        contents = json.dumps(plain, separators=(",", ":")).encode()
        return {CONTENTS: contents} | dict(sorted(self._parts.items()))

    def _setup(self, setup: Setup) -> records.SetupRecord:
        source = setup.source
        self._parts[table_part(source.digest)] = source.raw
        return records.SetupRecord(
            records.SourceRecord(source.name, source.digest, source.example),
            ReadingOptions(**setup.options),
            setup.problem,
            tuple(
                records.PinRecord(pin.name, self._result(pin.result), pin.is_renamed)
                for pin in setup.pins
            ),
            setup.score,
            setup.goal,
        )

    def _version(self, version: Version, setup: int) -> records.VersionRecord:
        result, opened = version.result, version.opened
        return records.VersionRecord(
            setup,
            self._result(result) if result else None,
            records.OpenedRecord(opened.name, self._model(opened.stored)) if opened else None,
        )

    def _result(self, result: StoredResult) -> records.ResultRecord:
        cv = records.CrossValidationRecord(**vars(result.cv)) if result.cv else None
        model = self._model(result.stored)
        return records.ResultRecord(result.recipe, model, result.study_digest, cv, result.seconds)

    def _model(self, stored: StoredModel) -> str:
        self._parts[model_part(stored.digest)] = stored.raw
        return stored.digest
