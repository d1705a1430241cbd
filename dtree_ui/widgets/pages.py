"""List the pages, their URLs, and the step that follows each."""

from typing import NamedTuple

import streamlit as st


class Page(NamedTuple):
    title: str
    icon: str
    group: str
    #: What a link that offers it as the next step says.
    invitation: str
    next: str


MAIN, SIDE = "Main path", "Side trips"

#: By file stem, which is also the URL. The first page lives at `/`. Each side trip leads back to
#: the main path.
PAGES = {
    "upload": Page("Upload", "counter_1", MAIN, "grow a tree on your own table", "train"),
    "train": Page("Train", "counter_2", MAIN, "see how good the tree is", "tree"),
    "tree": Page("Tree", "counter_3", MAIN, "read what it learnt", "decide"),
    "decide": Page("Decide", "counter_4", MAIN, "decide whom to act on", "export"),
    "export": Page("Export", "counter_5", MAIN, "take it with you", "predict"),
    "predict": Page("Predict", "online_prediction", SIDE, "predict new rows", "export"),
    "pruning": Page("Pruning", "content_cut", SIDE, "see how small it can be", "tree"),
    "compare": Page("Compare", "leaderboard", SIDE, "compare the algorithms", "tree"),
    "impurity": Page("Impurity", "functions", SIDE, "compare the criteria", "tree"),
    "trust": Page("Trust", "verified", SIDE, "see how far to trust it", "decide"),
    "learn": Page("Learn", "school", SIDE, "take a lesson", "upload"),
}
#: Those that need no training rows, and so work on a saved model.
_FOR_SAVED_MODELS = ("upload", "tree", "predict", "export")


def link(stem: str, label: str) -> None:
    st.page_link(f"pages/{stem}.py", label=label, icon=f":material/{PAGES[stem].icon}:")


def show_next_step(stem: str, *, is_saved_model: bool) -> None:
    following = PAGES[stem].next
    while is_saved_model and following not in _FOR_SAVED_MODELS:
        following = PAGES[following].next
    word = "Next" if PAGES[following].group == MAIN else "Later"
    with st.container(key="next_step"):
        link(following, f"{word}: {PAGES[following].invitation}")
