"""The lessons, against figures worked by hand from the 13 applicants."""

import html
import re
from math import log2

import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from dtree_ui.examples import EXAMPLES
from dtree_ui.learn.course import LESSONS
from dtree_ui.learn.quiz import typed_number
from dtree_ui.session import START_FILE
from tests.ui.driver import App

HIRING = pd.read_csv(EXAMPLES["hiring"].path)


def entropy(*counts):
    return -sum(n / sum(counts) * log2(n / sum(counts)) for n in counts if n)


def first_alpha():
    X, y = HIRING.drop(columns="Hired"), HIRING["Hired"]
    return DecisionTreeClassifier(random_state=0).cost_complexity_pruning_path(X, y).ccp_alphas[1]


#: Each answer, and a part of its working.
ANSWERS = {
    "reading": (4, "4. Experience ≤ 5\nThat ends at a leaf. Hired: Yes."),
    "gini": (5 / 13 * 12 / 25 + 8 / 13 * 24 / 64, "5/13 × 0.48 + 8/13 × 0.375 = 0.4154"),
    "entropy": (entropy(4, 9) - 5 / 13 * entropy(2, 3) - 8 / 13 * entropy(2, 6), "0.8905 − 0.8727"),
    "pruning": (first_alpha(), "0.3077 / 3 = 0.1026"),
    "algorithms": ((entropy(4, 9) - 8 / 13) / entropy(8, 5), "0.2751 / 0.9612"),
    "strengths": (9 / 4, "9 / 4 = 2.25"),
    "greed": (3, "3 on the left + 0 on the right = 3.\nThe greedy tree's one question, Interned"),
}


def answer(app, typed):
    app.widget("Your answer").set_value(typed)
    return app.click("Check")


def lesson_in(app):
    return "".join(app.at.query_params["lesson"])


@pytest.mark.parametrize("name", LESSONS)
def test_a_link_opens_its_lesson_whose_question_is_checked_and_worked(name):
    right, working = ANSWERS[name]
    app = App("learn", lesson=name)
    assert app.widget("Lesson").value == lesson_in(app) == name
    assert working not in app.text
    assert answer(app, f"{right:.3f}".replace(".", ",")).at.success
    assert working in app.text
    assert not answer(app, f"{right + 0.02:.3f}").at.success
    assert "Not quite" in app.text and working in app.text
    assert not answer(app, "many").at.success
    assert "“many” is not a number" in app.text
    assert "Not quite" not in app.text and working not in app.text


@pytest.mark.parametrize("text", ["0.25", "0,25", "0,250", ",25", "25%", "25 %", "1/4", "0,5 / 2"])
def test_a_quarter_can_be_typed_in_several_ways(text):
    assert typed_number(text) == 0.25


def test_other_texts():
    assert typed_number("2,250") == typed_number("2.250") == 2.25
    for text in ("", "1/0", "1/2/3", "$4", "0.2.5", "nan", "1e999"):
        assert typed_number(text) is None


def test_the_address_follows_the_lesson_and_keeps_the_project():
    app = App("learn", example="iris", lesson="no such lesson")
    visited = [lesson_in(app)]
    while buttons := [b for b in app.at.button if b.label.startswith("Next lesson")]:
        visited.append(lesson_in(app.click(buttons[0].label)))
    assert visited == list(LESSONS)
    shared = App("learn", **app.set("Lesson", "entropy").at.query_params)
    assert (shared.widget("Lesson").value, shared.project.problem.target) == ("entropy", "Species")


def test_the_applicant_follows_the_tree():
    app = App("learn")
    assert "Interned > 0.5. Hired: Yes." in app.text
    assert "Hired: No." in app.set("Interned", 0).text


@pytest.mark.parametrize("name", ["reading", "pruning"])
def test_the_lessons_give_the_rate_of_those_hired(name):
    drawn = str(App("learn", lesson=name).tree)
    assert "Yes: 69%" in drawn and f"lift {13 / 9:.2f}" in drawn
    assert not re.search(r"No: \d+%", drawn)


def applicants(app):
    """Each heading of the table, and the rows under it."""
    table = next(each.proto.body for each in app.at.get("html") if "<tbody" in each.proto.body)
    groups = {}
    for body in table.split("<tbody")[1:]:
        heading, *rows = (re.sub("<.*?>|●", " ", row) for row in body.split("<tr>")[1:])
        groups[html.unescape(heading).strip()] = sorted(row.split() for row in rows)
    return groups


@pytest.mark.parametrize("name", ["gini", "entropy"])
def test_all_13_applicants_are_shown_on_their_sides(name):
    def rows(query):
        return sorted(HIRING.query(query).astype(str).to_numpy().tolist())

    app = App("learn", lesson=name)
    assert applicants(app) == {
        "Left: Interned ≤ 0.5": rows("Interned == 0"),
        "Right: Interned > 0.5": rows("Interned == 1"),
    }
    assert applicants(app.set("Split", 2)) == {
        "Left: Experience ≤ 1.5": rows("Interned == 0 and Experience <= 1"),
        "Right: Experience > 1.5": rows("Interned == 0 and Experience > 1"),
        "Already in a leaf": rows("Interned == 1"),
    }
    for step in range(3, int(app.widget("Split").max) + 1):
        groups = applicants(app.set("Split", step))
        assert f"Left: {app.at.dataframe[0].value.iloc[0, 0]}" in groups
        left, right, done = groups.values()
        assert sorted(left + right + done) == rows("Interned >= 0")
        waiting = HIRING[[row in left + right for row in HIRING.astype(str).to_numpy().tolist()]]
        assert f"Node: {sum(waiting['Hired'] == 'No')} of “No”" in app.text


def test_gini_and_entropy_are_worked_alike():
    assert "Gini index: 8/13 × 0.5 + 5/13 × 0 = 0.3077" in App("learn", lesson="gini").text
    app = App("learn", lesson="entropy")
    assert "−4/13 log₂(4/13) − 9/13 log₂(9/13) = 0.8905" in app.text
    assert "Information gain: 0.8905 − 0.6154 = 0.2751" in app.text
    gains = app.at.dataframe[0].value["Information gain"]
    assert gains.is_monotonic_decreasing and gains[0] == pytest.approx(entropy(4, 9) - 8 / 13)


def test_every_step_of_the_depth_slider_changes_the_tree():
    app = App("learn", lesson="pruning")
    for depth in range(5):
        text = app.set("Pre-pruning: maximum depth", depth).text
        assert f"the depth limit keeps {depth + 1}, and alpha then keeps {depth + 1}." in text
    text = app.set("Post-pruning: alpha, the price of a leaf", 0.11).text
    assert "keeps 5, and alpha then keeps 2. That tree gets 9 of its 13 rows right" in text


def test_the_usual_example_stays_out_of_a_lessons_address():
    for page in ("upload", "tree"):
        assert set(App(page).go("learn").at.query_params) == {"lesson"}
    shared = App("learn", **App().train("C4.5").go("learn").at.query_params)
    assert shared.fit.title == "C4.5"


def test_a_lessons_link_leaves_the_command_lines_file_open(monkeypatch):
    monkeypatch.setenv(START_FILE, str(EXAMPLES["weather"].path))
    assert "weather.csv" in App("learn", lesson="gini", example="iris").sidebar
    assert "Iris" in App("tree", example="iris").sidebar
