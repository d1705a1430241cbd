"""A weight column reaches every figure, and the class of interest leads."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import dtree_core as dt
from dtree_core import read_table
from dtree_core.checks import weaknesses
from dtree_core.codegen.rules import ranked_rules, rules_table
from dtree_core.inspection.decision_regions import typical_row
from dtree_core.inspection.leaves import leaves_table
from dtree_core.inspection.split_gains import column_gains
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.model_selection.scores import score_for, scores_for
from dtree_core.model_selection.target import target_of
from dtree_core.models.membership import Membership
from dtree_core.models.node_statistics import disagreements, has_weighted_probabilities, measure
from dtree_core.models.saved import from_json, to_json
from dtree_core.pruning.redundant_splits import merge_same_answers
from dtree_core.recipes.building import build
from dtree_core.recipes.catalogue import ALGORITHMS
from dtree_core.recipes.recipe import Recipe, default_recipe
from dtree_core.recipes.steps import GrowAt, Prune
from dtree_core.render.cards import Cards
from dtree_core.render.node_charts import NodeCharts
from dtree_core.render.palette import class_colours
from dtree_core.schema import Schema, Task
from dtree_core.scoring.batch import predict_batch
from dtree_core.training import diagnostics
from dtree_core.training.criterion_comparison import agreement
from dtree_core.training.fit import baseline_score

FEATURES = ("age", "region", "income")
TASKS = {"vote": Task.CLASSIFICATION, "spend": Task.REGRESSION}
CASES = [(a, t) for a in ALGORITHMS for t in TASKS if TASKS[t] in ALGORITHMS[a].estimators]


def survey(n=400):
    """Those who vote "against" were oversampled: they are most of the rows, and the rarer class."""
    rng = np.random.default_rng(0)
    age, region = rng.integers(18, 80, n), rng.choice(["north", "south", "east"], n)
    against = rng.random(n) < 0.35 + 0.35 * (age > 50) + 0.2 * (region == "east")
    return pd.DataFrame(
        {
            "age": age,
            "region": region,
            "income": np.where(rng.random(n) < 0.1, np.nan, rng.integers(1, 9, n)),
            "vote": np.where(against, "against", "for"),
            "spend": (age + 30 * (region == "east") + rng.normal(0, 9, n)).round(2),
            "count": np.where(against, rng.integers(1, 3, n), rng.integers(3, 9, n)),
        }
    ).assign(people=lambda f: (1500 * f["count"] * rng.uniform(0.8, 1.2, n)).round())


def experiment_of(frame, target="vote", weight="count", test_share=0.0, **more):
    problem = Problem(target, TASKS[target], FEATURES, test_share, weight=weight, **more)
    return make_experiment(frame, problem)


def repeated(frame):
    return frame.loc[frame.index.repeat(frame["count"])]


def cart(experiment, **settings):
    return Recipe("CART", experiment.task).with_settings(max_depth=3, **settings)


@pytest.mark.parametrize(("algorithm", "target"), CASES)
def test_counts_give_the_model_of_repeated_rows(algorithm, target):
    frame = survey().assign(income=lambda f: f["income"].fillna(4))
    counted, long = experiment_of(frame, target), experiment_of(repeated(frame), target, None)
    recipe = Recipe(algorithm, counted.task)
    # These settings count rows whatever their weights, so they are put out of play.
    loose = {"min_samples_split": 2, "min_samples_leaf": 1, "max_depth": 2}
    loose |= {"minspan": 1, "endspan": 1, "max_terms": 3}
    recipe = recipe.with_settings(**{k: v for k, v in loose.items() if k in recipe.all_settings})
    one, other = (build(recipe, each.train) for each in (counted, long))
    assert one.size == other.size > 1
    assert getattr(one, "gcv", 0) == pytest.approx(getattr(other, "gcv", 0))
    columns = counted.train.columns
    assert one.outputs(columns) == pytest.approx(other.outputs(columns), rel=1e-5)


@pytest.mark.parametrize(("algorithm", "target"), CASES)
def test_the_scale_of_weights_that_are_not_counts_changes_nothing(algorithm, target):
    frame = survey().assign(share=lambda f: f["people"] / f["people"].sum(), flat=1500)
    experiments = {w: experiment_of(frame, target, w) for w in ("people", "share", "flat", None)}
    recipe = default_recipe(experiments[None], algorithm)
    outputs = {w: build(recipe, s.train).outputs(s.train.columns) for w, s in experiments.items()}
    assert np.ptp(outputs["share"], axis=0).all()
    assert outputs["share"] == pytest.approx(outputs["people"], rel=1e-6)
    assert outputs["flat"] == pytest.approx(outputs[None], rel=1e-6)


def test_the_library_still_takes_weights_for_rows():
    frame = survey()
    X, y = frame[list(FEATURES)], frame["vote"]
    plain, heavy = (dt.CHAIDClassifier().fit(X, y, np.full(len(y), w)) for w in (1, 1500))
    assert heavy.get_n_leaves() > 2 * plain.get_n_leaves()


@pytest.mark.parametrize("target", TASKS)
def test_counts_give_the_figures_of_repeated_rows(target):
    frame = survey()
    frame.loc[:2, "spend"] = 900
    counted, long = experiment_of(frame, target), experiment_of(repeated(frame), target, None)

    def figures(experiment):
        data = experiment.train
        tree = build(cart(experiment), data)
        said, cards = tree.predictions(data.columns), Cards(tree)
        found = [s.of(data, said) for s in scores_for(data.task)[:4]]
        found += [baseline_score(data, data, s) for s in scores_for(data.task)[:4]]
        found += [typical_row(data), column_gains(data), tree.figures.real_size]
        found += [leaves_table(tree, data).filter(["node", "lift", "difference", "test_value"])]
        found += agreement(
            {"tree": tree, "stump": tree.collapse(tree.node_depth > 0)}, data
        ).values()
        if not data.n_classes:
            return [*found, diagnostics.r_squared(data, said.answers), weaknesses.outliers(data)[1]]
        counts = diagnostics.confusion(data, said.answers)
        found += [counts.weights, diagnostics.class_table(counts)[["precision", "recall", "f1"]]]
        found += diagnostics.threshold_curves(data, said.outputs, 0).values()
        cost = score_for(data.task, "cost", [[0, 1], [5, 0]])
        found += [cost.of(data, said), baseline_score(data, data, cost)]
        charts = NodeCharts(cards, Membership(tree, data))
        drawn = [charts.draw(node, 136) for node in np.flatnonzero(tree.is_leaf)]
        return [*found, drawn, [cards.rate(node).text for node in range(tree.n_nodes)]]

    for one, other in zip(figures(counted), figures(long), strict=True):
        assert one == other if isinstance(one, list) else np.allclose(one, other, equal_nan=True)


def test_class_figures_against_scikit_learn():
    experiment = experiment_of(survey(), weight="people", test_share=0.5)
    test = experiment.test
    outputs, answers = build(cart(experiment), experiment.train).predictions(test.columns)
    weighted = {"sample_weight": survey()["people"].to_numpy()[experiment.test_rows]}
    counts = diagnostics.confusion(test, answers)
    assert counts.rows.tolist() == metrics.confusion_matrix(test.y, answers).tolist()
    assert counts.weights == pytest.approx(metrics.confusion_matrix(test.y, answers, **weighted))
    expected = metrics.precision_recall_fscore_support(test.y, answers, **weighted)
    table = diagnostics.class_table(counts)[["precision", "recall", "f1", "weight"]]
    assert pytest.approx(np.array(expected)) == table.to_numpy().T
    area = metrics.roc_auc_score(test.y == 0, outputs[:, 0], **weighted)
    assert diagnostics.threshold_curves(test, outputs, 0)["roc_area"] == pytest.approx(area)


@pytest.mark.parametrize("kind", ["plain", "balanced", "regrown", "pruned", "merged", "boosted"])
def test_the_real_rate_counts_sampling_weights_and_no_others(kind):
    frame = survey().dropna()
    experiment = experiment_of(frame, weight="people")
    recipe = cart(experiment, class_weight=None if kind == "plain" else "balanced")
    recipe = {
        "regrown": recipe.then(GrowAt(())),
        "pruned": recipe.then(Prune("depth", 2)),
        "merged": Recipe("CHAID", experiment.task),
        "boosted": Recipe("C5.0", experiment.task).with_settings(trials=4),
    }.get(kind, recipe)
    model = from_json(to_json(build(recipe, experiment.train)))
    tree = model.members[1] if kind == "boosted" else model
    tree = replace(
        merge_same_answers(tree) if kind == "merged" else tree, schema=experiment.train.schema
    )
    assert has_weighted_probabilities(tree) == (kind not in ("plain", "merged"))

    nodes = tree.figures.id[tree.arrivals(experiment.train.columns).leaves]
    against = frame["people"] * (frame["vote"] == "against")
    weight = frame["people"].groupby(nodes).sum()
    rate = against.groupby(nodes).sum() / weight
    table = leaves_table(tree).query("rows > 0").set_index("node")
    assert table["rate"].is_monotonic_decreasing
    assert table["weight"].to_dict() == pytest.approx(weight.to_dict())
    assert table["rate"].to_dict() == pytest.approx(rate.to_dict())
    lift = rate / (against.sum() / weight.sum())
    assert table["lift"].to_dict() == pytest.approx(lift.to_dict())
    rules = rules_table(tree).query("Rows > 0").set_index("Leaf")["Lift (against)"]
    assert rules.to_list() == pytest.approx(lift.sort_values(ascending=False).to_list(), abs=1e-4)
    assert Cards(tree).rate(tree.find(rate.idxmax())).lift == f"lift {lift.max():.2f}"
    if kind != "boosted":
        assert not disagreements(tree, measure(tree, experiment.train)).any()


@pytest.mark.parametrize("target", TASKS)
@pytest.mark.parametrize("algorithm", ["CART", "CHAID"])
def test_regrowing_by_hand_keeps_the_weights(algorithm, target):
    experiment = experiment_of(survey(), target, "people")
    recipe = Recipe(algorithm, experiment.task).with_settings(max_depth=2)
    grown, again = (build(each, experiment.train) for each in (recipe, recipe.then(GrowAt(()))))
    assert again.figures.weight[0] == pytest.approx(experiment.train.n_rows)
    assert again.figures.value == pytest.approx(grown.figures.value)
    assert again.figures.sampled == pytest.approx(grown.figures.sampled)


def test_a_scored_file_uses_its_weights_or_says_why_not():
    frame = survey()
    experiment = experiment_of(frame, weight="people")
    tree = build(cart(experiment), experiment.train)
    frame.loc[0, "people"] = 0

    def scored(rows):
        raw = io.BytesIO(rows.to_csv(index=False).encode())
        batch = predict_batch(tree, read_table(raw, like=tree))
        return scores_for(experiment.task)[0].of(*batch.scored), [
            note.code for note in batch.warnings
        ]

    answers = tree.predict(frame)
    expected = metrics.accuracy_score(frame["vote"], answers, sample_weight=frame["people"])
    assert scored(frame) == (pytest.approx(expected), [])
    unweighted = pytest.approx(metrics.accuracy_score(frame["vote"], answers))
    for spoilt in (frame.drop(columns="people"), frame.assign(people="a"), frame.assign(people=-1)):
        assert scored(spoilt) == (unweighted, ["scored_without_weights"])


@pytest.mark.parametrize(
    ("weight", "chosen", "expected"),
    [(None, None, "for"), ("count", None, "against"), ("count", "for", "for"), (None, "?", "for")],
)
def test_the_summary_names_the_class_that_the_experiment_uses(weight, chosen, expected):
    experiment = experiment_of(survey(), weight=weight, positive=chosen)
    schema = experiment.train.schema
    assert target_of(survey(), experiment.problem).positive == expected
    assert schema.class_names[schema.positive] == expected


def test_the_class_of_interest_always_has_one_colour():
    for n_classes in (2, 3, 14):
        plain = class_colours(Schema((), "y", tuple(range(n_classes))))
        for k in range(n_classes):
            colours = class_colours(Schema((), "y", tuple(range(n_classes)), k))
            assert colours[k] == "#e69f00"
            assert sorted(colours) == sorted(plain)


@pytest.mark.parametrize(("rules", "positive"), [(False, "against"), (True, "for")])
def test_ranked_rules_are_the_same_lines_in_the_order_of_the_table(rules, positive):
    experiment = experiment_of(survey(), weight=None, positive=positive)
    model = build(Recipe("C5.0", experiment.task).with_settings(rules=rules), experiment.train)
    lines, plain = ranked_rules(model).splitlines(), dt.to_rules(model).splitlines()
    assert lines != plain
    assert sorted(lines) == sorted(plain)
    listed = [line[3:].split(" THEN ")[0] for line in lines if line.startswith("IF ")]
    assert listed == rules_table(model)["Rule"].tolist()


def test_a_rule_set_leads_with_the_rules_for_the_class_of_interest():
    experiment = experiment_of(survey(), weight=None)
    model = build(Recipe("C5.0", experiment.task).with_settings(rules=True), experiment.train)
    table = rules_table(model)
    assert table["Lift (for)"].is_monotonic_decreasing
    assert table["Class"].iloc[[0, -1]].tolist() == ["for", "against"]
    assert table["Confidence"].sort_index().tolist() == [rule.confidence for rule in model.rules]
