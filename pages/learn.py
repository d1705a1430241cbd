import streamlit as st

from dtree_ui.learn import lessons, overview
from dtree_ui.navigation import guard
from dtree_ui.widgets.controls import ask_view

guard(__file__)

LESSONS = {
    "reading": ("1. Read a tree", lessons.reading),
    "growing": ("2. Grow one", lessons.growing),
    "pruning": ("3. Prune it", lessons.pruning),
    "algorithms": ("4. The algorithms", overview.algorithms),
    "strengths": ("5. Strengths and weaknesses", overview.strengths),
    "greed": ("6. Greedy or optimal", lessons.greed),
}

st.title("Learn", anchor=False)
ask_view("Lesson", LESSONS, "lesson")()
