"""Monotone columns and an exposure, from a raw file to a download, and as a project changes."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_poisson_deviance

from dtree_core import DataError, to_python, to_rules, to_sql
from dtree_core.models.decision import decision_text
from dtree_core.models.saved import exported_json, from_json
from dtree_core.prepare_steps import RenameColumn
from dtree_core.project.file import from_file, to_file
from dtree_core.project.problems import first_problem, with_role
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.recipes.recipe import recipes_to_compare
from dtree_core.reports.methods_text import methods_paragraph
from dtree_core.scoring.batch import score_file
from dtree_core.training.fitting import train
from dtree_core.training.yardstick import measure_yardstick
from tests.core.project.projects import changed, codes, started, trained, with_steps


def policies(n_rows=400):
    rng = np.random.default_rng(0)
    age, years = rng.integers(18, 80, n_rows), rng.integers(0, 30, n_rows) / 10
    area = rng.choice(["town", "country"], n_rows)
    claims = rng.poisson(years * np.where(age < 35, 1.2, 0.3) * np.where(area == "town", 1.5, 1))
    return pd.DataFrame({"Age": age, "Area": area, "Years": years, "Claims": claims})


def with_exposure(frame):
    loaded = load(Source("policies.csv", frame.to_csv(index=False).encode()), {})
    return Project.start(
        loaded, with_role(loaded, first_problem(loaded, "Claims"), "exposure", "Years")
    )


def test_constraints_follow_a_rename_a_lost_column_and_the_project_file():
    project = trained(started(), max_depth=3, monotonic_cst={"age": 1, "size": -1})
    project = with_steps(project, RenameColumn("age", "Age"))
    assert project.result.recipe.settings["monotonic_cst"] == {"Age": 1, "size": -1}
    project = changed(project, features=("Age", "joined", "colour"))
    assert "constraint_not_kept" in codes(project)
    project = from_file(to_file(project))
    assert project.result.recipe.settings["monotonic_cst"] == {"Age": 1}
    assert project.fit.model.monotone == (1, 0, 0)
    assert "More Age never means a" in methods_paragraph(project.fit, "shop.csv")


def test_a_leaf_gives_its_count_over_its_exposure_and_is_scored_by_deviance():
    frame = policies()
    project = from_file(to_file(with_exposure(frame).with_model()))
    fit, score = project.fit, project.score
    tree, experiment = fit.model, fit.experiment
    assert (tree.criterion, score.key) == ("poisson", "poisson_deviance")
    assert experiment.n_weightless == (frame.Years == 0).sum() > 0
    rows, test = frame.iloc[experiment.train_rows], frame.iloc[experiment.test_rows]
    totals = rows.groupby(tree.apply(rows))[["Claims", "Years"]].transform("sum")
    assert tree.predict(rows) == pytest.approx((totals.Claims / totals.Years).to_numpy())
    by_counts = len(test) * mean_poisson_deviance(test.Claims, tree.predict(test) * test.Years)
    assert fit.test_score(score) == pytest.approx(by_counts / test.Years.sum())

    saved = from_json(exported_json(tree))
    for export in (to_python, to_rules, to_sql):
        assert decision_text(saved)[:50] in export(saved)
    scored = score_file(saved, test.to_csv(index=False).encode(), {})
    assert score.of(*scored.batch.scored) == pytest.approx(fit.test_score(score))
    given = pd.read_csv(io.BytesIO(scored.download.write()))
    assert given["expected Claims"].to_numpy() == pytest.approx(
        tree.predict(test) * test.Years.to_numpy()
    )
    bare = score_file(saved, test.drop(columns="Years").to_csv(index=False).encode(), {}).batch
    assert (bare.scored, [note.code for note in bare.warnings]) == (None, ["rows_lack_exposure"])
    assert bare.added["prediction"].tolist() == tree.predict(test).tolist()


def test_every_algorithm_for_numbers_learns_rates():
    project = with_exposure(policies())
    for recipe in recipes_to_compare(project.experiment):
        fit = train(recipe, project.experiment)
        assert np.isfinite(fit.cv.summary(project.score)).all()
        assert "Claims per unit of Years" in to_rules(fit.model)


def test_an_exposure_refuses_a_negative_count():
    with pytest.raises(DataError, match="numbers of 0 or more"):
        with_exposure(policies().eval("Claims = Claims - 1"))


def test_the_yardstick_gives_rates_above_zero_where_counts_are_rare():
    frame = policies(600).eval("Claims = Claims * (Age < 35)")
    experiment = with_exposure(frame).experiment
    rates = np.concatenate(measure_yardstick(experiment).held_outputs)[:, 0]
    rows = experiment.train.take(np.concatenate([held for _, held in experiment.folds]))
    assert rates.min() > 0
    assert rates @ rows.weights == pytest.approx(rows.y @ rows.weights, rel=0.1)
