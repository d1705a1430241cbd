"""The lessons on a visitor's own table, against sums done here on the counts that they print."""

import re
from collections import Counter
from math import log2

import numpy as np
import pandas as pd
import pytest

from dtree_core.algorithms.cart import grow_cart
from dtree_core.errors import DataError
from dtree_core.inspection.candidate_splits import candidate_splits
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.models.membership import rows_at
from dtree_core.models.wording import split_text
from dtree_core.schema import Task
from dtree_ui.learn import questions
from dtree_ui.learn.course import LESSONS
from dtree_ui.learn.growing import split_working
from dtree_ui.learn.sides import groups_at
from dtree_ui.learn.tables import own_table
from tests.ui.driver import App


def seeded(seed, n_rows=None):
    """Numbers, categories and dates with few values, so that cuts tie, and with blanks."""
    rng = np.random.default_rng(seed)
    n = n_rows or int(rng.choice([8, 20, 60]))
    X = pd.DataFrame(
        {
            "size": rng.integers(0, 4, n) / 2,
            "kind": rng.choice(list("abcdefgh")[: rng.choice([2, 4, 8])], n),
            "day": pd.Timestamp("2024-01-30") + pd.to_timedelta(rng.integers(0, 4, n), "D"),
        }
    )
    X = X.mask(rng.random(X.shape) < 0.15 * (seed % 2))
    return X.assign(y=rng.choice(list("PQRSTUV")[: rng.choice([2, 3, 7])], n))


ONE_SPLIT = pd.DataFrame({"x": list("aaabbb"), "y": list("PPPQQQ")})
NO_FEWER_ERRORS = pd.DataFrame({"x": list("aaaabbbb"), "y": list("PPPPPPPQ")})
FRAMES = [*map(seeded, range(16)), ONE_SPLIT, NO_FEWER_ERRORS]


def table_of(frame, task=Task.CLASSIFICATION, **roles):
    return own_table(make_experiment(frame, Problem("y", task, tuple(frame.columns), **roles)))


def gini(counts):
    return 1 - sum((n / sum(counts)) ** 2 for n in counts)


def entropy(counts):
    return -sum(n / sum(counts) * log2(n / sum(counts)) for n in counts)


def mean_of(measure, sides):
    return sum(sum(side) * measure(side) for side in sides) / sum(map(sum, sides))


def counts_in(text):
    return Counter({name: int(n) for n, name in re.findall(r"(\d+) of “(\w)”", text)})


def sides_in(prompt, frame):
    left, right = map(counts_in, prompt.split("on its left"))
    assert left and right and left + right == Counter(frame["y"])
    return list(left.values()), list(right.values())


