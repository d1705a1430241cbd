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


#: By file stem, which is also the URL. The first page lives at `/`.
PAGES = {
    "upload": Page("Upload", "upload_file", "Build", "grow a tree on another table", "train"),
    "train": Page("Train", "model_training", "Build", "see how good the model is", "pruning"),
    "pruning": Page("Pruning", "content_cut", "Build", "see how small it can be", "compare"),
    "compare": Page("Compare", "leaderboard", "Build", "compare the algorithms", "tree"),
    "tree": Page("Tree", "account_tree", "Understand", "read what the model learnt", "trust"),
    "impurity": Page("Impurity", "functions", "Understand", "compare the criteria", "pruning"),
    "trust": Page("Trust", "verified", "Understand", "see how far to trust it", "decide"),
    "learn": Page("Learn", "school", "Understand", "take a lesson", "upload"),
    "decide": Page("Decide", "target", "Use", "decide whom to act on", "predict"),
    "predict": Page("Predict", "online_prediction", "Use", "predict new rows", "export"),
    "export": Page("Export", "download", "Use", "take the model with you", "upload"),
}
#: Those that need no training rows, and so work on a saved model.
_FOR_SAVED_MODELS = ("upload", "tree", "predict", "export")


def link(stem: str, label: str) -> None:
    st.page_link(f"pages/{stem}.py", label=label, icon=f":material/{PAGES[stem].icon}:")


def show_next_step(stem: str, *, is_saved_model: bool) -> None:
    following = PAGES[stem].next
    while is_saved_model and following not in _FOR_SAVED_MODELS:
        following = PAGES[following].next
    with st.container(key="next_step"):
        link(following, f"Next: {PAGES[following].invitation}")
