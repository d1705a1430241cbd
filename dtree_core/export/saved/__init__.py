"""Models as JSON files. `docs/saved-models.md` describes the format."""

import json
import os
from pathlib import Path

from dtree_core.errors import DataError
from dtree_core.export.saved.loading import model_from
from dtree_core.export.saved.saving import model_record, schema_record
from dtree_core.models.model import Model, checked_model

FORMAT, VERSION = "dtree-lab-model", 1


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model as JSON. It holds no rows, but names every category of every column."""
    Path(path).write_text(to_json(model), encoding="utf-8")


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a file of `save_model`. Raises `DataError` if it is damaged, foreign or too new."""
    try:
        return from_json(Path(path).read_bytes())
    except OSError as error:
        raise DataError(
            f"Cannot open {os.fspath(path)!r}: {error.strerror}. Check the path."
        ) from error


def to_json(model: Model) -> str:
    model = checked_model(model)
    record = {
        "format": FORMAT,
        "version": VERSION,
        "schema": schema_record(model.schema),
        "model": model_record(model),
    }
    return json.dumps(record, allow_nan=False, separators=(",", ":")) + "\n"


def from_json(raw: bytes | str) -> Model:
    try:
        record = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise DataError(
            "The file is not whole JSON: it is damaged, or is no saved model."
        ) from error
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise DataError("The file is not a model saved by Decision Tree Lab. Choose another.")
    version = record.get("version")
    if isinstance(version, int) and version > VERSION:
        raise DataError(
            f"The model has format version {version}, which is newer than this release's "
            f"{VERSION}. Upgrade Decision Tree Lab."
        )
    try:
        if version != VERSION:
            raise ValueError("its format version is unknown")
        return model_from(record)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        raise DataError(f"The saved model is damaged: {cause}. Save it again.") from error
