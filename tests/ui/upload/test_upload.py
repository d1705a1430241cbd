import io

import pandas as pd
import pytest

from dtree_core.project import carrying
from dtree_core.project.tables import Source
from dtree_core.schema import Task
from dtree_ui.session import rejected
from dtree_ui.session.state import Request
from tests.ui.driver import App

STAFF = b"id;pay;town;left\n11;1,234;Lyon;yes\n25;2,500;Nice;no\n37;3,100;Lyon;\n48;1,900;Pau;no\n"


def test_an_example_brings_its_target_task_and_credit():
    app = App().set("Or an example", "cars")
    assert (app.project.problem.target, app.project.problem.task) == (
        "Highway mpg",
        Task.REGRESSION,
    )
    assert "Environmental Protection Agency" in app.widget("Or an example").help


def test_an_upload_is_summed_up():
    app = App().upload(STAFF)
    assert (app.project.problem.target, app.project.problem.features) == ("left", ("pay", "town"))
    assert "(no: 67%, yes: 33%) from 2 columns, leaving out 1 other." in app.text
    assert "no left: 1 row" in app.text
    assert "identifier" in app.columns["values"][0]


def test_a_guess_can_be_switched_and_survives_leaving():
    app = App().upload(STAFF)
    (guess,) = app.notes("ambiguous_number")
    assert (guess["text"], guess["taken"]) == ("1,234", 1.234)
    current = app.set("Column to predict", "town").set("Decimal mark", ".").project
    assert (current.loaded.table.frame["pay"][0], current.problem.target) == (1234, "town")
    app.go("learn").go("upload")
    assert [app.widget(name).value for name in ("Column to predict", "Decimal mark")] == [
        "town",
        ".",
    ]
    assert app.project is current
    assert app.click("Undo").widget("Decimal mark").value is None


def test_unticking_a_column_leaves_it_out_until_undo():
    app = App().untick(0)
    assert app.project.problem.features[0] == "Age"
    assert app.click("Undo").columns["use"][0]
    assert app.run().project.problem.features[0] == "Sex"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"\n", "empty"),
        (b"a,b\n1,2\n1,2,3\n", "Line 3"),
        (b"a,b\n1,x\n2,x\n", "no column to learn from"),
        (b"a,b\n1,x\n1,x\n", "one value only"),
        (b"a\n1\n2\n", "only one column"),
    ],
)
def test_a_bad_file_keeps_the_current_work_and_has_a_way_back(raw, cause):
    app = App("tree", example="hiring").go("upload")
    before = app.project
    assert app.upload(raw).project is before
    assert app.at.error
    assert cause in app.text
    assert "Hiring has 13 rows" in app.click("Go back").text
    assert not app.at.error and app.project is before


def test_an_impossible_task_keeps_the_current_choice():
    app = App().set("Predict it as", Task.REGRESSION)
    assert app.project.problem.task is Task.CLASSIFICATION
    assert "does not hold numbers" in app.text
    assert not app.at.get("bidi_component")  # No tree is shown for a choice that gives none.
    assert app.set("Column to predict", "Fare").project.problem.task is Task.REGRESSION


def test_a_reading_that_is_cancelled_under_way_keeps_the_current_table(cancel_during):
    app = App()
    before = app.project
    cancel_during(carrying, "load")
    assert app.upload(STAFF).project is before
    assert "cancelled, and nothing has changed" in app.text


def test_leaving_during_a_reading_waits_for_it_or_comes_back_with_the_fault():
    def asked(raw):
        source = Source("staff.csv", raw)
        return {"file": Request(lambda p: rejected.with_file(p, source, {}), "Reading")}

    app = App()
    app.space.requests = asked(STAFF)
    assert app.go("train").project.source.name == "staff.csv"
    assert app.at.title[0].value == "Train"
    app.space.requests = asked(b"")
    assert app.go("tree").at.title[0].value == "Decision Tree Lab"
    assert "The file is empty" in app.text


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return file.getvalue()


def test_another_sheet_can_be_chosen_when_the_first_is_refused(monkeypatch):
    app = App()
    monkeypatch.setenv("DTREE_MAX_COLUMNS", "2")
    wide = {name: [1, 2] for name in "abc"}
    app.upload(workbook(Wide=wide, Staff={"pay": [1, 2, 2], "left": ["no", "yes", "no"]}))
    assert "limit" in app.text
    assert app.set("Sheet", "Staff").project.problem.target == "left"


