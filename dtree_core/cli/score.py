"""Hand a file back with a model's predictions: `dtree-lab score`."""

import argparse
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from dtree_core.cli.console import model_of, say, scored_file, warn
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import AMOUNTS, Goal
from dtree_core.errors import DataError
from dtree_core.io.files import write_file
from dtree_core.io.write import with_columns
from dtree_core.models.model import Model
from dtree_core.project.checking import check_project
from dtree_core.project.project import Project
from dtree_core.reports.account import account_of, saved_model_list, warnings_of_check
from dtree_core.scoring.action_list import ActionList, Ranking
from dtree_core.scoring.notes import no_open_rows
from dtree_core.scoring.open_rows import RowSource, open_rows
from dtree_core.text.notes import Note, Severity
from dtree_core.text.phrases import counted

_TEXT = {".csv", ".tsv", ".txt"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a project or a saved model")
    parser.add_argument("file", type=Path, metavar="FILE", help="the rows to predict")
    about = "the same file, with columns added"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=about)
    about = "how many of the open rows to act on, such as 15%% or 200; adds rank and act"
    parser.add_argument("--budget", help=about)


def run(given: argparse.Namespace) -> None:
    goal = None if given.budget is None else _goal(given.budget)
    model, project = model_of(given.model)
    result = scored_file(model, project, given.file, used_only=goal is None)
    findings: list[Note] = []
    if goal is None:
        download = result.download
    else:
        source = RowSource.of_file(given.file.name, result, model)
        listed, findings = _list(model, project, source, goal)
        if project:
            findings += warnings_of_check(check_project(project, result, source.name))
        added = _with_list(result.batch.added, listed)
        download = with_columns(result.raw, result.options, added, outline=result.outline)
    suffix = given.output.suffix.lower()
    if suffix != download.suffix and not {suffix, download.suffix} <= _TEXT:
        raise DataError(f"This file comes back as {download.suffix}. End the output's name so.")
    write_file(given.output, download.blocks())
    warn([*result.warnings, *findings, *download.notes])
    say(f"Predicted {counted(len(result.batch.added), 'row')}.")
    for each in findings:
        if each.severity is Severity.INFO:
            say(each)


def _goal(budget: str) -> Goal:
    name = "percent" if budget.strip().endswith("%") else "rows"
    try:
        amount = AMOUNTS[name].checked(AMOUNTS[name].parsed(budget))
    except DataError:
        amount = None
    if amount is None:
        raise DataError(
            f"--budget takes a share up to 100%, such as 15%, or a whole number of rows, such as "
            f"200. It cannot be {budget[:40]!r}."
        )
    return replace(Goal(), **{name: amount})


def _list(
    model: Model, project: Project | None, source: RowSource, goal: Goal
) -> tuple[ActionList, list[Note]]:
    if not len(rows := open_rows(model, source)):
        raise DataError(str(no_open_rows(name=source.name, target=model.schema.target)))
    if project is None or project.fit is None or project.opened:
        return saved_model_list(Ranking.by_saved_model(rows, model), goal)
    analysis = GainsAnalysis(project.fit, project.loaded.table.frame, project.goal.lowest_first)
    account = account_of(analysis, goal, Ranking.of(rows, analysis.segments))
    assert account.listed
    return account.listed, account.findings


def _with_list(added: pd.DataFrame, listed: ActionList) -> pd.DataFrame:
    """Return the added columns and the list's. A row whose outcome is known has no rank."""
    ours = listed.table()[["rank", "act", "segment", "reason"]]
    ours = ours.drop(columns=added.columns, errors="ignore")  # Named leaves give every row one.
    ours = ours.astype({"rank": "Int64"}).reindex(added.index)
    return pd.concat([added, ours.fillna({"act": "no"})], axis=1)
