"""Projects to hand over, made without the dashboard."""

import dataclasses

from msgspec.structs import replace

from dtree_core.project.problems import first_problem, with_features
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.reports.account import account_of, rank_open_rows, table_source
from dtree_core.reports.summary import Summary


def project_of(table, recipe=None, target="y", **problem):
    raw = table if isinstance(table, bytes) else table.to_csv(index=False).encode()
    loaded = load(Source("table.csv", raw), {})
    asked = replace(first_problem(loaded, target), **problem)
    return Project.start(loaded, with_features(loaded, asked, set(asked.features))).with_model(
        recipe
    )


summary_of = Summary.of


def with_every_row_open(project):
    """The summary for the project's own rows, as if none had its outcome."""
    summary, source = Summary.of(project), table_source(project)
    frame = source.frame.drop(columns=project.problem.target)
    ranking = rank_open_rows(summary.analysis, dataclasses.replace(source, frame=frame))
    return dataclasses.replace(summary, account=account_of(summary.analysis, project.goal, ranking))
