"""Each sentence is said where it is true, and not where it is false."""

import numpy as np
import pytest
from pytest import approx

from dtree_core.model_selection.scores import SCORES, headline_score
from dtree_core.recipes.catalogue import ALGORITHMS
from dtree_core.recipes.recipe import default_recipe
from dtree_core.recipes.steps import Prune, PruneAt, path_to
from dtree_core.training.fitting import train
from dtree_core.trust import learning_curve
from dtree_core.trust.baseline_gap import GapToBaseline, HeldOut, gaps_to_baseline
from dtree_core.trust.importance import importance_of, is_important
from dtree_core.trust.notes import lead_in_brief
from dtree_core.trust.stability import stability_of
from dtree_core.trust.verdict import rows_finding, verdict_of
from tests.core.trust.fits import clean, experiment_of, fit_of, noise

ACCURACY = SCORES["accuracy"]


def said(fit):
    """The headline's code, and the findings by theirs."""
    analysis = stability_of(fit, 20), learning_curve.learning_curve(fit)
    verdict = verdict_of(fit, headline_score(fit.experiment.train), *analysis)
    assert all(str(each).endswith(".") for each in (verdict.headline, *verdict.findings))
    return verdict.headline.code, {each.code: each for each in verdict.findings}


def test_a_clean_signal_holds_up():
    frame = clean(800).assign(y=lambda f: (f["a"] > 0.4) & (f["b"] > 0.2))
    fit = fit_of(frame)
    headline, findings = said(fit)
    assert headline == "holds_up"
    assert list(findings) == [
        "beats_baseline", "no_marked_overfit", "leaves_hold", "steady_answers", "firm_root",
        "firm_splits", "more_rows_do_little",
    ]  # fmt: skip
    assert findings["firm_splits"].values == {
        "n_splits": 2,
        "n_firm": 2,
        "n_lucky": 0,
        "is_all": True,
    }
    assert said(fit_of(frame.assign(bill=frame["y"])))[0] == "may_be_flattered"
    assert verdict_of(fit, ACCURACY).headline.code == "works"


def test_noise_earns_no_praise():
    headline, findings = said(fit_of(noise(800), "CART"))
    assert headline == "not_shown_to_work"
    assert {"overfit", "leaves_fail", "unsteady_answers", "shaky_root", "shaky_splits"} < {
        *findings
    }
    assert not {"beats_baseline", "more_rows_help"} & {*findings}


@pytest.mark.parametrize("division", [{}, {"test_share": 0}])
def test_noise_seldom_beats_the_baseline(division):
    fits = (
        fit_of(experiment_of(noise(120, s), **division), "CART", max_depth=2) for s in range(40)
    )
    codes = [verdict_of(fit, ACCURACY).scores[0].code for fit in fits]
    assert codes.count("beats_baseline") <= 3
    assert {"no_better_than_baseline", "baseline_gap_within_noise"} <= set(codes)


@pytest.mark.parametrize(
    ("by_folds", "by_test", "code", "pooled"),
    [
        ((0.504, 0.07), (0.58, 0.05), "baseline_gap_within_noise", [0.023, 0.054]),
        ((0.55, 0.055), (0.56, 0.07), "beats_baseline", []),
    ],
)
def test_the_folds_and_the_test_rows_are_weighed_together(
    monkeypatch, by_folds, by_test, code, pooled
):
    """0.75 × 0.4 + 0.25 × 8 is 2.3, and √((0.75 × 7)² + (0.25 × 5)²) is 5.4."""
    leads = [
        GapToBaseline(HeldOut.FOLDS, by_folds[0], 0.5, by_folds[1], 300),
        GapToBaseline(HeldOut.TEST, by_test[0], 0.5, by_test[1], 100),
    ]
    monkeypatch.setattr("dtree_core.trust.verdict.gaps_to_baseline", lambda *_: leads)
    lead = verdict_of(fit_of(clean()), ACCURACY).scores[0]
    assert (lead.code, lead.values["gaps"]) == (code, tuple(leads))
    assert [round(lead.values[k], 3) for k in ("gap", "noise") if k in lead.values] == pooled


def test_an_overgrown_tree_of_a_real_signal_has_flaws():
    frame = noise(600).assign(y=lambda f: 3 * f["a"] + f["y"])
    headline, findings = said(fit_of(frame, "CART"))
    assert headline == "works_with_flaws"
    assert {"beats_baseline", "overfit", "unsteady_values"} < {*findings}
    assert "steady_values" in said(fit_of(frame, "MARS"))[1]


def test_twin_columns_shake_the_root_but_not_the_answers():
    frame, turn = noise(600), np.arange(600) % 30
    frame = frame.assign(**{name: 1 * (frame["y"] ^ (turn == i)) for i, name in enumerate("abe")})
    headline, findings = said(fit_of(experiment_of(frame, test_share=0), "CART", max_depth=1))
    assert headline == "works_but_is_one_of_many" and "steady_answers" in findings
    assert {findings["shaky_root"].values[key] for key in ("column", "rival")} < {*"abe"}


