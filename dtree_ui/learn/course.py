"""List the lessons in order, each with its own address and its closing question."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import streamlit as st

from dtree_core.models.tree import Tree
from dtree_ui.learn import growing, lessons, overview, questions, quiz
from dtree_ui.learn.tables import MOST_ROWS, LessonTable, chosen_table
from dtree_ui.runtime import jobs
from dtree_ui.session.links import LESSON
from dtree_ui.widgets.inputs import bound


class Lesson(NamedTuple):
    title: str
    show: Callable[[LessonTable], None]
    question: Callable[[Tree, LessonTable], questions.Question]


#: By their names in the address, which must not change.
LESSONS = {
    "reading": Lesson("1. Read a tree", lessons.reading, questions.path_length),
    "gini": Lesson("2. Grow by Gini", growing.by_gini, questions.gini_index),
    "entropy": Lesson("3. Grow by entropy", growing.by_entropy, questions.information_gain),
    "pruning": Lesson("4. Prune it", lessons.pruning, questions.closing_alpha),
    "algorithms": Lesson("5. The algorithms", overview.algorithms, questions.gain_ratio),
    "strengths": Lesson("6. Pros and cons", overview.strengths, questions.balancing_weight),
    "greed": Lesson("7. Greedy or optimal", lessons.greedy_or_optimal, questions.stump_errors),
}


def show_course() -> None:
    names = list(LESSONS)
    name = st.query_params.get(LESSON, "")
    if name not in LESSONS:
        name = st.session_state.get("last_lesson", names[0])
        _open(name)
    st.session_state["last_lesson"] = name
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Learn", anchor=False)
        st.selectbox(
            "Lesson",
            names,
            format_func=lambda each: LESSONS[each].title,
            label_visibility="collapsed",
            width=240,
            **bound("chosen_lesson", name, _open),
        )
        wants_own = st.toggle(
            "Use my table",
            help=f"Run the lessons on this project's table, of up to {MOST_ROWS} rows.",
            key="learn_own",
            persist_state="session",
        )
    lesson, table = LESSONS[name], chosen_table(wants_own=wants_own)
    with st.container(key=f"lesson_{name}"):
        lesson.show(table)
    make = partial(lesson.question, table.tree(), table)
    question = jobs.compute("learn_question", (table, name), make, "Setting the question")
    quiz.ask(question, table.key(name))
    for following in names[names.index(name) + 1 :][:1]:
        title = LESSONS[following].title
        st.button(f"Next lesson: {title}", type="primary", on_click=_open, args=(following,))
    # A script runs again only when its text changes, so each lesson starts at its top.
    scroll = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
    st.html(f"<script>{scroll} // {name}</script>", unsafe_allow_javascript=True)


def _open(name: str) -> None:
    st.query_params[LESSON] = name
