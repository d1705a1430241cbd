"""Whether a model holds on a later file."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from dtree_core import DataError
from dtree_core.models.saved import exported_json, from_json
from dtree_core.prepare_steps import AddColumn, KeepRows
from dtree_core.recipes.steps import Decision
from tests.core.scoring.later_files import checked, checked_unread, codes, customers, project_of

TABLE, LATER = customers(4000, 0), customers(3000, 1)


@pytest.fixture(scope="module")
def project():
    return project_of(TABLE)


def with_amount(frame):
    noise = np.random.default_rng(len(frame)).normal(0, 3, len(frame))
    return frame.drop(columns="left").assign(amount=frame["pay"] + 5 * frame["calls"] + noise)


@pytest.mark.parametrize("key", ["accuracy", "balanced_accuracy", "roc_auc", "log_loss"])
def test_then_and_now_are_scikit_learns_scores(project, key):
    model, test = project.fit.model, TABLE.iloc[project.experiment.test_rows]
    score = getattr(metrics, key if key == "log_loss" else f"{key}_score")

    def expected(rows):
        given = model.predict(rows) if "accuracy" in key else model.predict_proba(rows)[:, 1]
        return score(rows["left"], given)

    check = checked(project.with_score(key), LATER)
    assert (check.then, check.now) == pytest.approx((expected(test), expected(LATER)))
    assert check.verdict != "worse" and not check.shifts
    assert checked(project.with_score(key), customers(1000, 1, flipped=0.2)).verdict == "worse"


def test_the_interval_is_that_of_two_proportions(project):
    check = checked(project, LATER)
    both = (check.then * 1000 + check.now * 3000) / 4000
    half = 1.96 * np.sqrt(both * (1 - both) * (1 / 1000 + 1 / 3000))
    change = check.now - check.then
    assert check.interval == pytest.approx((change - half, change + half), abs=0.002)
    assert (check.verdict, check.headline.code) == ("holds", "model_holds")


@pytest.mark.parametrize("n_rows", [1, 9, 40])
def test_a_few_rows_do_not_earn_holds(project, n_rows):
    assert checked(project, LATER[:n_rows]).verdict == "unknown"


def test_outcomes_that_are_missing_or_filled_in_for_one_class_give_no_verdict(project):
    for frame, code in [
        (LATER.drop(columns="left"), "no_outcomes_yet"),
        (LATER.assign(left=None), "no_outcomes_yet"),
        (LATER.assign(left=LATER["left"].where(LATER["left"] == "yes")), "outcomes_of_one_class"),
    ]:
        check = checked(project, frame)
        assert (check.verdict, check.headline.code, check.n_rows) == ("unknown", code, 3000)


def test_segments_have_their_rows_figures_and_only_the_changed_one_breaks(project):
    leaves = project.fit.model.leaf_numbers
    nodes = leaves(np.array([LATER["pay"], LATER["calls"], _plans(project, LATER), LATER["age"]]))
    node = np.bincount(nodes).argmax()
    later = LATER.assign(left=LATER["left"].mask((nodes == node) & (LATER["age"] > 45), "yes"))
    table = checked(project, later).segment_table.set_index("node").sort_index()
    by_node = (later["left"] == "yes").groupby(nodes)
    assert table["rate_now"].tolist() == pytest.approx(by_node.mean().tolist())
    assert table["share_now"].tolist() == pytest.approx((by_node.size() / 3000).tolist())
    test = project.experiment.test
    rates = pd.Series(test.y).groupby(leaves(test.columns)).mean()
    assert table["rate_then"].tolist() == pytest.approx(rates.tolist())
    assert table.index[table["broken"]].tolist() == [node]


def _plans(project, frame):
    return frame["plan"].map(project.fit.model.schema.features[2].codes)


def test_a_changed_unit_stands_out_with_the_rows_that_it_moves(project):
    cents = LATER.assign(pay=LATER["pay"] * 100).drop(columns="left")
    check, model = checked(project, cents.assign(age=cents["age"] + 30)), project.fit.model
    shift = check.shifts[0]
    assert (shift.column, shift.changes[0].code) == ("pay", "values_scaled")
    assert shift.changes[0].values["factor"] == pytest.approx(100, rel=0.05)
    assert "values_out_of_range" in codes(shift.changes)
    assert codes(check.warnings) == ["unit_may_have_changed"]
    n_moved = (model.predict_proba(cents) != model.predict_proba(LATER)).any(axis=1).sum()
    assert shift.n_moved == pytest.approx(n_moved, rel=0.05)


def test_each_kind_of_shift_is_named_and_they_rank_by_rows_moved(project):
    later = LATER.assign(
        plan=LATER["plan"].mask(LATER.index % 20 == 0, "gold"),
        pay=LATER["pay"].mask(LATER.index % 4 == 0),
        calls=np.random.default_rng(0).poisson(4, 3000),
    )
    check = checked(project, later)
    found = {shift.column: codes(shift.changes)[0] for shift in check.shifts}
    assert list(found.items()) == [
        ("calls", "values_moved"),
        ("pay", "blanks_changed"),
        ("plan", "new_categories"),
    ]
    assert check.shifts[2].changes[0].values == {"share": pytest.approx(0.05)}
    assert not check.warnings


def test_degrees_on_another_scale_stand_out(project):
    assert checked(project, LATER.assign(pay=LATER["pay"] * 1.8 + 32)).shifts[0].has_other_unit
    assert not checked(project, LATER.assign(pay=LATER["pay"] + 4)).shifts[0].has_other_unit


def warnings_on_a_move(then, now):
    """Return the warnings when the one column in use goes from these values to those."""
    old, new = (
        pd.DataFrame({"x": each, "y": np.argsort(np.argsort(each))}) for each in (then, now)
    )
    check = checked(project_of(old, "y"), new.assign(y=None))
    assert [shift.column for shift in check.shifts] == ["x"]
    return [code for code in codes(check.warnings) if code == "unit_may_have_changed"]


@pytest.mark.parametrize(
    ("then", "now"),
    [((33, 271), (271, 391)), ((1, 181), (240, 271)), ((1, 366), (1, 60)), ((182, 366), (1, 32))],
    ids=["next", "after a pause", "within", "new year"],
)
def test_a_counter_that_moves_on_has_no_other_unit(then, now):
    assert not warnings_on_a_move(np.arange(*then).repeat(3), np.arange(*now).repeat(3))


def test_seconds_that_run_on_have_no_other_unit_but_even_values_can_have():
    random = np.random.default_rng(0)
    assert not warnings_on_a_move(random.uniform(0, 9e6, 600), random.uniform(9e6, 12e6, 200))
    years = random.integers(18, 70, (2, 400))
    assert warnings_on_a_move(years[0], years[1] * 12)
    assert warnings_on_a_move(years[0], (years[1] / 2.2).round())
    degrees = random.triangular(25, 62, 95, (2, 400)).round()
    assert warnings_on_a_move(degrees[0], ((degrees[1] - 32) / 1.8).round())


def test_old_rows_are_left_out_whatever_their_order_or_outcome(project):
    changed = TABLE.assign(left=TABLE["left"].mask(TABLE.index % 5 == 0, "yes"))
    check = checked(project, pd.concat([changed, LATER]).sample(frac=1, random_state=0))
    assert (check.n_learnt, check.n_tested, check.n_rows) == (3000, 1000, 3000)
    assert check.interval == pytest.approx(checked(project, LATER).interval)
    assert checked(project, TABLE).headline.code == "no_rows_to_check"


def test_rows_that_had_no_outcome_then_are_new():
    waiting = LATER[:500]
    check = checked(project_of(pd.concat([TABLE, waiting.assign(left=None)])), waiting)
    assert (check.n_learnt, check.n_tested, check.scored.data.n_rows) == (0, 0, 500)


def few_values(frame, first_id=None):
    plain = frame[["calls", "plan", "left"]].assign(calls=frame["calls"].clip(0, 3))
    ids = {} if first_id is None else {"customer_id": first_id + np.arange(len(frame))}
    return plain.assign(**ids)


def test_rows_that_only_look_alike_are_kept():
    old, new = few_values(TABLE), few_values(LATER)
    project = project_of(old)
    check = checked(project, new)
    assert check.n_rows == 3000 and "rows_look_alike" in codes(check.details)
    both = checked(project, pd.concat([old, new]))
    assert (both.n_learnt, both.n_tested, both.now) == (3000, 1000, check.now)
    assert checked(project, old.sample(frac=1, random_state=0)).n_rows == 0


def test_an_id_tells_lookalikes_apart_unless_it_is_handed_out_afresh():
    old = few_values(TABLE, 1)
    project = project_of(old)
    mixed = pd.concat([old[:700], few_values(LATER, 5000)]).sample(frac=1, random_state=0)
    check = checked(project, mixed)
    assert (check.n_learnt + check.n_tested, check.n_rows) == (700, 3000)
    assert checked(project, few_values(LATER, 1)).n_rows == 3000


def test_the_same_customers_with_changed_values_are_checked():
    project = project_of(TABLE.assign(customer_id=TABLE.index))
    check = checked(project, LATER.assign(customer_id=LATER.index))
    assert check.n_rows == 3000
    assert check.details[-1].values == {"n_rows": 3000, "column": "customer_id"}


def test_repeating_each_subject_does_not_narrow_the_interval():
    def named(frame, prefix):
        return frame.assign(who=[f"{prefix}{i}" for i in range(len(frame))])

    table, later = named(TABLE, "a"), named(LATER[:300], "b")
    project = project_of(table.loc[table.index.repeat(5)], group="who")
    repeated = later.loc[later.index.repeat(5)]
    once = np.ptp(checked(project, later).interval)
    assert np.ptp(checked(project, repeated).interval) >= once * 0.99
    unnamed = checked(project, repeated.drop(columns="who"))
    assert np.ptp(unnamed.interval) >= once * 0.99
    assert codes(unnamed.warnings) == ["checked_without_subjects"]


def test_weights_count_on_both_sides_or_on_neither():
    def weighted(frame):
        return frame.assign(w=np.where(frame["plan"] == "max", 4.5, 0.5))

    project, later = project_of(weighted(TABLE), weight="w"), weighted(LATER)
    model, test = project.fit.model, weighted(TABLE).iloc[project.experiment.test_rows]
    for frame in (later, LATER):
        check = checked(project.with_score("accuracy"), frame)
        expected = [
            np.average(model.predict(r) == r["left"], weights=r["w"] if "w" in frame else None)
            for r in (test, later)
        ]
        assert [check.then, check.now] == pytest.approx(expected) and not check.shifts


@pytest.mark.filterwarnings("ignore:.*outside the training range")
@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("C4.5", {}),
        ("C5.0", {"rules": True}),
        ("C5.0", {"trials": 3}),
        ("CART", None),
        ("MARS", {}),
    ],
)
def test_every_kind_of_model_is_checked_with_blanks(algorithm, settings):
    is_number = algorithm in ("CART", "MARS")

    def made(frame):
        frame = with_amount(frame) if is_number else frame
        return frame.assign(pay=frame["pay"].mask(frame.index % 10 == 0))

    project = project_of(made(TABLE[:1500]), "amount" if is_number else "left", algorithm, settings)
    later = made(LATER[:800])
    check = checked(project, later)
    assert check.then == pytest.approx(project.fit.test_score(check.score))
    answers = project.fit.model.predict(later)
    if is_number:
        assert check.now == pytest.approx(metrics.root_mean_squared_error(later["amount"], answers))
    else:
        assert check.now == pytest.approx(metrics.accuracy_score(later["left"], answers))
    assert not check.shifts
    assert check.segment_table[["share_then", "share_now"]].sum().tolist() == pytest.approx([1, 1])
    broken = checked(project, later.assign(pay=later["pay"] * 60))
    assert (broken.verdict, broken.shifts[0].column) == ("worse", "pay")
    assert len(broken.notable_segments(3)["rule"]) == 3


def test_cost_is_compared(project):
    costs = [[0.0, 5.0], [1.0, 0.0]]
    project = project.train(project.result.recipe.with_decision(Decision(costs=costs)))
    check = checked(project.with_score("cost"), later := customers(1000, 1, flipped=0.2))
    acted, left = project.fit.model.predict(later) == "yes", later["left"] == "yes"
    assert check.now == pytest.approx(np.mean(5 * (left & ~acted) + (acted & ~left)))
    assert check.verdict == "worse"


def test_a_made_target_and_a_filter_apply_to_the_file():
    steps = (
        KeepRows("age > 30"),
        AddColumn("gone", "left = 'yes'"),
        AddColumn("band", "if(age > 45, 'old', 'young')"),
    )
    project = project_of(TABLE, "gone", steps=steps)
    check, kept = checked(project, pd.concat([TABLE, LATER])), LATER[LATER["age"] > 30]
    assert (check.n_rows, check.n_learnt) == (len(kept), project.experiment.train.n_rows)
    assert check.now == pytest.approx(np.mean(project.fit.model.predict(kept) == kept["left"]))
    groups = check.by_group("band")
    assert groups.n_rows.tolist() == [(kept["age"] > 45).sum(), (kept["age"] <= 45).sum()]
    assert checked(project, LATER.assign(age=20)).headline.code == "no_rows_to_check"


def test_without_test_rows_then_is_the_folds_score():
    project = project_of(TABLE, test_share=0.0).with_score("roc_auc")
    check = checked(project, customers(1000, 1, flipped=0.3))
    assert check.then == pytest.approx(project.fit.cv.summary(check.score)[0])
    assert check.verdict == "worse" and check.headline.values["on_folds"]
    assert codes(check.about_segments) == ["segments_not_judged"]


def test_a_saved_model_gives_what_it_can(project):
    saved = project.open_model(from_json(exported_json(project.fit.model).encode()))
    later = LATER.assign(pay=LATER["pay"].mask(LATER.index % 4 == 0))
    check = checked(saved, later)
    assert (check.verdict, check.then, check.headline.code) == ("unknown", None, "no_earlier_score")
    assert check.now == checked(project, later).now
    assert [shift.column for shift in check.shifts] == ["pay"]
    train = TABLE.iloc[project.experiment.train_rows]
    overall = check.segment_table["share_then"] @ check.segment_table["rate_then"]
    assert overall == pytest.approx(np.mean(train["left"] == "yes"))


@pytest.mark.slow
def test_false_alarms_are_rare_and_a_fall_of_ten_points_is_found():
    """Each file has its own table, since files that share test rows share their luck."""
    alarms, found = [], []
    for seed in range(40):
        project = project_of(customers(2000, [seed, 0]), settings={"max_depth": 5})
        same = checked_unread(project, customers(1000, [seed, 1]))
        is_broken = same.segment_table["broken"].any()
        alarms.append(same.verdict == "worse" or is_broken or bool(same.shifts))
        # At an accuracy of 85%, flipping 14% of the outcomes costs ten points.
        found.append(checked_unread(project, customers(1000, [seed, 2], 0.14)).verdict == "worse")
    assert np.mean(alarms) <= 0.05 and np.mean(found) >= 0.9


def test_many_classes_dates_and_a_tree_of_one_leaf():
    def made(frame, start):
        day = pd.Timestamp(start) + pd.to_timedelta(frame.index % 300, unit="D")
        return frame.assign(day=day, left=frame["left"].mask(frame.index % 300 > 200, "moved"))

    table, later = made(TABLE[:900], "2024-01-01"), made(LATER[:600], "2025-01-01")
    check = checked(project := project_of(table), pd.concat([table, later]))
    assert (check.n_rows, check.verdict, check.shifts[0].column) == (600, "worse", "day")
    assert check.shifts[0].changes[0].values["is_date"] and not check.warnings
    segments = check.segment_table.dropna(subset="rate_now")
    accuracy = np.mean(project.fit.model.predict(later) == later["left"])
    assert segments["share_now"] @ segments["rate_now"] == pytest.approx(accuracy)

    stump = project_of(table, settings={"ccp_alpha": 1.0})
    for frame in (later, later[["left"]]):
        check = checked(stump, frame)
        assert (check.segment_table["rows"].tolist(), check.shifts) == ([600], [])


def test_another_table_is_named_as_one(project):
    for frame, is_other in [(TABLE.add_prefix("x "), True), (TABLE.drop(columns="pay"), False)]:
        with pytest.raises(DataError, match="lacks 'pay'") as raised:
            checked(project, frame)
        assert ("another table" in str(raised.value)) == is_other
