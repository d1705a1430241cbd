"""From a raw file to a scored second file and executed SQL, with the command line alone."""

import runpy
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from dtree_core import cli, load_model
from dtree_core.cli.console import OTHER_READING
from dtree_core.data.notes import column_is_constant, column_is_row_numbers, likely_missing_codes
from dtree_core.io.write.notes import formulas_guarded
from dtree_core.project.file import from_file
from dtree_core.trust.notes import only_ranking_works


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    assert cli.main(words) == 0


def survey(rng, n_rows=300):
    """Those who waited under ten minutes give 9 or 10."""
    wait = rng.integers(1, 20, n_rows).astype(float)
    score = np.where(wait < 10, rng.integers(9, 11, n_rows), rng.integers(0, 9, n_rows))
    frame = pd.DataFrame({"wait": wait, "region": rng.integers(1, 3, n_rows), "score": score})
    frame.loc[::11, "score"] = 99
    return frame.astype(float), np.where(wait < 10, "yes", "no")


def write_survey(frame, path):
    labels = {"score": {99: "Don't know"}, "region": {1: "North", 2: "South"}}
    pyreadstat.write_sav(frame, path, variable_value_labels=labels)


def loans(rng, n_rows=300):
    """A loan goes bad if its debt is over half of the income."""
    income = 100 * rng.integers(200, 900, n_rows)
    is_bad = rng.random(n_rows) < 0.3
    debt = income * np.where(is_bad, rng.uniform(0.6, 0.9, n_rows), rng.uniform(0.1, 0.4, n_rows))
    ended = np.where(is_bad, "Default", "Paid")
    status = np.where(rng.random(n_rows) < 0.3, "Open", ended)
    return pd.DataFrame({"Total debt": debt.round(), "income": income, "status": status}), ended


def sensor(rng, n_rows=300):
    """The alarm sounds from 17:00, and at any time above 8 ppm."""
    at = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9000, n_rows), "h")
    ppm = np.where(rng.random(n_rows) < 0.15, -200, rng.choice([1.5, 3.5, 9.5], n_rows))
    alarm = np.where((at.hour >= 17) | (ppm > 8), "on", "off")
    return pd.DataFrame({"at": at, "ppm": ppm, "alarm": alarm}), alarm


def write_french(frame, path):
    frame.to_csv(path, sep=";", decimal=",", date_format="%d/%m/%Y %H:%M", index=False)


JOBS = {
    "survey": (
        survey,
        write_survey,
        ".sav",
        ["--add", "top=score >= 9", "--blank", "score=Don't know", "--blank", "score=99"],
        "top",
    ),
    "loans": (
        loans,
        lambda frame, path: frame.to_csv(path, index=False),
        ".csv",
        ["--add", 'dti="Total debt" / income', "--keep", "status <> 'Open'"],
        "status",
    ),
    "sensor": (
        sensor,
        write_french,
        ".csv",
        ["--add", "hour=hour(at)", "--blank", "ppm=-200"],
        "alarm",
    ),
}


@pytest.mark.parametrize("job", JOBS)
def test_a_raw_file_gives_a_scored_second_file_and_sql_that_runs(job):
    make, write, suffix, options, target = JOBS[job]
    rng = np.random.default_rng(0)
    (first, _), (second, truth) = make(rng), make(rng, 60)
    write(first, f"first{suffix}")
    write(second.iloc[:, :-1], f"second{suffix}")
    run("train", f"first{suffix}", "--target", target, "-o", "p.dtree", *options)
    run("score", "p.dtree", f"second{suffix}", "-o", "scored.csv")
    scored = pd.read_csv("scored.csv", sep=";" if job == "sensor" else ",")
    assert scored["prediction"].tolist() == truth.tolist()

    run("export", "p.dtree", "-o", "q.sql", "--table", "new rows")
    with sqlite3.connect(":memory:") as database:
        second.iloc[:, :-1].to_sql("new rows", database, index=False)
        answers = pd.read_sql(Path("q.sql").read_text("utf-8"), database)["prediction"]
    assert answers.tolist() == truth.tolist()

    run("export", "p.dtree", "-o", "predict.py")
    predict = runpy.run_path("predict.py")["predict"]
    assert [predict(row) for row in second.to_dict("records")] == truth.tolist()

    project = from_file(Path("p.dtree").read_bytes())
    assert project.experiment.n_dropped == (28 if job == "survey" else 0)
    assert project.loaded.table.frame.get("ppm", pd.Series([1])).min() > 0


