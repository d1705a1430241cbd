"""The check of a later file: its time, its false alarms, and how often it finds a fall."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from benchmarks import tables
from benchmarks.timing import print_table
from dtree_core.io.read import Table
from dtree_core.project.checking import check_project
from dtree_core.project.problems import first_problem, with_features
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import Recipe
from dtree_core.scoring.batch import ScoredFile, predict_batch, score_file
from dtree_core.scoring.check.result import Check

N_TABLES, N_FILES, FILE_ROWS = 40, 5, 1000

Draw = Callable[[int, np.random.Generator], pd.DataFrame]


def _rows(n: int, random: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Return ten columns, with blanks and rare categories, and a signal that four of them give."""
    frame = pd.DataFrame(random.normal(size=(n, 8)).round(4)).add_prefix("c")
    frame["calls"], frame["town"] = random.poisson(2, n), random.zipf(1.7, n).clip(0, 60)
    signal = 2 * frame["c0"] + frame["c1"] + (frame["calls"] > 2) + (frame["town"] == 1) - 0.8
    frame["town"] = "t" + frame["town"].astype(str)
    return frame.assign(c1=frame["c1"].mask(random.random(n) < 0.1)), signal.to_numpy()


def classes(n: int, random: np.random.Generator, offset: float = 0) -> pd.DataFrame:
    frame, signal = _rows(n, random)
    return frame.assign(y=np.where(signal + random.normal(offset, 0.7, n) > 0, "yes", "no"))


def skewed_amounts(n: int, random: np.random.Generator) -> pd.DataFrame:
    frame, signal = _rows(n, random)
    return frame.assign(y=np.exp(signal / 4 + random.normal(0, 0.5, n)))


def weighted_subjects(n: int, random: np.random.Generator) -> pd.DataFrame:
    frame = classes(n // 4, random).assign(who=random.integers(2**40, size=n // 4))
    return frame.loc[frame.index.repeat(4)].assign(w=random.lognormal(0, 0.7, n))


def _project(frame: pd.DataFrame, **roles: Any) -> Project:
    loaded = load(Source("then.csv", frame.to_csv(index=False).encode()))
    problem = replace(first_problem(loaded, "y"), **roles)
    project = Project.start(loaded, with_features(loaded, problem, set(problem.features)))
    return project.train(Recipe("CART", problem.task, {"max_leaf_nodes": 30}))


def _check(project: Project, raw: bytes) -> Check:
    assert project.fit
    return check_project(project, score_file(project.fit.model, raw, {}), "now.csv")


def _check_rows(project: Project, frame: pd.DataFrame) -> Check:
    """Return the check of rows that are typed already, which saves most of a simulation's time."""
    assert project.fit
    table = Table(frame.reset_index(drop=True))
    file = ScoredFile(b"", {}, table, frame[:1], predict_batch(project.fit.model, table))
    return check_project(project, file, "now.csv")


def _calibration(name: str, draw: Draw, n_rows: int, **roles: Any) -> dict[str, str]:
    random, outcomes, found = np.random.default_rng(0), [], []
    for _ in range(N_TABLES):
        project = _project(draw(n_rows, random), **roles)
        for _ in range(N_FILES):
            check = _check_rows(project, draw(FILE_ROWS, random))
            alarms = check.verdict == "worse", check.segment_table["broken"].any(), check.shifts
            outcomes.append([*map(bool, alarms), any(alarms), check.verdict == "holds"])
        if draw is classes and project.fit:
            accuracy = _check_rows(project, draw(20 * FILE_ROWS, random)).scores["now"]["accuracy"]
            for later in (draw(FILE_ROWS, random) for _ in range(N_FILES)):
                flips = random.random(FILE_ROWS) < 0.1 / (2 * accuracy - 1)
                later["y"] = np.where((later["y"] == "yes") ^ flips, "yes", "no")
                found.append(_check_rows(project, later).verdict == "worse")
    names = ("worse", "a segment", "a column", "any alarm", "holds")
    rates = {k: f"{v:.1%}" for k, v in zip(names, np.mean(outcomes, axis=0), strict=True)}
    fall = f"{np.mean(found):.0%}" if found else ""
    return {"table": f"{name}, {n_rows:,} rows", **rates, "finds 10 points": fall}


def times() -> None:
    X, y, *_ = tables.classes(200_000)
    frame, rows = X.round(5).assign(y=y), []
    for name, table in (
        ("no id", frame),
        ("with an id", frame.assign(id=frame.index.map("C{}".format))),
    ):
        project, later = _project(table[:100_000]), table[100_000:]
        for shift, file in (
            ("same source", later),
            ("all shifted", later.assign(**{c: later[c] + 1 for c in X})),
        ):
            raw, start = file.to_csv(index=False).encode(), time.process_time()
            _check(project, raw)
            seconds = f"{time.process_time() - start:.2f}"
            rows.append(
                {"100,000 × 20": f"{name}, {shift}", "read, score and check, CPU s": seconds}
            )
    print_table(rows)


def calibration() -> None:
    print_table(
        [
            _calibration("two classes", classes, 1000),
            _calibration("two classes", classes, 4000),
            _calibration("a rare class", lambda n, random: classes(n, random, -3.5), 4000),
            _calibration("skewed amounts", skewed_amounts, 2000),
            _calibration("weighted subjects", weighted_subjects, 4000, group="who", weight="w"),
            _calibration("no test rows", classes, 1000, test_share=0.0),
        ]
    )


def main() -> None:
    times()
    calibration()
