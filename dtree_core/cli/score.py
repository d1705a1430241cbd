"""Hand a file back with a model's predictions: `dtree-lab score`."""

import argparse
import ctypes
import gc
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from dtree_core.cli.console import model_of, say, scored_file, warn
from dtree_core.errors import DataError
from dtree_core.io.files import write_file
from dtree_core.io.read import Table
from dtree_core.io.write import Download
from dtree_core.text.notes import Note, Severity
from dtree_core.text.phrases import counted

_TEXT = {".csv", ".tsv", ".txt"}
_M_MMAP_THRESHOLD = -3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a project or a saved model")
    parser.add_argument("file", type=Path, metavar="FILE", help="the rows to predict")
    about = "the same file, with columns added"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=about)
    about = (
        "how many of the open rows to act on, such as 15%% or 200, where a row with a count "
        "stands for that many; adds rank and act"
    )
    parser.add_argument("--budget", help=about)


def run(given: argparse.Namespace) -> None:
    _return_freed_memory()
    download, n_rows, findings = _scored(given)
    suffix = given.output.suffix.lower()
    if suffix != download.suffix and not {suffix, download.suffix} <= _TEXT:
        raise DataError(f"This file comes back as {download.suffix}. End the output's name so.")
    write_file(given.output, download.blocks())
    findings = [*findings, *download.notes]
    warn(findings)
    say(f"Predicted {counted(n_rows, 'row')}.")
    for each in findings:
        if each.severity is Severity.INFO:
            say(each)


def _return_freed_memory() -> None:
    """Stop the allocators from holding on to large blocks, which would add a fifth to the peak."""
    pa.set_memory_pool(pa.system_memory_pool())
    if set_option := getattr(ctypes.pythonapi, "mallopt", None):  # Only glibc has it.
        set_option(_M_MMAP_THRESHOLD, 2**19)


def _collect() -> None:
    """Free the tables that were let go. Some of what held them refers to itself."""
    gc.collect()
    pa.default_memory_pool().release_unused()


def _scored(given: argparse.Namespace) -> tuple[Download, int, list[Note]]:
    """Return the download, its number of rows and what to say. The table is then let go."""
    if given.budget is None:
        model, project = model_of(given.model)
        chosen = project.options if project else {}
        del project
        _collect()
        result = scored_file(model, chosen, given.file, used_only=True)
        n_rows, said = len(result.batch.added), result.warnings
        result = replace(result, table=Table(pd.DataFrame()))
        _collect()
        return result.download, n_rows, said
    from dtree_core.cli import budget  # It loads scikit-learn, which takes 60 MB.

    goal = budget.goal_of(given.budget)
    model, project = model_of(given.model)
    result = scored_file(model, project.options if project else {}, given.file)
    download, findings = budget.download_with_list(model, project, result, given.file.name, goal)
    return download, len(result.batch.added), [*result.warnings, *findings]
