"""Read the files that a command names, and print what it has to say."""

import sys
from collections.abc import Iterable
from pathlib import Path

from dtree_core.io.read.table import bytes_of
from dtree_core.models.model import Model
from dtree_core.project.model_files import open_model_file
from dtree_core.project.project import Project
from dtree_core.project.tables import Source
from dtree_core.scoring.batch import ScoredFile, score_file
from dtree_core.text.notes import Note, warnings_among


def source_of(path: Path) -> Source:
    return Source(path.name, bytes_of(path))


def model_of(path: Path) -> tuple[Model, Project | None]:
    model, project = open_model_file(path)
    warn(project.notes if project else ())
    return model, project


def scored_file(
    model: Model, project: Project | None, path: Path, *, used_only: bool = False
) -> ScoredFile:
    """Return a file's answers. It is read in the project's sheet and encoding, where they fit."""
    source = source_of(path)
    options = source.options_like(project.options) if project else {}
    return score_file(model, source.raw, options, used_only=used_only)


def warn(notes: Iterable[Note]) -> None:
    for sentence in dict.fromkeys(map(str, warnings_among(notes))):
        print(f"Warning: {sentence}", file=sys.stderr)


def say(text: object) -> None:
    """Print a line, even where the terminal's encoding lacks one of its characters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(str(text).encode(encoding, "replace").decode(encoding))
