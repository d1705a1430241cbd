import io

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from dtree_core.data.schema import Task
from dtree_core.work import stop_flag
from dtree_ui.upload import draft
from tests.ui.driver import App

STAFF = b"id;pay;town;left\n11;1,234;Lyon;yes\n25;2,500;Nice;no\n37;3,100;Lyon;\n48;1,900;Pau;no\n"


def script():
    import streamlit as st
    from dtree_ui.upload.choice import Source, choose
    from dtree_ui.upload.draft import finish_reading

    from dtree_ui.upload.page import show_upload

    if "current" not in st.session_state:
        st.session_state.current = choose(Source.of_example("titanic"))
    finish_reading()
    if not st.session_state.get("away"):
        show_upload(
            st.session_state.current, lambda new: st.session_state.update(current=new), st.empty
        )


@pytest.fixture
def app():
    app = AppTest.from_function(script, default_timeout=60).run()
    yield app
    assert not app.exception


def upload(app, raw):
    app.file_uploader[0].upload("staff.csv", raw).run()
    return app.session_state.current


def pick(app, label, value):
    next(box for box in app.selectbox if box.label == label).set_value(value).run()
    return app.session_state.current


def text(app):
    return " ".join(element.value for element in app.text)


def test_an_example_brings_its_target_task_and_credit(app):
    current = pick(app, "Or an example", "cars")
    assert (current.target, current.task) == ("Highway mpg", Task.REGRESSION)
    assert "Environmental Protection Agency" in app.caption[0].value


def test_an_upload_is_summed_up(app):
    current = upload(app, STAFF)
    assert (current.target, current.features) == ("left", ["pay", "town"])
    assert "(no: 67%, yes: 33%) from 2 columns, leaving out 1" in text(app)
    assert "no left: 1 row" in text(app)
    assert "identifier" in app.data_editor[0].value["Values"][0]


def test_a_guess_can_be_switched_and_survives_leaving(app):
    first = upload(app, STAFF)
    assert "'1,234' was read as 1.234" in text(app)
    pick(app, "Column to predict", "town")
    current = pick(app, "Decimal mark", "Point: 1,234.5")
    assert (current.table.frame["pay"][0], current.target) == (1234, "town")
    assert current.digest != first.digest
    for away in (True, False):
        app.session_state.away = away
        app.run()
    shown = {box.label: box.value for box in app.selectbox}
    assert (shown["Column to predict"], shown["Decimal mark"]) == ("town", "Point: 1,234.5")
    assert app.session_state.current is current


def test_unticking_a_column_leaves_it_out(app):
    edits = {"edited_rows": {0: {"Use": False}}, "added_rows": [], "deleted_rows": []}
    app.session_state[app.data_editor[0].key] = edits
    app.run()
    assert app.session_state.current.features[0] == "Age"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"\n", "empty"),
        (b"a,b\n1,2\n1,2,3\n", "Line 3"),
        (b"a,b\n1,x\n2,x\n", "no column to learn from"),
        (b"a,b\n1,x\n1,x\n", "one value only"),
    ],
)
def test_a_bad_file_keeps_the_current_table(app, raw, cause):
    before = app.session_state.current
    assert upload(app, raw) is before
    assert app.error
    assert cause in text(app)


def test_an_impossible_task_keeps_the_current_choice(app):
    assert pick(app, "Predict it as", "A number (regression)").task is Task.CLASSIFICATION
    assert "does not hold numbers" in text(app)
    assert next(button for button in app.button if button.label == "Next: train").disabled


def test_a_cancelled_reading_keeps_the_current_table(app, monkeypatch):
    def cancelled_at_once(*arguments, choose=draft.choose):
        stop_flag()[0] = 1
        return choose(*arguments)

    before = app.session_state.current
    monkeypatch.setattr(draft, "choose", cancelled_at_once)
    assert upload(app, STAFF) is before
    assert "The reading was cancelled." in text(app)


def test_leaving_during_a_reading_waits_for_it_or_comes_back_with_the_fault():
    app = App()
    app.at.session_state["upload_draft"].read(draft.Source("staff.csv", STAFF))
    assert app.go("train").space.choice.source.name == "staff.csv"
    assert app.at.title[0].value == "Train"
    app.at.session_state["upload_draft"].read(draft.Source("empty.csv", b""))
    assert app.go("tree").at.title[0].value == "Upload"
    assert "The file is empty" in app.text


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return file.getvalue()


def test_another_sheet_can_be_chosen_when_the_first_is_refused(app, monkeypatch):
    monkeypatch.setenv("DTREE_MAX_COLUMNS", "2")
    wide = {name: [1, 2] for name in "abc"}
    upload(app, workbook(Wide=wide, Staff={"pay": [1, 2, 2], "left": ["no", "yes", "no"]}))
    assert "limit" in text(app)
    assert pick(app, "Sheet", "Staff").target == "left"


def test_a_file_to_predict_has_a_choice_of_sheet():
    app = App().upload("pay,left\n1,no\n2,no\n8,yes\n9,yes\n").go("predict")
    app.set("Predict for", app.widget("Predict for").options[1])
    app.upload(workbook(Notes={"a": [1], "b": [2]}, New={"pay": [1, 9, 9]}), "new.xlsx")
    assert app.at.error
    assert "Predicted 3 rows" in app.set("Sheet", "New").text
