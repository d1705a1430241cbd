"""Hand a file back with a model's predictions: `dtree-lab score`."""

import argparse
from pathlib import Path

from dtree_core.cli.console import model_of, say, scored_file, warn
from dtree_core.errors import DataError
from dtree_core.io.files import write_file
from dtree_core.text.phrases import counted

_TEXT = {".csv", ".tsv", ".txt"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a project or a saved model")
    parser.add_argument("file", type=Path, metavar="FILE", help="the rows to predict")
    about = "the same file, with columns added"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=about)


def run(given: argparse.Namespace) -> None:
    result = scored_file(*model_of(given.model), given.file)
    download, suffix = result.download, given.output.suffix.lower()
    if suffix != download.suffix and not {suffix, download.suffix} <= _TEXT:
        raise DataError(f"This file comes back as {download.suffix}. End the output's name so.")
    write_file(given.output, download.write())
    warn([*result.warnings, *download.notes])
    say(f"Predicted {counted(len(result.batch.added), 'row')}.")