@pytest.fixture
def table():
    frame = loans(np.random.default_rng(0))[0]
    frame.assign(wt=1 + frame.index % 3, branch=frame.index % 30).to_csv("t.csv", index=False)


def test_the_options_make_the_problem_and_a_leak_is_warned_of(table, capsys):
    options = [
        "--weight",
        "wt",
        "--group",
        "branch",
        "--without",
        "income",
        "--positive",
        "Paid",
        "--keep",
    ]
    leak = "--add", 'leak="Total debt" / income'
    run("train", "t.csv", "--target", "status", "-o", "p.dtree", *leak, *options, "status<>'Open'")
    problem = from_file(Path("p.dtree").read_bytes()).problem
    assert (problem.features, problem.positive) == (("Total debt", "leak"), "Paid")
    assert problem.roles == {"group": "branch", "weight": "wt"}
    assert "leak" in capsys.readouterr().err


@pytest.mark.slow
def test_every_export_is_written_without_streamlit(table):
    run("train", "t.csv", "--target", "status", "-o", "p.dtree")
    starts = {".json": b"{", ".svg": b"<svg", ".dot": b"digraph", ".xlsx": b"PK", ".html": b"<!"}
    code = f"""
import sys
from dtree_ui.shell.launcher import main
for suffix in {[*starts, ".txt", ".pptx"]}:
    sys.argv = ["dtree-lab", "export", "p.dtree", "-o", "out" + suffix]
    try:
        main()
    except SystemExit as end:
        assert end.code == 0
assert "streamlit" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    for suffix, start in starts.items():
        assert start in Path(f"out{suffix}").read_bytes()[:200], suffix
    frame = pd.read_csv("t.csv")
    assert (load_model("out.json").predict(frame) == load_model("p.dtree").predict(frame)).all()
    assert "Total debt" in Path("out.txt").read_text("utf-8")
    run("export", "out.json", "-o", "saved.pptx")
    for name in ("out.pptx", "saved.pptx"):
        assert b"Total debt" in zipfile.ZipFile(name).read("ppt/slides/slide1.xml")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train gone.csv --target y -o out.dtree", "gone.csv"),
        ("train t.csv --target staus -o out.dtree", "'status'"),
        ("train t.csv --target status --add x=incme/2 -o out.dtree", "income"),
        ("train t.csv --target status --add x -o out.dtree", "NAME=FORMULA"),
        ("train t.csv --target status --keep income<0 -o out.dtree", "No row"),
        ("train t.csv --target status --positive Late -o out.dtree", "'Paid'"),
        ("train t.csv --target status -o t.csv", "one of the files"),
        ("train t.csv --target status -o gone/out.dtree", "Cannot write"),
        ("train t.csv --target status --keep status<>'Opne' -o out.dtree", "'Open'"),
        ("train t.csv --target bad --add bad=status='Lost' -o out.dtree", "'Lost'"),
        ("train t.csv --target income --exposure branch --weight wt -o out.dtree", "--weight"),
        ("train t.csv --target status --group branch --time branch -o out.dtree", "--group"),
        ("train t.csv --target wt --weight wt -o out.dtree", "--target"),
        ("score t.csv m.json -o out.csv", "'t.csv'"),
        ("score t.csv t.csv -o out.csv", "saved model"),
        ("score m.json other.csv -o out.csv", "Total debt"),
        ("score m.json t.csv -o out.xlsx", ".csv"),
        ("export m.json -o out.xlsx", "project file"),
        ("export m.json -o out.doc", ".sql"),
    ],
)
def test_bad_input_exits_with_2_and_one_message_and_writes_nothing(table, capsys, words, cause):
    if "m.json" in words:
        run("train", "t.csv", "--target", "status", "--keep", "status<>'Open'", "-o", "p.dtree")
        run("export", "p.dtree", "-o", "m.json")
    Path("other.csv").write_text("a,b\n1,2\n")
    before, _ = {p: p.read_bytes() for p in Path().iterdir()}, capsys.readouterr()
    with pytest.raises(SystemExit) as end:
        cli.main(words.split())
    (message,) = capsys.readouterr().err.splitlines()
    assert (end.value.code, cause in message) == (2, True), message
    assert {p: p.read_bytes() for p in Path().iterdir()} == before


def test_a_budget_ranks_the_open_loans_alike_from_a_project_and_its_saved_model(capsys):
    loans(np.random.default_rng(0))[0].to_csv("loans.csv", index=False)
    steps = ["--keep", "status <> 'Open'", "--add", "bad=status = 'Default'"]
    run("train", "loans.csv", "--target", "bad", "-o", "p.dtree", *steps)
    run("export", "p.dtree", "-o", "m.json")
    run("export", "p.dtree", "-o", "w.xlsx")
    for model in ("p.dtree", "m.json"):
        run("score", model, "loans.csv", "-o", f"{model}.csv", "--budget", "20")
    scored = pd.read_csv("p.dtree.csv")
    pd.testing.assert_frame_equal(scored, pd.read_csv("m.json.csv"))
    assert (scored["rank"].notna() == (scored["status"] == "Open")).all()
    assert ((scored["act"] == "yes") == (scored["rank"] <= 20)).all()
    ranked = scored.dropna(subset="rank").sort_values("rank")
    assert ranked["probability of yes"].is_monotonic_decreasing
    assert pd.read_excel("w.xlsx", "List")["income"].tolist() == ranked["income"].tolist()
    assert capsys.readouterr().out.count("the top 20 rows") == 1
    run("score", "p.dtree", "loans.csv", "-o", "share.csv", "--budget", "50%")
    assert (pd.read_csv("share.csv")["act"] == "yes").sum() == len(ranked) // 2

    pd.read_csv("loans.csv").query("status != 'Open'").to_csv("closed.csv", index=False)
    refused = [("loans.csv", each) for each in ("0.15", "101%", "", "many")]
    for file, budget in (*refused, ("closed.csv", "5")):
        with pytest.raises(SystemExit, match="2"):
            run("score", "p.dtree", file, "-o", "none.csv", "--budget", budget)
    assert not Path("none.csv").exists()


@pytest.mark.parametrize(
    ("step", "meant"),
    [
        (("--blank", "q1=9"), "'Refused'"),
        (("--blank", "score=Don't know"), "'99'"),
        (("--keep", "q1 <> 2"), "'Good'"),
        (("--keep", "region = 1"), "'No'"),
    ],
)
def test_a_code_and_its_label_are_not_mixed_up_unannounced(capsys, step, meant):
    frame = survey(np.random.default_rng(0))[0].assign(q1=[1.0, 2.0, 9.0] * 100)
    labels = {"score": {99: "Don't know"}, "q1": {1: "Poor", 2: "Good", 9: "Refused"}}
    labels["region"] = {1: "No", 2: "Yes"}
    pyreadstat.write_sav(frame, "s.sav", variable_value_labels=labels)
    with pytest.raises(SystemExit, match="2"):
        run("train", "s.sav", "--target", "wait", "-o", "p.dtree", *step)
    assert meant in capsys.readouterr().err


def test_a_value_in_no_row_is_warned_of_and_rows_without_a_target_are_not_counted(table, capsys):
    blanks = "--blank", "status=Open", "--blank", "income=-999"
    run("train", "t.csv", "--target", "status", "-o", "p.dtree", *blanks)
    said, n_open = capsys.readouterr(), (pd.read_csv("t.csv")["status"] == "Open").sum()
    assert "-999" in said.err
    assert f" {300 - n_open} rows" in said.out and f" {n_open} rows" in said.out


def test_each_command_says_which_sheet_it_guessed(capsys):
    with pd.ExcelWriter("two.xlsx") as book:
        for seed, name in enumerate(["March", "April"]):
            loans(np.random.default_rng(seed))[0].to_excel(book, sheet_name=name, index=False)
    for words in (
        "train two.xlsx --target status -o p.dtree",
        "score p.dtree two.xlsx -o o.xlsx",
        "check p.dtree two.xlsx",
        "train two.xlsx --target other -o p.dtree",
    ):
        with suppress(SystemExit):
            cli.main(words.split())
        said = capsys.readouterr().err
        assert (said.count("'March'"), said.count("'April'")) == (1, 1), words
        assert (OTHER_READING in said) == ("other" not in words)


def test_a_target_of_numbers_and_one_text_names_the_text_to_blank(capsys):
    pd.DataFrame({"x": np.arange(400) % 7, "y": [*np.arange(300) / 8, *["tbd"] * 100]}).to_csv(
        "t.csv", index=False
    )
    words = "train", "t.csv", "--target", "y", "-o", "p.dtree"
    with pytest.raises(SystemExit, match="2"):
        run(*words)
    assert "'tbd'" in capsys.readouterr().err
    run(*words, "--blank", "y=tbd")
    assert not load_model("p.dtree").schema.classes


def test_train_says_when_a_tree_ranks_well_though_its_answers_are_no_better(capsys):
    rng = np.random.default_rng(0)
    x = rng.random(3000).round(3)
    frame = pd.DataFrame({"x": x, "y": np.where(rng.random(3000) < 0.1 + 0.35 * x, "yes", "no")})
    frame.to_csv("table.csv", index=False)
    run("train", "table.csv", "--target", "y", "-o", "p.dtree")
    assert str(only_ranking_works(score="accuracy")) in capsys.readouterr().out


def test_train_flags_a_code_in_the_targets_source_and_blanks_it_first(capsys):
    pd.DataFrame({"sat": [*range(11), 99] * 10, "age": np.arange(120) % 47}).to_csv(
        "t.csv", index=False
    )
    words = ["train", "t.csv", "--add", "top=sat >= 9", "--target", "top", "-o", "p.dtree"]
    run(*words)
    assert "--blank sat=99" in capsys.readouterr().err
    run(*words, "--blank", "sat=99")
    top = from_file(Path("p.dtree").read_bytes()).loaded.table.frame["top"]
    assert top.value_counts().to_dict() == {"no": 90, "yes": 20}


def test_train_flags_a_likely_code_and_its_remedy_settles_it(capsys):
    sensor(np.random.default_rng(0))[0].to_csv("t.csv", index=False)
    words = ["train", "t.csv", "--target", "alarm", "-o", "p.dtree"]
    run(*words)
    said = capsys.readouterr().err
    assert str(likely_missing_codes(codes=("-200",), columns=("ppm",))) in said
    assert "--blank ppm=-200" in said
    run(*words, "--blank", "ppm=-200")
    assert "-200" not in capsys.readouterr().err


def test_train_says_why_each_column_is_left_out(capsys):
    frame = loans(np.random.default_rng(0))[0].assign(row=range(300), bank="ours")
    frame.to_csv("t.csv", index=False)
    run("train", "t.csv", "--target", "status", "-o", "p.dtree")
    said = capsys.readouterr().out
    assert f"row. {column_is_row_numbers()}" in said and f"bank. {column_is_constant()}" in said


def test_score_says_how_the_file_was_changed(capsys):
    frame = loans(np.random.default_rng(0))[0]
    frame.to_csv("t.csv", index=False)
    frame.assign(remark="=A1").to_csv("new.csv", index=False)
    run("train", "t.csv", "--target", "status", "-o", "p.dtree")
    run("score", "p.dtree", "new.csv", "-o", "out.csv")
    assert str(formulas_guarded(n_cells=300)) in capsys.readouterr().out