def test_a_tiny_table_is_never_trusted():
    headline, findings = said(fit_of(clean(30)))
    assert headline == "too_few_rows_to_judge"
    assert not any(code.startswith(("more_rows", "leaves")) for code in findings)


@pytest.mark.parametrize("how", [{"max_leaf_nodes": 1}, {"steps": (PruneAt(()),)}])
def test_a_single_leaf_is_not_called_steady(how):
    headline, findings = said(fit_of(clean(), "CART", **how))
    assert headline == "not_shown_to_work"
    # Refits say nothing of an edited tree.
    refitted = [] if "steps" in how else ["no_column_used", "more_rows_do_little"]
    assert list(findings) == ["no_better_than_baseline", *refitted]


def test_an_edit_with_no_test_rows_cannot_be_judged():
    fit = fit_of(experiment_of(clean(), test_share=0), steps=(PruneAt(()),))
    assert said(fit)[0] == "cannot_be_judged"


def test_one_answer_for_all_is_not_called_steady():
    frame = noise(1500).assign(y=lambda f: (f["a"] > 0.5) & (f["b"] < 0.2)).drop(columns="b")
    headline, findings = said(fit_of(frame, "CART", max_depth=1))
    assert headline == "works" and "only_probabilities_differ" in findings


def test_a_rare_answer_that_each_refit_gives_to_other_rows_is_not_called_steady():
    rare = np.random.default_rng(1).random(1000) < 0.05
    fit = fit_of(noise(1000).assign(y=rare), "CART")
    values = said(fit)[1]["unsteady_rare_answers"].values
    rows = stability_of(fit, 20).rows
    assert values["uncommon"] == approx(fit.model.answers(rows.columns).mean())
    real = noise(1000).assign(y=lambda f: f["a"] < 0.05)
    assert "steady_answers" in said(fit_of(real, "CART"))[1]


def test_a_model_that_fails_by_accuracy_is_said_to_rank_well_only_if_it_does():
    frame, draw = noise(1500), np.random.default_rng(1).random(1500)
    for effect, ranks_well in ((0.3, True), (0, False)):
        y = draw < 0.05 + effect * (frame["a"] > frame["a"].median())
        fit = fit_of(frame.assign(y=y), "CART", max_depth=1)
        verdict = verdict_of(fit, ACCURACY)
        code = "only_ranking_works" if ranks_well else "not_shown_to_work"
        assert (verdict.headline.code, verdict.headline.values) == (code, {"score": "accuracy"})
        by_ranking = verdict_of(fit, SCORES["roc_auc"]).headline.code
        assert by_ranking == ("works" if ranks_well else "not_shown_to_work")


def test_rules_are_judged_by_their_columns():
    assert "firm_columns" in said(fit_of(clean(), "C5.0", rules=True))[1]
    frame = noise(300).assign(y=lambda f: f["a"] + f["y"])
    assert "shaky_columns" in said(fit_of(frame, "MARS", n_terms=5))[1]


def test_folds_that_chose_the_size_are_a_last_resort():
    for share, rows in ((0.25, HeldOut.TEST), (0, HeldOut.CHOOSING_FOLDS)):
        fit = fit_of(experiment_of(clean(), test_share=share), steps=(Prune("depth", 2),))
        assert [lead.rows for lead in gaps_to_baseline(fit, ACCURACY)] == [rows]


def test_the_noise_of_a_test_score_is_that_of_its_rows_or_of_its_groups():
    frame = noise(400).assign(y=lambda f: f["a"] + f["y"] / 2, who=np.arange(400))
    score = SCORES["mae"]
    fit = fit_of(frame, "CART", max_depth=2)
    y, median = fit.experiment.test.y, np.median(fit.experiment.train.y)
    gaps = np.abs(fit.reported.answers - y) - np.abs(median - y)
    by_hand = 2 * gaps.std() / np.sqrt(len(y))
    assert gaps_to_baseline(fit, score)[-1].noise == approx(by_hand, rel=0.35)
    copies = experiment_of(frame.loc[frame.index.repeat(9)], group="who")
    assert gaps_to_baseline(fit_of(copies, "CART", max_depth=2), score)[-1].noise == approx(
        by_hand, rel=0.4
    )


def test_more_rows_help_a_fine_pattern_and_the_curve_ends_at_cross_validation():
    frame = noise(600, columns="ab").assign(y=lambda f: np.sin(9 * f["a"]) * f["b"])
    fit, score = fit_of(experiment_of(frame, 1 + frame["b"]), "CART"), SCORES["rmse"]
    curve = learning_curve.learning_curve(fit)
    assert rows_finding(fit, curve, score).code == "more_rows_help"
    assert curve.held["rmse"][:, -1] == approx(fit.cv.fold_scores["rmse"])
    assert curve.n_rows == approx(360 * np.array(learning_curve.SHARES))


