"""Budgets and costs, against calculations by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dtree_core import CARTClassifier
from dtree_core.decisions.gains_analysis import GainsAnalysis
from dtree_core.decisions.goal import Goal
from dtree_core.decisions.plan import make_plan
from dtree_core.inspection.intervals import wilson_interval
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.recipes.recipe import Recipe
from dtree_core.recipes.steps import Decision, Merge, PruneAt, path_to
from dtree_core.schema import Task
from dtree_core.training.fitting import apply_decision, train
from tests.core.decisions.test_segments import customers

CLASSES = Task.CLASSIFICATION
#: "left" comes first. Missing a leaver costs 5.
FIVE_TO_ONE = Goal(basis="mistakes", mistakes=((0, 1), (5, 0)))
RECIPES = [
    Recipe("CART", CLASSES, {"max_leaf_nodes": 6}),
    Recipe("CART", CLASSES, {"max_depth": 3, "class_weight": "balanced"}),
    Recipe("C4.5", CLASSES),
    Recipe("C5.0", CLASSES, {"rules": True}),
    Recipe("C5.0", CLASSES, {"trials": 4}),
    Recipe("MARS", CLASSES),
]


def analysis_of(recipe=RECIPES[0], y=None, blanks=0.0, **division):
    X, left, _ = customers(0, 1000)
    frame = X.mask(np.random.default_rng(1).random(X.shape) < blanks)
    frame = frame.assign(y=left if y is None else y, w=1.0 + np.arange(1000) % 3)
    experiment = make_experiment(frame, Problem("y", recipe.task, tuple(X), **division))
    return GainsAnalysis(train(recipe, experiment), frame)


def three_classes():
    """The class of interest is the rarest, "left", which comes last."""
    X, left, _ = customers(0, 1000)
    return np.where(
        X["age"] > 55, "aged", np.where((left == "left") & (X.index % 4 > 0), "left", "kept")
    )


def codes(plan):
    return [note.code for note in plan.findings]


def held_out(analysis):
    rows = analysis.frame.iloc[analysis.fit.experiment.test_rows]
    return rows.assign(p=analysis.fit.model.predict_proba(rows)[:, 0], left=rows["y"] == "left")


def test_a_budget_takes_the_same_share_of_every_row_of_the_segment_that_it_cuts():
    analysis = analysis_of()
    plan, rows = make_plan(analysis, Goal(percent=30)), held_out(analysis)
    last = rows["p"].sort_values(ascending=False).iloc[75]
    whole, cut = rows[rows["p"] > last], rows[rows["p"] == last]
    part = (75 - len(whole)) / len(cut)
    found = {note.code: note.values for note in plan.findings}
    gain = (whole["left"].sum() + part * cut["left"].sum()) / rows["left"].sum()
    assert found["budget_gain"]["gain"] == pytest.approx(gain)
    assert plan.acted[plan.acted > 0] == pytest.approx([1] * whole["p"].nunique() + [part])
    answers = plan.decision.applied_to(analysis.fit.model).predict(rows)
    assert (answers == "left").tolist() == (rows["p"] > last).tolist()


def test_the_best_cutoff_is_the_cheapest_for_refits_on_the_folds():
    analysis = analysis_of(weight="w")
    experiment, plan = analysis.fit.experiment, make_plan(analysis, FIVE_TO_ONE)
    rows, p = analysis.frame.iloc[experiment.train_rows], np.empty(experiment.train.n_rows)
    X = rows[["calls", "plan", "age"]]
    for fit, held in experiment.folds:
        tree = CARTClassifier(max_leaf_nodes=6)
        tree.fit(X.iloc[fit], rows["y"].iloc[fit], rows["w"].iloc[fit])
        p[held] = tree.predict_proba(X.iloc[held])[:, 0]

    def cost(cutoff):
        return rows["w"] @ np.where(rows["y"] == "left", 5 * (p < cutoff), p >= cutoff)

    assert cost(plan.cutoff) == pytest.approx(min(map(cost, [*p, 2])))


def test_test_rows_have_no_say_in_the_cutoff():
    analysis = analysis_of()
    experiment = analysis.fit.experiment
    flipped = replace(experiment, test=replace(experiment.test, y=1 - experiment.test.y))
    other = replace(analysis.fit, experiment=flipped, held_outputs=None)
    plans = [
        make_plan(each, FIVE_TO_ONE) for each in (analysis, GainsAnalysis(other, analysis.frame))
    ]
    assert plans[0].cutoff == plans[1].cutoff
    assert ["decision_saves_nothing" in codes(plan) for plan in plans] == [False, True]


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.title)
@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_the_cost_of_a_rule_by_hand_and_using_it_equals_training_with_it(recipe):
    analysis = analysis_of(recipe, blanks=0.1, weight="w")
    plan, rows = make_plan(analysis, FIVE_TO_ONE), held_out(analysis)
    acted = rows["p"] >= plan.cutoff
    cost = np.average(np.where(rows["left"], 5 * ~acted, acted), weights=rows["w"])
    rate = np.average(rows["left"], weights=rows["w"])
    lead = plan.findings[0].values
    assert (lead["cost"], lead["on_none"], lead["on_all"]) == pytest.approx(
        (cost, 5 * rate, 1 - rate)
    )
    steps = analysis.gains_by_row
    assert plan.curve(steps)[steps.steps_from(plan.cutoff)] == pytest.approx(cost)

    quick = apply_decision(analysis.fit, plan.decision, analysis.fold_outputs)
    afresh = train(quick.recipe, analysis.fit.experiment)
    assert quick.cv == afresh.cv
    assert (afresh.model.predict(rows) == "left").tolist() == acted.tolist()
    assert (plan.reported_answers == plan.positive).tolist() == acted.tolist()


def test_what_an_action_earns_at_a_typed_cutoff():
    analysis = analysis_of()
    plan = make_plan(analysis, Goal(basis="action", action_cost=10, success_gain=60, cutoff=30))
    acted = held_out(analysis).query("p >= 0.3")
    assert -plan.cost == pytest.approx((60 * acted["left"].sum() - 10 * len(acted)) / 250)
    assert "cutoff_chosen" not in codes(plan)


def test_three_classes_take_the_answer_of_least_expected_cost():
    _, _, risk = customers(0, 1000)
    noisy = risk + np.random.default_rng(0).normal(0, 15, 1000)
    analysis = analysis_of(y=pd.cut(noisy, [-99, 20, 50, 999], labels=list("abc")).astype(str))
    costs = np.array([[0, 1, 9], [1, 0, 4], [2, 1, 0]])
    plan = make_plan(analysis, Goal(basis="mistakes", mistakes=tuple(map(tuple, costs))))
    rows = held_out(analysis)
    answers = (analysis.fit.model.predict_proba(rows) @ costs.T).argmin(axis=1)
    assert plan.cost == pytest.approx(costs[answers, rows["y"].map("abc".index)].mean())


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        (Goal(basis="mistakes", mistakes=((0, 0), (5, 0))), "one_answer_always_wins"),
        (Goal(basis="action", action_cost=5, success_gain=4), "action_needs_no_model"),
        (Goal(basis="action", action_cost=99, success_gain=100), "acting_never_pays"),
        (Goal(percent=0), "budget_is_empty"),
    ],
)
def test_a_goal_that_leaves_nothing_to_decide_says_so(goal, code):
    plan = make_plan(analysis_of(Recipe("CART", CLASSES, {"max_depth": 2})), goal)
    assert (codes(plan), plan.decision) == ([code], None)


def test_on_noise_no_gain_is_claimed_without_a_warning():
    for seed in range(10, 18):  # Seed 0 drew the columns.
        plan = make_plan(
            analysis_of(y=np.random.default_rng(seed).choice(list("ab"), 1000)), Goal()
        )
        said = plan.findings[0].values
        assert round(said["gain"] / said["share"], 1) <= 1 or "gain_within_chance" in codes(plan)
    assert "gain_within_chance" not in codes(make_plan(analysis_of(), Goal()))


def test_a_clear_lead_in_a_common_class_is_not_put_down_to_chance():
    plan = make_plan(analysis_of(positive="stayed"), Goal(percent=10))
    assert plan.reach.low < 0.1 < plan.reach.value and "gain_within_chance" not in codes(plan)


def test_a_merge_follows_the_rule_of_its_time_and_an_edit_keeps_the_rule():
    fit, low = analysis_of().fit, Decision(positive="left", cutoff=0.2)
    experiment, ruled = fit.experiment, fit.recipe.with_decision(low)
    merged = train(ruled.then(Merge(low)), experiment)
    assert merged.model.size < fit.model.size
    assert np.array_equal(merged.reported.answers, train(ruled, experiment).reported.answers)
    assert train(merged.recipe.with_decision(None), experiment).model.size == merged.model.size

    edited = train(ruled.then(PruneAt(path_to(fit.model, 2))), experiment, known=fit)
    assert edited.model.cutoff == (0, 0.2)
    chosen = make_plan(GainsAnalysis(edited, None), FIVE_TO_ONE).findings[1]
    assert (chosen.code, chosen.values) == ("cutoff_chosen", {"is_edited": True})


def test_the_reach_of_a_budget_counts_groups_and_not_their_rows():
    X, y, _ = customers(0, 200)
    frame = X.assign(y=y, id=range(200)).loc[np.repeat(np.arange(200), 10)]
    experiment = make_experiment(frame, Problem("y", CLASSES, tuple(X), group="id"))
    gain, *ends = make_plan(GainsAnalysis(train(RECIPES[0], experiment), frame), Goal()).reach
    expected = wilson_interval(gain, np.sum(experiment.test.y == 0) / 10)
    assert ends == pytest.approx(expected)


def test_a_balanced_trees_outputs_are_called_weighted():
    said = [make_plan(analysis_of(each), FIVE_TO_ONE).findings[0] for each in RECIPES[:2]]
    assert [note.values["measure"] for note in said] == ["probability", "weighted probability"]


def test_a_cutoff_under_the_budget_says_what_it_takes():
    analysis = analysis_of(Recipe("CART", CLASSES, {"max_depth": 1}))
    first = analysis.table["cumulative_rows"][0]
    exact, far = (make_plan(analysis, Goal(percent=100 * first * k)) for k in (1, 2))
    assert exact.cutoff_notes == []
    assert far.cutoff_notes[0].values == {"share": pytest.approx(first)}


def test_a_larger_budget_is_offered_only_if_its_rule_comes_nearer():
    analysis = analysis_of(Recipe("CART", CLASSES, {"max_depth": 1}))
    first = 100 * analysis.table["cumulative_rows"][0]
    plans = [make_plan(analysis, Goal(percent=first * k)) for k in (0.3, 0.8, 1.2, 2)]
    assert [plan.cutoff_falls_short for plan in plans] == [True, True, False, True]
    assert [plan.nearer_percent for plan in plans] == [None, np.ceil(first), None, None]
    assert plans[0].cutoff_notes[0].values == {"next_percent": np.ceil(first)}
    assert make_plan(analysis, Goal(percent=np.ceil(first))).decision


def test_a_few_test_rows_of_the_class_bring_a_warning():
    frame = pd.DataFrame({"x": np.arange(200.0), "y": np.arange(200) >= 197})
    experiment = make_experiment(frame, Problem("y", CLASSES, ("x",)))
    plan = make_plan(GainsAnalysis(train(RECIPES[0], experiment), frame), Goal(percent=100))
    said = {note.code: note for note in plan.findings}
    assert said["few_positives"].values == {"n_rows": 1, "name": "True"}
    assert "few_positives" not in codes(make_plan(analysis_of(), Goal()))


def test_an_action_is_compared_with_acting_on_no_one_and_not_with_another_class():
    analysis, named = analysis_of(y=three_classes()), {}
    for cutoff in range(5, 100, 5):
        plan = make_plan(analysis, Goal(basis="action", success_gain=2.5, cutoff=cutoff))
        named |= {note.code: note.values["name"] for note in plan.findings[1:]}
    assert named == {"decision_saves_nothing": None, "saving_within_chance": None}
