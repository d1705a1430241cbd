"""A source of customers whose truth is known, projects of it, and checks of later files."""

import numpy as np
import pandas as pd
from msgspec.structs import replace

from dtree_core.io.read import Table
from dtree_core.project.checking import check_project
from dtree_core.project.problems import plain_problem, with_features
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import Recipe
from dtree_core.scoring.batch import ScoredFile, predict_batch, score_file


def customers(n_rows, seed, flipped=0.0):
    """`left` follows `pay`, `calls` and `plan`. A share of the outcomes can be `flipped`."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "pay": random.lognormal(3, 0.5, n_rows).round(3),
            "calls": random.poisson(2, n_rows),
            "plan": random.choice(["basic", "plus", "max"], n_rows),
            "age": random.normal(40, 10, n_rows).round(2),
        }
    )
    risk = 1.0 * (frame["pay"] > 22) + (frame["calls"] > 2) + (frame["plan"] == "basic")
    left = random.random(n_rows) < np.choose(risk.astype(int), [0.05, 0.2, 0.85, 0.95])
    left ^= random.random(n_rows) < flipped
    return frame.assign(left=np.where(left, "yes", "no"))


def raw_of(frame):
    return frame.to_csv(index=False).encode()


def project_of(frame, target="left", algorithm="CART", settings=None, steps=(), **problem):
    loaded = load(Source("then.csv", raw_of(frame)), {"steps": steps})
    first = replace(plain_problem(loaded, target), **problem)
    project = Project.start(loaded, with_features(loaded, first, set(first.features)))
    settings = {"max_depth": 3} if settings is None else settings
    return project.train(Recipe(algorithm, project.problem.task, settings))


def checked(project, frame):
    model = project.opened or project.fit.model
    return check_project(project, score_file(model, raw_of(frame), {}), "now.csv")


def checked_unread(project, frame):
    """As `checked`, without the time that it takes to write the rows and to read them."""
    table = Table(frame)
    file = ScoredFile(b"", {}, table, frame[:1], predict_batch(project.fit.model, table))
    return check_project(project, file, "now.csv")


def codes(notes):
    return [note.code for note in notes]
