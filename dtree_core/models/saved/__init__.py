"""Models as JSON files. `docs/saved-models.md` describes the format."""

import json
import os
from pathlib import Path

import msgspec
import numpy as np

from dtree_core.models.model import Model, checked_model
from dtree_core.models.saved.loading import check_steps, model_from, schema_from, with_cutoff
from dtree_core.models.saved.records import ModelFile
from dtree_core.models.saved.saving import cutoff_record, model_record, schema_record
from dtree_core.models.saved.stripping import without_unused_values
from dtree_core.models.saved.upgrading import upgrade_float32_cuts, upgrade_typical_sizes
from dtree_core.models.saved.versioned import FileFormat, decode_versioned

FORMAT = FileFormat(
    name="dtree-lab-model",
    version=3,
    not_json="The file is not whole JSON: it is damaged, or is no saved model.",
    foreign="The file is not a model saved by Decision Tree Lab. Choose another.",
    newer="The model has format version {found}, which is newer than this release's {known}. "
    "Upgrade Decision Tree Lab.",
    damaged="The saved model is damaged. A value is missing, out of range or of the wrong type. "
    "Save it again.",
)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model as JSON. It holds no rows, and no value of a column that it does not use.

    Parameters
    ----------
    model : Model or fitted estimator
        The model to save.
    path : str or path
        The file to write. One that exists is replaced.
    """
    Path(path).write_text(exported_json(model), encoding="utf-8")


def exported_json(model: Model) -> str:
    """Return the JSON to hand to others: it holds no value of a column that is not used."""
    return to_json(without_unused_values(checked_model(model)))


def to_json(model: Model) -> str:
    """Return the whole model as JSON, for a project, which holds the table too."""
    model = checked_model(model)
    records = schema_record(model.schema), model_record(model), cutoff_record(model)
    file = ModelFile(FORMAT.name, FORMAT.version, *records)
    try:
        return msgspec.json.encode(file, enc_hook=_plain).decode() + "\n"
    except UnicodeEncodeError:  # A text holds a lone surrogate, which only `json` can write.
        return json.dumps(msgspec.to_builtins(file, enc_hook=_plain), separators=(",", ":")) + "\n"


def from_json(raw: bytes | str) -> Model:
    file = decode_versioned(raw, ModelFile, FORMAT)
    if file.version < 3:
        upgrade_float32_cuts(file.model)
        upgrade_typical_sizes(file)
    model = with_cutoff(model_from(file.model, schema_from(file.schema)), file.cutoff)
    check_steps(model)
    return model


def _plain(value: object) -> object:
    """msgspec writes no subclass of a built-in type, and a class may be one, as NumPy's are."""
    if isinstance(value, np.generic):
        return value.item()
    return next(kind(value) for kind in (str, int, float) if isinstance(value, kind))
