"""Add a list to act on to a scored file: `dtree-lab score --budget`."""

import pandas as pd
from msgspec.structs import replace

from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import AMOUNTS, Goal
from dtree_core.errors import DataError
from dtree_core.io.write import Download, with_columns
from dtree_core.models.model import Model
from dtree_core.project.checking import check_project
from dtree_core.project.project import Project
from dtree_core.reports.account import account_of, saved_model_list, warnings_of_check
from dtree_core.reports.plan_verdict import caveats_beside
from dtree_core.scoring.action_list import ActionList, Ranking
from dtree_core.scoring.batch import ScoredFile
from dtree_core.scoring.notes import no_open_rows
from dtree_core.scoring.open_rows import RowSource, open_rows
from dtree_core.text.notes import Note, warnings_among
from dtree_core.trust.verdict import verdict_of


def download_with_list(
    model: Model, project: Project | None, result: ScoredFile, name: str, goal: Goal
) -> tuple[Download, list[Note]]:
    """Return the file with its answers and its list, and what there is to say of the list."""
    listed, findings = _list(model, project, RowSource.of_file(name, result, model), goal)
    if project:
        findings += warnings_of_check(check_project(project, result, name), listed)
    added = _with_list(result.batch.added, listed)
    return with_columns(result.raw, result.options, added, outline=result.outline), findings


def goal_of(budget: str) -> Goal:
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
    analysis = None
    if project and project.fit and not project.opened:
        analysis = GainsAnalysis(project.fit, project.loaded.table.frame, project.goal.lowest_first)
    rows = open_rows(model, source, has_counts=analysis.has_counts if analysis else None)
    if not len(rows):
        raise DataError(str(no_open_rows(name=source.name, target=model.schema.target)))
    if project is None or analysis is None:
        return saved_model_list(Ranking.by_saved_model(rows, model), goal)
    account = account_of(analysis, goal, Ranking.of(rows, analysis.segments))
    assert account.listed
    verdict = verdict_of(analysis.fit, project.score)
    beside = caveats_beside(verdict, account.plan, project.score)
    caveats = [*warnings_among(verdict.in_brief), *beside]
    return account.listed, [*account.findings, *caveats]


def _with_list(added: pd.DataFrame, listed: ActionList) -> pd.DataFrame:
    """Return the added columns and the list's. A row whose outcome is known has no rank."""
    ours = listed.table()[["rank", "act", "segment", "reason"]]
    ours = ours.drop(columns=added.columns, errors="ignore")  # Named leaves give every row one.
    ours = ours.astype({"rank": "Int64"}).reindex(added.index)
    return pd.concat([added, ours.fillna({"act": "no"})], axis=1)
