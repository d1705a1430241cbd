"""The Decide page, through the four jobs that it is for."""

import io

import numpy as np
import pandas as pd
import pytest

from dtree_core.project.file import from_file, to_file
from dtree_core.recipes.steps import Decision
from dtree_core.reports.summary import Summary
from dtree_core.reports.workbook import make_workbook
from dtree_ui.examples import later_file
from dtree_ui.reports.report import make_report
from dtree_ui.session.links import query_of
from tests.core.decisions.test_segments import customers
from tests.core.reports.test_summary import text_of
from tests.core.reports.test_workbook import words
from tests.ui.driver import App


def with_costs(app):
    return app.go("decide").set("Decide by", "Costs of mistakes").set("A miss costs", "5")


def test_a_budget_as_a_share_or_as_rows():
    app = App("decide", example="churn").set("Share to act on (%)", "20 %")
    (gain,) = app.notes("budget_gain")
    assert (gain["share"], gain["is_weighted"]) == (pytest.approx(0.2), False)
    for typed, n_rows in (("400", 400), ("1,500", 1500)):
        (gain,) = app.set("Or a number of rows", typed).notes("budget_gain")
        assert gain["share"] == pytest.approx(n_rows / 3333)


def account(app):
    return app.at.session_state["jobs"]["account"].future.result()


def test_the_tree_unfolds_the_paths_to_the_segments_acted_on_and_no_other():
    app = App("decide", example="churn").set("Share to act on (%)", "10")
    tree, made = app.fit.model, account(app)
    leaves = made.analysis.segments.leaves[made.acted > 0]
    above = {int(tree.figures.id[node]) for leaf in leaves for node in tree.path(leaf)[:-1]}
    assert len(leaves) > 1 and app.tree["above"] == sorted(above)


def test_one_click_gives_a_list_and_every_page_and_file_gives_one_account_of_it():
    app = App("decide", example="churn")
    assert app.notes("tested_on_past_rows") and len(app.at.metric) == 3
    app.click("Use next month's file").set("Or a number of rows", "200")
    (expected,), scored = app.notes("list_should_reach"), app.at.session_state["jobs"]["batch"]
    assert expected["n_acted"] == 200 and not app.notes("tested_on_past_rows")
    assert (app.at.dataframe[0].value["Act"] == "yes").sum() == 200
    summary = Summary(account(app), "t", app.project.score)
    for text in (words(make_workbook(summary)), text_of(make_report(summary))):
        assert all(str(note) in text for note in account(app).findings)
    app.go("predict").set("Predict for", "A file").set("What to show of the file", "Whom to act on")
    assert app.notes("list_should_reach") == [expected]
    assert app.at.session_state["jobs"]["batch"] is scored
    assert app.go("decide").set("Rows to act on", "None: test on past rows").notes("budget_gain")


def test_the_tables_own_open_rows_are_listed_at_once():
    X, y, _ = customers(0)
    app = App().upload(X.assign(y=y.where(X.index >= 100)).to_csv(index=False)).go("decide")
    assert app.notes("list_should_reach")[0]["n_acted"] == 15
    assert app.set("Rows to act on", "None: test on past rows").notes("tested_on_past_rows")


def test_a_list_from_a_file_on_which_the_model_is_worse_says_so():
    later = pd.read_csv(io.BytesIO(later_file("churn").raw))
    app = App("decide", example="churn").set("Rows to act on", "Another file")
    assert not app.upload(later.to_csv(index=False)).at.warning
    later.loc[:666, "Churn"] = later["Churn"][:667].to_numpy()[::-1]
    app.set("Rows to act on", "Another file").upload(later.to_csv(index=False))
    check = app.at.session_state["jobs"]["check"].future.result()
    assert app.notes("list_may_fall_short", "warning")
    summary = Summary(account(app), "t", app.project.score, check=check)
    assert "list_may_fall_short" in [note.code for note in summary.findings]


def test_a_list_from_a_file_whose_main_column_has_shifted_says_so_wherever_it_is_shown():
    code, later = "list_rests_on_shifted_columns", customers(1)[0]
    X, y, _ = customers(0)
    app = App().upload(X.assign(y=y).to_csv(index=False)).go("decide").click("Add rows to act on")
    assert not app.upload(later.to_csv(index=False)).notes(code)
    app.set("Rows to act on", "Another file").upload(later.assign(calls=None).to_csv(index=False))
    (said,) = app.notes(code, "warning")
    check = app.at.session_state["jobs"]["check"].future.result()
    assert (said["columns"], said["share"]) == (("calls",), check.shifts[0].n_moved / 600)
    summary = Summary(account(app), "t", app.project.score, check=check)
    assert code in [note.code for note in summary.findings]
    app.go("predict").set("Predict for", "A file").set("What to show of the file", "Whom to act on")
    assert app.notes(code, "warning") == [said]


