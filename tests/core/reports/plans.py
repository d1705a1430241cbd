"""Projects to hand over, made without the dashboard."""

from msgspec.structs import replace

from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.reports.summary import Summary


def project_of(table, recipe=None, target="y", **problem):
    raw = table if isinstance(table, bytes) else table.to_csv(index=False).encode()
    loaded = load(Source("table.csv", raw), {})
    asked = replace(loaded.first_problem(target), **problem)
    return Project.start(loaded, loaded.using(asked, set(asked.features))).with_model(recipe)


summary_of = Summary.of
