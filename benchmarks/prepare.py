"""One more step on a table of 100,000 × 20, up to what Upload shows of it. The target is 0.5 s."""

import time
from functools import partial
from timeit import repeat

import numpy as np

from benchmarks import tables
from benchmarks.reading import csv_bytes
from benchmarks.timing import REPEATS, print_table
from dtree_core.data.missing_codes import likely_codes
from dtree_core.data.prepare import menus
from dtree_core.prepare_steps import (
    AddColumn,
    BlankValues,
    KeepRows,
    MergeCategories,
    PrepareStep,
    RenameColumn,
)
from dtree_core.project.carrying import Draft, with_steps
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load


def _take(project: Project, steps: list[PrepareStep]) -> None:
    new = with_steps(project, Draft(project.loaded, project.problem), steps).applied_to(project)
    new.loaded.target(new.problem)
    likely_codes(new.loaded.table.frame, new.problem.features)


def main() -> None:
    table = tables.classes(n_columns=18)
    regions = np.random.default_rng(0).choice([f"region {c}" for c in "ABCDEFGH"], len(table.X))
    frame = table.X.assign(region=regions, outcome=table.y)
    loaded = load(Source("table.csv", csv_bytes(frame)))
    project, names = Project.start(loaded, first_problem(loaded, "outcome")), list(frame.columns)
    each: dict[str, PrepareStep] = {
        "Keep rows": KeepRows(menus.compared(names[0], ">", -1)),
        "Blank a value in 18 columns": BlankValues(tuple(names[:18]), ("0",)),
        "Add a ratio": AddColumn("ratio", menus.ratio(*names[:2])),
        "Add bands": AddColumn("bands", menus.bands(names[0], [-1, 0, 1]), is_ordered=True),
        "Merge categories": MergeCategories("region", ("region A", "region B"), "Other"),
        "Rename a column": RenameColumn(names[-1], "result"),
    }
    cases = {name: [step] for name, step in each.items()} | {"All six": list(each.values())}
    rows = []
    for name, steps in cases.items():
        work = partial(_take, project, steps)
        seconds = min(repeat(work, timer=time.process_time, repeat=REPEATS, number=1))
        rows.append({"step": name, "CPU s": f"{seconds:.2f}"})
    print_table(rows)
