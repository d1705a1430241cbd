"""Write a model in the form that the output's extension names: `dtree-lab export`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from dtree_core.cli.console import model_of, warn
from dtree_core.codegen.python import to_python
from dtree_core.codegen.rules import ranked_rules
from dtree_core.codegen.sql import DIALECTS, sql_with_notes
from dtree_core.codegen.sql.names import unused_name
from dtree_core.errors import DataError
from dtree_core.io.files import write_file
from dtree_core.models.model import Model
from dtree_core.models.saved import exported_json
from dtree_core.project.project import Project
from dtree_core.render.dot import to_dot
from dtree_core.render.svg import to_svg
from dtree_core.reports.slide import model_slide, slide_file, slide_of
from dtree_core.reports.summary import Summary
from dtree_core.reports.workbook import excel_size_warning, make_workbook
from dtree_core.text.phrases import joined

_OF_A_MODEL: dict[str, Callable[[Model], str]] = {
    ".py": to_python,
    ".json": exported_json,
    ".txt": ranked_rules,
    ".svg": to_svg,
    ".dot": to_dot,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a project or a saved model")
    about = f"ends in {joined(['.sql', *_OF_A_MODEL, '.pptx'])}; for a project also .xlsx or .html"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=about)
    parser.add_argument("--dialect", choices=list(DIALECTS), default="sqlite", help="for .sql")
    parser.add_argument("--table", default="data", help="for .sql: the table to read")


def run(given: argparse.Namespace) -> None:
    suffix, of_a_project = given.output.suffix.lower(), [".xlsx", *given.writers]
    if suffix not in (known := [".sql", *_OF_A_MODEL, ".pptx", *of_a_project]):
        raise DataError(f"The output's name must end in {joined(known)}.")
    model, project = model_of(given.model)
    if suffix == ".sql":
        content: bytes | str = _sql(model, project, given)
    elif suffix in _OF_A_MODEL:
        content = _OF_A_MODEL[suffix](model)
    elif suffix == ".pptx":
        slide = slide_of(Summary.of(project)) if project else model_slide(model, given.model.name)
        content = slide_file(slide)
    elif project is None:
        raise DataError(f"A saved model has no rows, and {suffix} needs them. Give a project file.")
    else:
        summary = Summary.of(project)
        if suffix == ".xlsx":
            warn(filter(None, [excel_size_warning(summary.account.listed)]))
            content = make_workbook(summary)
        else:
            content = given.writers[suffix](summary)
    write_file(given.output, content)


def _sql(model: Model, project: Project | None, given: argparse.Namespace) -> str:
    schema = model.schema
    taken = [schema.target, *(column.name for column in schema.inputs)]
    taken += project.loaded.unprepared.columns if project else ()
    query, notes = sql_with_notes(model, given.dialect, given.table, unused_name(taken), taken)
    warn(notes)
    return query
