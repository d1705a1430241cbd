"""The workbook, read back with openpyxl and calamine, against pandas."""

import io
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from dtree_core.decisions import notes as said
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows, RenameColumn
from dtree_core.recipes.recipe import Recipe
from dtree_core.reports import notes, workbook
from dtree_core.reports.action_list import list_csv
from dtree_core.schema import Task
from tests.core.decisions.test_plans import RECIPES
from tests.core.decisions.test_segments import customers
from tests.core.project.projects import with_steps
from tests.core.reports.plans import project_of, summary_of, with_every_row_open

SMALL = RECIPES[0]
NUMBERS = [
    Recipe(name, Task.REGRESSION, settings)
    for name, settings in (("CART", {"max_depth": 3}), ("MARS", {}))
]


def table_of(is_number=False):
    X, y, risk = customers(0, 500)
    X = X.round(2).mask(np.random.default_rng(1).random(X.shape) < 0.1)
    target = (risk.round(2) - 30 if is_number else y).where(X.index % 5 > 0)
    return X.assign(id=[f"{n:05}" for n in X.index], w=X.index % 7, y=target)


def made(project):
    summary = summary_of(project)
    return summary, workbook.make_workbook(summary)


def past_rows(project):
    """The project's rows, with each one's segment and what it was used for."""
    rows, experiment = project.loaded.table.frame.copy(), project.experiment
    rows["Segment"] = with_every_row_open(project).account.listed.table()["segment"]
    rows.loc[experiment.train_rows, "Used for"] = "training"
    rows.loc[experiment.test_rows, "Used for"] = "test"
    return rows


def sheet(raw, name):
    return pd.read_excel(io.BytesIO(raw), name, dtype={"id": str}, engine="openpyxl")


def words(raw):
    return " ".join(str(row[0].value) for row in openpyxl.load_workbook(io.BytesIO(raw))["Summary"])


@pytest.mark.parametrize("recipe", [*RECIPES, *NUMBERS], ids=lambda recipe: recipe.title)
@pytest.mark.parametrize("division", [{"weight": "w"}, {"test_share": 0}], ids=str)
def test_the_list_and_the_segments_agree_with_pandas(recipe, division):
    is_number = recipe.task is Task.REGRESSION
    given = table_of(is_number)
    project = project_of(given, recipe, features=("calls", "plan", "age"), **division)
    summary, raw = made(project)
    rows, model, still_open = sheet(raw, "List"), project.fit.model, given[given["y"].isna()]
    back = rows.sort_values("id").set_axis(still_open.index)
    assert back["y"].isna().all()
    pd.testing.assert_frame_equal(
        back[given.columns[:-1]], still_open.iloc[:, :-1], check_dtype=False
    )
    estimates = model.predict(back) if is_number else model.predict_proba(back)[:, 0]
    assert back.iloc[:, 3].to_numpy() == pytest.approx(estimates)
    assert rows.iloc[:, 3].is_monotonic_decreasing and rows["Reason"].notna().all()
    assert rows["Rank"].tolist() == list(range(1, 101))

    weights = rows["w"] if "weight" in division else pd.Series(1, rows.index)
    acted = rows["Act"] == "yes"
    assert acted.tolist() == (weights.cumsum() <= 0.15 * weights.sum()).tolist()
    assert summary.findings[0].values["n_acted"] == acted.sum()
    assert str(summary.findings[0]) in words(raw)

    segments = sheet(raw, "Segments").dropna(subset="Rule").set_index("Segment")
    counts = acted.groupby(rows["Segment"]).agg(["size", "sum"])
    assert segments.loc[counts.index, ["Open rows", "To act on"]].to_numpy().tolist() == (
        counts.to_numpy().tolist()
    )
    if not getattr(model, "splits_fractionally", False):
        rows = past_rows(project)
        weights = rows["w"] if "weight" in division else pd.Series(1, rows.index)
        hits = rows["y"] if is_number else rows["y"] == "left"
        parts = pd.DataFrame({"hits": weights * hits, "w": weights, "Segment": rows["Segment"]})
        tested = {"test": ["test"], "all": ["training", "test"]}
        sources = tested if project.experiment.test else {"training": ["training"]}
        figure = "Mean" if is_number else "Rate"
        assert segments.filter(like=f"{figure},").shape[1] == len(sources)
        for name, uses in sources.items():
            sums = parts[rows["Used for"].isin(uses)].groupby("Segment", observed=True).sum()
            rates = segments.loc[sums.index, f"{figure}, {name} rows"]
            assert rates.to_numpy() == pytest.approx((sums["hits"] / sums["w"]).to_numpy())
    assert len(sheet(raw, "Rules")) >= model.size - 1


def test_with_no_open_rows_there_is_no_list_and_the_chart_plots_the_gains_of_the_test_rows():
    project = project_of(table_of().dropna(subset="y"), SMALL).with_goal(percent=22.5)
    _, raw = made(project)
    assert str(said.tested_on_past_rows()) in words(raw)
    rows, book = past_rows(project), openpyxl.load_workbook(io.BytesIO(raw))
    tested = rows[rows["Used for"] == "test"]
    steps = (tested["y"] == "left").groupby(tested["Segment"]).agg(["size", "sum"]).cumsum()
    x, y = (np.append(0, each / each.iloc[-1]) for _, each in steps.items())
    assert book.sheetnames == ["Summary", "Segments", "Gains", "Rules", "Method"]
    assert book["Summary"].sheet_properties.pageSetUpPr.fitToPage

    def cells(source):
        name, place = source.numRef.f.split("!")
        return [cell.value for cell in np.ravel(book[name][place.replace("$", "")])]

    curve, _, budget = book["Summary"]._charts[0].series
    assert cells(curve.yVal) == pytest.approx(np.interp(cells(curve.xVal), x, y))
    assert cells(budget.xVal) + cells(budget.yVal) == pytest.approx([0.225, np.interp(0.225, x, y)])


