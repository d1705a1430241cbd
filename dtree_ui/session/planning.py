"""Work out the plan and its rows, for the pages that show or export them. They share each job."""

from contextlib import suppress
from functools import partial
from typing import Any

from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.errors import DataError
from dtree_core.models.model import Model
from dtree_core.reports.account import Account, account_of, rank_open_rows, table_source
from dtree_core.scoring.batch import ScoredFile, score_file
from dtree_core.scoring.open_rows import RowSource, open_rows
from dtree_core.training.fit import Fit
from dtree_ui.runtime import jobs
from dtree_ui.session import state


def scored_file(model: Model) -> ScoredFile:
    """Return the model's answers for the file of new rows. Raises `DataError`."""
    chosen = state.workspace().to_predict
    assert chosen
    work = partial(score_file, model.unnamed, chosen[0].raw, chosen[1])
    unnamed = jobs.compute("batch", file_key(model), work, "Predicting")
    return jobs.compute("named", (unnamed, model), partial(_named, unnamed, model), "Predicting")


def file_key(model: Model) -> tuple[Any, ...]:
    """Return what the answers for the file of new rows depend on. A leaf's name changes none."""
    return model.unnamed, state.workspace().to_predict


def _named(unnamed: ScoredFile, model: Model) -> ScoredFile:
    result = unnamed.with_names(model)
    _ = result.download  # It reads the file again, which is work for the job and not for the page.
    return result


def current_account(fit: Fit) -> Account:
    """Return the account of the project's goal, for the rows that were chosen on Decide.

    Until a chosen file can be read, it is a test on past rows.
    """
    space, project = state.workspace(), state.project()
    if space.plan_rows == "table":
        return _account(fit, project.loaded, table_source(project))
    if space.plan_rows == "file" and space.to_predict:
        with suppress(DataError):
            return file_account(fit, space.to_predict[0].name, scored_file(fit.model))
    return _account(fit, None, None)


def table_has_open_rows(fit: Fit) -> bool:
    project = state.project()

    def find() -> bool:
        return len(open_rows(fit.model, table_source(project))) > 0

    return jobs.remember("has_open_rows", (project.loaded, fit.experiment), find)


def file_account(fit: Fit, name: str, scored: ScoredFile) -> Account:
    """Return the account of the project's goal for a file's open rows."""
    return _account(fit, file_key(fit.model), RowSource.of_file(name, scored, fit.model))


def _account(fit: Fit, rows_key: object, source: RowSource | None) -> Account:
    """Return the account. A cut-off changes no probability, so it brings no new analysis."""
    project = state.project()
    goal = project.goal
    key = fit.recipe.with_decision(None), goal.lowest_first

    def gather() -> GainsAnalysis:
        analysis = GainsAnalysis(fit, project.loaded.table.frame, goal.lowest_first)
        return analysis.precompute()

    first = jobs.compute("evidence", key, gather, "Ranking the rows")
    analysis = jobs.remember("evidence", (first, fit), partial(first.with_fit, fit))
    ranking = None
    if source:
        rank = partial(rank_open_rows, analysis, source)
        ranking = jobs.compute("ranking", (first, rows_key), rank, "Ranking the rows")
    if ranking:
        ranking = jobs.remember(
            "ranking", (ranking, analysis), partial(ranking.with_segments, analysis.segments)
        )
    work = partial(account_of, analysis, goal, ranking)
    return jobs.compute("account", (analysis, goal, ranking), work, "Deciding")
