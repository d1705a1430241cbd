"""The list to act on and its account, against hand calculations and simulation."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

from dtree_core.cli.budget import download_with_list
from dtree_core.data.dataset import Dataset
from dtree_core.decisions.expectation import Strata
from dtree_core.decisions.goal import Goal
from dtree_core.recipes.recipe import Recipe
from dtree_core.reports.account import account_of, rank_open_rows, saved_model_list
from dtree_core.reports.plan_verdict import caveats_beside
from dtree_core.reports.slide import slide_file, slide_of
from dtree_core.reports.summary import Summary
from dtree_core.schema import Schema, Task
from dtree_core.scoring.action_list import Ranking
from dtree_core.scoring.batch import score_file
from dtree_core.scoring.open_rows import RowSource, open_rows
from dtree_core.text.notes import warnings_among
from dtree_core.trust.notes import works
from dtree_core.trust.verdict import verdict_of
from tests.core.decisions.test_plans import FIVE_TO_ONE, RECIPES, analysis_of, three_classes
from tests.core.decisions.test_segments import customers
from tests.core.reports.plans import project_of, summary_of

NUMBER = Schema((), "y")
NEW = customers(5, 500)[0]


def account_for(analysis, frame, **goal):
    model = analysis.fit.model
    scored = score_file(model, frame.to_csv(index=False).encode(), {})
    ranking = rank_open_rows(analysis, RowSource.of_file("new.csv", scored, model))
    return account_of(analysis, Goal(**goal), ranking)


def said(account):
    return {note.code: note.values for note in account.findings}


def test_the_expectation_is_each_leafs_test_rate_times_its_rows_to_act_on():
    analysis = analysis_of(Recipe("CART", Task.CLASSIFICATION, {"max_depth": 2}))
    model, tested = analysis.fit.model, analysis.frame.iloc[analysis.fit.experiment.test_rows]
    rates = (tested["y"] == "left").groupby(model.predict_proba(tested)[:, 0]).mean()
    p, account = model.predict_proba(NEW)[:, 0], account_for(analysis, NEW, rows=137)
    acted, lead = account.listed.acted, said(account)["list_should_reach"]
    assert acted.sum() == 137 and p[acted].min() >= p[~acted].max()
    assert lead["found"] == pytest.approx(rates[p[acted]].sum())
    assert lead["at_random"] == pytest.approx(137 * rates[p].mean())
    assert account.gains.mean_within(account.share) * 137 == pytest.approx(lead["found"])
    last = p[acted].min()
    assert said(account)["budget_cuts_leaf"] == {
        "n_whole": len(set(p[p > last])),
        "part": pytest.approx(acted[p == last].mean()),
        "segment": f"Leaf {model.apply(NEW[p == last])[0]}",
    }
    assert account_for(analysis, NEW, rows=137).listed.order.tolist() == list(account.listed.order)


@pytest.mark.parametrize(
    ("n_places", "n_held", "n_new"), [(4, 100, 2000), (40, 800, 800), (10**6, 4000, 200)]
)
@pytest.mark.parametrize("kind", ["class", "rare class", "weighted", "number"])
def test_the_interval_covers_what_the_list_reaches_19_times_in_20(n_places, n_held, n_new, kind):
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        places = rng.integers(n_places, size=n_held + n_new)
        rate = (0.02 + 0.8 * np.exp(-8 * places / n_places)) / (8 if kind == "rare class" else 1)
        y = (
            rng.normal(rate, rate + 0.1)
            if kind == "number"
            else 1.0 * (rng.random(len(rate)) < rate)
        )
        w = rng.lognormal(0, 0.7 * (kind == "weighted"), len(y))
        acted = n_held + np.argsort(places[n_held:], kind="stable")[: n_new * 15 // 100]
        held = Dataset(NUMBER, np.empty((0, n_held)), y[:n_held], w[:n_held])
        strata = Strata(held, places[:n_held], places[n_held:], places[acted].max())
        taken = (w * np.isin(np.arange(len(y)), acted))[n_held:]
        _, low, high = strata.total(held.y, taken, None if kind == "number" else (0, 1))
        covered.append(low - 1e-9 <= w[acted] @ y[acted] <= high + 1e-9)
    assert 0.9 <= np.mean(covered) <= 0.99  # About three standard errors on each side of 95%.


def test_a_segment_with_no_open_row_is_not_counted_among_those_that_the_budget_takes():
    analysis = analysis_of()
    ranks = account_for(analysis, NEW).listed.ranking.segment_of
    frame, n_rows = NEW[~np.isin(ranks, (0, 2))], int(np.sum(ranks == 1))
    whole, cut = (said(account_for(analysis, frame, rows=n_rows + more)) for more in (0, 1))
    assert whole["budget_takes_whole_segments"] == {"n_whole": 1}
    assert cut["budget_cuts_leaf"] == {
        "n_whole": 1,
        "part": pytest.approx(1 / np.sum(ranks == 3)),
        "segment": analysis.segments.labels[3],
    }


def test_a_row_whose_outcome_is_known_is_never_listed():
    X, y, _ = customers(5, 500)
    account = account_for(analysis_of(), X.assign(y=y.where(X.index >= 300)), percent=10)
    table = account.listed.table()
    assert sorted(table.index) == list(range(300)) and (table["act"] == "yes").sum() == 30
    assert said(account)["rows_to_act_on"] == {"name": "new.csv", "n_open": 300, "n_known": 200}
    past = account_for(analysis_of(), X.assign(y=y))
    assert past.listed is None and "tested_on_past_rows" in said(past)


def test_a_budget_counts_weight_only_if_every_open_row_has_one():
    analysis, weights = analysis_of(weight="w"), 1.0 + NEW.index % 5
    account = account_for(analysis, NEW.assign(w=weights), rows=200)
    assert 195 < (spent := weights.to_numpy() @ account.listed.acted) <= 200
    assert said(account)["budget_adds_up_counts"] == {"column": "w", "spent": spent}
    for frame in (NEW, NEW.assign(w=weights.where(NEW.index > 0))):
        account = account_for(analysis, frame, rows=200)
        assert account.listed.acted.sum() == 200 and "open_rows_count_once" in said(account)


def test_a_budget_counts_rows_where_the_weights_are_not_counts():
    analysis, frame = analysis_of(weight="w", counts=False), NEW.assign(w=1.0 + NEW.index % 5)
    for goal in ({"rows": 200}, {"percent": 40}):
        account = account_for(analysis, frame, **goal)
        assert account.listed.acted.sum() == 200 and not account.is_by_weight
        assert said(account) == said(account_for(analysis, NEW, **goal))
    assert account_of(analysis, Goal(rows=200), None).share == pytest.approx(200 / 1000)


@pytest.mark.parametrize(("scale", "n_acted"), [(1, 20), (1.5, 40), (100, 40)])
def test_a_saved_model_takes_only_whole_weights_from_1_for_counts(scale, n_acted):
    model = analysis_of(weight="w").fit.model
    frame = NEW.assign(w=2.0 * scale)
    frame.loc[model.predict_proba(NEW)[:, 0].argmin(), "w"] = scale
    scored = score_file(model, frame.to_csv(index=False).encode(), {})
    rows = open_rows(model, RowSource.of_file("new.csv", scored, model))
    listed, _ = saved_model_list(Ranking.by_saved_model(rows, model), Goal(rows=40))
    assert listed.acted.sum() == n_acted


def test_a_budget_that_buys_no_row_says_so_and_nothing_else():
    for account, short in (
        (account_for(analysis_of(), NEW, percent=0.01), (0.05, 1)),
        (account_for(analysis_of(weight="w"), NEW.assign(w=30), rows=20), (20, 30)),
    ):
        (warning,) = warnings_among(account.findings)
        assert warning.code == "budget_buys_no_row" and not account.listed.acted.any()
        assert (warning.values["budget"], warning.values["first"]) == pytest.approx(short)
    assert not warnings_among(account_for(analysis_of(), NEW, rows=1).findings)


def test_with_an_exposure_a_budget_counts_rows_and_a_mean_is_per_unit():
    risk = customers(0, 1000)[2]
    claims = np.random.default_rng(3).poisson(risk / 50 * (1 + np.arange(1000) % 3))
    recipe = Recipe("CART", Task.REGRESSION, {"max_depth": 2})
    analysis = analysis_of(recipe, y=claims, exposure="w")
    model, tested = analysis.fit.model, analysis.frame.iloc[analysis.fit.experiment.test_rows]
    sums = tested[["y", "w"]].groupby(model.apply(tested)).sum()
    rates = (sums["y"] / sums["w"])[model.apply(NEW)].to_numpy()
    years = 0.1 + NEW["calls"].to_numpy() / 10
    account = account_for(analysis, NEW.assign(w=years), rows=200)
    acted, lead = account.listed.acted, said(account)["list_should_average"]
    assert (acted.sum(), account.share) == (200, 0.4)
    assert lead["mean"] == pytest.approx(np.average(rates, weights=years * acted))
    assert lead["at_random"] == pytest.approx(np.average(rates, weights=years))
    past = account_of(analysis, Goal(), None)
    assert lead["target"] == said(past)["budget_mean"]["target"] == "y per unit of w"
    summary = Summary(past, "t", analysis.fit.recipe.scores[0])
    assert summary.about_segments()[0].values["exposure"] == "w"


def test_what_an_action_should_earn_follows_from_what_it_should_reach():
    goal = {"basis": "action", "action_cost": 10, "success_gain": 60, "cutoff": 30}
    analysis = analysis_of()
    account = account_for(analysis, NEW, **goal)
    acted = analysis.fit.model.predict_proba(NEW)[:, 0] >= 0.3
    assert account.listed.acted.tolist() == acted.tolist()
    earned = 60 * said(account)["list_should_reach"]["found"] - 10 * acted.sum()
    assert said(account)["list_should_cost"]["value"] == pytest.approx(earned)


@pytest.mark.parametrize("cutoff", [10, 30, 50, 70])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_earnings_and_their_interval_are_the_gain_of_the_successes_less_the_actions(
    cutoff, n_classes
):
    # A full tree has leaves with too few test rows to be a stratum.
    recipe = Recipe("CART", Task.CLASSIFICATION, {"min_samples_leaf": 4})
    analysis = analysis_of(recipe, y=three_classes() if n_classes == 3 else None, test_share=0.05)
    told = said(account_for(analysis, NEW[:80], basis="action", cutoff=cutoff))
    reach, earned = told["list_should_reach"], told["list_should_cost"]
    for ours, theirs in (("value", "found"), ("low", "low"), ("high", "high")):
        assert earned[ours] == pytest.approx(5 * reach[theirs] - reach["n_acted"])


def test_the_cost_of_mistakes_is_that_of_the_lists_false_alarms_and_misses():
    analysis = analysis_of(Recipe("CART", Task.CLASSIFICATION, {"min_samples_leaf": 4}))
    for cutoff in (5, 50, 99):
        account = account_for(analysis, NEW[:40], **FIVE_TO_ONE.changes, cutoff=cutoff)
        reach, cost = said(account)["list_should_reach"], said(account)["list_should_cost"]
        n_acted, missed = reach["n_acted"], account.gains.amount[-1] - reach["found"]
        assert cost["value"] == pytest.approx(n_acted - reach["found"] + 5 * missed)
        assert 0 <= cost["low"] < cost["value"] < cost["high"] <= n_acted + 5 * (40 - n_acted)


def test_with_many_classes_a_row_costs_what_its_own_answer_did_on_the_test_rows():
    analysis = analysis_of(Recipe("CART", Task.CLASSIFICATION, {"max_depth": 2}), three_classes())
    model, tested = analysis.fit.model, analysis.frame.iloc[analysis.fit.experiment.test_rows]
    errors = (tested["y"] != model.predict(tested)).groupby(model.apply(tested)).mean()
    cost = said(account_for(analysis, NEW, basis="mistakes"))["list_should_cost"]
    assert cost["value"] == pytest.approx(errors[model.apply(NEW)].sum())
    one = said(account_for(analysis, NEW[:1], basis="mistakes"))["list_should_cost"]
    assert 0 <= one["low"] < one["value"] < one["high"] <= 1


def test_a_trees_reason_selects_the_rows_of_its_segment():
    table = account_for(analysis_of(), NEW).listed.table()
    for reason, rows in table.groupby("reason", observed=True):
        query = pd.Series([reason]).replace(
            {
                r"(\w+) ([<>=]+ [\d.]+) and ([<>=]+ [\d.]+)": r"\1 \2 & \1 \3",
                r"plan is (\w) or (\w)": r"plan in ['\1', '\2']",
                r"plan is (\w)\b": r"plan == '\1'",
                " AND ": " & ",
            },
            regex=True,
        )[0]
        assert NEW.query(query).index.tolist() == sorted(rows.index)


@pytest.mark.parametrize("recipe", RECIPES[3::2], ids=lambda recipe: recipe.title)
def test_without_leaves_the_reason_names_the_column_that_raises_the_row_most(recipe):
    analysis = analysis_of(recipe)
    typical = {"calls": NEW["calls"].median(), "plan": NEW["plan"].mode()[0]}
    typical["age"] = NEW["age"].median()
    p = analysis.fit.model.predict_proba
    rows = NEW.assign(age=NEW["age"].clip(20, 78))
    falls = pd.DataFrame(
        {k: (p(rows) - p(rows.assign(**{k: v})))[:, 0] for k, v in typical.items()}
    )
    reasons = account_for(analysis, rows).listed.table()["reason"].sort_index().astype(str)
    named = reasons.str.extract(r"most by (\w+)")[0].fillna("")
    assert named.tolist() == falls.idxmax(axis=1).where(falls.max(axis=1) > 1e-9, "").tolist()


@pytest.mark.parametrize(
    ("lift", "score", "code"),
    [
        (0.3, "accuracy", "only_ranking_works"),
        (0.3, "roc_auc", "works"),
        (0.9, "accuracy", "works"),
    ],
)
def test_the_files_give_the_verdict_of_the_pages_whatever_the_plan(lift, score, code):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, 1500)
    table = pd.DataFrame({"x": x, "y": np.where(rng.random(1500) < 0.02 + lift * x, "left", "no")})
    project = project_of(table, RECIPES[0]).with_score(score)
    shown = verdict_of(project.fit, project.score)
    assert (shown.headline.code, shown.headline.values) == (code, {"score": score})
    for goal in ({}, {"basis": "action"}):
        summary = summary_of(project.with_goal(**goal))
        assert summary.trust[:-1] == [shown.headline, *shown.caveats]
        assert summary.findings == summary.account.findings
        (page,) = Presentation(io.BytesIO(slide_file(slide_of(summary)))).slides
        (told,) = (each.text_frame.text for each in page.shapes if each.name.startswith("How far"))
        assert all(str(each) in " ".join(told.split()) for each in summary.trust[:-1])


def test_a_doubt_about_the_ranking_goes_with_the_figures_where_the_verdict_has_none():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, 1500)
    y = np.where(rng.random(1500) < 0.1, "left", "no")
    project = project_of(pd.DataFrame({"x": x, "y": y}), RECIPES[0]).with_score("accuracy")
    summary = summary_of(project)
    assert not caveats_beside(summary.verdict, summary.plan, project.score)
    praise = replace(summary.verdict, headline=works(score="accuracy"))
    doubt, _ = caveats_beside(praise, summary.plan, project.score)
    assert (doubt.code, doubt.values) == ("not_shown_to_work", {"score": "roc_auc"})


def test_the_command_gives_the_verdicts_caveats_with_its_figures():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, 1500)
    for lift, code in ((0.3, "only_ranking_works"), (0, "not_shown_to_work")):
        y = np.where(rng.random(1500) < 0.1 + lift * x, "left", "no")
        project = project_of(pd.DataFrame({"x": x, "y": y}), RECIPES[0]).with_score("accuracy")
        model = project.fit.model
        scored = score_file(model, b"x\n0\n1\n1\n", {})
        _, findings = download_with_list(model, project, scored, "new.csv", Goal(rows=1))
        codes = {note.code for note in findings}
        assert codes & {"only_ranking_works", "not_shown_to_work"} == {code}


def test_the_slide_names_the_file_that_its_list_comes_from():
    summary = summary_of(
        project_of(customers(1, 400)[0].assign(y=["left", "no"] * 200), RECIPES[0])
    )
    listed = replace(summary, account=account_for(summary.analysis, NEW))
    for each, is_named in ((summary, False), (listed, True)):
        (page,) = Presentation(io.BytesIO(slide_file(slide_of(each)))).slides
        (source,) = (shape.text_frame.text for shape in page.shapes if shape.name == "Source")
        assert summary.source_name in source and ("new.csv" in source) == is_named


@pytest.mark.parametrize(("test_share", "name"), [(0.25, "test rows"), (0, "training rows")])
def test_a_mean_to_compare_with_names_the_rows_that_it_is_of(test_share, name):
    x = np.random.default_rng(0).random(400)
    table = pd.DataFrame({"x": x.round(1), "y": (100 * x).round(2)})
    summary = summary_of(project_of(table, test_share=test_share))
    values = said(summary.account)["budget_mean"]
    rows = table.iloc[summary.analysis.fit.experiment.test_rows] if test_share else table
    assert (values["rows"], values["overall"]) == (name, pytest.approx(rows["y"].mean()))
    assert name in summary.account.figures[2].remark