def test_a_file_to_predict_has_a_choice_of_sheet():
    app = App().upload("pay,left\n1,no\n2,no\n8,yes\n9,yes\n").go("predict")
    app.set("Predict for", app.widget("Predict for").options[1])
    app.upload(workbook(Notes={"a": [1], "b": [2]}, New={"pay": [1, 9, 9]}), "new.xlsx")
    assert "Notes" in app.at.error[0].value
    assert "Predicted 3 rows" in app.set("Sheet", "New").text


def test_the_sheet_that_was_guessed_is_named_outside_the_folded_notes():
    rows = {"pay": [1, 2, 8, 9], "left": ["no", "no", "yes", "yes"]}
    raw = workbook(North=rows, South=rows)
    app = App().upload(raw, "staff.xlsx")
    assert app.notes("sheet_guessed", "caption") == [{"sheet": "North", "others": ("South",)}]
    app.go("predict").set("Predict for", "A file").upload(raw, "new.xlsx")
    assert app.notes("sheet_guessed", "info") == [{"sheet": "North", "others": ("South",)}]
    assert not app.set("Sheet", "South").at.info


def test_one_click_reads_the_rest_as_numbers_and_puts_the_column_in_use():
    rows = "".join(f"{2000 + 7 * i},{'ab'[i % 2]},{'yn'[i > 9]}\n" for i in range(30))
    app = App().upload(f"pay,team,left\n{rows}à voir,a,y\n".encode())
    (mixed,) = app.notes("not_all_numbers", "warning")
    assert (mixed["examples"], app.project.problem.features) == (("à voir",), ("team",))
    app.click("Read the rest as numbers")
    assert app.project.problem.features == ("pay", "team")
    assert app.project.loaded.table.frame["pay"].isna().sum() == 1


def test_a_message_taken_for_a_table_warns_and_one_click_goes_back():
    app = App()
    before = app.project.source
    app.upload(b"Error, code\n500, retry\n503, wait\n")
    assert app.notes("very_few_rows", "warning") == [{"n_rows": 2}]
    assert app.click("Open").project.source == before


def test_orders_and_kinds_go_with_the_model_to_another_sheet_or_file():
    rows = {"size": list("SMLS"), "shop": [1, 2, 8, 9], "left": ["no", "no", "yes", "yes"]}
    app = App().upload(workbook(North=rows, South=rows), "staff.xlsx")
    app.order("size", list("SML"))
    app.set("Read as categories", ["shop"])

    def kinds():
        return [column.kind for column in app.project.experiment.train.schema.features]

    app.set("Sheet", "South")
    assert kinds() == ["ordinal", "nominal"]
    app.upload("size,shop,left\nS,1,no\nM,2,no\nL,3,yes\nL,1,yes\n")
    assert kinds() == ["ordinal", "nominal"]
    app.column("size").set("What to do with its categories", "Put in order")
    app.click("Remove the order")
    assert kinds() == ["nominal", "nominal"]
    app.upload("size,shop,paid\nS,1,no\nM,2,no\nL,3,yes\nL,1,yes\n", "other.csv")
    assert kinds() == ["nominal", "numeric"]


def test_one_click_reads_postcodes_as_categories():
    app = App().upload("Code postal,zip,prix\n25000,1,3\n42000,2,5\n94240,2,9\n42000,1,4\n")
    assert app.notes("numbers_may_be_postcodes", "warning") == [{"columns": ("Code postal",)}]
    assert len(app.at.warning) == 1
    assert app.click("Read as categories").project.loaded.columns["Code postal"].kind == "nominal"
    assert not app.at.warning


@pytest.mark.parametrize("answer", ["height", "width"])
def test_an_unsure_guess_of_the_target_is_a_question_and_not_a_tree(answer):
    app = App().upload("height,depth,width\n1,2,3\n2,2,5\n3,1,5\n3,2,3\n")
    with pytest.raises(StopIteration):
        _ = app.tree
    assert app.click(answer).project.problem.target == answer
    assert app.tree


def test_a_sure_guess_of_the_target_stays_when_a_column_is_added():
    rows = "".join(f"{n},{n % 7 + 1},{'pine' if n > 20 else 'oak'}\n" for n in range(40))
    app = App().upload(f"height,girth,tree\n{rows}")
    app.column("height", "Add a column").set("Divided by", "girth").click("Add this column")
    assert not app.project.loaded.target_guess.is_sure
    assert app.tree
