"""Adding and replacing rows, and what is then said of the old model and the new."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

from dtree_core.data.dataset import Dataset
from dtree_core.errors import DataError
from dtree_core.model_selection.scores import SCORES
from dtree_core.models.model import Predictions
from dtree_core.models.used_columns import used_names
from dtree_core.prepare_steps import AddColumn, KeepRows, MergeCategories, RenameColumn
from dtree_core.project.changing import change_problem
from dtree_core.project.file import from_file, to_file
from dtree_core.project.packing import pack
from dtree_core.project.pinning import rename_pin, unpin
from dtree_core.project.problems import first_problem, with_features, with_role, with_target
from dtree_core.project.project import Project
from dtree_core.project.refreshing import changes_since, read_later_file
from dtree_core.project.tables import Source, load
from dtree_core.reports.account import table_source
from dtree_core.reports.action_list import list_csv
from dtree_core.reports.summary import Summary
from dtree_core.schema import Schema
from dtree_core.scoring.action_list import Ranking
from dtree_core.scoring.open_rows import open_rows
from dtree_core.trust.model_changes import paired_scores
from tests.core.project.projects import (
    added,
    changed,
    codes,
    next_month,
    replaced,
    reread,
    shop,
    started,
    trained,
    with_steps,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def frame_of(source):
    return pd.read_csv(io.BytesIO(source.raw), dtype=str, keep_default_na=False)


def csv(frame, name="later.csv", **style):
    return Source(name, frame.to_csv(index=False, **style).encode())


def project_on(source, target):
    loaded = load(source)
    return Project.start(loaded, first_problem(loaded, target))


def changes(project):
    return changes_since(project, project.frozen_pins[-1])


def in_european_style(frame):
    days = pd.to_datetime(frame["joined"]).dt.strftime("%d/%m/%Y")
    frame = frame.assign(joined=days, spend=frame["spend"].str.replace(".", ","), extra="x")
    frame = frame.assign(bought=frame["bought"].str.upper()).rename(columns={"size": "Size"})
    return csv(frame.iloc[:, ::-1], sep=";")


def as_parquet(frame):
    typed = frame.assign(joined=pd.to_datetime(frame["joined"]), spend=frame["spend"].astype(float))
    return Source("later.parquet", typed.to_parquet())


@pytest.mark.parametrize("style", [csv, in_european_style, as_parquet])
def test_added_rows_read_as_one_file_would_and_are_stored_whole(style):
    before, file = trained(started()), style(frame_of(shop(1)))
    project = from_file(to_file(added(before, file)))
    whole = started(source=csv(pd.concat([frame_of(shop()), frame_of(shop(1))])))
    pd.testing.assert_frame_equal(project.loaded.table.frame, whole.loaded.table.frame)
    tables = {raw for name, raw in pack(project).items() if name.startswith("tables/")}
    assert tables == {shop().raw, file.raw}
    undone = project.undo()
    assert (len(undone.loaded.table.frame), undone.frozen_pins) == (90, ())
    assert len(reread(project, {"merge_spellings": False}).loaded.table.frame) == 180
    assert file.raw not in pack(next_month(project, shop(2))).values()


@pytest.mark.parametrize("refresh", [added, replaced])
def test_an_ambiguous_date_is_read_as_in_the_first_file(refresh):
    def file(month, days):
        return Source(
            "d.csv", ("on,y\n" + "".join(f"{d}/{month}/2024,{d % 2}\n" for d in days)).encode()
        )

    loaded = load(file("01", range(1, 25)))
    project = Project.start(loaded, with_features(loaded, first_problem(loaded, "y"), {"on"}))
    dates = refresh(project, file("02", range(1, 11))).loaded.table.frame["on"]
    assert dates.tail(10).dt.month.tolist() == [2] * 10


@pytest.mark.parametrize("is_added", [False, True])
def test_rows_come_back_cell_for_cell_under_a_filter(is_added):
    later = frame_of(shop(1))
    project = with_steps(trained(started()), KeepRows("spend > 6"))
    given = frame_of(shop())
    if is_added:
        file = csv(pd.concat([given.head(5), later]).drop(columns="stars").iloc[:, ::-1])
        project, given = added(project, file, False), pd.concat([given, later.assign(stars="")])
        assert codes(project) == ["rows_added", "blank_in_added_rows"]
    rows = np.arange(1, len(project.loaded.table.frame), 3)
    back = frame_of(Source("", project.loaded.download(pd.DataFrame({"n": rows}, rows)).write()))
    expected = given[given["spend"].astype(float) > 6].iloc[rows].assign(n=rows.astype(str))
    assert back.to_numpy().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize("group", [None, "joined"])
def test_test_rows_stay_put_and_the_old_model_meets_none_that_it_learnt_from(group):
    before = started()
    before = trained(
        change_problem(
            before, before.loaded, with_role(before.loaded, before.problem, "group", group)
        )
    )
    project = added(before, shop(1, 200))
    test, frame = project.experiment.test_rows, project.loaded.table.frame
    assert test[test < 90].tolist() == before.experiment.test_rows.tolist()
    assert changes(project).n_unseen == len(test)
    if group:
        assert set(frame[group][test]).isdisjoint(frame[group][project.experiment.train_rows])
        project = replaced(before, shop(1, 200))
        assert changes(project).n_unseen < len(project.experiment.test_rows)


@pytest.mark.parametrize("algorithm", ["CART", "MARS"])
def test_the_comparison_agrees_with_predict_on_rows_that_neither_learnt_from(algorithm):
    before = trained(started(), algorithm).with_score("accuracy")
    project = replaced(before, csv(pd.concat([frame_of(shop()), frame_of(shop(1, 150))])))
    frame, found = project.loaded.table.frame, changes(project)
    old, new = (each.result.model.predict(frame) for each in (before, project))
    fair = np.setdiff1d(project.experiment.test_rows, before.experiment.train_rows)
    assert (found.n_changed, found.n_unseen) == (np.sum(old != new), len(fair))
    expected = [accuracy_score(frame["bought"][fair], each[fair]) for each in (old, new)]
    assert found.scores[:2] == pytest.approx(expected)
    assert (found.splits is None) == (algorithm == "MARS")


def test_a_number_counts_as_changed_once_it_moves_far_enough():
    before = trained(started("spend"))
    project = added(before, shop(1))
    frame, found = project.loaded.table.frame, changes(project)
    moves = before.result.model.predict(frame) - project.result.model.predict(frame)
    assert found.n_changed == np.sum(abs(moves) > project.experiment.train.y.std() / 10)


def test_the_frozen_pin_outlasts_saving_and_changes():
    project = added(trained(started(), max_depth=3), shop(1))
    pin, found = project.frozen_pins[0], changes(project)
    renamed = with_steps(
        project, RenameColumn("age", "Age"), MergeCategories("bought", ("yes",), "a")
    )
    assert changes(from_file(to_file(renamed))) == found
    assert changed(project, seed=3).frozen_pins == (pin,)
    elsewhere = change_problem(
        project, project.loaded, with_target(project.loaded, project.problem, "stars")
    )
    assert elsewhere.frozen_pins == ()
    assert change_problem(elsewhere, project.loaded, project.problem).frozen_pins == (pin,)
    assert changes(reread(project, {**project.options, "skip_remarks": False})).n_unseen == 0
    assert unpin(rename_pin(project, pin.name, "May"), "May").frozen_pins == ()


def test_an_undone_file_does_not_stay_in_work_that_was_set_aside():
    project = added(trained(started()), shop(1))
    stars = with_target(project.loaded, project.problem, "stars")
    project = trained(change_problem(project, project.loaded, stars).undo().undo(), max_depth=1)
    assert shop(1).raw not in pack(project).values()
    assert change_problem(project, project.loaded, stars).fit.experiment.train.n_rows < 90


def steps_table(cut, second, mark="Quince"):
    x, z, w = np.random.default_rng(cut).integers(0, 10, (3, 400))
    y = np.where(
        x > 4, np.where(z > cut, "a", "b"), np.where({"z": z, "w": w}[second] > 7, "c", "d")
    )
    return csv(
        pd.DataFrame({"x": x, "z": z, "w": w, "y": y}).assign(
            who=[f"{mark}{i % 3}" for i in range(400)]
        ),
        mark,
    )


def test_splits_are_kept_moved_or_new_and_no_unused_value_comes_along():
    before = trained(project_on(steps_table(4, "z"), "y"), max_depth=2)
    project = replaced(before, steps_table(5, "w", "Rowan"))
    tree, found = project.result.model, changes(project)
    by_name = {tree.schema.names[tree.routes.feature[n]]: c for n, c in found.splits.items()}
    assert (by_name, found.columns_gained) == ({"x": "kept", "z": "moved", "w": "new"}, ["w"])
    assert not any(b"Quince0" in raw for raw in pack(project).values())


def test_an_added_files_own_columns_are_named():
    project = added(trained(started()), in_european_style(frame_of(shop(1))))
    said = {note.code: note.values for note in project.notes}
    assert said["added_columns_not_read"] == {"names": ("extra",)}


def test_rows_are_replaced_whichever_way_each_file_spells_its_headers():
    project = with_steps(trained(started()), KeepRows("size <> 'small' OR age > 30"))
    expected = project
    for seed, header in enumerate(["Size", "SIZE", "size"], 1):
        file = csv(frame_of(shop(seed)).rename(columns={"size": header}))
        project, expected = replaced(project, file), replaced(expected, shop(seed))
        pd.testing.assert_frame_equal(project.loaded.table.frame, expected.loaded.table.frame)
        assert (project.problem, codes(project)) == (expected.problem, codes(expected))
        assert changes(project) == changes(expected)
    assert project.options == expected.options


def test_repeats_are_counted_and_not_added_unasked():
    before = trained(started())
    file = csv(pd.concat([frame_of(shop()).head(40), frame_of(shop(1, 30))]))
    later = read_later_file(before, file, {})
    assert (later.n_repeats, later.may_repeat_by_chance) == (40, False)
    with pytest.raises(DataError, match="40"):
        added(before, file)
    assert len(added(before, file, False).loaded.table.frame) == 120
    twice = added(before, file, True)
    test = twice.experiment.test_rows
    assert changes(twice).n_unseen == np.sum((test >= 40) & (test < 90) | (test >= 130))


def test_in_a_table_of_few_distinct_rows_repeats_may_be_chance():
    def few(seed, n_rows):
        return pd.DataFrame(
            np.random.default_rng(seed).choice(["p", "q"], (n_rows, 3)), columns=[*"aby"]
        )

    before = trained(project_on(csv(few(0, 100), "first.csv"), "y"))
    assert read_later_file(before, csv(few(1, 60)), {}).may_repeat_by_chance
    export = read_later_file(before, csv(pd.concat([few(0, 100), few(1, 60)])), {})
    assert (export.n_repeats, export.may_repeat_by_chance) == (100, False)
    assert changes(added(before, csv(few(1, 60)), True)).n_unseen == before.experiment.test.n_rows
    assert changes(replaced(before, csv(few(1, 60)))).n_unseen == 0


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda f: f.drop(columns="colour"), "colour"),
        (lambda f: f.add_prefix("other "), "none of the table's columns"),
        (lambda f: f.assign(age=f["size"]), "age"),
        (lambda f: f.assign(bought=f["size"]), "bought"),
        (lambda f: f.assign(bought=""), "blank"),
    ],
)
def test_a_file_that_is_no_more_of_the_table_is_refused_with_the_cause(spoil, cause):
    with pytest.raises(DataError, match=cause):
        read_later_file(started(), csv(spoil(frame_of(shop(1)))), {})


def test_a_new_category_takes_a_column_out_of_its_order():
    project = added(started(), csv(frame_of(shop(1)).replace({"size": {"small": "tiny"}})))
    assert project.loaded.columns["size"].kind == "nominal"
    assert "order_set_aside" in codes(project)


def test_the_limits_apply_to_the_total(monkeypatch):
    monkeypatch.setenv("DTREE_MAX_ROWS", "150")
    with pytest.raises(DataError, match="150 rows"):
        added(started(), shop(1))


def test_equally_good_models_seldom_differ_clearly():
    random, n_rows, n_alarms = np.random.default_rng(0), 60, 0
    data = Dataset(
        Schema((), "y", (0, 1)), np.empty((0, n_rows)), np.zeros(n_rows), np.ones(n_rows)
    )
    for _ in range(60):
        old, new = (Predictions(None, each) for each in 1 * (random.random((2, n_rows)) < 0.2))
        scores = paired_scores(data, old, new, SCORES["accuracy"])
        n_alarms += not scores.low <= 0 <= scores.high
    assert n_alarms <= 3
    assert paired_scores(data, old, Predictions(None, np.ones(n_rows)), SCORES["accuracy"]).high < 0


def test_the_list_to_act_on_has_the_cells_of_an_added_file():
    later = frame_of(shop(1))
    later.loc[60:, "bought"] = ""
    project = added(started(), in_european_style(later))
    listed = frame_of(Source("", list_csv(Summary.of(project).account.listed)))
    expected = later[60:].assign(spend=later["spend"][60:].str.replace(".", ","))
    names = ["age", "size", "colour", "spend"]
    assert sorted(listed[names].to_numpy().tolist()) == sorted(expected[names].to_numpy().tolist())


def test_a_refresh_never_mixes_fractions_with_percentages():
    def rates(form, scale):
        numbers = [1, 2, *range(40, 0, -2), *range(2, 37, 2)]
        rows = (f"{form.format(n * scale)},{'yes' if n > 20 else 'no'}\n" for n in numbers)
        return Source("rates.csv", f"rate,bought\n{''.join(rows)}".encode())

    loaded = load(rates("{:.2f}", 0.01))
    problem = with_features(loaded, first_problem(loaded, "bought"), {"rate"})
    project = Project.start(loaded, problem).with_model()
    grown = added(project, later := rates("{}.5%", 1))
    assert grown.loaded.table.frame["rate"][40:42].tolist() == [0.015, 0.025]
    with pytest.raises(DataError, match="has fractions"):
        replaced(project, later)
    with pytest.raises(DataError, match="6 or 0"):
        added(project, rates("{:.2f}%", 0.01))


def test_the_rows_new_to_a_budget_are_those_that_the_two_lists_differ_by():
    later = frame_of(shop(1, 900))
    later.loc[500:, "bought"] = ""
    old = trained(started(), max_depth=2)
    new = trained(added(old, csv(later), True), max_depth=5)
    rows = open_rows(new.fit.model, table_source(new))
    was, now = (
        Ranking.by_saved_model(open_rows(each.fit.model, rows.source), each.fit.model)
        .list_for_share(0.25)
        .acted
        for each in (old, new)
    )
    first = changes_since(new, new.frozen_pins[-1], 0.25, rows).first
    assert (first.n_rows, first.are_open) == (100, True)
    assert first.n_new == pytest.approx((now & ~was).sum(), abs=5) and first.n_new > 10
    past = changes_since(new, new.frozen_pins[-1], 0.1).first
    assert (past.n_rows, past.are_open, changes(new).first) == (59, False, None)


def test_a_column_is_still_used_if_a_new_column_is_made_from_it():
    project = with_steps(started(), AddColumn("months", "age * 12"))
    old = trained(changed(project, features=("age", "size")), max_depth=3)
    new = trained(changed(added(old, shop(1)), features=("months",)), max_depth=3)
    assert used_names(old.fit.model) == ["age", "size"]
    assert (changes(new).columns_gained, changes(new).columns_lost) == (["months"], ["size"])
