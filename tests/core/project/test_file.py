"""The project file: whole, damaged, too large, too new, and read by a reader that has changed."""

import hashlib
import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from dtree_core.errors import DataError
from dtree_core.io.read import limits
from dtree_core.model_selection import experiment
from dtree_core.models.saved import to_json
from dtree_core.project import stored_fit, tables
from dtree_core.project.file import from_file, is_project_file, parts_of, to_file
from dtree_core.project.packing import pack
from dtree_core.project.parts import CONTENTS
from dtree_core.project.pinning import pin_model
from dtree_core.project.unpacking import unpack, unpack_all
from dtree_core.recipes.building import build
from dtree_core.recipes.catalogue import ALGORITHMS
from dtree_core.recipes.steps import Prune
from dtree_core.recipes.stored_settings import completed
from tests.core.project.projects import (
    changed,
    codes,
    facts,
    sharing,
    shop,
    split_by_hand,
    started,
    stepped,
    trained,
)

FILES = Path(__file__).parent / "files"


@pytest.fixture(scope="module")
def project():
    work = trained(started(), "C4.5")
    work = changed(pin_model(work, work.result.recipe).with_score("balanced_accuracy"), seed=1)
    work = trained(work, steps=(Prune("depth", 2),))
    work = stepped(work, split_by_hand(work, "colour"))
    return work.open_model(work.result.model, "m.json").undo()


def rewritten(project, path, value):
    parts = pack(project)
    contents = json.loads(parts[CONTENTS])
    reduce(getitem, path[:-1], contents)[path[-1]] = value
    return parts | {CONTENTS: json.dumps(contents).encode()}


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, raw in parts.items():
            archive.writestr(name, raw)
    return file.getvalue()


def test_everything_comes_back(project):
    raw = to_file(project)
    again = from_file(raw)
    assert list(map(facts, again.history)) == list(map(facts, project.history))
    assert (again.position, sharing(again)) == (4, [0, 0, 2, 2, 2, 2])
    assert again.is_loaded
    assert to_file(again) == raw
    assert {entry.date_time[0] for entry in zipfile.ZipFile(io.BytesIO(raw)).infolist()} == {1980}


def test_parts_are_named_by_their_content_and_written_once(project, monkeypatch):
    parts = pack(project)
    for name in parts.keys() - {CONTENTS}:
        assert hashlib.sha256(parts[name]).hexdigest() in name
    assert len(parts) == 1 + 1 + 4
    again = unpack(parts)
    for function in ("to_json", "from_json"):
        monkeypatch.delattr(stored_fit, function)
    assert pack(project) == pack(again) == parts


@pytest.mark.slow
def test_opening_needs_no_scikit_learn(project):
    code = (
        "import sys; from dtree_core.project.file import from_file;"
        "print(from_file(sys.stdin.buffer.read()).undo().fit.model.size, *sys.modules)"
    )
    words = subprocess.check_output([sys.executable, "-c", code], input=to_file(project)).split()
    assert int(words[0]) == project.undo().result.model.size
    assert b"sklearn" not in words


def test_a_name_that_is_not_valid_text_survives():
    project = started(source=replace(shop(), name="caf\udce9.csv")).with_model()
    assert facts(from_file(to_file(project)).snapshot) == facts(project.snapshot)


def test_a_project_file_is_told_from_a_table(project):
    assert is_project_file(to_file(project)[:100])
    assert from_file(zipped(dict(reversed(pack(project).items())))).position == project.position
    workbook = (FILES.parents[1] / "io/read/files/people.ods").read_bytes()
    for raw in (b"", shop().raw, workbook, workbook[:100]):
        assert not is_project_file(raw)
        with pytest.raises(DataError, match="not a project"):
            from_file(raw)


@pytest.mark.slow
def test_a_damaged_byte_is_refused_or_harmless(project):
    raw = to_file(project)
    for at in [*range(60), *range(60, len(raw), 97), *range(len(raw) - 150, len(raw))]:
        with pytest.raises(DataError):
            from_file(raw[:at])
        try:
            again = from_file(raw[:at] + bytes([raw[at] ^ 0xFF]) + raw[at + 1 :])
        except DataError:
            continue
        assert pack(again) == pack(project)


def test_a_missing_or_changed_part_is_refused(project):
    parts = pack(project)
    for name in parts.keys() - {CONTENTS}:
        with pytest.raises(DataError, match="has been changed"):
            unpack(parts | {name: parts[name] + b" "})
        with pytest.raises(DataError, match="is missing"):
            unpack({key: raw for key, raw in parts.items() if key != name})