def test_with_costs_the_list_follows_the_rule():
    project = project_of(table_of(), SMALL).with_goal(
        basis="mistakes", mistakes=((0, 1), (5, 0)), cutoff=20
    )
    _, raw = made(project)
    rows = sheet(raw, "List")
    assert ((rows["Act"] == "yes") == (rows["Probability of left"] >= 0.2)).all()
    assert str(notes.act_from_cutoff(estimate="probability of left", cutoff=0.2)) in words(raw)
    assert "Treating “left” as “stayed” costs 5 and any other mistake costs 1" in words(raw)


def test_with_more_classes_the_list_gives_the_cheapest_answer():
    costs = np.array([[0, 1, 1], [4, 0, 1], [1, 2, 0]])
    project = project_of(table_of().drop(columns="id"), SMALL, target="plan")
    _, raw = made(project.with_goal(basis="mistakes", mistakes=tuple(map(tuple, costs.tolist()))))
    rows = sheet(raw, "List")
    cheapest = (project.fit.model.predict_proba(rows) @ costs.T).argmin(axis=1)
    assert rows["Answer"].tolist() == ["abc"[k] for k in cheapest]


def test_cells_come_back_as_they_were_given():
    texts = [
        "=1+1",
        "{=A1}",
        "http://a.invalid",
        "007",
        "a\x01b",
        "<r><t>x</t></r>",
        "_x0041_",
        " Paris ",
        "paris",
        "NA",
    ]
    given = pd.DataFrame(
        {
            "=note": texts,
            "long": ["x" * 40_000, "😀" * 20_000, *"abcdefgh"],
            "segment": ["N/A", *(f"€{n},200.50" for n in range(1, 10))],
            "Act": ["1850-01-02", *["2024-03-05"] * 9],
            "stamp": ["2024-03-05T10:00:00+02:00"] * 10,
            "y": ["=A1", "@b"] * 5,
        }
    )
    raw = workbook.make_workbook(with_every_row_open(project_of(given, features=("=note",))))
    header, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(raw)).get_sheet_by_name("List").to_python()
    )
    assert header[1:3] + header[5:] == ["Act (2)", "Segment (2)", *given]
    back = pd.DataFrame(rows, columns=header).set_index("=note").loc[texts]
    assert back["long"].tolist()[:2] == ["x" * 32_766 + "…", "😀" * 16_383 + "…"]
    assert str(notes.texts_cut_short(n_cells=2, most=32_767)) in words(raw)
    assert back["segment"].tolist()[:2] == ["N/A", 1200.5]
    assert back["Act"].tolist()[:2] == ["1850-01-02", datetime(2024, 3, 5).date()]
    assert back["stamp"].tolist() == given["stamp"].tolist()
    archive = zipfile.ZipFile(io.BytesIO(raw))
    sheets = b"".join(archive.read(name) for name in archive.namelist() if "worksheets/s" in name)
    assert b"<f>" not in sheets and b"<f " not in sheets and b"<hyperlink" not in sheets


@pytest.mark.parametrize(("limit", "most"), [("MOST_ROWS", 100), ("MOST_COLUMNS", 12)])
def test_past_excels_limit_the_rows_come_as_csv(limit, most, monkeypatch):
    project = project_of(table_of(), SMALL)
    monkeypatch.setattr(workbook, limit, most)
    expected = sheet(made(project)[1], "List")
    monkeypatch.setattr(workbook, limit, most - 1)
    summary, raw = made(project)
    assert "List" not in openpyxl.load_workbook(io.BytesIO(raw)).sheetnames
    assert (
        warning := workbook.excel_size_warning(summary.account.listed)
    ).code == "too_large_for_excel"
    assert warning.values[limit.lower()] == most - 1 and str(warning) in words(raw)
    listed = pd.read_csv(io.BytesIO(list_csv(summary.account.listed)), dtype={"id": str})
    pd.testing.assert_frame_equal(listed, expected, check_dtype=False)


def test_a_prepared_tables_list_has_the_files_own_cells_for_its_open_rows():
    given = table_of().assign(Act=lambda frame: frame.index % 3)
    project = with_steps(
        project_of(given, SMALL, features=("calls", "plan", "age")),
        KeepRows("w > 2"),
        RenameColumn("age", "years"),
        RenameColumn("Act", "third"),
        BlankValues(("w",), ("5",)),
        AddColumn("load", "calls / years"),
    )
    summary, raw = made(project)
    kept = given[given["y"].isna()].reset_index(drop=True)
    (outside,) = (note for note in summary.findings if note.code == "open_rows_outside_filter")
    is_outside = kept["w"] <= 2
    assert outside.values["n_rows"] == is_outside[summary.account.listed.acted].sum()
    assert outside.values["n_rows"] < is_outside.sum()
    assert outside.code not in {n.code for n in summary_of(project.with_goal(rows=0)).findings}
    listed = pd.read_csv(io.BytesIO(list_csv(summary.account.listed)), dtype={"id": str})
    for rows in (sheet(raw, "List"), listed):
        back = rows.sort_values("id").reset_index(drop=True)
        pd.testing.assert_frame_equal(back.iloc[:, 6:-2], kept.iloc[:, :-2], check_dtype=False)
        assert back["Meets filter"].tolist() == np.where(is_outside, "no", "yes").tolist()
        estimates = project.fit.model.predict_proba(kept)[:, 0]
        assert back.iloc[:, 4].to_numpy() == pytest.approx(estimates)
    assert "Keep the rows where w is over 2" in words(raw)