@pytest.mark.parametrize("frame", FRAMES)
def test_each_answer_is_what_a_student_would_work_out(frame):
    table, whole = table_of(frame), list(Counter(frame["y"]).values())
    tree = grow_cart(table.data, "gini")
    leaves = tree.arrivals(table.data.columns).leaves

    def parts(depth):
        tops = [tree.path(leaf)[: depth + 1][-1] for leaf in leaves]
        return [list(Counter(part).values()) for _, part in frame["y"].groupby(tops)]

    asked = questions.gini_index(tree, table)
    assert asked.answer == pytest.approx(mean_of(gini, sides_in(asked.prompt, frame)))
    asked = questions.information_gain(tree, table)
    gain = entropy(whole) - mean_of(entropy, sides_in(asked.prompt, frame))
    assert asked.answer == pytest.approx(gain, abs=1e-9)

    small, full = parts(1 if tree.depth > 1 else 0), parts(tree.depth)
    alpha = (mean_of(gini, small) - mean_of(gini, full)) / (len(full) - len(small))
    ratio = (entropy(whole) - mean_of(entropy, parts(1))) / entropy(list(map(sum, parts(1))))
    weight = max(whole) / min(whole) if len(set(whole)) > 1 else 1 + 3 / whole[0]
    for ask, right in (
        (questions.closing_alpha, alpha),
        (questions.gain_ratio, ratio),
        (questions.balancing_weight, weight),
    ):
        asked = ask(tree, table)
        assert asked.answer == pytest.approx(right, abs=1e-9)
        assert asked.accepts(round(float(asked.working[-1].split()[-1].rstrip(".")), asked.places))

    asked = questions.stump_errors(tree, table)
    assert asked.answer == sum(sum(side) - max(side) for side in sides_in(asked.prompt, frame))
    assert asked.answer <= sum(sum(side) - max(side) for side in parts(1))
    assert questions.path_length(tree, table).answer == tree.node_depth[leaves[len(frame) // 2]]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("frame", FRAMES)
def test_each_split_is_worked_for_the_rows_shown_beside_it(frame, criterion):
    data = table_of(frame).data
    tree = grow_cart(data, criterion)
    for node in np.flatnonzero(~tree.is_leaf)[:8]:
        rows = rows_at(tree, node, data)
        lines, groups = split_working(tree, node, rows, criterion), groups_at(tree, node, data)
        sides = [Counter(frame["y"].iloc[group]) for group in list(groups.values())[:2]]
        assert [counts_in(lines[2]), counts_in(lines[4])] == sides
        index = mean_of({"gini": gini, "entropy": entropy}[criterion], [s.values() for s in sides])
        assert float(lines[6].split()[-1]) == pytest.approx(index, abs=5.1e-5)
        first = candidate_splits(rows, criterion)[0].split
        assert split_text(first, data.schema) == split_text(tree.split(node), data.schema)
        grown = tree.collapse(np.arange(tree.n_nodes) >= node)
        ends = grown.leaf_numbers(data.columns)[groups.get("Already in a leaf", [])]
        assert tree.is_leaf[ends].all()


def test_a_table_that_cannot_serve_says_why():
    assert table_of(seeded(0, 200)).data.n_rows == 200
    with pytest.raises(DataError, match="has 201"):
        table_of(seeded(0, 201))
    with pytest.raises(DataError, match="y is a number"):
        table_of(ONE_SPLIT.assign(y=range(6)), Task.REGRESSION)
    with pytest.raises(DataError, match="w weights"):
        table_of(ONE_SPLIT.assign(w=range(1, 7)), weight="w")
    with pytest.raises(DataError, match="single leaf"):
        table_of(ONE_SPLIT.assign(x="a"))


def teaching(frame):
    app = App().upload(frame.to_csv(index=False)).set("Column to predict", "y")
    return app.go("learn").set("Use my table", True)


def test_every_lesson_runs_on_a_messy_table_whose_text_stays_text_and_stays_private():
    name = "<b>![x](y)"
    frame = seeded(3, 40).rename(columns={"kind": name})
    app = teaching(frame.assign(y=frame["y"] + name))
    for _ in app.each("Lesson"):
        app.submit("Your answer", "1", "Check")
        assert "applicant" not in app.text and "hiring" not in app.text.lower()
        marked = [*app.at.markdown, *app.at.caption, *app.at.table]
        assert not any(name in str(each.value) for each in marked)
        assert not any(name in each.proto.body for each in app.at.get("html"))
        assert set(app.at.query_params) == {"lesson"}
    assert "of the 40 rows wrong" in app.text
    assert "On the hiring table" in App("learn", lesson="algorithms").at.table[0].value
    assert "of the 13 applicants wrong" in app.set("Use my table", False).text


def test_a_tree_of_one_split_teaches_only_what_is_true_of_it():
    app = teaching(ONE_SPLIT)
    assert "path: x is a. y: P." in app.text and "path: x is b. y: Q." in app.set("x", 1).text
    said = {name: app.set("Lesson", name).text for name in LESSONS}
    assert "Gini index: 3/6 × 0 + 3/6 × 0 = 0" in said["gini"]
    assert "from 1 leaf to 2, and its Gini index from 0.5 to 0" in said["pruning"]
    assert "It is unstable" not in said["strengths"]
    assert "greed costs nothing" in said["greed"] and "more errors" not in said["greed"]


def test_a_large_table_leaves_the_lessons_on_hiring():
    app = App("learn", example="titanic").set("Use my table", True)
    assert app.at.info and "from 13 applicants" in app.text