def test_fewer_rows_are_whole_groups_or_the_latest():
    frame = noise(320).assign(who=np.arange(320) // 4, when=np.arange(320) // 4)
    grouped = experiment_of(frame, group="who", test_share=0).train
    small, large = (
        learning_curve.fraction_of_rows(grouped, share, 0).groups for share in (0.25, 0.5)
    )
    assert set(np.bincount(small)) == {0, 4} and set(small) < set(large)
    assert len(large) == approx(160, abs=4)
    timed = experiment_of(frame, time="when", test_share=0).train
    assert set(learning_curve.fraction_of_rows(timed, 0.25, 0).times) == set(range(60, 80))


@pytest.mark.parametrize("roles", [{}, {"group": "who"}, {"time": "when"}], ids=str)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_finds_a_signal_among_blanks_weights_and_roles(algorithm, roles):
    frame = noise(300, columns="abc").assign(who=np.arange(300) // 3, when=np.arange(300) // 6)
    frame = frame.assign(
        y=(frame["a"] > 0.5) ^ (frame["c"] < 0.3), a=frame["a"].mask(frame["b"] < 0.05)
    )
    # The rows that break the rule have no weight.
    weights = (frame["c"] >= 0.3) * (1 + frame.pop("b"))
    experiment = experiment_of(frame, weights, **roles)
    fit = train(default_recipe(experiment, algorithm), experiment)
    found, curve = stability_of(fit, 4), learning_curve.learning_curve(fit)
    codes = [each.code for each in verdict_of(fit, ACCURACY, found, curve).findings]
    # ID3 and CHAID cut at the edges of their bins, which move with the rows.
    moves = algorithm == "ID3" or (algorithm == "CHAID" and "time" in roles)
    answers = "some_answers_change" if moves else "steady_answers"
    assert {"beats_baseline", answers} < set(codes)
    assert found.columns.loc["a", "used"] == 1 and curve.held["accuracy"][:, -1].mean() > 0.85
    assert is_important(importance_of(fit, ACCURACY))["a"]


def edited(fit):
    """Its last split is pruned by hand."""
    step = PruneAt(path_to(fit.model, int(fit.model.parent[-1])))
    return train(fit.recipe.then(step), fit.experiment)


def over_time(*, is_number, falls):
    """4% of the classes are flipped. With a fall, so are a third of the last 1,000."""
    random, day = np.random.default_rng(0), np.arange(4000)
    x, is_late = random.normal(size=4000), falls & (day >= 3000)
    if is_number:
        y = 10 * x + random.normal(size=4000) * np.where(is_late, 5, 2)
    else:
        y = (x > 0) ^ (random.random(4000) < np.where(is_late, 1 / 3, 0.04))
    return noise(4000, columns="a").assign(x=x, day=day, y=y)


@pytest.mark.parametrize("falls", [True, False])
@pytest.mark.parametrize("is_number", [False, True], ids=["classes", "number"])
@pytest.mark.parametrize("how", ["grown", "pruned", "edited"])
def test_a_fall_over_time_is_the_headline(how, is_number, falls):
    experiment = experiment_of(over_time(is_number=is_number, falls=falls), time="day")
    steps = (Prune("depth", 3),) * (how == "pruned")
    fit, score = fit_of(experiment, "CART", steps, max_depth=4), headline_score(experiment.train)
    fit = edited(fit) if how == "edited" else fit
    verdict = verdict_of(fit, score)
    assert (verdict.headline.code == "worse_over_time") == falls
    if falls:
        values = verdict.caveats[0].values
        assert (values["column"], values["latest"]) == ("day", fit.test_score(score))
        assert is_number or values["earlier"] == approx(0.955, abs=0.01)


def test_without_test_rows_the_last_fold_shows_the_fall():
    experiment = experiment_of(
        over_time(is_number=False, falls=True)[:3600], time="day", test_share=0
    )
    assert verdict_of(fit_of(experiment), ACCURACY).headline.code == "worse_over_time"


def test_an_overgrown_edited_tree_is_not_said_to_fall():
    experiment = experiment_of(noise(1200).assign(day=np.arange(1200)), time="day")
    verdict = verdict_of(edited(fit_of(experiment, "CART")), ACCURACY)
    assert verdict.headline.code == "not_shown_to_work"


def test_the_first_splits_sentence_has_the_share_on_its_mark():
    fit = fit_of(clean())
    found = stability_of(fit, 20)
    assert found.columns["at_root"].max() < found.splits[0]
    assert said(fit)[1]["firm_root"].values["share"] == found.splits[0]


def test_the_noise_of_roc_auc_is_no_less_than_luck_gives_a_few_rare_rows():
    """With 5 rare test rows and 95 others, that is 1.96 × √(101 / (12 × 5 × 95))."""
    fit = fit_of(noise(400).assign(a=np.arange(400), y=np.arange(400) < 20), "CART")
    assert gaps_to_baseline(fit, SCORES["roc_auc"])[-1].noise >= 0.2608


def test_a_lead_in_brief_stands_alone_under_a_headline_on_a_decline():
    lead = str(lead_in_brief(score="rmse", gap=1.4, noise=2.5))
    assert all(part in lead for part in (SCORES["rmse"].label, "baseline", "1.4", "2.5"))