def test_a_model_that_ranks_no_better_than_chance_says_so_beside_its_figures():
    X, y = customers(0)[0], customers(1)[1]
    app = App().upload(X.assign(y=y).to_csv(index=False)).go("decide").click("Add rows to act on")
    app.upload(customers(2)[0].to_csv(index=False))
    assert app.notes("not_shown_to_work", "warning") == [{"score": "roc_auc"}]
    app.go("predict").set("Predict for", "A file").set("What to show of the file", "Whom to act on")
    assert app.notes("not_shown_to_work", "warning") == [{"score": "roc_auc"}]


def test_a_file_is_scored_by_the_costs_in_use():
    app = with_costs(App(example="churn")).click("Use this cut-off").click("Use next month's file")
    known = pd.read_csv(io.BytesIO(later_file("churn").raw)).dropna()
    acted, left = app.fit.model.predict(known) == "yes", known["Churn"] == "yes"
    app.go("predict").set("Predict for", "A file")
    (said,) = app.notes(app.at.session_state["jobs"]["check"].future.result().headline.code)
    assert said["score"] == "cost"
    assert said["now"] == pytest.approx(np.where(left, 5 * ~acted, acted).mean())


def test_a_number_has_a_list_and_so_has_its_saved_model():
    app = App("decide", example="cars").set("Decide by", "Lowest first").click("Add rows to act on")
    cars = app.project.loaded.table.frame.drop(columns="Highway mpg").to_csv(index=False)
    (said,) = app.upload(cars).notes("list_should_average")
    assert said["n_acted"] == 35 and said["high"] < said["at_random"]
    app.space.project = app.project.open_model(app.fit.model, "model.json")
    app.go("predict").set("Predict for", "A file").set("What to show of the file", "Whom to act on")
    assert app.notes("list_without_test") == [{"n_acted": 35, "n_rows": 234}]
    assert app.at.dataframe[0].value["Predicted Highway mpg"].is_monotonic_increasing


def test_a_file_that_gives_no_list_says_why():
    app = App().upload(two_outcomes()).go("decide").click("Add rows to act on")
    assert app.upload(two_outcomes(1)).notes("no_open_rows") and app.notes("tested_on_past_rows")
    app.click("Add rows to act on").upload("a,b\n1,2\n")
    assert app.at.error and app.notes("tested_on_past_rows")


def test_a_rule_is_a_step_that_links_files_and_undo_keep():
    app = with_costs(App(example="titanic")).set("Cut-off (%)", "17,5").click("Use this cut-off")
    recipe, goal = app.fit.recipe, app.project.goal
    assert recipe.decision == Decision([[0, 5], [1, 0]], "survived", 0.175)
    assert "“survived” from 17.5%" in app.sidebar
    assert app.widget("Cut-off in use").disabled
    for other in (from_file(to_file(app.project)), App("decide", **query_of(app.project)).project):
        assert (other.result.recipe, other.goal) == (recipe, goal)
    app.tour()
    assert app.go("decide").click("Remove the cut-off").fit.model.cutoff is None
    assert app.click("Undo").fit.recipe == recipe
    assert app.train("CART", Seed=3).fit.recipe.decision == recipe.decision
    assert app.project.goal == goal


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("inf", "A miss costs must be a number"),
        ("-1", "A miss costs must be a number"),
        ("1,500", "could mark decimals or thousands"),
    ],
)
def test_a_bad_cost_is_refused_and_the_last_one_stays(typed, message):
    app = with_costs(App(example="titanic")).set("A miss costs", typed)
    assert message in app.text
    assert app.widget("A miss costs").value == "5"


def test_more_classes_get_a_matrix():
    app = App("decide", example="penguins").set("Decide by", "Costs of mistakes")
    app.edit({1: {"k0": 20}}).click("Use this decision")
    np.testing.assert_equal(app.fit.model.costs, [[0, 20, 1], [1, 0, 1], [1, 1, 0]])


def test_the_dearest_and_the_cheapest_segments():
    X, _, price = customers(0, 2000)
    app = App().upload(X.assign(price=price).to_csv(index=False)).go("decide")
    for order, is_falling in (("Highest first", True), ("Lowest first", False)):
        table = app.set("Decide by", order).rule_table("segments")
        assert (table["rate"].iloc[0] > table["rate"].iloc[-1]) == is_falling
        assert table["most_low"].notna().tolist() == (table["rows"] >= 10).tolist()
        ranged = table.dropna()
        texts = app.rule_table("segments", "texts")["most_low"][ranged.index]
        high = texts.str.split(" to ").str[1].str.replace(",", "").astype(float)
        assert len(ranged) and ranged["rate"].between(ranged["most_low"], high).all()


def test_the_middle_of_a_segment_is_explained_only_where_it_is_shown():
    app = App("decide", example="cars")
    assert "most_low" not in app.rule_table("segments")
    assert "an interval needs 5. Do not rely" in app.text
    app = App("decide", example="cars", test="0")
    assert "most_low" in app.rule_table("segments")
    assert "and the middle 80% needs 10" in app.text