SETUP, RESULT = ("setups", 1), ("history", 3, "result")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("version",), 3, "Upgrade"),
        (("format",), "dtree-lab-model", "not a project"),
        (("position",), 9, "history"),
        (("history",), [], "history"),
        (("history",), [{"setup": 0}] * 100_000, "history"),
        (("setups", 0, "source", "table"), "0" * 64, "many tables"),
        (("history", 0, "setup"), 5, "history"),
        (("setups", 0, "problem", "seed"), -1, "Seed"),
        (("setups", 0, "problem", "test_share"), 0.9, "Test rows"),
        (("setups", 0, "options", "path"), "x", "damaged"),
        (("setups", 0, "options", "header_line"), "1", "damaged"),
        (("setups", 0, "source", "example"), "../x", "damaged"),
        ((*SETUP, "options", "separator"), "ab", "separator"),
        ((*SETUP, "options", "header_line"), 10**30, "damaged"),
        ((*SETUP, "options", "encoding"), "utf\0", "damaged"),
        ((*SETUP, "problem", "weights"), "age", "damaged"),
        ((*SETUP, "problem", "target"), "gone", "no column"),
        ((*SETUP, "problem", "task"), "regression", "target"),
        ((*SETUP, "score"), "rmse", "score"),
        ((*SETUP, "pins", 0, "name"), "", "damaged"),
        ((*RESULT, "recipe", "settings"), {"max_depth": 0}, "damaged"),
        ((*RESULT, "recipe", "steps"), [{"step": "later"}], "damaged"),
        ((*RESULT, "cv"), None, "scores"),
        ((*RESULT, "cv", "fold_scores"), {}, "scores"),
        ((*SETUP, "pins", 0, "result", "cv", "fold_scores", "accuracy"), [1], "its table"),
    ],
)
def test_a_bad_value_is_refused(project, path, value, message):
    with pytest.raises(DataError, match=message):
        unpack(rewritten(project, path, value))


def test_a_model_of_another_table_is_refused_when_its_step_is_reached(project):
    other = pack(trained(started("spend")))
    digest = json.loads(other[CONTENTS])["history"][1]["result"]["model"]
    opened = unpack(other | rewritten(project, (*RESULT, "model"), digest))
    with pytest.raises(DataError, match="does not match its table"):
        opened.undo()


def test_only_a_known_example_stays_one():
    raw = to_file(started(source=replace(shop(), example="shop")))
    assert from_file(raw, lambda source: source.raw == shop().raw).source.example == "shop"
    assert from_file(raw, lambda source: False).source == shop()


@pytest.mark.parametrize(
    ("variable", "name"), [("DTREE_MAX_MB", "tables/x"), ("DTREE_MAX_UNPACKED_MB", "models/x")]
)
def test_sizes_are_checked_before_unpacking(project, monkeypatch, variable, name):
    raw = zipped(pack(project) | {name: bytes(2**20 + 1)})
    monkeypatch.setenv(variable, "1")
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(DataError, match="limit of 1 MB"):
        from_file(raw)


def test_another_compression_is_refused(project):
    with pytest.raises(DataError, match="compressed"):
        from_file(zipped(pack(project), zipfile.ZIP_BZIP2))


def test_a_project_over_the_limit_keeps_the_nearest_steps(project, monkeypatch):
    size = sum(len(raw) for name, raw in pack(project).items() if not name.startswith("tables"))
    monkeypatch.setattr(limits, "MEGABYTE", size - 1)
    monkeypatch.setenv("DTREE_MAX_UNPACKED_MB", "1")
    again = from_file(to_file(project))
    assert list(map(facts, again.history)) == list(map(facts, project.history[2:]))
    assert (facts(again.snapshot), codes(again)) == (facts(project.snapshot), ["steps_left_out"])
    monkeypatch.setenv("DTREE_MAX_UNPACKED_MB", "0")
    with pytest.raises(DataError, match="Prune or unpin"):
        pack(project)


@pytest.mark.parametrize("change", ["categories", "values", "test rows"])
def test_a_table_that_now_reads_differently_is_trained_on_again(project, monkeypatch, change):
    raw, read, mask = to_file(project), tables.read_with_overrides, experiment.held_out_mask
    if change == "test rows":
        monkeypatch.setattr(experiment, "held_out_mask", lambda *given: mask(*given)[::-1])
    else:
        swap = (b"green", b"avocado") if change == "categories" else (b"2020-01", b"2020-03")
        monkeypatch.setattr(
            tables, "read_with_overrides", lambda raw, options: read(raw.replace(*swap), options)
        )
    again, expected = from_file(raw), project
    for _ in range(4):
        assert codes(again) == ["table_read_differently"]
        assert again.result.recipe == expected.result.recipe
        for result in (again.result, again.pins[0].result):
            assert to_json(result.model) == to_json(build(result.recipe, again.experiment.train))
        assert not from_file(to_file(again)).notes
        again, expected = again.undo(), expected.undo()


