"""Read the files that a command names, and print what it has to say."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from dtree_core.errors import DataError
from dtree_core.io.mapped_text import mapped_text
from dtree_core.io.read import limits
from dtree_core.io.read.formats.detection import sheet_guesses
from dtree_core.io.read.table import bytes_of
from dtree_core.models.model import Model
from dtree_core.project.model_files import open_model_file
from dtree_core.project.project import Project
from dtree_core.project.tables import Source
from dtree_core.scoring.batch import ScoredFile, score_file
from dtree_core.text.notes import Note, warnings_among

OTHER_READING = "To read the file in another way, open it in the dashboard, or change the file."


def source_of(path: Path) -> Source:
    return Source(path.name, bytes_of(path))


def model_of(path: Path) -> tuple[Model, Project | None]:
    try:
        model, project = open_model_file(path)
    except DataError as error:
        if path.suffix.lower() in (".dtree", ".json"):
            raise
        raise DataError(f"{error} The project or the model comes first in the command.") from error
    warn(project.notes if project else ())
    return model, project


def scored_file(
    model: Model, chosen: Mapping[str, Any], path: Path, *, used_only: bool = False
) -> ScoredFile:
    """Return a file's answers. It is read in a project's `chosen` sheet and encoding, if they fit.

    With `used_only`, the result is good only for its answers and its download.
    """
    may_map = used_only and "encoding" not in chosen
    if may_map and (text := mapped_text(path, limits.SIZE.value * limits.MEGABYTE)):
        return score_file(model, text, {}, used_only=True)
    source = source_of(path)
    scored = score_file(model, source.raw, source.options_like(chosen), used_only=used_only)
    warn(sheet_guesses(scored.table.reading_notes))
    return scored


def warn(notes: Iterable[Note]) -> None:
    """Print the warnings and any guess of a sheet, and where a guess can be changed."""
    notes = list(notes)
    sheets, warnings = sheet_guesses(notes), warnings_among(notes)
    for sentence in dict.fromkeys(map(str, sheets + warnings)):
        print(f"Warning: {sentence}", file=sys.stderr)
    if sheets or any(each.remedy or each.code == "encoding_guessed" for each in warnings):
        print(OTHER_READING, file=sys.stderr)


def warn_with_remedy(note: Note, options: str) -> None:
    print(f"Warning: {note} Remedy: {options}", file=sys.stderr)


def say(text: object) -> None:
    """Print a line, even where the terminal's encoding lacks one of its characters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(str(text).encode(encoding, "replace").decode(encoding))
