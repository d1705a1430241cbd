"""The check of a later file, on Predict and in what is handed over."""

import io
import json

import pandas as pd
import pytest

from dtree_core import cli
from dtree_core.project.file import to_file
from dtree_core.reports.summary import Summary
from dtree_core.reports.workbook import make_workbook
from dtree_ui.reports import buttons
from dtree_ui.reports.report import make_report
from tests.core.scoring.later_files import checked, customers, project_of, raw_of
from tests.ui.driver import App

TABLE, LATER = customers(1200, 0), customers(800, 1)
BROKEN = LATER.assign(pay=LATER["pay"] * 100, who=[f"zq{i}" for i in range(800)])


def predicting(table):
    return App().upload(table).go("predict").set("Predict for", "A file")


def test_old_rows_are_left_out_of_the_scores_and_their_baseline():
    app = predicting("pay,age,left\n1,,no\n2,5,no\n3,5,no\n8,5,yes\n9,6,yes\n")
    app.upload("pay,age,left\n1,,no\n2.5,5,yes\n9,6,yes\n7,5,yes\n")
    assert app.notes("known_rows_left_out") == [{"n_rows": 2, "were_tested": False}]
    scores = app.at.dataframe[0].value.set_index("Score")
    assert scores.loc["Accuracy", ["Now", "Baseline now"]].tolist() == ["50.0%", "0.0%"]


def test_a_changed_unit_leads_from_the_verdict_to_the_tree_the_column_and_the_report(monkeypatch):
    app = predicting(raw_of(TABLE))
    project = app.project
    app.upload(raw_of(LATER.drop(columns="pay")))
    assert "lacks 'pay'" in app.at.error[0].value.replace("\u2060\\", "")
    app.click("Choose another file").upload(raw_of(BROKEN), "march.csv")
    check = checked(project, BROKEN)
    assert app.notes("model_is_worse")[0]["now"] == check.now
    assert app.notes("unit_may_have_changed", "warning")[0]["column"] == "pay"
    broken = check.segment_table.query("broken")["node"].tolist()
    assert broken and sorted(map(int, app.tree["notes"])) == sorted(broken)
    assert app.at.dataframe[0].value["Column"].tolist() == ["pay"]
    assert "800 new rows" in app.set("What to show of the file", "By group").text
    assert app.project is project

    offered = []
    monkeypatch.setattr(buttons, "_offer", lambda *given: offered.append(given[3].check))
    app.go("decide")
    assert {(each.file_name, each.now) for each in offered} == {("march.csv", check.now)}


def test_a_model_without_leaves_has_bands():
    app = App().upload(raw_of(TABLE)).train("C5.0", Make_rules=True).go("predict")
    bands = app.set("Predict for", "A file").upload(raw_of(LATER)).at.dataframe[0].value
    assert bands["rows"].sum() == 800


def test_the_report_and_the_workbook_hold_its_figures_and_no_row():
    project = project_of(TABLE)
    for frame in (TABLE, BROKEN):
        summary = Summary.of(project, check=(check := checked(project, frame)))
        book = pd.read_excel(
            io.BytesIO(make_workbook(summary)), None, header=None, engine="calamine"
        )
        assert book["Check"].iloc[1, 0] == str(check.headline)
    table = book["Check"].tail(len(check.segment_table))
    assert (
        table[3].sum() == 800 and (table[8] == "yes").sum() == check.segment_table["broken"].sum()
    )
    section = make_report(summary).partition('id="check"')[2].partition("</section>")[0]
    assert str(check.headline) in section and check.shifts[0].sentences in section
    assert "zq" not in section + book["Check"].to_csv()


def test_a_ranking_trees_groups_follow_the_budget_on_each_page_and_the_command(tmp_path, capsys):
    later = LATER.assign(left=LATER["left"].mask(LATER.index >= 600))
    app = App().upload(raw_of(TABLE)).train("Distilled tree").go("decide")
    app.set("Or a number of rows", 50).go("trust").set("Evidence", "Does it work for every group?")
    assert app.notes("acted_on_by_budget")[0]["share"] == 50 / 1200
    app.go("predict").set("Predict for", "A file").upload(raw_of(later))
    table = app.set("What to show of the file", "By group").set("Group by", "plan").at.dataframe[0]
    assert app.notes("acted_on_by_budget")[0]["share"] == 50 / 200

    (project := tmp_path / "p.dtree").write_bytes(to_file(app.project))
    (file := tmp_path / "now.csv").write_bytes(raw_of(later))
    capsys.readouterr()
    cli.main(["check", str(project), str(file), "--by", "plan", "--json"])
    groups = pd.DataFrame(json.loads(capsys.readouterr().out)["groups"])
    assert groups["acted"] @ groups["rows"] == pytest.approx(150)
    shown = [float(cell.split("%")[0]) for cell in table.value["Acted on"]]
    assert shown == pytest.approx((100 * groups["acted"]).tolist(), abs=0.051)
