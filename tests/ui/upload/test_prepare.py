"""Preparing a table on Upload."""

import io

import numpy as np
import pandas as pd
import pyreadstat

from dtree_core.prepare_steps import BlankValues, KeepRows
from dtree_ui.session.links import query_of
from dtree_ui.tree.rows import _find
from tests.core.data.test_preparation import loans
from tests.core.project.test_step_order import survey
from tests.ui.driver import App


def test_from_the_raw_loans_to_a_nodes_rows():
    raw = loans().assign(line=lambda frame: frame.index + 1)
    app = App().upload(raw.to_csv(index=False)).click("Blank it")
    assert app.project.loaded.steps == (BlankValues(("income",), ("-999",)),)
    assert not app.notes("likely_missing_codes")
    app.column("status").set("Keep a row if it", "not in").set("Categories", ["Open"])
    app.click("Keep these rows")
    ended = raw.query("status != 'Open'")
    assert f"{len(ended)} of 300 rows" in app.sidebar
    app.column("status", "Make a target").set("Categories", ["Default", "Late"])
    app.set("Name of the target", "bad").click("Predict this")
    app.column("debt", "Add a column").set("Divided by", "income").click("Add this column")
    app.column("region", "Categories").set("Categories", ["North", "East"])
    app.set("Call them", "Upper").click("Merge these")
    app.submit("New name", "Area", "Rename the column")
    problem, frame = app.project.problem, app.project.loaded.table.frame
    assert (problem.target, problem.positive) == ("bad", "yes")
    assert problem.features == ("debt", "income", "age", "Area", "debt ÷ income")
    assert set(frame["Area"]) == {"Upper", "South", "West"}
    ratios = ended["debt"] / ended["income"].replace(-999, np.nan)
    np.testing.assert_array_equal(frame["debt ÷ income"], ratios)

    fit = app.inspect(1, "Rows").fit
    found, download = _find(fit.model, 1, fit, app.project.loaded)
    back = pd.read_csv(io.BytesIO(download.write()))[raw.columns]
    expected = ended.iloc[found.index].reset_index(drop=True)
    pd.testing.assert_frame_equal(back, expected)
    assert 0 < len(back) < len(ended)


def test_a_bad_formula_stays_with_its_message_and_steps_follow_undo_and_links():
    app = App().column("Age").set("Keep a row if it", "formula").set("Formula", "Agee > 18")
    app.click("Keep these rows")
    assert "Did you mean Age?" in app.text
    assert (app.widget("Formula").value, app.project.can_undo) == ("Agee > 18", False)
    app.set("Formula", "Age > 18").click("Keep these rows")
    app.submit("Its formula", "Age > 180", "Change the step")
    assert "No row meets this condition" in app.text
    app.submit("Its formula", "Age > 30", "Change the step")
    app.column("Fare", "Add a column").set("Add", "Bands").click("Add this column")
    assert app.project.loaded.columns["Fare band"].kind == "ordinal"
    app.column("Parents or children").set("Kind", "nominal")
    assert App(**query_of(app.project)).project.analysis == app.project.analysis
    assert len(app.click("Remove").project.loaded.table.frame) == 891
    assert app.click("Undo").project.loaded.steps[0] == KeepRows("Age > 30")


def test_a_code_in_the_targets_source_is_offered_and_then_is_no_yes():
    app = App().upload(survey()[["sat", "age", "region"]].to_csv(index=False))
    app.column("sat", "Make a target").set("Yes if it", ">=").set("Value", 9).click("Predict this")
    assert app.notes("likely_missing_codes") == [{"codes": ("99",), "columns": ("sat",)}]
    made = app.click("Blank it").project.loaded.table.frame["New target"]
    assert made.value_counts().to_dict() == {"no": 90, "yes": 20}
    assert not app.notes("likely_missing_codes")


def test_a_value_in_no_row_is_shown_at_the_form_before_the_table_changes():
    slip = [{"columns": ("region",), "value": "Sooth", "nearest": "South"}]
    app = App().upload(loans().to_csv(index=False)).column("region")
    app.set("Keep a row if it", "formula").set("Formula", "region = 'Sooth'")
    assert app.click("Keep these rows").notes("value_in_no_row", "error") == slip
    app.set("Formula", "region <> 'Sooth'").click("Keep these rows")
    assert (app.notes("value_in_no_row", "warning"), app.project.loaded.steps) == (slip, ())
    app.set("Formula", "region <> 'Sooth' AND age > 0").click("Keep these rows")
    assert not app.project.loaded.steps
    (step,) = app.click("Keep these rows").project.loaded.steps
    app.submit("Its formula", "region <> 'Narth'", "Change the step")
    assert app.notes("value_in_no_row")[-1]["nearest"] == "North"
    assert app.project.loaded.steps == (step,)
    assert app.click("Change the step").project.loaded.steps == (KeepRows("region <> 'Narth'"),)


def test_a_labelled_value_is_asked_about_until_it_is_dealt_with(tmp_path):
    frame = survey()[["sat", "ease", "age", "region"]]
    frame.loc[11, "sat"] = 98
    labels = {0: "Not at all", 10: "Fully", 98: "Refused", 99: "Unsure"}
    labels = {"sat": labels, "ease": {10: "Easy"}}
    pyreadstat.write_sav(frame, tmp_path / "s.sav", variable_value_labels=labels)
    raw = (tmp_path / "s.sav").read_bytes()
    app = App().upload(raw, "s.sav").set("Column to predict", "region")

    def asked():
        found = app.notes("value_labels_unused", "warning")
        return {each["columns"]: [code for code, _ in each["labels"]] for each in found}

    assert asked() == {("sat",): ["0", "10", "98", "99"], ("ease",): ["10"]}
    app.set("Labelled value to blank", "Blank 99: Unsure")
    assert asked() == {("sat",): ["98"], ("ease",): ["10"]}
    app.column("sat", "Blank").set("Values that mean “missing”", ["98"]).click("Blank these values")
    assert (asked(), app.project.loaded.table.frame["sat"].max()) == ({("ease",): ["10"]}, 10)
    app.set("Labelled value to blank", "Keep them as numbers")
    assert (asked(), app.project.loaded.columns["ease"].n_blank) == ({}, 0)
    app.go("predict").set("Predict for", "A file").upload(raw, "later.sav")
    assert not asked()
