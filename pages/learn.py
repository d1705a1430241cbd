import streamlit as st

from dtree_ui.learn import lessons, overview
from dtree_ui.navigation import guard

guard(__file__)

LESSONS = {
    "1. Read a tree": lessons.reading,
    "2. Grow one": lessons.growing,
    "3. Prune it": lessons.pruning,
    "4. The algorithms": overview.algorithms,
    "5. Strengths and weaknesses": overview.strengths,
}

st.title("Learn", anchor=False)
chosen = st.segmented_control(
    "Lesson",
    list(LESSONS),
    default=next(iter(LESSONS)),
    required=True,
    label_visibility="collapsed",
    key="lesson",
    persist_state="session",
)
LESSONS[str(chosen)]()