def test_without_test_rows_the_figures_are_called_optimistic():
    assert App("decide", example="titanic", test="0").notes("figures_from_training_rows")
    assert not App("decide", example="titanic").notes("figures_from_training_rows")


def two_outcomes(seed=0):
    X, left, _ = customers(seed)
    other = np.where(X["age"] > 60, "left", "stayed")
    return X.assign(w=2 + X["calls"], partner=other, outcome=left).to_csv(index=False)


def test_what_is_handed_over_is_of_the_model_with_its_rule():
    app = with_costs(App(example="churn"))
    for button, is_used in (("Use this cut-off", True), ("Remove the cut-off", False)):
        app.click(button)
        summary = Summary(account(app), "t", app.project.score)
        assert summary.analysis.fit is app.fit
        assert ("decision_not_in_model" in [note.code for note in summary.instructions]) != is_used
        assert make_workbook(summary).startswith(b"PK")


def test_a_rule_does_not_carry_over_to_another_target_with_the_same_labels():
    app = with_costs(App().upload(two_outcomes())).click("Use this cut-off")
    assert app.go("upload").set("Column to predict", "partner").fit.recipe.decision is None
    (lost,) = app.notes("step_not_kept")
    assert "classes have changed" in lost["reason"]


def test_next_months_file_keeps_the_class_of_interest_and_another_class_drops_the_cutoff():
    app = App().upload(two_outcomes()).set("Class of interest", "stayed")
    with_costs(app).set("Cut-off (%)", 80).go("upload").upload(two_outcomes(1), "next.csv")
    assert (app.project.problem.positive, app.project.goal.cutoff) == ("stayed", 80)
    assert app.set("Class of interest", "left").project.goal.cutoff is None


def test_weights_that_start_above_1_can_be_called_counts():
    app = App().upload(two_outcomes()).set("Weight", "w")
    assert app.project.experiment.train.row_weight > 1
    assert (
        app.set("The weights count identical rows", True).project.experiment.train.row_weight == 1
    )
    (budget,) = app.go("decide").set("Or a total weight", 300).notes("budget_gain")
    total = app.project.loaded.table.frame["w"].sum()
    assert (budget["share"], budget["is_weighted"]) == (pytest.approx(300 / total), True)


def test_a_model_that_leaves_the_rule_behind_says_so():
    app = with_costs(App(example="titanic")).click("Use this cut-off")
    assert not app.click("Remove the cut-off").notes("rule_left_behind")
    rule = app.click("Undo").fit.recipe.decision.title
    assert app.train("CHAID").notes("rule_left_behind") == [{"rule": rule}]


def test_a_budget_that_ends_inside_a_segment_can_be_raised_and_its_rule_is_judged_by_ranking():
    app = App("decide", example="titanic")
    assert round(app.notes("cutoff_within_budget")[0]["share"], 2) == 0.01
    assert app.project.score.key == "accuracy"
    app.click("Raise the budget to 18%").click("Use this cut-off")
    assert app.widget("Share to act on (%)").value == "18" and not app.at.warning
    assert app.fit.reported.answers.mean() == pytest.approx(0.18, abs=0.005)
    assert app.go("trust").notes("beats_baseline")[0]["score"] == "roc_auc"


def test_a_negative_cost_is_called_a_gain():
    app = (
        App("decide", example="titanic").set("Decide by", "Cost and gain").click("Use this cut-off")
    )
    assert "(a gain)" in app.go("train").text and "(a gain)" in app.go("trust").text
    assert "(a gain)" not in with_costs(app).click("Use this cut-off").go("train").text


def test_a_hand_over_by_another_rule_than_the_one_in_use_names_both():
    app = with_costs(App(example="titanic")).set("Cut-off (%)", "20").click("Use this cut-off")
    assert not app.notes("other_decision_in_use")
    app.set("Cut-off (%)", "40")
    both = [{"planned": "“survived” from 40%", "used": "“survived” from 20%"}]
    assert app.notes("other_decision_in_use") == both
    for form in ("Workbook", "Report"):
        assert app.export(form).notes("other_decision_in_use") == both


def test_a_wanted_sensitivity_reaches_the_files_the_link_and_the_model():
    app = App("decide", example="churn").set("Decide by", "Share caught")
    (said,) = app.set("Catch at least (%)", "75").notes("cutoff_catches")
    summary = Summary.of(from_file(to_file(app.project), lambda source: True))
    assert summary.plan.cutoff == said["cutoff"]
    headline = str(summary.account.findings[0])
    assert headline in text_of(make_report(summary))
    assert headline in words(make_workbook(summary))
    assert query_of(app.project)["goal"] == '{"basis":"sensitivity","sensitivity":75.0}'
    assert app.click("Use this cut-off").fit.recipe.decision.cutoff == said["cutoff"]
    app.click("Use next month's file").set("Decide by", "Precision")
    for percent in ("60", "100", "1"):
        make_workbook(Summary.of(app.set("Be right at least (%)", percent).project))
        assert account(app).plan.wanted == int(percent) / 100