def test_an_edit_that_the_new_reading_cannot_keep_is_named(project, monkeypatch):
    raw, read = to_file(project), tables.read_with_overrides
    monkeypatch.setattr(
        tables, "read_with_overrides", lambda raw, given: read(raw.replace(b"blue", b"sky"), given)
    )
    again = from_file(raw)
    assert codes(again) == ["table_read_differently", "not_rebuilt_whole"]
    assert again.notes[1].values["name"] == project.result.title
    assert again.result.recipe.steps == (Prune("depth", 2),)


def test_a_file_of_format_1_keeps_its_centuries_zones_and_rows():
    """Its table has two-digit years, a zone, months, flags, a subtotal and a remark."""
    project = from_file((FILES / "shops.dtree").read_bytes())
    frame = project.loaded.table.frame
    assert not project.notes
    assert (len(frame), frame["born"][0].year, frame["at"][0].hour) == (42, 2050, 23)
    with pytest.warns(UserWarning, match="till replaced"):
        answers = "".join(project.result.model.predict(frame))
    assert answers == "AAAAAAAAAAAAAAABABBABBABBBBABBBBABBBBABBBB"
    assert not from_file(to_file(project)).notes


@pytest.mark.parametrize("name", ["titanic", "shop", "survey"])
def test_files_of_format_1_give_their_recorded_answers(name):
    recorded = json.loads((FILES / f"{name}-answers.json").read_text())
    projects = unpack_all(parts_of((FILES / f"{name}.dtree").read_bytes()))
    current = recorded["steps"][recorded["position"]]["table"]
    assert projects[0].source.name == current
    assert {each.source.name for each in projects} == {s["table"] for s in recorded["steps"]}
    for project in projects:
        steps = [step for step in recorded["steps"] if step["table"] == project.source.name]
        assert len(project.history) == len(steps)
        if project is projects[0]:
            assert steps[project.position] is recorded["steps"][recorded["position"]]
        project = project.checked()
        while project.can_undo:
            assert {note.code for note in project.notes} <= {"pins_left_behind"}
            project = project.undo()
        for step in steps:
            assert_is_as_recorded(project, step)
            project = project.redo()


def assert_is_as_recorded(project, step):
    fit = project.fit
    assert (project.notes, project.score.key) == ((), step["score"])
    assert [[pin.name, pin.result.model.size] for pin in project.pins] == step["pins"]
    model = project.opened or fit.model
    assert [type(model).__name__, model.size] == step["model"]
    assert fit.test_score(project.score) == pytest.approx(step["test"])
    assert (fit.cv and fit.cv.summary(project.score)[0]) == pytest.approx(step["cv"])
    answers = model.predict(project.loaded.table.frame[:12]).tolist()
    assert answers == pytest.approx(step["answers"])


def test_a_file_of_three_tables_gives_three_projects_that_each_hold_one():
    projects = unpack_all(parts_of((FILES / "three-tables.dtree").read_bytes()))
    found = [(p.source.name, p.checked().result.title, len(p.pins)) for p in projects]
    assert found == [
        ("flowers.csv", "CHAID", 0),
        ("salaries.csv", "C4.5", 1),
        ("Hiring", "CART, Gini", 1),
    ]
    assert [b"Audit" in b"".join(pack(each).values()) for each in projects] == [False, True, False]


def test_a_new_default_changes_no_stored_recipe(project, monkeypatch):
    old, new = (FILES / "three-tables.dtree").read_bytes(), to_file(trained(started(), "CHAID"))
    stored = json.loads(parts_of(new)[CONTENTS])["history"][-1]["result"]["recipe"]["settings"]
    chaid = ALGORITHMS["CHAID"]
    assert stored.keys() == chaid.settings(project.problem.task).keys()

    def settings(task):
        usual = chaid.settings(task)
        return usual | {"alpha_split": replace(usual["alpha_split"], default=0.2)}

    monkeypatch.setitem(ALGORITHMS, "CHAID", replace(chaid, settings=settings))
    assert [from_file(raw).result.recipe.setting("alpha_split") for raw in (old, new)] == [0.05] * 2


def test_every_setting_has_a_meaning_where_it_is_left_out():
    for name, algorithm in ALGORITHMS.items():
        for task in algorithm.estimators:
            assert completed(name, task, {}).keys() == algorithm.settings(task).keys()


def test_a_file_of_format_1_keeps_its_roles_its_goal_and_its_rule():
    project = from_file((FILES / "survey.dtree").read_bytes())
    problem, goal = project.problem, project.goal
    assert problem.roles == {"time": "wave", "weight": "weight"}
    assert (problem.positive, problem.counts) == ("yes", False)
    assert (goal.basis, goal.success_gain, goal.rows) == ("action", 7, 40)
    assert project.result.recipe.decision.costs == [[0, 5], [1, 0]]
    assert project.pins[0].result.model.cutoff == (1, 0.3)
